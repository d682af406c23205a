//! What `sandbox.rs` does, for the files that the site keeps in the browser.

use std::path::{Path, PathBuf};

use crate::source::{Diagnostic, ErrorKind, Result, disk};

#[derive(Clone)]
pub(crate) struct Sandbox;

impl Sandbox {
    pub fn around_current_folder() -> Result<Self> {
        Ok(Self)
    }

    pub fn admit(&self, path: &Path) -> Result<PathBuf> {
        disk::stored_name(path).map(PathBuf::from).ok_or_else(|| {
            Diagnostic::error(format!("`{}` is outside the files that this browser keeps", path.display()))
                .with_help("upload the file, and give only its name")
                .into_error(ErrorKind::Load)
        })
    }
}
