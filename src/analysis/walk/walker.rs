//! The state of the walk, and the looking up of one name.

use rustc_hash::FxHashMap;

use crate::analysis::cursor::{Cursor, MARKER, Wanted};
use crate::analysis::index::{Definition, DefinitionId, Index, Namespace, Sort};
use crate::compile::Owner;
use crate::load::Partial;
use crate::source::Span;
use crate::syntax::ast::{Expr, Form, Name};
use crate::value::Type;

pub(super) struct Walker<'a> {
    pub partial: &'a Partial,
    pub index: Index,
    pub viewer: Owner,
    /// False in the rules of a policy for any game, and in a test for another game than the one that was loaded.
    pub sees_game: bool,
    /// The variables in scope, innermost last.
    pub scope: Vec<DefinitionId>,
    /// Inside an `or`: what its earlier branches bound. A later branch that binds the same name means the same variable.
    pub shared: Vec<DefinitionId>,
    /// The kind of fact of each variable that a `<-` binds.
    pub matched_kinds: FxHashMap<DefinitionId, DefinitionId>,
    pub cursor: Option<Cursor>,
}

impl<'a> Walker<'a> {
    pub fn new(partial: &'a Partial, index: Index) -> Self {
        Self {
            partial,
            index,
            viewer: Owner::Base,
            sees_game: true,
            scope: Vec::new(),
            shared: Vec::new(),
            matched_kinds: FxHashMap::default(),
            cursor: None,
        }
    }

    /// The variables that `walk` binds end with it.
    pub fn in_scope(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer_count = self.scope.len();
        let outer_shared = std::mem::take(&mut self.shared);
        walk(self);
        self.scope.truncate(outer_count);
        self.shared = outer_shared;
    }

    /// Whether a name is the marker. If so, this notes what is wanted there, unless an outer construct has said.
    pub fn is_cursor(&mut self, name: &str, span: Span, wanted: impl FnOnce(&Self) -> Wanted) -> bool {
        if !name.ends_with(MARKER) {
            return false;
        }
        if self.cursor.is_none() {
            let variables = self.scope.clone();
            let wanted = wanted(self);
            self.cursor = Some(Cursor {
                span,
                viewer: self.viewer,
                sees_game: self.sees_game,
                wanted,
                variables,
                labels: Wanted::Nothing,
            });
        }
        true
    }

    /// Notes a use of a name, which is looked up in each namespace in turn.
    pub fn name(&mut self, name: &Name, namespaces: &[Namespace], wanted: Wanted) -> Option<DefinitionId> {
        if self.is_cursor(&name.text, name.span, |_| wanted) {
            return None;
        }
        let mut found =
            namespaces.iter().filter_map(|&namespace| self.index.find(namespace, &name.text, self.viewer));
        let id = found.find(|&id| self.sees_game || !self.index[id].is_declared_by_game())?;
        self.index.note_use(name.span, id);
        Some(id)
    }

    /// A bare word is a symbol if it is in none of the namespaces.
    pub fn word(&mut self, word: &str, span: Span, namespaces: &[Namespace], wanted: Wanted) {
        let name = Name { text: word.to_owned(), span };
        if self.name(&name, namespaces, wanted).is_none() && !word.ends_with(MARKER) {
            let symbol =
                self.index.enter(Namespace::Symbol, Definition::new(Sort::Symbol, word, Owner::Base));
            self.index.note_use(span, symbol);
        }
    }

    /// A variable that is not in scope is bound here.
    pub fn variable(&mut self, name: &str, span: Span) -> Option<DefinitionId> {
        if self.is_cursor(name, span, |_| Wanted::Expression) {
            return None;
        }
        if let Some(known) = self.find_variable(&self.scope, name) {
            self.index.note_use(span, known);
            return Some(known);
        }
        let shared = self.find_variable(&self.shared, name);
        let id = shared.unwrap_or_else(|| self.index.add(Definition::new(Sort::Variable, name, self.viewer)));
        self.index.note_declaration(span, id);
        self.scope.push(id);
        Some(id)
    }

    fn find_variable(&self, variables: &[DefinitionId], name: &str) -> Option<DefinitionId> {
        variables.iter().copied().rfind(|&variable| self.index[variable].name == name)
    }

    /// Notes a use of one of the fields or parameters of `whole`.
    pub fn part(&mut self, whole: DefinitionId, name: &Name) {
        if !self.is_cursor(&name.text, name.span, |walker| walker.fields_of(Some(whole)))
            && let Some(part) = self.index.part(whole, &name.text)
        {
            self.index.note_use(name.span, part);
        }
    }

    /// If the kind of fact is not known, the name may still be that of only one kind's field.
    pub fn field(&mut self, kind: Option<DefinitionId>, name: &Name) {
        if let Some(kind) = kind {
            return self.part(kind, name);
        }
        if self.is_cursor(&name.text, name.span, |walker| walker.fields_of(None)) {
            return;
        }
        let mut fields = self.index.all_fields(self.viewer);
        fields.retain(|&field| self.index[field].bare_name() == name.text);
        match fields[..] {
            [] => {}
            [only] => self.index.note_use(name.span, only),
            _ => self.index.ambiguous_fields.push(name.clone()),
        }
    }

    pub fn fields_of(&self, kind: Option<DefinitionId>) -> Wanted {
        match kind {
            Some(kind) => Wanted::Parts(self.index[kind].parts.clone()),
            None => Wanted::Parts(self.index.all_fields(self.viewer)),
        }
    }

    /// The kind of fact that an expression gives, if that is known.
    pub fn kind_of(&self, fact: &Expr) -> Option<DefinitionId> {
        let resolution = &self.partial.resolution;
        match (resolution.types.get(&fact.span), &fact.form) {
            (Some(&Type::Fact(Some(kind))), _) => {
                let kind = resolution.model.kind(kind);
                match kind.span {
                    Some(span) => self.index.declared_at(span),
                    None => self.index.find(Namespace::Callable, &kind.name, self.viewer),
                }
            }
            (None, Form::Variable(name)) => {
                self.matched_kinds.get(&self.find_variable(&self.scope, name)?).copied()
            }
            _ => None,
        }
    }
}
