//! Settling: fires a game's ordinary rules until none has a match, and keeps its derived facts up to date.
//!
//! Each rule and each stratum has a dirty bit. The bit is set by any change that could give the rule a match, or could
//! alter what the stratum derives. A rule is matched, and a stratum derived, only while its bit is set.

use super::analysis::{any_action, bound_by};
use super::conditions::Demand;
use super::context::{FiringResult, Frame};
use super::lowerer::Lowerer;
use super::routines::GameOperation;
use super::value::Value;
use crate::compile::ir::{Condition, Effect, RuleDef};
use crate::compile::{Polarity, RuleId};
use crate::eval::Verb;
use crate::flat::code::{Arg, DeclineReason, Interval, Op, Variable};
use crate::flat::layout::address;
use crate::game::Stratum;
use crate::value::KindId;

/// How many dirty bits the rules have. Any further rules share the last bit, and the same goes for strata.
const RULE_BITS: usize = 52;
const STRATUM_BITS: usize = 10;
const ALL_STRATA: i64 = ((1 << STRATUM_BITS) - 1) << RULE_BITS;
pub(super) const DIRTY: Interval = Interval::new(0, (1 << (RULE_BITS + STRATUM_BITS)) - 1);

pub(super) const ENDING: Interval = Interval::new(0, 1 << 62);

fn rule_bit(index: usize) -> i64 {
    1 << index.min(RULE_BITS - 1)
}

fn stratum_bit(index: usize) -> i64 {
    1 << (RULE_BITS + index.min(STRATUM_BITS - 1))
}

/// What may have happened to the facts of a kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Added,
    Removed,
    Both,
}

impl Change {
    /// Whether the change could give a match to conditions that read the kind with this polarity.
    fn can_enable(self, polarity: Polarity) -> bool {
        match self {
            Self::Added => polarity.can_help(true),
            Self::Removed => polarity.can_help(false),
            Self::Both => polarity.can_help(true) || polarity.can_help(false),
        }
    }
}

impl Lowerer<'_> {
    /// The bits of the rules and strata that such a change affects.
    pub(super) fn dirty_bits(&self, kind: KindId, change: Change) -> i64 {
        let polarities =
            |rule: RuleId| self.rule_reads[rule.index()].kinds.iter().filter(move |(read, _)| *read == kind);
        let mut bits = 0;
        for (index, &rule) in self.referee.settling_rules.iter().enumerate() {
            if polarities(rule).any(|&(_, polarity)| change.can_enable(polarity)) {
                bits |= rule_bit(index);
            }
        }
        for (index, stratum) in self.referee.strata.iter().enumerate() {
            if stratum.rules.iter().any(|&rule| polarities(rule).next().is_some()) {
                bits |= stratum_bit(index);
            }
        }
        bits
    }

    pub(super) fn add_dirty(&mut self, dirty: Variable, kind: KindId, change: Change) {
        self.update_dirty(dirty, Op::Or, self.dirty_bits(kind, change).into());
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
        self.update_derived_facts(result.dirty);
        let settling_rules = &self.referee.settling_rules;
        let done = self.code.block();
        let head = self.code.begin_loop(true);
        self.require_not_over(done);
        for (index, &rule) in settling_rules.iter().enumerate() {
            let rule = &self.model.rules[rule.index()];
            let clean = self.code.block();
            let no_match = self.code.block();
            let is_dirty = self.is_dirty(result.dirty, rule_bit(index));
            self.code.require(is_dirty, clean);
            self.skip_unchanged_planes(rule, no_match);
            self.frame = Frame::new(&rule.slots);
            let looping = self.emit_filters(&rule.conditions, no_match);
            self.find_match(looping, Demand::First, &bound_by(looping), no_match);
            self.count_down(address::FIRINGS, Arg::ONE);
            self.fire(rule, result);
            self.apply_ending(rule, result);
            self.update_derived_facts(result.dirty);
            if rule.actions.iter().any(|action| is_ending(&action.effect)) {
                self.code.jump(done);
            }
            self.require_not_over(done);
            self.decline_if_still_matching(rule);
            self.code.repeat(head);
            self.code.place(no_match);
            // A shared bit is cleared only by the last rule that has it.
            if index + 1 < RULE_BITS || index + 1 == settling_rules.len() {
                self.update_dirty(result.dirty, Op::And, (!rule_bit(index)).into());
            }
            self.code.place(clean);
        }
        self.code.place(done);
    }

    /// Carries out the last `win`, `lose` or `draw` of a firing.
    pub(super) fn apply_ending(&mut self, rule: &RuleDef, result: FiringResult) {
        if !any_action(&rule.actions, is_ending) {
            return;
        }
        let continues = self.code.block();
        let ending = self.code.read(result.ending, ENDING);
        self.code.require(ending, continues);
        let dirty = self.call_operation(GameOperation::End, &[ending]);
        self.update_dirty(result.dirty, Op::Or, dirty);
        self.code.place(continues);
    }

    /// Declines if the rule still matches with the same facts and variables after its firing, which is an error.
    fn decline_if_still_matching(&mut self, rule: &RuleDef) {
        if self.code.is_dead() {
            return;
        }
        let no_match = self.code.block();
        for pattern in rule.conditions.iter().filter_map(|condition| condition.pattern()) {
            let fact = self.slot(pattern.row);
            if let Some((kind, fields)) = self.fields(&fact) {
                self.find_fact(kind, &fields.into_iter().map(Some).collect(), no_match);
            }
        }
        for slot in rule.conditions.iter().flat_map(|condition| condition.bound()) {
            let binds_slot =
                |condition: &Condition| condition.pattern().is_some() && condition.bound().contains(&slot);
            if rule.variables.contains(&slot) || rule.conditions.iter().any(binds_slot) {
                let value = self.slot(slot);
                self.frame.prebound.insert(slot, value);
            }
        }
        self.any_match(&rule.conditions, no_match);
        self.code.decline(DeclineReason::Error);
        self.code.place(no_match);
    }

    pub(super) fn update_derived_facts(&mut self, dirty: Variable) {
        if self.referee.strata.is_empty() {
            return;
        }
        let done = self.code.block();
        let is_stale = self.is_dirty(dirty, ALL_STRATA);
        self.code.require(is_stale, done);
        let before = self.code.read(dirty, DIRTY);
        let after = self.call_operation(GameOperation::Derive, &[before]);
        self.code.assign(dirty, after);
        self.code.place(done);
    }

    /// Derives each dirty stratum from scratch, and returns the rules' dirty bits.
    pub(super) fn derive_strata(&mut self, dirty: Arg) -> Arg {
        let result = self.begin_firings(dirty);
        for (index, stratum) in self.referee.strata.iter().enumerate() {
            let clean = self.code.block();
            let is_dirty = self.is_dirty(result.dirty, stratum_bit(index));
            self.code.require(is_dirty, clean);
            self.derive_stratum(stratum, result);
            self.code.place(clean);
        }
        self.is_dirty(result.dirty, !ALL_STRATA)
    }

    /// Naive bottom-up evaluation: a recursive stratum's rules are run again until they derive nothing new.
    fn derive_stratum(&mut self, stratum: &Stratum, result: FiringResult) {
        for &kind in &stratum.kinds {
            self.remove_all(kind);
            self.add_dirty(result.dirty, kind, Change::Both);
        }
        self.context.may_store = true;
        let done = self.code.block();
        let head = self.code.begin_loop(true);
        self.code.assign(result.has_derived, Arg::ZERO);
        for &rule in &stratum.rules {
            let rule = &self.model.rules[rule.index()];
            if !self.reads_of_actions(&rule.actions).is_pure() {
                let fix = "read them in its conditions, with `let`";
                self.give_up(rule.span, "what it derives reads facts", fix);
            }
            self.frame = Frame::new(&rule.slots);
            self.each_match(&rule.conditions, Demand::Unordered, &mut |lowerer| lowerer.fire(rule, result));
        }
        if stratum.is_recursive {
            let has_grown = self.code.read(result.has_derived, Interval::BOOLEAN);
            self.code.require(has_grown, done);
            self.code.repeat(head);
        }
        self.code.place(done);
    }

    /// Encodes an ending as a positive number: 1 for a draw, and otherwise 2 more than the set of the winners' seats.
    /// `named` is the set that follows `win` or `lose`.
    pub(super) fn ending(&mut self, verb: Verb, named: Arg) -> Arg {
        let seats = self.referee.program.game().players.len().min(62);
        let winners = match verb {
            Verb::Win => named,
            Verb::Lose => self.code.compute(Op::Xor, named, (1_i64 << seats) - 1),
            _ => return Arg::ONE,
        };
        self.code.add(winners, 2)
    }

    /// Asserts the facts of a finished game, and returns the dirty bits that they set.
    pub(super) fn end_game(&mut self, ending: Arg) -> Arg {
        let game = self.referee.program.game();
        let decisive = self.code.block();
        let done = self.code.block();
        let is_draw = self.code.compute(Op::Equal, ending, 1);
        self.code.require(is_draw, decisive);
        self.put(game.drawn, &[]);
        self.code.jump(done);
        self.code.place(decisive);
        let winners = self.code.add(ending, -2);
        for &player in &game.players {
            let seat = self.seat_bit(&Value::Constant(player));
            let has_won = self.code.and(winners, seat);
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
        let mut dirty = 0;
        for kind in [game.won, game.lost, game.drawn, game.over] {
            dirty |= self.dirty_bits(kind, Change::Added);
        }
        Arg::Constant(dirty)
    }
}

fn is_ending(effect: &Effect) -> bool {
    matches!(effect, Effect::Signal(Verb::Win | Verb::Lose | Verb::Draw, _))
}
