//! Places, findings and `why` trees, as the page takes them.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::inspect::{Origin, Provenance, Session};
use crate::source::{Diagnostic, Location, Result, Source};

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

fn tree(provenance: &Provenance) -> Json {
    let (at, bindings) = match provenance.origin.cause() {
        Origin::Fired { location, bindings, .. } => (Some(location), bindings.as_str()),
        Origin::Init(location) | Origin::Loaded(location) => (Some(location), ""),
        _ => (None, ""),
    };
    let cycle_summary = match &provenance.origin {
        Origin::Fired { rule, cycle, .. } => format!("by `{rule}` at cycle {cycle}"),
        Origin::Init(_) => "by `init`".to_owned(),
        Origin::Cut => "goes further back: click it".to_owned(),
        other => other.to_string(),
    };
    json!({
        "text": provenance.text,
        "is_fact": !matches!(provenance.origin, Origin::Absence | Origin::More),
        "account": cycle_summary,
        "place": at.map(place),
        "bindings": bindings,
        "supports": provenance.supports.iter().map(tree).collect::<Json>(),
    })
}
