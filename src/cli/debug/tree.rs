//! `why`'s answer, as text.

use crate::inspect::{Origin, Provenance};

pub(super) fn draw(provenance: &Provenance) -> String {
    let mut text = String::new();
    add(provenance, "", "", &mut text);
    text.trim_end().to_owned()
}

/// `lead` goes before its first line, and `indent` before the rest.
fn add(provenance: &Provenance, lead: &str, indent: &str, text: &mut String) {
    *text += &format!("{lead}{}  {}\n", provenance.text, provenance.origin);
    if let Origin::Fired { bindings, .. } = provenance.origin.cause()
        && !bindings.is_empty()
    {
        *text +=
            &format!("{indent}{}  with {bindings}\n", if provenance.supports.is_empty() { ' ' } else { '│' });
    }
    for (place, support) in provenance.supports.iter().enumerate() {
        let (branch, trunk) =
            if place + 1 == provenance.supports.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        add(support, &format!("{indent}{branch}"), &format!("{indent}{trunk}"), text);
    }
}
