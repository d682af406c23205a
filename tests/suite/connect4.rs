//! A fifth game, which no Rust knows.

use serde_json::{Value, json};

use crate::support::gatta;

const GAME: &str = "examples/connect4.rules";
const POLICY: &str = "examples/connect4_lines.rules";

fn moves(columns: &str) -> String {
    let drops: Vec<_> = columns.chars().map(|column| format!("drop({column})")).collect();
    format!("--moves '{}'", drops.join(" "))
}

fn explain(position: &str) -> Value {
    gatta(&format!("explain {GAME} {POLICY} {position} --seed 1 --json")).json()
}

#[test]
fn perft_gives_the_known_counts() {
    assert_eq!(
        gatta(&format!("perft {GAME} --depth 8 --json")).json()["sequences"],
        json!([1, 7, 49, 343, 2401, 16807, 117649, 823536, 5673234])
    );
}

#[test]
fn four_on_either_diagonal_end_the_game() {
    for columns in ["12234334744", "76654554144"] {
        let next = |columns| gatta(&format!("perft {GAME} {} --depth 1 --json", moves(columns))).json();
        assert_eq!(next(&columns[..10])["sequences"][1], 7);
        assert_eq!(next(columns)["sequences"][1], 0);
    }
}

#[test]
fn the_policy_opens_in_the_centre_wins_and_blocks() {
    assert_eq!(explain("")["chosen"], "drop(4)");
    assert_eq!(explain(&moves("171717"))["chosen"], "drop(1)");
    assert_eq!(explain(&moves("17171"))["chosen"], "drop(1)");
}

#[test]
fn the_policy_does_not_play_under_a_threat() {
    let picture = "......./......./......./......./OOO..../XOX.XX.";
    assert_eq!(explain(&format!("--board {picture} --turn x"))["chosen"], "drop(4)", "it wins there");
    let picture = "......./......./......./......./OOO..../XOX.X..";
    assert_ne!(explain(&format!("--board {picture} --turn x"))["chosen"], "drop(4)");
}

#[test]
fn the_policy_beats_random() {
    let report = gatta(&format!("match {GAME} {POLICY} random --games 100 --seed 1 --json")).json();
    assert!(report["players"][0]["wins"].as_u64().unwrap() >= 97);
}
