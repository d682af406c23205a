//! Evolution's twin: plays whole games by a compiled program, on the simulator.

use super::bitboard::{SIZE, cells};
use super::facts::Kinds;
use super::primitives::{Decision, Function, Tables, Terminal};
use super::simulator::{State, random_number};
use crate::compile::{Model, Owner};
use crate::eval::{FunctionId, Stream};
use crate::game::seeds::{decision_streams, look_ahead_stream};
use crate::game::{GameStreams, Position};
use crate::learn::evolve::{Circuit, EvolveTwin, Mode};
use crate::memory::digest_of;
use crate::value::{Heap, Word};

pub(super) struct Drop7Evolve {
    kinds: Kinds,
    functions: Vec<Function>,
    terminals: Vec<Terminal>,
    hashes: Hashes,
}

/// The hashes that the engine would give to facts and moves. `after` seeds its random stream with the hashes of
/// the position and the move, so the twin needs them to make the same draws.
struct Hashes {
    heap: Heap,
    /// The hash of each `disc` fact, at its [`disc_index`].
    discs: Vec<u64>,
    /// The symbols that name `hand`, `dropped` and `earned`.
    totals: [Word; 3],
    /// The sum of the hashes of `player` and `turn`, which never change.
    status: u64,
    moves: [u64; SIZE],
}

impl Drop7Evolve {
    pub fn new(model: &mut Model) -> Option<Self> {
        let kinds = Kinds::for_policy(model)?;
        let drop = model.kind_named("drop", Owner::Base)?;
        let name = model.kind(drop).symbol;
        let mut moves = Vec::new();
        for column in 1..=SIZE {
            moves.push(model.heap.fact(drop, name, &[Word::index(column)]).ok()?);
        }
        let evolve = model.policy.as_ref()?.evolve.as_ref()?;
        if !evolve.columns.is_empty() && evolve.columns != moves {
            return None;
        }
        let name = |&function: &FunctionId| model.functions[function.index()].name.as_str();
        Some(Self {
            functions: evolve.functions.iter().map(name).map(Function::named).collect::<Option<_>>()?,
            terminals: evolve.terminals.iter().map(name).map(Terminal::named).collect::<Option<_>>()?,
            hashes: Hashes::new(model, &kinds, &moves)?,
            kinds,
        })
    }

    /// The column that a program drops in. `random` is the player's stream.
    #[inline]
    fn choose_column(
        &self,
        circuit: &mut Circuit,
        mode: Mode,
        state: &State,
        hand: u8,
        random: &mut Stream,
    ) -> usize {
        let (_, seed) = decision_streams(random);
        let reads_the_board = self.functions.iter().any(|function| function.reads_the_board());
        let values = circuit.run(&mut Decision {
            functions: &self.functions,
            terminals: &self.terminals,
            state,
            hand,
            tables: if reads_the_board { Tables::new(state) } else { Tables::default() },
            has_move: mode == Mode::Score,
            look_ahead: || self.hashes.look_ahead(state, hand, seed),
            next_states: None,
        });
        let column = match mode {
            // Of equal scores, the leftmost wins.
            Mode::Score => state.columns().max_by_key(|&column| (values[column], SIZE - 1 - column)),
            // The first column with room, from the one that is named, wrapping round.
            Mode::Column => {
                let named = values[0].rem_euclid(SIZE as i32) as usize;
                state.columns().min_by_key(|column| (column + SIZE - named) % SIZE)
            }
        };
        column.expect("a game that is not over has a move")
    }
}

/// How many faces a cell can have, counting 0 for an empty one.
const FACES: usize = 10;

fn disc_index(row: usize, column: usize, face: usize) -> usize {
    (row * SIZE + column) * FACES + face
}

impl Hashes {
    /// `moves` are the drops, from the left.
    fn new(model: &Model, kinds: &Kinds, moves: &[Word]) -> Option<Self> {
        let game = model.game.as_ref()?;
        let hash = |kind, fields: &[Word]| digest_of(model.kind(kind).symbol, fields, &model.heap) as u64;
        let mut discs = vec![0; SIZE * SIZE * FACES];
        for row in 0..SIZE {
            for column in 0..SIZE {
                for face in 0..FACES {
                    let fields = [row + 1, column + 1, face].map(Word::index);
                    discs[disc_index(row, column, face)] = hash(kinds.disc, &fields);
                }
            }
        }
        Some(Self {
            heap: model.heap.clone(),
            discs,
            totals: [kinds.hand, kinds.dropped, kinds.earned].map(|kind| model.kind(kind).symbol),
            status: hash(game.player, &game.players).wrapping_add(hash(game.turn, &game.players)),
            moves: std::array::from_fn(|column| model.heap.hash(moves[column])),
        })
    }

    /// A position's hash is the sum of those of its facts.
    fn position(&self, state: &State, hand: u8) -> u64 {
        let mut sum = self.status;
        for (row, column) in cells(state.board.occupied()) {
            let face = state.board.face(row, column).into();
            sum = sum.wrapping_add(self.discs[disc_index(row, column, face)]);
        }
        for (&kind, total) in self.totals.iter().zip([hand.into(), state.drops, state.points]) {
            sum = sum.wrapping_add(digest_of(kind, &[Word::index(total as usize)], &self.heap) as u64);
        }
        sum
    }

    /// The state after a drop in each column, as `after` would see it. A full column's is the state before.
    fn look_ahead(&self, before: &State, hand: u8, seed: u64) -> [State; SIZE] {
        let mut states = [*before; SIZE];
        // Most drops open no blank, so the hash and the streams are made only when a draw needs them.
        let mut position = None;
        for column in before.columns() {
            let mut stream = None;
            states[column].play(column, hand, || {
                let stream = stream.get_or_insert_with(|| {
                    let position = *position.get_or_insert_with(|| self.position(before, hand));
                    look_ahead_stream(seed, position, self.moves[column], 0)
                });
                random_number(|count| stream.below(count))
            });
        }
        states
    }
}

impl EvolveTwin for Drop7Evolve {
    fn play(
        &self,
        circuit: &mut Circuit,
        mode: Mode,
        start: &Position,
        GameStreams { mut game, mut seats }: GameStreams,
    ) -> Option<f64> {
        let mut state = self.kinds.read(&start.machine)?;
        let mut hand = self.kinds.hand(&start.machine);
        while !state.is_over {
            let number = hand.take().unwrap_or_else(|| random_number(|count| game.below(count)));
            let column = self.choose_column(circuit, mode, &state, number, &mut seats[0]);
            state.play(column, number, || random_number(|count| game.below(count)));
        }
        Some(state.rounds() as f64)
    }

    fn pick(
        &self,
        circuit: &mut Circuit,
        mode: Mode,
        position: &Position,
        mut streams: GameStreams,
    ) -> Option<usize> {
        let state = self.kinds.read(&position.machine)?;
        let hand = self.kinds.hand(&position.machine)?;
        let column = self.choose_column(circuit, mode, &state, hand, &mut streams.seats[0]);
        state.columns().position(|open| open == column)
    }
}
