//! `gatta run`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::arguments::{Shared, Start, arrange, named};
use super::ask;
use super::files::{Use, are_the_same, claim};
use super::html::Html;
use super::output::{Failure, Out, Outcome, print_json, warn};
use super::profile::{Profile, Profiling};
use super::trace::Trace;
use super::waiting::without_progress;
use crate::compile::Compiled;
use crate::data::Export;
use crate::engine::LONG_RUN;
use crate::eval::Machine;
use crate::game::{Setup, seeds};
use crate::inspect::{Input, RunConfig};
use crate::load::Loaded;
use crate::source::{DataFile, Diagnostic, Error, ErrorKind, Result, replace};
use crate::{Engine, Game, Options, Position, Program, Stop, Strategy};

/// Roughly, beside their text, while they are turned into JSON.
const BYTES_OF_A_LINE: usize = 160;
const BYTES_OF_A_FIELD: usize = 120;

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
    html: Html,
    #[command(flatten)]
    trace: Trace,
    #[command(flatten)]
    profiling: Profiling,
}

/// Prints lines as they come, or keeps them for the JSON.
struct Printer {
    out: Out,
    kept: Option<Vec<String>>,
    /// What those lines will take, once they are JSON too.
    kept_bytes: usize,
    /// A trace goes to the other stream, and the two should interleave.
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
        match self.profiling.loader(shared).runnable(&self.file).inspect(|loaded| warn(&loaded.warnings()))? {
            Loaded::Program(program) => self.run_program(&program, shared, &mut printer),
            Loaded::Game(game) => self.run_game(&game, shared, &mut printer),
            Loaded::Policy(policy) => {
                let help = format!(
                    "play it: `gatta match GAME {}{}`",
                    policy.name(),
                    " random".repeat(policy.game.players().len() - 1)
                );
                Err(Diagnostic::error(format!("`{}` is a policy, which needs a game to run in", self.file))
                    .with_help(help)
                    .into_error(ErrorKind::Usage)
                    .into())
            }
        }
    }

    fn run_program(&self, program: &Program, shared: &Shared, printer: &mut Printer) -> Outcome {
        if self.start.needs_a_game() {
            return Err(Error::usage(format!(
                "`{}` is not a game, so it has no board, no turn and no moves",
                self.file
            ))
            .into());
        }
        let seed = shared.seed();
        let setup = self.start.setup()?;
        let exports = self.exports(&program.0, &setup)?;
        let tracer = self.trace.of_program(&program.0)?;
        let options = Options { strategy: self.strategy, ..Options::new().seed(seed.value) };
        let mut engine = Engine::blank(program, options);
        engine.sink = tracer.of_rules();
        let started = engine
            .init()
            .and_then(|()| setup.facts.iter().try_for_each(|source| engine.assert_source(source)));
        let mut step = started.map(|()| None);
        let mut answers = Vec::new();
        let stop = loop {
            printer.print(&mut engine.sink.printed)?;
            engine.machine.usage.held_outside = printer.kept_bytes;
            tracer.flush()?;
            match (step.transpose(), engine.prompt()) {
                (Some(Ok(Stop::Ask)), Some(prompt)) => {
                    printer.print_early(&prompt.printed)?;
                    let answered = match without_progress(|| ask::hear(prompt)) {
                        Ok(choice) => (prompt.question.clone(), choice),
                        Err(Failure::Rules(silence)) => break Err(silence),
                        Err(other) => return Err(other),
                    };
                    answers.push((engine.firings(), Input::Answer(answered.0.clone(), answered.1.clone())));
                    engine.supply(answered);
                }
                (Some(stop), _) => break stop,
                (None, _) => {}
            }
            loop {
                step = engine.step();
                if engine.firings() == LONG_RUN + 1 && matches!(step, Ok(None)) {
                    warn(engine.cycle.firing_limit.suspicion(&program.0).as_slice());
                }
                if !matches!(step, Ok(None)) || !engine.sink.printed.is_empty() || printer.flushes {
                    break;
                }
            }
        };
        printer.out.flush()?;
        seed.report_if(engine.machine.random.was_used());
        let profile = Profile::new(&program.0, &[]);
        stop.iter().try_for_each(|_| write(&exports, &engine.machine))?;
        if self.html.is_wanted() {
            let config =
                RunConfig::Program { program: program.clone(), strategy: self.strategy, facts: setup.facts };
            self.html.write(&self.file, &config, seed.value, answers)?;
        }
        self.check_room_to_list(&program.0, &engine.machine, shared, &stop)?;
        let finished =
            self.finish(printer, stop, engine.firings(), profile, || program.0.literals(&engine.facts()));
        // Freeing a million facts takes time, and the process is about to end.
        std::mem::forget(engine);
        finished
    }

    fn run_game(&self, game: &Game, shared: &Shared, printer: &mut Printer) -> Outcome {
        if self.strategy.is_some_and(|strategy| strategy != Strategy::Order) {
            return Err(Error::usage("a game's strategy is always `order`").into());
        }
        let seed = shared.seed();
        let setup = self.start.setup()?;
        let exports = self.exports(game.program(), &setup)?;
        let tracer = self.trace.of_game(game, [])?;
        let mut position = Position::blank(game, seeds::lone_game_stream(seed.value), tracer.of_rules());
        let stop = arrange(&mut position, &setup).map(|()| Stop::Quiet);
        printer.print(&mut position.sink.printed)?;
        tracer.flush()?;
        seed.report_if(position.machine.random.was_used());
        stop.iter().try_for_each(|_| write(&exports, &position.machine))?;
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
            self.html.write(&self.file, &config, seed.value, Vec::new())?;
        }
        self.check_room_to_list(game.program(), &position.machine, shared, &stop)?;
        self.finish(printer, stop, position.start_firings, Profile::new(game.program(), &[]), || {
            game.program().literals(&position.facts())
        })
    }

    /// If there is no room and the run has failed too, the run's error is the one to report.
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
        machine
            .check_room_to_write(&kinds, BYTES_OF_A_FIELD)
            .map_err(|fault| stop.clone().err().unwrap_or_else(|| fault.into()))
    }

    /// Any mistake in `--out` or `--html` is found before the run.
    fn exports<'p>(&self, program: &'p Compiled, setup: &Setup) -> Outcome<Vec<(PathBuf, Export<'p>)>> {
        self.html.claim()?;
        let mut exports: Vec<(PathBuf, Export)> = Vec::new();
        for file in self.out.iter().map(|written| DataFile::new(written)) {
            let export = Export::new(program, &file)?;
            if exports.iter().any(|(path, _)| *path == file.path) {
                return Err(Error::usage(format!(
                    "`{}` is given twice; list its kinds together, as in `a,b=FILE`",
                    file.path.display()
                ))
                .into());
            }
            let mut used = Use::Replace;
            for source in
                setup.facts.iter().filter(|source| are_the_same(Path::new(&source.name), &file.path))
            {
                if !export.keeps_all_of(source)? {
                    let message = format!(
                        "`{}` holds more than `--out` would write back as it was, so it has been left as it is",
                        source.name
                    );
                    let refusal = Diagnostic::error(message).with_help("give `--out` another name");
                    return Err(refusal.into_error(ErrorKind::Usage).into());
                }
                used = Use::Update;
            }
            claim(&file.path, "--out", used)?;
            exports.push((file.path, export));
        }
        Ok(exports)
    }

    fn finish(
        &self,
        printer: &mut Printer,
        stop: Result<Stop>,
        firings: u64,
        profile: Option<Profile>,
        written: impl FnOnce() -> Vec<String>,
    ) -> Outcome {
        let name = match &stop {
            Ok(Stop::Halt) => "halt",
            Ok(_) => "quiet",
            Err(error) if error.kind() == ErrorKind::Limit => "limit",
            Err(error) => return Err(error.clone().into()),
        };
        if let Some(output) = &printer.kept {
            let results = json!({ "stop": name, "firings": firings, "output": output, "facts": written() });
            print_json(&Profile::add_to(profile.as_ref(), results))?;
        } else if self.show_facts {
            printer.print(&mut written())?;
        }
        printer.out.flush()?;
        profile.iter().filter(|_| printer.kept.is_none()).for_each(Profile::show);
        Ok(stop.map(drop)?)
    }
}

fn write(exports: &[(PathBuf, Export)], machine: &Machine) -> Result<()> {
    exports.iter().try_for_each(|(path, export)| replace(path, export.text(machine)?.as_bytes()))
}

impl Printer {
    #[inline]
    fn print(&mut self, lines: &mut Vec<String>) -> std::io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        lines.drain(..std::mem::take(&mut self.shown_early).min(lines.len()));
        match &mut self.kept {
            Some(kept) => {
                self.kept_bytes += lines.iter().map(|line| 3 * line.len() + BYTES_OF_A_LINE).sum::<usize>();
                kept.append(lines);
            }
            None => lines.drain(..).try_for_each(|line| self.out.line(&line))?,
        }
        if self.flushes { self.out.flush() } else { Ok(()) }
    }

    /// `lines` are all that a firing has printed before a question.
    fn print_early(&mut self, lines: &[String]) -> std::io::Result<()> {
        self.print(&mut lines.to_vec())?;
        self.shown_early = lines.len();
        self.out.flush()
    }
}
