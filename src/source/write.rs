//! Writes a user's file whole, or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[cfg(not(browser))]
use atomic_write_file::AtomicWriteFile;

use super::{Error, Result, reason};

/// Writes a temporary file, and renames it over the old one.
#[cfg(not(browser))]
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|cause| cannot_write(path, &cause))
}

#[cfg(browser)]
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    super::disk::write(path, bytes).map_err(|cause| cannot_write(path, &cause))
}

/// Finds out early whether [`replace`] could work.
#[cfg(all(feature = "cli", not(browser)))]
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    open(path).and_then(AtomicWriteFile::discard).map_err(|cause| cannot_write(path, &cause))
}

#[cfg(not(browser))]
fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    // Renaming would replace a read-only file without complaint.
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    AtomicWriteFile::open(resolve(path)?)
}

/// Follows links, since an atomic write would replace the link and not its target.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Ok(found) if found.is_file() => Ok(found),
        Ok(_) => Err(io::Error::other("it is not an ordinary file")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Err(cause) };
            match std::fs::read_link(&path) {
                Ok(target) => resolve(&folder.join(target)),
                Err(_) => Ok(folder.canonicalize()?.join(name)),
            }
        }
        Err(cause) => Err(cause),
    }
}

pub(crate) fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::load(format!("cannot write `{}`: {}", path.display(), reason(cause)))
}
