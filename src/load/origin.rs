//! Where a file is: on the disk, or among those that are built into the library.

use std::fmt;
use std::path::{Component, Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Origin {
    Disk(PathBuf),
    /// A path inside `rules/`.
    Bundle(PathBuf),
}

impl Origin {
    /// Resolves a path that is written in this file.
    pub fn join(&self, relative: &str) -> Self {
        let beside = |path: &Path| path.parent().unwrap_or(Path::new("")).join(relative);
        match self {
            Self::Disk(path) => Self::Disk(beside(path)),
            Self::Bundle(path) => Self::Bundle(without_dots(&beside(path))),
        }
    }

    /// A form that is the same for every way of naming one file.
    pub fn canonical(&self) -> Self {
        match self {
            Self::Disk(path) => Self::Disk(path.canonicalize().unwrap_or_else(|_| without_dots(path))),
            Self::Bundle(_) => self.clone(),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disk(path) => path.display().fmt(f),
            Self::Bundle(path) => write!(f, "rules/{}", path.display()),
        }
    }
}

/// Removes each `.`, and each `..` that follows a name, without looking at the disk.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else if part != Component::CurDir {
            plain.push(part);
        }
    }
    plain
}
