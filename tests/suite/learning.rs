//! `gatta evolve` and `gatta train`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Folder, gatta, root};

const SMALL: &str = "--depth 5 --population 10 --games 3 --test-games 8";
const NO_WARNINGS: Value = Value::Array(Vec::new());

fn read(folder: &Folder, name: &str) -> Vec<u8> {
    fs::read(folder.path().join(name)).unwrap()
}

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn evolution_is_the_same_with_the_twin_without_it_and_on_any_threads() {
    for flags in [
        "--seed 1",
        "--seed 2 --mode column",
        "--seed 3 --set blank_rows=1 --deviation off",
        "--seed 4 --with modern",
    ] {
        let run = |how: &str| {
            let folder = Folder::with(&[]);
            let ran = folder.gatta(&format!("evolve drop7 {SMALL} --generations 2 {flags} {how}"));
            assert!(!ran.stderr.contains("is off"), "{}", ran.stderr);
            (ran.output(), read(&folder, "evolved.checkpoint"), read(&folder, "evolved.rules"))
        };
        let fast = run("--threads 1");
        assert!(fast == run("--threads 3") && fast == run("--no-hooks"), "{flags}");
    }
}

#[test]
fn the_written_policy_plays_exactly_as_its_tree_did() {
    for flags in ["--depth 8", "--depth 7 --mode column", "--depth 1", "--with modern"] {
        let folder = Folder::with(&[]);
        let command = "evolve drop7 --population 10 --games 5 --test-games 20 --generations 2 --seed 7";
        let evolved = folder.gatta(&format!("{command} {flags} --json")).json();
        let played = folder.gatta("match drop7 evolved.rules --games 20 --seed 7 --json").json();
        let rounds = &played["measures"]["rounds"];
        assert_eq!(rounds["mean"], evolved["unseen"]["mean"], "{flags}");
        assert_eq!(rounds["se"], evolved["unseen"]["se"], "{flags}");
        assert_eq!(folder.gatta("check evolved.rules --json").json()["warnings"], NO_WARNINGS, "{flags}");
    }
}

/// Sends a signal once the command has reported some progress, and gives its exit status.
pub fn stopped_by(signal: &str, folder: &Folder, arguments: &str, lines: usize) -> Option<i32> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatta"));
    let mut child =
        command.args(arguments.split(' ')).current_dir(folder.path()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    progress.nth(lines).unwrap().unwrap();
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    // The child would block if nobody read the rest of its reports.
    for line in progress {
        line.unwrap();
    }
    child.wait().unwrap().code()
}

#[cfg(unix)]
#[test]
fn a_resumed_evolution_ends_as_an_unbroken_one() {
    let broken = Folder::with(&[]);
    let whole = Folder::with(&[]);
    let endless = format!("evolve drop7 {SMALL} --generations 1000000");
    assert_eq!(stopped_by("INT", &broken, &format!("{endless} --seed 5"), 1), Some(130));
    assert_eq!(stopped_by("KILL", &broken, &endless, 2), None);
    let checkpoint: Value = serde_json::from_slice(&read(&broken, "evolved.checkpoint")).unwrap();
    let done = checkpoint["history"].as_array().unwrap().len();
    let command = format!("evolve drop7 {SMALL} --generations {} --seed 5", done + 3);
    let resumed = broken.gatta(&command);
    assert!(resumed.stderr.contains(&format!("going on from generation {done}")), "{}", resumed.stderr);
    assert_eq!(resumed.output(), whole.gatta(&command).output());
    for file in ["evolved.rules", "evolved.csv", "evolved.svg", "evolved.checkpoint"] {
        assert!(read(&broken, file) == read(&whole, file), "{file}");
    }
    assert_eq!(String::from_utf8(read(&whole, "evolved.csv")).unwrap().lines().count(), done + 4);
}

#[cfg(unix)]
#[test]
fn training_is_the_same_with_the_twin_without_it_and_when_resumed() {
    let weights = |folder: &Folder, command: &str| {
        let ran = folder.gatta(command);
        assert!(!ran.stderr.contains("is off"), "{}", ran.stderr);
        (ran.output(), read(folder, "trained.weights"))
    };
    let fast = Folder::with(&[]);
    let plain = Folder::with(&[]);
    let broken = Folder::with(&[]);
    let short = "train drop7 --games 6 --test-games 2 --seed 1";
    assert!(weights(&fast, short) == weights(&plain, &format!("{short} --no-hooks")));
    let explained = |flags| {
        let command =
            format!("explain drop7 trained.rules:depth=1 --set blank_rows=2 --seed 3 --json {flags}");
        fast.gatta(&command).untimed_json()
    };
    assert_eq!(explained(""), explained("--no-hooks"));

    let long = "train drop7 --games 160 --test-games 2 --seed 1";
    assert_eq!(stopped_by("INT", &broken, long, 0), Some(130));
    assert!(weights(&broken, long) == weights(&fast, &format!("{long} --fresh")));
}

#[test]
fn training_is_the_same_on_any_threads() {
    for flags in ["tictactoe --games 20", "drop7 --with champion --games 20"] {
        let run = |threads: u32| {
            let folder = Folder::with(&[]);
            let ran = folder.gatta(&format!("train {flags} --test-games 10 --seed 1 --threads {threads}"));
            assert!(!ran.stderr.contains("is off"), "{}", ran.stderr);
            (ran.output(), read(&folder, "trained.weights"), read(&folder, "trained.rules"))
        };
        assert!(run(1) == run(5), "{flags}");
    }
}

/// A bet is worth 3 on average, so three turns are worth 9.
#[test]
fn training_averages_over_draws_and_can_write_a_selective_search() {
    let game = "game bets { players solo  measure purse = first(?n for total(?n)) }
        fact total(n: int) key()  fact turns(left: 0..=3) key()  init { total(0), turns(3) }
        move bet(?on) { when turns(?left), ?on in [red, black]
          then assert total(purse() + if random([red, black, green]) == ?on { 9 } else { 0 }), assert turns(?left - 1) }
        move keep() { when turns(?left) then assert total(purse() + 2), assert turns(?left - 1) }
        rule finish { when turns(0) then draw }";
    let spec = "policy for \"bets.rules\"  query to_go(?left: 0..=3) { turns(?left) }
        network outlook(features: [to_go], hidden: 16, lambda: 0.0, samples: 3, within: 0.5)";
    let folder = Folder::with(&[("bets.rules", game), ("spec.rules", spec)]);
    folder.gatta("train bets.rules --with spec.rules --games 300 --test-games 2 --seed 1").output();
    let found = folder.gatta("explain bets.rules trained.rules --seed 1 --json").json();
    assert_eq!(found["search"]["method"], "selective");
    // With the luck taken off, the targets have no noise at all.
    assert!((figure(&found["moves"][0]["score"]) - 9.0).abs() < 0.001, "{found}");
}

#[test]
fn both_learn_to_beat_random_at_tictactoe() {
    for command in [
        "evolve tictactoe --generations 5 --games 20 --population 20 --test-games 50",
        "train tictactoe --games 1500 --test-games 50",
    ] {
        let folder = Folder::with(&[]);
        folder.gatta(&format!("{command} --seed 1 --out learnt")).output();
        let report = &folder.gatta("match tictactoe learnt.rules random --games 200 --seed 99 --json").json()
            ["players"][0];
        assert!(figure(&report["wins"]) > 150.0 && figure(&report["losses"]) < 20.0, "{command}: {report}");
    }
}

#[test]
fn a_users_game_and_declaration_need_no_rust() {
    let game = fs::read_to_string(root().join("rules/pebbles/game.rules")).unwrap();
    let spec =
        "policy for \"nim.rules\"  param MODULUS: int = 4  network outlook(features: [rest], hidden: 16)
        query rest(?r: 0..=3) { pile(?n), let ?r = ?n % MODULUS }";
    let folder = Folder::with(&[("nim.rules", &game), ("spec.rules", spec)]);
    folder.gatta("train nim.rules --with spec.rules --games 2000 --seed 1").output();
    assert_eq!(
        folder.gatta("audit nim.rules trained.rules --as second --set pebbles=9 --json").json()["losses"],
        0
    );
    assert_eq!(folder.gatta("check trained.rules --json").json()["warnings"], NO_WARNINGS);
    fs::create_dir(folder.path().join("out")).unwrap();
    folder.gatta("train nim.rules --with spec.rules --games 2 --test-games 2 --out out/n").output();
    assert!(String::from_utf8(read(&folder, "out/n.rules")).unwrap().contains("policy for \"../nim.rules\""));
}

#[test]
fn weights_are_checked_on_load_and_nothing_is_overwritten() {
    let folder =
        Folder::with(&[("mine.rules", "/// Learnt by rote.\npolicy for tictactoe"), ("data.csv", "a,b")]);
    let train = "train tictactoe --games 5 --test-games 2";
    assert!(folder.gatta(&format!("{train} --out mine.rules")).error(2).contains("is not a learnt policy"));
    assert!(folder.gatta(&format!("{train} --out data")).error(2).contains("`data.csv` is there already"));
    folder.gatta(&format!("{train} --seed 1")).output();
    assert!(folder.gatta(&format!("{train} --seed 2")).error(2).contains("made with the seed 1"));
    assert!(folder.gatta("evolve tictactoe --out trained").error(1).contains("has been left as it is"));

    let good = read(&folder, "trained.weights");
    let rules = String::from_utf8(read(&folder, "trained.rules")).unwrap();
    let mut flipped = good.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let newer = [b"gatta weights, version 2", &good[24..]].concat();
    for (bytes, message) in [
        (&good[..good.len() - 4], "damaged"),
        (&flipped, "damaged"),
        (&newer, "a newer gatta"),
        (b"", "not a file of weights"),
    ] {
        fs::write(folder.path().join("trained.weights"), bytes).unwrap();
        assert!(folder.gatta("check trained.rules").error(1).contains(message), "{message}");
    }
    fs::write(folder.path().join("trained.weights"), good).unwrap();
    fs::write(folder.path().join("trained.rules"), rules.replace("[square, line]", "[line, square]"))
        .unwrap();
    assert!(folder.gatta("check trained.rules").error(1).contains("another shape"));
}

#[test]
fn a_wrong_declaration_is_refused() {
    for (command, declaration, message) in [
        ("evolve", "evolve f(functions: [ad], terminals: [one])", "did you mean `add`?"),
        ("evolve", "evolve f(functions: [one], terminals: [one])", "must take one int or two"),
        ("evolve", "evolve f(functions: [add])", "needs `functions"),
        ("evolve", "evolve f(functions: [add], terminals: [huge])", "must give a 32-bit int"),
        ("train", "network f(features: [one])", "the name of a query"),
        ("train", "network f(features: [q]) query q(?n: int) { let ?n = 1 }", "must be a range"),
        (
            "train",
            "network f(features: [q]) query q(?n: 0..=1) { let ?n = one() + 1 }",
            "must be an int in 0..=1",
        ),
        ("train", "network f(features: [q], hidden: 5) query q() { true }", "a multiple of 16"),
        ("train", "network f(features: [q], lambda: 1.5) query q() { true }", "at most 1"),
    ] {
        let text = format!(
            "policy for tictactoe fn add(?a, ?b) {{ ?a + ?b }} fn one() {{ 1 }} fn huge() {{ 2 ** 40 }} {declaration}"
        );
        let error = Folder::with(&[("l.rules", &text)])
            .gatta(&format!("{command} tictactoe --with l.rules"))
            .error(1);
        assert!(error.contains(message), "{error}");
    }
    assert!(gatta("train pebbles").error(2).contains("--with FILE"));
}

/// These were written by version 1 of each format.
#[test]
fn stored_files_still_load() {
    let names = [
        "evolved.checkpoint",
        "trained.checkpoint",
        "trained.rules",
        "trained.weights",
        "lesson.rules",
        "genes.rules",
        "game.rules",
    ];
    let folder = Folder::with(&[]);
    for name in names {
        fs::copy(root().join("tests/data/learning").join(name), folder.path().join(name)).unwrap();
    }
    assert_eq!(folder.gatta("explain game.rules trained.rules --json").json()["chosen"], "take(2)");
    let evolved = folder.gatta("evolve game.rules --with genes.rules --games 4 --generations 3");
    assert!(
        evolved.status == 0 && evolved.stderr.contains("going on from generation 2"),
        "{}",
        evolved.stderr
    );
    let trained = folder.gatta("train game.rules --with lesson.rules --games 1001");
    assert!(
        trained.status == 0 && trained.stderr.contains("going on from 1,000 games"),
        "{}",
        trained.stderr
    );
}

/// A folder with the stored files that `gatta evolve` needs.
fn stored_evolution() -> Folder {
    let folder = Folder::with(&[]);
    for name in ["evolved.checkpoint", "genes.rules", "game.rules"] {
        fs::copy(root().join("tests/data/learning").join(name), folder.path().join(name)).unwrap();
    }
    folder
}

const STORED_EVOLUTION: &str =
    "evolve game.rules --with genes.rules --games 4 --generations 2 --test-games 2";

#[test]
fn a_stored_checkpoint_is_written_back_byte_for_byte() {
    let folder = stored_evolution();
    let stored = folder.read("evolved.checkpoint");
    folder.gatta(STORED_EVOLUTION).output();
    assert_eq!(folder.read("evolved.checkpoint"), stored);
}

#[test]
fn a_wrong_checkpoint_is_refused_with_the_reason() {
    for (old, new, message) in [
        (r#""version":1,"rules""#, r#""version":2,"laws""#, "version 2, and needs a newer gatta"),
        ("gatta evolution", "gatta record", "is not a checkpoint"),
        (r#""rules":"0"#, r#""rules":"1"#, "other rules or parameters"),
        (r#""depth":3"#, r#""depth":4"#, r#"other settings: {"mode":"score","depth":4,"#),
        ("f0 f0 3 1", "f9 f0 3 1", "damaged"),
        ("f0 f0 3 1", "f0 3 1", "damaged"),
        (r#""0.575""#, r#""much""#, "damaged"),
    ] {
        let folder = stored_evolution();
        folder.write("evolved.checkpoint", folder.read("evolved.checkpoint").replace(old, new));
        let ran = folder.gatta(STORED_EVOLUTION);
        assert!(ran.status != 0 && ran.stderr.contains(message), "{new}: {}", ran.stderr);
    }
}
