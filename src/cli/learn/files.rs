//! The files that a learner writes. Each is replaced whole, or not at all.

use std::path::{Path, PathBuf};

use super::Learning;
use super::chart::Curve;
use crate::cli::files::{Use, claim};
use crate::cli::output::note;
use crate::source::{Diagnostic, Error, ErrorKind, MOST_MEGABYTES, Result, read_bytes, replace};
use crate::value::mix;

/// How a learnt policy's first line goes on, by which it is known to be safe to replace.
pub(super) const SIGNATURE: &str = crate::Policy::LEARNT;

const CHECKSUM: &str = "// As it was learnt, its checksum is ";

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
        if is_edited(&String::from_utf8_lossy(&text)) == Some(true) {
            let message = format!(
                "`{}` has been edited since it was learnt, so it has been left as it is",
                policy.display()
            );
            let help = "rename it, and run the same command again; or give another name by `--out`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        }
        claim(&policy, "--out", Use::Update)?;
        Ok(Self { policy, is_fresh: learning.fresh })
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        self.policy.with_extension(extension)
    }

    pub fn write(&self, extension: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.path(extension), bytes)
    }

    /// Ends the policy with its checksum. The one that is there is kept under another name, unless it is known to be unedited.
    pub fn write_policy(&self, text: &str) -> Result<()> {
        let old = if self.policy.exists() { read_bytes(&self.policy, MOST_MEGABYTES)? } else { Vec::new() };
        if !old.is_empty() && is_edited(&String::from_utf8_lossy(&old)) != Some(false) {
            let mut names = (1..).map(|number| self.path(&format!("old{number}.rules")));
            let copy = names.find(|name| !name.exists()).expect("some number is free");
            replace(&copy, &old)?;
            note(&format!(
                "`{}` may have been edited, so it is kept as `{}`",
                self.policy.display(),
                copy.display()
            ));
        }
        self.write("rules", format!("{text}\n{CHECKSUM}{}\n", checksum(text)).as_bytes())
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

/// `None` if it has no checksum.
fn is_edited(text: &str) -> Option<bool> {
    let (policy, written) = text.rsplit_once(CHECKSUM)?;
    Some(checksum(policy) != written.trim())
}

/// Spacing does not count, since an editor may change line endings by itself.
fn checksum(text: &str) -> String {
    let letters = text.chars().filter(|c| !c.is_whitespace() && *c != '\u{feff}');
    format!("{:016x}", letters.fold(0, |hash, c| mix(hash, c.into())))
}
