//! `explain`, `audit`, and a match's curve and sweep.

use serde_json::{Value, json};

use crate::support::{Folder, MATCHERS, Ran, gatta};

const TASTES: &str = "policy for tictactoe
ties first
/// Corners are good.
rule corners { when ?move <- place(?row, ?col), ?row != 2, ?col != 2 then score ?move += 2 }
/// The top is draughty.
rule top { when ?move <- place(1, ?col) then score ?move -= 0.5 }
/// A superstition.
rule shun { when ?move <- place(3, 1) then avoid ?move }
";

/// A coin is tossed, and the player wins by calling it as it lies.
const COIN: &str = "game coin { players solo }
fact lies(side: 1..=2) key()
chance toss(?side) { when not lies(_), ?side in 1..=2 then assert lies(?side) }
move call(?side) { when lies(?up), ?side in 1..=2 then if ?side == ?up { win solo } else { lose solo } }
";

/// Runs a command in a folder that has `p.rules` and `coin.rules`.
fn with_policy(policy: &str, arguments: &str) -> Ran {
    Folder::with(&[("p.rules", policy), ("coin.rules", COIN)]).gatta(arguments)
}

fn counts(audit: &Value) -> [u64; 3] {
    ["wins", "draws", "losses"].map(|key| audit[key].as_u64().unwrap())
}

#[test]
fn explain_gives_every_score_with_the_rules_behind_it() {
    let explained = with_policy(TASTES, "explain tictactoe p.rules --json").json();
    assert_eq!((&explained["chosen"], &explained["decided_by"]), (&json!("place(3, 3)"), &json!("score")));
    let moves = explained["moves"].as_array().unwrap();
    let scores: Vec<String> = moves.iter().map(|entry| entry["score"].to_string()).collect();
    assert_eq!(scores, ["2", "1.5", "1.5", "0", "0", "0", "0", "-0.5", "2"]);
    assert_eq!(
        moves[1]["reasons"][1],
        json!({
            "rule": "top", "doc": "The top is draughty.", "file": "p.rules", "line": 6,
            "bindings": { "?move": "place(1, 1)", "?col": "1" }, "action": "score", "amount": -0.5,
        })
    );
    assert_eq!((&moves[8]["avoided"], &moves[8]["reasons"][1]["action"]), (&json!(true), &json!("avoid")));
}

#[test]
fn explain_says_what_settled_the_decision() {
    let cases = [
        ("ties first", "plays place(1, 1): it is the first of 9 that tie at 0"),
        ("", "drawn at random from 9 that tie"),
        ("rule quit { then resign }", "resigns: rule quit decided it (p.rules:1)"),
        ("rule pick { then choose place(1, 1), choose place(1, 2) }", "plays place(1, 2): rule pick"),
        ("rule none { when legal(?move) then avoid ?move }", "every move is avoided"),
    ];
    for (rules, expected) in cases {
        let text =
            with_policy(&format!("policy for tictactoe {rules}"), "explain tictactoe p.rules").output();
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn explain_chooses_as_the_player_would() {
    use gatta::{Decision, Loader, Options, Player, Position};
    let loader = Loader::new();
    for (game, policy) in [("pebbles", "learner"), ("tictactoe", "block"), ("tictactoe", "random")] {
        let loaded = loader.game(game).unwrap();
        let position = Position::new(&loaded).unwrap();
        let rules = loader.policy(policy, &loaded).unwrap();
        for seed in 0..4 {
            let mut player = Player::with_options(&rules, &position, Options::new().seed(seed)).unwrap();
            let Decision::Play(chosen) = player.decide(&position).unwrap() else { panic!("it resigned") };
            let explained = gatta(&format!("explain {game} {policy} --seed {seed} --json")).json();
            assert_eq!(explained["chosen"], chosen.to_string());
        }
    }
}

#[test]
fn explain_draws_chance_and_refuses_a_finished_game() {
    let ran = with_policy("", "explain coin.rules random");
    assert!(ran.stderr.contains("the seed drew toss(") && ran.stderr.contains("--seed"), "{ran:?}");
    let error = with_policy("", "explain coin.rules random --moves 'toss(1) call(1)'").error(1);
    assert!(error.contains("the game is over"), "{error}");
}

#[test]
fn the_heat_map_can_be_read_without_colour() {
    let text = with_policy(TASTES, "explain tictactoe p.rules --moves 'place(2, 2)'").output();
    let map = ["      1     2     3", "1   1.5  -0.5   1.5", "2     0     X     0", "3     2!    0     2*"];
    assert_eq!(text.lines().skip(2).take(4).map(str::trim_end).collect::<Vec<_>>(), map);
}

#[test]
fn a_column_that_plays_a_move_has_its_score_underneath() {
    let policy = "policy for any rule right { when ?move <- drop(?col) then score ?move += 10 * ?col }";
    let game = crate::support::root().join("examples/connect4.rules");
    let text =
        with_policy(policy, &format!("explain '{}' p.rules --moves 'drop(1)'", game.display())).output();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[9], ["10", "20", "30", "40", "50", "60", "70*"], "{text}");
}

#[test]
fn explain_keeps_a_large_board_readable() {
    let text = gatta("explain gomoku weights --moves 'place(8, 8)'").output();
    assert!(text.lines().count() < 60 && text.contains("`--all`"), "{text}");
    assert!(gatta("explain gomoku weights --all").output().contains("place(15, 15)"));
}

#[test]
fn an_audit_of_a_policy_that_may_play_anything_counts_the_whole_tree() {
    let audit = |rules: &str, flags: &str| {
        let flags = format!("--as x --moves 'place(1, 1) place(2, 2) place(3, 3)' --json {flags}");
        counts(&with_policy(&format!("policy for any {rules}"), &format!("audit tictactoe {flags}")).json())
    };
    let whole = audit("", "random");
    let ways = [
        "",
        "strategy random rule any { when legal(?move) then choose ?move }",
        "rule any { when not over() then choose random(collect(?move for legal(?move))) }",
        // Different draws, and different memories, that give the same moves.
        "fact mood(n: int) key() lasts game rule brood { then assert mood(random([1, 2, 3])) }",
    ];
    assert!(whole.iter().all(|&count| count > 0));
    for (rules, matcher) in ways.iter().flat_map(|rules| MATCHERS.map(|matcher| (rules, matcher))) {
        assert_eq!(audit(rules, &format!("p.rules --matcher {matcher}")), whole, "{rules}");
    }
}

#[test]
fn an_audit_branches_on_chance_and_its_lines_can_be_replayed() {
    let audit = with_policy("policy for any ties first", "audit coin.rules p.rules --json").json();
    assert_eq!((counts(&audit), &audit["losing_lines"]), ([1, 0, 1], &json!(["toss(2) call(1)"])));
    let again = with_policy("", "audit coin.rules random --json --moves 'toss(2) call(1)'").json();
    assert_eq!(counts(&again), [0, 0, 1]);
}

#[test]
fn what_a_policy_remembers_follows_each_line_and_no_other() {
    for lifetime in ["game", "forever"] {
        // It resigns on its second turn, which each of x's 9 * 7 openings reaches.
        let policy = format!(
            "policy for any ties first fact moved() lasts {lifetime}
             rule quit {{ when moved() then resign }}
             rule note {{ then assert moved(), halt }}"
        );
        assert_eq!(counts(&with_policy(&policy, "audit tictactoe p.rules --as o --json").json()), [0, 0, 63]);
    }
}

#[test]
fn an_audit_keeps_the_shortest_losses_and_counts_the_rest() {
    let audit = |lines| {
        gatta(&format!("audit pebbles random --as first --set pebbles=7 --json --lines {lines}")).json()
    };
    let all = audit(1000);
    let few = audit(3);
    let lines = all["losing_lines"].as_array().unwrap();
    assert!(lines.is_sorted_by_key(|line| line.as_str().unwrap().len()));
    assert_eq!(all["losses"], lines.len());
    assert_eq!(few["losing_lines"].as_array().unwrap()[..], lines[..3]);
    assert_eq!(few["losing_lines_omitted"], lines.len() - 3);
}

#[test]
fn an_audit_refuses_what_it_cannot_count() {
    assert!(gatta("audit drop7 random").error(1).contains("its rules call `random`"));
    assert!(gatta("audit gomoku random --as x --max-work 1").error(3).contains("`--max-work`"));
    assert!(gatta("audit tictactoe random").error(2).contains("`--as x` or `--as o`"));
    assert!(gatta("audit tictactoe random --as z").error(2).contains("no player `z`"));
    let moody = "policy for any fact mood(n: int) init { mood(random([1, 2])) }";
    assert!(with_policy(moody, "audit coin.rules p.rules").error(1).contains("`init` calls `random`"));
    let endless = "game endless { players solo } move wait() { then print 1 }";
    assert!(with_policy(endless, "audit p.rules random").error(3).contains("`--max-moves`"));
}

#[test]
fn a_learners_curve_adds_up_and_ends_at_its_last_loss() {
    let play = |games: u64, flags: &str| {
        gatta(&format!("match pebbles random learner --fixed-seats --seed 1 --games {games} {flags}"))
    };
    let players = &play(120, "--json").json()["players"];
    let column = |key: &str| -> Vec<u64> {
        players[1]["curve"].as_array().unwrap().iter().map(|stretch| stretch[key].as_u64().unwrap()).collect()
    };
    assert_eq!(column("last_game"), [5, 10, 20, 50, 100, 120]);
    assert_eq!((column("losses").iter().sum(), column("wins").iter().sum()), (9_u64, 111_u64));
    assert!(players[0].get("curve").is_none());
    let last = players[1]["last_loss"].as_u64().unwrap();
    assert_eq!([last - 1, last].map(|games| counts(&play(games, "--json").json()["players"][1])[2]), [8, 9]);
    assert!(play(120, "").output().contains(&format!("its last loss was game {last}")));
}

#[test]
fn a_sweep_of_three_tactics_has_eight_rows() {
    let sweeps = "--sweep offence_first --sweep coordinates --sweep blocked_fours";
    let text = gatta(&format!("match gomoku weights weights --set size=7 --games 1 {sweeps}")).output();
    let (results, gains) = text.split_once("each row's gain").unwrap();
    let rows = |table: &str| {
        table.lines().filter(|line| line.starts_with("true") || line.starts_with("false")).count()
    };
    assert_eq!((rows(results), rows(gains)), (8, 7), "{text}");
    assert!(text.contains("player 1, weights"), "{text}");
}

const TAKER: &str = "policy for pebbles
param SHY: bool = false
param LIKES: [int] = [1]
rule like { when ?n in LIKES, ?move <- take(?n) then score ?move += if SHY { -1 } else { 1 } }
";

#[test]
fn each_row_of_a_sweep_is_the_match_that_its_players_would_play() {
    let play =
        |rest: &str| with_policy(TAKER, &format!("match pebbles {rest} --games 20 --seed 3 --json")).json();
    let swept = play("p.rules p.rules:likes=[2] --sweep 2:Shy --sweep 'likes=[1, 2],[3]'");
    let rows = swept["sweep"].as_array().unwrap();
    assert_eq!(rows.len(), 4);
    assert_eq!(
        rows[1]["settings"],
        json!([{ "player": 2, "name": "SHY", "value": "true" }, { "player": 1, "name": "LIKES", "value": "[3]" }])
    );
    let alone = play("p.rules:LIKES=[3] p.rules:likes=[2],SHY=true");
    assert_eq!((&rows[1]["players"], &rows[1]["mean_length"]), (&alone["players"], &alone["mean_length"]));
}

#[test]
fn a_bad_sweep_is_refused_before_any_game() {
    let cases = [
        ("shu", "did you mean `SHY`?"),
        ("likes", "needs values"),
        ("shy=true,", "needs values"),
        ("shy=true,3", "`SHY`"),
        ("1:shy", "no parameter `shy` in `random`"),
        ("3:shy", "no player `3`"),
        ("shy --sweep 2:SHY", "swept twice"),
        ("shy --memory m.facts", "cannot be used with"),
    ];
    for (sweep, expected) in cases {
        let error = with_policy(TAKER, &format!("match pebbles random p.rules --sweep {sweep}")).error(2);
        assert!(error.contains(expected), "{sweep}: {error}");
    }
}

#[test]
fn an_avoided_move_does_not_cool_the_best_one() {
    let policy = "policy for tictactoe
        rule lure { when ?move <- place(1, 1) then score ?move += 100, avoid ?move }
        rule centre { when ?move <- place(2, 2) then score ?move += 1 }";
    let folder = Folder::with(&[("p.rules", policy)]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_gatta"));
    command.args(["explain", "tictactoe", "p.rules"]).current_dir(folder.path());
    let output = command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let hottest = text.split_once("48;5;196;").unwrap_or_else(|| panic!("nothing is hottest in {text}")).1;
    assert!(hottest.split('\x1b').next().unwrap().ends_with(" 1*"), "{text}");
}

#[test]
fn an_audit_that_is_lost_in_an_endless_line_says_so() {
    let rules = "game stall { players a, b }  move wait() { when turn(?player) then print ?player }";
    let error = with_policy(rules, "audit p.rules random --as a --max-work 1").error(3);
    assert!(error.contains("moves into one line; a game that need not end"), "{error}");
}

#[test]
fn a_human_or_a_games_parameter_in_the_wrong_place_is_redirected() {
    for command in ["match tictactoe human random", "explain tictactoe human"] {
        assert!(gatta(command).error(2).contains("only in `gatta play`"), "{command}");
    }
    let error = gatta("match gomoku weights weights --sweep size=9,11").error(2);
    assert!(error.contains("`size` in `weights`\n") && error.contains("`--set`"), "{error}");
}
