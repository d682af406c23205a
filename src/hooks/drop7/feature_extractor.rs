//! A network's inputs, from a bitboard.

use std::ops::RangeInclusive;

use super::bitboard::Board;
use super::simulator::{ROUND, State};
use crate::compile::{Model, NetworkModel};
use crate::learn::network::Inputs;

/// Adds the active inputs of one query, in the order of its matches. The `u32` is the index of the query's first input.
pub(super) type Feature<V> = fn(&V, u32, &mut Vec<u32>);

/// A board, unpacked for the features of one rule file.
pub(super) trait View: Sized + 'static {
    /// Each with the name of its query.
    const FEATURES: &[(&str, Feature<Self>)];

    /// `drop` is how many drops of the round have been made.
    fn new(board: &Board, drop: u8) -> Self;
}

/// Gives the inputs that a `network` declaration's queries would. Each query has a block of inputs, and each of its
/// matches switches one on: the one whose offset in the block is the match's values, read as a mixed-radix number.
pub(super) struct FeatureExtractor<V> {
    /// The features that the declaration lists, each with the index of its first input.
    blocks: Vec<(Feature<V>, u32)>,
    has_outputs: bool,
}

impl<V: View> FeatureExtractor<V> {
    pub fn new(model: &Model, network: &NetworkModel) -> Option<Self> {
        let mut blocks = Vec::new();
        let mut start = 0;
        for feature in &network.features {
            let &(_, extract) = V::FEATURES.iter().find(|(name, _)| *name == feature.name)?;
            blocks.push((extract, start));
            start += feature.size() as u32;
        }
        if let Some((function, _)) = network.output
            && model.functions[function.index()].name != "drop_of_round"
        {
            return None;
        }
        Some(Self { blocks, has_outputs: network.output.is_some() })
    }

    #[inline]
    pub fn read(&self, state: &State, inputs: &mut Inputs) {
        let drop = (state.drops % ROUND) as u8;
        let board = V::new(&state.board, drop);
        inputs.active.clear();
        for (feature, start) in &self.blocks {
            feature(&board, *start, &mut inputs.active);
        }
        inputs.output = if self.has_outputs { drop.into() } else { 0 };
    }
}

/// One digit of a mixed-radix number.
pub(super) struct Digit {
    value: u8,
    radix: u8,
}

/// A value of a query's parameter that has this range.
#[inline]
pub(super) fn digit(value: u8, range: RangeInclusive<u8>) -> Digit {
    Digit { value: value.wrapping_sub(*range.start()), radix: range.end() - range.start() + 1 }
}

/// The last digit changes fastest.
#[inline]
pub(super) fn mixed_radix<const N: usize>(digits: [Digit; N]) -> u32 {
    let mut number = 0;
    for digit in digits {
        number = number * u32::from(digit.radix) + u32::from(digit.value);
    }
    number
}

/// The rules' `sort_at`, for a cell with this face.
#[inline]
pub(super) fn sort(face: u8) -> Digit {
    const SORTS: [u8; 16] = [0, 1, 1, 1, 1, 1, 1, 1, 2, 3, 0, 0, 0, 0, 0, 0];
    digit(SORTS[usize::from(face & 15)], 0..=3)
}
