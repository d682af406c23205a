//! Declared types: of fields, parameters and results.

use super::resolver::{Resolver, Task};
use crate::compile::ir::FunctionId;
use crate::compile::lower::Lowerer;
use crate::compile::model::Constant;
use crate::compile::{Lifetime, Owner};
use crate::source::Diagnostic;
use crate::syntax::ast::{self, Form, Infix};
use crate::value::{KindId, Type};

pub(crate) const NAMED_TYPES: [(&str, Type); 7] = [
    ("int", Type::Int),
    ("float", Type::Float),
    ("bool", Type::Bool),
    ("symbol", Type::Symbol),
    ("string", Type::String),
    ("fact", Type::Fact(None)),
    ("any", Type::Any),
];

impl Resolver<'_> {
    pub fn resolve_fields(&mut self, kind: KindId, fields: &[ast::Field]) {
        for (column, field) in fields.iter().enumerate() {
            let ty = self.annotation(field.annotation.as_ref(), self.owner);
            let target = self.model.kind(kind).describe_field(column);
            let default =
                field.default.as_ref().and_then(|value| self.constant_of(value, &ty, &target, self.owner));
            let resolved = &mut self.model.kinds[kind.index()].schema.fields[column];
            resolved.ty = ty;
            resolved.default = default;
        }
        let declared = self.model.kind(kind);
        if let Some(span) = declared.span
            && declared.is_derived
            && (declared.key.is_some() || declared.lasts != Lifetime::Decision)
        {
            let message =
                format!("`{}` is derived, so it can have neither a key nor a lifetime", declared.name);
            self.error(span, message);
        }
    }

    pub fn resolve_signature(&mut self, function: FunctionId, declared: &ast::Function) {
        for (index, parameter) in declared.parameters.iter().enumerate() {
            self.model.functions[function.index()].parameters[index].1 =
                self.annotation(parameter.annotation.as_ref(), self.owner);
        }
        self.model.functions[function.index()].result = self.annotation(declared.result.as_ref(), self.owner);
        let Some(game) = &self.model.game else { return };
        let signature = &mut self.model.functions[function.index()];
        if game.payoff == Some(function) {
            signature.parameters[0].1 = game.player_type.clone();
            signature.result = Type::Number;
        } else if game.stuck_if == Some(function) {
            signature.result = Type::Bool;
        }
    }

    pub fn resolve_body(&mut self, function: FunctionId, declared: &ast::Function) {
        self.need(Task::Signature(function), &declared.name.text, declared.name.span);
        let signature = self.model.functions[function.index()].clone();
        let owner = self.owner;
        self.model.functions[function.index()] = Lowerer::new(self, owner).function(signature, declared);
    }

    /// The type that an annotation names. A missing or faulty annotation gives `any`.
    pub fn annotation(&mut self, written: Option<&ast::Expr>, viewer: Owner) -> Type {
        let Some(written) = written else { return Type::Any };
        let resolved = match &written.form {
            Form::List(items) if items.len() == 1 => {
                Ok(Type::list_of(self.annotation(items.first(), viewer)))
            }
            Form::Word(name) => self.named_type(name, written, viewer),
            Form::Infix(Infix::Range { inclusive }, low, high) => {
                let low = self.range_end(low, viewer);
                let high = self.range_end(high, viewer);
                let Some(low) = low else { return Type::Any };
                let Some(high) = high else { return Type::Any };
                let last = if *inclusive { Some(high) } else { high.checked_sub(1) };
                match last {
                    Some(last) if low <= last => Ok(Type::Range(low, last)),
                    _ => Err(Diagnostic::error("this range is empty, so no value could have its type")),
                }
            }
            _ => Err(not_a_type("this is not a type".to_owned())),
        };
        match resolved {
            Ok(ty) => ty,
            Err(error) => {
                self.report(written.span, error);
                Type::Any
            }
        }
    }

    fn range_end(&mut self, written: &ast::Expr, viewer: Owner) -> Option<i64> {
        let word = self.constant_of(written, &Type::Int, "the end of a range", viewer)?;
        self.model.heap.as_int(word)
    }

    fn named_type(&mut self, name: &str, written: &ast::Expr, viewer: Owner) -> Result<Type, Diagnostic> {
        if let Some((_, ty)) = NAMED_TYPES.iter().find(|(known, _)| *known == name) {
            return Ok(ty.clone());
        }
        match self.constant(name, written.span, viewer) {
            Some(Constant::Enum(declared)) => Ok(Type::Enum(declared)),
            Some(Constant::Pending) => Ok(Type::Any),
            Some(Constant::Value(list, Type::List(_))) => {
                let heap = &self.model.heap;
                let ints: Option<Vec<i64>> = heap.parts(list).iter().map(|&item| heap.as_int(item)).collect();
                ints.as_deref().and_then(as_range).ok_or_else(|| {
                    not_a_type(format!("`{name}` is not a range of ints, so it is not a type"))
                })
            }
            Some(Constant::Value(..)) => Err(not_a_type(format!("`{name}` is a value, not a type"))),
            None => {
                let known =
                    NAMED_TYPES.iter().map(|(name, _)| *name).chain(self.model.constant_names(viewer));
                Err(not_a_type(format!("there is no type `{name}`")).suggesting(name, known))
            }
        }
    }
}

/// The range type that has exactly these values, if they are consecutive and there is at least one.
fn as_range(ints: &[i64]) -> Option<Type> {
    if !ints.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) {
        return None;
    }
    Some(Type::Range(*ints.first()?, *ints.last()?))
}

fn not_a_type(message: String) -> Diagnostic {
    Diagnostic::error(message)
        .with_help("a type is `int`, `float`, `bool`, `symbol`, `string`, `fact`, `any`, an enum, a range such as `1..=9`, or `[type]`")
}
