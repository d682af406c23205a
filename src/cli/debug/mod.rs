//! `gatta debug`.

mod command;
mod debugger;
mod motion;
mod prompt;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::arguments::{Shared, Start, named};
use super::memory::MemoryFile;
use super::output::{Outcome, warn};
use crate::error::{Diagnostic, Error, ErrorKind, Result, listing, plural};
use crate::inspect::Cast;
use crate::load::Loaded;
use crate::{Game, Player, Policy, Strategy};
use debugger::Debugger;

#[derive(Args)]
pub(super) struct Debug {
    /// A program, a game, or a policy, which then takes the first seat of its game
    file: String,
    /// For a game: `human` or a policy for each seat [default: `human`]
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// Override a program's strategy
    #[arg(long, value_name = "NAME", value_parser = named::<Strategy>)]
    strategy: Option<Strategy>,
    /// What a policy has learnt; the file is only read
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    /// Play this game of the match with the same players and `--seed`, counted from 1
    #[arg(long = "game", value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    number: u64,
    #[command(flatten)]
    start: Start,
}

impl Debug {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if shared.json {
            return Err(
                Error::usage("`debug` has no JSON form; `--trace-format json` reports each firing").into()
            );
        }
        let seed = shared.seed();
        let cast = self.cast(shared)?;
        seed.report_if(cast.may_draw());
        prompt::converse(Debugger::new(&cast, seed.value, &|| self.cast(shared))?)
    }

    /// Reads every file afresh.
    fn cast(&self, shared: &Shared) -> Result<Cast> {
        let loaded = match self.players.is_empty() {
            true => shared.loader().runnable(&self.file).inspect(|loaded| warn(&loaded.warnings()))?,
            false => Loaded::Game(shared.game(&self.file)?),
        };
        match loaded {
            Loaded::Program(_) if self.start.needs_a_game() || self.memory.is_some() => Err(Error::usage(
                format!("`{}` is not a game, so it has no board, turn, moves or memory", self.file),
            )),
            Loaded::Program(program) => {
                Ok(Cast::Program { program, strategy: self.strategy, facts: self.start.setup()?.facts })
            }
            Loaded::Game(game) => {
                let seat = |written: &String| {
                    (written != "human").then(|| shared.policy(written, &game)).transpose()
                };
                self.seated(game.clone(), self.players.iter().map(seat).collect::<Result<_>>()?)
            }
            Loaded::Policy(policy) if policy.rules.iter().any(|rules| rules.policy().is_for_any) => {
                Err(Diagnostic::error(format!("`{}` is a policy for any game, so it needs one", self.file))
                    .with_help(format!("name it: `gatta debug GAME {}`", self.file))
                    .into_error(ErrorKind::Usage))
            }
            Loaded::Policy(policy) => self.seated(policy.game.clone(), vec![Some(policy)]),
        }
    }

    fn seated(&self, game: Game, mut seats: Vec<Option<Policy>>) -> Result<Cast> {
        let names = game.players();
        if seats.len() > names.len() {
            let (has, given) = (plural(names.len(), "player"), seats.len());
            return Err(Error::usage(format!(
                "`{}` is for {has}, {}, but this gives {given}",
                game.name(),
                listing(names, "and")
            )));
        }
        if self.strategy.is_some_and(|strategy| strategy != Strategy::Order) {
            return Err(Error::usage("a game's strategy is always `order`, and a policy declares its own"));
        }
        seats.resize(names.len(), None);
        let has_learner = seats.iter().flatten().any(Policy::learns);
        if self.memory.is_some() && !has_learner {
            return Err(Error::usage("`--memory` needs a policy that learns, and there is none here"));
        }
        let recall = |path: PathBuf| {
            Arc::new(
                move |player: &mut Player| {
                    if player.policy.learns() { MemoryFile::read(&path, player) } else { Ok(()) }
                },
            ) as _
        };
        Ok(Cast::Game {
            game,
            seats,
            setup: self.start.setup()?,
            number: self.number - 1,
            prepare: self.memory.clone().map(recall),
        })
    }
}
