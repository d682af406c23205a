//! The games and policies that ship with gatta, which must all be compiled whole.

use super::transcript::{Effort, Transcript, compare};
use crate::Loader;

const DEFAULT: Effort = Effort { seed: 1, perft_depth: 3, decisions: 6, random_games: 10, policy_games: 0 };

fn path_of(name: &str) -> String {
    if name.contains(".rules") {
        format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"))
    } else {
        name.into()
    }
}

#[track_caller]
fn check(game: &str, policy: &str, effort: Effort) {
    let loader = Loader::new().use_hooks(false);
    let transcript = compare(&loader, &path_of(game), &path_of(policy), effort).unwrap();
    assert!(!transcript.has_error);
    assert!(Transcript::was_compiled(transcript.game_jobs), "{:?}", transcript.game_jobs);
    assert!(Transcript::was_compiled(transcript.policy_jobs), "{:?}", transcript.policy_jobs);
}

#[test]
fn connect_four() {
    check("connect4.rules", "connect4_search.rules:depth=4", DEFAULT);
    check("connect4.rules", "connect4_lines.rules", Effort { policy_games: 10, ..DEFAULT });
}

#[test]
fn gomoku() {
    check("gomoku", "gomoku_search.rules:depth=1", Effort { perft_depth: 1, decisions: 3, ..DEFAULT });
    check("gomoku", "weights", Effort { perft_depth: 1, ..DEFAULT });
}

#[test]
fn patterns_reads_the_dependency_graph() {
    let small = include_str!("../../../rules/gomoku/game.rules").replace("SIZE: int = 15", "SIZE: int = 6");
    let loader = Loader::new().use_hooks(false).file("small.rules", small);
    let effort = Effort { perft_depth: 1, decisions: 9, random_games: 0, ..DEFAULT };
    let transcript = compare(&loader, "small.rules", "patterns:nodes=12", effort).unwrap();
    assert!(!transcript.has_error);
    assert!(Transcript::was_compiled(transcript.policy_jobs), "{:?}", transcript.policy_jobs);
    assert!(transcript.policy_jobs.with_graph >= 9, "{:?}", transcript.policy_jobs);
}

#[test]
fn drop7() {
    check("drop7", "features", Effort { decisions: 20, ..DEFAULT });
}

#[test]
fn chess() {
    check("chess.rules", "alphabeta:depth=2", Effort { random_games: 3, ..DEFAULT });
}

#[test]
fn games_in_other_styles() {
    let whole_game = Effort { policy_games: 1, random_games: 3, ..DEFAULT };
    check("draughts.rules", "draughts_search.rules:depth=3", whole_game);
    check("tiles.rules", "tiles_search.rules:depth=1", Effort { perft_depth: 2, ..whole_game });
    check("hex.rules", "hex_search.rules:depth=2", Effort { perft_depth: 2, ..whole_game });
    check("boxes.rules", "boxes_search.rules:depth=3", whole_game);
}

#[test]
fn other_games() {
    for game in ["reversi.rules", "breakthrough.rules", "kalah.rules", "nim.rules", "pebbles", "tictactoe"] {
        check(game, "mcts:playouts=5", DEFAULT);
    }
}

#[test]
fn games_that_hide_things() {
    let whole_games = Effort { policy_games: 4, ..DEFAULT };
    check("kuhn.rules", "kuhn_equilibrium.rules", whole_games);
    check("dilemma.rules", "dilemma_pavlov.rules", Effort { policy_games: 1, random_games: 1, ..DEFAULT });
    check("battleship.rules", "battleship_odds.rules:guesses=3", Effort { perft_depth: 2, ..DEFAULT });
    for policy in ["mcts:playouts=20", "alphabeta", "minimax"] {
        check("kuhn.rules", policy, whole_games);
    }
}
