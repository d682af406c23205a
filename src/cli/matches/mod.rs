//! `gatta match`.

mod curve;
mod json;
mod progress;
mod scoreboard;
mod sweep;
mod text;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::arguments::{Seed, Shared, Start};
use super::files::{Use, claim};
use super::memory::MemoryFile;
use super::openings;
use super::output::{Failure, INTERRUPTED, Outcome, counted, grouped, note, report};
use super::profile::{Profile, Profiling};
use super::record::{Header, Shard, Writer};
use super::signals::catch_for_match;
use super::trace::Trace;
use crate::arena::{MatchWorker, Schedule};
use crate::data::as_facts;
use crate::game::seeds;
use crate::policy::Tracer;
use crate::source::{Diagnostic, ErrorKind, Result};
use crate::{Game, Match, Policy, Position};
use progress::Progress;
use scoreboard::Results;
pub(super) use scoreboard::{Scoreboard, show};

#[derive(Args)]
pub(super) struct Contest {
    /// A bundled game, or a `.rules` file
    game: String,
    /// A policy for each seat: `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4,width=8`; or `pbrain:COMMAND`, a Gomoku engine. More players than seats play a round robin
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// How many games to play; in a round robin, for each pairing [default: 100, or each opening from every side]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=Schedule::MOST_GAMES))]
    games: Option<u64>,
    /// Keep each player in the seat that it is given in; otherwise every order of seats is played
    #[arg(long)]
    fixed_seats: bool,
    /// Begin the games with the openings in this file, one to a line, each from every side
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    openings: Option<PathBuf>,
    /// Milliseconds for each move, in place of a search's own budget. The seed then no longer repeats the match
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    time: Option<u32>,
    /// Draw a game once the players have made N moves in it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    draw_after: Option<u32>,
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

impl Contest {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let seed = shared.seed();
        let mut contest = self.contest(shared, seed)?;
        let axes = sweep::axes(&self.sweep, &contest.policies, shared)?;
        let header = Header::new(&contest, &self.game, axes, self.shard.unwrap_or(Shard::WHOLE))?;
        let mut rows = Vec::new();
        let played = self.play(&mut contest, &header, shared, seed, &mut rows);
        let profile = Profile::new(contest.game.program(), &contest.policies);
        let done: u64 = rows.iter().map(|row| row.report.games).sum();
        let due = games_due(&header);
        let is_at_limit = matches!(&played, Err(Failure::Rules(error)) if error.kind() == ErrorKind::Limit);
        if played.is_err() && (rows.is_empty() || done == 0 && !is_at_limit) {
            profile.iter().for_each(Profile::show);
            return played;
        }
        if done < due {
            let ending = if played.is_ok() { "interrupted" } else { "stopped" };
            let is_saved = !self.memory.is_empty() && played.is_ok();
            let saved = if is_saved { "; what was learnt has been saved" } else { "" };
            note(&format!("{ending} after {} of {}{saved}", grouped(done), counted(due, "game")));
        }
        show(&header, &rows, shared.json, profile.as_ref())?;
        played?;
        if done < due { Err(Failure::Reported(INTERRUPTED)) } else { Ok(()) }
    }

    fn contest(&self, shared: &Shared, seed: Seed) -> Outcome<Match> {
        let game = self.profiling.game(shared, &self.game)?;
        let policies = load_players(shared, &self.players, &game)?;
        if self.shard.is_some() {
            check_divisible(&policies, seed)?;
        }
        let mut contest = Match::new(&game, policies).seed(seed.value).fixed_seats(self.fixed_seats);
        contest.setup = self.start.setup()?;
        // A record keeps them as text, and every game reads them.
        for facts in &mut contest.setup.facts {
            *facts = as_facts(contest.game.program(), facts)?;
        }
        if let Some(path) = &self.openings {
            openings::load(path, &mut contest, shared.reading())?;
            contest.games = contest.schedule()?.orders.saturating_mul(contest.openings.len() as u64);
        }
        contest.games = self.games.unwrap_or(contest.games);
        contest.time = self.time.map(|time| Duration::from_millis(time.into()));
        contest.keeps_moves = self.record.is_some();
        contest.keeps_lessons = !self.memory.is_empty();
        contest.draw_after = self.draw_after.map(|moves| moves as usize);
        MemoryFile::claim_each(&self.memory)?;
        if let Some(path) = &self.record {
            claim(path, "--record", Use::Grow)?;
        }
        contest.tracer = self.trace.of_game(&game, &contest.policies)?;
        Ok(shared.threads.iter().fold(contest, |contest, &threads| contest.threads(threads.into())))
    }

    /// Plays each row of a sweep, or the one of a plain match, and saves what was learnt however that ends.
    fn play(
        &self,
        contest: &mut Match,
        header: &Header,
        shared: &Shared,
        seed: Seed,
        rows: &mut Vec<Results>,
    ) -> Outcome {
        let mut table = table_of(contest, header, 0, shared)?;
        let files = MemoryFile::open_each(&self.memory, &mut table.players)?;
        if self.record.is_some() {
            // A mistake in the start position must be found before an older record is replaced.
            let random = seeds::game_stream(contest.seed, header.shard.games(0, header.schedule.games).start);
            let mut start =
                Position::arranged(&contest.game, random, Tracer::default().of_rules(), &contest.setup)?;
            contest.setup.moves.iter().try_for_each(|moves| start.play_written(moves))?;
        }
        catch_for_match(contest)?;
        let mut writer =
            self.record.as_ref().map(|path| Writer::create(path, header, &contest.game)).transpose()?;
        match self.time {
            Some(_) => note(
                "with `--time`, moves depend on the machine's speed, so the seed does not repeat this match",
            ),
            None => seed.report_if(true),
        }
        let progress = Progress::new(games_due(header), self.trace.goes_to_terminal());
        let played = (0..header.rows()).try_for_each(|row| {
            if row > 0 && contest.is_interrupted() {
                return Ok(());
            } else if row > 0 {
                table = table_of(contest, header, row, shared)?;
            }
            progress.note(&table.take_output());
            let mut scoreboard = Scoreboard::new(header, row);
            let played =
                contest.play_at(&mut table, header.shard.games(row, header.schedule.games), |result| {
                    result.details.iter().for_each(|details| progress.note(&details.printed));
                    scoreboard.add(&result);
                    progress.count_game();
                    writer.iter_mut().try_for_each(|writer| writer.add(header, row, &result))
                });
            rows.push(scoreboard.results());
            played
        });
        drop(progress);
        let unsaved: Vec<_> = files.iter().filter_map(|file| file.save(&table.players).err()).collect();
        unsaved.iter().for_each(|error| report(error.diagnostics()));
        played?;
        if !unsaved.is_empty() {
            return Err(Failure::Reported(1));
        }
        Ok(contest.tracer.flush()?)
    }
}

fn load_players(shared: &Shared, players: &[String], game: &Game) -> Result<Vec<Policy>> {
    players.iter().map(|written| shared.policy(written, game)).collect()
}

/// Gives the match a row's players.
fn table_of(contest: &mut Match, header: &Header, row: usize, shared: &Shared) -> Result<MatchWorker> {
    if !header.sweep.is_empty() {
        contest.policies = load_players(shared, &header.players_in(row), &contest.game)?;
    }
    MatchWorker::new(contest)
}

fn games_due(header: &Header) -> u64 {
    let runs = (0..header.rows()).map(|row| header.shard.games(row, header.schedule.games));
    runs.map(|run| run.end - run.start).sum()
}

/// A shard's games must depend on nothing but their numbers.
fn check_divisible(policies: &[Policy], seed: Seed) -> Result<()> {
    let refusal = match policies.iter().find(|policy| policy.learns()) {
        Some(learner) => {
            Diagnostic::error(format!("`{}` learns, so its match cannot be sharded", learner.name()))
                .with_help("each of a learner's games depends on all those before it")
        }
        None if seed.was_drawn => {
            Diagnostic::error("`--shard` needs `--seed`").with_help("give every shard the same one")
        }
        None => return Ok(()),
    };
    Err(refusal.into_error(ErrorKind::Usage))
}
