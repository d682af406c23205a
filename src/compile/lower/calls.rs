//! Lowers `name(...)` as a value: a call of a function, a fact, or whether a pattern matches.

use super::builtins::{builtin_names, is_builtin};
use super::lowerer::{Lowerer, placeholder};
use crate::compile::ir::{Expr, FunctionId, Node};
use crate::compile::resolver::Task;
use crate::compile::{Callable, Owner};
use crate::source::Diagnostic;
use crate::syntax::ast::{self, Call, Name};
use crate::value::{KindId, Type, Word};

impl Lowerer<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, written: &ast::Expr, expected: &Type) -> Expr {
        match self.callee(call) {
            Some(Callable::Kind(_)) if self.resolver.reads_data || matches!(expected, Type::Fact(_)) => {
                self.fact_value(call)
            }
            Some(Callable::Kind(_) | Callable::Query(..)) => self.condition_as_value(written),
            Some(Callable::Function(function)) => {
                self.resolver.model.functions[function.index()].first_value.get_or_insert(call.span);
                self.function_call(function, call)
            }
            None => self.builtin_call(call, expected),
        }
    }

    /// What the program declares by this call's name. `None` means that the call is built in or unknown.
    pub(super) fn callee(&mut self, call: &Call) -> Option<Callable> {
        // Only the built-in aggregates take `for`.
        if call.over.is_some() {
            return None;
        }
        self.declared(&call.name)
    }

    /// Looks a name up, and has the types of its fields or its signature resolved.
    fn declared(&mut self, name: &Name) -> Option<Callable> {
        let model = &self.resolver.model;
        // A policy for any game cannot know which built-in names a game has taken, so it ignores the game's.
        if self.viewer == Owner::Policy && self.is_for_any_game() && is_builtin(&name.text) {
            let own_names = model.visible(self.viewer).next()?;
            if !own_names.callables.contains_key(&name.text) {
                return None;
            }
        }
        let callable = model.callable(&name.text, self.viewer)?.clone();
        match callable {
            Callable::Kind(kind) => self.resolver.need(Task::Fields(kind), &name.text, name.span),
            Callable::Function(function) => {
                self.resolver.need(Task::Signature(function), &name.text, name.span)
            }
            Callable::Query(..) => {}
        }
        Some(callable)
    }

    fn is_for_any_game(&self) -> bool {
        self.resolver.model.policy.as_ref().is_some_and(|policy| policy.is_for_any)
    }

    pub(super) fn kind_named(&mut self, name: &Name) -> Option<KindId> {
        match self.declared(name) {
            Some(Callable::Kind(kind)) => Some(kind),
            _ => None,
        }
    }

    pub(super) fn require_kind(&mut self, call: &Call) -> Option<KindId> {
        match self.callee(call) {
            Some(Callable::Kind(kind)) => return Some(kind),
            Some(_) => self.error(call.name.span, format!("`{}` is not a kind of fact", call.name.text)),
            None => self.unknown_name(&call.name, "fact"),
        }
        None
    }

    /// Reports a name that is not declared. `noun` says what it should have been.
    pub(super) fn unknown_name(&mut self, name: &Name, noun: &str) {
        let error = Diagnostic::error(format!("there is no {noun} `{}`", name.text));
        self.report(name.span, self.with_help_for_unknown(error, &name.text, noun));
    }

    fn with_help_for_unknown(&self, error: Diagnostic, name: &str, noun: &str) -> Diagnostic {
        let model = &self.resolver.model;
        if model.action(name, self.viewer).is_some() {
            return error.with_help(format!(
                "`{name}` is an action, which has no value; run it with `do {name}(...)`"
            ));
        }
        if matches!(name, "me" | "legal" | "played" | "odds") && self.viewer == Owner::Base {
            return error.with_help("only a policy sees that fact");
        }
        if matches!(name, "turn" | "won" | "lost" | "drawn" | "over") && model.game.is_none() {
            return error.with_help("only a game has that fact");
        }
        let mut known: Vec<&str> = model.callable_names(self.viewer).collect();
        if noun != "fact" {
            known.extend(builtin_names().filter(|known| *known != name));
        }
        let help = if self.is_for_any_game() {
            "a `policy for any` knows no game's facts; name the game to use them".to_owned()
        } else {
            format!("a kind of fact is declared like this: `fact {name}(field, other)`")
        };
        error.with_help(help).suggesting(name, known)
    }

    pub(super) fn function_call(&mut self, function: FunctionId, call: &Call) -> Expr {
        let declared = &self.resolver.model.functions[function.index()];
        let parameters = declared.parameters.clone();
        let ty = declared.result.clone();
        let names: Vec<&str> = parameters.iter().map(|(name, _)| &name[1..]).collect();
        let Some(arguments) = self.all_arguments(call, &names) else { return placeholder(call.span) };
        let mut values = Vec::with_capacity(arguments.len());
        for (argument, (name, ty)) in arguments.into_iter().zip(&parameters) {
            values.push(self.converted(argument, ty, &format!("`{name}` of `{}`", call.name.text)));
        }
        Expr { node: Node::Call(function, values), ty, span: call.span }
    }

    /// A fact that is written out, with defaults for the fields that it leaves out.
    pub fn fact_to_store(&mut self, call: &Call) -> Option<(KindId, Vec<Expr>)> {
        let kind = self.require_kind(call)?;
        let arguments = self.field_arguments(kind, call)?;
        let mut values = Vec::new();
        for (column, argument) in arguments.into_iter().enumerate() {
            let declared = self.resolver.model.kind(kind);
            let field = declared.fields[column].clone();
            let target = declared.describe_field(column);
            values.push(match (argument, field.default) {
                (Some(written), _) => self.storable(written, &field.ty, &target),
                (None, Some(default)) => self.constant(default, call.span),
                (None, None) => self.reject(
                    call.span,
                    Diagnostic::error(format!("{target} has no default, so it must be given")),
                ),
            });
        }
        Some((kind, values))
    }

    /// A fact as a value. It is a constant if all its fields are.
    pub(super) fn fact_value(&mut self, call: &Call) -> Expr {
        let Some((kind, fields)) = self.fact_to_store(call) else { return placeholder(call.span) };
        let constant = |field: &Expr| field.constant().filter(|&word| word != Word::NOTHING);
        let words: Option<Vec<Word>> = fields.iter().map(constant).collect();
        let Some(words) = words else {
            return Expr { node: Node::Fact(kind, fields), ty: Type::Fact(Some(kind)), span: call.span };
        };
        let symbol = self.resolver.model.kind(kind).symbol;
        let fact = self.heap().fact(kind, symbol, &words);
        self.heap_constant(fact, call.span)
    }
}
