//! Games that are played for a payoff, or that several players can win.

use serde_json::json;

use crate::support::{Folder, gatta, root};

/// Winning pays 1, and losing on purpose pays 5.
const BRIBE: &str = "game bribe { players boxer, rival  payoff ?p = if lost(?p) { 5 } else { 1 } }
    move fight() { when turn(?p) then win ?p }
    move dive() { when turn(?p) then lose ?p }";

/// The proposer offers a share of 10, and the other takes it or leaves both with nothing.
const ULTIMATUM: &str = "game ultimatum {
      players proposer, responder
      payoff ?p = if accepted(), offered(?n) { if ?p == proposer { 10 - ?n } else { ?n } } else { 0 }
    }
    fact offered(n: int) key()
    fact accepted()
    move offer(?n) { when turn(proposer), ?n in 1..=9 then assert offered(?n) }
    move refuse() { when turn(responder) then draw }
    move accept() { when turn(responder) then assert accepted(), draw }";

#[test]
fn every_search_maximises_the_payoff() {
    let folder = Folder::with(&[("bribe.rules", BRIBE)]);
    for search in
        ["alphabeta()", "expectimax()", "pvs()", "selective()", "mcts()", "alphabeta(evaluate: payoff)"]
    {
        folder.write("p.rules", format!("policy for any  search {search}"));
        for flag in ["", "--no-compile"] {
            let explained = folder.gatta(&format!("explain bribe.rules p.rules --json {flag}")).json();
            assert_eq!(
                [&explained["chosen"], &explained["moves"][0]["score"]],
                [&json!("dive()"), &json!(5)],
                "{search}"
            );
        }
    }
    assert_eq!(folder.gatta("explain bribe.rules minimax --json").json()["chosen"], "dive()");
}

#[test]
fn solve_has_each_player_play_for_itself() {
    let solved = Folder::with(&[("u.rules", ULTIMATUM)]).gatta("solve u.rules --json").json();
    assert_eq!(solved["line"], json!(["offer(1)", "accept()"]));
    assert_eq!([&solved["expected"], &solved["payoffs"]], [&json!(9.0), &json!([9.0, 1.0])]);
}

#[test]
fn solve_follows_cycles_only_if_the_payoffs_add_up_to_nothing() {
    let game = |payoff: &str| {
        format!(
            "game dice {{ players a, b  payoff ?p = {payoff} }}
            fact rolling()
            move roll() {{ when turn(?p) then assert rolling(), assert turn(?p) }}
            chance land(?n) {{ when rolling(), turn(?p), ?n in 1..=2
              then retract rolling(), if ?n == 1 {{ win ?p }} else {{ assert turn(if ?p == a {{ b }} else {{ a }}) }} }}"
        )
    };
    let folder =
        Folder::with(&[("fair.rules", &game("if won(?p) { 6 } else { -6 }")), ("gift.rules", &game("1"))]);
    assert_eq!(folder.gatta("solve fair.rules --json").json()["payoffs"], json!([2.0, -2.0]));
    assert!(folder.gatta("solve gift.rules").error(1).contains("its positions can repeat"));
}

#[test]
fn a_round_robin_a_sweep_and_a_tuning_go_by_payoff() {
    let policy = "policy for any  param SHARE: 1..=9 = 9
        rule offer { when ?move <- offer(SHARE) then choose ?move }
        rule accept { when ?move <- accept() then choose ?move }";
    let folder = Folder::with(&[("u.rules", ULTIMATUM), ("p.rules", policy)]);
    let table = folder.gatta("match u.rules p.rules p.rules:share=5 p.rules:share=2 --games 2").output();
    let ranked: Vec<&str> = table.lines().skip(3).take(3).filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(ranked, ["p.rules:share=2", "p.rules:share=5", "p.rules"], "{table}");

    let sweep = folder.gatta("match u.rules p.rules p.rules --sweep share=9,1 --games 4 --json").json();
    let difference = &sweep["sweep"][1]["difference"];
    assert_eq!([&difference["of"], &difference["mean"]], [&json!("payoff"), &json!(4.0)]);

    let flags = "--vary SHARE=1..9 --games 2000 --test-games 20 --seed 1 --out tuned.rules --json";
    let tuned = folder.gatta(&format!("tune u.rules p.rules {flags}")).json();
    assert!(tuned["best"]["SHARE"].as_i64().unwrap() <= 2, "{tuned}");
    assert!(folder.gatta("match u.rules p.rules random --sprt 0,50").error(2).contains("payoff"));
}

#[test]
fn a_record_keeps_the_payoffs() {
    let folder = Folder::with(&[("u.rules", ULTIMATUM)]);
    let played =
        folder.gatta("match u.rules random random --games 9 --seed 1 --record r.jsonl --json").json();
    assert_eq!(folder.gatta("merge r.jsonl --json").json(), played);

    let record = "tests/records/version-4.jsonl";
    assert!(std::fs::read_to_string(root().join(record)).unwrap().contains("\"version\":4"));
    assert_eq!(gatta(&format!("merge {record} --json")).json()["players"][0]["payoff"]["mean"], -0.25);
}

#[test]
fn a_payoff_with_no_value_is_an_error_that_says_where() {
    let game =
        "game g { players a  payoff ?p = first(?n for n(?n)) } fact n(n: int) move end() { then draw }";
    let error = Folder::with(&[("g.rules", game)]).gatta("match g.rules random --games 1").error(1);
    assert!(error.contains("the payoff of `a` has no value") && error.contains("g.rules:1:33"), "{error}");
}

#[test]
fn several_players_win_or_lose_together() {
    for (ending, wins) in [
        ("win [a, c]", [1, 0, 1]),
        ("lose [a, c]", [0, 1, 0]),
        ("win []", [0, 0, 0]),
        ("win collect(?p for player(?p), ?p != a)", [0, 1, 1]),
        ("lose untyped()", [0, 0, 1]),
    ] {
        let game =
            format!("game g {{ players a, b, c }} fn untyped() {{ [a, b] }} move end() {{ then {ending} }}");
        let folder = Folder::with(&[("g.rules", &game)]);
        for flag in ["", "--no-compile"] {
            let report = folder
                .gatta(&format!("match g.rules random random random --fixed-seats --games 1 --json {flag}"))
                .json();
            assert_eq!(
                [0, 1, 2].map(|player| report["players"][player]["wins"].clone()),
                wins.map(|wins| json!(wins)),
                "{ending}"
            );
        }
    }
    let folder = Folder::with(&[("g.rules", "game g { players a, b } move end() { then win [a, b] }")]);
    let played =
        folder.gatta("match g.rules random random --games 2 --seed 1 --record r.jsonl --json").json();
    assert_eq!(folder.gatta("merge r.jsonl --json").json(), played);
    folder.write("bad.rules", "game g { players a, b } move end() { then win [a, z] }");
    assert!(folder.gatta("check bad.rules").error(1).contains("bad.rules:1:"));
}
