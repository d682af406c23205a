//! A folder that paths may not lead out of, by `..` or by a link.

use std::path::{Path, PathBuf};

use super::origin::without_dots;
use crate::source::{Diagnostic, Error, ErrorKind, Result, reason};

#[derive(Clone)]
pub(crate) struct Sandbox(PathBuf);

impl Sandbox {
    pub fn around_current_folder() -> Result<Self> {
        let folder = Path::new(".").canonicalize();
        folder.map(Self).map_err(|cause| Error::load(format!("cannot read this folder: {}", reason(&cause))))
    }

    /// Where a path really leads, if that is inside. The file need not exist, and the error does not say whether it does.
    pub fn admit(&self, path: &Path) -> Result<PathBuf> {
        if let Some(real) = resolve(&self.0.join(path))
            && real.starts_with(&self.0)
        {
            return Ok(real);
        }
        let message = format!("`{}` is outside the folder that the studio was started in", path.display());
        Err(Diagnostic::error(message)
            .with_help("start it in a folder that holds all the files")
            .into_error(ErrorKind::Load))
    }
}

/// Follows the links in the part of a path that exists. `None` for a broken link, or a `..` after that part.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let mut real = existing.canonicalize().ok()?;
    real.extend(path.strip_prefix(existing).ok()?);
    if real == without_dots(&real) { Some(real) } else { None }
}
