//! How users' files are read, and who is notified.

use std::path::Path;

use encoding_rs::Encoding;

/// Is notified as files are read. The library never prints, so a caller that wants the notes supplies one.
pub(crate) trait ReadObserver: Sync {
    /// The file is an input of this run.
    fn opened(&self, path: &Path);

    /// Something was skipped or guessed. A file may be read many times, so a note may be repeated.
    fn note(&self, line: &str);
}

#[derive(Clone, Copy)]
pub(crate) struct ReadOptions {
    pub max_megabytes: usize,
    /// The encoding of files that have no byte-order mark. If `None`, it is guessed.
    pub encoding: Option<&'static Encoding>,
    pub observer: Option<&'static dyn ReadObserver>,
}

impl ReadOptions {
    pub fn quiet(max_megabytes: usize) -> Self {
        Self { max_megabytes, encoding: None, observer: None }
    }
}
