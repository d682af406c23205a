//! Random games, played on a circuit that is made from the rules.
//!
//! Most board games can only ever have a few thousand facts. `ground` lists them, and every match that a rule could
//! have among them, as a gate that is on while the match holds. A move then only switches the gates that its facts
//! feed. Whatever the circuit cannot do, errors included, it declines, and the game is played by the rules.

mod gates;
mod ground;
mod net;
mod playout;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::{Draws, Ending, Referee};
use crate::compile::Matcher;
use crate::eval::{Machine, Verb};
use crate::value::KindId;
use ground::Refusal;
use net::{Net, Probe};

/// A fact that the game could have. The first are the `turn` facts, in the order of the seats.
type Atom = u32;

/// An action in which every value is known.
enum Step {
    Assert(Atom),
    Retract(Atom),
    /// Declines unless the fact is there, and is the one that was there when the firing began.
    Expect(Atom),
    /// The first branch whose test is on.
    First(Vec<(Probe, Vec<Step>)>),
    /// Every branch whose test is on before any is taken.
    Each(Vec<(Probe, Vec<Step>)>),
    /// `win`, `lose` or `draw`, and the seat.
    End(Verb, usize),
    KeepTurn,
    Decline,
}

/// One match that a rule could have.
#[derive(Default)]
struct Instance {
    steps: Vec<Step>,
    /// Shared by those that have the same rule, facts and values.
    identity: u32,
    weight: f64,
}

/// The instances that count while it is one seat's turn, in the order of the rules. Each is a range of words of lamps.
struct Menus {
    settlers: Range<usize>,
    chances: Range<usize>,
    moves: Range<usize>,
}

struct Circuit {
    net: Net,
    instances: Vec<Instance>,
    /// Each lamp's place in `instances`.
    lamps: Vec<u32>,
    /// By seat.
    menus: Vec<Menus>,
    /// For each atom, the key that it shares with the atoms that it would replace.
    keys: Vec<u32>,
    by_digest: FxHashMap<u128, Atom>,
    changing_kinds: Vec<KindId>,
    /// The kinds that no rule changes, and their digest. Their facts are built into the gates.
    fixed: (Vec<KindId>, u128),
    /// By seat: `won` and `lost`. Then `drawn` and `over`.
    results: (Vec<[Atom; 2]>, [Atom; 2]),
    /// Each measure's values. If it would fail, the first that is on has none.
    measures: Vec<Vec<(Probe, Option<f64>)>>,
    is_weighted: bool,
}

/// Makes a game's circuit once the games played without it have cost more than making it would.
#[derive(Default)]
pub(crate) struct Workshop {
    /// `None` inside if the game cannot have one.
    finished: OnceLock<Option<playout::Ready>>,
    demand: Mutex<Demand>,
    /// Games declined, less games played since.
    declines: AtomicU32,
}

#[derive(Default)]
struct Demand {
    games: u64,
    last_budget: u64,
}

impl Workshop {
    #[inline]
    pub fn play_out(
        &self,
        referee: &Referee,
        machine: &Machine,
        draws: &mut Draws,
        deadline: Option<Instant>,
    ) -> Option<Ending> {
        const MOST_DECLINES: u32 = 256;
        let ready = self.finished.get().or_else(|| self.consider(referee, machine, deadline))?.as_ref()?;
        let declines = Some(self.declines.load(Relaxed)).filter(|&declines| declines < MOST_DECLINES)?;
        let ending = ready.play_out(referee, machine, draws);
        // Threads share this, so it is written only when it must be.
        if declines > 0 || ending.is_none() {
            self.declines.store(if ending.is_none() { declines + 1 } else { declines - 1 }, Relaxed);
        }
        ending
    }

    /// Each try has four times the budget of the last, so the failed ones cost a fixed share of the play so far.
    #[cold]
    fn consider(
        &self,
        referee: &Referee,
        machine: &Machine,
        deadline: Option<Instant>,
    ) -> Option<&Option<playout::Ready>> {
        const BUDGET_A_GAME: u64 = 50;
        /// A step of grounding takes about as long as this many of the machine's.
        const STEPS_IN_ONE: u64 = 16;
        /// More than any step has been seen to take, since a move that is late is forfeited.
        const LONGEST_STEP: Duration = Duration::from_micros(2);
        const BUDGETS: Range<u64> = 2_000..8_000_000;
        let program = &referee.program;
        if program.matcher == Matcher::Naive || program.meter.is_some() || machine.limits.are_lowered() {
            return Some(self.finished.get_or_init(|| None));
        }
        let mut demand = self.demand.try_lock().ok()?;
        demand.games += 1;
        let budget = (demand.games * BUDGET_A_GAME + machine.steps / STEPS_IN_ONE).min(BUDGETS.end);
        let is_too_late = |deadline| Instant::now() + LONGEST_STEP * budget as u32 > deadline;
        if deadline.is_some_and(is_too_late)
            || budget < (4 * demand.last_budget).clamp(BUDGETS.start, BUDGETS.end)
        {
            return None;
        }
        demand.last_budget = budget;
        match ground::ground(referee, machine, budget) {
            Err(Refusal::OverBudget) if budget < BUDGETS.end => None,
            made => Some(self.finished.get_or_init(|| playout::Ready::new(made.ok()?, referee, machine))),
        }
    }
}
