//! Type checking and constant folding.

use super::lowerer::Lowerer;
use crate::compile::ir::{Expr, Node};
use crate::eval::{Builtin, Conversion, arithmetic, type_mismatch};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Arithmetic, Form};
use crate::value::{Heap, Type, View, Word};

/// What a message calls the value of a game's `payoff`.
pub(super) const PAYOFF: &str = "a payoff";

impl Lowerer<'_, '_> {
    /// Lowers an expression, and checks that its value could be a `ty`. `target` says what needs the value.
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
            _ if target == PAYOFF => {
                Some("give what the game is worth, as in `if won(?player) { 2 } else { -2 }`")
            }
            (Type::String, Type::Symbol) => Some("a string is in double quotes"),
            (Type::Symbol | Type::Enum(_), Type::String) => Some("a symbol has no quotes"),
            _ => None,
        };
        self.reject(expr.span, Diagnostic::error(message).maybe_help(help.map(str::to_owned)))
    }

    /// Lowers the value for a field. A constant is converted here, and any other value when it is stored.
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
                let diagnostic = type_mismatch(target, ty, word, self.heap());
                self.reject(expr.span, diagnostic)
            }
        }
    }

    /// Lowers an expression, and adds a run-time conversion to `ty` if it needs one.
    pub fn converted(&mut self, written: &ast::Expr, ty: &Type, target: &str) -> Expr {
        let expr = self.expression(written, ty);
        self.convert(expr, ty, target)
    }

    pub(super) fn convert(&mut self, expr: Expr, ty: &Type, target: &str) -> Expr {
        let expr = self.check(expr, ty, target);
        if *ty == Type::Any || needs_no_conversion(&expr.ty, ty) {
            return expr;
        }
        if expr.constant().is_some() {
            return self.store_constant(expr, ty, target);
        }
        let conversion =
            Box::new(Conversion { ty: ty.clone(), target: target.to_owned(), allows_list: false });
        Expr { span: expr.span, ty: ty.clone(), node: Node::Convert(Box::new(expr), conversion) }
    }

    pub(super) fn constant(&mut self, word: Word, span: Span) -> Expr {
        Expr { node: Node::Constant(word), ty: type_of(word, self.heap()), span }
    }

    /// A call of a built-in function, folded if its arguments are constants. If folding fails, the call
    /// is kept and fails at run time, since a guard may stop it from ever running.
    pub(super) fn builtin(&mut self, function: Builtin, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let constants: Option<Vec<Word>> = args.iter().map(Expr::constant).collect();
        // A range stays as its two ends, so that `in` can count through it without a list.
        if function != Builtin::Range
            && let Some(words) = constants
            && let Ok(word) = function.apply(&words, self.heap())
        {
            return Expr { node: Node::Constant(word), ty, span };
        }
        Expr { node: Node::Builtin(function, args), ty, span }
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, a: Expr, b: Expr, span: Span) -> Expr {
        let Some(ty) = arithmetic_type(op, &a.ty, &b.ty) else {
            let message =
                format!("`{}` does not work on {} and {}", op.sign(), a.ty.described(), b.ty.described());
            let mut diagnostic = Diagnostic::error(message);
            if op == Arithmetic::Add && (a.ty == Type::String || b.ty == Type::String) {
                diagnostic = diagnostic.with_help("to put a value in a string, write `\"text {?x}\"`");
            }
            return self.reject(span, diagnostic);
        };
        if let Some(left) = a.constant()
            && let Some(right) = b.constant()
            && let Ok(word) = arithmetic(op, left, right, self.heap())
        {
            return self.constant(word, span);
        }
        Expr { node: Node::Arithmetic(op, Box::new(a), Box::new(b)), ty, span }
    }
}

/// Whether every value of `known` is a `wanted`, and in its stored form.
fn needs_no_conversion(known: &Type, wanted: &Type) -> bool {
    match (known, wanted) {
        (_, Type::List(_)) => false,
        (Type::Range(..), Type::Int) | (Type::Enum(_), Type::Symbol) | (Type::Fact(_), Type::Fact(None)) => {
            true
        }
        _ => known == wanted,
    }
}

/// The type of `a op b`, or `None` if the operator can never work on those types.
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

/// The type of a constant.
pub(in crate::compile) fn type_of(word: Word, heap: &Heap) -> Type {
    match heap.view(word) {
        View::Int(_) => Type::Int,
        View::Float(_) => Type::Float,
        View::Bool(_) => Type::Bool,
        View::Symbol(_) => Type::Symbol,
        View::String(_) => Type::String,
        View::Fact(kind, ..) => Type::Fact(Some(kind)),
        View::List(items) => {
            let item_type = items.iter().map(|&item| type_of(item, heap)).reduce(|a, b| a.join(&b));
            Type::list_of(item_type.unwrap_or(Type::Any))
        }
        View::Nothing => Type::Any,
    }
}
