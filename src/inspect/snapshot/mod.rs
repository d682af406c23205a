//! One moment of a run, and the questions that can be asked of it.

mod diagnosis;
mod evaluator;
mod expectation;
mod fact_pattern;
mod makers;
mod nearest;
mod whynot;
mod witnesses;

use std::sync::Arc;

pub(crate) use fact_pattern::{FactPattern, as_pattern};
pub(crate) use whynot::Past;
pub(crate) use witnesses::Witness;

use crate::compile::{Class, Compiled, Question, RuleId};
use crate::engine::{ConflictSet, Cycle, bindings};
use crate::eval::Machine;
use crate::game::Referee;
use crate::source::{Diagnostic, ErrorKind, Result, Source, did_you_mean};
use crate::syntax::parse_conditions;
use crate::value::{Fact, Value};
use evaluator::Evaluator;

/// A copy of the facts at one moment, so that no question can disturb the run.
pub(crate) struct Snapshot {
    /// While a policy decides, this is the policy on top of its game.
    pub program: Arc<Compiled>,
    pub machine: Machine,
    /// A program's or a policy's. A game has none.
    pub cycle: Option<Cycle>,
    pub referee: Option<Arc<Referee>>,
}

/// Each variable, with its `?`, and its value.
pub(crate) type Bindings = Vec<(String, Value)>;

/// The matches of some conditions; or, if they have none, why not.
pub(crate) type Answer = Result<Vec<Bindings>, Diagnostic>;

/// As in "?row = 1, ?col = 2".
pub(crate) fn written(bindings: &[(String, Value)]) -> String {
    bindings
        .iter()
        .map(|(name, value)| format!("{name} = {}", value.abridged()))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Snapshot {
    /// Every fact but the legal moves, in the order of values.
    pub fn facts(&self) -> Vec<Fact> {
        self.program.export_all(&self.machine, |kind| kind.class != Class::Move)
    }

    /// The first `most` of what waits to fire.
    pub fn agenda(&mut self, most: usize) -> Result<ConflictSet> {
        match (&self.cycle, &self.referee) {
            (Some(cycle), _) => cycle.conflict_set(&self.program, &mut self.machine, most),
            (None, Some(referee)) => referee.conflict_set(&mut self.machine, most),
            (None, None) => Ok(ConflictSet::default()),
        }
    }

    pub fn question(&self, conditions: &Arc<Source>) -> Result<Question> {
        Question::new(&self.program, conditions, &[], parse_conditions)
    }

    /// The first `most` matches of some conditions.
    pub fn query(&mut self, text: &Arc<Source>, most: usize) -> Result<Answer> {
        let question = self.question(text)?;
        let mut evaluator =
            Evaluator::new(&self.program, &question.model, &mut self.machine, question.slots.clone());
        let matches = evaluator.matches(&[Vec::new()], &question.conditions, &[], most)?;
        if matches.is_empty() {
            let diagnosis = evaluator.diagnose(&[], Vec::new(), &question.conditions)?;
            return Ok(Err(diagnosis.describe("no match")));
        }
        let named = |found: &evaluator::Match| {
            bindings(&self.program, &self.machine, &question.slots, &question.variables, &found.slots)
        };
        Ok(Ok(matches.iter().map(named).collect()))
    }

    /// The rules or moves of this name. A policy's hide its game's.
    pub fn rules_named(&self, name: &str) -> Result<Vec<RuleId>> {
        let mut rules = self.program.rules_where(|rule| rule.name == name);
        let owner = rules.last().map(|&rule| self.program.definition(rule).owner);
        rules.retain(|&rule| Some(self.program.definition(rule).owner) == owner);
        if rules.is_empty() {
            let help = match self.program.model.kind_named(name, self.program.owner) {
                Some(kind) => Some(format!(
                    "for a fact, give its fields: `{}`",
                    self.program.model.kind(kind).signature()
                )),
                None => did_you_mean(name, self.program.model.rules.iter().map(|rule| rule.name.as_str())),
            };
            return Err(Diagnostic::error(format!("there is no rule `{name}`"))
                .maybe_help(help)
                .into_error(ErrorKind::Usage));
        }
        Ok(rules)
    }

    /// Whether the game is over, and a policy's rule of this name matches only a legal move.
    pub fn is_too_late_for(&self, name: &str) -> bool {
        let model = &self.program.model;
        let is_over = self.referee.iter().any(|referee| referee.is_over(&self.machine));
        let is_move = |kind| {
            model.kind(kind).class == Class::Move || model.policy.iter().any(|policy| policy.legal == kind)
        };
        let conditions =
            model.rules.iter().filter(|rule| rule.name == name).flat_map(|rule| &rule.conditions);
        is_over && conditions.filter_map(|condition| condition.pattern()).any(|pattern| is_move(pattern.kind))
    }

    fn evaluator(&mut self, rule: RuleId) -> Evaluator<'_> {
        Evaluator::new(
            &self.program,
            &self.program.model,
            &mut self.machine,
            self.program.definition(rule).slots.clone(),
        )
    }
}
