//! The features of `rules/drop7/learn/train.rules`, from a bitboard.

use super::bitboard::{Board, SIZE, SOLID, cells};
use super::feature_extractor::{Feature, View, digit, mixed_radix, sort};

/// A board unpacked into arrays. Rows and columns count from 1, as in the rules, inside a border of empty cells.
/// Rows are 16 wide so that `& 15` can spare the bounds checks.
pub(super) struct BoardView {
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

impl View for BoardView {
    const FEATURES: &[(&str, Feature<Self>)] = &[
        ("placed", placed),
        ("standing", standing),
        ("stretch", stretch),
        ("surrounded", surrounded),
        ("stacked", stacked),
        ("side_by_side", side_by_side),
        ("skyline", skyline),
    ];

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
}

impl BoardView {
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
