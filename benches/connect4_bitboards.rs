//! A twin of `examples/connect4_search.rules` in plain Rust, on bitboards.
//!
//! The search is gatta's: iterative deepening over fail-soft alpha-beta, with a transposition table and
//! a killer move for each ply. It visits the same nodes in the same order, and so picks the same moves.
//!
//! It takes a depth and a number of games, and plays itself. The games are all alike. It prints the
//! moves of one game, the nodes that each of those moves took, and the nodes of all the games, as JSON.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::hint::black_box;
use std::process::ExitCode;

const ROWS: usize = 6;
const COLUMNS: usize = 7;

/// The bits for a column. The highest is always clear, so that no line runs on into the next column.
const STRIDE: usize = ROWS + 1;
const BOTTOM_ROW: u64 = ((1 << (STRIDE * COLUMNS)) - 1) / ((1 << STRIDE) - 1);
const FIRST_COLUMN: u64 = (1 << ROWS) - 1;
const BOARD: u64 = BOTTOM_ROW * FIRST_COLUMN;

/// The shifts that step along a column, a row and the two diagonals.
const AXES: [usize; 4] = [1, STRIDE, STRIDE + 1, STRIDE - 1];

/// The value of a won position. A win in n moves is worth n less, and a loss is the negative.
const WIN: i32 = 1 << 20;
/// Every win is above this, and every evaluation is below it.
const LEAST_WIN: i32 = WIN / 2;
const INFINITY: i32 = 2 * WIN;

/// As in gatta, the table is emptied when it holds this many positions.
const TABLE_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Position {
    /// The discs of the player to move.
    mover: u64,
    /// The discs of the player who has just moved.
    other: u64,
}

impl Position {
    fn filled(self) -> u64 {
        self.mover | self.other
    }

    /// Adding the filled squares to the mover's gives a different number for every position.
    fn key(self) -> u64 {
        self.mover + self.filled()
    }

    fn moves(self) -> Moves {
        let mut moves = Moves::default();
        for column in 0..COLUMNS {
            if self.filled() & (1 << (column * STRIDE + ROWS - 1)) == 0 {
                moves.push(column as u8);
            }
        }
        moves
    }

    fn after(self, column: u8) -> Self {
        let landings = self.filled() + BOTTOM_ROW;
        let disc = landings & (FIRST_COLUMN << (usize::from(column) * STRIDE));
        Self { mover: self.other, other: self.mover | disc }
    }

    /// Whether the last move made four in a row.
    fn is_lost(self) -> bool {
        AXES.iter().any(|&step| fours(self.other, step) != 0)
    }

    fn is_full(self) -> bool {
        self.filled() == BOARD
    }

    /// The policy's `worth`, for the player to move.
    fn evaluate(self) -> i32 {
        open_lines(self.mover, self.other) - open_lines(self.other, self.mover)
    }
}

/// The first square of each line of four that lies wholly in `squares`.
fn fours(squares: u64, step: usize) -> u64 {
    let pairs = squares & (squares >> step);
    pairs & (pairs >> (2 * step))
}

/// Sums 1, 10 or 100 for each line that holds one, two or three of `mine` and none of `theirs`.
fn open_lines(mine: u64, theirs: u64) -> i32 {
    let mut total = 0;
    for step in AXES {
        let open = fours(BOARD & !theirs, step);
        // The discs of all lines are counted at once, in two bits each. Four would have ended the game.
        let pair_has_one = mine ^ (mine >> step);
        let pair_has_two = mine & (mine >> step);
        let next_has_one = pair_has_one >> (2 * step);
        let next_has_two = pair_has_two >> (2 * step);
        let low_bit = open & (pair_has_one ^ next_has_one);
        let high_bit = open & (pair_has_two | next_has_two | (pair_has_one & next_has_one));
        total += (low_bit & !high_bit).count_ones();
        total += 10 * (high_bit & !low_bit).count_ones();
        total += 100 * (high_bit & low_bit).count_ones();
    }
    total as i32
}

/// Columns, in the order in which to try them.
#[derive(Clone, Copy, Default)]
struct Moves {
    columns: [u8; COLUMNS],
    len: usize,
}

impl Moves {
    fn push(&mut self, column: u8) {
        self.columns[self.len] = column;
        self.len += 1;
    }

    fn as_slice(&self) -> &[u8] {
        &self.columns[..self.len]
    }

    /// Puts a column first if it is listed, and keeps the order of the rest.
    fn try_first(&mut self, column: u8) {
        let Some(index) = self.as_slice().iter().position(|&listed| listed == column) else { return };
        for earlier in (0..index).rev() {
            self.columns.swap(earlier, earlier + 1);
        }
    }
}

/// What the transposition table holds of a position.
#[derive(Clone, Copy)]
struct Entry {
    lower: i32,
    upper: i32,
    depth: u8,
    /// Whether every line ended within that depth.
    is_complete: bool,
    best: u8,
}

impl Entry {
    /// A value to return without searching, if the bounds say enough.
    ///
    /// As in gatta, a deeper result is not used in place of a shallower one.
    fn cutoff(self, depth: u8, alpha: i32, beta: i32) -> Option<i32> {
        let applies = self.depth == depth || self.is_complete && self.depth < depth;
        if !applies {
            return None;
        }
        if self.lower == self.upper || self.lower >= beta {
            return Some(self.lower);
        }
        if self.upper <= alpha {
            return Some(self.upper);
        }
        None
    }
}

/// Hashes a key by one multiplication.
#[derive(Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is a u64");
    }

    fn write_u64(&mut self, key: u64) {
        let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
        self.0 = (product >> 64) as u64 ^ product as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A value as it is seen from `moves` earlier, when a win or a loss is further off.
fn delayed(value: i32, moves: i32) -> i32 {
    if value > LEAST_WIN {
        value - moves
    } else if value < -LEAST_WIN {
        value + moves
    } else {
        value
    }
}

/// A negamax search: each value is for the player to move.
struct Search {
    table: HashMap<u64, Entry, BuildHasherDefault<KeyHasher>>,
    /// For each ply, the column that last caused a cutoff there.
    killers: [Option<u8>; ROWS * COLUMNS],
    nodes: u64,
    /// How often the depth has cut a line short. If that does not change, a deeper search finds the same.
    horizons: u64,
}

impl Search {
    fn new() -> Self {
        Self { table: HashMap::default(), killers: [None; ROWS * COLUMNS], nodes: 0, horizons: 0 }
    }

    /// Gives the best column, and the nodes that were visited. Nothing is kept from the last decision.
    fn choose(&mut self, position: Position, full_depth: u8) -> (u8, u64) {
        let moves = position.moves();
        let mut best = moves.as_slice()[0];
        if moves.len == 1 {
            return (best, 0);
        }
        self.table.clear();
        self.killers.fill(None);
        self.nodes = 0;
        for depth in 1..=full_depth {
            let horizons = self.horizons;
            let mut ordered = moves;
            ordered.try_first(best);
            let mut highest = -INFINITY;
            for &column in ordered.as_slice() {
                // Of equal moves the leftmost is played, so it need only match the best so far.
                let alpha = if column < best { highest - 1 } else { highest };
                let value = self.value_of_move(position, column, depth, 0, alpha, INFINITY);
                if value > alpha {
                    highest = value;
                    best = column;
                }
            }
            if highest > LEAST_WIN || self.horizons == horizons {
                break;
            }
        }
        (best, self.nodes)
    }

    /// `depth` counts this move.
    fn value_of_move(
        &mut self,
        position: Position,
        column: u8,
        depth: u8,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        self.nodes += 1;
        let next = position.after(column);
        if next.is_lost() {
            return WIN - 1;
        }
        if next.is_full() {
            return 0;
        }
        if depth == 1 {
            self.horizons += 1;
            return -next.evaluate();
        }
        let value = self.value(next, depth - 1, ply + 1, -delayed(beta, -1), -delayed(alpha, -1));
        delayed(-value, 1)
    }

    /// The value of a position in which the game goes on.
    fn value(&mut self, position: Position, depth: u8, ply: usize, alpha: i32, beta: i32) -> i32 {
        let known = self.table.get(&position.key()).copied();
        if let Some(entry) = known
            && let Some(value) = entry.cutoff(depth, alpha, beta)
        {
            self.horizons += u64::from(!entry.is_complete);
            return value;
        }

        let mut moves = position.moves();
        if let Some(killer) = self.killers[ply] {
            moves.try_first(killer);
        }
        if let Some(entry) = known {
            moves.try_first(entry.best);
        }

        let horizons = self.horizons;
        let mut highest = -INFINITY;
        let mut best = 0;
        for &column in moves.as_slice() {
            let value = self.value_of_move(position, column, depth, ply, alpha.max(highest), beta);
            if value > highest {
                highest = value;
                best = column;
            }
            if highest >= beta {
                self.killers[ply] = Some(column);
                break;
            }
        }

        if self.table.len() >= TABLE_LIMIT {
            self.table.clear();
        }
        let entry = Entry {
            lower: if highest > alpha { highest } else { -INFINITY },
            upper: if highest < beta { highest } else { INFINITY },
            depth,
            is_complete: self.horizons == horizons,
            best,
        };
        self.table.insert(position.key(), entry);
        highest
    }
}

#[derive(Default)]
struct Game {
    /// The columns that were played, counted from 1 as in the rules.
    moves: Vec<u8>,
    /// The nodes that each move took.
    nodes: Vec<u64>,
}

fn play(search: &mut Search, depth: u8) -> Game {
    let mut game = Game::default();
    let mut position = Position::default();
    while !position.is_lost() && !position.is_full() {
        let (column, nodes) = search.choose(position, depth);
        game.moves.push(column + 1);
        game.nodes.push(nodes);
        position = position.after(column);
    }
    game
}

/// The depth and the number of games.
fn arguments() -> Option<(u8, u64)> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [depth, games] = arguments.as_slice() else { return None };
    Some((depth.parse().ok()?, games.parse().ok()?))
}

fn main() -> ExitCode {
    let Some((depth @ 1.., games @ 1..)) = arguments() else {
        eprintln!("usage: connect4_bitboards DEPTH GAMES, each 1 or more");
        return ExitCode::from(2);
    };
    let mut search = Search::new();
    let mut game = Game::default();
    let mut total = 0;
    for _ in 0..games {
        // Otherwise the compiler would be free to play the game only once.
        game = play(&mut search, black_box(depth));
        total += game.nodes.iter().sum::<u64>();
    }
    println!(r#"{{"moves": {:?}, "nodes": {:?}, "total_nodes": {total}}}"#, game.moves, game.nodes);
    ExitCode::SUCCESS
}
