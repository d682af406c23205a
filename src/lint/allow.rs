//! `// allow(lint)` comments.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::Text;
use super::{Finding, Lint};
use crate::source::{Diagnostic, Source, Span, did_you_mean, listing};

/// The lines on which each lint is allowed, by file.
pub(super) struct Allowances<'a> {
    sources: FxHashMap<u32, &'a Source>,
    lines: FxHashSet<(Lint, u32, usize)>,
}

impl<'a> Allowances<'a> {
    /// Also gives a finding for each name that is no lint's.
    pub fn read(text: &'a Text) -> (Self, Vec<Finding>) {
        let sources: FxHashMap<u32, &Source> =
            text.files.iter().map(|(file, source)| (*file, &**source)).collect();
        let mut lines = FxHashSet::default();
        let mut unknown = Vec::new();
        let mut last_lines = FxHashMap::default();
        for span in text.own.iter().map(|declaration| declaration.span) {
            let source = sources[&span.file];
            let first = source.line_at(next_code(&source.text, span.start as usize)).0;
            last_lines.insert((span.file, first), source.line_at(span.end as usize).0);
        }
        for (&file, source) in &sources {
            for comment in line_comments(&source.text) {
                let Some(names) = allowed_names(&source.text[comment.clone()]) else { continue };
                let (own_line, line_start) = source.line_at(comment.start);
                let stands_alone = source.text[line_start..comment.start].trim().is_empty();
                let first = if stands_alone {
                    source.line_at(next_code(&source.text, comment.end)).0
                } else {
                    own_line
                };
                let last = last_lines.get(&(file, first)).copied().unwrap_or(first);
                for name in names {
                    match Lint::ALLOWABLE.into_iter().find(|lint| lint.name() == name) {
                        Some(lint) => lines.extend((first..=last).map(|line| (lint, file, line))),
                        None => {
                            let start = comment.start + source.text[comment.clone()].find(name).unwrap_or(0);
                            let span = Span { file, start: start as u32, end: (start + name.len()) as u32 };
                            unknown.push(unknown_lint(name, span));
                        }
                    }
                }
            }
        }
        (Self { sources, lines }, unknown)
    }

    pub fn cover(&self, lint: Lint, span: Span) -> bool {
        let line = self.sources[&span.file].line_at(span.start as usize).0;
        self.lines.contains(&(lint, span.file, line))
    }
}

fn unknown_lint(name: &str, span: Span) -> Finding {
    let known = Lint::ALLOWABLE.map(Lint::name);
    let help =
        did_you_mean(name, known).unwrap_or_else(|| format!("the lints are {}", listing(known, "and")));
    let warning = Diagnostic::warning(format!("there is no lint `{}`", name.escape_debug())).with_help(help);
    Finding::new(Lint::Unknown, span, warning)
}

fn allowed_names(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let (names, _reason) =
        comment.trim_start_matches('/').trim_start().strip_prefix("allow(")?.split_once(')')?;
    Some(names.split(',').map(str::trim).filter(|name| !name.is_empty()))
}

/// The first place from `offset` on that is neither a space nor in a comment.
fn next_code(text: &str, offset: usize) -> usize {
    let mut rest = text[offset..].trim_start();
    loop {
        let closer = match rest.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text.len() - rest.len(),
        };
        rest = rest[2..].split_once(closer).map_or("", |(_, after)| after.trim_start());
    }
}

/// The `//` comments of a text that parses. Strings hold code in braces, which may hold strings.
fn line_comments(text: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let mut open = Vec::new();
    let mut at = 0;
    let end_of =
        |closer: &str, from: usize| text[from..].find(closer).map_or(text.len(), |length| from + length);
    while at < text.len() {
        let is_in_string = open.last() == Some(&b'"');
        match (is_in_string, &text.as_bytes()[at..]) {
            (true, [b'\\', ..] | [b'{', b'{', ..]) => at += 1,
            (true, [b'"', ..]) | (false, [b'}', ..]) => drop(open.pop()),
            (_, [opener @ (b'"' | b'{'), ..]) => open.push(*opener),
            (false, [b'/', b'*', ..]) => at = end_of("*/", at + 2) + 1,
            (false, [b'/', b'/', ..]) => {
                let end = end_of("\n", at);
                comments.push(at..end);
                at = end;
            }
            _ => {}
        }
        at += 1;
    }
    comments
}
