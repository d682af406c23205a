//! Decides whether a game is compiled to flat code, and reports the parts that are not.

use std::sync::Arc;

use super::Loader;
use super::loaded::Loaded;
use super::stack::on_a_deep_stack;
use crate::compile::{Compiled, Matcher};
use crate::flat::{Compiler, game_meets_a_limit, trial_start};
use crate::game::{Game, GameTwin, Referee};
use crate::hooks::slow_under_limit;
use crate::policy::Policy;
use crate::source::{Diagnostic, Result, Span};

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
    fn option_against_compiling(&self, game: &Compiled, has_hook: bool) -> Option<Diagnostic> {
        let (cause, fix) = if self.is_interpreted {
            ("`--no-compile` was given", "leave it out")
        } else if self.matcher == Matcher::Naive {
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

    fn limit_against_compiling(&self, game: &Compiled) -> Option<Diagnostic> {
        if self.hooks.ignore_limits {
            return None;
        }
        let limit = game.model.limits.lowered_for_compiled_code()?;
        Some(slow_under_limit("the rules are not compiled", limit))
    }

    /// Each part of a file that this loader has left to the register machine, with the reason and a fix.
    pub(crate) fn slow_parts(&self, loaded: &Loaded) -> Result<Vec<Diagnostic>> {
        on_a_deep_stack(|| {
            Ok(match loaded {
                Loaded::Program(_) => {
                    let message = "this program is not compiled: only games and policies are";
                    vec![Diagnostic::warning(message).with_help("`run --profile` shows where its time goes")]
                }
                Loaded::Game(game) => self.slow_parts_of_game(game),
                Loaded::Policy(policy) => {
                    let mut parts = self.slow_parts_of_game(&policy.game);
                    add_slow_parts(policy, &mut parts);
                    parts
                }
            })
        })
    }

    fn slow_parts_of_game(&self, game: &Game) -> Vec<Diagnostic> {
        if let Some(compiler) = Compiler::of(&game.0) {
            let mut parts = compiler.slow_parts(&game.0);
            if trial_start(game).is_some_and(|start| game_meets_a_limit(&start)) {
                parts.push(too_large("a trial game", game.program()));
            }
            return parts;
        }
        let option = self.option_against_compiling(game.program(), game.0.twin.is_some());
        match option.or_else(|| self.limit_against_compiling(game.program())) {
            Some(reason) => vec![reason],
            None => Vec::new(),
        }
    }
}

fn add_slow_parts(policy: &Policy, parts: &mut Vec<Diagnostic>) {
    if let Some(rules) = &policy.rules
        && let Some(compiler) = Compiler::of(rules)
    {
        parts.extend(compiler.slow_parts(rules));
        if trial_start(&policy.game).is_some_and(|start| policy.meets_a_limit_at(&start)) {
            parts.push(too_large("a trial decision", &rules.program));
        }
    }
    if let Some(rollout) = &policy.rollout {
        add_slow_parts(rollout, parts);
    }
}

/// The warning points at the whole file, since compiled code does not say which rule it declined at.
fn too_large(trial: &str, program: &Compiled) -> Diagnostic {
    let file = program.model.sources.len() - 1;
    Diagnostic::warning(format!("{trial} was too large for compiled code, so the register machine takes over there"))
        .at(program.code.sources.locate(Span { file, ..Span::default() }))
        .with_help("keep to 8,192 legal moves, calls that nest 1,000 deep, and 100 million steps for a move or an evaluation")
}
