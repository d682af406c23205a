//! Backward induction, for a game with a `payoff`: each player takes the move that pays that player most.

use super::expectation::{self, outcome_of};
use super::explorer::Solved;
use super::graph::{Edge, Graph, line_of};
use crate::game::{GameState, Payoffs};
use crate::source::{Diagnostic, ErrorKind, Result};

/// A move must pay this much more than an earlier one to be preferred, so that rounding breaks no tie.
const TOLERANCE: f64 = 1e-11;

pub(super) fn solve(mut graph: Graph<impl GameState>, seats: usize) -> Result<Solved> {
    while !graph.is_complete() {
        graph.grow()?;
    }
    let Some(order) = children_first(&graph) else { return solve_with_cycles(graph, seats) };
    let mut values = vec![Payoffs::new(); graph.positions.len()];
    for (key, payoffs) in &graph.explorer.payoffs {
        values[graph.nodes_by_key[key].index()] = payoffs.clone();
    }
    for position in order {
        let Some(best) = best_move(&graph, &values, position) else { continue };
        let mut value = values[best.to.index()].clone();
        if best.is_chance() {
            for (seat, mean) in value.iter_mut().enumerate() {
                *mean =
                    graph.moves(position).iter().map(|edge| edge.odds * values[edge.to.index()][seat]).sum();
            }
        }
        values[position] = value;
    }
    let line = line_of(|position| best_move(&graph, &values, position));
    let payoffs = values[0].iter().map(|&value| outcome_of(value).1).collect();
    let (outcome, expected) = outcome_of(values[0][graph.explorer.seat]);
    Ok(Solved { payoffs, ..graph.explorer.finish(Some(outcome), Some(expected), &line) })
}

/// The first of the mover's best moves, or of chance's likeliest.
fn best_move<'g>(graph: &'g Graph<impl GameState>, values: &[Payoffs], position: usize) -> Option<&'g Edge> {
    let mover = graph.positions[position].turn as usize;
    let preference = |edge: &Edge| if edge.is_chance() { edge.odds } else { values[edge.to.index()][mover] };
    let better = |best, edge| if preference(edge) > preference(best) + TOLERANCE { edge } else { best };
    graph.moves(position).iter().reduce(better)
}

/// A topological order, by depth-first search. `None` if a position can repeat.
fn children_first(graph: &Graph<impl GameState>) -> Option<Vec<usize>> {
    let mut is_entered = vec![false; graph.positions.len()];
    let mut is_left = is_entered.clone();
    let mut order = Vec::new();
    let mut path = vec![(0, graph.moves(0).iter())];
    is_entered[0] = true;
    while let Some((position, moves)) = path.last_mut() {
        let Some(edge) = moves.next() else {
            is_left[*position] = true;
            order.push(*position);
            path.pop();
            continue;
        };
        let next = edge.to.index();
        if !is_entered[next] {
            is_entered[next] = true;
            path.push((next, graph.moves(next).iter()));
        } else if !is_left[next] {
            return None;
        }
    }
    Some(order)
}

/// Value iteration needs one number for a position, so the game must be for one player, or be zero-sum for two.
fn solve_with_cycles(graph: Graph<impl GameState>, seats: usize) -> Result<Solved> {
    let is_zero_sum = |payoffs: &Payoffs| payoffs.iter().sum::<f64>().abs() <= TOLERANCE;
    if seats > 2 || seats == 2 && !graph.explorer.payoffs.values().all(is_zero_sum) {
        return Err(Diagnostic::error("this game cannot be solved: its positions can repeat")
            .note(
                "with a `payoff`, that is possible only for one player, or for two whose payoffs add up to 0",
            )
            .with_help("count the moves in a fact, and end the game after so many")
            .into_error(ErrorKind::Load));
    }
    let own = graph.explorer.seat;
    let solved = expectation::solve(graph)?;
    let expected = solved.expected.unwrap_or(0.0);
    let payoffs = (0..seats).map(|seat| if seat == own { expected } else { 0.0 - expected }).collect();
    Ok(Solved { payoffs, ..solved })
}
