//! Reads a file of openings: the moves that a match's games begin with, one opening to a line.

use std::path::Path;
use std::sync::Arc;

use super::matches::Match;
use super::random_opening;
use crate::game::{Game, Position, Setup, seeds};
use crate::policy::Tracer;
use crate::source::{Diagnostic, Error, ErrorKind, Location, ReadOptions, Result, Source};
use crate::syntax::line_comments;

/// Translates a line from some game's own notation into moves as `--moves` takes them.
/// It returns `None` for a line that is not in that notation.
pub(crate) type Notation = fn(&str, &Game) -> Option<Result<String>>;

/// Gives a match its openings. Each is tried on the first game that will begin with it.
pub(crate) fn load(path: &Path, match_: &mut Match, options: ReadOptions, notation: Notation) -> Result<()> {
    let file = Source::read(path, options)?;
    let mut openings = Vec::new();
    let mut locations = Vec::new();
    let mut line_start = 0;
    for (line, number) in file.text.split('\n').zip(1..) {
        let location = Location::new(&file, line_start..line_start + line.len());
        line_start += line.len() + 1;
        let text = strip_spreadsheet_syntax(line);
        if text.is_empty() || text.starts_with("//") || text.starts_with('#') {
            continue;
        }
        let is_title = openings.is_empty() && !text.contains(|c: char| c == '(' || c.is_ascii_digit());
        if is_title {
            if let Some(observer) = options.observer {
                observer.note(&format!("{}: line {number} is passed over as a title", file.name));
            }
            continue;
        }
        let uncommented = match line_comments(text).next() {
            Some(comment) => text[..comment.start].trim_end(),
            None => text,
        };
        let moves = match notation(uncommented, &match_.game) {
            Some(translated) => translated.map_err(|error| error.or_at(location.clone()))?,
            None => text.to_owned(),
        };
        openings.push(Source::new(format!("the opening on line {number} of {}", file.name), moves));
        locations.push(location);
    }
    if openings.is_empty() {
        return Err(Diagnostic::error(format!("`{}` has no openings", file.name))
            .with_help("write one to a line, as `--moves` takes it")
            .into_error(ErrorKind::Load));
    }
    match_.openings = openings.into();
    check_openings(match_, &locations)
}

/// The setup of game `number` of a match, with its opening as the setup's moves. Any mistake in it is found here.
pub(crate) fn setup_of(match_: &Match, number: u64) -> Result<Setup> {
    let schedule = match_.schedule()?;
    let mut setup = match_.setup.clone();
    if let Some(opening) = schedule.fixture(number).opening {
        setup.moves = Some(Arc::clone(&match_.openings[opening]));
    }
    let random = seeds::game_stream(match_.seed, number);
    let mut position = Position::arranged(&match_.game, random, Tracer::default().of_rules(), &setup)?;
    if let Some(moves) = &setup.moves {
        position.play_written(moves)?;
    }
    if match_.random_moves > 0 {
        let plies = position.history.len();
        random_opening::play(&mut position, &schedule, match_.seed, number)?;
        append_moves(&mut setup, &random_opening::written(&position, plies));
    }
    Ok(setup)
}

/// Adds a random opening to the moves that come before it.
pub(crate) fn append_moves(setup: &mut Setup, moves: &str) {
    // The earlier moves may end in a comment.
    let earlier = setup.moves.as_ref().map_or(String::new(), |earlier| format!("{}\n", earlier.text));
    setup.moves = Some(Source::new("the opening", earlier + moves));
}

/// A spreadsheet saves a line in quotes if it has a comma, and with a separator for each empty cell after it.
fn strip_spreadsheet_syntax(line: &str) -> &str {
    let text = line.trim().trim_end_matches([',', ';', '\t']);
    text.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(text)
}

/// `locations` has each opening's line in the file.
fn check_openings(match_: &Match, locations: &[Location]) -> Result<()> {
    let schedule = match_.schedule()?;
    for (index, opening) in match_.openings.iter().enumerate() {
        let random = seeds::game_stream(match_.seed, schedule.first_with(index));
        let start = Position::arranged(&match_.game, random, Tracer::default().of_rules(), &match_.setup)?;
        play_opening(opening, start).map_err(|error| relocate(error, opening, &locations[index]))?;
    }
    Ok(())
}

fn play_opening(opening: &Arc<Source>, mut position: Position) -> Result<()> {
    position.play_written(opening)?;
    if position.is_over() {
        return Err(Error::load("the game is over after this opening"));
    }
    Ok(())
}

/// Points an error in an opening at the opening's line of the file. An error in the game's rules keeps its location.
fn relocate(error: Error, opening: &Source, line: &Location) -> Error {
    let Some(first) = error.diagnostics().first() else { return error };
    if first.location().is_some_and(|location| location.file() != opening.name) {
        return error;
    }
    first.clone().at(line.clone()).into_error(ErrorKind::Load)
}
