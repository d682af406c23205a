//! Source text and locations in it, errors that point at those locations, and reading and replacing files.

mod data_file;
mod diagnostic;
#[cfg_attr(browser, path = "browser_disk.rs")]
pub(crate) mod disk;
#[cfg(feature = "cli")]
mod editable;
mod encoding;
mod error;
mod options;
mod read;
mod stack;
mod suggest;
mod text;
mod write;

pub(crate) use data_file::{DataFile, DataFormat};
#[cfg(feature = "cli")]
pub(crate) use diagnostic::Correction;
pub use diagnostic::Diagnostic;
#[cfg(feature = "cli")]
pub(crate) use editable::EditableText;
pub use error::{Error, ErrorKind};
pub(crate) use error::{Result, reason};
pub(crate) use options::{ReadObserver, ReadOptions};
#[cfg(feature = "cli")]
pub(crate) use read::MAX_FILE_MEGABYTES;
pub(crate) use read::read_bytes;
pub(crate) use read::read_text;
#[cfg(feature = "cli")]
pub(crate) use stack::STACK_BYTES;
pub(crate) use stack::on_a_deep_stack;
pub(crate) use suggest::{closest, counted, did_you_mean, grouped, listing, plural};
pub use text::Location;
pub(crate) use text::{Source, Sources, Span};
#[cfg(all(feature = "cli", not(browser)))]
pub(crate) use write::check_writable;
pub(crate) use write::replace;
#[cfg(feature = "cli")]
pub(crate) use write::{cannot_write, resolve};
