//! A program: an expression tree over 32-bit ints.

use std::ops::Range;

use crate::compile::EvolveModel;
use crate::eval::Stream;

/// Primitives are named by their places in the declaration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gene {
    /// It has two children, whatever its arity, so that any gene can take any other's place.
    Function(u8),
    Terminal(u8),
    Constant(i32),
}

/// The genes in prefix order. In full trees of one depth, equal places in this list are equal places in the tree.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Tree(pub Vec<Gene>);

impl Gene {
    pub fn function(model: &EvolveModel, random: &mut Stream) -> Self {
        Self::Function(random.below(model.functions.len()) as u8)
    }

    /// A constant counts as one more sort of terminal.
    pub fn leaf(model: &EvolveModel, random: &mut Stream) -> Self {
        match (random.below(model.terminals.len() + usize::from(model.constants.is_some())), model.constants)
        {
            (drawn, Some((low, high))) if drawn == model.terminals.len() => {
                Self::Constant(low.wrapping_add(random.below(high.abs_diff(low) as usize + 1) as i32))
            }
            (drawn, _) => Self::Terminal(drawn as u8),
        }
    }

    /// Another that could stand in its place.
    pub fn mutated(self, model: &EvolveModel, random: &mut Stream) -> Self {
        if matches!(self, Self::Function(_)) {
            Self::function(model, random)
        } else {
            Self::leaf(model, random)
        }
    }
}

impl Tree {
    /// Unless it is full, a branch may end early.
    pub fn random(model: &EvolveModel, depth: u32, is_full: bool, random: &mut Stream) -> Self {
        let mut genes = Vec::new();
        let mut open = vec![depth];
        while let Some(left) = open.pop() {
            if left == 1 || !is_full && !genes.is_empty() && random.below(3) == 0 {
                genes.push(Gene::leaf(model, random));
            } else {
                genes.push(Gene::function(model, random));
                open.extend([left - 1; 2]);
            }
        }
        Self(genes)
    }

    /// The genes of the branch that starts at `start`.
    pub fn branch(&self, start: usize) -> Range<usize> {
        let mut open = 1;
        let is_last = |gene: &Gene| {
            open += if matches!(gene, Gene::Function(_)) { 1 } else { -1 };
            open == 0
        };
        start..start + 1 + self.0[start..].iter().position(is_last).expect("a tree is whole")
    }

    /// `None` if the genes are not one whole tree.
    pub fn depth(&self) -> Option<u32> {
        let mut depths = Vec::new();
        for gene in self.0.iter().rev() {
            let below =
                if matches!(gene, Gene::Function(_)) { u32::max(depths.pop()?, depths.pop()?) } else { 0 };
            depths.push(below + 1);
        }
        depths.pop().filter(|_| depths.is_empty())
    }

    pub fn grafted(&self, place: usize, scion: &[Gene]) -> Self {
        let cut = self.branch(place);
        Self([&self.0[..cut.start], scion, &self.0[cut.end..]].concat())
    }
}
