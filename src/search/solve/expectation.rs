//! Value iteration: the expected value of a game with chance or a measure. Play that never ends is worth 0.

use super::explorer::Solved;
use super::graph::{Edge, Graph, Vertex, line_of};
use crate::game::{GameState, Outcome};
use crate::source::{Error, Result};

/// Bounds the number of sweeps times the number of positions.
const MAX_UPDATES: usize = 250_000_000;

/// The rank of a position from which no finished position with its value can be reached.
const UNRANKED: usize = usize::MAX;

/// Repeats one step of expectimax over every position until nothing changes. The positions of a cycle can
/// sustain each other at a value that no ending pays. Such values are reset to 0, and the iteration goes on.
pub(super) fn solve(mut graph: Graph<impl GameState>) -> Result<Solved> {
    while !graph.is_complete() {
        graph.grow()?;
    }
    let config = &graph.explorer.config;
    let payoff = |position: &Vertex| match position.outcome {
        Some(_) if config.maximises_measure || !graph.explorer.payoffs.is_empty() => position.measure,
        Some(Outcome::Win) => 1.0,
        Some(Outcome::Loss) => -1.0,
        _ => 0.0,
    };
    let mut values: Vec<f64> = graph.positions.iter().map(payoff).collect();
    for _ in 0..MAX_UPDATES / values.len() {
        config.check_cancel()?;
        if sweep(&graph, &mut values) {
            continue;
        }
        let ranks = ranks(&graph, &values)?;
        if !ranks.contains(&UNRANKED) {
            return Ok(solution(graph, &values, &ranks));
        }
        for (value, rank) in values.iter_mut().zip(ranks) {
            if rank == UNRANKED {
                *value = 0.0;
            }
        }
    }
    Err(Error::load("the game's value does not settle: it can go round in circles for too long"))
}

fn solution(graph: Graph<impl GameState>, values: &[f64], ranks: &[usize]) -> Solved {
    // Of a player's equally good moves, the line takes one that leads towards an ending.
    let line = line_of(|position| {
        let best = graph.best_move(position, |to| values[to])?;
        if best.is_chance() {
            return Some(best);
        }
        let mut equals = value_keeping_moves(&graph, values, position);
        Some(equals.find(|edge| ranks[edge.to.index()] < ranks[position]).unwrap_or(best))
    });
    let (value, expected) = outcome_of(values[0]);
    graph.explorer.finish(Some(value), Some(expected), &line)
}

/// The sign of an expected value, and that value without the noise of rounding.
pub(super) fn outcome_of(expected: f64) -> (Outcome, f64) {
    // Adding 0 turns -0 into 0.
    let expected = (expected * 1e9).round() / 1e9 + 0.0;
    let outcome = if expected > 0.0 {
        Outcome::Win
    } else if expected == 0.0 {
        Outcome::Draw
    } else {
        Outcome::Loss
    };
    (outcome, expected)
}

/// Updates every position, the deepest first, and says whether any value changed.
fn sweep(graph: &Graph<impl GameState>, values: &mut [f64]) -> bool {
    let mut has_changed = false;
    for position in (0..values.len()).rev() {
        let Some(best) = graph.best_move(position, |to| values[to]) else { continue };
        let value = if best.is_chance() {
            graph.moves(position).iter().map(|edge| edge.odds * values[edge.to.index()]).sum()
        } else {
            values[best.to.index()]
        };
        has_changed |= !is_near(value, values[position], 1e-13);
        values[position] = value;
    }
    has_changed
}

/// Ranks the positions so that whoever gains by a position's value can keep that value while moving to
/// lower ranks, and so to an ending. A position where that cannot be done is `UNRANKED`.
fn ranks(graph: &Graph<impl GameState>, values: &[f64]) -> Result<Vec<usize>> {
    let mut ranks = vec![UNRANKED; values.len()];
    for (position, rank) in ranks.iter_mut().enumerate() {
        if graph.moves(position).is_empty() || is_near(values[position], 0.0, 1e-10) {
            *rank = 0;
        }
    }
    let mut last_rank = 0;
    loop {
        graph.explorer.config.check_cancel()?;
        let before = last_rank;
        for position in (0..values.len()).rev() {
            if ranks[position] == UNRANKED && leads_to_a_rank(graph, values, &ranks, position) {
                last_rank += 1;
                ranks[position] = last_rank;
            }
        }
        if last_rank == before {
            return Ok(ranks);
        }
    }
}

/// Whether the side that gains by this position's value can count on reaching a ranked position next.
fn leads_to_a_rank(graph: &Graph<impl GameState>, values: &[f64], ranks: &[usize], position: usize) -> bool {
    let is_ranked = |edge: &Edge| ranks[edge.to.index()] != UNRANKED;
    let moves = graph.moves(position);
    if moves[0].is_chance() {
        return moves.iter().any(is_ranked);
    }
    let mover_gains = graph.positions[position].is_max == (values[position] > 0.0);
    let mut equals = value_keeping_moves(graph, values, position);
    if mover_gains { equals.any(is_ranked) } else { equals.all(is_ranked) }
}

/// The moves that lead to a position of the same value.
fn value_keeping_moves<'g>(
    graph: &'g Graph<impl GameState>,
    values: &[f64],
    position: usize,
) -> impl Iterator<Item = &'g Edge> {
    let value = values[position];
    graph.moves(position).iter().filter(move |edge| is_near(values[edge.to.index()], value, 1e-11))
}

fn is_near(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * a.abs().max(1.0)
}
