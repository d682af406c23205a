//! The approximate filter, for when there are too many positions to keep them all.
//!
//! It is a particle filter. Each particle is one imagined history. At an observation each is played on at random,
//! and dropped unless it agrees. When few are left, new ones are made from them by Metropolis-Hastings: one random
//! choice in a history is made afresh, and the result is kept if it still agrees with all that was seen. When none
//! is left, the same changes serve as a local search for one that agrees.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::simulator::{Evidence, Expected, Next, Progress, Simulator};
use super::state::{Distribution, State};
use crate::eval::{Choice, Chooser, Machine, Stream, weighted_draw};
use crate::game::Referee;
use crate::game::observation::hash_of_move;
use crate::memory::digest_of;
use crate::source::Result;

const PARTICLES: usize = 256;
/// How often each particle is played on, at most, for one observation.
const MAX_ATTEMPTS: usize = 32;
/// A history's choices can be changed only for this many observations, which bounds its size.
const MAX_STEPS: usize = 1_000;
/// A new particle is this many proposals away from the one before, unless they take more moves than this.
const PROPOSALS_PER_PARTICLE: usize = 24;
const PLIES_PER_PARTICLE: u64 = 160;
/// The local search starts again from another particle after this many proposals that bring it no nearer.
const PATIENCE: usize = 4_000;
/// The distance of a history whose next move cannot even be played.
const FAR: usize = usize::MAX;

#[derive(Clone)]
pub(super) struct ParticleFilter {
    /// They are equally likely.
    particles: Vec<Particle>,
    /// What each step of a particle agrees with.
    evidence: VecDeque<Evidence>,
    random: Stream,
}

#[derive(Clone)]
struct Particle {
    /// The position before the first step.
    origin: State,
    steps: VecDeque<Arc<Step>>,
}

/// The part of a history that lies behind one observation.
struct Step {
    choices: Vec<Choice>,
    /// Where it ends.
    state: State,
}

/// A step that has just been played on the simulator.
struct Attempt {
    chooser: Box<Chooser>,
    /// `None` if no move was left to play.
    progress: Option<Progress>,
}

impl Particle {
    /// The position before the step with this index.
    fn state_before(&self, index: usize) -> &State {
        if index == 0 { &self.origin } else { &self.steps[index - 1].state }
    }

    fn state(&self) -> &State {
        self.state_before(self.steps.len())
    }

    fn with_step(&self, simulator: &mut Simulator, attempt: Attempt) -> Self {
        let mut particle = self.clone();
        particle.steps.push_back(attempt.into_step(simulator));
        particle
    }
}

impl Attempt {
    fn agrees(&self) -> bool {
        self.progress == Some(Progress::Agrees)
    }

    fn into_step(self, simulator: &mut Simulator) -> Arc<Step> {
        Arc::new(Step { choices: self.chooser.made, state: simulator.save() })
    }
}

impl ParticleFilter {
    pub fn new(origins: &Distribution, seed: u64) -> Self {
        let mut random = Stream::new(&[seed]);
        let (states, weights): (Vec<State>, Vec<f64>) = origins.iter().cloned().unzip();
        let mut particles = Vec::new();
        for _ in 0..PARTICLES {
            let origin = states[weighted_draw(&weights, states.len(), &mut random)].clone();
            particles.push(Particle { origin, steps: VecDeque::new() });
        }
        Self { particles, evidence: VecDeque::new(), random }
    }

    pub fn distribution(&self) -> Distribution {
        let mut distribution = Distribution::default();
        for particle in &self.particles {
            distribution.add(particle.state().digest, 1.0, || particle.state().clone());
        }
        distribution.normalised()
    }

    /// Takes in one observation. `seen` gives the [`visible_digests`] after it. False if no history that agrees is
    /// found in `max_plies` moves.
    pub fn filter(
        &mut self,
        simulator: &mut Simulator,
        evidence: &Evidence,
        seen: impl FnOnce() -> FxHashSet<u128>,
        max_plies: u64,
    ) -> Result<bool> {
        self.forget_oldest_step();
        self.evidence.push_back(evidence.clone());
        let mut survivors = self.play_on(simulator)?;
        if survivors.is_empty() {
            let Some(repaired) = self.repair(simulator, &seen(), max_plies)? else { return Ok(false) };
            survivors.push(repaired);
        }
        if survivors.len() < PARTICLES / 2 {
            survivors = self.replenish(simulator, survivors)?;
        }
        while survivors.len() > PARTICLES {
            survivors.swap_remove(self.random.below(survivors.len()));
        }
        self.particles = survivors;
        Ok(true)
    }

    fn forget_oldest_step(&mut self) {
        if self.evidence.len() < MAX_STEPS {
            return;
        }
        self.evidence.pop_front();
        for particle in &mut self.particles {
            particle.origin = particle.state_before(1).clone();
            particle.steps.pop_front();
        }
    }

    /// Rejection sampling. Every particle gets the same number of attempts, so the survivors are equally likely.
    fn play_on(&mut self, simulator: &mut Simulator) -> Result<Vec<Particle>> {
        let evidence = &self.evidence[self.evidence.len() - 1];
        let mut survivors = Vec::new();
        for _ in 0..MAX_ATTEMPTS {
            let mut has_chosen = false;
            for particle in &self.particles {
                let chooser = Chooser::new(self.random.seed(), &[], None);
                let attempt = attempt(simulator, particle.state(), evidence, chooser)?;
                has_chosen |= attempt.chooser.made.iter().any(Choice::has_alternatives);
                if attempt.agrees() {
                    survivors.push(particle.with_step(simulator, attempt));
                }
            }
            if survivors.len() >= PARTICLES || !has_chosen {
                break;
            }
        }
        Ok(survivors)
    }

    /// Runs a Markov chain from each survivor, and keeps several points of each chain.
    fn replenish(&mut self, simulator: &mut Simulator, survivors: Vec<Particle>) -> Result<Vec<Particle>> {
        let chain_length = PARTICLES.div_ceil(survivors.len());
        let mut particles = Vec::new();
        for mut particle in survivors {
            for _ in 0..chain_length {
                let last_ply = simulator.plies + PLIES_PER_PARTICLE;
                for _ in 0..PROPOSALS_PER_PARTICLE {
                    if let Some((proposal, last)) = self.propose(simulator, &particle)?
                        && last == Some(Progress::Agrees)
                    {
                        particle = proposal;
                    }
                    if simulator.plies > last_ply {
                        break;
                    }
                }
                particles.push(particle.clone());
            }
        }
        Ok(particles)
    }

    /// Hill climbing, among the histories that agree with all but the last observation, toward the facts that
    /// the player now sees.
    fn repair(
        &mut self,
        simulator: &mut Simulator,
        seen: &FxHashSet<u128>,
        max_plies: u64,
    ) -> Result<Option<Particle>> {
        let evidence = self.evidence[self.evidence.len() - 1].clone();
        let distance = |simulator: &Simulator, last: Option<Progress>| match last {
            Some(Progress::Agrees) => 0,
            Some(_) => {
                let imagined = visible_digests(&simulator.referee, &simulator.machine, simulator.seat);
                1 + imagined.symmetric_difference(seen).count()
            }
            None => FAR,
        };
        let last_ply = simulator.plies + max_plies;
        while simulator.plies < last_ply {
            let start = &self.particles[self.random.below(self.particles.len())];
            let first =
                attempt(simulator, start.state(), &evidence, Chooser::new(self.random.seed(), &[], None))?;
            let mut nearest = distance(simulator, first.progress);
            let mut particle = start.with_step(simulator, first);
            let mut patience = PATIENCE;
            while nearest > 0 && patience > 0 && simulator.plies < last_ply {
                patience -= 1;
                // A proposal counts as work even if it plays no move.
                simulator.plies += 1;
                let Some((proposal, last)) = self.propose(simulator, &particle)? else { continue };
                let found = distance(simulator, last);
                if found < nearest {
                    patience = PATIENCE;
                }
                if found <= nearest {
                    nearest = found;
                    particle = proposal;
                }
            }
            if nearest == 0 {
                return Ok(Some(particle));
            }
        }
        Ok(None)
    }

    /// Makes one choice afresh, and plays the rest of the history again. Gives the result, and how its last step
    /// went, unless it is rejected. The simulator is then at its end.
    ///
    /// Now and then every later choice is made afresh too, since two histories that agree may differ in several.
    fn propose(
        &mut self,
        simulator: &mut Simulator,
        particle: &Particle,
    ) -> Result<Option<(Particle, Option<Progress>)>> {
        let Some((first, choice)) = self.pick_choice(particle) else { return Ok(None) };
        let repeats_the_rest = self.random.below(4) > 0;
        let mut steps: Vec<Arc<Step>> = Vec::new();
        let mut ratio = 1.0;
        let mut progress = None;
        for index in first..particle.steps.len() {
            let earlier = &particle.steps[index];
            let redrawn = if index == first { Some(choice) } else { None };
            let repeated = if repeats_the_rest { earlier.choices.len() } else { redrawn.unwrap_or(0) };
            let chooser = Chooser::new(self.random.seed(), &earlier.choices[..repeated], redrawn);
            let before = steps.last().map_or(particle.state_before(first), |step| &step.state);
            let attempt = attempt(simulator, before, &self.evidence[index], chooser)?;
            // A history that rejoins the old one ends in the same position, and so is of no use.
            let is_useful = attempt.agrees() && simulator.digest() != earlier.state.digest;
            if !is_useful && index + 1 < particle.steps.len() {
                return Ok(None);
            }
            ratio *= attempt.chooser.likelihood_ratio;
            progress = attempt.progress;
            steps.push(attempt.into_step(simulator));
        }
        if self.random.fraction() >= ratio {
            return Ok(None);
        }
        let mut proposal = particle.clone();
        proposal.steps.truncate(first);
        proposal.steps.extend(steps);
        Ok(Some((proposal, progress)))
    }

    /// The index of a step, and of a choice in it. Half of the time a recent one is likelier, since the old
    /// choices of a long game have mostly ceased to matter.
    fn pick_choice(&mut self, particle: &Particle) -> Option<(usize, usize)> {
        let mut newest_first = Vec::new();
        for (index, step) in particle.steps.iter().enumerate().rev() {
            for (number, choice) in step.choices.iter().enumerate().rev() {
                if choice.has_alternatives() {
                    newest_first.push((index, number));
                }
            }
        }
        let mut count = newest_first.len();
        if self.random.below(2) == 0 {
            count >>= self.random.below(count.max(1).ilog2() as usize);
        }
        newest_first.get(self.random.below(count)).copied()
    }
}

/// Plays from a position until it agrees with the evidence, or cannot.
fn attempt(
    simulator: &mut Simulator,
    before: &State,
    evidence: &Evidence,
    chooser: Chooser,
) -> Result<Attempt> {
    simulator.load(before)?;
    simulator.machine.chooser = Some(Box::new(chooser));
    let progress = play_to_observation(simulator, evidence);
    let chooser = simulator.machine.chooser.take().expect("it was just put there");
    Ok(Attempt { chooser, progress: progress? })
}

fn play_to_observation(simulator: &mut Simulator, evidence: &Evidence) -> Result<Option<Progress>> {
    if matches!(evidence.expected, Expected::Start) {
        return simulator.start(evidence).map(Some);
    }
    for _ in 0..simulator.machine.limits.moves {
        let Next::Moves(moves) = simulator.next(evidence)? else { return Ok(Some(Progress::Agrees)) };
        if moves.list.is_empty() {
            break;
        }
        let Machine { chooser, heap, .. } = &mut simulator.machine;
        let chooser = chooser.as_mut().expect("an attempt has a chooser");
        let index =
            chooser.choose(moves.list.len(), |index| hash_of_move(&moves.list[index], heap), &moves.weights);
        let progress = simulator.play(&moves, index, evidence)?;
        if progress != Progress::Unnoticed {
            return Ok(Some(progress));
        }
    }
    Ok(None)
}

/// The digest of each fact that a seat sees.
pub(super) fn visible_digests(referee: &Referee, machine: &Machine, seat: usize) -> FxHashSet<u128> {
    let mut digests = FxHashSet::default();
    for &kind in &referee.program.code.state_kinds {
        let name = referee.program.model.kind(kind).symbol;
        for fact in referee.visible_facts(machine, kind, seat) {
            digests.insert(digest_of(name, machine.memory.fields(fact), &machine.heap));
        }
    }
    digests
}
