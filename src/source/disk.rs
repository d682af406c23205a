//! All that the loader and the studio ask of the disk. In a browser, `browser_disk.rs` takes this file's place.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

pub(crate) fn is_file(path: &Path) -> bool {
    path.is_file()
}

/// `None` if the file is larger than `max_bytes`.
pub(super) fn read_at_most(path: &Path, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > max_bytes {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1)?;
    // A device such as `/dev/zero` has no size and never ends, so the read itself is capped too.
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Ok(None);
    }
    Ok(Some(bytes))
}

/// A breadth-first search from the current folder. It skips symbolic links, and whatever is hidden.
#[cfg(feature = "studio")]
pub(crate) fn rule_files() -> Vec<std::path::PathBuf> {
    const MAX_FOLDERS: usize = 200;
    const MAX_FILES: usize = 300;
    let mut folders = std::collections::VecDeque::from([std::path::PathBuf::new()]);
    let mut files = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        let Ok(entries) = Path::new(".").join(&folder).read_dir() else { continue };
        let mut entries: Vec<_> = entries.flatten().collect();
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let Ok(file_type) = entry.file_type() else { continue };
            if entry.file_name().to_string_lossy().starts_with('.') {
                continue;
            }
            let path = folder.join(entry.file_name());
            if file_type.is_dir() {
                folders.push_back(path);
            } else if file_type.is_file() && path.extension().is_some_and(|extension| extension == "rules") {
                files.push(path);
            }
        }
    }
    files.truncate(MAX_FILES);
    files
}
