//! Writes a rule's watches: one for each nested pattern whose facts can change.

use super::assembler::Emitter;
use super::equations::is_polynomial;
use super::nested_reads::NestedRead;
use super::planner::Start;
use crate::compile::ir::{Pattern, RuleDef, Shape};
use crate::compile::{Polarity, RuleId, Trigger, Watch, WatchId};

impl<'m> Emitter<'m> {
    pub fn watches(&mut self, id: RuleId, declared: &'m RuleDef) -> Vec<WatchId> {
        let mut watches = Vec::new();
        // The kinds for which any change has the whole rule matched again.
        let mut whole_kinds = Vec::new();
        for (index, condition) in declared.conditions.iter().enumerate() {
            let nested =
                self.nested_reads(declared, |visitor| condition.visit_inside(Polarity::Positive, visitor));
            if nested.reads.is_empty() || self.hoist(id, declared, index, &mut watches) {
                continue;
            }
            for read in nested.reads {
                if !self.can_change(read.kind, declared.owner)
                    || whole_kinds.contains(&(read.kind, read.polarity))
                {
                    continue;
                }
                if read.pattern.is_none() {
                    whole_kinds.push((read.kind, read.polarity));
                }
                let watch = self.watch(id, declared, index, &read);
                let triggers = &mut self.triggers[declared.owner as usize];
                triggers.add(read.kind, read.pattern, declared, Trigger::Watch(watch), self.model);
                watches.push(watch);
            }
        }
        watches
    }

    /// A watch on a read in the condition numbered `condition`. The caller registers its trigger.
    pub fn watch(
        &mut self,
        rule: RuleId,
        declared: &'m RuleDef,
        condition: usize,
        read: &NestedRead<'m>,
    ) -> WatchId {
        // The fact is worth using as a seed only if it constrains the rule's variables.
        let start = match read.pattern {
            Some(pattern)
                if !read.is_in_a_function && (!read.key.is_empty() || has_equation(pattern, declared)) =>
            {
                Some(Start::Watched(condition, pattern))
            }
            _ if !read.key.is_empty() => Some(Start::Keyed(read.kind, &read.key)),
            _ => None,
        };
        let reseed = start.map(|start| self.plan(rule, declared, start));
        self.add_watch(Watch { rule, polarity: read.polarity, key: read.key.clone(), reseed, hoisted: None })
    }

    pub fn add_watch(&mut self, watch: Watch) -> WatchId {
        self.watches.push(watch);
        WatchId::new(self.watches.len() - 1)
    }
}

/// Whether a field of a nested pattern is arithmetic on the rule's variables, which the planner may solve.
fn has_equation(pattern: &Pattern, rule: &RuleDef) -> bool {
    pattern.fields.iter().any(|field| {
        let Shape::Equal(value) = field else { return false };
        is_polynomial(value) && value.variables().iter().any(|slot| rule.variables.contains(slot))
    })
}
