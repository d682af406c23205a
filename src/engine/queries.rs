//! Runs a program's queries and functions from Rust.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Pattern;
use super::pattern::{check_type, no_such};
use crate::compile::ir::Slot;
use crate::compile::resolver::Resolver;
use crate::compile::{Callable, Compiled, Owner, Probe, Question};
use crate::data::import_value;
use crate::eval::{Fault, Machine, type_mismatch};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, did_you_mean, on_a_deep_stack, plural};
use crate::syntax::ast::Query;
use crate::syntax::parse_conditions;
use crate::value::{Fact, Type, Value, Word};

/// Code for the queries that have been run. A query is compiled once for each choice of which parameters are given.
#[derive(Clone, Default)]
pub(crate) struct Queries {
    compiled: FxHashMap<(String, Vec<usize>), CompiledQuery>,
}

#[derive(Clone)]
struct CompiledQuery {
    probe: Probe,
    /// Where each match has the value of each parameter.
    slots: Vec<Slot>,
    /// Each parameter's type, as declared or inferred. `Any` if that is not known.
    types: Vec<Type>,
}

impl Queries {
    /// Each distinct match, as a fact that is named for the query, in the order of values.
    pub fn run(&mut self, program: &Compiled, machine: &mut Machine, pattern: &Pattern) -> Result<Vec<Fact>> {
        let name = &pattern.name;
        let Some(Callable::Query(query, _)) = program.model.callable(name, program.owner) else {
            return Err(no_such("query", name, program).into_error(ErrorKind::Usage));
        };
        let parameters: Vec<String> = query
            .parameters
            .iter()
            .map(|parameter| parameter.name.text.trim_start_matches('?').to_owned())
            .collect();
        let mut given = Vec::new();
        for (field, _) in &pattern.fields {
            let Some(index) = parameters.iter().position(|parameter| parameter == field) else {
                let help = did_you_mean(field, parameters.iter().map(String::as_str));
                let error =
                    Diagnostic::error(format!("`{name}` has no parameter `{field}`")).maybe_help(help);
                return Err(error.into_error(ErrorKind::Usage));
            };
            given.push(index);
        }
        let compiled = match self.compiled.entry((name.clone(), given.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(on_a_deep_stack(|| CompiledQuery::new(program, name, &parameters, &given))?)
            }
        };
        let mut arguments = Vec::new();
        for (&index, (field, value)) in given.iter().zip(&pattern.fields) {
            let ty = &compiled.types[index];
            check_type(program, &machine.heap, ty, value, &format!("`{field}` of `{name}`"))?;
            let word = import_value(&program.model, &mut machine.heap, value)?;
            arguments.push(ty.store(word, &mut machine.heap).unwrap_or(word));
        }
        let mut matches: Vec<Vec<Word>> = Vec::new();
        let max_matches = machine.limits.facts;
        machine.reset_step_budget();
        compiled.probe.run(machine, &arguments, |registers, _| {
            matches.push(compiled.slots.iter().map(|slot| registers[slot.index()]).collect());
            matches.len() <= max_matches
        })?;
        if matches.len() > max_matches {
            return Err(Fault::limit(format!("`{name}` has more than {max_matches} matches"), "facts").into());
        }
        let heap = &machine.heap;
        matches.sort_by(|a, b| heap.compare_all(a, b));
        matches.dedup_by(|a, b| heap.compare_all(a, b).is_eq());
        let names = Arc::new(parameters);
        let mut facts = Vec::new();
        for words in matches {
            let values = words.into_iter().map(|word| heap.export(word)).collect();
            facts.push(Fact::with_names(name, values, Some(Arc::clone(&names))));
        }
        Ok(facts)
    }
}

impl CompiledQuery {
    /// Compiles the condition `name(?a, ?b, ...)`, with the parameters at the `given` indexes bound.
    fn new(program: &Compiled, name: &str, parameters: &[String], given: &[usize]) -> Result<Self> {
        let variables: Vec<String> = parameters.iter().map(|parameter| format!("?{parameter}")).collect();
        let source = Source::new("the query", format!("{name}({})", variables.join(", ")));
        let bound: Vec<(String, Type)> =
            given.iter().map(|&index| (variables[index].clone(), Type::Any)).collect();
        let question = Question::new(program, &source, &bound, parse_conditions)?;
        let slots = slots_of(&question, &variables);
        let probe = Probe::new(program, &question.model, &question.slots, &question.conditions, &[]);
        // Compiled with no parameter given, the query infers the type of each. That fails if it needs one to be given.
        let types = match Question::new(program, &source, &[], parse_conditions) {
            Ok(open) => {
                slots_of(&open, &variables).iter().map(|slot| open.slots[slot.index()].ty.clone()).collect()
            }
            Err(_) => vec![Type::Any; variables.len()],
        };
        Ok(Self { probe, slots, types })
    }
}

/// The type of each parameter of a query: as declared, or else as its body gives it.
pub(super) fn parameter_types(program: &Compiled, query: &Query, owner: Owner) -> Vec<Type> {
    let names: Vec<String> = query
        .parameters
        .iter()
        .map(|parameter| parameter.name.text.trim_start_matches('?').to_owned())
        .collect();
    let all: Vec<usize> = (0..names.len()).collect();
    let found = on_a_deep_stack(|| {
        let mut types = CompiledQuery::new(program, &query.name.text, &names, &all)?.types;
        let mut resolver = Resolver::new(program.model.clone(), owner, &[]);
        for (ty, parameter) in types.iter_mut().zip(&query.parameters) {
            if parameter.annotation.is_some() {
                *ty = resolver.annotation(parameter.annotation.as_ref(), owner);
            }
        }
        Ok(types)
    });
    found.unwrap_or_else(|_| vec![Type::Any; names.len()])
}

fn slots_of(question: &Question, variables: &[String]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for variable in variables {
        let slot = question.variables.iter().find(|slot| question.slots[slot.index()].name == *variable);
        slots.push(*slot.expect("a query that compiles binds each of its parameters"));
    }
    slots
}

/// `None` is "no value".
pub(crate) fn call_function(
    program: &Compiled,
    machine: &mut Machine,
    name: &str,
    arguments: &[Value],
) -> Result<Option<Value>> {
    let Some(&Callable::Function(function)) = program.model.callable(name, program.owner) else {
        return Err(no_such("function", name, program).into_error(ErrorKind::Usage));
    };
    let parameters = &program.model.functions[function.index()].parameters;
    if parameters.len() != arguments.len() {
        let count = plural(parameters.len(), "argument");
        return Err(Error::usage(format!("`{name}` takes {count}, but this gives {}", arguments.len())));
    }
    let mut words = Vec::new();
    for ((parameter, ty), argument) in parameters.iter().zip(arguments) {
        let word = import_value(&program.model, &mut machine.heap, argument)?;
        // An untyped parameter takes `2.0` as it is, where a field would store `2`.
        let stored = if *ty == Type::Any { Some(word) } else { ty.store(word, &mut machine.heap) };
        let Some(stored) = stored else {
            let error = type_mismatch(&format!("`{parameter}` of `{name}`"), ty, word, &machine.heap);
            return Err(error.into_error(ErrorKind::Usage));
        };
        words.push(stored);
    }
    machine.reset_step_budget();
    let result = machine.apply(&program.code, function, &words)?;
    if result == Word::NOTHING {
        return Ok(None);
    }
    Ok(Some(machine.heap.export(result)))
}
