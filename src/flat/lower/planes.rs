//! Incremental matching: skips the matches of a rule that depend on a plane which has not changed.
//!
//! A plane is the bitboard of the cells with one value in a field, such as one player's stones. In a rule such as five
//! in a row, every pattern has the same variable in that field, so the matches for each value depend on one plane only.
//! The code keeps a copy of each plane from when it last had no match, and a move usually changes only the mover's
//! plane.

use super::analysis::unconverted;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Node, Pattern, RuleDef, Shape, Slot, Test};
use crate::compile::{Polarity, Visit, visit_all};
use crate::flat::code::{Address, Arg, BlockId, Interval, Op};
use crate::flat::layout::DenseField;
use crate::value::KindId;

impl<'p> Lowerer<'p> {
    /// Matches the rule on the planes that have changed, and jumps to `no_match` if none of them has a match. Emits
    /// nothing for a rule of any other form.
    pub(super) fn skip_unchanged_planes(&mut self, rule: &'p RuleDef, no_match: BlockId) {
        let Some((kind, field, slot)) = self.shared_field(&rule.conditions) else { return };
        let Some(planes) = field.planes else { return };
        self.frame = Frame::new(&rule.slots);
        let mut cases = Vec::new();
        for code in 0..self.layout.relation(kind).size(field.column) {
            let value = self.decode_column(kind, field.column, Arg::Constant(code as i64));
            let Some(conditions) = with_constant(rule, slot, &value) else { return };
            self.set_slot(slot, value.clone());
            let mut can_match = false;
            let has_effects = self.has_effects(|lowerer| {
                let none = lowerer.code.block();
                lowerer.any_match(&conditions, none);
                can_match = !lowerer.code.is_dead();
                lowerer.code.place(none);
            });
            if has_effects {
                return;
            }
            if can_match {
                let plane = planes + (code * self.dense(kind).width) as u32;
                cases.push((plane, value, conditions));
            }
        }
        let found = self.code.block();
        for (plane, value, conditions) in cases {
            self.set_slot(slot, value);
            self.test_plane(plane, self.dense(kind).width, &conditions, found);
        }
        self.code.jump(no_match);
        self.code.place(found);
    }

    fn test_plane(&mut self, plane: u32, width: usize, conditions: &[Condition], found: BlockId) {
        // The copy starts empty, since an empty plane has no match.
        let copy = self.scratch_words(&vec![0; width]);
        let mut differing = Arg::ZERO;
        for word in 0..width as u32 {
            let now = self.code.load(Address::at(plane + word), Interval::ALL);
            let before = self.code.load_scratch(Address::at(copy + word), Interval::ALL);
            let bits = self.code.compute(Op::Xor, now, before);
            differing = self.code.or(differing, bits);
        }
        let done = self.code.block();
        let none = self.code.block();
        self.code.require(differing, done);
        self.any_match(conditions, none);
        self.code.jump(found);
        self.code.place(none);
        for word in 0..width as u32 {
            let now = self.code.load(Address::at(plane + word), Interval::ALL);
            self.code.store_scratch(Address::at(copy + word), now);
        }
        self.code.place(done);
    }

    /// Finds the one kind that the conditions read besides `player`, its one field beside the key, and the variable
    /// that every pattern has in that field. `None` too for a board of one word, where the test would cost as much as
    /// it saves.
    fn shared_field(&self, conditions: &[Condition]) -> Option<(KindId, &'p DenseField, Slot)> {
        let player = self.referee.program.game().player;
        let first =
            conditions.iter().filter_map(Condition::pattern).find(|pattern| pattern.kind != player)?;
        let dense = self.layout.find(first.kind)?.dense().filter(|dense| dense.width > 1)?;
        let [field] = &dense.fields[..] else { return None };
        let slot = variable_in(first, field.column)?;
        let reads = self.reads_of(conditions);
        let mut is_shared = !reads.calls_random && !reads.whole_position;
        visit_all(conditions, Polarity::Both, &mut |part, _| match part {
            Visit::Pattern(pattern) if pattern.kind != player => {
                is_shared &= pattern.kind == first.kind && variable_in(pattern, field.column) == Some(slot);
            }
            Visit::Expr(Expr { node: Node::Call(function, _), .. }) => {
                is_shared &= self.summaries.function(*function).is_pure();
            }
            _ => {}
        });
        if is_shared { Some((first.kind, field, slot)) } else { None }
    }
}

fn variable_in(pattern: &Pattern, column: usize) -> Option<Slot> {
    match &pattern.fields[column] {
        Shape::Bind(slot) => Some(*slot),
        Shape::Equal(expr) => unconverted(expr).variable(),
        Shape::Any | Shape::List(_) | Shape::Parts(..) => None,
    }
}

/// The rule's conditions, with `value` in place of the variable in the pattern that binds it. `None` if no pattern
/// binds the variable, or the value is not a constant symbol.
fn with_constant(rule: &RuleDef, slot: Slot, value: &Value) -> Option<Vec<Condition>> {
    let symbol = value.constant().filter(|word| word.is_symbol())?;
    let mut conditions = rule.conditions.clone();
    let binder = conditions.iter_mut().find(|condition| condition.bound().contains(&slot))?;
    let Test::Pattern(pattern) = &mut binder.test else { return None };
    let shape =
        pattern.fields.iter_mut().find(|shape| matches!(shape, Shape::Bind(bound) if *bound == slot))?;
    let ty = rule.slots[slot.index()].ty.clone();
    *shape = Shape::Equal(Expr { node: Node::Constant(symbol), ty, span: binder.span });
    Some(conditions)
}
