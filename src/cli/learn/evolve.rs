//! `gatta evolve`.

use std::time::Instant;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::chart::Curve;
use super::files::{Files, SIGNATURE};
use super::{CHECKPOINT_INTERVAL, Learning, Progress, Signals, verdict};
use crate::cli::arguments::Shared;
use crate::cli::output::{Failure, INTERRUPTED, Outcome, note, print, print_json};
use crate::compile::EvolveModel;
use crate::learn::evolve::{Evolution, Mode, Settings};
use crate::source::{Error, Result};

/// The most genes that a population may hold.
const MOST_GENES: usize = 100_000_000;

#[derive(Args)]
pub(in crate::cli) struct Evolve {
    #[command(flatten)]
    learning: Learning,
    /// How many generations there are to be in all
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    generations: u32,
    /// Whether a program scores each move, or names one column
    #[arg(long, value_enum, default_value_t = ModeName::Score)]
    mode: ModeName,
    /// The levels of a tree; under the modern operators, the most [default: the declaration's, or 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=15))]
    depth: Option<u32>,
    /// How many programs there are [default: the declaration's, or 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(5..=100_000))]
    population: Option<u32>,
    /// How many games each program plays in each generation
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    games: u64,
    /// Whether a program earns points for moves that most others do not make [default: on, under the classic operators]
    #[arg(long, value_enum)]
    deviation: Option<Switch>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ModeName {
    Score,
    Column,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Evolve {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let spec = self.learning.spec(shared, "evolve")?;
        let model =
            spec.model().evolve.as_ref().ok_or_else(|| {
                Error::usage(format!("`{}` has no `evolve` declaration", spec.policy.name()))
            })?;
        let settings = self.settings(model)?;
        let files = Files::new(&self.learning, "evolved.rules")?;
        let checkpoint = files.checkpoint()?;
        let earlier = checkpoint
            .as_deref()
            .map(Evolution::seed_of)
            .transpose()
            .map_err(|error| files.cannot_resume(error))?;
        let seed = earlier.map_or_else(|| shared.seed().value, |earlier| shared.seed_or(earlier));
        let threads = shared
            .threads
            .map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
        let mut evolution = Evolution::new(&spec, model, settings, seed, threads)?;
        if let Some(bytes) = &checkpoint {
            evolution.restore(bytes).map_err(|error| files.cannot_resume(error))?;
            note(&format!(
                "going on from generation {} of `{}`",
                evolution.history.len(),
                files.path("checkpoint").display()
            ));
        }
        self.run(&mut evolution, &files, &spec.aim())?;
        let games = self.learning.test_games;
        let command = self.command(shared, &evolution);
        let heading = |score: &_| {
            format!("{SIGNATURE}genetic programming: {}.\n\n    {command}", verdict(&spec, score, games))
        };
        let (text, score) = evolution.conclude(games, &self.learning.target(&files.policy), heading)?;
        files.write_policy(&text)?;
        if !shared.json {
            return print(&format!(
                "{}\nwrote {}, by `{command}`",
                verdict(&spec, &score, games),
                files.policy.display()
            ));
        }
        print_json(&json!({
            "policy": files.policy.display().to_string(),
            "seed": seed,
            "generations": evolution.history.len(),
            "unseen": { "games": games, "mean": score.mean(), "se": score.standard_error() },
        }))
    }

    fn settings(&self, model: &EvolveModel) -> Result<Settings> {
        let settings = Settings {
            mode: if self.mode == ModeName::Score { Mode::Score } else { Mode::Column },
            depth: self.depth.or(model.depth).unwrap_or(10),
            population: self.population.map(|count| count as usize).or(model.population).unwrap_or(100),
            games: self.games,
            has_deviation: self.deviation.map_or(!model.is_modern, |switch| switch == Switch::On),
            is_modern: model.is_modern,
            size_penalty: model.size_penalty,
        };
        if !settings.is_modern && settings.population << settings.depth > MOST_GENES {
            return Err(Error::usage(format!(
                "so many trees of that depth would have more than {MOST_GENES} nodes"
            )));
        }
        Ok(settings)
    }

    /// Whatever ends it, the generations so far are saved.
    fn run(&self, evolution: &mut Evolution, files: &Files, aim: &str) -> Outcome {
        let signals = Signals::catch()?;
        let progress = Progress::new();
        let mut saved = Instant::now();
        let save = |evolution: &Evolution| {
            let rows =
                evolution.history.iter().zip(1..).map(|(one, number)| {
                    vec![f64::from(number), one.unseen, one.mean, one.diversity, one.size]
                });
            let columns =
                &["generation", "best_on_unseen_games", "population_mean", "diversity", "mean_size"];
            files.save(
                &evolution.checkpoint(),
                &Curve { columns, lines: 2, rows: rows.collect(), title: aim.to_owned() },
            )
        };
        let mut advanced = Ok(true);
        while evolution.history.len() < self.generations as usize && matches!(advanced, Ok(true)) {
            advanced = evolution.advance(&signals.0);
            if let Some(last) = evolution.history.last().filter(|_| matches!(advanced, Ok(true))) {
                let done = evolution.history.len();
                let all = self.generations;
                let line = format!(
                    "generation {done}/{all}: best {:.2} on unseen games, mean {:.2}, diversity {:.2}",
                    last.unseen, last.mean, last.diversity
                );
                progress.report(done as f64 / f64::from(all), line);
            }
            if saved.elapsed() >= CHECKPOINT_INTERVAL {
                saved = save(evolution).map(|()| Instant::now())?;
            }
        }
        drop(progress);
        save(evolution)?;
        if !advanced? {
            note(&format!(
                "interrupted after generation {}; the same command goes on from there",
                evolution.history.len()
            ));
            return Err(Failure::Reported(INTERRUPTED));
        }
        Ok(())
    }

    /// One that gives the same policy.
    fn command(&self, shared: &Shared, evolution: &Evolution) -> String {
        let flags = [
            (self.mode == ModeName::Column).then(|| " --mode column".to_owned()),
            self.depth.map(|depth| format!(" --depth {depth}")),
            self.population.map(|population| format!(" --population {population}")),
            (self.games != 100).then(|| format!(" --games {}", self.games)),
            self.deviation
                .map(|switch| format!(" --deviation {}", if switch == Switch::On { "on" } else { "off" })),
        ];
        let start = self.learning.command("evolve", shared);
        let flags = flags.into_iter().flatten().collect::<String>();
        format!("{start}{flags} --generations {} --seed {}", evolution.history.len(), evolution.seed)
    }
}
