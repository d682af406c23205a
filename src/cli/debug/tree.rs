//! `why`'s answer, as text.

use crate::error::Location;
use crate::inspect::{Lineage, Origin};

pub(super) fn draw(lineage: &Lineage) -> String {
    let mut text = String::new();
    add(lineage, "", "", &mut text);
    text.trim_end().to_owned()
}

/// `lead` goes before its first line, and `indent` before the rest.
fn add(lineage: &Lineage, lead: &str, indent: &str, text: &mut String) {
    let account = match &lineage.origin {
        Origin::Gone { how, by } if matches!(**by, Origin::Given) => format!("is gone: {how}"),
        Origin::Gone { how, by } => format!("is gone: {how} {}", cause(by)),
        other => cause(other),
    };
    *text += &format!("{lead}{}  {account}\n", lineage.text);
    let origin = if let Origin::Gone { by, .. } = &lineage.origin { by } else { &lineage.origin };
    if let Origin::Fired { bindings, .. } = origin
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

fn cause(origin: &Origin) -> String {
    let line = |location: &Location| format!("{}:{}", location.file(), location.line());
    match origin {
        Origin::Fired { cycle, rule, location, .. } => {
            format!("by `{rule}` at cycle {cycle} ({})", line(location))
        }
        Origin::Init(location) => format!("by `init` ({})", line(location)),
        Origin::Loaded(location) => format!("from {}", line(location)),
        Origin::ByHand(cycle) => format!("by hand at cycle {cycle}"),
        Origin::Given | Origin::Gone { .. } => "is given".to_owned(),
        Origin::Absence => "held".to_owned(),
        Origin::More => "has more matches than these".to_owned(),
        Origin::Repeated => "as above".to_owned(),
        Origin::Cut => "... ask `why` of it to go on".to_owned(),
    }
}
