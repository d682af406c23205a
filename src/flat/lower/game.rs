//! The routines of a game, and how they call each other.

use super::settle::DIRTY;
use super::value::Value;
use super::{Built, Lowerer, Obstacle};
use crate::eval::Verb;
use crate::flat::code::{Arg, BlockId, Interval, Op, Reason, RoutineId};

/// A part that is no larger than this is copied into its callers.
const LARGEST_INLINED: usize = 400;
const COUNT: Interval = Interval::new(0, 1 << 30);
const CODE: Interval = Interval::new(0, i64::MAX);

/// Each is described by its argument, and then its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::flat) enum Part {
    /// An ending: the dirty bits of asserting it.
    End,
    /// Dirty bits: those that are left when derived facts are up to date.
    Derive,
    /// Dirty bits.
    Settle,
    /// The code of a legal move. Runs its actions, passes the turn and settles.
    Play,
    /// A code, or -1: whether that move is legal.
    IsLegal,
    /// Ends the game for the player whose turn it is.
    Stuck,
    Resign,
    /// How many moves there are. It leaves them as masks or as a list.
    Count,
    /// Likewise, and it leaves them as a list.
    List,
    /// The code of a legal move. Plays it, and ends the game if a player is then stuck.
    Advance,
    /// Likewise, and then as `Count` or as `List`.
    AdvanceAndCount,
    AdvanceAndList,
    /// A place among the moves that were last counted. As `AdvanceAndCount` of that move.
    AdvanceByPlace,
}

/// What the runtime calls.
#[derive(Clone)]
pub(in crate::flat) struct GameRoutines {
    pub play: RoutineId,
    pub resign: RoutineId,
    pub count: RoutineId,
    pub list: RoutineId,
    pub advance: RoutineId,
    pub advance_and_count: RoutineId,
    pub advance_and_list: RoutineId,
    pub advance_by_place: RoutineId,
    /// Each gives a float.
    pub measures: Vec<Result<RoutineId, Obstacle>>,
}

impl Part {
    fn signature(self) -> (&'static [Interval], Interval) {
        match self {
            Self::End => (&[Interval::USUAL], DIRTY),
            Self::Derive | Self::Settle => (&[DIRTY], DIRTY),
            Self::IsLegal => (&[Interval::ALL], Interval::TRUTH),
            Self::Stuck | Self::Resign | Self::Count | Self::List => (&[], COUNT),
            Self::Play | Self::Advance | Self::AdvanceAndCount | Self::AdvanceAndList => (&[CODE], COUNT),
            Self::AdvanceByPlace => (&[COUNT], COUNT),
        }
    }
}

impl Lowerer<'_> {
    pub fn game_routines(&mut self) -> Result<GameRoutines, Obstacle> {
        Ok(GameRoutines {
            count: self.part_routine(Part::Count).usable()?,
            list: self.part_routine(Part::List).usable()?,
            play: self.part_routine(Part::Play).usable()?,
            resign: self.part_routine(Part::Resign).usable()?,
            advance: self.part_routine(Part::Advance).usable()?,
            advance_and_count: self.part_routine(Part::AdvanceAndCount).usable()?,
            advance_and_list: self.part_routine(Part::AdvanceAndList).usable()?,
            advance_by_place: self.part_routine(Part::AdvanceByPlace).usable()?,
            measures: self
                .referee
                .program
                .game()
                .measures
                .iter()
                .map(|&measure| self.routine(&[], |lowerer, _| lowerer.score(measure, &[])).usable())
                .collect(),
        })
    }

    fn part_routine(&mut self, part: Part) -> Built {
        if let Some(built) = self.parts.get(&part) {
            return built.clone();
        }
        let built = self.routine(part.signature().0, |lowerer, args| lowerer.emit_part(part, args));
        self.parts.insert(part, built.clone());
        built
    }

    pub(super) fn call_part(&mut self, part: Part, args: &[Arg]) -> Arg {
        if self.code.is_dead() {
            return Arg::ZERO;
        }
        let built = self.part_routine(part);
        let result = self.call_routine(&built, args, part.signature().1);
        self.code.forget_memory();
        result
    }

    /// For the parts that run at every move.
    fn inline_part(&mut self, part: Part, args: &[Arg]) -> Arg {
        let id = self.part_routine(part).id;
        if self.code.is_dead() || self.output.routines[id.index()].size() > LARGEST_INLINED {
            return self.call_part(part, args);
        }
        self.emit_part(part, args)
    }

    fn emit_part(&mut self, part: Part, args: &[Arg]) -> Arg {
        match part {
            Part::End => return self.end_game(args[0]),
            Part::Derive => return self.derive_strata(args[0]),
            Part::Settle => self.settle(args[0]),
            Part::Play => {
                let dirty = self.act_on_move(args[0]);
                self.inline_part(Part::Settle, &[dirty]);
            }
            Part::IsLegal => return self.is_legal(args[0]),
            Part::Stuck => self.declare(self.referee.program.game().stuck.verb()),
            Part::Resign => self.declare(Verb::Lose),
            Part::Count => return self.count_moves(),
            Part::List => {
                let count = self.inline_part(Part::Count, &[]);
                self.expand_masks(count);
                return count;
            }
            Part::Advance => {
                self.inline_part(Part::Play, args);
                let done = self.code.block();
                self.require_not_over(done);
                self.require_no_move(done);
                self.call_part(Part::Stuck, &[]);
                self.code.place(done);
            }
            Part::AdvanceAndCount => return self.advance_and(Part::Count, args[0]),
            Part::AdvanceAndList => return self.advance_and(Part::List, args[0]),
            Part::AdvanceByPlace => {
                let code = self.move_at(args[0]);
                return self.advance_and(Part::Count, code);
            }
        }
        Arg::ZERO
    }

    fn advance_and(&mut self, listing: Part, code: Arg) -> Arg {
        self.inline_part(Part::Play, &[code]);
        let count = self.inline_part(listing, &[]);
        let done = self.code.block();
        let is_none = self.code.compute(Op::Equal, count, 0);
        self.code.require(is_none, done);
        self.require_not_over(done);
        self.call_part(Part::Stuck, &[]);
        self.code.place(done);
        count
    }

    fn declare(&mut self, verb: Verb) {
        let player = self.turn();
        let seat = self.seat_of(&player);
        let ending = self.ending(verb, seat);
        let dirty = self.call_part(Part::End, &[ending]);
        if !self.referee.strata.is_empty() {
            self.call_part(Part::Derive, &[dirty]);
        }
    }

    pub(super) fn require_not_over(&mut self, over: BlockId) {
        let is_over = self.is_present(self.dense(self.referee.program.game().over), Arg::ZERO);
        let goes_on = self.code.not(is_over);
        self.code.require(goes_on, over);
    }

    /// The player whose turn it is.
    pub(super) fn turn(&mut self) -> Value {
        self.cell_fields(self.referee.program.game().turn, Arg::ZERO).remove(0)
    }

    pub(super) fn seat_of(&mut self, player: &Value) -> Arg {
        let game = self.referee.program.game();
        let player = self.stored(player, &game.player_type);
        if !matches!(player, Value::Constant(_) | Value::Table(_)) {
            self.code.decline(Reason::Limit);
            return Arg::ZERO;
        }
        self.code_words(&player, |_, word| game.player_type.ordinal(word).map(|seat| seat as i64)).1
    }
}
