//! Move generation by listing, testing a move's legality, and playing a move.

use rustc_hash::FxHashMap;

use super::analysis::{any_action, bound_by};
use super::conditions::Demand;
use super::context::{FiringResult, Frame};
use super::lowerer::Lowerer;
use super::settle::{Change, DIRTY};
use super::value::Value;
use crate::compile::RuleId;
use crate::compile::ir::{Condition, Effect, MoveDef, RuleDef, Test};
use crate::eval::Verb;
use crate::flat::code::{Address, Arg, BlockId, DeclineReason, Interval, Op, Variable};
use crate::flat::layout::address;
use crate::flat::service::Service;
use crate::value::Word;

const LISTED: Interval = Interval::new(0, address::MAX_MOVES as i64);
/// In a game of two players, each gets its own code for listing moves if that has at most this many instructions.
const MAX_SPLIT_SIZE: usize = 2_500;

/// A rule that could give a certain move.
pub(super) struct Candidate<'p> {
    pub rule: &'p RuleDef,
    /// Whether no later rule gives this kind of move.
    pub is_last: bool,
    /// Where to jump if this rule does not give the move.
    pub next: BlockId,
}

impl<'p> Lowerer<'p> {
    pub(super) fn move_rule(&self, rule: RuleId) -> (&'p RuleDef, &'p MoveDef) {
        (&self.model.rules[rule.index()], self.move_def(rule))
    }

    fn move_def(&self, rule: RuleId) -> &'p MoveDef {
        self.model.rules[rule.index()].as_move().expect("only moves are listed as such")
    }

    pub(super) fn all_move_rules(&self) -> Vec<RuleId> {
        [&self.referee.chance_rules[..], &self.referee.move_rules].concat()
    }

    pub(super) fn move_fields(&mut self, declared: &MoveDef) -> Vec<Value> {
        let mut fields = Vec::new();
        for (&slot, field) in declared.fields.iter().zip(&self.model.kind(declared.kind).fields) {
            let value = self.slot(slot);
            fields.push(self.stored(&value, &field.ty));
        }
        fields
    }

    /// Counts the legal moves: chance's if it has any, and otherwise the player's.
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
        // Masks can neither be tried one by one, nor sorted.
        if !self.referee.tried_moves.is_empty() || self.referee.hides_anything() {
            self.move_masks = Some(Vec::new());
        }
        match self.count_by_move_masks() {
            Some(by_masks) => self.code.assign(count, by_masks),
            None => self.list_players_moves(count),
        }
        if self.referee.hides_anything() {
            let listed = self.code.read(count, LISTED);
            self.service(Service::SortMoves, &[listed], LISTED);
        }
        self.code.place(done);
        self.code.read(count, Interval::new(0, 1 << 30))
    }

    fn list_players_moves(&mut self, count: Variable) {
        let rules = &self.referee.move_rules;
        if self.is_split_by_seat.is_none() {
            let before = self.finished_size + self.code.size;
            let shared = self.try_emit(|lowerer| {
                lowerer.list_rules(rules, count);
                let is_small = lowerer.finished_size + lowerer.code.size - before <= MAX_SPLIT_SIZE;
                let should_split = is_small && lowerer.referee.program.game().players.len() == 2;
                if should_split { None } else { Some(()) }
            });
            self.is_split_by_seat = Some(shared.is_none());
            if shared.is_some() {
                return;
            }
        }
        self.each_seat(&mut |lowerer| lowerer.list_rules(rules, count));
    }

    /// Runs `emit` once, or once for each player if the moves are split by seat. In a player's copy, the turn is a
    /// constant.
    fn each_seat(&mut self, emit: &mut dyn FnMut(&mut Self)) {
        if self.is_split_by_seat != Some(true) {
            return emit(self);
        }
        let done = self.code.block();
        for &player in &self.referee.program.game().players {
            let next = self.code.block();
            let turn = self.turn();
            let is_to_move = self.equal(&turn, &Value::Constant(player));
            self.code.require(is_to_move, next);
            emit(self);
            self.code.jump(done);
            self.code.place(next);
        }
        self.code.place(done);
    }

    fn set_chance(&mut self, is_chance: bool) {
        if self.referee.has_chance() {
            self.code.store_scratch(Address::at(address::IS_CHANCE), Arg::Constant(is_chance.into()));
        }
    }

    /// Appends the moves of these rules to the list in memory, whose length is `count`.
    fn list_rules(&mut self, rules: &[RuleId], count: Variable) {
        let are_weighted = rules.iter().any(|&rule| self.move_def(rule).weight.is_some());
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
        self.code.guard(has_code, DeclineReason::Outgrown(declared.kind, 0));
        let done = self.code.block();
        self.require_allowed(declared.kind, code, done);
        let index = self.code.read(count, LISTED);
        let has_room = self.code.compute(Op::Less, index, LISTED.high);
        self.code.guard(has_room, DeclineReason::Limit);
        self.code.store_scratch(Address::word(address::MOVES, index), code);
        if is_weighted {
            let weight = match &declared.weight {
                Some(weight) => self.value(weight),
                None => Value::Constant(Word::index(1)),
            };
            let weight = self.boxed(&weight);
            self.code.store_scratch(Address::word(address::WEIGHTS, index), weight);
        }
        let following = self.code.add(index, 1);
        self.code.assign(count, following);
        self.code.place(done);
    }

    /// Jumps to `has_move` if chance or the player has a move.
    pub(super) fn require_no_move(&mut self, has_move: BlockId) {
        if self.referee.tried_moves.is_empty() {
            return self.each_seat(&mut |lowerer| lowerer.require_no_match_of_moves(has_move));
        }
        self.require_no_allowed_move(&self.referee.move_rules, has_move);
        self.require_no_allowed_move(&self.referee.chance_rules, has_move);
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
                let is_found = self.code.read(is_found, Interval::BOOLEAN);
                self.code.require(is_found, none);
            } else {
                let looping = self.emit_filters(&rule.conditions, none);
                self.find_match(looping, Demand::Exists, &[], none);
            }
            self.code.jump(has_move);
            self.code.place(none);
        }
    }

    /// Calls `attempt` for each rule that could give the move, with the move's fields prebound.
    pub(super) fn each_rule_for(&mut self, code: Arg, attempt: &mut dyn FnMut(&mut Self, Candidate<'p>)) {
        for (rank, coded) in self.layout.moves.kinds.iter().enumerate() {
            let other_kind = self.code.block();
            let fields = self.unpack_move(rank, code, other_kind);
            let mut rules = self.all_move_rules();
            rules.retain(|&rule| self.move_def(rule).kind == coded.kind);
            for (index, &rule) in rules.iter().enumerate() {
                let (rule, declared) = self.move_rule(rule);
                let prebound: FxHashMap<_, _> = declared.fields.iter().copied().zip(fields.clone()).collect();
                self.frame = Frame { prebound, ..Frame::new(&rule.slots) };
                let next = self.code.block();
                attempt(self, Candidate { rule, is_last: index + 1 == rules.len(), next });
                self.code.place(next);
            }
            self.code.place(other_kind);
        }
    }

    /// Runs a legal move's actions and passes the turn. Returns the dirty bits.
    pub(super) fn act_on_move(&mut self, code: Arg) -> Arg {
        let result = self.begin_firings(Arg::ZERO);
        let mover = self.turn();
        let done = self.code.block();
        self.each_rule_for(code, &mut |lowerer, candidate| {
            let rule = candidate.rule;
            lowerer.bind_first_match(&candidate);
            lowerer.fire(rule, result);
            if rule.as_move().is_some_and(|declared| !declared.is_chance) {
                let seat = lowerer.seat_of(&mover);
                lowerer.code.store(Address::word(lowerer.layout.played, seat), code);
                lowerer.pass_turn(rule, &mover, result);
            }
            lowerer.apply_ending(rule, result);
            lowerer.code.jump(done);
        });
        self.code.decline(DeclineReason::Error);
        self.code.place(done);
        self.code.read(result.dirty, DIRTY)
    }

    /// Binds the first match by which a rule gives a move that is known to have one in some rule.
    pub(super) fn bind_first_match(&mut self, &Candidate { rule, is_last, next }: &Candidate<'p>) {
        let conditions = if is_last { self.bind_legal(&rule.conditions, next) } else { &rule.conditions };
        let looping = self.emit_filters(conditions, next);
        self.find_match(looping, Demand::First, &bound_by(looping), next);
        self.frame.prebound.clear();
    }

    /// Gives the turn to the player after `mover`, unless the rule's firing has kept it.
    fn pass_turn(&mut self, rule: &RuleDef, mover: &Value, result: FiringResult) {
        let game = self.referee.program.game();
        let done = self.code.block();
        if any_action(&rule.actions, |effect| matches!(effect, Effect::Signal(Verb::KeepTurn, _))) {
            let keeps_turn = self.code.read(result.keeps_turn, Interval::BOOLEAN);
            let passes = self.code.not(keeps_turn);
            self.code.require(passes, done);
        }
        let next_player = self.map_words(mover, |_, player| {
            let seat = game.player_type.ordinal(player).unwrap_or(0);
            game.players[(seat + 1) % game.players.len()]
        });
        self.put(game.turn, &[next_player]);
        self.add_dirty(result.dirty, game.turn, Change::Both);
        self.code.place(done);
    }

    /// Binds the variables of the conditions before the first loop, and returns the remaining conditions. The move is
    /// known to be legal and to come from this rule, so mere tests are skipped.
    fn bind_legal<'c>(&mut self, mut conditions: &'c [Condition], fail: BlockId) -> &'c [Condition] {
        while let [first, rest @ ..] = conditions
            && self.is_filter(first)
        {
            match first.test {
                Test::Pattern(_) | Test::Let(..) => {
                    self.emit_filters(std::slice::from_ref(first), fail);
                }
                _ => self.bind_prebound(first),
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
        self.each_rule_for(code, &mut |lowerer, Candidate { rule, next, .. }| {
            lowerer.any_match(&rule.conditions, next);
            let declared = rule.as_move().expect("only moves are listed as such");
            lowerer.require_allowed(declared.kind, code, illegal);
            if declared.is_chance { lowerer.code.give(Arg::ONE) } else { lowerer.code.jump(players_move) }
        });
        self.code.jump(illegal);
        self.code.place(players_move);
        if self.referee.tried_moves.is_empty() {
            for &rule in &self.referee.chance_rules {
                let (rule, _) = self.move_rule(rule);
                self.frame = Frame::new(&rule.slots);
                let none = self.code.block();
                self.any_match(&rule.conditions, none);
                self.code.jump(illegal);
                self.code.place(none);
            }
        } else {
            self.require_no_allowed_move(&self.referee.chance_rules, illegal);
        }
        self.code.give(Arg::ONE);
        self.code.place(illegal);
        Arg::ZERO
    }
}
