//! Every definition of a name, and every place where one occurs.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::compile::Owner;
use crate::source::Span;
use crate::syntax::ast::Name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DefinitionId(usize);

/// What a name stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Fact,
    Move,
    Function,
    Query,
    Action,
    Rule,
    Module,
    Constant,
    /// A `param`. A function's parameter is a variable.
    Parameter,
    Enum,
    Symbol,
    Field,
    Variable,
    BuiltIn,
    Type,
}

/// Two names that are spelt alike mean the same only if they are in the same namespace.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    /// Kinds of fact, moves, functions and queries.
    Callable,
    /// Constants, parameters and enums.
    Constant,
    Action,
    Rule,
    /// A module is named by a symbol.
    Symbol,
    BuiltIn,
    Type,
}

pub(super) struct Definition {
    pub sort: Sort,
    /// A variable's includes its `?`.
    pub name: String,
    pub owner: Owner,
    /// Where the name is first declared. `None` for what is built in, and for a symbol that is only used.
    pub span: Option<Span>,
    /// The whole of that declaration.
    pub declaration: Option<Span>,
    pub doc: String,
    /// Its fields, parameters or members.
    pub parts: Vec<DefinitionId>,
    /// What it is a field, a parameter or a member of.
    pub whole: Option<DefinitionId>,
}

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub span: Span,
    pub definition: DefinitionId,
    pub is_declaration: bool,
}

#[derive(Default)]
pub(super) struct Index {
    definitions: Vec<Definition>,
    /// The game's or the program's names, then the policy's.
    scopes: [IndexMap<(Namespace, String), DefinitionId, FxBuildHasher>; 2],
    declared_at: FxHashMap<Span, DefinitionId>,
    /// Sorted by span, once the index is built.
    pub occurrences: Vec<Occurrence>,
    /// Each `.field` whose kind of fact is known only when it runs, and could be one of several.
    pub ambiguous_fields: Vec<Name>,
}

impl Sort {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Fact => "fact",
            Self::Move => "move",
            Self::Function => "fn",
            Self::Query => "query",
            Self::Action => "action",
            Self::Rule => "rule",
            Self::Module => "module",
            Self::Constant => "const",
            Self::Parameter => "param",
            Self::Enum => "enum",
            Self::Symbol => "symbol",
            Self::Field => "field",
            Self::Variable => "variable",
            Self::BuiltIn => "built-in",
            Self::Type => "type",
        }
    }
}

impl Definition {
    pub fn new(sort: Sort, name: &str, owner: Owner) -> Self {
        Self {
            sort,
            name: name.to_owned(),
            owner,
            span: None,
            declaration: None,
            doc: String::new(),
            parts: Vec::new(),
            whole: None,
        }
    }

    /// Only for the index of a policy. A symbol belongs to no file.
    pub fn is_declared_by_game(&self) -> bool {
        self.owner == Owner::Base && self.span.is_some() && self.sort != Sort::Symbol
    }

    /// Whether it is a variable that no label can name, and so occurs in one declaration only.
    pub fn is_local(&self) -> bool {
        self.sort == Sort::Variable && self.whole.is_none()
    }

    /// As a label writes it: a parameter's name without its `?`.
    pub fn bare_name(&self) -> &str {
        self.name.trim_start_matches('?')
    }
}

impl std::ops::Index<DefinitionId> for Index {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }
}

impl std::ops::IndexMut<DefinitionId> for Index {
    fn index_mut(&mut self, id: DefinitionId) -> &mut Definition {
        &mut self.definitions[id.0]
    }
}

impl Index {
    /// Adds a definition that is in no namespace.
    pub fn add(&mut self, definition: Definition) -> DefinitionId {
        self.definitions.push(definition);
        DefinitionId(self.definitions.len() - 1)
    }

    /// Gives the definition of that name which its owner has already, or else adds this one.
    pub fn enter(&mut self, namespace: Namespace, definition: Definition) -> DefinitionId {
        let key = (namespace, definition.name.clone());
        let scope = definition.owner as usize;
        if let Some(&known) = self.scopes[scope].get(&key) {
            return known;
        }
        let id = self.add(definition);
        self.scopes[scope].insert(key, id);
        id
    }

    /// A policy's names hide those of its game.
    pub fn find(&self, namespace: Namespace, name: &str, viewer: Owner) -> Option<DefinitionId> {
        let key = (namespace, name.to_owned());
        self.scopes[..=viewer as usize].iter().rev().find_map(|scope| scope.get(&key).copied())
    }

    /// All that `find` can give.
    pub fn visible(&self, namespace: Namespace, viewer: Owner) -> Vec<DefinitionId> {
        let mut found = Vec::new();
        for scope in self.scopes[..=viewer as usize].iter().rev() {
            for ((own_namespace, name), &id) in scope {
                if *own_namespace == namespace && self.find(namespace, name, viewer) == Some(id) {
                    found.push(id);
                }
            }
        }
        found
    }

    pub fn part(&self, whole: DefinitionId, name: &str) -> Option<DefinitionId> {
        let name = name.trim_start_matches('?');
        self[whole].parts.iter().copied().find(|&part| self[part].bare_name() == name)
    }

    /// The fields of every kind of fact and every move.
    pub fn all_fields(&self, viewer: Owner) -> Vec<DefinitionId> {
        let mut fields = Vec::new();
        for id in self.visible(Namespace::Callable, viewer) {
            if matches!(self[id].sort, Sort::Fact | Sort::Move) {
                fields.extend(&self[id].parts);
            }
        }
        fields
    }

    pub fn note_declaration(&mut self, span: Span, definition: DefinitionId) {
        self[definition].span.get_or_insert(span);
        self.declared_at.insert(span, definition);
        self.occurrences.push(Occurrence { span, definition, is_declaration: true });
    }

    pub fn note_use(&mut self, span: Span, definition: DefinitionId) {
        self.occurrences.push(Occurrence { span, definition, is_declaration: false });
    }

    pub fn declared_at(&self, span: Span) -> Option<DefinitionId> {
        self.declared_at.get(&span).copied()
    }

    /// The name that holds an offset, or ends there.
    pub fn occurrence_at(&self, file: u32, offset: usize) -> Option<Occurrence> {
        let after = self
            .occurrences
            .partition_point(|one| (one.span.file, one.span.start as usize) <= (file, offset));
        let last = *self.occurrences[..after].last()?;
        if last.span.file == file && offset <= last.span.end as usize { Some(last) } else { None }
    }

    pub fn occurrences_of(&self, definition: DefinitionId) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(move |occurrence| occurrence.definition == definition)
    }
}
