//! Lowers the nodes of the dependency graph.
//!
//! A node is lowered with constants for its variables, so that each cell that it reads is known. Its routine takes
//! one index, and each input that it comes to is given the next digit of that index.

use super::context::{Frame, NodeInputs, TermState};
use super::lowerer::Lowerer;
use super::patterns::Given;
use super::routines::Draft;
use super::value::Value;
use crate::compile::{Class, Owner, Reads};
use crate::flat::code::{Arg, BlockId, Instruction, Interval, Op, Routine, RoutineId};
use crate::flat::graph::{Input, Node, NodeId, Output, Source};
use crate::flat::layout::address;
use crate::value::KindId;

/// A node's inputs may have this many combinations of states. With more, too few would recur for a table to help.
const MAX_INDEXES: u64 = 1 << 32;
/// The maximum number of copies of loop bodies and functions that unrolling may make in one node.
const MAX_COPIES: usize = 2_000;
/// No more nodes are tried once this many have been, which bounds the time that compiling takes.
const MAX_DRAFTS: usize = 60_000;

impl<'p> Lowerer<'p> {
    /// Whether code that reads these can be a node: its result must follow from cells that only moves change.
    pub(super) fn can_be_node(&self, reads: &Reads) -> bool {
        let is_watchable = |kind: KindId| {
            let has_states = self.layout.find(kind).is_some_and(|relation| relation.cell_states().is_some());
            has_states && self.model.kind(kind).class != Class::Declared(Owner::Policy)
        };
        !reads.calls_random && !reads.whole_position && reads.kind_list().into_iter().all(is_watchable)
    }

    pub(super) fn is_in_node(&self) -> bool {
        self.context.term.as_ref().is_some_and(|term| term.node.is_some())
    }

    /// Lowers what `emit` computes to a routine of an index. `None` if it reads a fact that is not a fixed cell,
    /// or too many.
    pub(super) fn draft_node(
        &mut self,
        frame: Frame<'p>,
        emit: impl FnOnce(&mut Self) -> Arg,
    ) -> Option<Draft> {
        self.kept.drafts += 1;
        if self.kept.drafts > MAX_DRAFTS {
            return None;
        }
        let mut range = Interval::only(0);
        let (code, context) = self.in_new_builder(&[Interval::new(0, i64::MAX)], |lowerer, args| {
            lowerer.frame = frame;
            let node = NodeInputs { index: args[0], inputs: Vec::new(), size: 1 };
            lowerer.context.term =
                Some(TermState { node: Some(node), max_copies: MAX_COPIES, ..TermState::default() });
            let value = emit(lowerer);
            if !lowerer.code.is_dead() {
                range = lowerer.code.range(value);
            }
            value
        });
        let term = context.term?;
        if term.has_failed || code.lane_reads > 0 || context.obstacle.is_some() {
            return None;
        }
        let has_effects = code.effects > 0;
        let routine = self.shared_routine(code.unoptimised())?;
        let NodeInputs { inputs, size, .. } = term.node?;
        Some(Draft { routine, inputs, size, range, has_effects })
    }

    /// The id of an equal routine of an earlier node, or else a new one. `None` if it reads the position itself.
    fn shared_routine(&mut self, routine: Routine) -> Option<RoutineId> {
        if let Some(&known) = self.kept.routines.get(&routine) {
            return known;
        }
        let optimised = routine.clone().optimised();
        let id = match self.kept.routines.get(&optimised) {
            Some(&known) => known,
            None if self.reads_position(&optimised) => None,
            None => {
                self.output.routines.push(optimised.clone());
                Some(RoutineId::new(self.output.routines.len() - 1))
            }
        };
        self.kept.routines.extend([(routine, id), (optimised, id)]);
        id
    }

    fn reads_position(&self, routine: &Routine) -> bool {
        let position = address::POSITION..self.layout.tables;
        let mut instructions = routine.blocks.iter().flat_map(|block| &block.instructions);
        instructions.any(
            |instruction| matches!(instruction, Instruction::Load { at, .. } if position.contains(&at.base)),
        )
    }

    pub(super) fn add_node(&mut self, draft: Draft, output: Output) -> NodeId {
        let nodes = &mut self.output.graph.nodes;
        nodes.push(Node { routine: draft.routine, inputs: draft.inputs, size: draft.size, output });
        NodeId::new(nodes.len() - 1)
    }

    /// Inside a node, the state of an input that has this many.
    pub(super) fn input_state(&mut self, source: Source, states: usize) -> Arg {
        let node = self.context.term.as_mut().and_then(|term| term.node.as_mut()).expect("it is in a node");
        let index = node.index;
        let stride = match node.inputs.iter().find(|input| input.source == source) {
            Some(input) => input.stride,
            None if node.size.saturating_mul(states as u64) <= MAX_INDEXES => {
                let stride = node.size as i64;
                node.inputs.push(Input { source, stride });
                node.size *= states as u64;
                stride
            }
            None => {
                self.fail_term();
                return Arg::ZERO;
            }
        };
        self.digit(index, stride, states)
    }

    /// The digit of `number` that has this place value and radix.
    fn digit(&mut self, number: Arg, place: i64, radix: usize) -> Arg {
        let from_here = self.code.compute(Op::Divide, number, place);
        let above = self.code.compute(Op::Divide, from_here, radix as i64);
        let above = self.code.compute(Op::Multiply, above, radix as i64);
        let digit = self.code.compute(Op::Subtract, from_here, above);
        self.code.refine(digit, Interval::below(radix))
    }

    /// Like `match_cell`, but inside a node. It decodes the state that `Relation::each_changed_cell` gives.
    pub(super) fn node_fields(
        &mut self,
        kind: KindId,
        cell: Arg,
        given: &Given,
        fail: BlockId,
    ) -> Vec<Value> {
        let mut fields = self.key_fields(kind, cell);
        if self.code.is_dead() {
            return fields;
        }
        let relation = self.layout.relation(kind);
        let (Some(cell), Some(states)) = (cell.constant(), relation.cell_states()) else {
            self.fail_term();
            return fields;
        };
        let dense = self.dense(kind);
        let mut codes = self.input_state(Source::Cell(kind, cell as usize), states);
        if dense.present.is_some() {
            self.code.require(codes, fail);
            codes = self.code.add(codes, -1);
        }
        let mut place = 1;
        for field in &dense.fields {
            let size = relation.size(field.column);
            let code = if dense.fields.len() == 1 { codes } else { self.digit(codes, place, size) };
            place *= size as i64;
            fields[field.column] = self.decode_column(kind, field.column, code);
            if let Some(value) = &given[field.column] {
                let is_equal = self.equal(&fields[field.column], value);
                self.code.require(is_equal, fail);
            }
        }
        fields
    }
}
