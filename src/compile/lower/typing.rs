//! Checks expressions against the types that they need, and folds constants.

use super::Lowerer;
use crate::compile::constants::type_of;
use crate::compile::ir::{Expr, Node};
use crate::eval::{Builtin, Conversion, arithmetic, misfit};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Arithmetic, Form};
use crate::value::{Type, Word};

impl Lowerer<'_, '_> {
    /// An expression that could be a `ty`. `target` names what needs it.
    pub(super) fn checked(&mut self, written: &ast::Expr, ty: &Type, target: &str) -> Expr {
        let expr = self.expression(written, ty);
        self.check(expr, ty, target)
    }

    pub(super) fn check(&mut self, expr: Expr, ty: &Type, target: &str) -> Expr {
        if expr.ty.overlaps(ty) {
            return expr;
        }
        let message = format!("{target} must be {}, but this is {}", ty.described(), expr.ty.described());
        let help = match (ty, &expr.ty) {
            (Type::String, Type::Symbol) => Some("a string is in double quotes"),
            (Type::Symbol | Type::Enum(_), Type::String) => Some("a symbol has no quotes"),
            _ => None,
        };
        self.reject(expr.span, Diagnostic::error(message).maybe_help(help.map(str::to_owned)))
    }

    /// An expression that a field will convert as it stores it. A constant is checked now.
    pub(super) fn storable(&mut self, written: &ast::Expr, ty: &Type, target: &str) -> Expr {
        if let (Type::Any, Form::Call(call)) = (ty, &written.form)
            && !self.resolver.reads_data
            && self.kind_named(&call.name).is_some()
        {
            let help = format!(
                "to store the fact, give the field the type `fact`; to store whether it is there, write `exists {}(...)`",
                call.name.text
            );
            let message =
                format!("{target} has no type, so `{}(...)` here could mean two things", call.name.text);
            return self.reject(written.span, Diagnostic::error(message).with_help(help));
        }
        let expr = self.checked(written, ty, target);
        self.store_constant(expr, ty, target)
    }

    fn store_constant(&mut self, expr: Expr, ty: &Type, target: &str) -> Expr {
        let Some(word) = expr.constant().filter(|&word| word != Word::NOTHING) else { return expr };
        match ty.store(word, self.heap()) {
            Some(stored) => Expr { node: Node::Constant(stored), ty: ty.clone(), ..expr },
            None => {
                let diagnostic = misfit(target, ty, word, self.heap());
                self.reject(expr.span, diagnostic)
            }
        }
    }

    /// An expression that is a `ty`, converted at run time if it has to be.
    pub fn converted(&mut self, written: &ast::Expr, ty: &Type, target: &str) -> Expr {
        let expr = self.checked(written, ty, target);
        if *ty == Type::Any || is_already(&expr.ty, ty) {
            return expr;
        }
        if expr.constant().is_some() {
            return self.store_constant(expr, ty, target);
        }
        let conversion = Box::new(Conversion { ty: ty.clone(), target: target.to_owned() });
        Expr { span: expr.span, ty: ty.clone(), node: Node::Convert(Box::new(expr), conversion) }
    }

    pub(super) fn constant(&mut self, word: Word, span: Span) -> Expr {
        Expr { node: Node::Constant(word), ty: type_of(word, self.heap()), span }
    }

    /// What fails on constants is left to fail at run time, since a guard may protect it.
    pub(super) fn builtin(&mut self, function: Builtin, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
        // A range stays as its two ends, so that `in` can count through it without a list.
        let constants = args
            .iter()
            .map(Expr::constant)
            .collect::<Option<Vec<Word>>>()
            .filter(|_| function != Builtin::Range);
        let node = match constants.and_then(|words| function.apply(&words, self.heap()).ok()) {
            Some(word) => Node::Constant(word),
            None => Node::Builtin(function, args),
        };
        Expr { node, ty, span }
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, a: Expr, b: Expr, span: Span) -> Expr {
        let Some(ty) = arithmetic_type(op, &a.ty, &b.ty) else {
            let message =
                format!("`{}` does not work on {} and {}", op.sign(), a.ty.described(), b.ty.described());
            let joins_text = op == Arithmetic::Add && (a.ty == Type::String || b.ty == Type::String);
            let help = joins_text.then(|| "to put a value in a string, write `\"text {?x}\"`".to_owned());
            return self.reject(span, Diagnostic::error(message).maybe_help(help));
        };
        match a.constant().zip(b.constant()).and_then(|(a, b)| arithmetic(op, a, b, self.heap()).ok()) {
            Some(word) => self.constant(word, span),
            None => Expr { node: Node::Arithmetic(op, Box::new(a), Box::new(b)), ty, span },
        }
    }
}

/// Whether every value of `known` is a `wanted`, and in its stored form.
fn is_already(known: &Type, wanted: &Type) -> bool {
    match (known, wanted) {
        (_, Type::List(_)) => false,
        (Type::Range(..), Type::Int) | (Type::Enum(_), Type::Symbol) | (Type::Fact(_), Type::Fact(None)) => {
            true
        }
        _ => known == wanted,
    }
}

pub(super) fn arithmetic_type(op: Arithmetic, a: &Type, b: &Type) -> Option<Type> {
    let adds = op == Arithmetic::Add;
    let could_be_numbers = a.overlaps(&Type::Number) && b.overlaps(&Type::Number);
    Some(match (a, b) {
        (Type::Any, Type::Any) if adds => Type::Any,
        (Type::String, Type::String | Type::Any) | (Type::Any, Type::String) if adds => Type::String,
        (Type::List(_), Type::List(_)) if adds => a.join(b),
        (Type::List(_), Type::Any) | (Type::Any, Type::List(_)) if adds => Type::list_of(Type::Any),
        _ if !could_be_numbers => return None,
        _ if op == Arithmetic::Divide || *a == Type::Float || *b == Type::Float => Type::Float,
        _ if a.is_int() && b.is_int() && op != Arithmetic::Power => Type::Int,
        _ => Type::Number,
    })
}
