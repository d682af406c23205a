//! `gatta review`, and the commands that it prints.

use serde_json::Value;

use crate::support::{Folder, gatta_fed};

/// Runs a command that a review printed.
fn reopen(folder: &Folder, command: &Value, flags: &str, input: &str) -> String {
    let arguments = command.as_str().unwrap().strip_prefix("gatta ").unwrap();
    gatta_fed(folder.path(), &format!("{arguments} {flags}"), input).output()
}

/// Each listed move must be valued by its `explain` command as it was by the review.
fn check_commands(folder: &Folder, review: &Value) {
    let mistakes = review["mistakes"].as_array().unwrap();
    assert!(!mistakes.is_empty(), "{review}");
    for mistake in mistakes {
        let explained: Value =
            serde_json::from_str(&reopen(folder, &mistake["explain"], "--json", "")).unwrap();
        assert_eq!(explained["player"], mistake["player"]);
        let chosen = if mistake["better"].is_null() { mistake } else { &mistake["better"] };
        assert_eq!(explained["chosen"], chosen["move"], "{mistake}");
        if !mistake["score"].is_null() {
            let moves = explained["moves"].as_array().unwrap();
            let played = moves.iter().find(|candidate| candidate["move"] == mistake["move"]).unwrap();
            let score = if played["line"].is_null() { &played["score"] } else { &played["line"]["score"] };
            assert_eq!(score.as_f64(), mistake["score"].as_f64(), "{mistake}");
        }
    }
}

/// Plays the first legal move.
const FIRST: &str = "policy for tictactoe  ties first";

#[test]
fn a_search_finds_the_move_that_lost_the_game() {
    let folder = Folder::with(&[("it's first.rules", FIRST)]);
    folder
        .gatta(r#"match tictactoe "it's first.rules" expert --games 2 --seed 1 --record "my $games.jsonl""#)
        .output();
    let review = folder.gatta("review 'my $games.jsonl' alphabeta:depth=9 --game 2 --json").json();
    let worst = &review["mistakes"][0];
    assert_eq!([&worst["player"], &worst["better"]["value"]], ["o", "0"], "{review}");
    assert!(worst["value"].as_str().unwrap().starts_with("loses in"), "{review}");
    check_commands(&folder, &review);
    let question = format!("whynot {}\n", worst["move"].as_str().unwrap());
    let debugged = reopen(&folder, &worst["debug"], "", &question);
    assert!(
        debugged.contains("o (alphabeta:depth=9) is deciding") && debugged.contains("in a loss"),
        "{debugged}"
    );
    #[cfg(unix)]
    crate::support::shell(&folder, &worst["explain"].as_str().unwrap().replacen("gatta", "\"$0\"", 1))
        .output();

    insta::assert_snapshot!(folder.gatta("review 'my $games.jsonl' alphabeta:depth=9 --game 2").output());
    let of_x = folder.gatta("review 'my $games.jsonl' alphabeta:depth=9 --game 2 --as x").output();
    assert!(of_x.contains("the value fell at none"), "{of_x}");
}

#[test]
fn a_search_that_reviews_its_own_game_finds_where_its_value_fell() {
    let folder = Folder::with(&[]);
    folder
        .gatta("match drop7 features:samples=2 --games 2 --seed 3 --draw-after 25 --record games.jsonl")
        .output();
    let review = folder.gatta("review games.jsonl --game 2 --top 1000 --json").json();
    let mut last_fall = f64::MAX;
    for mistake in review["mistakes"].as_array().unwrap() {
        // It has the random streams that it had in the match, so it agrees with every move.
        assert!(mistake["better"].is_null() && mistake["next_best"].is_object(), "{mistake}");
        let fall = mistake["score"].as_f64().unwrap() - mistake["next_turn"]["score"].as_f64().unwrap();
        assert!(mistake["fall"] == fall && 0.0 < fall && fall <= last_fall, "{mistake}");
        last_fall = fall;
    }
    check_commands(&folder, &folder.gatta("review games.jsonl --game 2 --top 2 --json").json());
}

#[test]
fn scores_and_choices_judge_a_psq_file() {
    let folder = Folder::with(&[]);
    folder.gatta("match gomoku random weights --set size=9 --games 1 --seed 1 --record game.psq").output();
    assert!(folder.gatta("review game.psq").error(2).contains("needs a policy that has rules"));
    let review = folder.gatta("review game.psq weights --top 2 --seed 5 --json").json();
    let worst = &review["mistakes"][0];
    assert_eq!(worst["player"], "x");
    assert_eq!(worst["fall"], worst["better"]["score"].as_f64().unwrap() - worst["score"].as_f64().unwrap());
    assert!(worst["next_turn"].is_null());
    check_commands(&folder, &review);

    folder.write("first.rules", FIRST);
    folder.gatta("match tictactoe first.rules expert --games 1 --seed 1 --record games.jsonl").output();
    let review = folder.gatta("review games.jsonl expert --as x --json").json();
    assert_eq!(review["mistakes"][0]["objection"], "`centre` chooses `place(2, 2)`");
    check_commands(&folder, &review);
}

#[test]
fn a_move_that_the_search_left_out_is_valued_alone() {
    let narrow = "policy for tictactoe  search alphabeta(depth: 1, evaluate: worth, order: low, width: 1)
        fn low(?m) { 3 * ?m.row + ?m.col }  fn worth(?me) { sum(?r for cell(?r, _, ?me)) }";
    let folder = Folder::with(&[("first.rules", FIRST), ("narrow.rules", narrow)]);
    folder.gatta("match tictactoe first.rules expert --games 1 --seed 1 --record games.jsonl").output();
    let review = folder.gatta("review games.jsonl narrow.rules --as x --top 1 --json").json();
    assert_eq!(review["mistakes"][0]["fall"], 2.0, "{review}");
    check_commands(&folder, &review);
}

#[test]
fn a_game_that_has_moved_can_be_named() {
    let rules = std::fs::read_to_string(crate::support::root().join("examples/nim.rules")).unwrap();
    let folder = Folder::with(&[("old.rules", &rules)]);
    folder.gatta("match old.rules random random --games 1 --seed 1 --record games.jsonl").output();
    std::fs::rename(folder.path().join("old.rules"), folder.path().join("new.rules")).unwrap();
    assert!(folder.gatta("review games.jsonl mcts").error(1).contains("`--rules GAME`"));
    check_commands(
        &folder,
        &folder.gatta("review games.jsonl mcts:playouts=50 --rules new.rules --top 2 --json").json(),
    );
}

#[test]
fn a_move_that_was_not_made_cannot_be_reopened() {
    let folder = Folder::with(&[("openings.txt", "place(1, 1) place(2, 2)\n")]);
    folder
        .gatta("match tictactoe expert expert --openings openings.txt --seed 1 --record games.jsonl")
        .output();
    for command in ["explain tictactoe expert", "debug"] {
        let run = |number| folder.gatta(&format!("{command} --replay games.jsonl --before {number}"));
        assert!(run(2).error(2).contains("the first that a player chose is move 3"));
        assert!(run(10).error(2).contains("the players made 9 moves"));
        run(9).output();
    }
}
