//! Carries out the debugger's commands.

mod questions;

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use annotate_snippets::Renderer;

use super::command::{COMMANDS, HELP_FOOTER, Line, Until};
use crate::cli::output::{Failure, Out, Outcome, grouped, report, table};
use crate::cli::trace;
use crate::eval::AnswerType;
use crate::inspect::{Breakpoint, DEFAULT_WHY_DEPTH, Input, RunConfig, Session};
use crate::source::{Diagnostic, Error, Result, plural};

pub(super) struct Debugger<'a> {
    pub session: Session,
    /// Each with its number, which is never used again.
    pub breakpoints: Vec<(usize, Breakpoint)>,
    pub interrupted: Arc<AtomicBool>,
    /// Whether the question that is waiting stopped a `run`, which the answer then resumes.
    pub was_running: bool,
    breakpoints_made: usize,
    seed: u64,
    load: &'a dyn Fn() -> Result<RunConfig>,
    out: Out,
}

impl<'a> Debugger<'a> {
    pub fn new(
        config: &RunConfig,
        seed: u64,
        load: &'a dyn Fn() -> Result<RunConfig>,
        view: Option<&str>,
    ) -> Result<Self> {
        let mut session = Session::new(config, seed)?;
        if let Some(player) = view {
            session.set_view(Some(session.seat_of(player)?));
        }
        Ok(Self {
            session,
            breakpoints: Vec::new(),
            interrupted: Arc::default(),
            was_running: false,
            breakpoints_made: 0,
            seed,
            load,
            out: Out::new(),
        })
    }

    pub fn greet(&mut self) -> Outcome {
        for line in self.session.printed_by_init() {
            self.say(&line)?;
        }
        self.say(&format!("{}; `help` lists the commands", self.status()))?;
        Ok(self.out.flush()?)
    }

    pub fn prompt(&self) -> String {
        format!("({}) ", self.session.now())
    }

    /// What Tab completes: the names of the rules, and those of the kinds and functions with their `(`.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for program in self.session.programs() {
            for rule in &program.model.rules {
                if rule.name != "init" {
                    names.push(rule.name.clone());
                }
            }
            names.extend(program.model.callable_names(program.owner).map(|name| format!("{name}(")));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Breaks on `quit`. A command that fails is reported, and the session goes on.
    pub fn execute_line(&mut self, text: &str) -> Outcome<ControlFlow<()>> {
        self.interrupted.store(false, Ordering::Relaxed);
        let result = match Line::read(text) {
            Ok(None) => Ok(()),
            Ok(Some(line)) if line.command == "quit" => {
                self.out.flush()?;
                return Ok(ControlFlow::Break(()));
            }
            Ok(Some(line)) => self.execute(line),
            // A line that is no command may be the answer to a question.
            Err(error) => match self.session.prompt() {
                // Any text answers a question for a string, and a misspelt command should not.
                Ok(Some((prompt, _)))
                    if prompt.answer_type != AnswerType::String && prompt.choice(text).is_ok() =>
                {
                    self.answer(text)
                }
                _ => Err(error.into()),
            },
        };
        self.out.flush()?;
        match result {
            Err(Failure::Rules(error)) => report(error.diagnostics()),
            other => other?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn execute(&mut self, line: Line) -> Outcome {
        match line.command {
            "step" => self.go(Until::Cycles(line.number()?.unwrap_or(1))),
            "run" => {
                line.check_no_subject()?;
                self.go(Until::TheEnd)
            }
            "next" => self.next(line.number()?.unwrap_or(1)),
            "back" => self.go_to(self.session.now().saturating_sub(line.number()?.unwrap_or(1))),
            "goto" => self.go_to(line.number()?.ok_or_else(|| line.usage_error())?),
            "where" => self.say(&self.status()),
            "break" if line.text().is_none() => self.list_breakpoints(0),
            "break" => self.set_breakpoint(&line),
            "delete" => self.delete(line.number()?),
            "assert" => self.give(Input::Assert(line.subject()?)),
            "retract" => self.give(Input::Retract(line.subject()?)),
            "move" => self.give(Input::Move(line.subject()?.text.clone())),
            "answer" => self.answer(&line.subject()?.text),
            "why" if line.text().is_none() => match self.session.prompt()? {
                Some((prompt, _)) => {
                    self.show(&[prompt.reason])?;
                    match self.session.goals(&prompt.question, DEFAULT_WHY_DEPTH)? {
                        Some(tree) => self.say(&tree.to_string()),
                        None => Ok(()),
                    }
                }
                None => Err(line.usage_error().into()),
            },
            "reload" => {
                line.check_no_subject()?;
                self.reload()
            }
            "view" => self.view(line.text()),
            "help" => self.help(line.text()),
            _ => self.ask(line),
        }
    }

    /// With no player, only says which view is shown.
    fn view(&mut self, player: Option<&str>) -> Outcome {
        if let Some(player) = player {
            let seat = match self.session.seat_of(player) {
                Ok(seat) => Some(seat),
                Err(_) if matches!(player, "all" | "everything") => None,
                Err(error) => return Err(error.into()),
            };
            self.session.set_view(seat);
        }
        self.say(&match self.session.viewer_name() {
            Some(player) => format!("showing only what {player} sees"),
            None if self.session.hides_anything() => "showing everything".to_owned(),
            None => "showing everything, as nothing here is hidden".to_owned(),
        })?;
        let is_off =
            |(_, breakpoint): &&(usize, Breakpoint)| breakpoint.check_in_view(&self.session).is_err();
        let numbers: Vec<usize> = self.breakpoints.iter().filter(is_off).map(|&(number, _)| number).collect();
        for number in numbers {
            self.say(&format!("breakpoint {number} is off in this view"))?;
        }
        Ok(())
    }

    fn give(&mut self, input: Input) -> Outcome {
        self.session.check_input(&input)?;
        let is_move = matches!(input, Input::Move(_));
        for event in self.session.give(input)? {
            self.say(&trace::describe(&event))?;
        }
        if is_move && self.session.is_settling() { self.go(Until::Settled) } else { self.say(&self.status()) }
    }

    fn set_breakpoint(&mut self, line: &Line) -> Outcome {
        let breakpoint = Breakpoint::new(&self.session, &line.subject()?)?;
        breakpoint.check_in_view(&self.session)?;
        self.breakpoints_made += 1;
        self.breakpoints.push((self.breakpoints_made, breakpoint));
        self.list_breakpoints(self.breakpoints.len() - 1)
    }

    fn list_breakpoints(&mut self, first_index: usize) -> Outcome {
        let mut lines = Vec::new();
        for (number, breakpoint) in &self.breakpoints[first_index..] {
            lines.push(format!("breakpoint {number}: {}", breakpoint.source.text));
        }
        if lines.is_empty() { self.say("there are no breakpoints") } else { self.say(&lines.join("\n")) }
    }

    /// With no number, deletes every breakpoint.
    fn delete(&mut self, number: Option<u64>) -> Outcome {
        let before = self.breakpoints.len();
        match number {
            Some(number) => {
                self.breakpoints.retain(|&(known, _)| known as u64 != number);
                if self.breakpoints.len() == before {
                    return Err(Error::usage(format!("there is no breakpoint {number}")).into());
                }
            }
            None => self.breakpoints.clear(),
        }
        self.say(&format!("deleted {}", plural(before - self.breakpoints.len(), "breakpoint")))
    }

    /// If the files do not load, the old session goes on.
    fn reload(&mut self) -> Outcome {
        let mut session = Session::new(&(self.load)()?, self.seed)?;
        if let Some(player) = self.session.viewer_name() {
            session.set_view(Some(session.seat_of(player)?));
        }
        let reload = session.follow(&self.session, &|| false);
        let was_at = self.session.now();
        self.session = session;
        self.say("reloaded")?;
        for (number, old) in std::mem::take(&mut self.breakpoints) {
            match Breakpoint::new(&self.session, &old.source) {
                Ok(breakpoint) => self.breakpoints.push((number, breakpoint)),
                Err(error) => {
                    let cause = error.diagnostics()[0].message();
                    self.say(&format!("breakpoint {number} is deleted: {cause}"))?;
                }
            }
        }
        if let Some(cycle) = reload.differs_from {
            self.say(&format!("the run differs from cycle {} on", grouped(cycle)))?;
        }
        if !reload.forced.is_empty() {
            let cycles: Vec<String> = reload.forced.iter().map(u64::to_string).collect();
            self.say(&format!(
                "to keep the position, the old moves were made at cycle {}",
                cycles.join(", ")
            ))?;
        }
        if let Some(cause) = reload.shortfall() {
            self.say(&format!("cycle {} cannot be reached: {cause}", grouped(was_at)))?;
        }
        self.say(&self.status())
    }

    fn help(&mut self, topic: Option<&str>) -> Outcome {
        let wanted = match Line::read(topic.unwrap_or_default())? {
            Some(line) if line.command != "help" => Some(line.command),
            _ => None,
        };
        let mut rows = Vec::new();
        for command in &COMMANDS {
            if wanted.is_none_or(|wanted| wanted == command.name) {
                rows.push(vec![
                    format!("{} {}", command.name, command.arguments),
                    command.purpose.to_owned(),
                ]);
            }
        }
        self.say(&table(rows, 2))?;
        if wanted.is_none() {
            self.say(&format!("\n{HELP_FOOTER}"))?;
        }
        Ok(())
    }

    /// Which cycle this is, and what comes next.
    pub fn status(&self) -> String {
        let mut text = format!("at cycle {}", grouped(self.session.now()));
        if let Some(player) = self.session.viewer_name() {
            text += &format!(" as {player} sees it");
        }
        if let Some(situation) = self.session.situation() {
            text += &format!(", {situation}");
        }
        if let Ok(agenda) = self.session.agenda(1, None)
            && let Some(next) = agenda.entries.first()
        {
            if let Some(module) = agenda.focus.first() {
                text += &format!(", `{module}` has the focus");
            }
            text += &format!(", `{}` fires next", next.rule);
        }
        text
    }

    pub fn say(&mut self, text: &str) -> Outcome {
        Ok(self.out.line(text)?)
    }

    fn show(&mut self, findings: &[Diagnostic]) -> Outcome {
        self.out.flush()?;
        let rendered: Vec<String> =
            findings.iter().map(|finding| finding.render(&Renderer::styled())).collect();
        Ok(writeln!(anstream::stdout(), "{}", rendered.join("\n"))?)
    }
}
