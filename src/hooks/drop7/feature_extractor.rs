//! The features of `rules/drop7/learn/train.rules`, from a bitboard.

use std::ops::RangeInclusive;

use super::bitboard::{Board, SIZE, SOLID, cells};
use super::simulator::{ROUND, State};
use crate::compile::{Model, NetworkModel};
use crate::learn::network::Inputs;

/// Adds the active inputs of one query, in the order of its matches. The `u32` is the index of the query's first input.
type Feature = fn(&BoardView, u32, &mut Vec<u32>);

const FEATURES: [(&str, Feature); 7] = [
    ("placed", placed),
    ("standing", standing),
    ("stretch", stretch),
    ("surrounded", surrounded),
    ("stacked", stacked),
    ("side_by_side", side_by_side),
    ("skyline", skyline),
];

/// Gives the inputs that a `network` declaration's queries would. Each query has a block of inputs, and each of its
/// matches switches one on: the one whose offset in the block is the match's values, read as a mixed-radix number.
#[derive(Clone)]
pub(super) struct FeatureExtractor {
    /// The features that the declaration lists, each with the index of its first input.
    blocks: Vec<(Feature, u32)>,
    has_outputs: bool,
}

impl FeatureExtractor {
    pub fn new(model: &Model, network: &NetworkModel) -> Option<Self> {
        let mut blocks = Vec::new();
        let mut start = 0;
        for feature in &network.features {
            let &(_, extract) = FEATURES.iter().find(|(name, _)| *name == feature.name)?;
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
        let board = BoardView::new(&state.board, (state.drops % ROUND) as u8);
        inputs.active.clear();
        for (feature, start) in &self.blocks {
            feature(&board, *start, &mut inputs.active);
        }
        inputs.output = if self.has_outputs { board.drop.into() } else { 0 };
    }
}

/// A board unpacked into arrays. Rows and columns count from 1, as in the rules, inside a border of empty cells.
/// Rows are 16 wide so that `& 15` can spare the bounds checks.
struct BoardView {
    faces: [[u8; 16]; SIZE + 2],
    heights: [u8; 16],
    /// Row by row, as the rules match them.
    discs: [Disc; SIZE * SIZE],
    /// How many of `discs` are in use.
    count: usize,
    /// How many drops of the round have been made.
    drop: u8,
}

#[derive(Clone, Copy, Default)]
struct Disc {
    row: u8,
    column: u8,
    face: u8,
    /// The columns at the ends of its run.
    first: u8,
    last: u8,
}

impl Disc {
    #[inline]
    fn run_length(&self) -> u8 {
        self.last - self.first + 1
    }
}

impl BoardView {
    #[inline]
    fn new(bitboard: &Board, drop: u8) -> Self {
        let mut board = Self {
            faces: [[0; 16]; SIZE + 2],
            heights: [0; 16],
            discs: [Disc::default(); SIZE * SIZE],
            count: 0,
            drop,
        };
        // For each row, a bit for each column that has a disc there.
        let mut rows = [0_u32; SIZE + 1];
        for (row, column) in cells(bitboard.occupied()) {
            board.faces[row + 1][column + 1] = bitboard.face(row, column);
            board.heights[column + 1] = row as u8 + 1;
            rows[row] |= 2 << column;
        }
        for (mut filled, row) in rows.into_iter().zip(1..) {
            while filled != 0 {
                let first = filled.trailing_zeros() as u8;
                let last = first + (filled >> first).trailing_ones() as u8 - 1;
                for column in first..last + 1 {
                    board.discs[board.count] =
                        Disc { row, column, face: board.face(row, column), first, last };
                    board.count += 1;
                }
                filled &= !0 << (last + 1);
            }
        }
        board
    }

    #[inline]
    fn face(&self, row: u8, column: u8) -> u8 {
        self.faces[usize::from(row)][usize::from(column & 15)]
    }

    #[inline]
    fn height(&self, column: u8) -> u8 {
        self.heights[usize::from(column & 15)]
    }

    /// Below, above, left and right.
    #[inline]
    fn neighbours(&self, &Disc { row, column, .. }: &Disc) -> [u8; 4] {
        [
            self.face(row - 1, column),
            self.face(row + 1, column),
            self.face(row, column - 1),
            self.face(row, column + 1),
        ]
    }

    /// Adds the input of each disc that matches. Writing every input and counting only those saves a branch.
    #[inline]
    fn add_for_discs(&self, start: u32, active: &mut Vec<u32>, input: impl Fn(&Disc) -> DiscInput) {
        let mut found = [0; 64];
        let mut count = 0;
        for disc in &self.discs[..self.count] {
            let DiscInput { is_match, offset } = input(disc);
            found[count & 63] = start.wrapping_add(offset);
            count += usize::from(is_match);
        }
        active.extend_from_slice(&found[..count]);
    }
}

/// What a query makes of one disc. The offset means nothing unless the disc matches.
struct DiscInput {
    is_match: bool,
    offset: u32,
}

/// One digit of a mixed-radix number.
struct Digit {
    value: u8,
    radix: u8,
}

/// A value of a query's parameter that has this range.
#[inline]
fn digit(value: u8, range: RangeInclusive<u8>) -> Digit {
    Digit { value: value.wrapping_sub(*range.start()), radix: range.end() - range.start() + 1 }
}

/// The last digit changes fastest.
#[inline]
fn mixed_radix<const N: usize>(digits: [Digit; N]) -> u32 {
    let mut number = 0;
    for digit in digits {
        number = number * u32::from(digit.radix) + u32::from(digit.value);
    }
    number
}

fn placed(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    board.add_for_discs(start, active, |disc| {
        let offset =
            mixed_radix([digit(disc.row, 1..=7), digit(disc.column, 1..=7), digit(disc.face, 1..=9)]);
        DiscInput { is_match: true, offset }
    });
}

fn standing(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    board.add_for_discs(start, active, |disc| {
        // Only a blank's face has the bit of `SOLID`.
        let [below, above, left, right] = board.neighbours(disc);
        let touches_blank = (below | above | left | right) / SOLID;
        let offset = mixed_radix([
            digit(disc.face, 1..=7),
            digit(disc.row, 1..=7),
            digit(board.height(disc.column), 1..=7),
            digit(disc.run_length(), 1..=7),
            digit(touches_blank, 0..=1),
        ]);
        DiscInput { is_match: disc.face < SOLID, offset }
    });
}

fn stretch(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    board.add_for_discs(start, active, |disc| {
        let drops_to_reach =
            |column: u8| (disc.row - board.height(column)).min(3) * u8::from((1..=7).contains(&column));
        let offset = mixed_radix([
            digit(disc.face, 1..=7),
            digit(disc.first, 1..=7),
            digit(disc.last, 1..=7),
            digit(drops_to_reach(disc.first - 1), 0..=3),
            digit(drops_to_reach(disc.last + 1), 0..=3),
        ]);
        DiscInput { is_match: disc.face < SOLID, offset }
    });
}

fn surrounded(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    /// The rules' `sort_at`, for each face.
    const SORTS: [u8; 16] = [0, 1, 1, 1, 1, 1, 1, 1, 2, 3, 0, 0, 0, 0, 0, 0];
    let sort = |face: u8| digit(SORTS[usize::from(face & 15)], 0..=3);
    board.add_for_discs(start, active, |disc| {
        let [below, above, left, right] = board.neighbours(disc);
        let offset =
            mixed_radix([digit(disc.face, 1..=9), sort(below), sort(above), sort(left), sort(right)]);
        DiscInput { is_match: true, offset }
    });
}

fn stacked(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    board.add_for_discs(start, active, |disc| {
        let upper = board.face(disc.row + 1, disc.column);
        let offset = mixed_radix([
            digit(disc.face, 1..=9),
            digit(upper, 1..=9),
            digit(disc.row, 1..=6),
            digit(board.height(disc.column), 2..=7),
        ]);
        DiscInput { is_match: upper != 0, offset }
    });
}

fn side_by_side(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    board.add_for_discs(start, active, |disc| {
        let right = board.face(disc.row, disc.column + 1);
        let offset =
            mixed_radix([digit(disc.face, 1..=9), digit(right, 1..=9), digit(disc.run_length(), 2..=7)]);
        DiscInput { is_match: right != 0, offset }
    });
}

fn skyline(board: &BoardView, start: u32, active: &mut Vec<u32>) {
    let offset = |heights: &[u8]| {
        mixed_radix([
            digit(heights[0], 0..=7),
            digit(heights[1], 0..=7),
            digit(heights[2], 0..=7),
            digit(board.drop, 0..=4),
        ])
    };
    active.extend(board.heights[1..=SIZE].windows(3).map(|heights| start + offset(heights)));
}
