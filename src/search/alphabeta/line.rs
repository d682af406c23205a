//! The line of play behind a move's score.

use super::config::Config;
use super::minimax::{MAX_PLIES, Minimax};
use crate::game::SearchState;
use crate::search::budget::unless_spent;
use crate::search::objective::Objective;
use crate::search::score::{FULL_WINDOW, Score, Window};
use crate::search::search_result::{Line, LineEnd};
use crate::source::Result;

/// A move of level 0, with its exact score at some depth.
#[derive(Clone, Copy)]
pub(super) struct Valued {
    pub index: usize,
    pub score: Score,
    pub depth: u32,
}

/// Plays `first`, and then each player's best move in turn, and chance's likeliest. It overwrites the moves
/// of level 0, and leaves the state at the end of the line.
pub(super) fn follow_line<S: SearchState>(
    minimax: &mut Minimax<S>,
    first: Valued,
    config: Config,
) -> Result<Line> {
    let seat = minimax.state.turn();
    let delay = f64::from(config.objective == Objective::Win);
    let mut index = first.index;
    let mut depth = first.depth;
    // The score of the move that is about to be played, unless it is chance's.
    let mut score = Some(first.score);
    let mut line = Vec::new();
    loop {
        let moves = &mut minimax.levels[0].moves;
        let chosen = moves.list[index].clone();
        let is_chance = moves.is_chance;
        line.push(minimax.state.write(&chosen));
        minimax.state.play_ahead(&chosen, is_chance, 0, Some(moves))?;
        depth -= u32::from(!is_chance);
        let is_at_horizon = depth == 0 && !(minimax.resolves_chance && moves.is_chance);
        if is_at_horizon || moves.list.is_empty() || line.len() >= MAX_PLIES {
            return Ok(Line { moves: line, end: LineEnd::Leaf { seat } });
        }
        if moves.is_chance {
            index = moves.likeliest();
            score = None;
            continue;
        }
        // A mean over samples is not the score of the one sample that was played.
        let was_drawn = config.calls_random && minimax.state.random().was_used();
        let window = match score {
            Some(score) if !was_drawn => null_window(score.delayed(-delay), minimax.state.turn() == seat),
            _ => FULL_WINDOW,
        };
        let here = minimax.state.save();
        let best = minimax.best_move(&here, depth, window, None);
        minimax.state.release(here);
        let Some(best) = unless_spent(best)? else { return Ok(Line { moves: line, end: LineEnd::Cut }) };
        index = best.index;
        score = Some(best.score);
    }
}

/// For a position whose score is known: a window that cuts off at the first move with that score.
fn null_window(score: Score, is_max: bool) -> Window {
    if is_max {
        Window { alpha: score.just_below(), beta: score }
    } else {
        Window { alpha: score, beta: score.just_above() }
    }
}
