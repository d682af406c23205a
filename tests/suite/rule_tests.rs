//! `test` blocks, `gatta test` and `gatta new`.
