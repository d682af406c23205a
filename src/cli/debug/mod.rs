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
use super::html::Html;
use super::memory::MemoryFile;
use super::openings;
use super::output::{Outcome, warn};
use super::record::{Replay, Substitutes};
use crate::game::{ReplaySetup, Setup};
use crate::inspect::RunConfig;
use crate::load::Loaded;
use crate::source::{Diagnostic, Error, ErrorKind, Result, listing, plural};
use crate::{Game, Match, Player, Policy, Strategy};
use debugger::Debugger;

#[derive(Args)]
pub(super) struct Debug {
    /// A program, a game, or a policy, which then takes the first seat of its game, or that of `--turn`
    #[arg(required_unless_present = "replay")]
    file: Option<String>,
    /// For a game: `human` or a policy for each seat [default: `human`]
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// Override a program's strategy
    #[arg(long, value_name = "NAME", value_parser = named::<Strategy>)]
    strategy: Option<Strategy>,
    /// What a policy has learnt; the file is only read
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    /// Go through a game of this record, or a `.psq` file; the game and the players default to its own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["facts", "board", "turn", "moves", "openings", "fixed_seats"])]
    replay: Option<PathBuf>,
    /// Which game, counted from 1: of the record, or else of the match with the same players and `--seed`
    #[arg(long = "game", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    number: Option<u64>,
    /// That match had `--fixed-seats`
    #[arg(long, requires = "number")]
    fixed_seats: bool,
    /// That match had these `--openings`
    #[arg(long, value_name = "FILE", requires = "number", conflicts_with = "moves")]
    openings: Option<PathBuf>,
    #[command(flatten)]
    html: Html,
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
        if let Some(path) = &self.replay {
            let given = Substitutes { game: self.file.as_deref(), players: &self.players };
            let open = || Replay::open(path, self.number, given, shared);
            let replay = open()?;
            let seed = replay.seed;
            if self.html.is_wanted() {
                return self.html.write_replay(path, replay.number, &self.replayed(replay)?, seed);
            }
            return prompt::converse(Debugger::new(&self.replayed(replay)?, seed, &|| {
                self.replayed(open()?)
            })?);
        }
        let seed = shared.seed();
        let file = self.file.as_deref().unwrap_or_default();
        let load = || self.config(file, shared, seed.value);
        let config = load()?;
        seed.report_if(config.may_draw());
        if self.html.is_wanted() {
            self.html.claim()?;
            return self.html.write(file, &config, seed.value, Vec::new());
        }
        prompt::converse(Debugger::new(&config, seed.value, &load)?)
    }

    fn replayed(&self, Replay { game, seats, setup, number, replay_setup, .. }: Replay) -> Result<RunConfig> {
        self.prepared(game, seats.into_iter().map(Some).collect(), setup, number, replay_setup)
    }

    /// Reads every file afresh.
    fn config(&self, file: &str, shared: &Shared, seed: u64) -> Result<RunConfig> {
        let loaded = match self.players.is_empty() {
            true => shared.loader().runnable(file).inspect(|loaded| warn(&loaded.warnings()))?,
            false => Loaded::Game(shared.game(file)?),
        };
        match loaded {
            Loaded::Program(_) if self.start.needs_a_game() || self.memory.is_some() => Err(Error::usage(
                format!("`{file}` is not a game, so it has no board, turn, moves or memory"),
            )),
            Loaded::Program(program) => {
                Ok(RunConfig::Program { program, strategy: self.strategy, facts: self.start.setup()?.facts })
            }
            Loaded::Game(game) => {
                let seat = |written: &String| {
                    (written != "human").then(|| shared.policy(written, &game)).transpose()
                };
                self.seated(shared, seed, game.clone(), self.players.iter().map(seat).collect::<Result<_>>()?)
            }
            Loaded::Policy(policy) if policy.is_for_any() => {
                Err(Diagnostic::error(format!("`{file}` is a policy for any game, so it needs one"))
                    .with_help(format!("name it: `gatta debug GAME {file}`"))
                    .into_error(ErrorKind::Usage))
            }
            Loaded::Policy(policy) => {
                let seat =
                    self.start.turn.as_deref().map_or(Ok(0), |player| policy.game.0.seat_of(player))?;
                self.seated(
                    shared,
                    seed,
                    policy.game.clone(),
                    [vec![None; seat], vec![Some(policy)]].concat(),
                )
            }
        }
    }

    fn seated(
        &self,
        shared: &Shared,
        seed: u64,
        game: Game,
        mut seats: Vec<Option<Policy>>,
    ) -> Result<RunConfig> {
        let names = game.players();
        let number = self.number.map_or(0, |number| number - 1);
        if self.number.is_some() && seats.len() >= names.len() && seats.iter().all(Option::is_some) {
            let contest = Match::new(&game, seats.into_iter().flatten());
            return self.as_in_match(shared, contest.seed(seed).fixed_seats(self.fixed_seats), number);
        } else if self.openings.is_some() {
            return Err(Error::usage("`--openings` needs the match's players, a policy for every seat"));
        }
        if seats.len() > names.len() {
            let has = plural(names.len(), "player");
            let given = seats.len();
            return Err(Error::usage(format!(
                "`{}` is for {has}, {}, but this gives {given}",
                game.name(),
                listing(names, "and")
            )));
        }
        seats.resize(names.len(), None);
        self.prepared(game, seats, self.start.setup()?, number, ReplaySetup::default())
    }

    fn as_in_match(&self, shared: &Shared, mut contest: Match, number: u64) -> Result<RunConfig> {
        contest.setup = self.start.setup()?;
        self.openings.iter().try_for_each(|path| openings::load(path, &mut contest, shared.reading()))?;
        let fixture = contest.schedule()?.fixture(number);
        let seats = fixture.seating.iter().map(|&player| Some(contest.policies[player].clone())).collect();
        let opening = fixture.opening.map(|opening| Arc::clone(&contest.openings[opening]));
        let setup = Setup { moves: opening.or(contest.setup.moves), ..contest.setup };
        let replay_setup = ReplaySetup { seating: fixture.seating.to_vec(), ..ReplaySetup::default() };
        self.prepared(contest.game, seats, setup, number, replay_setup)
    }

    fn prepared(
        &self,
        game: Game,
        seats: Vec<Option<Policy>>,
        setup: Setup,
        number: u64,
        replay_setup: ReplaySetup,
    ) -> Result<RunConfig> {
        if self.strategy.is_some_and(|strategy| strategy != Strategy::Order) {
            return Err(Error::usage("a game's strategy is always `order`, and a policy declares its own"));
        }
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
        Ok(RunConfig::Game {
            game,
            seats,
            setup,
            number,
            replay_setup,
            prepare: self.memory.clone().map(recall),
        })
    }
}
