//! Loads a policy that is to be tuned, and then the variants of it that the tuner tries.

use std::path::{Path, PathBuf};

use super::Loader;
use super::origin::Origin;
use super::player::player_settings;
use crate::game::Game;
use crate::learn::LearnerSpec;
use crate::policy::Policy;
use crate::source::{Error, Result, Sources, on_a_deep_stack};
use crate::syntax::ast::Target;

/// Loads variants of one policy, each as if it were the file at `path`. So a variant plays as that file will.
pub(crate) struct Variants {
    /// It holds the text of every file that the base reads, so that an edit during the run changes nothing.
    loader: Loader,
    path: PathBuf,
    game: Game,
    /// The lines `policy for` and `extends`.
    pub head: String,
}

impl Loader {
    /// Loads a player as [`player`](Self::player) does, and keeps its declarations.
    pub(crate) fn spec_of_player(&self, written: &str, game: &Game) -> Result<LearnerSpec> {
        let (name, settings) = player_settings(written)?;
        if name == "random" {
            return Err(Error::usage("`random` has nothing to tune"));
        }
        let origin = super::find_policy(name, game)?;
        self.with_settings(settings).spec_at(written, &origin, game)
    }

    /// A policy may be given a game other than the one that it is for, but a variant must be for that one. This gives
    /// its name or its path, if it is another.
    pub(crate) fn other_game_of(&self, name: &str, game: &Game) -> Result<Option<String>> {
        let origin = super::find_policy(name, game)?;
        on_a_deep_stack(|| {
            let unit = self.files.read(&origin, Sources::default())?;
            let declared = self.declared_game(&unit, game.name())?.filter(|declared| declared != game.name());
            Ok(match unit.target() {
                Some((Target::Path(path), declared_in)) if declared.is_some() => {
                    Some(Path::new(".").join(declared_in.join(&path.text).to_string()).display().to_string())
                }
                _ => declared,
            })
        })
    }

    /// `head` must load by itself, as the file at `path`.
    pub(crate) fn variants(&self, path: &Path, head: String, game: &Game) -> Result<Variants> {
        let mut loader = self.clone().file(path, head.clone());
        let origin = Origin::Disk(path.to_owned());
        let unit = on_a_deep_stack(|| loader.policy_unit(&origin.to_string(), &origin, game))?;
        loader.files.keep(&unit);
        Ok(Variants { loader, path: path.to_owned(), game: game.clone(), head })
    }
}

impl Variants {
    pub fn load(&self, declarations: &str) -> Result<Policy> {
        let loader = self.loader.clone().file(&self.path, format!("{}{declarations}", self.head));
        on_a_deep_stack(|| loader.policy_at(&Origin::Disk(self.path.clone()), &self.game))
    }
}
