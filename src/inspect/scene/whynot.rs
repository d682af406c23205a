//! Why a rule does not fire, a fact is not there, or a move is not legal.

use std::sync::Arc;

use super::diagnosis::Diagnosis;
use super::lens::Match;
use super::makers::Goal;
use super::{Scene, Sketch, written};
use crate::compile::RuleId;
use crate::compile::ir::{Expr, Node, Role, RuleDef};
use crate::engine::{ConflictSet, Waiting, bindings};
use crate::error::{Diagnostic, Result, Span, plural};
use crate::memory::Owner;
use crate::value::{Type, Word};

/// How many actions that could make one fact are looked at.
const MOST_MAKERS: usize = 8;

/// What a scene cannot know by itself.
pub(crate) trait Past {
    /// The latest cycle in which a rule fired with these bindings, as [`written`] gives them.
    fn firing_of(&self, rule: &RuleDef, bindings: &str) -> Option<u64>;

    /// What has ended the run of a program's or a policy's rules, as in "`fallback` has chosen `place(1, 1)`".
    fn ending(&self) -> Option<String>;
}

impl Scene {
    pub fn why_not_rule(&mut self, rule: RuleId, past: &dyn Past) -> Result<Diagnostic> {
        let (program, title) = (Arc::clone(&self.program), self.program.definition(rule).title());
        let (goal, mut lens) = (Goal::new(program.definition(rule)), self.lens(rule));
        let diagnosis = lens.diagnose(&[], Vec::new(), &goal.conditions)?;
        let matches = lens.matches(&[Vec::new()], &goal.conditions, &[], 1)?;
        self.verdict(rule, &title, diagnosis, matches.first(), false, past)
    }

    /// One finding for each action that could make a fact, or could choose or score a move; the nearest first.
    pub fn why_not_made(&mut self, sketch: &Sketch, past: &dyn Past) -> Result<Vec<Diagnostic>> {
        let (program, mut findings) = (Arc::clone(&self.program), Vec::new());
        for rule in program.rules_where(|rule| !matches!(rule.role, Role::Init)) {
            let (declared, mut lens, mut goals) =
                (program.definition(rule), self.lens(rule), Vec::<(Span, Goal)>::new());
            lens.goals(&Goal::new(declared), &declared.actions, sketch, &mut goals);
            let mut tried = Vec::new();
            for (span, Goal { conditions, start, pinned }) in goals {
                let found = lens.matches(std::slice::from_ref(&start), &conditions, &[], 1)?.pop();
                tried.push((span, lens.diagnose(&pinned, start, &conditions)?, found));
            }
            for (span, diagnosis, found) in tried {
                let nearness = (diagnosis.holds(), diagnosis.survivors.len());
                let verb = program.code.sources.locate(span).text();
                let subject = format!(
                    "{} could {} it, and",
                    declared.title(),
                    verb.split([' ', '(']).next().unwrap_or("make")
                );
                let subject = if declared.owner == Owner::Base && sketch.class == crate::memory::Class::Status
                {
                    declared.title()
                } else {
                    subject
                };
                findings
                    .push((nearness, self.verdict(rule, &subject, diagnosis, found.as_ref(), true, past)?));
            }
            if findings.len() > 50 * MOST_MAKERS {
                break;
            }
        }
        findings.sort_by_key(|&(nearness, _)| std::cmp::Reverse(nearness));
        Ok(findings.into_iter().take(MOST_MAKERS).map(|(_, finding)| finding).collect())
    }

    /// `None` if the move is legal.
    pub fn why_illegal(&mut self, sketch: &Sketch) -> Result<Option<Vec<Diagnostic>>> {
        let program = Arc::clone(&self.program);
        let Some(referee) = self.referee.clone() else { return Ok(None) };
        let refusal = |reason: &str| Diagnostic::finding(format!("`{sketch}` is not legal: {reason}"));
        if referee.is_over(&self.machine) {
            return Ok(Some(vec![refusal("the game is over")]));
        }
        let mut findings = Vec::new();
        for rule in
            program.rules_where(|rule| rule.as_move().is_some_and(|declared| declared.kind == sketch.kind))
        {
            let (declared, mut lens) = (program.definition(rule), self.lens(rule));
            let (mut goal, of_move) = (Goal::new(declared), declared.as_move().expect("these are moves"));
            for (&slot, &word) in of_move.fields.iter().zip(&sketch.fields) {
                let field = Expr { node: Node::Variable(slot), ty: Type::Any, span: declared.span };
                word.map(|word: Word| lens.require(&mut goal, &field, word));
            }
            let diagnosis = lens.diagnose(&goal.pinned, goal.start, &goal.conditions)?;
            if diagnosis.holds() {
                let is_early =
                    !of_move.is_chance && referee.has_match(&mut self.machine, &referee.chance_rules)?;
                return Ok(is_early.then(|| vec![refusal("chance moves first")]));
            }
            findings.push(diagnosis.describe(format!(
                "`{sketch}` is not legal: {} has no match that gives it",
                declared.title()
            )));
        }
        Ok(Some(findings))
    }

    /// `found` is a match, if the diagnosis holds. If `is_particular`, only that match counts.
    fn verdict(
        &mut self,
        rule: RuleId,
        subject: &str,
        diagnosis: Diagnosis,
        found: Option<&Match>,
        is_particular: bool,
        past: &dyn Past,
    ) -> Result<Diagnostic> {
        let program = Arc::clone(&self.program);
        let declared = program.definition(rule);
        let Some(found) = found else {
            let subject = subject.replace(", and", ", but");
            return Ok(diagnosis.describe(format!("{subject} does not match")));
        };
        let named =
            written(&bindings(&program, &self.machine, &declared.slots, &declared.variables, &found.slots));
        let count = diagnosis.survivors.last().map_or(1, |&(_, count)| count);
        let mut notes = vec![format!("{} {named}", if count > 1 { "the first match has" } else { "here" })];
        notes.retain(|_| !named.is_empty());
        let outcome = match self.rank(rule, is_particular.then_some(&named))? {
            _ if declared.as_move().is_some() => {
                "matches, but is a move: it acts only when it is played".to_owned()
            }
            _ if declared.owner == Owner::Base
                && self.referee.as_ref().is_some_and(|referee| referee.is_over(&self.machine)) =>
            {
                "matches, but the game is over".to_owned()
            }
            _ if declared.owner == Owner::Base && self.referee.is_some() && program.rule(rule).derives => {
                "matches, and its facts are derived as the position settles".to_owned()
            }
            None => match past.firing_of(declared, &named) {
                Some(cycle) => format!("matches, but has fired already, at cycle {cycle}"),
                None => "matches, but has fired already".to_owned(),
            },
            Some(_) if past.ending().is_some() => {
                format!("matches, but {}", past.ending().unwrap_or_default())
            }
            Some((0, _)) => "matches, and fires next".to_owned(),
            Some((ahead, set)) => {
                let [winner, loser] = [&set.contenders[0], &set.contenders[1]];
                let with = if winner.bindings.is_empty() {
                    String::new()
                } else {
                    format!(", with {}", written(&winner.bindings))
                };
                notes.push(format!("`{}` ({}) fires next{with}", winner.rule, winner.location));
                notes.extend(loser.loses_on.map(|ground| format!("it loses on {ground}")));
                notes
                    .extend((ahead > 1).then(|| format!("{} wait ahead of it", plural(ahead, "activation"))));
                format!("matches, but loses to `{}`", winner.rule)
            }
        };
        if outcome.contains("fired already") {
            notes.push("a match fires once; it can fire again only after it has stopped holding, or one of its facts is modified".to_owned());
        }
        let finding =
            diagnosis.describe(format!("{subject} {outcome}")).at(program.code.sources.locate(declared.span));
        Ok(notes.into_iter().fold(finding, Diagnostic::note))
    }

    /// How many activations wait ahead of the rule's best one, or of its one with these bindings; and the first of them beside it.
    fn rank(&mut self, rule: RuleId, named: Option<&String>) -> Result<Option<(usize, ConflictSet)>> {
        let (program, mut pair, mut ahead) = (&*self.program, Vec::<Waiting>::new(), 0);
        let declared = program.definition(rule);
        let Some(cycle) = &self.cycle else {
            let mut set = self.agenda(10_000)?;
            let name = &self.program.definition(rule).name;
            let is_it = |one: &crate::engine::Contender| {
                one.rule == *name && named.is_none_or(|named| *named == written(&one.bindings))
            };
            let Some(ahead) = set.contenders.iter().position(is_it) else { return Ok(None) };
            set.contenders.drain(ahead.min(1)..ahead);
            return Ok(Some((ahead, set)));
        };
        let mut is_found = false;
        cycle.each_waiting(program, &mut self.machine, |machine, one| {
            let its_own = || {
                written(&bindings(
                    program,
                    machine,
                    &declared.slots,
                    &declared.variables,
                    &one.activation.registers,
                ))
            };
            is_found = one.activation.rule == rule && named.is_none_or(|named| *named == its_own());
            ahead += usize::from(!is_found);
            pair.extend((is_found || pair.is_empty()).then_some(one));
            !is_found
        })?;
        Ok(is_found.then(|| (ahead, ConflictSet::new(program, &self.machine, cycle.strategy, &pair, 2))))
    }
}
