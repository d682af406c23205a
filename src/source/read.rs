//! Reads a user's file as text, or says why it cannot be read.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{DataFile, Diagnostic, Error, ErrorKind, Location, ReadOptions, Result, Source, reason};

/// Spans count bytes in 32 bits, and a byte can become three in UTF-8.
pub(crate) const MOST_MEGABYTES: usize = 1_300;

/// A device such as `/dev/zero` has no size and never ends, so the reading is capped too.
pub(crate) fn read_bytes(path: &Path, megabytes: usize) -> Result<Vec<u8>> {
    let name = path.display();
    let megabytes = megabytes.min(MOST_MEGABYTES);
    let read = |most: u64| {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::new();
        if size <= most {
            bytes.try_reserve_exact(size as usize + 1)?;
            file.take(most + 1).read_to_end(&mut bytes)?;
        }
        Ok((size.max(bytes.len() as u64) <= most).then_some(bytes))
    };
    let bytes = read((megabytes as u64) << 20)
        .map_err(|cause| Error::load(format!("cannot read `{name}`: {}", reason(&cause))))?;
    let refusal = || Diagnostic::limit(format!("`{name}` is larger than {megabytes} MB"), "file-size");
    bytes.ok_or_else(|| refusal().into_error(ErrorKind::Limit))
}

/// Takes UTF-8, UTF-16 and Windows-1252, or the encoding that is given.
pub(crate) fn read_text(path: &Path, reading: ReadOptions) -> Result<String> {
    read_advising(path, reading, "if it is not, save it as UTF-8").map(|(text, _)| text)
}

/// `advice` is for a file whose encoding had to be guessed.
fn read_advising(path: &Path, reading: ReadOptions, advice: &str) -> Result<(String, &'static Encoding)> {
    let name = path.display().to_string();
    let bytes = read_bytes(path, reading.most_megabytes)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Diagnostic::error(format!(
            "`{name}` is a workbook, a document or an archive, and not text"
        ))
        .with_help("save it as CSV, or as plain text")
        .into_error(ErrorKind::Load));
    }
    let given = reading.encoding.filter(|_| Encoding::for_bom(&bytes).is_none());
    let (encoding, mark) = given.map_or_else(|| encoding_of(&bytes), |given| (given, 0));
    if let Some(observer) = reading.observer {
        observer.opened(path);
        if given.is_none() && encoding == WINDOWS_1252 && !bytes.contains(&0) {
            observer.note(&format!("{name}: this is not UTF-8, so it was read as Windows-1252; {advice}"));
        }
        if given.is_some_and(|given| given != UTF_8) && !bytes.is_ascii() && str::from_utf8(&bytes).is_ok() {
            let used = encoding.name();
            observer.note(&format!("{name}: this looks like UTF-8, but `--encoding` has it read as {used}"));
        }
    }
    let is_plain = encoding == UTF_8 && mark == 0;
    let plain =
        if is_plain { String::from_utf8(bytes).map_err(|invalid| invalid.into_bytes()) } else { Err(bytes) };
    let (text, fault) = match plain {
        Ok(text) => (text, None),
        Err(bytes) => {
            let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
            let fault = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_damaged);
            let message = format!("this is not {}, though the rest of the file is", encoding.name());
            (text.into_owned(), fault.map(|at| (at, message)))
        }
    };
    let binary = || Some((text.find('\0')?, "this is a zero byte, so the file is not text".to_owned()));
    let Some((at, message)) = fault.or_else(binary) else { return Ok((text, encoding)) };
    let good = Source::new(name, &text[..at]);
    let end = good.text.len();
    let refusal = Diagnostic::error(message).at(Location::new(&good, end..end));
    Err(refusal.with_help("save the file as UTF-8").into_error(ErrorKind::Load))
}

/// Also gives the length of the byte-order mark.
fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    let head = &bytes[..bytes.len().min(2_000)];
    let pairs = head.len() / 2;
    let zeros = |side: usize| head.chunks_exact(2).filter(|pair| pair[side] == 0).count();
    // In Windows-1252, an accented capital and then `’` happen to spell a character of UTF-8.
    let is_telling = |c: char| !(c.is_ascii() || c.len_utf8() == 2 && u32::from(c) & 0x3f == 0x12);
    let unmarked = || match () {
        // Whatever the script, its punctuation and its line breaks have a zero byte each, all on one side.
        _ if zeros(1) > 8 * zeros(0) && zeros(1) > pairs / 16 => UTF_16LE,
        _ if zeros(0) > 8 * zeros(1) && zeros(0) > pairs / 16 => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        // Two encodings in one file: to take it all as Windows-1252 would garble the part that is not.
        _ if bytes.utf8_chunks().any(|chunk| chunk.valid().contains(is_telling)) => UTF_8,
        _ => WINDOWS_1252,
    };
    Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked(), 0))
}

impl Source {
    pub fn read(path: &Path, reading: ReadOptions) -> Result<Arc<Self>> {
        Ok(Self::new(path.display().to_string(), read_text(path, reading)?))
    }

    /// Reads what `--facts` names.
    pub fn read_data(written: &Path, reading: ReadOptions) -> Result<Arc<Self>> {
        let file = DataFile::new(written);
        let advice = "a flag such as `--encoding windows-1251` says otherwise";
        let (text, encoding) = read_advising(&file.path, reading, advice)?;
        let source = Self::data(file, text, reading.observer);
        // Written back as UTF-8, it would read differently, or a wrong guess would be there for good.
        if ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) && !source.text.is_ascii() {
            source.mark_as_incomplete();
        }
        Ok(source)
    }
}
