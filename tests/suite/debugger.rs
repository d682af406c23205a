//! `gatta debug`.
