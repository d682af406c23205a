//! What `disk.rs` does, for the files that the site keeps in the browser. There are no folders, but a name may have `/` in it.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

/// What the page does for the engine.
pub trait Host: Sync {
    /// Those of all the user's files.
    fn names(&self) -> Vec<String>;
    /// One of the user's files.
    fn read(&self, name: &str) -> Option<Vec<u8>>;
    /// Adds or replaces one of the user's files.
    fn write(&self, name: &str, bytes: &[u8]);
    /// A file in `rules/` that is too large to be built in.
    fn download(&self, name: &str) -> Option<Vec<u8>>;
}

static HOST: OnceLock<&dyn Host> = OnceLock::new();

pub(crate) fn connect(host: &'static dyn Host) {
    HOST.get_or_init(|| host);
}

/// Without `.` and `..`. `None` if the path leads out of the user's files.
pub(crate) fn stored_name(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => parts.push(name.to_str()?),
            Component::ParentDir => _ = parts.pop()?,
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}

fn names() -> Vec<String> {
    HOST.get().map(|host| host.names()).unwrap_or_default()
}

pub(crate) fn exists(path: &Path) -> bool {
    is_file(path)
}

pub(crate) fn is_file(path: &Path) -> bool {
    stored_name(path).is_some_and(|name| names().contains(&name))
}

/// `None` if the file is larger than `max_bytes`.
pub(super) fn read_at_most(path: &Path, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let bytes = stored_name(path).and_then(|name| HOST.get()?.read(&name)).ok_or(io::ErrorKind::NotFound)?;
    Ok(if bytes.len() as u64 > max_bytes { None } else { Some(bytes) })
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let name = stored_name(path).ok_or(io::ErrorKind::InvalidFilename)?;
    HOST.get().ok_or(io::ErrorKind::Unsupported)?.write(&name, bytes);
    Ok(())
}

pub(crate) fn download(path: &Path) -> Option<Vec<u8>> {
    HOST.get()?.download(path.to_str()?)
}

pub(crate) fn rule_files() -> Vec<PathBuf> {
    names().into_iter().filter(|name| name.ends_with(".rules")).map(PathBuf::from).collect()
}
