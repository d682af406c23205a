//! Compiles a program when it is first needed, and again when a guess about it has failed.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::code::Reason;
use super::layout::{Hints, Schema};
use super::lower::Obstacle;
use super::program::Program;
use super::{Backend, FlatState};
use crate::game::Referee;
use crate::source::{Diagnostic, Result};

/// Belongs to one [`Referee`], which is given to each of its methods.
pub(crate) struct Compiler {
    /// For a policy, its game's referee.
    game: Option<Arc<Referee>>,
    pub(super) backend: Backend,
    failures: Arc<Failures>,
    program: Mutex<Option<Arc<Program>>>,
    /// For the callers that keep no state of their own.
    pub(super) spare: Mutex<Vec<StateCache>>,
    /// Whether some machine has worked long enough for it to stand in as the game's twin.
    pub(super) is_twin: AtomicBool,
    #[cfg(test)]
    pub(super) jobs: Mutex<super::tests::Jobs>,
}

/// The guesses that have failed, of a game or of a policy's own kinds.
#[derive(Default)]
struct Failures {
    hints: Mutex<Hints>,
    count: AtomicU32,
}

/// What a program was compiled on.
pub(super) struct Guesses {
    pub hints: Hints,
    /// The game's and then the policy's, each with its count at that time.
    sources: Vec<(Arc<Failures>, u32)>,
    /// The kinds from this on are the policy's.
    game_kinds: usize,
}

impl Guesses {
    #[inline]
    pub fn are_current(&self) -> bool {
        self.sources.iter().all(|(failures, count)| failures.count.load(Ordering::Relaxed) == *count)
    }

    /// Notes why flat code declined, if compiling again could help.
    pub fn learn(&self, reason: Reason) {
        let is_own = matches!(reason, Reason::Full(kind) | Reason::Outgrown(kind, _) if kind.index() >= self.game_kinds);
        let (failures, _) = &self.sources[usize::from(is_own)];
        let mut hints = lock(&failures.hints);
        if self.are_current() && hints.learn(reason) {
            failures.count.fetch_add(1, Ordering::Relaxed);
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Compiler {
    pub fn for_game(backend: Backend) -> Self {
        Self {
            game: None,
            backend,
            failures: Arc::default(),
            program: Mutex::default(),
            spare: Mutex::default(),
            is_twin: AtomicBool::new(false),
            #[cfg(test)]
            jobs: Mutex::default(),
        }
    }

    /// `None` if the game is not to be compiled.
    pub fn for_policy(game: &Arc<Referee>) -> Option<Self> {
        Some(Self { game: Some(Arc::clone(game)), ..Self::for_game(Self::of(game)?.backend) })
    }

    pub fn of(referee: &Referee) -> Option<&Self> {
        let twin: &dyn Any = referee.compiled.as_deref()?;
        twin.downcast_ref()
    }

    pub(super) fn program(&self, referee: &Referee) -> Arc<Program> {
        let mut program = lock(&self.program);
        if let Some(current) = program.as_ref().filter(|program| program.guesses.are_current()) {
            return Arc::clone(current);
        }
        let mut guesses = Guesses {
            hints: Hints::default(),
            sources: Vec::new(),
            game_kinds: referee.program.model.kinds.len(),
        };
        let mut schema: Option<Arc<Schema>> = None;
        if let Some(game) = &self.game {
            let compiled = Self::of(game).expect("a policy is compiled only if its game is").program(game);
            guesses.hints.clone_from(&compiled.guesses.hints);
            guesses.sources.clone_from(&compiled.guesses.sources);
            guesses.game_kinds = compiled.guesses.game_kinds;
            schema = Some(Arc::clone(&compiled.schema));
        }
        let hints = lock(&self.failures.hints);
        guesses.hints.extend(&hints);
        guesses.sources.push((Arc::clone(&self.failures), self.failures.count.load(Ordering::Relaxed)));
        drop(hints);
        let schema = schema.unwrap_or_else(|| Arc::new(Schema::of_game(referee, &guesses.hints)));
        Arc::clone(program.insert(Arc::new(Program::new(referee, schema, guesses, self.backend))))
    }

    /// Each part that is left to the register machine, with the reason and a fix. A policy's do not include its game's.
    pub fn slow_parts(&self, referee: &Referee) -> Vec<Diagnostic> {
        let program = self.program(referee);
        let mut parts: Vec<(&str, Option<&Obstacle>)> = Vec::new();
        if let Some(policy) = &program.policy {
            parts.push(("the policy's rules are", policy.rules.as_ref().err()));
            parts.push(("the policy's search is", policy.search.as_ref().err()));
        } else {
            parts.push(("the game is", program.game.as_ref().err()));
            for measure in program.game.iter().flat_map(|game| &game.measures) {
                parts.push(("a measure is", measure.as_ref().err()));
            }
        }
        let mut diagnostics = Vec::new();
        for (part, obstacle) in parts {
            let Some(obstacle) = obstacle else { continue };
            let diagnostic = Diagnostic::warning(format!("{part} not compiled: {}", obstacle.reason));
            let place = referee.program.code.sources.locate(obstacle.span);
            diagnostics.push(diagnostic.at(place).with_help(obstacle.fix));
        }
        diagnostics
    }
}

/// A place to keep a state from one job to the next. A clone starts without one.
#[derive(Default)]
pub(crate) struct StateCache {
    state: Option<Box<FlatState>>,
    /// Whether the game is known not to compile.
    is_hopeless: bool,
}

impl Clone for StateCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl StateCache {
    /// Does a job on compiled code. `None` if it declines, and the register machine must do it.
    /// The job may be tried several times, so it starts by loading its position.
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
                #[cfg(test)]
                super::tests::count_job(referee, state, result.is_some());
                return result;
            }
        }
    }

    /// Whether the last job that declined had run out of fuel, stack or room.
    pub fn has_met_a_limit(&self) -> bool {
        self.state.as_ref().is_some_and(|state| state.has_met_a_limit())
    }

    #[cold]
    fn renew(&mut self, referee: &Referee) {
        let compiler = Compiler::of(referee).filter(|_| !self.is_hopeless);
        self.state = compiler.and_then(|compiler| FlatState::new(compiler.program(referee))).map(Box::new);
        self.is_hopeless = self.state.is_none();
    }
}
