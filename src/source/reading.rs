//! How users' files are read, and who hears of it.

use std::path::Path;

use encoding_rs::Encoding;

/// The library never prints, so whoever wants the notes passes one of these.
pub(crate) trait ReadObserver: Sync {
    /// The file is an input of this run.
    fn opened(&self, path: &Path);

    /// Something was passed over or guessed. A file may be read many times, so a note may come again.
    fn note(&self, line: &str);
}

#[derive(Clone, Copy)]
pub(crate) struct ReadOptions {
    pub most_megabytes: usize,
    /// For a file with no byte-order mark, in place of a guess.
    pub encoding: Option<&'static Encoding>,
    pub observer: Option<&'static dyn ReadObserver>,
}

impl ReadOptions {
    pub fn quiet(most_megabytes: usize) -> Self {
        Self { most_megabytes, encoding: None, observer: None }
    }
}
