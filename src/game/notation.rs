//! Reads a move as a person types it.

use super::{Drawing, Move, Position, Spot};
use crate::data::read_facts;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, listing};
use crate::value::Fact;

impl Position {
    /// The place among the legal moves of the one that `text` names: in full, as `place(8, 8)`; by
    /// its fields, as `8 8` or `place 8 8`; or by the squares that play it, as `h8` or `a2 a3`.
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
        let spelt: Vec<usize> = (0..moves.len()).filter(|&place| spells(&words, &moves[place])).collect();
        if !spelt.is_empty() {
            return only(text, &spelt, &moves);
        }
        let squares = square_names(text).unwrap_or_default();
        match (self.drawing()?, &squares[..]) {
            (Some(drawing), [_, ..]) => return self.read_squares(text, &squares, &drawing, &moves),
            // With no board to ask, `h8` can only mean a row and a column.
            (None, [(letter, row)]) if !row.is_empty() => {
                return self.read_move(&format!("{row} {}", letter_place(*letter) + 1));
            }
            _ => {}
        }
        // Spelt out in full, it gets the compiler's or the referee's own reason.
        let is_named = |listed: &&Fact| words.first() == Some(&listed.kind());
        let is_numeric = words.iter().all(|word| word.parse::<i64>().is_ok());
        if let Some(listed) = moves.iter().find(is_named) {
            self.read_in_full(&format!("{}({})", listed.kind(), words[1..].join(", ")))
        } else if let Some(listed) = moves.iter().find(|m| is_numeric && m.fields().len() == words.len()) {
            self.read_in_full(&format!("{}({})", listed.kind(), words.join(", ")))
        } else {
            Err(refusal(format!("`{text}` is not a move"), example(&moves)))
        }
    }

    fn read_in_full(&mut self, text: &str) -> Result<usize> {
        let mut written = Vec::new();
        let source = Source::new("the move", text);
        read_facts(&self.referee.program, &mut self.machine, &source, |_, kind, fields| {
            written.push(Move { kind, fields: fields.into() });
            Ok(())
        })?;
        let [wanted] = &written[..] else { return Err(Error::usage("give one move at a time")) };
        if let Some(place) = self.legal.list.iter().position(|listed| listed == wanted) {
            return Ok(place);
        }
        let fact = self.export(wanted);
        let occupant = self.drawing()?.and_then(|drawing| {
            let [row, column] = fact.fields() else { return None };
            let find = |labels: &[String], field: String| labels.iter().position(|label| *label == field);
            let row = find(&drawing.rows.labels, row.to_string())?;
            drawing.occupant((row, find(&drawing.columns.labels, column.to_string())?))
        });
        Err(occupant.map_or_else(
            || self.refuse(wanted),
            |reason| refusal(format!("`{fact}` is not a legal move here"), reason),
        ))
    }

    fn read_squares(
        &mut self,
        text: &str,
        squares: &[(char, &str)],
        drawing: &Drawing,
        moves: &[Fact],
    ) -> Result<usize> {
        let wanted = squares.iter().map(|&(letter, row)| drawing.locate(letter, row));
        let wanted = wanted
            .collect::<Result<Vec<_>, String>>()
            .map_err(|reason| refusal(format!("`{text}` is not on the board"), reason))?;
        let is_wanted = |click: &Vec<Spot>, &(row, column): &(Option<usize>, usize)| {
            click.iter().any(|spot| spot.1 == column && row.is_none_or(|row| row == spot.0))
        };
        let clicks = self.clicks()?;
        let fits = |&place: &usize| {
            clicks[place].len() == wanted.len()
                && clicks[place].iter().zip(&wanted).all(|(click, square)| is_wanted(click, square))
        };
        let found: Vec<usize> = (0..clicks.len()).filter(fits).collect();
        if !found.is_empty() {
            return only(text, &found, moves);
        }
        let is_begun = |of_move: &Vec<Vec<Spot>>| {
            of_move.len() > wanted.len()
                && of_move.iter().zip(&wanted).all(|(click, square)| is_wanted(click, square))
        };
        if clicks.iter().any(is_begun) {
            let help = "give all its squares on one line, with spaces between".to_owned();
            return Err(refusal(format!("`{text}` only begins a move"), help));
        }
        let occupant = match wanted[..] {
            [(Some(row), column)] if clicks.iter().all(|of_move| of_move.len() < 2) => {
                drawing.occupant((row, column))
            }
            _ => None,
        };
        Err(refusal(format!("`{text}` is not a legal move here"), occupant.unwrap_or_else(|| example(moves))))
    }
}

impl Drawing {
    /// The row, if one is named, and the column. A column's own label comes before the alphabet.
    fn locate(&self, letter: char, row: &str) -> Result<(Option<usize>, usize), String> {
        let rows = &self.rows.labels;
        let columns = &self.columns.labels;
        let labelled = columns.iter().position(|label| label.eq_ignore_ascii_case(&letter.to_string()));
        let column = labelled.unwrap_or_else(|| letter_place(letter));
        if column >= columns.len() {
            let last = ('a'..='z').take(columns.len()).last().unwrap_or('a');
            return Err(format!("the columns are a to {last}"));
        }
        match rows.iter().position(|label| label == row) {
            None if !row.is_empty() => Err(format!("there is no row {row}")),
            found => Ok((found.filter(|_| !row.is_empty()), column)),
        }
    }

    /// What stands on a square, as the likely reason that it cannot be played.
    pub(crate) fn occupant(&self, (row, column): Spot) -> Option<String> {
        let text = self.squares.get(row)?.get(column)?.text.trim();
        (!matches!(text, "." | "")).then(|| format!("that square holds {text}"))
    }
}

/// The words of a move, less the punctuation between them.
fn words_of(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || ",()".contains(c)).filter(|word| !word.is_empty()).collect()
}

/// Whether the words are a move's fields, with or without its name before them. A field may be
/// several words, as a string or a list is.
fn spells(words: &[&str], listed: &Fact) -> bool {
    let fields: Vec<String> = listed.fields().iter().map(ToString::to_string).collect();
    let plain = |word: &&str| word.trim_matches('"').to_lowercase();
    let spelling: Vec<String> =
        fields.iter().flat_map(|field| words_of(field)).map(|it| plain(&it)).collect();
    let are_fields = |words: &[&str]| words.iter().map(plain).eq(spelling.iter().cloned());
    words.split_first().is_some_and(|(first, rest)| {
        are_fields(words) || (first.eq_ignore_ascii_case(listed.kind()) && are_fields(rest))
    })
}

/// `a2-a3` as letters and rows. A letter on its own is a whole column.
fn square_names(text: &str) -> Option<Vec<(char, &str)>> {
    let mut names = Vec::new();
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let after = rest.strip_prefix(|c: char| c.is_ascii_alphabetic())?;
        let (row, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        if row.is_empty() && text.len() > 1 {
            return None;
        }
        names.push((letter.to_ascii_lowercase(), row));
        rest = after.trim_start_matches([' ', ',', '-']);
    }
    Some(names)
}

fn letter_place(letter: char) -> usize {
    letter as usize - 'a' as usize
}

fn only(text: &str, found: &[usize], moves: &[Fact]) -> Result<usize> {
    const SHOWN: usize = 6;
    let names = || listing(found.iter().take(SHOWN).map(|&place| moves[place].to_string()), "or");
    match found {
        [place] => Ok(*place),
        _ => Err(refusal(
            format!("`{text}` fits {} moves", found.len()),
            format!("say which, as in {}", names()),
        )),
    }
}

fn example(moves: &[Fact]) -> String {
    let fields: Vec<String> = moves[0].fields().iter().map(ToString::to_string).collect();
    let short = if fields.is_empty() { moves[0].kind().to_owned() } else { fields.join(" ") };
    format!("one legal move is `{}`, or `{short}` for short", moves[0])
}

fn refusal(message: String, reason: String) -> Error {
    Diagnostic::error(message).with_help(reason).into_error(ErrorKind::Run)
}
