//! Reads a move as a person types it.

use super::{Drawing, Position, Spot};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, listing};
use crate::value::Fact;

/// A square as it is typed, such as `h8`.
struct SquareName<'a> {
    letter: char,
    /// Empty if the name is a letter alone, which stands for its whole column.
    row: &'a str,
}

/// The square, or the whole column, that a [`SquareName`] stands for.
struct Target {
    row: Option<usize>,
    column: usize,
}

impl Target {
    fn contains(&self, (row, column): Spot) -> bool {
        column == self.column && self.row.is_none_or(|wanted| wanted == row)
    }
}

impl Position {
    /// The index of the legal move that `text` names: in full, as `place(8, 8)`; by its fields, as
    /// `8 8` or `place 8 8`; or by the squares that play it, as `h8` or `a2 a3`.
    pub(crate) fn read_move(&mut self, text: &str) -> Result<usize> {
        let text = text.trim();
        let moves = self.legal_moves();
        if moves.is_empty() {
            return Err(Error::usage("the game is over"));
        }
        if text.ends_with(')') && !text.starts_with('(') {
            return self.read_in_full(text);
        }
        let words = words_of(text);
        let spelt: Vec<usize> = (0..moves.len()).filter(|&index| spells(&words, &moves[index])).collect();
        if !spelt.is_empty() {
            return unique_move(text, &spelt, &moves);
        }
        let squares = square_names(text).unwrap_or_default();
        match (self.drawing()?, &squares[..]) {
            (Some(drawing), [_, ..]) => return self.read_squares(text, &squares, &drawing, &moves),
            // In a game with no board, `h8` can only mean a row and a column.
            (None, [SquareName { letter, row }]) if !row.is_empty() => {
                return self.read_move(&format!("{row} {}", letter_index(*letter) + 1));
            }
            _ => {}
        }
        // Reading the move in full gives the compiler's or the referee's own reason for refusing it.
        if let Some(listed) = moves.iter().find(|listed| words.first() == Some(&listed.kind())) {
            return self.read_in_full(&format!("{}({})", listed.kind(), words[1..].join(", ")));
        }
        if words.iter().all(|word| word.parse::<i64>().is_ok())
            && let Some(listed) = moves.iter().find(|listed| listed.fields().len() == words.len())
        {
            return self.read_in_full(&format!("{}({})", listed.kind(), words.join(", ")));
        }
        Err(refusal(format!("`{text}` is not a move"), example(&moves)))
    }

    fn read_in_full(&mut self, text: &str) -> Result<usize> {
        let written = self.parse_moves(&Source::new("the move", text))?;
        let [wanted] = &written[..] else { return Err(Error::usage("give one move at a time")) };
        if let Some(index) = self.legal.list.iter().position(|listed| listed == wanted) {
            return Ok(index);
        }
        let fact = self.export(wanted);
        if let Some(drawing) = self.drawing()?
            && let Some(spot) = drawing.spot_of(&fact)
            && let Some(reason) = drawing.occupant(spot)
        {
            return Err(refusal(format!("`{fact}` is not a legal move here"), reason));
        }
        Err(self.illegal_move(wanted))
    }

    fn read_squares(
        &mut self,
        text: &str,
        squares: &[SquareName],
        drawing: &Drawing,
        moves: &[Fact],
    ) -> Result<usize> {
        let mut targets = Vec::new();
        for square in squares {
            match drawing.locate(square) {
                Ok(target) => targets.push(target),
                Err(reason) => return Err(refusal(format!("`{text}` is not on the board"), reason)),
            }
        }
        let clicks = self.clicks()?;
        let mut found = Vec::new();
        let mut begins_a_move = false;
        for (index, move_clicks) in clicks.iter().enumerate() {
            if !starts_with(move_clicks, &targets) {
                continue;
            }
            if move_clicks.len() == targets.len() {
                found.push(index);
            } else {
                begins_a_move = true;
            }
        }
        if !found.is_empty() {
            return unique_move(text, &found, moves);
        }
        if begins_a_move {
            let help = "give all its squares on one line, with spaces between".to_owned();
            return Err(refusal(format!("`{text}` only begins a move"), help));
        }
        let message = format!("`{text}` is not a legal move here");
        if let [Target { row: Some(row), column }] = targets[..]
            && clicks.iter().all(|move_clicks| move_clicks.len() < 2)
            && let Some(reason) = drawing.occupant((row, column))
        {
            return Err(refusal(message, reason));
        }
        Err(refusal(message, example(moves)))
    }
}

impl Drawing {
    /// A letter names the column that has it as a label, or else counts columns from `a`.
    fn locate(&self, &SquareName { letter, row }: &SquareName) -> Result<Target, String> {
        let columns = &self.columns.labels;
        let labelled = columns.iter().position(|label| label.eq_ignore_ascii_case(&letter.to_string()));
        let column = labelled.unwrap_or_else(|| letter_index(letter));
        if column >= columns.len() {
            let last = ('a'..='z').take(columns.len()).last().unwrap_or('a');
            return Err(format!("the columns are a to {last}"));
        }
        if row.is_empty() {
            return Ok(Target { row: None, column });
        }
        match self.rows.labels.iter().position(|label| label == row) {
            Some(row) => Ok(Target { row: Some(row), column }),
            None => Err(format!("there is no row {row}")),
        }
    }

    /// The square whose labels are the two fields of a move.
    fn spot_of(&self, chosen: &Fact) -> Option<Spot> {
        let [row, column] = chosen.fields() else { return None };
        let row = self.rows.labels.iter().position(|label| *label == row.to_string())?;
        let column = self.columns.labels.iter().position(|label| *label == column.to_string())?;
        Some((row, column))
    }

    /// Says what stands on a square, as the likely reason that it cannot be played.
    pub(crate) fn occupant(&self, (row, column): Spot) -> Option<String> {
        match self.squares.get(row)?.get(column)?.text.trim() {
            "." | "" => None,
            text => Some(format!("that square holds {text}")),
        }
    }
}

/// Whether the first clicks of a move can be made on these targets.
fn starts_with(clicks: &[Vec<Spot>], targets: &[Target]) -> bool {
    clicks.len() >= targets.len()
        && clicks.iter().zip(targets).all(|(spots, target)| spots.iter().any(|&spot| target.contains(spot)))
}

/// The words of a move, without the punctuation between them.
fn words_of(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || ",()".contains(c)).filter(|word| !word.is_empty()).collect()
}

/// Whether the words are a move's fields, with or without its name before them. A field may be
/// several words, as a string or a list is.
fn spells(words: &[&str], listed: &Fact) -> bool {
    let Some(first) = words.first() else { return false };
    let normalise = |word: &&str| word.trim_matches('"').to_lowercase();
    let typed: Vec<String> = words.iter().map(normalise).collect();
    let mut fields = Vec::new();
    for field in listed.fields() {
        fields.extend(words_of(&field.to_string()).iter().map(normalise));
    }
    typed == fields || (first.eq_ignore_ascii_case(listed.kind()) && typed[1..] == fields)
}

/// Splits a text such as `a2-a3` into squares. A letter may lack its row only if it is the whole text.
fn square_names(text: &str) -> Option<Vec<SquareName<'_>>> {
    let mut names = Vec::new();
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        rest = rest.strip_prefix(|c: char| c.is_ascii_alphabetic())?;
        let digits = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
        if digits == 0 && text.len() > 1 {
            return None;
        }
        names.push(SquareName { letter: letter.to_ascii_lowercase(), row: &rest[..digits] });
        rest = rest[digits..].trim_start_matches([' ', ',', '-']);
    }
    Some(names)
}

fn letter_index(letter: char) -> usize {
    letter as usize - 'a' as usize
}

/// The one index in `found`, or an error that says that `text` is ambiguous.
fn unique_move(text: &str, found: &[usize], moves: &[Fact]) -> Result<usize> {
    const MAX_SHOWN: usize = 6;
    if let [index] = found {
        return Ok(*index);
    }
    let names = listing(found.iter().take(MAX_SHOWN).map(|&index| moves[index].to_string()), "or");
    Err(refusal(format!("`{text}` fits {} moves", found.len()), format!("say which, as in {names}")))
}

fn example(moves: &[Fact]) -> String {
    let fields: Vec<String> = moves[0].fields().iter().map(ToString::to_string).collect();
    let short = if fields.is_empty() { moves[0].kind().to_owned() } else { fields.join(" ") };
    format!("one legal move is `{}`, or `{short}` for short", moves[0])
}

fn refusal(message: String, reason: String) -> Error {
    Diagnostic::error(message).with_help(reason).into_error(ErrorKind::Run)
}
