//! `gatta play`, as the line dialogue that it is off a terminal.

use std::fs;

use crate::support::{Folder, gatta_fed, root};

/// The lines of the input are written with `;` between them.
#[track_caller]
fn play(arguments: &str, input: &str) -> String {
    gatta_fed(root(), &format!("play {arguments} --seed 1"), &input.replace(';', "\n")).output()
}

#[track_caller]
fn assert_says(output: &str, parts: &[&str]) {
    let mut rest = output;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no `{part}`, in order, in:\n{output}")).1;
    }
}

#[test]
fn a_whole_dialogue() {
    insta::assert_snapshot!(play(
        "tictactoe human expert",
        "help;1 1;b2;hint;heat;a2;place(3, 3);moves;c2;3 2;2 3"
    ));
}

#[test]
fn a_move_may_be_written_in_many_ways() {
    for written in ["8 9", "8,9", "(8, 9)", "i8", "I8", "place(8, 9)", "place(8,9)", "place 8 9", " 8  9 \r"]
    {
        assert_says(&play("gomoku human human", written), &["x (human) plays place(8, 9)."]);
    }
    for written in ["3", "c", "c1", "drop(3)"] {
        assert_says(&play("examples/connect4.rules", written), &["plays drop(3).", "o (random) plays"]);
    }
}

#[test]
fn a_bad_move_gets_a_reason_and_another_try() {
    let output = play("tictactoe human human", "2 2;2 2;b2;9 9;z1;a7;what;2;place(1;cell(1, 1, x);é1;1 1");
    let reasons = ["holds X", "holds X", "9", "the columns are a to c", "no row 7", "`what` is not a move"];
    assert_says(&output, &reasons);
    assert_says(&output, &["`2` is not a move", "o (human) plays place(1, 1)."]);
    assert_eq!(output.matches(" plays ").count(), 2);
    assert_says(&play("pebbles", "4"), &["take"]);
}

#[test]
fn results_are_stated_and_tallied() {
    let output = play("tictactoe human human", "a1;a2;b1;b2;c1;c2;new;resign;new;a1;quit;b1");
    let tally = "Tally after 2 games: x (human) 1, o (human) 1, drawn 0.\n";
    assert_says(&output, &["x (human) wins.", "The game is over", "Game 2.", "resigns", "o (human) wins."]);
    assert!(output.ends_with(tally), "{output}");
}

#[test]
fn policies_play_one_game_and_read_nothing() {
    assert_says(&play("tictactoe expert expert", "new"), &["it is a draw", "Tally after 1 game:"]);
    assert_says(&play("drop7 random", ""), &["Chance plays", "Game over", "Final rounds ", "points "]);
}

#[test]
fn empty_seats_get_a_policy_that_learns_or_else_the_first() {
    assert_says(&play("pebbles", ""), &["first (human) against second (learner)"]);
    assert_says(&play("tictactoe", ""), &["o (averaging)"]);
    let error = gatta_fed(root(), "play drop7 human human", "").error(2);
    assert_says(&error, &["has 1 seat"]);
}

#[test]
fn undo_goes_back_to_the_humans_turn_and_the_same_draws() {
    assert_says(&play("tictactoe", "undo;b2;undo;moves"), &["nothing to undo", "Taken back", "Played: none"]);
    let ending = |input| play("drop7", input).rsplit_once("Played:").unwrap().1.to_owned();
    assert_eq!(ending("1;2;3;moves"), ending("1;5;undo;2;3;4;undo;moves"));
}

#[test]
fn advice_changes_nothing() {
    let ending = |input| play("pebbles", input).rsplit_once("Played:").unwrap().1.to_owned();
    assert_eq!(ending("1;1;1;moves"), ending("hint;1;heat second;1;hint;1;moves"));
    assert_says(&play("examples/connect4.rules", "hint"), &["--adviser"]);
}

#[test]
fn a_game_that_is_taken_back_is_not_learnt_from_or_counted() {
    let folder = Folder::with(&[]);
    let marks_after = |input: &str| {
        let arguments = "play pebbles --set PEBBLES=2 --memory book.facts --seed 1";
        let output = gatta_fed(folder.path(), arguments, input).output();
        let book = fs::read_to_string(folder.path().join("book.facts")).unwrap();
        (book.matches("red_marked(").count(), output.lines().last().unwrap()[..13].to_owned())
    };
    assert_eq!(marks_after("1\nundo\n"), (0, "Tally after 0".to_owned()));
    assert_eq!(marks_after("1\nundo\n1\n"), (1, "Tally after 1".to_owned()));
    assert_eq!(marks_after("1\nnew\n1\n"), (3, "Tally after 2".to_owned()));
}

#[test]
fn in_layout_mode_the_user_moves_for_everyone() {
    let output = play("tictactoe human expert", "turn;layout;turn o;a1;turn;b1;turn nobody;turn o;layout");
    assert_says(&output, &["only in `layout` mode", "no player `nobody`", "O O .", "Play resumes."]);
    assert_says(&output, &["Play resumes.", "o (expert) plays place(1, 3).", "o (expert) wins."]);
    assert_says(&play("tictactoe", "layout;a1;a2;b1;b2;c1;layout"), &["wins", "Tally after 0 games"]);
}

#[test]
fn an_error_in_the_rules_ends_the_session() {
    let rules = "game g { players a }\nmove go(?n) { when ?n in 0..=1 then print 1 / ?n }";
    let folder = Folder::with(&[("g.rules", rules)]);
    let ran = gatta_fed(folder.path(), "play g.rules", "1\n0\n");
    assert_says(&ran.stdout, &["Moves: go(0) go(1)", "plays go(1)."]);
    assert_says(&ran.error(1), &["g.rules:2", "after go(1)"]);
}

#[test]
fn a_key_stands_for_its_command_unless_it_is_a_move() {
    assert_says(&play("tictactoe", "h;2 2;u"), &["Hint: ", "plays place(2, 2)", "Taken back."]);
    assert_says(&play("pebbles --set PEBBLES=8", "h"), &["first (human) plays take(1)."]);
}

#[test]
fn a_field_may_be_several_words_and_half_a_move_is_called_so() {
    let rules = r#"game talk { players a, b }
        move say(?what) { when ?what in ["good day", "été"] then print ?what }
        move hop(?from, ?to) { when ?from in 1..=2, ?to in 3..=4 then print ?to }
        board ?row in 1..=2, ?col in 1..=4 { play hop(?col, _)  play hop(_, ?col) }"#;
    let folder = Folder::with(&[("talk.rules", rules)]);
    let input = "good day\nsay good day\nÉTÉ\na1\na1 c1";
    let output = gatta_fed(folder.path(), "play talk.rules human human", input).output();
    let said = [r#"plays say("good day")"#, r#"plays say("good day")"#, r#"plays say("été")"#];
    assert_says(&output, &said);
    assert_says(&output, &["`a1` only begins a move", "plays hop(1, 3)"]);
}
