//! The twin of a selective search that values positions by a network: the same search, on the simulator.

use std::sync::Arc;

use super::bitboard::SIZE;
use super::facts::Kinds;
use super::feature_extractor::{FeatureExtractor, View};
use super::hashes::Hashes;
use super::simulator::{State, random_number};
use crate::compile::SearchModel;
use crate::eval::Machine;
use crate::game::Moves;
use crate::learn::network::{Inputs, Net};
use crate::search::alphabeta::SearchGoal;
use crate::search::selective::{SearchTwin, Tree, search_tree};
use crate::search::{Budget, SearchResult};
use crate::source::Result;
use crate::value::KindId;

pub(super) struct Drop7Search<V> {
    pub kinds: Kinds,
    /// The kinds that make up a position.
    pub state_kinds: Vec<KindId>,
    pub hashes: Hashes,
    pub extractor: Arc<FeatureExtractor<V>>,
    pub net: Arc<Net>,
}

impl<V: View> SearchTwin for Drop7Search<V> {
    fn search(
        &self,
        machine: &Machine,
        model: &SearchModel,
        candidates: &[usize],
        budget: &Budget,
    ) -> Option<Result<SearchResult>> {
        let state = self.kinds.read(machine)?;
        let hand = self.kinds.hand(machine)?;
        // A copy of the game may have facts that no rule reads, and they would change the draws.
        if machine.memory.digest(&self.state_kinds) as u64 != self.hashes.position(&state, hand) {
            return None;
        }
        let mut tree = SimulatedTree {
            twin: self,
            seed: machine.look_ahead_seed,
            samples: model.samples,
            state,
            hand: Some(hand),
            inputs: Inputs::default(),
        };
        let searched = search_tree(&mut tree, model, candidates, budget.clone(), SearchGoal::Move);
        Some(searched.map(|(search_result, _)| search_result))
    }
}

struct SimulatedTree<'a, V> {
    twin: &'a Drop7Search<V>,
    /// The decision's seed.
    seed: u64,
    samples: u32,
    state: State,
    hand: Option<u8>,
    inputs: Inputs,
}

impl<V: View> Tree for SimulatedTree<'_, V> {
    /// The column of a drop, or the number that is dealt. Both count from 0.
    type Move = usize;
    type Saved = (State, Option<u8>);

    #[inline]
    fn save(&mut self) -> Self::Saved {
        (self.state, self.hand)
    }

    #[inline]
    fn restore(&mut self, saved: &Self::Saved) {
        (self.state, self.hand) = *saved;
    }

    fn list_moves(&mut self, moves: &mut Moves<usize>) -> Result<()> {
        moves.clear();
        if self.hand.is_some() {
            moves.list.extend(self.state.columns());
        } else if !self.state.is_over {
            moves.is_chance = true;
            moves.list.extend(0..SIZE);
        }
        Ok(())
    }

    #[inline]
    fn play(
        &mut self,
        &chosen: &usize,
        _: bool,
        sample: u32,
        next: Option<&mut Moves<usize>>,
    ) -> Result<bool> {
        // Most drops open no blank, so the stream is made only when a draw needs it.
        let mut stream = None;
        if let Some(hand) = self.hand.take() {
            let before = self.state;
            self.state.play(chosen, hand, || {
                let stream = stream.get_or_insert_with(|| {
                    let hashes = &self.twin.hashes;
                    let mut stream = hashes.stream(self.seed, hashes.position(&before, hand), chosen);
                    stream.stratify(sample, self.samples);
                    stream
                });
                random_number(|count| stream.below(count))
            });
        } else {
            self.hand = Some(chosen as u8 + 1);
        }
        if let Some(moves) = next {
            self.list_moves(moves)?;
        }
        Ok(stream.is_some())
    }

    fn is_searchers_turn(&self) -> bool {
        true
    }

    #[inline]
    fn value(&mut self) -> Result<f64> {
        let rounds = self.state.rounds() as f64;
        if self.state.is_over {
            return Ok(rounds);
        }
        self.twin.extractor.read(&self.state, &mut self.inputs);
        Ok(rounds + f64::from(self.twin.net.value(&self.inputs)))
    }
}
