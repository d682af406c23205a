//! Numbers as spreadsheets write them: `1.5`, `1,5`, `1,234.5`, `1 234,5`.

use crate::value::Value;

const MARKS: [char; 2] = ['.', ','];
/// These only ever stand between thousands.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// Which of [`MARKS`] are known to be decimal marks.
type Evidence = [bool; 2];

/// What is known of how one column writes its numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    own: Evidence,
    /// From the file's other columns of numbers.
    others: Evidence,
    separator: u8,
}

/// A number such as `1,234`, which is one thousand times larger in some countries than in others.
pub(super) struct Ambiguous;

impl Style {
    pub fn between(separator: u8) -> Self {
        Self { separator, ..Self::default() }
    }

    pub fn learn(&mut self, text: &str) {
        if text.contains(MARKS) {
            let [by_point, by_comma] = MARKS.map(|mark| read(text, mark).is_some());
            self.own = either(self.own, [by_point && !by_comma, by_comma && !by_point]);
        }
    }

    pub fn beside(self, other: &Self) -> Self {
        Self { others: either(self.others, other.own), ..self }
    }

    pub fn number(self, text: &str, is_whole: bool) -> Result<Option<Value>, Ambiguous> {
        let number = match MARKS.map(|mark| read(text, mark)) {
            [Some(by_point), Some(by_comma)] if by_point != by_comma => {
                let mark = usize::from(text.contains(','));
                let (decimal, grouped) = if mark == 0 { (by_point, by_comma) } else { (by_comma, by_point) };
                Some(if self.is_decimal(mark, is_whole).ok_or(Ambiguous)? { decimal } else { grouped })
            }
            [by_point, by_comma] => by_point.or(by_comma),
        };
        // So large a float may have been rounded to a whole number.
        Ok(number.filter(
            |number| !matches!(number, Value::Float(float) if is_whole && float.abs() >= 2f64.powi(53)),
        ))
    }

    /// Of the one mark in a number that can be read both ways. A guess must not make a number a thousand times larger or smaller.
    fn is_decimal(self, mark: usize, is_whole: bool) -> Option<bool> {
        let verdict = |evidence: Evidence| (evidence[0] != evidence[1]).then_some(evidence[mark]);
        let by_separator = (usize::from(self.separator == b';') == mark, self.separator == b'\t');
        match (verdict(self.own), verdict(self.others), by_separator) {
            (Some(is_decimal), ..) => Some(is_decimal),
            _ if self.own == [true; 2] => None,
            (_, Some(false), (false, _) | (_, true)) => Some(false),
            (_, Some(true), _) | (_, None, (true, _)) => (!is_whole).then_some(true),
            (_, None, (false, _)) => (is_whole && mark == 1).then_some(false),
            (_, Some(false), _) => None,
        }
    }
}

fn either(a: Evidence, b: Evidence) -> Evidence {
    [a[0] || b[0], a[1] || b[1]]
}

/// Whether a field of no type takes this for a number. A code such as `007`, `+977` or `12E3`, or one too long for an int, is text.
pub(super) fn is_plain_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_padded = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_too_long = digits.bytes().all(|byte| byte.is_ascii_digit()) && text.parse::<i64>().is_err();
    let is_code = digits.contains('E') && !digits.contains(['.', ',', '+', '-']);
    let is_float = |text: &str| text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && !digits.ends_with(MARKS)
        && !is_code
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
