//! Binds and reads variables.

use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::compile::ir::{Slot, SlotInfo};
use crate::source::{Diagnostic, Span, closest};
use crate::value::Type;

impl Lowerer<'_, '_> {
    /// A new slot that has no name.
    pub(super) fn hidden_slot(&mut self, span: Span, ty: Type) -> Slot {
        self.slots.push(SlotInfo { name: String::new(), span, ty, row: None, is_read: false });
        Slot::new(self.slots.len() - 1)
    }

    /// Brings a new variable into scope.
    pub(super) fn bind(&mut self, name: &str, span: Span, ty: Type) -> Slot {
        let slot = match self.scope.find_shared(name) {
            Some(slot) => {
                let info = &mut self.slots[slot.index()];
                info.ty = ty;
                info.row = None;
                slot
            }
            None => self.hidden_slot(span, ty),
        };
        self.name_slot(name, span, slot);
        slot
    }

    /// Brings a slot into scope. Reusing the name of a variable that has ended above is an error.
    pub(super) fn name_slot(&mut self, name: &str, span: Span, slot: Slot) {
        if let Some(first) = self.scope.find_ended_above(name, span) {
            let help =
                "bind it above that place if it is the same variable, or else give one of them another name";
            let diagnostic = self.out_of_scope(name, first).with_help(help);
            self.report(span, diagnostic);
        }
        name.clone_into(&mut self.slots[slot.index()].name);
        self.resolver.note_type(span, &self.slots[slot.index()].ty);
        self.scope.insert(name, slot);
    }

    /// Finds a variable's slot, and marks it as read. `None` means that an error was reported.
    pub(super) fn read_variable(&mut self, name: &str, span: Span) -> Option<Slot> {
        if let Some(slot) = self.scope.find(name) {
            self.slots[slot.index()].is_read = true;
            self.resolver.note_type(span, &self.slots[slot.index()].ty);
            return Some(slot);
        }
        if let Some(&(_, argument)) = self.scope.outputs.iter().find(|(known, _)| known == name) {
            self.report_unbound_output(name, argument);
            return None;
        }
        let diagnostic = match self.scope.find_ended(name) {
            Some(first) => self.out_of_scope(name, first),
            None => self.unbound(name),
        };
        self.report(span, diagnostic);
        None
    }

    fn unbound(&self, name: &str) -> Diagnostic {
        // The `?` is left out of the comparison, since it would make all short names look alike.
        let known = self.scope.names().filter_map(|known| known.strip_prefix('?'));
        let error = Diagnostic::error(format!("`{name}` is not bound here"));
        match closest(&name[1..], known) {
            Some(meant) => error.correcting(name, &format!("?{meant}")),
            None => error.with_help("a variable is bound by a pattern, a `let` or an `in` above it"),
        }
    }

    fn out_of_scope(&self, name: &str, first: Span) -> Diagnostic {
        let message = format!(
            "`{name}` was bound inside a `not`, `exists`, `forall`, aggregate or branch of `or`, and stays there"
        );
        Diagnostic::error(message).related(self.resolver.model.sources.locate(first), "first bound here")
    }

    /// Lowers a block or a branch of an `if`. The names of its variables are free again afterwards.
    pub(super) fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.enter(Vec::new());
        let lowered = lower(self);
        self.scope.leave(outer);
        lowered
    }

    /// Lowers the inside of a `not`, `exists`, `forall` or aggregate. The names of its variables may not be
    /// bound again below it, since that is more likely a mistake than meant.
    pub(super) fn in_quantifier<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.enter(Vec::new());
        let lowered = lower(self);
        for binding in self.scope.leave(outer) {
            self.end_variable(binding);
        }
        lowered
    }

    pub(super) fn end_variable(&mut self, Binding { name, slot }: Binding) {
        self.scope.mark_ended(name, self.slots[slot.index()].span);
    }

    /// Makes a slot an output of an `or` or of a query. An output holds a value, and never a matched row.
    pub(super) fn export_slot(&mut self, slot: Slot) {
        let info = &mut self.slots[slot.index()];
        info.row = None;
        info.is_read = true;
    }
}
