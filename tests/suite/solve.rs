//! `gatta solve`, and `menace`.
