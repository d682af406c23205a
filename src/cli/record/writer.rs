//! Writes a record as its games come in.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::psq::{self, PsqFiles};
use super::{FORMAT, Header, entry};
use crate::Game;
use crate::arena::GameResult;
use crate::cli::files::begins_with;
use crate::source::{Diagnostic, ErrorKind, Result, cannot_write, replace};

pub(in crate::cli) enum Writer {
    Lines(PathBuf, File),
    Psq(PsqFiles),
}

impl Writer {
    pub fn create(path: &Path, header: &Header, game: &Game) -> Result<Self> {
        if psq::is_named(path) {
            return PsqFiles::create(path, header, game).map(Self::Psq);
        }
        check_replaceable(path, &format!("{{\"format\":\"{FORMAT}\""))?;
        // An older record goes only once the new header is safely written. A pipe or a device has nothing to lose.
        let is_stream = path.exists() && !path.is_file();
        if !is_stream {
            replace(path, format!("{}\n", header.to_json()).as_bytes())?;
        }
        let mut file = File::options().append(true).open(path).map_err(|cause| cannot_write(path, &cause))?;
        if is_stream {
            write_line(path, &mut file, &header.to_json())?;
        }
        Ok(Self::Lines(path.to_owned(), file))
    }

    pub fn add(&mut self, header: &Header, row: usize, result: &GameResult) -> Result<()> {
        match self {
            Self::Lines(path, file) => write_line(path, file, &entry::to_json(header, row, result)),
            Self::Psq(psq_files) => psq_files.add(header, row, result),
        }
    }
}

/// Nothing is held back in a buffer, where a kill would lose it.
fn write_line(path: &Path, file: &mut File, json: &Value) -> Result<()> {
    file.write_all(format!("{json}\n").as_bytes()).map_err(|cause| cannot_write(path, &cause))
}

/// A file that has anything in it is replaced only if it begins as a record does.
pub(super) fn check_replaceable(path: &Path, beginning: &str) -> Result<()> {
    if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    if begins_with(path, beginning) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{}` is not a record, so it has been left as it is", path.display()))
        .with_help("give `--record` another name, or delete the file")
        .into_error(ErrorKind::Load))
}
