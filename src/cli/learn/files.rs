//! The files that a learner writes. Each is replaced whole, or not at all.

use std::path::{Path, PathBuf};

use super::Learning;
use super::chart::Curve;
use crate::disk::{MOST_MEGABYTES, check_writable, read_bytes, replace};
use crate::error::{Diagnostic, Error, ErrorKind, Result};

/// How a learnt policy's first line goes on, by which it is known to be safe to replace.
pub(super) const SIGNATURE: &str = crate::Policy::LEARNT;

pub(super) struct Files {
    pub policy: PathBuf,
    is_fresh: bool,
}

impl Files {
    /// Checks now that they can be written, and that nobody's own work is in the way.
    pub fn new(learning: &Learning, usual: &str) -> Result<Self> {
        let mut policy = learning.out.clone().unwrap_or(usual.into());
        if policy.extension().is_none_or(|extension| extension != "rules") {
            policy.as_mut_os_string().push(".rules");
        }
        let in_the_way = |path: &Path, what: &str| {
            Diagnostic::error(format!("`{}` is there already, and is not {what}", path.display()))
                .with_help("give another name by `--out`")
                .into_error(ErrorKind::Usage)
        };
        let text = if policy.exists() { read_bytes(&policy, MOST_MEGABYTES)? } else { Vec::new() };
        if !text.is_empty() && !is_learnt(&String::from_utf8_lossy(&text)) {
            return Err(in_the_way(&policy, "a learnt policy"));
        }
        if text.is_empty() && !policy.with_extension("checkpoint").exists() {
            let beside = ["csv", "svg", "weights"].map(|extension| policy.with_extension(extension));
            if let Some(path) = beside.iter().find(|path| path.exists()) {
                return Err(in_the_way(path, "from an earlier run"));
            }
        }
        check_writable(&policy)?;
        Ok(Self { policy, is_fresh: learning.fresh })
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        self.policy.with_extension(extension)
    }

    pub fn write(&self, extension: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.path(extension), bytes)
    }

    /// The checkpoint first, since the curve can be made again from that.
    pub fn save(&self, checkpoint: &[u8], curve: &Curve) -> Result<()> {
        self.write("checkpoint", checkpoint)?;
        self.write("csv", curve.csv().as_bytes())?;
        self.write("svg", curve.svg().as_bytes())
    }

    /// The checkpoint to go on from, if there is one.
    pub fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        let path = self.path("checkpoint");
        (!self.is_fresh && path.exists()).then(|| read_bytes(&path, MOST_MEGABYTES)).transpose()
    }

    pub fn cannot_resume(&self, error: Error) -> Error {
        let error = error.about(&format!("cannot go on from `{}`", self.path("checkpoint").display()));
        error.with_note("it has been left as it is; `--fresh` starts again, and `--out` picks another name")
    }
}

/// A learnt policy's description also gives the command that made it.
fn is_learnt(text: &str) -> bool {
    let command = |line: &str| {
        ["evolve", "train"].iter().any(|verb| line.starts_with(&format!("///     gatta {verb} ")))
    };
    text.starts_with(&format!("/// {SIGNATURE}")) && text.lines().any(command)
}
