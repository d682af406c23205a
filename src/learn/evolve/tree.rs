//! A program: an expression tree over 32-bit ints.

use std::num::ParseIntError;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::compile::EvolveModel;
use crate::eval::Stream;

/// A node of a tree. A function or a terminal is named by its index in the `evolve` declaration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gene {
    /// A function has two children whatever its arity, so that any function can replace any other.
    Function(u8),
    Terminal(u8),
    Constant(i32),
}

/// The genes in prefix order. In full trees of one depth, the same index is the same node of the tree.
///
/// It is stored as a string such as `f0 t1 7`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Tree(pub Vec<Gene>);

impl Gene {
    pub fn function(model: &EvolveModel, random: &mut Stream) -> Self {
        Self::Function(random.below(model.functions.len()) as u8)
    }

    /// A constant counts as one more sort of terminal.
    pub fn leaf(model: &EvolveModel, random: &mut Stream) -> Self {
        let drawn = random.below(model.terminals.len() + usize::from(model.constants.is_some()));
        if drawn == model.terminals.len()
            && let Some((low, high)) = model.constants
        {
            let offset = random.below(high.abs_diff(low) as usize + 1);
            return Self::Constant(low.wrapping_add(offset as i32));
        }
        Self::Terminal(drawn as u8)
    }

    /// A point mutation: a random function for a function, and a random leaf for a leaf.
    pub fn mutated(self, model: &EvolveModel, random: &mut Stream) -> Self {
        if matches!(self, Self::Function(_)) {
            Self::function(model, random)
        } else {
            Self::leaf(model, random)
        }
    }
}

/// Koza's two methods of making a random tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Every leaf is at the full depth.
    Full,
    /// Any node below the root may be a leaf.
    Grow,
}

impl Tree {
    pub fn random(model: &EvolveModel, depth: u32, method: Method, random: &mut Stream) -> Self {
        let mut genes = Vec::new();
        // For each branch that is still to be made, how many levels it may have.
        let mut pending = vec![depth];
        while let Some(levels) = pending.pop() {
            let may_end_early = method == Method::Grow && !genes.is_empty();
            if levels == 1 || (may_end_early && random.below(3) == 0) {
                genes.push(Gene::leaf(model, random));
            } else {
                genes.push(Gene::function(model, random));
                pending.extend([levels - 1; 2]);
            }
        }
        Self(genes)
    }

    /// The genes of the branch that starts at `start`.
    pub fn branch(&self, start: usize) -> Range<usize> {
        let mut end = start;
        let mut missing = 1;
        while missing > 0 {
            missing += if matches!(self.0[end], Gene::Function(_)) { 1 } else { -1 };
            end += 1;
        }
        start..end
    }

    /// `None` if the genes are not one whole tree.
    pub fn depth(&self) -> Option<u32> {
        let mut depths = Vec::new();
        for gene in self.0.iter().rev() {
            let below =
                if matches!(gene, Gene::Function(_)) { u32::max(depths.pop()?, depths.pop()?) } else { 0 };
            depths.push(below + 1);
        }
        match depths[..] {
            [depth] => Some(depth),
            _ => None,
        }
    }

    /// A copy in which `branch` replaces the branch that starts at `start`.
    pub fn with_branch(&self, start: usize, branch: &[Gene]) -> Self {
        let old = self.branch(start);
        Self([&self.0[..old.start], branch, &self.0[old.end..]].concat())
    }
}

impl From<Tree> for String {
    fn from(tree: Tree) -> Self {
        let word = |gene: &Gene| match gene {
            Gene::Function(function) => format!("f{function}"),
            Gene::Terminal(terminal) => format!("t{terminal}"),
            Gene::Constant(constant) => constant.to_string(),
        };
        tree.0.iter().map(word).collect::<Vec<_>>().join(" ")
    }
}

/// It reads the genes, and does not check that they make one whole tree.
impl TryFrom<String> for Tree {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let gene = |word: &str| match word.split_at_checked(1) {
            Some(("f", index)) => index.parse().map(Gene::Function),
            Some(("t", index)) => index.parse().map(Gene::Terminal),
            _ => word.parse().map(Gene::Constant),
        };
        Ok(Self(text.split(' ').map(gene).collect::<Result<_, _>>()?))
    }
}
