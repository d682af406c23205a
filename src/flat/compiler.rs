//! Compiles a program when it is first needed, and again when a guess about it has failed.

use std::any::Any;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::guesses::{Failures, Guesses, lock};
#[cfg(feature = "cli")]
use super::lower::Obstacle;
use super::program::{Program, game_schema};
use super::run::Executable;
use super::{Backend, FlatState};
use crate::game::Referee;
#[cfg(feature = "cli")]
use crate::source::Diagnostic;
use crate::source::Result;

/// The just-in-time compiler of one game or policy.
///
/// It compiles speculatively, with deoptimisation. The code rests on [`Guesses`], such as the range of an
/// `int` key, and a guard checks each. When a guard fails the job declines, the guess is widened, and the
/// next job compiles the program again. A compiler belongs to one [`Referee`], which its methods are given.
pub(crate) struct Compiler {
    /// For a policy, its game's referee.
    game: Option<Arc<Referee>>,
    pub(super) backend: Backend,
    failures: Arc<Failures>,
    /// The latest compilation.
    executable: Mutex<Option<Executable>>,
    /// States for the calls that it gets as the game's twin, whose callers keep none.
    pub(super) spare_states: Mutex<Vec<StateCache>>,
    /// Whether some machine has run long enough to repay compiling the game as its twin.
    pub(super) is_twin: AtomicBool,
    #[cfg(all(test, feature = "cli"))]
    pub(super) jobs: Mutex<super::tests::Jobs>,
}

impl Compiler {
    pub fn for_game(backend: Backend) -> Self {
        Self {
            game: None,
            backend,
            failures: Arc::default(),
            executable: Mutex::default(),
            spare_states: Mutex::default(),
            is_twin: AtomicBool::new(false),
            #[cfg(all(test, feature = "cli"))]
            jobs: Mutex::default(),
        }
    }

    /// `None` if the game is not to be compiled.
    pub fn for_policy(game: &Arc<Referee>) -> Option<Self> {
        let backend = Self::of(game)?.backend;
        Some(Self { game: Some(Arc::clone(game)), ..Self::for_game(backend) })
    }

    /// The referee's compiler, if it has one.
    pub fn of(referee: &Referee) -> Option<&Self> {
        let twin: &dyn Any = referee.compiled.as_deref()?;
        twin.downcast_ref()
    }

    /// The compiled program. It is compiled at the first call, and again if a guess has failed.
    fn executable(&self, referee: &Referee) -> Executable {
        let mut latest = lock(&self.executable);
        if let Some(executable) = &*latest
            && executable.program.guesses.are_current()
        {
            return executable.clone();
        }
        let executable = Executable::new(self.compile(referee));
        *latest = Some(executable.clone());
        executable
    }

    fn compile(&self, referee: &Referee) -> Program {
        let Some(game) = &self.game else {
            let guesses = Guesses::of_game(&self.failures, referee.program.model.kinds.len());
            let schema = Arc::new(game_schema(referee, &guesses.hints));
            return Program::new(referee, schema, guesses, self.backend);
        };
        let game_compiler = Self::of(game).expect("a policy is compiled only if its game is");
        let game_program = game_compiler.executable(game).program;
        let guesses = Guesses::of_policy(&self.failures, &game_program.guesses);
        Program::new(referee, Arc::clone(&game_program.schema), guesses, self.backend)
    }

    /// Each part that is left to the register machine, with the reason and a fix. A policy's do not
    /// include its game's.
    #[cfg(feature = "cli")]
    pub fn slow_parts(&self, referee: &Referee) -> Vec<Diagnostic> {
        let program = self.executable(referee).program;
        let mut parts: Vec<(&str, Option<&Obstacle>)> = Vec::new();
        if let Some(policy) = &program.policy {
            parts.push(("the policy's rules are", policy.rules.as_ref().err()));
            parts.push(("the policy's search is", policy.search.as_ref().err()));
        } else {
            parts.push(("the game is", program.game.as_ref().err()));
            if let Ok(game) = &program.game {
                for measure in &game.measures {
                    parts.push(("a measure is", measure.as_ref().err()));
                }
            }
        }
        let mut diagnostics = Vec::new();
        for (part, obstacle) in parts {
            let Some(obstacle) = obstacle else { continue };
            let diagnostic = Diagnostic::warning(format!("{part} not compiled: {}", obstacle.reason));
            let location = referee.program.code.sources.locate(obstacle.span);
            diagnostics.push(diagnostic.at(location).with_help(obstacle.fix));
        }
        diagnostics
    }

    /// Each call of a `memo fn`, and each sum over one, that a policy's search cannot keep up to date.
    #[cfg(feature = "cli")]
    pub fn parts_not_kept(&self, referee: &Referee) -> Vec<Diagnostic> {
        let program = self.executable(referee).program;
        let mut diagnostics = Vec::new();
        for miss in program.policy.iter().flat_map(|policy| &policy.not_kept) {
            let diagnostic =
                Diagnostic::warning(format!("{} is not kept up to date in the search", miss.reason));
            diagnostics
                .push(diagnostic.at(referee.program.code.sources.locate(miss.span)).with_help(miss.fix));
        }
        diagnostics
    }
}

/// Keeps a [`FlatState`] from one job to the next. A clone starts without one.
#[derive(Default)]
pub(crate) struct StateCache {
    state: Option<Box<FlatState>>,
    /// Whether the game is known not to compile.
    cannot_compile: bool,
}

impl Clone for StateCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl StateCache {
    /// Does a job on compiled code. `None` if that declines, and the register machine must do the job.
    ///
    /// If a guess fails, the program is compiled again and the job is retried, so a job must start by
    /// loading its position.
    #[inline]
    pub fn attempt<T>(
        &mut self,
        referee: &Referee,
        mut job: impl FnMut(&mut FlatState) -> Result<T>,
    ) -> Option<T> {
        loop {
            if !self.state.as_ref().is_some_and(|state| state.is_current()) {
                self.renew(referee);
            }
            let state = self.state.as_mut()?;
            let result = job(state).ok();
            if result.is_some() || state.is_current() {
                #[cfg(all(test, feature = "cli"))]
                super::tests::count_job(referee, state, result.is_some());
                return result;
            }
        }
    }

    /// Whether the last job that declined had run out of fuel, stack or room.
    #[cfg(feature = "cli")]
    pub fn has_met_a_limit(&self) -> bool {
        self.state.as_ref().is_some_and(|state| state.has_met_a_limit())
    }

    #[cold]
    fn renew(&mut self, referee: &Referee) {
        if self.cannot_compile {
            return;
        }
        self.state = match Compiler::of(referee) {
            Some(compiler) => FlatState::new(&compiler.executable(referee)).map(Box::new),
            None => None,
        };
        self.cannot_compile = self.state.is_none();
    }
}
