//! Both matchers fire the same activations in the same order.

use gatta::{Engine, Error, ErrorKind, Loader, Stop};

use super::generator;
use super::modules::with_modules;
use super::transcript::{Transcript, Trial, listed};

/// Runs to the end or to the limit, and goes on after the first few times that a rule halts.
pub fn run(loader: &Loader, seed: u64, transcript: &Transcript) -> Result<(), Error> {
    let mut engine = Engine::with_options(&loader.program("toy.rules")?, transcript.options(seed))?;
    let mut halts = 0;
    loop {
        let stop = engine.run();
        if !stop.as_ref().is_err_and(|error| error.kind() == ErrorKind::Run) {
            transcript.note(format!("stopped with {}", listed(&engine.facts())));
        }
        if !matches!(stop?, Stop::Halt) || halts == 40 {
            return Ok(());
        }
        halts += 1;
    }
}

#[test]
fn tiny_programs_fire_alike() {
    Trial { seeds: 2400, firing_limit: 40, lively: ("fired", 4) }
        .compare(|seed| vec![("toy.rules", generator::program(seed))], run);
}

#[test]
fn programs_with_modules_fire_alike() {
    Trial { seeds: 1200, firing_limit: 40, lively: ("fired", 8) }
        .compare(|seed| vec![("toy.rules", with_modules(&generator::program(seed), seed))], run);
}

/// The agendas of the modules are swept and renumbered while they lack the focus.
#[test]
fn long_runs_with_modules_fire_alike() {
    let write = |seed| {
        let plain = generator::program(seed);
        let clock = generator::endless_program(seed).split_off(plain.len());
        let refocus =
            "rule refocus priority 1 { when clock(?t, _), ?t % 4500 == 0 then focus [west, north] }";
        vec![("toy.rules", with_modules(&plain, seed) + &clock + refocus)]
    };
    Trial { seeds: 8, firing_limit: 10_000, lively: ("fired", 10_000) }.compare(write, run);
}

/// Long enough that rows are compacted, and the agenda, the ledger and the heap swept, while matches wait.
#[test]
fn long_runs_fire_alike() {
    Trial { seeds: 16, firing_limit: 10_000, lively: ("fired", 10_000) }
        .compare(|seed| vec![("toy.rules", generator::endless_program(seed))], run);
}
