//! The values of a rule's variables.

use crate::value::Value;

/// Each variable, with its `?`, and its value.
pub(crate) type Bindings = Vec<(String, Value)>;

/// As in "?row = 1, ?col = 2". Long values are cut short.
pub(crate) fn written(bindings: &[(String, Value)]) -> String {
    let each: Vec<String> =
        bindings.iter().map(|(name, value)| format!("{name} = {}", value.abridged())).collect();
    each.join(", ")
}
