//! The warnings of `check`.
