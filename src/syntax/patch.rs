//! Makes a faulty declaration parse, by inserting tokens that the parser expects and deleting those that it does not.

use pest::Parser as _;
use pest::error::ErrorVariant;

use super::builder::{Insertion, original_offset};
use super::grammar::{Grammar, Rule, error_offset};
use super::scanner::skip_gap;
use super::tokens::{TokenKind, Tokens};

/// These bound the time that one declaration can take.
const MAX_TRIALS: usize = 100;
const MAX_BYTES_PARSED: usize = 200 << 10;
const MAX_INSERTIONS_IN_A_ROW: usize = 12;

/// What to insert when a rule is expected. Those that lead soonest to the end of the declaration come first.
const FILLERS: [(Rule, &str); 12] = [
    (Rule::close_quote, "\""),
    (Rule::close_paren, ")"),
    (Rule::close_bracket, "]"),
    (Rule::kw_then, " then "),
    (Rule::close_brace, "}"),
    (Rule::kw_expect, " expect "),
    (Rule::kw_else, " else "),
    (Rule::open_brace, "{"),
    (Rule::open_paren, "("),
    (Rule::equals, "="),
    (Rule::implies, "=>"),
    (Rule::add_to, " += "),
];

pub(super) struct Patched {
    /// A deleted token is replaced by spaces, so only the insertions move what follows them.
    pub text: String,
    pub insertions: Vec<Insertion>,
}

/// A declaration with some changes, and how far it parses. Offsets are in the original text.
#[derive(Clone)]
struct Attempt {
    without_deletions: String,
    /// In order of offset.
    insertions: Vec<Insertion>,
    /// Where the declaration ends, or where its error is.
    reach: usize,
    /// `None` if there is no error.
    expected: Option<Vec<Rule>>,
}

/// `text` is one declaration, with the comments before it. `None` if no patch was found.
pub(super) fn patch(text: &str) -> Option<Patched> {
    let mut patcher = Patcher { trials_left: MAX_TRIALS.min(MAX_BYTES_PARSED / (text.len() + 1)) };
    let first =
        Attempt { without_deletions: text.to_owned(), insertions: Vec::new(), reach: 0, expected: None };
    let mut attempt = patcher.parse(first)?;
    while attempt.expected.is_some() {
        attempt = patcher.get_past_error(&attempt)?;
    }
    Some(Patched { text: attempt.text(), insertions: attempt.insertions })
}

struct Patcher {
    trials_left: usize,
}

impl Patcher {
    /// `None` if the trials have run out.
    fn parse(&mut self, mut attempt: Attempt) -> Option<Attempt> {
        self.trials_left = self.trials_left.checked_sub(1)?;
        let text = attempt.text();
        let reach = match Grammar::parse(Rule::next_declaration, &text) {
            Ok(mut pairs) => {
                attempt.expected = None;
                pairs.next()?.as_span().end()
            }
            Err(error) => {
                let position = error_offset(&error);
                let ErrorVariant::ParsingError { positives, .. } = error.variant else { return None };
                attempt.expected = Some(positives);
                position
            }
        };
        attempt.reach = original_offset(&attempt.insertions, reach);
        Some(attempt)
    }

    /// Prefers the change that loses least. If none helps, it deletes a token, so that the next call may.
    fn get_past_error(&mut self, failed: &Attempt) -> Option<Attempt> {
        let text = &failed.without_deletions;
        let error = failed.reach;
        let next = text.len() - skip_gap(&text[error..]).len();
        let is_at_end = next == text.len();
        let is_past =
            |attempt: &Attempt| if is_at_end { attempt.expected.is_none() } else { attempt.reach > next };

        let mut inserted = failed.clone();
        for _ in 0..MAX_INSERTIONS_IN_A_ROW {
            let Some(expected) = &inserted.expected else { break };
            let filler = FILLERS.iter().find(|(rule, _)| expected.contains(rule));
            let insertion =
                Insertion { offset: inserted.reach, text: filler.map_or("_ ", |&(_, text)| text) };
            let place = inserted.insertions.partition_point(|earlier| earlier.offset <= insertion.offset);
            // A second operand in a row shows that the first was not accepted.
            if filler.is_none() && inserted.insertions[..place].last() == Some(&insertion) {
                break;
            }
            inserted.insertions.insert(place, insertion);
            inserted = self.parse(inserted)?;
            if is_past(&inserted) {
                return Some(inserted);
            }
        }

        let mut previous = None;
        let mut following = None;
        for token in Tokens::new(text).filter(|token| !token.is_comment()) {
            if token.range.start >= error {
                following = Some(token);
                break;
            }
            previous = Some(token);
        }
        if let Some(token) = previous
            && (token.kind == TokenKind::Sign || token.range.end > error || following.is_none())
        {
            let without_previous = self.parse(failed.without(token.range))?;
            if is_past(&without_previous) || following.is_none() {
                return Some(without_previous);
            }
        }
        self.parse(failed.without(following?.range))
    }
}

impl Attempt {
    fn without(&self, range: std::ops::Range<usize>) -> Self {
        let mut attempt = self.clone();
        attempt.without_deletions.replace_range(range.clone(), &" ".repeat(range.len()));
        attempt
    }

    fn text(&self) -> String {
        let mut text = self.without_deletions.clone();
        for insertion in self.insertions.iter().rev() {
            text.insert_str(insertion.offset, insertion.text);
        }
        text
    }
}
