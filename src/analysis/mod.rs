//! What an editor asks about a file: what a name means, where else it is used, and what could be typed next.
//!
//! The language server and the studio both ask here. A file is loaded as far as it can be, by `Loader::load_partly`, and
//! the compiler notes the types that it finds. Then `walk/` goes over the trees, and builds an `Index` that joins each
//! occurrence of a name to its definition. Every answer is read from that index.

mod built_in;
mod completion;
mod cursor;
mod declare;
mod describe;
mod editor_text;
mod file;
#[cfg(not(browser))]
mod highlighting;
mod imports;
mod index;
#[cfg(not(browser))]
mod outline;
#[cfg(not(browser))]
mod problems;
#[cfg(not(browser))]
mod references;
#[cfg(not(browser))]
mod rename;
mod signature;
#[cfg(test)]
mod tests;
mod walk;
mod workspace;

pub(crate) use editor_text::{EditorText, Position};
pub(crate) use workspace::Workspace;
#[cfg(not(browser))]
pub(crate) use {
    editor_text::TextRange, file::Analysis, highlighting::Highlight, index::Sort, outline::OutlineEntry,
    problems::Problem, references::Place,
};
