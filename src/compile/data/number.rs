//! Numbers as spreadsheets write them: `1.5`, `1,5`, `1,234.5`, `1 234,5`.

use crate::value::Value;

const MARKS: [char; 2] = ['.', ','];
/// These only ever stand between thousands.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// What is known of how a file writes its numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// Which of [`MARKS`] some number uses as its decimal mark, beyond doubt.
    seen: [bool; 2],
    has_semicolons: bool,
}

/// A number such as `1,234`, which is one thousand times larger in some countries than in others.
pub(super) struct Ambiguous;

impl Style {
    pub fn between(separator: u8) -> Self {
        Self { has_semicolons: separator == b';', ..Self::default() }
    }

    pub fn learn(&mut self, text: &str) {
        if text.contains(MARKS) {
            let [by_point, by_comma] = MARKS.map(|mark| read(text, mark).is_some());
            self.seen = [self.seen[0] || by_point && !by_comma, self.seen[1] || by_comma && !by_point];
        }
    }

    pub fn number(self, text: &str, is_whole: bool) -> Result<Option<Value>, Ambiguous> {
        match (MARKS.map(|mark| read(text, mark)), self.seen) {
            ([Some(by_point), Some(by_comma)], seen) if by_point != by_comma => {
                match (seen, text.contains(',')) {
                    ([true, false], _) => Ok(Some(by_point)),
                    ([false, true], _) => Ok(Some(by_comma)),
                    ([false, false], true) if self.has_semicolons => Ok(Some(by_comma)),
                    ([false, false], has_comma) if !self.has_semicolons && (is_whole || !has_comma) => {
                        Ok(Some(by_point))
                    }
                    _ => Err(Ambiguous),
                }
            }
            ([by_point, by_comma], _) => Ok(by_point.or(by_comma)),
        }
    }
}

/// Whether a field of no type takes this for a number. A code such as `007` or `+977`, or one too long for an int, is text.
pub(super) fn is_plain_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_padded = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_too_long = digits.bytes().all(|byte| byte.is_ascii_digit()) && text.parse::<i64>().is_err();
    let is_float = |text: &str| text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && !digits.ends_with(MARKS)
        && !is_padded
        && !is_too_long
        && is_float(text)
}

fn read(text: &str, mark: char) -> Option<Value> {
    if let Ok(int) = text.parse() {
        return Some(Value::Int(int));
    }
    let (sign, size) = text
        .strip_prefix(['-', '−'])
        .map_or(("", text.strip_prefix('+').unwrap_or(text)), |size| ("-", size));
    let (whole, rest) = size.split_at(size.find([mark, 'e', 'E']).unwrap_or(size.len()));
    let groups: Vec<&str> = whole.split(|c| MARKS.contains(&c) || GAPS.contains(&c)).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let digits = groups.concat();
    if !(groups.len() == 1 || is_grouped) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let plain = format!("{sign}{digits}{}", rest.replacen(mark, ".", 1));
    plain
        .parse()
        .map(Value::Int)
        .ok()
        .or_else(|| plain.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float))
}
