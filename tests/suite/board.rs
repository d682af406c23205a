//! Reading a picture of a board back.

use crate::support::{Folder, Ran, gatta, run};

/// The facts, less the built-in ones, joined by spaces.
fn facts(ran: Ran) -> String {
    let is_own =
        |line: &&str| !["player(", "turn(", "drawn(", "over("].iter().any(|kind| line.starts_with(kind));
    ran.output().lines().filter(is_own).collect::<Vec<_>>().join(" ")
}

fn read(declarations: &str, picture: &str) -> Ran {
    run(&format!("game g {{ players a }} {declarations}"), &format!("--board '{picture}' --show-facts"))
}

#[test]
fn every_way_of_writing_a_picture_gives_the_same_position() {
    let expected = facts(gatta("run tictactoe --moves 'place(1, 1) place(2, 3)' --show-facts"));
    for picture in [
        "X../..O/...",
        "x . . / . . o / . . .",
        "\u{feff}X..\r\n..O\r\n...\r\n\r\n",
        "  1 2 3\n1 X . .\n2 . . O\n3 . . .",
    ] {
        let folder = Folder::with(&[("picture.txt", picture)]);
        assert_eq!(facts(folder.gatta("run tictactoe --board picture.txt --show-facts")), expected);
        assert_eq!(facts(folder.gatta(&format!("run tictactoe --board '{picture}' --show-facts"))), expected);
    }
}

#[test]
fn a_picture_comes_before_settling_and_moves() {
    let counts = gatta("perft tictactoe --board XX./OO./... --turn o --moves 'place(3, 3)' --depth 1 --json");
    assert_eq!(counts.json()["sequences"][1], 4);
    assert!(gatta("run tictactoe --board XXX/OO./... --show-facts").output().contains("won(x)"));
}

#[test]
fn values_are_found_from_their_text() {
    let tiles = "fact tile(row: int, col: int, n: int)  init { tile(1, 1, 5), tile(9, 9, 9) }
        board ?row in [2, 1], ?col in 1..=2 { show \"{?n}\" for tile(?row, ?col, ?n) }";
    assert_eq!(facts(read(tiles, "128 . / . 4")), "tile(1, 2, 4) tile(2, 1, 128) tile(9, 9, 9)");
    let signs = "enum Sign { plus, minus }  fact sign(at: 1..=3, is: Sign, seen: bool = false)
        board ?at in 1..=3 { show if ?is == plus { \"+\" } else { \"-\" } for sign(?at, ?is, _) }";
    assert_eq!(facts(read(signs, "-.+")), "sign(1, minus, false) sign(3, plus, false)");
}

#[test]
fn a_pile_is_counted() {
    let piles = "fact pile(row: int, count: int) key(row)  init { pile(1, 3), pile(2, 4) }
        board ?row in 1..=2, ?n in 1..=4 { show \"o\" times ?count for pile(?row, ?count) }";
    assert_eq!(facts(read(piles, "oo/....")), "pile(1, 2) pile(2, 0)");
}

#[test]
fn lines_that_only_highlight_are_not_read() {
    let marks = "fact mark(at: int)  fact last(at: int)  fact odd(at: int)
        rule odd { when mark(?at), ?at % 2 == 1 then derive odd(?at) }
        board ?at in 1..=2 {
          show \"X\" colour green for mark(?at), last(?at)
          show \"X\" for mark(?at)
          show \"!\" for odd(?at)
        }";
    assert_eq!(facts(read(marks, ".X")), "mark(2)");
    assert!(read(marks, "!.").error(1).contains("cannot read `!`"));
}

#[test]
fn a_wrong_picture_is_refused_with_its_place() {
    for (picture, message) in [
        ("X../...", "has 2 rows, but the board has 3"),
        ("X../..../...", "--board:1:5"),
        ("X../.Q./...", "it reads `.`, `O` and `X`"),
        ("", "has 0 rows"),
        ("absent.txt", "cannot read `absent.txt`"),
    ] {
        let error = gatta(&format!("run tictactoe --board '{picture}'")).error(1);
        assert!(error.contains(message), "{error}");
    }
    let one = "fact at(n: int) key()  board ?n in 1..=2 { show \"@\" for at(?n) }";
    assert!(read(one, "@@").error(1).contains("the same key"));
    assert!(read("", "..").error(2).contains("has no `board`"));
}

#[test]
fn a_wrong_board_is_a_load_error() {
    for (board, message) in [
        ("?n in 1..=2 { show 1 colour gren }", "did you mean `green`?"),
        ("?n in 1..=2 { play at(?n) }", "`at` is not one"),
        ("?n in 1..=2 { pause before stepp }", "did you mean `step`?"),
        ("?n in 1..=2 { caption ?n }", "`?n` is not bound"),
        ("?n in [] { }", "from 1 to 256 values"),
        ("?n in 1..=2 { shw 1 }", "expected"),
    ] {
        let error = read(&format!("fact at(n)  move step() {{ then draw }}  board {board}"), "..").error(1);
        assert!(error.contains(message), "{error}");
    }
}
