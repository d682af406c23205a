//! Lowers the aggregates: `count(conditions)`, and `sum(item for conditions)` and the like.

use super::lowerer::Lowerer;
use super::typing::arithmetic_type;
use crate::compile::ir::{Condition, Expr, Node};
use crate::compile::{Polarity, visit_all};
use crate::eval::Aggregate;
use crate::source::Diagnostic;
use crate::syntax::ast::{self, Arithmetic, Call};
use crate::value::{Type, Word};

impl Lowerer<'_, '_> {
    pub(super) fn count(&mut self, written: &[&ast::Expr], call: &Call) -> Expr {
        let conditions = self.in_quantifier(|lowerer| lowerer.conditions(written.iter().copied()));
        let one = Box::new(self.constant(Word::index(1), call.span));
        Expr { node: Node::Aggregate(Aggregate::Count, one, conditions), ty: Type::Int, span: call.span }
    }

    pub(super) fn aggregate(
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

    /// Reports `max(?a for p(?a))` where `?a` is bound already, so that the aggregate has one value only.
    fn check_something_varies(&mut self, item: &Expr, conditions: &[Condition], call: &Call) {
        if conditions.iter().any(|condition| !condition.bound().is_empty()) {
            return;
        }
        let mut mentioned = Vec::new();
        visit_all(conditions, Polarity::Both, &mut |part, _| {
            if let Some(slot) = part.variable() {
                mentioned.push(slot);
            }
        });
        if let Some(slot) = item.variables().into_iter().find(|slot| mentioned.contains(slot)) {
            let variable = &self.slots[slot.index()];
            let message = format!(
                "`{}` is bound already, so this `{}` has nothing to range over",
                variable.name, call.name.text
            );
            let diagnostic = Diagnostic::error(message)
                .related(self.resolver.model.sources.locate(variable.span), "bound here")
                .with_help("use a new variable inside the aggregate");
            self.report(call.span, diagnostic);
        }
    }
}
