//! Puts the files of `web/` together as one page, which needs nothing else.

use include_dir::{Dir, include_dir};

use crate::syntax::keywords;

const TEMPLATE: &str = include_str!("../../web/page.html");
const STYLE: &str = include_str!("../../web/style.css");
static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/src");

/// The page that talks to a server.
pub(super) fn live() -> String {
    with_recording("null")
}

/// `recording` is the JSON of what the page shows when there is no server.
pub(super) fn with_recording(recording: &str) -> String {
    // Without a `<`, no text of the user's can close the `<script>` element.
    let recording = recording.replace('<', "\\u003c");
    // The recording goes in last, so that the user's text is never taken for a placeholder.
    TEMPLATE
        .replace("{{nonce}}", &secret())
        .replace("{{keywords}}", &keywords::all().join(" "))
        .replace("/* style */", STYLE)
        .replace("/* script */", &script())
        .replace("{{recording}}", &recording)
}

/// 128 bits from a cryptographically secure generator.
pub(super) fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// The modules are concatenated, so their top-level names must differ, and only `main.js` may call the others as it loads.
fn script() -> String {
    let mut modules: Vec<_> = SCRIPTS
        .files()
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "js"))
        .collect();
    modules.sort_by_key(|file| (file.path().ends_with("main.js"), file.path()));
    let mut lines = Vec::new();
    for module in modules {
        for line in module.contents_utf8().unwrap_or_default().lines() {
            if !line.starts_with("import ") {
                lines.push(line.trim_start_matches("export "));
            }
        }
    }
    lines.join("\n")
}
