//! `gatta evolve`.

use std::time::Instant;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::chart::Curve;
use super::files::{CHECKPOINT_INTERVAL, LearnerFiles, SIGNATURE};
use super::flags::{LearnerFlags, threads};
use super::progress::{Progress, Signals};
use super::report::UnseenScore;
use crate::arena::RunningMean;
use crate::cli::arguments::Shared;
use crate::cli::output::{Failure, INTERRUPTED, Outcome, note, print, print_json};
use crate::compile::EvolveModel;
use crate::learn::evolve::{Evolution, Mode, Operators, Settings};
use crate::source::{Error, Result};

/// The most genes that a population may hold.
const MAX_GENES: usize = 100_000_000;
const DEFAULT_GAMES: u64 = 100;

#[derive(Args)]
pub(in crate::cli) struct Evolve {
    #[command(flatten)]
    flags: LearnerFlags,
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
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAMES, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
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

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    policy: String,
    seed: u64,
    generations: usize,
    unseen: UnseenScore,
}

impl Evolve {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let spec = self.flags.spec(shared, "evolve")?;
        let Some(model) = &spec.model().evolve else {
            return Err(Error::usage(format!("`{}` has no `evolve` declaration", spec.policy.name())).into());
        };
        let settings = self.settings(model)?;
        let files = LearnerFiles::new(&self.flags, "evolved.rules")?;
        let checkpoint = files.checkpoint()?;
        let seed = files.seed(shared, checkpoint.as_deref(), Evolution::seed_of)?;
        let mut evolution = Evolution::new(&spec, model, settings, seed, threads(shared))?;
        if let Some(bytes) = &checkpoint {
            evolution.restore(bytes).map_err(|error| files.cannot_resume(error))?;
            note(&format!(
                "going on from generation {} of `{}`",
                evolution.history.len(),
                files.path("checkpoint").display()
            ));
        }
        let objective = spec.objective();
        self.run(&mut evolution, &files, &objective)?;

        let games = self.flags.test_games;
        let command = self.command(shared, &evolution);
        let heading = |score: &RunningMean| {
            let summary = UnseenScore::new(score, games).summary(&objective);
            format!("{SIGNATURE}genetic programming: {summary}.\n\n    {command}")
        };
        let (text, score) = evolution.winning_policy(games, &self.flags.target(&files.policy), heading)?;
        files.write_policy(&text)?;
        let unseen = UnseenScore::new(&score, games);
        let policy = files.policy.display().to_string();
        if shared.json {
            return print_json(&Report { policy, seed, generations: evolution.history.len(), unseen });
        }
        print(&format!("{}\nwrote {policy}, by `{command}`", unseen.summary(&objective)))
    }

    fn settings(&self, model: &EvolveModel) -> Result<Settings> {
        let settings = Settings {
            mode: if self.mode == ModeName::Score { Mode::Score } else { Mode::Column },
            depth: self.depth.or(model.depth).unwrap_or(10),
            population: self.population.map(|count| count as usize).or(model.population).unwrap_or(100),
            games: self.games,
            rewards_deviation: self.deviation.map_or(!model.is_modern, |switch| switch == Switch::On),
            operators: if model.is_modern { Operators::Modern } else { Operators::Classic },
            size_penalty: model.size_penalty,
        };
        if settings.operators == Operators::Classic && settings.population << settings.depth > MAX_GENES {
            return Err(Error::usage(format!(
                "so many trees of that depth would have more than {MAX_GENES} nodes"
            )));
        }
        Ok(settings)
    }

    /// Evolves until there are enough generations. Those so far are saved even after an error or a signal.
    fn run(&self, evolution: &mut Evolution, files: &LearnerFiles, objective: &str) -> Outcome {
        let signals = Signals::catch()?;
        let progress = Progress::new();
        let total = self.generations as usize;
        let mut last_saved = Instant::now();
        let mut failure = None;
        while evolution.history.len() < total {
            let number = evolution.history.len() + 1;
            let generation = match evolution.advance(&signals.interrupted) {
                Ok(Some(generation)) => generation,
                Ok(None) => break,
                Err(error) => {
                    failure = Some(error);
                    break;
                }
            };
            let line = format!(
                "generation {number}/{total}: best {:.2} on unseen games, mean {:.2}, diversity {:.2}",
                generation.unseen, generation.mean, generation.diversity
            );
            progress.report(number as f64 / total as f64, line);
            if last_saved.elapsed() >= CHECKPOINT_INTERVAL {
                save(evolution, files, objective)?;
                last_saved = Instant::now();
            }
        }
        // The bar must be cleared before anything else is printed.
        drop(progress);
        save(evolution, files, objective)?;
        if let Some(error) = failure {
            return Err(error.into());
        }
        let done = evolution.history.len();
        if done < total {
            note(&format!("interrupted after generation {done}; the same command goes on from there"));
            return Err(Failure::Reported(INTERRUPTED));
        }
        Ok(())
    }

    /// A command that would give the same policy.
    fn command(&self, shared: &Shared, evolution: &Evolution) -> String {
        let mut command = self.flags.command("evolve", shared);
        if self.mode == ModeName::Column {
            command += " --mode column";
        }
        if let Some(depth) = self.depth {
            command += &format!(" --depth {depth}");
        }
        if let Some(population) = self.population {
            command += &format!(" --population {population}");
        }
        if self.games != DEFAULT_GAMES {
            command += &format!(" --games {}", self.games);
        }
        match self.deviation {
            Some(Switch::On) => command += " --deviation on",
            Some(Switch::Off) => command += " --deviation off",
            None => {}
        }
        format!("{command} --generations {} --seed {}", evolution.history.len(), evolution.seed)
    }
}

/// Writes the checkpoint and the learning curve.
fn save(evolution: &Evolution, files: &LearnerFiles, objective: &str) -> Result<()> {
    let mut rows = Vec::new();
    for (generation, number) in evolution.history.iter().zip(1..) {
        rows.push(vec![
            f64::from(number),
            generation.unseen,
            generation.mean,
            generation.diversity,
            generation.size,
        ]);
    }
    let columns = &["generation", "best_on_unseen_games", "population_mean", "diversity", "mean_size"];
    files.save(&evolution.checkpoint(), &Curve { columns, lines: 2, rows, title: objective.to_owned() })
}
