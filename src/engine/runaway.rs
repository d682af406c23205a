//! Stops a run at the limit on firings, and names the rules that kept firing.

use std::cmp::Reverse;

use crate::compile::{Compiled, RuleId};
use crate::error::{Error, Result, listing};
use crate::eval::Fault;

/// How many of the last firings are looked at.
const WINDOW: u64 = 1_000;
const MOST_NAMED: usize = 5;

#[derive(Clone, Default)]
pub(crate) struct Runaway {
    pub firings: u64,
    last_rules: Vec<RuleId>,
}

impl Runaway {
    /// Refuses a firing of `next` if there have been too many.
    #[inline]
    pub fn check(&self, program: &Compiled, limit: u64, next: RuleId) -> Result<()> {
        if self.firings < limit { Ok(()) } else { Err(self.report(program, next)) }
    }

    #[inline]
    pub fn count(&mut self, limit: u64, rule: RuleId) {
        self.firings += 1;
        if self.firings + WINDOW > limit {
            self.last_rules.push(rule);
        }
    }

    #[cold]
    fn report(&self, program: &Compiled, next: RuleId) -> Error {
        let mut rules = self.last_rules.clone();
        rules.sort_unstable();
        let mut counts: Vec<(RuleId, usize)> =
            rules.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.retain(|&(_, count)| count > 1);
        counts.truncate(MOST_NAMED);
        let name = |rule: RuleId| &program.definition(rule).name;
        let culprits = match counts.as_slice() {
            [] => format!("`{}` was next", name(next)),
            _ => format!("{} kept firing", listing(counts.iter().map(|&(rule, _)| name(rule)), "and")),
        };
        let span = program.definition(counts.first().map_or(next, |&(rule, _)| rule)).span;
        let fault =
            Fault::limit(format!("stopped at the limit of {} firings: {culprits}", self.firings), "firings");
        counts.iter().fold(fault.at(program.code.sources.locate(span)), |error, &(rule, count)| {
            error.with_note(format!("`{}` made {count} of the last {} firings", name(rule), rules.len()))
        })
    }
}
