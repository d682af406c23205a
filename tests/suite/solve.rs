//! `gatta solve`, and `menace`.

use serde_json::{Value, json};

use crate::support::{Folder, gatta};

fn solve(arguments: &str) -> Value {
    gatta(&format!("solve {arguments} --json")).json()
}

fn length(solution: &Value) -> usize {
    solution["line"].as_array().unwrap().len()
}

/// The facts after a solution's line has been played.
fn replayed(start: &str, solution: &Value) -> String {
    let line: Vec<&str> =
        solution["line"].as_array().unwrap().iter().map(|one| one.as_str().unwrap()).collect();
    gatta(&format!("run {start} --moves '{}' --show-facts", line.join(" "))).output()
}

#[test]
fn tictactoe_is_drawn_and_a_slip_is_punished_soonest() {
    let whole = solve("tictactoe");
    assert_eq!(
        (&whole["value"], length(&whole), &whole["expanded"]),
        (&json!("draw"), 9, &json!(5478 - 958))
    );
    assert!(replayed("tictactoe", &whole).contains("drawn()"));
    let slip = solve("tictactoe --moves 'place(2, 2) place(1, 2)'");
    assert_eq!((&slip["value"], length(&slip)), (&json!("win"), 5));
    assert_eq!(solve("tictactoe --board XXX/OO./... --turn o")["value"], "loss");
}

#[test]
fn pebbles_is_lost_exactly_on_piles_of_4k_plus_1() {
    for pile in (1..=30).chain([1001, 1002]) {
        let solution = solve(&format!("pebbles --set pebbles={pile}"));
        assert_eq!(solution["value"], if pile % 4 == 1 { "loss" } else { "win" }, "{pile}");
    }
}

#[test]
fn a_near_win_in_a_huge_game_is_found_and_the_rest_refused() {
    let four =
        "'place(8, 5) place(1, 1) place(8, 6) place(1, 3) place(8, 7) place(1, 5) place(8, 8) place(1, 7)'";
    assert_eq!(solve(&format!("gomoku --moves {four}"))["line"], json!(["place(8, 4)"]));
    assert!(gatta("solve gomoku --max-nodes 5000").error(3).contains("--max-nodes"));
    assert!(gatta("solve drop7").error(1).contains("call `random`"));
}

#[test]
fn the_hardest_eight_puzzles_take_31_moves() {
    for (picture, strategy) in
        [("647/850/321", "breadth-first"), ("647/850/321", "a-star"), ("867/254/301", "a-star")]
    {
        let start = format!("examples/eight_puzzle.rules --board {picture}");
        let solution = solve(&format!("{start} --strategy {strategy}"));
        assert_eq!(length(&solution), 31, "{picture} {strategy}");
        assert!(replayed(&start, &solution).contains("won(solo)"));
    }
}

#[test]
fn the_strategies_differ_as_the_textbook_says() {
    let report = solve("examples/eight_puzzle.rules --board 413/720/586 --strategy all");
    let column = |key| {
        report["strategies"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one[key].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    let [breadth, backtracking, deepening, _, a_star] = column("length").try_into().unwrap();
    let expanded = column("expanded");
    assert!(breadth == deepening && breadth == a_star && backtracking > breadth, "{report}");
    assert!(expanded[4] < expanded[0] && expanded[0] < expanded[2], "{report}");
    let weaker =
        solve("examples/eight_puzzle.rules --board 413/720/586 --strategy a-star --estimate misplaced");
    assert!(weaker["expanded"].as_u64().unwrap() > expanded[4] && length(&weaker) as u64 == breadth);
}

#[test]
fn the_jugs_are_solved_or_shown_to_have_no_solution() {
    let values = |report: &Value| {
        report["strategies"].as_array().unwrap().iter().map(|one| one["value"].clone()).collect::<Value>()
    };
    let report = solve("examples/water_jugs.rules --strategy all");
    assert_eq!((length(&report), values(&report)), (6, json!(["win", "win", "win", null, "win"])));
    let report = solve("examples/water_jugs.rules --set large=6 --set small=4 --set goal=3 --strategy all");
    assert_eq!(
        (&report["value"], values(&report)),
        (&json!("loss"), json!(["loss", "loss", "loss", null, "loss"]))
    );
    assert!(
        gatta("solve examples/water_jugs.rules --strategy astar").error(2).contains("did you mean `a-star`?")
    );
    assert!(gatta("solve tictactoe --strategy a-star").error(2).contains("are for a puzzle"));
}

fn solve_text(rules: &str) -> Value {
    Folder::with(&[("g.rules", rules)]).gatta("solve g.rules --json").json()
}

#[test]
fn endless_play_is_a_draw_and_chance_gives_an_expectation() {
    let stalling =
        "game g { players a, b }  move wait() { then }  move give_up() { when turn(?p) then lose ?p }";
    assert_eq!(solve_text(stalling)["value"], "draw");
    // The first to throw a six wins: 6/11 against 5/11.
    let sixes = "game g { players a, b }  fact thrown(by: symbol)
        move throw() { when turn(?p) then assert thrown(?p) }
        chance land(?n) { when ?t <- thrown(?p), ?n in 1..=6 then retract ?t, if ?n == 6 { win ?p } }";
    assert!((solve_text(sixes)["expected"].as_f64().unwrap() - 1.0 / 11.0).abs() < 1e-8);
    let picks = "game g { players a  measure haul = sum(?n for took(?n)) }  fact took(n: int)
        move take(?n) { when ?n in [3, 5, 6], not took(?n), haul() + ?n <= 10 then assert took(?n) }";
    assert_eq!(solve_text(picks)["expected"], 9.0);
}

const GAMBLE: &str = "game g { players solo }  fact at(n: int) key()  init { at(0) }
    move wait() { when at(0) then assert at(0) }
    move doom() { when at(0) then assert at(1) }
    move flip() { when at(0) then assert at(2) }
    move die() { when at(1) then lose solo }
    chance heads() { when at(2) then win solo }
    chance tails() { when at(2) then assert at(1) }";

#[test]
fn a_cycle_keeps_no_value_that_no_ending_pays() {
    assert_eq!(solve_text(GAMBLE)["expected"], 0.0);
    let favoured = solve_text(&format!("{GAMBLE}  chance edge() {{ when at(2) then win solo }}"));
    assert!((favoured["expected"].as_f64().unwrap() - 1.0 / 3.0).abs() < 1e-8, "{favoured}");
    assert_eq!(favoured["line"][0], "flip()");
}

#[test]
fn how_soon_a_gamble_ends_does_not_outweigh_an_evaluation() {
    let policy =
        "policy for \"g.rules\"  search expectimax(depth: 2, evaluate: worth)  fn worth(?_me) { 0.1 }";
    let folder = Folder::with(&[("g.rules", GAMBLE), ("p.rules", policy)]);
    let explained = folder.gatta("explain g.rules p.rules --json").json();
    assert_eq!(explained["chosen"], "wait()");
    assert_eq!(
        (&explained["moves"][1]["move"], &explained["moves"][1]["score"]),
        (&"flip()".into(), &0.into())
    );
}

#[test]
fn menace_learns() {
    let report =
        gatta("match pebbles random menace --set pebbles=9 --fixed-seats --games 1500 --seed 1 --json")
            .json();
    let curve = report["players"][1]["curve"].as_array().unwrap();
    let losing_rate = |stretches: &[Value]| {
        let total = |key| stretches.iter().map(|stretch| stretch[key].as_f64().unwrap()).sum::<f64>();
        total("losses") / (total("losses") + total("wins"))
    };
    assert!(losing_rate(&curve[..4]) > 0.25 && losing_rate(&curve[curve.len() - 1..]) < 0.15, "{report}");
}
