//! Stops a run when a rule fires, or a fact comes or goes.

use crate::compile::ir::Slot;
use std::sync::Arc;

use super::{Session, Step};
use crate::compile::ir::{Expr, Node, Shape, Test};
use crate::compile::{Compiled, Probe, Question};
use crate::data::import_value;
use crate::engine::{Change, Event};
use crate::inspect::snapshot::as_pattern;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, did_you_mean};
use crate::syntax::ast::Form;
use crate::syntax::parse_breakpoint;
use crate::value::{Type, Value};

/// `RULE` or `PATTERN`, and then perhaps `if CONDITIONS`.
pub(crate) struct Breakpoint {
    pub source: Arc<Source>,
    /// One for each program in which it makes sense.
    traps: Vec<Trap>,
}

struct Trap {
    program: Arc<Compiled>,
    /// Of the rule, or of the kind of fact.
    name: String,
    /// A rule's variables, which the probe is given. For a fact it is given the list of its fields.
    variables: Option<Vec<String>>,
    probe: Probe,
}

impl Breakpoint {
    /// It is good until the session is reloaded.
    pub fn new(session: &Session, source: &Arc<Source>) -> Result<Self> {
        let mut traps = Vec::new();
        let mut error = None;
        for program in session.programs() {
            match Trap::new(program, source) {
                Ok(trap) => traps.push(trap),
                Err(other)
                    if error.is_none()
                        || other.kind() != ErrorKind::Usage
                        || other.diagnostics()[0].help().is_some() =>
                {
                    error = Some(other)
                }
                Err(_) => {}
            }
        }
        error.filter(|_| traps.is_empty()).map_or_else(|| Ok(Self { source: Arc::clone(source), traps }), Err)
    }

    /// `step` is the one that the session has just made. Conditions see the facts that it left.
    pub fn is_hit(&mut self, session: &mut Session, step: &Step) -> Result<bool> {
        for trap in &mut self.traps {
            let candidates = trap.candidates(step);
            let is_hit = !candidates.is_empty()
                && session.run_state.with_facts(step, |program, machine| {
                    let mut is_hit = false;
                    for values in candidates.iter().filter(|_| Arc::ptr_eq(program, &trap.program)) {
                        let given =
                            values.iter().map(|value| import_value(&program.model, &mut machine.heap, value));
                        let given = given.collect::<Result<Vec<_>, _>>()?;
                        machine.reset_step_budget();
                        trap.probe.run(machine, &given, |_, _| {
                            is_hit = true;
                            false
                        })?;
                    }
                    Ok::<_, Error>(is_hit)
                })?;
            if is_hit {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Trap {
    fn new(program: Arc<Compiled>, source: &Arc<Source>) -> Result<Self> {
        let (subject, _) = parse_breakpoint(source, 0).map_err(|error| error.into_error(ErrorKind::Load))?;
        let word = if let Form::Word(word) = &subject.form { Some(word) } else { None };
        if let Some(rule) =
            program.model.rules.iter().rfind(|rule| Some(&rule.name) == word && rule.owner == program.owner)
        {
            let slots = rule.variables.iter().map(|&slot| &rule.slots[slot.index()]);
            let given: Vec<(String, Type)> = slots.map(|slot| (slot.name.clone(), slot.ty.clone())).collect();
            let question =
                Question::new(
                    &program,
                    source,
                    &given,
                    |source, file| Ok(parse_breakpoint(source, file)?.1),
                )?;
            let (name, variables) =
                (rule.name.clone(), Some(given.into_iter().map(|(name, _)| name).collect()));
            return Ok(Self::of(program, name, variables, &question));
        }
        let refusal = |help| {
            let message = format!("`{}` is neither a rule nor a fact", &source.text[subject.span.range()]);
            Diagnostic::error(message).maybe_help(help).into_error(ErrorKind::Usage)
        };
        if let Some(word) = word.filter(|word| program.model.kind_named(word, program.owner).is_none()) {
            let rules = program.model.rules.iter().map(|rule| rule.name.as_str());
            return Err(refusal(did_you_mean(
                word,
                rules.chain(program.model.callable_names(program.owner)),
            )));
        }
        let mut question = Question::new(&program, source, &[(String::new(), Type::Any)], |source, file| {
            let (subject, conditions) = parse_breakpoint(source, file)?;
            Ok([as_pattern(&program, subject)].into_iter().chain(conditions).collect())
        })?;
        let first = question.conditions.first_mut().ok_or_else(|| refusal(None))?;
        let pattern =
            first.pattern().filter(|pattern| pattern.fact.is_none()).ok_or_else(|| refusal(None))?.clone();
        // A fact that has gone cannot be looked up, so the pattern is matched against its fields.
        first.test = Test::Let(
            Shape::List(pattern.fields),
            Expr { node: Node::Variable(Slot(0)), ty: Type::Any, span: first.span },
        );
        let name = program.model.kind(pattern.kind).name.clone();
        Ok(Self::of(program, name, None, &question))
    }

    fn of(program: Arc<Compiled>, name: String, variables: Option<Vec<String>>, question: &Question) -> Self {
        let probe = Probe::new(&program, &question.model, &question.slots, &question.conditions, &[]);
        Self { program, name, variables, probe }
    }

    /// What to give the probe, for each part of a step that has the right name.
    fn candidates(&self, step: &Step) -> Vec<Vec<Value>> {
        let mut facts = Vec::new();
        for event in &step.events {
            if let (Event::Moved(chosen, _), None) = (event, &self.variables) {
                facts.push(chosen);
            }
            match (event, &self.variables) {
                (Event::Fired(firing) | Event::Moved(_, firing), Some(variables))
                    if firing.rule == self.name =>
                {
                    let value = |name: &String| {
                        firing
                            .bindings
                            .iter()
                            .find(|(known, _)| known == name)
                            .map(|(_, value)| value.clone())
                    };
                    return Vec::from_iter(variables.iter().map(value).collect::<Option<Vec<Value>>>());
                }
                (Event::Withdrawn(fact), None) => facts.push(fact),
                (
                    Event::Fired(crate::Firing { changes, .. })
                    | Event::Moved(_, crate::Firing { changes, .. })
                    | Event::Changed(changes, _),
                    None,
                ) => {
                    for change in changes {
                        match change {
                            Change::Added(fact) | Change::Removed(fact) => facts.push(fact),
                            Change::Modified(before, after) => facts.extend([before, after]),
                        }
                    }
                }
                _ => {}
            }
        }
        facts
            .into_iter()
            .filter(|fact| fact.kind() == self.name)
            .map(|fact| vec![Value::List(fact.fields().to_vec())])
            .collect()
    }
}
