//! Scores as people read them.

use crate::source::grouped;

/// A whole score as an integer, unless it is too large for a float to hold exactly.
pub(crate) fn as_integer(score: f64) -> Option<i64> {
    const MAX_EXACT: f64 = (1_u64 << 53) as f64;
    if score.fract() == 0.0 && score.abs() <= MAX_EXACT { Some(score as i64) } else { None }
}

/// `3,125,736`, `-0.25` or `0.333333333`.
pub(super) fn figure(score: f64) -> String {
    if let Some(whole) = as_integer(score) {
        let sign = if whole < 0 { "-" } else { "" };
        return format!("{sign}{}", grouped(whole.unsigned_abs()));
    }
    let rounded = format!("{score:.8e}").parse().unwrap_or(score);
    format!("{rounded:?}")
}

/// A [`figure`] that always has a sign.
pub(super) fn signed(score: f64) -> String {
    if score < 0.0 { figure(score) } else { format!("+{}", figure(score)) }
}
