//! The programs in `tests/growth/`, whose cost would be quadratic if every change had their rules matched afresh.

use gatta::{Engine, Loader, Matcher, Options, Strategy};

use super::transcript::Transcript;
use crate::support::files_in;

const STRATEGIES: [Strategy; 8] = [
    Strategy::Lex,
    Strategy::Mea,
    Strategy::Depth,
    Strategy::Breadth,
    Strategy::Simplicity,
    Strategy::Complexity,
    Strategy::Order,
    Strategy::Random,
];

fn finished(loader: Loader, file: &std::path::Path, size: u64, options: Options) -> Engine {
    let program = loader.set("n", size).program(file).unwrap();
    let mut engine = Engine::with_options(&program, options).unwrap();
    engine.run().unwrap();
    engine
}

/// An index search takes a few more steps in a larger table, so ten times the facts may cost up to fifteen times.
#[test]
fn ten_times_the_facts_try_about_ten_times_the_rows() {
    let mut faults = Vec::new();
    for file in files_in("tests/growth", "rules") {
        for strategy in [Strategy::Lex, Strategy::Depth, Strategy::Breadth, Strategy::Order] {
            let [small, large] = [300, 3_000].map(|size| {
                let engine = finished(Loader::new(), &file, size, Options::new().strategy(strategy));
                assert!(engine.firings() >= size / 30, "{file:?} fired {} times", engine.firings());
                engine.steps()
            });
            println!("{file:?} under {strategy:?}: {small} and {large} steps");
            if large > 15 * small || large > 250 * 3_000 {
                faults.push(format!("{file:?} under {strategy:?}: {small} and {large} steps"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn they_fire_as_under_the_naive_matcher() {
    for file in files_in("tests/growth", "rules") {
        for strategy in STRATEGIES {
            let [naive, lazy] = [Matcher::Naive, Matcher::Lazy].map(|matcher| {
                let transcript = Transcript::default();
                finished(Loader::new().matcher(matcher), &file, 45, transcript.options(1).strategy(strategy));
                transcript.lines()
            });
            assert_eq!(naive, lazy, "{file:?} under {strategy:?}");
        }
    }
}
