//! Compiles a tree to a circuit, which is quicker to run and shorter to write out.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::tree::{Gene, Tree};
use crate::value::id_type;

id_type! {
    /// An index into [`Circuit::nodes`].
    NodeId
}

/// One value for each of up to eight moves. Loops over these become vector instructions.
pub(crate) type Lanes = [i32; 8];

/// The functions and terminals of an `evolve` declaration, for all the moves of one position at once.
pub(crate) trait Primitives {
    fn terminal(&mut self, terminal: u8) -> Lanes;

    /// A function of one argument ignores `b`.
    fn apply(&self, function: u8, a: &Lanes, b: &Lanes) -> Lanes;
}

/// A node of a circuit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(i32),
    Terminal(u8),
    /// A function and its operands, which are earlier nodes. A function of one argument has the same one twice.
    Apply(u8, NodeId, NodeId),
}

/// What the compiler needs to know of the declared functions.
pub(super) trait ConstantFolder {
    fn is_unary(&self, function: u8) -> bool;

    /// `None` if the function reads facts, or fails.
    fn fold(&mut self, function: u8, a: i32, b: i32) -> Option<i32>;
}

/// A tree as a directed acyclic graph, in an order in which it can be run from first node to last.
///
/// Building it folds constants, drops the unused child of a function of one argument, and shares equal branches
/// by hash consing, so that each is worked out once. Every node is run for all the moves at once.
pub(crate) struct Circuit {
    pub(super) nodes: Vec<Node>,
    pub(super) root: NodeId,
    terminals: Vec<(NodeId, u8)>,
    steps: Vec<Step>,
    /// One for each node. The constants' are filled in once.
    values: Vec<Lanes>,
}

/// `result = function(a, b)`.
struct Step {
    result: NodeId,
    function: u8,
    a: NodeId,
    b: NodeId,
}

impl Circuit {
    pub(super) fn new(tree: &Tree, folder: &mut impl ConstantFolder) -> Self {
        let mut nodes = IndexSet::<Node, FxBuildHasher>::default();
        let root = add_branch(tree, &mut 0, folder, &mut nodes);
        let mut terminals = Vec::new();
        let mut steps = Vec::new();
        let mut values = vec![Lanes::default(); nodes.len()];
        for (index, &node) in nodes.iter().enumerate() {
            let result = NodeId::new(index);
            match node {
                Node::Constant(constant) => values[index].fill(constant),
                Node::Terminal(terminal) => terminals.push((result, terminal)),
                Node::Apply(function, a, b) => steps.push(Step { result, function, a, b }),
            }
        }
        Self { nodes: nodes.into_iter().collect(), root, terminals, steps, values }
    }

    #[inline]
    pub fn run(&mut self, primitives: &mut impl Primitives) -> Lanes {
        for &(result, terminal) in &self.terminals {
            self.values[result.index()] = primitives.terminal(terminal);
        }
        for &Step { result, function, a, b } in &self.steps {
            self.values[result.index()] =
                primitives.apply(function, &self.values[a.index()], &self.values[b.index()]);
        }
        self.values[self.root.index()]
    }
}

/// Adds the branch whose first gene is at `next`, and leaves `next` just after its last gene.
fn add_branch(
    tree: &Tree,
    next: &mut usize,
    folder: &mut impl ConstantFolder,
    nodes: &mut IndexSet<Node, FxBuildHasher>,
) -> NodeId {
    let gene = tree.0[*next];
    *next += 1;
    let node = match gene {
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
            let folded = match (nodes[a.index()], nodes[b.index()]) {
                (Node::Constant(a), Node::Constant(b)) => folder.fold(function, a, b),
                _ => None,
            };
            folded.map_or(Node::Apply(function, a, b), Node::Constant)
        }
    };
    let (index, _) = nodes.insert_full(node);
    NodeId::new(index)
}
