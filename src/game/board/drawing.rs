//! A board as data, for whatever displays it.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::compile::Colour;

/// A row and a column, from 0 at the top left.
pub(crate) type Spot = (usize, usize);

/// None of its text holds a control code. It displays as a labelled picture, and then its captions.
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
    /// Its variable, less the `?`. The one row of a board that names only columns has no name and no label.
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
        let line = |label: &str, texts: &mut dyn Iterator<Item = &String>| {
            texts.fold(padded(label, margin), |line, text| line + " " + &padded(text, width))
        };
        f.write_str(&line("", &mut self.columns.labels.iter()))?;
        for (label, squares) in self.rows.labels.iter().zip(&self.squares) {
            write!(f, "\n{}", line(label, &mut squares.iter().map(|square| &square.text)))?;
        }
        self.captions.iter().try_for_each(|caption| write!(f, "\n{caption}"))
    }
}

/// Aligned to the right, by its width on a terminal.
pub(crate) fn padded(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width())) + text
}
