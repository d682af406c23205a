//! The start of a game.

use std::sync::Arc;

use super::settle::Settling;
use super::{Move, Moves, Position, Referee};
use crate::compile::Owner;
use crate::data::{read_facts, read_placed_facts};
use crate::engine::{EventSink, run_init};
use crate::eval::{Fault, Machine};
use crate::memory::Mark;
use crate::source::{Diagnostic, ErrorKind, Location, Result, Source, did_you_mean, listing};

/// What is done to a game's start position: first to its facts, and then by moves.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// Each replaces the kinds that it mentions.
    pub facts: Vec<Arc<Source>>,
    pub picture: Option<Arc<Source>>,
    pub turn: Option<String>,
    pub moves: Option<Arc<Source>>,
}

impl Referee {
    /// Makes the start position on a machine that has no facts. Returns the firings that settled it.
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
        sink.announce_changes(&self.program, machine, Mark::COMMITTED, || None);
        run_init(&self.program, machine, Owner::Base, sink)?;
        let mark = machine.memory.mark();
        self.obey_signals(machine, 0);
        machine.signals.clear();
        sink.announce_changes(&self.program, machine, mark, || None);
        self.replace_facts(machine, sink, &setup.facts)?;
        if let Some(picture) = &setup.picture {
            let mark = machine.memory.mark();
            self.read_picture(machine, picture)?;
            sink.announce_changes(&self.program, machine, mark, || Some(Location::new(picture, 0..0)));
        }
        if let Some(player) = &setup.turn {
            let mark = machine.memory.mark();
            self.set_turn(machine, self.seat_of(player)?);
            sink.announce_changes(&self.program, machine, mark, || None);
        }
        let firings = Settling::from_nothing(self, machine).run(machine, sink)?;
        self.conclude(machine, sink, Some(moves))?;
        Ok(firings)
    }

    fn replace_facts(&self, machine: &mut Machine, sink: &EventSink, sources: &[Arc<Source>]) -> Result<()> {
        let mut replaced = Vec::new();
        sources.iter().try_for_each(|source| {
            read_placed_facts(&self.program, machine, source, |machine, kind, fields, place| {
                let mark = machine.memory.mark();
                if let Some(reason) = self
                    .program
                    .model
                    .kind(kind)
                    .protection(Owner::Base)
                    .filter(|_| kind != self.program.game().turn)
                {
                    return Err(Fault::new(reason));
                }
                if !replaced.contains(&kind) {
                    replaced.push(kind);
                    machine.memory.clear(kind, &machine.heap);
                }
                machine.assert(kind, fields)?;
                sink.announce_changes(&self.program, machine, mark, || Some(Location::new(source, place)));
                Ok(())
            })
        })
    }

    pub fn seat_of(&self, player: &str) -> Result<usize> {
        let names = || self.program.game().players.iter().map(|&player| self.program.model.heap.text(player));
        names().position(|name| name == player).ok_or_else(|| {
            let help = did_you_mean(player, names())
                .unwrap_or_else(|| format!("the players are {}", listing(names(), "and")));
            Diagnostic::error(format!("this game has no player `{player}`"))
                .with_help(help)
                .into_error(ErrorKind::Usage)
        })
    }
}

impl Position {
    /// Plays the moves that a text lists. Where chance is due and its move is not the next, it draws.
    pub(crate) fn play_written(&mut self, source: &Arc<Source>) -> Result<()> {
        let referee = Arc::clone(&self.referee);
        let mut moves = Vec::new();
        read_facts(&referee.program, &mut self.machine, source, |_, kind, fields| {
            moves.push(Move { kind, fields: fields.into() });
            Ok(())
        })?;
        for (place, chosen) in moves.iter().enumerate() {
            let is_chances = referee.chance_rules.iter().any(|&rule| {
                referee
                    .program
                    .definition(rule)
                    .as_move()
                    .is_some_and(|declared| declared.kind == chosen.kind)
            });
            if !is_chances {
                self.play_chance()?;
            }
            self.play_checked(chosen)
                .map_err(|error| error.with_note(format!("it is move {} of {}", place + 1, source.name)))?;
        }
        Ok(())
    }
}
