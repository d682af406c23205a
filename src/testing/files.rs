//! Finds the files whose tests are to be run.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::load::{Origin, bundle, bundled_games, bundled_policies};
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean, reason};

/// A file that may hold tests.
#[derive(PartialEq)]
pub(crate) struct TestFile(pub(super) Origin);

impl fmt::Display for TestFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TestFile {
    pub fn at(path: &Path) -> Self {
        Self(Origin::Disk(path.to_owned()))
    }

    /// A file; all that a folder holds; a bundled game with its policies; or a bundled policy.
    pub fn named(name: &str) -> Result<Vec<Self>> {
        let path = Path::new(name);
        if path.is_dir() {
            return Self::in_folder(path);
        }
        if path.exists() || name.contains(['/', '.']) {
            return Ok(vec![Self::at(path)]);
        }
        let mut files = Vec::new();
        let mut known = bundled_games();
        if known.contains(&name) {
            files.push(Self(bundle::game_origin(name)));
        }
        for folder in bundled_games().into_iter().chain([bundle::ANY]) {
            for policy in bundled_policies(folder) {
                known.push(policy);
                if name == folder || name == policy {
                    files.push(Self(bundle::policy_origin(folder, policy)));
                }
            }
        }
        if files.is_empty() {
            let unknown = Diagnostic::error(format!("`{name}` is not a file, a folder or a bundled name"));
            return Err(unknown.maybe_help(did_you_mean(name, known)).into_error(ErrorKind::Usage));
        }
        Ok(files)
    }

    pub fn in_folder(folder: &Path) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for path in FolderContents::of(folder)?.files {
            if path.extension().is_some_and(|extension| extension == "rules") {
                files.push(Self::at(&path));
            }
        }
        Ok(files)
    }
}

/// What is in a folder and below it, by name.
#[derive(Default)]
pub(crate) struct FolderContents {
    /// Links to folders are among these. They are not followed, since they may loop.
    pub files: Vec<PathBuf>,
    /// The files and folders whose names begin with a dot.
    pub hidden: Vec<PathBuf>,
}

impl FolderContents {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut contents = Self::default();
        contents.add(folder)?;
        Ok(contents)
    }

    fn add(&mut self, folder: &Path) -> Result<()> {
        let cannot_read =
            |cause: io::Error| Error::load(format!("cannot read `{}`: {}", folder.display(), reason(&cause)));
        let mut entries = Vec::new();
        for entry in folder.read_dir().map_err(cannot_read)? {
            entries.push(entry.map_err(cannot_read)?);
        }
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let path = entry.path();
            let shown = path.strip_prefix(".").unwrap_or(&path).to_owned();
            if entry.file_name().to_string_lossy().starts_with('.') {
                self.hidden.push(shown);
            } else if entry.file_type().is_ok_and(|found| found.is_dir()) {
                self.add(&path)?;
            } else {
                self.files.push(shown);
            }
        }
        Ok(())
    }
}
