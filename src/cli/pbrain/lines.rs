//! Reads the lines of the other side, whatever it sends.

use std::io::{ErrorKind, Read};

/// No line of the protocol comes near this. What is beyond it is dropped.
const LONGEST_LINE: usize = 4096;

/// Hands `take` the lines that each read completes, and its size in bytes, until it returns `false` or
/// the input ends. A line ends at CR or LF; it is trimmed, and left out if it is empty.
pub(super) fn read_lines(mut input: impl Read, mut take: impl FnMut(Vec<String>, usize) -> bool) {
    let mut buffer = vec![0; 1 << 16];
    let mut line = Vec::new();
    loop {
        let length = match input.read(&mut buffer) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            length => length.unwrap_or(0),
        };
        let mut lines = Vec::new();
        for &byte in if length == 0 { b"\n" } else { &buffer[..length] } {
            if byte == b'\r' || byte == b'\n' {
                let text = String::from_utf8_lossy(&line);
                let text = text.trim_start_matches('\u{feff}').trim();
                lines.extend((!text.is_empty()).then(|| text.to_owned()));
                line.clear();
            } else if line.len() < LONGEST_LINE {
                line.push(byte);
            }
        }
        if !take(lines, length) || length == 0 {
            return;
        }
    }
}

/// A line's first word in capitals, and the rest.
pub(super) fn split_word(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word.to_ascii_uppercase(), rest.trim())
}

/// Someone else's text, fit to stand in one line of a message.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 200;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().count() > SHOWN { shown + "..." } else { shown }
}
