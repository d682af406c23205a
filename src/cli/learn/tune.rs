//! `gatta tune`.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;

use super::files::{CHECKPOINT_INTERVAL, LearnerFiles, TUNED_SIGNATURE};
use super::flags::{name_from, quoted, set_flags};
use super::progress::{Progress, Signals};
use super::tune_curve::{curve, recent_score};
use super::tune_report::TuneReport;
use crate::arena::openings;
use crate::cli::arguments::Shared;
use crate::cli::files::are_the_same;
use crate::cli::matches::Conditions;
use crate::cli::output::{Failure, INTERRUPTED, Outcome, counted, grouped, note, print, print_json, warn};
use crate::learn::LearnerSpec;
use crate::learn::tune::{Comparison, Request, Space, Trials, Tuning};
use crate::load::{Variants, setting, split_player};
use crate::source::{Error, ErrorKind, Result};
use crate::{Match, gomocup};

const MAX_GAMES: u64 = 1_000_000_000;
const DEFAULT_TEST_GAMES: u64 = 1_000;

#[derive(Args)]
pub(in crate::cli) struct Tune {
    /// A bundled game, or a `.rules` file
    game: String,
    /// The policy to start from, with any parameters after it, as in `mine.rules:depth=2`
    policy: String,
    /// A `param` or `const`, and its range. In a table, `WEIGHT[2]` is one entry, `WORTH[_][1]` a column, and `WORTH` every number. Repeat it for each name
    #[arg(long, required = true, value_name = "NAME=LOW..HIGH")]
    vary: Vec<Request>,
    /// The player in every other seat [default: the candidates play each other]
    #[arg(long, value_name = "PLAYER")]
    against: Option<String>,
    /// How many games to tune on, in all
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = clap::value_parser!(u64).range(1..=MAX_GAMES))]
    games: u64,
    /// How many games are played for each candidate. Raise it if compiling takes most of the time [default: what gives about 60 generations]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    batch: Option<u64>,
    /// The policy to write. Its curve and its checkpoint go beside it
    #[arg(long, value_name = "FILE", default_value = "tuned.rules")]
    out: PathBuf,
    /// Start again, in place of going on from the checkpoint
    #[arg(long)]
    fresh: bool,
    /// How many unseen games the result is reported on [default: 1000, or `--games` if that is less]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..=1_000_000))]
    test_games: Option<u64>,
    /// Begin the games with the openings in this file. Every fifth is kept for the unseen games
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
}

impl Tune {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = shared.game(&self.game)?;
        let spec = shared.policy_loader().spec_of_player(&self.policy, &game)?;
        warn(spec.policy.warnings());
        let (base, settings) = split_player(&self.policy);
        if are_the_same(Path::new(base), &self.out) {
            let message = format!(
                "the tuned policy extends `{base}`, so it cannot replace that; give another name by `--out`"
            );
            return Err(Error::usage(message).into());
        }
        let set_names = settings.into_iter().flat_map(setting).map(|(name, _)| name).collect();
        let space = Space::new(&spec, set_names, &self.vary)?;
        let files = LearnerFiles::at(self.out.clone(), self.fresh)?;
        let variants = self.variants(shared, &spec, &space, &files.policy)?;
        let checkpoint = files.checkpoint()?;
        let seed = files.seed(shared, checkpoint.as_deref(), Tuning::seed_of)?;

        let signals = Signals::catch()?;
        let trials = self.trials(shared, &spec, seed, &signals)?;
        let load = |declarations: &str| variants.load(declarations);
        let mut tuning = Tuning::new(space, trials, self.games, self.batch, &load);
        if let Some(bytes) = &checkpoint {
            tuning.restore(bytes).map_err(|error| files.cannot_resume(error))?;
            let games = counted(tuning.games_played(), "game");
            note(&format!("going on from {games} in `{}`", files.path("checkpoint").display()));
        }
        let objective = self.objective(&spec);
        self.run(&mut tuning, &files, &objective)?;
        let comparison = self.compare(&mut tuning)?;

        let report = TuneReport::new(&tuning, &comparison, &files.policy);
        let command = self.command(shared, seed);
        let summary = report.summary(&objective);
        let declarations = tuning.space.listing(&comparison.point);
        let mut text = String::new();
        for line in format!("{TUNED_SIGNATURE}{summary}.\n\n    {command}").lines() {
            text += format!("/// {line}").trim_end();
            text.push('\n');
        }
        files.write_policy(&format!("{text}{}{declarations}", variants.head))?;
        if shared.json {
            return print_json(&report);
        }
        let details = report.text(&tuning, &comparison, &objective);
        print(&format!("{details}\nwrote {}, by `{command}`", files.policy.display()))
    }

    /// Loads the policy at both ends of the ranges, so that a value which it cannot take is refused before any game.
    fn variants(&self, shared: &Shared, spec: &LearnerSpec, space: &Space, out: &Path) -> Result<Variants> {
        let (base, _) = split_player(&self.policy);
        let loader = shared.policy_loader();
        let game = loader.other_game_of(base, &spec.policy.game)?.unwrap_or_else(|| self.game.clone());
        let head = format!("policy for {}\nextends {}\n", name_from(out, &game), name_from(out, base));
        let variants = loader
            .variants(out, head, &spec.policy.game)
            .map_err(|error| error.about(&format!("`{}` cannot extend `{base}`", out.display())))?;
        for point in space.ends() {
            let policy = variants.load(&space.listing(&point)).map_err(|error| {
                Error::new(ErrorKind::Usage, error.diagnostics().to_vec())
                    .about("the policy does not load at an end of the ranges")
            })?;
            warn(policy.warnings());
        }
        Ok(variants)
    }

    fn trials(&self, shared: &Shared, spec: &LearnerSpec, seed: u64, signals: &Signals) -> Result<Trials> {
        let game = &spec.policy.game;
        let seats = game.players().len();
        if seats == 1 && self.against.is_some() {
            return Err(Error::usage(format!(
                "`{}` is for one player, so there is no seat for `--against`",
                game.name()
            )));
        }
        let opponent = self.against.as_ref().map(|player| shared.policy(player, game)).transpose()?;
        let mut players = vec![opponent.as_ref().unwrap_or(&spec.policy).clone(); seats];
        players[0] = spec.policy.clone();
        let mut conditions = Match::new(game, players).seed(seed);
        if let Some(threads) = shared.threads {
            conditions = conditions.threads(threads.into());
        }
        self.conditions.apply(&mut conditions)?;
        conditions.interrupted = Arc::clone(&signals.interrupted);
        if let Some(path) = &self.openings {
            openings::load(path, &mut conditions, shared.reading(), gomocup::opening_moves)?;
        }
        let are_openings_automatic = self.conditions.random_openings.is_none();
        let trials = Trials::new(conditions, opponent, are_openings_automatic)?;
        if are_openings_automatic && trials.random_moves() > 0 {
            let count = trials.random_moves();
            note(&format!(
                "the game leaves nothing to chance, so it is played with `--random-openings {count}`"
            ));
        }
        Ok(trials)
    }

    /// The name of what is maximised.
    fn objective(&self, spec: &LearnerSpec) -> String {
        let merit = if spec.has_payoff() { "payoff" } else { "score" };
        if spec.policy.game.players().len() == 1 {
            return spec.scoring_measure().unwrap_or_else(|| merit.to_owned());
        }
        format!("{merit} against {}", self.against.as_deref().unwrap_or("the start"))
    }

    /// Tunes until the budget has no room for another generation. Those so far are saved even after a signal.
    fn run(&self, tuning: &mut Tuning, files: &LearnerFiles, objective: &str) -> Outcome {
        let progress = Progress::new();
        let mut last_saved = Instant::now();
        let mut has_warned = false;
        let mut is_interrupted = false;
        while tuning.games_played() == 0 || tuning.games_played() + tuning.plan.games() <= self.games {
            if tuning.advance()?.is_none() {
                is_interrupted = true;
                break;
            }
            let played = tuning.games_played();
            let score =
                recent_score(tuning.history()).map_or("unknown".to_owned(), |score| format!("{score:.2}"));
            let line = format!("{}/{} games: {objective} {score}", grouped(played), grouped(self.games));
            progress.report(played as f64 / self.games as f64, line);
            if let Some(error) = tuning.first_failure.take().filter(|_| !has_warned) {
                warn_of_failure("a candidate failed, and any that does counts as the worst", &error);
                has_warned = true;
            }
            if last_saved.elapsed() >= CHECKPOINT_INTERVAL {
                save(tuning, files, objective)?;
                last_saved = Instant::now();
            }
        }
        // The bar must be cleared before anything else is printed.
        drop(progress);
        save(tuning, files, objective)?;
        if is_interrupted { Err(interrupted(tuning)) } else { Ok(()) }
    }

    fn compare(&self, tuning: &mut Tuning) -> Outcome<Comparison> {
        let games = self.test_games.unwrap_or(self.games.clamp(2, DEFAULT_TEST_GAMES));
        let progress = Progress::new();
        let fifths_shown = Cell::new(0);
        let on_game = |share: f64| {
            let fifths = (5.0 * share) as u32;
            if fifths_shown.replace(fifths) != fifths {
                progress.report(share, format!("unseen games: {}% played", 20 * fifths));
            }
        };
        let compared = tuning.compare(games, &on_game);
        drop(progress);
        if let Some(error) = tuning.first_failure.take() {
            warn_of_failure("the last values failed, so those before them are taken", &error);
        }
        let kept = "the checkpoint is kept, and more `--games` go on from it";
        compared.map_err(|error| error.with_note(kept))?.ok_or_else(|| interrupted(tuning))
    }

    /// A command that would give the same policy.
    fn command(&self, shared: &Shared, seed: u64) -> String {
        let mut command = format!("gatta tune {} {}", quoted(&self.game), quoted(&self.policy));
        for request in &self.vary {
            command += &format!(" --vary {}", quoted(&request.text));
        }
        let flags = [
            ("against", self.against.clone()),
            ("openings", self.openings.as_ref().map(|path| path.display().to_string())),
            ("random-openings", self.conditions.random_openings.map(|count| count.to_string())),
            ("time", self.conditions.time.map(|time| time.to_string())),
            ("draw-after", self.conditions.draw_after.map(|moves| moves.to_string())),
            ("batch", self.batch.map(|games| games.to_string())),
        ];
        for (flag, value) in flags {
            if let Some(value) = value {
                command += &format!(" --{flag} {}", quoted(&value));
            }
        }
        format!("{command}{} --games {} --seed {seed}", set_flags(shared), self.games)
    }
}

fn interrupted(tuning: &Tuning) -> Failure {
    let games = counted(tuning.games_played(), "game");
    note(&format!("interrupted after {games}; the same command goes on from there"));
    Failure::Reported(INTERRUPTED)
}

fn warn_of_failure(what: &str, error: &Error) {
    let Some(first) = error.diagnostics().first() else { return };
    let mut warning = format!("warning: {what}: {}", first.message());
    if let Some(location) = first.location() {
        warning += &format!("\n  at {location}");
    }
    for line in first.notes() {
        warning += &format!("\n  {line}");
    }
    note(&warning);
}

fn save(tuning: &Tuning, files: &LearnerFiles, objective: &str) -> Result<()> {
    files.save(&tuning.checkpoint(), &curve(tuning.history(), objective))
}
