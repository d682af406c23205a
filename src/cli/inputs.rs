//! Watches the files that this run reads.

use std::path::Path;

use super::files::add_input;
use super::output::note_once;
use crate::source::ReadObserver;

/// Protects each input from being overwritten by an output, and puts the notes about it on standard error.
pub(super) struct InputObserver;

impl ReadObserver for InputObserver {
    fn opened(&self, path: &Path) {
        add_input(path);
    }

    fn note(&self, line: &str) {
        note_once(line);
    }
}
