//! Proves that conditions give their matches in sorted order, so that the matches need not be gathered and sorted.

use super::analysis::bound_by;
use super::lowerer::Lowerer;
use crate::compile::ir::{Condition, Node, Shape, Slot, Test};
use crate::eval::Builtin;

impl Lowerer<'_> {
    /// Whether a query's matches are sure to come sorted by its outputs, and without duplicates.
    pub(super) fn is_in_order(&self, branches: &[Vec<Condition>], outputs: &[Slot]) -> bool {
        let [conditions] = branches else { return false };
        let mut expected = outputs.iter().filter(|output| !self.frame.prebound.contains_key(output));
        // Whatever is bound before the first loop is the same in every match.
        let first_loop = conditions.iter().position(|condition| !self.is_filter(condition));
        let (fixed, looping) = conditions.split_at(first_loop.unwrap_or(conditions.len()));
        let fixed = bound_by(fixed);
        for condition in looping.iter().filter(|condition| !self.is_filter(condition)) {
            let Some(slots) = self.ascending_slots(condition) else { return false };
            for slot in slots.iter().filter(|slot| !self.frame.prebound.contains_key(slot)) {
                if expected.find(|output| !fixed.contains(output)) != Some(slot) {
                    return false;
                }
            }
        }
        true
    }

    /// The slots that distinguish a loop's matches, if the loop gives its matches in ascending order of those slots.
    fn ascending_slots(&self, condition: &Condition) -> Option<Vec<Slot>> {
        let bound = |shapes: &[Shape]| {
            let mut slots = Vec::new();
            for shape in shapes {
                match shape {
                    Shape::Bind(slot) => slots.push(*slot),
                    Shape::Equal(_) => {}
                    Shape::Any | Shape::List(_) | Shape::Parts(..) => return None,
                }
            }
            Some(slots)
        };
        match &condition.test {
            Test::Pattern(pattern) => {
                let key = &self.layout.find(pattern.kind)?.key;
                let is_leading = key.last().is_none_or(|&last| last + 1 == key.len());
                if is_leading { bound(&pattern.fields[..key.len()]) } else { None }
            }
            Test::Each { shape, source, .. } => {
                let heap = &self.machine.heap;
                let is_ascending = match source.node {
                    Node::Builtin(Builtin::Range, _) => true,
                    Node::Constant(list) => {
                        heap.parts(list).is_sorted_by(|&a, &b| heap.compare(a, b).is_lt())
                    }
                    _ => false,
                };
                if !is_ascending {
                    return None;
                }
                match shape {
                    Shape::List(items) => bound(items),
                    _ => bound(std::slice::from_ref(shape)),
                }
            }
            Test::Distinct { outputs, .. } => Some(outputs.clone()),
            _ => None,
        }
    }
}
