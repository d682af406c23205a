//! `gatta train`.

use std::sync::atomic::Ordering;
use std::time::Instant;

use clap::Args;
use serde_json::json;

use super::chart::Curve;
use super::files::{Files, SIGNATURE};
use super::{CHECKPOINT_INTERVAL, Learning, Progress, Signals, verdict};
use crate::cli::arguments::Shared;
use crate::cli::output::{Failure, INTERRUPTED, Outcome, grouped, note, print, print_json};
use crate::learn::network::{Point, Training};
use crate::source::Error;

/// The curve has about this many points, each from at most this many unseen games.
const POINTS: f64 = 40.0;
const GAMES_FOR_A_POINT: u64 = 200;

#[derive(Args)]
pub(in crate::cli) struct Train {
    #[command(flatten)]
    learning: Learning,
    /// How long to train for, in all
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    seconds: u64,
    /// Train on this many games in all, in place of a time; the seed then decides the weights
    #[arg(long, value_name = "N", conflicts_with = "seconds", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
}

impl Train {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let spec = self.learning.spec(shared, "train")?;
        let model =
            spec.model().network.as_ref().ok_or_else(|| {
                Error::usage(format!("`{}` has no `network` declaration", spec.policy.name()))
            })?;
        let files = Files::new(&self.learning, "trained.rules")?;
        let checkpoint = files.checkpoint()?;
        let earlier = checkpoint
            .as_deref()
            .map(Training::seed_of)
            .transpose()
            .map_err(|error| files.cannot_resume(error))?;
        let seed = earlier.map_or_else(|| shared.seed().value, |earlier| shared.seed_or(earlier));
        let mut training = Training::new(&spec, model, seed)?;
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
        self.run(&mut training, &files, &spec.aim())?;
        let games = self.learning.test_games;
        let weights = files.path("weights");
        let score = training.test(games)?;
        let budget = self
            .games
            .map_or(format!("--seconds {}", self.seconds), |_| format!("--games {}", training.games));
        let command = format!("{} {budget} --seed {seed}", self.learning.command("train", shared));
        let result = format!("at depth 1, {}", verdict(&spec, &score, games));
        let heading = format!(
            "{SIGNATURE}a value network, in {} games of its own play.\n\nIt gave, {result}.\n\n    {command}",
            grouped(training.games)
        );
        let beside = weights.file_name().unwrap_or_default().to_string_lossy();
        files.write("weights", &training.weights())?;
        files.write_policy(&training.listing(&self.learning.target(&files.policy), &heading, &beside))?;
        if !shared.json {
            return print(&format!(
                "{result}\nwrote {} and {}, by `{command}`",
                files.policy.display(),
                weights.display()
            ));
        }
        print_json(&json!({
            "policy": files.policy.display().to_string(),
            "weights": weights.display().to_string(),
            "seed": seed,
            "games": training.games,
            "unseen": { "games": games, "mean": score.mean(), "se": score.standard_error() },
        }))
    }

    /// From 0 to 1.
    fn share(&self, training: &Training) -> f64 {
        self.games
            .map_or(training.seconds / self.seconds as f64, |games| training.games as f64 / games as f64)
    }

    /// Whatever ends it, the training so far is saved.
    fn run(&self, training: &mut Training, files: &Files, aim: &str) -> Outcome {
        let signals = Signals::catch()?;
        let progress = Progress::new();
        let save = |training: &Training| {
            let rows =
                training.curve.iter().map(|point| vec![point.games as f64, point.unseen, point.seconds]);
            let curve = Curve {
                columns: &["games", "on_unseen_games", "seconds"],
                lines: 1,
                rows: rows.collect(),
                title: format!("{aim}, at depth 1"),
            };
            files.save(&training.checkpoint(), &curve)
        };
        let started = Instant::now();
        let before = training.seconds;
        let mut saved = Instant::now();
        let mut learnt = Ok(());
        while self.share(training) < 1.0 && learnt.is_ok() && !signals.0.load(Ordering::Relaxed) {
            let share = self.share(training);
            learnt = training.learn_one_game(share);
            training.seconds = before + started.elapsed().as_secs_f64();
            if learnt.is_ok() && (self.share(training) * POINTS).floor() > (share * POINTS).floor() {
                // Against the clock, testing must not crowd out training.
                let since = training.games - training.curve.last().map_or(0, |point| point.games);
                let least = if self.games.is_some() { 30 } else { 1 };
                let unseen = match training.test((since / 2).clamp(least, GAMES_FOR_A_POINT)) {
                    Ok(score) => score.mean(),
                    Err(error) => return save(training).and(Err(error)).map_err(Into::into),
                };
                training.curve.push(Point { games: training.games, seconds: training.seconds, unseen });
                progress.report(
                    share,
                    format!(
                        "{} games in {:.0} s: {unseen:.2} on unseen games",
                        grouped(training.games),
                        training.seconds
                    ),
                );
            }
            if saved.elapsed() >= CHECKPOINT_INTERVAL {
                saved = save(training).map(|()| Instant::now())?;
            }
        }
        drop(progress);
        save(training)?;
        learnt?;
        if self.share(training) < 1.0 {
            note(&format!(
                "interrupted after {} games; the same command goes on from there",
                grouped(training.games)
            ));
            return Err(Failure::Reported(INTERRUPTED));
        }
        Ok(())
    }
}
