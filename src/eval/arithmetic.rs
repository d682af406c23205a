//! The operators.

use super::Fault;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{Heap, TooLarge, View, Word, whole};

#[inline(always)]
pub(crate) fn arithmetic(op: Arithmetic, a: Word, b: Word, heap: &mut Heap) -> Result<Word, Fault> {
    if let (Some(a), Some(b)) = (a.as_small(), b.as_small()) {
        let result = match op {
            Arithmetic::Add => Some(a + b),
            Arithmetic::Subtract => Some(a - b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Remainder if b > 0 => Some(a.rem_euclid(b)),
            _ => None,
        };
        if let Some(word) = result.and_then(Word::small) {
            return Ok(word);
        }
    }
    any_arithmetic(op, a, b, heap)
}

#[inline(never)]
fn any_arithmetic(op: Arithmetic, a: Word, b: Word, heap: &mut Heap) -> Result<Word, Fault> {
    let written = |heap: &Heap| format!("{} {} {}", heap.show(a), op.sign(), heap.show(b));
    let divides = matches!(op, Arithmetic::Divide | Arithmetic::Remainder);
    match (heap.view(a), heap.view(b)) {
        (View::Nothing, _) | (_, View::Nothing) => Ok(Word::NOTHING),
        _ if divides && heap.as_number(b) == Some(0.0) => {
            Err(Fault::new(format!("division by zero in {}", written(heap))))
        }
        (View::Int(x), View::Int(y)) if op != Arithmetic::Divide && (op != Arithmetic::Power || y >= 0) => {
            let result = on_ints(op, x, y).ok_or_else(|| overflow(&written(heap)))?;
            Ok(heap.int(result))
        }
        (View::String(x), View::String(y)) if op == Arithmetic::Add => Ok(heap.string(&[x, y].concat())?),
        (View::List(x), View::List(y)) if op == Arithmetic::Add => Ok(heap.list(&[x, y].concat())?),
        _ => match (heap.as_number(a), heap.as_number(b)) {
            (Some(x), Some(y)) => finite(on_floats(op, x, y), || written(heap)),
            _ => Err(Fault::new(format!("`{}` does not work on these: {}", op.sign(), written(heap)))),
        },
    }
}

fn on_ints(op: Arithmetic, a: i64, b: i64) -> Option<i64> {
    match op {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Remainder => Some(floor_remainder(a, b)),
        Arithmetic::Divide => a
            .checked_sub(floor_remainder(a, b))
            .map_or_else(|| Some(a / b - 1), |multiple| multiple.checked_div(b)),
        // Only 0, 1 and -1 survive a huge exponent, and for them only its parity matters.
        Arithmetic::Power => a.checked_pow(u32::try_from(b).unwrap_or(64 + (b % 2) as u32)),
    }
}

fn floor_remainder(a: i64, b: i64) -> i64 {
    let remainder = a.wrapping_rem(b);
    if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder }
}

fn on_floats(op: Arithmetic, a: f64, b: f64) -> f64 {
    match op {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide => a / b,
        Arithmetic::Remainder if a % b != 0.0 && (a < 0.0) != (b < 0.0) => a % b + b,
        Arithmetic::Remainder => a % b,
        Arithmetic::Power => a.powf(b),
    }
}

/// `div(a, b)`.
pub(super) fn floor_divide(a: Word, b: Word, heap: &mut Heap) -> Result<Word, Fault> {
    let written = |heap: &Heap| format!("div({}, {})", heap.show(a), heap.show(b));
    let x = number(a, "`div`", heap)?;
    let y = number(b, "`div`", heap)?;
    let quotient = match (heap.as_int(a), heap.as_int(b)) {
        _ if y == 0.0 => return Err(Fault::new(format!("division by zero in {}", written(heap)))),
        (Some(x), Some(y)) => on_ints(Arithmetic::Divide, x, y),
        _ => whole(((x - on_floats(Arithmetic::Remainder, x, y)) / y).round()),
    };
    let quotient = quotient.ok_or_else(|| overflow(&written(heap)))?;
    Ok(heap.int(quotient))
}

#[inline(always)]
pub(crate) fn holds(op: Comparison, a: Word, b: Word, heap: &Heap) -> bool {
    a != Word::NOTHING
        && b != Word::NOTHING
        && match op {
            Comparison::Equal => heap.equal(a, b),
            Comparison::NotEqual => !heap.equal(a, b),
            Comparison::Less => heap.compare(a, b).is_lt(),
            Comparison::AtMost => heap.compare(a, b).is_le(),
            Comparison::Greater => heap.compare(a, b).is_gt(),
            Comparison::AtLeast => heap.compare(a, b).is_ge(),
        }
}

/// The ints of `low..high`, or of `low..=high`.
pub(super) fn range(low: Word, high: Word, inclusive: bool, heap: &mut Heap) -> Result<Word, Fault> {
    let low = whole_number(low, "a range", heap)?;
    let high = whole_number(high, "a range", heap)?;
    let count = (i128::from(high) - i128::from(low) + i128::from(inclusive)).max(0);
    if count > heap.max_length as i128 {
        return Err(TooLarge::Long(heap.max_length).into());
    }
    let items: Vec<Word> = (0..count as i64).map(|index| heap.int(low + index)).collect();
    Ok(heap.list(&items)?)
}

pub(super) fn number(word: Word, user: &str, heap: &Heap) -> Result<f64, Fault> {
    heap.as_number(word)
        .ok_or_else(|| Fault::new(format!("{user} needs a number, but this is {}", heap.show(word))))
}

#[inline]
pub(super) fn whole_number(word: Word, user: &str, heap: &Heap) -> Result<i64, Fault> {
    heap.as_whole(word)
        .ok_or_else(|| Fault::new(format!("{user} needs a whole number, but this is {}", heap.show(word))))
}

pub(super) fn finite(result: f64, written: impl FnOnce() -> String) -> Result<Word, Fault> {
    let fault = if result.is_nan() { "is not a number" } else { "is infinite" };
    Word::float(result).ok_or_else(|| Fault::new(format!("{} {fault}", written())))
}

pub(super) fn overflow(written: &str) -> Fault {
    Fault::new(format!("overflow: {written} does not fit in an int"))
}
