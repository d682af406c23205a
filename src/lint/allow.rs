//! `// allow(lint)` comments.

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Finding, Lint};
use super::text::ProgramText;
use crate::source::{Diagnostic, Source, Span, listing};
use crate::syntax::{line_comments, skip_gap};

/// The lines on which each lint is allowed.
pub(super) struct AllowedLints<'a> {
    sources: FxHashMap<u32, &'a Source>,
    /// Each is a lint, a file and a line.
    allowed: FxHashSet<(Lint, u32, usize)>,
}

impl<'a> AllowedLints<'a> {
    /// A comment covers its own line, or the next line of code if it stands alone. If a declaration starts on that
    /// line, it covers the whole declaration. Also returns a finding for each name that is not a lint's.
    pub fn read(text: &'a ProgramText) -> (Self, Vec<Finding>) {
        let sources: FxHashMap<u32, &Source> =
            text.files.iter().map(|(file, source)| (*file, &**source)).collect();
        // From a declaration's file and first line to its last line.
        let mut last_lines = FxHashMap::default();
        for declaration in &text.own {
            let span = declaration.span;
            let source = sources[&span.file];
            let (last, _) = source.line_at(span.end as usize);
            last_lines.insert((span.file, next_line_of_code(source, span.start as usize)), last);
        }

        let mut allowed = FxHashSet::default();
        let mut unknown = Vec::new();
        for (&file, source) in &sources {
            for range in line_comments(&source.text) {
                let comment = &source.text[range.clone()];
                let Some(names) = allowed_names(comment) else { continue };
                let (own_line, line_start) = source.line_at(range.start);
                let stands_alone = source.text[line_start..range.start].trim().is_empty();
                let first = if stands_alone { next_line_of_code(source, range.end) } else { own_line };
                let last = last_lines.get(&(file, first)).copied().unwrap_or(first);
                for name in names {
                    if let Some(lint) = Lint::ALLOWABLE.into_iter().find(|lint| lint.name() == name) {
                        allowed.extend((first..=last).map(|line| (lint, file, line)));
                    } else {
                        let start = range.start + comment.find(name).unwrap_or(0);
                        let span = Span { file, start: start as u32, end: (start + name.len()) as u32 };
                        unknown.push(unknown_lint(name, span));
                    }
                }
            }
        }
        (Self { sources, allowed }, unknown)
    }

    pub fn allows(&self, lint: Lint, span: Span) -> bool {
        let (line, _) = self.sources[&span.file].line_at(span.start as usize);
        self.allowed.contains(&(lint, span.file, line))
    }
}

fn unknown_lint(name: &str, span: Span) -> Finding {
    let known = Lint::ALLOWABLE.map(Lint::name);
    let warning = Diagnostic::warning(format!("there is no lint `{}`", name.escape_debug()))
        .with_help(format!("the lints are {}", listing(known, "and")))
        .suggesting(name, known);
    Finding::new(Lint::Unknown, span, warning)
}

fn allowed_names(comment: &str) -> Option<impl Iterator<Item = &str>> {
    let (names, _reason) =
        comment.trim_start_matches('/').trim_start().strip_prefix("allow(")?.split_once(')')?;
    Some(names.split(',').map(str::trim).filter(|name| !name.is_empty()))
}

/// The line of the first thing from `offset` on that is neither white space nor a comment.
fn next_line_of_code(source: &Source, offset: usize) -> usize {
    let code = skip_gap(&source.text[offset..]);
    let (line, _) = source.line_at(source.text.len() - code.len());
    line
}
