//! The exact filter, which is the forward algorithm of a hidden Markov model.
//!
//! Every move that could lie behind an observation is tried in every possible position, with every result of its
//! draws. Histories that reach the same position are merged, and their probabilities added.

use super::simulator::{Evidence, Expected, Next, Progress, Simulator};
use super::state::{Distribution, State};
use crate::eval::ScriptedDraws;
use crate::source::Result;

/// The filter gives up beyond this many positions, or this many moves for one observation.
const MAX_STATES: usize = 5_000;
const MAX_PLIES: u64 = 50_000;

/// Chance might go on unnoticed for ever, so what is left is dropped once it is this small a share.
const NEGLIGIBLE: f64 = 1e-12;

/// The positions that follow from `states` and agree with the evidence. `None` if there are too many to try.
pub(super) fn filter(
    simulator: &mut Simulator,
    states: &Distribution,
    evidence: &Evidence,
) -> Result<Option<Distribution>> {
    let last_ply = simulator.plies + MAX_PLIES;
    let mut step =
        Step { simulator, evidence, last_ply, agreeing: Distribution::default(), pending: states.clone() };
    while step.pending.total() > NEGLIGIBLE * step.agreeing.total() {
        for (state, weight) in std::mem::take(&mut step.pending).iter() {
            if !step.expand(state, *weight)? {
                return Ok(None);
            }
        }
    }
    Ok(Some(step.agreeing.normalised()))
}

/// The work on one observation.
struct Step<'a> {
    simulator: &'a mut Simulator,
    evidence: &'a Evidence,
    last_ply: u64,
    agreeing: Distribution,
    /// The positions that have yet to get as far as the observation.
    pending: Distribution,
}

impl Step<'_> {
    /// Tries every move of one position. False if the filter gives up.
    fn expand(&mut self, state: &State, weight: f64) -> Result<bool> {
        let evidence = self.evidence;
        self.simulator.load(state)?;
        if matches!(evidence.expected, Expected::Start) {
            return self.try_every_draw(weight, |simulator| simulator.start(evidence));
        }
        let Next::Moves(moves) = self.simulator.next(evidence)? else {
            self.agreeing.add(state.digest, weight, || state.clone());
            return Ok(true);
        };
        for (index, odds) in moves.odds().into_iter().enumerate() {
            if !self.try_every_draw(weight * odds, |simulator| simulator.play(&moves, index, evidence))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs `play` once for each way that its calls of `random` can fall. False if the filter gives up.
    fn try_every_draw(
        &mut self,
        weight: f64,
        play: impl Fn(&mut Simulator) -> Result<Progress>,
    ) -> Result<bool> {
        let mut script = ScriptedDraws::default();
        loop {
            let before = self.simulator.machine.checkpoint();
            self.simulator.machine.script = Some(script);
            let progress = play(self.simulator);
            script = self.simulator.machine.script.take().expect("it was just put there");
            let reached = match progress? {
                Progress::Agrees => Some(&mut self.agreeing),
                Progress::Unnoticed => Some(&mut self.pending),
                Progress::Differs => None,
            };
            if let Some(reached) = reached {
                reached.add(self.simulator.digest(), weight * script.odds(), || self.simulator.save());
            }
            self.simulator.machine.roll_back(&before);
            // One unlikely run shows that the draws can fall in very many ways.
            let has_too_many_runs = script.odds() * (MAX_PLIES as f64) < 1.0;
            let has_too_many_states = self.agreeing.len().max(self.pending.len()) > MAX_STATES;
            if has_too_many_runs || has_too_many_states || self.simulator.plies > self.last_ply {
                return Ok(false);
            }
            if !script.advance() {
                return Ok(true);
            }
        }
    }
}
