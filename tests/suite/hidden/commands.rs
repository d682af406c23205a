//! The commands, on the example games and on mistakes.

use serde_json::{Value, json};

use crate::support::{Folder, gatta, root};

/// A player's mean payoff, and its standard error.
fn payoff(report: &Value, player: usize) -> (f64, f64) {
    let payoff = &report["players"][player]["payoff"];
    (payoff["mean"].as_f64().unwrap(), payoff["se"].as_f64().unwrap())
}

fn example(name: &str) -> String {
    std::fs::read_to_string(root().join("examples").join(name)).unwrap()
}

#[test]
fn kuhns_equilibrium_loses_an_eighteenth_in_the_first_seat() {
    for bluffs in [0, 3] {
        let players =
            format!("examples/kuhn_equilibrium.rules:bluffs={bluffs} examples/kuhn_equilibrium.rules");
        let report = gatta(&format!(
            "match examples/kuhn.rules {players} --fixed-seats --games 200000 --seed 1 --json"
        ));
        let (mean, error) = payoff(&report.json(), 0);
        assert!((mean + 1.0 / 18.0).abs() < 3.0 * error && error < 0.004, "{mean} ± {error}");
    }
}

#[test]
fn tit_for_tat_gets_its_known_points() {
    for (other, points) in [("tit_for_tat", [600.0, 600.0]), ("defector", [199.0, 204.0])] {
        let players = format!("examples/dilemma_tit_for_tat.rules examples/dilemma_{other}.rules");
        let report = gatta(&format!("match examples/dilemma.rules {players} --games 2 --json")).json();
        assert_eq!([payoff(&report, 0).0, payoff(&report, 1).0], points);
    }
}

#[test]
fn no_bundled_policy_beats_random_at_rock_paper_scissors() {
    for policy in ["alphabeta", "mcts:playouts=30", "minimax", "menace"] {
        let flags = "--set ROUNDS=1 --games 600 --seed 1 --json";
        let (mean, error) =
            payoff(&gatta(&format!("match examples/rps.rules {policy} random {flags}")).json(), 0);
        assert!(mean.abs() < 3.0 * error, "{policy}: {mean} ± {error}");
    }
}

#[test]
fn the_learner_exploits_a_habit() {
    let cycle = "policy for any  rule r { when rounds(?n) then choose throw(Hand[?n % 3]) }";
    let folder = Folder::with(&[
        ("rps.rules", &example("rps.rules")),
        ("habits.rules", &example("rps_habits.rules")),
        ("cycle.rules", cycle),
    ]);
    let report = folder.gatta("match rps.rules habits.rules cycle.rules --games 10 --seed 1 --json").json();
    assert!(payoff(&report, 0).0 > 17.0, "{report}");
}

const COIN: &str = "game coin { players caller  payoff ?p = if won(?p) { 1 } else { 0 } }
    fact coin(side: symbol) key() seen by nobody
    init { coin(random([heads, heads, heads, tails])) }
    fn is_heads() -> bool { coin(heads) }
    move call(?side) { when ?side in [heads, tails] then if coin(?side) { win caller } else { lose caller } }";

#[test]
fn each_sample_has_its_own_guess_at_the_right_odds() {
    let policy = "policy for any
        rule r { when legal(?move) then score ?move += count(?i in 1..=2000, after(?move, won(caller), sample: ?i)) }
        rule s { when is_heads() then resign }";
    let folder = Folder::with(&[("coin.rules", COIN), ("p.rules", policy)]);
    let explained = folder.gatta("explain coin.rules p.rules --seed 1 --json").json();
    let [heads, tails] = [0, 1].map(|rank| explained["moves"][rank]["score"].as_f64().unwrap());
    assert!((1440.0..1560.0).contains(&heads) && heads + tails == 2000.0, "{explained}");
    assert_eq!(explained["guesses"][1], json!({"facts": ["coin(tails)"], "probability": 0.25, "samples": 0}));
}

#[test]
fn a_search_calls_a_hidden_coin_no_better_than_its_odds() {
    let sampling = "policy for any  search alphabeta(samples: 8)";
    let folder = Folder::with(&[("coin.rules", COIN), ("sampling.rules", sampling)]);
    for (policy, expected) in [("mcts:playouts=100", 0.75), ("sampling.rules", 0.75), ("alphabeta", 0.625)] {
        let report = folder.gatta(&format!("match coin.rules {policy} --games 600 --seed 1 --json")).json();
        let (mean, error) = payoff(&report, 0);
        assert!((mean - expected).abs() < 3.0 * error, "{policy}: {mean} ± {error}");
    }
}

/// A search that let the guesser see the secret would take hiding to be a sure loss, and settle for less.
#[test]
fn mcts_keeps_a_secret_inside_its_tree() {
    let game = "game shell { players hider, seeker  payoff ?p = if ?p == hider { prize() } else { -prize() } }
        fact pea(cup: 1..=4) key() seen by nobody
        fact paid(n: int) key()
        fn prize() -> int { sum(?n for paid(?n)) }
        move settle() { when turn(hider) then assert paid(1), draw }
        secret move hide(?cup) { when turn(hider), ?cup in 1..=4 then assert pea(?cup) }
        move lift(?cup) { when turn(seeker), ?cup in 1..=4 then assert paid(if pea(?cup) { 0 } else { 4 }), draw }";
    let folder =
        Folder::with(&[("shell.rules", game), ("pvs.rules", "policy for any  search pvs(samples: 4)")]);
    let chosen = |policy: &str| {
        let explained = folder.gatta(&format!("explain shell.rules {policy} --seed 1 --json")).json();
        explained["chosen"].as_str().unwrap().to_owned()
    };
    assert!(chosen("mcts").starts_with("hide"));
    assert_eq!(chosen("alphabeta"), "settle()");
    let [first, second] = [1, 4].map(|cup| {
        folder
            .gatta(&format!("explain shell.rules pvs.rules --moves 'hide({cup})' --seed 1 --json"))
            .untimed_json()
    });
    assert_eq!(first, second);
    assert_eq!(first["moves"][0]["value"], "a mean of -3");
}

#[test]
fn given_facts_that_a_player_cannot_see_are_dealt_again() {
    let folder = Folder::with(&[("kuhn.rules", &example("kuhn.rules"))]);
    let [first, second] = ["jack", "queen"].map(|rank| {
        folder.write(
            "deal.facts",
            format!("card(first, king) card(second, {rank}) checked(first) stake(first, 1) stake(second, 2)"),
        );
        folder.gatta("explain kuhn.rules mcts --facts deal.facts --seed 1 --json").untimed_json()
    });
    assert_eq!(first, second);
    assert_eq!([&first["chosen"], &first["guesses_are_exact"]], [&json!("call()"), &json!(false)]);
    assert_eq!(first["guesses"][0]["facts"], json!(["card(second, jack)", "deck(queen)"]));
    assert_eq!(first["guesses"][1]["probability"], 0.5);
}

#[test]
fn with_no_guess_a_decision_fails() {
    let game = "game lock { players thief }
        fact code(n: int) key() seen by nobody
        fact opened()
        init { code(sum(random(0..=999) * 1000 ** ?_i for ?_i in 0..3)) }
        move listen() { when not opened() then assert opened() }
        move enter(?n) { when opened(), code(?n) then win thief }";
    let folder = Folder::with(&[("lock.rules", game)]);
    let error = folder.gatta("match lock.rules mcts --games 1 --seed 1 --max-nodes 2000").error(3);
    assert!(
        error.contains("no guess agrees with what the player has seen, within the limit of 2000"),
        "{error}"
    );
}

#[test]
fn the_learners_maximise_a_payoff_without_seeing_the_cards() {
    let features = "query hand(?rank: Rank, ?stake: 1..=2, ?other: 1..=2) { me(?me), card(?me, ?rank), stake(?me, ?stake), stake(other(?me), ?other) }
        query cards(?mine: Rank, ?theirs: Rank) { me(?me), card(?me, ?mine), card(other(?me), ?theirs) }";
    let terminals = "fn strength() -> int { sum(index(Rank, ?rank) for card(_, ?rank)) }
        fn is_bold(?move: fact) -> int { if ?move == bet() or ?move == call() { 1 } else { 0 } }
        fn times(?a: int, ?b: int) -> int { ?a * ?b % 1000 }
        fn plus(?a: int, ?b: int) -> int { (?a + ?b) % 1000 }";
    let folder = Folder::with(&[
        ("kuhn.rules", &example("kuhn.rules")),
        (
            "net.rules",
            &format!(
                "policy for \"kuhn.rules\"  network outlook(features: [hand, cards], hidden: 16, samples: 2) {features}"
            ),
        ),
        (
            "gp.rules",
            &format!(
                "policy for \"kuhn.rules\"  evolve appeal(functions: [times, plus], terminals: [strength, is_bold], depth: 3, population: 12) {terminals}"
            ),
        ),
    ]);
    for command in [
        "train kuhn.rules --with net.rules --games 1500",
        "evolve kuhn.rules --with gp.rules --generations 2",
    ] {
        let learnt = folder.gatta(&format!("{command} --seed 1 --out learnt.rules --json")).json();
        // Seeing the other card would earn 0.75 against `random`, and nothing else earns more than 0.46.
        let mean = learnt["unseen"]["mean"].as_f64().unwrap();
        assert!((0.1..0.6).contains(&mean), "{command}: {mean}");
        let [first, second] = ["jack", "king"].map(|rank| {
            let moves = format!("--moves 'deal(first, queen) deal(second, {rank})'");
            folder.gatta(&format!("explain kuhn.rules learnt.rules {moves} --seed 1 --json")).untimed_json()
        });
        assert_eq!(first, second);
        for file in std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()) {
            if file.file_name().unwrap().to_string_lossy().starts_with("learnt") {
                std::fs::remove_file(file).unwrap();
            }
        }
    }
}

#[test]
fn solve_and_audit_refuse_to_look_at_secrets() {
    let error = gatta("solve examples/kuhn.rules").error(1);
    assert!(error.contains("it hides facts or moves"), "{error}");
    let error = gatta("audit examples/kuhn.rules alphabeta --as first").error(1);
    assert!(error.contains("random guesses"), "{error}");
}

#[test]
fn each_mistake_is_a_load_error_with_a_fix() {
    let game = |text: &str| format!("game g {{ players a, b }} move wait() {{ then draw }} {text}");
    for (text, message) in [
        (game("fact card(rank: 1..=3) seen by rank"), "cannot hold a player"),
        (game("enum Suit { clubs } fact card(suit: Suit) seen by suit"), "cannot hold a player"),
        (game("fact card(holder) seen by holdr"), "has no field `holdr`"),
        (game("secret move wait() { then draw }"), "only some of the rules"),
        ("fact card(holder) seen by holder".to_owned(), "only a game's facts"),
        ("game g { players a  payoff ?p = ?p }".to_owned(), "a payoff must be a number"),
        ("game g { players a  payoff ?p = won(?p) }".to_owned(), "a payoff must be a number"),
        (game("rule r { then draw unless over() }"), "only a move has `unless`"),
        (game("fact n(n) move roll() { then assert n(random(1..=6)) unless n(1) }"), "cannot call `random`"),
        (
            "policy for \"coin.rules\"  rule r { when coin(?side) then choose call(?side) }".to_owned(),
            "seen by nobody",
        ),
    ] {
        let error =
            Folder::with(&[("bad.rules", &text), ("coin.rules", COIN)]).gatta("check bad.rules").error(1);
        assert!(
            error.contains(message) && error.contains("help:") && error.contains("bad.rules:1:"),
            "{error}"
        );
    }
}

#[test]
fn the_new_keywords_are_still_names() {
    let game = "game g { players secret, seen, payoff }
        fact payoff(by: symbol, unless: int, nobody: symbol) key(by)
        fact seen(secret: symbol)
        init { payoff(secret, 1, by), seen(unless) }
        move secret() { when payoff(?by, _, _) then print unless, win ?by }";
    let report =
        Folder::with(&[("g.rules", game)]).gatta("match g.rules minimax random random --games 6 --json");
    assert!(report.json()["players"][0].get("payoff").is_none());
}

#[test]
fn a_rare_win_does_not_outweigh_every_evaluation() {
    let game = "game lottery { players a }
        fact ticket(n: int) key() seen by nobody
        fact saved()
        init { ticket(random(1..=100)) }
        move gamble() { then if ticket(1) { win a } }
        move save() { then assert saved() }";
    let policy = "policy for any  search alphabeta(depth: 1, samples: 100, evaluate: worth)
        fn worth(?_me) { if saved() { 0.9 } else { -0.9 } }";
    let folder = Folder::with(&[("g.rules", game), ("p.rules", policy)]);
    let moves = &folder.gatta("explain g.rules p.rules --seed 1 --json").json()["moves"];
    assert_eq!([&moves[0]["value"], &moves[1]["value"]], ["a mean of 0.9", "a mean of -0.881"]);
}

#[test]
fn a_draw_from_a_huge_range_can_be_guessed() {
    let game = "game number { players a }
        fact secret(n: int) key() seen by nobody
        fact asked(is_above: bool)
        init { secret(random(1..=1000000000000)) }
        move ask() { when not asked(_), secret(?n) then assert asked(?n > 500000000000) }
        move stop() { then draw }";
    let explained = Folder::with(&[("g.rules", game)])
        .gatta("explain g.rules mcts --moves 'ask()' --seed 1 --json")
        .json();
    assert!(explained["guesses"].as_array().unwrap().len() > 100, "{explained}");
}
