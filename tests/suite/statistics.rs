//! A match's figures can be trusted, and its games are not lost.

use serde_json::json;

use crate::support::{Folder, gatta};

#[test]
fn twins_score_alike_among_three() {
    let folder = Folder::of_faults();
    let command = "match three.rules mcts:playouts=100 mcts:playouts=100 random --games 600 --seed 1 --json";
    let report = folder.gatta(&format!("{command} --record r.jsonl")).json();
    let [one, other] = [0, 1].map(|player| report["players"][player]["score"].as_f64().unwrap());
    assert!((one - other).abs() < 0.06, "{report}");
    assert_eq!(folder.gatta("merge r.jsonl --json").json(), report);
}

#[test]
fn records_of_three_seats_load_in_both_versions() {
    for version in [1, 2] {
        let record = format!("tests/records/version-{version}-three-seats.jsonl");
        assert_eq!(gatta(&format!("merge {record} --json")).json()["games"], 6);
        assert!(gatta(&format!("play --replay {record} --game 5")).output().contains(" plays "));
    }
}

#[test]
fn the_games_of_an_opening_are_one_sample() {
    let command =
        "match paired.rules paired_good.rules paired_poor.rules --openings paired_openings.txt --seed 1";
    for games in [100, 1000] {
        let said = Folder::of_faults().gatta(&format!("{command} --games {games}")).output();
        assert!(said.contains("+19 to +94"), "{said}");
    }
}

#[test]
fn games_that_repeat_get_a_warning_and_no_false_confidence() {
    let folder = Folder::with(&[("first.rules", "policy for any ties first")]);
    let command = "match tictactoe minimax first.rules --seed 1 --json";
    let interval = |report: &serde_json::Value| report["players"][0]["score_interval"].clone();
    let two = folder.gatta(&format!("{command} --games 2"));
    assert_eq!(two.stderr, "");
    let two = two.json();
    for flags in ["", "--no-compile", "--record r.jsonl"] {
        let many = folder.gatta(&format!("{command} {flags}"));
        assert!(many.stderr.contains("only 2 of 100 games are distinct"), "{many:?}");
        assert_eq!(interval(&many.json()), interval(&two));
    }
    assert_eq!(folder.gatta("merge r.jsonl --json").json()["distinct_games"], 2);
    assert_eq!(folder.gatta("match pebbles perfect random --set pebbles=3 --seed 1").stderr, "");
}

#[test]
fn an_endless_game_leaves_a_report_and_can_be_drawn() {
    let folder = Folder::of_faults();
    let stopped = folder.gatta("match ring.rules alphabeta random --max-moves 1000 --seed 1");
    let finished: u64 = stopped.stdout.split(' ').next().unwrap().parse().unwrap();
    assert!(stopped.stderr.contains(&format!("in game {} of the match", finished + 1)), "{stopped:?}");
    assert!(finished > 0, "{stopped:?}");
    assert!(stopped.error(3).contains("--draw-after"));
    for (players, flags) in
        [("alphabeta alphabeta", ""), ("alphabeta alphabeta", "--record r.jsonl"), ("random random", "")]
    {
        let most = if players.starts_with("random") { 2 } else { 30 };
        let report = folder
            .gatta(&format!("match ring.rules {players} --draw-after {most} --games 6 --json {flags}"))
            .json();
        assert_eq!(
            (&report["players"][0]["draws"], &report["mean_length"]),
            (&json!(6), &json!(f64::from(most)))
        );
    }
    assert_eq!(folder.gatta("merge r.jsonl --json").json()["players"][0]["draws"], 6);
    assert!(folder.gatta("play --replay r.jsonl").error(0).contains("drawn by `--draw-after`"));
    let hooked = gatta("match gomoku random random --draw-after 8 --games 6 --json").json();
    assert_eq!(hooked["players"][0]["draws"], 6);
}

#[test]
fn a_partial_merge_reports_the_games_that_there_are() {
    let folder = Folder::with(&[]);
    let command = "match tictactoe block random --seed 1 --json";
    folder.gatta(&format!("{command} --games 10 --record r.jsonl")).output();
    folder.write("cut.jsonl", folder.read("r.jsonl").split_inclusive('\n').take(5).collect::<String>());
    folder.gatta(&format!("{command} --games 8 --shard 1/2 --record half.jsonl")).output();
    for record in ["cut.jsonl", "half.jsonl"] {
        assert!(folder.gatta(&format!("merge {record}")).error(1).contains("--partial"));
        let merged = folder.gatta(&format!("merge {record} --partial --json")).json();
        assert_eq!(merged, folder.gatta(&format!("{command} --games 4")).json());
    }
}

#[test]
fn a_replay_stops_where_the_match_called_a_draw() {
    let folder = Folder::of_faults();
    folder.gatta("match ring.rules alphabeta alphabeta --draw-after 20 --games 1 --record r.jsonl").output();
    let ran = crate::support::shell(&folder, "echo run | $0 debug --replay r.jsonl");
    assert!(ran.stdout.contains("the game is over: it was drawn by `--draw-after`"), "{ran:?}");
}

#[test]
fn sprt_stops_at_the_same_game_on_any_threads_and_merges() {
    let folder = Folder::with(&[]);
    for (players, verdict) in [("block random", "better"), ("random block", "not_better")] {
        let command = format!("match tictactoe {players} --sprt -20,20 --seed 1");
        let report = folder.gatta(&format!("{command} --threads 1 --json")).json();
        assert_eq!(report["sprt"]["verdict"], verdict);
        assert!(report["sprt"]["llr"].as_f64().unwrap().abs() > 2.94, "{report}");
        let games = report["games"].as_u64().unwrap();
        assert!(games < 500 && games.is_multiple_of(2), "{report}");
        assert_eq!(folder.gatta(&format!("{command} --threads 5 --json")).json(), report);

        let played = folder.gatta(&format!("{command} --threads 3 --record r.jsonl"));
        let merged = folder.gatta("merge r.jsonl");
        assert_eq!(played.stderr, "");
        assert_eq!(merged.stderr, "");
        assert!(played.stdout.contains(&format!(" is {}: ", verdict.replace('_', " "))), "{played:?}");
        assert_eq!(merged.output(), played.output());
        assert_eq!(folder.gatta("merge r.jsonl --json").json(), report);

        let record = folder.read("r.jsonl");
        folder.write("short.jsonl", record.trim_end().rsplit_once('\n').unwrap().0);
        assert!(folder.gatta("merge short.jsonl").error(1).contains("cut short"));
        assert_eq!(folder.gatta("merge short.jsonl --partial --json").json()["sprt"]["verdict"], "undecided");
        folder.write("fixed.jsonl", record.replace("\"fixed_seats\":false", "\"fixed_seats\":true"));
        assert!(folder.gatta("merge fixed.jsonl").error(1).contains("sprt"));
    }
}

#[test]
fn sprt_is_undecided_at_its_cap_and_absent_without_its_flag() {
    let folder = Folder::with(&[]);
    let command = "match tictactoe random random --games 11 --seed 1 --record r.jsonl --json";
    let report = folder.gatta(&format!("{command} --sprt 0,5")).json();
    assert_eq!(report["games"], 11);
    assert_eq!(report["sprt"]["verdict"], "undecided");
    assert_eq!(folder.gatta("merge r.jsonl --json").json(), report);
    assert!(folder.gatta(command).json().get("sprt").is_none());
    assert!(!folder.read("r.jsonl").contains("sprt"));
}

#[test]
fn sprt_decides_when_every_game_is_drawn() {
    let report = gatta("match tictactoe random random --draw-after 2 --sprt 0,20 --seed 1 --json").json();
    assert_eq!(report["sprt"]["verdict"], "not_better");
    assert_eq!(report["games"], 100);
}

#[test]
fn sprt_takes_no_evidence_from_repeated_games() {
    let folder = Folder::of_faults();
    let command = "match paired.rules paired_good.rules paired_poor.rules --sprt 0,50 --seed 1 --json";
    for copies in [1, 200] {
        folder.write("won.txt", "open(50)\n".repeat(copies));
        let one_pair = folder.gatta(&format!("{command} --openings won.txt --games 2")).json();
        let ran = folder.gatta(&format!("{command} --openings won.txt --record r.jsonl"));
        assert!(ran.stderr.contains("repeat"), "{ran:?}");
        let report = ran.json();
        assert_eq!(report["players"][0]["losses"], 0);
        assert_eq!(report["sprt"]["verdict"], "undecided");
        assert_eq!(report["sprt"], one_pair["sprt"]);
        assert!(report["games"].as_u64().unwrap() < 500, "{report}");
        assert_eq!(folder.gatta("merge r.jsonl --json").json(), report);
    }
}

#[test]
fn sprt_refuses_what_it_cannot_test() {
    let folder = Folder::of_faults();
    folder.write("learner.rules", "policy for any\nfact seen(n: int) lasts forever");
    for (arguments, reason) in [
        ("tictactoe random random --sprt 5", "two Elo differences"),
        ("tictactoe random random --sprt 0,5,9", "two Elo differences"),
        ("tictactoe random random --sprt 5,5", "less than"),
        ("tictactoe random random --sprt nan,5", "from -1000 to 1000"),
        ("tictactoe random random --sprt 0,inf", "from -1000 to 1000"),
        ("tictactoe random random random --sprt 0,5", "two players in two seats"),
        ("drop7 random random --sprt 0,5", "two players in two seats"),
        ("three.rules random random random --sprt 0,5", "two players in two seats"),
        ("tictactoe random random --sprt 0,5 --fixed-seats", "--fixed-seats"),
        ("tictactoe mcts random --sprt 0,5 --sweep playouts=1,2", "--sweep"),
        ("tictactoe random random --sprt 0,5 --shard 1/2", "--shard"),
        ("tictactoe random learner.rules --sprt 0,5", "which learns"),
    ] {
        let said = folder.gatta(&format!("match {arguments} --seed 1 --record refused.jsonl")).error(2);
        assert!(said.contains(reason), "{arguments}: {said}");
        assert!(!folder.path().join("refused.jsonl").exists());
    }
}
