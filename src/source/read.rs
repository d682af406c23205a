//! Reads a user's file as text, or says why it cannot be read.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::disk::read_at_most;
use super::encoding::{Decoded, decode, guess_encoding};
use super::{DataFile, Diagnostic, Error, ErrorKind, Location, ReadOptions, Result, Source, reason};

/// Spans count bytes in 32 bits, and a byte can become three in UTF-8.
pub(crate) const MAX_FILE_MEGABYTES: usize = 1_300;

/// What to do about a rule file that may have been read in the wrong encoding.
pub(super) const SAVE_AS_UTF8: &str = "if it is not, save it as UTF-8";

pub(crate) fn read_bytes(path: &Path, max_megabytes: usize) -> Result<Vec<u8>> {
    let name = path.display();
    let max_megabytes = max_megabytes.min(MAX_FILE_MEGABYTES);
    match read_at_most(path, (max_megabytes as u64) << 20) {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => {
            let message = format!("`{name}` is larger than {max_megabytes} MB");
            Err(Diagnostic::limit(message, "file-size").into_error(ErrorKind::Limit))
        }
        Err(cause) => Err(Error::load(format!("cannot read `{name}`: {}", reason(&cause)))),
    }
}

/// Reads UTF-8, UTF-16 or Windows-1252, or the encoding that the options give.
pub(crate) fn read_text(path: &Path, options: ReadOptions) -> Result<String> {
    let (text, _) = read_and_decode(path, options, SAVE_AS_UTF8)?;
    Ok(text)
}

/// `advice` ends the note that is sent when the encoding is guessed to be Windows-1252.
fn read_and_decode(path: &Path, options: ReadOptions, advice: &str) -> Result<(String, &'static Encoding)> {
    decode_file(path, read_bytes(path, options.max_megabytes)?, options, advice)
}

/// As [`read_and_decode`], for bytes that have been read.
pub(super) fn decode_file(
    path: &Path,
    bytes: Vec<u8>,
    options: ReadOptions,
    advice: &str,
) -> Result<(String, &'static Encoding)> {
    let name = path.display().to_string();
    // The signatures of a zip archive, such as `.xlsx`, and of the older Office formats.
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        let message = format!("`{name}` is a workbook, a document or an archive, and not text");
        let diagnostic = Diagnostic::error(message).with_help("save it as CSV, or as plain text");
        return Err(diagnostic.into_error(ErrorKind::Load));
    }

    let bom = Encoding::for_bom(&bytes);
    let (encoding, bom_length) = match (bom, options.encoding) {
        (Some(marked), _) => marked,
        (None, Some(given)) => (given, 0),
        (None, None) => (guess_encoding(&bytes), 0),
    };
    if let Some(observer) = options.observer {
        observer.opened(path);
        let is_given = bom.is_none() && options.encoding.is_some();
        if !is_given && encoding == WINDOWS_1252 && !bytes.contains(&0) {
            observer.note(&format!("{name}: this is not UTF-8, so it was read as Windows-1252; {advice}"));
        }
        if is_given && encoding != UTF_8 && !bytes.is_ascii() && str::from_utf8(&bytes).is_ok() {
            let used = encoding.name();
            observer.note(&format!("{name}: this looks like UTF-8, but `--encoding` has it read as {used}"));
        }
    }

    let Decoded { text, first_invalid } = decode(bytes, encoding, bom_length);
    if let Some(offset) = first_invalid {
        let message = format!("this is not {}, though the rest of the file is", encoding.name());
        return Err(error_after(&name, &text[..offset], &message));
    }
    if let Some(offset) = text.find('\0') {
        return Err(error_after(&name, &text[..offset], "this is a zero byte, so the file is not text"));
    }
    Ok((text, encoding))
}

/// An error that points just past the part of a file that could be read.
fn error_after(name: &str, valid_text: &str, message: &str) -> Error {
    let source = Source::new(name, valid_text);
    let end = source.text.len();
    let diagnostic = Diagnostic::error(message).at(Location::new(&source, end..end));
    diagnostic.with_help("save the file as UTF-8").into_error(ErrorKind::Load)
}

impl Source {
    #[cfg(feature = "cli")]
    pub fn read(path: &Path, options: ReadOptions) -> Result<Arc<Self>> {
        Ok(Self::new(path.display().to_string(), read_text(path, options)?))
    }

    /// Reads what `--facts` names.
    pub fn read_data(written: &Path, options: ReadOptions) -> Result<Arc<Self>> {
        let file = DataFile::new(written);
        let advice = "a flag such as `--encoding windows-1251` says otherwise";
        let (text, encoding) = read_and_decode(&file.path, options, advice)?;
        let source = Self::data(file, text, options.observer);
        // Such a file must not be overwritten. As UTF-8 it would read differently under the same flags,
        // and a wrong guess at its encoding would become permanent.
        if ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) && !source.text.is_ascii() {
            source.mark_as_incomplete();
        }
        Ok(source)
    }
}
