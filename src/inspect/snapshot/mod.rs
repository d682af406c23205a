//! One moment of a run, and the questions that can be asked of it.

mod diagnosis;
mod evaluator;
mod expectation;
mod fact_pattern;
mod goals;
mod nearest;
mod why_not;
mod witnesses;

use std::sync::Arc;

pub(crate) use fact_pattern::{FactPattern, as_pattern};
pub(crate) use why_not::{Legality, NoHistory, Past};
pub(crate) use witnesses::{Witness, rule_at};

use super::bindings::Bindings;
use crate::compile::ir::Condition;
use crate::compile::{Class, Compiled, Question, RuleId};
use crate::data::read_facts;
use crate::engine::{ConflictSet, Cycle, Engine, bindings};
use crate::eval::Machine;
use crate::game::{Move, Referee};
use crate::source::{Diagnostic, ErrorKind, Result, Source, did_you_mean};
use crate::syntax::parse_conditions;
use crate::value::Fact;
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
}

/// The answer to a query.
pub(crate) enum Answer {
    Matches(Vec<Bindings>),
    /// With the reason.
    NoMatch(Diagnostic),
}

impl Snapshot {
    pub fn of_engine(engine: &Engine) -> Self {
        Self {
            program: Arc::clone(&engine.program),
            machine: engine.machine.clone(),
            cycle: Some(engine.cycle.clone()),
            referee: None,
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
        }
    }

    /// Every fact but the legal moves, in the order of values.
    pub fn facts(&self) -> Vec<Fact> {
        self.program.export_all(&self.machine, |kind| kind.class != Class::Move)
    }

    /// Reads facts from text, and does not assert them.
    pub fn read_facts(&mut self, source: &Arc<Source>) -> Result<Vec<Fact>> {
        let program = &*self.program;
        let mut facts = Vec::new();
        read_facts(program, &mut self.machine, source, |machine, kind, fields| {
            facts.push(machine.heap.export_fact(program.model.kind(kind).symbol, fields));
            Ok(())
        })?;
        Ok(facts)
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

    /// The first `max` matches of some conditions.
    pub fn query(&mut self, text: &Arc<Source>, max: usize) -> Result<Answer> {
        let question = self.question(text)?;
        let mut evaluator = self.evaluator_of(&question);
        let matches = evaluator.matches(&[Vec::new()], &question.conditions, &[], max)?;
        if matches.is_empty() {
            let diagnosis = evaluator.diagnose(&[], Vec::new(), &question.conditions)?;
            return Ok(Answer::NoMatch(diagnosis.describe("no match")));
        }
        let mut all = Vec::new();
        for found in matches {
            all.push(bindings(
                &self.program,
                &self.machine,
                &question.slots,
                &question.variables,
                &found.slots,
            ));
        }
        Ok(Answer::Matches(all))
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

    /// Whether the game is over, and the rule of this name needs a legal move to match.
    pub fn is_too_late_for(&self, name: &str) -> bool {
        if !self.referee.as_ref().is_some_and(|referee| referee.is_over(&self.machine)) {
            return false;
        }
        let model = &self.program.model;
        let is_move = |kind| {
            model.kind(kind).class == Class::Move
                || model.policy.as_ref().is_some_and(|policy| policy.legal == kind)
        };
        let conditions =
            model.rules.iter().filter(|rule| rule.name == name).flat_map(|rule| &rule.conditions);
        conditions.filter_map(Condition::pattern).any(|pattern| is_move(pattern.kind))
    }

    fn evaluator(&mut self, rule: RuleId) -> Evaluator<'_> {
        let slots = self.program.definition(rule).slots.clone();
        Evaluator::new(&self.program, &self.program.model, &mut self.machine, slots)
    }

    fn evaluator_of<'a>(&'a mut self, question: &'a Question) -> Evaluator<'a> {
        Evaluator::new(&self.program, &question.model, &mut self.machine, question.slots.clone())
    }
}
