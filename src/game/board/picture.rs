//! Reads a picture of a board back into facts.

use crate::eval::FunctionId;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::{BLANK, BoardRenderer, Spot, plain_text};
use crate::compile::{Owner, Show};
use crate::eval::Machine;
use crate::game::{Position, Referee};
use crate::memory::FactRef;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source, listing, plural};
use crate::syntax::facts::is_symbol;
use crate::value::{KindId, View, Word};

/// What a spreadsheet puts between its cells.
const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// A text, and the facts that are drawn as it.
type Reading = (String, Vec<Word>);

struct Picture<'a> {
    renderer: BoardRenderer<'a>,
    source: &'a Arc<Source>,
}

impl Referee {
    /// Replaces the facts that the board draws by those that would be drawn as the picture.
    pub(in crate::game) fn read_picture(&self, machine: &mut Machine, source: &Arc<Source>) -> Result<()> {
        let renderer = BoardRenderer::new(&self.program, Owner::Base, machine).ok_or_else(|| {
            Diagnostic::error(format!(
                "`{}` has no `board`, so it cannot read a picture",
                self.program.game().name
            ))
            .with_help("give the position by `--facts` or `--moves`")
            .into_error(ErrorKind::Usage)
        })?;
        let mut picture = Picture { renderer, source };
        let mut facts = Vec::new();
        for (row, squares) in picture.rows()?.iter().enumerate() {
            picture.read_row(row, squares, &mut facts)?;
        }
        picture.erase()?;
        picture.assert(&facts)
    }
}

impl Position {
    /// The texts that a picture can have in its squares, as far as a few squares tell.
    pub(crate) fn pieces(&mut self) -> Result<Vec<String>> {
        const MOST_SQUARES: usize = 64;
        let Some(renderer) = BoardRenderer::new(&self.referee.program, Owner::Base, &mut self.machine) else {
            return Ok(Vec::new());
        };
        let board = renderer.board;
        let spots = renderer.spots();
        let source = Source::new("", "");
        let mut picture = Picture { renderer, source: &source };
        let mut pieces = BTreeSet::from([BLANK.to_owned()]);
        for spot in spots.take(MOST_SQUARES) {
            for show in &board.shows {
                let readings = picture.possible(show, spot, Word::index(1)).unwrap_or_default();
                pieces.extend(readings.into_iter().map(|(text, _)| text.trim().to_owned()));
            }
        }
        Ok(pieces.into_iter().filter(|piece| !piece.is_empty()).collect())
    }
}

impl<'a> Picture<'a> {
    /// Each row's squares, as slices of the source. The labels that gatta draws may be left in.
    fn rows(&self) -> Result<Vec<Vec<&'a str>>> {
        let [rows, columns] = self.renderer.axes();
        let text = self.source.text.trim_matches([' ', '\n']);
        let separator = if text.contains('\n') || rows.labels.len() == 1 { '\n' } else { '/' };
        let mut lines: Vec<&str> =
            text.split(separator).filter(|line| !line.trim_matches(' ').is_empty()).collect();
        drop_asides(&mut lines, rows.labels.len());
        if lines.len() == rows.labels.len() + 1 && lines[0].split_whitespace().eq(&columns.labels) {
            lines.remove(0);
        }
        if lines.len() != rows.labels.len() {
            let message = format!(
                "this picture has {}, but the board has {}",
                plural(lines.len(), "row"),
                rows.labels.len()
            );
            let help = "a picture is a file with a line for each row, or the rows joined by `/`";
            return Err(self.error(lines.last().unwrap_or(&text), Diagnostic::error(message).with_help(help)));
        }
        let width = columns.labels.len();
        let has_piles = self.renderer.board.shows.iter().any(|show| show.is_pile);
        let squares = |(line, label): (&'a str, &String)| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let characters: Vec<&str> = line.matches(|c: char| !c.is_whitespace()).collect();
            let cells = |separator| {
                line.split(separator).map(|cell| cell.trim().trim_matches('"')).collect::<Vec<_>>()
            };
            let table = SEPARATORS.map(cells).into_iter().find(|cells| cells.len() == width && width > 1);
            match () {
                _ if table.as_ref().is_some_and(|cells| cells.iter().all(|cell| !cell.contains(' '))) => {
                    Ok(table.unwrap_or_default())
                }
                _ if words.len() == width => Ok(words),
                _ if words.len() == width + 1 && words[0] == label => Ok(words[1..].to_vec()),
                _ if characters.len() == width || has_piles && characters.len() < width => Ok(characters),
                _ => {
                    let count =
                        plural(if words.len() > 1 { words.len() } else { characters.len() }, "square");
                    Err(self.error(
                        line,
                        Diagnostic::error(format!("this row has {count}, but the board has {width}")),
                    ))
                }
            }
        };
        lines.into_iter().zip(&rows.labels).map(squares).collect()
    }

    fn read_row(&mut self, row: usize, squares: &[&'a str], facts: &mut Vec<(&'a str, Word)>) -> Result<()> {
        let board = self.renderer.board;
        let mut piled = Vec::new();
        for show in board.shows.iter().filter(|show| show.is_pile) {
            let Some((text, _)) = self.possible(show, (row, 0), Word::index(1))?.pop() else { continue };
            let count = squares.iter().filter(|square| is_like(square, &text)).count();
            let reading = self.possible(show, (row, 0), Word::index(count))?.pop();
            facts.extend(reading.into_iter().flat_map(|(_, pile)| pile).map(|fact| (squares[0], fact)));
            piled.push(text);
        }
        for (column, &square) in squares.iter().enumerate() {
            if !piled.iter().any(|text| is_like(square, text)) {
                facts.extend(
                    self.read_square((row, column), square, &piled)?.into_iter().map(|fact| (square, fact)),
                );
            }
        }
        Ok(())
    }

    fn read_square(&mut self, spot: Spot, square: &str, piled: &[String]) -> Result<Vec<Word>> {
        let square = if square.is_empty() { BLANK } else { square };
        let heap = &mut self.renderer.machine.heap;
        let given = match square.parse() {
            Ok(int) => heap.int(int),
            Err(_) if is_symbol(square) => heap.symbol(square),
            Err(_) => Word::FALSE,
        };
        // The first line that holds is drawn, so the last is the plainest. A guess that fails is no reading.
        let shows = self.renderer.board.shows.iter().rev().filter(|show| !show.is_pile);
        let readings: Vec<Reading> =
            shows.flat_map(|show| self.possible(show, spot, given).unwrap_or_default()).collect();
        let exact = readings.iter().find(|(text, _)| text.trim() == square);
        match exact.or_else(|| readings.iter().find(|(text, _)| is_like(square, text))) {
            Some((_, facts)) => Ok(facts.clone()),
            None if square == BLANK => Ok(Vec::new()),
            None => {
                let mut known: Vec<&str> = readings
                    .iter()
                    .map(|(text, _)| text)
                    .chain(piled)
                    .map(String::as_str)
                    .chain([BLANK])
                    .collect();
                known.sort_unstable();
                known.dedup();
                let diagnostic = Diagnostic::error(format!("the board cannot read `{square}` here"));
                Err(self.error(square, diagnostic.with_help(format!("it reads {}", listing(known, "and")))))
            }
        }
    }

    fn possible(&mut self, show: &Show, spot: Spot, given: Word) -> Result<Vec<Reading>> {
        show.inverse.map_or(Ok(Vec::new()), |[_, possible]| self.readings(possible, spot, given))
    }

    fn readings(&mut self, function: FunctionId, spot: Spot, given: Word) -> Result<Vec<Reading>> {
        let lists = self.renderer.ask(function, spot, given)?;
        let heap = &self.renderer.machine.heap;
        let split = lists.iter().filter_map(|&list| heap.parts(list).split_first());
        Ok(split.map(|(&text, facts)| (plain_text(text, heap), facts.to_vec())).collect())
    }

    fn erase(&mut self) -> Result<()> {
        let mut drawn = Vec::new();
        for [present, _] in self.renderer.board.shows.iter().filter_map(|show| show.inverse) {
            for spot in self.renderer.spots() {
                drawn.extend(
                    self.readings(present, spot, Word::FALSE)?.into_iter().flat_map(|(_, facts)| facts),
                );
            }
        }
        for fact in drawn {
            if let Some(stored) = self.stored(fact) {
                self.renderer.machine.memory.retract(stored, &self.renderer.machine.heap);
            }
        }
        Ok(())
    }

    fn assert(&mut self, facts: &[(&str, Word)]) -> Result<()> {
        for &(_, fact) in facts {
            let (kind, fields) = self.parts(fact);
            self.renderer.machine.assert(kind, &fields)?;
        }
        let Some(&(square, lost)) = facts.iter().find(|&&(_, fact)| self.stored(fact).is_none()) else {
            return Ok(());
        };
        let message = format!(
            "this means `{}`, but a later square has the same key",
            self.renderer.machine.heap.show(lost)
        );
        Err(self.error(square, Diagnostic::error(message)))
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

fn is_like(square: &str, text: &str) -> bool {
    square.to_lowercase() == text.trim().to_lowercase()
}

/// Titles, captions and a spreadsheet's empty rows may lie around the board. Empty rows at both ends are left, since either could be the board's.
fn drop_asides(lines: &mut Vec<&str>, height: usize) {
    let is_empty = |line: &str| line.trim().trim_matches(SEPARATORS).is_empty();
    for are_empty_rows in [false, false, true, true] {
        let is_clear = |lines: &[&str]| !are_empty_rows || !is_empty(lines[0]);
        while lines.len() > height
            && is_clear(lines)
            && lines.pop_if(|last| if are_empty_rows { is_empty(last) } else { is_prose(last) }).is_some()
        {
        }
        lines.reverse();
    }
}

/// Whether a line has a word in it, such as no row of squares would spell.
fn is_prose(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphabetic());
    line.trim_start().starts_with("//")
        || words.any(|word| word.to_lowercase().chars().collect::<BTreeSet<_>>().len() >= 4)
}
