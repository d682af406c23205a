//! Counts the firings of the rules that a test names in `expect fired`.

use crate::compile::{Compiled, RuleId};
use crate::engine::{EventSink, Firing};
use crate::source::Location;

#[derive(Clone, Default)]
pub(crate) struct Firings(Vec<Counter>);

#[derive(Clone)]
struct Counter {
    rule: RuleId,
    /// An event gives no id, and a policy's rule may have the name of its game's, so the place identifies the rule.
    location: Location,
    firings: u64,
}

impl Firings {
    pub fn include(&mut self, program: &Compiled, rules: &[RuleId]) {
        for &rule in rules {
            if self.0.iter().all(|counter| counter.rule != rule) {
                let location = program.code.sources.locate(program.definition(rule).span);
                self.0.push(Counter { rule, location, firings: 0 });
            }
        }
    }

    pub fn count(&self, rules: &[RuleId]) -> u64 {
        self.0.iter().filter(|counter| rules.contains(&counter.rule)).map(|counter| counter.firings).sum()
    }

    pub fn add(&mut self, firing: &Firing) {
        for counter in &mut self.0 {
            if counter.location.holds(&firing.location) {
                counter.firings += 1;
            }
        }
    }

    /// Has a sink note each firing's rule for [`take_from`](Self::take_from), which costs far less than events do.
    pub fn watch(&self, sink: &mut EventSink) {
        if !self.0.is_empty() {
            sink.marks = Some(Vec::new());
        }
    }

    pub fn take_from(&mut self, sink: &mut EventSink) {
        let Some(marks) = &mut sink.marks else { return };
        for (rule, _) in marks.drain(..) {
            if let Some(counter) = self.0.iter_mut().find(|counter| counter.rule == rule) {
                counter.firings += 1;
            }
        }
    }
}
