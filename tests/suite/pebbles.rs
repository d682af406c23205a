//! Pebbles and its policies.
