//! `--trace` and `--profile`.
