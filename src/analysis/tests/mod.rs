//! A `|` in a text marks the cursor.

mod any_text;
mod completion;
mod names;
mod problems;
mod project;

use std::path::{Path, PathBuf};

use super::{Analysis, Workspace};
use crate::load::{Loader, Origin};

const SHOP: &str = "
enum Size { small, large }
const LIMIT = 3
/// Something to sell.
fact item(name: symbol, size: Size, price: int) key(name)
fact order(name: symbol, count: int)
/// With the tax.
fn gross(?net: int) -> float { ?net * 1.2 }
query cheap(?name) { item(?name, _, ?price), ?price < LIMIT }
action announce(?text) { print ?text }
init { item(tea, small, 2), order(tea, 1) }
";

struct Editor {
    workspace: Workspace,
    origin: Origin,
    analysis: Analysis,
    offset: usize,
}

fn origin(name: &str) -> Origin {
    Origin::Disk(name.into())
}

fn workspace(files: &[(&str, &str)]) -> Workspace {
    let mut workspace = Workspace::new(Loader::new());
    for (name, text) in files {
        workspace.set_text(&origin(name), Some(&text.replacen('|', "", 1)));
    }
    workspace
}

/// Opens the file that has the cursor.
fn editor(files: &[(&str, &str)]) -> Editor {
    let (name, offset) = files.iter().find_map(|(name, text)| Some((name, text.find('|')?))).unwrap();
    let workspace = workspace(files);
    let origin = origin(name);
    Editor { analysis: workspace.analyse(&origin).unwrap(), workspace, origin, offset }
}

fn in_shop(text: &str) -> Editor {
    editor(&[("a.rules", &format!("{SHOP}{text}"))])
}

fn project_files() -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in ["rules", "examples"] {
        let contents =
            crate::testing::FolderContents::of(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        files.extend(contents.unwrap().files);
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "rules"));
    assert!(files.len() > 50);
    files
}
