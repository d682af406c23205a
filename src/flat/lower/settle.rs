//! Fires a game's ordinary rules until none has a match.
//!
//! Each rule and each stratum has a dirty bit, which is set when a fact changes that could give it a
//! match, and cleared when it is found to have none.

use super::actions::FiringResult;
use super::analysis::bound_by;
use super::conditions::Demand;
use super::game::Part;
use super::value::Value;
use super::{Frame, Lowerer};
use crate::compile::ir::{Effect, RuleDef};
use crate::compile::{RuleId, all_actions};
use crate::eval::Verb;
use crate::flat::code::{Arg, Interval, Op, Reason, Variable};
use crate::flat::layout::address;
use crate::game::Stratum;
use crate::value::KindId;

/// The rules past this many share the last bit, and likewise the strata.
const RULE_BITS: usize = 52;
const STRATUM_BITS: usize = 10;
const ALL_STRATA: i64 = ((1 << STRATUM_BITS) - 1) << RULE_BITS;
pub(super) const DIRTY: Interval = Interval::new(0, (1 << (RULE_BITS + STRATUM_BITS)) - 1);

fn rule_bit(place: usize) -> i64 {
    1 << place.min(RULE_BITS - 1)
}

fn stratum_bit(place: usize) -> i64 {
    1 << (RULE_BITS + place.min(STRATUM_BITS - 1))
}

impl Lowerer<'_> {
    /// The bits of the rules and strata that such a change bears on.
    pub(super) fn dirty_bits(&self, kind: KindId, has_added: bool, has_removed: bool) -> i64 {
        let polarities =
            |rule: RuleId| self.rule_reads[rule.index()].kinds.iter().filter(move |(read, _)| *read == kind);
        let mut bits = 0;
        for (place, &rule) in self.referee.settlers.iter().enumerate() {
            if polarities(rule)
                .any(|(_, sign)| has_added && sign.can_help(true) || has_removed && sign.can_help(false))
            {
                bits |= rule_bit(place);
            }
        }
        for (place, stratum) in self.referee.strata.iter().enumerate() {
            if stratum.rules.iter().any(|&rule| polarities(rule).next().is_some()) {
                bits |= stratum_bit(place);
            }
        }
        bits
    }

    pub(super) fn add_dirty(&mut self, dirty: Variable, kind: KindId, has_added: bool, has_removed: bool) {
        self.update_dirty(dirty, Op::Or, self.dirty_bits(kind, has_added, has_removed).into());
    }

    fn update_dirty(&mut self, dirty: Variable, op: Op, bits: Arg) {
        let before = self.code.read(dirty, DIRTY);
        let after = self.code.compute(op, before, bits);
        self.code.assign(dirty, after);
    }

    fn is_dirty(&mut self, dirty: Variable, bits: i64) -> Arg {
        let all = self.code.read(dirty, DIRTY);
        self.code.and(all, bits)
    }

    pub(super) fn settle(&mut self, dirty: Arg) {
        let result = self.begin_firings(dirty);
        self.catch_up(result.dirty);
        let settlers = &self.referee.settlers;
        let done = self.code.block();
        let head = self.code.begin_loop(true);
        self.require_not_over(done);
        for (place, &rule) in settlers.iter().enumerate() {
            let rule = &self.model.rules[rule.index()];
            let clean = self.code.block();
            let no_match = self.code.block();
            let is_dirty = self.is_dirty(result.dirty, rule_bit(place));
            self.code.require(is_dirty, clean);
            self.skip_unchanged_planes(rule, no_match);
            self.frame = Frame::new(&rule.slots);
            let looping = self.pass_filters(&rule.conditions, no_match);
            self.search(looping, Demand::First, &bound_by(looping), no_match);
            self.count_down(address::FIRINGS, Arg::ONE);
            self.fire(rule, result);
            self.obey_ending(rule, result);
            self.catch_up(result.dirty);
            if rule.actions.iter().any(|action| is_ending(&action.effect)) {
                self.code.jump(done);
            }
            self.require_not_over(done);
            self.refuse_if_it_holds(rule);
            self.code.repeat(head);
            self.code.place(no_match);
            if place + 1 < RULE_BITS || place + 1 == settlers.len() {
                self.update_dirty(result.dirty, Op::And, (!rule_bit(place)).into());
            }
            self.code.place(clean);
        }
        self.code.place(done);
    }

    /// Carries out the last `win`, `lose` or `draw` of a firing.
    pub(super) fn obey_ending(&mut self, rule: &RuleDef, result: FiringResult) {
        if !all_actions(&rule.actions).into_iter().any(|(effect, _)| is_ending(effect)) {
            return;
        }
        let goes_on = self.code.block();
        let ending = self.code.read(result.ending, Interval::USUAL);
        self.code.require(ending, goes_on);
        let dirty = self.call_part(Part::End, &[ending]);
        self.update_dirty(result.dirty, Op::Or, dirty);
        self.code.place(goes_on);
    }

    /// It is an error for a firing to leave the same facts and variables matching.
    fn refuse_if_it_holds(&mut self, rule: &RuleDef) {
        if self.code.is_dead() {
            return;
        }
        let has_ended = self.code.block();
        for pattern in rule.conditions.iter().filter_map(|condition| condition.pattern()) {
            let fact = self.slot(pattern.row);
            if let Some((kind, fields)) = self.fields(&fact) {
                self.find_fact(kind, &fields.into_iter().map(Some).collect(), has_ended);
            }
        }
        for slot in rule.conditions.iter().flat_map(|condition| condition.bound()) {
            if rule.variables.contains(&slot)
                || rule
                    .conditions
                    .iter()
                    .any(|condition| condition.pattern().is_some() && condition.bound().contains(&slot))
            {
                let value = self.slot(slot);
                self.frame.wanted.insert(slot, value);
            }
        }
        self.any_match(&rule.conditions, has_ended);
        self.code.decline(Reason::Error);
        self.code.place(has_ended);
    }

    fn catch_up(&mut self, dirty: Variable) {
        if self.referee.strata.is_empty() {
            return;
        }
        let done = self.code.block();
        let is_stale = self.is_dirty(dirty, ALL_STRATA);
        self.code.require(is_stale, done);
        let before = self.code.read(dirty, DIRTY);
        let after = self.call_part(Part::Derive, &[before]);
        self.code.assign(dirty, after);
        self.code.place(done);
    }

    /// Derives each dirty stratum afresh, and gives the dirty bits then.
    pub(super) fn derive_strata(&mut self, dirty: Arg) -> Arg {
        let result = self.begin_firings(dirty);
        for (place, stratum) in self.referee.strata.iter().enumerate() {
            let clean = self.code.block();
            let is_dirty = self.is_dirty(result.dirty, stratum_bit(place));
            self.code.require(is_dirty, clean);
            self.derive_stratum(stratum, result);
            self.code.place(clean);
        }
        self.is_dirty(result.dirty, !ALL_STRATA)
    }

    fn derive_stratum(&mut self, stratum: &Stratum, result: FiringResult) {
        for &kind in &stratum.kinds {
            self.remove_all(kind);
            self.add_dirty(result.dirty, kind, true, true);
        }
        self.context.may_store = true;
        let done = self.code.block();
        let head = self.code.begin_loop(true);
        self.code.assign(result.has_derived, Arg::ZERO);
        for &rule in &stratum.rules {
            let rule = &self.model.rules[rule.index()];
            if !self.reads_of_actions(&rule.actions).is_pure() {
                self.give_up(
                    rule.span,
                    "what it derives reads facts",
                    "read them in its conditions, with `let`",
                );
            }
            self.frame = Frame::new(&rule.slots);
            self.each_match(&rule.conditions, Demand::Unordered, &mut |lowerer| lowerer.fire(rule, result));
        }
        if stratum.is_recursive {
            let has_grown = self.code.read(result.has_derived, Interval::TRUTH);
            self.code.require(has_grown, done);
            self.code.repeat(head);
        }
        self.code.place(done);
    }

    /// An ending as a number that is not 0.
    pub(super) fn ending(&mut self, verb: Verb, seat: Arg) -> Arg {
        let seats = self.referee.program.game().players.len() as i64;
        match verb {
            Verb::Win => self.code.add(seat, 2),
            Verb::Lose => self.code.add(seat, 2 + seats),
            _ => Arg::ONE,
        }
    }

    /// Asserts the facts of a finished game, and gives the dirty bits of that.
    pub(super) fn end_game(&mut self, ending: Arg) -> Arg {
        let game = self.referee.program.game();
        let decisive = self.code.block();
        let done = self.code.block();
        let is_draw = self.code.compute(Op::Equal, ending, 1);
        self.code.require(is_draw, decisive);
        self.put(game.drawn, &[]);
        self.code.jump(done);
        self.code.place(decisive);
        let first_loss = self.ending(Verb::Lose, Arg::ZERO);
        let is_loss = self.code.compute(Op::AtMost, first_loss, ending);
        for (&player, seat) in game.players.iter().zip(0..) {
            let [win, loss] = [Verb::Win, Verb::Lose].map(|verb| self.ending(verb, Arg::Constant(seat)));
            let is_winner = self.code.compute(Op::Equal, ending, win);
            let is_not_loser = self.code.compute(Op::NotEqual, ending, loss);
            let has_won = self.code.select(is_loss, is_not_loser, is_winner);
            let lost = self.code.block();
            let next = self.code.block();
            self.code.require(has_won, lost);
            self.put(game.won, &[Value::Constant(player)]);
            self.code.jump(next);
            self.code.place(lost);
            self.put(game.lost, &[Value::Constant(player)]);
            self.code.place(next);
        }
        self.code.place(done);
        self.put(game.over, &[]);
        let kinds = [game.won, game.lost, game.drawn, game.over];
        Arg::Constant(kinds.into_iter().fold(0, |bits, kind| bits | self.dirty_bits(kind, true, false)))
    }
}

fn is_ending(effect: &Effect) -> bool {
    matches!(effect, Effect::Signal(Verb::Win | Verb::Lose | Verb::Draw, _))
}
