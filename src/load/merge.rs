//! Merges the declarations of a policy with those of the policy that it extends.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Span;
use crate::syntax::ast::{Declaration, Item, Role, Rule};

/// A variant's declaration replaces the base's that has the same key. A name's key includes its namespace.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Rule(String),
    Constant(String),
    Callable(String),
    Action(String),
    Policy,
    Search,
    Ties,
    Strategy,
    Board,
    Evolve,
}

impl Key {
    fn of(item: &Item) -> Option<Self> {
        Some(match item {
            Item::Rule(Rule { name, role: Role::Ordinary { .. }, .. }) => Self::Rule(name.text.clone()),
            Item::Constant(constant) => Self::Constant(constant.name.text.clone()),
            Item::Enum(declared) => Self::Constant(declared.name.text.clone()),
            Item::Fact(kind) => Self::Callable(kind.name.text.clone()),
            Item::Function(function) => Self::Callable(function.name.text.clone()),
            Item::Query(query) => Self::Callable(query.name.text.clone()),
            Item::Action(action) => Self::Action(action.name.text.clone()),
            Item::Network(network) => Self::Callable(network.call.name.text.clone()),
            Item::Policy(_) => Self::Policy,
            Item::Search(_) => Self::Search,
            Item::Ties(_) => Self::Ties,
            Item::Strategy(_) => Self::Strategy,
            Item::Board(_) => Self::Board,
            Item::Evolve(_) => Self::Evolve,
            Item::Rule(_)
            | Item::Module(_)
            | Item::Init(_)
            | Item::Game(_)
            | Item::Use(_)
            | Item::Extends(_)
            | Item::Test(_) => {
                return None;
            }
        })
    }
}

/// The variant's new rules, then the base's declarations with the replacements in their places, and then the rest of
/// the variant's. Adds the span of each replaced declaration to `omitted`.
pub(super) fn merge(
    base: Vec<Declaration>,
    variant: Vec<Declaration>,
    omitted: &mut Vec<Span>,
) -> Vec<Declaration> {
    let base_keys: FxHashSet<Key> =
        base.iter().filter_map(|declaration| Key::of(&declaration.item)).collect();
    // A name that the variant declares twice keeps both declarations, for the resolver to report.
    let mut replacements: FxHashMap<Key, Vec<Declaration>> = FxHashMap::default();
    let mut merged = Vec::new();
    let mut additions = Vec::new();
    for declaration in variant {
        match Key::of(&declaration.item) {
            Some(key) if base_keys.contains(&key) => replacements.entry(key).or_default().push(declaration),
            Some(Key::Rule(_)) => merged.push(declaration),
            _ => additions.push(declaration),
        }
    }
    for inherited in base {
        let Some(replacing) = Key::of(&inherited.item).and_then(|key| replacements.get_mut(&key)) else {
            merged.push(inherited);
            continue;
        };
        omitted.push(inherited.span);
        for mut replacement in replacing.drain(..) {
            // A parameter with another default still means the same.
            if replacement.doc.is_empty() && is_parameter(&replacement) && is_parameter(&inherited) {
                replacement.doc.clone_from(&inherited.doc);
            }
            merged.push(replacement);
        }
    }
    merged.extend(additions);
    merged
}

fn is_parameter(declaration: &Declaration) -> bool {
    matches!(&declaration.item, Item::Constant(constant) if constant.is_param)
}
