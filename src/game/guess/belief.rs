//! One player's belief, kept up to date as a game goes on.

use super::guesses::{Accuracy, Guesses};
use super::particles::{ParticleFilter, visible_digests};
use super::simulator::{Evidence, Expected, Simulator};
use super::state::Distribution;
use super::{exact, set_up};
use crate::eval::{Cancel, Machine};
use crate::game::observation::{Event, Observation};
use crate::game::{Position, Viewer};
use crate::source::{Diagnostic, Error, ErrorKind, Result};

/// How many moves may be tried in search of one history that agrees with an observation.
const MAX_REPAIR_PLIES: u64 = 400_000;

/// What a player can conclude from its observations. It is a function of those alone, with no seed, so it does not
/// matter when it is updated, or whether it is made again from the start.
#[derive(Clone)]
pub(crate) struct Belief {
    simulator: Simulator,
    /// How many observations it has taken in, and the trail of the last.
    taken: usize,
    trail: u64,
    filter: Filter,
    accuracy: Accuracy,
}

#[derive(Clone)]
enum Filter {
    Exact {
        states: Distribution,
        /// An earlier belief, and the evidence since. Particles start there, so that they know their choices.
        origins: Distribution,
        since: Vec<(Evidence, usize)>,
    },
    Particles(Box<ParticleFilter>),
}

/// All that a belief may read of the real game.
#[derive(Clone, Copy)]
struct Witness<'p> {
    position: &'p Position,
    seat: usize,
}

impl<'p> Witness<'p> {
    fn observations(self) -> &'p [Observation] {
        self.position.observations.of(self.seat)
    }

    /// The facts that the player saw after so many plies.
    fn view_after(self, plies: usize) -> Machine {
        let mut machine = self.position.machine.clone();
        if let Some(next) = self.position.history.get(plies) {
            machine.roll_back(&next.before);
        }
        self.position.referee.hide(&mut machine, Viewer::Seat(self.seat));
        machine
    }
}

impl Filter {
    fn starting_at(states: Distribution) -> Self {
        Self::Exact { origins: states.clone(), states, since: Vec::new() }
    }
}

impl Belief {
    /// The guesses of the player to move, in a real position of a game that hides anything. `kept` is that
    /// player's belief from an earlier call, and saves work if this is the same game.
    pub fn guesses(
        kept: &mut Option<Box<Self>>,
        position: &Position,
        cancel: Option<Cancel>,
    ) -> Result<Guesses> {
        let witness = Witness { position, seat: position.turn() };
        let mut belief = match kept.take() {
            Some(belief) if belief.is_of(witness) => belief,
            _ => Box::new(Self::new(witness)),
        };
        belief.simulator.machine.cancel = cancel;
        while belief.taken < witness.observations().len() {
            belief.observe(witness).map_err(|error| {
                let player =
                    position.machine.heap.show(position.referee.program.game().players[witness.seat]);
                error.with_note(format!("in a guess at what `{player}` cannot see"))
            })?;
        }
        let guesses = Guesses::new(
            &position.referee,
            &belief.simulator.machine.heap,
            &belief.states(),
            belief.accuracy,
        );
        *kept = Some(belief);
        Ok(guesses)
    }

    /// How many moves it has tried.
    #[cfg(test)]
    pub(super) fn plies(&self) -> u64 {
        self.simulator.plies
    }

    fn new(witness: Witness) -> Self {
        let mut simulator = Simulator::new(&witness.position.referee, witness.seat);
        let filter = Filter::starting_at(Distribution::only(simulator.save()));
        Self { simulator, taken: 0, trail: 0, filter, accuracy: Accuracy::Exact }
    }

    /// Whether what it has taken in is the start of these observations.
    fn is_of(&self, witness: Witness) -> bool {
        let last = witness.observations().get(self.taken - 1);
        self.simulator.seat == witness.seat && last.is_some_and(|last| last.trail == self.trail)
    }

    fn states(&self) -> Distribution {
        match &self.filter {
            Filter::Exact { states, .. } => states.clone(),
            Filter::Particles(particles) => particles.distribution(),
        }
    }

    /// Takes in the next observation.
    fn observe(&mut self, witness: Witness) -> Result<()> {
        let observations = witness.observations();
        let Observation { event, view, trail, plies } = &observations[self.taken];
        let views = Some((observations[self.taken.saturating_sub(1)].view, *view));
        self.taken += 1;
        self.trail = *trail;
        let expected = match event {
            Event::SetUp => return self.set_up(witness, *plies),
            Event::Start => Expected::Start,
            Event::Chance => Expected::Chance,
            Event::Secret => Expected::Secret,
            Event::Move(seen) => {
                Expected::Move(seen.import(&witness.position.machine.heap, &mut self.simulator.machine.heap)?)
            }
            Event::Turn(legal) => Expected::Turn(Some(*legal)),
        };
        self.filter(witness, Evidence { expected, views }, *plies)
    }

    fn set_up(&mut self, witness: Witness, plies: usize) -> Result<()> {
        self.filter(witness, Evidence { expected: Expected::Start, views: None }, plies)?;
        let starts = self.states();
        self.filter(witness, Evidence { expected: Expected::Turn(None), views: None }, plies)?;
        let deals = self.states();
        let states = set_up::first_belief(&mut self.simulator, &starts, &deals, &witness.view_after(plies))?;
        if states.is_empty() {
            return Err(no_guess(witness, None));
        }
        self.filter = Filter::starting_at(states);
        self.accuracy = Accuracy::Redealt;
        Ok(())
    }

    fn filter(&mut self, witness: Witness, evidence: Evidence, plies: usize) -> Result<()> {
        let mut pending = vec![(evidence, plies)];
        if let Filter::Exact { states, origins, since } = &mut self.filter {
            let filtered = exact::filter(&mut self.simulator, states, &pending[0].0)?;
            since.append(&mut pending);
            match filtered {
                Some(next) if next.is_empty() => return Err(no_guess(witness, None)),
                Some(next) if next.len() == 1 => self.filter = Filter::starting_at(next),
                Some(next) => *states = next,
                None => {
                    pending = std::mem::take(since);
                    self.filter = Filter::Particles(Box::new(ParticleFilter::new(origins, self.trail)));
                    self.accuracy = self.accuracy.max(Accuracy::Sampled);
                }
            }
        }
        let Filter::Particles(particles) = &mut self.filter else { return Ok(()) };
        let max_plies = MAX_REPAIR_PLIES.min(self.simulator.machine.limits.nodes);
        for (evidence, plies) in pending {
            let seen =
                || visible_digests(&witness.position.referee, &witness.view_after(plies), witness.seat);
            if !particles.filter(&mut self.simulator, &evidence, seen, max_plies)? {
                return Err(no_guess(witness, Some(max_plies)));
            }
        }
        Ok(())
    }
}

/// `limit` is the number of moves that were tried, unless every history was.
fn no_guess(witness: Witness, limit: Option<u64>) -> Error {
    let message = "no guess agrees with what the player has seen";
    let message = match limit {
        Some(limit) => format!("{message}, within the limit of {limit} moves tried"),
        None => message.to_owned(),
    };
    let help = if matches!(witness.observations()[0].event, Event::SetUp) {
        "a guess cannot use the hidden facts that a position is given; reach the position by moves, chance's included"
    } else {
        "reveal less at once, as facts that show how near a guess is, or use a policy that does not look ahead"
    };
    Diagnostic::fixed_limit(message).with_help(help).into_error(ErrorKind::Limit)
}
