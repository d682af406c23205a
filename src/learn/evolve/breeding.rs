//! How one generation gives the next.

use super::settings::{Operators, Settings};
use super::tree::{Gene, Method, Tree};
use crate::compile::EvolveModel;
use crate::eval::Stream;

/// The chance that the classic operators mutate a gene.
const MUTATION_RATE: f64 = 0.01;
const TOURNAMENT_SIZE: usize = 4;
/// How many of the best the modern operators keep unchanged.
const ELITE: usize = 2;
/// The modern operators start from trees of this many depths, from 2 up.
const START_DEPTHS: u32 = 4;
/// The most levels that a subtree mutation grows.
const MAX_MUTATION_DEPTH: u32 = 4;

pub(super) fn first_generation(model: &EvolveModel, settings: &Settings, random: &mut Stream) -> Vec<Tree> {
    let tree = |number: usize| match settings.operators {
        Operators::Classic => Tree::random(model, settings.depth, Method::Full, random),
        // Ramped half-and-half: each depth in turn, once by each method.
        Operators::Modern => {
            let depth = 2 + (number as u32 / 2) % START_DEPTHS;
            let method = if number.is_multiple_of(2) { Method::Full } else { Method::Grow };
            Tree::random(model, depth.min(settings.depth), method, random)
        }
    };
    (0..settings.population).map(tree).collect()
}

/// `ranked` is best first.
pub(super) fn next_generation(
    model: &EvolveModel,
    settings: &Settings,
    ranked: Vec<Tree>,
    random: &mut Stream,
) -> Vec<Tree> {
    match settings.operators {
        Operators::Classic => classic(model, ranked, random),
        Operators::Modern => modern(model, settings.depth, &ranked, random),
    }
}

/// Each of the best fifth mates with the next in rank, and the children replace the worst fifth.
fn classic(model: &EvolveModel, mut ranked: Vec<Tree>, random: &mut Stream) -> Vec<Tree> {
    let parents = ranked.len() / 5;
    ranked.truncate(ranked.len() - parents);
    for first in 0..parents {
        let child = uniform_crossover(model, &ranked[first], &ranked[(first + 1) % parents], random);
        ranked.push(child);
    }
    ranked
}

/// Takes each gene from either parent, or mutates it. The parents are full trees of one depth.
fn uniform_crossover(model: &EvolveModel, first: &Tree, second: &Tree, random: &mut Stream) -> Tree {
    let mut genes = Vec::with_capacity(first.0.len());
    for (&of_first, &of_second) in first.0.iter().zip(&second.0) {
        let mutates = random.fraction() < MUTATION_RATE;
        let inherited = if random.below(2) == 0 { of_first } else { of_second };
        genes.push(if mutates { of_first.mutated(model, random) } else { inherited });
    }
    Tree(genes)
}

/// Tournament selection with elitism, and then subtree crossover or a mutation.
fn modern(model: &EvolveModel, max_depth: u32, ranked: &[Tree], random: &mut Stream) -> Vec<Tree> {
    let mut children = ranked[..ELITE].to_vec();
    while children.len() < ranked.len() {
        let parent = tournament(ranked, random);
        let node = random.below(parent.0.len());
        let child = match random.below(10) {
            // Subtree crossover.
            0..5 => {
                let donor = tournament(ranked, random);
                let donated = donor.branch(random.below(donor.0.len()));
                parent.with_branch(node, &donor.0[donated])
            }
            // Subtree mutation.
            5 => parent.with_branch(node, &Tree::random(model, MAX_MUTATION_DEPTH, Method::Grow, random).0),
            // Shrink mutation.
            6 => parent.with_branch(node, &[Gene::leaf(model, random)]),
            // Insertion: the branch stays, as one operand of a new function.
            7 | 8 => {
                let function = Gene::function(model, random);
                let operand = Tree::random(model, 1 + random.below(2) as u32, Method::Full, random);
                let kept = &parent.0[parent.branch(node)];
                parent.with_branch(node, &[&[function], kept, &operand.0[..]].concat())
            }
            // Point mutation.
            _ => {
                let mut child = parent.clone();
                child.0[node] = child.0[node].mutated(model, random);
                child
            }
        };
        let is_too_deep = child.depth().is_some_and(|depth| depth > max_depth);
        children.push(if is_too_deep { parent.clone() } else { child });
    }
    children
}

/// The best of a few trees that are drawn at random.
fn tournament<'t>(ranked: &'t [Tree], random: &mut Stream) -> &'t Tree {
    let best = (0..TOURNAMENT_SIZE).map(|_| random.below(ranked.len())).min();
    &ranked[best.expect("a tournament has entrants")]
}
