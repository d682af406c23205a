//! Phrases that messages share: spelling suggestions, lists and plurals.

/// The candidate that `word` is most likely a misspelling of. A third of its letters may be wrong, counted by
/// edit distance with transpositions (optimal string alignment).
pub(crate) fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_WORD_LENGTH: usize = 64;
    let length = word.chars().count();
    if length > MAX_WORD_LENGTH {
        return None;
    }
    let lowercase = word.to_lowercase();
    let max_distance = (length / 3).max(1);
    let mut close = Vec::new();
    for candidate in candidates {
        if candidate == word || candidate.len() > 4 * MAX_WORD_LENGTH {
            continue;
        }
        let distance = strsim::osa_distance(&lowercase, &candidate.to_lowercase());
        if distance <= max_distance && distance < length {
            close.push((distance, candidate));
        }
    }
    let (_, closest) = close.into_iter().min()?;
    Some(closest)
}

pub(crate) fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, candidates).map(|candidate| format!("did you mean `{candidate}`?"))
}

/// "`a`, `b` or `c`", with `conjunction` before the last.
pub(crate) fn listing(words: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| format!("`{}`", word.as_ref())).collect();
    match quoted.as_slice() {
        [] => "none".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// "1 field", "2 fields".
pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `1 node`, or `1,000 nodes`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
