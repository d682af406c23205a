//! Why a move is not legal.

use std::sync::Arc;

use super::Snapshot;
use super::diagnosis::Diagnosis;
use super::fact_pattern::FactPattern;
use super::goals::Goal;
use crate::compile::RuleId;
use crate::compile::ir::{Expr, Node, RuleDef};
use crate::engine::Activation;
use crate::game::{Move, Referee};
use crate::inspect::finding::{Finding, FindingKind};
use crate::source::{Diagnostic, Result};
use crate::value::Type;

/// How many of the matches that fit a pattern are tried against their `unless`.
const MAX_MATCHES: usize = 10_000;

pub(crate) enum Legality {
    Legal,
    /// With the reasons.
    Illegal(Vec<Finding>),
}

impl Legality {
    pub fn reasons(self) -> Vec<Finding> {
        match self {
            Self::Legal => Vec::new(),
            Self::Illegal(reasons) => reasons,
        }
    }
}

impl Snapshot {
    pub fn legality(&mut self, pattern: &FactPattern) -> Result<Legality> {
        // The game's rules see all, even where the deciding policy does not.
        if self.whole.is_some() {
            return self.clone().with_hidden_facts()?.legality(pattern);
        }
        let program = Arc::clone(&self.program);
        let Some(referee) = self.referee.clone() else { return Ok(Legality::Legal) };
        let headline = |reason: &str| format!("`{pattern}` is not legal: {reason}");
        let illegal =
            |kind, reason| Legality::Illegal(vec![Finding::new(kind, Diagnostic::finding(headline(reason)))]);
        if referee.is_over(&self.machine) {
            return Ok(illegal(FindingKind::GameOver, "the game is over"));
        }
        let mut findings = Vec::new();
        let mut forbidden = None;
        for rule in program.rules_where(|rule| rule.as_move().is_some_and(|found| found.kind == pattern.kind))
        {
            let declared = program.definition(rule);
            let as_move = declared.as_move().expect("these are moves");
            let mut evaluator = self.evaluator(rule);
            let mut goal = Goal::new(declared);
            for (&slot, &wanted) in as_move.fields.iter().zip(&pattern.fields) {
                if let Some(word) = wanted {
                    let field = Expr { node: Node::Variable(slot), ty: Type::Any, span: declared.span };
                    evaluator.require(&mut goal, &field, word);
                }
            }
            let diagnosis = evaluator.diagnose(&goal.pinned, goal.start.clone(), &goal.conditions)?;
            if !diagnosis.holds() {
                let reason = format!("{} has no match that gives it", declared.title());
                findings.push(no_match(declared, diagnosis, headline(&reason)));
            } else if !as_move.is_chance && referee.gives_a_move(&mut self.machine, &referee.chance_rules)? {
                return Ok(illegal(FindingKind::ChanceIsDue, "chance moves first"));
            } else if let Some(finding) = self.why_forbidden(&referee, rule, goal)? {
                forbidden.get_or_insert(finding);
            } else {
                return Ok(Legality::Legal);
            }
        }
        // If a rule gives the move, it is of no interest why the others do not.
        Ok(Legality::Illegal(forbidden.map_or(findings, |finding| vec![finding])))
    }

    /// The `unless` that forbids the first move that a goal matches. `None` if any of those moves is allowed.
    pub(super) fn why_forbidden(
        &mut self,
        referee: &Referee,
        rule: RuleId,
        goal: Goal,
    ) -> Result<Option<Finding>> {
        let as_move = referee.program.definition(rule).as_move().expect("only a move is forbidden");
        if !referee.tried_moves.contains(&as_move.kind) {
            return Ok(None);
        }
        let mut first = None;
        for found in self.evaluator(rule).matches(&[goal.start], &goal.conditions, &[], MAX_MATCHES)? {
            let fields = as_move.fields.iter().map(|slot| found.slots[slot.index()]).collect();
            let listed = Move { kind: as_move.kind, fields };
            if referee.is_allowed(&mut self.machine, &listed)? {
                return Ok(None);
            }
            first.get_or_insert(listed);
        }
        let Some(listed) = first else { return Ok(None) };
        let Some(activation) = referee.find_match(&mut self.machine, &listed)? else { return Ok(None) };
        let mut tried = self.clone();
        referee.try_move(&mut tried.machine, &activation)?;
        tried.describe_unless(&referee.export(&self.machine, &listed).to_string(), &activation).map(Some)
    }

    /// The facts must be as the move's actions leave them.
    fn describe_unless(&mut self, name: &str, activation: &Activation) -> Result<Finding> {
        let program = Arc::clone(&self.program);
        let declared = program.definition(activation.rule);
        let unless = &declared.as_move().expect("only a move is forbidden").unless;
        let location = program.code.sources.locate(unless[0].span.to(unless[unless.len() - 1].span));
        let kind = FindingKind::Unless { condition: location.text() };
        let message = format!("`{name}` is not legal: its `unless` holds once the move is made");
        let mut diagnostic =
            Diagnostic::finding(message).at(location).label("holds after the move's actions");
        let mut evaluator = self.evaluator(activation.rule);
        let slots = evaluator.first_match(&activation.registers, unless)?.unwrap_or_default();
        let mut variables = declared.variables.clone();
        for condition in unless {
            variables.extend(condition.bound());
        }
        let mut bindings = Vec::new();
        for slot in variables {
            let variable = &declared.slots[slot.index()];
            if variable.row.is_none()
                && !variable.name.is_empty()
                && let Some(&word) = slots.get(slot.index())
            {
                bindings.push(format!("{} = {}", variable.name, evaluator.show(word)));
            }
        }
        if !bindings.is_empty() {
            diagnostic = diagnostic.note(format!("with {}", bindings.join(", ")));
        }
        Ok(Finding::about_rule(&declared.name, kind, diagnostic))
    }
}

pub(super) fn no_match(rule: &RuleDef, diagnosis: Diagnosis, headline: String) -> Finding {
    let condition = diagnosis.failures.first().map(|(location, _)| location.text()).unwrap_or_default();
    Finding::about_rule(&rule.name, FindingKind::NoMatch { condition }, diagnosis.describe(headline))
}
