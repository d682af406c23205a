//! Makes a sum of ints incremental, where it has a constant set of terms and each reads a few cells.
//!
//! Each term is lowered by itself, with the states of its cells as parameters. Terms with the same
//! code share a table of their value in every state. After a move, `totals` looks again only at the terms
//! of the cells that changed.

use rustc_hash::FxHashMap;

use super::analysis::{bound_by, variables_in};
use super::conditions::Demand;
use super::form::Form;
use super::patterns::Given;
use super::terms::{Input, MOST_ENTRIES, Term, Terms};
use super::value::Value;
use super::{Frame, Lowerer};
use crate::compile::ir::{Condition, Expr, Slot, Test};
use crate::flat::code::{Arg, BlockId, DECLINED, Instruction, Interval, Op, Reason, Routine, RoutineId};
use crate::flat::run::{Interpreter, NoServices, memory_with};
use crate::value::KindId;

const FEWEST_TERMS: usize = 16;
const MOST_TERMS: usize = 4_096;
const MOST_INPUTS: usize = 10;
/// The values that the variables from outside the sum may have between them.
const MOST_CASES: usize = 8;
/// The copies that the loops in one term may be unrolled to.
const MOST_COPIES: usize = 400;

/// The cells that a term has read so far.
#[derive(Default)]
pub(super) struct TermInputs {
    /// A cell's state is 0 if it is empty, and else 1 more than the code of its field.
    states: Vec<Arg>,
    cells: Vec<(KindId, usize)>,
    copies: usize,
    most_copies: usize,
    has_failed: bool,
}

/// The variables from outside a sum that are not constant.
struct Cases {
    slots: Vec<Slot>,
    forms: Vec<Form>,
    /// Of the integer of each.
    ranges: Vec<Interval>,
}

impl<'p> Lowerer<'p> {
    pub(super) fn incremental_sum(&mut self, item: &Expr, conditions: &[Condition]) -> Option<Arg> {
        let is_nested =
            self.context.masking.is_some() || self.context.term.is_some() || self.context.is_probing;
        if is_nested || !item.ty.is_int() || !matches!(conditions.first()?.test, Test::Each { .. }) {
            return None;
        }
        let reads = [self.reads_of(conditions), self.reads_of_expr(item)];
        let kinds: Vec<KindId> = reads.iter().flat_map(|reads| reads.kind_list()).collect();
        let is_plain = reads.iter().all(|reads| !reads.draws && !reads.whole_position);
        if !is_plain || kinds.is_empty() || kinds.iter().any(|&kind| self.states_of(kind).is_none()) {
            return None;
        }
        let (frame, cases) = self.frame_for_terms(item, conditions)?;
        let is_constant = |condition: &&Condition| {
            let alone = std::slice::from_ref(*condition);
            self.reads_of(alone).is_pure()
                && variables_in(alone).iter().all(|slot| !cases.slots.contains(slot))
        };
        let (domain, rest) = conditions.split_at(conditions.iter().take_while(is_constant).count());
        let frames = self.enumerate(frame, domain).filter(|frames| frames.len() >= FEWEST_TERMS)?;
        let terms = self.tabulate_terms(frames, &cases, item, rest)?;
        let mut case = Arg::ZERO;
        for ((&slot, form), range) in cases.slots.iter().zip(&cases.forms).zip(&cases.ranges) {
            let value = self.slot(slot);
            let int = self.flatten(&value, form)[0];
            let offset = self.code.compute(Op::Subtract, int, range.low);
            case = self.code.compute(Op::Multiply, case, range.size() as i64);
            case = self.code.add(case, offset);
        }
        self.running_total(terms, case)
    }

    /// How many states a cell of this kind has, if its bitsets tell which.
    fn states_of(&self, kind: KindId) -> Option<usize> {
        let relation = self.layout.find(kind)?;
        match &relation.dense()?.fields[..] {
            [] if relation.dense()?.present.is_some() => Some(2),
            [field] if field.planes.is_some() => Some(1 + relation.size(field.column)),
            _ => None,
        }
    }

    /// A frame that has only the constants of this one.
    fn frame_for_terms(&mut self, item: &Expr, conditions: &[Condition]) -> Option<(Frame<'p>, Cases)> {
        let first_inner = conditions[0].bound().into_iter().min()?;
        let mut frame = Frame::new(self.frame.info);
        frame.slots.fill(Value::UNKNOWN);
        let mut cases = Cases { slots: Vec::new(), forms: Vec::new(), ranges: Vec::new() };
        for slot in [variables_in(conditions), item.variables()].concat() {
            if slot >= first_inner || cases.slots.contains(&slot) {
                continue;
            }
            let value = self.slot(slot);
            let form = self.form_of(&value);
            match (&value, &form.ranges()[..]) {
                (Value::Constant(_), _) => frame.slots[slot.index()] = value,
                (Value::Int(_) | Value::Table(_), &[range]) => {
                    cases.slots.push(slot);
                    cases.forms.push(form);
                    cases.ranges.push(range);
                }
                _ => return None,
            }
        }
        let count = cases.ranges.iter().fold(1, |count, range| range.size().saturating_mul(count));
        (count <= MOST_CASES).then_some((frame, cases))
    }

    /// A frame for each match of conditions that read only constants.
    fn enumerate(&mut self, frame: Frame<'p>, domain: &[Condition]) -> Option<Vec<Frame<'p>>> {
        let bound = bound_by(domain);
        let mut frames = Vec::new();
        let (code, context) = self.apart(&[], |lowerer, _| {
            lowerer.frame = frame;
            lowerer.context.term = Some(TermInputs { most_copies: 8 * MOST_TERMS, ..TermInputs::default() });
            lowerer.each_match(domain, Demand::All, &mut |lowerer| {
                let are_constant = bound.iter().all(|&slot| lowerer.slot(slot).constant().is_some());
                if !are_constant || frames.len() == MOST_TERMS || lowerer.code.size > 0 {
                    lowerer.fail_term();
                }
                frames.push(lowerer.frame.clone());
            });
            Arg::ZERO
        });
        (code.effects == 0 && code.lane_reads == 0 && !context.term?.has_failed).then_some(frames)
    }

    fn fail_term(&mut self) {
        if let Some(term) = &mut self.context.term {
            term.has_failed = true;
        }
        self.code.decline(Reason::Limit);
    }

    /// Notes another copy of a loop's body in a term.
    pub(super) fn count_unrolled(&mut self) {
        let Some(term) = &mut self.context.term else { return };
        term.copies += 1;
        if term.copies > term.most_copies {
            self.fail_term();
        }
    }

    /// As `match_cell`, within a term.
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

    fn term_input(&mut self, kind: KindId, cell: Arg) -> Option<Arg> {
        let cell = (kind, cell.constant()? as usize);
        let term = self.context.term.as_mut()?;
        let place = term.cells.iter().position(|&known| known == cell).unwrap_or_else(|| {
            term.cells.push(cell);
            term.cells.len() - 1
        });
        term.states.get(place).copied()
    }

    fn lower_term(
        &mut self,
        frame: Frame<'p>,
        cases: &Cases,
        item: &Expr,
        rest: &[Condition],
    ) -> Option<(Routine, Vec<(KindId, usize)>)> {
        let parameters = [&cases.ranges[..], &[Interval::below(64); MOST_INPUTS]].concat();
        let (code, context) = self.apart(&parameters, |lowerer, args| {
            let (outer, states) = args.split_at(cases.slots.len());
            lowerer.frame = frame;
            lowerer.context.term = Some(TermInputs {
                states: states.to_vec(),
                most_copies: MOST_COPIES,
                ..TermInputs::default()
            });
            for ((&slot, form), &int) in cases.slots.iter().zip(&cases.forms).zip(outer) {
                let value = lowerer.assemble(form, &mut |_, _| int);
                lowerer.set_slot(slot, value);
            }
            let term = lowerer.plain_sum(item, rest);
            lowerer.int(&term).unwrap_or_else(|| {
                lowerer.fail_term();
                Arg::ZERO
            })
        });
        let term = context
            .term
            .filter(|term| !term.has_failed && code.lane_reads == 0 && context.obstacle.is_none())?;
        let routine = code.finish();
        let is_closed =
            routine.blocks.iter().flat_map(|block| &block.instructions).all(
                |instruction| match instruction {
                    Instruction::Load { at, .. } => at.base >= self.layout.tables,
                    Instruction::Store { .. } | Instruction::Call { .. } | Instruction::Service { .. } => {
                        false
                    }
                    _ => true,
                },
            );
        is_closed.then_some((routine, term.cells))
    }

    fn tabulate_terms(
        &mut self,
        frames: Vec<Frame<'p>>,
        cases: &Cases,
        item: &Expr,
        rest: &[Condition],
    ) -> Option<Terms> {
        let case_count: usize = cases.ranges.iter().map(|range| range.size()).product();
        let mut classes: FxHashMap<(Routine, Vec<Interval>), (usize, usize)> = FxHashMap::default();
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
            let (start, _) = *classes.entry((routine, states)).or_insert_with(|| {
                entries += size * case_count;
                (entries - size * case_count, size)
            });
            if entries > MOST_ENTRIES {
                return None;
            }
            terms.push(Term { start, inputs });
        }
        let mut table = vec![0; entries];
        let mut memory = memory_with(self.layout, &self.output.tables);
        for ((routine, states), (start, size)) in classes {
            let ranges = [&cases.ranges[..], &states].concat();
            fill_table(routine, &ranges, &mut table[start..start + size * case_count], &mut memory)?;
        }
        Some(Terms { terms, table, cases: case_count })
    }
}

/// Runs a routine for every value of its first parameters, the last of them varying fastest.
fn fill_table(routine: Routine, ranges: &[Interval], table: &mut [i64], memory: &mut [i64]) -> Option<()> {
    let mut interpreter = Interpreter::default();
    let mut args = vec![0; routine.parameters];
    let routines = [routine];
    for (mut place, entry) in table.iter_mut().enumerate() {
        for (arg, range) in args.iter_mut().zip(ranges).rev() {
            *arg = range.low + (place % range.size()) as i64;
            place /= range.size();
        }
        *entry = interpreter.run(&routines, RoutineId(0), &args, memory, &mut NoServices);
        if *entry == DECLINED {
            return None;
        }
    }
    Some(())
}
