//! Writes a record as its games come in.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::game_line::GameLine;
use super::header::FORMAT;
use super::plan::MatchPlan;
use crate::arena::GameResult;
use crate::source::{Diagnostic, ErrorKind, Result, cannot_write, replace};

/// Saves the games of a match in some format.
pub(crate) trait GameWriter {
    fn write_game(&mut self, plan: &MatchPlan, row: usize, result: &GameResult) -> Result<()>;

    /// A file that a longer match has left, and that could be mistaken for the next game after those written.
    fn leftover(&self) -> Option<PathBuf> {
        None
    }
}

/// Writes gatta's own format. It has no buffer, so a match that is killed keeps the games that it has finished.
pub(crate) struct JsonLinesWriter {
    path: PathBuf,
    file: File,
}

impl JsonLinesWriter {
    /// Writes the header.
    pub fn create(path: &Path, plan: &MatchPlan) -> Result<Self> {
        check_replaceable(path, &format!("{{\"format\":\"{FORMAT}\""))?;
        let header = to_line(&plan.header);
        let is_pipe_or_device = path.exists() && !path.is_file();
        if is_pipe_or_device {
            let mut writer = Self::appending_to(path)?;
            writer.write(&header)?;
            return Ok(writer);
        }
        // An older record is lost only once the new header is safely written.
        replace(path, &header)?;
        Self::appending_to(path)
    }

    fn appending_to(path: &Path) -> Result<Self> {
        let file = File::options().append(true).open(path).map_err(|cause| cannot_write(path, &cause))?;
        Ok(Self { path: path.to_owned(), file })
    }

    fn write(&mut self, line: &[u8]) -> Result<()> {
        self.file.write_all(line).map_err(|cause| cannot_write(&self.path, &cause))
    }
}

impl GameWriter for JsonLinesWriter {
    fn write_game(&mut self, plan: &MatchPlan, row: usize, result: &GameResult) -> Result<()> {
        self.write(&to_line(&GameLine::new(plan, row, result)))
    }
}

fn to_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("a record has only strings for keys");
    line.push(b'\n');
    line
}

/// A file that has anything in it may be replaced only if it has the `prefix` that every record has.
pub(crate) fn check_replaceable(path: &Path, prefix: &str) -> Result<()> {
    let has_content = path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
    if !has_content || file_begins_with(path, prefix) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{}` is not a record, so it has been left as it is", path.display()))
        .with_help("give `--record` another name, or delete the file")
        .into_error(ErrorKind::Load))
}

/// False for a pipe or a device, which is not opened.
pub(crate) fn file_begins_with(path: &Path, prefix: &str) -> bool {
    if !path.is_file() {
        return false;
    }
    let Ok(mut file) = File::open(path) else { return false };
    let mut found = vec![0; prefix.len()];
    file.read_exact(&mut found).is_ok() && found == prefix.as_bytes()
}
