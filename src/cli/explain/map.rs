//! A decision's scores, drawn on the game's board.

use unicode_width::UnicodeWidthStr;

use crate::cli::heat::colours;
use crate::game::{Drawing, Spot, padded};
use crate::inspect::Explanation;
use crate::inspect::heat::{Scale, brief_value};

const NARROW_TERMINAL: usize = 80;

/// A board with a spare row and column, for the moves that a whole column or row stands for.
pub(super) struct HeatMap<'a> {
    drawing: &'a Drawing,
    explanation: &'a Explanation,
    /// For each square, the index of the move whose score it shows.
    shown: Vec<Vec<Option<usize>>>,
}

impl<'a> HeatMap<'a> {
    /// A move is shown on the squares of its last click. Where several moves share a square, the best is shown.
    pub fn new(drawing: &'a Drawing, clicks: &[Vec<Vec<Spot>>], explanation: &'a Explanation) -> Self {
        let height = drawing.squares.len();
        let width = drawing.columns.labels.len();
        let mut shown = vec![vec![None; width + 1]; height + 1];
        for index in explanation.ranking() {
            let spots = clicks[index].last().map_or(&[][..], Vec::as_slice);
            let squares = match *spots {
                [(_, column), _, ..] if spots.iter().all(|&(_, other)| other == column) => {
                    vec![(height, column)]
                }
                [(row, _), _, ..] if spots.iter().all(|&(other, _)| other == row) => vec![(row, width)],
                _ => spots.to_vec(),
            };
            for (row, column) in squares {
                shown[row][column].get_or_insert(index);
            }
        }
        if shown[height].iter().all(Option::is_none) {
            shown.pop();
        }
        Self { drawing, explanation, shown }
    }

    /// Whether a reader can find every move's score on it.
    pub fn is_complete(&self) -> bool {
        let mut is_shown = vec![false; self.explanation.moves.len()];
        for index in self.shown_moves() {
            is_shown[index] = true;
        }
        !is_shown.contains(&false)
    }

    fn shown_moves(&self) -> impl Iterator<Item = usize> {
        self.shown.iter().flatten().flatten().copied()
    }

    /// The text has colour codes, and no other control codes.
    pub fn render(&self) -> String {
        let scale = Scale::of(self.explanation);
        let rows = &self.drawing.rows.labels;
        let columns = &self.drawing.columns.labels;
        let texts: Vec<Vec<String>> = (0..self.shown.len())
            .map(|row| (0..=columns.len()).map(|column| self.text_at((row, column))).collect())
            .collect();
        let mut width = texts.iter().flatten().chain(columns).map(|text| text.width()).max().unwrap_or(1);
        let margin = rows.iter().map(|label| label.width()).max().unwrap_or(0);
        // A small board has room for a space after each mark.
        if margin + 1 + (width + 2) * (columns.len() + 1) <= NARROW_TERMINAL {
            width += 1;
        }
        let heading: String = columns.iter().map(|label| padded(label, width) + " ").collect();
        let mut lines = vec![format!("{} {heading}", padded("", margin))];
        for (row, texts) in texts.iter().enumerate() {
            let mut line = padded(rows.get(row).map_or("", String::as_str), margin) + " ";
            for (text, &shown) in texts.iter().zip(&self.shown[row]) {
                let text = padded(text, width);
                line += &shown.map_or(format!("{text} "), |index| self.coloured(&text, index, &scale));
            }
            lines.push(line);
        }
        lines.extend(self.drawing.captions.iter().cloned());
        let legend = self.legend();
        if !legend.is_empty() {
            lines.push(legend);
        }
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    fn text_at(&self, (row, column): Spot) -> String {
        let square = self.drawing.squares.get(row).and_then(|squares| squares.get(column));
        match self.shown[row][column] {
            Some(index) => brief_value(&self.explanation.moves[index]),
            None => square.map_or(String::new(), |square| square.text.clone()),
        }
    }

    fn mark(&self, index: usize) -> char {
        if self.explanation.chosen == Some(index) {
            '*'
        } else if self.explanation.moves[index].is_avoided {
            '!'
        } else {
            ' '
        }
    }

    /// Avoided moves stay cold, whatever they score.
    fn coloured(&self, text: &str, index: usize, scale: &Scale) -> String {
        let mark = self.mark(index);
        let candidate = &self.explanation.moves[index];
        let level = if mark == '!' || candidate.is_unsearched { 0 } else { scale.level(candidate.score) };
        let (background, foreground) = colours(level);
        format!("\x1b[48;5;{background};38;5;{foreground}m{text}{mark}\x1b[0m")
    }

    /// Explains the marks that are on the map.
    fn legend(&self) -> String {
        let mut meanings = Vec::new();
        if self.shown_moves().any(|index| self.mark(index) == '*') {
            meanings.push("* played");
        }
        if self.shown_moves().any(|index| self.mark(index) == '!') {
            meanings.push("! avoided");
        }
        if self.shown_moves().any(|index| self.explanation.moves[index].is_unsearched) {
            meanings.push("? not searched");
        }
        meanings.join(", ")
    }
}
