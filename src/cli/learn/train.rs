//! `gatta train`.

use std::sync::atomic::Ordering;
use std::time::Instant;

use clap::Args;
use serde::Serialize;

use super::chart::Curve;
use super::files::{CHECKPOINT_INTERVAL, LearnerFiles, SIGNATURE};
use super::flags::{LearnerFlags, threads};
use super::progress::{Progress, Signals};
use super::report::UnseenScore;
use crate::cli::arguments::Shared;
use crate::cli::output::{Failure, INTERRUPTED, Outcome, grouped, note, print, print_json};
use crate::learn::network::{CurvePoint, Training};
use crate::source::{Error, Result};

/// The learning curve has about this many points.
const CURVE_POINTS: f64 = 40.0;
/// The most unseen games that one point is measured on.
const MAX_GAMES_FOR_A_POINT: u64 = 200;

#[derive(Args)]
pub(in crate::cli) struct Train {
    #[command(flatten)]
    flags: LearnerFlags,
    /// How long to train for, in all
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    seconds: u64,
    /// Train on this many games in all, in place of a time; the seed then decides the weights
    #[arg(long, value_name = "N", conflicts_with = "seconds", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    policy: String,
    weights: String,
    seed: u64,
    games: u64,
    unseen: UnseenScore,
}

impl Train {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let spec = self.flags.spec(shared, "train")?;
        let Some(model) = &spec.model().network else {
            return Err(Error::usage(format!("`{}` has no `network` declaration", spec.policy.name())).into());
        };
        let files = LearnerFiles::new(&self.flags, "trained.rules")?;
        let checkpoint = files.checkpoint()?;
        let seed = files.seed(shared, checkpoint.as_deref(), Training::seed_of)?;
        let mut training = Training::new(&spec, model, seed, threads(shared))?;
        if let Some(bytes) = &checkpoint {
            training.restore(bytes).map_err(|error| files.cannot_resume(error))?;
            let games = grouped(training.games);
            let path = files.path("checkpoint");
            note(&format!(
                "going on from {games} games and {:.0} s of `{}`",
                training.seconds,
                path.display()
            ));
        }
        let objective = spec.objective();
        self.run(&mut training, &files, &objective)?;

        let unseen = UnseenScore::new(&training.test(self.flags.test_games)?, self.flags.test_games);
        let budget = match self.games {
            Some(_) => format!("--games {}", training.games),
            None => format!("--seconds {}", self.seconds),
        };
        let command = format!("{} {budget} --seed {seed}", self.flags.command("train", shared));
        let result = format!("at depth 1, {}", unseen.summary(&objective));
        let heading = format!(
            "{SIGNATURE}a value network, in {} games of its own play.\n\nIt gave, {result}.\n\n    {command}",
            grouped(training.games)
        );
        let weights_path = files.path("weights");
        let weights_name = weights_path.file_name().unwrap_or_default().to_string_lossy();
        files.write("weights", &training.weights())?;
        files.write_policy(&training.listing(&self.flags.target(&files.policy), &heading, &weights_name))?;
        let policy = files.policy.display().to_string();
        let weights = weights_path.display().to_string();
        if shared.json {
            return print_json(&Report { policy, weights, seed, games: training.games, unseen });
        }
        print(&format!("{result}\nwrote {policy} and {weights}, by `{command}`"))
    }

    /// How much of the games or the time has been used, from 0 to 1.
    fn fraction_done(&self, games: u64, seconds: f64) -> f64 {
        match self.games {
            Some(all) => games as f64 / all as f64,
            None => seconds / self.seconds as f64,
        }
    }

    /// Trains until the games or the time are used up. The training so far is saved even after an error or a signal.
    fn run(&self, training: &mut Training, files: &LearnerFiles, objective: &str) -> Outcome {
        let signals = Signals::catch()?;
        let progress = Progress::new();
        let started = Instant::now();
        let earlier_seconds = training.seconds;
        let seconds = || earlier_seconds + started.elapsed().as_secs_f64();
        let done = |training: &Training| self.fraction_done(training.games, training.seconds);
        let mut last_saved = Instant::now();
        let mut result = Ok(());
        while done(training) < 1.0 && result.is_ok() && !signals.interrupted.load(Ordering::Relaxed) {
            let before = done(training);
            result =
                training.learn_one_batch(|games| self.fraction_done(games, seconds()), &signals.interrupted);
            training.seconds = seconds();
            let after = done(training);
            let is_point_due = (after * CURVE_POINTS).floor() > (before * CURVE_POINTS).floor();
            if result.is_ok() && is_point_due {
                result = self.add_point(training, &progress, before);
            }
            if last_saved.elapsed() >= CHECKPOINT_INTERVAL {
                save(training, files, objective)?;
                last_saved = Instant::now();
            }
        }
        // The bar must be cleared before anything else is printed.
        drop(progress);
        save(training, files, objective)?;
        result?;
        if done(training) < 1.0 {
            let games = grouped(training.games);
            note(&format!("interrupted after {games} games; the same command goes on from there"));
            return Err(Failure::Reported(INTERRUPTED));
        }
        Ok(())
    }

    /// Tests the network, adds the score to the learning curve, and reports it.
    fn add_point(&self, training: &mut Training, progress: &Progress, fraction_done: f64) -> Result<()> {
        // When training is timed, testing must not crowd it out.
        let min_games = if self.games.is_some() { 30 } else { 1 };
        let since_last = training.games - training.curve.last().map_or(0, |point| point.games);
        let unseen = training.test((since_last / 2).clamp(min_games, MAX_GAMES_FOR_A_POINT))?.mean();
        let games = training.games;
        let seconds = training.seconds;
        training.curve.push(CurvePoint { games, seconds, unseen });
        let line = format!("{} games in {seconds:.0} s: {unseen:.2} on unseen games", grouped(games));
        progress.report(fraction_done, line);
        Ok(())
    }
}

/// Writes the checkpoint and the learning curve.
fn save(training: &Training, files: &LearnerFiles, objective: &str) -> Result<()> {
    let rows = training.curve.iter().map(|point| vec![point.games as f64, point.unseen, point.seconds]);
    let curve = Curve {
        columns: &["games", "on_unseen_games", "seconds"],
        lines: 1,
        rows: rows.collect(),
        title: format!("{objective}, at depth 1"),
    };
    files.save(&training.checkpoint(), &curve)
}
