//! Turns pest's "these rules failed here" into the user's words.

use std::sync::Arc;

use pest::error::{Error, ErrorVariant, InputLocation};

use super::facts::is_reserved;
use super::reader::{skip_gap, too_deep};
use super::{DECLARATION_KEYWORDS, Rule, habits};
use crate::source::{Diagnostic, Location, Source, did_you_mean};

const ACTION_KEYWORDS: [&str; 13] = [
    "assert", "retract", "modify", "derive", "print", "halt", "win", "lose", "draw", "choose", "resign",
    "score", "avoid",
];

const TEST_KEYWORDS: [&str; 7] = ["set", "given", "answer", "board", "turn", "moves", "expect"];

pub(super) fn describe(source: &Arc<Source>, offset: usize, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let ErrorVariant::ParsingError { positives: rules, .. } = &error.variant else {
        // pest's own guard stopped it before the stack ran out.
        let start = source.text.len() - skip_gap(&source.text[offset..]).len();
        return too_deep(Location::new(source, start..start), super::DEEPEST_NESTING);
    };
    let text = &source.text;
    let at = offset + at;
    if rules.contains(&Rule::close_quote) {
        return broken_string(source, at);
    }
    let found = token_at(&text[at..]);
    let mut wanted: Vec<String> = Vec::new();
    for words in rules.iter().filter_map(|&rule| in_words(rule)) {
        if !wanted.contains(&words) {
            wanted.push(words);
        }
    }
    let wanted = match wanted.as_slice() {
        [] => "something else".to_owned(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} or {last}", most.join(", ")),
    };
    let (shown, range) = match found {
        "" => ("the end of the file".to_owned(), text.trim_end().len()..text.trim_end().len()),
        _ => (format!("`{found}`"), at..at + found.len()),
    };
    let open = unclosed_bracket(text, offset, at);
    let before = &text[offset..at];
    let habit = habits::advice(before, &text[at..], open.map(|open| open - offset));
    let diagnostic = Diagnostic::error(format!("expected {wanted}, found {shown}"))
        .at(Location::new(source, range))
        .maybe_help(habit.or_else(|| advice(rules, before, &text[at..], found)));
    let wants_closer =
        [Rule::close_paren, Rule::close_bracket, Rule::close_brace].iter().any(|rule| rules.contains(rule));
    match open {
        Some(open) if wants_closer && (found.is_empty() || !rules.contains(&Rule::close_brace)) => {
            diagnostic.related(Location::new(source, open..open + 1), "this is still open")
        }
        _ => diagnostic,
    }
}

fn in_words(rule: Rule) -> Option<String> {
    use Rule::*;
    let words = match rule {
        EOI | claim_start | score_start | label | index | member => return None,
        declaration => "a declaration, such as `rule`, `fact` or `fn`",
        action | actions => "an action",
        name | field | method => "a name",
        show => "`show`",
        play => "`play`",
        caption => "`caption`",
        pause => "`pause`",
        times => "`times`",
        colour => "`colour`",
        native_fn => "`fn`",
        game_decl => "`game`",
        evolve_decl => "`evolve`",
        network_decl => "`network`",
        parameter | axis => "a variable such as `?x`",
        shape => "a variable such as `?x`, or a list of them",
        call | callee => "a fact, such as `cell(1, 2)`",
        open_paren | parameters | arguments => "`(`",
        close_paren => "`)`",
        open_brace | action_block | rule_body | group => "`{`",
        close_brace => "`}`",
        close_bracket => "`]`",
        comma => "`,`",
        colon | annotation => "`:`",
        equals => "`=`",
        arrow | result => "`->`",
        implies => "`=>`",
        add_to => "`+=`",
        take_from => "`-=`",
        string => "a string",
        _ => {
            let keyword = format!("{rule:?}").strip_prefix("kw_").map(|spelling| format!("`{spelling}`"));
            return keyword.or_else(|| Some("a value or a condition".to_owned()));
        }
    };
    Some(words.to_owned())
}

fn advice(rules: &[Rule], before: &str, rest: &str, found: &str) -> Option<String> {
    let wants_value = rules.contains(&Rule::expression) || rules.contains(&Rule::number);
    let advice = match found {
        "“" | "”" | "„" | "‘" | "’" | "'" => "a string goes in straight double quotes: `\"text\"`",
        "=" if rest.starts_with("=>") && rules.contains(&Rule::kw_then) => "write `then` before the actions",
        _ if "≥≤≠".contains(found) && !found.is_empty()
            || rest.starts_with("=<")
            || found == ">" && before.ends_with('<') =>
        {
            "the comparisons are `==`, `!=`, `<`, `<=`, `>` and `>=`"
        }
        "…" => "a range is `1..9`, or `1..=9` to include its end",
        "~" => "bind a variable and compare it: `light(?colour), ?colour != red`",
        "-" if before.ends_with(char::is_alphanumeric) && !wants_value => {
            "the words of a name are joined by `_`"
        }
        "=" if rules.contains(&Rule::add_to) => "a score is changed, never set: `score ?move += 1`",
        "=" if !rules.contains(&Rule::equals) => "compare with `==`; name a value with `let ?x = ...`",
        "&" => "write `and`, or a comma",
        "|" => "write `or`",
        "!" => "write `not`",
        "#" | ";" => "a comment begins with `//`, and nothing ends a statement",
        "–" | "—" | "−" => "type a plain minus sign: `-`",
        "/" if rest.starts_with("/*") => "this comment is never closed with `*/`",
        _ if is_in_lisp(before, rest) => {
            "this looks like CLIPS; here `(assert (cell 1 ?x))` is written `assert cell(1, ?x)`"
        }
        "(" if before.ends_with(' ') && !wants_value => "the `(` of a call touches its name: `cell(1, 2)`",
        "-" if before.ends_with(' ') && !wants_value => "`a -b` is two values; to subtract, write `a - b`",
        _ if found.starts_with(char::is_whitespace) => {
            "this is an unusual space, such as a non-breaking one; type a plain space"
        }
        "\u{200b}" | "\u{200e}" | "\u{200f}" | "\u{2060}" | "\u{feff}" | "\u{ad}" => {
            "there is an invisible character here; delete it"
        }
        _ if rules.contains(&Rule::kw_expect) => {
            return did_you_mean(found, TEST_KEYWORDS).filter(|_| !TEST_KEYWORDS.contains(&found)).or(Some(
                "a test has `set`, then `given`, `answer`, `board` and `turn`, then `moves`, and at least one `expect`"
                    .to_owned(),
            ));
        }
        _ if rules.contains(&Rule::kw_else) => "an `if` that gives a value needs an `else`",
        _ if rules.contains(&Rule::declaration) => return did_you_mean(found, DECLARATION_KEYWORDS),
        _ if rules.contains(&Rule::kw_when) => {
            return did_you_mean(found, ["when", "then"])
                .or(Some("a rule is `rule name { when CONDITIONS then ACTIONS }`".to_owned()));
        }
        "}" if rules.contains(&Rule::kw_then) => "a rule's actions come after `then`",
        _ if rules.contains(&Rule::action) && found.starts_with('?') => {
            "name a value with `let ?x = ...`, and change a fact with `modify`"
        }
        _ if rules.contains(&Rule::action) => return did_you_mean(found, ACTION_KEYWORDS),
        _ if rules.contains(&Rule::parameter) && found.starts_with(char::is_alphabetic) => {
            return Some(format!("a variable begins with `?`: `?{found}`"));
        }
        _ if is_reserved(found) && (rules.contains(&Rule::name) || rules.contains(&Rule::field)) => {
            return Some(format!("`{found}` is reserved, so it cannot be a name"));
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

/// Whether the fault is at `(name argument`, or just after its name.
fn is_in_lisp(before: &str, rest: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let opens_with_a_name = |text: &str| {
        let inside = text.strip_prefix('(').filter(|inside| inside.starts_with(char::is_alphabetic));
        let after = inside.and_then(|inside| inside.trim_start_matches(in_word).strip_prefix(' '));
        after.is_some_and(|after| after.starts_with(|c: char| c.is_alphanumeric() || "(?\"".contains(c)))
    };
    let head = before.trim_end_matches(' ').trim_end_matches(in_word).strip_suffix('(');
    opens_with_a_name(rest)
        || head.is_some_and(|head| {
            !head.ends_with(in_word) && opens_with_a_name(&format!("{}{rest}", &before[head.len()..]))
        })
}

fn broken_string(source: &Arc<Source>, at: usize) -> Diagnostic {
    let text = &source.text;
    let inside = text[..at].rfind('"').map_or(at, |open| open + 1);
    let curly =
        text[inside..at].lines().next().and_then(|line| line.find(['“', '”'])).map(|curly| inside + curly);
    let (message, help, range) = match text[at..].chars().next() {
        _ if curly.is_some()
            && !text[at..].starts_with('\\')
            && !text[at..].lines().next().is_some_and(|line| line.contains('"')) =>
        {
            (
                "a curly quote does not end a string",
                "type a straight one: `\"`",
                curly.map_or(at..at, |curly| curly..curly + '”'.len_utf8()),
            )
        }
        Some('\\') => (
            "unknown escape in a string",
            r#"the escapes are `\"`, `\\`, `\n`, `\t`, `\r` and `\u{7f}`"#,
            at..at + 1,
        ),
        Some(_) => ("a lone brace in a string", "write `{{` or `}}` for a brace itself", at..at + 1),
        None => {
            let open = text.rfind('"').unwrap_or(at);
            ("this string is never closed", "end it with `\"`", open..(open + 1).min(text.len()))
        }
    };
    Diagnostic::error(message).at(Location::new(source, range)).with_help(help)
}

/// The word, or else the one character, at the start of `text`.
fn token_at(text: &str) -> &str {
    const LONGEST: usize = 40;
    let in_word = |c: char| c == '_' || pest::unicode::XID_CONTINUE(c);
    let Some(first) = text.chars().next() else { return "" };
    let mut end = first.len_utf8();
    if first == '?' || in_word(first) {
        end +=
            text[end..].chars().take_while(|&c| in_word(c)).take(LONGEST).map(char::len_utf8).sum::<usize>();
    }
    &text[..end]
}

/// The innermost bracket that is open at `end`.
fn unclosed_bracket(text: &str, start: usize, end: usize) -> Option<usize> {
    let mut open = Vec::new();
    let mut rest = skip_gap(&text[start..end]);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match c {
            '(' | '[' | '{' => open.push(end - rest.len()),
            ')' | ']' | '}' => drop(open.pop()),
            '"' => length += rest[1..].find('"').map_or(0, |inside| inside + 1),
            _ => {}
        }
        rest = skip_gap(&rest[length..]);
    }
    open.pop()
}
