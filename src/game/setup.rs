//! The start of a game.

use std::sync::Arc;

use super::settle::Settling;
use super::{Moves, Referee};
use crate::compile::Owner;
use crate::data::read_facts_with_ranges;
use crate::engine::{EventSink, run_init};
use crate::eval::{Fault, Machine};
use crate::memory::Mark;
use crate::source::{Diagnostic, ErrorKind, Location, Result, Source, did_you_mean, listing};

/// Changes to a game's start position, which are applied in the order of these fields.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// They replace all the facts of each kind that they mention.
    pub facts: Vec<Arc<Source>>,
    pub picture: Option<Arc<Source>>,
    pub turn: Option<String>,
    pub moves: Option<Arc<Source>>,
}

impl Referee {
    /// Makes the start position on a machine that has no facts. Returns how many firings settled it.
    pub fn start(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        setup: &Setup,
        moves: &mut Moves,
    ) -> Result<u64> {
        let game = self.program.game();
        for &player in &game.players {
            machine.memory.assert(game.player, &[player], &machine.heap);
        }
        self.set_turn(machine, 0);
        sink.report_changes(&self.program, machine, Mark::COMMITTED, || None);
        run_init(&self.program, machine, Owner::Base, sink)?;
        let mark = machine.memory.mark();
        self.apply_ending(machine, 0);
        machine.signals.clear();
        sink.report_changes(&self.program, machine, mark, || None);
        self.replace_facts(machine, sink, &setup.facts)?;
        if let Some(picture) = &setup.picture {
            let mark = machine.memory.mark();
            self.read_picture(machine, picture)?;
            sink.report_changes(&self.program, machine, mark, || Some(Location::new(picture, 0..0)));
        }
        if let Some(player) = &setup.turn {
            let mark = machine.memory.mark();
            self.set_turn(machine, self.seat_of(player)?);
            sink.report_changes(&self.program, machine, mark, || None);
        }
        let firings = Settling::from_scratch(self, machine).run(machine, sink)?;
        self.conclude(machine, sink, Some(moves))?;
        Ok(firings)
    }

    fn replace_facts(&self, machine: &mut Machine, sink: &EventSink, sources: &[Arc<Source>]) -> Result<()> {
        let mut replaced = Vec::new();
        for source in sources {
            read_facts_with_ranges(&self.program, machine, source, |machine, kind, fields, span| {
                let mark = machine.memory.mark();
                if kind != self.program.game().turn
                    && let Some(reason) = self.program.model.kind(kind).protection(Owner::Base)
                {
                    return Err(Fault::new(reason));
                }
                if !replaced.contains(&kind) {
                    replaced.push(kind);
                    machine.memory.clear(kind, &machine.heap);
                }
                machine.assert(kind, fields)?;
                sink.report_changes(&self.program, machine, mark, || Some(Location::new(source, span)));
                Ok(())
            })?;
        }
        Ok(())
    }

    pub fn seat_of(&self, player: &str) -> Result<usize> {
        let names = || self.program.game().players.iter().map(|&player| self.program.model.heap.text(player));
        if let Some(seat) = names().position(|name| name == player) {
            return Ok(seat);
        }
        let help = did_you_mean(player, names())
            .unwrap_or_else(|| format!("the players are {}", listing(names(), "and")));
        let message = format!("this game has no player `{player}`");
        Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage))
    }
}
