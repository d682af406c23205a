//! Plays a move, passes the turn, and ends the game.

use super::settle::Settling;
use super::{Ending, GameStreams, Move, Moves, Referee};
use crate::engine::{Activation, EventSink, act};
use crate::eval::{Checkpoint, Machine, Verb};
use crate::memory::Mark;
use crate::source::Result;
use crate::value::Word;

impl Referee {
    /// Runs a move's actions, passes the turn, and settles. After an error the caller rolls back.
    pub fn play(&self, machine: &mut Machine, sink: &mut EventSink, activation: &Activation) -> Result<()> {
        let program = &*self.program;
        let before = machine.checkpoint();
        let mover = self.turn(machine);
        machine.reset_step_budget();
        act(program, machine, activation)?;
        let is_chance =
            program.definition(activation.rule).as_move().is_some_and(|declared| declared.is_chance);
        let keeps_turn = machine.signals[before.signals..].iter().any(|signal| signal.verb == Verb::KeepTurn);
        if !is_chance && !keeps_turn {
            self.set_turn(machine, (mover + 1) % program.game().players.len());
        }
        self.finish_firing(machine, sink, activation, &before, 0);
        Settling::after(self, before.mark).run(machine, sink)?;
        Ok(())
    }

    /// Carries out the last `win`, `lose` or `draw` of a firing, and reports the firing.
    #[inline]
    pub(super) fn finish_firing(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        activation: &Activation,
        before: &Checkpoint,
        number: u64,
    ) {
        self.apply_ending(machine, before.signals);
        sink.report_firing(&self.program, machine, activation, before, number);
        machine.signals.truncate(before.signals);
    }

    /// Ends the game from outside its rules, as if the player in `seat` were the subject of `verb`.
    pub fn declare(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        verb: Verb,
        seat: usize,
    ) -> Result<()> {
        let mark = machine.memory.mark();
        self.end(machine, verb, self.program.game().players[seat]);
        self.settle_changes(machine, sink, mark)
    }

    /// Settles a position that was settled at `mark`, and has since been changed from outside its rules.
    pub fn settle_changes(&self, machine: &mut Machine, sink: &mut EventSink, mark: Mark) -> Result<()> {
        sink.report_changes(&self.program, machine, mark, || None);
        Settling::after(self, mark).run(machine, sink)?;
        Ok(())
    }

    /// Ends the game if a settled position has no move. If `moves` is given, lists the legal moves there.
    pub fn conclude(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        moves: Option<&mut Moves>,
    ) -> Result<()> {
        let can_move = match moves {
            Some(moves) => {
                self.list_moves(machine, moves)?;
                !moves.list.is_empty()
            }
            None => {
                self.is_over(machine)
                    || self.gives_a_move(machine, &self.move_rules)?
                    || self.gives_a_move(machine, &self.chance_rules)?
            }
        };
        if can_move || self.is_over(machine) {
            return Ok(());
        }
        let game = self.program.game();
        let applies = match game.stuck_if {
            Some(test) => machine.apply(&self.program.code, test, &[])? == Word::TRUE,
            None => true,
        };
        self.declare(machine, sink, if applies { game.stuck.verb() } else { Verb::Draw }, self.turn(machine))
    }

    /// The rest of a random game, if the game's hook can play it. The streams may advance even if it cannot.
    #[inline]
    pub(super) fn play_out(&self, machine: &Machine, streams: &mut GameStreams) -> Option<Ending> {
        if self.is_over(machine) {
            return None;
        }
        self.twin.as_ref()?.play_out(self, machine, streams)
    }

    /// Offers a legal move to the game's twin, and says whether the twin played it.
    #[inline]
    pub fn twin_plays(&self, machine: &mut Machine, chosen: &Move) -> Result<bool> {
        let Some(twin) = self.any_twin() else { return Ok(false) };
        // A twin draws an index, where a chooser must know what is drawn.
        if self.calls_random && machine.chooser.is_some() {
            return Ok(false);
        }
        twin.play(self, machine, chosen)
    }

    /// Plays a move that is known to be legal, and lists those that follow.
    #[inline]
    pub fn advance(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        chosen: &Move,
        next: Option<&mut Moves>,
    ) -> Result<()> {
        // A twin reports no firings, so it cannot stand in while they are being watched.
        if sink.is_watching() || !self.twin_plays(machine, chosen)? {
            let activation =
                self.find_match(machine, chosen)?.ok_or_else(|| self.illegal(machine, chosen))?;
            self.play(machine, sink, &activation)?;
        }
        self.conclude(machine, sink, next)
    }
}
