//! The format after the colon in `"{?x:>8.2}"`, which is written as in Rust.

/// The largest width or precision.
const MAX_COUNT: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Alignment {
    Left,
    Centre,
    Right,
}

/// `[[fill]alignment][+][0][width][.precision]`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Format {
    pub fill: char,
    /// By default a number goes to the right, and anything else to the left.
    pub alignment: Option<Alignment>,
    pub shows_plus: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Format {
    pub const HELP: &str = "a format is an alignment (`<`, `^` or `>`), a width and a precision, each optional: \
        `{?x:>8}`, `{?x:.2}` or `{?x:<8.2}`";

    /// The error says what is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut rest = text;
        let mut fill = ' ';
        let mut characters = text.chars();
        if let Some(first) = characters.next()
            && characters.as_str().starts_with(['<', '^', '>'])
        {
            fill = first;
            rest = characters.as_str();
        }
        let mut alignment = None;
        for (sign, meaning) in [('<', Alignment::Left), ('^', Alignment::Centre), ('>', Alignment::Right)] {
            if alignment.is_none() && take(&mut rest, sign) {
                alignment = Some(meaning);
            }
        }
        let shows_plus = take(&mut rest, '+');
        let pads_with_zeros = take(&mut rest, '0');
        let width = take_count(&mut rest)?.unwrap_or(0);
        let mut precision = None;
        if take(&mut rest, '.') {
            precision = Some(take_count(&mut rest)?.ok_or("this format needs a number after its `.`")?);
        }
        if !rest.is_empty() {
            return Err(format!("a format cannot have `{rest}` here"));
        }
        Ok(Self { fill, alignment, shows_plus, pads_with_zeros, width, precision })
    }
}

fn take(text: &mut &str, sign: char) -> bool {
    let Some(rest) = text.strip_prefix(sign) else { return false };
    *text = rest;
    true
}

fn take_count(text: &mut &str) -> Result<Option<usize>, String> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    *text = rest;
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(count) if count <= MAX_COUNT => Ok(Some(count)),
        _ => Err(format!("a format's width and precision are at most {MAX_COUNT}")),
    }
}
