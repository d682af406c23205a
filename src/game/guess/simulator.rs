//! Plays the games that a player imagines, and tests them against what it has seen.

use std::sync::Arc;

use super::state::{KindFacts, State};
use crate::engine::EventSink;
use crate::eval::Machine;
use crate::game::observation::hash_of_moves;
use crate::game::{Move, Moves, Referee, Setup};
use crate::memory::Compaction;
use crate::source::Result;

/// What an imagined game must do next, to agree with one observation. Before it, chance may make any number of
/// moves that the player would not notice.
#[derive(Clone)]
pub(super) struct Evidence {
    pub expected: Expected,
    /// The digests of what the player sees before and after it. `None` lets it see anything.
    pub views: Option<(u128, u128)>,
}

#[derive(Clone)]
pub(super) enum Expected {
    Start,
    Chance,
    Secret,
    Move(Move),
    /// A player is to move, and has the legal moves with this hash, if one is given.
    Turn(Option<u64>),
}

/// What can happen next in an imagined game.
pub(super) enum Next {
    /// It agrees with the evidence as it stands.
    Agreement,
    /// One of these moves is played. With none, the game does not agree.
    Moves(Moves),
}

/// What a move has done for the evidence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Agrees,
    /// The player would not have noticed it.
    Unnoticed,
    Differs,
}

/// A machine of the player's own, which never holds the real position's hidden facts.
#[derive(Clone)]
pub(super) struct Simulator {
    pub referee: Arc<Referee>,
    pub machine: Machine,
    pub seat: usize,
    /// How many moves it has played, as a measure of work.
    pub plies: u64,
    /// The state that was last loaded or saved, with which the next may share kinds.
    latest: State,
}

impl Simulator {
    pub fn new(referee: &Arc<Referee>, seat: usize) -> Self {
        let machine = referee.program.machine();
        let kinds = referee.program.code.state_kinds.iter();
        let latest =
            State { digest: 0, kinds: kinds.map(|&kind| Arc::new(KindFacts::of(&machine, kind))).collect() };
        Self { referee: Arc::clone(referee), machine, seat, plies: 0, latest }
    }

    pub fn load(&mut self, state: &State) -> Result<()> {
        for facts in state.kinds.iter() {
            facts.load(&mut self.machine, None)?;
        }
        self.latest = state.clone();
        // The heap is never swept, since states refer to its values.
        self.machine.memory.commit();
        if self.machine.memory.wants_compacting(0) {
            self.machine.memory.compact(Compaction::Cheap);
        }
        Ok(())
    }

    pub fn save(&mut self) -> State {
        let mut kinds = self.latest.kinds.to_vec();
        for facts in &mut kinds {
            if facts.digest != self.machine.memory.table(facts.kind).digest() {
                *facts = Arc::new(KindFacts::of(&self.machine, facts.kind));
            }
        }
        self.latest = State { digest: self.digest(), kinds: kinds.into() };
        self.latest.clone()
    }

    pub fn digest(&self) -> u128 {
        self.machine.memory.digest(&self.referee.program.code.state_kinds)
    }

    pub fn view(&self) -> u128 {
        self.referee.view_digest(&self.machine, self.seat)
    }

    /// Makes a start position. The machine must have no facts.
    pub fn start(&mut self, evidence: &Evidence) -> Result<Progress> {
        self.count_ply()?;
        let sink = &mut EventSink::default();
        self.referee.start(&mut self.machine, sink, &Setup::default(), &mut Moves::default())?;
        let agrees = evidence.views.is_none_or(|(_, after)| self.view() == after);
        Ok(if agrees { Progress::Agrees } else { Progress::Differs })
    }

    pub fn next(&mut self, evidence: &Evidence) -> Result<Next> {
        let mut moves = Moves::default();
        self.referee.list_moves(&mut self.machine, &mut moves)?;
        if moves.is_chance {
            return Ok(Next::Moves(moves));
        }
        match &evidence.expected {
            Expected::Turn(legal)
                if legal.is_none_or(|legal| legal == hash_of_moves(&moves, &self.machine.heap)) =>
            {
                return Ok(Next::Agreement);
            }
            Expected::Secret => moves.list.retain(|listed| self.referee.is_secret(listed)),
            Expected::Move(seen) => moves.list.retain(|listed| listed == seen),
            _ => moves.clear(),
        }
        Ok(Next::Moves(moves))
    }

    /// Plays one of the moves that `next` gave.
    pub fn play(&mut self, moves: &Moves, index: usize, evidence: &Evidence) -> Result<Progress> {
        self.count_ply()?;
        self.referee.advance(&mut self.machine, &mut EventSink::default(), &moves.list[index], None)?;
        let Some((before, after)) = evidence.views else { return Ok(Progress::Unnoticed) };
        let view = self.view();
        Ok(if moves.is_chance && view == before {
            Progress::Unnoticed
        } else if view == after && moves.is_chance == matches!(evidence.expected, Expected::Chance) {
            Progress::Agrees
        } else {
            Progress::Differs
        })
    }

    fn count_ply(&mut self) -> Result<()> {
        self.plies += 1;
        if let Some(cancel) = &self.machine.cancel {
            cancel.check()?;
        }
        Ok(())
    }
}
