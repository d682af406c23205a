//! A tree, compiled: constants folded, dead branches dropped, and each distinct branch worked out once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::tree::{Gene, Tree};

/// One value for each of up to eight moves. Loops over these become vector instructions.
pub(crate) type Lanes = [i32; 8];

/// The primitives of a lesson, for all the moves of one position at once.
pub(crate) trait Primitives {
    fn terminal(&mut self, terminal: u8) -> Lanes;

    /// A function of one argument ignores `b`.
    fn apply(&self, function: u8, a: &Lanes, b: &Lanes) -> Lanes;
}

/// Its operands are the places of earlier nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(i32),
    Terminal(u8),
    Apply(u8, u32, u32),
}

/// What the compiler needs to know of a lesson's functions.
pub(super) trait Folder {
    fn is_unary(&self, function: u8) -> bool;

    /// `None` if the function reads facts, or fails.
    fn fold(&mut self, function: u8, a: i32, b: i32) -> Option<i32>;
}

pub(crate) struct Circuit {
    pub(super) nodes: Vec<Node>,
    pub(super) root: u32,
    terminals: Vec<(u32, u8)>,
    /// Each is a node's place, its function and its operands.
    steps: Vec<(u32, u8, u32, u32)>,
    /// One for each node. The constants' are filled in once.
    values: Vec<Lanes>,
}

impl Circuit {
    pub(super) fn new(tree: &Tree, folder: &mut impl Folder) -> Self {
        let mut nodes = IndexSet::<Node, FxBuildHasher>::default();
        let root = add_branch(tree, &mut 0, folder, &mut nodes);
        let mut terminals = Vec::new();
        let mut steps = Vec::new();
        let mut values = vec![Lanes::default(); nodes.len()];
        for (&node, place) in nodes.iter().zip(0..) {
            match node {
                Node::Constant(constant) => values[place as usize].fill(constant),
                Node::Terminal(terminal) => terminals.push((place, terminal)),
                Node::Apply(function, a, b) => steps.push((place, function, a, b)),
            }
        }
        Self { nodes: nodes.into_iter().collect(), root, terminals, steps, values }
    }

    #[inline]
    pub fn run(&mut self, primitives: &mut impl Primitives) -> Lanes {
        for &(place, terminal) in &self.terminals {
            self.values[place as usize] = primitives.terminal(terminal);
        }
        for &(place, function, a, b) in &self.steps {
            self.values[place as usize] =
                primitives.apply(function, &self.values[a as usize], &self.values[b as usize]);
        }
        self.values[self.root as usize]
    }
}

/// `next` is the branch's first gene, and is left after its last.
fn add_branch(
    tree: &Tree,
    next: &mut usize,
    folder: &mut impl Folder,
    nodes: &mut IndexSet<Node, FxBuildHasher>,
) -> u32 {
    *next += 1;
    let node = match tree.0[*next - 1] {
        Gene::Constant(constant) => Node::Constant(constant),
        Gene::Terminal(terminal) => Node::Terminal(terminal),
        Gene::Function(function) => {
            let a = add_branch(tree, next, folder, nodes);
            let b = if folder.is_unary(function) {
                *next = tree.branch(*next).end;
                a
            } else {
                add_branch(tree, next, folder, nodes)
            };
            let folded = match (nodes[a as usize], nodes[b as usize]) {
                (Node::Constant(a), Node::Constant(b)) => folder.fold(function, a, b),
                _ => None,
            };
            folded.map_or(Node::Apply(function, a, b), Node::Constant)
        }
    };
    nodes.insert_full(node).0 as u32
}
