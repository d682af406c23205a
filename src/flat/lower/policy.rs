//! The routine of a policy's rules.
//!
//! Under the `order` strategy, rules that do not affect each other fire one after another, each for its matches in
//! order. So a decision needs no agenda, and is one loop for each rule.

use std::cmp::Reverse;

use super::analysis::{any_action, can_write};
use super::conditions::Demand;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::routines::{Obstacle, PolicyRoutines, SearchRoutines};
use super::value::Value;
use crate::compile::ir::{Effect, Role};
use crate::compile::{Lifetime, Owner, RuleId, Strategy};
use crate::eval::Verb;
use crate::flat::code::{Arg, Interval, RoutineId};
use crate::flat::layout::{address, written_kinds};
use crate::flat::service::Service;
use crate::value::{KindId, Word};

impl Lowerer<'_> {
    pub fn policy_routines(&mut self) -> PolicyRoutines {
        self.begin_keeping();
        let rules = self.rules_routine();
        self.kept.misses.clear();
        let search = match &self.referee.policy().search {
            Some(search) => self.search_routines(search),
            None => Ok(SearchRoutines::default()),
        };
        PolicyRoutines {
            rules,
            search,
            #[cfg(feature = "cli")]
            not_kept: std::mem::take(&mut self.kept.misses),
        }
    }

    fn rules_routine(&mut self) -> Result<Option<RoutineId>, Obstacle> {
        let program = &self.referee.program;
        let mut rules =
            program.rules_where(|rule| rule.owner == Owner::Policy && matches!(rule.role, Role::Ordinary));
        rules.sort_by_key(|&rule| Reverse(program.rule(rule).level));
        let Some(&first) = rules.first() else { return Ok(None) };
        if let Some((_, module)) = self.model.modules.first() {
            let reason = "its modules need an agenda".to_owned();
            return Err(Obstacle {
                span: module.span,
                reason,
                fix: "order the rules by priorities, without modules",
            });
        }
        if self.model.strategy.is_some_and(|strategy| strategy != Strategy::Order) {
            let reason = "its strategy needs an agenda".to_owned();
            return Err(Obstacle {
                span: program.definition(first).span,
                reason,
                fix: "use `strategy order`, with priorities",
            });
        }
        let mut scratch: Vec<KindId> = written_kinds(self.model, Owner::Policy).into_keys().collect();
        scratch.sort_unstable();
        for &kind in &scratch {
            self.check_scratch(kind, &rules)?;
        }
        let lowered = self.new_routine(&[], |lowerer, _| {
            for &kind in &scratch {
                lowerer.remove_all(kind);
            }
            lowerer.context.may_store = !scratch.is_empty();
            for &rule in &rules {
                lowerer.fire_every_match(rule);
            }
            Arg::ZERO
        });
        lowered.into_result().map(Some)
    }

    /// A kind of the policy's own can be compiled if each decision starts with no facts of it, and writes them all
    /// before it reads one.
    fn check_scratch(&self, kind: KindId, rules: &[RuleId]) -> Result<(), Obstacle> {
        let declared = self.model.kind(kind);
        let writes = |rule: RuleId| can_write(&self.model.rules[rule.index()].actions, kind);
        let Some(last_writer) = rules.iter().rposition(|&rule| writes(rule)) else { return Ok(()) };
        let obstacle = |rule: RuleId, reason: String, fix| {
            Err(Obstacle { span: self.model.rules[rule.index()].span, reason, fix })
        };
        let program = &self.referee.program;
        let inits =
            program.rules_where(|rule| rule.owner == Owner::Policy && matches!(rule.role, Role::Init));
        if declared.lasts != Lifetime::Decision {
            let reason = format!("this rule changes `{}`, which outlasts a decision", declared.name);
            return obstacle(
                rules[last_writer],
                reason,
                "a policy that learns needs the register machine; its search and the game are still compiled",
            );
        }
        if inits.into_iter().any(writes) {
            let reason = format!("this rule changes `{}`, which `init` also asserts", declared.name);
            return obstacle(rules[last_writer], reason, "keep what `init` asserts in a kind of its own");
        }
        let reads = |rule: RuleId| self.rule_reads[rule.index()].kind_list().contains(&kind);
        match rules[..=last_writer].iter().find(|&&rule| reads(rule)) {
            Some(&reader) => obstacle(
                reader,
                format!("this rule reads `{}` while rules can still change it", declared.name),
                "give the rules that make those facts a higher priority than those that read them, or use a query",
            ),
            None => Ok(()),
        }
    }

    fn fire_every_match(&mut self, id: RuleId) {
        let rule = &self.model.rules[id.index()];
        let compiled = self.referee.program.rule(id);
        let can_decide = any_action(&rule.actions, |effect| {
            matches!(effect, Effect::Signal(Verb::Choose | Verb::Resign | Verb::Halt, _))
        });
        let result = self.begin_firings(Arg::ZERO);
        let require_undecided = |lowerer: &mut Self, decided| {
            let is_decided =
                if can_decide { lowerer.code.read(result.ending, Interval::BOOLEAN) } else { Arg::ZERO };
            let is_open = lowerer.code.not(is_decided);
            lowerer.code.require(is_open, decided);
        };
        self.frame = Frame::new(&rule.slots);
        // The register machine finds every match before it fires one. To meet the same errors, the loop goes on after a
        // decision.
        self.each_match(&rule.conditions, Demand::All, &mut |lowerer| {
            let next = lowerer.code.block();
            require_undecided(lowerer, next);
            if compiled.may_repeat {
                let mut identity = vec![Value::Constant(Word::index(id.index()))];
                identity.extend(compiled.patterns.iter().map(|&(_, row)| lowerer.slot(row)));
                identity.extend(compiled.values.iter().map(|&slot| lowerer.slot(slot)));
                let is_new = lowerer.service_on_words(Service::IsNew(identity.len()), &identity);
                lowerer.code.require(is_new, next);
            }
            lowerer.count_down(address::FIRINGS, Arg::ONE);
            lowerer.fire(rule, result);
            lowerer.code.place(next);
        });
        let decided = self.code.block();
        require_undecided(self, decided);
        let undecided = self.code.suspend();
        self.code.place(decided);
        self.code.give(Arg::ZERO);
        if let Some(undecided) = undecided {
            self.code.resume(undecided);
        }
    }
}
