//! The expected value of a game with chance or a measure. Play that never ends is worth 0.

use super::Solution;
use super::graph::{Edge, Graph, Vertex};
use super::values::{best_move, line_of};
use crate::game::{GameState, Outcome};
use crate::source::{Error, Result};

const MOST_UPDATES: usize = 250_000_000;

/// Repeats one step of expectimax over every position until nothing changes. A cycle can keep alive a value that
/// no ending pays, so such values are then cleared, and it goes on.
pub(super) fn solve(mut graph: Graph<impl GameState>) -> Result<Solution> {
    while !graph.is_whole() {
        graph.grow()?;
    }
    let payoff = |position: &Vertex| match position.outcome {
        Some(_) if graph.tree.flags.is_measured => position.measure,
        Some(Outcome::Win) => 1.0,
        Some(Outcome::Loss) => -1.0,
        _ => 0.0,
    };
    let mut values: Vec<f64> = graph.positions.iter().map(payoff).collect();
    for _ in 0..MOST_UPDATES / values.len() {
        if update(&graph, &mut values) {
            continue;
        }
        let ranks = ranks(&graph, &values);
        if ranks.contains(&UNPAID) {
            values
                .iter_mut()
                .zip(ranks)
                .filter(|&(_, rank)| rank == UNPAID)
                .for_each(|(value, _)| *value = 0.0);
            continue;
        }
        let choice = |position: usize| {
            let best = best_move(&graph, position, |to| values[to])?;
            let ends_sooner = |edge: &&Edge| ranks[edge.to as usize] < ranks[position];
            let sooner = keeping_moves(&graph, &values, position).find(ends_sooner);
            sooner.filter(|_| best.odds == 0.0).or(Some(best))
        };
        let expected = (values[0] * 1e9).round() / 1e9 + 0.0;
        let value = [Outcome::Loss, Outcome::Draw, Outcome::Win]
            [usize::from(expected >= 0.0) + usize::from(expected > 0.0)];
        let line = line_of(choice);
        return Ok(Solution {
            value: Some(value),
            expected: Some(expected),
            line: graph.tree.names(&line),
            expanded: graph.tree.expanded,
        });
    }
    Err(Error::load("the game's value does not settle: it can go round in circles for too long"))
}

/// Says whether any value changed.
fn update(graph: &Graph<impl GameState>, values: &mut [f64]) -> bool {
    let mut has_changed = false;
    for position in (0..values.len()).rev() {
        let Some(best) = best_move(graph, position, |to| values[to]) else { continue };
        let mean = || graph.moves(position).iter().map(|edge| edge.odds * values[edge.to as usize]).sum();
        let value = if best.odds > 0.0 { mean() } else { values[best.to as usize] };
        has_changed |= !is_near(value, std::mem::replace(&mut values[position], value), 1e-13);
    }
    has_changed
}

const UNPAID: usize = usize::MAX;

/// Numbers the positions so that whoever gains by a value can keep it while moving to lower numbers, and so to an
/// ending. A position whose value cannot be collected in that way is `UNPAID`.
fn ranks(graph: &Graph<impl GameState>, values: &[f64]) -> Vec<usize> {
    let is_settled =
        |position: usize| graph.moves(position).is_empty() || is_near(values[position], 0.0, 1e-10);
    let mut ranks: Vec<usize> =
        (0..values.len()).map(|position| if is_settled(position) { 0 } else { UNPAID }).collect();
    let mut count = 0;
    let mut before = UNPAID;
    while count != std::mem::replace(&mut before, count) {
        for position in (0..values.len()).rev() {
            if ranks[position] != UNPAID {
                continue;
            }
            let is_paid = |edge: &Edge| ranks[edge.to as usize] != UNPAID;
            let moves = graph.moves(position);
            let mut keeping = keeping_moves(graph, values, position);
            let can_end = match graph.positions[position].is_mine == (values[position] > 0.0) {
                _ if moves[0].odds > 0.0 => moves.iter().any(is_paid),
                true => keeping.any(is_paid),
                false => keeping.all(is_paid),
            };
            if can_end {
                count += 1;
                ranks[position] = count;
            }
        }
    }
    ranks
}

/// The moves that lead to a position of the same value.
fn keeping_moves<'g>(
    graph: &'g Graph<impl GameState>,
    values: &[f64],
    position: usize,
) -> impl Iterator<Item = &'g Edge> {
    graph
        .moves(position)
        .iter()
        .filter(move |edge| is_near(values[edge.to as usize], values[position], 1e-11))
}

fn is_near(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * a.abs().max(1.0)
}
