//! The declared fields and types of a kind of fact, a query or a function.

use std::sync::Arc;

use super::Program;
use super::queries::parameter_types;
use crate::compile::{Callable, Compiled};
use crate::eval::NativeFunction;
use crate::value::{Type, Value};

/// What a kind of fact, a move, a query or a function takes. [`Program::signature`] has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Signature {
    /// Its fields or parameters, in order.
    pub fields: Vec<Field>,
    /// The type of a function's result. `None` for anything else.
    pub result: Option<ValueType>,
}

/// One field of a [`Signature`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its name, with no `?`.
    pub name: String,
    /// Its type, as declared or inferred.
    pub value_type: ValueType,
    /// What it holds where the rules leave it out.
    pub default: Option<Value>,
}

/// Which variant of [`Value`] a [`Field`] holds.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueType {
    /// More than one.
    Any,
    /// An `int`, or a range.
    Int,
    /// A `float`.
    Float,
    /// A `bool`.
    Bool,
    /// A `symbol`, or an enum.
    Symbol,
    /// A `string`.
    String,
    /// A list of these.
    List(Box<ValueType>),
    /// A `fact`.
    Fact,
}

impl Program {
    /// The signature of the kind of fact, the query or the function that has this name.
    ///
    /// ```
    /// use gatta::{Loader, ValueType};
    ///
    /// let program = Loader::new().file("shop.rules", "fact stock(item: symbol, count: int = 0)").program("shop.rules")?;
    /// let fields = program.signature("stock").unwrap().fields;
    /// assert_eq!((fields[0].name.as_str(), &fields[0].value_type), ("item", &ValueType::Symbol));
    /// assert_eq!(fields[1].default, Some(0.into()));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn signature(&self, name: &str) -> Option<Signature> {
        Signature::of(&self.0, name)
    }

    /// The signature that the rules declare for the [host function](crate::Loader::host_function) or action that is
    /// registered under this name.
    pub fn host_signature(&self, name: &str) -> Option<Signature> {
        Signature::of_host(&self.0, name)
    }
}

impl Signature {
    pub(crate) fn of_host(program: &Compiled, name: &str) -> Option<Self> {
        let is_bound = |native: &Arc<dyn NativeFunction>| native.host_name() == Some(name);
        let function =
            program.model.functions.iter().find(|function| function.native.as_ref().is_some_and(is_bound))?;
        Self::of(program, &function.name)
    }

    pub(crate) fn of(program: &Compiled, name: &str) -> Option<Self> {
        let model = &program.model;
        let heap = &model.heap;
        let mut fields = Vec::new();
        let mut result = None;
        match model.callable(name, program.owner)? {
            Callable::Kind(kind) => {
                for field in &model.kind(*kind).fields {
                    fields.push(Field::new(
                        &field.name,
                        &field.ty,
                        field.default.map(|word| heap.export(word)),
                    ));
                }
            }
            Callable::Function(function) => {
                let declared = &model.functions[function.index()];
                fields.extend(declared.parameters.iter().map(|(name, ty)| Field::new(name, ty, None)));
                result = Some(ValueType::of(&declared.result));
            }
            Callable::Query(query, owner) => {
                for (parameter, ty) in query.parameters.iter().zip(parameter_types(program, query, *owner)) {
                    fields.push(Field::new(&parameter.name.text, &ty, None));
                }
            }
        }
        Some(Self { fields, result })
    }
}

impl Field {
    fn new(name: &str, ty: &Type, default: Option<Value>) -> Self {
        Self { name: name.trim_start_matches('?').to_owned(), value_type: ValueType::of(ty), default }
    }
}

impl ValueType {
    fn of(ty: &Type) -> Self {
        match ty {
            Type::Any | Type::Number => Self::Any,
            Type::Int | Type::Range(..) => Self::Int,
            Type::Float => Self::Float,
            Type::Bool => Self::Bool,
            Type::Symbol | Type::Enum(_) => Self::Symbol,
            Type::String => Self::String,
            Type::List(item) => Self::List(Box::new(Self::of(item))),
            Type::Fact(_) => Self::Fact,
        }
    }
}
