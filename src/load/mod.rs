//! Finds a program's files, reads them, and has them compiled.

pub(crate) mod bundle;
#[cfg(feature = "cli")]
pub(crate) mod course;
mod extends;
mod files;
#[cfg(feature = "studio")]
mod for_studio;
mod host;
#[cfg(feature = "cli")]
mod learner_spec;
mod loaded;
mod merge;
#[cfg(feature = "studio")]
mod named_files;
mod origin;
#[cfg(feature = "cli")]
mod partial;
mod player;
mod policy;
#[cfg(all(feature = "cli", not(browser)))]
pub(crate) mod replay;
#[cfg(feature = "studio")]
#[cfg_attr(browser, path = "browser_sandbox.rs")]
mod sandbox;
#[cfg(feature = "cli")]
mod slow_parts;
mod speed;
#[cfg(feature = "cli")]
mod tree_cache;
#[cfg(feature = "cli")]
mod variants;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use bundle::{bundled_games, bundled_policies, file_or_game};
use files::Files;
#[cfg(feature = "cli")]
pub(crate) use files::is_helper;
pub(crate) use files::{Unit, game_named};
pub(crate) use loaded::Loaded;
pub use loaded::Warning;
pub(crate) use origin::Origin;
#[cfg(all(feature = "cli", not(browser)))]
pub(crate) use origin::without_dots;
#[cfg(feature = "cli")]
pub(crate) use partial::{ParsedFile, Partial};
#[cfg(feature = "cli")]
pub(crate) use player::{HUMAN, setting, split_player};
#[cfg(feature = "studio")]
pub(crate) use sandbox::Sandbox;
#[cfg(feature = "cli")]
pub(crate) use variants::Variants;

use crate::compile::{Compiled, MatcherKind, Model, Owner, emit, resolve};
use crate::engine::Program;
use crate::eval::{Cancel, Limits};
use crate::flat::Backend;
use crate::game::{Game, GameTwin};
use crate::hooks::{Hook, Hooks};
use crate::policy::Policy;
#[cfg(feature = "cli")]
use crate::source::ReadObserver;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Sources, on_a_deep_stack};
use crate::syntax::ast::Target;

/// What a `policy for any` is checked against when it is given no game.
const ANY_GAME: &str = "game any { players first, second }";

/// Loads programs, games and policies.
///
/// A game or a policy is a path if it contains `/` or ends in `.rules`, and else a bundled name.
/// Loading starts no thread. It runs on the caller's, on a stack of its own if the caller's is too small.
///
/// ```
/// let loader = gatta::Loader::new();
/// let game = loader.game("tictactoe")?;
/// let policy = loader.policy("minimax", &game)?;
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Loader {
    pub(crate) files: Files,
    pub(crate) settings: Vec<(String, String)>,
    /// For the game that a policy names.
    pub(crate) game_settings: Vec<(String, String)>,
    /// Stops the evaluation of constants.
    pub(crate) cancel: Option<Cancel>,
    matcher: MatcherKind,
    hooks: Hooks,
    is_for_rollouts: bool,
    is_profiled: bool,
    is_interpreted: bool,
    backend: Backend,
}

impl Loader {
    /// Reads from the disk, with the default [`Limits`] and [`MatcherKind`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the text of a file, which is then not read from the disk.
    pub fn file(mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.files.add(&path.into(), text.into());
        self
    }

    /// Overrides a `param` of what is loaded next, as `--set` does. The value is written as in the language.
    pub fn set(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// The limits of a program or a game. A policy has those of its game.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.files.limits = limits;
        self
    }

    /// The matcher of a program or a game. A policy has that of its game.
    pub fn matcher(self, matcher: MatcherKind) -> Self {
        Self { matcher, ..self }
    }

    /// Registers a hook, which `native` can then name. It replaces any other of that name.
    pub fn hook(mut self, hook: Hook) -> Self {
        self.hooks.own.push(hook);
        self
    }

    /// With `false`, the rules run even where they have a native twin, as under `--no-hooks`.
    pub fn use_hooks(mut self, uses_hooks: bool) -> Self {
        self.hooks.are_off = !uses_hooks;
        self
    }

    /// Whether games, and the policies that are loaded for them, are compiled. They are by default.
    /// It changes nothing but speed.
    pub fn compile(self, is_compiled: bool) -> Self {
        Self { is_interpreted: !is_compiled, ..self }
    }

    #[cfg(test)]
    pub(crate) fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// For the fuzzer, and no part of the API. It makes machine code at once, and keeps that and the hooks
    /// on under lowered limits, which they then enforce only roughly.
    #[doc(hidden)]
    pub fn force_fast_paths(mut self) -> Self {
        self.hooks.ignore_limits = true;
        Self { backend: Backend::MachineCode, ..self }
    }

    /// A copy that has these settings in place of its own.
    pub(crate) fn with_settings(&self, settings: Vec<(String, String)>) -> Self {
        Self { settings, ..self.clone() }
    }

    /// A copy of this loader that overrides these parameters too.
    #[cfg(feature = "cli")]
    pub(crate) fn with_overrides(&self, settings: &[(String, String)]) -> Self {
        let mut loader = self.clone();
        for (name, value) in settings {
            loader = loader.set(name, value);
        }
        loader
    }

    /// Loads a file that is neither a game nor a policy.
    pub fn program(&self, path: impl AsRef<Path>) -> Result<Program> {
        let path = path.as_ref();
        match self.load(Origin::Disk(path.to_owned()))? {
            Loaded::Program(program) => Ok(program),
            _ => {
                Err(Error::usage(format!("`{}` is a game or a policy, not a plain program", path.display())))
            }
        }
    }

    /// Loads a game.
    pub fn game(&self, name: &str) -> Result<Game> {
        self.game_at(bundle::find_game(name).map_err(|unknown| unknown.into_error(ErrorKind::Usage))?)
    }

    /// Loads a policy, checked against `game`. `random` is a policy for every game.
    pub fn policy(&self, name: &str, game: &Game) -> Result<Policy> {
        if name == "random" {
            if let Some((parameter, _)) = self.settings.first() {
                return Err(Error::usage(format!("`random` has no parameter `{parameter}`")));
            }
            return Ok(Policy::new("random", game, None));
        }
        let origin = find_policy(name, game)?;
        on_a_deep_stack(|| self.compile_policy(name, self.policy_unit(name, &origin, game)?, game))
    }

    /// Loads a file, or a bundled game. A policy is checked against the game that it names.
    pub(crate) fn load_named(&self, name: &str) -> Result<Loaded> {
        self.load(file_or_game(name))
    }

    pub(crate) fn game_at(&self, origin: Origin) -> Result<Game> {
        on_a_deep_stack(|| {
            let unit = self.files.read(&origin, Sources::default())?;
            if !unit.is_game() {
                let help = "a game declares its players: `game name { players first, second }`";
                return Err(Diagnostic::error(format!("`{origin}` is not a game"))
                    .with_help(help)
                    .into_error(ErrorKind::Load));
            }
            let (program, twin) = self.compile_base(unit)?;
            Ok(self.new_game(program, twin))
        })
    }

    /// Loads a file of any sort.
    pub(crate) fn load(&self, origin: Origin) -> Result<Loaded> {
        on_a_deep_stack(|| {
            let unit = self.files.read(&origin, Sources::default())?;
            let Some((target, declared_in)) = unit.target() else {
                let (program, twin) = self.compile_base(unit)?;
                if program.model.game.is_some() {
                    return Ok(Loaded::Game(self.new_game(program, twin)));
                }
                return Ok(Loaded::Program(Program(Arc::new(program))));
            };
            // The settings are for the policy, and not for its game.
            let game_loader = self.with_settings(self.game_settings.clone());
            let game = match target {
                Target::Any => {
                    game_loader.file("any game", ANY_GAME).game_at(Origin::Disk("any game".into()))?
                }
                Target::Path(path) => game_loader
                    .game_at(declared_in.join(&path.text))
                    .map_err(|error| error.or_at(unit.sources.locate(path.span)))?,
                Target::Bundled(name) => game_loader.game_at(unit.bundled_game(name)?)?,
            };
            self.policy_at(&origin, &game).map(Loaded::Policy)
        })
    }

    /// Compiles a program or a game, and gives a game's native twin if it is on.
    fn compile_base(&self, unit: Unit) -> Result<(Compiled, Option<Arc<dyn GameTwin>>)> {
        let mut model = Model::new(self.files.limits);
        model.sources = unit.sources;
        model.cancel = self.cancel.clone();
        let mut model = resolve(model, Owner::Base, &unit.declarations, &self.settings)?;
        let twin = self.hooks.bind(&mut model, Owner::Base, &unit.declarations)?.game;
        if model.game.is_some() {
            model.game_text = unit.declarations.into();
        }
        let program = emit(model, Owner::Base, self.matcher).profiled(self.is_profiled);
        Ok((program, if self.is_profiled { None } else { twin }))
    }
}

fn find_policy(name: &str, game: &Game) -> Result<Origin> {
    bundle::find_policy(name, game.name()).map_err(|unknown| unknown.into_error(ErrorKind::Usage))
}

#[cfg(feature = "cli")]
impl Loader {
    pub(crate) fn observer(mut self, observer: &'static dyn ReadObserver) -> Self {
        self.files.observer = Some(observer);
        self
    }

    /// Lowers the limit on firings, and leaves the hooks on. They do not enforce it, so the caller must bound the time.
    pub(crate) fn with_firing_limit(mut self, firings: u64) -> Self {
        self.hooks.ignore_limits = self.files.limits.lowered_for_hooks().is_none();
        self.files.limits.firings = firings;
        self
    }

    /// Measures each rule's cost. A game's twin is then left off, since it runs no rule.
    pub(crate) fn profiled(self, is_profiled: bool) -> Self {
        Self { is_profiled, ..self }
    }
}
