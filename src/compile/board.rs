//! What a `board` declares. Its lines are compiled to functions of a square.

use super::ids::RuleId;
use crate::eval::FunctionId;
#[cfg(feature = "cli")]
use crate::value::KindId;
use crate::value::{Type, Word};

/// How to draw a position as a grid, and which move a square stands for.
///
/// Every function here takes three arguments: a row's value, a column's value, and a value that is used only
/// to read a picture back into facts.
#[derive(Clone)]
pub(crate) struct BoardModel {
    pub title: String,
    pub rows: AxisModel,
    pub columns: AxisModel,
    pub shows: Vec<Show>,
    pub plays: Vec<Play>,
    /// Each function gives a list of lines.
    pub captions: Vec<FunctionId>,
    pub pauses: Vec<RuleId>,
}

#[derive(Clone)]
pub(crate) struct AxisModel {
    /// The variable's name with its `?`, or empty for the one row of a board that names only columns.
    pub name: String,
    pub values: Vec<Word>,
    pub ty: Type,
}

/// A `show` line, which draws a square.
#[derive(Clone)]
pub(crate) struct Show {
    /// Gives `[text, colour, times]`, with `false` for what is left out, or no value.
    pub draw: FunctionId,
    pub is_pile: bool,
    /// For a line that can be read back from a picture: a function for the facts that the line draws now,
    /// and one for the facts that it could draw. Both give lists of `[text, fact, ...]`. A variable that has
    /// too many values to try takes the value of the third argument.
    pub inverse: Option<[FunctionId; 2]>,
}

/// A `play` line, which maps a square to moves. Without a front end it is only checked, and nothing is kept.
#[derive(Clone)]
pub(crate) struct Play {
    #[cfg(feature = "cli")]
    pub kind: KindId,
    /// The fields of the move that this line names.
    #[cfg(feature = "cli")]
    pub fields: Vec<usize>,
    /// Gives a list with, for each match, the list of values of those fields.
    #[cfg(feature = "cli")]
    pub values: FunctionId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colour {
    Red,
    Orange,
    Yellow,
    Green,
    Cyan,
    Blue,
    Magenta,
    White,
    Grey,
}

impl Colour {
    pub const NAMED: [(&str, Self); 9] = [
        ("red", Self::Red),
        ("orange", Self::Orange),
        ("yellow", Self::Yellow),
        ("green", Self::Green),
        ("cyan", Self::Cyan),
        ("blue", Self::Blue),
        ("magenta", Self::Magenta),
        ("white", Self::White),
        ("grey", Self::Grey),
    ];
}
