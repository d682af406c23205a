//! Turns pest's list of the rules that failed at the furthest point into "expected X, found Y".

use std::sync::Arc;

use pest::error::{Error, ErrorVariant};

use super::advice::{advice, wants_action_call};
use super::builder::{MAX_NESTING, too_deep};
use super::foreign_syntax;
use super::grammar::{Rule, error_offset};
use super::scanner::{skip_gap, unclosed_bracket};
use crate::source::{Diagnostic, Location, Source};

/// `parse_start` is the offset in the source at which pest's input began.
pub(super) fn describe(source: &Arc<Source>, parse_start: usize, error: &Error<Rule>) -> Diagnostic {
    let text = &source.text;
    let ErrorVariant::ParsingError { positives: rules, .. } = &error.variant else {
        // pest stopped itself before the stack ran out.
        let start = text.len() - skip_gap(&text[parse_start..]).len();
        return too_deep(Location::new(source, start..start), MAX_NESTING);
    };
    let offset = parse_start + error_offset(error);
    if rules.contains(&Rule::close_quote) {
        return broken_string(source, offset);
    }

    let before = &text[parse_start..offset];
    let rest = &text[offset..];
    let found = first_token(rest);
    let expected =
        if wants_action_call(rules, before) { "a call of an action".to_owned() } else { alternatives(rules) };
    let mut diagnostic = if found.is_empty() {
        let end = text.trim_end().len();
        Diagnostic::error(format!("expected {expected}, found the end of the file"))
            .at(Location::new(source, end..end))
    } else {
        let location = Location::new(source, offset..offset + found.len());
        Diagnostic::error(format!("expected {expected}, found `{found}`")).at(location)
    };

    let open_bracket = unclosed_bracket(before);
    let expects_brace = rules.contains(&Rule::close_brace);
    let expects_other_closer = rules.contains(&Rule::close_paren) || rules.contains(&Rule::close_bracket);
    // Almost any error in a block could be a missing `}`, so a brace is blamed only at the end of the file.
    let blames_bracket = if expects_brace { found.is_empty() } else { expects_other_closer };
    if blames_bracket && let Some(open) = open_bracket {
        let start = parse_start + open;
        diagnostic = diagnostic.related(Location::new(source, start..start + 1), "this is still open");
    }
    let help =
        foreign_syntax::advice(before, rest, open_bracket).or_else(|| advice(rules, before, rest, found));
    diagnostic.maybe_help(help)
}

/// Such as "a name, `,` or `)`".
fn alternatives(rules: &[Rule]) -> String {
    let mut phrases: Vec<String> = Vec::new();
    for &rule in rules {
        if let Some(phrase) = in_words(rule)
            && !phrases.contains(&phrase)
        {
            phrases.push(phrase);
        }
    }
    match phrases.as_slice() {
        [] => "something else".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

/// What a message calls a rule of the grammar. `None` for a rule that is not worth mentioning.
fn in_words(rule: Rule) -> Option<String> {
    use Rule::*;
    let words = match rule {
        EOI | claim_start | score_start | label | index | member | rest | rest_shape | format => return None,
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
        _ => match format!("{rule:?}").strip_prefix("kw_") {
            Some(keyword) => return Some(format!("`{keyword}`")),
            None => "a value or a condition",
        },
    };
    Some(words.to_owned())
}

/// The error for a string that could not be read past `offset`.
fn broken_string(source: &Arc<Source>, offset: usize) -> Diagnostic {
    let text = &source.text;
    let rest = &text[offset..];
    let error = |message: &str, range| Diagnostic::error(message).at(Location::new(source, range));
    if rest.starts_with('\\') {
        return error("unknown escape in a string", offset..offset + 1)
            .with_help(r#"the escapes are `\"`, `\\`, `\n`, `\t`, `\r` and `\u{7f}`"#);
    }
    let contents_start = text[..offset].rfind('"').map_or(offset, |quote| quote + 1);
    if let Some(curly) = first_line(&text[contents_start..offset]).find(['“', '”'])
        && !first_line(rest).contains('"')
    {
        let start = contents_start + curly;
        return error("a curly quote does not end a string", start..start + '”'.len_utf8())
            .with_help("type a straight one: `\"`");
    }
    if rest.is_empty() {
        let quote = text.rfind('"').unwrap_or(offset);
        return error("this string is never closed", quote..(quote + 1).min(text.len()))
            .with_help("end it with `\"`");
    }
    error("a lone brace in a string", offset..offset + 1).with_help("write `{{` or `}}` for a brace itself")
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// The word, or else the one character, at the start of `text`.
fn first_token(text: &str) -> &str {
    const MAX_LENGTH: usize = 40;
    let is_in_word = |c: char| c == '_' || pest::unicode::XID_CONTINUE(c);
    let Some(first) = text.chars().next() else { return "" };
    let mut end = first.len_utf8();
    if first == '?' || is_in_word(first) {
        for c in text[end..].chars().take(MAX_LENGTH) {
            if !is_in_word(c) {
                break;
            }
            end += c.len_utf8();
        }
    }
    &text[..end]
}
