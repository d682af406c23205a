//! A balanced search tree of small numbers, in an order that the caller gives.
//!
//! It is not `BTreeSet`, because values are compared through the heap, which `Ord` cannot be given.

use std::cmp::Ordering;

use crate::value::mix;

/// The empty tree.
pub(crate) const NO_NODE: u32 = u32::MAX;

/// What the nodes stand for.
pub(crate) trait Nodes {
    /// A total order, in which no two nodes are equal.
    fn compare(&self, a: u32, b: u32) -> Ordering;

    /// Called, from the leaves upward, for each node whose subtree has changed.
    fn summarise(&mut self, _node: u32, _children: [u32; 2]) {}
}

/// A forest of treaps. A treap is a binary search tree that is also a heap by a hash of each node, which
/// keeps its depth near the logarithm of its size. A tree is named by its root, and a node is in one at most.
#[derive(Clone, Default)]
pub(crate) struct Treaps {
    children: Vec<[u32; 2]>,
}

impl Treaps {
    /// The lesser child, then the greater.
    #[inline]
    pub fn children(&self, node: u32) -> [u32; 2] {
        self.children[node as usize]
    }

    /// The least node of a tree that is not empty.
    pub fn first(&self, root: u32) -> u32 {
        let mut node = root;
        while self.children(node)[0] != NO_NODE {
            node = self.children(node)[0];
        }
        node
    }

    /// Returns the new root.
    pub fn insert(&mut self, root: u32, node: u32, nodes: &mut impl Nodes) -> u32 {
        if root == NO_NODE {
            if self.children.len() <= node as usize {
                self.children.resize(node as usize + 1, [NO_NODE; 2]);
            }
            self.children[node as usize] = [NO_NODE; 2];
            nodes.summarise(node, [NO_NODE; 2]);
            return node;
        }
        let side = usize::from(nodes.compare(node, root).is_gt());
        let child = self.insert(self.children(root)[side], node, nodes);
        if priority(child) <= priority(root) {
            self.attach(root, side, child, nodes);
            return root;
        }
        // A rotation, which puts the child on top.
        self.attach(root, side, self.children(child)[1 - side], nodes);
        self.attach(child, 1 - side, root, nodes);
        child
    }

    /// Returns the new root. The node must be in the tree.
    pub fn remove(&mut self, root: u32, node: u32, nodes: &mut impl Nodes) -> u32 {
        if root == node {
            let [lesser, greater] = self.children(root);
            return self.join(lesser, greater, nodes);
        }
        let side = usize::from(nodes.compare(node, root).is_gt());
        let child = self.remove(self.children(root)[side], node, nodes);
        self.attach(root, side, child, nodes);
        root
    }

    fn join(&mut self, lesser: u32, greater: u32, nodes: &mut impl Nodes) -> u32 {
        if lesser == NO_NODE {
            return greater;
        }
        if greater == NO_NODE {
            return lesser;
        }
        if priority(lesser) > priority(greater) {
            let child = self.join(self.children(lesser)[1], greater, nodes);
            self.attach(lesser, 1, child, nodes);
            lesser
        } else {
            let child = self.join(lesser, self.children(greater)[0], nodes);
            self.attach(greater, 0, child, nodes);
            greater
        }
    }

    #[inline]
    fn attach(&mut self, parent: u32, side: usize, child: u32, nodes: &mut impl Nodes) {
        self.children[parent as usize][side] = child;
        nodes.summarise(parent, self.children(parent));
    }
}

#[inline]
fn priority(node: u32) -> u64 {
    mix(0, u64::from(node))
}
