//! What the checkpoints that are written as JSON share. docs/formats.md has the formats.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::source::{Error, Result};

/// One kind of checkpoint.
pub(super) struct Format {
    pub name: &'static str,
    pub version: u64,
    /// The command that writes it.
    pub command: &'static str,
}

/// The keys that every version of every format has.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct WithHeader<T> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    body: T,
}

impl Format {
    pub fn write(&self, body: impl Serialize) -> Vec<u8> {
        let header = Header { format: self.name.to_owned(), version: self.version };
        let mut bytes = serde_json::to_vec(&WithHeader { header, body }).expect("a checkpoint is plain data");
        bytes.push(b'\n');
        bytes
    }

    pub fn read<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        // A newer version may have other keys, so the header is read by itself first.
        let Header { format, version } = serde_json::from_slice(bytes).map_err(|_| self.damaged())?;
        if format != self.name {
            return Err(self.damaged());
        }
        if version != self.version {
            return Err(Error::load(format!("it is of version {version}, and needs a newer gatta")));
        }
        serde_json::from_slice(bytes).map_err(|_| self.damaged())
    }

    pub fn damaged(&self) -> Error {
        Error::load(format!("it is damaged, or is not a checkpoint of `gatta {}`", self.command))
    }
}
