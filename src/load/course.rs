//! The lessons in `docs/course/` and their files in `examples/course/`, which are built into the library.

use include_dir::{Dir, include_dir};

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs/course");
static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/course");

/// Each lesson's name, as `1_facts`, and its Markdown, in order.
#[cfg(feature = "studio")]
pub(crate) fn lessons() -> Vec<(&'static str, &'static str)> {
    let pages = pages().into_iter().filter(|(name, _)| name.starts_with(|c: char| c.is_ascii_digit()));
    pages.map(|(name, text)| (name.trim_end_matches(".md"), text)).collect()
}

/// The lessons and their index, with their files' names.
pub(crate) fn pages() -> Vec<(&'static str, &'static str)> {
    texts(&PAGES)
}

/// The path and the text of every example, exercise and solution.
pub(crate) fn files() -> Vec<(&'static str, &'static str)> {
    texts(&FILES)
}

fn texts(folder: &'static Dir<'static>) -> Vec<(&'static str, &'static str)> {
    let own = folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)));
    let mut texts: Vec<_> = own.chain(folder.dirs().flat_map(texts)).collect();
    texts.sort_unstable();
    texts
}
