//! What differs between the terms of one evaluation in two positions.

use indexmap::IndexMap;

use super::branch::Branch;
use crate::inspect::bindings::written;
use crate::source::Span;

/// A tree whose values are those of `own` less those of `other`. The terms that they share cancel.
pub(super) fn subtract<'m>(own: &Branch, other: &Branch) -> Branch<'m> {
    let mut difference = compared(own, own.value, other.value);
    if own.split.is_some() && own.split == other.split {
        difference.split = own.split;
        difference.parts = subtract_each(&own.parts, &other.parts);
    } else if own.inputs.iter().map(identity).eq(other.inputs.iter().map(identity)) {
        difference.inputs = subtract_each(&own.inputs, &other.inputs);
    }
    difference
}

/// Pairs the terms by [`identity`]. A term that has no partner is compared with 0.
fn subtract_each<'m>(own: &[Branch], other: &[Branch]) -> Vec<Branch<'m>> {
    let mut partners: IndexMap<_, Vec<&Branch>> = IndexMap::new();
    for branch in other {
        partners.entry(identity(branch)).or_default().push(branch);
    }
    let mut differences = Vec::new();
    for branch in own {
        differences.push(match partners.get_mut(&identity(branch)).and_then(Vec::pop) {
            Some(partner) => subtract(branch, partner),
            None => compared(branch, branch.value, 0.0),
        });
    }
    for branch in partners.into_values().flatten() {
        differences.push(compared(branch, 0.0, branch.value));
    }
    differences.retain(|difference| difference.value != 0.0);
    differences
}

/// What makes a term the same one in another position.
fn identity(branch: &Branch) -> (Option<Span>, String) {
    (branch.span, format!("{} {} {:?}", branch.text, written(&branch.bindings), branch.matched))
}

fn compared<'m>(branch: &Branch, own: f64, other: f64) -> Branch<'m> {
    Branch {
        value: own - other,
        text: branch.text.clone(),
        span: branch.span,
        is_native: branch.is_native,
        bindings: branch.bindings.clone(),
        matched: branch.matched.clone(),
        compared: Some([own + 0.0, other + 0.0]),
        ..Branch::default()
    }
}
