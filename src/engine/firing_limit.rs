//! Stops a run at the limit on firings, and names the rules that kept firing.

use std::cmp::Reverse;

use crate::compile::{Compiled, RuleId};
use crate::eval::Fault;
#[cfg(feature = "cli")]
use crate::eval::Limits;
#[cfg(feature = "cli")]
use crate::source::Diagnostic;
use crate::source::{Error, Result, listing};

/// A run of this many firings gets a warning.
pub(crate) const LONG_RUN: u64 = 1_000_000;
/// How many of the last firings are looked at.
const WINDOW: u64 = 1_000;
const MAX_NAMED: usize = 5;

#[derive(Clone, Default)]
pub(crate) struct FiringLimit {
    pub firings: u64,
    /// The firings of earlier runs, which do not count toward the limit.
    earlier: u64,
    /// Kept only just before a warning or the limit.
    last_rules: Vec<RuleId>,
}

impl FiringLimit {
    pub fn begin_run(&mut self) {
        self.earlier = self.firings;
        self.last_rules.clear();
    }

    /// Refuses a firing of `next` if there have been too many.
    #[inline]
    pub fn check(&self, program: &Compiled, limit: u64, next: RuleId) -> Result<()> {
        if self.firings - self.earlier < limit { Ok(()) } else { Err(self.report(program, next)) }
    }

    #[inline]
    pub fn count(&mut self, limit: u64, rule: RuleId) {
        self.firings += 1;
        let in_this_run = self.firings - self.earlier;
        if in_this_run + WINDOW > limit || LONG_RUN.wrapping_sub(in_this_run) < WINDOW {
            self.last_rules.push(rule);
        }
    }

    /// The warning for a run that has just passed [`LONG_RUN`]. There is none if the user has changed the limit, and so expects a long run.
    #[cfg(feature = "cli")]
    pub fn long_run_warning(&self, program: &Compiled) -> Option<Diagnostic> {
        let counts = self.most_frequent();
        let &(first, _) = counts.first()?;
        if program.model.limits.firings != Limits::default().firings {
            return None;
        }
        let names = listing(counts.iter().map(|&(rule, _)| &program.definition(rule).name), "and");
        let warning =
            Diagnostic::warning(format!("after {LONG_RUN} firings this run goes on, and repeats {names}"))
                .at(program.code.sources.locate(program.definition(first).span))
                .with_help("if that is meant, set a limit with `--max-firings`, and this warning goes");
        Some(warning)
    }

    fn window(&self) -> &[RuleId] {
        &self.last_rules[self.last_rules.len().saturating_sub(WINDOW as usize)..]
    }

    /// The rules that have fired more than once in the window, each with its count.
    fn most_frequent(&self) -> Vec<(RuleId, usize)> {
        let mut rules = self.window().to_vec();
        rules.sort_unstable();
        let mut counts: Vec<(RuleId, usize)> =
            rules.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.retain(|&(_, count)| count > 1);
        counts.truncate(MAX_NAMED);
        counts
    }

    #[cold]
    fn report(&self, program: &Compiled, next: RuleId) -> Error {
        let counts = self.most_frequent();
        let name = |rule: RuleId| &program.definition(rule).name;
        let culprits = match counts.as_slice() {
            [] => format!("`{}` was next", name(next)),
            _ => format!("{} kept firing", listing(counts.iter().map(|&(rule, _)| name(rule)), "and")),
        };
        let span = program.definition(counts.first().map_or(next, |&(rule, _)| rule)).span;
        let message = format!("stopped at the limit of {} firings: {culprits}", self.firings - self.earlier);
        let mut error = Fault::limit(message, "firings").at(program.code.sources.locate(span));
        for (rule, count) in counts {
            error = error.with_note(format!(
                "`{}` made {count} of the last {} firings",
                name(rule),
                self.window().len()
            ));
        }
        error
    }
}
