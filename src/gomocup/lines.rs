//! Reads the lines of the other side of the protocol, whatever bytes it sends.

use std::io::{ErrorKind, Read};

/// No line of the protocol comes near this. The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 4096;

/// Yields a [`Batch`] for each read of its input. A line ends at CR or LF; it is trimmed, and left out if it is empty.
pub(super) struct LineReader<R> {
    input: R,
    buffer: Vec<u8>,
    /// The bytes since the last line break.
    partial_line: Vec<u8>,
    is_at_end: bool,
}

/// The lines that one read completed.
pub(super) struct Batch {
    pub lines: Vec<String>,
    /// The size of the read, by which a flood with no line breaks is noticed.
    pub bytes: usize,
}

impl<R: Read> LineReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: vec![0; 1 << 16], partial_line: Vec::new(), is_at_end: false }
    }

    /// An error counts as the end of the input.
    fn fill_buffer(&mut self) -> usize {
        loop {
            match self.input.read(&mut self.buffer) {
                Ok(length) => return length,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(_) => return 0,
            }
        }
    }
}

impl<R: Read> Iterator for LineReader<R> {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        if self.is_at_end {
            return None;
        }
        let bytes = self.fill_buffer();
        let mut lines = Vec::new();
        for &byte in &self.buffer[..bytes] {
            if byte == b'\r' || byte == b'\n' {
                finish_line(&mut self.partial_line, &mut lines);
            } else if self.partial_line.len() < MAX_LINE_BYTES {
                self.partial_line.push(byte);
            }
        }
        if bytes == 0 {
            self.is_at_end = true;
            finish_line(&mut self.partial_line, &mut lines);
        }
        Some(Batch { lines, bytes })
    }
}

fn finish_line(partial_line: &mut Vec<u8>, lines: &mut Vec<String>) {
    let text = String::from_utf8_lossy(partial_line);
    let text = text.trim_start_matches('\u{feff}').trim();
    if !text.is_empty() {
        lines.push(text.to_owned());
    }
    partial_line.clear();
}

/// A line's first word in capitals, and the rest.
pub(super) fn split_word(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word.to_ascii_uppercase(), rest.trim())
}

/// Shortens the other side's text and removes its control codes, so that it fits in one line of a message.
pub(super) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 200;
    let shown: String = text.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().count() > MAX_CHARS { shown + "..." } else { shown }
}
