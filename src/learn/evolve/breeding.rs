//! How one generation gives the next.

use super::Settings;
use super::tree::{Gene, Tree};
use crate::compile::EvolveModel;
use crate::eval::Stream;

const MUTATION: f64 = 0.01;
const TOURNAMENT: usize = 4;
const ELITE: usize = 2;
/// The depths that the modern operators start from, and that their mutations grow.
const SEEDLING: u32 = 4;

pub(super) fn first_generation(model: &EvolveModel, settings: &Settings, random: &mut Stream) -> Vec<Tree> {
    let tree = |number: usize| match settings.is_modern {
        true => Tree::random(
            model,
            (2 + number as u32 / 2 % SEEDLING).min(settings.depth),
            number.is_multiple_of(2),
            random,
        ),
        false => Tree::random(model, settings.depth, true, random),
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
    if settings.is_modern { modern(model, settings, &ranked, random) } else { classic(model, ranked, random) }
}

/// Each of the best fifth mates with the next in rank, and the children replace the worst fifth.
fn classic(model: &EvolveModel, mut ranked: Vec<Tree>, random: &mut Stream) -> Vec<Tree> {
    let parents = ranked.len() / 5;
    ranked.truncate(ranked.len() - parents);
    for first in 0..parents {
        let pairs = ranked[first].0.iter().zip(&ranked[(first + 1) % parents].0);
        let gene = |(&a, &b): (&Gene, &Gene)| match (random.fraction() < MUTATION, random.below(2)) {
            (true, _) => a.mutated(model, random),
            (_, 0) => a,
            _ => b,
        };
        ranked.push(Tree(pairs.map(gene).collect()));
    }
    ranked
}

/// Tournament selection, and then subtree crossover or a mutation.
fn modern(model: &EvolveModel, settings: &Settings, ranked: &[Tree], random: &mut Stream) -> Vec<Tree> {
    let parent =
        |random: &mut Stream| &ranked[(0..TOURNAMENT).map(|_| random.below(ranked.len())).min().unwrap_or(0)];
    let mut children = ranked[..ELITE].to_vec();
    while children.len() < ranked.len() {
        let stock = parent(random);
        let place = random.below(stock.0.len());
        let child = match random.below(10) {
            0..5 => {
                let donor = parent(random);
                stock.grafted(place, &donor.0[donor.branch(random.below(donor.0.len()))])
            }
            5 => stock.grafted(place, &Tree::random(model, SEEDLING, false, random).0),
            6 => stock.grafted(place, &[Gene::leaf(model, random)]),
            // The branch stays, as one operand of a new function.
            7 | 8 => {
                let function = Gene::function(model, random);
                let other = Tree::random(model, 1 + random.below(2) as u32, true, random);
                stock.grafted(place, &[&[function], &stock.0[stock.branch(place)], &other.0[..]].concat())
            }
            _ => {
                let mut child = stock.clone();
                child.0[place] = child.0[place].mutated(model, random);
                child
            }
        };
        children.push(if child.depth() <= Some(settings.depth) { child } else { stock.clone() });
    }
    children
}
