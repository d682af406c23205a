//! A folder that paths may not lead out of, by `..` or by a link.

use std::path::{Path, PathBuf};

use super::files::without_dots;
use crate::source::{Diagnostic, Error, ErrorKind, Result, reason};

#[derive(Clone)]
pub(crate) struct Sandbox(PathBuf);

impl Sandbox {
    pub fn around_current_folder() -> Result<Self> {
        let folder = Path::new(".").canonicalize();
        folder.map(Self).map_err(|cause| Error::load(format!("cannot read this folder: {}", reason(&cause))))
    }

    /// Where a path really leads. The file need not exist. Of what is outside, the error tells nothing.
    pub fn admit(&self, path: &Path) -> Result<PathBuf> {
        let whole = self.0.join(path);
        // A broken link counts as there, and leads nowhere.
        let existing = whole.ancestors().find(|part| part.symlink_metadata().is_ok());
        let real = existing.and_then(|part| {
            let mut real = part.canonicalize().ok()?;
            let rest = whole.strip_prefix(part).ok()?;
            real.extend(rest);
            (real == without_dots(&real)).then_some(real)
        });
        real.filter(|real| real.starts_with(&self.0)).ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` is outside the folder that the studio was started in",
                path.display()
            ))
            .with_help("start it in a folder that holds all the files")
            .into_error(ErrorKind::Load)
        })
    }
}
