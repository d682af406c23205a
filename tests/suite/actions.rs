//! Named actions, as the loader, the lints, the debugger and the compiler of games see them.

use gatta::{Engine, Loader};

use crate::support::{Folder, run, transcript};

const NIM: &str = "game nim { players a, b }
fact pile(n: 0..=9) key()
init { do fill() }
action fill() { assert pile(7) }
action remove(?pile, ?n) { modify ?pile (n: ?pile.n - ?n) }
action finish(?winner) { win ?winner }
move take(?n) { when ?pile <- pile(?left), ?n in 1..=min(2, ?left) then do remove(?pile, ?n) }
rule last { when pile(0), turn(?next) then do finish(?next) }
";

#[test]
fn a_failure_undoes_the_whole_firing_and_names_each_call() {
    let rules = "fact mark(n: int)
action down(?n) { assert mark(?n), print 6 / ?n, do down(?n - 1) }
action begin(?from) { do down(?from) }
rule start { when let ?top = 2 then assert mark(9), do begin(?top) }";
    let mut engine = Engine::new(&Loader::new().file("r.rules", rules).program("r.rules").unwrap()).unwrap();
    let error = engine.run().unwrap_err().to_string();
    for part in [
        "in `down(?n = 0)`, called at r.rules:2",
        "in `down(?n = 2)`, called at r.rules:3",
        "in `begin(?from = 2)`, called at r.rules:4",
        "in rule `start`, with ?top = 2\n",
    ] {
        assert!(format!("{error}\n").contains(part), "no {part:?} in {error}");
    }
    assert!(engine.facts().is_empty() && engine.take_output().is_empty());
}

#[test]
fn misuse_shows_the_action_and_the_call() {
    let game = "game g { players a }";
    for (head, body, caller, message) in [
        ("", "win a", "rule r { then do outer() }", "only a game's rules can `win`"),
        ("", "choose p(1)", "rule r { then do outer() }", "only a policy's rules can `choose`"),
        ("", "derive p(1)", "init { do outer() }", "only a rule can derive"),
        ("", "print ask(\"?\", int)", "init { do outer() }", "`init` cannot `ask`"),
        (game, "halt", "move m() { then do outer() }", "a game cannot `halt`"),
        (game, "derive p(1)", "move m() { then do outer() }", "a move cannot `derive`"),
        (game, "print 1", "rule r { then derive p(1), do outer() }", "can do nothing else"),
        (game, "print random([1])", "move m() { then do outer() unless p(1) }", "cannot call `random`"),
    ] {
        let action = format!("action inner() {{ {body} }}");
        let rules = format!("{head}\nfact p(n)\n{action}\naction outer() {{ do inner() }}\n{caller}\n");
        let error = run(&rules, "").stderr;
        for part in [message, &action, caller, "called from here"] {
            assert!(error.contains(part), "no {part:?} in {error}");
        }
    }
}

#[test]
fn actions_that_double_at_each_step_still_load() {
    let mut rules =
        "fact n(n: int) key()\naction a0() { if ?f <- n(?n) { modify ?f (n: ?n + 1) } }\n".to_owned();
    for level in 1..=40 {
        rules += &format!("action a{level}() {{ do a{0}(), do a{0}() }}\n", level - 1);
    }
    rules += "rule r { then assert n(0), do a14(), if n(0) { do a40() }, print first(?n for n(?n)) }";
    assert_eq!(run(&rules, "").output(), "16384\n");
    let chain: String = (0..3_000).map(|n| format!("action a{n}() {{ do a{}() }}\n", n + 1)).collect();
    let error = run(&format!("{chain} action a3000() {{ }} init {{ do a0() }}"), "").stderr;
    assert!(error.contains("too many actions are run within each other"), "{error}");
}

#[test]
fn games_and_policies_with_actions_are_compiled() {
    let policy = "policy for \"nim.rules\"
action rate(?move) { let take(?n) = ?move, score ?move += ?n }
rule greedy { when legal(?move) then do rate(?move) }";
    let variant = "policy for \"nim.rules\" extends \"greedy.rules\"
action rate(?move) { if ?move.n == 1 { choose ?move } }";
    let folder = Folder::with(&[("nim.rules", NIM), ("greedy.rules", policy), ("slow.rules", variant)]);
    for file in ["nim.rules", "greedy.rules", "slow.rules"] {
        assert_eq!(
            folder.gatta(&format!("check {file} --speed --deny-warnings --json")).json()["compiled"],
            true
        );
    }
    assert!(folder.gatta("explain nim.rules greedy.rules").output().contains("plays take(2)"));
    assert!(folder.gatta("explain nim.rules slow.rules").output().contains("plays take(1)"));
    folder.write("cheat.rules", "policy for \"nim.rules\" rule r { then do fill() }");
    assert!(folder.gatta("check cheat.rules").stderr.contains("is an action of the game"));
}

#[test]
fn the_lints_see_through_do() {
    let rules = "fact n(value: int) key()
init { do begin() }
action begin() { assert n(0) }
action bump(?f, ?by) { modify ?f (value: ?f.value + 1) }
action idle() { do idle() }
rule climb { when ?f <- n(_) then do bump(?f, 1) }";
    let report = Folder::with(&[("r.rules", rules)]).gatta("check r.rules --json").stdout;
    for (lint, count) in
        [("unused_action", 1), ("unused_variable", 1), ("retriggers_itself", 1), ("never_made", 0)]
    {
        assert_eq!(report.matches(&format!("\"{lint}\"")).count(), count, "{lint}: {report}");
    }
}

#[test]
fn why_and_whynot_see_through_do() {
    let rules = "fact wanted(n: int)
fact made(n: int)
fact step(n: int)
init { wanted(1) }
action make(?n) { assert made(?n) }
action walk(?n) { if ?n > 0 { do walk(?n - 1) } else { assert step(?n) } }
rule maker { when wanted(?n) then do make(?n) }
rule walker { when wanted(?n), ?n > 5 then do walk(?n) }";
    let folder = Folder::with(&[("r.rules", rules)]);
    for (question, parts) in [
        ("why made(1)", ["maker", "wanted(1)"]),
        ("whynot made(2)", ["maker", "wanted"]),
        ("whynot step(0)", ["walker", "?n > 5"]),
    ] {
        let said = transcript(folder.path(), "debug r.rules", &format!("run\n{question}\n"));
        let (_, answer) = said.split_once(question).unwrap();
        assert!(parts.iter().all(|part| answer.contains(part)), "{said}");
    }
}
