//! What `evolve` and `network` declare: all that a learner may use.

use crate::eval::FunctionId;
use crate::source::Span;
use crate::value::{Type, Word};

/// Hidden units are summed in blocks of this many.
pub(crate) const UNIT_BLOCK: usize = 16;

/// The primitives and settings for genetic programming.
#[derive(Clone)]
pub(crate) struct EvolveModel {
    /// The name of the function that is evolved.
    #[cfg(feature = "cli")]
    pub name: String,
    /// The inner nodes of a tree. Each takes one int or two.
    pub functions: Vec<FunctionId>,
    /// The leaves of a tree. Each takes the move, or nothing.
    pub terminals: Vec<FunctionId>,
    pub constants: Option<(i32, i32)>,
    /// In column mode, the moves among which a tree's result picks.
    pub columns: Vec<Word>,
    /// Whether `operators` is `modern`, and not `classic`.
    pub is_modern: bool,
    pub depth: Option<u32>,
    pub population: Option<usize>,
    pub size_penalty: f64,
}

/// The inputs, shape and settings of a value network.
#[derive(Clone)]
pub(crate) struct NetworkModel {
    /// The function that gives the network's value.
    pub function: FunctionId,
    pub features: Vec<Feature>,
    /// The function that picks which output is read, and its type.
    pub output: Option<(FunctionId, Type)>,
    pub hidden: usize,
    /// How much of a target of training comes from what followed in the game, and not from the next position's value.
    pub lambda: f32,
    /// How deep the policy that `train` writes is to search.
    pub depth: u32,
    /// How many samples of a move's random draws training, and the trained policy, average over.
    pub samples: u32,
    /// The `within` of the trained policy's search. With one, that search is selective.
    pub within: Option<f64>,
    pub weights: Option<(String, Span)>,
}

/// A query that is a block of inputs: one input for each combination of its parameters' values.
#[derive(Clone)]
pub(crate) struct Feature {
    pub name: String,
    pub types: Vec<Type>,
    /// A function that lists the parameters' values for each match of the query.
    pub matches: FunctionId,
}

impl Feature {
    pub fn size(&self) -> usize {
        self.types.iter().filter_map(Type::size).fold(1, usize::saturating_mul)
    }
}

impl NetworkModel {
    pub fn inputs(&self) -> usize {
        self.features.iter().map(Feature::size).fold(0, usize::saturating_add)
    }

    pub fn outputs(&self) -> usize {
        self.output.as_ref().and_then(|(_, ty)| ty.size()).unwrap_or(1)
    }
}
