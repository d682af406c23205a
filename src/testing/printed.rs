//! Compares `expect print` with the lines that were printed.

use super::model::Expectation;
use crate::source::Diagnostic;

/// How much of a printed line a failure shows, or compares in looking for the nearest.
const MAX_CHARS: usize = 500;

/// The wanted lines must come in order, and other lines may come between them.
pub(super) fn check_print(
    expected: &Expectation,
    wanted: &[String],
    printed: &[String],
) -> Option<Diagnostic> {
    // Taking each line at its earliest place leaves the most room for the rest.
    let mut passed = 0;
    let mut found = 0;
    for line in wanted {
        let Some(offset) = printed[passed..].iter().position(|other| other == line) else { break };
        passed += offset + 1;
        found += 1;
    }
    let Some(missing) = wanted.get(found) else {
        let label = if wanted.len() == 1 { "it was printed" } else { "they were printed in that order" };
        return if expected.is_negated { Some(expected.failure(label)) } else { None };
    };
    if expected.is_negated {
        return None;
    }
    if let Some(place) = printed.iter().rposition(|other| other == missing) {
        let previous = &wanted[found - 1];
        if previous == missing {
            return Some(expected.failure(format!("{missing:?} was not printed again")));
        }
        let failure = expected.failure(format!("{missing:?} was not printed after {previous:?}"));
        return Some(failure.note(format!(
            "{missing:?} was last printed as line {}, and {previous:?} is line {passed}",
            place + 1
        )));
    }
    let distance = |line: &&str| strsim::levenshtein(line, start_of(missing));
    let Some(nearest) = printed.iter().map(|line| start_of(line)).min_by_key(distance) else {
        return Some(expected.failure("nothing was printed"));
    };
    let label = match wanted {
        [_] => "no such line was printed".to_owned(),
        _ => format!("{missing:?} was not printed"),
    };
    Some(expected.failure(label).note(format!("nearest: {nearest:?}")))
}

fn start_of(line: &str) -> &str {
    line.char_indices().nth(MAX_CHARS).map_or(line, |(end, _)| &line[..end])
}
