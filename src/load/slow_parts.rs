//! Reports the parts of a game or a policy that are not compiled to flat code.

use super::Loader;
use super::loaded::Loaded;
use crate::compile::Compiled;
use crate::flat::{Compiler, game_meets_a_limit, trial_start};
use crate::game::Game;
use crate::policy::Policy;
use crate::source::{Diagnostic, Result, Span, on_a_deep_stack};

impl Loader {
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

impl Loaded {
    /// What a policy's search computes afresh though it has a `memo`, with a fix. It is compiled all the same.
    pub(crate) fn parts_not_kept(&self) -> Result<Vec<Diagnostic>> {
        let Self::Policy(Policy { rules: Some(rules), .. }) = self else { return Ok(Vec::new()) };
        on_a_deep_stack(|| {
            Ok(Compiler::of(rules).map_or(Vec::new(), |compiler| compiler.parts_not_kept(rules)))
        })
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
    let file = program.model.own_file_count() - 1;
    Diagnostic::warning(format!("{trial} was too large for compiled code, so the register machine takes over there"))
        .at(program.code.sources.locate(Span { file, ..Span::default() }))
        .with_help("keep to 8,192 legal moves, calls that nest 1,000 deep, and 100 million steps for a move or an evaluation")
}
