//! Writes a record as its games come in.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FORMAT, Header, entry};
use crate::error::{Diagnostic, Error, ErrorKind, Result, reason};
use crate::game::GameResult;

pub(in crate::cli) struct Writer {
    path: PathBuf,
    file: File,
}

impl Writer {
    pub fn create(path: &Path, header: &Header) -> Result<Self> {
        check_replaceable(path, &format!("{{\"format\":\"{FORMAT}\""))?;
        let file = File::create(path).map_err(|cause| cannot_write(path, &cause))?;
        let mut writer = Self { path: path.to_owned(), file };
        writer.line(&header.to_json()).map(|()| writer)
    }

    pub fn add(&mut self, header: &Header, row: usize, result: &GameResult) -> Result<()> {
        self.line(&entry::to_json(header, row, result))
    }

    /// Nothing is held back in a buffer, where a kill would lose it.
    fn line(&mut self, json: &Value) -> Result<()> {
        self.file.write_all(format!("{json}\n").as_bytes()).map_err(|cause| cannot_write(&self.path, &cause))
    }
}

/// A file that has anything in it is replaced only if it begins as a record does.
pub(super) fn check_replaceable(path: &Path, beginning: &str) -> Result<()> {
    if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    let mut found = vec![0; beginning.len()];
    if File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found == beginning.as_bytes()
    {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{}` is not a record, so it has been left as it is", path.display()))
        .with_help("give `--record` another name, or delete the file")
        .into_error(ErrorKind::Load))
}

pub(super) fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::load(format!("cannot write `{}`: {}", path.display(), reason(cause)))
}
