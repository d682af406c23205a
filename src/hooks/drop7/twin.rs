//! Lists, plays and plays out Drop7's moves on the simulator.

use smallvec::smallvec;

use super::bitboard::SIZE;
use super::facts::Kinds;
use super::simulator::random_number;
use crate::compile::{Model, Owner};
use crate::eval::{Machine, Verb};
use crate::game::{Ending, GameStreams, GameTwin, Move, Moves, Outcome, Referee};
use crate::source::Result;
use crate::value::{KindId, Word};

pub(super) struct Drop7Game {
    kinds: Kinds,
    deal: KindId,
    drop: KindId,
}

impl Drop7Game {
    /// `BLANK_ROWS` changes only the start position, so every value of it will do.
    pub fn new(model: &mut Model) -> Option<Self> {
        let kind = |name| model.kind_named(name, Owner::Base);
        Some(Self { kinds: Kinds::new(model)?, deal: kind("deal")?, drop: kind("drop")? })
    }
}

impl GameTwin for Drop7Game {
    fn list_moves(&self, _: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool> {
        moves.is_chance = self.kinds.hand(machine).is_none();
        // Chance may deal any of seven numbers, and the player may drop in any of seven columns that has room.
        let kind = if moves.is_chance { self.deal } else { self.drop };
        let legal = (0..SIZE).filter(|&index| moves.is_chance || !self.kinds.is_full(machine, index));
        moves.list.extend(legal.map(|index| Move { kind, fields: smallvec![Word::index(index + 1)] }));
        Ok(true)
    }

    fn play(&self, referee: &Referee, machine: &mut Machine, chosen: &Move) -> Result<bool> {
        if chosen.kind == self.deal {
            // No rule that settles reads the hand.
            machine.memory.assert(self.kinds.hand, &chosen.fields, &machine.heap);
            return Ok(true);
        }
        let Some(before) = self.kinds.read(machine) else { return Ok(false) };
        let Some(number) = self.kinds.hand(machine) else { return Ok(false) };
        let mut after = before;
        let random = &mut machine.random;
        let column = chosen.fields[0].as_index() - 1;
        after.play(column, number, || random_number(|count| random.below(count)));
        self.kinds.write(machine, &before, &after);
        if after.is_over {
            referee.end(machine, Verb::Lose, referee.program.game().players[0]);
        }
        Ok(true)
    }

    fn play_out(&self, _: &Referee, machine: &Machine, streams: &mut GameStreams) -> Option<Ending> {
        let start = self.kinds.read(machine)?;
        let GameStreams { game, seats } = streams;
        let player = &mut seats[0];
        let end =
            start.play_out(self.kinds.hand(machine), |count| game.below(count), |count| player.below(count));
        Some(Ending {
            outcomes: smallvec![Outcome::Loss],
            payoffs: smallvec![],
            length: (end.drops - start.drops) as usize,
            measures: [end.rounds(), end.points, end.drops].into_iter().map(|total| total as f64).collect(),
        })
    }
}
