//! The warnings of `check`.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, files_in, gatta, root};

/// Each warning's lint and line.
fn found(checked: &Value) -> Vec<(String, u64)> {
    let place =
        |warning: &Value| (warning["lint"].as_str().unwrap().to_owned(), warning["line"].as_u64().unwrap());
    checked["warnings"].as_array().unwrap().iter().map(place).collect()
}

/// Checks that just the lines that end in `//~ LINT` warn.
#[track_caller]
fn expect(rules: &str) {
    let marked = |(line, number): (&str, u64)| Some((line.split_once("//~ ")?.1.to_owned(), number));
    let checked = Folder::with(&[("test.rules", rules)]).gatta("check test.rules --json").json();
    assert_eq!(found(&checked), rules.lines().zip(1..).filter_map(marked).collect::<Vec<_>>(), "{checked:#}");
}

const PLANTED: &str = "policy for tictactoe

fact plan(name) key()
fact tries(n: int) key()

init { plan(attack), tries(0) }

rule count_tries priority 4 {
  when ?t <- tries(?n)
  then modify ?t (n: ?n + 1) //~ retriggers_itself
}

rule centre priority 3 {
  when plan(atack), ?move <- place(2, 2) //~ misspelt_symbol
  then choose ?move
}

rule facing priority 2 {
  when
    cell(?r, ?c, x), ?r == ?c
    ?move <- place(?row, ?col), ?row == ?col //~ cross_product
  then choose ?move
}

rule below priority 1 {
  when
    me(?me), cell(?row, ?column, ?me), ?column != 2
    ?move <- place(?row + 1, ?colunm) //~ unused_variable
  then choose ?move
}
";

#[test]
fn four_bugs_planted_in_a_policy_are_named() {
    expect(PLANTED);
    let unmarked: Vec<_> = PLANTED.lines().map(|line| line.split(" //~").next().unwrap()).collect();
    let ran = Folder::with(&[("mine.rules", &unmarked.join("\n"))]).gatta("check mine.rules");
    assert_eq!(ran.status, 0);
    insta::assert_snapshot!(ran.stderr);
}

#[test]
fn a_misspelt_symbol_in_a_typed_field_is_an_error() {
    let policy = "policy for tictactoe rule r { when cell(2, 2, emtpy) then choose place(2, 2) }";
    assert!(Folder::with(&[("p.rules", policy)]).gatta("check p.rules").error(1).contains("`empty`"));
}

#[test]
fn variables_used_once() {
    expect(
        "fact p(a, b)
        init { for ?i in 1..=3 { assert p(random(1..=9), 0) } }
        fn f(?x, ?y) { ?x } //~ unused_variable
        query q(?a) { p(?a, ?b) } //~ unused_variable
        rule bound { when ?f <- p(_, _) then print 1 } //~ unused_variable
        rule action { then let ?n = 1 } //~ unused_variable
        rule fine { when p(?a, ?_b) then print \"{?a}\" }",
    );
}

#[test]
fn kinds_never_made_unless_data_may_bring_them() {
    let rules = "fact guest(name) //~ never_made\nfact open() init { open() }
        rule greet { when open(), guest(?name) then print ?name }
        rule host { when guest(maya) then halt }";
    expect(rules);
    let data = [
        ("a.rules", rules),
        ("b.rules", rules),
        ("b.facts", ""),
        ("in.facts", "guest(maya)"),
        ("bad.facts", "gust(1)"),
    ];
    let folder = Folder::with(&data);
    assert_eq!(found(&folder.gatta("check a.rules --facts in.facts --json").json()), []);
    assert_eq!(found(&folder.gatta("check b.rules --json").json()), []);
    assert_eq!(
        found(&folder.gatta("check b.rules --facts b.facts --json").json()),
        [("never_made".into(), 1)]
    );
    assert!(folder.gatta("check a.rules --facts bad.facts").error(1).contains("bad.facts:1:1"));
    expect("fact guest(name) rule greet { when guest(?name) then print ?name }");
}

#[test]
fn slips_in_symbols_but_not_similar_names() {
    expect(
        "enum Colour { green, amber }
        fact is(who, what)
        init { is(gita, male), is(sita, female), is(sita, a1), is(a2, x), is(o, peg_a), is(peg_b, running) }
        rule names { when is(sita, female), not is(_, peg_c), not is(a3, _) then print 1 }
        rule sought { when not is(_, runing) then print 2 } //~ misspelt_symbol
        rule stored { then assert is(o, greeen) } //~ misspelt_symbol",
    );
}

#[test]
fn loops_but_not_bounded_ones() {
    let with = |rules: &str| {
        expect(&format!("fact n(v: int) key() fact item(v: int) init {{ n(0), item(1), item(2) }}\n{rules}"))
    };
    with("rule r { when n(?v) then assert n(?v + 1) } //~ retriggers_itself");
    with("rule r { when ?f <- n(_) then modify ?f (v: ?f.v - 1) } //~ retriggers_itself");
    with("rule r { when ?f <- n(?v), item(?i) then modify ?f (v: ?v + ?i) } //~ retriggers_itself");
    with("rule r { when ?f <- n(?v), ?g <- item(?i) then modify ?f (v: ?v + ?i), retract ?g }");
    with("rule r { when n(?v), ?v < 9 then assert n(?v + 1) }");
    with("rule r { when n(?v), ?v >= 0 then assert n(?v + 1) } //~ retriggers_itself");
    with("rule r { when n(?v), 9 > ?v then assert n(?v - 1) } //~ retriggers_itself");
    with("rule r { when n(?v), ?v >= 0 then assert n(?v - 1) }");
    with("rule r { when n(?v), ?v >= 0, ?v < 9 then assert n(?v + 1) }");
    with("rule r { when n(?v), ?v > 2 * ?v - 9 then assert n(?v + 1) }");
    with("rule r { when n(?v), let ?w = ?v + 1, ?w < 9 then assert n(?w) }");
    with("rule r { when n(?v) then assert n(min(?v + 1, 9)) }");
    with("rule r { when ?f <- n(_) then modify ?f (v: 7) }");
    with("rule r { when n(?v) then assert n(?v + 1), if ?v > 9 { halt } }");
    with("rule r { when n(?v) then assert n(?v + 1) } rule stop priority 1 { when n(9) then halt }");
}

#[test]
fn rules_that_never_fire_whatever_the_parameters() {
    expect(
        "param SIZE: int = 3  const LAST = SIZE - 1  const DEBUG = false  param MODE = slow
        fact cell(at: 1..=3, mark) key(at)  fact wide(at: 1..=LAST)  fact mode(name)  fact copy(mark)
        init { cell(1, x), cell(2, o), wide(1), mode(MODE) }
        rule copy { when cell(_, ?mark) then assert copy(?mark) }
        rule a { when 1 > 2 then halt } //~ never_fires
        rule b { when cell(?at, _), ?at > 2, ?at < 2 then halt } //~ never_fires
        rule c { when cell(?at, x), not cell(?at, _) then halt } //~ never_fires
        rule d { when cell(4, _) then halt } //~ never_fires
        rule e { when cell(?at, x), cell(?at, o) then halt } //~ never_fires
        rule f { when copy(blank) then halt } //~ never_fires
        rule g { when cell(_, ?m), ?m -1 > 0 then halt } //~ never_fires
        rule h { when cell(?at, _), ?at > 3 then halt } //~ never_fires
        rule fine { when cell(?at, _), ?at >= 2, ?at <= 2, not cell(?at, x), copy(o) then halt }
        rule settable { when LAST > 5, cell(SIZE + 1, _), wide(7), mode(quick) then halt }
        rule switch { when DEBUG then halt }",
    );
}

#[test]
fn a_fallback_shadows_the_rules_below_it() {
    expect(
        "policy for tictactoe
        rule fallback { when legal(?move) then choose ?move }
        rule centre { when ?move <- place(2, 2) then choose ?move } //~ never_fires
        rule corner priority 1 { when ?move <- place(1, 1) then choose ?move }
        rule learn { when me(?me), lost(?me) then print 1 }",
    );
}

#[test]
fn cross_products_but_not_singletons_or_linked_patterns() {
    expect(
        "fact a(n: int) fact b(n: int) fact limit(n: int) key() fact step(n: int)
        init { a(1), a(2), b(1), b(2), limit(3), step(1) }
        rule product { when a(?x), b(?y) then print ?x + ?y } //~ cross_product
        rule linked { when a(?x), b(?y), ?x < ?y then print 1 }
        rule single { when limit(?l), step(?s), a(?x), b(1) then print ?l + ?s + ?x }",
    );
}

#[test]
fn a_comment_allows_a_lint_at_its_place_only() {
    expect(
        "fact p(a) init { p(1) }
        // allow(unused_variable, never_fires): the whole rule
        /// Its comment.
        rule whole {
          when p(?a), false
          then halt
        }
        rule lines {
          when
            p(?a) // allow(unused_variable)
            // allow(unused_variable)
            p(?b)
            p(?c) //~ unused_variable
          then print \"// allow(in_a_string)\"
        }
        // allow(unused_varaible) //~ unknown_lint",
    );
}

#[test]
fn a_games_lints_are_its_own_and_can_be_denied() {
    let game = "game g { players a } move go() { when turn(?p) then draw }";
    let folder = Folder::with(&[("g.rules", game), ("p.rules", "policy for \"g.rules\"")]);
    assert_eq!(folder.gatta("check p.rules --deny-warnings").status, 0);
    assert_eq!(found(&folder.gatta("check p.rules g.rules --json").json()).len(), 1);
    assert!(folder.gatta("check g.rules --deny-warnings").error(1).contains("1 warning"));
}

#[test]
fn nothing_bundled_warns() {
    let folders = fs::read_dir(root().join("rules")).unwrap().map(|entry| entry.unwrap().path());
    let folders = folders.chain([root().join("examples")]);
    for file in folders.flat_map(|folder| files_in(folder.to_str().unwrap(), "rules")) {
        gatta(&format!("check --deny-warnings '{}'", file.display())).output();
    }
}

#[test]
fn a_variable_without_its_mark_or_its_braces() {
    expect(
        "enum Mark { x, o }  fact pet(name: symbol)  fact has(what, value)  fact mark(m: Mark)
        init { pet(cat), pet(dog), has(size, 1), mark(x) }
        rule a { when pet(?name), name != cat then print \"{?name} is no cat\" } //~ unmarked_variable
        rule b { when pet(?name) then print \"{name} likes {?name}\" } //~ unmarked_variable
        rule c { when pet(?p), ?p != cat then print \"Hello ?p\" } //~ unmarked_variable
        rule fine { when has(size, ?size), mark(?x), ?x == x, ?size > 0 then print \"?x = {?x}\" }",
    );
}

#[test]
fn draws_from_ranges_of_fractions_and_endings_that_are_overridden() {
    expect(
        "game g { players a, b, c }
        move one() { then if random(0.0..1.0) < 0.5 { draw } } //~ whole_random
        move two() { then if random(0..1) == 0 { draw } } //~ whole_random
        move three() { then win a, win c } //~ overridden_action
        move four() { then if turn(a) { win a }, draw } //~ overridden_action
        move fine() { then draw, if random(0..=1) == 0 { win a } else { win b } }",
    );
}

#[test]
fn a_range_of_floats_is_not_a_way_to_ask_for_a_fraction() {
    expect(
        r#"const TOP = 1.0
        const SURE = 0..=TOP
        rule a { then print ask("A?", 0.0..=1.0) } //~ whole_answer
        rule b { then print ask("B?", -1.0..2) } //~ whole_answer
        rule c { then print ask("C?", SURE) } //~ whole_answer
        rule d { then print ask("D?", 0..=1), print ask("E?", float), print ask("F?", [0.0, 0.5]) }"#,
    );
}
