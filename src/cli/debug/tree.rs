//! `why`'s answer, as text.

use crate::inspect::{Lineage, Origin};

pub(super) fn draw(lineage: &Lineage) -> String {
    let mut text = String::new();
    add(lineage, "", "", &mut text);
    text.trim_end().to_owned()
}

/// `lead` goes before its first line, and `indent` before the rest.
fn add(lineage: &Lineage, lead: &str, indent: &str, text: &mut String) {
    *text += &format!("{lead}{}  {}\n", lineage.text, lineage.origin);
    if let Origin::Fired { bindings, .. } = lineage.origin.cause()
        && !bindings.is_empty()
    {
        *text +=
            &format!("{indent}{}  with {bindings}\n", if lineage.supports.is_empty() { ' ' } else { '│' });
    }
    for (place, support) in lineage.supports.iter().enumerate() {
        let (branch, trunk) =
            if place + 1 == lineage.supports.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        add(support, &format!("{indent}{branch}"), &format!("{indent}{trunk}"), text);
    }
}
