//! Numbers as spreadsheets write them: `1.5`, `1,5`, `1,234.5`, `1 234,5`.
//!
//! Most can be read in only one way. For one such as `1,234`, the other numbers of the file decide what the mark means.

use crate::value::{Type, Value};

/// These only ever stand between thousands.
const THOUSANDS_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// Which marks have been seen in a number that makes sense only if that mark is the decimal one.
#[derive(Clone, Copy, Default)]
struct Evidence {
    point: bool,
    comma: bool,
}

impl Evidence {
    /// `None` if there is no evidence, or if it conflicts.
    fn decimal_mark(self) -> Option<char> {
        match (self.point, self.comma) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            _ => None,
        }
    }
}

/// What is known of how one column writes its numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct NumberStyle {
    in_column: Evidence,
    /// From all the columns that are declared to hold numbers.
    in_file: Evidence,
    cell_separator: u8,
}

/// The error for a number such as `1,234`, which is a thousand times larger in some countries than in others.
pub(super) struct Ambiguous;

impl NumberStyle {
    pub fn new(cell_separator: u8) -> Self {
        Self { cell_separator, ..Self::default() }
    }

    /// Takes evidence from one cell of this column.
    pub fn observe(&mut self, text: &str) {
        if !text.contains(['.', ',']) {
            return;
        }
        match (parse(text, '.'), parse(text, ',')) {
            (Some(_), None) => self.in_column.point = true,
            (None, Some(_)) => self.in_column.comma = true,
            _ => {}
        }
    }

    /// Takes evidence from a column of the same file.
    pub fn observe_column(&mut self, other: &Self) {
        self.in_file.point |= other.in_column.point;
        self.in_file.comma |= other.in_column.comma;
    }

    /// `None` if the text is not a number that a field of this type could hold exactly.
    pub fn number(self, text: &str, ty: &Type) -> Result<Option<Value>, Ambiguous> {
        let number = match (parse(text, '.'), parse(text, ',')) {
            (Some(by_point), Some(by_comma)) if by_point != by_comma => {
                let mark = if text.contains(',') { ',' } else { '.' };
                let decimal_mark = self.decimal_mark(mark, ty).ok_or(Ambiguous)?;
                Some(if decimal_mark == '.' { by_point } else { by_comma })
            }
            (by_point, by_comma) => by_point.or(by_comma),
        };
        // From 2^53 up every float is whole, so this one may have been rounded.
        if ty.is_int()
            && let Some(Value::Float(float)) = number
            && float.abs() >= 2f64.powi(53)
        {
            return Ok(None);
        }
        Ok(number)
    }

    /// The decimal mark to use for a number that has one `mark` and can be read both ways. A wrong guess would be
    /// out by a factor of a thousand, so this is `None` when in doubt.
    fn decimal_mark(self, mark: char, ty: &Type) -> Option<char> {
        if self.in_column.point || self.in_column.comma {
            return self.in_column.decimal_mark();
        }
        // Spreadsheets separate cells by `;` in the countries where the comma is the decimal mark.
        let by_separator = if self.cell_separator == b';' { ',' } else { '.' };
        let by_file = self.in_file.decimal_mark();
        let guess = by_file.unwrap_or(by_separator);
        let is_safe = if guess == mark {
            // The number would have decimals, which an int should not.
            !ty.is_int()
        } else if by_file.is_some() {
            // The separator must agree, unless it is a tab, which every country uses.
            guess == by_separator || self.cell_separator == b'\t'
        } else {
            ty.is_int() && mark == ','
        };
        if is_safe { Some(guess) } else { None }
    }
}

/// Whether a field with no declared type takes this for a number. A code such as `007`, `+977` or `12E3`, or one
/// too long for an int, is text.
pub(super) fn is_plain_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_padded = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_too_long = digits.bytes().all(|byte| byte.is_ascii_digit()) && text.parse::<i64>().is_err();
    let is_code = digits.contains('E') && !digits.contains(['.', ',', '+', '-']);
    let is_float = |text: &str| text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && !digits.ends_with(['.', ','])
        && !is_code
        && !is_padded
        && !is_too_long
        && is_float(text)
}

fn parse(text: &str, decimal_mark: char) -> Option<Value> {
    if let Ok(int) = text.parse() {
        return Some(Value::Int(int));
    }
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let whole_length = unsigned.find([decimal_mark, 'e', 'E']).unwrap_or(unsigned.len());
    let (whole, rest) = unsigned.split_at(whole_length);
    let groups: Vec<&str> =
        whole.split(|c| c == '.' || c == ',' || THOUSANDS_SEPARATORS.contains(&c)).collect();
    let is_in_thousands = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() > 1 && !is_in_thousands {
        return None;
    }
    let digits = groups.concat();
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let plain = format!("{sign}{digits}{}", rest.replacen(decimal_mark, ".", 1));
    if let Ok(int) = plain.parse() {
        return Some(Value::Int(int));
    }
    let float: f64 = plain.parse().ok()?;
    if float.is_finite() { Some(Value::Float(float)) } else { None }
}
