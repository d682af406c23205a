//! The rule files of `examples/`, which are built in.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::Serialize;

use crate::load::Loader;

/// The examples are named as if they were in this folder.
const FOLDER: &str = "(examples)";

static FILES: Dir = include_dir!("$OUT_DIR/examples");

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Example {
    name: String,
    /// The `.facts` file of the same name, if there is one.
    facts: Option<String>,
}

pub(super) fn with_examples(mut loader: Loader) -> Loader {
    for file in FILES.files() {
        loader = loader.file(name_of(file.path()), file.contents_utf8().unwrap_or_default());
    }
    loader
}

pub(super) fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for file in FILES.files() {
        let path = file.path();
        if path.extension().is_some_and(|extension| extension == "rules") {
            let facts = FILES.get_file(path.with_extension("facts")).map(|facts| name_of(facts.path()));
            examples.push(Example { name: name_of(path), facts });
        }
    }
    examples
}

fn name_of(path: &Path) -> String {
    format!("{FOLDER}/{}", path.display())
}
