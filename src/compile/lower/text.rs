//! Lowers calls of the built-in functions on text, and of `slice`.

use super::lowerer::Lowerer;
use crate::compile::ir::Expr;
use crate::eval::{Builtin, TextFunction};
use crate::source::{Diagnostic, plural};
use crate::syntax::ast::{self, Call};
use crate::value::Type;

impl Lowerer<'_, '_> {
    pub(super) fn text_function(
        &mut self,
        function: TextFunction,
        written: &[&ast::Expr],
        call: &Call,
    ) -> Expr {
        use TextFunction::*;
        let name = &call.name.text;
        if written.len() != function.arity() {
            return self.wrong_count(call, &plural(function.arity(), "argument"));
        }
        let mut args = Vec::new();
        for written in written {
            let arg = self.expression(written, &Type::Any);
            if is_text(&arg.ty) || function == Number && arg.ty.is_number() {
                args.push(arg);
                continue;
            }
            let message = format!("`{name}` needs a string, but this is {}", arg.ty.described());
            let help = match arg.ty {
                Type::List(_) if function == Contains => "to look in a list, write `?item in ?list`",
                _ => "`str(...)` gives any value as a string",
            };
            args.push(self.reject(arg.span, Diagnostic::error(message).with_help(help)));
        }
        let ty = match function {
            Lower | Upper | Trim | Replace => Type::String,
            Split => Type::list_of(Type::String),
            Contains | StartsWith | EndsWith => Type::Bool,
            Number => Type::Number,
        };
        self.builtin(Builtin::Text(function), args, ty, call.span)
    }

    pub(super) fn slice(&mut self, written: &[&ast::Expr], call: &Call) -> Expr {
        if !(2..=3).contains(&written.len()) {
            return self.wrong_count(call, "2 or 3 arguments");
        }
        let whole = self.expression(written[0], &Type::Any);
        let ty = match &whole.ty {
            Type::Any | Type::List(_) => whole.ty.clone(),
            other if is_text(other) => Type::String,
            other => {
                let message = format!("`slice` needs a string or a list, but this is {}", other.described());
                return self.reject(whole.span, Diagnostic::error(message));
            }
        };
        let mut args = vec![whole];
        for position in &written[1..] {
            args.push(self.checked(position, &Type::Int, "a position in `slice`"));
        }
        self.builtin(Builtin::Slice, args, ty, call.span)
    }

    /// Facts often have these names, so the call may be a pattern whose kind was never declared.
    fn wrong_count(&mut self, call: &Call, wanted: &str) -> Expr {
        let name = &call.name.text;
        let message = format!("`{name}` takes {wanted}, but this gives {}", call.arguments.len());
        let help = format!("`{name}` is a built-in function; for a kind of fact, declare `fact {name}(...)`");
        self.reject(call.span, Diagnostic::error(message).with_help(help))
    }
}

fn is_text(ty: &Type) -> bool {
    ty.overlaps(&Type::String) || ty.is_symbol()
}
