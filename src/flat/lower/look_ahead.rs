//! `after`, and the facts through which a policy sees the moves.

use super::Lowerer;
use super::game::Part;
use super::patterns::Given;
use super::value::Value;
use crate::compile::ir::Expr;
use crate::flat::code::{Address, Arg, Interval, Op, Reason};
use crate::flat::layout::address;
use crate::flat::service::Service;
use crate::value::{KindId, Type};

const FUEL_TO_LOOK_AHEAD: i64 = 32;
const PLACES: Interval = Interval::new(-1, address::MOST_MOVES as i64);

type Visit<'v, 'p> = &'v mut dyn FnMut(&mut Lowerer<'p>, Vec<Value>);

impl<'p> Lowerer<'p> {
    pub(super) fn after(&mut self, chosen: &Value, sample: &Value, value: &Expr) -> Value {
        self.count_down(address::FUEL, FUEL_TO_LOOK_AHEAD.into());
        let code = self.move_code(chosen);
        let is_legal = self.call_part(Part::IsLegal, &[code]);
        self.code.guard(is_legal, Reason::Error);
        self.service(Service::Save, &[], Interval::ALL);
        if self.referee.draws {
            let sample = self.boxed(sample);
            self.service(Service::Reseed, &[code, sample], Interval::ALL);
        }
        let played = self.referee.policy().played;
        let kinds = self.reads_of_expr(value).kind_list();
        if kinds.into_iter().any(|kind| self.layout.find(kind).is_none() && kind != played) {
            let count = self.call_part(Part::AdvanceAndList, &[code]);
            self.service(Service::Show, &[count], Interval::ALL);
        } else {
            self.call_part(Part::Advance, &[code]);
        }
        let result = self.value(value);
        self.service(Service::Restore, &[], Interval::ALL);
        self.code.forget_memory();
        result
    }

    /// As `scan`, for a kind of move, `legal`, `odds` or `played`.
    pub(super) fn scan_moves(&mut self, kind: KindId, given: &Given, visit: Visit<'_, 'p>) {
        let policy = self.referee.policy();
        let matching: Visit = &mut |lowerer, fields| {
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
        let first = self.code.load_scratch(Address::at(address::SHOWN), Interval::USUAL);
        let count = self.code.load_scratch(Address::at(address::SHOWN_COUNT), Interval::new(0, PLACES.high));
        let mut low = Arg::ZERO;
        let mut high = self.code.add(count, -1);
        let wanted = match given.iter().cloned().collect::<Option<Vec<Value>>>() {
            Some(fields) if is_move && fields.iter().all(|field| self.is_int(field)) => {
                Some(Value::Fact(kind, fields.into()))
            }
            _ if is_move => None,
            _ => given[0].clone(),
        };
        if let Some(wanted) = wanted {
            let code = self.move_code(&wanted);
            low = self.service(Service::RowOfMove, &[code], PLACES);
            high = low;
            let is_shown = self.code.compute(Op::AtMost, Arg::ZERO, low);
            self.code.require(is_shown, done);
        }
        self.for_range(low, high, &mut |lowerer, row| {
            let offset = lowerer.code.compute(Op::Multiply, row, address::SHOWN_WIDTH as i64);
            let at = lowerer.code.add(first, offset);
            let code = lowerer.code.load_scratch(Address::word(0, at), Interval::new(0, i64::MAX));
            let next = lowerer.code.block();
            let mut odds = Vec::new();
            if kind == policy.odds {
                let word = lowerer.code.load_scratch(Address::word(2, at), Interval::ALL);
                let is_chance = lowerer.has_value(word);
                lowerer.code.require(is_chance, next);
                odds.push(lowerer.unboxed_value(word, &Type::Float));
            }
            lowerer.each_kind_of_move(code, is_move.then_some(kind), &mut |lowerer, kind, fields| {
                match is_move {
                    true => matching(lowerer, fields),
                    false => {
                        matching(lowerer, [vec![Value::Fact(kind, fields.into())], odds.clone()].concat())
                    }
                }
            });
            lowerer.code.place(next);
        });
        self.code.place(done);
    }

    fn scan_played(&mut self, visit: Visit<'_, 'p>) {
        let mut seats: Vec<_> = self.referee.program.game().players.iter().copied().zip(0..).collect();
        seats.sort_by(|a, b| self.machine.heap.compare(a.0, b.0));
        for (player, seat) in seats {
            let next = self.code.block();
            let code = self
                .code
                .load(Address::at(self.layout.played + seat), Interval::new(address::NO_MOVE, i64::MAX));
            let has_played = self.code.compute(Op::AtMost, Arg::ZERO, code);
            self.code.require(has_played, next);
            self.each_kind_of_move(code, None, &mut |lowerer, kind, fields| {
                visit(lowerer, vec![Value::Constant(player), Value::Fact(kind, fields.into())])
            });
            self.code.place(next);
        }
    }

    /// Emits a case for each kind that the move may be of, or for `only` that one.
    pub(super) fn each_kind_of_move(
        &mut self,
        code: Arg,
        only: Option<KindId>,
        case: &mut dyn FnMut(&mut Self, KindId, Vec<Value>),
    ) {
        for (rank, coded) in self.layout.moves.kinds.iter().enumerate() {
            if only.is_some_and(|only| only != coded.kind) {
                continue;
            }
            let other_kind = self.code.block();
            let fields = self.unpack_move(rank, code, other_kind);
            if !self.code.is_dead() {
                case(self, coded.kind, fields);
            }
            self.code.place(other_kind);
        }
    }
}
