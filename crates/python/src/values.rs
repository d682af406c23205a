//! Values from Python, and to it.

use gatta::{Fact, Value, ValueType};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, intern};

use crate::errors::usage;
use crate::schema::Schema;

/// The engine's own limit. It also stops a list that holds itself.
const MAX_DEPTH: usize = 200;

fn fact_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "gatta._values", "Fact")
}

fn string_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "gatta._values", "String")
}

pub fn export<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Int(int) => int.into_bound_py_any(py),
        Value::Float(float) => float.into_bound_py_any(py),
        Value::Bool(bool) => bool.into_bound_py_any(py),
        Value::Symbol(name) => name.into_bound_py_any(py),
        Value::String(text) => string_class(py)?.call1((text,)),
        Value::List(items) => Ok(export_all(py, items)?.into_any()),
        Value::Fact(fact) => export_fact(py, fact),
        other => Err(PyTypeError::new_err(format!("`{other}` has no form in Python"))),
    }
}

pub fn export_all<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyTuple>> {
    let items: Vec<_> = values.iter().map(|value| export(py, value)).collect::<PyResult<_>>()?;
    PyTuple::new(py, items)
}

pub fn export_optional(py: Python, value: Option<Value>) -> PyResult<Option<Bound<PyAny>>> {
    value.map(|value| export(py, &value)).transpose()
}

pub fn export_fact<'py>(py: Python<'py>, fact: &Fact) -> PyResult<Bound<'py, PyAny>> {
    named_fact(fact, &names_of(py, fact)?)
}

pub fn export_facts<'py>(py: Python<'py>, facts: &[Fact]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let mut exported = Vec::with_capacity(facts.len());
    for same_kind in facts.chunk_by(|a, b| a.kind() == b.kind()) {
        let names = names_of(py, &same_kind[0])?;
        for fact in same_kind {
            exported.push(named_fact(fact, &names)?);
        }
    }
    Ok(exported)
}

fn names_of<'py>(py: Python<'py>, fact: &Fact) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, fact.field_names().iter().map(|name| name.trim_start_matches('?')))
}

fn named_fact<'py>(fact: &Fact, names: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
    let py = names.py();
    fact_class(py)?.call_method1(intern!(py, "_named"), (fact.kind(), export_all(py, fact.fields())?, names))
}

/// Named values as a dict. A variable's name loses its `?`.
pub fn export_named<'py>(py: Python<'py>, named: &[(String, Value)]) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for (name, value) in named {
        dict.set_item(name.trim_start_matches('?'), export(py, value)?)?;
    }
    Ok(dict)
}

/// A value for which no declaration is at hand.
pub fn untyped(object: &Bound<PyAny>) -> PyResult<Value> {
    Import { schema: None, target: &|| "a value".to_owned() }.value(object, &ValueType::Any, 0)
}

/// As text that reads back as the same value in any rules. A bare word might be taken for a constant.
pub fn literal(value: &Value) -> String {
    let all = |values: &[Value]| values.iter().map(literal).collect::<Vec<_>>().join(", ");
    match value {
        Value::Symbol(name) => format!("symbol(\"{name}\")"),
        Value::List(items) => format!("[{}]", all(items)),
        Value::Fact(fact) => format!("{}({})", fact.kind(), all(fact.fields())),
        plain => plain.to_string(),
    }
}

/// Converts what is given for one field. The engine checks the type, which here only tells a symbol from a string.
pub struct Import<'a> {
    pub schema: Option<&'a Schema>,
    /// Names the field, for an error.
    pub target: &'a dyn Fn() -> String,
}

impl Import<'_> {
    pub fn value(&self, object: &Bound<PyAny>, ty: &ValueType, depth: usize) -> PyResult<Value> {
        if let Some(value) = self.of_known_class(object, ty, depth)? {
            return Ok(value);
        }
        // NumPy's scalars and arrays become Python's own. Its dates and durations would become bare counts.
        if let Ok(kind) = object.getattr("dtype").and_then(|dtype| dtype.getattr("kind"))
            && !matches!(kind.extract::<char>(), Ok('m' | 'M'))
            && let Ok(plain) = object.call_method0("tolist")
            && let Some(value) = self.of_known_class(&plain, ty, depth)?
        {
            return Ok(value);
        }
        let given =
            if object.is_none() { "None".to_owned() } else { format!("a {}", object.get_type().name()?) };
        let allowed = "a bool, an int, a float, a str, a list, a tuple or a Fact";
        Err(PyTypeError::new_err(format!("{} cannot be {given}: give {allowed}", (self.target)())))
    }

    fn of_known_class(&self, object: &Bound<PyAny>, ty: &ValueType, depth: usize) -> PyResult<Option<Value>> {
        if depth > MAX_DEPTH {
            return Err(PyValueError::new_err(format!(
                "{} is nested more than {MAX_DEPTH} deep",
                (self.target)()
            )));
        }
        Ok(Some(if let Ok(bool) = object.cast::<PyBool>() {
            Value::Bool(bool.is_true())
        } else if object.is_instance_of::<PyInt>() {
            self.int(object, ty)?
        } else if let Ok(float) = object.cast::<PyFloat>() {
            self.float(float.value())?
        } else if let Ok(text) = object.cast::<PyString>() {
            self.text(text, ty)?
        } else if object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyList>() {
            let item_type = if let ValueType::List(item) = ty { item } else { &ValueType::Any };
            let items = object.try_iter()?.map(|item| self.value(&item?, item_type, depth + 1));
            Value::List(items.collect::<PyResult<_>>()?)
        } else if object.is_instance(fact_class(object.py())?)? {
            Value::Fact(self.fact(object, depth)?)
        } else {
            return Ok(None);
        }))
    }

    /// `object` is a `Fact`.
    pub fn fact(&self, object: &Bound<PyAny>, depth: usize) -> PyResult<Fact> {
        let kind: String = object.getattr(intern!(object.py(), "kind"))?.extract()?;
        let signature = self.schema.and_then(|schema| schema.signature(&kind));
        let mut fields = Vec::new();
        for (column, field) in object.getattr(intern!(object.py(), "fields"))?.try_iter()?.enumerate() {
            let declared = signature.as_ref().and_then(|signature| signature.fields.get(column));
            fields.push(self.value(
                &field?,
                declared.map_or(&ValueType::Any, |field| &field.value_type),
                depth + 1,
            )?);
        }
        Ok(Fact::new(kind, fields))
    }

    fn int(&self, object: &Bound<PyAny>, ty: &ValueType) -> PyResult<Value> {
        let Ok(int) = object.extract::<i64>() else {
            return Err(PyOverflowError::new_err(format!(
                "{} does not fit in an int of 64 bits",
                (self.target)()
            )));
        };
        if *ty == ValueType::Float && int as f64 as i128 != i128::from(int) {
            return Err(PyValueError::new_err(format!(
                "{} is a float, which cannot hold {int} exactly",
                (self.target)()
            )));
        }
        Ok(Value::Int(int))
    }

    fn float(&self, float: f64) -> PyResult<Value> {
        if !float.is_finite() {
            return Err(PyValueError::new_err(format!(
                "{} cannot be {float}: a float must be finite",
                (self.target)()
            )));
        }
        Ok(Value::Float(float))
    }

    fn text(&self, text: &Bound<PyString>, ty: &ValueType) -> PyResult<Value> {
        let content = text.to_str()?;
        let is_marked = text.is_instance(string_class(text.py())?)?;
        if *ty == ValueType::String || is_marked && *ty != ValueType::Symbol {
            return Ok(content.into());
        }
        let value = Value::from_text(content);
        if *ty == ValueType::Symbol && !matches!(value, Value::Symbol(_)) {
            let message = format!("{} takes a symbol, but {content:?} cannot be one", (self.target)());
            let help = "a symbol is one word that is not a keyword; for any text, declare a `string`";
            return Err(usage(text.py(), &message, Some(help)));
        }
        Ok(value)
    }
}
