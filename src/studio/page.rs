//! Puts the files of `web/` together as one page, which needs nothing else.

use include_dir::{Dir, include_dir};
use serde_json::Value as Json;

const TEMPLATE: &str = include_str!("../../web/page.html");
const STYLE: &str = include_str!("../../web/style.css");
static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/src");

pub(super) fn live() -> String {
    assemble(&Json::Null)
}

/// `recording` is what the page shows when there is no server.
pub(super) fn assemble(recording: &Json) -> String {
    // With no `<` in it, no text of the user's can close the element.
    let data = recording.to_string().replace('<', "\\u003c");
    let page = TEMPLATE
        .replace("{{nonce}}", &secret())
        .replace("/* style */", STYLE)
        .replace("/* script */", &script());
    page.replace("{{recording}}", &data)
}

/// 128 bits from a generator that is fit for secrets.
pub(super) fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// The modules become one, so their top-level names must differ, and only `main.js` may call the others as it loads.
fn script() -> String {
    let mut modules: Vec<_> =
        SCRIPTS.files().filter(|file| file.path().extension().is_some_and(|it| it == "js")).collect();
    modules.sort_by_key(|file| (file.path().ends_with("main.js"), file.path()));
    let lines = modules.iter().filter_map(|file| file.contents_utf8()).flat_map(str::lines);
    let kept =
        lines.filter(|line| !line.starts_with("import ")).map(|line| line.trim_start_matches("export "));
    kept.collect::<Vec<_>>().join("\n")
}
