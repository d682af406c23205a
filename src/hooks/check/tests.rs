//! The guard on the bundled rules, and which edits the comparison sees.

use super::reference::{DIGESTS, digest_line};
use super::{Reference, Subject};
use crate::hooks::bundled::HOOKS;
use crate::hooks::hook::{Builder, Hook};
use crate::syntax::ast::{Form, Item};
use crate::syntax::walk::Part;

/// All that a bundled hook is checked against when the bundled files are loaded.
fn subjects(hook: &Hook) -> Vec<Subject<'_>> {
    let mut subjects = Vec::new();
    if !matches!(hook.builder, Builder::Function(_)) {
        subjects.push(Subject::Game);
    }
    let rules = hook.reference.rules().unwrap();
    for declaration in hook.reference.layers().unwrap().iter().flatten() {
        match (&hook.builder, &declaration.item) {
            (Builder::Function(_), Item::Function(function)) if hook.can_stand_for(&function.name.text) => {
                subjects.push(Subject::Function(&function.name.text));
                if function.body.is_none() {
                    subjects.push(Subject::Game);
                }
            }
            (Builder::Learner(_), Item::Evolve(_) | Item::Network(_)) => declaration.item.walk(&mut |part| {
                if let Part::Expr(expr) = part
                    && let Form::Word(word) = &expr.form
                    && rules
                        .parameters(super::rule_set::Mention::Callable(word), rules.last_layer())
                        .is_some()
                {
                    subjects.push(Subject::Function(word));
                }
            }),
            _ => {}
        }
    }
    subjects.extend(hook.reimplements.iter().map(|name| Subject::Function(name)));
    subjects
}

/// A bundled hook is compared with the files in `rules/`, so an edit there would leave it on, right or wrong.
#[test]
fn the_rust_is_known_to_follow_the_bundled_rules() {
    let mut missing = Vec::new();
    for hook in HOOKS.iter() {
        let rules = hook.reference.rules().unwrap();
        let subjects = subjects(hook);
        assert!(!subjects.is_empty(), "rules/ has nothing for the hook `{}` to stand for", hook.name);
        for subject in subjects {
            let line = digest_line(&hook.name, subject, &rules);
            if !DIGESTS.lines().any(|known| known == line) && !missing.contains(&line) {
                missing.push(line);
            }
        }
    }
    assert!(
        missing.is_empty(),
        "an edit to rules/ has changed what these hooks depend on:\n\n{}\n\n\
         1. If the rules now give other results, change the hooks' Rust to match, and delete from \
         src/hooks/check/digests.txt the older lines for the same hooks and subjects.\n\
         2. Run the tests that compare hooks with rules: `cargo test -- drop7 gomoku threats learning`.\n\
         3. Add the lines above to src/hooks/check/digests.txt.\n\n\
         If rules/ is unchanged, the canonical form has changed. Undo that: users' copies would lose their hooks.",
        missing.join("\n")
    );
}

#[test]
fn a_released_game_keeps_its_hook_after_the_bundled_file_changes() {
    let released = include_str!("../../../tests/data/released/0.1.0/gomoku/game.rules");
    let later = released.replace("rule five_in_a_row", "rule five_wins");
    let bundled = Reference::bundled(&[later.clone().leak()]);
    let accepts =
        |text: &str| bundled.check("gomoku", Subject::Game, &Reference::own(text).rules().unwrap()).is_ok();
    assert_ne!(later, released);
    assert!(accepts(&later));
    assert!(accepts(released));
    assert!(!accepts(&released.replace("win ?player", "lose ?player")));
}

/// Whether a hook for the `f` of one text could stand for the `f` of the other.
fn are_same(reference: &str, loaded: &str) -> bool {
    let loaded = Reference::own(loaded);
    let reference = Reference::own(reference);
    reference.rules().unwrap();
    reference.check("hook", Subject::Function("f"), &loaded.rules().unwrap()).is_ok()
}

#[test]
fn variables_may_be_renamed() {
    for (before, after) in [
        ("fn f(?a, ?b) { ?a - ?b }", "fn f(?b, ?a) { ?b - ?a }"),
        (r#"fn f(?a) { "{?a}!" }"#, r#"fn f(?n) { "{?n}!" }"#),
        ("fn f() { exists { ?x <- p(_), q(?x) } }", "fn f() { exists { ?y <- p(_), q(?y) } }"),
        (
            "fn f() { count(p(?x)) + sum(?x for q(?x)) }",
            "fn f() { count(p(?x)) + sum(?other for q(?other)) }",
        ),
        (
            "fn f() { g(b: 1, a: 2) }  fn g(?a, ?b) { ?a - ?b }",
            "fn f() { g(y: 1, x: 2) }  fn g(?x, ?y) { ?x - ?y }",
        ),
        (
            "fn f() { count(q(a: 1)) }  query q(?a, ?b) { p(?a, ?b) }",
            "fn f() { count(q(x: 1)) }  query q(?x, ?y) { p(?x, ?y) }",
        ),
        ("fn f(?m) { ?m.a }  move go(?a, ?b) { then }", "fn f(?m) { ?m.a }  move go(?a, ?c) { then }"),
    ] {
        assert!(are_same(before, after), "{after}");
    }
}

#[test]
fn a_renaming_that_changes_the_meaning_is_an_edit() {
    for (before, after) in [
        ("fn f(?a, ?b) { ?a - ?b }", "fn f(?b, ?a) { ?a - ?b }"),
        (r#"fn f(?a, ?b) { "{?a}" }"#, r#"fn f(?a, ?b) { "{?b}" }"#),
        (r#"fn f(?a) { "?a" }"#, r#"fn f(?b) { "?b" }"#),
        // The inner variable is captured.
        ("fn f(?a) { count(p(?x)) }", "fn f(?a) { count(p(?a)) }"),
        ("fn f() { count(p(?x, ?y)) }", "fn f() { count(p(?x, ?x)) }"),
        ("fn f() { sum(count(q(?x)) for p(?x)) }", "fn f() { sum(count(q(?y)) for p(?x)) }"),
        // The labels stay, and so name other parameters.
        (
            "fn f() { g(a: 1, b: 2) }  fn g(?a, ?b) { ?a - ?b }",
            "fn f() { g(a: 1, b: 2) }  fn g(?b, ?a) { ?b - ?a }",
        ),
        ("fn f(?m) { ?m.a }  move go(?a, ?b) { then }", "fn f(?m) { ?m.a }  move go(?b, ?a) { then }"),
        ("fn f(?m) { ?m.a }  move go(?a) { then }", "fn f(?m) { ?m.a }  move go(?c) { then }"),
        // This `count` is a pattern, so its variable stays bound.
        (
            "fact count(n)  fn f() { exists { count(?x), count(?x) } }",
            "fact count(n)  fn f() { exists { count(?x), count(?y) } }",
        ),
    ] {
        assert!(!are_same(before, after), "{after}");
    }
}

#[test]
fn a_functions_reference_may_leave_out_the_moves() {
    assert!(are_same("fn f(?m) { ?m.a }", "fn f(?m) { ?m.a }  move go(?a) { then }"));
}
