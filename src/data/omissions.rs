//! Reports the parts of a table that were skipped, so that nothing is dropped silently.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::compile::{Kind, Model};
use crate::source::{Source, plural};
use crate::value::{KindId, Word, mix};

const MAX_LISTED: usize = 5;

/// Finds the rows of one file that repeat an earlier row's fact or key.
#[derive(Default)]
pub(super) struct Repeats {
    /// From a hash of a row's kind and key, to a hash of all its fields.
    seen: FxHashMap<u64, u64>,
    /// The offsets of the rows that repeat.
    found: BTreeMap<(KindId, Repeat), Vec<usize>>,
}

/// How much of an earlier row a row repeats.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Repeat {
    WholeFact,
    /// The later row replaces the earlier one.
    KeyOnly,
}

impl Repeats {
    pub fn add(&mut self, model: &Model, kind: KindId, fields: &[Word], offset: usize) {
        let columns = model.kind(kind).unique_columns();
        let key = columns.iter().fold(kind.0.into(), |hash, &column| mix(hash, fields[column].bits()));
        let all = fields.iter().fold(0, |hash, field| mix(hash, field.bits()));
        if let Some(earlier) = self.seen.insert(key, all) {
            let repeat = if earlier == all { Repeat::WholeFact } else { Repeat::KeyOnly };
            self.found.entry((kind, repeat)).or_default().push(offset);
        }
    }

    pub fn note(&self, model: &Model, source: &Source) {
        for (&(kind, repeat), offsets) in &self.found {
            let name = &model.kind(kind).name;
            let rows = plural(offsets.len(), "row");
            let lines = lines_at(source, offsets);
            let verb = if offsets.len() == 1 { "repeats" } else { "repeat" };
            let note = if repeat == Repeat::KeyOnly {
                format!(
                    "{rows} {verb} another's key, and the last stands ({lines}); to keep all, widen the `key` of `{name}`"
                )
            } else {
                format!(
                    "{rows} {verb} another, and facts are a set ({lines}); to count each, give `{name}` a field that tells them apart"
                )
            };
            source.note_omission(&note);
        }
    }
}

/// `line 3`, or `lines 3 and 4`.
pub(super) fn lines_at(source: &Source, offsets: &[usize]) -> String {
    let mut lines: Vec<usize> = offsets.iter().map(|&offset| source.line_at(offset).0).collect();
    lines.dedup();
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}", first_few(lines.iter().map(usize::to_string).collect()))
}

/// `noun` is `column` or `key`.
pub(super) fn note_unused(source: &Source, kind: &Kind, noun: &str, names: Vec<String>) {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let message = match names.len() {
        0 => return,
        1 => format!("the {noun} {} is passed over, since `{}` has no such field", names[0], kind.name),
        _ => format!(
            "the {noun}s {} are passed over, since `{}` has no such fields",
            first_few(names),
            kind.name
        ),
    };
    source.note_omission(&message);
}

/// "a, b and c", or "a, b, c, d, e and 9 more".
fn first_few(mut items: Vec<String>) -> String {
    if items.len() > MAX_LISTED + 1 {
        let more = items.len() - MAX_LISTED;
        items.truncate(MAX_LISTED);
        items.push(format!("{more} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
