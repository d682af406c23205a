//! What must hold of any file, tried on the project's rule files and on generated ones, with their gaps changed at
//! random. These tests go round the last guard, and judge the result by the lexer and the AST, which the formatter
//! does not use.

use std::fs;
use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Styled, lay_out};
use crate::source::{Source, on_a_deep_stack};
use crate::syntax::tokens::{TokenKind, Tokens};
use crate::syntax::{MAX_NESTING, parse_file};

const GAPS: [&str; 16] = [
    "",
    " ",
    " ",
    "  ",
    "   ",
    "\t",
    "\n",
    "\n   ",
    " \r\n",
    "\n\n\n",
    "/* c */",
    "  /* c\n d */ ",
    " // c \n",
    "\n// c\n",
    "\n/// d\n",
    "\r",
];

fn unguarded(text: &str) -> String {
    lay_out(text, &mut Styled::read(text).unwrap())
}

/// The AST with its `///` texts, and without its spans. `None` if there is a syntax error.
fn tree(text: &str) -> Option<String> {
    let (declarations, errors) = parse_file(&Source::new("", text), 0, MAX_NESTING);
    if !errors.is_empty() {
        return None;
    }
    let shown = format!("{declarations:?}");
    Some(shown.split("Span { file").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect())
}

/// Each comment, with how much code comes before it and whether it is the first thing on its line.
fn comments(text: &str) -> Vec<(String, usize, bool)> {
    let text = Source::new("", text).text.clone();
    let mut comments = Vec::new();
    let mut code_length = 0;
    for token in Tokens::new(&text) {
        if token.is_comment() {
            let before = text[..token.range.start].trim_end_matches([' ', '\t']);
            let stands_alone = before.is_empty() || before.ends_with('\n');
            comments.push((text[token.range].trim_end().to_owned(), code_length, stands_alone));
        } else {
            code_length += token.range.len();
        }
    }
    comments
}

/// Returns whether the text parses. If it does not, nothing is checked.
fn check(text: &str) -> bool {
    let Some(before) = tree(text) else { return false };
    let formatted = unguarded(text);
    assert!(tree(&formatted) == Some(before), "the tree of\n{text}\nis not that of\n{formatted}");
    assert_eq!(comments(&formatted), comments(text), "in\n{text}");
    let again = unguarded(&formatted);
    assert!(again == formatted, "formatting\n{text}\ngives\n{formatted}\nand then\n{again}");
    true
}

/// Replaces each gap outside the strings by what `change` makes of it. A `//` comment keeps its line break.
fn with_gaps(text: &str, mut change: impl FnMut(&str) -> String) -> String {
    let mut changed = String::new();
    let mut end = 0;
    let mut open_strings = 0;
    let mut follows_comment = false;
    for token in Tokens::new(text) {
        let gap = &text[end..token.range.start];
        let new_gap = if open_strings > 0 { gap.to_owned() } else { change(gap) };
        changed += if follows_comment && !new_gap.starts_with('\n') { gap } else { &new_gap };
        changed += &text[token.range.clone()];
        open_strings += i32::from(token.kind == TokenKind::OpenQuote);
        open_strings -= i32::from(token.kind == TokenKind::CloseQuote);
        follows_comment = token.kind == TokenKind::LineComment;
        end = token.range.end;
    }
    changed
}

/// Changes gaps without regard to their meaning, so the result may be another program, or none.
fn shaken(text: &str, rate: f64, random: &mut Pcg64) -> String {
    with_gaps(text, |gap| {
        if random.random_bool(rate) { GAPS.choose(random).unwrap() } else { gap }.to_owned()
    })
}

fn rule_files(folder: &Path, texts: &mut Vec<String>) {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            rule_files(&path, texts);
        } else if path.extension().is_some_and(|extension| extension == "rules") {
            texts.push(fs::read_to_string(path).unwrap().replace("\r\n", "\n"));
        }
    }
}

fn project_files(folders: &[&str]) -> Vec<String> {
    let mut texts = Vec::new();
    for folder in folders {
        rule_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut texts);
    }
    texts
}

fn expression(depth: usize, random: &mut Pcg64) -> String {
    const LEAVES: [&str; 12] = [
        "a",
        "?x",
        "?é",
        "1",
        "20",
        "3.25",
        "1e-3",
        "_",
        "f()",
        "\"s {?x-1}\"",
        "[]",
        "-9223372036854775808",
    ];
    // Each `$` is an expression.
    const FORMS: [&str; 28] = [
        "$ - $",
        "$-$",
        "- $",
        "-$",
        "$ + $",
        "$ * $",
        "$ / $",
        "$ ** $",
        "$..$",
        "$ ..= $",
        "($ < $)",
        "?x<-$",
        "$ and $",
        "not $",
        "($)",
        "$[$]",
        "$.b",
        "f($, n: $)",
        "f($ for $, $)",
        "[$, $, ..$]",
        "[$, ..]",
        "{ $ $ }",
        "{ $, $ -$ }",
        "?f <- f($)",
        "let [?a, ..?b] = $",
        "if $ { $ } else { $ }",
        "if $, $ { $ } else if $ { $ } else { $ }",
        "forall $ => $",
    ];
    if depth == 0 || random.random_bool(0.2) {
        return (*LEAVES.choose(random).unwrap()).to_owned();
    }
    let form = FORMS.choose(random).unwrap();
    filled(form, depth - 1, random)
}

fn filled(form: &str, depth: usize, random: &mut Pcg64) -> String {
    let mut parts = form.split('$');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        text += &expression(depth, random);
        text += part;
    }
    text
}

/// Rows whose cells are padded to the left or to the right, some with trailing comments.
fn table(random: &mut Pcg64) -> String {
    let (head, row, tail) = *[
        ("const T = [\n", "[$, $, $],", "]"),
        ("const T = [\n", "$, $,", "]"),
        ("const T = [\n", "[$,$,$],", "]"),
        ("const T = [", "$, $,", "]"),
        ("init {\n", "f($, $) g($)", "}"),
        ("", "const A = $ + $", ""),
    ]
    .choose(random)
    .unwrap();
    let is_flush_right = random.random_bool(0.5);
    let margin = " ".repeat(head.rsplit('\n').next().unwrap().len());
    let mut rows = Vec::new();
    for _ in 0..random.random_range(2..5) {
        let mut line = row.to_owned();
        while line.contains('$') {
            let cell = ["1", "-20", "3.25", "400"].choose(random).unwrap();
            line = line.replacen(
                '$',
                &if is_flush_right { format!("{cell:>5}") } else { format!("{cell:5}") },
                1,
            );
        }
        rows.push(line + ["\n", " // c\n"].choose(random).unwrap());
    }
    format!("{head}{}{tail}", rows.join(&margin))
}

/// Unoptimised, the parser needs more stack than a test's thread has.
fn on_own_stack(test: impl FnOnce(&mut Pcg64)) {
    let run = || {
        test(&mut Pcg64::seed_from_u64(19));
        Ok(())
    };
    on_a_deep_stack(run).unwrap();
}

#[test]
fn the_projects_declarations_keep_their_meaning_whatever_their_gaps() {
    on_own_stack(|random| {
        let mut parsed = 0;
        for text in project_files(&["rules", "examples", "tests/cases"]) {
            for paragraph in text.split("\n\n") {
                parsed += usize::from(check(&shaken(paragraph, 0.06, random)));
            }
        }
        assert!(parsed > 700, "only {parsed} parsed");
    });
}

#[test]
fn generated_programs_keep_their_meaning_whatever_their_gaps() {
    const DECLARATIONS: [&str; 7] = [
        "const A: $ = $",
        "fn f(?a: $) -> $ { $ $ }",
        "rule r priority $ { when $ $ then print $ score $ -= $ unless $ $ }",
        "init { f($) print($) modify $ (a: $) if $ { halt } else { let ?a = $ } }",
        "game g { players a, b stuck loses if $ measure m = $ }",
        "board ?a in $ { show $ colour $ for $ caption $ }",
        "fact f(a: $ = $) key(a) seen by a",
    ];
    on_own_stack(|random| {
        let mut parsed = 0;
        for _ in 0..3_000 {
            let text = filled(DECLARATIONS.choose(random).unwrap(), random.random_range(0..3), random);
            let rate = *[0.0, 0.1, 0.4].choose(random).unwrap();
            parsed += usize::from(check(&shaken(&text, rate, random)));
        }
        assert!(parsed > 1_000, "only {parsed} parsed");
    });
}

#[test]
fn generated_tables_are_stable_whatever_their_gaps() {
    on_own_stack(|random| {
        let mut parsed = 0;
        for _ in 0..2_000 {
            let rate = *[0.0, 0.05, 0.2].choose(random).unwrap();
            parsed += usize::from(check(&shaken(&table(random), rate, random)));
        }
        assert!(parsed > 1_000, "only {parsed} parsed");
    });
}

#[test]
fn the_projects_files_come_back_from_any_indentation_and_trailing_space() {
    on_own_stack(|random| {
        for text in project_files(&["rules", "examples"]) {
            let scrambled = with_gaps(&text, |gap| match gap.rfind('\n') {
                Some(last) => format!("{}{}", &gap[..=last], " ".repeat(random.random_range(0..9))),
                None => gap.to_owned(),
            });
            assert_eq!(unguarded(&scrambled.replace(",\n", ", \t\n")), text);
        }
    });
}
