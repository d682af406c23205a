//! Chance, measures, and what a policy can see and remember.

use serde_json::json;

use crate::support::{Folder, Ran};

const BET: &str = "
    game bet { players solo  measure prize = first(?n for paid(?n)) otherwise 0 }
    fact rolling()
    fact paid(n: int)
    move keep() { when not paid(_) then assert paid(2) }
    move roll() { when not paid(_) then assert rolling() }
    chance land(?n) weight ?n { when rolling(), ?n in [1, 3] then retract rolling(), assert paid(?n) }
";

const WALK: &str = "
    game walk { players solo }
    fact at(n: int) key()
    init { at(0) }
    move step(?to) { when at(?n), let ?to = ?n + 1 then assert at(?to) }
    rule arrive { when at(2), turn(?p) then win ?p }
";

fn play(game: &str, rules: &str, games: u64) -> Ran {
    let policy = format!("policy for \"game.rules\"\n{rules}");
    Folder::with(&[("game.rules", game), ("policy.rules", &policy)])
        .gatta(&format!("match game.rules policy.rules --games {games} --seed 1 --json"))
}

/// The lines that the policy prints, joined by spaces.
fn printed(game: &str, rules: &str, games: u64) -> String {
    let said = play(game, rules, games).error(0);
    said.lines().filter(|line| !line.starts_with("warning: the games of")).collect::<Vec<_>>().join(" ")
}

#[test]
fn chance_follows_its_weights_and_measures_report_it() {
    let report = play(BET, "rule go { when ?m <- roll() then choose ?m }", 4000).json();
    let figure = |name| report["measures"]["prize"][name].as_f64().unwrap();
    // The prize is 1 a quarter of the time and 3 otherwise: mean 2.5, variance 0.75.
    let error = (0.75_f64 / 4000.0).sqrt();
    assert!((figure("mean") - 2.5).abs() < 4.0 * error, "{report}");
    assert!((figure("se") / error - 1.0).abs() < 0.1, "{report}");
    assert_eq!(report["mean_length"], 1.0);
}

#[test]
fn perft_counts_the_moves_of_chance() {
    let ran = Folder::with(&[("bet.rules", BET)]).gatta("perft bet.rules --depth 3 --json");
    assert_eq!(ran.json()["sequences"], json!([1, 2, 2, 0]));
}

#[test]
fn after_nests_sees_the_odds_and_changes_nothing() {
    let rules = "rule look { when ?m <- roll() then
        print after(?m, sum(?odds * after(?next, prize()) for odds(?next, ?odds)))
        print after(keep(), prize())
        print prize() }";
    assert_eq!(printed(BET, rules, 1), "2.5 2 0");
}

#[test]
fn facts_last_for_a_decision_a_game_or_for_ever() {
    for (lifetime, counts) in [("", "1 1 1 1"), ("lasts game", "1 2 1 2"), ("lasts forever", "1 2 3 4")] {
        let rules = format!(
            "fact seen(n: int) key() {lifetime}
             init {{ seen(0) }}
             rule tally {{ when legal(?m), seen(?n) then assert seen(?n + 1), print ?n + 1, choose ?m }}"
        );
        assert_eq!(printed(WALK, &rules, 2), counts, "{lifetime}");
    }
}

#[test]
fn played_is_the_latest_move_of_this_game() {
    let rules = "rule tell { then print collect(?m for played(solo, ?m)) }";
    assert_eq!(printed(WALK, rules, 2), "[] [step(1)] [step(2)] [] [step(1)] [step(2)]");
}

#[test]
fn deciding_does_nothing_once_the_game_is_over() {
    let rules = "rule late { when over() then
        score step(9) += 1, avoid step(9), choose step(9), resign, print ran }";
    let ran = play(WALK, rules, 1);
    assert_eq!(ran.stderr, "ran\n");
    assert_eq!(ran.json()["players"][0]["wins"], 1);
}

#[test]
fn resigning_loses() {
    assert_eq!(play(WALK, "rule quit { then resign }", 3).json()["players"][0]["losses"], 3);
}

#[test]
fn choosing_an_illegal_move_is_an_error() {
    assert!(play(WALK, "rule leap { then choose step(1 + 8) }", 1).error(1).contains("step(9)"));
}

#[test]
fn resigning_ends_the_last_run_too() {
    let rules = "fact n(n: int) key()  init { n(0) }
        rule quit { when n(?n) then assert n(?n + 1), print ?n, resign }";
    assert_eq!(printed(WALK, rules, 1), "0 0");
}

#[test]
fn an_error_in_the_last_run_says_that_the_game_is_over() {
    let error = play(WALK, "rule any { then choose first(?m for legal(?m)) }", 1).error(1);
    assert!(error.contains("`not over()`"), "{error}");
}

#[test]
fn a_score_cannot_overflow() {
    let rules = "rule much { when legal(?m), ?i in 1..=2 then score ?m += 1e308 }";
    assert!(play(WALK, rules, 1).error(1).contains("too large"));
}

#[test]
fn a_move_of_weight_zero_is_not_a_move() {
    let folder = Folder::with(&[("bet.rules", &BET.replace("[1, 3]", "[0, 1, 3]"))]);
    assert_eq!(folder.gatta("perft bet.rules --depth 2 --json").json()["sequences"], json!([1, 2, 2]));
}
