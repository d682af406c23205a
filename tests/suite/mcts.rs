//! The options that guide `search mcts`, and the reuse of its tree.

use gatta::{Loader, Match};
use serde_json::Value;

use crate::support::{Folder, root};

fn explain(policy: &str, flags: &str) -> Value {
    let folder = Folder::with(&[("p.rules", &format!("policy for tictactoe {policy}"))]);
    folder.gatta(&format!("explain tictactoe p.rules --seed 1 --json {flags}")).json()
}

fn value_of<'a>(explained: &'a Value, name: &str) -> Option<&'a str> {
    explained["moves"].as_array().unwrap().iter().find(|listed| listed["move"] == name)?["value"].as_str()
}

#[test]
fn an_evaluation_becomes_a_chance_of_winning() {
    let policy = "search mcts(playouts: 9, evaluate: corner, scale: 2.0)
        fn corner(?me: symbol) { if cell(3, 3, ?me) { 2 } else { 0 } }";
    let explained = explain(policy, "");
    assert_eq!(explained["chosen"], "place(3, 3)");
    // The logistic function of 1.
    assert_eq!(value_of(&explained, "place(3, 3)"), Some("a mean of 0.731 in 1 playouts"));
    assert_eq!(value_of(&explained, "place(1, 1)"), Some("a mean of 0.500 in 1 playouts"));
}

#[test]
fn with_equal_values_the_visits_follow_the_prior() {
    let policy = "search mcts(playouts: 40, evaluate: level, prior: liking) fn level(?me: symbol) { 0 }
        fn liking(?move: fact) { if ?move == place(1, 2) { 3 } else if ?move == place(2, 1) { 1 } else { 0 } }";
    let explained = explain(policy, "");
    assert!(value_of(&explained, "place(1, 2)").unwrap().ends_with(" 30 playouts"), "{explained}");
    assert!(value_of(&explained, "place(2, 1)").unwrap().ends_with(" 10 playouts"), "{explained}");
    assert_eq!(value_of(&explained, "place(2, 2)"), None);
}

#[test]
fn the_register_machine_guides_it_alike() {
    let functions = "fn liking(?move: fact) { ?move.row + count(legal(_)) + count(played(_, place(2, 2))) }
        fn guess(?me: symbol) { position() % 5 - 2 + count(me(?me)) }";
    for options in ["evaluate: guess, prior: liking", "prior: liking, rollout: block"] {
        let policy = format!("search mcts(playouts: 60, {options}) {functions}");
        assert_eq!(explain(&policy, "")["moves"], explain(&policy, "--no-compile")["moves"]);
    }
}

#[test]
fn a_reused_tree_changes_the_play_alike_on_any_code() {
    let play = |reuses: bool, compiles: bool| {
        let policy = format!("policy for any search mcts(playouts: 150, reuse: {reuses})");
        let loader = Loader::new().compile(compiles).file("p.rules", policy);
        let game = loader.game(&format!("{}/examples/connect4.rules", root().display())).unwrap();
        let policy = loader.policy("p.rules", &game).unwrap();
        format!("{:?}", Match::new(&game, vec![policy.clone(), policy]).games(2).seed(1).play().unwrap())
    };
    assert_eq!(play(true, true), play(true, false));
    assert_ne!(play(true, true), play(false, true));
}
