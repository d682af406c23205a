//! Reads a picture of a board back into facts.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Spot;
use super::renderer::{BLANK, BoardRenderer, plain_text};
use crate::compile::{Owner, Show};
use crate::eval::{FunctionId, Machine};
#[cfg(feature = "studio")]
use crate::game::Position;
use crate::game::Referee;
use crate::memory::FactRef;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source, listing, plural};
use crate::syntax::facts::is_symbol;
use crate::value::{KindId, View, Word};

/// What a spreadsheet puts between its cells.
const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// One way to read a square: a text, and the facts that the board draws as that text.
struct Reading {
    text: String,
    facts: Vec<Word>,
}

/// A fact, and the square that it was read from, as a slice of the source.
struct SquareFact<'a> {
    square: &'a str,
    fact: Word,
}

/// Inverts a board by generate and test: for each square, it lists what each `show` line could draw
/// there, and takes the facts of the reading whose text is in the picture.
struct PictureReader<'a> {
    renderer: BoardRenderer<'a>,
    source: &'a Arc<Source>,
}

impl Referee {
    /// Replaces the facts that the board draws by those that would be drawn as the picture.
    pub(in crate::game) fn read_picture(&self, machine: &mut Machine, source: &Arc<Source>) -> Result<()> {
        let Some(renderer) = BoardRenderer::new(&self.program, Owner::Base, machine) else {
            let message =
                format!("`{}` has no `board`, so it cannot read a picture", self.program.game().name);
            let help = "give the position by `--facts` or `--moves`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        };
        let mut reader = PictureReader { renderer, source };
        let mut facts = Vec::new();
        for (row, squares) in reader.rows()?.iter().enumerate() {
            reader.read_row(row, squares, &mut facts)?;
        }
        reader.retract_drawn_facts()?;
        reader.assert(&facts)
    }
}

#[cfg(feature = "studio")]
impl Position {
    /// The texts that a picture can have in its squares. Only the first few squares are sampled.
    pub(crate) fn pieces(&mut self) -> Result<Vec<String>> {
        const MAX_SQUARES: usize = 64;
        let Some(renderer) = BoardRenderer::new(&self.referee.program, Owner::Base, &mut self.machine) else {
            return Ok(Vec::new());
        };
        let board = renderer.board;
        let spots = renderer.spots();
        let source = Source::new("", "");
        let mut reader = PictureReader { renderer, source: &source };
        let mut pieces = BTreeSet::from([BLANK.to_owned()]);
        for spot in spots.take(MAX_SQUARES) {
            for show in &board.shows {
                for reading in reader.possible_readings(show, spot, Word::index(1)).unwrap_or_default() {
                    pieces.insert(reading.text.trim().to_owned());
                }
            }
        }
        pieces.remove("");
        Ok(pieces.into_iter().collect())
    }
}

impl<'a> PictureReader<'a> {
    /// Each row's squares, as slices of the source. The labels that gatta draws may be left in.
    fn rows(&self) -> Result<Vec<Vec<&'a str>>> {
        let row_labels = self.renderer.axis(&self.renderer.board.rows).labels;
        let column_labels = self.renderer.axis(&self.renderer.board.columns).labels;
        let height = row_labels.len();
        let text = self.source.text.trim_matches([' ', '\n']);
        let separator = if text.contains('\n') || height == 1 { '\n' } else { '/' };
        let lines: Vec<&str> =
            text.split(separator).filter(|line| !line.trim_matches(' ').is_empty()).collect();
        let mut lines = without_surroundings(&lines, height);
        if lines.len() == height + 1 && lines[0].split_whitespace().eq(&column_labels) {
            lines = &lines[1..];
        }
        if lines.len() != height {
            let message =
                format!("this picture has {}, but the board has {height}", plural(lines.len(), "row"));
            let help = "a picture is a file with a line for each row, or the rows joined by `/`";
            return Err(self.error(lines.last().unwrap_or(&text), Diagnostic::error(message).with_help(help)));
        }
        lines.iter().zip(&row_labels).map(|(line, label)| self.split_row(line, label)).collect()
    }

    /// Splits a line into spreadsheet cells, words or characters: the first of these that fits the board.
    fn split_row(&self, line: &'a str, label: &str) -> Result<Vec<&'a str>> {
        let width = self.renderer.board.columns.values.len();
        if let Some(cells) = spreadsheet_cells(line, width)
            && cells.iter().all(|cell| !cell.contains(' '))
        {
            return Ok(cells);
        }
        let words: Vec<&str> = line.split_whitespace().collect();
        if words.len() == width {
            return Ok(words);
        }
        if words.len() == width + 1 && words[0] == label {
            return Ok(words[1..].to_vec());
        }
        let characters: Vec<&str> = line.matches(|c: char| !c.is_whitespace()).collect();
        let has_piles = self.renderer.board.shows.iter().any(|show| show.is_pile);
        if characters.len() == width || (has_piles && characters.len() < width) {
            return Ok(characters);
        }
        let count = if words.len() > 1 { words.len() } else { characters.len() };
        let message = format!("this row has {}, but the board has {width}", plural(count, "square"));
        Err(self.error(line, Diagnostic::error(message)))
    }

    fn read_row(&mut self, row: usize, squares: &[&'a str], facts: &mut Vec<SquareFact<'a>>) -> Result<()> {
        let board = self.renderer.board;
        // A pile is read from the whole row, by counting the squares that have its text.
        let mut pile_texts = Vec::new();
        for show in board.shows.iter().filter(|show| show.is_pile) {
            let Some(single) = self.possible_readings(show, (row, 0), Word::index(1))?.pop() else {
                continue;
            };
            let count = squares.iter().filter(|square| matches_text(square, &single.text)).count();
            if let Some(pile) = self.possible_readings(show, (row, 0), Word::index(count))?.pop() {
                // A row of tabs has no square for an error to point at.
                let square = squares.first().copied().unwrap_or(&self.source.text[..0]);
                for fact in pile.facts {
                    facts.push(SquareFact { square, fact });
                }
            }
            pile_texts.push(single.text);
        }
        for (column, &square) in squares.iter().enumerate() {
            if pile_texts.iter().any(|text| matches_text(square, text)) {
                continue;
            }
            for fact in self.read_square((row, column), square, &pile_texts)? {
                facts.push(SquareFact { square, fact });
            }
        }
        Ok(())
    }

    fn read_square(&mut self, spot: Spot, square: &str, pile_texts: &[String]) -> Result<Vec<Word>> {
        let square = if square.is_empty() { BLANK } else { square };
        let heap = &mut self.renderer.machine.heap;
        let given = match square.parse() {
            Ok(int) => heap.int(int),
            Err(_) if is_symbol(square) => heap.symbol(square),
            Err(_) => Word::FALSE,
        };
        // The first `show` line that matches is drawn, so the last is the most general, and is tried first.
        let mut readings = Vec::new();
        for show in self.renderer.board.shows.iter().rev() {
            // An error only means that this line cannot draw the given value.
            if !show.is_pile
                && let Ok(possible) = self.possible_readings(show, spot, given)
            {
                readings.extend(possible);
            }
        }
        let exact = readings.iter().find(|reading| reading.text.trim() == square);
        let found = exact.or_else(|| readings.iter().find(|reading| matches_text(square, &reading.text)));
        if let Some(reading) = found {
            return Ok(reading.facts.clone());
        }
        if square == BLANK {
            return Ok(Vec::new());
        }
        let mut known = BTreeSet::from([BLANK]);
        known.extend(readings.iter().map(|reading| reading.text.as_str()));
        known.extend(pile_texts.iter().map(String::as_str));
        let diagnostic = Diagnostic::error(format!("the board cannot read `{square}` here"));
        Err(self.error(square, diagnostic.with_help(format!("it reads {}", listing(known, "and")))))
    }

    /// All that a `show` line could draw on a square. A variable with too many values to try takes `given`.
    fn possible_readings(&mut self, show: &Show, spot: Spot, given: Word) -> Result<Vec<Reading>> {
        let Some([_, possible]) = show.inverse else { return Ok(Vec::new()) };
        self.readings(possible, spot, given)
    }

    fn readings(&mut self, function: FunctionId, spot: Spot, given: Word) -> Result<Vec<Reading>> {
        let lists = self.renderer.call(function, spot, given)?;
        let heap = &self.renderer.machine.heap;
        let mut readings = Vec::new();
        for list in lists {
            if let [text, facts @ ..] = heap.parts(list) {
                readings.push(Reading { text: plain_text(*text, heap), facts: facts.to_vec() });
            }
        }
        Ok(readings)
    }

    fn retract_drawn_facts(&mut self) -> Result<()> {
        let mut drawn = Vec::new();
        for show in &self.renderer.board.shows {
            let Some([present, _]) = show.inverse else { continue };
            for spot in self.renderer.spots() {
                for reading in self.readings(present, spot, Word::FALSE)? {
                    drawn.extend(reading.facts);
                }
            }
        }
        for fact in drawn {
            if let Some(stored) = self.stored(fact) {
                self.renderer.machine.memory.retract(stored, &self.renderer.machine.heap);
            }
        }
        Ok(())
    }

    fn assert(&mut self, facts: &[SquareFact]) -> Result<()> {
        for &SquareFact { fact, .. } in facts {
            let (kind, fields) = self.parts(fact);
            self.renderer.machine.assert(kind, &fields)?;
        }
        for &SquareFact { square, fact } in facts {
            if self.stored(fact).is_none() {
                let replaced = self.renderer.machine.heap.show(fact);
                let message = format!("this means `{replaced}`, but a later square has the same key");
                return Err(self.error(square, Diagnostic::error(message)));
            }
        }
        Ok(())
    }

    fn parts(&self, fact: Word) -> (KindId, Vec<Word>) {
        match self.renderer.machine.heap.view(fact) {
            View::Fact(kind, _, fields) => (kind, fields.to_vec()),
            _ => unreachable!("a reading lists facts"),
        }
    }

    fn stored(&self, fact: Word) -> Option<FactRef> {
        let (kind, fields) = self.parts(fact);
        self.renderer.machine.memory.find(kind, &fields).map(|row| FactRef { kind, row })
    }

    /// `part` is a slice of the source.
    fn error(&self, part: &str, diagnostic: Diagnostic) -> Error {
        let start = part.as_ptr().addr() - self.source.text.as_ptr().addr();
        diagnostic.at(Location::new(self.source, start..start + part.len())).into_error(ErrorKind::Load)
    }
}

/// Whether a square has this text, in upper or lower case.
fn matches_text(square: &str, text: &str) -> bool {
    square.to_lowercase() == text.trim().to_lowercase()
}

/// Splits a line by the first separator that gives `width` cells.
fn spreadsheet_cells(line: &str, width: usize) -> Option<Vec<&str>> {
    for separator in SEPARATORS {
        let cells: Vec<&str> = line.split(separator).map(|cell| cell.trim().trim_matches('"')).collect();
        if cells.len() == width && width > 1 {
            return Some(cells);
        }
    }
    None
}

/// Strips titles, captions and a spreadsheet's empty rows from around a board, until `height` lines are left.
fn without_surroundings<'l, 'a>(mut lines: &'l [&'a str], height: usize) -> &'l [&'a str] {
    while lines.len() > height && is_prose(lines[lines.len() - 1]) {
        lines = &lines[..lines.len() - 1];
    }
    while lines.len() > height && is_prose(lines[0]) {
        lines = &lines[1..];
    }
    while lines.len() > height {
        let last = lines.len() - 1;
        match (is_empty_row(lines[0]), is_empty_row(lines[last])) {
            (false, true) => lines = &lines[..last],
            (true, false) => lines = &lines[1..],
            // If both ends are empty, either could belong to the board.
            _ => break,
        }
    }
    lines
}

fn is_empty_row(line: &str) -> bool {
    line.trim().trim_matches(SEPARATORS).is_empty()
}

/// Whether a line is a comment, or has a word of four different letters, which a row of squares seldom does.
fn is_prose(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphabetic());
    line.trim_start().starts_with("//")
        || words.any(|word| word.to_lowercase().chars().collect::<BTreeSet<_>>().len() >= 4)
}

#[cfg(test)]
mod tests {
    use crate::Loader;
    use crate::engine::EventSink;
    use crate::game::{Position, Setup, seeds};
    use crate::source::Source;

    #[test]
    fn a_row_of_only_a_tab_is_an_empty_pile() {
        let game = Loader::new().game(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nim.rules")).unwrap();
        let setup = Setup { picture: Some(Source::new("piles", "o\n\t\noo\no\n")), ..Setup::default() };
        let position =
            Position::arranged(&game, seeds::lone_game_stream(0), EventSink::default(), &setup).unwrap();
        let facts: Vec<String> = position.facts().iter().map(ToString::to_string).collect();
        assert!(facts.contains(&"heap(2, 0)".to_owned()), "{facts:?}");
    }
}
