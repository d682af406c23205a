//! `search pvs`. With no selective option its plain twin is `alphabeta`, and each option has a test of its own.

use gatta::{Game, Loader, Match};
use serde_json::{Value, json};

use crate::support::{Folder, root};

/// Each move adds 1, 2 or 3 to a trail of digits, and the game never ends.
const TRAIL: &str = "
    game trail { players a, b }
    fact trail(digits: int) key()
    init { trail(0) }
    move add(?n) { when trail(?digits), ?n in 1..=3 then assert trail(10 * ?digits + ?n) }
    fn digits() -> int { sum(?digits for trail(?digits)) }
";

/// Any player may take 1 or 2, and taking 2 keeps the turn. Whoever takes the last wins.
const THREE: &str = "
    game three { players a, b, c }
    fact pile(n: 0..=12) key()
    init { pile(12) }
    move take(?n) { when turn(?p), pile(?left), ?n in 1..=2, ?n <= ?left
      then assert pile(?left - ?n), if ?n == ?left { win ?p } else if ?n == 2 { assert turn(?p) } }
";

fn explain(game: &str, policy: &str, flags: &str) -> Value {
    let policy = format!("policy for any ties first {policy}");
    let folder = Folder::with(&[("trail.rules", TRAIL), ("three.rules", THREE), ("p.rules", &policy)]);
    folder.gatta(&format!("explain {game} p.rules --seed 1 --json {flags}")).json()
}

/// A search of the trail, whose evaluation is its digits. So a value spells out its line.
fn trail(options: &str, functions: &str) -> Value {
    let policy =
        format!("search pvs(evaluate: spelt, {options}) fn spelt(?me: symbol) {{ digits() }} {functions}");
    explain("trail.rules", &policy, "")
}

/// Each move that has a value, with that value.
fn values(explained: &Value) -> Vec<(String, String)> {
    let mut values = Vec::new();
    for listed in explained["moves"].as_array().unwrap() {
        if let Some(value) = listed["value"].as_str() {
            values.push((listed["move"].as_str().unwrap().to_owned(), value.to_owned()));
        }
    }
    values.sort();
    values
}

fn spelt(explained: &Value) -> Vec<String> {
    values(explained).into_iter().map(|(_, value)| value).collect()
}

#[test]
fn with_no_selective_option_it_gives_the_values_of_alphabeta() {
    let connect4 = format!("'{}/examples/connect4.rules'", root().display());
    let cases = [
        ("tictactoe", 4, ""),
        ("tictactoe", 9, "--moves 'place(1, 1) place(2, 2)'"),
        (&connect4, 5, "--moves 'drop(4) drop(4) drop(3)'"),
        ("trail.rules", 5, ""),
    ];
    for (game, depth, flags) in cases {
        let [exact, selective] = ["alphabeta", "pvs"].map(|method| {
            let search = format!("search {method}(depth: {depth}, evaluate: guess)");
            explain(game, &format!("{search} fn guess(?me: symbol) {{ (position() % 101 - 50) / 4 }}"), flags)
        });
        assert!(values(&exact).len() >= 3);
        assert_eq!(values(&selective), values(&exact), "{game} {flags}");
    }
}

#[test]
fn the_others_are_one_side_and_a_player_may_move_twice() {
    for moves in ["", "take(1)", "take(2) take(1) take(1)", "take(2) take(2) take(2) take(1)"] {
        let flags = if moves.is_empty() { String::new() } else { format!("--moves '{moves}'") };
        let [exact, selective] =
            ["alphabeta", "pvs"].map(|method| explain("three.rules", &format!("search {method}()"), &flags));
        let chosen = |explained: &Value| {
            values(explained).into_iter().find(|(listed, _)| explained["chosen"] == **listed).unwrap().1
        };
        assert_eq!(chosen(&selective), chosen(&exact), "after {moves}");
    }
}

#[test]
fn it_tries_only_the_legal_moves_that_are_listed() {
    assert_eq!(spelt(&trail("depth: 3", "")), ["113", "213", "313"]);
    let listed = "fn some() -> [fact] { [add(2), add(7), trail(0), add(3), add(2)] }";
    assert_eq!(spelt(&trail("depth: 3, moves: some", listed)), ["223", "323"]);
    assert_eq!(spelt(&trail("depth: 3, moves: none", "fn none() -> [fact] { [] }")), ["113", "213", "313"]);
    let by_depth = "fn some(?depth: int) -> [fact] { if ?depth == 2 { [add(3)] } else { [] } }";
    assert_eq!(spelt(&trail("depth: 3, moves: some", by_depth)), ["133", "233", "333"]);
}

#[test]
fn order_and_width_keep_the_first_moves() {
    let options = "depth: 2, order: size, width: 2";
    assert_eq!(spelt(&trail(options, "fn size(?move: fact) { ?move.n }")), ["22", "32"]);
}

#[test]
fn an_only_reply_costs_no_depth_and_is_played_past_the_horizon() {
    let forced = "fn must() -> [fact] { if digits() in [2, 31] { [add(3)] } else { [] } }";
    assert_eq!(spelt(&trail("depth: 2, forced: must", forced)), ["11", "233", "32"]);
}

#[test]
fn past_the_horizon_a_side_stands_pat_unless_a_listed_move_is_better() {
    // More digits suit the searcher, so only it goes on.
    let noisy = "fn noisy(?depth: int) -> [fact] { if ?depth > -3 { [add(2)] } else { [] } }";
    assert_eq!(spelt(&trail("depth: 2, quiescence: noisy", noisy)), ["112", "212", "312"]);
    assert_eq!(spelt(&trail("depth: 1, quiescence: noisy", noisy)), ["1", "2", "3"]);
}

#[test]
fn an_extension_lengthens_a_line() {
    let extend = "fn longer(?move: fact, ?depth: int) { if digits() == 0 and ?move.n == 1 { 2 } else { 0 } }";
    let explained = trail("depth: 1, extend: longer", extend);
    assert_eq!(spelt(&explained), ["113", "2", "3"]);
    assert_eq!(explained["search"]["line"], json!(["add(1)", "add(1)", "add(3)"]));
}

#[test]
fn reductions_and_margins_save_nodes() {
    let nodes = |options: &str| {
        let policy = format!(
            "search pvs(depth: 9, evaluate: guess{options}) fn guess(?me: symbol) {{ position() % 100 }}
             fn late(?move: fact, ?depth: int, ?rank: int) {{ ?rank }} fn near(?depth: int) {{ 5 }}"
        );
        explain("trail.rules", &policy, "")["search"]["nodes"].as_u64().unwrap()
    };
    let all = nodes("");
    assert!(nodes(", reduce: late") < all * 3 / 4);
    assert!(nodes(", margin: near") < all * 3 / 4);
}

#[test]
fn past_its_width_it_looks_for_a_move_that_does_not_lose() {
    let policy = "search pvs(depth: 2, width: few) fn few(?depth: int) { if ?depth == 2 { 1 } else { 9 } }";
    assert_eq!(explain("tictactoe", policy, "--board X../.O./X.. --turn o")["chosen"], "place(2, 1)");
}

fn connect4(loader: &Loader) -> Game {
    loader.game(&format!("{}/examples/connect4.rules", root().display())).unwrap()
}

/// A trail whose digits never grow too large.
fn endless_trail() -> String {
    TRAIL.replace("10 * ?digits + ?n", "(10 * ?digits + ?n) % 999983")
}

#[test]
fn the_table_lasts_between_moves_on_any_code() {
    let policy = "policy for any ties first param REUSE: bool = true
        search pvs(depth: 7, evaluate: guess, reuse: REUSE) fn guess(?me: symbol) { position() % 100 }";
    let folder = Folder::with(&[("trail.rules", &endless_trail()), ("p.rules", policy)]);
    folder
        .gatta("match trail.rules p.rules p.rules --games 1 --draw-after 4 --seed 1 --record games.jsonl")
        .output();
    let nodes = |player: &str| {
        let explained = folder
            .gatta(&format!("explain trail.rules {player} --replay games.jsonl --before 3 --json"))
            .json();
        explained["search"]["nodes"].as_u64().unwrap()
    };
    assert_eq!(nodes("p.rules"), nodes("p.rules --no-compile"));
    assert!(nodes("p.rules") < nodes("p.rules:reuse=false"));
}

#[test]
fn nothing_is_kept_from_one_game_to_the_next() {
    for search in ["pvs(nodes: 3000)", "mcts(playouts: 200, reuse: true)"] {
        let loader = Loader::new().file("p.rules", format!("policy for any search {search}"));
        let game = connect4(&loader);
        let policy = loader.policy("p.rules", &game).unwrap();
        let [one, three] = [1, 3].map(|threads| {
            let games = Match::new(&game, vec![policy.clone(), policy.clone()]).games(6).seed(1);
            format!("{:?}", games.threads(threads).play().unwrap())
        });
        assert_eq!(one, three);
    }
}

#[test]
fn mistakes_are_named() {
    let error = |game: &str, policy: &str| {
        let folder =
            Folder::with(&[("trail.rules", TRAIL), ("p.rules", &format!("policy for any {policy}"))]);
        let ran = folder.gatta(&format!("explain {game} p.rules --seed 1"));
        assert_ne!(ran.status, 0, "{policy}");
        ran.stderr
    };
    let cases = [
        ("drop7", "search pvs()", "`pvs` is for games without chance"),
        ("tictactoe", "search alphabeta(moves: f) fn f() { [] }", "not an option of `alphabeta`"),
        ("tictactoe", "search pvs(moves: f) fn f() { [] }", "and be declared `-> [fact]`"),
        ("tictactoe", "search pvs(reduce: f) fn f() { 3 }", "`f` must take a move, may then take the depth"),
        (
            "tictactoe",
            "search pvs(forced: f) fn f() -> [fact] { first([?m] for played(_, ?m)) }",
            "this has no value",
        ),
        ("tictactoe", "search mcts(prior: f) fn f(?move: fact) { -1 }", "`prior` gives -1 to `place(1, 1)`"),
        ("tictactoe", "search mcts(scale: 0.0)", "`scale` must be above 0"),
        (
            "tictactoe",
            "search mcts(evaluate: f, rollout: block) fn f(?me) { 0 }",
            "takes the place of rollouts",
        ),
    ];
    for (game, policy, expected) in cases {
        let found = error(game, policy);
        assert!(found.contains(expected), "{policy}: {found}");
    }
}

#[test]
fn the_root_lists_its_moves_for_each_depth() {
    let listed = "fn some(?depth: int) -> [fact] { collect(add(?n) for ?n in [[], [1], [1, 2]][?depth]) }";
    let explained = trail("depth: 2, moves: some", listed);
    assert_eq!(explained["chosen"], "add(2)");
    assert_eq!(spelt(&explained), ["11", "21"]);
}

#[test]
fn a_review_finds_the_table_as_the_match_left_it() {
    let policy =
        "policy for any search pvs(nodes: 600, evaluate: guess) fn guess(?me: symbol) { position() % 100 }";
    let folder = Folder::with(&[("trail.rules", &endless_trail()), ("p.rules", policy)]);
    folder
        .gatta("match trail.rules p.rules p.rules --games 1 --draw-after 40 --seed 1 --record games.jsonl")
        .output();
    let review = folder.gatta("review games.jsonl --top 40 --json").json();
    let mistakes = review["mistakes"].as_array().unwrap();
    assert!(!mistakes.is_empty());
    assert!(mistakes.iter().all(|mistake| mistake["better"].is_null()), "{review}");
}

#[test]
fn check_says_what_is_not_kept_up_to_date() {
    let not_kept = |result: &str, term: &str| {
        let policy = format!(
            "policy for tictactoe search pvs(evaluate: worth)
             memo fn near(?row: int, ?col: int) {result} {{ count(?step in [-1, 1], cell(?row, ?col + ?step, x)) }}
             fn worth(?me: symbol) {{ sum({term} for ?row in 1..=3, ?col in 1..=3) }}"
        );
        let checked = Folder::with(&[("p.rules", &policy)]).gatta("check p.rules --speed --json").json();
        assert_eq!(checked["compiled"], true);
        checked["not_kept"][0]["message"].as_str().map(str::to_owned)
    };
    assert_eq!(not_kept("-> int", "near(?row, ?col)"), None);
    assert!(not_kept("", "near(?row, ?col)").unwrap().starts_with("this call of `near`"));
    assert!(not_kept("-> int", "near(?row, ?col) / 2").unwrap().starts_with("this sum"));
}

/// Each term reads 20 cells and has a new value nearly every time, so the rows of the graph soon fill their room.
#[test]
fn kept_values_stay_right_when_their_tables_start_afresh() {
    let nodes = |memo: &str| {
        let policy = format!(
            "policy for gomoku ties first search alphabeta(depth: 5, nodes: 30000, evaluate: worth)
             {memo} fn code(?salt: int) -> int {{
               sum((?salt + 5 * ?row + ?col) ** 3 for ?row in 1..=4, ?col in 1..=5, cell(?row, ?col, o))
                 + sum(?salt * 2 ** (5 * ?row + ?col - 6) for ?row in 1..=4, ?col in 1..=5, cell(?row, ?col, x))
             }}
             fn worth(?me: Mark) {{ sum(code(?salt) % 1009 for ?salt in 1..=30) }}"
        );
        let folder = Folder::with(&[("p.rules", &policy)]);
        let explained = folder.gatta("explain gomoku p.rules --set size=5 --seed 1 --json").json();
        (explained["search"]["nodes"].clone(), values(&explained))
    };
    assert_eq!(nodes("memo"), nodes(""));
}
