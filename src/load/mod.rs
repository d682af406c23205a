//! Finds a program's files, reads them, and has them compiled.

pub(crate) mod bundle;
pub(crate) mod course;
pub(crate) mod files;
mod learner_spec;
mod player;
#[cfg(feature = "cli")]
pub(crate) mod replay;
mod sandbox;
mod speed;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use bundle::{bundled_games, bundled_policies};
use files::{Files, Origin, Unit};
pub(crate) use player::{HUMAN, setting, split_player};
pub(crate) use sandbox::Sandbox;

use crate::compile::{Compiled, Matcher, Model, Owner, emit, resolve};
use crate::engine::Program;
use crate::eval::Limits;
use crate::flat::Backend;
use crate::game::{Game, GameTwin};
use crate::hooks::{Hook, Hooks};
use crate::learn::Twins;
use crate::lint::{Data, Lint, lint};
use crate::policy::Policy;
use crate::source::{DataFile, Diagnostic, Error, ErrorKind, ReadObserver, Result, Source};
use crate::syntax::ast::Target;

/// Parsing and compiling recurse over text as deeply as it nests, and a search as deeply as it looks.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// What a `policy for any` is checked against when it is given no game.
const ANY_GAME: &str = "game any { players first, second }";

/// Loads programs, games and policies.
///
/// A game or a policy is a path if it contains `/` or ends in `.rules`, and else a bundled name.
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
    matcher: Matcher,
    hooks: Hooks,
    is_for_rollouts: bool,
    is_profiled: bool,
    is_interpreted: bool,
    backend: Backend,
}

/// A file of any sort.
#[derive(Clone)]
pub(crate) enum Loaded {
    Program(Program),
    Game(Game),
    Policy(Policy),
}

impl Loaded {
    pub fn warnings(&self) -> Vec<Diagnostic> {
        match self {
            Self::Program(program) => program.warnings().to_vec(),
            Self::Game(game) => game.warnings().to_vec(),
            Self::Policy(policy) => [policy.game.warnings(), policy.warnings()].concat(),
        }
    }

    /// What the lints find, if the rules are run on these `.facts` files. A policy's game is not linted.
    pub fn lints(&self, facts: &[Arc<Source>], mut data: Data) -> Result<Vec<(Lint, Diagnostic)>> {
        let (base, policy): (&Compiled, _) = match self {
            Self::Program(program) => (&program.0, None),
            Self::Game(game) => (game.program(), None),
            Self::Policy(policy) => (policy.game.program(), policy.rules.as_ref()),
        };
        on_a_deep_stack(|| {
            facts.iter().try_for_each(|source| data.read(base, source))?;
            Ok(match policy {
                Some(rules) => lint(&rules.program.model, Owner::Policy, base.model.sources.len(), &data),
                None => lint(&base.model, Owner::Base, 0, &data),
            })
        })
    }
}

impl Loader {
    /// Reads from the disk, with the default [`Limits`] and [`Matcher`].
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
    pub fn matcher(self, matcher: Matcher) -> Self {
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

    pub(crate) fn observer(mut self, observer: &'static dyn ReadObserver) -> Self {
        self.files.observer = Some(observer);
        self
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

    /// Has each rule's cost measured. A game's twin is then left off, since it runs no rule.
    pub(crate) fn profiled(self, is_profiled: bool) -> Self {
        Self { is_profiled, ..self }
    }

    /// As [`file`](Self::file), but the name may also be that of a bundled file.
    pub(crate) fn edited(mut self, name: &str, text: &str) -> Self {
        self.files.edit(name, text);
        self
    }

    /// Reads nothing from outside the fence.
    pub(crate) fn sandboxed(mut self, sandbox: Sandbox) -> Self {
        self.files.sandbox = Some(sandbox);
        self
    }

    /// Lowers the limits that are still at their defaults, and leaves the hooks on. The caller must watch the clock.
    pub(crate) fn with_default_limits(mut self, lower: Limits) -> Self {
        let usual = Limits::default();
        let own = &mut self.files.limits;
        self.hooks.ignore_limits = own.lowered_for_hooks().is_none();
        own.firings = if own.firings == usual.firings { lower.firings } else { own.firings };
        own.steps = if own.steps == usual.steps { lower.steps } else { own.steps };
        own.facts = if own.facts == usual.facts { lower.facts } else { own.facts };
        self
    }

    /// What `--facts` names.
    pub(crate) fn data(&self, written: &str) -> Result<Arc<Source>> {
        let file = DataFile::new(Path::new(written));
        self.files
            .source(&Origin::Disk(file.path.clone()))
            .map(|source| Source::data(file, source.text.clone(), None))
    }

    /// The text of a file or a bundled game, whether or not it loads.
    pub(crate) fn source(&self, name: &str) -> Result<Arc<Source>> {
        self.files.source(&file_or_game(name))
    }

    /// Loads a file that is neither a game nor a policy.
    pub fn program(&self, path: impl AsRef<Path>) -> Result<Program> {
        match self.any(Origin::Disk(path.as_ref().to_owned()))? {
            Loaded::Program(program) => Ok(program),
            _ => Err(Error::usage(format!(
                "`{}` is a game or a policy, not a plain program",
                path.as_ref().display()
            ))),
        }
    }

    /// Loads a game.
    pub fn game(&self, name: &str) -> Result<Game> {
        self.game_at(bundle::find_game(name).map_err(|unknown| unknown.into_error(ErrorKind::Usage))?)
    }

    /// Loads a policy, checked against `game`. `random` is a policy for every game.
    pub fn policy(&self, name: &str, game: &Game) -> Result<Policy> {
        if name == "random" {
            let refusal = |(name, _): &(String, String)| {
                Err(Error::usage(format!("`random` has no parameter `{name}`")))
            };
            return self.settings.first().map_or_else(|| Ok(Policy::new("random", game, None)), refusal);
        }
        let origin =
            bundle::find_policy(name, game.name()).map_err(|unknown| unknown.into_error(ErrorKind::Usage))?;
        on_a_deep_stack(|| self.compile_policy(name, self.policy_unit(name, &origin, game)?, game))
    }

    fn policy_unit(&self, name: &str, origin: &Origin, game: &Game) -> Result<Unit> {
        let unit = self.files.read(origin, game.program().model.sources.clone())?;
        if unit.target().is_none() {
            let help = format!("a policy begins `policy for {}`", game.name());
            return Err(Diagnostic::error(format!("`{name}` is not a policy"))
                .with_help(help)
                .into_error(ErrorKind::Load));
        }
        Ok(unit)
    }

    /// Loads a file, or a bundled game. A policy is checked against the game that it names.
    pub(crate) fn runnable(&self, name: &str) -> Result<Loaded> {
        self.any(file_or_game(name))
    }

    pub(crate) fn game_at(&self, origin: Origin) -> Result<Game> {
        on_a_deep_stack(|| {
            let unit = self.files.read(&origin, Default::default())?;
            if !unit.is_game() {
                let help = "a game declares its players: `game name { players first, second }`";
                return Err(Diagnostic::error(format!("`{origin}` is not a game"))
                    .with_help(help)
                    .into_error(ErrorKind::Load));
            }
            self.compile_base(unit).map(|(program, twin)| self.new_game(program, twin))
        })
    }

    pub(crate) fn any(&self, origin: Origin) -> Result<Loaded> {
        on_a_deep_stack(|| {
            let unit = self.files.read(&origin, Default::default())?;
            let Some((target, declared_in)) = unit.target() else {
                let (program, twin) = self.compile_base(unit)?;
                return Ok(if program.model.game.is_some() {
                    Loaded::Game(self.new_game(program, twin))
                } else {
                    Loaded::Program(Program(Arc::new(program)))
                });
            };
            let unset = Self { settings: Vec::new(), ..self.clone() };
            let game = match target {
                Target::Any => unset.file("any game", ANY_GAME).game_at(Origin::Disk("any game".into()))?,
                Target::Path(path) => unset
                    .game_at(declared_in.join(&path.text))
                    .map_err(|error| error.or_at(unit.sources.locate(path.span)))?,
                Target::Bundled(name) => {
                    unset.game_at(bundle::find_game(&name.text).map_err(|unknown| {
                        unknown.at(unit.sources.locate(name.span)).into_error(ErrorKind::Load)
                    })?)?
                }
            };
            let unit = self.files.read(&origin, game.program().model.sources.clone())?;
            self.compile_policy(&origin.to_string(), unit, &game).map(Loaded::Policy)
        })
    }

    fn compile_base(&self, unit: Unit) -> Result<(Compiled, Option<Arc<dyn GameTwin>>)> {
        let mut model = Model::new(self.files.limits);
        model.sources = unit.sources;
        let mut model = resolve(model, Owner::Base, &unit.declarations, &self.settings)?;
        let twin = self.hooks.bind(&mut model, Owner::Base, &unit.declarations)?.game;
        if model.game.is_some() {
            model.game_text = unit.declarations.into();
        }
        Ok((
            emit(model, Owner::Base, self.matcher).profiled(self.is_profiled),
            twin.filter(|_| !self.is_profiled),
        ))
    }

    pub(crate) fn compile_policy(&self, name: &str, unit: Unit, game: &Game) -> Result<Policy> {
        self.compile_with_twins(name, unit, game).map(|(policy, _)| policy)
    }

    fn compile_with_twins(&self, name: &str, unit: Unit, game: &Game) -> Result<(Policy, Twins)> {
        let mut model = game.program().model.clone();
        model.sources = unit.sources.clone();
        let mut model =
            resolve(model, Owner::Policy, &unit.declarations, &self.settings).map_err(|error| match unit
                .target()
            {
                Some((Target::Bundled(meant), _)) if meant.text != game.name() => error.with_note(format!(
                    "this is a policy for `{}`, but it was given the game `{}`",
                    meant.text,
                    game.name()
                )),
                Some((Target::Path(meant), declared_in))
                    if !game
                        .program()
                        .model
                        .sources
                        .starts_with(&declared_in.join(&meant.text).to_string()) =>
                {
                    error.with_note(format!(
                        "this is a policy for \"{}\", and it was given the game `{}`",
                        meant.text,
                        game.name()
                    ))
                }
                _ => error,
            })?;
        if let Some((Target::Bundled(meant), _)) = unit
            .target()
            .filter(|(target, _)| !matches!(target, Target::Bundled(meant) if meant.text == game.name()))
        {
            bundle::find_game(&meant.text)
                .map_err(|unknown| unknown.at(unit.sources.locate(meant.span)).into_error(ErrorKind::Load))?;
        }
        let twins = self.hooks.bind(&mut model, Owner::Policy, &unit.declarations)?.learner;
        self.attach_weights(&mut model, &unit, &twins)?;
        let program = emit(model, Owner::Policy, game.program().matcher);
        let rollout = self.rollout(&program.model, &unit, game)?;
        let policy = Policy {
            rollout,
            ..Policy::new(name, game, Some(program.profiled(game.program().profiler.is_some())))
        };
        Ok((policy, twins))
    }

    /// The policy that a search names for its rollouts. A path is relative to the file that names it.
    fn rollout(&self, model: &Model, unit: &Unit, game: &Game) -> Result<Option<Box<Policy>>> {
        let search = model.policy.as_ref().and_then(|policy| policy.search.as_ref());
        let Some((name, span)) = search.and_then(|search| search.rollout.as_ref()) else { return Ok(None) };
        let at_it = |error: Error| error.or_at(unit.sources.locate(*span));
        if self.is_for_rollouts {
            return Err(at_it(Error::load(
                "a policy that plays rollouts cannot have a rollout policy of its own",
            )));
        }
        let loader = Self { settings: Vec::new(), is_for_rollouts: true, ..self.clone() };
        let path = unit
            .origin_of(*span)
            .filter(|_| bundle::is_path(name))
            .map(|origin| origin.join(name).to_string());
        loader.policy(path.as_ref().unwrap_or(name), game).map(|policy| Some(Box::new(policy))).map_err(at_it)
    }
}

pub(crate) fn file_or_game(name: &str) -> Origin {
    let is_bundled = !Path::new(name).exists() && bundled_games().contains(&name);
    if is_bundled { bundle::game_origin(name) } else { Origin::Disk(name.into()) }
}

pub(crate) fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let worker =
            worker.map_err(|cause| Error::load(format!("cannot start a thread to load in: {cause}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
