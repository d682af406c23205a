//! Reads a record, a game at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::game_line::GameLine;
use super::header::{FORMAT, MAX_VERSION};
use super::json::parse_line;
use super::plan::MatchPlan;
use super::shard::Shard;
use crate::arena::GameResult;
use crate::source::{Diagnostic, Error, ErrorKind, ReadObserver, Result, counted, reason};

const MAX_LINE_BYTES: u64 = 1 << 28;

pub(crate) struct Reader {
    pub(super) path: PathBuf,
    /// `None` after [`close_for_now`](Self::close_for_now).
    file: Option<BufReader<File>>,
    /// How many bytes have been read.
    offset: u64,
    /// The number of the last line read.
    line_number: u64,
}

pub(crate) struct RecordedGame {
    pub row: usize,
    pub result: GameResult,
}

/// The keys that every version of the header has. They are checked first, since a later version may change the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Signature {
    format: String,
    version: Value,
}

impl Reader {
    /// Reads the header.
    pub fn open(path: &Path, observer: Option<&dyn ReadObserver>) -> Result<(MatchPlan, Self)> {
        if let Some(observer) = observer {
            observer.opened(path);
        }
        let mut reader = Self { path: path.to_owned(), file: None, offset: 0, line_number: 0 };
        let line = reader.next_line()?.unwrap_or_default();
        let line = line.trim_start_matches('\u{feff}');
        let Signature { format, version } = parse_line(line).unwrap_or_default();
        if format != FORMAT {
            return Err(Diagnostic::error(format!("`{}` is not a record of a match", path.display()))
                .with_help("`gatta match --record FILE` writes one")
                .into_error(ErrorKind::Load));
        }
        if !matches!(version.as_u64(), Some(1..=MAX_VERSION)) {
            let message =
                format!("this record is of version {version}, and this gatta reads 1 to {MAX_VERSION}");
            return Err(reader.error(&message));
        }
        let plan =
            parse_line(line).and_then(MatchPlan::from_header).map_err(|message| reader.error(&message))?;
        Ok((plan, reader))
    }

    /// `None` at the end of the record.
    pub(super) fn next_game(&mut self, plan: &MatchPlan) -> Result<Option<RecordedGame>> {
        let Some(line) = self.next_line()? else { return Ok(None) };
        match parse_line::<GameLine>(&line).and_then(|parsed| parsed.into_result(plan)) {
            Ok((row, result)) => Ok(Some(RecordedGame { row, result })),
            // The match was killed while it wrote its last line.
            Err(_) if !line.ends_with('\n') => Ok(None),
            Err(message) => Err(self.error(&message)),
        }
    }

    /// Reads as far as the game with this number, which counts from 1. With no number, returns the next game.
    pub fn find_game(&mut self, plan: &MatchPlan, wanted: Option<u64>) -> Result<RecordedGame> {
        let mut count = 0;
        let mut first = 0;
        let mut last = 0;
        while let Some(game) = self.next_game(plan)? {
            last = plan.game_number(game.row, game.result.number);
            if wanted.is_none_or(|wanted| wanted == last) {
                return Ok(game);
            }
            if count == 0 {
                first = last;
            }
            count += 1;
        }
        let mut help = "it ".to_owned();
        if plan.header.shard != Shard::WHOLE {
            help += &format!("is shard {}, and ", plan.header.shard);
        }
        help += &format!("holds {}", counted(count, "game"));
        if count > 0 {
            help += &format!(", from {first} to {last}");
        }
        Err(Diagnostic::error(format!("`{}` has no game {}", self.path.display(), wanted.unwrap_or(1)))
            .with_help(help)
            .into_error(ErrorKind::Usage))
    }

    /// Closes the file until it is next read, since there may be more shards than a process can hold open.
    /// A pipe stays open, because it could not be opened again.
    pub(super) fn close_for_now(&mut self) {
        if let Some(file) = &self.file
            && file.get_ref().metadata().is_ok_and(|metadata| metadata.is_file())
        {
            self.file = None;
        }
    }

    /// An error at the last line read.
    pub fn error(&self, message: &str) -> Error {
        Error::load(format!("{}:{}: {message}", self.path.display(), self.line_number))
    }

    /// The next line that is not blank, with its line break if it has one.
    fn next_line(&mut self) -> Result<Option<String>> {
        loop {
            let bytes = self.read_line().map_err(|cause| {
                Error::load(format!("cannot read `{}`: {}", self.path.display(), reason(&cause)))
            })?;
            self.offset += bytes.len() as u64;
            self.line_number += 1;
            if bytes.is_empty() {
                return Ok(None);
            }
            if !bytes.trim_ascii().is_empty() {
                return Ok(Some(String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
    }

    fn read_line(&mut self) -> io::Result<Vec<u8>> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let mut file = File::open(&self.path)?;
                if self.offset > 0 {
                    file.seek(SeekFrom::Start(self.offset))?;
                }
                self.file.insert(BufReader::new(file))
            }
        };
        let mut bytes = Vec::new();
        let length = file.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
        if length as u64 == MAX_LINE_BYTES {
            return Err(io::Error::other(format!("a line is over {} MB long", MAX_LINE_BYTES >> 20)));
        }
        Ok(bytes)
    }
}
