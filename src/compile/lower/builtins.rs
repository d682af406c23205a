//! Lowers the built-in functions, the aggregates, and `after`.

use super::typing::arithmetic_type;
use super::{Lowerer, unknown};
use crate::compile::Owner;
use crate::compile::ir::{Condition, Expr, Node};
use crate::compile::visit::{Polarity, visit_all};
use crate::eval::{Aggregate, Builtin};
use crate::source::{Diagnostic, listing, plural};
use crate::syntax::ast::{self, Arithmetic, Call};
use crate::value::{Type, Word};

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    let functions = Builtin::NAMED.iter().map(|(name, _)| *name);
    functions
        .chain(Aggregate::NAMED.iter().map(|(name, _)| *name))
        .chain(["random", "ask", "after", "position"])
}

impl Lowerer<'_, '_> {
    pub(super) fn builtin_call(&mut self, call: &Call, expected: &Type) -> Expr {
        let name = call.name.text.as_str();
        let span = call.span;
        let aggregate =
            Aggregate::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, aggregate)| aggregate);
        let function = Builtin::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, function)| function);
        if name != "after"
            && names().any(|known| known == name)
            && let Some(label) = call.arguments.iter().find_map(|argument| argument.label.as_ref())
        {
            return self.reject(label.span, Diagnostic::error(format!("`{name}` takes no named arguments")));
        }
        let written: Vec<&ast::Expr> = call.arguments.iter().map(|argument| &argument.value).collect();
        match (aggregate, function, &call.over) {
            (Some(Aggregate::Count), _, None) if !written.is_empty() => self.count(&written, call),
            (Some(Aggregate::Count), ..) => {
                self.reject(span, Diagnostic::error("`count` takes just conditions: `count(cell(_, _, x))`"))
            }
            (Some(aggregate), _, Some(over)) => self.aggregate(aggregate, written[0], over, expected, call),
            (None, _, Some(_)) => {
                let aggregates = listing(Aggregate::NAMED[1..].iter().map(|(name, _)| name), "and");
                self.reject(
                    call.name.span,
                    Diagnostic::error(format!("`{name}` is not an aggregate"))
                        .note(format!("`for` goes with {aggregates}")),
                )
            }
            (_, Some(function), None) => self.function_of(function, &written, call),
            (Some(_), None, None) => self.reject(
                span,
                Diagnostic::error(format!("`{name}` needs conditions to range over"))
                    .with_help(format!("write `{name}(?x for ?x in ...)`")),
            ),
            _ if name == "random" => self.random(call, expected),
            _ if name == "ask" => self.ask(call, expected),
            _ if name == "after" || name == "position" => self.policy_function(call, expected),
            _ => {
                self.unknown_name(&call.name, "fact, function or query");
                unknown(span)
            }
        }
    }

    fn function_of(&mut self, function: Builtin, written: &[&ast::Expr], call: &Call) -> Expr {
        use Builtin::*;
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

    fn count(&mut self, written: &[&ast::Expr], call: &Call) -> Expr {
        let conditions = self.in_quantifier(|lowerer| lowerer.conditions(written.iter().copied()));
        let one = Box::new(self.constant(Word::index(1), call.span));
        Expr { node: Node::Aggregate(Aggregate::Count, one, conditions), ty: Type::Int, span: call.span }
    }

    fn aggregate(
        &mut self,
        aggregate: Aggregate,
        item: &ast::Expr,
        over: &[ast::Expr],
        expected: &Type,
        call: &Call,
    ) -> Expr {
        let (conditions, item) = self.in_quantifier(|lowerer| {
            let conditions = lowerer.conditions(over);
            let item = match aggregate {
                Aggregate::Sum | Aggregate::Mean => lowerer.checked(item, &Type::Number, "what is added up"),
                Aggregate::Collect => lowerer.expression(item, &expected.item()),
                _ => lowerer.expression(item, expected),
            };
            (conditions, item)
        });
        self.check_something_varies(&item, &conditions, call);
        let ty = match aggregate {
            // The sum of no floats is the int 0.
            Aggregate::Sum => arithmetic_type(Arithmetic::Add, &Type::Int, &item.ty)
                .filter(Type::is_int)
                .unwrap_or(Type::Number),
            Aggregate::Mean => Type::Float,
            Aggregate::Collect => Type::list_of(item.ty.clone()),
            _ => item.ty.clone(),
        };
        Expr { node: Node::Aggregate(aggregate, Box::new(item), conditions), ty, span: call.span }
    }

    /// Catches `max(?a for p(?a))` where `?a` is bound already.
    fn check_something_varies(&mut self, item: &Expr, conditions: &[Condition], call: &Call) {
        if conditions.iter().any(|condition| !condition.bound().is_empty()) {
            return;
        }
        let mut mentioned = Vec::new();
        visit_all(conditions, Polarity::Both, &mut |part, _| mentioned.extend(part.variable()));
        if let Some(slot) = item.variables().into_iter().find(|slot| mentioned.contains(slot)) {
            let variable = &self.slots[slot.index()];
            let diagnostic = Diagnostic::error(format!(
                "`{}` is bound already, so this `{}` has nothing to range over",
                variable.name, call.name.text
            ))
            .related(self.resolver.model.sources.locate(variable.span), "bound here")
            .with_help("use a new variable inside the aggregate");
            self.report(call.span, diagnostic);
        }
    }

    fn random(&mut self, call: &Call, expected: &Type) -> Expr {
        if !self.is_in_action {
            let reason = "conditions and functions may be evaluated any number of times, so they cannot draw";
            return self.reject(
                call.span,
                Diagnostic::error("`random` can be used only directly in an action").note(reason),
            );
        }
        let Some(arguments) = self.all_arguments(call, &["list"]) else { return unknown(call.span) };
        let list = self.expression(arguments[0], &Type::list_of(expected.clone()));
        let list = self.check(list, &Type::list_of(Type::Any), "the argument of `random`");
        Expr { ty: list.ty.item(), node: Node::Random(Box::new(list)), span: call.span }
    }

    fn ask(&mut self, call: &Call, expected: &Type) -> Expr {
        let refusal = match () {
            _ if self.viewer == Owner::Policy || self.resolver.is_in_game() => Some(
                Diagnostic::error("a game or a policy cannot `ask`")
                    .note("its rules also run in look-ahead and in matches, where nobody could answer"),
            ),
            _ if self.is_in_init => Some(
                Diagnostic::error("`init` cannot `ask`")
                    .with_help("ask in a rule with no `when`, which fires once"),
            ),
            _ if !self.is_in_action => Some(
                Diagnostic::error("`ask` can be used only directly in an action")
                    .with_help("assert the answer as a fact, and let the conditions match that"),
            ),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return self.reject(call.span, refusal);
        }
        let Some(arguments) = self.all_arguments(call, &["question", "choices"]) else {
            return unknown(call.span);
        };
        let question = self.expression(arguments[0], &Type::Any);
        let list = self.expression(arguments[1], &Type::list_of(expected.clone()));
        let list = self.check(list, &Type::list_of(Type::Any), "the choices of `ask`");
        Expr { ty: list.ty.item(), node: Node::Ask(Box::new(question), Box::new(list)), span: call.span }
    }

    fn policy_function(&mut self, call: &Call, expected: &Type) -> Expr {
        let span = call.span;
        if self.viewer != Owner::Policy {
            return self.reject(
                call.name.span,
                Diagnostic::error(format!("only a policy can use `{}`", call.name.text)),
            );
        }
        if call.name.text == "position" {
            return self.all_arguments(call, &[]).map_or(unknown(span), |_| Expr {
                node: Node::Position,
                ty: Type::Int,
                span,
            });
        }
        let names =
            if call.arguments.len() > 2 { &["move", "value", "sample"][..] } else { &["move", "value"] };
        let Some(arguments) = self.all_arguments(call, names) else { return unknown(span) };
        let chosen = Box::new(self.checked(arguments[0], &Type::Fact(None), "the move"));
        let value = Box::new(self.expression(arguments[1], expected));
        let sample = Box::new(match arguments.get(2) {
            Some(written) => self.expression(written, &Type::Any),
            None => self.constant(Word::index(0), span),
        });
        Expr { ty: value.ty.clone(), node: Node::After { chosen, sample, value }, span }
    }
}
