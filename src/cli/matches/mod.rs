//! `gatta match`.

mod cells;
mod conditions;
mod curve;
mod json;
mod mean;
mod progress;
mod report;
mod seats;
mod sweep_text;
mod text;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Seed, Shared, Start};
use super::files::{WriteMode, claim};
use super::inputs::InputObserver;
use super::memory::{self, MemoryFile};
use super::output::{self, Failure, INTERRUPTED, Outcome, counted, grouped, note};
use super::profile::{Profile, Profiling};
use super::signals::catch_for_match;
use super::trace::Trace;
use crate::arena::record::{
    GameWriter, JsonLinesWriter, MatchPlan, Results, Scoreboard, Shard, SweepRequest, games_played,
    sweep_axes, was_ended_by_sprt,
};
use crate::arena::{EloBounds, MatchWorker, Schedule, openings};
use crate::data::as_facts;
use crate::gomocup::{self, PsqFiles};
use crate::load::split_player;
use crate::source::{Diagnostic, ErrorKind, Result};
use crate::{Game, Match, Player, Policy};
pub(super) use conditions::Conditions;
use progress::Progress;
pub(super) use report::print_report;

/// The cap on the games of a sequential test, unless `--games` gives another.
const DEFAULT_SPRT_GAMES: u64 = 1_000_000;

#[derive(Args)]
pub(super) struct MatchCommand {
    /// A bundled game, or a `.rules` file
    game: String,
    /// A policy for each seat: `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4,width=8`; or `pbrain:COMMAND`, a Gomoku engine. More players than seats play a round robin
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// How many games to play; in a round robin, for each pairing [default: 100, or each opening from every side]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=Schedule::MAX_GAMES))]
    games: Option<u64>,
    /// Stop once the first player's lead is shown to be nearer to one of these Elo differences, with 5% errors. `--games` is then a cap, by default 1,000,000
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, conflicts_with_all = ["fixed_seats", "sweep", "shard"])]
    sprt: Option<EloBounds>,
    /// Keep each player in the seat that it is given in; otherwise every order of seats is played
    #[arg(long)]
    fixed_seats: bool,
    /// Begin the games with the openings in this file, one to a line, each from every side
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    openings: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
    /// Save the games as JSON Lines, for `merge` and `--replay`; or for Gomoku, as `.psq` files
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play only part K of N, for `gatta merge` to join; it needs `--seed` and `--record`
    #[arg(long, value_name = "K/N", requires = "record")]
    shard: Option<Shard>,
    /// Load what a policy has learnt from this file, and save it there; give one for each player that learns
    #[arg(long, value_name = "FILE")]
    memory: Vec<PathBuf>,
    /// Play a match for each value of a player's parameter: NAME for a bool, or NAME=1,2,3. It varies the first player that has it; 2:NAME picks the second player. Repeat it for every combination
    #[arg(long, value_name = "NAME", conflicts_with_all = ["memory", "profile"])]
    sweep: Vec<String>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    trace: Trace,
    #[command(flatten)]
    profiling: Profiling,
}

/// A match that is being played, and the results that it has so far.
struct MatchRun<'a> {
    match_: Match,
    plan: MatchPlan,
    shared: &'a Shared,
    /// `None` without `--record`.
    writer: Option<Box<dyn GameWriter>>,
    rows: Vec<Results>,
}

impl MatchCommand {
    /// A match that is interrupted, or that fails, still reports the games that it has finished.
    pub fn execute(self, shared: &Shared) -> Outcome {
        let seed = shared.seed();
        let match_ = self.build_match(shared, seed)?;
        let requests: Vec<SweepRequest> = self.sweep.iter().map(|flag| parse_sweep(flag)).collect();
        let axes = sweep_axes(&requests, &match_.policies, |player| shared.policy(player, &match_.game))?;
        let plan = MatchPlan::new(&match_, &self.game, axes, self.shard.unwrap_or(Shard::WHOLE), self.sprt)?;
        let mut run = MatchRun { match_, plan, shared, writer: None, rows: Vec::new() };
        let outcome = self.play(&mut run, seed);

        let profile = Profile::new(run.match_.game.program(), &run.match_.policies);
        let played = games_played(&run.rows);
        let planned = run.plan.shard_game_count();
        let is_at_limit = matches!(&outcome, Err(Failure::Rules(error)) if error.kind() == ErrorKind::Limit);
        let has_report = !run.rows.is_empty() && (played > 0 || is_at_limit);
        if outcome.is_err() && !has_report {
            if let Some(profile) = &profile {
                profile.show();
            }
            return outcome;
        }
        let is_cut_short = played < planned && !was_ended_by_sprt(&run.rows);
        if is_cut_short {
            let ending = if outcome.is_ok() { "interrupted" } else { "stopped" };
            let is_saved = !self.memory.is_empty() && outcome.is_ok();
            let saved = if is_saved { "; what was learnt has been saved" } else { "" };
            note(&format!("{ending} after {} of {}{saved}", grouped(played), counted(planned, "game")));
        }
        print_report(&run.plan, &run.rows, profile.as_ref(), shared)?;
        outcome?;
        if is_cut_short { Err(Failure::Reported(INTERRUPTED)) } else { Ok(()) }
    }

    fn build_match(&self, shared: &Shared, seed: Seed) -> Outcome<Match> {
        let game = self.profiling.game(shared, &self.game)?;
        let policies = load_players(shared, &self.players, &game)?;
        if self.sprt.is_some() {
            check_sprt_players(&game, &policies)?;
        }
        if self.shard.is_some() {
            Shard::check_players(&policies)?;
            if seed.was_drawn {
                let error =
                    Diagnostic::error("`--shard` needs `--seed`").with_help("give every shard the same one");
                return Err(error.into_error(ErrorKind::Usage).into());
            }
        }
        let mut match_ = Match::new(&game, policies).seed(seed.value).fixed_seats(self.fixed_seats);
        match_.setup = self.start.setup()?;
        // Data files become the text of facts once, since a record keeps that text and every game reads it.
        for facts in &mut match_.setup.facts {
            *facts = as_facts(match_.game.program(), facts)?;
        }
        if let Some(path) = &self.openings {
            openings::load(path, &mut match_, shared.reading(), gomocup::opening_moves)?;
            match_.games = match_.schedule()?.orders.saturating_mul(match_.openings.len() as u64);
        }
        if let Some(games) = self.games {
            match_.games = games;
        } else if self.sprt.is_some() {
            match_.games = DEFAULT_SPRT_GAMES;
        }
        self.conditions.apply(&mut match_)?;
        match_.keeps_moves = self.record.is_some();
        match_.saves_memory = !self.memory.is_empty();
        memory::claim_all(&self.memory)?;
        if let Some(path) = &self.record {
            claim(path, "--record", WriteMode::Grow)?;
        }
        match_.tracer = self.trace.of_game(&game, &match_.policies)?;
        if let Some(threads) = shared.threads {
            match_ = match_.threads(threads.into());
        }
        Ok(match_)
    }

    /// Plays the games, and saves what was learnt however they end.
    fn play(&self, run: &mut MatchRun, seed: Seed) -> Outcome {
        let mut worker = run.worker_for(0)?;
        let memory_files = MemoryFile::open_all(&self.memory, &mut worker.players, &InputObserver)?;
        if self.record.is_some() {
            // A mistake in the start position must be found before an older record is replaced.
            openings::setup_of(&run.match_, run.plan.shard_games(0).start)?;
        }
        catch_for_match(&run.match_)?;
        if let Some(path) = &self.record {
            run.writer = Some(create_writer(path, &run.plan, &run.match_.game)?);
        }
        if run.match_.time.is_some() {
            note(
                "with `--time`, moves depend on the machine's speed, so the seed does not repeat this match",
            );
        } else {
            seed.report();
        }
        // A trace would be written all over the bar.
        let progress = if self.trace.goes_to_terminal() {
            Progress::hidden()
        } else {
            Progress::new(run.plan.shard_game_count())
        };
        let played = run.play_rows(&mut worker, progress);
        if let Some(leftover) = run.writer.as_ref().and_then(|writer| writer.leftover()) {
            note(&format!("`{}` is from an earlier match, and stays", leftover.display()));
        }
        let saved = save_all(&memory_files, &worker.players);
        played?;
        saved?;
        Ok(run.match_.tracer.flush()?)
    }
}

impl MatchRun<'_> {
    /// `worker` must have the first row's players. The progress bar is erased when this returns.
    fn play_rows(&mut self, worker: &mut MatchWorker, progress: Progress) -> Result<()> {
        self.play_row(0, worker, &progress)?;
        for row in 1..self.plan.header.row_count() {
            if self.match_.is_interrupted() {
                break;
            }
            *worker = self.worker_for(row)?;
            self.play_row(row, worker, &progress)?;
        }
        Ok(())
    }

    fn play_row(&mut self, row: usize, worker: &mut MatchWorker, progress: &Progress) -> Result<()> {
        progress.note(&worker.take_output());
        let mut scoreboard = Scoreboard::new(&self.plan, row);
        let played = self.match_.play_games_until(worker, self.plan.shard_games(row), |result| {
            if let Some(details) = &result.details {
                progress.note(&details.printed);
            }
            scoreboard.add(&result);
            progress.count_game();
            if let Some(writer) = &mut self.writer {
                writer.write_game(&self.plan, row, &result)?;
            }
            Ok(if scoreboard.is_final() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        self.rows.push(scoreboard.into_results(self.rows.first()));
        played
    }

    /// Gives the match the players of a row, and makes a worker for them.
    fn worker_for(&mut self, row: usize) -> Result<MatchWorker> {
        let header = &self.plan.header;
        if !header.sweep.is_empty() {
            self.match_.policies = load_players(self.shared, &header.players_in(row), &self.match_.game)?;
        }
        MatchWorker::new(&self.match_)
    }
}

fn load_players(shared: &Shared, players: &[String], game: &Game) -> Result<Vec<Policy>> {
    players.iter().map(|written| shared.policy(written, game)).collect()
}

fn check_sprt_players(game: &Game, policies: &[Policy]) -> Result<()> {
    let seats = game.players().len();
    if seats != 2 || policies.len() != 2 {
        let players = counted(policies.len() as u64, "player");
        let seats = counted(seats as u64, "seat");
        let message =
            format!("`--sprt` needs two players in two seats, but this match has {players} and {seats}");
        return Err(Diagnostic::error(message).into_error(ErrorKind::Usage));
    }
    if game.program().game().payoff.is_some() {
        let message = format!("`--sprt` counts wins, but `{}` is played for its payoff", game.name());
        let help = "without `--sprt`, the report gives each player's payoff and its standard error";
        return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
    }
    if let Some(learner) = policies.iter().find(|policy| policy.learns()) {
        return Err(Diagnostic::error(format!("`--sprt` cannot test `{}`, which learns", learner.name))
            .with_help(
                "a learner's strength changes from game to game; without `--sprt`, the report charts it",
            )
            .into_error(ErrorKind::Usage));
    }
    Ok(())
}

/// `NAME` or `NAME=1,2,3`, perhaps after a player's number and a colon.
fn parse_sweep(flag: &str) -> SweepRequest<'_> {
    let (target, values) = match flag.split_once('=') {
        Some((target, values)) => (target, Some(split_values(values))),
        None => (flag, None),
    };
    match target.split_once(':') {
        Some((player, name)) => SweepRequest { player: Some(player), name: name.trim(), values },
        None => SweepRequest { player: None, name: target.trim(), values },
    }
}

/// The values are split as a player's settings are: at each comma that is outside brackets and quotes.
fn split_values(values: &str) -> Vec<String> {
    let as_player = format!(".rules:{values}");
    let (_, values) = split_player(&as_player);
    values.into_iter().map(|value| value.trim().to_owned()).collect()
}

/// The path's extension picks the format.
fn create_writer(path: &Path, plan: &MatchPlan, game: &Game) -> Result<Box<dyn GameWriter>> {
    if !gomocup::is_psq_path(path) {
        return Ok(Box::new(JsonLinesWriter::create(path, plan)?));
    }
    Ok(Box::new(PsqFiles::create(path, plan, game)?))
}

/// Tries every file, and reports each that cannot be saved.
fn save_all(files: &[MemoryFile], players: &[Player]) -> Outcome {
    let mut outcome = Ok(());
    for file in files {
        if let Err(error) = file.save(players) {
            output::report(error.diagnostics());
            outcome = Err(Failure::Reported(1));
        }
    }
    outcome
}
