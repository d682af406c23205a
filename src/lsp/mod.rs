//! The language server: the Language Server Protocol on one side, and `analysis/` on the other.
//!
//! One thread owns the state and writes every message. Others read the input, check files and run tests, since those
//! can take long, and send it an `Event`. Start with `serve.rs`.

mod background;
mod capabilities;
mod diagnostics;
mod folders;
mod protocol;
mod requests;
mod serve;
mod server;
mod uris;

pub(crate) use serve::serve;
