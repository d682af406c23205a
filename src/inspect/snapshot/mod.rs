//! One moment of a run, and the questions that can be asked of it.

mod breakdown;
mod diagnosis;
mod evaluator;
mod expectation;
mod fact_pattern;
mod goals;
mod legality;
mod nearest;
#[cfg(feature = "cli")]
mod query;
mod why_not;
mod witnesses;

use std::sync::Arc;

pub(super) use breakdown::{Breakdown, Evaluation};
#[cfg(feature = "cli")]
pub(crate) use fact_pattern::{FactPattern, as_pattern};
#[cfg(feature = "cli")]
pub(crate) use legality::Legality;
#[cfg(feature = "cli")]
pub(crate) use query::Answer;
pub(crate) use why_not::{NoHistory, RunHistory};
pub(crate) use witnesses::{Witness, rule_at};

use crate::compile::{Compiled, Question, RuleId};
use crate::engine::{ConflictSet, Cycle, Engine};
use crate::eval::Machine;
use crate::game::{Move, Referee};
use crate::source::{Diagnostic, ErrorKind, Result, Source, did_you_mean};
use crate::syntax::parse_conditions;
use evaluator::Evaluator;

/// A copy of the facts at one moment, so that no question can disturb the run.
#[derive(Clone)]
pub(crate) struct Snapshot {
    /// While a policy decides, this is the policy on top of its game.
    pub program: Arc<Compiled>,
    pub machine: Machine,
    /// The recognise-act cycle of a program or a policy. A game has none.
    pub cycle: Option<Cycle>,
    pub referee: Option<Arc<Referee>>,
    /// The game's own facts, if `machine` is a policy's and so lacks the hidden ones.
    pub whole: Option<Arc<Machine>>,
}

impl Snapshot {
    pub fn of_engine(engine: &Engine) -> Self {
        Self {
            program: Arc::clone(&engine.program),
            machine: engine.machine.clone(),
            cycle: Some(engine.cycle.clone()),
            referee: None,
            whole: None,
        }
    }

    /// The legal moves become facts, so that a question can match them as a policy does.
    pub fn of_game(referee: &Arc<Referee>, mut machine: Machine, legal_moves: &[Move]) -> Self {
        for legal in legal_moves {
            machine.memory.assert(legal.kind, &legal.fields, &machine.heap);
        }
        Self {
            program: Arc::clone(&referee.program),
            machine,
            cycle: None,
            referee: Some(Arc::clone(referee)),
            whole: None,
        }
    }

    /// Adds the facts that a policy does not see. The result no longer says what that policy's rules match.
    pub fn with_hidden_facts(mut self) -> Result<Self> {
        let Some(whole) = self.whole.take() else { return Ok(self) };
        for fact in whole.memory.facts_of(&self.program.game().hidden_kinds) {
            let mut fields = Vec::new();
            for &field in whole.memory.fields(fact) {
                fields.push(self.machine.heap.import(&whole.heap, field)?);
            }
            self.machine.assert(fact.kind, &fields)?;
        }
        self.machine.completion = None;
        Ok(self)
    }

    /// The first `max` activations that wait to fire.
    pub fn agenda(&mut self, max: usize) -> Result<ConflictSet> {
        match (&self.cycle, &self.referee) {
            (Some(cycle), _) => cycle.conflict_set(&self.program, &mut self.machine, max),
            (None, Some(referee)) => referee.conflict_set(&mut self.machine, max),
            (None, None) => Ok(ConflictSet::default()),
        }
    }

    pub fn question(&self, conditions: &Arc<Source>) -> Result<Question> {
        Question::new(&self.program, conditions, &[], parse_conditions)
    }

    /// Why some conditions have no match. `None` if they have one.
    fn why_no_match(&mut self, text: &Arc<Source>) -> Result<Option<Diagnostic>> {
        let question = self.question(text)?;
        let mut evaluator = self.evaluator_of(&question);
        if !evaluator.matches(&[Vec::new()], &question.conditions, &[], 1)?.is_empty() {
            return Ok(None);
        }
        let diagnosis = evaluator.diagnose(&[], Vec::new(), &question.conditions)?;
        Ok(Some(diagnosis.describe("no match")))
    }

    /// The rules or moves of this name. A policy's rules hide those of its game.
    pub fn rules_named(&self, name: &str) -> Result<Vec<RuleId>> {
        let program = &self.program;
        let mut rules = program.rules_where(|rule| rule.name == name);
        if let Some(&last) = rules.last() {
            let owner = program.definition(last).owner;
            rules.retain(|&rule| program.definition(rule).owner == owner);
            return Ok(rules);
        }
        let help = match program.model.kind_named(name, program.owner) {
            Some(kind) => {
                Some(format!("for a fact, give its fields: `{}`", program.model.kind(kind).signature()))
            }
            None => did_you_mean(name, program.model.rules.iter().map(|rule| rule.name.as_str())),
        };
        Err(Diagnostic::error(format!("there is no rule `{name}`"))
            .maybe_help(help)
            .into_error(ErrorKind::Usage))
    }

    fn evaluator(&mut self, rule: RuleId) -> Evaluator<'_> {
        let slots = self.program.definition(rule).slots.clone();
        Evaluator::new(&self.program, &self.program.model, &mut self.machine, slots)
    }

    fn evaluator_of<'a>(&'a mut self, question: &'a Question) -> Evaluator<'a> {
        Evaluator::new(&self.program, &question.model, &mut self.machine, question.slots.clone())
    }
}
