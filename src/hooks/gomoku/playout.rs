//! A whole random game, on a compact copy of the board.

use super::grid::Grid;
use super::stones::{LARGEST, Stones};
use super::vacancies::Vacancies;
use crate::eval::Machine;
use crate::game::{Draws, Outcome, Referee};

/// Each seat's outcome, and the number of moves. It declines a board that is too wide, or has cells missing.
pub(super) fn play_out<const SEGMENTS: usize>(
    grid: &Grid,
    referee: &Referee,
    machine: &Machine,
    draws: &mut Draws,
) -> Option<([Outcome; 2], usize)> {
    if !(1..=Vacancies::<SEGMENTS>::WIDTH).contains(&grid.size) {
        return None;
    }
    let mut stones = [Stones::NONE; 2];
    let mut empty = [u32::MAX >> (LARGEST - grid.size); LARGEST];
    let second = referee.program.game().players[1];
    let mut cells = 0;
    for (row, col, mark) in grid.cells(machine) {
        cells += 1;
        if mark != grid.empty {
            empty[row] &= !(1 << col);
            stones[usize::from(mark == second)].add(row, col, grid.exactly_five);
        }
    }
    if cells != grid.size * grid.size {
        return None;
    }

    let mut vacancies = Vacancies::<SEGMENTS>::new(&empty[..grid.size]);
    let most = vacancies.count();
    let mut seat = referee.turn(machine);
    let streams = draws.seats.first_chunk_mut::<2>()?;
    for length in 1..=most {
        let (row, col) = vacancies.take(streams[seat].below(vacancies.count()));
        if stones[seat].add(row, col, grid.exactly_five) {
            let mut outcomes = [Outcome::Loss; 2];
            outcomes[seat] = Outcome::Win;
            return Some((outcomes, length));
        }
        seat = 1 - seat;
    }
    Some(([Outcome::Draw; 2], most))
}
