//! Lowers lists of conditions.

use super::Lowerer;
use crate::compile::Callable;
use crate::compile::ir::{Condition, Expr, Node, Slot, Test};
use crate::eval::Builtin;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Comparison, Form, Infix};
use crate::value::Type;

impl Lowerer<'_, '_> {
    pub(super) fn conditions<'w>(
        &mut self,
        written: impl IntoIterator<Item = &'w ast::Expr>,
    ) -> Vec<Condition> {
        let mut lowered = Vec::new();
        for condition in written {
            self.condition(condition, &mut lowered);
        }
        lowered
    }

    /// A rule's conditions, and its specificity.
    pub(super) fn own_conditions(&mut self, written: &[ast::Expr]) -> (Vec<Condition>, u32) {
        let mut lowered = Vec::new();
        let specificity = written.iter().map(|condition| self.condition(condition, &mut lowered)).sum();
        (lowered, specificity)
    }

    /// Appends what one written condition becomes, and returns what it adds to specificity.
    fn condition(&mut self, written: &ast::Expr, out: &mut Vec<Condition>) -> u32 {
        let span = written.span;
        let test = match &written.form {
            Form::Group(items) => return items.iter().map(|item| self.condition(item, out)).sum(),
            Form::Infix(Infix::And, a, b) => return self.condition(a, out) + self.condition(b, out),
            Form::BindFact(variable, call) => return 1 + self.pattern(call, Some(variable), out),
            Form::Call(call) => match self.callee(call) {
                Some(Callable::Kind(_)) => return 1 + self.pattern(call, None, out),
                Some(Callable::Query(query, owner)) => {
                    self.query(&query, owner, call, out);
                    return 1;
                }
                None if !super::builtins::names().any(|name| name == call.name.text) => {
                    self.unknown_name(&call.name, "fact, function or query");
                    self.bind_regardless(call);
                    return 1;
                }
                _ => self.plain_test(written),
            },
            Form::Let(shape, value) => {
                let (shape, value) = self.binding(shape, value);
                out.push(Condition { test: Test::Let(shape, value), span });
                return 0;
            }
            Form::Not(inner) => Test::Not(self.in_quantifier(|lowerer| lowerer.conditions([&**inner]))),
            Form::Exists(inner) => Test::Exists(self.in_quantifier(|lowerer| lowerer.conditions([&**inner]))),
            Form::Forall(each, goal) => Test::Not(self.in_quantifier(|lowerer| {
                let mut conditions = lowerer.conditions(each);
                conditions
                    .push(Condition { test: Test::Not(lowerer.conditions([&**goal])), span: goal.span });
                conditions
            })),
            Form::Infix(Infix::Or, ..) => self.alternatives(written),
            Form::Infix(Infix::Compare(op), a, b) => self.comparison(*op, a, b, span),
            Form::Infix(Infix::In, item, list) => self.membership(item, list, span),
            _ => self.plain_test(written),
        };
        out.push(Condition { test, span });
        1
    }

    fn plain_test(&mut self, written: &ast::Expr) -> Test {
        let test = self.expression(written, &Type::Any);
        if let Form::Word(word) = &written.form
            && self.resolver.model.callable(word, self.viewer).is_some()
        {
            let help = format!("write `{word}(...)`, with the `(` touching the name");
            return Test::IsTrue(self.reject(
                written.span,
                Diagnostic::error(format!("`{word}` alone is a symbol, not a condition")).with_help(help),
            ));
        }
        Test::IsTrue(self.check(test, &Type::Bool, "a condition"))
    }

    fn comparison(&mut self, op: Comparison, left: &ast::Expr, right: &ast::Expr, span: Span) -> Test {
        // A symbol or a fact is read in the light of the other side, so that side goes first.
        let needs_hint = |lowerer: &mut Self, side: &ast::Expr| {
            matches!(side.form, Form::Word(_) | Form::List(_)) || lowerer.is_full_pattern(side)
        };
        let (a, b) = if needs_hint(self, left) && !needs_hint(self, right) {
            let b = self.expression(right, &Type::Any);
            (self.beside(left, &b.ty), b)
        } else {
            let a = self.expression(left, &Type::Any);
            let b = self.beside(right, &a.ty);
            (a, b)
        };
        self.check_comparable(&a.ty, &b.ty, span);
        Test::Compare(op, a, b)
    }

    /// Lowers what is compared with a value of type `other`. Beside `any`, a full pattern is a fact.
    pub(super) fn beside(&mut self, written: &ast::Expr, other: &Type) -> Expr {
        let hint = match &written.form {
            Form::List(items)
                if other.item() == Type::Any && items.iter().any(|item| self.is_full_pattern(item)) =>
            {
                &Type::list_of(Type::Fact(None))
            }
            _ if *other == Type::Any && self.is_full_pattern(written) => &Type::Fact(None),
            _ => other,
        };
        self.expression(written, hint)
    }

    fn is_full_pattern(&mut self, written: &ast::Expr) -> bool {
        let Form::Call(call) = &written.form else { return false };
        let Some(Callable::Kind(kind)) = self.callee(call) else { return false };
        call.arguments.len() == self.resolver.model.kind(kind).fields.len()
            && call.arguments.iter().all(|argument| !matches!(argument.value.form, Form::Wildcard))
    }

    pub(super) fn check_comparable(&mut self, a: &Type, b: &Type, span: Span) {
        if !a.overlaps(b) {
            self.error(
                span,
                format!("this compares {} with {}, which can never be equal", a.described(), b.described()),
            );
        }
    }

    fn membership(&mut self, item: &ast::Expr, list: &ast::Expr, span: Span) -> Test {
        let any_list = Type::list_of(Type::Any);
        if self.is_open(item) {
            let source = self.checked(list, &any_list, "what follows `in`");
            let shape = self.shape(item, &source.ty.item());
            return Test::Each { shape, source, place: self.hidden_slot(span, Type::Int) };
        }
        let (item, list) = if matches!(item.form, Form::Word(_)) || self.is_full_pattern(item) {
            let list = self.expression(list, &any_list);
            (self.beside(item, &list.ty.item()), list)
        } else {
            let item = self.expression(item, &Type::Any);
            let list = self.beside(list, &Type::list_of(item.ty.clone()));
            (item, list)
        };
        let list = self.check(list, &any_list, "what follows `in`");
        self.check_comparable(&item.ty, &list.ty.item(), span);
        Test::IsTrue(match list.node {
            Node::Builtin(Builtin::Range, ends) => {
                self.builtin(Builtin::InRange, std::iter::once(item).chain(ends).collect(), Type::Bool, span)
            }
            _ => self.builtin(Builtin::InList, vec![item, list], Type::Bool, span),
        })
    }

    fn alternatives(&mut self, written: &ast::Expr) -> Test {
        let mut branches = Vec::new();
        // Every variable that any branch binds: its type so far, and in how many branches.
        let mut seen: Vec<(String, Slot, Type, usize)> = Vec::new();
        for branch in split_or(written) {
            let shared = seen
                .iter()
                .map(|(name, slot, ..)| (name.clone(), *slot))
                .chain(self.scope.shared.clone())
                .collect();
            let (conditions, variables) = self.scoped(shared, |lowerer| lowerer.conditions([branch]));
            for (name, slot) in variables {
                let ty = self.slots[slot.index()].ty.clone();
                match seen.iter_mut().find(|(known, ..)| *known == name) {
                    Some((_, _, joined, count)) => (*joined, *count) = (joined.join(&ty), *count + 1),
                    None => seen.push((name, slot, ty, 1)),
                }
            }
            branches.push(conditions);
        }
        let mut outputs = Vec::new();
        for (name, slot, ty, count) in seen {
            if count < branches.len() {
                self.end_variables(vec![(name, slot)]);
                continue;
            }
            self.export_slot(slot);
            self.slots[slot.index()].ty = ty;
            self.name_slot(&name, self.slots[slot.index()].span, slot);
            outputs.push(slot);
        }
        Test::Distinct { branches, outputs }
    }

    /// An `or` or a query hands on values, not rows.
    pub(super) fn export_slot(&mut self, slot: Slot) {
        let info = &mut self.slots[slot.index()];
        info.row = None;
        info.is_read = true;
    }
}

fn split_or(written: &ast::Expr) -> Vec<&ast::Expr> {
    let Form::Infix(Infix::Or, left, right) = &written.form else { return vec![written] };
    let mut branches = split_or(left);
    branches.push(right);
    branches
}
