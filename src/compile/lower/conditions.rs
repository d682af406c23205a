//! Lowers lists of conditions.

use super::builtins::{is_builtin, is_text_function};
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::compile::Callable;
use crate::compile::ir::{Condition, Expr, Node, Test};
use crate::eval::Builtin;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Comparison, Form, Infix};
use crate::value::Type;

/// A variable that some branch of an `or` binds.
struct BranchVariable {
    binding: Binding,
    /// The join of its types in the branches so far.
    ty: Type,
    /// How many of those branches bind it.
    branches: usize,
}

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
        let specificity = self.conjunction(written, &mut lowered);
        (lowered, specificity)
    }

    /// Appends the lowered conditions to `out`, and returns their specificity.
    fn conjunction(&mut self, written: &[ast::Expr], out: &mut Vec<Condition>) -> u32 {
        let mut specificity = 0;
        for condition in written {
            specificity += self.condition(condition, out);
        }
        specificity
    }

    /// Appends what one written condition becomes, and returns what it adds to specificity.
    fn condition(&mut self, written: &ast::Expr, out: &mut Vec<Condition>) -> u32 {
        let span = written.span;
        let test = match &written.form {
            Form::Group(items) => return self.conjunction(items, out),
            Form::Infix(Infix::And, a, b) => return self.condition(a, out) + self.condition(b, out),
            Form::BindFact(variable, call) => return 1 + self.pattern(call, Some(variable), out),
            Form::Call(call) => match self.callee(call) {
                Some(Callable::Kind(_)) => return 1 + self.pattern(call, None, out),
                Some(Callable::Query(query, owner)) => {
                    self.query(&query, owner, call, out);
                    return 1;
                }
                None if !is_builtin(&call.name.text) || self.is_meant_as_pattern(call) => {
                    self.unknown_name(&call.name, "fact, function or query");
                    self.bind_after_error(call);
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
                let counterexample = Test::Not(lowerer.conditions([&**goal]));
                conditions.push(Condition { test: counterexample, span: goal.span });
                conditions
            })),
            Form::Infix(Infix::Or, ..) => self.disjunction(written),
            Form::Infix(Infix::Compare(op), a, b) => self.comparison(*op, a, b, span),
            Form::Infix(Infix::In, item, list) => self.membership(item, list, span),
            _ => self.plain_test(written),
        };
        out.push(Condition { test, span });
        1
    }

    /// Whether a call such as `number(?new)` is a pattern whose kind has not been declared.
    fn is_meant_as_pattern(&self, call: &ast::Call) -> bool {
        is_text_function(&call.name.text)
            && call.arguments.iter().all(|argument| self.is_open(&argument.value))
    }

    fn plain_test(&mut self, written: &ast::Expr) -> Test {
        let test = self.expression(written, &Type::Any);
        if let Form::Word(word) = &written.form
            && self.resolver.model.callable(word, self.viewer).is_some()
        {
            let help = format!("write `{word}(...)`, with the `(` touching the name");
            let diagnostic =
                Diagnostic::error(format!("`{word}` alone is a symbol, not a condition")).with_help(help);
            return Test::IsTrue(self.reject(written.span, diagnostic));
        }
        Test::IsTrue(self.check(test, &Type::Bool, "a condition"))
    }

    fn comparison(&mut self, op: Comparison, left: &ast::Expr, right: &ast::Expr, span: Span) -> Test {
        let a;
        let b;
        if self.needs_hint(left) && !self.needs_hint(right) {
            b = self.expression(right, &Type::Any);
            a = self.comparand(left, &b.ty);
        } else {
            a = self.expression(left, &Type::Any);
            b = self.comparand(right, &a.ty);
        }
        self.check_comparable(&a.ty, &b.ty, span);
        Test::Compare(op, a, b)
    }

    /// Whether one side of a comparison depends on the other's type, so that the other is lowered first.
    fn needs_hint(&mut self, side: &ast::Expr) -> bool {
        matches!(side.form, Form::Word(_) | Form::List(_)) || self.is_full_pattern(side)
    }

    /// Lowers an expression that is compared with a value of type `other`.
    /// If that type is `any`, a full pattern means the fact, and not a test for it.
    pub(super) fn comparand(&mut self, written: &ast::Expr, other: &Type) -> Expr {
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

    /// Whether this is `kind(...)` with every field given and no `_`.
    pub(super) fn is_full_pattern(&mut self, written: &ast::Expr) -> bool {
        let Form::Call(call) = &written.form else { return false };
        let Some(Callable::Kind(kind)) = self.callee(call) else { return false };
        call.arguments.len() == self.resolver.model.kind(kind).fields.len()
            && call.arguments.iter().all(|argument| !matches!(argument.value.form, Form::Wildcard))
    }

    pub(super) fn check_comparable(&mut self, a: &Type, b: &Type, span: Span) {
        if !a.overlaps(b) {
            let message =
                format!("this compares {} with {}, which can never be equal", a.described(), b.described());
            self.error(span, message);
        }
    }

    /// `item in list`: a loop if `item` has a `_` or a new variable, and otherwise a test.
    fn membership(&mut self, written_item: &ast::Expr, written_list: &ast::Expr, span: Span) -> Test {
        let any_list = Type::list_of(Type::Any);
        if self.is_open(written_item) {
            let source = self.checked(written_list, &any_list, "what follows `in`");
            let shape = self.shape(written_item, &source.ty.item());
            return Test::Each { shape, source, place: self.hidden_slot(span, Type::Int) };
        }
        let item;
        let list;
        if matches!(written_item.form, Form::Word(_))
            || self.is_full_pattern(written_item)
            || self.has_open_fact(written_item)
        {
            list = self.expression(written_list, &any_list);
            if self.takes_fact_apart(written_item, &list.ty.item()) {
                let source = self.check(list, &any_list, "what follows `in`");
                let shape = self.shape(written_item, &source.ty.item());
                return Test::Each { shape, source, place: self.hidden_slot(span, Type::Int) };
            }
            item = self.comparand(written_item, &list.ty.item());
        } else {
            item = self.expression(written_item, &Type::Any);
            list = self.comparand(written_list, &Type::list_of(item.ty.clone()));
        }
        let list = self.check(list, &any_list, "what follows `in`");
        self.check_comparable(&item.ty, &list.ty.item(), span);
        let test = match list.node {
            Node::Builtin(Builtin::Range, mut args) => {
                args.insert(0, item);
                self.builtin(Builtin::InRange, args, Type::Bool, span)
            }
            _ => self.builtin(Builtin::InList, vec![item, list], Type::Bool, span),
        };
        Test::IsTrue(test)
    }

    /// An `or`. Its outputs are the variables that every branch binds, and the others end with it.
    fn disjunction(&mut self, written: &ast::Expr) -> Test {
        let mut branches = Vec::new();
        let mut variables: Vec<BranchVariable> = Vec::new();
        for branch in split_or(written) {
            let mut shared: Vec<Binding> = variables.iter().map(|known| known.binding.clone()).collect();
            shared.extend_from_slice(&self.scope.shared);
            let outer = self.scope.enter(shared);
            branches.push(self.conditions([branch]));
            for binding in self.scope.leave(outer) {
                let ty = self.slots[binding.slot.index()].ty.clone();
                match variables.iter_mut().find(|known| known.binding.name == binding.name) {
                    Some(known) => {
                        known.ty = known.ty.join(&ty);
                        known.branches += 1;
                    }
                    None => variables.push(BranchVariable { binding, ty, branches: 1 }),
                }
            }
        }
        let mut outputs = Vec::new();
        for variable in variables {
            if variable.branches < branches.len() {
                self.end_variable(variable.binding);
                continue;
            }
            let Binding { name, slot } = variable.binding;
            self.export_slot(slot);
            self.slots[slot.index()].ty = variable.ty;
            self.name_slot(&name, self.slots[slot.index()].span, slot);
            outputs.push(slot);
        }
        Test::Distinct { branches, outputs }
    }
}

fn split_or(written: &ast::Expr) -> Vec<&ast::Expr> {
    let Form::Infix(Infix::Or, left, right) = &written.form else { return vec![written] };
    let mut branches = split_or(left);
    branches.push(right);
    branches
}
