//! Users' files: reading them in whatever encoding, and replacing them safely.

mod read;
#[cfg(feature = "cli")]
mod write;

pub(crate) use read::{MOST_MEGABYTES, read_bytes, read_text};
#[cfg(feature = "cli")]
pub(crate) use write::{cannot_write, check_writable, replace, resolve};
