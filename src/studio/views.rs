//! Places, findings and `why` trees, as the page takes them.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::error::{Diagnostic, Location, Result, Source};
use crate::inspect::{Lineage, Origin, Session};

/// Lines count from 1, and columns from 0 in UTF-16 units, as a browser's strings do.
pub(super) fn place(location: &Location) -> Json {
    let point = |offset: usize| {
        let (line, start) = location.source.line_at(offset);
        [line, location.source.text[start..offset].encode_utf16().count()]
    };
    json!({ "file": location.file(), "from": point(location.range.start), "to": point(location.range.end) })
}

pub(super) fn findings(diagnostics: &[Diagnostic]) -> Json {
    diagnostics.iter().map(finding).collect()
}

pub(super) fn finding(diagnostic: &Diagnostic) -> Json {
    const LONGEST_QUOTE: usize = 200;
    let mark = |(at, label): (&Location, Option<&str>)| json!({ "place": place(at), "label": label, "quote": at.text().chars().take(LONGEST_QUOTE).collect::<String>() });
    json!({
        "message": diagnostic.message(),
        "marks": diagnostic.marks().map(mark).collect::<Json>(),
        "notes": diagnostic.notes(),
        "help": diagnostic.help(),
    })
}

pub(super) fn trees(session: &Session, fact: &Arc<Source>) -> Result<Json> {
    const DEPTH: usize = 8;
    Ok(session.why(fact, None, DEPTH)?.iter().map(tree).collect())
}

fn tree(lineage: &Lineage) -> Json {
    let (at, bindings) = match lineage.origin.cause() {
        Origin::Fired { location, bindings, .. } => (Some(location), bindings.as_str()),
        Origin::Init(location) | Origin::Loaded(location) => (Some(location), ""),
        _ => (None, ""),
    };
    let account = match &lineage.origin {
        Origin::Fired { rule, cycle, .. } => format!("by `{rule}` at cycle {cycle}"),
        Origin::Init(_) => "by `init`".to_owned(),
        Origin::Cut => "goes further back: click it".to_owned(),
        other => other.to_string(),
    };
    json!({
        "text": lineage.text,
        "is_fact": !matches!(lineage.origin, Origin::Absence | Origin::More),
        "account": account,
        "place": at.map(place),
        "bindings": bindings,
        "supports": lineage.supports.iter().map(tree).collect::<Json>(),
    })
}
