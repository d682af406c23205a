//! `search` in policies. Its plain twin is minimax written with `after`.

use std::collections::HashSet;

use gatta::{Decision, Game, Loader, Player, Position};
use serde_json::Value;

use crate::matchers::generator;
use crate::support::{Folder, gatta};

/// Depth-limited minimax in plain rules, which prints each move's worth. A sooner win counts a little more.
const PLAIN: &str = "
memo fn worth(?me: symbol, ?left: int) -> float {
  if won(?me) { 1 + ?left / 1e9 } else if lost(?me) { -1 - ?left / 1e9 } else if over() { 0 }
  else if odds(_, _) { sum(?p * after(?m, worth(?me, ?left)) for odds(?m, ?p)) }
  else if ?left == 0 { guess(?me) }
  else if turn(?me) { max(after(?m, worth(?me, ?left - 1)) for legal(?m)) }
  else { min(after(?m, worth(?me, ?left - 1)) for legal(?m)) }
}
rule look {
  when me(?me), legal(?m), let ?worth = after(?m, worth(?me, DEPTH - 1))
  then score ?m += ?worth, print \"{?m}: {?worth}\"
}
";

/// A plain policy and a searching one, which should choose alike.
fn twins(loader: Loader, game: &Game, depth: u32, guess: &str) -> [Player; 2] {
    let head = format!("policy for any ties first const DEPTH = {depth} fn guess(?me: symbol) {{ {guess} }}");
    let loader = loader
        .file("plain.rules", format!("{head} {PLAIN}"))
        .file("search.rules", format!("{head} search alphabeta(depth: DEPTH, evaluate: guess)"));
    let start = Position::new(game).unwrap();
    ["plain.rules", "search.rules"]
        .map(|name| Player::new(&loader.policy(name, game).unwrap(), &start).unwrap())
}

/// Visits each position within `depth` moves once, and says how many had a player to move.
fn each_position(
    position: &mut Position,
    depth: u32,
    seen: &mut HashSet<String>,
    visit: &mut impl FnMut(&Position),
) -> usize {
    if position.is_over() || !seen.insert(format!("{:?}", position.facts())) {
        return 0;
    }
    let mut count = usize::from(!position.is_chance_due());
    if count > 0 {
        visit(position);
    }
    for next in position.legal_moves().iter().filter(|_| depth > 0) {
        if position.play(next).is_ok() {
            count += each_position(position, depth - 1, seen, visit);
            position.undo();
        }
    }
    count
}

/// Played by `minimax` on both sides, which keeps a position's value.
fn outcome_after(position: &Position, decision: Decision, minimax: &mut Player) -> Option<gatta::Outcome> {
    let (mut position, mut next, seat) = (position.clone(), decision, position.turn());
    while let Decision::Play(chosen) = next {
        position.play(&chosen).unwrap();
        if position.is_over() {
            break;
        }
        next = minimax.decide(&position).unwrap();
    }
    position.outcome(seat)
}

#[test]
fn alphabeta_keeps_minimaxs_value_in_every_position_of_tictactoe() {
    let game = Loader::new().game("tictactoe").unwrap();
    let mut start = Position::new(&game).unwrap();
    let player = |loader: Loader, name| Player::new(&loader.policy(name, &game).unwrap(), &start).unwrap();
    let mut minimax = player(Loader::new(), "minimax");
    let mut alphabeta = player(Loader::new().set("depth", 9), "alphabeta");
    let [mut plain, mut searching] = twins(Loader::new(), &game, 9, "0");
    let count = each_position(&mut start, 9, &mut HashSet::new(), &mut |position| {
        let [best, found] = [minimax.decide(position), alphabeta.decide(position)].map(Result::unwrap);
        assert_eq!(outcome_after(position, found, &mut minimax), outcome_after(position, best, &mut minimax));
        // The soonest win, the latest loss, and the first of equals.
        assert_eq!(
            searching.decide(position).unwrap(),
            plain.decide(position).unwrap(),
            "{:?}",
            position.moves()
        );
    });
    assert_eq!(count, 5478 - 958);
}

#[test]
fn pruning_and_the_table_change_no_choice() {
    let mut compared = 0;
    let mut compare = |loader: Loader, name: &str, depth, moves, has_chance| {
        let Ok((mut start, game)) = loader.game(name).and_then(|game| Ok((Position::new(&game)?, game)))
        else {
            return;
        };
        let [mut plain, mut searching] = twins(loader, &game, depth, "(position() % 7 - 3) / 4");
        each_position(&mut start, moves, &mut HashSet::new(), &mut |position| {
            // Pruning may skip a line on which the rules fail, but it cannot fail by itself.
            let Ok(expected) = plain.decide(position) else { return drop(plain.take_output()) };
            let printed = plain.take_output();
            let context = format!("{name} at depth {depth}, after {:?}", position.moves());
            let found = searching.decide(position).unwrap_or_else(|error| panic!("{context}: {error}"));
            if has_chance {
                let [expected, found] = [expected, found].map(|decision| worth_in(&printed, &decision));
                assert!((expected - found).abs() < 1e-6, "{context}: {printed:?}");
            } else {
                assert_eq!(found, expected, "{context}");
            }
            compared += 1;
        });
    };
    for depth in 1..=5 {
        compare(Loader::new(), "tictactoe", depth, 2, false);
        compare(Loader::new(), "pebbles", depth, 17, false);
    }
    for seed in 0..150 {
        let game = generator::game_and_policy(seed).0;
        let has_chance = game.contains("chance roll");
        compare(Loader::new().file("toy.rules", game).limits(few_firings()), "toy.rules", 3, 1, has_chance);
    }
    assert!(compared > 700, "{compared}");
}

fn worth_in(printed: &[String], decision: &Decision) -> f64 {
    let Decision::Play(chosen) = decision else { panic!("it resigned") };
    printed.iter().find_map(|line| line.strip_prefix(&format!("{chosen}: "))).unwrap().parse().unwrap()
}

fn few_firings() -> gatta::Limits {
    let mut limits = gatta::Limits::default();
    limits.firings = 200;
    limits
}

/// Keep the total, or roll a die: a one loses it all. Rolling pays while the total is under 20.
const PIG: &str = "
    game pig { players solo  measure points = first(?n for total(?n)) }
    param START: int = 0
    fact total(n: int) key()
    fact rolling()
    init { total(START) }
    move roll() { when points() < 30 then assert rolling() }
    move keep() { then draw }
    chance land(?n) { when rolling(), ?n in 1..=6
      then retract rolling(), if ?n == 1 { assert total(0), lose solo } else { assert total(points() + ?n) } }
";

fn explain(game: &str, search: &str, flags: &str) -> Value {
    let folder = Folder::with(&[("pig.rules", PIG), ("p.rules", &format!("policy for any {search}"))]);
    folder.gatta(&format!("explain {game} p.rules --seed 1 --json {flags}")).json()
}

#[test]
fn one_player_maximises_the_expected_measure() {
    for search in ["search expectimax(depth: 30)", "search mcts(playouts: 20000)"] {
        assert_eq!(explain("pig.rules", search, "--set start=8")["chosen"], "roll()", "{search}");
        assert_eq!(explain("pig.rules", search, "--set start=29")["chosen"], "keep()", "{search}");
    }
    let rolled = &explain("pig.rules", "search expectimax(depth: 1)", "--set start=29")["moves"];
    assert_eq!(rolled[0]["score"], 29);
    let rolled = &explain("pig.rules", "search expectimax(depth: 1)", "--set start=29")["moves"][1];
    assert!((rolled["score"].as_f64().unwrap() - 165.0 / 6.0).abs() < 1e-6, "{rolled}");
}

#[test]
fn explain_shows_values_the_line_and_the_nodes() {
    let found = gatta("explain tictactoe alphabeta:depth=9 --board XX./OO./... --json --seed 1").json();
    let value = |name: &str| {
        found["moves"].as_array().unwrap().iter().find(|one| one["move"] == name).unwrap()["value"].clone()
    };
    assert_eq!(["place(1, 3)", "place(2, 3)", "place(3, 1)"].map(value), ["wins in 1", "0", "loses in 2"]);
    assert_eq!(found["search"]["line"], serde_json::json!(["place(1, 3)"]));
    let text = gatta("explain pebbles alphabeta:depth=20 --set pebbles=8 --seed 1").output();
    assert!(
        text.contains("it expects take(3) take(")
            && text.contains("wins in 4")
            && text.contains(" nodes to depth 4"),
        "{text}"
    );
}

#[test]
fn explain_counts_the_search_for_values_too() {
    // Nothing is pruned at depth 1, so picking a move and valuing them all each visit the nine once.
    let search = &explain("tictactoe", "search alphabeta(depth: 1)", "")["search"];
    assert_eq!([&search["nodes"], &search["total_nodes"]], [9, 18]);
    let rate = 18.0 / search["seconds"].as_f64().unwrap();
    assert!((search["nodes_per_second"].as_f64().unwrap() - rate).abs() <= 1.0, "{search}");
    let search = &explain("tictactoe", "search mcts(playouts: 30)", "")["search"];
    assert_eq!([&search["nodes"], &search["total_nodes"]], [30, 30]);
    let ran = gatta("explain tictactoe alphabeta:depth=1 --seed 1");
    assert!(ran.stdout.contains("in 9 nodes to depth 1; valuing the moves made it 18 in all"), "{ran:?}");
    assert!(ran.stderr.contains("searched 18 nodes in ") && ran.stderr.contains(" a second"), "{ran:?}");
}

#[test]
fn the_rules_come_first_and_the_options_narrow_the_search() {
    let chosen = |search| explain("tictactoe", search, "--board XX./OO./...")["chosen"].clone();
    assert_eq!(chosen("search alphabeta(depth: 2) rule no { then avoid place(1, 3) }"), "place(2, 3)");
    assert_eq!(
        chosen("search alphabeta(depth: 2) rule yes { when ?m <- place(3, 3) then choose ?m }"),
        "place(3, 3)"
    );
    assert_eq!(chosen("search mcts() rule no { then avoid place(1, 3) }"), "place(2, 3)");
    assert_eq!(
        chosen("search alphabeta(order: low, width: 1) fn low(?m) { ?m.row * ?m.col }"),
        "place(3, 3)"
    );
    assert_eq!(
        chosen(
            "search alphabeta(order: low, width: few, depth: 1) fn low(?m) { ?m.row * ?m.col } fn few(?left) { 5 * ?left }"
        ),
        "place(1, 3)"
    );
    assert_eq!(explain("gomoku", "search alphabeta(nodes: 500)", "")["search"]["nodes"], 500);
    assert!(explain("gomoku", "search mcts(time: 20)", "")["chosen"].is_string());
    let mobility = "search alphabeta(depth: 1, evaluate: free) fn free(?me) { -count(legal(_)) + count(played(?me, take(2))) / 2 }";
    assert_eq!(explain("pebbles", mobility, "--set pebbles=9")["chosen"], "take(2)");
}

#[test]
fn searching_players_beat_random_and_repeat_without_hooks() {
    for player in ["alphabeta:depth=9", "mcts:playouts=500"] {
        let report = gatta(&format!("match tictactoe {player} random --games 40 --seed 1 --json")).json();
        assert!(
            report["players"][0]["losses"] == 0 && report["players"][0]["wins"].as_u64() > Some(30),
            "{report}"
        );
    }
    for game in ["gomoku mcts:playouts=30 alphabeta:depth=2 --set size=6", "drop7 mcts:playouts=10"] {
        let play = |flags| gatta(&format!("match {game} --games 2 --seed 1 --json {flags}")).json();
        assert_eq!(play(""), play("--no-hooks"));
    }
    let audit = gatta("audit tictactoe alphabeta:depth=9 --as o --board X../.../... --turn o --json").json();
    assert!(audit["losses"] == 0 && audit["draws"].as_u64() > Some(10), "{audit}");
}

#[test]
fn rollouts_follow_a_named_policy() {
    // After one playout of each move, only perfect rollouts are sure to have found the win.
    for seed in 0..8 {
        let found =
            Folder::with(&[("p.rules", "policy for pebbles search mcts(playouts: 3, rollout: perfect)")])
                .gatta(&format!("explain pebbles p.rules --set pebbles=19 --seed {seed} --json"));
        assert_eq!(found.json()["chosen"], "take(2)");
    }
}

#[test]
fn a_wrong_search_is_refused() {
    for (search, status, message) in [
        ("alphabet(depth: 2)", 1, "did you mean `alphabeta`?"),
        ("alphabeta(dept: 2)", 1, "did you mean `depth`?"),
        ("alphabeta(depth: 0)", 1, "at least 1"),
        ("mcts(depth: 2)", 1, "not an option of `mcts`"),
        ("alphabeta(evaluate: wroth) fn worth(?p) { 0 }", 1, "did you mean `worth`?"),
        ("alphabeta(evaluate: worth) fn worth() { 0 }", 1, "must take a player"),
        ("alphabeta(evaluate: worth) fn worth(?p) { ?p }", 1, "must be a number"),
        ("mcts(rollout: \"p.rules\")", 1, "cannot have a rollout policy"),
        ("alphabeta()", 3, "--max-nodes"),
    ] {
        let folder = Folder::with(&[("p.rules", &format!("policy for any search {search}"))]);
        let error = folder.gatta("explain gomoku p.rules --max-nodes 1000").error(status);
        assert!(error.contains(message), "{error}");
    }
}
