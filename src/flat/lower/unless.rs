//! `unless`: a move is tried on the position, which is saved before and restored after.

use super::conditions::Demand;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::routines::GameOperation;
use crate::compile::RuleId;
use crate::flat::code::{Arg, BlockId, DeclineReason, Interval};
use crate::flat::service::Service;
use crate::value::KindId;

impl Lowerer<'_> {
    /// Jumps to `forbidden` if a move's `unless` holds. The move must have a match.
    pub(super) fn require_allowed(&mut self, kind: KindId, code: Arg, forbidden: BlockId) {
        if self.code.is_dead() || !self.referee.tried_moves.contains(&kind) {
            return;
        }
        // The call leaves the position as it was, so what is known of memory still holds.
        let lowered = self.operation_routine(GameOperation::IsAllowed);
        let is_allowed = self.call_routine(&lowered, &[code], Interval::BOOLEAN);
        self.code.require(is_allowed, forbidden);
    }

    pub(super) fn is_allowed(&mut self, code: Arg) -> Arg {
        let result = self.begin_firings(Arg::ZERO);
        self.each_rule_for(code, &mut |lowerer, candidate| {
            lowerer.bind_first_match(&candidate);
            let unless = &candidate.rule.as_move().expect("only moves are listed as such").unless;
            if unless.is_empty() {
                return lowerer.code.give(Arg::ONE);
            }
            lowerer.service(Service::BeginTrial, &[], Interval::ALL);
            lowerer.fire(candidate.rule, result);
            if lowerer.referee.unless_reads_derived {
                lowerer.update_derived_facts(result.dirty);
            }
            let allowed = lowerer.code.block();
            lowerer.any_match(unless, allowed);
            lowerer.service(Service::EndTrial, &[], Interval::ALL);
            lowerer.code.give(Arg::ZERO);
            lowerer.code.place(allowed);
            lowerer.service(Service::EndTrial, &[], Interval::ALL);
            lowerer.code.give(Arg::ONE);
        });
        self.code.decline(DeclineReason::Error);
        Arg::ZERO
    }

    /// Jumps to `has_move` if one of these rules gives a move that its `unless` allows. As on the register machine,
    /// every match is found, but moves are tried only until one is allowed.
    pub(super) fn require_no_allowed_move(&mut self, rules: &[RuleId], has_move: BlockId) {
        let is_found = self.code.variable_of(Arg::ZERO);
        let require_none_found = |lowerer: &mut Self, found: BlockId| {
            let is_found = lowerer.code.read(is_found, Interval::BOOLEAN);
            let is_none = lowerer.code.not(is_found);
            lowerer.code.require(is_none, found);
        };
        for &rule in rules {
            let (rule, declared) = self.move_rule(rule);
            self.frame = Frame::new(&rule.slots);
            self.each_match(&rule.conditions, Demand::All, &mut |lowerer| {
                let next = lowerer.code.block();
                let fields = lowerer.move_fields(declared);
                require_none_found(lowerer, next);
                let (has_code, code) = lowerer.pack_move(declared.kind, &fields);
                lowerer.code.guard(has_code, DeclineReason::Outgrown(declared.kind, 0));
                lowerer.require_allowed(declared.kind, code, next);
                lowerer.code.assign(is_found, Arg::ONE);
                lowerer.code.place(next);
            });
        }
        require_none_found(self, has_move);
    }
}
