//! Lists the legal moves, and finds the match that gives one.

use rustc_hash::FxHashMap;

use super::analysis::bound_by;
use super::conditions::Demand;
use super::form::Form;
use super::settle::DIRTY;
use super::tables::Tabulate;
use super::value::{Table, Value};
use super::{Frame, Lowerer};
use crate::compile::ir::{Condition, Effect, MoveDef, RuleDef, Test};
use crate::compile::{RuleId, all_actions};
use crate::eval::Verb;
use crate::flat::code::{Address, Arg, BlockId, Interval, Op, Reason, Variable};
use crate::flat::layout::{Domain, MoveCoding, MoveKind, address};
use crate::flat::service::Service;
use crate::value::{KindId, Type, Word};

const LISTED: Interval = Interval::new(0, address::MOST_MOVES as i64);
/// What an int in a move is supposed to lie within, if nothing bounds it.
const MOVE_INTS: Interval = Interval::new(-(1 << 11), (1 << 11) - 1);
/// Two players each get their own code for listing moves, if it has no more instructions than this.
const LARGEST_SPLIT: usize = 2_500;
/// A move with no more bits than this is decoded by tables.
const TABULATED_BITS: u32 = 9;

impl<'p> Lowerer<'p> {
    pub(super) fn move_rule(&self, rule: RuleId) -> (&'p RuleDef, &'p MoveDef) {
        let rule = &self.model.rules[rule.index()];
        (rule, rule.as_move().expect("only moves are listed as such"))
    }

    fn all_move_rules(&self) -> Vec<RuleId> {
        [&self.referee.chance_rules[..], &self.referee.move_rules].concat()
    }

    /// Finds the values that each field of a move can have, from the code that would list it.
    pub fn code_moves(&mut self) -> MoveCoding {
        let mut kinds = self.referee.move_kinds.clone();
        kinds.sort_by_key(|&kind| &self.model.kind(kind).name);
        let mut coding = MoveCoding::default();
        for kind in kinds {
            let fields = &self.model.kind(kind).fields;
            let mut domains: Vec<Domain> =
                fields.iter().map(|field| Domain::of(&field.ty, self.ints, &self.machine.heap)).collect();
            if domains.iter().any(|domain| domain.size().is_none()) {
                domains = self.listed_forms(kind).iter().map(domain_of).collect();
                domains.resize(fields.len(), Domain::Word);
            }
            if self.hints.failures(Reason::Outgrown(kind, 0)) > 0 {
                domains.fill(Domain::Word);
            }
            coding.kinds.push(MoveKind::new(kind, domains));
        }
        coding
    }

    fn listed_forms(&mut self, kind: KindId) -> Vec<Form> {
        let mut rows: Vec<Vec<Form>> = Vec::new();
        for rule in self.all_move_rules() {
            let (rule, declared) = self.move_rule(rule);
            if declared.kind != kind {
                continue;
            }
            self.apart(&[], |lowerer, _| {
                lowerer.frame = Frame::new(&rule.slots);
                lowerer.each_match(&rule.conditions, Demand::All, &mut |lowerer| {
                    let fields = lowerer.move_fields(declared);
                    if !lowerer.code.is_dead() {
                        rows.push(fields.iter().map(|field| lowerer.form_of(field)).collect());
                    }
                });
                Arg::ZERO
            });
        }
        self.join_rows(rows.iter())
    }

    fn move_fields(&mut self, declared: &MoveDef) -> Vec<Value> {
        let mut fields = Vec::new();
        for (&slot, field) in declared.fields.iter().zip(&self.model.kind(declared.kind).fields) {
            let value = self.slot(slot);
            fields.push(self.stored(&value, &field.ty));
        }
        fields
    }

    /// Whether a move with these fields has a code, and that code.
    pub(super) fn pack_move(&mut self, kind: KindId, fields: &[Value]) -> (Arg, Arg) {
        let Some(rank) = self.layout.moves.rank(kind) else { return (Arg::ZERO, Arg::ZERO) };
        let mut code = Arg::Constant((rank as i64) << MoveCoding::FIELD_BITS);
        let Some(packed) = &self.layout.moves.kinds[rank].fields else {
            let fact = self.boxed(&Value::Fact(kind, fields.into()));
            let place = self.code.and(fact, MoveCoding::FIELD_MASK);
            return (Arg::ONE, self.code.or(code, place));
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

    /// The code of any value as a move, or -1.
    pub(super) fn move_code(&mut self, chosen: &Value) -> Arg {
        let Some((kind, fields)) = self.fields(chosen) else {
            return self.service_on_words(Service::EncodeMove, std::slice::from_ref(chosen));
        };
        let (has_code, code) = self.pack_move(kind, &fields);
        self.code.select(has_code, code, Arg::Constant(-1))
    }

    /// Gives the fields of a move if it is of this kind, which is `rank`th.
    pub(super) fn unpack_move(&mut self, rank: usize, code: Arg, other_kind: BlockId) -> Vec<Value> {
        let MoveKind { kind, fields: packed } = &self.layout.moves.kinds[rank];
        let declared = &self.model.kind(*kind).fields;
        if self.layout.moves.kinds.len() > 1 {
            let its_rank = self.code.compute(Op::ShiftRight, code, i64::from(MoveCoding::FIELD_BITS));
            let is_this = self.code.compute(Op::Equal, its_rank, rank as i64);
            self.code.require(is_this, other_kind);
        }
        let Some(packed) = packed else {
            let place = self.code.and(code, MoveCoding::FIELD_MASK);
            let fact = Value::Word(self.code.or(place, Word::FACT_TAG as i64));
            return declared
                .iter()
                .zip(0..)
                .map(|(field, place)| self.part(&fact, Arg::Constant(place), &field.ty))
                .collect();
        };
        let bits = packed.first().map_or(0, |field| field.shift + field.bits);
        let all = self.code.and(code, (1 << bits) - 1);
        let mut fields = Vec::new();
        for field in packed {
            let mask = (1 << field.bits) - 1;
            if let (Arg::Register(index), 2.., ..=TABULATED_BITS) = (all, packed.len(), bits) {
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

    /// Chance's moves if it has any, and else the player's.
    pub(super) fn count_moves(&mut self) -> Arg {
        let count = self.code.variable_of(Arg::ZERO);
        let done = self.code.block();
        self.set_chance(false);
        self.require_not_over(done);
        if self.referee.has_chance() {
            let players = self.code.block();
            self.list_rules(&self.referee.chance_rules, count);
            let listed = self.code.read(count, LISTED);
            self.code.require(listed, players);
            self.set_chance(true);
            self.code.jump(done);
            self.code.place(players);
        }
        match self.count_by_move_masks() {
            Some(by_masks) => self.code.assign(count, by_masks),
            None => self.list_players_moves(count),
        }
        self.code.place(done);
        self.code.read(count, Interval::new(0, 1 << 30))
    }

    fn list_players_moves(&mut self, count: Variable) {
        let rules = &self.referee.move_rules;
        if self.is_split_by_seat.is_none() {
            let before = self.size + self.code.size;
            let kept = self.trial(|lowerer| {
                lowerer.list_rules(rules, count);
                let is_large = lowerer.size + lowerer.code.size - before > LARGEST_SPLIT;
                (is_large || lowerer.referee.program.game().players.len() != 2).then_some(())
            });
            self.is_split_by_seat = Some(kept.is_none());
            if kept.is_some() {
                return;
            }
        }
        self.each_seat(&mut |lowerer| lowerer.list_rules(rules, count));
    }

    /// If the moves are split by seat, each player gets a copy, in which all that depends on the turn is constant.
    fn each_seat(&mut self, emit: &mut dyn FnMut(&mut Self)) {
        if self.is_split_by_seat != Some(true) {
            return emit(self);
        }
        let done = self.code.block();
        for &player in &self.referee.program.game().players {
            let next = self.code.block();
            let turn = self.turn();
            let is_due = self.equal(&turn, &Value::Constant(player));
            self.code.require(is_due, next);
            emit(self);
            self.code.jump(done);
            self.code.place(next);
        }
        self.code.place(done);
    }

    fn set_chance(&mut self, is_due: bool) {
        if self.referee.has_chance() {
            self.code.store_scratch(Address::at(address::IS_CHANCE), Arg::Constant(is_due.into()));
        }
    }

    fn list_rules(&mut self, rules: &[RuleId], count: Variable) {
        let are_weighted = rules.iter().any(|&rule| self.move_rule(rule).1.weight.is_some());
        let mut may_repeat = rules.len() > 1;
        for &rule in rules {
            let (rule, declared) = self.move_rule(rule);
            self.frame = Frame::new(&rule.slots);
            may_repeat |= !self.is_in_order(std::slice::from_ref(&rule.conditions), &declared.fields);
            self.each_match(&rule.conditions, Demand::All, &mut |lowerer| {
                lowerer.add_move(declared, are_weighted, count)
            });
        }
        if may_repeat || are_weighted {
            let listed = self.code.read(count, LISTED);
            let left = self.service(Service::FinishMoves { are_weighted }, &[listed], LISTED);
            self.code.assign(count, left);
        }
    }

    fn add_move(&mut self, declared: &MoveDef, is_weighted: bool, count: Variable) {
        let fields = self.move_fields(declared);
        let (has_code, code) = self.pack_move(declared.kind, &fields);
        self.code.guard(has_code, Reason::Outgrown(declared.kind, 0));
        let place = self.code.read(count, LISTED);
        let has_room = self.code.compute(Op::Less, place, LISTED.high);
        self.code.guard(has_room, Reason::Limit);
        self.code.store_scratch(Address::word(address::MOVES, place), code);
        if is_weighted {
            let weight =
                declared.weight.as_ref().map_or(Value::Constant(Word::index(1)), |weight| self.value(weight));
            let weight = self.boxed(&weight);
            self.code.store_scratch(Address::word(address::WEIGHTS, place), weight);
        }
        let following = self.code.add(place, 1);
        self.code.assign(count, following);
    }

    /// Goes on only if nobody has a move.
    pub(super) fn require_no_move(&mut self, has_move: BlockId) {
        self.each_seat(&mut |lowerer| lowerer.require_no_match_of_moves(has_move));
    }

    fn require_no_match_of_moves(&mut self, has_move: BlockId) {
        for rule in [&self.referee.move_rules[..], &self.referee.chance_rules].concat() {
            let (rule, _) = self.move_rule(rule);
            self.frame = Frame::new(&rule.slots);
            let none = self.code.block();
            // The register machine may try the matches in any order, so an error in any must be found.
            if self.has_effects(|lowerer| lowerer.each_match(&rule.conditions, Demand::Any, &mut |_| {})) {
                let is_found = self.code.variable_of(Arg::ZERO);
                self.each_match(&rule.conditions, Demand::Unordered, &mut |lowerer| {
                    lowerer.code.assign(is_found, Arg::ONE)
                });
                let is_found = self.code.read(is_found, Interval::TRUTH);
                self.code.require(is_found, none);
            } else {
                let looping = self.pass_filters(&rule.conditions, none);
                self.search(looping, Demand::Exists, &[], none);
            }
            self.code.jump(has_move);
            self.code.place(none);
        }
    }

    /// Calls `attempt` for each rule that could give the move, with its fields wanted, and says if it is the last.
    fn each_rule_for(&mut self, code: Arg, attempt: &mut dyn FnMut(&mut Self, &'p RuleDef, bool, BlockId)) {
        for (rank, coded) in self.layout.moves.kinds.iter().enumerate() {
            let other_kind = self.code.block();
            let fields = self.unpack_move(rank, code, other_kind);
            let mut rules = self.all_move_rules();
            rules.retain(|&rule| self.move_rule(rule).1.kind == coded.kind);
            for (place, &rule) in rules.iter().enumerate() {
                let (rule, declared) = self.move_rule(rule);
                let wanted: FxHashMap<_, _> = declared.fields.iter().copied().zip(fields.clone()).collect();
                self.frame = Frame { wanted, ..Frame::new(&rule.slots) };
                let next = self.code.block();
                attempt(self, rule, place + 1 == rules.len(), next);
                self.code.place(next);
            }
            self.code.place(other_kind);
        }
    }

    /// Runs a legal move's actions and passes the turn. Gives the dirty bits.
    pub(super) fn act_on_move(&mut self, code: Arg) -> Arg {
        let game = self.referee.program.game();
        let result = self.begin_firings(Arg::ZERO);
        let mover = self.turn();
        let done = self.code.block();
        self.each_rule_for(code, &mut |lowerer, rule, is_last, next| {
            let conditions =
                if is_last { lowerer.bind_legal(&rule.conditions, next) } else { &rule.conditions };
            let looping = lowerer.pass_filters(conditions, next);
            lowerer.search(looping, Demand::First, &bound_by(looping), next);
            lowerer.frame.wanted.clear();
            lowerer.fire(rule, result);
            if rule.as_move().is_some_and(|declared| !declared.is_chance) {
                let seat = lowerer.seat_of(&mover);
                lowerer.code.store(Address::word(lowerer.layout.played, seat), code);
                let kept = lowerer.code.block();
                if all_actions(&rule.actions)
                    .into_iter()
                    .any(|(effect, _)| matches!(effect, Effect::Signal(Verb::KeepTurn, _)))
                {
                    let keeps_turn = lowerer.code.read(result.keeps_turn, Interval::TRUTH);
                    let passes = lowerer.code.not(keeps_turn);
                    lowerer.code.require(passes, kept);
                }
                let following = |seat: usize| game.players[(seat + 1) % game.players.len()];
                let next = lowerer
                    .map_words(&mover, |_, player| following(game.player_type.ordinal(player).unwrap_or(0)));
                lowerer.put(game.turn, &[next]);
                lowerer.add_dirty(result.dirty, game.turn, true, true);
                lowerer.code.place(kept);
            }
            lowerer.obey_ending(rule, result);
            lowerer.code.jump(done);
        });
        self.code.decline(Reason::Error);
        self.code.place(done);
        self.code.read(result.dirty, DIRTY)
    }

    /// A move that is known to be legal passes every test that comes before the first loop, so this
    /// only binds their variables. It gives the conditions from that loop on.
    fn bind_legal<'c>(&mut self, mut conditions: &'c [Condition], fail: BlockId) -> &'c [Condition] {
        while let [first, rest @ ..] = conditions
            && self.is_single(first)
        {
            match first.test {
                Test::Pattern(_) | Test::Let(..) => {
                    self.pass_filters(std::slice::from_ref(first), fail);
                }
                _ => self.suppose_wanted(first),
            }
            conditions = rest;
        }
        conditions
    }

    pub(super) fn is_legal(&mut self, code: Arg) -> Arg {
        let illegal = self.code.block();
        let is_move = self.code.compute(Op::AtMost, Arg::ZERO, code);
        self.code.require(is_move, illegal);
        self.require_not_over(illegal);
        let players_move = self.code.block();
        self.each_rule_for(code, &mut |lowerer, rule, _, next| {
            lowerer.any_match(&rule.conditions, next);
            match rule.as_move() {
                Some(MoveDef { is_chance: true, .. }) => lowerer.code.give(Arg::ONE),
                _ => lowerer.code.jump(players_move),
            }
        });
        self.code.jump(illegal);
        self.code.place(players_move);
        for &rule in &self.referee.chance_rules {
            let (rule, _) = self.move_rule(rule);
            self.frame = Frame::new(&rule.slots);
            let none = self.code.block();
            self.any_match(&rule.conditions, none);
            self.code.jump(illegal);
            self.code.place(none);
        }
        self.code.give(Arg::ONE);
        self.code.place(illegal);
        Arg::ZERO
    }
}

fn domain_of(form: &Form) -> Domain {
    match form {
        Form::Set(words) => Domain::Set(words[..].into()),
        Form::Int(range) if range.size() <= MOVE_INTS.size() => Domain::Range(*range),
        Form::Int(range) => range.meet(MOVE_INTS).map_or(Domain::Word, Domain::Range),
        _ => Domain::Word,
    }
}
