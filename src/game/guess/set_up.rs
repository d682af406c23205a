//! The first belief in a game that starts from given facts, which no history need lead to.
//!
//! The hidden facts that were given are of no use, since the player has not seen them. So the game is started and
//! dealt by its own rules, and the deals that look most like the given position get its visible facts.

use super::simulator::Simulator;
use super::state::{Distribution, State};
use crate::engine::EventSink;
use crate::eval::Machine;
use crate::game::settle::Settling;
use crate::source::Result;

/// `starts` are the game's own start positions, and `deals` the same once chance has moved. `seen` holds what
/// the player sees.
pub(super) fn first_belief(
    simulator: &mut Simulator,
    starts: &Distribution,
    deals: &Distribution,
    seen: &Machine,
) -> Result<Distribution> {
    let (start_likeness, starts) = most_alike(simulator, starts, seen)?;
    let (deal_likeness, deals) = most_alike(simulator, deals, seen)?;
    let view = simulator.referee.view_digest(seen, simulator.seat);
    let mut belief = Distribution::default();
    for (state, weight) in if deal_likeness > start_likeness { deals } else { starts } {
        simulator.load(&state)?;
        replace_visible_facts(simulator, seen)?;
        if simulator.view() == view {
            belief.add(simulator.digest(), weight, || simulator.save());
        }
    }
    Ok(belief.normalised())
}

/// The greatest number of kinds in which a state looks like `seen`, and the states that have so many.
fn most_alike(
    simulator: &mut Simulator,
    states: &Distribution,
    seen: &Machine,
) -> Result<(usize, Vec<(State, f64)>)> {
    let mut most = 0;
    let mut alike = Vec::new();
    for weighted in states.iter() {
        simulator.load(&weighted.0)?;
        let Simulator { referee, machine, seat, .. } = &*simulator;
        let agrees = |&&kind: &&_| {
            referee.view_digest_of(machine, kind, *seat) == referee.view_digest_of(seen, kind, *seat)
        };
        let likeness = referee.program.code.state_kinds.iter().filter(agrees).count();
        if likeness > most {
            most = likeness;
            alike.clear();
        }
        if likeness == most {
            alike.push(weighted.clone());
        }
    }
    Ok((most, alike))
}

fn replace_visible_facts(simulator: &mut Simulator, seen: &Machine) -> Result<()> {
    let Simulator { referee, machine, seat, .. } = simulator;
    for &kind in &referee.program.code.state_kinds {
        for fact in referee.visible_facts(machine, kind, *seat) {
            machine.memory.retract(fact, &machine.heap);
        }
        for fact in referee.visible_facts(seen, kind, *seat) {
            let mut fields = Vec::new();
            for &field in seen.memory.fields(fact) {
                fields.push(machine.heap.import(&seen.heap, field)?);
            }
            machine.assert(kind, &fields)?;
        }
    }
    Settling::from_scratch(referee, machine).run(machine, &mut EventSink::default())?;
    Ok(())
}
