//! Decides whether an output may replace a file. It knows all that this run reads and writes.

use std::fs::{File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::output::note_once;
use crate::source::{
    Diagnostic, Error, ErrorKind, ReadObserver, ReadOptions, Result, check_writable, resolve,
};

/// Paths are resolved, so that two names of one file are equal.
struct Claims {
    inputs: Vec<PathBuf>,
    /// Each with its flag.
    outputs: Vec<(PathBuf, &'static str)>,
    locks: Vec<Lock>,
}

static CLAIMS: Mutex<Claims> =
    Mutex::new(Claims { inputs: Vec::new(), outputs: Vec::new(), locks: Vec::new() });

/// Tells the ledger of each input, and puts notes on standard error.
pub(super) struct Recorder;

/// What an output does with the file that is there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// It is written once, and must not be an input.
    Replace,
    /// It is written while the run goes on, and must not be an input. It may be a pipe or a device.
    Grow,
    /// The run reads it first, and the caller has seen that all of it is kept.
    Update,
}

/// How each file that holds a run's work begins, what it is, and the one flag that may replace it.
const KEPT_WORK: [(&str, &str, &str); 4] = [
    ("{\"format\":\"gatta record\"", "a record", "--record"),
    ("// gatta memory", "a memory file", "--memory"),
    ("{\"format\":\"gatta evolution\"", "a checkpoint", ""),
    ("gatta weights", "a network's weights", ""),
];

/// A lock on a file beside the output, since the output itself is replaced by renaming.
struct Lock {
    path: PathBuf,
    _file: File,
}

impl ReadObserver for Recorder {
    fn opened(&self, path: &Path) {
        if let Ok(path) = resolve(path)
            && !claims().inputs.contains(&path)
        {
            claims().inputs.push(path);
        }
    }

    fn note(&self, line: &str) {
        note_once(line);
    }
}

pub(super) fn reading(most_megabytes: usize) -> ReadOptions {
    ReadOptions { observer: Some(&Recorder), ..ReadOptions::quiet(most_megabytes) }
}

fn claims() -> MutexGuard<'static, Claims> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reserves a file for `flag` to write. The run's inputs must have been read. A pipe or a device has nothing to lose.
pub(super) fn claim(path: &Path, flag: &'static str, used: Use) -> Result<()> {
    if matches!(used, Use::Grow) && path.exists() && !path.is_file() {
        return Ok(());
    }
    let refusal = |why: String, help: &str| -> Error {
        let message = format!("`{}` {why}, so it has been left as it is", path.display());
        Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage)
    };
    check_writable(path)?;
    let resolved = resolve(path).map_err(|cause| crate::source::cannot_write(path, &cause))?;
    let mut claims = claims();
    if let Some((_, other)) = claims.outputs.iter().find(|(known, _)| *known == resolved) {
        return Err(refusal(
            format!("is given to both `{other}` and `{flag}`"),
            "give each a file of its own",
        ));
    }
    if matches!(used, Use::Replace | Use::Grow) && claims.inputs.contains(&resolved) {
        return Err(refusal("is read by this run".to_owned(), &format!("give `{flag}` another name")));
    }
    for (beginning, what, owner) in KEPT_WORK {
        if flag != owner && begins_with(path, beginning) {
            return Err(refusal(
                format!("is {what}"),
                &format!("give `{flag}` another name, or delete the file"),
            ));
        }
    }
    let Ok(lock) = Lock::beside(&resolved) else {
        let help = format!("wait for that run to end, or give `{flag}` another name");
        return Err(refusal("is being written by another run".to_owned(), &help));
    };
    claims.locks.extend(lock);
    claims.outputs.push((resolved, flag));
    Ok(())
}

pub(super) fn begins_with(path: &Path, beginning: &str) -> bool {
    let mut found = vec![0; beginning.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found == beginning.as_bytes()
}

pub(super) fn are_the_same(a: &Path, b: &Path) -> bool {
    resolve(a).is_ok_and(|a| resolve(b).is_ok_and(|b| a == b))
}

/// Whether the run must go on when nobody reads what it prints.
pub(super) fn has_outputs() -> bool {
    !claims().outputs.is_empty()
}

pub(super) fn release_all() {
    claims().locks.clear();
}

impl Lock {
    /// An error if another run has it. `None` where files cannot be locked.
    fn beside(output: &Path) -> Result<Option<Self>, TryLockError> {
        if output.exists() && !output.is_file() {
            return Ok(None);
        }
        let mut name = std::ffi::OsString::from(".");
        name.push(output.file_name().unwrap_or_default());
        name.push(".lock");
        let path = output.with_file_name(name);
        let Ok(file) = File::options().append(true).create(true).open(&path) else { return Ok(None) };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(TryLockError::WouldBlock),
            _ => Ok(Some(Self { path, _file: file })),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that a kill leaves behind holds nothing, and the next run takes it.
        let _ = std::fs::remove_file(&self.path);
    }
}
