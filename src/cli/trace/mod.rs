//! `--trace`: the flags, and the tracer that they make.

mod filter;
mod json;
mod text;
mod writer;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clap::{Args, ValueEnum};
pub(super) use text::describe;

use self::filter::Filter;
use self::writer::{Format, Origin, Writer};
use crate::compile::Compiled;
use crate::engine::{Event, EventSink};
use crate::game::Game;
use crate::inspect::Censor;
use crate::policy::{Observer, Policy, Tracer};
use crate::source::{Error, Result};

/// How much of the conflict set `--trace=agenda` lists.
const MAX_ACTIVATIONS: usize = 10;

#[derive(Args)]
#[command(next_help_heading = "Tracing")]
pub(super) struct Trace {
    /// Show each firing on standard error; `--trace=agenda` adds what else was waiting, and why it lost
    #[arg(long, value_name = "DETAIL", num_args = 0..=1, require_equals = true, default_missing_value = "firings")]
    trace: Option<Detail>,
    /// Trace only these rules or moves
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    trace_rule: Vec<String>,
    /// Trace only what adds, changes or removes facts of these kinds
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    trace_kind: Vec<String>,
    /// Trace the moves that a policy tries inside `after`, too
    #[arg(long)]
    trace_lookahead: bool,
    /// Write the trace to a file
    #[arg(long, value_name = "FILE")]
    trace_file: Option<PathBuf>,
    /// `json` is one object to a line [default: `json` for a `.jsonl` file, or else `text`]
    #[arg(long, value_name = "FORMAT")]
    trace_format: Option<Format>,
    /// Show only what this player sees [default: everything]
    #[arg(long, value_name = "PLAYER")]
    view: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Detail {
    Firings,
    Agenda,
}

impl Trace {
    /// Any of the flags but `--view` asks for a trace.
    pub fn is_wanted(&self) -> bool {
        self.trace.is_some()
            || self.trace_lookahead
            || self.trace_file.is_some()
            || self.trace_format.is_some()
            || !self.trace_rule.is_empty()
            || !self.trace_kind.is_empty()
    }

    /// Whether the trace is written to a terminal, where it would spoil a progress line or a full-screen display.
    pub fn goes_to_terminal(&self) -> bool {
        self.is_wanted() && writer::is_terminal(self.trace_file.as_deref())
    }

    /// The player that `--view` names.
    pub fn view(&self) -> Option<&str> {
        self.view.as_deref()
    }

    /// That player's seat.
    pub fn viewer(&self, game: &Game) -> Result<Option<usize>> {
        self.view().map(|player| game.0.seat_of(player)).transpose()
    }

    pub fn of_program(&self, program: &Compiled) -> Result<Tracer> {
        if self.view.is_some() {
            return Err(Error::usage("this is not a game, so it has no player's view"));
        }
        self.open(&[program], None, None)
    }

    pub fn of_game<'p>(
        &self,
        game: &'p Game,
        policies: impl IntoIterator<Item = &'p Policy>,
    ) -> Result<Tracer> {
        if self.view.is_some() && !self.is_wanted() {
            return Err(Error::usage("here `--view` applies only to a trace, so give `--trace` too"));
        }
        self.of_shown_game(game, policies)
    }

    /// As [`of_game`](Self::of_game), for a command that applies `--view` to its own output too.
    pub fn of_shown_game<'p>(
        &self,
        game: &'p Game,
        policies: impl IntoIterator<Item = &'p Policy>,
    ) -> Result<Tracer> {
        let censor = match self.viewer(game)? {
            Some(seat) if game.0.hides_anything() => Some(Censor::new(game, seat)),
            _ => None,
        };
        let mut programs = vec![game.program()];
        for policy in policies {
            if let Some(rules) = &policy.rules {
                programs.push(&rules.program);
            }
        }
        self.open(&programs, Some(game.name()), censor)
    }

    fn open(&self, programs: &[&Compiled], game: Option<&str>, censor: Option<Censor>) -> Result<Tracer> {
        if !self.is_wanted() {
            return Ok(Tracer::default());
        }
        if self.goes_to_terminal() {
            super::waiting::end_progress();
        }
        let filter = Filter::new(&self.trace_rule, &self.trace_kind, programs)?;
        let file = self.trace_file.as_deref();
        let is_jsonl = file.is_some_and(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
        let format = self.trace_format.unwrap_or(if is_jsonl { Format::Json } else { Format::Text });
        let printer = TracePrinter {
            writer: Arc::new(Mutex::new(Writer::open(file, format, filter, game)?)),
            censor: censor.map(Arc::new),
            shows_agenda: self.trace == Some(Detail::Agenda),
            shows_look_ahead: self.trace_lookahead,
        };
        Ok(Tracer(Some(Arc::new(printer))))
    }
}

/// Makes event sinks that all share one [`Writer`].
#[derive(Clone)]
struct TracePrinter {
    writer: Arc<Mutex<Writer>>,
    /// `None` shows everything.
    censor: Option<Arc<Censor>>,
    shows_agenda: bool,
    shows_look_ahead: bool,
}

impl TracePrinter {
    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `depth` counts the `after`s that are under way.
    fn sink(&self, origin: Origin, depth: usize) -> EventSink {
        let tracer = self.clone();
        // Inside a policy's `after`, it is the game's rules that fire.
        let is_of_game = origin.policy.is_none() || depth > 0;
        let listener = move |event: &Event| match &tracer.censor {
            Some(censor) if is_of_game => {
                if let Some(seen) = censor.event(event) {
                    tracer.writer().add(&origin, depth, &seen);
                }
            }
            _ => tracer.writer().add(&origin, depth, event),
        };
        let mut sink = EventSink::new(Some(Arc::new(Mutex::new(listener))));
        // Look-ahead spends its caller's steps, so listing its conflict set could make the run reach a limit.
        if self.shows_agenda && depth == 0 {
            sink.conflict_set_wanted = Some(MAX_ACTIVATIONS);
        }
        sink
    }
}

impl Observer for TracePrinter {
    fn of_rules(&self) -> EventSink {
        self.sink(Origin::default(), 0)
    }

    fn of_policy(&self, policy: &Policy, seat: Option<usize>) -> EventSink {
        if self.censor.as_ref().is_some_and(|censor| seat != Some(censor.seat)) {
            return EventSink::default();
        }
        let origin = Origin {
            policy: Some(policy.name().into()),
            player: seat.map(|seat| policy.game.players()[seat].into()),
        };
        let mut sink = self.sink(origin.clone(), 0);
        if self.shows_look_ahead {
            let tracer = self.clone();
            sink.ahead = Some(Arc::new(move |depth| tracer.sink(origin.clone(), depth)));
        }
        sink
    }

    fn begin_game(&self, number: u64) {
        self.writer().begin_game(number + 1);
    }

    fn flush(&self) -> io::Result<()> {
        self.writer().flush()
    }
}
