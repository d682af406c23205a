//! `gatta run`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::arguments::{Shared, Start, arrange, named};
use super::ask;
use super::files::{WriteMode, are_the_same, claim};
use super::html::Html;
use super::output::{Failure, Out, Outcome, note, print_json, report, warn};
use super::profile::{Profile, Profiling};
use super::run_start::RunStart;
use super::saving::{Saving, with_saved_parameters};
use super::trace::Trace;
use super::waiting::without_progress;
use crate::compile::{Compiled, Strategy};
use crate::data::Export;
use crate::engine::{Engine, LONG_RUN, Options, Program, Stop};
use crate::eval::{Cancel, Machine};
use crate::game::{Game, Position, Setup, Viewer, seeds};
use crate::inspect::{Input, RunConfig, payoffs, payoffs_in_words};
use crate::load::Loaded;
use crate::policy::Tracer;
use crate::source::{DataFile, Diagnostic, Error, ErrorKind, Result, replace};

/// Roughly what a line or a field takes, apart from its text, while it is turned into JSON.
const JSON_BYTES_PER_LINE: usize = 160;
const JSON_BYTES_PER_FIELD: usize = 120;

#[derive(Args)]
pub(super) struct Run {
    /// A `.rules` file
    file: String,
    #[command(flatten)]
    start: Start,
    /// Override the strategy: lex, mea, depth, breadth, simplicity, complexity, order or random
    #[arg(long, value_name = "NAME", value_parser = named::<Strategy>)]
    strategy: Option<Strategy>,
    /// Print the facts that are left at the end
    #[arg(long)]
    show_facts: bool,
    /// Write the facts that are left to a `.facts`, `.csv`, `.tsv`, `.json` or `.jsonl` file
    #[arg(long, value_name = "[KIND=]FILE")]
    out: Vec<PathBuf>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    trace: Trace,
    #[command(flatten)]
    profiling: Profiling,
}

#[derive(Serialize)]
struct RunJson<'a> {
    stop: &'a str,
    firings: u64,
    output: &'a [String],
    facts: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    focus: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    payoffs: BTreeMap<&'a str, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}

/// What is reported of a run besides its output and its facts.
struct Summary {
    stop_name: Option<&'static str>,
    firings: u64,
    focus: Vec<String>,
    profile: Option<Profile>,
    payoffs: Vec<(String, f64)>,
}

/// Prints lines as they come, or keeps them for the JSON.
struct Printer {
    out: Out,
    kept: Option<Vec<String>>,
    /// The memory that the kept lines will take, including their JSON.
    kept_bytes: usize,
    /// Set when there is a trace, so that standard output and standard error interleave.
    flushes: bool,
    /// How many lines of the firing under way were shown before its question.
    shown_early: usize,
}

impl Run {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let mut printer = Printer {
            out: Out::new(),
            kept: shared.json.then(Vec::new),
            kept_bytes: 0,
            flushes: self.trace.is_wanted(),
            shown_early: 0,
        };
        let loaded = self.profiling.loader(shared).load_named(&self.file)?;
        warn(&loaded.warnings());
        match loaded {
            Loaded::Program(program) => self.run_program(&program, shared, &mut printer),
            Loaded::Game(game) => self.run_game(&game, shared, &mut printer),
            Loaded::Policy(policy) => {
                let message = format!("`{}` is a policy, which needs a game to run in", self.file);
                let opponents = " random".repeat(policy.game.players().len() - 1);
                let help = format!("play it: `gatta match GAME {}{opponents}`", policy.name());
                Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage).into())
            }
        }
    }

    fn run_program(&self, program: &Program, shared: &Shared, printer: &mut Printer) -> Outcome {
        if self.start.needs_a_game() {
            let message = format!("`{}` is not a game, so it has no board, no turn and no moves", self.file);
            return Err(Error::usage(message).into());
        }
        let seed = shared.seed();
        let setup = self.start.setup()?;
        let mut start = RunStart {
            program: program.clone(),
            options: Options {
                strategy: self.strategy,
                is_savable: self.saving.saves(),
                ..Options::new().seed(seed.value)
            },
            saved: self.saving.open(shared)?,
            facts: &setup.facts,
        };
        if let Some(saved) = &start.saved {
            start.program =
                with_saved_parameters(saved, program, &self.profiling.loader(shared), &self.file)?;
            start.options = saved.options(start.options)?;
        }
        let program = &start.program;
        let exports = self.exports(&program.0, &setup)?;
        let tracer = self.trace.of_program(&program.0)?;
        let mut engine = start.blank_engine();
        engine.sink = tracer.of_rules();
        let mut answers = Vec::new();
        let started = start.apply(&mut engine);
        let has_started = started.is_ok();
        let interrupted = self.saving.catch_signals()?;
        let stop =
            run_to_end(&mut engine, &start, started, interrupted.as_ref(), &tracer, printer, &mut answers)?;
        printer.out.flush()?;
        seed.report_if(engine.machine.random.was_used() && !self.saving.resumes());
        let stop_name = self.stop_name(&stop, engine.prompt().is_some());
        if has_started && stop_name.is_some() {
            self.saving.save(&mut engine, stop.is_err()).inspect_err(|_| {
                if let Err(error) = &stop {
                    report(error.diagnostics());
                }
            })?;
        } else if has_started {
            self.saving.note_that_nothing_is_saved();
        }
        let profile = Profile::new(&program.0, &[]);
        if stop.is_ok() {
            write_exports(&exports, &engine.machine)?;
        }
        if self.html.is_wanted() {
            let config =
                RunConfig::Program { program: program.clone(), strategy: self.strategy, facts: setup.facts };
            self.html.write(&self.file, &config, seed.value, answers, None)?;
        }
        self.check_room_to_list(&program.0, &engine.machine, shared, &stop)?;
        let list_facts = || program.0.literals(&engine.facts());
        let finished = self.finish(
            printer,
            stop,
            Summary {
                stop_name,
                firings: engine.firings(),
                focus: engine.focus(),
                profile,
                payoffs: Vec::new(),
            },
            list_facts,
        );
        // Freeing a million facts takes time, and the process is about to end.
        std::mem::forget(engine);
        finished
    }

    fn run_game(&self, game: &Game, shared: &Shared, printer: &mut Printer) -> Outcome {
        if self.strategy.is_some_and(|strategy| strategy != Strategy::Order) {
            return Err(Error::usage("a game's strategy is always `order`").into());
        }
        if self.saving.saves() || self.saving.resumes() {
            let message =
                format!("`{}` is a game, and only a program's run can be saved or resumed", self.file);
            let help = "a position is just its facts: write them with `--out`, and read them with `--facts`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage).into());
        }
        let seed = shared.seed();
        let setup = self.start.setup()?;
        let exports = self.exports(game.program(), &setup)?;
        let tracer = self.trace.of_shown_game(game, [])?;
        let viewer = self.trace.viewer(game)?.map_or(Viewer::Referee, Viewer::Seat);
        let mut position = Position::blank(game, seeds::lone_game_stream(seed.value), tracer.of_rules());
        let stop = match arrange(&mut position, &setup) {
            Ok(()) => Ok(Stop::Quiet),
            Err(error) => Err(error),
        };
        printer.print(&mut position.sink.printed)?;
        tracer.flush()?;
        seed.report_if(position.machine.random.was_used());
        if stop.is_ok() {
            write_exports(&exports, &position.machine)?;
        }
        if self.html.is_wanted() {
            let seats = vec![None; game.players().len()];
            let game = game.clone();
            let config = RunConfig::Game {
                game,
                seats,
                setup,
                number: 0,
                replay_setup: Default::default(),
                prepare: None,
            };
            self.html.write(&self.file, &config, seed.value, Vec::new(), self.trace.view())?;
        }
        self.check_room_to_list(game.program(), &position.machine, shared, &stop)?;
        let profile = Profile::new(game.program(), &[]);
        let list_facts = || game.program().literals(&position.view(viewer).facts());
        let payoffs = if stop.is_ok() { payoffs(&position)? } else { Vec::new() };
        let summary = Summary {
            stop_name: self.stop_name(&stop, false),
            firings: position.start_firings,
            focus: Vec::new(),
            profile,
            payoffs,
        };
        self.finish(printer, stop, summary, list_facts)
    }

    /// Checks that there is memory to list the facts. If there is not, and the run failed too, the run's error is reported.
    fn check_room_to_list(
        &self,
        program: &Compiled,
        machine: &Machine,
        shared: &Shared,
        stop: &Result<Stop>,
    ) -> Result<()> {
        if !shared.json && !self.show_facts {
            return Ok(());
        }
        let kinds = program.model.kinds_where(|_| true);
        let Err(fault) = machine.check_room_to_write(&kinds, JSON_BYTES_PER_FIELD) else { return Ok(()) };
        match stop {
            Ok(_) => Err(fault.into()),
            Err(error) => Err(error.clone()),
        }
    }

    /// Any mistake in `--out` or `--html` is found before the run.
    fn exports<'p>(&self, program: &'p Compiled, setup: &Setup) -> Outcome<Vec<(PathBuf, Export<'p>)>> {
        self.html.claim()?;
        let mut exports: Vec<(PathBuf, Export)> = Vec::new();
        for file in self.out.iter().map(|written| DataFile::new(written)) {
            let export = Export::new(program, &file)?;
            if exports.iter().any(|(path, _)| *path == file.path) {
                let path = file.path.display();
                let message = format!("`{path}` is given twice; list its kinds together, as in `a,b=FILE`");
                return Err(Error::usage(message).into());
            }
            let mut used = WriteMode::Replace;
            for source in &setup.facts {
                if !are_the_same(Path::new(&source.name), &file.path) {
                    continue;
                }
                if !export.keeps_all_of(source)? {
                    let message = format!(
                        "`{}` holds more than `--out` would write back as it was, so it has been left as it is",
                        source.name
                    );
                    let refusal = Diagnostic::error(message).with_help("give `--out` another name");
                    return Err(refusal.into_error(ErrorKind::Usage).into());
                }
                used = WriteMode::Update;
            }
            claim(&file.path, "--out", used)?;
            exports.push((file.path, export));
        }
        Ok(exports)
    }

    /// What the JSON calls the end of the run. `None` for a failure.
    fn stop_name(&self, stop: &Result<Stop>, is_asking: bool) -> Option<&'static str> {
        match stop {
            Ok(Stop::Halt) => Some("halt"),
            Ok(_) => Some("quiet"),
            Err(error) if error.kind() == ErrorKind::Limit => Some("limit"),
            Err(error) if error.kind() == ErrorKind::Cancelled => Some("interrupted"),
            Err(_) if is_asking && self.saving.saves() => Some("ask"),
            Err(_) => None,
        }
    }

    fn finish(
        &self,
        printer: &mut Printer,
        stop: Result<Stop>,
        summary: Summary,
        list_facts: impl FnOnce() -> Vec<String>,
    ) -> Outcome {
        let Summary { stop_name, firings, focus, profile, payoffs } = summary;
        let Some(name) = stop_name else { return Ok(stop.map(drop)?) };
        if let Some(output) = &printer.kept {
            let payoffs = payoffs.iter().map(|(player, payoff)| (player.as_str(), *payoff)).collect();
            let json = RunJson {
                stop: name,
                firings,
                output,
                facts: list_facts(),
                focus,
                payoffs,
                profile: profile.as_ref(),
            };
            print_json(&json)?;
        } else if self.show_facts {
            printer.print(&mut list_facts())?;
        }
        printer.out.flush()?;
        if printer.kept.is_none() {
            if !payoffs.is_empty() {
                note(&format!("the game is over, and the payoffs are {}", payoffs_in_words(&payoffs)));
            }
            Profile::show_if_any(profile.as_ref());
        }
        stop?;
        Ok(())
    }
}

/// Runs a program until it stops, printing its output and asking its questions. Each answer is added to
/// `answers`, with the number of firings before it. The inner result is the run's, and the outer one is for
/// a failure of input or output.
fn run_to_end(
    engine: &mut Engine,
    start: &RunStart,
    started: Result<()>,
    interrupted: Option<&Cancel>,
    tracer: &Tracer,
    printer: &mut Printer,
    answers: &mut Vec<(u64, Input)>,
) -> Outcome<Result<Stop>> {
    let mut step: Result<Option<Stop>> = started.map(|()| None);
    loop {
        printer.print(&mut engine.sink.printed)?;
        engine.machine.usage.held_outside = printer.kept_bytes;
        tracer.flush()?;
        match (step, engine.prompt()) {
            (Ok(None), _) => {}
            (Ok(Some(Stop::Ask)), Some(prompt)) => {
                printer.print_early(&prompt.printed)?;
                let show_goals = || match start.goals(engine, answers, &prompt.question) {
                    Ok(Some(tree)) => note(&tree),
                    Ok(None) => {}
                    Err(error) => note(&format!(
                        "what led to this cannot be shown: {}",
                        error.diagnostics()[0].message()
                    )),
                };
                let choice = match without_progress(|| ask::read_answer(prompt, interrupted, show_goals)) {
                    Ok(choice) => choice,
                    Err(Failure::Rules(unanswered)) => return Ok(Err(unanswered)),
                    Err(other) => return Err(other),
                };
                let question = prompt.question.clone();
                answers.push((engine.firings(), Input::Answer(question.clone(), choice.clone())));
                engine.supply((question, choice));
            }
            (Ok(Some(stop)), _) => return Ok(Ok(stop)),
            (Err(error), _) => return Ok(Err(error)),
        }
        // Most firings print nothing, and stay in this tight loop.
        loop {
            // The machine is not given the flag, since a run that stops in the middle of matching may not be fit to save.
            if let Some(Err(cancelled)) = interrupted.map(Cancel::check)
                && !engine.is_halting
            {
                return Ok(Err(cancelled.into()));
            }
            step = engine.step();
            let is_running = matches!(step, Ok(None));
            if engine.firings() == engine.resumed_at + LONG_RUN + 1 && is_running {
                warn(engine.cycle.firing_limit.long_run_warning(&engine.program).as_slice());
            }
            if !is_running || !engine.sink.printed.is_empty() || printer.flushes {
                break;
            }
        }
    }
}

fn write_exports(exports: &[(PathBuf, Export)], machine: &Machine) -> Result<()> {
    for (path, export) in exports {
        replace(path, export.text(machine)?.as_bytes())?;
    }
    Ok(())
}

impl Printer {
    #[inline]
    fn print(&mut self, lines: &mut Vec<String>) -> std::io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let already_shown = std::mem::take(&mut self.shown_early).min(lines.len());
        lines.drain(..already_shown);
        match &mut self.kept {
            Some(kept) => {
                self.kept_bytes +=
                    lines.iter().map(|line| 3 * line.len() + JSON_BYTES_PER_LINE).sum::<usize>();
                kept.append(lines);
            }
            None => {
                for line in lines.drain(..) {
                    self.out.line(&line)?;
                }
            }
        }
        if self.flushes { self.out.flush() } else { Ok(()) }
    }

    /// Shows what a firing has printed before its question. `print` will skip those lines when the firing ends.
    fn print_early(&mut self, lines: &[String]) -> std::io::Result<()> {
        self.print(&mut lines.to_vec())?;
        self.shown_early = lines.len();
        self.out.flush()
    }
}
