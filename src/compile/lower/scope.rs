//! Which variables are bound where.

use super::Lowerer;
use crate::compile::ir::{Slot, SlotInfo};
use crate::source::{Diagnostic, Span, did_you_mean};
use crate::value::{Type, Word};

#[derive(Default)]
pub(super) struct Scope {
    bound: Vec<(String, Slot)>,
    /// Variables whose `not`, aggregate or branch has ended, with where they were bound.
    ended: Vec<(String, Span)>,
    /// The first of `ended` that belongs to the innermost level.
    level_start: usize,
    depth: usize,
    /// What earlier branches of the `or` at hand bound. A later branch shares their slots.
    pub shared: Vec<(String, Slot)>,
    /// In a query: its parameters that the caller gave, and those that it left open.
    pub given: Vec<Slot>,
    pub open: Vec<(String, Span)>,
    /// In a query: the symbols that the caller wrote as arguments.
    pub symbols: Vec<(Slot, Word, Span)>,
}

impl Scope {
    pub fn find(&self, name: &str) -> Option<Slot> {
        self.bound.iter().rfind(|(known, _)| known == name).map(|&(_, slot)| slot)
    }

    /// Whether the text at hand is in no branch, negation or block.
    pub fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    pub fn slots(&self) -> Vec<Slot> {
        self.bound.iter().map(|&(_, slot)| slot).collect()
    }

    pub fn alias(&mut self, name: &str, slot: Slot) {
        self.bound.push((name.to_owned(), slot));
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn hidden_slot(&mut self, span: Span, ty: Type) -> Slot {
        self.slots.push(SlotInfo { name: String::new(), span, ty, row: None, is_read: false });
        Slot::new(self.slots.len() - 1)
    }

    pub(super) fn bind(&mut self, name: &str, span: Span, ty: Type) -> Slot {
        let slot = match self.scope.shared.iter().find(|(known, _)| known == name) {
            Some(&(_, slot)) => {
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

    /// Brings a slot into scope, unless the name was used above for a variable that has ended.
    pub(super) fn name_slot(&mut self, name: &str, span: Span, slot: Slot) {
        let is_above = |(known, at): &&(String, Span)| known == name && at.start < span.start;
        if let Some(&(_, first)) = self.scope.ended[self.scope.level_start..].iter().find(is_above) {
            let help =
                "bind it above that place if it is the same variable, or else give one of them another name";
            let diagnostic = self.has_ended(name, first).with_help(help);
            self.report(span, diagnostic);
        }
        name.clone_into(&mut self.slots[slot.index()].name);
        self.scope.alias(name, slot);
    }

    pub(super) fn read_variable(&mut self, name: &str, span: Span) -> Option<Slot> {
        if let Some(slot) = self.scope.find(name) {
            self.slots[slot.index()].is_read = true;
            return Some(slot);
        }
        if let Some(&(_, argument)) = self.scope.open.iter().find(|(known, _)| known == name) {
            self.must_be_given(name, argument);
            return None;
        }
        let diagnostic = match self.scope.ended.iter().rfind(|(known, _)| known == name) {
            Some(&(_, first)) => self.has_ended(name, first),
            None => Diagnostic::error(format!("`{name}` is not bound here"))
                .with_help("a variable is bound by a pattern, a `let` or an `in` above it")
                .maybe_help(
                    did_you_mean(
                        &name[1..],
                        self.scope.bound.iter().filter_map(|(known, _)| known.strip_prefix('?')),
                    )
                    .map(|help| help.replacen('`', "`?", 1)),
                ),
        };
        self.report(span, diagnostic);
        None
    }

    fn has_ended(&self, name: &str, first: Span) -> Diagnostic {
        Diagnostic::error(format!("`{name}` was bound inside a `not`, `exists`, `forall`, aggregate or branch of `or`, and stays there"))
            .related(self.resolver.model.sources.locate(first), "first bound here")
    }

    /// Lowers something whose variables end with it, and returns them too.
    pub(super) fn scoped<T>(
        &mut self,
        shared: Vec<(String, Slot)>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<(String, Slot)>) {
        let bound = self.scope.bound.len();
        let outer_start = self.scope.level_start;
        let outer_shared = std::mem::replace(&mut self.scope.shared, shared);
        self.scope.level_start = self.scope.ended.len();
        self.scope.depth += 1;
        let lowered = lower(self);
        self.scope.depth -= 1;
        self.scope.ended.truncate(self.scope.level_start);
        self.scope.level_start = outer_start;
        self.scope.shared = outer_shared;
        (lowered, self.scope.bound.split_off(bound))
    }

    /// For a block or an `if`: its variables' names are free again afterwards.
    pub(super) fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(Vec::new(), lower).0
    }

    /// For `not` and its kin: using a name again below is more likely a slip than meant.
    pub(super) fn in_quantifier<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (lowered, variables) = self.scoped(Vec::new(), lower);
        self.end_variables(variables);
        lowered
    }

    pub(super) fn end_variables(&mut self, variables: Vec<(String, Slot)>) {
        self.scope
            .ended
            .extend(variables.into_iter().map(|(name, slot)| (name, self.slots[slot.index()].span)));
    }
}
