//! The canonical form of a whole program, by which a saved run knows its rules.

use super::canonical::Canonical;
use super::rule_set::RuleSet;
use crate::syntax::ast::Declaration;

/// One text for each declaration. It is empty for one that has no bearing on a run, such as a test.
pub(crate) fn canonical_texts(declarations: &[Declaration]) -> Vec<String> {
    let rules = RuleSet::new([declarations]);
    declarations.iter().map(|declaration| Canonical::of(&declaration.item, &rules, 0).text).collect()
}
