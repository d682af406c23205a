//! Works back from the finished positions to the value of the first. Play that need never end is a draw.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Solution;
use super::explorer::Explorer;
use super::graph::{Edge, Graph};
use crate::game::{GameState, Outcome};
use crate::source::Result;

/// Who can force the end, and in how many moves against the longest defence.
type Forced = Option<(Outcome, u32)>;

pub(super) fn solve(tree: Explorer<impl GameState>) -> Result<Solution> {
    let mut graph = Graph::new(tree)?;
    if graph.tree.flags.has_chance || graph.tree.flags.is_measured {
        return super::expectation::solve(graph);
    }
    loop {
        graph.grow()?;
        let forced = work_back(&graph);
        // A shorter win could still lie beyond what has been expanded.
        if graph.is_whole() || forced[0].is_some_and(|(_, moves)| moves <= graph.depth) {
            let merit = |position: usize| match forced[position] {
                Some((Outcome::Win, moves)) => 1.0 / f64::from(moves + 1),
                Some((_, moves)) => -1.0 / f64::from(moves + 1),
                None => 0.0,
            };
            let value = forced[0].map_or(Outcome::Draw, |(outcome, _)| outcome);
            let line = line_of(|position| best_move(&graph, position, merit));
            return Ok(Solution {
                value: Some(value),
                expected: None,
                line: graph.tree.names(&line),
                expanded: graph.tree.expanded,
            });
        }
    }
}

/// A position is won for its mover as soon as one move wins, and lost once every move has lost.
fn work_back(graph: &Graph<impl GameState>) -> Vec<Forced> {
    let all = 0..graph.positions.len();
    let mut backwards: Vec<(u32, u32)> = all
        .clone()
        .flat_map(|from| graph.moves(from).iter().map(move |edge| (edge.to, from as u32)))
        .collect();
    backwards.sort_unstable();
    let mut hopes: Vec<u32> = all.clone().map(|position| graph.moves(position).len() as u32).collect();
    let ending = |outcome: Option<Outcome>| {
        outcome.filter(|&outcome| outcome != Outcome::Draw).map(|outcome| (outcome, 0))
    };
    let mut forced: Vec<Forced> = graph.positions.iter().map(|position| ending(position.outcome)).collect();
    let mut news: VecDeque<usize> = all.filter(|&position| forced[position].is_some()).collect();
    while let Some((position, (outcome, moves))) =
        news.pop_front().and_then(|position| Some((position as u32, forced[position]?)))
    {
        let earlier = &backwards[backwards.partition_point(|&(to, _)| to < position)..];
        for from in earlier.iter().take_while(|&&(to, _)| to == position).map(|&(_, from)| from as usize) {
            let suits_its_mover = graph.positions[from].is_mine == (outcome == Outcome::Win);
            hopes[from] -= u32::from(!suits_its_mover);
            if forced[from].is_none() && (suits_its_mover || hopes[from] == 0) {
                forced[from] = Some((outcome, moves + 1));
                news.push_back(from);
            }
        }
    }
    forced
}

/// The first of the mover's best, or chance's likeliest.
pub(super) fn best_move<'g>(
    graph: &'g Graph<impl GameState>,
    position: usize,
    merit: impl Fn(usize) -> f64,
) -> Option<&'g Edge> {
    let sign = if graph.positions[position].is_mine { 1.0 } else { -1.0 };
    let appeal = |edge: &Edge| if edge.odds > 0.0 { edge.odds } else { sign * merit(edge.to as usize) + 0.0 };
    graph.moves(position).iter().rev().max_by(|a, b| appeal(a).total_cmp(&appeal(b)))
}

/// The moves that `choice` makes from the root. They end where the game does, or where a position comes round again.
pub(super) fn line_of<'g>(choice: impl Fn(usize) -> Option<&'g Edge>) -> Vec<u32> {
    let mut line: Vec<u32> = Vec::new();
    let mut seen: FxHashSet<usize> = FxHashSet::default();
    let mut position = 0;
    while seen.insert(position)
        && let Some(edge) = choice(position)
    {
        line.push(edge.by);
        position = edge.to as usize;
    }
    line
}
