//! Evolution's twin: plays whole games by a compiled program, on the simulator.

use super::bitboard::SIZE;
use super::facts::Kinds;
use super::hashes::Hashes;
use super::primitives::{Decision, Function, Tables, Terminal};
use super::simulator::{State, random_number};
use crate::compile::Model;
use crate::eval::{FunctionId, Stream};
use crate::game::seeds::decision_streams;
use crate::game::{GameStreams, Position};
use crate::learn::evolve::{Circuit, EvolveTwin, Mode};

pub(super) struct Drop7Evolve {
    kinds: Kinds,
    functions: Vec<Function>,
    terminals: Vec<Terminal>,
    hashes: Hashes,
}

impl Drop7Evolve {
    pub fn new(model: &mut Model) -> Option<Self> {
        let kinds = Kinds::for_policy(model)?;
        let hashes = Hashes::new(model, &kinds)?;
        let evolve = model.policy.as_ref()?.evolve.as_ref()?;
        if !evolve.columns.is_empty() && evolve.columns != hashes.drops {
            return None;
        }
        let name = |&function: &FunctionId| model.functions[function.index()].name.as_str();
        Some(Self {
            functions: evolve.functions.iter().map(name).map(Function::named).collect::<Option<_>>()?,
            terminals: evolve.terminals.iter().map(name).map(Terminal::named).collect::<Option<_>>()?,
            hashes,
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
            look_ahead: || self.look_ahead(state, hand, seed),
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

    /// The state after a drop in each column, as `after` would see it. A full column's is the state before.
    fn look_ahead(&self, before: &State, hand: u8, seed: u64) -> [State; SIZE] {
        let mut states = [*before; SIZE];
        // Most drops open no blank, so the hash and the streams are made only when a draw needs them.
        let mut position = None;
        for column in before.columns() {
            let mut stream = None;
            states[column].play(column, hand, || {
                let stream = stream.get_or_insert_with(|| {
                    let position = *position.get_or_insert_with(|| self.hashes.position(before, hand));
                    self.hashes.stream(seed, position, column)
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
