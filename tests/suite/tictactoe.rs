//! The bundled game and its policies.

use gatta::{Decision, Loader, Options, Outcome, Player, Position};
use serde_json::json;

use crate::support::{Folder, gatta, root};

#[test]
fn perft_gives_the_known_counts() {
    let counts = [1, 9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872];
    assert_eq!(gatta("perft tictactoe --depth 9 --json").json()["sequences"], json!(counts));
    assert_eq!(
        gatta("perft tictactoe --depth 4 --matcher naive --json").json()["sequences"],
        json!(counts[..5])
    );
}

#[test]
fn expert_never_loses_to_random() {
    let report = gatta("match tictactoe expert random --games 1000 --seed 1 --json").json();
    assert_eq!(report["players"][0]["losses"], 0);
    assert!(report["players"][0]["wins"].as_u64().unwrap() > 800);
}

#[test]
fn expert_always_draws_with_minimax() {
    let report = gatta("match tictactoe expert minimax --games 20 --seed 1 --json").json();
    assert_eq!(report["players"][0]["draws"], 20);
}

#[test]
fn expert_never_loses_to_any_line() {
    assert_eq!(lost_lines("expert"), 0);
}

#[test]
fn block_loses_to_some_line() {
    assert!(lost_lines("block") > 0);
}

/// Tries every move of the opponent, from both seats. The policy's own ties are sampled by seed.
fn lost_lines(policy: &str) -> usize {
    let game = Loader::new().game("tictactoe").unwrap();
    let policy = Loader::new().policy(policy, &game).unwrap();
    let mut position = Position::new(&game).unwrap();
    let mut lost = 0;
    for seed in 0..8 {
        let options = Options::default().seed(seed);
        let mut player = Player::with_options(&policy, &position, options).unwrap();
        lost += (0..2).map(|seat| losses(&mut position, &mut player, seat)).sum::<usize>();
    }
    lost
}

fn losses(position: &mut Position, player: &mut Player, seat: usize) -> usize {
    if let Some(outcome) = position.outcome(seat) {
        return usize::from(outcome == Outcome::Loss);
    }
    let moves = if position.turn() == seat {
        let Decision::Play(chosen) = player.decide(position).unwrap() else { return 1 };
        vec![chosen]
    } else {
        position.legal_moves()
    };
    let mut lost = 0;
    for chosen in moves {
        position.play(&chosen).unwrap();
        lost += losses(position, player, seat);
        assert!(position.undo());
    }
    lost
}

#[test]
fn the_seed_decides_a_match_and_the_threads_do_not() {
    let players = |flags| {
        gatta(&format!("match tictactoe block random --games 500 --json {flags}")).json()["players"].take()
    };
    assert_eq!(players("--seed 1 --threads 1"), players("--seed 1 --threads 2"));
    assert_ne!(players("--seed 1"), players("--seed 2"));
}

#[test]
fn a_policy_in_another_folder_plays_like_a_bundled_one() {
    let text = std::fs::read_to_string(root().join("rules/tictactoe/expert.rules")).unwrap();
    let folder = Folder::with(&[("mine.rules", &text)]);
    let play = |policy| folder.gatta(&format!("match tictactoe {policy} random --seed 3 --json")).json();
    let mine = play("mine.rules");
    let bundled = play("expert");
    assert_eq!(mine["players"][0]["name"], "mine.rules");
    assert_eq!(mine["players"][1], bundled["players"][1]);
    assert_eq!(mine["mean_length"], bundled["mean_length"]);
}

#[test]
fn averaging_gives_the_known_scores_on_the_empty_board() {
    for (policy, [corner, side, centre]) in
        [("averaging", [72.0, 62.0, 82.0]), ("averaging:repaired=true", [74.0, 63.0, 83.0])]
    {
        let explained = gatta(&format!("explain tictactoe {policy} --json")).json();
        let score = |(row, col)| {
            let wanted = format!("place({row}, {col})");
            let mut moves = explained["moves"].as_array().unwrap().iter();
            moves.find(|listed| listed["move"] == wanted).unwrap()["score"].as_f64().unwrap()
        };
        assert_eq!([(1, 1), (1, 3), (3, 1), (3, 3)].map(score), [corner; 4]);
        assert_eq!([(1, 2), (2, 1), (2, 3), (3, 2)].map(score), [side; 4]);
        assert_eq!(score((2, 2)), centre);
        assert_eq!(explained["chosen"], "place(2, 2)");
    }
}

#[test]
fn averaging_loses_six_lines_until_it_is_repaired() {
    let audit = |policy, seat| {
        let report = gatta(&format!("audit tictactoe {policy} --as {seat} --json")).json();
        ["wins", "draws", "losses"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!(audit("averaging", "o"), [378, 73, 6]);
    assert_eq!(audit("averaging:repaired=true", "o"), [378, 79, 0]);
    assert_eq!(audit("averaging", "x"), [72, 4, 0]);
    assert_eq!(audit("averaging:repaired=true", "x"), [72, 4, 0]);
}

#[test]
fn averaging_plays_the_last_of_two_wins() {
    let explained = gatta("explain tictactoe averaging --board XX./XOO/.O. --turn x --json").json();
    assert_eq!(explained["chosen"], "place(3, 1)");
}
