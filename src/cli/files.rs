//! Decides whether an output may replace a file. For that, it keeps a list of all that this run reads and writes.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::arena::record::file_begins_with;
use crate::saved;
use crate::source::{Diagnostic, Error, ErrorKind, Result, cannot_write, check_writable, resolve};

/// The files of this run. Paths are resolved, so that two names of one file are equal.
struct Claims {
    inputs: Vec<PathBuf>,
    /// Each output, with the flag that named it.
    outputs: Vec<(PathBuf, &'static str)>,
    locks: Vec<Lock>,
}

static CLAIMS: Mutex<Claims> =
    Mutex::new(Claims { inputs: Vec::new(), outputs: Vec::new(), locks: Vec::new() });

/// What an output does with the file that is there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WriteMode {
    /// The file is written once, and must not be an input.
    Replace,
    /// The file is written while the run goes on, and must not be an input. It may be a pipe or a device.
    Grow,
    /// The file is an input too, and the caller has checked that writing it back loses nothing.
    Update,
}

/// A format of file that holds the work of an earlier run, and so must not be overwritten by accident.
struct ProtectedFormat {
    /// How such a file begins.
    prefix: &'static str,
    description: &'static str,
    /// The one flag that may replace such a file.
    owner: Option<&'static str>,
}

const PROTECTED_FORMATS: [ProtectedFormat; 6] = [
    ProtectedFormat { prefix: saved::FILE_PREFIX, description: "a saved run", owner: Some("--save") },
    ProtectedFormat {
        prefix: "{\"format\":\"gatta record\"",
        description: "a record",
        owner: Some("--record"),
    },
    ProtectedFormat { prefix: "// gatta memory", description: "a memory file", owner: Some("--memory") },
    ProtectedFormat { prefix: "{\"format\":\"gatta evolution\"", description: "a checkpoint", owner: None },
    ProtectedFormat { prefix: "{\"format\":\"gatta tuning\"", description: "a checkpoint", owner: None },
    ProtectedFormat { prefix: "gatta weights", description: "a network's weights", owner: None },
];

/// A lock on a file beside the output, since the output itself is replaced by renaming.
struct Lock {
    path: PathBuf,
    _file: File,
}

fn claims() -> MutexGuard<'static, Claims> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes that this run reads a file, so that no output may replace it.
pub(super) fn add_input(path: &Path) {
    let Ok(resolved) = resolve(path) else { return };
    let mut claims = claims();
    if !claims.inputs.contains(&resolved) {
        claims.inputs.push(resolved);
    }
}

/// The files that have been read since the last call. They lose their protection, so this suits a run that writes none.
pub(super) fn take_inputs() -> Vec<PathBuf> {
    std::mem::take(&mut claims().inputs)
}

/// Reserves a file for `flag` to write. The run's inputs must have been read already.
pub(super) fn claim(path: &Path, flag: &'static str, usage: WriteMode) -> Result<()> {
    // A pipe or a device has nothing to lose.
    if usage == WriteMode::Grow && path.exists() && !path.is_file() {
        return Ok(());
    }
    check_writable(path)?;
    let resolved = resolve(path).map_err(|cause| cannot_write(path, &cause))?;
    let mut claims = claims();
    if let Some((_, other)) = claims.outputs.iter().find(|(known, _)| *known == resolved) {
        let cause = format!("is given to both `{other}` and `{flag}`");
        return Err(refusal(path, &cause, "give each a file of its own"));
    }
    if usage != WriteMode::Update && claims.inputs.contains(&resolved) {
        return Err(refusal(path, "is read by this run", &format!("give `{flag}` another name")));
    }
    for format in PROTECTED_FORMATS {
        if format.owner != Some(flag) && file_begins_with(path, format.prefix) {
            let help = format!("give `{flag}` another name, or delete the file");
            return Err(refusal(path, &format!("is {}", format.description), &help));
        }
    }
    let Ok(lock) = Lock::beside(&resolved) else {
        let help = format!("wait for that run to end, or give `{flag}` another name");
        return Err(refusal(path, "is being written by another run", &help));
    };
    if let Some(lock) = lock {
        claims.locks.push(lock);
    }
    claims.outputs.push((resolved, flag));
    Ok(())
}

pub(super) fn refusal(path: &Path, cause: &str, help: &str) -> Error {
    let message = format!("`{}` {cause}, so it has been left as it is", path.display());
    Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage)
}

pub(super) fn are_the_same(a: &Path, b: &Path) -> bool {
    matches!((resolve(a), resolve(b)), (Ok(a), Ok(b)) if a == b)
}

/// Whether the run writes any file. If so, it must go on even when nobody reads what it prints.
pub(super) fn has_outputs() -> bool {
    !claims().outputs.is_empty()
}

pub(super) fn release_all() {
    claims().locks.clear();
}

impl Lock {
    /// An error if another run holds the lock. `None` if no lock file can be made here.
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
        // A killed run leaves its lock file behind. That is harmless: the file is unlocked, and the next run takes it.
        let _ = std::fs::remove_file(&self.path);
    }
}
