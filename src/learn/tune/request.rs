//! What the user asks to vary: `MARGIN=0..500`, `WEIGHT[2]=0..100` or `WORTH[_][1]=0..200`.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// Beyond this, a float does not hold every int.
const MAX_BOUND: f64 = 1e15;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Request {
    /// The whole request, as it was written.
    pub text: String,
    pub(super) name: String,
    /// The indexes that are picked at each level of a table. At deeper levels, all are.
    pub(super) indexes: Vec<RangeInclusive<usize>>,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl FromStr for Request {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const EXPECTED: &str = "expected NAME=LOW..HIGH, as in `MARGIN=0..500` or `WEIGHT[2]=-1.5..1.5`";
        // An index may have an `=` of its own.
        let name_end = text.rfind(']').unwrap_or(0);
        let equals = name_end + text[name_end..].find('=').ok_or(EXPECTED)?;
        let (target, range) = (&text[..equals], &text[equals + 1..]);
        let (name, indexes) = target.split_at(target.find('[').unwrap_or(target.len()));
        let (low, high): (f64, f64) = parse_range(range).ok_or(EXPECTED)?;
        if name.trim().is_empty() {
            return Err(EXPECTED.to_owned());
        }
        if ![low, high].iter().all(|bound| bound.abs() <= MAX_BOUND) {
            return Err(format!("each bound must be from -{MAX_BOUND:e} to {MAX_BOUND:e}"));
        }
        if low >= high {
            return Err("LOW must be less than HIGH".to_owned());
        }
        let indexes = parse_indexes(indexes)
            .ok_or("an index is a number from 0 as in `[2]`, a range as in `[1..3]`, or `[_]` for all")?;
        Ok(Self { text: text.to_owned(), name: name.trim().to_owned(), indexes, low, high })
    }
}

/// `A..B` or `A..=B`. Both include B.
fn parse_range<T: FromStr>(text: &str) -> Option<(T, T)> {
    let (low, high) = text.split_once("..")?;
    let high = high.strip_prefix('=').unwrap_or(high);
    if high.starts_with('.') {
        return None;
    }
    Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
}

fn parse_indexes(text: &str) -> Option<Vec<RangeInclusive<usize>>> {
    let mut indexes = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (inside, after) = rest.strip_prefix('[')?.split_once(']')?;
        let (first, last) = match inside.trim() {
            "_" | "*" => (0, usize::MAX),
            range if range.contains("..") => parse_range(range)?,
            number => (number.parse().ok()?, number.parse().ok()?),
        };
        if first > last {
            return None;
        }
        indexes.push(first..=last);
        rest = after.trim_start();
    }
    Some(indexes)
}

#[cfg(test)]
mod tests {
    use super::Request;

    #[test]
    fn reads_names_indexes_and_ranges() {
        let request: Request = "worth[1..=3][_][2] = -1.5..=2e3".parse().unwrap();
        assert_eq!((request.name.as_str(), request.low, request.high), ("worth", -1.5, 2000.0));
        assert_eq!(request.indexes, [1..=3, 0..=usize::MAX, 2..=2]);
    }

    #[test]
    fn refuses_what_is_not_a_range() {
        let ranges = ["A", "A=1", "A=1..", "=1..2", "A=2..1", "A=1..1", "A=0...5", "A=0..inf", "A=nan..1"];
        let indexes = ["A[=0..1", "A[-1]=0..1", "A[2..1]=0..1", "A[1]x=0..1", "A[]=0..1", "A=0..1]"];
        for text in ranges.into_iter().chain(indexes) {
            assert!(text.parse::<Request>().is_err(), "{text}");
        }
    }
}
