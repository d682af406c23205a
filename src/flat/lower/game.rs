//! Lowers each operation of a game to a routine, and inlines the small ones into their callers.

use super::lowerer::Lowerer;
use super::routines::{GameOperation, GameRoutines, LoweredRoutine, Obstacle};
use super::settle::{DIRTY, ENDING};
use super::value::Value;
use crate::eval::Verb;
use crate::flat::code::{Arg, BlockId, DeclineReason, Interval, Op, RoutineId};

/// An operation with at most this many instructions can be inlined.
const MAX_INLINED_SIZE: usize = 400;
/// An ending has a bit for each seat.
const MAX_SEATS: usize = 60;
const COUNT: Interval = Interval::new(0, 1 << 30);
const CODE: Interval = Interval::new(0, i64::MAX);

impl GameOperation {
    /// The ranges of the parameters, and the range of the result.
    fn signature(self) -> (&'static [Interval], Interval) {
        match self {
            Self::End => (&[ENDING], DIRTY),
            Self::Derive | Self::Settle => (&[DIRTY], DIRTY),
            Self::IsLegal => (&[Interval::ALL], Interval::BOOLEAN),
            Self::IsAllowed => (&[CODE], Interval::BOOLEAN),
            Self::Stuck | Self::Resign | Self::Count | Self::List => (&[], COUNT),
            Self::Play | Self::Advance | Self::AdvanceAndCount | Self::AdvanceAndList => (&[CODE], COUNT),
            Self::AdvanceByIndex => (&[COUNT], COUNT),
        }
    }
}

impl Lowerer<'_> {
    pub fn game_routines(&mut self) -> Result<GameRoutines, Obstacle> {
        Ok(GameRoutines {
            count: self.operation_routine(GameOperation::Count).into_result()?,
            list: self.operation_routine(GameOperation::List).into_result()?,
            play: self.operation_routine(GameOperation::Play).into_result()?,
            resign: self.operation_routine(GameOperation::Resign).into_result()?,
            advance: self.operation_routine(GameOperation::Advance).into_result()?,
            advance_and_count: self.operation_routine(GameOperation::AdvanceAndCount).into_result()?,
            advance_and_list: self.operation_routine(GameOperation::AdvanceAndList).into_result()?,
            advance_by_index: self.operation_routine(GameOperation::AdvanceByIndex).into_result()?,
            measures: self.measure_routines(),
            payoff: self.payoff_routine().transpose()?,
        })
    }

    fn payoff_routine(&mut self) -> Option<Result<RoutineId, Obstacle>> {
        let game = self.referee.program.game();
        let payoff = game.payoff?;
        let lowered = self.new_routine(&[Interval::below(game.players.len())], |lowerer, args| {
            lowerer.score(payoff, &[Value::table(args[0], &game.players[..])])
        });
        Some(lowered.into_result())
    }

    fn measure_routines(&mut self) -> Vec<Result<RoutineId, Obstacle>> {
        let mut routines = Vec::new();
        for &measure in &self.referee.program.game().measures {
            let lowered = self.new_routine(&[], |lowerer, _| lowerer.score(measure, &[]));
            routines.push(lowered.into_result());
        }
        routines
    }

    /// The operation's routine, which is lowered the first time that it is needed.
    pub(super) fn operation_routine(&mut self, operation: GameOperation) -> LoweredRoutine {
        if let Some(lowered) = self.operations.get(&operation) {
            return lowered.clone();
        }
        let (parameters, _) = operation.signature();
        let lowered = self.without_graph(|lowerer| {
            lowerer.new_routine(parameters, |lowerer, args| lowerer.emit_operation(operation, args))
        });
        self.operations.insert(operation, lowered.clone());
        lowered
    }

    pub(super) fn call_operation(&mut self, operation: GameOperation, args: &[Arg]) -> Arg {
        if self.code.is_dead() {
            return Arg::ZERO;
        }
        let lowered = self.operation_routine(operation);
        let (_, result_range) = operation.signature();
        let result = self.call_routine(&lowered, args, result_range);
        self.code.forget_memory();
        result
    }

    /// Inlines the operation if it is small, and otherwise calls it. This is for those that run at every move.
    fn inline_operation(&mut self, operation: GameOperation, args: &[Arg]) -> Arg {
        let id = self.operation_routine(operation).id;
        if self.code.is_dead() || self.output.routines[id.index()].size() > MAX_INLINED_SIZE {
            return self.call_operation(operation, args);
        }
        self.emit_operation(operation, args)
    }

    fn emit_operation(&mut self, operation: GameOperation, args: &[Arg]) -> Arg {
        match operation {
            GameOperation::End => return self.end_game(args[0]),
            GameOperation::Derive => return self.derive_strata(args[0]),
            GameOperation::Settle => self.settle(args[0]),
            GameOperation::Play => {
                let dirty = self.act_on_move(args[0]);
                self.inline_operation(GameOperation::Settle, &[dirty]);
            }
            GameOperation::IsLegal => return self.is_legal(args[0]),
            GameOperation::IsAllowed => return self.is_allowed(args[0]),
            GameOperation::Stuck => self.end_stuck_game(),
            GameOperation::Resign => self.end_game_by(Verb::Lose),
            GameOperation::Count => return self.count_moves(),
            GameOperation::List => {
                let count = self.inline_operation(GameOperation::Count, &[]);
                self.expand_masks(count);
                return count;
            }
            GameOperation::Advance => {
                self.inline_operation(GameOperation::Play, args);
                let done = self.code.block();
                self.require_not_over(done);
                self.require_no_move(done);
                self.call_operation(GameOperation::Stuck, &[]);
                self.code.place(done);
            }
            GameOperation::AdvanceAndCount => return self.advance_and(GameOperation::Count, args[0]),
            GameOperation::AdvanceAndList => return self.advance_and(GameOperation::List, args[0]),
            GameOperation::AdvanceByIndex => {
                let code = self.move_at(args[0]);
                return self.advance_and(GameOperation::Count, code);
            }
        }
        Arg::ZERO
    }

    /// Plays a move and then runs `listing`, whose count also shows whether the next player is stuck.
    fn advance_and(&mut self, listing: GameOperation, code: Arg) -> Arg {
        self.inline_operation(GameOperation::Play, &[code]);
        let count = self.inline_operation(listing, &[]);
        let done = self.code.block();
        let is_none = self.code.compute(Op::Equal, count, 0);
        self.code.require(is_none, done);
        self.require_not_over(done);
        self.call_operation(GameOperation::Stuck, &[]);
        self.code.place(done);
        count
    }

    fn end_stuck_game(&mut self) {
        let game = self.referee.program.game();
        let Some(test) = game.stuck_if else { return self.end_game_by(game.stuck.verb()) };
        let draws = self.code.block();
        let done = self.code.block();
        // As a score, false is 0.0, whose bits are all 0.
        let applies = self.score(test, &[]);
        self.code.require(applies, draws);
        self.end_game_by(game.stuck.verb());
        self.code.jump(done);
        self.code.place(draws);
        self.end_game_by(Verb::Draw);
        self.code.place(done);
    }

    /// Ends the game with a `win`, `lose` or `draw` for the player to move.
    fn end_game_by(&mut self, verb: Verb) {
        let player = self.turn();
        let named = self.seat_bit(&player);
        let ending = self.ending(verb, named);
        let dirty = self.call_operation(GameOperation::End, &[ending]);
        if !self.referee.strata.is_empty() {
            self.call_operation(GameOperation::Derive, &[dirty]);
        }
    }

    pub(super) fn require_not_over(&mut self, over: BlockId) {
        let is_over = self.is_present(self.dense(self.referee.program.game().over), Arg::ZERO);
        let continues = self.code.not(is_over);
        self.code.require(continues, over);
    }

    /// The player whose turn it is.
    pub(super) fn turn(&mut self) -> Value {
        self.cell_fields(self.referee.program.game().turn, Arg::ZERO).remove(0)
    }

    pub(super) fn seat_of(&mut self, player: &Value) -> Arg {
        self.map_seat(player, |seat| seat as i64)
    }

    /// The player as a set of seats, with a bit for each.
    pub(super) fn seat_bit(&mut self, player: &Value) -> Arg {
        if self.referee.program.game().players.len() > MAX_SEATS {
            let span = self.model.rules.first().map(|rule| rule.span).unwrap_or_default();
            self.give_up(span, format!("it has more than {MAX_SEATS} players"), "seat fewer");
            return Arg::ZERO;
        }
        self.map_seat(player, |seat| 1 << seat)
    }

    fn map_seat(&mut self, player: &Value, map: fn(usize) -> i64) -> Arg {
        let game = self.referee.program.game();
        let player = self.stored(player, &game.player_type);
        if !matches!(player, Value::Constant(_) | Value::Table(_)) {
            self.code.decline(DeclineReason::Limit);
            return Arg::ZERO;
        }
        self.int_of_words(&player, |_, word| game.player_type.ordinal(word).map(map))
    }
}
