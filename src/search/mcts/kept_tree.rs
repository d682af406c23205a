//! A tree that lasts until the player's next move.

use std::sync::Arc;

use super::tree::{NodeId, ROOT, Tree};
use crate::game::{GameState, Moves};
use crate::search::key_map::KeyMap;
use crate::source::Result;

/// At most this many positions are noted as places where the next search may start.
const MAX_STARTS: usize = 2_048;
/// They lie at most this many moves below the root.
const MAX_PLIES: usize = 8;

/// A finished search's tree, and the nodes at which the player may be to move next.
///
/// The next search may run on other code, where keys differ. So those nodes are named by their digests, and the
/// rest are reached only by edges. An edge that involves chance leads to no fixed node, so nothing below it is kept.
#[derive(Clone)]
pub(crate) struct KeptTree {
    pub(super) tree: Arc<Tree>,
    starts: Arc<KeyMap<NodeId>>,
}

impl KeptTree {
    /// `state` is at the root, and is left there. `chosen` is the index of the move that is to be played.
    pub(super) fn new<S: GameState>(mut tree: Tree, state: &mut S, chosen: usize) -> Result<Self> {
        tree.forget_keys();
        let mut walk = Walk { tree: &tree, seat: state.turn(), chosen, state, starts: KeyMap::default() };
        walk.note_below(ROOT, 0)?;
        let starts = Arc::new(walk.starts);
        Ok(Self { tree: Arc::new(tree), starts })
    }

    pub(super) fn find(&self, digest: u128) -> Option<NodeId> {
        self.starts.get(&digest).copied()
    }
}

/// A depth-first walk from the chosen move to the searcher's next turns.
struct Walk<'a, S: GameState> {
    tree: &'a Tree,
    state: &'a mut S,
    seat: usize,
    chosen: usize,
    starts: KeyMap<NodeId>,
}

impl<S: GameState> Walk<'_, S> {
    fn note_below(&mut self, node: NodeId, ply: usize) -> Result<()> {
        let mut moves = Moves::default();
        self.state.list_moves(&mut moves)?;
        let here = self.state.save();
        for edge in &self.tree.edges[self.tree.edges_of(node)] {
            let index = edge.move_index as usize;
            let is_possible = ply > 0 || index == self.chosen;
            let has_subtree = edge.target != ROOT && !self.tree.edges_of(edge.target).is_empty();
            if !is_possible || !has_subtree || self.starts.len() == MAX_STARTS {
                continue;
            }
            self.state.play(&moves.list[index], None)?;
            let is_new = self.starts.insert(self.state.digest(), edge.target).is_none();
            if is_new && self.state.turn() != self.seat && ply + 1 < MAX_PLIES {
                self.note_below(edge.target, ply + 1)?;
            }
            self.state.restore(&here);
        }
        self.state.release(here);
        Ok(())
    }
}
