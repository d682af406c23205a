use super::openings::opening_moves;
use super::psq::{EndCode, read_psq, write_psq};
use crate::Loader;
use crate::source::Source;

fn opening(line: &str, size: usize) -> Option<String> {
    let game = Loader::new().set("SIZE", size).game("gomoku").unwrap();
    opening_moves(line, &game)
        .map(|moves| moves.unwrap_or_else(|error| error.diagnostics()[0].message().to_owned()))
}

#[test]
fn both_notations_give_the_same_opening() {
    for line in ["0,0, 1,-1, 3,2", " 0 ,0,1,-1,+3,2,\r", "h8i7k10", "H8 I7 K10"] {
        assert_eq!(opening(line, 15).unwrap(), "place(8, 8) place(7, 9) place(10, 11)", "{line}");
    }
    assert_eq!(opening("0,0, -10,9", 20).unwrap(), "place(11, 11) place(20, 1)");
}

#[test]
fn a_bad_opening_names_its_stone() {
    assert_eq!(opening("0,0, 8,0", 15).unwrap(), "stone 2 of this opening, `8,0`, is off the 15x15 board");
    assert_eq!(opening("a0", 15).unwrap(), "stone 1 of this opening, `a0`, is off the 15x15 board");
    assert_eq!(opening("h8h8", 15).unwrap(), "stone 2 of this opening, `h8`, is on a cell that is taken");
    assert!(opening("0,0, 1", 15).unwrap().contains("odd count"));
}

#[test]
fn other_notations_and_games_are_left_alone() {
    assert!(["place(1, 2)", "", "h8é"].iter().all(|line| opening(line, 15).is_none()));
    assert!(opening_moves("0,0", &Loader::new().game("tictactoe").unwrap()).is_none());
}

#[test]
fn a_record_is_read_as_it_was_written() {
    let moves = "place(8, 8) place(7, 20)";
    let names = ["one", "two"];
    let text = write_psq(20, moves, &names, EndCode::Normal);
    assert_eq!(text, "Piskvorky 20x20, 11:11, 0\n8,8,0\n20,7,0\none\ntwo\n-1\n");
    let read = |text: &str| {
        let psq = read_psq(&Source::new("game.psq", text)).unwrap();
        (psq.size, psq.moves, psq.names)
    };
    assert_eq!(read(&(text + "1,Freestyle15_1")), (20, moves.to_owned(), names.map(str::to_owned).to_vec()));
    assert_eq!(read("Piskvorky 15x15, 0:0, 1\r\n2,1\r\n0\r\n"), (15, "place(1, 2)".to_owned(), Vec::new()));
}

#[test]
fn a_bad_record_names_its_line() {
    let header = "Piskvorky 15x15, 11:11, 0";
    for (text, line, expected) in [
        (String::new(), 1, "begins like"),
        ("Piskvorky 15x20, 11:11, 0".to_owned(), 1, "is square"),
        (format!("{header}\n1,1,0\n0,3,0"), 3, "off the board"),
        (format!("{header}\n1,1,0\n\n1,1,0"), 4, "taken"),
    ] {
        let error = read_psq(&Source::new("game.psq", text)).unwrap_err();
        let found = &error.diagnostics()[0];
        assert!(found.message().contains(expected) && found.location().unwrap().line() == line, "{error}");
    }
}
