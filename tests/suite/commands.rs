//! Each command's JSON and exit statuses.

use serde_json::{Value, json};

use crate::support::{Folder, gatta, run};

const COUNT: &str = "
    param TOP: int = 2
    fact n(n: int) key()
    init { n(0) }
    rule up { when n(?n), ?n < TOP then print ?n, assert n(?n + 1) }
";

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn run_says_why_it_stopped() {
    let quiet = json!({ "stop": "quiet", "firings": 2, "output": ["0", "1"], "facts": ["n(2)"] });
    assert_eq!(run(COUNT, "--json").json(), quiet);
    assert_eq!(run("rule end { then halt }", "--json").json()["stop"], "halt");

    let ran = run(COUNT, "--json --max-firings 1");
    let limit = json!({ "stop": "limit", "firings": 1, "output": ["0"], "facts": ["n(1)"] });
    assert_eq!((ran.status, serde_json::from_str::<Value>(&ran.stdout).unwrap()), (3, limit));
}

#[test]
fn run_takes_parameters_and_traces_to_standard_error() {
    let ran = run(COUNT, "--set top=1 --trace --show-facts");
    assert!(ran.stderr.contains("~ n(0) -> n(1)"), "{}", ran.stderr);
    assert_eq!(ran.output(), "0\nn(1)\n");
}

#[test]
fn check_gives_the_place_of_each_error() {
    let folder = Folder::with(&[("good.rules", COUNT), ("bad.rules", "\nfact age(years: itn)")]);
    assert_eq!(folder.gatta("check good.rules --json").json(), json!({ "errors": [], "warnings": [] }));

    let ran = folder.gatta("check good.rules bad.rules --json");
    assert_eq!(ran.status, 1);
    let error = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["errors"][0];
    assert_eq!(keys(error), ["message", "file", "line", "column", "help"]);
    assert_eq!(json!([error["file"], error["line"], error["column"]]), json!(["bad.rules", 2, 17]));
}

#[test]
fn list_shows_games_and_policies() {
    let list = gatta("list --json").json();
    assert_eq!(keys(&list), ["games", "policies"]);
    let game = list["games"].as_array().unwrap().iter().find(|game| game["name"] == "tictactoe").unwrap();
    assert_eq!(keys(game), ["name", "doc", "parameters", "players", "policies"]);
    assert_eq!(game["players"], json!(["x", "o"]));
    assert_eq!(keys(&game["policies"][0]), ["name", "doc", "parameters"]);
    assert!(gatta("list").output().contains("minimax"));
}

#[test]
fn match_rotates_seats_unless_they_are_fixed() {
    let won = "--moves 'place(1, 1) place(2, 1) place(1, 2) place(2, 2)'";
    let play =
        |flags| gatta(&format!("match tictactoe expert minimax --games 4 --json {won} {flags}")).json();
    let fixed = play("--fixed-seats");
    assert_eq!(
        keys(&fixed),
        ["games", "seed", "mean_length", "players", "seats", "measures", "distinct_games"]
    );
    let results = ["name", "wins", "losses", "draws"].map(|key| &fixed["players"][0][key]);
    assert_eq!(json!(results), json!(["expert", 4, 0, 0]));
    assert_eq!(play("")["players"][0]["wins"], 2);
}

#[test]
fn perft_starts_from_the_given_position() {
    let counts = gatta("perft tictactoe --depth 2 --moves 'place(2, 2)' --json").json();
    assert_eq!(counts, json!({ "sequences": [1, 8, 56] }));
}

#[test]
fn perft_divides_its_count_among_the_first_moves() {
    for flags in ["", "--no-compile"] {
        let command = format!("perft tictactoe --json {flags}");
        let divided = gatta(&format!("{command} --depth 6 --divide")).json();
        assert_eq!(keys(&divided), ["sequences", "moves"]);
        assert_eq!(divided["sequences"], json!([1, 9, 72, 504, 3024, 15120, 54720]));
        let moves = divided["moves"].as_array().unwrap();
        assert_eq!(moves.len(), 9);
        for entry in moves {
            let first = entry["move"].as_str().unwrap();
            let below = gatta(&format!("{command} --depth 5 --moves '{first}'")).json();
            assert_eq!(entry["count"], below["sequences"][5], "{first}");
        }
    }
    let text = gatta("perft tictactoe --depth 2 --divide").output();
    assert!(text.contains("\n\nmove         sequences\nplace(1, 1)          8\n"), "{text}");
}

#[test]
fn perft_divides_shallow_counts_and_chance_moves() {
    let divide = |arguments: &str| gatta(&format!("perft {arguments} --divide --json")).json();
    assert_eq!(divide("tictactoe --depth 0"), json!({ "sequences": [1], "moves": [] }));
    assert_eq!(divide("tictactoe --depth 1")["moves"][0], json!({ "move": "place(1, 1)", "count": 1 }));
    let whole = gatta("perft drop7 --depth 3 --seed 1 --json").json();
    assert_eq!(divide("drop7 --depth 3 --seed 1")["sequences"], whole["sequences"]);
}

#[test]
fn the_exit_status_tells_the_sort_of_failure() {
    for (status, arguments) in [
        (1, "run absent.rules"),
        (1, "check absent.rules"),
        (1, "match tictactoe absent.rules random"),
        (1, "perft absent.rules --depth 1"),
        (2, "run"),
        (2, "run examples/family.rules --strategy best"),
        (2, "run rules/tictactoe/expert.rules"),
        (2, "check"),
        (2, "list extra"),
        (2, "match tictactoe random"),
        (2, "match tictactoe random random --games 0"),
        (2, "perft tictactoe"),
        (3, "run examples/family.rules --max-firings 1"),
        (3, "match tictactoe random random --max-moves 2"),
        (3, "perft tictactoe --depth 3 --max-moves 2"),
    ] {
        let ran = gatta(arguments);
        assert_eq!(ran.status, status, "{arguments}: {}", ran.stderr);
        assert!(ran.stderr.contains("error"), "{arguments}: {}", ran.stderr);
    }
}

#[test]
fn a_limit_in_init_or_in_settling_keeps_the_output() {
    let in_init = "init { print 1 }  init { print len(collect(?n for ?n in 1..=99)) }";
    let in_settling = format!("game g {{ players solo }}  init {{ print 1 }} {COUNT}");
    for (rules, flags, lines) in
        [(in_init, "--max-steps 9", json!(["1"])), (&in_settling, "--max-firings 1", json!(["1", "0"]))]
    {
        let ran = run(rules, &format!("--json {flags}"));
        let result: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!((ran.status, &result["stop"], &result["output"]), (3, &json!("limit"), &lines));
    }
}

#[test]
fn every_command_has_examples_and_completes() {
    let help = gatta("--help").output();
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 15, "{help}");
    for command in commands {
        assert!(
            gatta(&format!("{command} --help")).output().contains(&format!("Examples:\n  gatta {command}")),
            "{command}"
        );
        for shell in ["bash", "zsh", "fish"] {
            assert!(gatta(&format!("completions {shell}")).output().contains(command), "{shell}: {command}");
        }
    }
}
