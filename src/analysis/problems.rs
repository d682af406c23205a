//! A file's errors and warnings, which are those of `gatta check`, each with the edits that would correct it.

use std::ops::Range;

use super::file::Analysis;
use super::imports::imports;
use super::references::Place;
use super::workspace::Workspace;
use crate::load::Origin;
use crate::source::{Correction, Diagnostic, Location, Result};
use crate::testing::TestResult;

#[derive(Clone)]
pub(crate) struct Problem {
    pub range: Range<usize>,
    pub is_error: bool,
    pub lint: Option<&'static str>,
    /// With the notes and the help, each on a line.
    pub message: String,
    pub related: Vec<(Place, String)>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone)]
pub(crate) struct Fix {
    pub title: String,
    pub range: Range<usize>,
    pub text: String,
}

impl Workspace {
    pub fn problems(&self, origin: &Origin) -> Result<Vec<Problem>> {
        let analysis = self.analyse(origin)?;
        let mut problems = Vec::new();
        match self.loader.lint(&analysis.root.to_string()) {
            Ok(warnings) => {
                for warning in warnings {
                    if warning.diagnostic.location().is_none_or(|location| analysis.is_own(location)) {
                        problems.push(analysis.warning(&warning.diagnostic, warning.lint));
                    }
                }
            }
            Err(error) => {
                for error in error.diagnostics().iter().chain(analysis.errors_past_syntax_errors()) {
                    // The program that uses this file shows its other errors itself.
                    if analysis.root == *origin
                        || error.location().is_some_and(|location| analysis.is_own(location))
                    {
                        problems.push(analysis.error(error));
                    }
                }
            }
        }
        Ok(problems)
    }
}

impl Analysis {
    fn is_own(&self, location: &Location) -> bool {
        location.file() == self.own().source.name
    }

    /// Loading stops at a syntax error. The errors in the other declarations are sure to be real only if the broken
    /// ones declare nothing that they could need.
    fn errors_past_syntax_errors(&self) -> Vec<&Diagnostic> {
        let mut broken_ranges = Vec::new();
        for &broken in self.partial.files.iter().flat_map(|file| &file.tree.broken) {
            let first_word = self.text_of(broken).split(|c: char| !c.is_alphabetic()).next();
            if !matches!(first_word, Some("rule" | "init" | "test")) || broken.file != self.file {
                return Vec::new();
            }
            broken_ranges.push(broken.start as usize..=broken.end as usize);
        }
        if broken_ranges.is_empty() || !self.partial.has_all_files {
            return Vec::new();
        }
        let mut errors = Vec::new();
        for error in &self.partial.resolution.errors {
            if let Some(location) = error.location()
                && self.is_own(location)
                && !error.is_limit()
                && !broken_ranges.iter().any(|broken| broken.contains(&location.range.start))
            {
                errors.push(error);
            }
        }
        errors
    }

    /// What is wrong in another file is shown where this one names it.
    fn error(&self, diagnostic: &Diagnostic) -> Problem {
        let mut message = diagnostic.message().to_owned();
        let mut range = 0..0;
        let mut related = Vec::new();
        for (rank, (location, label)) in diagnostic.marks().enumerate() {
            let is_primary = rank == 0 && diagnostic.location().is_some();
            if is_primary && self.is_own(location) {
                range = location.range.clone();
                message.extend(label.map(|label| format!("\n{label}")));
                continue;
            }
            let Some(place) = self.place_of(location) else { continue };
            if is_primary {
                range = self.import_that_leads_to(&place.origin);
                message = format!("{location}: {message}");
            }
            related.push((place, label.unwrap_or(diagnostic.message()).to_owned()));
        }
        for note in diagnostic.notes() {
            message += &format!("\nnote: {note}");
        }
        message.extend(diagnostic.help().map(|help| format!("\nhelp: {help}")));
        let fixes =
            diagnostic.fixes().iter().filter_map(|correction| self.fix(diagnostic, correction)).collect();
        Problem { range, is_error: true, lint: None, message, related, fixes }
    }

    fn warning(&self, diagnostic: &Diagnostic, lint: Option<&'static str>) -> Problem {
        let mut problem = Problem { is_error: false, lint, ..self.error(diagnostic) };
        if let Some(lint) = lint.filter(|&lint| lint != "unknown_lint") {
            problem.fixes.extend(self.allowance(lint, problem.range.start));
        }
        problem
    }

    /// One problem for each `expect` that failed, with the reasons that follow it.
    pub fn test_failures(&self, result: &TestResult) -> Vec<Problem> {
        let tests = self.tests();
        let test = tests.iter().find(|(_, range)| range.contains(&result.location.range.start));
        let mut problems: Vec<Problem> = Vec::new();
        for failure in &result.failures {
            let mut problem = self.error(failure);
            let is_in_test = test.is_some_and(|(_, range)| range.contains(&problem.range.start));
            if !is_in_test
                && let Some(place) = failure.location().and_then(|location| self.place_of(location))
            {
                problem.related.insert(0, (place, failure.message().to_owned()));
                problem.related.dedup_by_key(|(place, _)| place.range.clone());
            }
            match problems.last_mut() {
                Some(expectation) if !is_in_test => {
                    expectation.message += &format!("\n{}", problem.message);
                    expectation.related.append(&mut problem.related);
                }
                None if !is_in_test => {
                    problems.push(Problem { range: result.location.range.clone(), ..problem })
                }
                _ => problems.push(problem),
            }
        }
        problems
    }

    fn place_of(&self, location: &Location) -> Option<Place> {
        let file = self.partial.files.iter().find(|file| file.source.name == location.file())?;
        Some(Place { origin: file.origin.clone(), range: location.range.clone(), is_declaration: false })
    }

    /// The name of that file, if this one has it, and otherwise of the first file that it names.
    fn import_that_leads_to(&self, target: &Origin) -> Range<usize> {
        let imports = imports(&self.own().origin, &self.own().source.text);
        let direct = imports.iter().find(|import| import.target == *target);
        direct.or(imports.first()).map_or(0..0, |import| import.range.clone())
    }

    /// Finds the text to replace, as a whole word.
    fn fix(&self, diagnostic: &Diagnostic, correction: &Correction) -> Option<Fix> {
        let Correction { location, old, new } = correction;
        let location =
            location.as_ref().or(diagnostic.location()).filter(|location| self.is_own(location))?;
        let text = &self.own().source.text;
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        for start in location.range.clone() {
            let Some(after) = text.get(start..).and_then(|rest| rest.strip_prefix(old)) else { continue };
            let has_more_before =
                old.starts_with(is_in_word) && text[..start].ends_with(|c| is_in_word(c) || c == '?');
            let has_more_after = old.ends_with(is_in_word) && after.starts_with(is_in_word);
            if has_more_before || has_more_after {
                continue;
            }
            let title = match new.as_str() {
                "" => format!("Remove `{}`", old.trim_end()),
                _ => format!("Change `{old}` to `{new}`"),
            };
            return Some(Fix { title, range: start..start + old.len(), text: new.clone() });
        }
        None
    }

    /// An `allow` comment on a line of its own, above the line of a warning. `None` if that is inside a string.
    fn allowance(&self, lint: &str, offset: usize) -> Option<Fix> {
        let source = &self.own().source;
        let (_, line_start) = source.line_at(offset);
        if self.tokens_before(line_start).last().is_some_and(|token| token.range.end >= line_start) {
            return None;
        }
        let line = &source.text[line_start..];
        let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let text = format!("{indentation}// allow({lint})\n");
        Some(Fix { title: format!("Allow `{lint}` here"), range: line_start..line_start, text })
    }
}
