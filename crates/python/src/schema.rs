//! Makes facts, patterns and arguments from Python's values, by the declarations of some rules.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gatta::{Fact, Pattern, Signature, Value, ValueType};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::errors::usage;
use crate::values::{Import, literal};

pub enum Rules {
    Program(gatta::Program),
    Game(gatta::Game),
    Policy(gatta::Policy),
}

pub struct Schema {
    rules: Rules,
    /// A query's signature takes a compilation.
    known: Mutex<HashMap<String, Arc<Signature>>>,
}

/// A name, and its fields as a Python call gives them: in order, and then by name.
#[derive(FromPyObject)]
pub struct Call<'py>(pub String, Bound<'py, PyTuple>, Bound<'py, PyDict>);

impl Schema {
    pub fn new(rules: Rules) -> Arc<Self> {
        Arc::new(Self { rules, known: Mutex::default() })
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, Arc<Signature>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn signature(&self, name: &str) -> Option<Arc<Signature>> {
        if let Some(signature) = self.known().get(name) {
            return Some(Arc::clone(signature));
        }
        let signature = Arc::new(match &self.rules {
            Rules::Program(program) => program.signature(name),
            Rules::Game(game) => game.signature(name),
            Rules::Policy(policy) => policy.signature(name),
        }?);
        self.known().insert(name.to_owned(), Arc::clone(&signature));
        Some(signature)
    }

    /// The type of the result of the host function that is registered under this name.
    pub fn host_result(&self, name: &str) -> Option<ValueType> {
        match &self.rules {
            Rules::Program(program) => program.host_signature(name)?.result,
            Rules::Policy(policy) => policy.host_signature(name)?.result,
            Rules::Game(_) => None,
        }
    }

    pub fn fact(&self, call: &Call) -> PyResult<Fact> {
        Ok(Fact::new(&call.0, self.arguments(call)?))
    }

    /// A value for every field. There are none for an unknown name, which the engine then reports.
    pub fn arguments(&self, call: &Call) -> PyResult<Vec<Value>> {
        let Some(signature) = self.signature(&call.0) else { return Ok(Vec::new()) };
        let mut values = Vec::new();
        for (given, field) in self.given(call, &signature)?.into_iter().zip(&signature.fields) {
            let Some(value) = given.or_else(|| field.default.clone()) else {
                return Err(misfit(call, &signature, &format!("needs a value for `{}`", field.name)));
            };
            values.push(value);
        }
        Ok(values)
    }

    /// A field that is not given matches anything.
    pub fn pattern(&self, call: &Call) -> PyResult<Pattern> {
        let mut pattern = Pattern::new(&call.0);
        let Some(signature) = self.signature(&call.0) else { return Ok(pattern) };
        for (given, field) in self.given(call, &signature)?.into_iter().zip(&signature.fields) {
            if let Some(value) = given {
                pattern = pattern.with(&field.name, value);
            }
        }
        Ok(pattern)
    }

    /// As `whynot` takes it, with `_` for a field that is not given.
    pub fn write(&self, call: &Call) -> PyResult<String> {
        let mut fields = Vec::new();
        if let Some(signature) = self.signature(&call.0) {
            for given in self.given(call, &signature)? {
                fields.push(given.map_or_else(|| "_".to_owned(), |value| literal(&value)));
            }
        }
        Ok(format!("{}({})", call.0, fields.join(", ")))
    }

    /// By column.
    fn given(&self, call: &Call, signature: &Signature) -> PyResult<Vec<Option<Value>>> {
        let Call(name, in_order, by_name) = call;
        let fields = &signature.fields;
        if in_order.len() > fields.len() {
            return Err(misfit(call, signature, &format!("cannot take {} values", in_order.len())));
        }
        let mut objects: Vec<_> = in_order.iter().map(Some).collect();
        objects.resize(fields.len(), None);
        for (key, object) in by_name {
            let key = key.str()?.to_string();
            let Some(column) = fields.iter().position(|field| field.name == key) else {
                return Err(misfit(call, signature, &format!("has no field `{key}`")));
            };
            if objects[column].replace(object).is_some() {
                return Err(misfit(call, signature, &format!("is given `{key}` twice")));
            }
        }
        let mut values = Vec::new();
        for (object, field) in objects.into_iter().zip(fields) {
            let import = Import { schema: Some(self), target: &|| format!("`{}` of `{name}`", field.name) };
            values.push(object.map(|object| import.value(&object, &field.value_type, 0)).transpose()?);
        }
        Ok(values)
    }
}

fn misfit(call: &Call, signature: &Signature, problem: &str) -> PyErr {
    let names: Vec<&str> = signature.fields.iter().map(|field| field.name.as_str()).collect();
    let help = format!("it is declared as `{}({})`", call.0, names.join(", "));
    usage(call.1.py(), &format!("`{}` {problem}", call.0), Some(&help))
}
