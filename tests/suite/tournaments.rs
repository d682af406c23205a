//! Matches as tournaments: ratings, round robins, openings, clocks, records and shards.

use std::fs;
use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, gatta, gatta_fed, root, wait_until};

const GATTA: &str = env!("CARGO_BIN_EXE_gatta");

/// Three seats, a start that is drawn, chance, and a measure that no decimal holds exactly.
const DICE: &str = "game dice { players a, b, c  measure share = sum(?t / 7.3 for total(?t)) }
fact total(n: int) key()
fact unrolled() key()
init { assert total(random(1..=9))  assert unrolled() }
chance roll(?n) { when ?due <- unrolled() total(?t) ?n in 1..=6 then retract ?due  assert total(?t + ?n) }
move add(?n) { when total(?t) ?n in 1..=3 then assert total(?t + ?n + random(0..=5))  assert unrolled() }
rule reached { when total(?t) ?t > 40 turn(?p) then win ?p }";

const TAKER: &str = "policy for pebbles  param TAKE = 1  param KEEN = true
rule take { when KEEN, ?move <- take(TAKE) then choose ?move }";

fn games_in(folder: &Folder, record: &str) -> Vec<Value> {
    let text = fs::read_to_string(folder.path().join(record)).unwrap();
    text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn moves_of(game: &Value) -> Vec<&str> {
    game["moves"].as_array().unwrap().iter().map(|chosen| chosen.as_str().unwrap()).collect()
}

/// The moves that `play` or `debug` announced.
fn announced(said: &str) -> Vec<&str> {
    let moves = said.lines().filter_map(|line| line.split_once(" plays "));
    moves.map(|(_, rest)| &rest[..=rest.find(')').unwrap()]).collect()
}

#[track_caller]
fn assert_says(said: &str, expected: &str) {
    assert!(said.contains(expected), "no `{expected}` in:\n{said}");
}

#[test]
fn a_clean_sweep_still_has_an_interval() {
    let command = "match pebbles perfect random --fixed-seats --set pebbles=6 --games 10 --seed 1";
    let report = gatta(&format!("{command} --json")).json();
    let winner = &report["players"][0];
    assert_eq!((&winner["score"], &winner["elo"]), (&json!(1.0), &Value::Null));
    assert_eq!(winner["elo_interval"][0].as_f64().unwrap().round(), 166.0);
    assert_says(&gatta(command).output(), "100.0%  72.2% to 100.0%  +inf  +166 to +inf");
    assert_says(
        &gatta("match tictactoe random random --games 20 --draw-after 2").output(),
        "50.0%  41.9% to 58.1%",
    );
    assert_eq!(gatta("match drop7 random --games 2 --json").json()["players"][0].get("score"), None);
}

#[test]
fn a_round_robin_gives_each_pairing_the_games_from_both_sides() {
    let folder = Folder::with(&[]);
    let command = "match tictactoe random block expert --games 4 --seed 1";
    let report = folder.gatta(&format!("{command} --json --record r.jsonl")).json();
    let seats: Value =
        games_in(&folder, "r.jsonl").iter().take(6).map(|game| game["seats"].clone()).collect();
    assert_eq!(seats, json!([[1, 2], [1, 3], [2, 3], [2, 1], [3, 1], [3, 2]]));
    let last = &report["pairings"][2];
    let wins = |it: &Value| it["wins"].as_u64().unwrap();
    assert_eq!((&report["games"], &last["games"], &last["between"]), (&json!(12), &json!(4), &json!([2, 3])));
    assert_eq!(
        wins(&report["players"][2]),
        wins(&report["pairings"][1]["players"][1]) + wins(&last["players"][1])
    );
    assert!(folder.gatta(command).output().lines().nth(3).unwrap().starts_with("expert"));
}

#[test]
fn neither_threads_nor_a_record_change_the_results() {
    let folder = Folder::with(&[("dice.rules", DICE)]);
    for players in
        ["dice.rules random random random random", "drop7 random", "gomoku random random --set size=7"]
    {
        let play =
            |flags| folder.gatta(&format!("match {players} --games 40 --seed 2 --json {flags}")).output();
        let plain = play("--threads 3");
        assert_eq!(plain, play("--threads 1 --record one.jsonl"));
        assert_eq!(plain, play("--threads 7 --record many.jsonl"));
        assert_eq!(games_in(&folder, "one.jsonl"), games_in(&folder, "many.jsonl"));
    }
}

#[test]
fn each_opening_is_played_from_both_sides() {
    let folder = Folder::with(&[("book.txt", "// Three notations.\nplace(1, 2)\r\n\n0,0, 1,0\nh8h9\n")]);
    folder.gatta("match gomoku random random --openings book.txt --record r.jsonl").output();
    let games = games_in(&folder, "r.jsonl");
    let starts: Value =
        games.iter().map(|game| json!([game["opening"], game["seats"][0], game["moves"][0]])).collect();
    let expected = ["place(1, 2)", "place(8, 8)", "place(8, 8)"].into_iter().zip(1..);
    assert_eq!(
        starts,
        expected.flat_map(|(first, n)| [1, 2].map(|seat| json!([n, seat, first]))).collect::<Value>()
    );
}

#[test]
fn the_games_of_a_random_opening_share_it_and_it_never_ends_the_game() {
    let folder = Folder::with(&[("dice.rules", DICE)]);
    // The dice are rolled before each move and after the last.
    for (players, count, orders, plies) in [
        ("tictactoe block expert", 8, 2, 8),
        ("dice.rules random random random", 2, 6, 5),
        ("drop7 greedy", 3, 1, 7),
    ] {
        let command = format!("match {players} --random-openings {count} --games 24 --seed 1 --json");
        let report = folder.gatta(&format!("{command} --record r.jsonl")).json();
        assert_eq!(report, folder.gatta(&format!("{command} --threads 1 --no-compile")).json());
        let games = games_in(&folder, "r.jsonl");
        let mut openings = Vec::new();
        for group in games.chunks(orders) {
            let opening = moves_of(&group[0])[..plies].join(" ");
            for game in group {
                assert_eq!(game["random_opening"], opening, "{players}");
                assert!(
                    game["length"].as_u64().unwrap() > count
                        && moves_of(game).join(" ").starts_with(&opening)
                );
            }
            openings.push(opening);
        }
        openings.dedup();
        assert_eq!(openings.len(), 24 / orders, "{players}");
    }
    let record = folder.read("r.jsonl");
    for (flags, expected) in
        [("9", "found no opening of 9"), ("4 --draw-after 4", "within its random opening")]
    {
        let command = format!("match tictactoe block block --record r.jsonl --random-openings {flags}");
        assert_says(&folder.gatta(&command).error(2), expected);
    }
    assert_eq!(folder.read("r.jsonl"), record);
}

#[test]
fn random_openings_give_a_sequential_test_of_fixed_players_its_evidence() {
    let folder = Folder::with(&[("first.rules", "policy for any ties first")]);
    let command = "match tictactoe minimax first.rules --sprt 0,200 --seed 1 --random-openings 3 --json";
    let report = folder.gatta(&format!("{command} --record r.jsonl")).json();
    assert_eq!((&report["sprt"]["verdict"], &report["distinct_games"]), (&json!("better"), &Value::Null));
    assert_eq!(folder.gatta("merge r.jsonl --json").json(), report);
}

#[test]
fn the_third_version_of_the_record_still_loads() {
    let record = "tests/records/version-3.jsonl";
    assert_eq!(gatta(&format!("merge {record} --json")).json()["games"], 4);
    let text = fs::read_to_string(root().join(record)).unwrap();
    let last = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!(announced(&gatta(&format!("play --replay {record} --game 4")).output()), moves_of(&last)[3..]);
}

#[test]
fn results_by_seat_are_those_of_the_recorded_games() {
    let folder = Folder::with(&[]);
    let command = "match tictactoe block random expert --games 9 --seed 1";
    let report = folder.gatta(&format!("{command} --record r.jsonl --json")).json();
    let games = games_in(&folder, "r.jsonl");
    for (seat, name) in ["x", "o"].into_iter().enumerate() {
        assert_eq!(report["seats"][seat]["name"], name);
        for (outcome, key) in [("win", "wins"), ("draw", "draws"), ("loss", "losses")] {
            let ended_so = || games.iter().filter(|game| game["outcomes"][seat] == outcome);
            assert_eq!(report["seats"][seat][key], ended_so().count());
            for player in 0..3 {
                let own = ended_so().filter(|game| game["seats"][seat] == player + 1);
                assert_eq!(report["players"][player]["seats"][seat][key], own.count());
            }
        }
    }
    assert_says(&folder.gatta(command).output(), "seat  wins  draws  losses  score");
}

#[test]
fn a_sweep_compares_each_row_with_the_first_game_by_game() {
    let folder = Folder::with(&[("taker.rules", TAKER), ("idle.rules", "policy for drop7 param N = 1")]);
    // The rows play alike, so for all the luck of the game there is no doubt of it.
    let rows =
        &folder.gatta("match drop7 idle.rules --sweep n=1,2 --games 9 --seed 1 --json").json()["sweep"];
    assert!(rows[0]["difference"].is_null() && rows[0]["measures"]["rounds"]["se"].as_f64().unwrap() > 0.0);
    let expected = json!({"player": 1, "of": "rounds", "games": 9, "mean": 0.0, "interval": [0.0, 0.0]});
    assert_eq!(rows[1]["difference"], expected);

    let command = "match pebbles taker.rules random --sweep take=1,3 --random-openings 1 --games 60 --seed 1";
    let rows = &folder.gatta(&format!("{command} --record r.jsonl --json")).json()["sweep"];
    let won = |game: &Value| f64::from((game["seats"][0] == 1) == (game["outcomes"][0] == "win"));
    let pairs: Vec<f64> =
        games_in(&folder, "r.jsonl").chunks(2).map(|pair| (won(&pair[0]) + won(&pair[1])) / 2.0).collect();
    let gains: Vec<f64> = (0..30).map(|pair| pairs[30 + pair] - pairs[pair]).collect();
    let mean = gains.iter().sum::<f64>() / 30.0;
    let variance = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / 29.0;
    let high = mean + 2.045 * (variance / 30.0).sqrt();
    assert!((rows[1]["difference"]["interval"][1].as_f64().unwrap() - high).abs() < 1e-3, "{rows} {high}");
    assert_says(&folder.gatta(command).output(), &format!("{:+.1}%", 100.0 * mean));

    let repeating =
        folder.gatta("match pebbles taker.rules taker.rules --sweep take=1,2 --set pebbles=6 --json").json();
    assert_eq!(repeating["sweep"][1]["difference"]["games"], 2);
}

#[test]
fn psq_files_beyond_an_early_verdict_get_a_note() {
    let folder = Folder::with(&[]);
    let command = "match gomoku weights random --set size=7 --seed 1 --record g.psq";
    folder.gatta(&format!("{command} --games 20")).output();
    let ran = folder.gatta(&format!("{command} --sprt 0,400 --json"));
    let said = ran.stderr.clone();
    assert_says(
        &said,
        &format!("`g-{}.psq` is from an earlier match", ran.json()["games"].as_u64().unwrap() + 1),
    );
}

#[test]
fn a_bad_opening_is_reported_at_its_line() {
    for (game, line, expected) in [
        ("tictactoe", "place(1, 1) place(1, 1)", "not a legal move"),
        ("tictactoe", "plaec(1, 1)", "plaec"),
        ("tictactoe", "place(1,1) place(2,1) place(1,2) place(2,2) place(1,3)", "the game is over"),
        ("gomoku", "0,0, 40,0", "off the"),
    ] {
        let folder = Folder::with(&[("book.txt", &format!("place(2, 2)\n\n{line}\n"))]);
        let error = folder.gatta(&format!("match {game} random random --openings book.txt")).error(1);
        assert_says(&error, "book.txt:3:");
        assert_says(&error, expected);
    }
    let ran = Folder::with(&[("book.txt", "\n")]).gatta("match pebbles random random --openings book.txt");
    assert_says(&ran.error(1), "has no openings");
}

#[cfg(unix)]
#[test]
fn an_engine_forfeits_each_game_alone_and_a_replay_never_starts_it() {
    let folder = Folder::with(&[("engine.sh", "touch started")]);
    let command = "match gomoku random 'pbrain:sh engine.sh' --games 3 --time 500 --record r.jsonl --json";
    let ran = folder.gatta(command);
    assert_says(&ran.stderr, "does not repeat");
    let report = ran.json();
    let engine = &report["players"][1];
    assert_eq!((&engine["losses"], &engine["forfeits"]), (&json!(3), &json!(3)));
    assert!(engine["longest_move_ms"].is_u64());
    assert_eq!(folder.gatta("merge r.jsonl --json").json(), report);
    let reason = engine["forfeit_reasons"][0]["reason"].as_str().unwrap();
    assert_says(&folder.gatta("merge r.jsonl").output(), reason);
    fs::remove_file(folder.path().join("started")).unwrap();
    assert_says(&folder.gatta("play --replay r.jsonl").output(), "x (random) wins");
    assert_says(&gatta_fed(folder.path(), "debug --replay r.jsonl", "run").output(), "resigns, as recorded");
    assert!(!folder.path().join("started").exists());
}

#[test]
fn play_and_debug_reopen_a_game_exactly() {
    let folder = Folder::with(&[("dice.rules", DICE)]);
    for players in [
        "drop7 random",
        "drop7 greedy --set blank_rows=1",
        "dice.rules random random random",
        "tictactoe block random expert",
        "tictactoe mcts random --time 5",
        "drop7 greedy --random-openings 9",
        "dice.rules random random random --random-openings 2",
        "tictactoe block expert --moves 'place(2, 2) // first' --random-openings 3",
    ] {
        folder.gatta(&format!("match {players} --games 2 --seed 4 --record r.jsonl")).output();
        let game = games_in(&folder, "r.jsonl").pop().unwrap();
        let replay = format!("--replay r.jsonl --game {}", game["game"]);
        // A replay begins after the opening.
        let opening = game["random_opening"].as_str().unwrap_or_default().matches(')').count();
        let moves = &moves_of(&game)[opening + usize::from(players.contains("--moves"))..];
        let shown = folder.gatta(&format!("play {replay}"));
        assert_eq!(shown.stderr, "");
        assert_eq!(announced(&shown.stdout), moves, "{players}");
        if let Some(points) = game["measures"]["points"].as_f64() {
            assert_says(&shown.stdout, &format!("points {points}"));
        }
        let debug = |arguments: &str| gatta_fed(folder.path(), &format!("debug {arguments}"), "run").output();
        assert_eq!(announced(&debug(&replay)), moves, "{players}");
        if !players.contains("--time") {
            let unrecorded = debug(&format!("{players} --seed 4 --game {}", game["game"]));
            assert_eq!(announced(&unrecorded), moves, "{players}");
        }
    }
}

#[test]
fn a_replay_steps_both_ways_and_keeps_to_the_record_when_a_policy_has_changed() {
    let folder = Folder::with(&[("taker.rules", TAKER)]);
    folder.gatta("match pebbles taker.rules taker.rules:take=2 --games 1 --record r.jsonl").output();
    fs::write(folder.path().join("taker.rules"), TAKER.replace("TAKE = 1", "TAKE = 3")).unwrap();
    let stepped = gatta_fed(folder.path(), "play --replay r.jsonl", "\nnext\nback\n\nquit\n");
    assert_says(&stepped.stderr, "`taker.rules` has other rules");
    assert_eq!(announced(&stepped.stdout), ["take(1)", "take(2)", "take(2)"]);
    let debugged = gatta_fed(folder.path(), "debug --replay r.jsonl", "next").output();
    assert_says(&debugged, "plays take(1), as recorded; here it would play take(3)");
    assert_says(&folder.gatta("play --replay r.jsonl --game 2").error(2), "it holds 1 game, from 1 to 1");
}

#[test]
fn psq_files_are_written_one_to_a_game_and_reopened() {
    let folder = Folder::with(&[]);
    for record in ["r.jsonl", "r.psq"] {
        folder
            .gatta(&format!("match gomoku random random --set size=6 --games 2 --seed 1 --record {record}"))
            .output();
    }
    let game = &games_in(&folder, "r.jsonl")[1];
    assert_eq!(announced(&folder.gatta("play --replay r-2.psq").output()), moves_of(game));
    assert_eq!(
        announced(&gatta_fed(folder.path(), "debug --replay r.psq --game 2", "run").output()),
        moves_of(game)
    );
    assert_says(&folder.gatta("match pebbles random random --record p.psq").error(2), "only Gomoku");
}

#[test]
fn only_a_record_is_overwritten() {
    let folder = Folder::with(&[("notes.txt", "mine"), ("g-2.psq", "mine")]);
    for (record, kept) in [("notes.txt", "notes.txt"), ("g.psq", "g-2.psq")] {
        assert_says(
            &folder.gatta(&format!("match gomoku random random --record {record}")).error(1),
            "not a record",
        );
        assert_eq!(fs::read_to_string(folder.path().join(kept)).unwrap(), "mine");
    }
}

#[test]
fn the_first_version_of_the_record_still_loads() {
    let record = "tests/records/version-1.jsonl";
    let report = gatta(&format!("merge {record} --json")).json();
    assert_eq!((&report["games"], &report["seed"]), (&json!(4), &json!(1)));
    let text = fs::read_to_string(root().join(record)).unwrap();
    let last = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!(announced(&gatta(&format!("play --replay {record} --game 4")).output()), moves_of(&last)[1..]);
}

/// Writes `1.jsonl` and so on.
fn play_shards(folder: &Folder, command: &str, count: usize) {
    let shard = |index: &str| format!("{command} --threads 1 --shard {index}/{count} --record {index}.jsonl");
    let indexes = (1..=count).map(|index| index.to_string());
    let version = Command::new("parallel").arg("--version").output();
    if !version.is_ok_and(|said| said.stdout.starts_with(b"GNU parallel")) {
        // The harness would hide `eprintln`.
        std::io::stderr()
            .write_all(b"GNU parallel is not installed, so the shards run one by one\n")
            .unwrap();
        return indexes.for_each(|index| drop(folder.gatta(&shard(&index)).output()));
    }
    let mut parallel = Command::new("parallel");
    parallel.args(["--quote", GATTA]).args(shard("{}").split(' ')).arg(":::").args(indexes);
    let ran = parallel.current_dir(folder.path()).env("PARALLEL_HOME", folder.path()).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn merged_shards_are_the_unsharded_report() {
    let folder =
        Folder::with(&[("dice.rules", DICE), ("taker.rules", TAKER), ("book.txt", "take(1)\ntake(2)")]);
    for players in [
        "dice.rules random random random random --games 50",
        "drop7 random --games 2",
        "pebbles taker.rules perfect --random-openings 2 --sweep take=1,2,3 --games 14",
        "pebbles taker.rules random perfect --openings book.txt --sweep take=1,2 --sweep keen",
    ] {
        let command = format!("match {players} --seed 9");
        play_shards(&folder, &command, 3);
        for form in ["", "--json"] {
            let merged = folder.gatta(&format!("merge 3.jsonl 1.jsonl 2.jsonl {form}")).output();
            assert_eq!(merged, folder.gatta(&format!("{command} {form}")).output());
        }
    }
}

#[test]
fn merge_refuses_all_but_each_shard_once_and_whole() {
    let folder = Folder::with(&[("taker.rules", TAKER)]);
    let play = |rest: &str| folder.gatta(&format!("match pebbles taker.rules random --games 6 {rest}"));
    for (flags, name) in [
        ("1 --shard 1/2", "a"),
        ("1 --shard 2/2", "b"),
        ("2 --shard 2/2", "seed"),
        ("1 --shard 2/3", "third"),
    ] {
        play(&format!("--seed {flags} --record {name}")).output();
    }
    fs::write(folder.path().join("taker.rules"), TAKER.replace("KEEN,", "not KEEN,")).unwrap();
    play("--seed 1 --shard 2/2 --record edited").output();
    let whole = fs::read_to_string(folder.path().join("b")).unwrap();
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    for (name, text) in [
        ("cut", whole[..whole.len() - 9].to_owned()),
        ("gap", whole.replace(lines[2], "")),
        ("long", whole.clone() + lines[3]),
        ("torn", whole.replace(lines[2], "{\n")),
        ("newer", whole.replace("\"version\":1", "\"version\":99")),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (others, expected) in [
        ("", "1 shard is missing: `2/2`"),
        ("b b", "shard 2/2 is given twice"),
        ("seed", "they differ in `seed`"),
        ("edited", "they differ in `players`"),
        ("third", "not of the same split"),
        ("cut", "`cut` is cut short: it ends before game 6"),
        ("gap", "gap:3: game 5 should be here"),
        ("long", "long:5: this game comes after"),
        ("torn", "torn:3: this line is not JSON"),
        ("newer", "version 99"),
        ("taker.rules", "is not a record"),
    ] {
        assert_says(&folder.gatta(&format!("merge a {others}")).error(1), expected);
    }
    assert_says(&folder.gatta("play --replay cut --game 5").output(), "Game over");
    assert_says(&play("--shard 1/2 --record c").error(2), "needs `--seed`");
    assert_says(&play("--shard 1/2 --seed 1").error(2), "--record");
    assert_says(&play("--shard 3/2 --seed 1 --record c").error(2), "K from 1 to N");
    assert_says(
        &folder.gatta("match pebbles learner random --shard 1/2 --seed 1 --record c").error(2),
        "learns",
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_reports_the_games_so_far_without_waiting_for_a_move() {
    // The first opening leaves one move, which needs no search. After the second, a move takes ten minutes.
    let nearly_full =
        "place(1,1) place(1,2) place(1,3) place(2,2) place(2,1) place(2,3) place(3,2) place(3,1)";
    for threads in [1, 8] {
        let folder = Folder::with(&[("book.txt", &format!("{nearly_full}\nplace(2, 2)"))]);
        let command =
            "match tictactoe mcts mcts --openings book.txt --time 600000 --record r.jsonl --json --threads";
        let child = Command::new(GATTA)
            .args(format!("{command} {threads}").split(' '))
            .current_dir(folder.path())
            .stdout(std::process::Stdio::piped())
            .stderr(std::process::Stdio::null())
            .spawn();
        let mut child = child.unwrap();
        let lines = || fs::read_to_string(folder.path().join("r.jsonl")).unwrap_or_default().lines().count();
        wait_until("two games are recorded", || lines() >= 3 || child.try_wait().unwrap().is_some());
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["games"], 2);
    }
}

#[test]
fn a_wrong_start_leaves_an_older_record_whole() {
    let folder = Folder::with(&[]);
    let command = "match tictactoe random random --games 3 --record r.jsonl";
    folder.gatta(command).output();
    assert_ne!(folder.gatta(&format!("{command} --moves place(9,9)")).status, 0);
    assert_eq!(games_in(&folder, "r.jsonl").len(), 3);
}

#[test]
fn a_game_that_two_psq_files_could_hold_is_not_guessed() {
    let folder = Folder::with(&[("o.txt", "h8i8 // side by side")]);
    for games in [1, 2] {
        folder
            .gatta(&format!("match gomoku random random --openings o.txt --games {games} --record a.psq"))
            .output();
    }
    assert!(folder.gatta("play --plain --replay a.psq --game 1").error(2).contains("`a-1.psq`"));
}
