//! `search selective`.

use serde_json::Value;

use crate::support::Folder;

/// Each turn, take a sure 3, or roll a die. The purse is the measure.
const DICE: &str = "
    game dice { players solo  measure purse = first(?n for total(?n)) }
    fact total(n: int) key()
    fact turns(left: int) key()
    init { total(0), turns(4) }
    move roll() { when turns(?left) then assert total(purse() + random(1..=6)), assert turns(?left - 1) }
    move take(?n) { when turns(?left), ?n in [1, 3] then assert total(purse() + ?n), assert turns(?left - 1) }
    rule finish { when turns(0) then draw }
";

fn folder(search: &str) -> Folder {
    Folder::with(&[("dice.rules", DICE), ("p.rules", &format!("policy for any search {search}"))])
}

fn explain(game: &str, search: &str, flags: &str) -> Value {
    folder(search).gatta(&format!("explain {game} p.rules --seed 1 --json {flags}")).json()
}

fn values(explanation: &Value, moves: [&str; 3]) -> [Value; 3] {
    let listed = explanation["moves"].as_array().unwrap();
    moves.map(|name| listed.iter().find(|one| one["move"] == name).unwrap()["value"].clone())
}

const MOVES: [&str; 3] = ["roll()", "take(3)", "take(1)"];

#[test]
fn one_sample_of_a_later_draw_adds_none_of_its_luck() {
    for flags in ["", "--no-compile"] {
        let found = explain("dice.rules", "selective(depth: 4, samples: 6)", flags);
        assert_eq!(values(&found, MOVES), ["14 at depth 4", "13.5 at depth 4", "11.5 at depth 4"]);
        // A position's moves have 8 samples in all, and each line branches into a die's 6 only once.
        assert_eq!(found["search"]["nodes"], 8 + 72 + 234 + 396);
    }
}

#[test]
fn a_move_that_falls_behind_is_searched_no_deeper() {
    // `take(3)` is always 0.5 behind, and the margins are 1.2, 0.6 and 0.4.
    let found = explain("dice.rules", "selective(samples: 6, within: 1.2)", "");
    assert_eq!(values(&found, MOVES), ["10.5 at depth 3", "10 at depth 3", "1 at depth 1"]);
    assert_eq!(found["chosen"], "roll()");
}

#[test]
fn it_ends_with_the_game_or_the_budget() {
    assert_eq!(explain("dice.rules", "selective(samples: 6)", "")["search"]["depth"], 5);
    let found = explain("dice.rules", "selective(samples: 6, nodes: 20)", "");
    assert_eq!([&found["search"]["depth"], &found["search"]["nodes"]], [1, 20]);
    assert_eq!(found["chosen"], "roll()");
}

#[test]
fn an_opponent_takes_its_best_reply() {
    let found = explain("tictactoe", "selective(depth: 2)", "--board OO./.X./..X");
    let moves = ["place(1, 3)", "place(2, 1)", "place(3, 2)"];
    assert_eq!(values(&found, moves), ["0 at depth 2", "-1 at depth 2", "-1 at depth 2"]);
}

#[test]
fn a_wrong_option_is_refused() {
    for (search, message) in [
        ("selective(within: -0.5)", "`within` must be at least 0"),
        ("selective(width: 2)", "not an option of `selective`"),
        ("expectimax(within: 1.0)", "not an option of `expectimax`"),
    ] {
        let error = folder(search).gatta("explain dice.rules p.rules").error(1);
        assert!(error.contains(message), "{error}");
    }
}
