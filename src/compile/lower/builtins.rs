//! Lowers calls of the built-in functions.

use super::lowerer::{Lowerer, placeholder};
use crate::compile::Owner;
use crate::compile::choice::lookup;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Test};
use crate::compile::resolver::Task;
use crate::eval::{Aggregate, AnswerType, Builtin};
use crate::source::{Diagnostic, listing, plural};
use crate::syntax::ast::{self, Call};
use crate::value::{Type, Word};

pub(crate) fn builtin_names<'a>() -> impl Iterator<Item = &'a str> {
    let functions = Builtin::NAMED.iter().map(|(name, _)| *name);
    let aggregates = Aggregate::NAMED.iter().map(|(name, _)| *name);
    functions.chain(aggregates).chain(["random", "ask", "after", "position", "payoff"])
}

/// Kinds of fact often have these names, such as `number` and `contains`.
pub(super) fn is_text_function(name: &str) -> bool {
    matches!(lookup(name, &Builtin::NAMED), Some(Builtin::Text(_)))
}

pub(super) fn is_builtin(name: &str) -> bool {
    builtin_names().any(|known| known == name)
}

impl Lowerer<'_, '_> {
    pub(super) fn builtin_call(&mut self, call: &Call, expected: &Type) -> Expr {
        let name = call.name.text.as_str();
        let span = call.span;
        if name != "after"
            && is_builtin(name)
            && let Some(label) = call.arguments.iter().find_map(|argument| argument.label.as_ref())
        {
            return self.reject(label.span, Diagnostic::error(format!("`{name}` takes no named arguments")));
        }
        let written: Vec<&ast::Expr> = call.arguments.iter().map(|argument| &argument.value).collect();
        let aggregate = lookup(name, &Aggregate::NAMED);
        if matches!(aggregate, Some(Aggregate::Count)) {
            if call.over.is_some() || written.is_empty() {
                let message = "`count` takes just conditions: `count(cell(_, _, x))`";
                return self.reject(span, Diagnostic::error(message));
            }
            return self.count(&written, call);
        }
        if let Some(over) = &call.over {
            let Some(aggregate) = aggregate else {
                let aggregates = listing(Aggregate::NAMED[1..].iter().map(|(name, _)| name), "and");
                let diagnostic = Diagnostic::error(format!("`{name}` is not an aggregate"))
                    .note(format!("`for` goes with {aggregates}"));
                return self.reject(call.name.span, diagnostic);
            };
            return self.aggregate(aggregate, written[0], over, expected, call);
        }
        // `min` and `max` are functions as well as aggregates.
        if let Some(function) = lookup(name, &Builtin::NAMED) {
            return self.builtin_function(function, &written, call);
        }
        if aggregate.is_some() {
            let diagnostic = Diagnostic::error(format!("`{name}` needs conditions to range over"))
                .with_help(format!("write `{name}(?x for ?x in ...)`"));
            return self.reject(span, diagnostic);
        }
        match name {
            "random" => self.random(call, expected),
            "ask" => self.ask(call, expected),
            "after" | "position" if self.viewer != Owner::Policy => {
                self.reject(call.name.span, Diagnostic::error(format!("only a policy can use `{name}`")))
            }
            "after" => self.after(call, expected),
            "position" => self.position(call),
            "payoff" => self.payoff(call),
            _ => {
                self.unknown_name(&call.name, "fact, function or query");
                placeholder(span)
            }
        }
    }

    fn builtin_function(&mut self, function: Builtin, written: &[&ast::Expr], call: &Call) -> Expr {
        use Builtin::*;
        match function {
            Text(function) => return self.text_function(function, written, call),
            Slice => return self.slice(written, call),
            _ => {}
        }
        let list = || Type::list_of(Type::Any);
        let parameters = match function {
            Min | Max if written.len() < 2 => vec![list()],
            Min | Max => vec![Type::Any; written.len()],
            Div | Atan2 => vec![Type::Number; 2],
            Len | Str | Symbol | Reverse => vec![Type::Any],
            Sort => vec![list()],
            IndexOf | Join => vec![list(), Type::Any],
            _ => vec![Type::Number],
        };
        if written.len() != parameters.len() {
            let message = format!(
                "`{}` takes {}, but this gives {}",
                call.name.text,
                plural(parameters.len(), "argument"),
                written.len()
            );
            return self.reject(call.span, Diagnostic::error(message));
        }
        let target = format!("this argument of `{}`", call.name.text);
        let mut args: Vec<Expr> = Vec::new();
        for (written, ty) in written.iter().zip(&parameters) {
            // The list's item type is the hint for the value that `index_of` looks for.
            let hint = if function == IndexOf { args.first().map(|list| list.ty.item()) } else { None };
            let arg = self.expression(written, hint.as_ref().unwrap_or(ty));
            args.push(self.check(arg, ty, &target));
        }
        let ty = match function {
            Abs => args[0].ty.as_result(),
            Min | Max if args.len() == 1 => args[0].ty.item(),
            Min | Max => args.iter().fold(args[0].ty.clone(), |ty, arg| ty.join(&arg.ty)),
            Div | Round | Floor | Ceil | Len | IndexOf => Type::Int,
            Str | Join => Type::String,
            Symbol => Type::Symbol,
            Reverse | Sort => args[0].ty.clone(),
            _ => Type::Float,
        };
        self.builtin(function, args, ty, call.span)
    }

    fn random(&mut self, call: &Call, expected: &Type) -> Expr {
        if !self.is_in_action {
            let reason = "conditions and functions may be evaluated any number of times, so they cannot draw";
            let message = "`random` can be used only directly in an action";
            return self.reject(call.span, Diagnostic::error(message).note(reason));
        }
        let Some(arguments) = self.all_arguments(call, &["list"]) else { return placeholder(call.span) };
        let list = self.expression(arguments[0], &Type::list_of(expected.clone()));
        let list = self.check(list, &Type::list_of(Type::Any), "the argument of `random`");
        Expr { ty: list.ty.item(), node: Node::Random(Box::new(list)), span: call.span }
    }

    fn ask(&mut self, call: &Call, expected: &Type) -> Expr {
        if self.viewer == Owner::Policy || self.resolver.is_in_game() {
            let reason = "its rules also run in look-ahead and in matches, where nobody could answer";
            return self.reject(call.span, Diagnostic::error("a game or a policy cannot `ask`").note(reason));
        }
        if self.is_in_init {
            let help = "ask in a rule with no `when`, which fires once";
            return self.reject(call.span, Diagnostic::error("`init` cannot `ask`").with_help(help));
        }
        if !self.is_in_action {
            let message = "`ask` can be used only directly in an action";
            let help = "assert the answer as a fact, and let the conditions match that";
            return self.reject(call.span, Diagnostic::error(message).with_help(help));
        }
        let Some(arguments) = self.all_arguments(call, &["question", "choices"]) else {
            return placeholder(call.span);
        };
        let question = self.expression(arguments[0], &Type::Any);
        if let Some((answer_type, ty)) = self.answer_type(arguments[1]) {
            return Expr { node: Node::AskFor(Box::new(question), answer_type), ty, span: call.span };
        }
        let list = self.expression(arguments[1], &Type::list_of(expected.clone()));
        if list.ty == Type::Symbol {
            let message = "the choices of `ask` must be a list, but this is a symbol";
            let help = "give a list such as `[yes, no]`, a range, an enum, or `string`, `int` or `float`";
            return self.reject(list.span, Diagnostic::error(message).with_help(help));
        }
        let list = self.check(list, &Type::list_of(Type::Any), "the choices of `ask`");
        Expr { ty: list.ty.item(), node: Node::Ask(Box::new(question), Box::new(list)), span: call.span }
    }

    /// What `ask` takes if it is given the name of a type. A constant of that name hides the type.
    fn answer_type(&self, written: &ast::Expr) -> Option<(AnswerType, Type)> {
        let ast::Form::Word(word) = &written.form else { return None };
        if self.resolver.model.constant(word, self.viewer).is_some() {
            return None;
        }
        match word.as_str() {
            "string" => Some((AnswerType::String, Type::String)),
            "int" => Some((AnswerType::Int, Type::Int)),
            "float" => Some((AnswerType::Float, Type::Float)),
            _ => None,
        }
    }

    fn position(&mut self, call: &Call) -> Expr {
        match self.all_arguments(call, &[]) {
            Some(_) => Expr { node: Node::Position, ty: Type::Int, span: call.span },
            None => placeholder(call.span),
        }
    }

    /// The game's `payoff`, or else 1 for a win, -1 for a loss and 0 for anything else.
    fn payoff(&mut self, call: &Call) -> Expr {
        let span = call.span;
        let Some(game) = self.resolver.model.game.clone() else {
            return self.reject(call.name.span, Diagnostic::error("only a game has a `payoff`"));
        };
        if let Some(function) = game.payoff {
            self.resolver.need(Task::Signature(function), &call.name.text, call.name.span);
            return self.function_call(function, call);
        }
        let Some(arguments) = self.all_arguments(call, &["player"]) else { return placeholder(span) };
        let given = self.converted(arguments[0], &game.player_type, "the argument of `payoff`");
        let player = self.hidden_slot(span, game.player_type);
        let mut value = self.constant(Word::index(0), span);
        for (kind, amount) in [(game.lost, -1), (game.won, 1)] {
            let fields = vec![Shape::Equal(self.slot_value(player, span))];
            let pattern = Pattern { kind, fields, row: self.hidden_slot(span, Type::Int), fact: None };
            let amount = self.heap().int(amount);
            let test = vec![Condition { test: Test::Pattern(pattern), span }];
            let node = Node::If(test, Box::new(self.constant(amount, span)), Box::new(value));
            value = Expr { node, ty: Type::Int, span };
        }
        Expr { node: Node::Block(vec![(Shape::Bind(player), given)], Box::new(value)), ty: Type::Int, span }
    }

    fn after(&mut self, call: &Call, expected: &Type) -> Expr {
        let span = call.span;
        let names =
            if call.arguments.len() > 2 { &["move", "value", "sample"][..] } else { &["move", "value"] };
        let Some(arguments) = self.all_arguments(call, names) else { return placeholder(span) };
        let chosen = Box::new(self.checked(arguments[0], &Type::Fact(None), "the move"));
        let value = Box::new(self.expression(arguments[1], expected));
        let sample = Box::new(match arguments.get(2) {
            Some(written) => self.expression(written, &Type::Any),
            None => self.constant(Word::index(0), span),
        });
        Expr { ty: value.ty.clone(), node: Node::After { chosen, sample, value }, span }
    }
}
