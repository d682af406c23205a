//! Openings that are drawn at random, so that players who never vary still play different games.

use std::mem;

use super::schedule::Schedule;
use crate::eval::Stream;
use crate::game::{Position, seeds};
use crate::source::{Diagnostic, ErrorKind, Result, plural};
use crate::value::mix;

/// How often an opening is begun again, after it has reached a position where every move ends the game.
const MAX_ATTEMPTS: usize = 200;

/// Plays the random opening of game `number`: moves of the players, none of which ends the game, with chance's moves
/// before, between and after them. Returns a hash of the choices.
pub(super) fn play(position: &mut Position, schedule: &Schedule, seed: u64, number: u64) -> Result<u64> {
    let mut random = seeds::opening_stream(seed, number / schedule.games_of_an_opening());
    // The moves that are tried and taken back must not be traced, or print.
    let sink = mem::take(&mut position.sink);
    let start = position.history.len();
    let found = find(position, schedule.random_moves, &mut random);
    position.sink = sink;
    let line = found?;
    position.rewind(start);
    let mut hash = 0;
    for index in line {
        position.play_listed(index)?;
        hash = mix(hash, index as u64 + 1);
    }
    Ok(hash)
}

/// The moves after the first `plies`, as `--moves` takes them.
pub(super) fn written(position: &Position, plies: usize) -> String {
    position.referee.program.literals(&position.moves()[plies..]).join(" ")
}

/// Each move of the opening, as its index among the legal moves.
fn find(position: &mut Position, count: usize, random: &mut Stream) -> Result<Vec<usize>> {
    let start = position.history.len();
    for _ in 0..MAX_ATTEMPTS {
        let mut line = Vec::new();
        play_chance(position, random, &mut line)?;
        let mut played = 0;
        while played < count && play_one(position, random, &mut line)? {
            played += 1;
        }
        if played == count {
            return Ok(line);
        }
        position.rewind(start);
    }
    let moves = plural(count, "random move");
    Err(Diagnostic::error(format!("found no opening of {moves} that leaves the game unfinished"))
        .with_help("give `--random-openings` a smaller number")
        .into_error(ErrorKind::Usage))
}

/// Adds a player's move that leaves the game unfinished, and says whether there was one.
fn play_one(position: &mut Position, random: &mut Stream, line: &mut Vec<usize>) -> Result<bool> {
    let plies = position.history.len();
    let line_length = line.len();
    let mut untried: Vec<usize> = (0..position.legal.list.len()).collect();
    while !untried.is_empty() {
        let index = untried.swap_remove(random.below(untried.len()));
        position.play_listed(index)?;
        line.push(index);
        play_chance(position, random, line)?;
        if !position.is_over() {
            return Ok(true);
        }
        position.rewind(plies);
        line.truncate(line_length);
    }
    Ok(false)
}

fn play_chance(position: &mut Position, random: &mut Stream, line: &mut Vec<usize>) -> Result<()> {
    while position.is_chance_due() {
        let index = position.legal.draw(random);
        position.play_listed(index)?;
        line.push(index);
    }
    Ok(())
}
