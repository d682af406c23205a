//! Loads as much as it can of a file that is being edited.

use std::sync::Arc;

use super::files::Unit;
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
}

pub(crate) struct ParsedFile {
    pub origin: Origin,
    pub source: Arc<Source>,
    pub owner: Owner,
    pub tree: Tree,
}

impl Loader {
    /// It fails only if the file itself cannot be read. The caller must be on a deep stack.
    pub(crate) fn load_partly(&self, origin: &Origin) -> Result<Partial> {
        let mut loader = self.clone().file("any game", ANY_GAME);
        loader.files.is_lenient = true;
        loader.files.limits.steps = loader.files.limits.steps.min(MAX_STEPS);
        loader.files.limits.length = loader.files.limits.length.min(MAX_LENGTH);
        let mut partial = Partial {
            files: Vec::new(),
            resolution: Resolution::new(Model::new(loader.files.limits)),
            has_all_files: true,
        };
        let unit = loader.files.read(origin, Sources::default())?;
        if unit.target().is_none() {
            return Ok(partial.with(unit, Owner::Base));
        }

        let game = match loader.game_unit(&unit) {
            Some(game) => game,
            None => {
                partial.has_all_files = matches!(unit.target(), Some((Target::Any, _)));
                loader.files.read(&Origin::Disk("any game".into()), Sources::default())?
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

    /// The game that a policy names, if it can be read.
    fn game_unit(&self, policy: &Unit) -> Option<Unit> {
        let origin = match policy.target()? {
            (Target::Any, _) => return None,
            (Target::Bundled(name), _) => policy.bundled_game(name).ok()?,
            (Target::Path(path), declared_in) => declared_in.join(&path.text),
        };
        self.files.read(&origin, Sources::default()).ok().filter(Unit::is_game)
    }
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
