//! Lowers `do`.
//!
//! An action is lowered again for each rule that runs it, as part of that rule. So it may do just what the rule may,
//! and every analysis of the rule sees it. A `do` is inlined unless it recurses, or the rule has grown large. It then
//! calls a copy of the action, which all such calls in the rule share.

use std::sync::Arc;

use super::lowerer::Lowerer;
use crate::compile::Owner;
use crate::compile::ir::{Action, ActionBody, ActionCall, Effect, Expr, Shape, Slot};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Call, Form, NamedAction};
use crate::value::{KindId, Type};

/// A chain of actions that each run the next twice would double the size of a rule at each step.
const MAX_INLINED_SIZE: usize = 3_000;
const MAX_SIZE: usize = 200_000;
/// Later passes recurse over the blocks.
const MAX_DEPTH: usize = 400;

enum Argument {
    /// The variable of a `?f <- pattern`, and its row. The action can follow the fact through changes, as the rule can.
    Matched {
        fact: Slot,
        kind: KindId,
        row: Slot,
    },
    Value(Expr),
}

impl Lowerer<'_, '_> {
    /// Lowers an action by itself, to report its errors.
    pub fn check_action(&mut self, declared: &NamedAction) {
        let mut parameters = Vec::new();
        for parameter in &declared.parameters {
            let ty = self.resolver.annotation(parameter.annotation.as_ref(), self.viewer);
            parameters.push(self.hidden_slot(parameter.name.span, ty));
        }
        self.action_body(declared, &parameters, 0, None);
    }

    /// Appends what a `do` becomes. `None` means that an error was reported.
    pub(super) fn do_action(&mut self, call: &Call, span: Span, out: &mut Vec<Action>) -> Option<()> {
        let declared = self.named_action(call)?;
        let arguments = self.action_arguments(&declared, call)?;
        let calls = &self.action_calls;
        if calls.depth > MAX_DEPTH || calls.size > MAX_SIZE {
            let outermost = calls.outermost.unwrap_or(span);
            let message = "too many actions are run within each other here";
            self.resolver.report(outermost, Diagnostic::fixed_limit(message));
            return None;
        }
        if calls.open.contains(&declared.name.span) || calls.size > MAX_INLINED_SIZE {
            out.push(Action { effect: self.call_action(&declared, arguments, span), span });
            return Some(());
        }
        let first_slot = self.slots.len();
        let mut parameters = Vec::new();
        for (argument, parameter) in arguments.into_iter().zip(&declared.parameters) {
            parameters.push(match argument {
                Argument::Matched { fact, .. } => fact,
                Argument::Value(value) => {
                    let slot = self.parameter_slot(parameter);
                    out.push(Action { effect: Effect::Let(Shape::Bind(slot), value), span });
                    slot
                }
            });
        }
        let body = self.action_body(&declared, &parameters, first_slot, Some(span));
        out.push(Action { effect: Effect::Inlined(body), span });
        Some(())
    }

    fn named_action(&mut self, call: &Call) -> Option<Arc<NamedAction>> {
        let name = &call.name.text;
        let model = &self.resolver.model;
        let diagnostic = match model.action(name, self.viewer) {
            Some(declared) if call.over.is_none() => return Some(Arc::clone(declared)),
            Some(_) => Diagnostic::error("`do` takes no `for`")
                .with_help(format!("write `for ... {{ do {name}(...) }}`")),
            None if model.action(name, Owner::Base).is_some() => {
                Diagnostic::error(format!("`{name}` is an action of the game, so a policy cannot run it"))
                    .with_help("to try a move, use `after`; a policy can declare actions of its own")
            }
            None if model.kind_named(name, self.viewer).is_some() => {
                Diagnostic::error(format!("`{name}` is a kind of fact, not an action"))
                    .with_help(format!("write `assert {name}(...)`"))
            }
            None if model.callable(name, self.viewer).is_some() => Diagnostic::error(format!(
                "`{name}` is not an action"
            ))
            .with_help("`do` runs what is declared with `action`; a host action is called without `do`"),
            None => {
                let known = model.visible(self.viewer).take(1).flat_map(|names| names.actions.keys());
                Diagnostic::error(format!("there is no action `{name}`"))
                    .with_help(format!("an action is declared like this: `action {name}(?x) {{ print ?x }}`"))
                    .suggesting(name, known.map(String::as_str))
            }
        };
        self.report(call.name.span, diagnostic);
        None
    }

    fn action_arguments(&mut self, declared: &NamedAction, call: &Call) -> Option<Vec<Argument>> {
        let names: Vec<&str> =
            declared.parameters.iter().map(|parameter| &parameter.name.text[1..]).collect();
        let mut arguments = Vec::new();
        for (written, parameter) in self.all_arguments(call, &names)?.into_iter().zip(&declared.parameters) {
            let ty = self.resolver.annotation(parameter.annotation.as_ref(), self.viewer);
            if let Form::Variable(name) = &written.form
                && let Some(fact) = self.scope.find(name)
                && let Some((kind, row)) = self.slots[fact.index()].row
                && ty.overlaps(&Type::Fact(None))
            {
                self.slots[fact.index()].is_read = true;
                arguments.push(Argument::Matched { fact, kind, row });
                continue;
            }
            let value = self.comparand(written, &ty);
            let target = format!("`{}` of `{}`", parameter.name.text, declared.name.text);
            arguments.push(Argument::Value(self.convert(value, &ty, &target)));
        }
        Some(arguments)
    }

    /// It has the declared type and not the argument's, so that the body means the same for every caller.
    fn parameter_slot(&mut self, parameter: &ast::Field) -> Slot {
        let ty = self.resolver.annotation(parameter.annotation.as_ref(), self.viewer);
        let slot = self.hidden_slot(parameter.name.span, ty);
        self.slots[slot.index()].name.clone_from(&parameter.name.text);
        slot
    }

    fn call_action(&mut self, declared: &NamedAction, arguments: Vec<Argument>, span: Span) -> Effect {
        let mut values = Vec::new();
        let mut rows = Vec::new();
        let mut kinds = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Matched { fact, kind, row } => {
                    values.push(self.slot_value(fact, span));
                    rows.push(self.slot_value(row, span));
                    kinds.push(Some(kind));
                }
                Argument::Value(value) => {
                    values.push(value);
                    kinds.push(None);
                }
            }
        }
        values.append(&mut rows);
        let signature = (declared.name.span, kinds);
        let known = self.action_calls.callees.get(&signature).copied();
        let (callee, first_slot) =
            known.unwrap_or((self.action_calls.callees.len(), Slot::new(self.slots.len())));
        let mut body = None;
        if known.is_none() {
            let parameters = self.callee_slots(declared, &signature.1);
            self.action_calls.callees.insert(signature, (callee, first_slot));
            body = Some(self.action_body(declared, &parameters, first_slot.index(), Some(span)));
        }
        let arguments = (first_slot.index()..).map(Slot::new).zip(values).collect();
        Effect::Call(ActionCall { callee, arguments, body })
    }

    /// Adds a slot for each parameter, and then one for the row of each that is a matched fact. Returns the former.
    fn callee_slots(&mut self, declared: &NamedAction, kinds: &[Option<KindId>]) -> Vec<Slot> {
        let parameters: Vec<Slot> =
            declared.parameters.iter().map(|parameter| self.parameter_slot(parameter)).collect();
        for (slot, &kind) in parameters.iter().zip(kinds) {
            let Some(kind) = kind else { continue };
            let row = self.hidden_slot(declared.name.span, Type::Int);
            let info = &mut self.slots[slot.index()];
            info.ty = Type::Fact(Some(kind));
            info.row = Some((kind, row));
        }
        parameters
    }

    /// Lowers the body in a scope that has only its parameters.
    fn action_body(
        &mut self,
        declared: &NamedAction,
        slots: &[Slot],
        first_slot: usize,
        call: Option<Span>,
    ) -> Box<ActionBody> {
        self.resolver.lowered_actions.insert(declared.name.span);
        let outer_scope = std::mem::take(&mut self.scope);
        let mut parameters = Vec::new();
        for (parameter, &slot) in declared.parameters.iter().zip(slots) {
            self.scope.insert(&parameter.name.text, slot);
            parameters.push((parameter.name.text.clone(), slot));
        }
        let outer_call = self.action_calls.outermost;
        self.action_calls.outermost = outer_call.or(call);
        self.action_calls.open.push(declared.name.span);
        let actions = self.actions(&declared.body);
        self.action_calls.open.pop();
        self.action_calls.outermost = outer_call;
        self.scope = outer_scope;
        let slots = first_slot..self.slots.len();
        Box::new(ActionBody { name: declared.name.text.clone(), parameters, slots, actions })
    }
}
