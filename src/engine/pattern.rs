//! Finds facts by the values of some of their fields.

use crate::compile::{Callable, Class, Compiled};
use crate::eval::Machine;
use crate::memory::{FactRef, Row};
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean};
use crate::value::{Fact, Heap, KindId, Type, Value, Word, whole};

/// A kind of fact or a `query`, by name, with values for some of its fields.
///
/// ```
/// use gatta::{Engine, Loader, Pattern, Value};
///
/// let text = "fact order(id: int, item: symbol, count: int) key(id)";
/// let mut engine = Engine::new(&Loader::new().file("shop.rules", text).program("shop.rules")?)?;
/// engine.assert_text("order(1, tea, 2) order(2, milk, 1) order(3, tea, 5)")?;
///
/// let third = engine.find(&Pattern::new("order").with("id", 3))?;
/// assert_eq!(third[0].get("count"), Some(&Value::Int(5)));
///
/// let of_tea = Pattern::new("order").with("item", Value::symbol("tea"));
/// assert_eq!(engine.retract_matching(&of_tea)?, 2);
/// assert_eq!(engine.facts_of("order")?.len(), 1);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub(super) name: String,
    pub(super) fields: Vec<(String, Value)>,
}

/// How a value stands to a field's type.
enum Lookup {
    /// The word that the field would store.
    Stored(Word),
    /// The value is of the right type, but no fact can have it.
    Absent,
    WrongType,
}

impl Pattern {
    /// Matches every fact of this kind.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), fields: Vec::new() }
    }

    /// Also requires a field to have a value. It replaces any earlier value for that field.
    pub fn with(mut self, field: impl Into<String>, value: impl Into<Value>) -> Self {
        let field = field.into();
        self.fields.retain(|(name, _)| *name != field);
        self.fields.push((field, value.into()));
        self
    }

    /// The facts that match, in the order of values.
    pub(crate) fn facts(&self, program: &Compiled, machine: &Machine) -> Result<Vec<Fact>> {
        let (kind, rows) = self.rows(program, machine)?;
        Ok(rows.into_iter().map(|row| machine.export(&program.code, FactRef { kind, row })).collect())
    }

    pub(super) fn rows(&self, program: &Compiled, machine: &Machine) -> Result<(KindId, Vec<Row>)> {
        let model = &program.model;
        let Some(kind) = model.kind_named(&self.name, program.owner) else {
            return Err(no_such("fact", &self.name, program).into_error(ErrorKind::Usage));
        };
        let schema = model.kind(kind);
        if schema.class == Class::Move {
            return Err(Error::usage(format!("`{}` is a move, and `legal_moves` lists those", self.name)));
        }
        let mut wanted = vec![None; schema.fields.len()];
        let mut can_match = true;
        for (field, value) in &self.fields {
            let Some(column) = schema.column(field) else {
                return Err(schema.no_such_field(field).into_error(ErrorKind::Usage));
            };
            let ty = &schema.fields[column].ty;
            match look_up(program, &machine.heap, ty, value) {
                Lookup::Stored(word) => wanted[column] = Some(word),
                Lookup::Absent => can_match = false,
                Lookup::WrongType => {
                    return Err(
                        wrong_type(&schema.describe_field(column), ty, value).into_error(ErrorKind::Usage)
                    );
                }
            }
        }
        if !can_match {
            return Ok((kind, Vec::new()));
        }
        let mut rows = machine.memory.table(kind).rows_matching(&wanted);
        rows.sort_by(|&a, &b| machine.memory.compare(kind, a, b, &machine.heap));
        Ok((kind, rows))
    }
}

/// `noun` is `fact`, `query` or `function`.
pub(super) fn no_such(noun: &str, name: &str, program: &Compiled) -> Diagnostic {
    let help = match program.model.callable(name, program.owner) {
        Some(Callable::Kind(_)) => Some("it is a kind of fact, which `find` reads".to_owned()),
        Some(Callable::Query(..)) => Some("it is a query, which `query` runs".to_owned()),
        Some(Callable::Function(_)) => Some("it is a function, which `call` runs".to_owned()),
        None => did_you_mean(name, program.model.callable_names(program.owner)),
    };
    Diagnostic::error(format!("there is no {noun} `{name}`")).maybe_help(help)
}

/// An error if no field of this type could hold the value. `target` names the field.
pub(super) fn check_type(
    program: &Compiled,
    heap: &Heap,
    ty: &Type,
    value: &Value,
    target: &str,
) -> Result<()> {
    match look_up(program, heap, ty, value) {
        Lookup::WrongType => Err(wrong_type(target, ty, value).into_error(ErrorKind::Usage)),
        Lookup::Stored(_) | Lookup::Absent => Ok(()),
    }
}

fn wrong_type(target: &str, ty: &Type, value: &Value) -> Diagnostic {
    let error =
        Diagnostic::error(format!("{target} must be {}, but this is `{}`", ty.described(), value.abridged()));
    if ty.is_symbol() && matches!(value, Value::String(_)) {
        return error.with_help("a `&str` becomes a string; for a symbol, use `Value::symbol`");
    }
    error
}

/// It adds nothing to the heap, so that reading facts needs no `&mut`.
fn look_up(program: &Compiled, heap: &Heap, ty: &Type, value: &Value) -> Lookup {
    let is_any = *ty == Type::Any;
    let found = match value {
        Value::Int(int) if *ty == Type::Float => Word::float(*int as f64),
        Value::Float(float) if *ty == Type::Float => Word::float(*float),
        Value::Int(int) if is_any || ty.is_number() => heap.find_int(*int),
        // Outside a `float` field, a whole float is stored as an int.
        Value::Float(float) if is_any || ty.is_number() => match whole(*float) {
            Some(int) => heap.find_int(int),
            None => Word::float(*float),
        },
        Value::Bool(bool) if is_any || *ty == Type::Bool => Some(Word::bool(*bool)),
        Value::String(text) if is_any || *ty == Type::String => heap.find_string(text),
        Value::Symbol(name) if is_any || ty.is_symbol() => {
            let symbol = heap.find_symbol(name);
            if matches!(ty, Type::Enum(_)) && symbol.and_then(|symbol| ty.ordinal(symbol)).is_none() {
                return Lookup::WrongType;
            }
            symbol
        }
        Value::List(items) if is_any || matches!(ty, Type::List(_)) => {
            let types = vec![ty.item(); items.len()];
            return look_up_compound(program, heap, &types, items, |words| heap.find_list(words));
        }
        Value::Fact(fact) if is_any || matches!(ty, Type::Fact(_)) => {
            let Some(kind) = program.model.kind_named(fact.kind(), program.owner) else {
                return Lookup::WrongType;
            };
            let schema = program.model.kind(kind);
            let types: Vec<Type> = schema.fields.iter().map(|field| field.ty.clone()).collect();
            let find = |words: &[Word]| heap.find_fact(kind, schema.symbol, words);
            return look_up_compound(program, heap, &types, fact.fields(), find);
        }
        _ => return Lookup::WrongType,
    };
    found.map_or(Lookup::Absent, Lookup::Stored)
}

/// Looks up each part of a list or a fact, and then has `find` look up the whole.
fn look_up_compound(
    program: &Compiled,
    heap: &Heap,
    types: &[Type],
    parts: &[Value],
    find: impl Fn(&[Word]) -> Option<Word>,
) -> Lookup {
    if types.len() != parts.len() {
        return Lookup::WrongType;
    }
    let mut words = Vec::new();
    for (ty, part) in types.iter().zip(parts) {
        match look_up(program, heap, ty, part) {
            Lookup::Stored(word) => words.push(word),
            other => return other,
        }
    }
    find(&words).map_or(Lookup::Absent, Lookup::Stored)
}
