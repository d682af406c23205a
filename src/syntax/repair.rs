//! Finds a mistake that the parser notices only later, often lines later: a missing quote, or a misspelt keyword.
//!
//! This is error repair by trial. Each likely correction is made in a copy of the declaration, and the one after which
//! it parses is reported.

use std::ops::Range;
use std::sync::Arc;

use pest::Parser as _;
use pest::error::{Error, ErrorVariant};

use super::foreign_signs::replacements;
use super::grammar::{Grammar, Rule, error_offset};
use super::keywords;
use super::scanner::{skip_gap, strings};
use crate::source::{Diagnostic, Location, Source, did_you_mean};

/// These bound the time that one error can take.
const MAX_BYTES: usize = 16 << 10;
const MAX_TRIALS: usize = 24;

/// A declaration that did not parse. Offsets count from its start.
struct Failure<'s> {
    source: &'s Arc<Source>,
    start: usize,
    /// The declaration and what follows it.
    text: &'s str,
    /// Where the parser gave up.
    error: usize,
    expected: &'s [Rule],
    trials_left: usize,
}

/// `plain` is what the parser says of the error. It stands unless a repair explains more.
pub(super) fn diagnose(
    source: &Arc<Source>,
    parse_start: usize,
    error: &Error<Rule>,
    plain: Diagnostic,
) -> Diagnostic {
    let ErrorVariant::ParsingError { positives: expected, .. } = &error.variant else { return plain };
    let position = error_offset(error);
    let text = skip_gap(&source.text[parse_start..]);
    let start = source.text.len() - text.len();
    let mut end = text.len().min(MAX_BYTES);
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    let error = (parse_start + position).saturating_sub(start).min(end);
    let mut failure = Failure { source, start, text: &text[..end], error, expected, trials_left: MAX_TRIALS };
    if let Some(diagnostic) = failure.missing_quote() {
        return diagnostic;
    }
    failure.trials_left = MAX_TRIALS;
    match failure.misspelt_keyword() {
        Some((word, keyword)) if word.start < error => {
            Diagnostic::error(format!("expected `{keyword}`, found `{}`", &text[word.clone()]))
                .at(failure.locate(word.clone()))
                .correcting(&text[word], keyword)
        }
        Some((word, keyword)) if plain.help().is_none() => plain.correcting(&text[word], keyword),
        Some((word, keyword)) => plain.with_fix(&text[word], keyword),
        None => match failure.foreign_sign() {
            Some((range, own)) => plain.with_fix_at(failure.locate(range.clone()), &text[range], &own),
            None => plain,
        },
    }
}

impl Failure<'_> {
    /// A string may hold line breaks, so one that lacks its closing quote runs on into the lines below.
    fn missing_quote(&mut self) -> Option<Diagnostic> {
        let text = self.text;
        for string in strings(text) {
            if string.start > self.error {
                break;
            }
            let line_end = text[string.start..].find('\n').map_or(text.len(), |length| string.start + length);
            let line = &text[string.start..line_end];
            // A curly quote has a message of its own.
            if string.end <= line_end || line.contains(['“', '”']) {
                continue;
            }
            let code_end = string.start + line.split("//").next().unwrap_or(line).trim_end().len();
            let mut places = vec![line_end];
            let before_punctuation = line.rmatch_indices([')', ']', '}', '{', ',', '=']);
            for (place, _) in before_punctuation.chain(line.rmatch_indices(' ')) {
                places.push(string.start + place);
            }
            for place in places {
                if self.parses_with(place..place, "\"", code_end) {
                    let unclosed = &text[string.start..place];
                    let error = Diagnostic::error("this string is never closed")
                        .at(self.locate(string.start..string.start + 1))
                        .with_help("end it with `\"`")
                        .with_fix(unclosed, format!("{unclosed}\""));
                    return Some(error);
                }
            }
        }
        None
    }

    /// A bare word is a symbol, so among conditions a misspelt keyword is read as one more of them.
    fn misspelt_keyword(&mut self) -> Option<(Range<usize>, &'static str)> {
        let text = self.text;
        let keywords = keywords::all();
        let starts_line =
            |word: &Range<usize>| text[..word.start].trim_end_matches([' ', '\t']).ends_with('\n');
        let is_like = |word: &Range<usize>, keyword| did_you_mean(&text[word.clone()], [keyword]).is_some();
        let mut words = self.bare_words();
        words.retain(|word| !keywords.contains(&&text[word.clone()]));
        // The likeliest come first, since the trials may run out.
        words.sort_by_key(|word| (!is_like(word, "then"), !starts_line(word)));
        for word in &words {
            for &keyword in &keywords {
                if self.trials_left > 0
                    && is_like(word, keyword)
                    && self.parses_with(word.clone(), keyword, self.error)
                {
                    return Some((word.clone(), keyword));
                }
            }
        }
        // The actions may have a mistake of their own, which no trial gets past.
        let word = words.first()?;
        if self.expected.contains(&Rule::kw_then) && is_like(word, "then") && starts_line(word) {
            return Some((word.clone(), "then"));
        }
        None
    }

    /// The first replacement for the sign at the error after which the parser gets past what follows it.
    fn foreign_sign(&self) -> Option<(Range<usize>, String)> {
        let after_sign =
            self.text[self.error..].trim_start_matches(|c: char| "=<>&|".contains(c)).trim_start();
        let mut replacements = replacements(self.text, self.error).into_iter();
        replacements.find(|(range, own)| {
            let mut repaired = self.text.to_owned();
            repaired.replace_range(range.clone(), own);
            let Err(error) = Grammar::parse(Rule::next_declaration, &repaired) else { return true };
            repaired.len() - error_offset(&error) < after_sign.len()
        })
    }

    /// The words up to the error and at it, apart from variables and the names of calls.
    fn bare_words(&self) -> Vec<Range<usize>> {
        let mut words = Vec::new();
        let mut start = 0;
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '?';
        for piece in self.text.split_inclusive(|c| !is_in_word(c)) {
            if start > self.error {
                break;
            }
            let word = piece.trim_end_matches(|c| !is_in_word(c));
            let is_call = piece.ends_with('(') && start < self.error;
            if word.starts_with(char::is_alphabetic) && !is_call {
                words.push(start..start + word.len());
            }
            start += piece.len();
        }
        words
    }

    /// Whether a replacement gives a declaration that goes on at least to the offset `reach`.
    fn parses_with(&mut self, range: Range<usize>, replacement: &str, reach: usize) -> bool {
        if self.trials_left == 0 {
            return false;
        }
        self.trials_left -= 1;
        let mut repaired = self.text.to_owned();
        repaired.replace_range(range, replacement);
        let Ok(mut pairs) = Grammar::parse(Rule::declaration, &repaired) else { return false };
        pairs.next().is_some_and(|pair| repaired.len() - pair.as_span().end() <= self.text.len() - reach)
    }

    fn locate(&self, range: Range<usize>) -> Location {
        Location::new(self.source, self.start + range.start..self.start + range.end)
    }
}
