//! All that a program declares.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ir::{FunctionDef, FunctionId, RuleDef};
use super::{BoardModel, Strategy};
use crate::compile::{Class, Kind, Owner};
use crate::eval::{Limits, Verb};
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::ast;
use crate::value::{Enum, Heap, KindId, Type, Value, Word};

#[derive(Clone)]
pub(crate) struct Model {
    pub sources: Sources,
    pub heap: Heap,
    pub limits: Limits,
    pub kinds: Vec<Kind>,
    pub functions: Vec<FunctionDef>,
    pub rules: Vec<RuleDef>,
    /// The base's names, then the policy's.
    names: [Names; 2],
    /// These two are of the outermost owner: the policy, if there is one.
    pub parameters: Vec<Parameter>,
    pub strategy: Option<Strategy>,
    /// For each derived kind: it depends on the absence only of kinds in lower strata.
    pub strata: Vec<u32>,
    pub game: Option<GameModel>,
    pub policy: Option<PolicyModel>,
    /// The game's, then the policy's.
    pub boards: [Option<BoardModel>; 2],
    /// The text of a game, which a policy's hooks are checked against.
    pub game_text: Arc<[ast::Declaration]>,
    /// Of the outermost owner.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Default)]
pub(crate) struct Names {
    pub constants: IndexMap<String, Named<Constant>, FxBuildHasher>,
    pub callables: IndexMap<String, Named<Callable>, FxBuildHasher>,
}

#[derive(Clone)]
pub(crate) struct Named<T> {
    pub meaning: T,
    /// `None` if it is built in.
    pub span: Option<Span>,
}

#[derive(Clone)]
pub(crate) enum Constant {
    /// Its expression has not been evaluated yet.
    Pending,
    Value(Word, Type),
    Enum(Arc<Enum>),
}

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

#[derive(Clone)]
pub(crate) struct GameModel {
    pub name: String,
    pub doc: String,
    pub players: Vec<Word>,
    pub player_type: Type,
    pub stuck: Stuck,
    pub measures: Vec<FunctionId>,
    pub player: KindId,
    pub turn: KindId,
    pub won: KindId,
    pub lost: KindId,
    pub drawn: KindId,
    pub over: KindId,
}

/// What happens to a player who has no legal move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stuck {
    Draws,
    Loses,
    Wins,
}

impl Stuck {
    /// The action that would end the game so, said of that player.
    pub fn verb(self) -> Verb {
        match self {
            Self::Draws => Verb::Draw,
            Self::Loses => Verb::Lose,
            Self::Wins => Verb::Win,
        }
    }
}

#[derive(Clone)]
pub(crate) struct PolicyModel {
    pub doc: String,
    pub is_for_any: bool,
    pub ties: Ties,
    pub search: Option<super::SearchModel>,
    pub evolve: Option<super::EvolveModel>,
    pub network: Option<super::NetworkModel>,
    pub me: KindId,
    pub legal: KindId,
    pub played: KindId,
    pub odds: KindId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ties {
    First,
    Random,
}

impl Model {
    pub fn new(limits: Limits) -> Self {
        Self {
            sources: Sources::default(),
            heap: Heap::new(limits.length),
            limits,
            kinds: Vec::new(),
            functions: Vec::new(),
            rules: Vec::new(),
            names: Default::default(),
            parameters: Vec::new(),
            strategy: None,
            strata: Vec::new(),
            game: None,
            policy: None,
            boards: [None, None],
            game_text: Arc::new([]),
            warnings: Vec::new(),
        }
    }

    pub fn kind(&self, kind: KindId) -> &Kind {
        &self.kinds[kind.index()]
    }

    /// The kinds that pass a test.
    pub fn kinds_where(&self, test: impl Fn(&Kind) -> bool) -> Vec<KindId> {
        (0..self.kinds.len()).map(KindId::new).filter(|&kind| test(self.kind(kind))).collect()
    }

    /// The kinds that `owner`'s rules derive, grouped by stratum, lowest first.
    pub fn derived_strata(&self, owner: Owner) -> Vec<Vec<KindId>> {
        let mut kinds = self.kinds_where(|kind| kind.is_derived && kind.class == Class::Declared(owner));
        kinds.sort_by_key(|&kind| self.strata[kind.index()]);
        kinds
            .chunk_by(|&a, &b| self.strata[a.index()] == self.strata[b.index()])
            .map(<[KindId]>::to_vec)
            .collect()
    }

    pub fn names_mut(&mut self, owner: Owner) -> &mut Names {
        &mut self.names[owner as usize]
    }

    /// The sets of names that `viewer`'s text can see, the one that hides the other first.
    pub fn visible(&self, viewer: Owner) -> impl Iterator<Item = &Names> {
        self.names[..=viewer as usize].iter().rev()
    }

    pub fn callable(&self, name: &str, viewer: Owner) -> Option<&Callable> {
        self.visible(viewer).find_map(|names| names.callables.get(name)).map(|named| &named.meaning)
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

    /// Whether an enum or the game's players list this symbol.
    pub fn is_declared_symbol(&self, symbol: Word, viewer: Owner) -> bool {
        let mut constants = self.visible(viewer).flat_map(|names| names.constants.values());
        constants.any(
            |named| matches!(&named.meaning, Constant::Enum(declared) if declared.ordinal(symbol).is_some()),
        ) || self.game.as_ref().is_some_and(|game| game.players.contains(&symbol))
    }

    pub fn callable_names(&self, viewer: Owner) -> impl Iterator<Item = &str> {
        self.visible(viewer).flat_map(|names| names.callables.keys()).map(String::as_str)
    }

    pub fn constant_names(&self, viewer: Owner) -> impl Iterator<Item = &str> {
        self.visible(viewer).flat_map(|names| names.constants.keys()).map(String::as_str)
    }
}
