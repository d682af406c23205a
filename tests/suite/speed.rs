//! `check --speed` and `--no-compile`.

use crate::support::{Folder, files_in, gatta};

const COUNTING: &str = "
game counting { players a, b }
fact total(n: int) key()
init { total(0) }
move add(?n) { when total(?sum), ?n in 1..=2 then assert total(?sum + ?n) }
rule ten { when total(?sum), ?sum >= 10, turn(?next) then lose ?next }
";

const LEARNER: &str = r#"policy for "game.rules"
fact seen(n: int) lasts forever
search alphabeta(depth: 2)
rule note { when total(?n) then assert seen(?n) }
"#;

#[test]
fn every_example_game_and_policy_is_compiled() {
    let mut checked = 0;
    for file in files_in("examples", "rules") {
        let text = std::fs::read_to_string(&file).unwrap();
        // A learner's facts outlast a decision, so its rules are not compiled.
        let learns = file.ends_with("rps_habits.rules");
        if !learns && (text.contains("\ngame ") || text.contains("\npolicy for")) {
            let report = gatta(&format!("check '{}' --speed --no-hooks --json", file.display())).json();
            assert_eq!((&report["compiled"], &report["slow"]), (&true.into(), &serde_json::json!([])));
            checked += 1;
        }
    }
    assert!(checked >= 17, "{checked}");
}

#[test]
fn a_part_that_is_not_compiled_is_named_with_a_fix() {
    let folder = Folder::with(&[("game.rules", COUNTING), ("learner.rules", LEARNER)]);
    assert_eq!(folder.gatta("check game.rules --speed --json").json()["compiled"], true);
    let report = folder.gatta("check learner.rules --speed --json").json();
    assert_eq!(report["compiled"], false);
    let [slow] = &report["slow"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&slow["file"], &slow["line"]), (&"learner.rules".into(), &4.into()));
    assert!(slow["message"].as_str().unwrap().contains("`seen`, which outlasts a decision"), "{slow}");
    assert!(slow["help"].is_string());
}

#[test]
fn a_game_that_outgrows_compiled_code_is_not_called_compiled() {
    let wide = COUNTING.replace("1..=2", "1..=9000");
    let report = Folder::with(&[("game.rules", &wide)]).gatta("check game.rules --speed --json").json();
    assert_eq!(report["compiled"], false);
    assert!(report["slow"][0]["message"].as_str().unwrap().contains("a trial game"), "{report}");
}

#[test]
fn without_the_flag_check_says_nothing_of_speed() {
    let report = gatta("check examples/nim.rules --json").json();
    assert!(report.get("compiled").is_none() && report.get("slow").is_none());
}

#[test]
fn a_program_and_a_flag_that_stops_compiling_are_named() {
    for (arguments, cause) in [
        ("examples/family.rules", "only games and policies"),
        ("examples/nim.rules --no-compile", "`--no-compile` was given"),
        ("examples/nim.rules --matcher naive", "the naive matcher"),
        ("examples/nim.rules --max-steps 100000", "steps"),
    ] {
        let report = gatta(&format!("check {arguments} --speed --json")).json();
        assert_eq!(report["compiled"], false, "{arguments}");
        assert!(report["slow"][0]["message"].as_str().unwrap().contains(cause), "{report}");
    }
}

#[test]
fn a_lowered_limit_that_stops_compiling_is_said() {
    let command = "match examples/nim.rules random random --games 2 --seed 1";
    assert!(gatta(&format!("{command} --max-steps 100000")).stderr.contains("not compiled"));
    assert!(!gatta(&format!("{command} --max-moves 100 --max-firings 100")).stderr.contains("not compiled"));
}

#[test]
fn no_compile_gives_the_same_match() {
    let command = "match examples/connect4.rules examples/connect4_search.rules:depth=3 mcts:playouts=20 --games 6 --seed 3";
    assert_eq!(gatta(command).output(), gatta(&format!("{command} --no-compile")).output());
}

#[test]
fn an_error_in_a_query_shows_no_variable_of_the_actions() {
    let game = "
        game g { players a }
        fact total(n: int) key()
        init { total(0) }
        query share(?part) { total(?n), let ?part = div(6, ?n) }
        move take(?part) { when share(?part) then let ?later = ?part + 1, assert total(?later) }
    ";
    let folder = Folder::with(&[("game.rules", game)]);
    let error = folder.gatta("perft game.rules --depth 1").error(1);
    assert!(error.contains("zero") && !error.contains("?later ="), "{error}");
    assert_eq!(error, folder.gatta("perft game.rules --depth 1 --no-compile").error(1));
}

#[test]
fn a_policy_that_outgrows_compiled_code_is_not_called_compiled() {
    let deep = r#"policy for "game.rules"
        search alphabeta(depth: 1, evaluate: worth)
        fn down(?n: int) -> int { if ?n == 0 { count(total(_)) } else { max(down(?n - 1), 0) } }
        fn worth(?_me) -> int { down(6000) }
    "#;
    let folder = Folder::with(&[("game.rules", COUNTING), ("deep.rules", deep)]);
    let report = folder.gatta("check deep.rules --speed --json").json();
    assert!(report["slow"][0]["message"].as_str().unwrap().contains("a trial decision"), "{report}");
    assert_eq!(report["slow"][0]["file"], "deep.rules");
}

#[test]
fn compiled_code_meets_the_limits_that_the_register_machine_does() {
    for (rest, limit) in [
        (
            "move go() { when n(?n) then assert n(sum(index(0..?n, -?i) otherwise 0 for ?i in 1..=?n)), draw }",
            "steps",
        ),
        (
            "fn f(?i: int, ?j: int) -> int { if ?i <= 0 { h(?j) } else { 1 + f(?i - 1, ?j) } }
             fn h(?i: int) -> int { if ?i <= 0 { 0 } else { 1 + h(?i - 1) } }
             move go() { when n(?n) then assert n(f(?n, ?n)), draw }",
            "recursion",
        ),
    ] {
        let game = format!("game g {{ players a, b }} fact n(v: int) key() init {{ n(60000) }} {rest}");
        let error =
            Folder::with(&[("game.rules", &game)]).gatta("match game.rules random random --games 1").error(3);
        assert!(error.contains(&format!("--max-{limit}")), "{error}");
    }
}
