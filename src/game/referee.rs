//! Plays moves, passes the turn, and ends the game.

use std::cmp::Reverse;
use std::sync::Arc;

use super::derivation::Stratum;
use super::settle::Settling;
use super::{Draws, Ending, GameTwin, Move, Moves};
use crate::compile::ir::{Role, RuleDef};
use crate::compile::{Class, Compiled, Owner, RuleId};
use crate::engine::{Activation, EventSink, act};
use crate::eval::{Machine, PendingSignal, Verb};
use crate::memory::Mark;
use crate::source::Result;
use crate::value::{KindId, Word};

/// The game's side of a program, which may be a policy on top of that game.
pub(crate) struct Referee {
    pub program: Arc<Compiled>,
    /// The rules that settle a move, in the order that they are tried.
    pub settlers: Vec<RuleId>,
    /// For each rule, its place among those.
    pub(super) precedence: Vec<u32>,
    pub strata: Vec<Stratum>,
    pub chance_rules: Vec<RuleId>,
    pub move_rules: Vec<RuleId>,
    pub move_kinds: Vec<KindId>,
    /// Whether the game's actions call `random`.
    pub draws: bool,
    /// The game's hook.
    pub twin: Option<Arc<dyn GameTwin>>,
    /// Its compiler, unless it is to run on the register machine. It is the twin where there is no hook.
    pub compiled: Option<Arc<dyn GameTwin>>,
}

impl Referee {
    /// It has no hook, and is not compiled.
    pub fn plain(program: Arc<Compiled>) -> Self {
        let mut settlers = program.rules_where(|rule| {
            rule.owner == Owner::Base && matches!(rule.role, Role::Ordinary) && rule.derives.is_empty()
        });
        settlers.sort_by_key(|&rule| Reverse(program.rule(rule).level));
        let mut precedence = vec![0; program.rules.len()];
        settlers.iter().zip(0..).for_each(|(&rule, place)| precedence[rule.index()] = place);
        let moves = |is_chance: bool| {
            program.rules_where(|rule: &RuleDef| {
                rule.as_move().is_some_and(|declared| declared.is_chance == is_chance)
            })
        };
        Self {
            settlers,
            precedence,
            strata: Stratum::all(&program),
            chance_rules: moves(true),
            move_rules: moves(false),
            move_kinds: program.model.kinds_where(|kind| kind.class == Class::Move),
            draws: program.model.game_draws(),
            program,
            twin: None,
            compiled: None,
        }
    }

    pub fn new(
        program: Compiled,
        twin: Option<Arc<dyn GameTwin>>,
        compiled: Option<Arc<dyn GameTwin>>,
    ) -> Self {
        Self { twin, compiled, ..Self::plain(Arc::new(program)) }
    }

    #[inline]
    pub(super) fn any_twin(&self) -> Option<&dyn GameTwin> {
        self.twin.as_deref().or(self.compiled.as_deref())
    }

    pub fn has_chance(&self) -> bool {
        !self.chance_rules.is_empty()
    }

    #[inline]
    pub fn is_over(&self, machine: &Machine) -> bool {
        !machine.memory.table(self.program.game().over).is_empty()
    }

    /// The seat of the player whose turn it is.
    #[inline]
    pub fn turn(&self, machine: &Machine) -> usize {
        let game = self.program.game();
        let table = machine.memory.table(game.turn);
        table.holder_of_key(&[]).and_then(|row| game.player_type.ordinal(table.fields(row)[0])).unwrap_or(0)
    }

    pub fn set_turn(&self, machine: &mut Machine, seat: usize) {
        let game = self.program.game();
        machine.memory.assert(game.turn, &[game.players[seat]], &machine.heap);
    }

    /// Runs a move's actions, passes the turn, and settles. After an error the caller rolls back.
    pub fn play(&self, machine: &mut Machine, sink: &mut EventSink, activation: &Activation) -> Result<()> {
        let program = &*self.program;
        let before = machine.checkpoint();
        let mover = self.turn(machine);
        machine.reset_step_budget();
        act(program, machine, activation)?;
        let is_chance =
            program.definition(activation.rule).as_move().is_some_and(|declared| declared.is_chance);
        if !is_chance && machine.signals[before.signals..].iter().all(|signal| signal.verb != Verb::KeepTurn)
        {
            self.set_turn(machine, (mover + 1) % program.game().players.len());
        }
        self.finish_firing(machine, sink, activation, &before, 0);
        Settling::after(self, before.mark).run(machine, sink).map(drop)
    }

    /// Carries out the last `win`, `lose` or `draw` of a firing, and reports the firing.
    #[inline]
    pub(super) fn finish_firing(
        &self,
        machine: &mut Machine,
        sink: &mut EventSink,
        activation: &Activation,
        before: &crate::eval::Checkpoint,
        number: u64,
    ) {
        self.obey_signals(machine, before.signals);
        sink.report_firing(&self.program, machine, activation, before, number);
        machine.signals.truncate(before.signals);
    }

    pub(super) fn obey_signals(&self, machine: &mut Machine, first: usize) {
        let is_ending = |signal: &&PendingSignal| matches!(signal.verb, Verb::Win | Verb::Lose | Verb::Draw);
        if let Some(&PendingSignal { verb, subject, .. }) = machine.signals[first..].iter().rfind(is_ending) {
            self.end(machine, verb, subject);
        }
    }

    /// Asserts the facts of a finished game. `subject` is the player who wins or loses.
    pub fn end(&self, machine: &mut Machine, verb: Verb, subject: Word) {
        let game = self.program.game();
        if verb == Verb::Draw {
            machine.memory.assert(game.drawn, &[], &machine.heap);
        }
        for &player in game.players.iter().filter(|_| verb != Verb::Draw) {
            let has_won = (player == subject) == (verb == Verb::Win);
            machine.memory.assert(if has_won { game.won } else { game.lost }, &[player], &machine.heap);
        }
        machine.memory.assert(game.over, &[], &machine.heap);
    }

    /// Ends the game from outside its rules, for or against a seat.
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
        sink.announce_changes(&self.program, machine, mark, || None);
        Settling::after(self, mark).run(machine, sink).map(drop)
    }

    /// Ends the game if a settled position has no move. Lists the moves, if given somewhere to.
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
                    || self.has_match(machine, &self.move_rules)?
                    || self.has_match(machine, &self.chance_rules)?
            }
        };
        if can_move || self.is_over(machine) {
            return Ok(());
        }
        self.declare(machine, sink, self.program.game().stuck.verb(), self.turn(machine))
    }

    /// The rest of a random game, if the game's hook can play it. `draws` is spent either way.
    #[inline]
    pub(super) fn play_out(&self, machine: &Machine, draws: &mut Draws) -> Option<Ending> {
        if self.is_over(machine) { None } else { self.twin.as_ref()?.play_out(self, machine, draws) }
    }

    /// Whether the game's twin played this legal move.
    #[inline]
    pub fn twin_plays(&self, machine: &mut Machine, chosen: &Move) -> Result<bool> {
        self.any_twin().map_or(Ok(false), |twin| twin.play(self, machine, chosen))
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
        if sink.is_watching() || !self.twin_plays(machine, chosen)? {
            let activation =
                self.find_match(machine, chosen)?.ok_or_else(|| self.illegal(machine, chosen))?;
            self.play(machine, sink, &activation)?;
        }
        self.conclude(machine, sink, next)
    }
}
