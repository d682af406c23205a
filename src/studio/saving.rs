//! Saves a file from the editor. The studio writes nowhere else.

use std::path::Path;

use crate::load::Sandbox;
use crate::source::{
    Diagnostic, Error, ErrorKind, MAX_FILE_MEGABYTES, ReadOptions, Result, Source, disk, read_text, replace,
};

/// Replaces a file only if it still reads as `base`, so that nobody's changes are lost.
pub(super) fn save(name: &str, text: &str, base: Option<&str>) -> Result<()> {
    let path = Sandbox::around_current_folder()?.admit(Path::new(name))?;
    if !path.extension().is_some_and(|extension| extension == "rules" || extension == "facts") {
        return Err(Error::usage("the studio saves only `.rules` and `.facts` files"));
    }
    if !disk::exists(&path) {
        return replace(&path, text.as_bytes());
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
