//! Keeps a reply small enough for the page to draw. Whatever is cut says so.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::source::grouped;

/// Lengths are in bytes.
const MAX_FACT_LENGTH: usize = 400;
const MAX_LINE_LENGTH: usize = 1_000;
/// A note may be a table of many lines.
const MAX_NOTE_LENGTH: usize = 10_000;
const MAX_SQUARE_LENGTH: usize = 100;
/// Room for the words that say what was cut.
const MARKER_LENGTH: usize = 50;
const MARKER_END: &str = " characters cut] … ";

/// The keys of a reply whose texts are only shown. The others, such as the files and the recipe, must stay whole.
const SHOWN: [&str; 12] = [
    "frame", "cascade", "timeline", "note", "errors", "warnings", "trees", "findings", "heat", "match",
    "tests", "matching",
];

/// The start and the end of a text that is too long. The result is short enough to pass through here unchanged.
pub(super) fn shortened(text: &str, max: usize) -> Cow<'_, str> {
    if text.len() <= max {
        return Cow::Borrowed(text);
    }
    let room = max - MARKER_LENGTH;
    let head_end = text.floor_char_boundary(room * 3 / 4);
    let tail_start = text.ceil_char_boundary(text.len() - room / 4);
    let cut = grouped(text[head_end..tail_start].chars().count() as u64);
    Cow::Owned(format!("{} … [{cut}{MARKER_END}{}", &text[..head_end], &text[tail_start..]))
}

pub(super) fn short_fact(fact: &str) -> String {
    shortened(fact, MAX_FACT_LENGTH).into_owned()
}

pub(super) fn short_line(line: &str) -> String {
    shortened(line, MAX_LINE_LENGTH).into_owned()
}

pub(super) fn is_shortened(text: &str) -> bool {
    text.contains(MARKER_END)
}

/// The page names a move or a choice by the text that it was sent. This finds the whole text again.
pub(super) fn whole_line(sent: &str, candidates: impl IntoIterator<Item = String>) -> String {
    candidates.into_iter().find(|whole| short_line(whole) == sent).unwrap_or_else(|| sent.to_owned())
}

/// Shortens each text that the page would show of a reply.
pub(super) fn cap_reply(reply: &mut Json) {
    for key in SHOWN {
        if let Some(part) = reply.get_mut(key) {
            cap_texts(part);
        }
    }
    if let Some(test) = reply.pointer_mut("/outline/test") {
        cap_texts(test);
    }
}

pub(super) fn cap_texts(value: &mut Json) {
    cap_texts_to(value, MAX_LINE_LENGTH);
}

fn cap_texts_to(value: &mut Json, max: usize) {
    match value {
        Json::String(text) if text.len() > max => *text = shortened(text, max).into_owned(),
        Json::Array(parts) => {
            for part in parts {
                cap_texts_to(part, max);
            }
        }
        Json::Object(parts) => {
            for (key, part) in parts {
                match key.as_str() {
                    "notes" => cap_texts_to(part, MAX_NOTE_LENGTH),
                    "squares" => cap_texts_to(part, MAX_SQUARE_LENGTH),
                    // These name a file and a test, and come from the source.
                    "file" | "id" => {}
                    _ => cap_texts_to(part, max),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_cut_once_between_characters_and_says_by_how_much() {
        let text = "क".repeat(1_000_000);
        let short = short_fact(&text);
        assert!(short.len() <= MAX_FACT_LENGTH && is_shortened(&short));
        assert!(short.contains(&grouped(1_000_000 - short.matches('क').count() as u64)), "{short}");
        assert_eq!(short_fact(&short), short);
    }
}
