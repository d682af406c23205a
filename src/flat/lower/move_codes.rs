//! Packs a move into one integer, its code, and unpacks it.

use super::conditions::Demand;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::repr::Repr;
use super::tables::Tabulate;
use super::value::{Table, Value};
use crate::flat::code::{Arg, BlockId, DeclineReason, Interval, Op};
use crate::flat::layout::{Domain, MoveCoding, MoveKind};
use crate::flat::service::Service;
use crate::value::{KindId, Type, Word};

/// The range that an int in a move is assumed to lie within, if no range as small can be inferred.
const MOVE_INTS: Interval = Interval::new(-(1 << 11), (1 << 11) - 1);
/// A move whose fields take at most this many bits is decoded by tables.
const MAX_TABULATED_BITS: u32 = 9;

impl Lowerer<'_> {
    /// Chooses how moves are packed. Where a field's type does not bound its values, the domain is inferred from the
    /// code that would list the moves.
    pub fn infer_move_coding(&mut self) -> MoveCoding {
        let mut kinds = self.referee.move_kinds.clone();
        kinds.sort_by_key(|&kind| &self.model.kind(kind).name);
        let mut coding = MoveCoding::default();
        for kind in kinds {
            let fields = &self.model.kind(kind).fields;
            let mut domains: Vec<Domain> = fields
                .iter()
                .map(|field| Domain::of(&field.ty, self.int_range, &self.machine.heap))
                .collect();
            if domains.iter().any(|domain| domain.size().is_none()) {
                domains = self.field_reprs(kind).iter().map(domain_of).collect();
                domains.resize(fields.len(), Domain::Word);
            }
            if self.hints.failures(DeclineReason::Outgrown(kind, 0)) > 0 {
                domains.fill(Domain::Word);
            }
            coding.kinds.push(MoveKind::new(kind, domains));
        }
        coding
    }

    /// For each field of a kind of move, a representation of every value that the rules can give it.
    fn field_reprs(&mut self, kind: KindId) -> Vec<Repr> {
        let mut rows: Vec<Vec<Repr>> = Vec::new();
        for rule in self.all_move_rules() {
            let (rule, declared) = self.move_rule(rule);
            if declared.kind != kind {
                continue;
            }
            self.in_new_builder(&[], |lowerer, _| {
                lowerer.frame = Frame::new(&rule.slots);
                lowerer.each_match(&rule.conditions, Demand::All, &mut |lowerer| {
                    let fields = lowerer.move_fields(declared);
                    if !lowerer.code.is_dead() {
                        rows.push(fields.iter().map(|field| lowerer.repr_of(field)).collect());
                    }
                });
                Arg::ZERO
            });
        }
        self.join_rows(rows.iter())
    }

    /// Returns a flag that is set if a move with these fields has a code, and that code.
    pub(super) fn pack_move(&mut self, kind: KindId, fields: &[Value]) -> (Arg, Arg) {
        let Some(rank) = self.layout.moves.rank(kind) else { return (Arg::ZERO, Arg::ZERO) };
        let mut code = Arg::Constant((rank as i64) << MoveCoding::FIELD_BITS);
        let Some(packed) = &self.layout.moves.kinds[rank].fields else {
            let fact = self.boxed(&Value::Fact(kind, fields.into()));
            let heap_index = self.code.and(fact, MoveCoding::FIELD_MASK);
            return (Arg::ONE, self.code.or(code, heap_index));
        };
        if let Some(axes) = self.axes(fields, Tabulate::IfFree) {
            let codes = self.entries(fields, &axes, |lowerer, words| {
                lowerer.layout.moves.encode(kind, words, lowerer.model, &mut lowerer.machine.heap)
            });
            return (self.are_some(&axes, &codes), self.look_up(&axes, &codes));
        }
        let mut has_code = Arg::ONE;
        for (field, value) in packed.iter().zip(fields) {
            let (fits, part) = self.encode(value, &field.domain, &Type::Any);
            let part = self.code.compute(Op::Multiply, part, 1 << field.shift);
            has_code = self.code.and(has_code, fits);
            code = self.code.add(code, part);
        }
        (has_code, code)
    }

    /// The code of a value as a move, or -1 if it has none.
    pub(super) fn move_code(&mut self, chosen: &Value) -> Arg {
        let Some((kind, fields)) = self.fields(chosen) else {
            return self.service_on_words(Service::EncodeMove, std::slice::from_ref(chosen));
        };
        let (has_code, code) = self.pack_move(kind, &fields);
        self.code.select(has_code, code, Arg::Constant(-1))
    }

    /// Decodes the fields of a move of the kind with this rank. Jumps to `other_kind` if the move is of another.
    pub(super) fn unpack_move(&mut self, rank: usize, code: Arg, other_kind: BlockId) -> Vec<Value> {
        let MoveKind { kind, fields: packed } = &self.layout.moves.kinds[rank];
        let declared = &self.model.kind(*kind).fields;
        if self.layout.moves.kinds.len() > 1 {
            let actual_rank = self.code.compute(Op::ShiftRight, code, i64::from(MoveCoding::FIELD_BITS));
            let is_this = self.code.compute(Op::Equal, actual_rank, rank as i64);
            self.code.require(is_this, other_kind);
        }
        let Some(packed) = packed else {
            let heap_index = self.code.and(code, MoveCoding::FIELD_MASK);
            let fact = Value::Word(self.code.or(heap_index, Word::FACT_TAG as i64));
            let mut fields = Vec::new();
            for (field, column) in declared.iter().zip(0..) {
                fields.push(self.part(&fact, Arg::Constant(column), &field.ty));
            }
            return fields;
        };
        let bits = packed.first().map_or(0, |field| field.shift + field.bits);
        let all = self.code.and(code, (1 << bits) - 1);
        let mut fields = Vec::new();
        for field in packed {
            let mask = (1 << field.bits) - 1;
            if packed.len() >= 2
                && bits <= MAX_TABULATED_BITS
                && let Arg::Register(index) = all
            {
                // No move has a code beyond its domain, so any value serves there.
                let heap = &mut self.machine.heap;
                let word = |code: i64| {
                    field.domain.decode((code >> field.shift & mask).min(field.domain.codes().high), heap)
                };
                fields.push(Value::Table(Table { index, low: 0, words: (0..1 << bits).map(word).collect() }));
                continue;
            }
            let shifted = self.code.compute(Op::ShiftRight, all, i64::from(field.shift));
            let part = self.code.and(shifted, mask);
            fields.push(self.decode(part, &field.domain, &Type::Any));
        }
        fields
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

fn domain_of(repr: &Repr) -> Domain {
    match repr {
        Repr::Set(words) => Domain::Set(words[..].into()),
        Repr::Int(range) if range.size() <= MOVE_INTS.size() => Domain::Range(*range),
        Repr::Int(range) => range.meet(MOVE_INTS).map_or(Domain::Word, Domain::Range),
        _ => Domain::Word,
    }
}
