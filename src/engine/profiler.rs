//! What each rule costs, if the loader was asked to measure that.
//!
//! The counters are in [`Compiled`], which every thread of a match shares.

use std::cell::Cell;

use web_time::Instant;

use crate::compile::{Compiled, RuleId, RuleProfile};
use crate::eval::Machine;

thread_local! {
    /// The steps and nanoseconds that are already charged to rules run from inside the present one.
    static CHARGED: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

/// Runs a rule's or a function's code, and charges it for all but what other rules did inside its `after`s.
#[cold]
#[inline(never)]
pub(crate) fn run_profiled<T>(
    machine: &mut Machine,
    rule_profile: &RuleProfile,
    run: impl FnOnce(&mut Machine) -> T,
) -> T {
    let outer = CHARGED.take();
    let steps_before = machine.steps;
    let start = Instant::now();
    let result = run(machine);
    let steps = machine.steps - steps_before;
    let nanoseconds = start.elapsed().as_nanos() as u64;
    let inner = CHARGED.replace((outer.0.wrapping_add(steps), outer.1.wrapping_add(nanoseconds)));
    rule_profile.charge(steps.saturating_sub(inner.0), nanoseconds.saturating_sub(inner.1));
    result
}

/// Runs work that the matcher can do without, and charges it to a rule. Code that it runs fails after `budget`
/// steps. Returns the steps that it took too.
pub(super) fn attempt<T>(
    program: &Compiled,
    machine: &mut Machine,
    rule: RuleId,
    budget: u64,
    work: impl FnOnce(&mut Machine) -> T,
) -> (T, u64) {
    let start = machine.steps;
    let result = machine.with_step_budget(budget, |machine| match program.rule_profile(rule) {
        None => work(machine),
        Some(rule_profile) => run_profiled(machine, rule_profile, work),
    });
    (result, machine.steps - start)
}
