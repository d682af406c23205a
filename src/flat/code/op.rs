//! The operations of flat code, and what each computes.

/// No operation can fail. Ints wrap, and an operation on one operand ignores the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::flat) enum Op {
    Add,
    Subtract,
    Multiply,
    /// Rounds towards 0. A divisor below 1 counts as 1.
    Divide,
    And,
    Or,
    Xor,
    /// The shifts take their count modulo 64, and shift in zeros.
    ShiftLeft,
    ShiftRight,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    AtMost,
    /// Unsigned less-than.
    Below,
    AddOverflows,
    SubtractOverflows,
    MultiplyOverflows,
    CountOnes,
    TrailingZeros,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatEqual,
    FloatLess,
    FloatAtMost,
    ToFloat,
    /// Saturates.
    Truncate,
    Floor,
    Ceil,
    /// Halves go to the even neighbour.
    Round,
    Sqrt,
}

impl Op {
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        let x = f64::from_bits(a as u64);
        let y = f64::from_bits(b as u64);
        let bits = |float: f64| float.to_bits() as i64;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a / b.max(1),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Equal => i64::from(a == b),
            Self::NotEqual => i64::from(a != b),
            Self::Less => i64::from(a < b),
            Self::AtMost => i64::from(a <= b),
            Self::Below => i64::from((a as u64) < b as u64),
            Self::AddOverflows => i64::from(a.checked_add(b).is_none()),
            Self::SubtractOverflows => i64::from(a.checked_sub(b).is_none()),
            Self::MultiplyOverflows => i64::from(a.checked_mul(b).is_none()),
            Self::CountOnes => i64::from(a.count_ones()),
            Self::TrailingZeros => i64::from(a.trailing_zeros()),
            Self::FloatAdd => bits(x + y),
            Self::FloatSubtract => bits(x - y),
            Self::FloatMultiply => bits(x * y),
            Self::FloatDivide => bits(x / y),
            Self::FloatEqual => i64::from(x == y),
            Self::FloatLess => i64::from(x < y),
            Self::FloatAtMost => i64::from(x <= y),
            Self::ToFloat => bits(a as f64),
            Self::Truncate => x as i64,
            Self::Floor => bits(x.floor()),
            Self::Ceil => bits(x.ceil()),
            Self::Round => bits(x.round_ties_even()),
            Self::Sqrt => bits(x.sqrt()),
        }
    }

    pub fn is_commutative(self) -> bool {
        use Op::{Add, And, Equal, Max, Min, Multiply, NotEqual, Or, Xor};
        matches!(self, Add | Multiply | And | Or | Xor | Min | Max | Equal | NotEqual)
    }
}
