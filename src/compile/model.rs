//! Everything that a program declares.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::board::BoardModel;
use super::game::GameModel;
use super::ids::ModuleId;
use super::ir::{FunctionDef, FunctionId, RuleDef};
use super::kind::{Class, Kind, Owner};
use super::policy::PolicyModel;
use super::strategy::Strategy;
use crate::eval::{Cancel, Limits};
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::ast;
use crate::value::{Enum, Heap, KindId, Type, Value, Word};

/// A checked program: its symbol table, its kinds of fact, and its rules and functions in the IR.
///
/// A policy's model is a copy of its game's with the policy's declarations added, so an id from the game
/// means the same in both. The symbol table has one scope for each [`Owner`], and the policy's scope
/// shadows the game's. A `viewer` is the owner of the text in which a name is looked up.
#[derive(Clone)]
pub(crate) struct Model {
    pub sources: Sources,
    pub heap: Heap,
    pub limits: Limits,
    /// Stops the evaluation of constants.
    pub cancel: Option<Cancel>,
    pub kinds: Vec<Kind>,
    pub functions: Vec<FunctionDef>,
    pub rules: Vec<RuleDef>,
    /// Each module, by the symbol that names it.
    pub modules: IndexMap<Word, Module, FxBuildHasher>,
    /// The base's names, then the policy's.
    names: [Names; 2],
    /// The policy's parameters if there is a policy, and otherwise the base's.
    pub parameters: Vec<Parameter>,
    /// The policy's strategy if there is a policy, and otherwise the base's.
    pub strategy: Option<Strategy>,
    /// The stratum of each kind. A derived kind negates or aggregates only derived kinds of lower strata.
    pub strata: Vec<u32>,
    pub game: Option<GameModel>,
    pub policy: Option<PolicyModel>,
    /// The game's board, then the policy's.
    pub boards: [Option<BoardModel>; 2],
    /// The text of a game, which a policy's hooks are checked against.
    pub game_text: Arc<[ast::Declaration]>,
    /// `None` unless there is a policy, and it extends another.
    pub inheritance: Option<Inheritance>,
    /// The policy's warnings if there is a policy, and otherwise the base's.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(crate) struct Module {
    /// Its name, where it is first declared.
    pub span: Span,
    /// Whether some `focus` names it, or computes a name.
    pub may_be_focused: bool,
}

/// Which of a policy's text comes from the policies that it extends.
#[derive(Clone)]
pub(crate) struct Inheritance {
    /// The files from this one on are inherited. The policy's own come before it.
    pub first_file: u32,
    /// The declarations that were read but are no part of the policy, such as those that it replaces.
    pub omitted: Vec<Span>,
}

/// One scope of the symbol table.
#[derive(Clone, Default)]
pub(crate) struct Names {
    pub constants: IndexMap<String, Named<Constant>, FxBuildHasher>,
    pub callables: IndexMap<String, Named<Callable>, FxBuildHasher>,
    /// Only `do` names an action, so one may share its name with anything else.
    pub actions: IndexMap<String, Arc<ast::NamedAction>, FxBuildHasher>,
}

#[derive(Clone)]
pub(crate) struct Named<T> {
    pub meaning: T,
    /// Where the name is declared, or `None` if it is built in.
    pub span: Option<Span>,
}

#[derive(Clone)]
pub(crate) enum Constant {
    /// Its expression has not been evaluated yet.
    Pending,
    Value(Word, Type),
    Enum(Arc<Enum>),
}

/// What `name(...)` can refer to.
#[derive(Clone)]
pub(crate) enum Callable {
    Kind(KindId),
    Function(FunctionId),
    /// A query is lowered again at each use, with the names that its owner sees.
    Query(Arc<ast::Query>, Owner),
}

/// A `param` of a program, a game or a policy.
///
/// ```
/// let game = gatta::Loader::new().set("PEBBLES", 5).game("pebbles")?;
/// let pebbles = game.parameters().iter().find(|parameter| parameter.name == "PEBBLES").unwrap();
/// assert_eq!(pebbles.value, 5.into());
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, as declared.
    pub name: String,
    /// The value in force.
    pub value: Value,
    /// Its `///` comment.
    pub doc: String,
}

impl Model {
    pub fn new(limits: Limits) -> Self {
        Self {
            sources: Sources::default(),
            heap: Heap::new(limits.length),
            limits,
            cancel: None,
            kinds: Vec::new(),
            functions: Vec::new(),
            rules: Vec::new(),
            modules: IndexMap::default(),
            names: Default::default(),
            parameters: Vec::new(),
            strategy: None,
            strata: Vec::new(),
            game: None,
            policy: None,
            boards: [None, None],
            game_text: Arc::new([]),
            inheritance: None,
            warnings: Vec::new(),
        }
    }

    /// The number of files, apart from those that a policy inherits, which come last.
    pub fn own_file_count(&self) -> u32 {
        self.inheritance.as_ref().map_or(self.sources.len(), |inheritance| inheritance.first_file)
    }

    pub fn kind(&self, kind: KindId) -> &Kind {
        &self.kinds[kind.index()]
    }

    /// The kinds that pass a test.
    pub fn kinds_where(&self, test: impl Fn(&Kind) -> bool) -> Vec<KindId> {
        (0..self.kinds.len()).map(KindId::new).filter(|&kind| test(self.kind(kind))).collect()
    }

    /// Whether the facts of this kind describe the legal moves: a move's own kind, `legal` or `odds`.
    pub fn lists_moves(&self, kind: KindId) -> bool {
        self.kind(kind).class == Class::Move
            || self.policy.as_ref().is_some_and(|policy| kind == policy.legal || kind == policy.odds)
    }

    /// The kinds that `owner`'s rules derive, grouped by stratum, lowest first.
    pub fn derived_strata(&self, owner: Owner) -> Vec<Vec<KindId>> {
        let mut kinds = self.kinds_where(|kind| kind.is_derived && kind.class == Class::Declared(owner));
        kinds.sort_by_key(|&kind| self.strata[kind.index()]);
        let same_stratum = |a: &KindId, b: &KindId| self.strata[a.index()] == self.strata[b.index()];
        kinds.chunk_by(same_stratum).map(<[KindId]>::to_vec).collect()
    }

    /// Whether a rule derives a kind that could in turn support facts of this one.
    pub fn shares_a_stratum(&self, rule: &RuleDef, kind: KindId) -> bool {
        let stratum = |kind: KindId| self.strata[kind.index()];
        self.kind(kind).is_derived && rule.derives.iter().any(|&derived| stratum(derived) == stratum(kind))
    }

    pub fn names_mut(&mut self, owner: Owner) -> &mut Names {
        &mut self.names[owner as usize]
    }

    /// The scopes that `viewer`'s text can see, innermost first.
    pub fn visible(&self, viewer: Owner) -> impl Iterator<Item = &Names> {
        self.names[..=viewer as usize].iter().rev()
    }

    pub fn callable(&self, name: &str, viewer: Owner) -> Option<&Callable> {
        self.visible(viewer).find_map(|names| names.callables.get(name)).map(|named| &named.meaning)
    }

    /// One of `owner`'s own actions.
    pub fn action(&self, name: &str, owner: Owner) -> Option<&Arc<ast::NamedAction>> {
        self.names[owner as usize].actions.get(name)
    }

    pub fn constant(&self, name: &str, viewer: Owner) -> Option<&Constant> {
        self.visible(viewer).find_map(|names| names.constants.get(name)).map(|named| &named.meaning)
    }

    pub fn kind_named(&self, name: &str, viewer: Owner) -> Option<KindId> {
        match self.callable(name, viewer)? {
            Callable::Kind(kind) => Some(*kind),
            _ => None,
        }
    }

    /// The value of a `const` or a `param`.
    pub fn constant_value(&self, name: &str, viewer: Owner) -> Option<Word> {
        match self.constant(name, viewer)? {
            Constant::Value(word, _) => Some(*word),
            _ => None,
        }
    }

    pub fn module_of_symbol(&self, symbol: Word) -> Option<ModuleId> {
        self.modules.get_index_of(&symbol).map(ModuleId::new)
    }

    pub fn module_named(&self, name: &str) -> Option<ModuleId> {
        self.module_of_symbol(self.heap.find_symbol(name)?)
    }

    pub fn module_name(&self, module: ModuleId) -> &str {
        let (&symbol, _) = self.modules.get_index(module.index()).expect("an id is an index of the list");
        self.heap.text(symbol)
    }

    /// Whether this symbol names a module, or an enum or the game's players list it.
    pub fn is_declared_symbol(&self, symbol: Word, viewer: Owner) -> bool {
        let mut constants = self.visible(viewer).flat_map(|names| names.constants.values());
        let is_enum_member = constants.any(|named| match &named.meaning {
            Constant::Enum(declared) => declared.ordinal(symbol).is_some(),
            _ => false,
        });
        is_enum_member
            || self.modules.contains_key(&symbol)
            || self.game.as_ref().is_some_and(|game| game.players.contains(&symbol))
    }

    pub fn callable_names(&self, viewer: Owner) -> impl Iterator<Item = &str> {
        self.visible(viewer).flat_map(|names| names.callables.keys()).map(String::as_str)
    }

    pub fn constant_names(&self, viewer: Owner) -> impl Iterator<Item = &str> {
        self.visible(viewer).flat_map(|names| names.constants.keys()).map(String::as_str)
    }
}
