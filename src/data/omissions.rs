//! Notes on what the reading of a table passes over, so that nothing is dropped in silence.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::compile::{Kind, Model};
use crate::source::{Source, plural};
use crate::value::{KindId, Word, mix};

const MOST_LISTED: usize = 5;

/// Finds the rows of one file that repeat an earlier row's fact or key.
#[derive(Default)]
pub(super) struct Repeats {
    /// From a hash of a row's kind and key, to a hash of all its fields.
    seen: FxHashMap<u64, u64>,
    /// Where they start, by their kind and by whether they change the earlier fact.
    found: BTreeMap<(KindId, bool), Vec<usize>>,
}

impl Repeats {
    pub fn add(&mut self, model: &Model, kind: KindId, fields: &[Word], offset: usize) {
        let columns = model.kind(kind).unique_columns();
        let key = columns.iter().fold(kind.0.into(), |hash, &column| mix(hash, fields[column].bits()));
        let all = fields.iter().fold(0, |hash, field| mix(hash, field.bits()));
        match self.seen.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert(all)),
            Entry::Occupied(mut entry) => {
                let replaces = entry.insert(all) != all;
                self.found.entry((kind, replaces)).or_default().push(offset);
            }
        }
    }

    pub fn note(&self, model: &Model, source: &Source) {
        for (&(kind, replaces), offsets) in &self.found {
            let name = &model.kind(kind).name;
            let rows = plural(offsets.len(), "row");
            let lines = lines_at(source, offsets);
            let verb = if offsets.len() == 1 { "repeats" } else { "repeat" };
            source.note_omission(&if replaces {
                format!("{rows} {verb} another's key, and the last stands ({lines}); to keep all, widen the `key` of `{name}`")
            } else {
                format!("{rows} {verb} another, and facts are a set ({lines}); to count each, give `{name}` a field that tells them apart")
            });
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

fn first_few(mut items: Vec<String>) -> String {
    if items.len() > MOST_LISTED + 1 {
        let more = items.drain(MOST_LISTED..).count();
        items.push(format!("{more} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
