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
    /// The move whose score each square shows.
    shown: Vec<Vec<Option<usize>>>,
}

impl<'a> HeatMap<'a> {
    /// A move shows at its last click. Where several share a square, the best has it.
    pub fn new(drawing: &'a Drawing, clicks: &[Vec<Vec<Spot>>], explanation: &'a Explanation) -> Self {
        let height = drawing.squares.len();
        let width = drawing.columns.labels.len();
        let mut shown = vec![vec![None; width + 1]; height + 1];
        for place in explanation.ranking() {
            let spots = clicks[place].last().map_or(&[][..], Vec::as_slice);
            let margin = match *spots {
                [(_, column), _, ..] if spots.iter().all(|spot| spot.1 == column) => Some([(height, column)]),
                [(row, _), _, ..] if spots.iter().all(|spot| spot.0 == row) => Some([(row, width)]),
                _ => None,
            };
            for &(row, column) in margin.as_ref().map_or(spots, |margin| margin) {
                shown[row][column].get_or_insert(place);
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
        self.shown.iter().flatten().flatten().for_each(|&place| is_shown[place] = true);
        !is_shown.contains(&false)
    }

    /// With colour codes, which are the only control codes in it.
    pub fn render(&self) -> String {
        let scale = Scale::of(self.explanation);
        let rows = &self.drawing.rows.labels;
        let columns = &self.drawing.columns.labels;
        let texts: Vec<Vec<String>> = (0..self.shown.len())
            .map(|row| (0..=columns.len()).map(|column| self.text_at((row, column))).collect())
            .collect();
        let width = texts.iter().flatten().chain(columns).map(|text| text.width()).max().unwrap_or(1);
        let margin = rows.iter().map(|label| label.width()).max().unwrap_or(0);
        // A small board has room for a space after each mark.
        let width = width + usize::from(margin + 1 + (width + 2) * (columns.len() + 1) <= NARROW_TERMINAL);
        let heading: String = columns.iter().map(|label| padded(label, width) + " ").collect();
        let mut lines = vec![format!("{} {heading}", padded("", margin))];
        for (row, texts) in texts.iter().enumerate() {
            let mut line = padded(rows.get(row).map_or("", String::as_str), margin) + " ";
            for (text, &shown) in texts.iter().zip(&self.shown[row]) {
                let text = padded(text, width);
                line += &shown.map_or(format!("{text} "), |place| self.heated(&text, place, &scale));
            }
            lines.push(line);
        }
        lines.extend(self.drawing.captions.iter().cloned());
        lines.extend(self.key());
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    fn text_at(&self, (row, column): Spot) -> String {
        let square = self.drawing.squares.get(row).and_then(|squares| squares.get(column));
        match self.shown[row][column] {
            Some(place) => brief_value(&self.explanation.moves[place]),
            None => square.map_or(String::new(), |square| square.text.clone()),
        }
    }

    fn mark(&self, place: usize) -> char {
        match (self.explanation.chosen == Some(place), self.explanation.moves[place].is_avoided) {
            (true, _) => '*',
            (false, true) => '!',
            (false, false) => ' ',
        }
    }

    /// Avoided moves stay cold, whatever they score.
    fn heated(&self, text: &str, place: usize, scale: &Scale) -> String {
        let mark = self.mark(place);
        let appraisal = &self.explanation.moves[place];
        let level = if mark == '!' || appraisal.is_unsearched { 0 } else { scale.level(appraisal.score) };
        let (background, foreground) = colours(level);
        format!("\x1b[48;5;{background};38;5;{foreground}m{text}{mark}\x1b[0m")
    }

    fn key(&self) -> Option<String> {
        let is_used = |mark| self.shown.iter().flatten().flatten().any(|&place| self.mark(place) == mark);
        let meanings = [('*', "* played"), ('!', "! avoided")];
        let mut used: Vec<&str> = meanings.into_iter().filter(|it| is_used(it.0)).map(|it| it.1).collect();
        if self.shown.iter().flatten().flatten().any(|&place| self.explanation.moves[place].is_unsearched) {
            used.push("? not searched");
        }
        (!used.is_empty()).then(|| used.join(", "))
    }
}
