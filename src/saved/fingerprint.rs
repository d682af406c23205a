//! Tells whether a run was saved under the same rules. Comments, layout, tests and the names of files and of variables
//! do not count, and nor does the order of any declarations but rules.

use std::collections::BTreeMap;

use crate::compile::Model;
use crate::compile::ir::Role;
use crate::hooks::canonical_texts;
use crate::source::plural;
use crate::syntax::ast::Item;
use crate::syntax::parse_file;
use crate::value::checksum;

const ORDER: &str = "the order of the rules";

/// A checksum for each part of a program, by what a message calls that part.
pub(super) fn fingerprint(model: &Model) -> BTreeMap<String, String> {
    // The files are parsed again, so that a load need not keep their trees.
    let mut declarations = Vec::new();
    for (file, source) in (0..).zip(model.sources.iter()) {
        declarations.extend(parse_file(source, file, model.limits.nesting).0);
    }
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for (declaration, text) in declarations.iter().zip(canonical_texts(&declarations)) {
        // A named declaration's canonical text starts with its name.
        let name = text.split(' ').next().unwrap_or_default();
        let part = match declaration.item {
            _ if text.is_empty() => continue,
            // The file names the strategy in force, and each rule's text names its module.
            Item::Strategy(_) | Item::Module(_) => continue,
            Item::Init(_) => "`init`".to_owned(),
            Item::Rule(_) => format!("rule `{name}`"),
            _ => format!("`{name}`"),
        };
        texts.entry(part).or_default().push(text);
    }
    if let Some(strategy) = model.strategy {
        texts.insert("`strategy`".to_owned(), vec![strategy.to_string()]);
    }
    let rules = model.rules.iter().filter(|rule| matches!(rule.role, Role::Ordinary));
    let order = rules.map(|rule| rule.name.as_str()).collect::<Vec<_>>().join(" ");
    texts.insert(ORDER.to_owned(), vec![order]);

    let mut checksums = BTreeMap::new();
    for (part, mut texts) in texts {
        texts.sort_unstable();
        checksums.insert(part, checksum(texts.join("\n").as_bytes()));
    }
    checksums
}

/// How the rules differ from those of the saved run, as in "rule `greet` has changed". `None` if they do not.
pub(super) fn difference(saved: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> Option<String> {
    const MAX_NAMED: usize = 3;
    let mut changes = Vec::new();
    for (part, checksum) in now.iter().filter(|(part, _)| *part != ORDER) {
        match saved.get(part) {
            Some(earlier) if earlier == checksum => {}
            Some(_) => changes.push(format!("{part} has changed")),
            None => changes.push(format!("{part} is new")),
        }
    }
    for part in saved.keys().filter(|&part| !now.contains_key(part)) {
        changes.push(format!("{part} is gone"));
    }
    if changes.is_empty() && saved.get(ORDER) != now.get(ORDER) {
        changes.push(format!("{ORDER} has changed"));
    }
    if changes.len() > MAX_NAMED {
        let more = changes.split_off(MAX_NAMED).len();
        changes.push(format!("and {}", plural(more, "other difference")));
    }
    if changes.is_empty() { None } else { Some(changes.join(", ")) }
}
