//! The `threats` policy.
