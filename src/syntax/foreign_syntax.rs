//! Advice for syntax from other languages, chiefly CLIPS. Each piece of advice shows what to type instead, in a form that loads.

const FROM_CLIPS: &str = "this looks like CLIPS; here a template is `fact light(colour)`, and a rule is \
    `rule stop { when light(red) then print \"stop\" }`";

/// `before` runs from the start of the declaration to the error, and `rest` from there on.
/// `open` is the offset of the innermost unclosed bracket in `before`.
pub(super) fn advice(before: &str, rest: &str, open: Option<usize>) -> Option<String> {
    if rest.starts_with([';', '(']) && rest.lines().any(|line| line.trim_start().starts_with("(def")) {
        return Some(FROM_CLIPS.to_owned());
    }
    salience(before, rest)
        .or_else(|| bare_parameter(before, rest, open?))
        .or_else(|| connective_in_pattern(before, rest, open?))
        .or_else(|| print_list(before, rest))
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_word)
}

/// `(declare (salience 10))` or `salience 10`.
fn salience(before: &str, rest: &str) -> Option<String> {
    let line = rest.lines().next()?;
    let (prefix, after) = line.split_once("salience")?;
    if !["", "(", "declare", "(declare", "declare (", "(declare ("].contains(&prefix.trim()) {
        return None;
    }
    let after = after.trim_start_matches([' ', ':', '=', '(']);
    let number = after.split(|c: char| !c.is_ascii_digit() && c != '-').next()?;
    let (_, header) = before.rsplit_once("rule ")?;
    let name = header.trim_start().split(|c| !is_in_word(c)).next()?;
    let number = if number.is_empty() { "10" } else { number };
    Some(format!("salience is `priority`, before the brace: `rule {name} priority {number}`"))
}

/// A parameter without its `?`, as in `fn f(n)`.
fn bare_parameter(before: &str, rest: &str, open: usize) -> Option<String> {
    let keyword = before[..open].split_whitespace().nth_back(1)?;
    let name = rest.split(|c| !is_in_word(c)).next()?;
    let starts_a_parameter = before.trim_end().ends_with(['(', ',']) && !name.is_empty();
    if !starts_a_parameter || !["fn", "action", "query", "move", "chance"].contains(&keyword) {
        return None;
    }
    Some(format!("a parameter is a variable: write `?{name}`"))
}

/// The connective constraints of CLIPS, as in `p(a | b)` and `p(?x & ~a)`.
fn connective_in_pattern(before: &str, rest: &str, open: usize) -> Option<String> {
    let is_connective = rest.starts_with(['|', '&']) && !rest[1..].starts_with(['|', '&']);
    let name = before[..open].rsplit(|c| !is_in_word(c)).next()?;
    if !is_connective
        || name.is_empty()
        || !before[open..].starts_with('(')
        || before.trim_end().ends_with(')')
    {
        return None;
    }
    let inside = format!("{}{}", &before[open + 1..], rest.split(')').next()?);
    let mut fields: Vec<&str> = inside.split(',').map(str::trim).collect();
    let index = fields.iter().position(|field| field.contains(['|', '&']))?;
    let choices: Vec<&str> = fields[index].split('|').map(str::trim).collect();
    let prefix = before[..open - name.len()].trim_end();
    let last_word = prefix.rsplit(|c| !is_in_word(c)).next()?;
    if ["assert", "derive", "retract"].contains(&last_word) {
        return Some(
            "an action takes one fact; for several, write `for ?x in [a, b] { assert p(?x) }`".to_owned(),
        );
    }
    // The pattern is rewritten for the user only if the result is sure to mean the same.
    let is_only_connective = fields.iter().filter(|field| field.contains(['|', '&'])).count() == 1;
    let can_rewrite = is_only_connective
        && !["not", "exists"].contains(&last_word)
        && !before.contains("?value")
        && !inside.contains("?value");
    if !can_rewrite || !choices.iter().all(|choice| is_word(choice.trim_matches('"'))) {
        return Some(
            "bind a variable, and test it after the pattern: `light(?colour), ?colour != red`; after `not`, put both in braces".to_owned(),
        );
    }
    fields[index] = "?value";
    Some(format!(
        "bind a variable, and test it: `{name}({}), ?value in [{}]`",
        fields.join(", "),
        choices.join(", ")
    ))
}

/// `print "Hi ", ?x`, with or without its commas.
fn print_list(before: &str, rest: &str) -> Option<String> {
    let (_, first) = before.rsplit_once("print ")?;
    if first.trim_end().contains('\n') || !rest.starts_with(['?', '"']) {
        return None;
    }
    let mut text = String::new();
    let after_first = add_piece(first.trim_start(), &mut text)?;
    if !after_first.trim_matches([' ', ',', '\n']).is_empty() || rest.split('\n').next()?.contains(" = ") {
        return None;
    }
    let mut remaining = rest;
    while let Some(after) = add_piece(remaining, &mut text) {
        remaining = after.trim_start_matches([' ', ',']);
    }
    let next_word = remaining.split(|c| !is_in_word(c)).next()?;
    let has_read_all = remaining.is_empty()
        || remaining.starts_with(['\n', '}'])
        || !next_word.is_empty() && !remaining[next_word.len()..].starts_with('(');
    if !has_read_all {
        return Some(
            "`print` takes one value, so put them in one string, as in `print \"next is {?n + 1}\"`"
                .to_owned(),
        );
    }
    Some(format!("`print` takes one value, so put them in one string: `print \"{text}\"`"))
}

/// Appends to `text` the string or the variable that `source` begins with, and returns what follows it.
fn add_piece<'s>(source: &'s str, text: &mut String) -> Option<&'s str> {
    if let Some(inside) = source.strip_prefix('"') {
        let (piece, after) = inside.split_once('"')?;
        if piece.ends_with('\\') {
            return None;
        }
        text.push_str(piece);
        return Some(after);
    }
    let after = source.strip_prefix('?')?.trim_start_matches(|c| is_in_word(c) || c == '.');
    text.push_str(&format!("{{{}}}", &source[..source.len() - after.len()]));
    Some(after)
}
