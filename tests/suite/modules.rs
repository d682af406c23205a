//! What the tools know of modules, and `why` at a question. `tests/cases/` has the meaning of `focus`.

use gatta::{Engine, FindingKind, Loader, Stop};
use serde_json::json;

use crate::support::{Folder, MATCHERS, gatta_fed, transcript};

const DOCTOR: &str = r#"fact goal(name: symbol)
fact known(name: symbol, value: symbol)
init { goal(diagnosis) }
rule start { when goal(diagnosis) then focus [interview, advise] }
module interview {
  rule need_fever { when goal(diagnosis) then assert goal(fever) }
  /// A fever points to flu.
  rule ask_fever { when goal(fever), not known(fever, _) then assert known(fever, ask("Fever?", [yes, no])) }
}
module advise {
  rule rest { when known(fever, yes) then print "rest" }
  rule bill { then print "bill" }
}
"#;

const GOALS: &str = r#""Fever?"  asked by `ask_fever` (p.rules:8)
├─ goal(fever)  by `need_fever` at cycle 2 (p.rules:6)
│  └─ goal(diagnosis)  by `init` (p.rules:3)
├─ not known(fever, _)  held
└─ focus interview  by `start` at cycle 1 (p.rules:4)
   └─ goal(diagnosis)  by `init` (p.rules:3)
"#;

fn doctor() -> Folder {
    Folder::with(&[("p.rules", DOCTOR)])
}

#[track_caller]
fn assert_has(said: &str, parts: &[&str]) {
    for part in parts {
        assert!(said.contains(part), "no {part:?} in {said}");
    }
}

#[test]
fn why_at_a_question_shows_the_chain_of_goals() {
    let folder = doctor();
    for matcher in MATCHERS {
        let at_the_terminal =
            transcript(folder.path(), &format!("run p.rules --matcher {matcher}"), "why\nyes\n");
        assert_has(&at_the_terminal, &["asks: A fever points to flu.", GOALS, "rest\nbill\n"]);
        assert_has(
            &transcript(folder.path(), &format!("debug p.rules --matcher {matcher}"), "run\nwhy\n"),
            &[GOALS],
        );
    }
}

#[test]
fn the_chain_follows_earlier_answers_and_draws() {
    let rules = r#"strategy random
fact picked(n: int, side: symbol)
rule pick { when ?n in 1..=3 then assert picked(?n * 100 + random(1..=99), ask("Side?", [left, right])) }
rule check priority -1 { when picked(?n, right) then print ask("Is it {?n}?", [yes]) }"#;
    let said = transcript(
        Folder::with(&[("p.rules", rules)]).path(),
        "run p.rules",
        "left\nright\nleft\nwhy\nyes\n",
    );
    let (_, rest) = said.split_once("Is it ").unwrap();
    assert_has(&said, &[&format!("picked({}, right)  by `pick` at cycle 2", &rest[..3])]);
}

#[test]
fn why_works_at_a_question_for_text_that_an_action_asks() {
    let rules = r#"fact goal(name: symbol) init { goal(word), do begin() }
action begin() { focus quiz }
action quote() { print ask("A word?", string) }
module quiz { rule word { when goal(word) then do quote() } }"#;
    let folder = Folder::with(&[("p.rules", rules)]);
    let ran = gatta_fed(folder.path(), "run p.rules", "why\n\"why\"\n");
    assert_has(&ran.stderr, &["asked by `word`", "goal(word)  by `init`", "focus quiz  by `init`"]);
    assert_eq!(ran.output(), "why\n");

    folder.gatta("run p.rules --save run.json").error(1);
    assert_eq!(gatta_fed(folder.path(), "run p.rules --resume run.json", "tea\n").output(), "tea\n");
    folder.write("p.rules", rules.replace("A word?", "Any word?"));
    assert_has(&folder.gatta("run p.rules --resume run.json").error(1), &["`quote` has changed"]);
}

#[test]
fn the_chain_of_a_resumed_run_counts_the_earlier_cycles() {
    let folder = doctor();
    folder.gatta("run p.rules --save run.json --max-firings 1").error(3);
    let said = transcript(folder.path(), "run p.rules --resume run.json", "why\nyes\n");
    assert_has(
        &said,
        &["by `need_fever` at cycle 2", "focus interview  at cycle 1, before the run was saved"],
    );
}

#[test]
fn the_debugger_shows_the_stack_and_takes_it_back() {
    let folder = doctor();
    let last = |commands: &str| {
        let said = transcript(folder.path(), "debug p.rules", &commands.replace("; ", "\n"));
        said.rsplit_once(&format!(") {}\n", commands.rsplit("; ").next().unwrap())).unwrap().1.to_owned()
    };
    assert_has(&last("step; where"), &["`interview` has the focus, `need_fever` fires next"]);
    assert_has(&last("run; answer yes; goto 1; agenda"), &["focus: interview, then advise\n1. need_fever"]);
    assert!(!last("step; agenda").contains("bill") && !last("step; back; agenda").contains("focus"));
    assert_has(&last("whynot bill"), &["matches, but its module `advise` lacks the focus", "`focus advise`"]);
    assert_has(
        &last("step; whynot bill"),
        &["the focus is on interview, then advise", "once the modules above it"],
    );
    assert_has(&last("step; whynot rest"), &["does not match", "its module `advise` lacks the focus"]);
    assert_has(&last("run; answer yes; whynot need_fever"), &["has fired already", "lacks the focus"]);
    assert!(!last("step; whynot need_fever").contains("lacks the focus"));
}

#[test]
fn a_trace_and_the_json_show_the_focus() {
    let folder = doctor();
    assert_has(
        &gatta_fed(folder.path(), "run p.rules --trace", "no\n").stderr,
        &["    focus [interview, advise]\n"],
    );
    let stopped = folder.gatta("run p.rules --max-firings 1 --json").stdout;
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&stopped).unwrap()["focus"],
        json!(["interview", "advise"])
    );
}

#[test]
fn a_failed_firing_focuses_nothing() {
    let text = "fact n(n) init { n(0) } module m { rule r { then print 1 } } rule bad { when n(?n) then focus m, print 1 / ?n }";
    let mut engine = Engine::new(&Loader::new().file("p.rules", text).program("p.rules").unwrap()).unwrap();
    engine.run().unwrap_err();
    engine.skip().unwrap();
    assert_eq!(engine.run().unwrap(), Stop::Quiet);
    assert!(engine.take_output().is_empty());
    let finding = &engine.why_not("r").unwrap().findings[0];
    assert!(matches!(&finding.kind, FindingKind::LacksFocus { module, .. } if module == "m"), "{finding}");
}

#[test]
fn a_module_without_the_focus_makes_no_join() {
    let steps = |count: u32| {
        let text = format!(
            "fact n(n: int) init {{ for ?n in 0..{count} {{ n(?n) }} focus busy }}
             module idle {{ rule pair priority 9 {{ when n(?a), n(?b), ?a + ?b < 0 then halt }} }}
             module busy {{ rule bump {{ when ?f <- n(?n), ?n < {count} then modify ?f (n: ?n + {count}) }} }}"
        );
        let mut engine =
            Engine::new(&Loader::new().file("p.rules", text).program("p.rules").unwrap()).unwrap();
        engine.run().unwrap();
        engine.steps()
    };
    assert!(steps(2000) < 12 * steps(200));
}

#[test]
fn each_decision_of_a_policy_starts_with_the_focus_of_init() {
    let base = "policy for tictactoe
        init { focus [opening, anything] }
        module anything { rule first_free { when legal(?move) then choose ?move } }
        module opening { rule centre { when ?move <- place(2, 2) then choose ?move } }";
    let variant = "policy for tictactoe extends \"base.rules\"
        module opening { rule corner { when ?move <- place(3, 3) then choose ?move } }";
    let folder = Folder::with(&[("base.rules", base), ("variant.rules", variant)]);
    let loader = Loader::new();
    let game = loader.game("tictactoe").unwrap();
    for (file, expected) in [
        ("base.rules", "place(2, 2) place(1, 1) place(1, 2)"),
        ("variant.rules", "place(3, 3) place(2, 2) place(1, 1)"),
    ] {
        let policy = loader.policy(folder.path().join(file).to_str().unwrap(), &game).unwrap();
        let mut position = gatta::Position::new(&game).unwrap();
        let mut player = gatta::Player::new(&policy, &position).unwrap();
        let mut played = Vec::new();
        for _ in 0..3 {
            let gatta::Decision::Play(chosen) = player.decide(&position).unwrap() else {
                panic!("it resigned")
            };
            position.play(&chosen).unwrap();
            played.push(chosen.to_string());
        }
        assert_eq!(played.join(" "), expected);
        assert_eq!(folder.gatta(&format!("check {file} --json")).json()["warnings"], json!([]));
    }
}

#[test]
fn the_lints_know_modules() {
    let lints = |rules: &str| {
        let checked = Folder::with(&[("p.rules", rules)]).gatta("check p.rules --json").json();
        checked["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|warning| warning["lint"].clone())
            .collect::<Vec<_>>()
    };
    assert!(lints(DOCTOR).is_empty());
    assert_eq!(lints(&DOCTOR.replace("[interview, advise]", "interview")), ["never_focused"]);
    assert!(
        lints("fact next(m) init { next(a) } rule r { when next(?m) then focus ?m } module a {}").is_empty()
    );
    let counting = "fact n(n: int) key() init { n(0), focus count }
        module count { rule up { when n(?n) then assert n(?n + 1) FOCUS } }
        module check { rule stop priority -1 { when n(9) then halt } } init { if false { focus check } }";
    assert_eq!(lints(&counting.replace("FOCUS", "")), ["retriggers_itself"]);
    assert!(lints(&counting.replace("FOCUS", "focus check")).is_empty());
}
