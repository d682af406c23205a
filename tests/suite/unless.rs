//! Moves that are tested once they are made.

use serde_json::json;

use crate::support::{Folder, MATCHERS, gatta, gatta_fed, root};

const KIWIPETE: &str = "r...k..r/p.ppqpb./bn..pnp./...PN.../.p..P.../..N..Q.p/PPPBBPPP/R...K..R";

#[test]
fn chess_has_the_published_counts() {
    for (board, counts) in [
        (KIWIPETE, &[1, 48, 2_039, 97_862][..]),
        (
            "......../..p...../...p..../KP.....r/.R...p.k/......../....P.P./........",
            &[1, 14, 191, 2_812, 43_238],
        ),
        ("r...k..r/Pppp.ppp/.b...nbN/nP....../BBP.P.../q....N../Pp.P..PP/R..Q.RK.", &[1, 6, 264, 9_467]),
    ] {
        let report =
            gatta(&format!("perft examples/chess.rules --board {board} --depth {} --json", counts.len() - 1));
        assert_eq!(report.json()["sequences"], json!(counts));
    }
}

/// The total may not become even, or reach 7.
const ODD: &str = r#"game odd { players a, b  stuck loses if total(5) }
    fact total(n: int) key()
    fact even()
    init { total(1) }
    move add(?n) {
      when turn(?mover), total(?before), ?n in 1..=4
      then assert total(?before + ?n), print "tried {?n}"
      unless even() or total(7) or not turn(?mover)
    }
    rule parity { when total(?n), ?n % 2 == 0 then derive even() }
    rule late { when total(?n), ?n > 7 then assert total(2) }

    test "derived facts are up to date, and the turn has not passed" {
      expect legal add(2)
      expect not legal add(1)
      expect not print "tried 1"
      expect total(1), not even()
    }
    test "nothing has settled" {
      moves add(4)
      expect legal add(4)
      expect not legal add(2)
    }
    test "a chance move may have one too" {
      moves add(2)
      expect legal add(2)
    }
    chance never() { when total(3) then assert total(0) unless even() }"#;

#[test]
fn unless_sees_the_actions_and_derived_facts_and_nothing_more() {
    let folder = Folder::with(&[("odd.rules", ODD)]);
    for matcher in MATCHERS {
        folder.gatta(&format!("test odd.rules --matcher {matcher}")).output();
    }
    let [compiled, plain] = ["", "--no-compile"]
        .map(|flag| folder.gatta(&format!("perft odd.rules --depth 6 --json {flag}")).json());
    assert_eq!(compiled["sequences"], plain["sequences"]);
}

#[test]
fn a_player_whose_moves_are_all_forbidden_is_stuck() {
    let game = "game g { players a, b  stuck loses if n(1) }
        fact n(n: int) key()
        init { n(0) }
        move set(?n) { when n(?old), ?n in 1..=2 then assert n(?n) unless ?old > 0 }";
    let folder = Folder::with(&[("g.rules", game)]);
    for (moves, value) in [("set(1)", "loss"), ("set(2)", "draw")] {
        assert_eq!(folder.gatta(&format!("solve g.rules --moves '{moves}' --json")).json()["value"], value);
    }
    assert_eq!(folder.gatta("solve g.rules --json").json()["line"], json!(["set(1)"]));
}

#[test]
fn whynot_names_the_unless() {
    let moves = "--moves 'go(2, 5, 4, 5) go(7, 1, 6, 1) go(1, 4, 5, 8)'";
    let said =
        gatta_fed(root(), &format!("debug examples/chess.rules {moves}"), "whynot go(7, 6, 6, 6)\n").output();
    assert!(said.contains("its `unless` holds") && said.contains("unless in_check(?side)"), "{said}");
    assert!(said.contains("?side = black") && !said.contains("has no match"), "{said}");
}

#[test]
fn whynot_of_a_move_rule_names_the_unless_if_it_forbids_every_match() {
    let game = "game g { players a } fact n(n: int) move wait() { then draw }
        move set(?n) { when ?n in 1..=3 then assert n(?n) unless n(_) }";
    let folder = Folder::with(&[("g.rules", game)]);
    let said = gatta_fed(folder.path(), "debug g.rules", "whynot set\n").output();
    assert!(said.contains("its `unless` holds") && said.contains("gives no move that is allowed"), "{said}");
}
