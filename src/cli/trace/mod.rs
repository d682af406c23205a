//! `--trace`: the flags, and the tracer that they make.

mod filter;
mod json;
mod text;
mod writer;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clap::{Args, ValueEnum};
pub(super) use text::{describe, describe_conflict_set};

use self::filter::Filter;
use self::writer::{Speaker, Writer};
use crate::compile::Compiled;
use crate::engine::EventSink;
use crate::policy::{Observer, Tracer};
use crate::source::Result;
use crate::{Event, Game, Policy};

/// How much of the conflict set `--trace=agenda` lists.
const MOST_ACTIVATIONS: usize = 10;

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
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Detail {
    Firings,
    Agenda,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Trace {
    /// Any of the flags asks for a trace.
    pub fn is_wanted(&self) -> bool {
        self.trace.is_some()
            || self.trace_lookahead
            || self.trace_file.is_some()
            || self.trace_format.is_some()
            || !(self.trace_rule.is_empty() && self.trace_kind.is_empty())
    }

    /// Whether the trace would land on top of a full screen.
    pub fn goes_to_terminal(&self) -> bool {
        self.is_wanted() && writer::is_terminal(self.trace_file.as_deref())
    }

    pub fn of_program(&self, program: &Compiled) -> Result<Tracer> {
        self.open(&[program], None)
    }

    pub fn of_game<'p>(
        &self,
        game: &'p Game,
        policies: impl IntoIterator<Item = &'p Policy>,
    ) -> Result<Tracer> {
        let of_policies = policies.into_iter().flat_map(|policy| &policy.rules).map(|rules| &*rules.program);
        let programs: Vec<&Compiled> = std::iter::once(game.program()).chain(of_policies).collect();
        self.open(&programs, Some(game.name()))
    }

    fn open(&self, programs: &[&Compiled], game: Option<&str>) -> Result<Tracer> {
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
        Ok(Tracer(Some(Arc::new(TracePrinter {
            writer: Arc::new(Mutex::new(Writer::open(file, format, filter, game)?)),
            conflict_set_wanted: (self.trace == Some(Detail::Agenda)).then_some(MOST_ACTIVATIONS),
            shows_look_ahead: self.trace_lookahead,
        }))))
    }
}

#[derive(Clone)]
struct TracePrinter {
    writer: Arc<Mutex<Writer>>,
    conflict_set_wanted: Option<usize>,
    shows_look_ahead: bool,
}

impl TracePrinter {
    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `depth` counts the `after`s that are under way.
    fn sink(&self, speaker: Speaker, depth: usize) -> EventSink {
        let tracer = self.clone();
        let listener = move |event: &Event| tracer.writer().hear(&speaker, depth, event);
        // Look-ahead spends its caller's steps, so listing its rivals could bring a limit nearer.
        let conflict_set_wanted = self.conflict_set_wanted.filter(|_| depth == 0);
        EventSink { conflict_set_wanted, ..EventSink::new(Some(Arc::new(Mutex::new(listener)))) }
    }
}

impl Observer for TracePrinter {
    fn of_rules(&self) -> EventSink {
        self.sink(Speaker::default(), 0)
    }

    fn of_policy(&self, policy: &Policy, seat: Option<usize>) -> EventSink {
        let speaker = Speaker {
            policy: Some(policy.name().into()),
            player: seat.map(|seat| policy.game.players()[seat].into()),
        };
        let mut sink = self.sink(speaker.clone(), 0);
        let tracer = self.clone();
        if self.shows_look_ahead {
            sink.ahead = Some(Arc::new(move |depth| tracer.sink(speaker.clone(), depth)));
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
