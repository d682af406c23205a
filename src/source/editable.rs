//! A file's text, which can be written back in the encoding that it came in.

use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::read::{SAVE_AS_UTF8, decode_file};
use super::{ReadOptions, Result};

pub(crate) struct EditableText {
    /// With its line endings as they are, and without its byte-order mark.
    pub text: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl EditableText {
    pub fn decode(path: &Path, bytes: Vec<u8>, options: ReadOptions) -> Result<Self> {
        let mark_length = Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
        let byte_order_mark = bytes[..mark_length].to_vec();
        // Like the loader, this leaves `--encoding` to data files. Each encoding that is left gives back the bytes
        // that it was decoded from.
        let options = ReadOptions { encoding: None, ..options };
        let (text, encoding) = decode_file(path, bytes, options, SAVE_AS_UTF8)?;
        Ok(Self { text, encoding, byte_order_mark })
    }

    /// `edited` must have only ASCII and the characters of the original text.
    pub fn encode(&self, edited: &str) -> Vec<u8> {
        let mut bytes = self.byte_order_mark.clone();
        // `encoding_rs` decodes UTF-16, but does not encode it.
        if self.encoding == UTF_16LE {
            bytes.extend(edited.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(edited.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend_from_slice(&self.encoding.encode(edited).0);
        }
        bytes
    }
}
