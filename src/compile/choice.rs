//! Looks a word up in a fixed list of choices.

use crate::source::{Diagnostic, listing};

/// The value that `choices` gives for `word`, if it lists the word.
pub(super) fn lookup<T: Copy>(word: &str, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(name, _)| *name == word).map(|&(_, value)| value)
}

/// Like [`lookup`], but an unknown word is an error. `noun` says what the choices are, such as "strategy".
pub(super) fn one_of<T: Copy>(word: &str, noun: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
    if let Some(value) = lookup(word, choices) {
        return Ok(value);
    }
    let names = || choices.iter().map(|(name, _)| *name);
    Err(Diagnostic::error(format!("there is no {noun} `{word}`"))
        .with_help(format!("choose {}", listing(names(), "or")))
        .suggesting(word, names()))
}
