//! Reads a record a game at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FORMAT, Header, VERSION, entry};
use crate::arena::GameResult;
use crate::cli::files::Recorder;
use crate::source::{Diagnostic, Error, ErrorKind, ReadObserver, Result, reason};

pub(in crate::cli) struct Reader {
    pub path: PathBuf,
    /// `None` while it rests.
    file: Option<BufReader<File>>,
    offset: u64,
    /// The number of the last line read.
    line: u64,
}

impl Reader {
    pub fn open(path: &Path) -> Result<(Header, Self)> {
        Recorder.opened(path);
        let mut reader = Self { path: path.to_owned(), file: None, offset: 0, line: 0 };
        let first = reader.next_line()?.unwrap_or_default();
        let json: Value = serde_json::from_str(first.trim_start_matches('\u{feff}')).unwrap_or_default();
        if json["format"] != FORMAT {
            return Err(Diagnostic::error(format!("`{}` is not a record of a match", path.display()))
                .with_help("`gatta match --record FILE` writes one")
                .into_error(ErrorKind::Load));
        }
        if json["version"].as_u64().is_none_or(|version| !(1..=VERSION).contains(&version)) {
            let found = &json["version"];
            return Err(reader
                .fault(&format!("this record is of version {found}, and this gatta reads 1 to {VERSION}")));
        }
        Ok((Header::from_json(&json).map_err(|why| reader.fault(&why))?, reader))
    }

    /// The next game and its row. A last line that a kill cut short is no game.
    pub fn next_game(&mut self, header: &Header) -> Result<Option<(usize, GameResult)>> {
        let Some(line) = self.next_line()? else { return Ok(None) };
        match entry::parse(header, &line) {
            Err(_) if !line.ends_with('\n') => Ok(None),
            parsed => parsed.map(Some).map_err(|why| self.fault(&why)),
        }
    }

    /// Closes the file until it is next read, since there may be more shards than a process can hold open.
    /// A pipe could not be opened again.
    pub fn rest(&mut self) {
        self.file.take_if(|file| file.get_ref().metadata().is_ok_and(|found| found.is_file()));
    }

    /// An error at the last line read.
    pub fn fault(&self, why: &str) -> Error {
        Error::load(format!("{}:{}: {why}", self.path.display(), self.line))
    }

    /// Passes over blank lines.
    fn next_line(&mut self) -> Result<Option<String>> {
        loop {
            let bytes = self.read_line().map_err(|cause| {
                Error::load(format!("cannot read `{}`: {}", self.path.display(), reason(&cause)))
            })?;
            (self.offset, self.line) = (self.offset + bytes.len() as u64, self.line + 1);
            if bytes.is_empty() || !bytes.trim_ascii().is_empty() {
                return Ok((!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
    }

    fn read_line(&mut self) -> io::Result<Vec<u8>> {
        const LONGEST_LINE: u64 = 1 << 28;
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
        if file.take(LONGEST_LINE).read_until(b'\n', &mut bytes)? as u64 == LONGEST_LINE {
            return Err(io::Error::other(format!("a line is over {} MB long", LONGEST_LINE >> 20)));
        }
        Ok(bytes)
    }
}
