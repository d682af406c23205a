//! The `help:` line of a syntax error.

use super::grammar::Rule;
use super::keywords::{self, is_reserved};
use crate::source::did_you_mean;

/// `expected` holds the rules that failed. `before` runs from the start of the declaration to the error, `rest` runs
/// on from there, and `found` is the first token of `rest`.
pub(super) fn advice(expected: &[Rule], before: &str, rest: &str, found: &str) -> Option<String> {
    if wants_action_call(expected, before) && is_name(found) {
        let has_arguments = rest[found.len()..].trim_start_matches(' ').starts_with(['(', '?', '"']);
        let arguments = if has_arguments { "..." } else { "" };
        return Some(format!("a call has brackets, which touch the name: `do {found}({arguments})`"));
    }
    if expected.contains(&Rule::action)
        && let Some(advice) = focus_list(before, rest)
    {
        return Some(advice);
    }
    match advice_on_token(expected, before, rest, found) {
        Some(advice) => Some(advice.to_owned()),
        None => advice_on_context(expected, found),
    }
}

/// Whether the error is just after `do`, where the grammar's `call` is not a fact.
pub(super) fn wants_action_call(expected: &[Rule], before: &str) -> bool {
    let last_word = before.trim_end().rsplit(|c| !is_in_name(c)).next();
    (expected == [Rule::call] || expected == [Rule::callee]) && last_word == Some("do")
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.chars().all(is_in_name) && !is_reserved(word)
}

/// `focus m, n`, with or without its commas.
fn focus_list(before: &str, rest: &str) -> Option<String> {
    let (_, first) = before.rsplit_once("focus ")?;
    let is_module = |word: &str| is_name(word.trim_start_matches('?')) && !keywords::ACTIONS.contains(&word);
    let line = rest.split(['\n', '}', '/']).next()?;
    let mut modules = vec![first.trim_matches([' ', ','])];
    for word in line.split([' ', ',', '\r']).filter(|word| !word.is_empty()) {
        if !is_module(word) {
            break;
        }
        modules.push(word);
    }
    // In `focus m, prnt "a"` and `focus m, ?x = 1`, the mistake is another one.
    let after_second = line.strip_prefix(modules.get(1)?)?.trim_start();
    let has_operand = after_second.starts_with(['=', '(', '"']);
    if !is_module(modules[0]) || has_operand {
        return None;
    }
    Some(format!("several modules go in a list, first to last: `focus [{}]`", modules.join(", ")))
}

/// For a character that is a common mistake. The first arm that fits is used.
fn advice_on_token(expected: &[Rule], before: &str, rest: &str, found: &str) -> Option<&'static str> {
    const COMPARISONS: &str = "the comparisons are `==`, `!=`, `<`, `<=`, `>` and `>=`";
    let wants_value = expected.contains(&Rule::expression) || expected.contains(&Rule::number);
    Some(match found {
        "“" | "”" | "„" | "‘" | "’" | "'" => "a string goes in straight double quotes: `\"text\"`",
        "=" if rest.strip_prefix("=>").is_some_and(|after| {
            after.trim_start().starts_with(|c: char| c == '?' || c.is_ascii_digit())
        }) =>
        {
            COMPARISONS
        }
        "=" if rest.starts_with("=>") && expected.contains(&Rule::kw_then) => {
            "write `then` before the actions"
        }
        "≥" | "≤" | "≠" => COMPARISONS,
        "=" if rest.starts_with("=<") => COMPARISONS,
        ">" if before.ends_with('<') => COMPARISONS,
        "…" => "a range is `1..9`, or `1..=9` to include its end",
        "~" => "bind a variable and compare it: `light(?colour), ?colour != red`",
        "-" if before.ends_with(char::is_alphanumeric) && !wants_value => {
            "the words of a name are joined by `_`"
        }
        "=" if expected.contains(&Rule::add_to) => "a score is changed, never set: `score ?move += 1`",
        "=" if !expected.contains(&Rule::equals) => "compare with `==`; name a value with `let ?x = ...`",
        "for" if expected.contains(&Rule::close_bracket) => "a list of matches is `collect(?x for ...)`",
        "&" => "write `and`, or a comma",
        "|" => "write `or`",
        "!" => "write `not`",
        "#" | ";" => "a comment begins with `//`, and nothing ends a statement",
        "–" | "—" | "−" => "type a plain minus sign: `-`",
        "/" if rest.starts_with("/*") => "this comment is never closed with `*/`",
        _ if is_in_lisp(before, rest) => {
            "this looks like CLIPS; here `(assert (cell 1 ?x))` is written `assert cell(1, ?x)`"
        }
        _ if expected == [Rule::call] || expected == [Rule::callee] => {
            if !wants_action_call(expected, before) {
                return None;
            }
            "write `do name(...)`, with the `(` touching the name, even if there are no arguments"
        }
        "(" if before.ends_with(' ') && !wants_value => "the `(` of a call touches its name: `cell(1, 2)`",
        "-" if before.ends_with(' ') && !wants_value => "`a -b` is two values; to subtract, write `a - b`",
        _ if found.starts_with(char::is_whitespace) => {
            "this is an unusual space, such as a non-breaking one; type a plain space"
        }
        "\u{200b}" | "\u{200e}" | "\u{200f}" | "\u{2060}" | "\u{feff}" | "\u{ad}" => {
            "there is an invisible character here; delete it"
        }
        _ => return None,
    })
}

/// For any other token, by what the parser expected there.
fn advice_on_context(expected: &[Rule], found: &str) -> Option<String> {
    let expects = |rule| expected.contains(&rule);
    if expects(Rule::kw_expect) {
        let order = "a test has `set`, then `given`, `answer`, `board` and `turn`, then `moves`, and at least one `expect`";
        if keywords::TEST_LINES.contains(&found) {
            return Some(order.to_owned());
        }
        return did_you_mean(found, keywords::TEST_LINES).or(Some(order.to_owned()));
    }
    if expects(Rule::kw_else) {
        return Some("an `if` that gives a value needs an `else`".to_owned());
    }
    if expects(Rule::declaration) {
        return did_you_mean(found, keywords::DECLARATIONS);
    }
    if expects(Rule::kw_rule) && keywords::DECLARATIONS.contains(&found) {
        return Some(format!("a module holds only rules, so this `{found}` goes after its closing `}}`"));
    }
    if expects(Rule::kw_when) {
        let form = "a rule is `rule name { when CONDITIONS then ACTIONS }`";
        return did_you_mean(found, ["when", "then"]).or(Some(form.to_owned()));
    }
    if expects(Rule::kw_then) && found == "}" {
        return Some("a rule's actions come after `then`".to_owned());
    }
    if expects(Rule::action) && found.starts_with('?') {
        return Some("name a value with `let ?x = ...`, and change a fact with `modify`".to_owned());
    }
    if expects(Rule::action) {
        return did_you_mean(found, keywords::ACTIONS);
    }
    if expects(Rule::parameter) && found.starts_with(char::is_alphabetic) {
        return Some(format!("a variable begins with `?`: `?{found}`"));
    }
    if is_reserved(found) && (expects(Rule::name) || expects(Rule::field)) {
        return Some(format!("`{found}` is reserved, so it cannot be a name"));
    }
    None
}

/// Whether the error is at the start of `(name argument`, or just after the name.
fn is_in_lisp(before: &str, rest: &str) -> bool {
    if starts_lisp_call(rest) {
        return true;
    }
    let before_name = before.trim_end_matches(' ').trim_end_matches(is_in_lisp_name);
    let Some(before_bracket) = before_name.strip_suffix('(') else { return false };
    let from_bracket = format!("{}{rest}", &before[before_bracket.len()..]);
    !before_bracket.ends_with(is_in_lisp_name) && starts_lisp_call(&from_bracket)
}

fn starts_lisp_call(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('(') else { return false };
    let Some(arguments) = inside.trim_start_matches(is_in_lisp_name).strip_prefix(' ') else { return false };
    inside.starts_with(char::is_alphabetic)
        && arguments.starts_with(|c: char| c.is_alphanumeric() || "(?\"".contains(c))
}

fn is_in_lisp_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}
