//! Interval arithmetic: the least and the greatest value that a register can hold.

use super::Op;

/// The interval domain of abstract interpretation. Both ends are included.
///
/// Each register has an interval that contains every value that it can hold. A check of overflow, or of
/// a domain, is left out wherever the intervals show that it cannot fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::flat) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const ALL: Self = Self::new(i64::MIN, i64::MAX);
    pub const BOOLEAN: Self = Self::new(0, 1);
    /// The ints that a `Word` holds by itself, and that a float holds exactly.
    pub const SMALL: Self = Self::new(-(1 << 51), (1 << 51) - 1);
    /// The assumed range of an int of unknown size. The product of two does not overflow.
    pub const ASSUMED: Self = Self::new(-(1 << 31), 1 << 31);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn only(value: i64) -> Self {
        Self::new(value, value)
    }

    /// The indexes `0..count`, where `count` is at least 1.
    pub fn below(count: usize) -> Self {
        Self::new(0, count as i64 - 1)
    }

    /// How many values it has, saturating.
    pub fn size(self) -> usize {
        usize::try_from(i128::from(self.high) - i128::from(self.low) + 1).unwrap_or(usize::MAX)
    }

    /// As [`size`](Self::size), but the same where `usize` has 32 bits.
    pub fn wide_size(self) -> u64 {
        u64::try_from(i128::from(self.high) - i128::from(self.low) + 1).unwrap_or(u64::MAX)
    }

    pub fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The smallest interval that contains both.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The intersection, unless that is empty.
    pub fn meet(self, other: Self) -> Option<Self> {
        let met = Self::new(self.low.max(other.low), self.high.min(other.high));
        if met.low <= met.high { Some(met) } else { None }
    }

    /// The results of `Add`, `Subtract` or `Multiply`, unless one of them could overflow.
    pub fn exact(op: Op, a: Self, b: Self) -> Option<Self> {
        let apply = match op {
            Op::Add => i64::checked_add,
            Op::Subtract => i64::checked_sub,
            _ => i64::checked_mul,
        };
        let mut result = Self::only(apply(a.low, b.low)?);
        for (x, y) in [(a.low, b.high), (a.high, b.low), (a.high, b.high)] {
            result = result.join(Self::only(apply(x, y)?));
        }
        Some(result)
    }

    /// An interval that contains every result of `op` on operands in `a` and `b`.
    pub fn of(op: Op, a: Self, b: Self) -> Self {
        let are_non_negative = a.low >= 0 && b.low >= 0;
        let true_only_if = |is_possible: bool| if is_possible { Self::BOOLEAN } else { Self::only(0) };
        let overflows = |op: Op| true_only_if(Self::exact(op, a, b).is_none());
        match op {
            Op::Add | Op::Subtract | Op::Multiply => Self::exact(op, a, b).unwrap_or(Self::ALL),
            Op::Divide if a.low >= 0 && b.low > 0 => Self::new(a.low / b.high, a.high / b.low),
            Op::Divide => a.join(Self::only(0)),
            Op::And if are_non_negative => Self::new(0, a.high.min(b.high)),
            Op::And if a.low >= 0 => Self::new(0, a.high),
            Op::And if b.low >= 0 => Self::new(0, b.high),
            Op::Or | Op::Xor if are_non_negative => {
                let ones = u64::MAX.checked_shr((a.high | b.high).leading_zeros()).unwrap_or(0);
                Self::new(if op == Op::Or { a.low.max(b.low) } else { 0 }, ones as i64)
            }
            Op::ShiftLeft if are_non_negative && b.high < 62 => {
                Self::of(Op::Multiply, a, Self::new(1 << b.low, 1 << b.high))
            }
            Op::ShiftRight if are_non_negative && b.high < 64 => Self::new(a.low >> b.high, a.high >> b.low),
            Op::ShiftRight if b.low > 0 && b.high < 64 => Self::new(0, (u64::MAX >> b.low) as i64),
            Op::Min => Self::new(a.low.min(b.low), a.high.min(b.high)),
            Op::Max => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Op::Equal => true_only_if(a.meet(b).is_some()),
            Op::NotEqual if a.meet(b).is_none() => Self::only(1),
            Op::NotEqual => Self::BOOLEAN,
            Op::Less if a.high < b.low => Self::only(1),
            Op::Less => true_only_if(a.low < b.high),
            Op::AtMost if a.high <= b.low => Self::only(1),
            Op::AtMost => true_only_if(a.low <= b.high),
            Op::Below if are_non_negative => Self::of(Op::Less, a, b),
            Op::Below => true_only_if(a.high >= 0 || b.low < 0),
            Op::FloatEqual | Op::FloatLess | Op::FloatAtMost => Self::BOOLEAN,
            Op::AddOverflows => overflows(Op::Add),
            Op::SubtractOverflows => overflows(Op::Subtract),
            Op::MultiplyOverflows => overflows(Op::Multiply),
            Op::CountOnes | Op::TrailingZeros => Self::new(0, 64),
            _ => Self::ALL,
        }
    }
}
