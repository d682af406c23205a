//! The one way in which the studio writes.

use std::path::Path;

use crate::load::Sandbox;
use crate::source::{
    Diagnostic, Error, ErrorKind, MOST_MEGABYTES, ReadOptions, Result, Source, read_text, replace,
};

/// Replaces a file only if it still reads as `base`, so that nobody's changes are lost.
pub(super) fn save(name: &str, text: &str, base: Option<&str>) -> Result<()> {
    let path = Sandbox::around_current_folder()?.admit(Path::new(name))?;
    if !path.extension().is_some_and(|extension| extension == "rules" || extension == "facts") {
        return Err(Error::usage("the studio saves only `.rules` and `.facts` files"));
    }
    let old = path.exists().then(|| read_text(&path, ReadOptions::quiet(MOST_MEGABYTES))).transpose()?;
    if old.as_ref().is_some_and(|old| Some(Source::new(name, old).text.as_str()) != base) {
        let state = if base.is_some() { "has been changed by something else" } else { "is there already" };
        return Err(Diagnostic::error(format!("`{name}` {state}, and is left as it is"))
            .with_help("save under another name")
            .into_error(ErrorKind::Usage));
    }
    // The page has only line feeds.
    let text = if old.is_some_and(|old| old.contains("\r\n")) {
        text.replace('\n', "\r\n")
    } else {
        text.to_owned()
    };
    replace(&path, text.as_bytes())
}
