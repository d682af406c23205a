//! Decides whether a game is compiled to flat code.

use std::sync::Arc;

use super::Loader;
use crate::compile::{Compiled, MatcherKind};
use crate::flat::Compiler;
use crate::game::{Game, GameTwin, Referee};
use crate::hooks::slow_under_limit;
use crate::source::Diagnostic;

impl Loader {
    pub(super) fn new_game(&self, mut program: Compiled, twin: Option<Arc<dyn GameTwin>>) -> Game {
        let mut compiler: Option<Arc<dyn GameTwin>> = None;
        if self.option_against_compiling(&program, twin.is_some()).is_none() {
            match self.limit_against_compiling(&program) {
                Some(warning) => program.model.warnings.push(warning),
                None => compiler = Some(Arc::new(Compiler::for_game(self.backend))),
            }
        }
        Game::new(Referee::new(program, twin, compiler))
    }

    /// The option that keeps a game from being compiled. The user chose it, so only `check --speed` reports it.
    pub(super) fn option_against_compiling(&self, game: &Compiled, has_hook: bool) -> Option<Diagnostic> {
        let (cause, fix) = if self.is_interpreted {
            ("`--no-compile` was given", "leave it out")
        } else if self.matcher == MatcherKind::Naive {
            ("the naive matcher was asked for", "leave out `--matcher naive`")
        } else if self.is_profiled {
            ("they are being profiled", "leave out `--profile`")
        } else if has_hook && self.hooks.has_own_game(&game.model) {
            ("the game has a hook of your own", "leave out `native`")
        } else {
            return None;
        };
        Some(Diagnostic::warning(format!("the rules are not compiled, since {cause}")).with_help(fix))
    }

    pub(super) fn limit_against_compiling(&self, game: &Compiled) -> Option<Diagnostic> {
        if self.hooks.ignore_limits {
            return None;
        }
        let limit = game.model.limits.lowered_for_compiled_code()?;
        Some(slow_under_limit("the rules are not compiled", limit))
    }
}
