//! Carries out the debugger's commands.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use annotate_snippets::Renderer;

use super::command::{COMMANDS, HELP_FOOTER, Line};
use super::motion::Until;
use super::tree;
use crate::cli::output::{Failure, Out, Outcome, grouped, report, table};
use crate::cli::trace;
use crate::inspect::{Breakpoint, Input, RunConfig, Session, written};
use crate::source::{Diagnostic, Error, Result, plural};

/// A list that is longer than this is cut, when someone is watching.
const SCREENFULS: usize = 200;

pub(super) struct Debugger<'a> {
    pub session: Session,
    /// Each with its number, which is never used again.
    pub breakpoints: Vec<(usize, Breakpoint)>,
    pub interrupted: Arc<AtomicBool>,
    /// Whether it was `run` that came to the question at hand.
    pub was_running: bool,
    last_breakpoint: usize,
    seed: u64,
    load: &'a dyn Fn() -> Result<RunConfig>,
    out: Out,
}

impl<'a> Debugger<'a> {
    pub fn new(config: &RunConfig, seed: u64, load: &'a dyn Fn() -> Result<RunConfig>) -> Result<Self> {
        let session = Session::new(config, seed)?;
        Ok(Self {
            session,
            breakpoints: Vec::new(),
            interrupted: Arc::default(),
            was_running: false,
            last_breakpoint: 0,
            seed,
            load,
            out: Out::new(),
        })
    }

    pub fn greet(&mut self) -> Outcome {
        for event in std::mem::take(&mut self.session.opening) {
            self.show_printed(&event)?;
        }
        self.say(&format!("{}; `help` lists the commands", self.whereabouts()))?;
        Ok(self.out.flush()?)
    }

    pub fn prompt(&self) -> String {
        format!("({}) ", self.session.now())
    }

    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for program in self.session.programs() {
            names.extend(
                program.model.rules.iter().map(|rule| rule.name.clone()).filter(|name| name != "init"),
            );
            names.extend(program.model.callable_names(program.owner).map(|name| format!("{name}(")));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Says whether to go on. A command that fails is reported, and ends nothing.
    pub fn obey(&mut self, text: &str) -> Outcome<bool> {
        self.interrupted.store(false, Ordering::Relaxed);
        let obeyed = match Line::read(text) {
            Ok(Some(line)) if line.command == "quit" => return Ok(self.out.flush().map(|()| false)?),
            Ok(line) => line.map_or(Ok(()), |line| self.carry_out(line)),
            Err(error) => match self.session.prompt() {
                Ok(Some((prompt, _))) if prompt.choice(text).is_ok() => self.answer(text),
                _ => Err(error.into()),
            },
        };
        self.out.flush()?;
        match obeyed {
            Err(Failure::Rules(error)) => report(error.diagnostics()),
            other => other?,
        }
        Ok(true)
    }

    fn carry_out(&mut self, mut line: Line) -> Outcome {
        match line.command {
            "step" => self.go(Until::Cycles(line.number()?.unwrap_or(1))),
            "run" => line.alone().map_err(Failure::from).and_then(|()| self.go(Until::TheEnd)),
            "next" => self.next(line.number()?.unwrap_or(1)),
            "back" => self.go_to(self.session.now().saturating_sub(line.number()?.unwrap_or(1))),
            "goto" => self.go_to(line.number()?.ok_or_else(|| line.misuse())?),
            "where" => self.say(&self.whereabouts()),
            "break" => self.set_breakpoint(&line),
            "delete" => self.delete(line.number()?),
            "assert" => self.give(Input::Assert(line.subject()?)),
            "retract" => self.give(Input::Retract(line.subject()?)),
            "move" => self.give(Input::Move(line.subject()?.text.clone())),
            "answer" => self.answer(&line.subject()?.text),
            "why" if line.text().is_none() => match self.session.prompt()? {
                Some((prompt, _)) => self.show(&[prompt.reason]),
                None => Err(line.misuse().into()),
            },
            "reload" => line.alone().map_err(Failure::from).and_then(|()| self.reload()),
            "help" => self.help(line.text()),
            _ => {
                let depth = line.option("depth");
                let at = line.option("at");
                let depth = depth.or_else(|| line.option("depth"));
                self.ask(&line, at, depth)
            }
        }
    }

    fn say_when(&mut self, earlier: Option<u64>) -> Outcome {
        match earlier {
            Some(cycle) => self.say(&format!("at cycle {cycle}, in that policy's last decision:")),
            None => Ok(()),
        }
    }

    fn query(&mut self, line: &Line, at: Option<u64>, most: usize) -> Outcome {
        let (answer, earlier) = self.session.query(&line.subject()?, at, most + 1)?;
        self.say_when(earlier)?;
        let matches = match answer {
            Ok(matches) => matches,
            Err(finding) => return self.show(&[finding]),
        };
        for found in matches.iter().take(most) {
            if !found.is_empty() {
                self.say(&written(found))?;
            }
        }
        self.say(&match matches.len() {
            1 => "1 match".to_owned(),
            count if count > most => format!("these are the first {most} matches"),
            count => format!("{count} matches"),
        })
    }

    /// The commands that change nothing.
    fn ask(&mut self, line: &Line, at: Option<u64>, depth: Option<u64>) -> Outcome {
        const USUAL_DEPTH: u64 = 25;
        let most = if io::stdout().is_terminal() { SCREENFULS } else { usize::MAX };
        match line.command {
            "facts" => {
                let (facts, earlier) = match line.text() {
                    Some(_) => self.session.facts_matching(&line.subject()?, at)?,
                    None => (self.session.snapshot(at)?.facts(), None),
                };
                self.say_when(earlier)?;
                facts.iter().take(most).try_for_each(|fact| self.say(&fact.to_string()))?;
                let shown = if facts.len() > most {
                    format!(", of which these are the first {most}")
                } else {
                    String::new()
                };
                self.say(&format!("{}{shown}", plural(facts.len(), "fact")))
            }
            "agenda" => {
                let set = self.session.agenda(line.number()?.map_or(20, |most| most.max(1) as usize), at)?;
                self.say(&if set.entries.is_empty() {
                    let moves =
                        self.session.position(at)?.map_or(Vec::new(), |position| position.legal_moves());
                    let shown =
                        moves.iter().take(most).map(|legal| format!("\n  {legal}")).collect::<String>();
                    format!(
                        "nothing waits to fire{}{shown}",
                        if moves.is_empty() { "" } else { "; the legal moves are" }
                    )
                } else {
                    trace::describe_conflict_set(&set)
                })
            }
            "query" => self.query(line, at, most.min(100_000)),
            "why" => {
                let trees = self.session.why(&line.subject()?, at, depth.unwrap_or(USUAL_DEPTH) as usize)?;
                trees.iter().try_for_each(|provenance| self.say(&tree::draw(provenance)))
            }
            "whynot" => self.show(&self.session.why_not(&line.subject()?, at)?),
            _ => {
                line.alone()?;
                let mut position = self
                    .session
                    .position(at)?
                    .ok_or_else(|| Error::usage("this is not a game, so it has no board"))?;
                let facts = position.facts().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
                self.say(&position.drawing()?.map_or(facts, |drawing| drawing.to_string()))
            }
        }
    }

    fn give(&mut self, input: Input) -> Outcome {
        let is_move = matches!(input, Input::Move(_));
        for event in self.session.give(input)? {
            self.say(&trace::describe(&event))?;
        }
        if is_move && self.session.is_settling() {
            self.go(Until::Settled)
        } else {
            self.say(&self.whereabouts())
        }
    }

    fn set_breakpoint(&mut self, line: &Line) -> Outcome {
        let shown = match line.text() {
            Some(_) => {
                self.breakpoints
                    .push((self.last_breakpoint + 1, Breakpoint::new(&self.session, &line.subject()?)?));
                self.last_breakpoint += 1;
                &self.breakpoints[self.breakpoints.len() - 1..]
            }
            None => &self.breakpoints,
        };
        let lines: Vec<String> = shown
            .iter()
            .map(|(number, breakpoint)| format!("breakpoint {number}: {}", breakpoint.source.text))
            .collect();
        self.say(&if lines.is_empty() { "there are no breakpoints".to_owned() } else { lines.join("\n") })
    }

    fn delete(&mut self, number: Option<u64>) -> Outcome {
        let before = self.breakpoints.len();
        self.breakpoints.retain(|&(known, _)| number.is_some_and(|number| number != known as u64));
        match (number, before - self.breakpoints.len()) {
            (Some(number), 0) => Err(Error::usage(format!("there is no breakpoint {number}")).into()),
            (_, deleted) => self.say(&format!("deleted {}", plural(deleted, "breakpoint"))),
        }
    }

    /// If the files do not load, the old session goes on.
    fn reload(&mut self) -> Outcome {
        let mut session = Session::new(&(self.load)()?, self.seed)?;
        let reached = session.follow(&self.session, &|| false);
        let was_at = std::mem::replace(&mut self.session, session).now();
        self.say("reloaded")?;
        for (number, old) in std::mem::take(&mut self.breakpoints) {
            match Breakpoint::new(&self.session, &old.source) {
                Ok(breakpoint) => self.breakpoints.push((number, breakpoint)),
                Err(error) => self
                    .say(&format!("breakpoint {number} is deleted: {}", error.diagnostics()[0].message()))?,
            }
        }
        if let Some(cycle) = reached.differs_from {
            self.say(&format!("the run differs from cycle {} on", grouped(cycle)))?;
        }
        if !reached.forced.is_empty() {
            let cycles: Vec<String> = reached.forced.iter().map(u64::to_string).collect();
            self.say(&format!(
                "to keep the position, the old moves were made at cycle {}",
                cycles.join(", ")
            ))?;
        }
        if let Some(cause) = reached.shortfall() {
            self.say(&format!("cycle {} cannot be reached: {cause}", grouped(was_at)))?;
        }
        self.say(&self.whereabouts())
    }

    fn help(&mut self, wanted: Option<&str>) -> Outcome {
        let wanted = wanted
            .map(Line::read)
            .transpose()?
            .flatten()
            .map(|line| line.command)
            .filter(|&command| command != "help");
        let chosen = COMMANDS.iter().filter(|(name, ..)| wanted.is_none_or(|wanted| wanted == *name));
        self.say(&table(
            chosen.map(|(name, takes, does)| vec![format!("{name} {takes}"), (*does).to_owned()]),
            2,
        ))?;
        if wanted.is_none() { self.say(&format!("\n{HELP_FOOTER}")) } else { Ok(()) }
    }

    pub fn whereabouts(&self) -> String {
        let next = self.session.agenda(1, None).ok().and_then(|set| set.entries.into_iter().next());
        let parts = [
            Some(format!("at cycle {}", grouped(self.session.now()))),
            self.session.situation(),
            next.map(|next| format!("`{}` fires next", next.rule)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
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
