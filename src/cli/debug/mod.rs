//! `gatta debug`.

mod command;
mod debugger;
mod motion;
mod prompt;
mod tree;

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Shared, Start, named};
use super::html::Html;
use super::memory::MemoryFile;
use super::output::{Outcome, warn};
use crate::arena::openings;
use crate::game::{ReplaySetup, Setup};
use crate::inspect::RunConfig;
use crate::load::replay::Replay;
use crate::load::{HUMAN, Loaded};
use crate::source::{Diagnostic, Error, ErrorKind, Result, listing, plural};
use crate::{Game, Match, Policy, Strategy, gomocup};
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
    #[arg(long, value_name = "FILE", conflicts_with_all = ["facts", "board", "turn", "moves", "openings", "random_openings", "fixed_seats"])]
    replay: Option<PathBuf>,
    /// Which game, counted from 1: of the record, or else of the match with the same players and `--seed`
    #[arg(long = "game", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    number: Option<u64>,
    /// Start where a player is to make move N of that record, counted from 1 and without chance's
    #[arg(long, value_name = "N", requires = "replay", conflicts_with = "html", value_parser = clap::value_parser!(u32).range(1..))]
    before: Option<u32>,
    /// That match had `--fixed-seats`
    #[arg(long, requires = "number")]
    fixed_seats: bool,
    /// That match had these `--openings`
    #[arg(long, value_name = "FILE", requires = "number", conflicts_with = "moves")]
    openings: Option<PathBuf>,
    /// That match had `--random-openings N`
    #[arg(long, value_name = "N", requires = "number")]
    random_openings: Option<u16>,
    /// Show only what this player sees [default: everything]
    #[arg(long, value_name = "PLAYER")]
    view: Option<String>,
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
            return self.debug_replay(path, shared);
        }
        let seed = shared.seed();
        let file = self.file.as_deref().unwrap_or_default();
        let load = || self.config(file, shared, seed.value);
        let config = load()?;
        seed.report_if(config.may_draw());
        if self.html.is_wanted() {
            self.html.claim()?;
            return self.html.write(file, &config, seed.value, Vec::new(), self.view.as_deref());
        }
        prompt::converse(Debugger::new(&config, seed.value, &load, self.view.as_deref())?)
    }

    fn debug_replay(&self, path: &Path, shared: &Shared) -> Outcome {
        let loader = shared.replay_loader(self.file.as_deref(), &self.players);
        let replay = loader.open(path, self.number)?;
        let seed = replay.seed;
        let number = replay.number;
        let config = self.replay_config(replay)?;
        if self.html.is_wanted() {
            return self.html.write_replay(path, number, &config, seed, self.view.as_deref());
        }
        let reload = || self.replay_config(loader.open(path, self.number)?);
        let mut debugger = Debugger::new(&config, seed, &reload, self.view.as_deref())?;
        if let Some(number) = self.before {
            debugger.session.go_before_move(number as usize)?;
        }
        prompt::converse(debugger)
    }

    fn replay_config(
        &self,
        Replay { game, seats, setup, number, replay_setup, .. }: Replay,
    ) -> Result<RunConfig> {
        self.game_config(game, seats.into_iter().map(Some).collect(), setup, number, replay_setup)
    }

    /// Reads every file afresh.
    fn config(&self, file: &str, shared: &Shared, seed: u64) -> Result<RunConfig> {
        let loaded = if self.players.is_empty() {
            let loaded = shared.loader().load_named(file)?;
            warn(&loaded.warnings());
            loaded
        } else {
            Loaded::Game(shared.game(file)?)
        };
        match loaded {
            Loaded::Program(_) if self.start.needs_a_game() || self.memory.is_some() => Err(Error::usage(
                format!("`{file}` is not a game, so it has no board, turn, moves or memory"),
            )),
            Loaded::Program(program) => {
                Ok(RunConfig::Program { program, strategy: self.strategy, facts: self.start.setup()?.facts })
            }
            Loaded::Game(game) => {
                let mut seats = Vec::new();
                for written in &self.players {
                    seats.push(if written == HUMAN { None } else { Some(shared.policy(written, &game)?) });
                }
                self.config_with_seats(shared, seed, game, seats)
            }
            Loaded::Policy(policy) if policy.is_for_any() => {
                Err(Diagnostic::error(format!("`{file}` is a policy for any game, so it needs one"))
                    .with_help(format!("name it: `gatta debug GAME {file}`"))
                    .into_error(ErrorKind::Usage))
            }
            Loaded::Policy(policy) => {
                let game = policy.game.clone();
                let seat = match &self.start.turn {
                    Some(player) => game.0.seat_of(player)?,
                    None => 0,
                };
                let mut seats = vec![None; seat];
                seats.push(Some(policy));
                self.config_with_seats(shared, seed, game, seats)
            }
        }
    }

    /// A human takes each seat that is `None`, and each seat beyond those that are given.
    fn config_with_seats(
        &self,
        shared: &Shared,
        seed: u64,
        game: Game,
        mut seats: Vec<Option<Policy>>,
    ) -> Result<RunConfig> {
        let names = game.players();
        let number = self.number.map_or(0, |number| number - 1);
        let could_be_match = seats.len() >= names.len() && seats.iter().all(Option::is_some);
        if self.number.is_some() && could_be_match {
            let match_ =
                Match::new(&game, seats.into_iter().flatten()).seed(seed).fixed_seats(self.fixed_seats);
            return self.match_game_config(shared, match_, number);
        }
        if self.openings.is_some() {
            return Err(Error::usage("`--openings` needs the match's players, a policy for every seat"));
        }
        if self.random_openings.is_some() {
            return Err(Error::usage(
                "`--random-openings` needs the match's players, a policy for every seat",
            ));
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
        self.game_config(game, seats, self.start.setup()?, number, ReplaySetup::default())
    }

    /// One game of a match, with the seats and the opening that the match would give it.
    fn match_game_config(&self, shared: &Shared, mut match_: Match, number: u64) -> Result<RunConfig> {
        match_.setup = self.start.setup()?;
        if let Some(path) = &self.openings {
            openings::load(path, &mut match_, shared.reading(), gomocup::opening_moves)?;
        }
        let fixture = match_.schedule()?.fixture(number);
        let seats = fixture.seating.iter().map(|&player| Some(match_.policies[player].clone())).collect();
        let mut setup = match_.setup.clone();
        match_.random_moves = self.random_openings.map_or(0, usize::from);
        if fixture.opening.is_some() || match_.random_moves > 0 {
            setup = openings::setup_of(&match_, number)?;
        }
        let replay_setup = ReplaySetup { seating: fixture.seating.to_vec(), ..ReplaySetup::default() };
        self.game_config(match_.game, seats, setup, number, replay_setup)
    }

    /// Checks `--strategy` and `--memory`, and makes the configuration.
    fn game_config(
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
        let prepare = self.memory.clone().map(MemoryFile::loader);
        Ok(RunConfig::Game { game, seats, setup, number, replay_setup, prepare })
    }
}
