//! `after`, and the facts through which a policy sees the moves.

use super::lowerer::Lowerer;
use super::patterns::{FactVisitor, Given};
use super::routines::GameOperation;
use super::value::Value;
use crate::compile::ir::Expr;
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op};
use crate::flat::layout::address;
use crate::flat::service::Service;
use crate::value::{KindId, Type};

const FUEL_TO_LOOK_AHEAD: i64 = 32;
/// The row of a move among those that a policy sees, or -1.
const ROWS: Interval = Interval::new(-1, address::MAX_MOVES as i64);

impl<'p> Lowerer<'p> {
    /// Saves the position, plays the move, evaluates `value` and restores the position.
    pub(super) fn after(&mut self, chosen: &Value, sample: &Value, value: &Expr) -> Value {
        self.count_down(address::FUEL, FUEL_TO_LOOK_AHEAD.into());
        let code = self.move_code(chosen);
        self.service(Service::Save, &[], Interval::ALL);
        if self.referee.hides_anything() {
            let sample = self.boxed(sample);
            self.service(Service::Guess, &[sample], Interval::ALL);
            self.code.forget_memory();
        }
        let is_legal = self.call_operation(GameOperation::IsLegal, &[code]);
        self.code.guard(is_legal, DeclineReason::Error);
        if self.referee.calls_random {
            let sample = self.boxed(sample);
            self.service(Service::Reseed, &[code, sample], Interval::ALL);
        }
        let played = self.referee.policy().played;
        let kinds = self.reads_of_expr(value).kind_list();
        if kinds.into_iter().any(|kind| self.layout.find(kind).is_none() && kind != played) {
            let count = self.call_operation(GameOperation::AdvanceAndList, &[code]);
            self.service(Service::Show, &[count], Interval::ALL);
        } else {
            self.call_operation(GameOperation::Advance, &[code]);
        }
        let result = self.without_graph(|lowerer| lowerer.value(value));
        self.service(Service::Restore, &[], Interval::ALL);
        self.code.forget_memory();
        result
    }

    /// Like `scan`, for the kinds that are not stored as relations: a kind of move, `legal`, `odds` and `played`.
    pub(super) fn scan_moves(&mut self, kind: KindId, given: &Given, visit: FactVisitor<'_, 'p>) {
        let policy = self.referee.policy();
        let matching: FactVisitor = &mut |lowerer, fields| {
            let next = lowerer.code.block();
            for (field, value) in fields.iter().zip(given) {
                if let Some(value) = value {
                    let is_equal = lowerer.equal(field, value);
                    lowerer.code.require(is_equal, next);
                }
            }
            if !lowerer.code.is_dead() {
                visit(lowerer, fields);
            }
            lowerer.code.place(next);
        };
        if kind == policy.played {
            return self.scan_played(matching);
        }
        let is_move = kind != policy.legal && kind != policy.odds;
        let done = self.code.block();
        let first = self.code.load_scratch(Address::at(address::SHOWN), Interval::ASSUMED);
        let count = self.code.load_scratch(Address::at(address::SHOWN_COUNT), Interval::new(0, ROWS.high));
        let mut low = Arg::ZERO;
        let mut high = self.code.add(count, -1);
        let given_move = match given.iter().cloned().collect::<Option<Vec<Value>>>() {
            Some(fields) if is_move && fields.iter().all(|field| self.is_int(field)) => {
                Some(Value::Fact(kind, fields.into()))
            }
            _ if is_move => None,
            _ => given[0].clone(),
        };
        if let Some(given_move) = given_move {
            let code = self.move_code(&given_move);
            low = self.service(Service::RowOfMove, &[code], ROWS);
            high = low;
            let is_shown = self.code.compute(Op::AtMost, Arg::ZERO, low);
            self.code.require(is_shown, done);
        }
        self.for_range(low, high, &mut |lowerer, row| {
            let offset = lowerer.code.compute(Op::Multiply, row, address::SHOWN_WIDTH as i64);
            let at = lowerer.code.add(first, offset);
            let code = lowerer.code.load_scratch(Address::word(0, at), Interval::new(0, i64::MAX));
            let next = lowerer.code.block();
            let mut odds = None;
            if kind == policy.odds {
                let word = lowerer.code.load_scratch(Address::word(2, at), Interval::ALL);
                let is_chance = lowerer.has_value(word);
                lowerer.code.require(is_chance, next);
                odds = Some(lowerer.unboxed_value(word, &Type::Float));
            }
            let only = if is_move { Some(kind) } else { None };
            lowerer.each_kind_of_move(code, only, &mut |lowerer, kind, fields| {
                if is_move {
                    return matching(lowerer, fields);
                }
                let mut fields = vec![Value::Fact(kind, fields.into())];
                if let Some(odds) = &odds {
                    fields.push(odds.clone());
                }
                matching(lowerer, fields);
            });
            lowerer.code.place(next);
        });
        self.code.place(done);
    }

    fn scan_played(&mut self, visit: FactVisitor<'_, 'p>) {
        let mut seats: Vec<_> = self.referee.program.game().players.iter().copied().zip(0..).collect();
        seats.sort_by(|&(a, _), &(b, _)| self.machine.heap.compare(a, b));
        for (player, seat) in seats {
            let next = self.code.block();
            let at = Address::at(self.layout.played + seat);
            let code = self.code.load(at, Interval::new(address::NO_MOVE, i64::MAX));
            let has_played = self.code.compute(Op::AtMost, Arg::ZERO, code);
            self.code.require(has_played, next);
            self.each_kind_of_move(code, None, &mut |lowerer, kind, fields| {
                visit(lowerer, vec![Value::Constant(player), Value::Fact(kind, fields.into())])
            });
            self.code.place(next);
        }
    }
}
