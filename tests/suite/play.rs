//! `gatta play`.
