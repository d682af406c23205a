//! Evolution's twin: plays whole games by a compiled program, on the simulator.

use super::bitboard::{SIZE, cells};
use super::facts::Kinds;
use super::primitives::{Decision, Function, Tables, Terminal};
use super::simulator::{State, random_number};
use crate::compile::{Model, Owner};
use crate::eval::{FunctionId, Stream};
use crate::game::seeds::{decision_streams, look_ahead_stream};
use crate::game::{Draws, Position};
use crate::learn::evolve::{Circuit, EvolveTwin, Mode};
use crate::memory::digest_of;
use crate::value::{Heap, Word};

pub(super) struct Twin {
    kinds: Kinds,
    functions: Vec<Function>,
    terminals: Vec<Terminal>,
    hashes: Hashes,
}

/// `after` draws from a stream that is named by the position's hash and the move's, so the twin must know those too.
struct Hashes {
    heap: Heap,
    /// By row, column and face.
    discs: Vec<u64>,
    /// The symbols that name `hand`, `dropped` and `earned`.
    totals: [Word; 3],
    /// Of the facts that never change.
    status: u64,
    moves: [u64; SIZE],
}

impl Twin {
    pub fn new(model: &mut Model) -> Option<Self> {
        let kinds = Kinds::new(model)?;
        let drop = model.kind_named("drop", Owner::Base)?;
        let name = model.kind(drop).symbol;
        let moves = (1..=SIZE)
            .map(|column| model.heap.fact(drop, name, &[Word::index(column)]).ok())
            .collect::<Option<Vec<Word>>>()?;
        let evolve = model.policy.as_ref()?.evolve.as_ref()?;
        let game = model.game.as_ref()?;
        let hash = |kind, fields: &[Word]| digest_of(model.kind(kind).symbol, fields, &model.heap) as u64;
        let disc = |place: usize| {
            hash(kinds.disc, &[place / 70 + 1, place / 10 % 7 + 1, place % 10].map(Word::index))
        };
        let name = |&function: &FunctionId| model.functions[function.index()].name.as_str();
        (evolve.columns.is_empty() || evolve.columns == moves).then_some(())?;
        Some(Self {
            functions: evolve.functions.iter().map(name).map(Function::named).collect::<Option<_>>()?,
            terminals: evolve.terminals.iter().map(name).map(Terminal::named).collect::<Option<_>>()?,
            hashes: Hashes {
                heap: model.heap.clone(),
                discs: (0..SIZE * SIZE * 10).map(disc).collect(),
                totals: [kinds.hand, kinds.dropped, kinds.earned].map(|kind| model.kind(kind).symbol),
                status: hash(game.player, &game.players).wrapping_add(hash(game.turn, &game.players)),
                moves: std::array::from_fn(|column| model.heap.hash(moves[column])),
            },
            kinds,
        })
    }

    /// `random` is the player's stream.
    #[inline]
    fn column(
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
            afterwards: None,
        });
        let first = values[0].rem_euclid(SIZE as i32) as usize;
        let last = SIZE - 1;
        let column = match mode {
            Mode::Score => state.columns().max_by_key(|&column| (values[column], last - column)),
            Mode::Column => state.columns().min_by_key(|column| (column + SIZE - first) % SIZE),
        };
        column.expect("a game that is not over has a move")
    }
}

impl Hashes {
    fn position(&self, state: &State, hand: u8) -> u64 {
        let discs = cells(state.board.occupied()).map(|(row, column)| {
            self.discs[70 * row + 10 * column + usize::from(state.board.face(row, column))]
        });
        let totals = self.totals.iter().zip([hand.into(), state.drops, state.points]);
        let totals =
            totals.map(|(&kind, total)| digest_of(kind, &[Word::index(total as usize)], &self.heap) as u64);
        discs.chain(totals).fold(self.status, u64::wrapping_add)
    }

    /// A full column is left as it is.
    fn look_ahead(&self, before: &State, hand: u8, seed: u64) -> [State; SIZE] {
        let mut states = [*before; SIZE];
        let mut position = None;
        for column in before.columns() {
            let mut guess = None;
            let mut stream = || {
                look_ahead_stream(
                    seed,
                    *position.get_or_insert_with(|| self.position(before, hand)),
                    self.moves[column],
                    0,
                )
            };
            states[column].play(column, hand, || {
                random_number(|count| guess.get_or_insert_with(&mut stream).below(count))
            });
        }
        states
    }
}

impl EvolveTwin for Twin {
    fn play(
        &self,
        circuit: &mut Circuit,
        mode: Mode,
        start: &Position,
        Draws { mut game, mut seats }: Draws,
    ) -> Option<f64> {
        let mut state = self.kinds.read(&start.machine)?;
        let mut hand = self.kinds.hand(&start.machine);
        while !state.is_over {
            let number = hand.take().unwrap_or_else(|| random_number(|count| game.below(count)));
            let column = self.column(circuit, mode, &state, number, &mut seats[0]);
            state.play(column, number, || random_number(|count| game.below(count)));
        }
        Some(state.rounds() as f64)
    }

    fn pick(
        &self,
        circuit: &mut Circuit,
        mode: Mode,
        position: &Position,
        mut draws: Draws,
    ) -> Option<usize> {
        let (state, hand) = self.kinds.read(&position.machine).zip(self.kinds.hand(&position.machine))?;
        let column = self.column(circuit, mode, &state, hand, &mut draws.seats[0]);
        state.columns().position(|open| open == column)
    }
}
