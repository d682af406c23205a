//! `--openings FILE`: the moves that games begin with, one opening to a line.

use std::path::Path;
use std::sync::Arc;

use super::output::note_once;
use crate::game::seeds;
use crate::gomocup::opening_moves;
use crate::policy::Tracer;
use crate::source::{Diagnostic, Error, ErrorKind, Location, ReadOptions, Result, Source};
use crate::{Match, Position};

/// Gives a match its openings. Each is tried on the first game that will have it.
pub(super) fn load(path: &Path, contest: &mut Match, reading: ReadOptions) -> Result<()> {
    let file = Source::read(path, reading)?;
    let mut openings = Vec::new();
    let mut places = Vec::new();
    let mut start = 0;
    for (line, number) in file.text.split('\n').zip(1..) {
        let text = out_of_its_cell(line);
        let place = Location::new(&file, start..start + line.len());
        start += line.len() + 1;
        let is_title = openings.is_empty() && !text.contains(|c: char| c == '(' || c.is_ascii_digit());
        if text.is_empty() || text.starts_with("//") || text.starts_with('#') {
            continue;
        }
        if is_title {
            note_once(&format!("{}: line {number} is passed over as a title", file.name));
            continue;
        }
        let uncommented = text.split_once("//").map_or(text, |(moves, _)| moves.trim_end());
        let moves = opening_moves(uncommented, &contest.game).unwrap_or_else(|| Ok(text.to_owned()));
        let moves = moves.map_err(|error| error.or_at(place.clone()))?;
        openings.push(Source::new(format!("the opening on line {number} of {}", file.name), moves));
        places.push(place);
    }
    if openings.is_empty() {
        return Err(Diagnostic::error(format!("`{}` has no openings", file.name))
            .with_help("write one to a line, as `--moves` takes it")
            .into_error(ErrorKind::Load));
    }
    contest.openings = openings.into();
    let schedule = contest.schedule()?;
    for (index, (opening, place)) in contest.openings.iter().zip(&places).enumerate() {
        let random = seeds::game_stream(contest.seed, schedule.first_with(index));
        let start = Position::arranged(&contest.game, random, Tracer::default().of_rules(), &contest.setup)?;
        try_out(opening, start).map_err(|error| placed(error, opening, place))?;
    }
    Ok(())
}

/// A spreadsheet saves a line in quotes if it has a comma, and with a separator for each empty cell after it.
fn out_of_its_cell(line: &str) -> &str {
    let text = line.trim().trim_end_matches([',', ';', '\t']);
    text.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(text)
}

fn try_out(opening: &Arc<Source>, mut position: Position) -> Result<()> {
    position.play_written(opening)?;
    if position.is_over() { Err(Error::load("the game is over after this opening")) } else { Ok(()) }
}

/// Moves a fault in an opening to its line of the file. One in the game's rules stays there.
fn placed(error: Error, opening: &Source, line: &Location) -> Error {
    let is_in_opening =
        |first: &&Diagnostic| first.location().is_none_or(|place| place.file() == opening.name);
    let Some(first) = error.diagnostics().first().filter(is_in_opening) else { return error };
    first.clone().at(line.clone()).into_error(ErrorKind::Load)
}
