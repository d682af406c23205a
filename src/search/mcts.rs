//! Monte Carlo tree search, by upper confidence bounds (UCT).
//!
//! Nodes are filed by position, so chance, moves that draw, and transpositions need no care of their own.

use rustc_hash::FxHashMap;

use super::Findings;
use super::budget::{Budget, Stop};
use super::rollout::roll_out;
use super::worth::Aim;
use crate::compile::SearchModel;
use crate::engine::Audience;
use crate::error::{Error, Result};
use crate::eval::Stream;
use crate::game::Position;
use crate::policy::{Mind, Player};

/// The tree stops growing at this many moves, which is about 300 MB.
const MOST_EDGES: usize = 20_000_000;

struct Tree {
    nodes: FxHashMap<u128, Vec<Edge>>,
    edges: usize,
    exploration: f64,
    /// The least and the greatest reward, which scale the rest to lie between 0 and 1.
    range: (f64, f64),
    aim: Aim,
    random: Stream,
}

/// What is known of one move, for the player who makes it.
#[derive(Clone, Copy)]
struct Edge {
    place: u32,
    visits: u32,
    total: f64,
}

pub(crate) fn search(
    mind: &mut Mind,
    model: &SearchModel,
    real: &Position,
    candidates: &[usize],
    mut budget: Budget,
) -> Result<Findings> {
    if mind.machine.script.is_some() {
        return Err(Error::load(
            "a policy that searches by `mcts` cannot be audited, since it might play any move",
        ));
    }
    let (mut position, aim) =
        (Position { audience: Audience::default(), ..real.clone() }, Aim::of(&real.referee.program, false));
    let mut tree = Tree {
        nodes: FxHashMap::from_iter([(
            key(&position),
            candidates.iter().map(|&place| Edge::new(place)).collect(),
        )]),
        edges: 0,
        exploration: model.exploration,
        range: if aim == Aim::Winning { (0.0, 1.0) } else { (f64::INFINITY, f64::NEG_INFINITY) },
        aim,
        random: Stream::new(&[mind.machine.random.seed()]),
    };
    loop {
        match budget.spend() {
            Ok(()) => tree.play_once(&mut position, mind.guide.as_deref_mut(), &budget)?,
            Err(Stop::Spent) => break,
            Err(Stop::Failed(error)) => return Err(error),
        }
        position.rewind(real.history.len());
    }
    let edges = &tree.nodes[&key(real)];
    let mut findings =
        Findings { work: budget.spent, ..Findings::of(model.method, favourite(edges).place as usize) };
    if mind.is_thorough {
        findings.values = vec![None; real.legal.list.len()];
        for edge in edges.iter().filter(|edge| edge.visits > 0) {
            findings.values[edge.place as usize] =
                Some((edge.mean(), format!("a mean of {:.3} in {} playouts", edge.mean(), edge.visits)));
        }
        findings.line = tree.expected_line(&mut position)?;
    }
    Ok(findings)
}

impl Tree {
    /// Goes down the tree to a new position, adds that, plays on to the end, and credits the moves on the way.
    fn play_once(
        &mut self,
        position: &mut Position,
        guide: Option<&mut Player>,
        budget: &Budget,
    ) -> Result<()> {
        // The real game's stream is in this copy, and must not be seen.
        position.machine.random = Stream::new(&[self.random.seed()]);
        let mut path: Vec<(u128, usize, usize)> = Vec::new();
        while !position.is_over() {
            let key = key(position);
            if path.iter().any(|&(earlier, ..)| earlier == key) {
                break;
            }
            let Some(edges) = self.nodes.get(&key) else {
                self.grow(key, position.legal.list.len());
                break;
            };
            let chosen = self.most_promising(edges);
            path.push((key, chosen, position.turn()));
            position.play_listed(edges[chosen].place as usize)?;
            position.play_chance()?;
        }
        let Some(rewards) = roll_out(position, guide, self.aim, self.random.seed(), budget)? else {
            return Ok(());
        };
        self.range = (self.range.0.min(rewards[0]), self.range.1.max(rewards[0]));
        for (key, chosen, seat) in path {
            let edge = &mut self.nodes.get_mut(&key).expect("the path is in the tree")[chosen];
            (edge.visits, edge.total) = (edge.visits.saturating_add(1), edge.total + rewards[seat]);
        }
        Ok(())
    }

    /// The moves are shuffled, since the untried ones are tried in their order.
    fn grow(&mut self, key: u128, moves: usize) {
        if self.edges < MOST_EDGES {
            let mut edges: Vec<Edge> = (0..moves).map(Edge::new).collect();
            (1..moves).for_each(|place| edges.swap(place, self.random.below(place + 1)));
            self.edges += moves + 4;
            self.nodes.insert(key, edges);
        }
    }

    fn most_promising(&self, edges: &[Edge]) -> usize {
        edges.iter().position(|edge| edge.visits == 0).unwrap_or_else(|| {
            let visits = edges.iter().map(|edge| f64::from(edge.visits)).sum::<f64>();
            let bonus =
                self.exploration * (self.range.1 - self.range.0).max(f64::MIN_POSITIVE) * visits.ln().sqrt();
            let promise =
                |place: &usize| edges[*place].mean() + bonus / f64::from(edges[*place].visits).sqrt();
            (0..edges.len())
                .rev()
                .map(|place| (promise(&place), place))
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(0, |(_, place)| place)
        })
    }

    /// The most visited moves, up to the first that chance has a hand in.
    fn expected_line(&self, position: &mut Position) -> Result<Vec<String>> {
        const LONGEST: usize = 20;
        let mut line = Vec::new();
        while let Some(edge) =
            self.nodes.get(&key(position)).map(|edges| favourite(edges)).filter(|edge| edge.visits > 0)
        {
            line.push(position.export(&position.legal.list[edge.place as usize]).to_string());
            if position.referee.draws || line.len() == LONGEST {
                break;
            }
            position.play_listed(edge.place as usize)?;
        }
        Ok(line)
    }
}

impl Edge {
    fn new(place: usize) -> Self {
        Self { place: place as u32, visits: 0, total: 0.0 }
    }

    fn mean(&self) -> f64 {
        self.total / f64::from(self.visits.max(1))
    }
}

/// The most visited move; of those the best; and of those the first.
fn favourite(edges: &[Edge]) -> Edge {
    let best = edges.iter().rev().max_by(|a, b| a.visits.cmp(&b.visits).then(a.mean().total_cmp(&b.mean())));
    *best.expect("a node has a move")
}

fn key(position: &Position) -> u128 {
    position.machine.memory.digest(&position.referee.program.code.positional)
}
