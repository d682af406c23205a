//! Puts events on standard error or in a file, each with one write, so that Ctrl-C loses none.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
#[cfg(unix)]
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;

use super::filter::Filter;
use super::text::MAX_LOADED_SHOWN;
use super::{json, text};
use crate::cli::files::{WriteMode, claim};
use crate::cli::output::{despite_closed_pipe, for_terminal};
use crate::engine::{Change, Event};
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, reason};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

/// Whose rules are firing. With no policy, they are the game's or the program's.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Origin {
    pub policy: Option<Arc<str>>,
    pub player: Option<Arc<str>>,
}

pub(super) struct Writer {
    out: Box<dyn Write + Send>,
    is_terminal: bool,
    format: Format,
    filter: Filter,
    /// `None` for a plain program.
    game_name: Option<String>,
    /// Counted from 1, where there can be several.
    game_number: Option<u64>,
    /// The origin that the last heading named.
    heading: Option<Origin>,
    loading: Option<Loading>,
    /// After one failure nothing more is written.
    failure: Option<io::Error>,
}

/// A file's facts arrive one by one, and are written as one event.
struct Loading {
    location: Location,
    /// The first few changes. `omitted` counts the rest.
    first: Vec<Change>,
    omitted: usize,
}

/// Whether that file, or else standard error, is a terminal.
pub(super) fn is_terminal(file: Option<&Path>) -> bool {
    // Opening a named pipe and closing it again would end it for its reader.
    #[cfg(unix)]
    if let Some(path) = file
        && !path.metadata().is_ok_and(|metadata| metadata.file_type().is_char_device())
    {
        return false;
    }
    match file {
        Some(path) => File::options().write(true).open(path).is_ok_and(|file| file.is_terminal()),
        None => io::stderr().is_terminal(),
    }
}

fn create(path: &Path) -> Result<File> {
    if path.extension().is_some_and(|ending| ending == "rules" || ending == "facts") {
        return Err(Diagnostic::error(format!("a trace must not be written over `{}`", path.display()))
            .with_help("`--trace-file` names the file to write, such as `trace.txt` or `trace.jsonl`")
            .into_error(ErrorKind::Usage));
    }
    claim(path, "--trace-file", WriteMode::Grow)?;
    File::create(path)
        .map_err(|cause| Error::load(format!("cannot write `{}`: {}", path.display(), reason(&cause))))
}

impl Writer {
    pub fn open(file: Option<&Path>, format: Format, filter: Filter, game: Option<&str>) -> Result<Self> {
        let out: Box<dyn Write + Send> = match file {
            Some(path) => Box::new(create(path)?),
            None => Box::new(io::stderr()),
        };
        Ok(Self {
            out,
            is_terminal: is_terminal(file),
            format,
            filter,
            game_name: game.map(str::to_owned),
            game_number: None,
            heading: None,
            loading: None,
            failure: None,
        })
    }

    pub fn begin_game(&mut self, number: u64) {
        if self.game_number != Some(number) {
            self.finish_loading();
            self.game_number = Some(number);
            self.heading = None;
        }
    }

    pub fn add(&mut self, origin: &Origin, depth: usize, event: &Event) {
        if self.failure.is_some() {
            return;
        }
        let Some(event) = self.filter.apply(event) else { return };
        if let Event::Changed(changes, Some(location)) = &*event {
            self.load(changes, location);
            return;
        }
        self.finish_loading();
        self.write(origin, depth, &event, 0);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.finish_loading();
        let Some(cause) = &self.failure else { return Ok(()) };
        let message = format!("{}, so the trace is cut short", reason(cause));
        despite_closed_pipe(Err(io::Error::new(cause.kind(), message)))
    }

    fn load(&mut self, changes: &[Change], location: &Location) {
        if self.loading.as_ref().is_some_and(|loading| loading.location.file() != location.file()) {
            self.finish_loading();
        }
        let loading = self.loading.get_or_insert_with(|| Loading {
            location: location.clone(),
            first: Vec::new(),
            omitted: 0,
        });
        let (shown, rest) = changes.split_at(changes.len().min(MAX_LOADED_SHOWN - loading.first.len()));
        loading.first.extend_from_slice(shown);
        loading.omitted += rest.len();
    }

    fn finish_loading(&mut self) {
        if let Some(Loading { location, first, omitted }) = self.loading.take() {
            self.write(&Origin::default(), 0, &Event::Changed(first, Some(location)), omitted);
        }
    }

    fn write(&mut self, origin: &Origin, depth: usize, event: &Event, omitted: usize) {
        let written = match self.format {
            Format::Json => {
                let context = json::Context {
                    game: self.game_number,
                    policy: origin.policy.as_deref(),
                    player: origin.player.as_deref(),
                    depth,
                };
                json::line(event, context, omitted) + "\n"
            }
            Format::Text => {
                let mut written = self.new_heading(origin).unwrap_or_default();
                let margin = "| ".repeat(depth);
                for line in text::numbered(event, omitted).lines() {
                    written += &margin;
                    written += line;
                    written += "\n";
                }
                written
            }
        };
        if let Err(cause) = self.out.write_all(for_terminal(&written, self.is_terminal).as_bytes()) {
            self.failure = Some(cause);
        }
    }

    /// In a game, a line that says whose events follow, unless the last heading still applies.
    fn new_heading(&mut self, origin: &Origin) -> Option<String> {
        let game = self.game_name.as_ref()?;
        if self.heading.as_ref() == Some(origin) {
            return None;
        }
        self.heading = Some(origin.clone());
        let number = self.game_number.map_or(String::new(), |number| format!("game {number}: "));
        Some(match (&origin.policy, &origin.player) {
            (Some(policy), Some(player)) => format!("== {number}policy {policy}, as {player}\n"),
            (Some(policy), None) => format!("== {number}policy {policy}\n"),
            (None, _) => format!("== {number}rules of {game}\n"),
        })
    }
}

/// What was loaded before an error is still worth seeing.
impl Drop for Writer {
    fn drop(&mut self) {
        self.finish_loading();
    }
}
