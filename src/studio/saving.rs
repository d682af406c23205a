//! Saves a file from the editor. The studio writes nowhere else.

use std::path::Path;

use super::finding::findings;
use super::reply::Reply;
use crate::load::{Loader, Sandbox};
use crate::source::{
    Diagnostic, Error, ErrorKind, MAX_FILE_MEGABYTES, ReadOptions, Result, Source, disk, read_bytes,
    read_text, replace,
};

/// Replaces a file only if it still reads as `base`, so that nobody's changes are lost.
pub(super) fn save(name: &str, text: &str, base: Option<&str>) -> Result<()> {
    let path = Sandbox::around_current_folder()?.admit(Path::new(name))?;
    if !path.extension().is_some_and(|extension| extension == "rules" || extension == "facts") {
        return Err(Error::usage("the studio saves only `.rules` and `.facts` files"));
    }
    if !disk::exists(&path) {
        return create(&path, text.as_bytes());
    }
    let old = read_text(&path, ReadOptions::quiet(MAX_FILE_MEGABYTES))?;
    // The page was sent the text as a `Source` normalises it.
    if base != Some(Source::new(name, &old).text.as_str()) {
        let state = if base.is_some() { "has been changed by something else" } else { "is there already" };
        return Err(Diagnostic::error(format!("`{name}` {state}, and is left as it is"))
            .with_help("save under another name")
            .into_error(ErrorKind::Usage));
    }
    // The page has only line feeds, and the file keeps the line endings that it had.
    let text = if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.to_owned() };
    replace(&path, text.as_bytes())
}

/// Gives a copy the files that it names. One that cannot be copied is a warning, since the text itself is saved.
pub(super) fn copy_companions(loader: &Loader, original: &str, copy: &str, text: &str) -> Reply {
    let mut copied = Vec::new();
    let mut warnings = Vec::new();
    for companion in loader.companions(original, copy, text) {
        match companion.bytes.and_then(|bytes| copy_to(&companion.copy, &bytes)) {
            Ok(true) => copied.push((companion.original, companion.copy)),
            Ok(false) => {}
            // The name is then meant for a file beside the copy.
            Err(_) if !loader.has_file(&companion.original) => {}
            Err(error) => {
                let error = error.about(&format!("`{}` was not copied", companion.original));
                warnings.extend(findings(error.diagnostics()));
            }
        }
    }
    Reply::SavedCopy { copied, warnings }
}

/// Never replaces a file. `false` if the same file is there already.
fn copy_to(name: &str, bytes: &[u8]) -> Result<bool> {
    let path = Sandbox::around_current_folder()?.admit(Path::new(name))?;
    if !path.extension().is_some_and(|extension| extension == "rules" || extension == "weights") {
        return Err(Error::usage("the studio copies only `.rules` and `.weights` files"));
    }
    if !disk::exists(&path) {
        create(&path, bytes)?;
        return Ok(true);
    }
    if read_bytes(&path, MAX_FILE_MEGABYTES)? == bytes {
        return Ok(false);
    }
    Err(Error::usage(format!("another `{name}` is there already, and is used instead")))
}

fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    // A browser's files need no folders. On a disk, the write reports a folder that could not be made.
    if cfg!(not(target_family = "wasm"))
        && let Some(folder) = path.parent()
    {
        let _ = std::fs::create_dir_all(folder);
    }
    replace(path, bytes)
}
