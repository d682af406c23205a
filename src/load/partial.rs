//! Loads as much as it can of a file that is being edited.

use std::sync::Arc;

use super::files::{Unit, game_named};
use super::origin::Origin;
use super::{ANY_GAME, Loader};
use crate::compile::{Model, Owner, Resolution, resolve_partly};
use crate::source::{Result, Source, Sources};
use crate::syntax::Tree;
use crate::syntax::ast::{Item, Target};

/// A constant is evaluated at each keystroke, so one that needs more steps or a longer list gets no value.
const MAX_STEPS: u64 = 200_000;
const MAX_LENGTH: usize = 100_000;

/// A file with all that it depends on, whatever errors they have.
pub(crate) struct Partial {
    /// By their numbers in a span: a policy's game first, then the policy, and then those that it extends.
    pub files: Vec<ParsedFile>,
    pub resolution: Resolution,
    /// Whether every file that is named could be read.
    pub has_all_files: bool,
    /// For a policy, the canonical origin of its game. One for any game gets the first that a test of it names.
    pub game: Option<Origin>,
    pub is_for_any_game: bool,
}

pub(crate) struct ParsedFile {
    pub origin: Origin,
    pub source: Arc<Source>,
    pub owner: Owner,
    pub tree: Arc<Tree>,
}

impl Loader {
    /// A copy whose limits keep a load short.
    pub(crate) fn with_short_limits(&self) -> Self {
        let mut loader = self.clone();
        loader.files.limits.steps = loader.files.limits.steps.min(MAX_STEPS);
        loader.files.limits.length = loader.files.limits.length.min(MAX_LENGTH);
        loader
    }

    /// It fails only if the file itself cannot be read. The caller must be on a deep stack.
    pub(crate) fn load_partly(&self, origin: &Origin) -> Result<Partial> {
        let mut loader = self.with_short_limits().file("any game", ANY_GAME);
        loader.files.is_lenient = true;
        loader.files.tree_cache.get_or_insert_default();
        let mut partial = Partial {
            files: Vec::new(),
            resolution: Resolution::new(Model::new(loader.files.limits)),
            has_all_files: true,
            game: None,
            is_for_any_game: false,
        };
        let unit = loader.files.read(origin, Sources::default())?;
        let Some((target, declared_in)) = unit.target() else { return Ok(partial.with(unit, Owner::Base)) };

        partial.is_for_any_game = *target == Target::Any;
        let named = if partial.is_for_any_game {
            first_tested_game(&unit, origin)
        } else {
            game_named(&unit.sources, target, declared_in).unwrap_or(None)
        };
        let read_game = |game: &Origin| loader.files.read(game, Sources::default());
        let game = match named.as_ref().and_then(|game| read_game(game).ok()).filter(Unit::is_game) {
            Some(game) => {
                partial.game = named.map(|game| game.canonical());
                game
            }
            None => {
                partial.has_all_files = partial.is_for_any_game;
                read_game(&Origin::Disk("any game".into()))?
            }
        };
        partial = partial.with(game, Owner::Base);
        let model = &partial.resolution.model;
        let game_name = model.game.as_ref().map_or("", |game| &game.name);
        let read_policy = || loader.files.read(origin, model.sources.clone());
        let policy = match loader.inherit(read_policy()?, origin, game_name) {
            Ok(policy) => policy,
            Err(_) => {
                let mut alone = read_policy()?;
                alone.declarations.retain(|declaration| !matches!(declaration.item, Item::Extends(_)));
                partial.has_all_files = false;
                alone
            }
        };
        Ok(partial.with(policy, Owner::Policy))
    }
}

fn first_tested_game(policy: &Unit, origin: &Origin) -> Option<Origin> {
    for declaration in &policy.tests {
        if let Item::Test(test) = &declaration.item
            && let Some(target) = &test.game
            && let Ok(Some(game)) = game_named(&policy.sources, target, origin)
        {
            return Some(game);
        }
    }
    None
}

impl Partial {
    fn with(mut self, unit: Unit, owner: Owner) -> Self {
        self.has_all_files &= !unit.lacks_a_file;
        self.resolution.model.sources = unit.sources;
        self.resolution.model.inheritance = unit.inheritance;
        self.resolution = resolve_partly(self.resolution, owner, &unit.declarations);
        for (origin, source, tree) in unit.trees {
            self.files.push(ParsedFile { origin, source, owner, tree });
        }
        self
    }
}
