//! The rules and facts of `examples/`, which are built in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::load::Loader;

/// The examples are named as if they were in this folder.
const FOLDER: &str = "(examples)";

static FILES: Dir = include_dir!("$OUT_DIR/examples");

/// Each file's text, by its path.
pub(super) fn examples() -> BTreeMap<PathBuf, &'static str> {
    let mut texts = BTreeMap::new();
    for file in FILES.files() {
        texts.insert(Path::new(FOLDER).join(file.path()), file.contents_utf8().unwrap_or_default());
    }
    texts
}

pub(super) fn with_examples(mut loader: Loader) -> Loader {
    for (path, text) in examples() {
        loader = loader.file(path, text);
    }
    loader
}
