//! Finds the patterns that can change whether a rule's match holds, besides the rule's own.

use super::assembler::Emitter;
use super::equations::is_linear;
use super::planner::Start;
use crate::compile::ir::{Expr, Node, Pattern, RuleDef, Shape, Slot};
use crate::compile::visit::{Polarity, Visit};
use crate::compile::{RuleId, Trigger, Watch, WatchId};
use crate::value::KindId;

/// The place of a condition, and the pattern inside it. `None` if a function hides the pattern.
type Written<'m> = Option<(usize, &'m Pattern)>;

impl<'m> Emitter<'m> {
    pub fn watches(&mut self, id: RuleId, declared: &'m RuleDef) -> Vec<WatchId> {
        let mut found: Vec<(KindId, Polarity, Written)> = Vec::new();
        for (place, condition) in declared.conditions.iter().enumerate() {
            condition.visit_inside(Polarity::Positive, &mut |part, polarity| match part {
                Visit::Pattern(pattern) => found.push((pattern.kind, polarity, Some((place, pattern)))),
                Visit::Expr(Expr { node: Node::Call(function, _), .. }) => {
                    for &(kind, inner) in &self.summaries.function(*function).kinds {
                        if !found.iter().any(|known| {
                            (known.0, known.1) == (kind, polarity.then(inner)) && known.2.is_none()
                        }) {
                            found.push((kind, polarity.then(inner), None));
                        }
                    }
                }
                Visit::Expr(_) => {}
            });
        }
        found.retain(|&(kind, ..)| self.can_change(kind, declared.owner));
        found.into_iter().map(|(kind, polarity, written)| self.watch(id, kind, polarity, written)).collect()
    }

    fn watch(&mut self, rule: RuleId, kind: KindId, polarity: Polarity, written: Written<'m>) -> WatchId {
        let declared = &self.model.rules[rule.index()];
        let is_shared = |slot: &Slot| declared.variables.contains(slot);
        let fields = || written.iter().flat_map(|(_, pattern)| pattern.fields.iter().enumerate());
        let key: Vec<(usize, Slot)> = fields()
            .filter_map(|(column, field)| match field {
                Shape::Bind(slot) => Some((column, *slot)),
                Shape::Equal(value) => Some((column, value.variable()?)),
                _ => None,
            })
            .filter(|(_, slot)| is_shared(slot))
            .collect();
        let narrows = !key.is_empty() || fields().any(|(_, field)| matches!(field, Shape::Equal(value) if is_linear(value) && value.variables().iter().any(is_shared)));
        let reseed = written
            .filter(|_| narrows)
            .map(|(place, pattern)| self.plan(rule, Start::Watched(place, pattern)));
        self.watches.push(Watch { rule, polarity, key, reseed });
        let watch = WatchId::new(self.watches.len() - 1);
        self.triggers[declared.owner as usize].add(
            kind,
            written.map(|(_, pattern)| pattern),
            declared,
            Trigger::Watch(watch),
            self.model,
        );
        watch
    }
}
