//! The features of `rules/drop7/learn/train.rules`, from a bitboard.

use super::bitboard::{Board, SIZE, cells};
use super::simulator::{ROUND, State};
use crate::compile::{Model, NetworkModel};
use crate::learn::network::Inputs;

const SOLID: u8 = 8;

/// Adds a block's inputs, in the order of its query's matches. It is given where the block starts.
type Feature = fn(&Survey, u32, &mut Vec<u32>);

const FEATURES: [(&str, Feature); 7] = [
    ("placed", placed),
    ("standing", standing),
    ("stretch", stretch),
    ("surrounded", surrounded),
    ("stacked", stacked),
    ("side_by_side", side_by_side),
    ("skyline", skyline),
];

/// The features that a declaration lists, each with where its block starts.
#[derive(Clone)]
pub(super) struct Sight {
    blocks: Vec<(Feature, u32)>,
    has_outputs: bool,
}

impl Sight {
    pub fn new(model: &Model, network: &NetworkModel) -> Option<Self> {
        let mut blocks = Vec::new();
        let mut start = 0;
        for feature in &network.features {
            blocks.push((FEATURES.iter().find(|(name, _)| *name == feature.name)?.1, start));
            start += feature.size() as u32;
        }
        let is_known = network
            .output
            .iter()
            .all(|&(function, _)| model.functions[function.index()].name == "drop_of_round");
        is_known.then_some(Self { blocks, has_outputs: network.output.is_some() })
    }

    #[inline]
    pub fn read(&self, state: &State, inputs: &mut Inputs) {
        let survey = Survey::new(&state.board, (state.drops % ROUND) as u8);
        inputs.active.clear();
        self.blocks.iter().for_each(|(feature, start)| feature(&survey, *start, &mut inputs.active));
        inputs.output = if self.has_outputs { survey.drop.into() } else { 0 };
    }
}

/// Rows and columns count from 1, as in the rules, inside a border of empty cells.
struct Survey {
    faces: [[u8; 16]; SIZE + 2],
    heights: [u8; 16],
    /// Row by row, as the rules match them.
    discs: [Disc; SIZE * SIZE],
    count: usize,
    drop: u8,
}

#[derive(Clone, Copy, Default)]
struct Disc {
    row: u8,
    column: u8,
    face: u8,
    /// The ends of its run.
    first: u8,
    last: u8,
}

impl Survey {
    #[inline]
    fn new(board: &Board, drop: u8) -> Self {
        let mut survey = Self {
            faces: [[0; 16]; SIZE + 2],
            heights: [0; 16],
            discs: [Disc::default(); SIZE * SIZE],
            count: 0,
            drop,
        };
        let mut rows = [0_u32; SIZE + 1];
        for (row, column) in cells(board.occupied()) {
            survey.faces[row + 1][column + 1] = board.face(row, column);
            survey.heights[column + 1] = row as u8 + 1;
            rows[row] |= 2 << column;
        }
        for (mut filled, row) in rows.into_iter().zip(1..) {
            while filled != 0 {
                let first = filled.trailing_zeros() as u8;
                let last = first + (filled >> first).trailing_ones() as u8 - 1;
                for column in first..last + 1 {
                    survey.discs[survey.count] =
                        Disc { row, column, face: survey.face(row, column), first, last };
                    survey.count += 1;
                }
                filled &= !0 << (last + 1);
            }
        }
        survey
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

    /// Adds the input that each disc gives, if it is to count. Writing first and counting after saves a branch.
    #[inline]
    fn each_disc(&self, start: u32, active: &mut Vec<u32>, input: impl Fn(&Disc) -> (bool, u32)) {
        let mut found = [0; 64];
        let mut count = 0;
        for disc in &self.discs[..self.count] {
            let (counts, place) = input(disc);
            found[count & 63] = start.wrapping_add(place);
            count += usize::from(counts);
        }
        active.extend_from_slice(&found[..count]);
    }
}

/// Each digit comes with its lowest value and how many it can have.
#[inline]
fn number<const N: usize>(digits: [(u8, u8, u8); N]) -> u32 {
    digits
        .into_iter()
        .fold(0, |place, (digit, low, size)| place * u32::from(size) + u32::from(digit.wrapping_sub(low)))
}

fn placed(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    survey.each_disc(start, active, |disc| {
        (true, number([(disc.row, 1, 7), (disc.column, 1, 7), (disc.face, 1, 9)]))
    });
}

fn standing(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    survey.each_disc(start, active, |disc| {
        let height = survey.height(disc.column);
        let touches = survey.neighbours(disc).into_iter().fold(0, |all, face| all | face) / SOLID;
        let digits = [
            (disc.face, 1, 7),
            (disc.row, 1, 7),
            (height, 1, 7),
            (disc.last - disc.first, 0, 7),
            (touches, 0, 2),
        ];
        (disc.face < SOLID, number(digits))
    });
}

fn stretch(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    survey.each_disc(start, active, |disc| {
        let drops =
            |column: u8| (disc.row - survey.height(column)).min(3) * u8::from((1..=7).contains(&column));
        let digits = [
            (disc.face, 1, 7),
            (disc.first, 1, 7),
            (disc.last, 1, 7),
            (drops(disc.first - 1), 0, 4),
            (drops(disc.last + 1), 0, 4),
        ];
        (disc.face < SOLID, number(digits))
    });
}

fn surrounded(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    const SORTS: [u8; 16] = [0, 1, 1, 1, 1, 1, 1, 1, 2, 3, 0, 0, 0, 0, 0, 0];
    survey.each_disc(start, active, |disc| {
        let [below, above, left, right] =
            survey.neighbours(disc).map(|face| (SORTS[usize::from(face & 15)], 0, 4));
        (true, number([(disc.face, 1, 9), below, above, left, right]))
    });
}

fn stacked(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    survey.each_disc(start, active, |disc| {
        let upper = survey.face(disc.row + 1, disc.column);
        (
            upper != 0,
            number([(disc.face, 1, 9), (upper, 1, 9), (disc.row, 1, 6), (survey.height(disc.column), 2, 6)]),
        )
    });
}

fn side_by_side(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    survey.each_disc(start, active, |disc| {
        let right = survey.face(disc.row, disc.column + 1);
        (right != 0, number([(disc.face, 1, 9), (right, 1, 9), (disc.last - disc.first, 1, 6)]))
    });
}

fn skyline(survey: &Survey, start: u32, active: &mut Vec<u32>) {
    let input = |heights: &[u8]| {
        number([(heights[0], 0, 8), (heights[1], 0, 8), (heights[2], 0, 8), (survey.drop, 0, 5)])
    };
    active.extend(survey.heights[1..=SIZE].windows(3).map(|heights| start + input(heights)));
}
