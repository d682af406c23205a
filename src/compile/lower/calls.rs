//! Lowers `name(...)` as a value: a function's call, a fact, or a pattern's truth.

use super::{Lowerer, unknown};
use crate::compile::ir::{Expr, FunctionId, Node};
use crate::compile::resolver::Task;
use crate::compile::{Callable, Owner};
use crate::source::{Diagnostic, did_you_mean, listing, plural};
use crate::syntax::ast::{self, Call, Name};
use crate::value::{KindId, Type, Word};

impl Lowerer<'_, '_> {
    pub(super) fn call(&mut self, call: &Call, written: &ast::Expr, expected: &Type) -> Expr {
        match self.callee(call) {
            Some(Callable::Kind(_)) if self.resolver.reads_data || matches!(expected, Type::Fact(_)) => {
                self.fact_value(call)
            }
            Some(Callable::Kind(_) | Callable::Query(..)) => self.truth(written),
            Some(Callable::Function(function)) => self.function_call(function, call),
            None => self.builtin_call(call, expected),
        }
    }

    /// What the program declares by this call's name. `None` leaves it to the built-ins.
    pub(super) fn callee(&mut self, call: &Call) -> Option<Callable> {
        call.over.is_none().then(|| self.declared(&call.name))?
    }

    fn declared(&mut self, name: &Name) -> Option<Callable> {
        let model = &self.resolver.model;
        // A policy for any game cannot know which built-in names a game has taken.
        let ignores_game = self.viewer == Owner::Policy
            && model.policy.as_ref().is_some_and(|policy| policy.is_for_any)
            && super::builtins::names().any(|builtin| builtin == name.text)
            && model.visible(self.viewer).take(1).all(|own| !own.callables.contains_key(&name.text));
        let callable = model.callable(&name.text, self.viewer).filter(|_| !ignores_game)?.clone();
        match callable {
            Callable::Kind(kind) => self.resolver.need(Task::Fields(kind), &name.text, name.span),
            Callable::Function(function) => {
                self.resolver.need(Task::Signature(function), &name.text, name.span)
            }
            Callable::Query(..) => {}
        }
        Some(callable)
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

    pub(super) fn unknown_name(&mut self, name: &Name, noun: &str) {
        let model = &self.resolver.model;
        let known: Vec<&str> = model
            .callable_names(self.viewer)
            .chain(super::builtins::names().filter(|_| noun != "fact"))
            .collect();
        let help = match name.text.as_str() {
            "me" | "legal" | "played" | "odds" if self.viewer == Owner::Base => {
                Some("only a policy sees that fact".to_owned())
            }
            "turn" | "won" | "lost" | "drawn" | "over" if model.game.is_none() => {
                Some("only a game has that fact".to_owned())
            }
            text if model.policy.as_ref().is_some_and(|policy| policy.is_for_any) => did_you_mean(
                text, known,
            )
            .or(Some("a `policy for any` knows no game's facts; name the game to use them".to_owned())),
            text => did_you_mean(text, known),
        };
        let help = help.unwrap_or_else(|| {
            format!("a kind of fact is declared like this: `fact {}(field, other)`", name.text)
        });
        self.report(
            name.span,
            Diagnostic::error(format!("there is no {noun} `{}`", name.text)).with_help(help),
        );
    }

    fn function_call(&mut self, function: FunctionId, call: &Call) -> Expr {
        let declared = &self.resolver.model.functions[function.index()];
        let parameters = declared.parameters.clone();
        let ty = declared.result.clone();
        let names: Vec<&str> = parameters.iter().map(|(name, _)| &name[1..]).collect();
        let Some(arguments) = self.all_arguments(call, &names) else { return unknown(call.span) };
        let arguments = arguments
            .into_iter()
            .zip(&parameters)
            .map(|(argument, (name, ty))| {
                self.converted(argument, ty, &format!("`{name}` of `{}`", call.name.text))
            })
            .collect();
        Expr { node: Node::Call(function, arguments), ty, span: call.span }
    }

    pub(super) fn all_arguments<'c>(&mut self, call: &'c Call, names: &[&str]) -> Option<Vec<&'c ast::Expr>> {
        let arguments = self.arguments(call, names, "argument")?;
        let missing: Vec<&str> = names
            .iter()
            .zip(&arguments)
            .filter(|(_, given)| given.is_none())
            .map(|(name, _)| *name)
            .collect();
        if !missing.is_empty() {
            self.error(call.span, format!("`{}` also needs {}", call.name.text, listing(missing, "and")));
        }
        arguments.into_iter().collect()
    }

    /// The arguments in the order of `names`. Only a call that names some may leave any out.
    pub(super) fn arguments<'c>(
        &mut self,
        call: &'c Call,
        names: &[&str],
        noun: &str,
    ) -> Option<Vec<Option<&'c ast::Expr>>> {
        let callee = &call.name.text;
        let signature = || format!("it is `{callee}({})`", names.join(", "));
        let unnamed = call.arguments.iter().take_while(|argument| argument.label.is_none()).count();
        if unnamed > names.len() || unnamed == call.arguments.len() && unnamed < names.len() {
            let message = format!(
                "`{callee}` has {}, but this gives {}",
                plural(names.len(), noun),
                call.arguments.len()
            );
            let by_name = (noun == "field" && unnamed < names.len()).then(|| {
                format!("give every field, or name those that you give: `{callee}({}: ...)`", names[0])
            });
            self.report(call.span, Diagnostic::error(message).note(signature()).maybe_help(by_name));
            return None;
        }
        let mut placed = vec![None; names.len()];
        for (position, argument) in call.arguments.iter().enumerate() {
            let fault = match &argument.label {
                None if position < unnamed => {
                    placed[position] = Some(&argument.value);
                    continue;
                }
                None => (
                    argument.value.span,
                    Diagnostic::error(format!("this {noun} needs a name, as the one before it has one")),
                ),
                Some(label) => match names.iter().position(|name| *name == label.text) {
                    Some(place) if placed[place].replace(&argument.value).is_none() => continue,
                    Some(_) => (label.span, Diagnostic::error(format!("`{}` is given twice", label.text))),
                    None => {
                        let help = did_you_mean(&label.text, names.iter().copied()).unwrap_or_else(signature);
                        (
                            label.span,
                            Diagnostic::error(format!("`{callee}` has no {noun} `{}`", label.text))
                                .with_help(help),
                        )
                    }
                },
            };
            self.report(fault.0, fault.1);
            return None;
        }
        Some(placed)
    }

    pub(super) fn field_arguments<'c>(
        &mut self,
        kind: KindId,
        call: &'c Call,
    ) -> Option<Vec<Option<&'c ast::Expr>>> {
        let fields = &self.resolver.model.kind(kind).fields;
        if call.arguments.len() == fields.len()
            && call.arguments.iter().all(|argument| argument.label.is_none())
        {
            return Some(call.arguments.iter().map(|argument| Some(&argument.value)).collect());
        }
        if call.arguments.is_empty() && fields.iter().all(|field| field.default.is_some()) {
            return Some(vec![None; fields.len()]);
        }
        let names: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
        self.arguments(call, &names.iter().map(String::as_str).collect::<Vec<_>>(), "field")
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

    pub(super) fn fact_value(&mut self, call: &Call) -> Expr {
        let Some((kind, fields)) = self.fact_to_store(call) else { return unknown(call.span) };
        let words = fields
            .iter()
            .map(|field| field.constant().filter(|&word| word != Word::NOTHING))
            .collect::<Option<Vec<Word>>>();
        let Some(words) = words else {
            return Expr { node: Node::Fact(kind, fields), ty: Type::Fact(Some(kind)), span: call.span };
        };
        let symbol = self.resolver.model.kind(kind).symbol;
        let made = self.heap().fact(kind, symbol, &words);
        self.made(made, call.span)
    }
}
