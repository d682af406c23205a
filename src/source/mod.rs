//! Source text and places in it, errors that point at those places, and reading and replacing files.

mod diagnostic;
mod error;
mod layout;
mod read;
mod reading;
mod suggest;
mod text;
mod write;

pub use diagnostic::Diagnostic;
pub use error::{Error, ErrorKind};
pub(crate) use error::{Result, reason};
pub(crate) use layout::{DataFile, Layout};
pub(crate) use read::{MOST_MEGABYTES, read_bytes, read_text};
pub(crate) use reading::{ReadObserver, ReadOptions};
pub(crate) use suggest::{did_you_mean, listing, plural};
pub use text::Location;
pub(crate) use text::{Source, Sources, Span};
pub(crate) use write::{cannot_write, check_writable, replace, resolve};
