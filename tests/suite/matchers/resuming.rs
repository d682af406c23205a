//! A run that is saved and resumed at random cycles, under either matcher, is the unbroken run.

use std::path::Path;

use gatta::{Engine, Error, ErrorKind, Fact, Limits, Loader, Matcher, Program, Stop};

use super::conditions::Writer;
use super::modules::with_modules;
use super::transcript::{Transcript, listed};
use super::{aggregates, generator};

struct Case {
    text: String,
    seed: u64,
    cycles: usize,
}

impl Case {
    fn program(&self, matcher: Matcher, limits: Limits) -> Program {
        Loader::new()
            .matcher(matcher)
            .limits(limits)
            .file("toy.rules", &self.text)
            .program("toy.rules")
            .unwrap()
    }

    /// `between` may replace the engine before each cycle, and after an error. It says whether it did.
    fn run(
        &self,
        first: &Program,
        mut between: impl FnMut(&mut Engine, &Transcript, Option<&Error>) -> bool,
    ) -> Option<Vec<String>> {
        let transcript = Transcript::default();
        let mut engine = Engine::with_options(first, transcript.options(self.seed).savable()).ok()?;
        for cycle in 0..self.cycles as i64 {
            between(&mut engine, &transcript, None);
            let mut step = engine.step();
            if step.as_ref().is_err_and(|error| between(&mut engine, &transcript, Some(error))) {
                step = engine.step();
            }
            // Where a condition fails, the matchers may stop at different cycles.
            let stop = step.ok()?;
            transcript.note(format!("{stop:?} after {} with {:?}", engine.firings(), engine.focus()));
            if stop == Some(Stop::Quiet) {
                engine.assert(&Fact::new("a", [cycle % 3, cycle % 4])).unwrap();
                between(&mut engine, &transcript, None);
                engine.retract(&Fact::new("b", [cycle % 4, cycle % 3])).unwrap();
            }
        }
        transcript.note(listed(&engine.facts()));
        let mut lines = transcript.lines();
        // A resumed engine tells its listener of the saved facts.
        lines.retain(|line| !line.contains("run.json"));
        Some(lines)
    }

    #[track_caller]
    fn check(&self, unbroken: &[String], broken: &[String]) {
        let length = unbroken.len().max(broken.len());
        if let Some(place) = (0..length).find(|&place| unbroken.get(place) != broken.get(place)) {
            let [expected, found] = [unbroken, broken].map(|lines| lines.get(place));
            panic!(
                "seed {}, line {place}\nunbroken: {expected:?}\nresumed:  {found:?}\n{}",
                self.seed, self.text
            );
        }
    }

    /// Saves and resumes once in about `period` cycles. False if the program fails, and so shows nothing.
    fn compare(&self, period: usize, path: &Path) -> bool {
        let programs =
            [Matcher::Lazy, Matcher::Naive].map(|matcher| self.program(matcher, Limits::default()));
        let Some(unbroken) = self.run(&programs[1], |_, _, _| false) else { return false };
        let mut dice = Writer::new(self.seed + 1);
        let broken = self.run(&programs[dice.below(2)], |engine, transcript, error| {
            if error.is_none() && dice.one_in(period) {
                engine.save(path).unwrap();
                let program = &programs[usize::from(dice.one_in(3))];
                *engine = Engine::resume(program, path, transcript.options(0)).unwrap();
            }
            false
        });
        self.check(&unbroken, &broken.unwrap_or_default());
        true
    }
}

fn scale() -> u64 {
    std::env::var("GATTA_SCALE").map_or(1, |text| text.parse().expect("GATTA_SCALE is a count"))
}

/// Seeds take the strategies in turn, and every other round has modules.
fn tiny(seed: u64) -> Case {
    let plain = generator::program(seed);
    let text = if (seed / 8).is_multiple_of(2) { plain } else { with_modules(&plain, seed) };
    Case { text, seed, cycles: 30 }
}

#[test]
fn tiny_programs_resume_alike() {
    let folder = tempfile::tempdir().unwrap();
    let seeds = 480 * scale();
    let compared = (0..seeds).filter(|&seed| tiny(seed).compare(12, &folder.path().join("run.json"))).count();
    assert!(2 * compared as u64 > seeds, "only {compared} of {seeds} programs ran");
}

/// Views, hoisted values and the ranks of derived facts are not saved, and must be made up for.
#[test]
fn programs_with_aggregates_resume_alike() {
    let folder = tempfile::tempdir().unwrap();
    let seeds = 64 * scale();
    let case = |seed| Case { text: aggregates::program(seed, 2), seed, cycles: 120 };
    let compared = (0..seeds).filter(|&seed| case(seed).compare(30, &folder.path().join("run.json"))).count();
    assert!(2 * compared as u64 > seeds, "only {compared} of {seeds} programs ran");
}

/// Long enough that rows, values, births and fired activations are swept between two saves.
#[test]
fn long_runs_resume_alike() {
    let folder = tempfile::tempdir().unwrap();
    let case = |seed| Case { text: generator::endless_program(seed), seed, cycles: 5000 };
    let compared =
        (0..8 * scale()).filter(|&seed| case(seed).compare(2000, &folder.path().join("run.json"))).count();
    assert!(compared >= 4, "only {compared} programs ran");
}

/// The limit on steps strikes anywhere: in an action, in selection, or half way through matching a change.
#[test]
fn a_run_that_is_saved_at_the_limit_of_steps_resumes_alike() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    let seeds = 320 * scale();
    let mut resumed = 0;
    for seed in 0..seeds {
        let case = tiny(seed);
        let mut dice = Writer::new(seed + 1);
        let free = case.program(dice.pick(&[Matcher::Lazy, Matcher::Naive]), Limits::default());
        let Some(unbroken) = case.run(&free, |_, _, _| false) else { continue };
        let mut limits = Limits::default();
        limits.steps = 20 + dice.below(100) as u64;
        let limited = case.program(dice.pick(&[Matcher::Lazy, Matcher::Lazy, Matcher::Naive]), limits);
        let mut has_resumed = false;
        let broken = case.run(&limited, |engine, transcript, error| {
            if error.is_none_or(|error| error.kind() != ErrorKind::Limit) || engine.save(&path).is_err() {
                return false;
            }
            let Ok(next) = Engine::resume(&free, &path, transcript.options(0)) else { return false };
            *engine = next;
            has_resumed = true;
            true
        });
        if let Some(broken) = broken {
            case.check(&unbroken, &broken);
            resumed += u64::from(has_resumed);
        }
    }
    assert!(8 * resumed > seeds, "only {resumed} of {seeds} runs were resumed");
}
