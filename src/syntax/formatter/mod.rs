//! The formatter. It changes only the white space between tokens, and it keeps the author's line breaks, so a
//! `// allow` comment covers the same code afterwards.
//!
//! `style.rs` walks pest's parse tree, and gives each token its spacing or its indentation. `tables.rs` and
//! `comments.rs` then put back what was aligned by hand. Each step takes linear time.

mod comments;
mod pieces;
#[cfg(test)]
mod properties;
mod style;
mod tables;
#[cfg(test)]
mod tests;

use super::builder::MAX_NESTING;
use super::parse::parse_file;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source, on_a_deep_stack};
use style::Styled;

/// Formats the text of a rule file as it is in an editor or on disk. Its byte-order mark, its line endings and the
/// spelling of its accents stay as they are. `name` is for the errors.
pub(crate) fn format_text(name: &str, text: &str) -> Result<String> {
    format_to_depth(name, text, MAX_NESTING)
}

/// As [`format_text`], with another limit on nesting.
pub(crate) fn format_to_depth(name: &str, text: &str, max_depth: usize) -> Result<String> {
    on_a_deep_stack(|| {
        let (_, errors) = parse_file(&Source::new(name, text), 0, max_depth);
        if !errors.is_empty() {
            return Err(Error::new(ErrorKind::Load, errors));
        }
        let code = without_marks(text);
        let Some(mut styled) = Styled::read(code) else { return Err(refusal(name, "")) };
        let formatted = lay_out(code, &mut styled);
        if formatted != code {
            check_meaning(name, code, &styled, &formatted)?;
        }
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        Ok([&text[..start], &formatted, &text[start + code.len()..]].concat())
    })
}

/// The text without a byte-order mark before it or a Ctrl-Z after it, both of which `Source` ignores.
fn without_marks(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}')
}

fn lay_out(code: &str, styled: &mut Styled) -> String {
    tables::keep_tables(code, &mut styled.pieces, &styled.lists);
    let mut columns = pieces::columns(&styled.pieces);
    comments::keep_aligned(&styled.pieces, &mut columns);
    pieces::write(code, &styled.pieces, &columns)
}

/// The last guard: the result has the same tree, tokens and comments, on the same lines. A declaration's `///` text
/// depends on nothing else.
fn check_meaning(name: &str, code: &str, before: &Styled, formatted: &str) -> Result<()> {
    let Some(after) = Styled::read(formatted) else { return Err(refusal(name, "")) };
    for (old, new) in before.pieces.iter().zip(&after.pieces) {
        if old.text(code) != new.text(formatted) || old.starts_line() != new.starts_line() {
            return Err(refusal(name, &code[..old.range.start]));
        }
    }
    if before.pieces.len() != after.pieces.len() || before.tree != after.tree {
        return Err(refusal(name, ""));
    }
    Ok(())
}

/// `text_before` is the text up to the first token that would change, or empty if that is not known.
fn refusal(name: &str, text_before: &str) -> Error {
    let message = format!("formatting would change the meaning of `{name}`, so it has been left as it is");
    let mut diagnostic = Diagnostic::error(message).note("this is a fault in gatta, and not in the file");
    if !text_before.is_empty() {
        let source = Source::new(name, text_before);
        let end = source.text.len();
        diagnostic = diagnostic.at(Location::new(&source, end..end));
    }
    diagnostic.into_error(ErrorKind::Load)
}
