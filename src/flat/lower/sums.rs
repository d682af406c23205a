//! Incremental evaluation of a sum of ints that has a fixed set of terms, each of which reads a few cells.
//!
//! Each term is lowered by itself, with the states of its cells as parameters, and is then tabulated by running that
//! code on every combination of states. Terms with the same code share a table. `terms` merges the terms that overlap,
//! and `totals` emits the code that updates the sum from the cells that have changed.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::analysis::{bound_by, variables_in};
use super::conditions::Demand;
use super::context::{Frame, TermState};
use super::lowerer::Lowerer;
use super::patterns::Given;
use super::repr::Repr;
use super::terms::{Input, MAX_ENTRIES, Term, Terms};
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Slot, Test};
use crate::flat::code::{
    Arg, BlockId, DECLINED, DeclineReason, Instruction, Interval, Op, Routine, RoutineId,
};
use crate::flat::run::{Interpreter, NoServices, memory_with};
use crate::value::KindId;

const MIN_TERMS: usize = 16;
const MAX_TERMS: usize = 4_096;
const MAX_INPUTS: usize = 10;
/// The maximum number of combinations of values of a sum's free variables.
const MAX_CASES: usize = 8;
/// The maximum number of copies of loop bodies that unrolling may make in one term.
const MAX_COPIES: usize = 400;

/// The free variables of a sum that are not constant. Each combination of their values is a case, with a total of its
/// own.
struct Cases {
    slots: Vec<Slot>,
    reprs: Vec<Repr>,
    /// The range of the integer that represents each variable.
    ranges: Vec<Interval>,
}

impl Cases {
    fn count(&self) -> usize {
        self.ranges.iter().fold(1, |count, range| range.size().saturating_mul(count))
    }
}

/// What two terms must have in common to share a table.
#[derive(PartialEq, Eq, Hash)]
struct TermClass {
    routine: Routine,
    /// The range of each input's state.
    states: Vec<Interval>,
}

impl<'p> Lowerer<'p> {
    /// Emits the sum as a running total. `None` if the sum does not qualify.
    pub(super) fn incremental_sum(&mut self, item: &Expr, conditions: &[Condition]) -> Option<Arg> {
        let is_nested =
            self.context.vectorising.is_some() || self.context.term.is_some() || self.context.is_probing;
        if is_nested || !item.ty.is_int() || !matches!(conditions.first()?.test, Test::Each { .. }) {
            return None;
        }
        let reads = [self.reads_of(conditions), self.reads_of_expr(item)];
        let kinds: Vec<KindId> = reads.iter().flat_map(|reads| reads.kind_list()).collect();
        let is_plain = reads.iter().all(|reads| !reads.calls_random && !reads.whole_position);
        if !is_plain || kinds.is_empty() || kinds.iter().any(|&kind| self.states_of(kind).is_none()) {
            return None;
        }
        let (frame, cases) = self.frame_for_terms(item, conditions)?;
        let domain = self.constant_prefix(conditions, &cases.slots);
        let rest = &conditions[domain.len()..];
        let frames = self.enumerate_matches(frame, domain)?;
        if frames.len() < MIN_TERMS {
            return None;
        }
        let terms = self.tabulate_terms(frames, &cases, item, rest)?;
        let mut case = Arg::ZERO;
        for ((&slot, repr), range) in cases.slots.iter().zip(&cases.reprs).zip(&cases.ranges) {
            let value = self.slot(slot);
            let int = self.flatten(&value, repr)[0];
            let offset = self.code.compute(Op::Subtract, int, range.low);
            case = self.code.compute(Op::Multiply, case, range.size() as i64);
            case = self.code.add(case, offset);
        }
        self.running_total(terms, case)
    }

    /// The first conditions, as far as they read no fact and none of the `varying` slots.
    pub(super) fn constant_prefix<'c>(
        &self,
        conditions: &'c [Condition],
        varying: &[Slot],
    ) -> &'c [Condition] {
        let is_constant = |condition: &&Condition| {
            let alone = std::slice::from_ref(*condition);
            self.reads_of(alone).is_pure() && variables_in(alone).iter().all(|slot| !varying.contains(slot))
        };
        &conditions[..conditions.iter().take_while(is_constant).count()]
    }

    /// How many states a cell of this kind has. `None` unless the kind's bitsets alone determine a cell's state.
    fn states_of(&self, kind: KindId) -> Option<usize> {
        let relation = self.layout.find(kind)?;
        match &relation.dense()?.fields[..] {
            [] if relation.dense()?.present.is_some() => Some(2),
            [field] if field.planes.is_some() => Some(1 + relation.size(field.column)),
            _ => None,
        }
    }

    /// Sorts the sum's free variables into constants, which go in a new frame, and the rest, which make up the cases.
    fn frame_for_terms(&mut self, item: &Expr, conditions: &[Condition]) -> Option<(Frame<'p>, Cases)> {
        let first_inner = conditions[0].bound().into_iter().min()?;
        let mut frame = Frame::new(self.frame.info);
        frame.slots.fill(Value::UNKNOWN);
        let mut cases = Cases { slots: Vec::new(), reprs: Vec::new(), ranges: Vec::new() };
        for slot in [variables_in(conditions), item.variables()].concat() {
            if slot >= first_inner || cases.slots.contains(&slot) {
                continue;
            }
            let value = self.slot(slot);
            let repr = self.repr_of(&value);
            match (&value, &repr.ranges()[..]) {
                (Value::Constant(_), _) => frame.slots[slot.index()] = value,
                (Value::Int(_) | Value::Table(_), &[range]) => {
                    cases.slots.push(slot);
                    cases.reprs.push(repr);
                    cases.ranges.push(range);
                }
                _ => return None,
            }
        }
        if cases.count() <= MAX_CASES { Some((frame, cases)) } else { None }
    }

    /// Finds the matches of `domain` at compile time, and returns a frame for each. `None` if any needs run-time code.
    pub(super) fn enumerate_matches(
        &mut self,
        frame: Frame<'p>,
        domain: &[Condition],
    ) -> Option<Vec<Frame<'p>>> {
        let bound = bound_by(domain);
        let mut frames = Vec::new();
        let (code, context) = self.in_new_builder(&[], |lowerer, _| {
            lowerer.frame = frame;
            lowerer.context.term = Some(TermState { max_copies: 8 * MAX_TERMS, ..TermState::default() });
            lowerer.each_match(domain, Demand::All, &mut |lowerer| {
                let are_constant = bound.iter().all(|&slot| lowerer.slot(slot).constant().is_some());
                if !are_constant || frames.len() == MAX_TERMS || lowerer.code.size > 0 {
                    lowerer.fail_term();
                }
                frames.push(lowerer.frame.clone());
            });
            Arg::ZERO
        });
        if code.effects > 0 || code.lane_reads > 0 || context.term?.has_failed {
            return None;
        }
        Some(frames)
    }

    pub(super) fn fail_term(&mut self) {
        if let Some(term) = &mut self.context.term {
            term.has_failed = true;
        }
        self.code.decline(DeclineReason::Limit);
    }

    /// Counts another copy of a loop's body in a term.
    pub(super) fn count_unrolled(&mut self) {
        let Some(term) = &mut self.context.term else { return };
        term.copies += 1;
        if term.copies > term.max_copies {
            self.fail_term();
        }
    }

    /// Like `match_cell`, but inside a term, where the cell's state is a parameter.
    pub(super) fn term_fields(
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
        let Some(state) = self.term_input(kind, cell) else {
            self.fail_term();
            return fields;
        };
        let state = self.code.refine(state, Interval::below(self.states_of(kind).unwrap_or(1)));
        self.code.require(state, fail);
        if let Some(field) = self.dense(kind).fields.first() {
            let code = self.code.add(state, -1);
            fields[field.column] = self.decode_column(kind, field.column, code);
            if let Some(value) = &given[field.column] {
                let is_equal = self.equal(&fields[field.column], value);
                self.code.require(is_equal, fail);
            }
        }
        fields
    }

    /// The parameter that holds a cell's state. `None` if the cell is not constant, or the term reads too many.
    fn term_input(&mut self, kind: KindId, cell: Arg) -> Option<Arg> {
        let cell = (kind, cell.constant()? as usize);
        let term = self.context.term.as_mut()?;
        if !term.cells.contains(&cell) {
            term.cells.push(cell);
        }
        let index = term.cells.iter().position(|&known| known == cell)?;
        term.states.get(index).copied()
    }

    /// Lowers one term to a routine of the free variables and the cells' states. Also returns the cells that it reads.
    fn lower_term(
        &mut self,
        frame: Frame<'p>,
        cases: &Cases,
        item: &Expr,
        rest: &[Condition],
    ) -> Option<(Routine, Vec<(KindId, usize)>)> {
        let parameters = [&cases.ranges[..], &[Interval::below(64); MAX_INPUTS]].concat();
        let (code, context) = self.in_new_builder(&parameters, |lowerer, args| {
            let (outer, states) = args.split_at(cases.slots.len());
            lowerer.frame = frame;
            lowerer.context.term =
                Some(TermState { states: states.to_vec(), max_copies: MAX_COPIES, ..TermState::default() });
            for ((&slot, repr), &int) in cases.slots.iter().zip(&cases.reprs).zip(outer) {
                let value = lowerer.assemble(repr, &mut |_, _| int);
                lowerer.set_slot(slot, value);
            }
            let term = lowerer.plain_sum(item, rest);
            lowerer.int(&term).unwrap_or_else(|| {
                lowerer.fail_term();
                Arg::ZERO
            })
        });
        let term = context.term?;
        if term.has_failed || code.lane_reads > 0 || context.obstacle.is_some() {
            return None;
        }
        let routine = code.finish();
        if self.is_self_contained(&routine) { Some((routine, term.cells)) } else { None }
    }

    /// Whether a routine reads only its parameters and the tables, and neither stores nor calls.
    fn is_self_contained(&self, routine: &Routine) -> bool {
        let mut instructions = routine.blocks.iter().flat_map(|block| &block.instructions);
        instructions.all(|instruction| match instruction {
            Instruction::Load { at, .. } => at.base >= self.layout.tables,
            Instruction::Store { .. } | Instruction::Call { .. } | Instruction::Service { .. } => false,
            _ => true,
        })
    }

    fn tabulate_terms(
        &mut self,
        frames: Vec<Frame<'p>>,
        cases: &Cases,
        item: &Expr,
        rest: &[Condition],
    ) -> Option<Terms> {
        let case_count = cases.count();
        // The part of the table that each class fills.
        let mut classes: FxHashMap<TermClass, Range<usize>> = FxHashMap::default();
        let mut entries = 0;
        let mut terms = Vec::new();
        for frame in frames {
            let (routine, cells) = self.lower_term(frame, cases, item, rest)?;
            let mut inputs = Vec::new();
            for (kind, cell) in cells {
                inputs.push(Input { kind, cell, states: self.states_of(kind)? });
            }
            let states: Vec<Interval> = inputs.iter().map(|input| Interval::below(input.states)).collect();
            let size: usize = inputs.iter().map(|input| input.states).product();
            let span = classes.entry(TermClass { routine, states }).or_insert_with(|| {
                let start = entries;
                entries += size * case_count;
                start..entries
            });
            if entries > MAX_ENTRIES {
                return None;
            }
            terms.push(Term { start: span.start, inputs });
        }
        let mut table = vec![0; entries];
        let mut memory = memory_with(self.layout, &self.output.tables);
        for (TermClass { routine, states }, span) in classes {
            let ranges = [&cases.ranges[..], &states].concat();
            fill_table(routine, &ranges, &mut table[span], &mut memory)?;
        }
        Some(Terms { terms, table, cases: case_count })
    }
}

/// Runs a routine on every combination of values in `ranges`, the last varying fastest. `None` if it ever declines.
fn fill_table(routine: Routine, ranges: &[Interval], table: &mut [i64], memory: &mut [i64]) -> Option<()> {
    let mut interpreter = Interpreter::default();
    let mut args = vec![0; routine.parameters];
    let routines = [routine];
    for (mut index, entry) in table.iter_mut().enumerate() {
        for (arg, range) in args.iter_mut().zip(ranges).rev() {
            *arg = range.low + (index % range.size()) as i64;
            index /= range.size();
        }
        *entry = interpreter.run(&routines, RoutineId(0), &args, memory, &mut NoServices);
        if *entry == DECLINED {
            return None;
        }
    }
    Some(())
}
