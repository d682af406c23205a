//! Converts between an editor's URIs and the origins of files.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tempfile::TempDir;

use crate::load::{Origin, bundle, without_dots};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// How the name of a folder of copies starts.
const COPIES: &str = "gatta-bundled-";

#[derive(Default)]
pub(super) struct Uris {
    /// An editor can show a bundled file only if it is on the disk, so it is copied here when it is first named.
    copies: OnceCell<Option<TempDir>>,
}

impl Uris {
    /// A document that is no file, such as one that has never been saved, gets its URI for a path.
    pub fn origin(&self, uri: &str) -> Origin {
        let path = path_of(uri).unwrap_or_else(|| uri.into());
        // The copy may have been made by another server, or before a restart.
        if let Ok(inside) = path.strip_prefix(std::env::temp_dir()) {
            let mut parts = inside.iter();
            if parts.next().is_some_and(|folder| folder.to_string_lossy().starts_with(COPIES)) {
                return Origin::Bundle(parts.as_path().to_owned());
            }
        }
        Origin::Disk(path)
    }

    /// `None` if a bundled file could not be copied.
    pub fn uri(&self, origin: &Origin) -> Option<String> {
        match origin {
            Origin::Disk(path) => Some(uri_of(&without_dots(path))),
            Origin::Bundle(path) => Some(uri_of(&self.copy(path)?)),
        }
    }

    fn copy(&self, bundled: &Path) -> Option<PathBuf> {
        let folder = self.copies.get_or_init(|| TempDir::with_prefix(COPIES).ok()).as_ref()?;
        let copy = folder.path().join(bundled);
        if !copy.exists() {
            fs::create_dir_all(copy.parent()?).ok()?;
            fs::write(&copy, bundle::text(bundled)?).ok()?;
            let mut permissions = fs::metadata(&copy).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&copy, permissions).ok()?;
        }
        Some(copy)
    }
}

pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    if !cfg!(windows) {
        return Some(path.strip_prefix("localhost").unwrap_or(&path).into());
    }
    // `file:///C:/a` names a drive, and `file://server/a` a share.
    Some(path.strip_prefix('/').map_or_else(|| format!("//{path}"), str::to_owned).into())
}

fn uri_of(path: &Path) -> String {
    let mut path = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        path = path.replace('\\', "/");
        path = path.strip_prefix("//").map_or_else(|| format!("/{path}"), str::to_owned);
    }
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}
