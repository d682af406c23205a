//! Stops a run when a rule fires, or a fact comes or goes.

use std::sync::Arc;

use super::Session;
use super::seat_log::SeatLog;
use crate::compile::ir::{Expr, Node, RuleDef, Shape, Slot, Test};
use crate::compile::{Compiled, Owner, Probe, Question, SeenBy};
use crate::data::import_value;
use crate::engine::{Change, Event, Firing};
use crate::eval::Machine;
use crate::inspect::snapshot::as_pattern;
use crate::inspect::stepping::{RunState, Step};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, did_you_mean};
use crate::syntax::ast::Form;
use crate::syntax::parse_breakpoint;
use crate::value::{Fact, Type, Value};

/// `RULE` or `PATTERN`, and then perhaps `if CONDITIONS`.
pub(crate) struct Breakpoint {
    pub source: Arc<Source>,
    /// One for each program in which the text makes sense.
    watches: Vec<Watch>,
}

/// A breakpoint, compiled for one program.
struct Watch {
    program: Arc<Compiled>,
    target: Target,
    /// Tests the breakpoint's pattern and conditions.
    probe: Probe,
    /// The seats in whose view it is off, since whether it stops could tell them a secret.
    blind_seats: Vec<usize>,
}

enum Target {
    /// The probe is given the values of the rule's variables.
    Rule { name: String, variables: Vec<String> },
    /// The name of a kind. The probe is given the list of a fact's fields.
    Kind(String),
}

impl Breakpoint {
    /// It is valid until the session is reloaded.
    pub fn new(session: &Session, source: &Arc<Source>) -> Result<Self> {
        let mut watches = Vec::new();
        let mut best_error = None;
        for program in session.programs() {
            match Watch::new(&program, source, &session.seat_logs) {
                Ok(watch) => watches.push(watch),
                Err(error) => {
                    let is_specific =
                        error.kind() != ErrorKind::Usage || error.diagnostics()[0].help().is_some();
                    if best_error.is_none() || is_specific {
                        best_error = Some(error);
                    }
                }
            }
        }
        match best_error {
            Some(error) if watches.is_empty() => Err(error),
            _ => Ok(Self { source: Arc::clone(source), watches }),
        }
    }

    /// Checks that it can stop in the view that is shown.
    pub fn check_in_view(&self, session: &Session) -> Result<()> {
        if self.watches.iter().any(|watch| watch.is_on(session)) {
            return Ok(());
        }
        Err(session.refusal(&format!("all that `{}` depends on", self.source.text)))
    }

    /// `step` is what is shown of the one that the session has just made. Conditions see the facts that it left.
    pub fn is_hit(&mut self, session: &mut Session, step: &Step) -> Result<bool> {
        for watch in &mut self.watches {
            let candidates = watch.candidates(step);
            if candidates.is_empty() || !watch.is_on(session) {
                continue;
            }
            let is_hit = if let RunState::Program(engine) = &mut session.run_state {
                // A program may have too many facts to copy.
                watch.accepts(&candidates, &engine.program, &mut engine.machine)?
            } else {
                let mut snapshot = match session.run_state.stepper() {
                    Some(stepper) if step.seat.is_none() => session.seen_game(stepper),
                    _ => session.seen_snapshot(&session.run_state)?,
                };
                watch.accepts(&candidates, &snapshot.program, &mut snapshot.machine)?
            };
            if is_hit {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Watch {
    fn new(program: &Arc<Compiled>, source: &Arc<Source>, seats: &[SeatLog]) -> Result<Self> {
        let model = &program.model;
        let (subject, conditions) =
            parse_breakpoint(source, 0).map_err(|error| error.into_error(ErrorKind::Load))?;
        let text = &source.text[subject.span.range()];
        if let Form::Word(word) = &subject.form {
            if let Some(rule) =
                model.rules.iter().rfind(|rule| rule.name == *word && rule.owner == program.owner)
            {
                // A player may see a firing and not its bindings, which only conditions need.
                let needs_bindings = seats.is_empty() || !conditions.is_empty();
                return Self::on_rule(program, source, rule, needs_bindings, seats);
            }
            if model.kind_named(word, program.owner).is_none() {
                let rules = model.rules.iter().map(|rule| rule.name.as_str());
                let help = did_you_mean(word, rules.chain(model.callable_names(program.owner)));
                return Err(unknown_subject(text, help));
            }
        }
        Self::on_fact(program, source, seats)?.ok_or_else(|| unknown_subject(text, None))
    }

    fn on_rule(
        program: &Arc<Compiled>,
        source: &Arc<Source>,
        rule: &RuleDef,
        needs_bindings: bool,
        seats: &[SeatLog],
    ) -> Result<Self> {
        let mut variables = Vec::new();
        let mut given = Vec::new();
        let slots = if needs_bindings { &rule.variables[..] } else { &[] };
        for slot in slots {
            let variable = &rule.slots[slot.index()];
            variables.push(variable.name.clone());
            given.push((variable.name.clone(), variable.ty.clone()));
        }
        let question = Question::new(program, source, &given, |source, file| {
            let (_, conditions) = parse_breakpoint(source, file)?;
            Ok(conditions)
        })?;
        let mut watch =
            Self::compile(program, Target::Rule { name: rule.name.clone(), variables }, &question, seats);
        let is_chance = rule.as_move().is_some_and(|declared| declared.is_chance);
        for SeatLog { censor, .. } in seats {
            if is_chance || (needs_bindings && rule.owner == Owner::Base && censor.is_private(&rule.name)) {
                watch.blind_seats.push(censor.seat);
            }
        }
        Ok(watch)
    }

    /// `None` if the subject is not a pattern.
    fn on_fact(program: &Arc<Compiled>, source: &Arc<Source>, seats: &[SeatLog]) -> Result<Option<Self>> {
        let mut question = Question::new(program, source, &[(String::new(), Type::Any)], |source, file| {
            let (subject, mut conditions) = parse_breakpoint(source, file)?;
            conditions.insert(0, as_pattern(program, subject));
            Ok(conditions)
        })?;
        let Some(first) = question.conditions.first_mut() else { return Ok(None) };
        let pattern = match first.pattern() {
            Some(pattern) if pattern.fact.is_none() => pattern.clone(),
            _ => return Ok(None),
        };
        // A fact that has gone cannot be looked up, so the pattern is matched against the list of its fields.
        let fields = Expr { node: Node::Variable(Slot(0)), ty: Type::Any, span: first.span };
        first.test = Test::Let(Shape::List(pattern.fields), fields);
        let target = Target::Kind(program.model.kind(pattern.kind).name.clone());
        let mut watch = Self::compile(program, target, &question, seats);
        if program.model.kind(pattern.kind).seen_by == SeenBy::Nobody {
            watch.blind_seats = (0..seats.len()).collect();
        }
        Ok(Some(watch))
    }

    fn compile(program: &Arc<Compiled>, target: Target, question: &Question, seats: &[SeatLog]) -> Self {
        let probe = Probe::new(program, &question.model, &question.slots, &question.conditions, &[]);
        let mut blind_seats = Vec::new();
        for SeatLog { censor, .. } in seats {
            if censor.is_beyond_sight(question) {
                blind_seats.push(censor.seat);
            }
        }
        Self { program: Arc::clone(program), target, probe, blind_seats }
    }

    fn is_on(&self, session: &Session) -> bool {
        session.viewer().is_none_or(|seat| !self.blind_seats.contains(&seat))
    }

    /// The values to give the probe, for each firing or fact of a step that has the target's name.
    fn candidates(&self, step: &Step) -> Vec<Vec<Value>> {
        let mut candidates = Vec::new();
        match &self.target {
            Target::Rule { name, variables } => {
                if let Some(firing) = step.firing()
                    && firing.rule == *name
                    && let Some(values) = values_of(variables, firing)
                {
                    candidates.push(values);
                }
            }
            Target::Kind(name) => {
                for fact in facts_changed_by(step) {
                    if fact.kind() == name {
                        candidates.push(vec![Value::List(fact.fields().to_vec())]);
                    }
                }
            }
        }
        candidates
    }

    /// Whether the probe has a match for any of the candidates.
    fn accepts(
        &mut self,
        candidates: &[Vec<Value>],
        program: &Arc<Compiled>,
        machine: &mut Machine,
    ) -> Result<bool> {
        if !Arc::ptr_eq(program, &self.program) {
            return Ok(false);
        }
        let mut has_match = false;
        for values in candidates {
            let mut given = Vec::new();
            for value in values {
                given.push(import_value(&program.model, &mut machine.heap, value)?);
            }
            machine.reset_step_budget();
            self.probe.run(machine, &given, |_, _| {
                has_match = true;
                false
            })?;
        }
        Ok(has_match)
    }
}

fn unknown_subject(text: &str, help: Option<String>) -> Error {
    let message = format!("`{text}` is neither a rule nor a fact");
    Diagnostic::error(message).maybe_help(help).into_error(ErrorKind::Usage)
}

/// `None` if the firing lacks one of the variables, as that of another program's rule may.
fn values_of(variables: &[String], firing: &Firing) -> Option<Vec<Value>> {
    let mut values = Vec::new();
    for variable in variables {
        let (_, value) = firing.bindings.iter().find(|(name, _)| name == variable)?;
        values.push(value.clone());
    }
    Some(values)
}

/// The facts that came or went in a step, and its move.
fn facts_changed_by(step: &Step) -> Vec<&Fact> {
    let mut facts = Vec::new();
    for event in &step.events {
        let changes = match event {
            Event::Init(_) => continue,
            Event::Withdrawn(fact) => {
                facts.push(fact);
                continue;
            }
            Event::Moved(chosen, firing) => {
                facts.push(chosen);
                &firing.changes
            }
            Event::Fired(firing) => &firing.changes,
            Event::Changed(changes, _) => changes,
        };
        for change in changes {
            match change {
                Change::Added(fact) | Change::Removed(fact) => facts.push(fact),
                Change::Modified(before, after) => facts.extend([before, after]),
            }
        }
    }
    facts
}
