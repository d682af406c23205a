//! A board as data, for whatever displays it.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::compile::Colour;

/// A row and a column, from 0 at the top left.
pub(crate) type Spot = (usize, usize);

/// A rendered board. Its text has no control codes. It displays as a labelled grid, followed by its captions.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Drawing {
    pub title: String,
    pub rows: Axis,
    pub columns: Axis,
    pub squares: Vec<Vec<Square>>,
    pub captions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Axis {
    /// The axis's variable, without the `?`. If a board names only columns, its one row has no name or label.
    pub name: String,
    pub labels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Square {
    pub text: String,
    pub colour: Option<Colour>,
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts = self.squares.iter().flatten().map(|square| &square.text);
        let width = texts.chain(&self.columns.labels).map(|text| text.width()).max().unwrap_or(0);
        let margin = self.rows.labels.iter().map(|label| label.width()).max().unwrap_or(0);
        f.write_str(&padded("", margin))?;
        for label in &self.columns.labels {
            write!(f, " {}", padded(label, width))?;
        }
        for (label, squares) in self.rows.labels.iter().zip(&self.squares) {
            write!(f, "\n{}", padded(label, margin))?;
            for square in squares {
                write!(f, " {}", padded(&square.text, width))?;
            }
        }
        for caption in &self.captions {
            write!(f, "\n{caption}")?;
        }
        Ok(())
    }
}

/// Aligns `text` to the right of `width` terminal columns.
pub(crate) fn padded(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width())) + text
}
