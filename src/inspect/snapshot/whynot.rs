//! Why a rule does not fire, a fact is not there, or a move is not legal.

use std::sync::Arc;

use super::diagnosis::Diagnosis;
use super::evaluator::{Evaluator, Match};
use super::makers::Goal;
use super::{FactPattern, Snapshot, written};
use crate::compile::ir::{Expr, Node, Role, RuleDef};
use crate::compile::{Owner, RuleId};
use crate::engine::{ConflictSet, Waiting, bindings};
use crate::source::{Diagnostic, Result, Span, plural};
use crate::value::{Type, Word};

/// How many actions that could make one fact are looked at.
const MOST_MAKERS: usize = 8;
/// How many matches of one action are looked for on the agenda.
const MOST_MATCHES: usize = 1_000;
/// The actions whose own word says what they would do to a fact or a move.
const OWN_VERBS: [&str; 4] = ["assert", "derive", "choose", "score"];

/// What a scene cannot know by itself.
pub(crate) trait Past {
    /// The latest cycle in which a rule fired with these bindings, as [`written`] gives them.
    fn firing_of(&self, rule: &RuleDef, bindings: &str) -> Option<u64>;

    /// What has ended the run of a program's or a policy's rules, as in "`fallback` has chosen `place(1, 1)`".
    fn ending(&self) -> Option<String>;
}

/// How far a goal gets.
struct Attempt {
    diagnosis: Diagnosis,
    matches: Vec<Match>,
}

impl Attempt {
    fn new(evaluator: &mut Evaluator, goal: Goal) -> Result<Self> {
        let matches =
            evaluator.matches(std::slice::from_ref(&goal.start), &goal.conditions, &[], MOST_MATCHES)?;
        Ok(Self { diagnosis: evaluator.diagnose(&goal.pinned, goal.start, &goal.conditions)?, matches })
    }
}

impl Snapshot {
    pub fn why_not_rule(&mut self, rule: RuleId, past: &dyn Past) -> Result<Diagnostic> {
        let goal = Goal::new(self.program.definition(rule));
        let title = self.program.definition(rule).title();
        let Attempt { diagnosis, matches } = Attempt::new(&mut self.evaluator(rule), goal)?;
        if matches.is_empty() {
            return Ok(diagnosis.describe(format!("{title} does not match")));
        }
        self.verdict(rule, &format!("{title} matches"), diagnosis, &matches, false, past)
    }

    /// One finding for each action that could make a fact, or could choose or score a move; the nearest first.
    pub fn why_not_made(&mut self, fact_pattern: &FactPattern, past: &dyn Past) -> Result<Vec<Diagnostic>> {
        let program = Arc::clone(&self.program);
        let mut findings = Vec::new();
        for rule in program.rules_where(|rule| !matches!(rule.role, Role::Init)) {
            let declared = program.definition(rule);
            let mut evaluator = self.evaluator(rule);
            let mut goals = Vec::<(Span, Goal)>::new();
            evaluator.goals(&Goal::new(declared), &declared.actions, fact_pattern, &mut goals);
            let attempts =
                goals.into_iter().map(|(span, goal)| Ok((span, Attempt::new(&mut evaluator, goal)?)));
            for (span, Attempt { diagnosis, matches }) in attempts.collect::<Result<Vec<_>>>()? {
                let title = declared.title();
                let nearness = (diagnosis.holds(), diagnosis.survivors.len());
                let action = program.code.sources.locate(span).text();
                let verb =
                    action.split([' ', '(']).next().filter(|verb| OWN_VERBS.contains(verb)).unwrap_or("make");
                let finding = if matches.is_empty() {
                    diagnosis.describe(format!("{title} could {verb} it, but does not match"))
                } else {
                    self.verdict(
                        rule,
                        &format!("{title} has a match that could {verb} it"),
                        diagnosis,
                        &matches,
                        true,
                        past,
                    )?
                };
                findings.push((nearness, finding));
            }
            if findings.len() > 50 * MOST_MAKERS {
                break;
            }
        }
        findings.sort_by_key(|&(nearness, _)| std::cmp::Reverse(nearness));
        Ok(findings.into_iter().take(MOST_MAKERS).map(|(_, finding)| finding).collect())
    }

    /// `None` if the move is legal.
    pub fn why_illegal(&mut self, fact_pattern: &FactPattern) -> Result<Option<Vec<Diagnostic>>> {
        let program = Arc::clone(&self.program);
        let Some(referee) = self.referee.clone() else { return Ok(None) };
        let refusal = |reason: &str| Diagnostic::finding(format!("`{fact_pattern}` is not legal: {reason}"));
        if referee.is_over(&self.machine) {
            return Ok(Some(vec![refusal("the game is over")]));
        }
        let mut findings = Vec::new();
        for rule in program
            .rules_where(|rule| rule.as_move().is_some_and(|declared| declared.kind == fact_pattern.kind))
        {
            let declared = program.definition(rule);
            let mut evaluator = self.evaluator(rule);
            let mut goal = Goal::new(declared);
            let of_move = declared.as_move().expect("these are moves");
            for (&slot, &word) in of_move.fields.iter().zip(&fact_pattern.fields) {
                let field = Expr { node: Node::Variable(slot), ty: Type::Any, span: declared.span };
                word.map(|word: Word| evaluator.require(&mut goal, &field, word));
            }
            let diagnosis = evaluator.diagnose(&goal.pinned, goal.start, &goal.conditions)?;
            if diagnosis.holds() {
                let is_early =
                    !of_move.is_chance && referee.has_match(&mut self.machine, &referee.chance_rules)?;
                return Ok(is_early.then(|| vec![refusal("chance moves first")]));
            }
            findings.push(diagnosis.describe(format!(
                "`{fact_pattern}` is not legal: {} has no match that gives it",
                declared.title()
            )));
        }
        Ok(Some(findings))
    }

    /// What keeps a rule that matches from firing. If `is_particular`, only these matches count.
    fn verdict(
        &mut self,
        rule: RuleId,
        subject: &str,
        diagnosis: Diagnosis,
        matches: &[Match],
        is_particular: bool,
        past: &dyn Past,
    ) -> Result<Diagnostic> {
        let program = Arc::clone(&self.program);
        let declared = program.definition(rule);
        let name = |found: &Match| {
            written(&bindings(&program, &self.machine, &declared.slots, &declared.variables, &found.slots))
        };
        let names: Vec<String> = matches.iter().map(name).collect();
        let rank = self.rank(rule, is_particular.then_some(&names[..]))?;
        // The match that is shown is the one that the verdict is about.
        let waiting = rank.as_ref().and_then(|(ahead, set)| set.entries.get(usize::from(*ahead > 0)));
        let named = waiting.map_or_else(|| names[0].clone(), |waiting| written(&waiting.bindings));
        let lead = match (matches.len(), waiting) {
            (1, _) => "here",
            (_, Some(_)) => "its best match has",
            (_, None) => "the first match has",
        };
        let mut notes = Vec::from_iter((!named.is_empty()).then(|| format!("{lead} {named}")));
        let is_games_own = declared.owner == Owner::Base && self.referee.is_some();
        let is_over = self.referee.as_ref().is_some_and(|referee| referee.is_over(&self.machine));
        let outcome = match (rank, past.ending()) {
            _ if declared.as_move().is_some() => "but is a move: it acts only when it is played".to_owned(),
            _ if is_games_own && is_over => "but the game is over".to_owned(),
            _ if is_games_own && program.rule(rule).derives => {
                "and its facts are derived as the position settles".to_owned()
            }
            (None, _) => {
                notes.push("a match fires once; it can fire again only after it has stopped holding, or one of its facts is modified".to_owned());
                let when = past.firing_of(declared, &named).map(|cycle| format!(", at cycle {cycle}"));
                format!("but has fired already{}", when.unwrap_or_default())
            }
            (Some(_), Some(ending)) => format!("but {ending}"),
            (Some((0, _)), None) => "and fires next".to_owned(),
            (Some((ahead, set)), None) => {
                let [winner, loser] = [&set.entries[0], &set.entries[1]];
                let with = if winner.bindings.is_empty() {
                    String::new()
                } else {
                    format!(", with {}", written(&winner.bindings))
                };
                notes.push(format!("`{}` ({}) fires next{with}", winner.rule, winner.location));
                notes.extend(loser.loses_on.map(|criterion| format!("it loses on {criterion}")));
                notes
                    .extend((ahead > 1).then(|| format!("{} wait ahead of it", plural(ahead, "activation"))));
                format!("but loses to `{}`", winner.rule)
            }
        };
        let finding = diagnosis
            .describe(format!("{subject}, {outcome}"))
            .at(program.code.sources.locate(declared.span));
        Ok(notes.into_iter().fold(finding, Diagnostic::note))
    }

    /// How many activations wait ahead of the rule's best one, or its best with any of these bindings; and the first of them beside it.
    fn rank(&mut self, rule: RuleId, names: Option<&[String]>) -> Result<Option<(usize, ConflictSet)>> {
        let program = &*self.program;
        let mut pair = Vec::<Waiting>::new();
        let mut ahead = 0;
        let declared = program.definition(rule);
        let Some(cycle) = &self.cycle else {
            let mut set = self.agenda(10_000)?;
            let name = &self.program.definition(rule).name;
            let is_it = |one: &crate::engine::AgendaEntry| {
                one.rule == *name && names.is_none_or(|names| names.contains(&written(&one.bindings)))
            };
            let Some(ahead) = set.entries.iter().position(is_it) else { return Ok(None) };
            set.entries.drain(ahead.min(1)..ahead);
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
            is_found = one.activation.rule == rule && names.is_none_or(|names| names.contains(&its_own()));
            ahead += usize::from(!is_found);
            pair.extend((is_found || pair.is_empty()).then_some(one));
            !is_found
        })?;
        Ok(is_found.then(|| (ahead, ConflictSet::new(program, &self.machine, cycle.strategy, &pair, 2))))
    }
}
