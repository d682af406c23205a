//! A program that goes wrong is stopped, and leaves no half-done work.

use gatta::{Engine, ErrorKind, Loader, Matcher};

use crate::support::{Folder, run};

#[test]
fn a_failed_firing_is_undone() {
    let rules = "
        fact kept(n: int)  fact level(n: int) key()  fact added()
        init { kept(0), level(1) }
        rule fail {
          when ?kept <- kept(?zero), ?level <- level(1)
          then assert added(), retract ?kept, modify ?level (n: 2), print early, print 1 / ?zero
        }";
    for matcher in [Matcher::Lazy, Matcher::Naive] {
        let program = Loader::new().matcher(matcher).file("a.rules", rules).program("a.rules").unwrap();
        let mut engine = Engine::new(&program).unwrap();
        let before = engine.facts();
        assert_eq!(engine.run().unwrap_err().kind(), ErrorKind::Run);
        assert_eq!(engine.facts(), before);
        assert!(engine.take_output().is_empty());
    }
}

#[test]
fn deep_nesting_is_an_error() {
    for (open, close) in [("(", ")"), ("[", "]"), ("abs(", ")"), ("not ", ""), ("1 + ", "")] {
        let rules = format!("const DEEP = {}1{}", open.repeat(20_000), close.repeat(20_000));
        let message = run(&rules, "").error(3);
        let headline = message.lines().next().unwrap();
        assert!(headline.contains("nest") || headline.contains("deep"), "{open}: {headline}");
    }
}

#[test]
fn endless_recursion_is_an_error() {
    let rules = "fn down(?n: int) -> int { 1 + down(?n + 1) }  rule go { then print down(0) }";
    assert!(run(rules, "").error(3).contains("--max-recursion"));
}

#[test]
fn deep_recursion_within_the_limit_works() {
    let rules = "fn down(?n: int) -> int { if ?n == 0 { 0 } else { 1 + down(?n - 1) } }
                 rule go { then print down(50000) }";
    assert_eq!(run(rules, "").output(), "50000\n");
}

#[test]
fn a_huge_range_is_an_error() {
    assert!(run("rule go { then print 1..=1000000000000 }", "").error(3).contains("--max-length"));
    let search = "rule go { when ?n in 1..=1000000000000, ?n % 2 == 2 then print ?n }";
    assert!(run(search, "--max-steps 100000").error(3).contains("--max-steps"));
}

#[test]
fn endless_facts_are_an_error() {
    let rules = "fact n(n: int)  init { n(0) }  rule grow { when n(?n) then assert n(?n + 1) }";
    assert!(run(rules, "--max-facts 1000").error(3).contains("--max-facts"));
}

#[test]
fn an_endless_game_is_an_error() {
    let game = "game idle { players solo }  move wait() { when turn(?p) then assert turn(?p) }";
    let ran = Folder::with(&[("idle.rules", game)]).gatta("match idle.rules random --max-moves 50");
    assert!(ran.error(3).contains("--max-moves"));
}

#[test]
fn the_deepest_nesting_that_can_be_allowed_works() {
    for (open, close) in [("(", ")"), ("abs(", ")"), ("1 * ", "")] {
        let rules = format!(
            "rule go {{ when ?n in [1] then print {}?n{} }}",
            open.repeat(1_990),
            close.repeat(1_990)
        );
        assert_eq!(run(&rules, "--max-nesting 2000").output(), "1\n");
    }
}

#[test]
fn the_limit_on_firings_is_for_one_run() {
    let rules = "fact event(n: int)  rule handle { when ?e <- event(?n) then retract ?e, print 6 % ?n }";
    let mut limits = gatta::Limits::default();
    limits.firings = 3;
    for matcher in [Matcher::Lazy, Matcher::Naive] {
        let loader = Loader::new().limits(limits).matcher(matcher).file("a.rules", rules);
        let mut engine = Engine::new(&loader.program("a.rules").unwrap()).unwrap();
        let event = |n: i64| gatta::Fact::new("event", [n]);
        for n in 1..=5 {
            engine.assert(&event(n)).unwrap();
        }
        assert_eq!(engine.run().unwrap_err().kind(), ErrorKind::Limit);
        engine.run().unwrap();
        engine.assert(&event(0)).unwrap();
        assert!(engine.run().is_err() && engine.run().is_err());
        assert!(engine.skip().unwrap());
        for n in 1..=20 {
            engine.assert(&event(n)).unwrap();
            engine.run().unwrap();
        }
        assert!(!engine.skip().unwrap());
        assert_eq!((engine.firings(), engine.facts()), (25, vec![event(0)]));
    }
}

#[test]
fn a_long_run_gets_one_warning_that_names_its_rules() {
    let rules =
        "fact n(n: int) key()  init { n(0) }  rule up { when n(?n), ?n < 1000010 then assert n(?n + 1) }";
    assert_eq!(run(rules, "").error(0).matches("repeats `up`").count(), 1);
    assert_eq!(run(rules, "--max-firings 2000000").error(0), "");
}

#[test]
fn facts_matches_and_solving_all_count_as_memory() {
    let folder = Folder::of_faults();
    folder.write("pairs.rules", "strategy random fact n(n: int) init { for ?n in 1..=2000 { n(?n) } } rule pair { when n(?a), n(?b) then print ?a + ?b }");
    for (command, culprit) in [
        ("run runaway_facts_abort.rules", "`up`"),
        ("run pairs.rules", "pair"),
        ("run pairs.rules --matcher naive", "pair"),
        ("solve gomoku", ""),
    ] {
        let said = folder.gatta(&format!("{command} --max-memory 20")).error(3);
        assert!(said.contains("--max-memory") && said.contains(culprit), "{command}: {said}");
    }
}

#[test]
fn dead_values_and_caches_give_way() {
    let folder = Folder::of_faults();
    folder.gatta("run string_append.rules --set n=6000 --max-memory 10").output();
    folder.gatta("run string_append.rules --set n=6000 --max-memory 10 --matcher naive").output();
    folder.gatta("run stream_float_memo.rules --set n=500000 --max-memory 10").output();
}

#[cfg(target_os = "linux")]
#[test]
fn the_systems_limit_on_memory_is_no_abort() {
    for flags in ["", "--json"] {
        let script = format!("ulimit -v 1200000; $0 run runaway_facts_abort.rules {flags}");
        let said = crate::support::shell(&Folder::of_faults(), &script).error(3);
        assert!(said.contains("`up`") && said.contains("--max-memory") && said.contains("ulimit"), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn text_that_would_fill_memory_is_refused() {
    let grow = r#"fact s(text: string, n: int) key()  fact copy(n: int, text: string)  init { s("xxxxxxxx", 0) }
        rule grow priority 2 { when s(?t, ?n), ?n < 20 then assert s("{?t}{?t}", ?n + 1) }"#;
    let copies = format!("{grow} rule r {{ when s(?t, 20), ?i in 1..=400 then assert copy(?i, ?t) }}");
    let prints = format!("{grow} rule r {{ when s(?t, 20) then for ?i in 1..=400 {{ print ?t }} }}");
    let appends = r#"fact s(text: string, n: int) key()  init { s("", 0) }
        rule grow { when s(?t, ?n), ?n < 50000 then assert s("{?t}line {?n}", ?n + 1) }"#;
    let folder =
        Folder::with(&[("copies.rules", &copies), ("prints.rules", &prints), ("appends.rules", appends)]);
    for flags in
        ["copies.rules --json", "copies.rules --show-facts", "copies.rules --out copy.csv", "prints.rules"]
    {
        let ran = crate::support::shell(&folder, &format!("ulimit -v 2000000; $0 run {flags}"));
        assert!(ran.error(3).contains("memory"), "{flags}");
    }
    let ran = crate::support::shell(&folder, "echo run | $0 debug appends.rules --max-memory 10 2>&1");
    assert!(ran.stdout.contains("more than 10 MB"), "{ran:?}");
}
