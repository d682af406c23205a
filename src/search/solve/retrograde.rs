//! Retrograde analysis: works back from the finished positions to the root. Play that need never end is a draw.

use std::collections::VecDeque;

use super::explorer::Solved;
use super::graph::{Graph, line_of};
use crate::game::{GameState, Outcome};
use crate::source::Result;

/// A win or a loss, for the root's player, that one side can force.
#[derive(Clone, Copy)]
struct Forced {
    outcome: Outcome,
    /// Against the longest defence.
    moves: u32,
}

/// Grows the graph only until the root's value is certain, so a near win in a huge game is found.
pub(super) fn solve(mut graph: Graph<impl GameState>) -> Result<Solved> {
    loop {
        graph.grow()?;
        let forced = work_back(&graph);
        // If the win is longer than the graph is deep, a shorter one may not have been expanded yet.
        let is_shortest = forced[0].is_some_and(|root| root.moves <= graph.depth);
        if graph.is_complete() || is_shortest {
            let value = forced[0].map_or(Outcome::Draw, |root| root.outcome);
            let line = line_of(|position| graph.best_move(position, |to| as_number(forced[to])));
            return Ok(graph.explorer.finish(Some(value), None, &line));
        }
    }
}

/// A quick win is best, and a quick loss is worst.
fn as_number(forced: Option<Forced>) -> f64 {
    match forced {
        Some(Forced { outcome: Outcome::Win, moves }) => 1.0 / f64::from(moves + 1),
        Some(Forced { moves, .. }) => -1.0 / f64::from(moves + 1),
        None => 0.0,
    }
}

/// A position is won for its mover as soon as one move wins, and lost once every move has lost.
fn work_back(graph: &Graph<impl GameState>) -> Vec<Option<Forced>> {
    let count = graph.positions.len();
    // Each edge as (to, from). Once they are sorted, a position's predecessors lie together.
    let mut reversed: Vec<(u32, u32)> = Vec::new();
    // For each position, how many of its moves are not known to lose for the mover.
    let mut open_moves: Vec<u32> = Vec::with_capacity(count);
    let mut forced: Vec<Option<Forced>> = vec![None; count];
    let mut queue: VecDeque<usize> = VecDeque::new();
    for (position, vertex) in graph.positions.iter().enumerate() {
        let moves = graph.moves(position);
        reversed.extend(moves.iter().map(|edge| (edge.to.0, position as u32)));
        open_moves.push(moves.len() as u32);
        if let Some(outcome @ (Outcome::Win | Outcome::Loss)) = vertex.outcome {
            forced[position] = Some(Forced { outcome, moves: 0 });
            queue.push_back(position);
        }
    }
    reversed.sort_unstable();

    while let Some(position) = queue.pop_front() {
        let Forced { outcome, moves } = forced[position].expect("only decided positions are queued");
        let first = reversed.partition_point(|&(to, _)| (to as usize) < position);
        for &(to, from) in &reversed[first..] {
            if to as usize != position {
                break;
            }
            let from = from as usize;
            let wins_for_mover = graph.positions[from].is_max == (outcome == Outcome::Win);
            if !wins_for_mover {
                open_moves[from] -= 1;
            }
            if forced[from].is_none() && (wins_for_mover || open_moves[from] == 0) {
                forced[from] = Some(Forced { outcome, moves: moves + 1 });
                queue.push_back(from);
            }
        }
    }
    forced
}
