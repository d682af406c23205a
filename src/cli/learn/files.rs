//! The files that a learner writes. Each is replaced whole, or not at all.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::chart::Curve;
use super::flags::LearnerFlags;
use crate::cli::arguments::Shared;
use crate::cli::files::{WriteMode, claim};
use crate::cli::output::note;
use crate::policy::Policy;
use crate::source::{Diagnostic, Error, ErrorKind, MAX_FILE_MEGABYTES, Result, read_bytes, replace};
use crate::syntax::format_text;
use crate::value::mix;

/// A checkpoint is saved when this long has passed since the last.
pub(super) const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// The first words of a learnt policy's description. A file that lacks them is never replaced.
pub(super) const SIGNATURE: &str = Policy::LEARNT;

/// The same for a tuned policy, whose rules still explain its moves.
pub(super) const TUNED_SIGNATURE: &str = "Tuned by play; ";

/// The start of a learnt policy's last line.
const CHECKSUM: &str = "// As it was learnt, its checksum is ";

/// A policy, and the checkpoint, curve and weights beside it, which differ from it in their extensions.
pub(super) struct LearnerFiles {
    pub policy: PathBuf,
    is_fresh: bool,
}

impl LearnerFiles {
    pub fn new(flags: &LearnerFlags, default_name: &str) -> Result<Self> {
        Self::at(flags.out.clone().unwrap_or(default_name.into()), flags.fresh)
    }

    /// Checks now that the files can be written, and that nobody's own work is in the way.
    pub fn at(mut policy: PathBuf, is_fresh: bool) -> Result<Self> {
        if policy.extension().is_none_or(|extension| extension != "rules") {
            policy.as_mut_os_string().push(".rules");
        }
        let in_the_way = |path: &Path, what: &str| {
            Diagnostic::error(format!("`{}` is there already, and is not {what}", path.display()))
                .with_help("give another name by `--out`")
                .into_error(ErrorKind::Usage)
        };
        let bytes = read_or_empty(&policy)?;
        let text = String::from_utf8_lossy(&bytes);
        if !text.is_empty() && !is_learnt(&text) {
            return Err(in_the_way(&policy, "a learnt policy"));
        }
        if text.is_empty() && !policy.with_extension("checkpoint").exists() {
            let beside = ["csv", "svg", "weights"].map(|extension| policy.with_extension(extension));
            if let Some(path) = beside.iter().find(|path| path.exists()) {
                return Err(in_the_way(path, "from an earlier run"));
            }
        }
        if Integrity::of(&text) == Integrity::Edited {
            let message = format!(
                "`{}` has been edited since it was learnt, so it has been left as it is",
                policy.display()
            );
            let help = "rename it, and run the same command again; or give another name by `--out`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        }
        claim(&policy, "--out", WriteMode::Update)?;
        Ok(Self { policy, is_fresh })
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        self.policy.with_extension(extension)
    }

    pub fn write(&self, extension: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.path(extension), bytes)
    }

    /// Writes the policy, and its checksum after it. Any policy that is there already is kept under another name,
    /// unless its checksum shows that nobody has edited it.
    pub fn write_policy(&self, text: &str) -> Result<()> {
        let old = read_or_empty(&self.policy)?;
        if !old.is_empty() && Integrity::of(&String::from_utf8_lossy(&old)) != Integrity::Intact {
            let mut names = (1..).map(|number| self.path(&format!("old{number}.rules")));
            let copy = names.find(|name| !name.exists()).expect("some number is free");
            replace(&copy, &old)?;
            note(&format!(
                "`{}` may have been edited, so it is kept as `{}`",
                self.policy.display(),
                copy.display()
            ));
        }
        // It has parts copied from the user's files. What was learnt is written even if it cannot be formatted.
        let text = format_text("", text).unwrap_or_else(|_| text.to_owned());
        self.write("rules", format!("{text}\n{CHECKSUM}{}\n", checksum(&text)).as_bytes())
    }

    /// The checkpoint is written first, since the curve can be made again from it.
    pub fn save(&self, checkpoint: &[u8], curve: &Curve) -> Result<()> {
        self.write("checkpoint", checkpoint)?;
        self.write("csv", curve.csv().as_bytes())?;
        self.write("svg", curve.svg().as_bytes())
    }

    /// The checkpoint to go on from, if there is one.
    pub fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        let path = self.path("checkpoint");
        if self.is_fresh || !path.exists() {
            return Ok(None);
        }
        Ok(Some(read_bytes(&path, MAX_FILE_MEGABYTES)?))
    }

    /// The seed of `--seed`. Without that flag, the seed of the checkpoint, which `seed_of` reads; or else a new one.
    pub fn seed(
        &self,
        shared: &Shared,
        checkpoint: Option<&[u8]>,
        seed_of: fn(&[u8]) -> Result<u64>,
    ) -> Result<u64> {
        let Some(bytes) = checkpoint else { return Ok(shared.seed().value) };
        let earlier = seed_of(bytes).map_err(|error| self.cannot_resume(error))?;
        Ok(shared.seed_or(earlier))
    }

    pub fn cannot_resume(&self, error: Error) -> Error {
        let error = error.about(&format!("cannot go on from `{}`", self.path("checkpoint").display()));
        error.with_note("it has been left as it is; `--fresh` starts again, and `--out` picks another name")
    }
}

fn read_or_empty(path: &Path) -> Result<Vec<u8>> {
    if path.exists() { read_bytes(path, MAX_FILE_MEGABYTES) } else { Ok(Vec::new()) }
}

/// Whether a policy's description has the signature, and the command that made it.
fn is_learnt(text: &str) -> bool {
    let command = |line: &str| {
        ["evolve", "train", "tune"].iter().any(|verb| line.starts_with(&format!("///     gatta {verb} ")))
    };
    let is_signed =
        [SIGNATURE, TUNED_SIGNATURE].iter().any(|words| text.starts_with(&format!("/// {words}")));
    is_signed && text.lines().any(command)
}

/// What a policy's checksum says of it.
#[derive(PartialEq)]
enum Integrity {
    Intact,
    Edited,
    NoChecksum,
}

impl Integrity {
    fn of(text: &str) -> Self {
        match text.rsplit_once(CHECKSUM) {
            Some((policy, written)) if checksum(policy) == written.trim() => Self::Intact,
            Some(_) => Self::Edited,
            None => Self::NoChecksum,
        }
    }
}

/// Spacing does not count, since an editor may change line endings by itself.
fn checksum(text: &str) -> String {
    let letters = text.chars().filter(|c| !c.is_whitespace() && *c != '\u{feff}');
    format!("{:016x}", letters.fold(0, |hash, c| mix(hash, c.into())))
}
