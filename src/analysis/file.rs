//! All that is known of one file.

use std::ops::Range;

use super::cursor::Cursor;
use super::index::{Index, Occurrence};
use super::walk;
use crate::load::{Loader, Origin, ParsedFile, Partial};
use crate::source::{Error, Result, Span, on_a_deep_stack};
use crate::syntax::tokens::Token;

/// Offsets are in the file's `Source`. An `EditorText` converts them.
pub(crate) struct Analysis {
    /// What was loaded: the file itself, or a program that uses it.
    pub(super) root: Origin,
    pub(super) partial: Partial,
    pub(super) index: Index,
    pub(super) cursor: Option<Cursor>,
    /// The file's number in a span.
    pub(super) file: u32,
}

impl Analysis {
    pub(super) fn new(loader: &Loader, root: &Origin, origin: &Origin) -> Result<Self> {
        on_a_deep_stack(|| {
            let partial = loader.load_partly(root)?;
            let wanted = origin.canonical();
            let file = partial.files.iter().position(|file| file.origin.canonical() == wanted);
            let file = file.ok_or_else(|| Error::load(format!("`{root}` does not use `{origin}`")))?;
            let (index, cursor) = walk::index(&partial);
            Ok(Self { root: root.clone(), partial, index, cursor, file: file as u32 })
        })
    }

    pub(super) fn own(&self) -> &ParsedFile {
        &self.partial.files[self.file as usize]
    }

    pub(super) fn text_of(&self, span: Span) -> &str {
        &self.partial.files[span.file as usize].source.text[span.range()]
    }

    pub(super) fn own_text(&self, range: Range<usize>) -> &str {
        &self.own().source.text[range]
    }

    pub(super) fn occurrence_at(&self, offset: usize) -> Option<Occurrence> {
        self.index.occurrence_at(self.file, offset)
    }

    /// The tokens that start before an offset.
    pub(super) fn tokens_before(&self, offset: usize) -> &[Token] {
        let tokens = &self.own().tree.tokens;
        &tokens[..tokens.partition_point(|token| token.range.start < offset)]
    }

    /// How many errors the compiler found in the file itself.
    pub(super) fn own_error_count(&self) -> usize {
        let name = &self.own().source.name;
        let errors = self.partial.resolution.errors.iter();
        errors.filter(|error| error.location().is_some_and(|location| location.file() == name)).count()
    }
}
