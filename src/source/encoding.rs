//! Turns a file's bytes into text, and guesses their encoding where nothing states it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How many bytes are examined to recognise UTF-16.
const SAMPLE_BYTES: usize = 2_000;

/// The likeliest of UTF-16, UTF-8 and Windows-1252, for bytes that have no byte-order mark.
pub(super) fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16, punctuation and line breaks have one zero byte each, always on the same side of the pair.
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let pairs = sample.len() / 2;
    let zeros_first = sample.chunks_exact(2).filter(|pair| pair[0] == 0).count();
    let zeros_second = sample.chunks_exact(2).filter(|pair| pair[1] == 0).count();
    if zeros_second > 8 * zeros_first && zeros_second > pairs / 16 {
        return UTF_16LE;
    }
    if zeros_first > 8 * zeros_second && zeros_first > pairs / 16 {
        return UTF_16BE;
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // The file mixes two encodings. Reading it as Windows-1252 would silently garble the UTF-8 part.
    if bytes.utf8_chunks().any(|chunk| chunk.valid().contains(is_evidence_of_utf8)) {
        return UTF_8;
    }
    WINDOWS_1252
}

fn is_evidence_of_utf8(c: char) -> bool {
    // In Windows-1252, an accented capital and then `’` (0x92) happen to spell a character of UTF-8.
    let may_be_chance = c.len_utf8() == 2 && u32::from(c) & 0x3f == 0x12;
    !c.is_ascii() && !may_be_chance
}

pub(super) struct Decoded {
    pub text: String,
    /// The offset in `text` of the first replacement character, if some bytes were not valid.
    pub first_invalid: Option<usize>,
}

pub(super) fn decode(mut bytes: Vec<u8>, encoding: &'static Encoding, bom_length: usize) -> Decoded {
    // Plain UTF-8 keeps its buffer, so that a large file is not copied.
    if encoding == UTF_8 && bom_length == 0 {
        match String::from_utf8(bytes) {
            Ok(text) => return Decoded { text, first_invalid: None },
            Err(invalid) => bytes = invalid.into_bytes(),
        }
    }
    let (text, has_errors) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
    let first_invalid = if has_errors { text.find(char::REPLACEMENT_CHARACTER) } else { None };
    Decoded { text: text.into_owned(), first_invalid }
}
