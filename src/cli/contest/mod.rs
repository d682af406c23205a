//! `gatta match`.

mod curve;
mod sweep;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Args;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::arguments::{Shared, Start};
use super::memory::MemoryFile;
use super::output::{
    Failure, INTERRUPTED, Outcome, counted, grouped, note, print, print_json, report, table,
};
use super::profile::{Profile, Profiling};
use super::trace::Trace;
use crate::error::Result;
use crate::inspect::Curve;
use crate::{Game, Match, Policy, Report};

#[derive(Args)]
pub(super) struct Contest {
    /// A bundled game, or a `.rules` file
    game: String,
    /// A policy for each seat: `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4,width=8`
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1 << 53))]
    games: u64,
    /// Keep each player in the seat that it is given in; otherwise seats rotate
    #[arg(long)]
    fixed_seats: bool,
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
        let (game, seed) = (self.profiling.game(shared, &self.game)?, shared.seed());
        let policies = load_players(shared, &self.players, &game)?;
        let mut contest =
            Match::new(&game, policies).games(self.games).seed(seed.value).fixed_seats(self.fixed_seats);
        contest.setup = self.start.setup()?;
        contest.gallery = self.trace.of_game(&game, &contest.policies)?;
        if let Some(threads) = shared.threads {
            contest = contest.threads(threads.into());
        }
        if !self.sweep.is_empty() {
            return sweep::execute(&self.sweep, contest, shared, seed);
        }
        let results = play(&contest, &self.memory, || seed.report_if(true));
        let profile = Profile::new(game.program(), &contest.policies);
        let results = results.inspect_err(|_| profile.iter().for_each(Profile::show))?;
        if shared.json {
            print_json(&Profile::add_to(profile.as_ref(), as_json(&results, seed.value)))?;
        } else {
            print(&as_text(&results, game.name()))?;
            profile.iter().for_each(Profile::show);
        }
        if results.report.games < self.games { Err(Failure::Reported(INTERRUPTED)) } else { Ok(()) }
    }
}

struct Results {
    report: Report,
    /// For each player, if it learns.
    curves: Vec<Option<Curve>>,
}

fn load_players(shared: &Shared, players: &[String], game: &Game) -> Result<Vec<Policy>> {
    players.iter().map(|written| shared.policy(written, game)).collect()
}

/// Plays a match, and saves what was learnt however it ends.
fn play(contest: &Match, memory: &[PathBuf], on_start: impl FnOnce()) -> Outcome<Results> {
    let mut table = contest.table()?;
    let files = MemoryFile::open_each(memory, &mut table.players)?;
    if !files.is_empty() {
        catch_signals(&contest.interrupted)?;
    }
    on_start();
    table.take_output().iter().for_each(|line| note(line));
    let mut curves: Vec<_> =
        contest.policies.iter().map(|policy| policy.learns().then(Curve::default)).collect();
    let played = contest.play_at(&mut table, |result| {
        result.printed.iter().for_each(|line| note(line));
        for &(player, outcome) in &result.seats {
            curves[player].iter_mut().for_each(|curve| curve.add(outcome, result.measures.first().copied()));
        }
    });
    let unsaved: Vec<_> = files.iter().filter_map(|file| file.save(&table.players).err()).collect();
    unsaved.iter().for_each(|error| report(error.diagnostics()));
    let report = played?;
    if !unsaved.is_empty() {
        return Err(Failure::Reported(1));
    }
    contest.gallery.flush()?;
    if report.games < contest.games {
        note("interrupted; what was learnt has been saved");
    }
    Ok(Results { report, curves })
}

/// A first signal lets the game under way finish. A second Ctrl-C ends the process at once.
fn catch_signals(interrupted: &Arc<AtomicBool>) -> std::io::Result<()> {
    flag::register_conditional_default(SIGINT, Arc::clone(interrupted))?;
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, Arc::clone(interrupted))?;
    [SIGINT, SIGTERM]
        .into_iter()
        .try_for_each(|signal| flag::register(signal, Arc::clone(interrupted)).map(drop))
}

fn as_json(Results { report, curves }: &Results, seed: u64) -> serde_json::Value {
    let players = report.players.iter().zip(curves).map(|(tally, curve)| {
        let mut entry =
            json!({ "name": tally.name, "wins": tally.wins, "losses": tally.losses, "draws": tally.draws });
        if let Some(curve) = curve {
            (entry["curve"], entry["last_loss"]) = (curve::as_json(curve), curve.last_loss.into());
        }
        entry
    });
    let measures = report
        .measures
        .iter()
        .map(|measure| (measure.name.clone(), json!({ "mean": measure.mean, "se": measure.standard_error })));
    json!({
        "games": report.games,
        "seed": seed,
        "mean_length": report.mean_length,
        "players": players.collect::<Vec<_>>(),
        "measures": measures.collect::<serde_json::Map<_, _>>(),
    })
}

fn as_text(Results { report, curves }: &Results, game: &str) -> String {
    let header = ["player", "wins", "draws", "losses"].map(str::to_owned).to_vec();
    let rows = report.players.iter().map(|tally| {
        vec![tally.name.clone(), grouped(tally.wins), grouped(tally.draws), grouped(tally.losses)]
    });
    let mut text = format!(
        "{} of {game}, {:.1} moves long on average\n\n",
        counted(report.games, "game"),
        report.mean_length
    );
    text += &table(std::iter::once(header).chain(rows), 1);
    for measure in &report.measures {
        text += &format!(
            "\n\n{}: mean {:.3}, standard error {:.3}",
            measure.name, measure.mean, measure.standard_error
        );
    }
    let measure = report.measures.first().map(|measure| measure.name.as_str());
    for (tally, curve) in report.players.iter().zip(curves) {
        if let Some(curve) = curve {
            text += &format!("\n\n{}", curve::as_text(curve, &tally.name, measure));
        }
    }
    text
}
