//! `gatta tune`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, root};

const GUESS: &str = "tune game.rules start.rules --vary n=0..50";

/// Each seat names a number once, and the highest wins. Nothing is left to luck.
const AUCTION: &str = "game auction { players a, b }
fact bid(who: symbol, n: int) key(who)
move name(?n) { when turn(?p), not bid(?p, _), ?n in 0..=9 then assert bid(?p, ?n) }
rule close { when count(bid(_, _)) == count(player(_)), bid(?p, ?n), not { bid(?q, ?m), ?q != ?p, ?m >= ?n } then win ?p }";

const BIDDER: &str = "policy for any  param N = 0  rule bid_it { when ?move <- name(N) then choose ?move }";

const TABLES: &str = "policy for tictactoe
param KEEN = false
param SCALE: float = 1
enum Place { corner, centre }
/// By place.
const WORTH = [
  // place      first  second
  [[corner],        1,     -2],
  [[centre, 7],     3,    0.5],
]
const COMPUTED = collect([symbol(\"UK\"), ?n] for ?n in 1..=2)
rule like_the_centre { when KEEN, ?move <- place(2, 2) then score ?move += SCALE * WORTH[1][1] * COMPUTED[0][1] }";

/// With a copy of each file in `tests/data/tuning/`, but for the checkpoint.
fn guessing() -> Folder {
    let folder = Folder::with(&[]);
    for name in ["game.rules", "start.rules"] {
        folder.write(name, stored(name));
    }
    folder
}

fn stored(name: &str) -> String {
    fs::read_to_string(root().join("tests/data/tuning").join(name)).unwrap()
}

#[track_caller]
fn assert_says(said: &str, expected: &str) {
    assert!(said.contains(expected), "no `{expected}` in:\n{said}");
}

#[test]
fn finds_the_best_value_and_writes_a_policy_that_plays_as_reported() {
    let folder = guessing();
    fs::create_dir_all(folder.path().join("far/away")).unwrap();
    let report = folder.gatta(&format!("{GUESS} --games 1500 --seed 1 --out far/away/best --json")).json();
    assert_eq!((&report["best"], &report["gain"]["verdict"]), (&json!({"N": 30}), &json!("better")));
    // Both policies had the same luck, so their difference has no noise at all.
    assert_eq!(report["gain"]["interval"], json!([28.0, 28.0]));
    assert!(report["games"].as_u64().unwrap() <= 1500);
    for (policy, key) in [("far/away/best.rules", "unseen"), ("start.rules", "start")] {
        let played = folder.gatta(&format!("match game.rules {policy} --games 1000 --seed 1 --json")).json();
        assert_eq!(played["measures"]["nearness"]["mean"], report[key]["mean"]);
        assert_eq!(played["measures"]["nearness"]["se"], report[key]["se"]);
    }
    assert_eq!(folder.gatta("check far/away/best.rules --json").json()["warnings"], json!([]));
    assert_says(&folder.read("far/away/best.svg"), "nearness");
}

#[test]
fn serves_two_seats_and_three_with_an_opponent_or_without_on_any_threads() {
    for players in ["a, b", "a, b, c"] {
        for against in ["", "--against bidder.rules:n=7"] {
            let run = |threads: u32| {
                let game = AUCTION.replace("a, b", players);
                let folder = Folder::with(&[("game.rules", &game), ("bidder.rules", BIDDER)]);
                let command =
                    format!("tune game.rules bidder.rules --vary N=0..9 --games 300 --seed 2 {against}");
                let report = folder.gatta(&format!("{command} --threads {threads} --json")).json();
                (report, folder.read("tuned.checkpoint"))
            };
            let (report, checkpoint) = run(1);
            assert!(report["best"]["N"].as_u64().unwrap() >= 8, "{players} {against}: {report}");
            // With so many threads, a candidate's games are shared among them.
            if players == "a, b, c" {
                assert_eq!((report, checkpoint), run(8));
            }
        }
    }
}

#[test]
fn games_that_repeat_are_no_evidence_of_a_gain() {
    let folder = Folder::with(&[("game.rules", AUCTION), ("bidder.rules", BIDDER)]);
    let command = "tune game.rules bidder.rules --vary N=0..9 --games 100 --seed 1 --random-openings 0";
    let report = folder.gatta(&format!("{command} --json")).json();
    assert_eq!((&report["unseen"]["games"], &report["unseen"]["mean"]), (&json!(2), &json!(1.0)));
    assert_says(&folder.gatta(command).output(), "within the noise");
}

#[test]
fn tables_keep_their_symbols_and_layout_and_settings_are_kept() {
    let folder = Folder::with(&[("tables.rules", TABLES)]);
    let vary =
        "--vary worth[_][1]=10..99 --vary WORTH[1][2]=2..3 --vary COMPUTED=5..6 --vary scale=0.25..0.75";
    let ran =
        folder.gatta(&format!("tune tictactoe tables.rules:keen=true {vary} --games 20 --seed 1 --json"));
    assert_says(&ran.stderr, "--random-openings 2");
    let best = &ran.json()["best"];
    let names: Vec<&String> = best.as_object().unwrap().keys().collect();
    assert_eq!(
        names,
        ["WORTH[0][1]", "WORTH[1][1]", "WORTH[1][2]", "COMPUTED[0][1]", "COMPUTED[1][1]", "SCALE"]
    );
    assert!(best["WORTH[0][1]"].is_i64() && (0.25..=0.75).contains(&best["SCALE"].as_f64().unwrap()));
    let text = folder.read("tuned.rules");
    assert_says(&text, "extends \"tables.rules\"\n\nparam KEEN = true\n");
    assert_says(&text, &format!("param SCALE: float = {}\n", best["SCALE"]));
    assert_says(&text, "/// By place.\nconst WORTH = [\n  // place      first  second\n");
    assert_says(&text, &format!("  [[corner],       {},     -2],\n", best["WORTH[0][1]"]));
    assert_says(&text, &format!("const COMPUTED = [[symbol(\"UK\"), {}], ", best["COMPUTED[0][1]"]));
    folder.gatta("tune tictactoe tuned.rules --vary WORTH[1][0]=0..9 --games 20 --out again.rules").output();
}

#[test]
fn a_bundled_policy_is_extended_by_name_and_some_openings_are_kept_unseen() {
    let book: String =
        (1..=3).flat_map(|row| (1..=3).map(move |col| format!("place({row}, {col})\n"))).collect();
    let folder = Folder::with(&[
        ("book.txt", &format!("{book}place(1, 1) place(1, 2)")),
        ("first.rules", "policy for any ties first param N = 1"),
    ]);
    let report =
        folder.gatta("tune tictactoe first.rules --vary N=1..2 --games 20 --openings book.txt --json").json();
    assert_eq!((&report["random_openings"], &report["unseen"]["games"]), (&json!(0), &json!(4)));
    folder
        .gatta("tune tictactoe alphabeta --vary depth=1..2 --games 20 --out deep.rules --draw-after 6")
        .output();
    assert_says(&folder.read("deep.rules"), "policy for tictactoe\nextends alphabeta\n");
}

#[test]
fn a_policy_that_is_given_another_game_keeps_its_own() {
    let folder = guessing();
    folder.write("other.rules", stored("game.rules").replace("game guess", "game other"));
    folder.gatta("tune other.rules start.rules --vary N=0..50 --games 20").output();
    folder.gatta("match other.rules tuned.rules --games 1").output();
}

#[test]
fn a_wrong_request_is_refused_and_nothing_is_written() {
    let folder = guessing();
    folder.write("tables.rules", TABLES);
    for (arguments, expected) in [
        ("game.rules start.rules --vary M=0..5", "no parameter or constant `M`"),
        ("game.rules start.rules --vary N=5..0", "LOW must be less than HIGH"),
        ("game.rules start.rules --vary N=0..0.5", "fraction"),
        ("game.rules start.rules --vary N=0..51", "does not load at an end of the ranges"),
        ("game.rules start.rules --vary N=0..5 --vary n=0..6", "has a range already"),
        ("game.rules start.rules --vary N[0]=0..5", "no such number"),
        ("game.rules start.rules --vary N=0..5 --against random", "for one player"),
        ("game.rules start.rules --vary N=0..5 --out tables.rules", "not a learnt policy"),
        ("game.rules start.rules --vary N=0..5 --out start.rules", "give another name"),
        ("game.rules start.rules --vary N=0..5 --random-openings 1", "found no opening"),
        ("game.rules random --vary N=0..5", "nothing to tune"),
        ("tictactoe tables.rules --vary KEEN=0..1", "no such number"),
        ("tictactoe tables.rules --vary WORTH[2]=0..1", "no such number"),
        ("tictactoe tables.rules --vary WORHT=0..1", "did you mean `WORTH`"),
        ("gomoku weights --vary SIZE=5..9", "parameter of the game"),
    ] {
        assert_says(&folder.gatta(&format!("tune {arguments}")).error(2), expected);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3, "{arguments}");
    }
}

#[test]
fn candidates_that_fail_count_as_the_worst() {
    let folder = guessing();
    let fragile = "rule fail priority 1 { when ?move <- name(0) then score ?move += 1 / max(0, 21 - N) }";
    folder.write("start.rules", stored("start.rules") + fragile);
    let ran = folder.gatta(&format!("{GUESS} --games 1000 --seed 1 --json"));
    assert_eq!(ran.stderr.matches("a candidate failed").count(), 1, "{}", ran.stderr);
    assert_says(&ran.stderr, "by zero");
    let report = ran.json();
    assert!((15..=20).contains(&report["best"]["N"].as_u64().unwrap()), "{report}");
    assert!(report["failures"].as_u64().unwrap() > 0);
}

#[cfg(unix)]
#[test]
fn an_interrupted_tuning_ends_as_an_unbroken_one() {
    let broken = guessing();
    let whole = guessing();
    let endless = format!("{GUESS} --batch 2 --games 1000000000 --seed 5");
    assert_eq!(crate::learning::stopped_by("INT", &broken, &endless, 2), Some(130));
    let checkpoint: Value = serde_json::from_str(&broken.read("tuned.checkpoint")).unwrap();
    let played = checkpoint["history"].as_array().unwrap().last().unwrap()["games"].as_u64().unwrap();
    let command = format!("{GUESS} --batch 2 --games {}", played + 500);
    let resumed = broken.gatta(&command);
    assert_says(&resumed.stderr, "going on from");
    assert_eq!(resumed.output(), whole.gatta(&format!("{command} --seed 5")).output());
    for file in ["tuned.rules", "tuned.csv", "tuned.checkpoint"] {
        assert_eq!(broken.read(file), whole.read(file), "{file}");
    }
}

#[test]
fn the_first_version_of_the_checkpoint_still_loads_and_a_wrong_one_is_refused() {
    let folder = guessing();
    let checkpoint = stored("version-1.checkpoint");
    folder.write("tuned.checkpoint", &checkpoint);
    let report = folder.gatta(&format!("{GUESS} --games 2 --json")).json();
    assert_eq!((&report["best"]["N"], &report["seed"]), (&json!(30), &json!(1)));
    assert_eq!(folder.read("tuned.checkpoint"), checkpoint);
    for (arguments, expected) in [
        (format!("{GUESS} --seed 2"), "the seed 1"),
        (format!("{GUESS} --draw-after 9"), "`--draw-after`"),
        (GUESS.replace("0..50", "0..40"), "other names or ranges"),
        (GUESS.replace("start.rules", "start.rules:n=3"), "other rules or parameters"),
    ] {
        assert_says(&folder.gatta(&arguments).error(2), expected);
    }
    for (from, to, expected) in [
        ("\"version\":1", "\"version\":2", "newer gatta"),
        ("\"deviation\":", "\"deviation\":-", "damaged"),
        ("\"checked\":[", "\"checked\":[1.0,", "damaged"),
    ] {
        folder.write("tuned.checkpoint", checkpoint.replace(from, to));
        assert_says(&folder.gatta(GUESS).error(1), expected);
    }
    assert_says(
        &folder.gatta("match game.rules start.rules --record tuned.checkpoint").error(2),
        "is a checkpoint",
    );
}
