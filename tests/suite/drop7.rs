//! Drop7, its hook and `greedy`. The 300 known cases script their draws, so they are unit tests of the hook.

use gatta::{Decision, Fact, Loader, Options, Player, Position};
use serde_json::Value;

use crate::support::{Folder, gatta, root};

/// Every position of a seeded game, and the moves between them.
fn transcript(loader: &Loader, policy: &str, seed: u64) -> (Vec<Vec<Fact>>, Vec<Fact>) {
    let game = loader.game("drop7").unwrap();
    let policy = Loader::new().policy(policy, &game).unwrap();
    let mut position = Position::with_options(&game, Options::new().seed(seed)).unwrap();
    let mut player = Player::with_options(&policy, &position, Options::new().seed(seed + 100)).unwrap();
    let mut positions = Vec::new();
    while !position.is_over() {
        position.play_chance().unwrap();
        let Decision::Play(chosen) = player.decide(&position).unwrap() else { panic!("it resigned") };
        position.play(&chosen).unwrap();
        positions.push(position.facts());
    }
    (positions, position.moves())
}

/// Within four standard errors, and some slack, since the known figure is a rounded sample too.
#[track_caller]
fn assert_mean(report: &Value, measure: &str, known: f64, slack: f64) {
    let figure = |key| report["measures"][measure][key].as_f64().unwrap();
    let mean = figure("mean");
    let error = figure("se");
    assert!((mean - known).abs() < 4.0 * error + slack, "{measure}: {mean} with an error of {error}");
}

#[test]
fn seeded_games_are_the_same_without_hooks() {
    for (policy, blank_rows) in [("random", 0), ("random", 1), ("greedy", 0), ("greedy", 1)] {
        let loader = Loader::new().set("BLANK_ROWS", blank_rows);
        for seed in 0..4 {
            let plain = transcript(&loader.clone().use_hooks(false), policy, seed);
            assert_eq!(transcript(&loader, policy, seed), plain, "{policy}, {blank_rows} rows, seed {seed}");
        }
    }
}

#[test]
fn playouts_are_the_same_without_hooks() {
    let full_column = "--board '#....../#....../#....../#....../#....../#....../#.3+56.'";
    for start in ["", "--set blank_rows=1", "--moves 'deal(5) drop(2) deal(1)'", full_column] {
        let command = format!("match drop7 random --games 100 --seed 5 --json {start}");
        let hooked = gatta(&command).json();
        let plain = gatta(&format!("{command} --no-hooks")).json();
        assert!(hooked["measures"]["points"].is_object());
        assert_eq!(hooked["measures"], plain["measures"], "{start}");
        assert_eq!(hooked["players"], plain["players"], "{start}");
    }
}

#[test]
fn the_bundled_hook_is_on() {
    assert!(Loader::new().game("drop7").unwrap().warnings().is_empty());
}

#[test]
fn an_edited_copy_plays_by_the_edit() {
    let rules = std::fs::read_to_string(root().join("rules/drop7/game.rules")).unwrap();
    let folder =
        Folder::with(&[("same.rules", &rules), ("mine.rules", &rules.replace("ROUND = 5", "ROUND = 1"))]);
    let same = folder.gatta("match same.rules random --seed 1 --json");
    let mine = folder.gatta("match mine.rules random --seed 1 --json");
    assert_eq!(same.stderr, "");
    assert!(mine.stderr.contains("the hook `drop7` is off"), "{}", mine.stderr);
    let same = &same.json()["measures"];
    let mine = &mine.json()["measures"];
    assert_ne!(same["rounds"], same["drops"]);
    assert_eq!(mine["rounds"], mine["drops"]);
    assert!(mine["drops"]["mean"].as_f64().unwrap() < 10.0);
}

#[test]
fn random_play_has_the_known_averages() {
    let report = gatta("match drop7 random --games 100000 --seed 1 --json").json();
    assert_mean(&report, "rounds", 6.375, 0.005);
    assert_mean(&report, "drops", 31.86, 0.02);
    let report = gatta("match drop7 random --set blank_rows=1 --games 100000 --seed 1 --json").json();
    assert_mean(&report, "drops", 26.74, 0.02);
    assert_mean(&report, "points", 74_973.0, 50.0);
}

#[test]
fn greedy_lasts_nine_rounds() {
    assert_mean(&gatta("match drop7 greedy --games 1000 --seed 1 --json").json(), "rounds", 9.0, 0.05);
}

fn features_source() -> String {
    std::fs::read_to_string(root().join("rules/drop7/features.rules")).unwrap()
}

/// What a policy prints at each decision of some games, which are played at random.
fn printed(loader: Loader, source: &str) -> Vec<String> {
    let game = Loader::new().game("drop7").unwrap();
    let policy = loader.file("mine.rules", source).policy("mine.rules", &game).unwrap();
    assert!(policy.warnings().is_empty(), "{:?}", policy.warnings());
    let mut lines = Vec::new();
    for seed in 0..24 {
        let mut position = Position::with_options(&game, Options::new().seed(seed)).unwrap();
        let mut player = Player::with_options(&policy, &position, Options::new().seed(seed)).unwrap();
        while !position.is_over() {
            position.play_chance().unwrap();
            let Decision::Play(chosen) = player.decide(&position).unwrap() else { panic!("it resigned") };
            position.play(&chosen).unwrap();
            lines.extend(player.take_output());
        }
    }
    lines
}

#[test]
fn every_feature_agrees_with_its_twin() {
    let source = features_source();
    let names = source.split("native \"drop7.").skip(1).map(|rest| rest.split('"').next().unwrap());
    let names: Vec<&str> = names.collect();
    let prints: String = names.iter().map(|name| format!("print \"{name} {{{name}()}}\"\n")).collect();
    let source =
        format!("{source}\nrule report {{ then {prints} choose random(collect(?m for legal(?m))) }}");
    let plain = printed(Loader::new().use_hooks(false), &source);
    assert_eq!(printed(Loader::new(), &source), plain);
    assert_eq!(names.len(), 14);
    for name in names {
        assert!(
            plain.iter().any(|line| line.starts_with(name) && !line.ends_with(" 0")),
            "{name} was always 0"
        );
    }
}

#[test]
fn features_plays_by_edited_weights_with_its_hooks_on() {
    let source = features_source();
    let folder = Folder::with(&[("mine.rules", &source.replace("* solid()", "* -9 * solid()"))]);
    let mean_rounds = |policy: &str| {
        let ran = folder.gatta(&format!("match drop7 {policy}:samples=1 --games 20 --seed 1 --json"));
        assert_eq!(ran.stderr, "");
        ran.json()["measures"]["rounds"]["mean"].as_f64().unwrap()
    };
    let bundled = mean_rounds("features");
    let mine = mean_rounds("./mine.rules");
    assert!(bundled > mine + 2.0, "{bundled} and {mine}");
}

#[test]
fn harmless_edits_change_no_result_of_a_hook() {
    let read = |file: &str| std::fs::read_to_string(root().join("rules/drop7").join(file)).unwrap();
    let edited = |file: &str| read(file).replace("?row", "?level").replace("?face", "?shown");
    let folder = Folder::with(&[
        (
            "game.rules",
            &format!("fact spare(n: int)  fn spares() {{ count(spare(_)) }}\n{}", edited("game.rules")),
        ),
        ("features.rules", &format!("fact note(n: int)\n{}", edited("features.rules"))),
        ("modern.rules", &edited("learn/modern.rules").replace("../features", "features")),
        ("train.rules", &edited("learn/train.rules")),
    ]);
    let report = |command: String| {
        let ran = folder.gatta(&format!("{command} --seed 1 --json"));
        assert!(!ran.stderr.contains("hook"), "{}", ran.stderr);
        ran.json()
    };
    let measures = |flag| {
        report(format!("match game.rules features.rules:samples=1 --games 2 {flag}"))["measures"].clone()
    };
    assert!(measures("").is_object());
    assert_eq!(measures(""), measures("--no-hooks"));

    // Learning by the rules is slow, and the tests of the learners compare the bundled files' hooks with it.
    for (verb, spec, flags) in
        [("evolve", "modern", "--generations 1 --population 5"), ("train", "train", "")]
    {
        let unseen = |files: String| {
            report(format!("{verb} {files} {flags} --games 1 --test-games 4 --fresh"))["unseen"].clone()
        };
        let bundled = unseen(format!("drop7 --with {spec}"));
        assert!(bundled.is_object());
        assert_eq!(unseen(format!("game.rules --with {spec}.rules")), bundled, "{verb}");
    }
}

#[test]
fn shadowing_a_built_in_switches_the_hook_off() {
    let rules = std::fs::read_to_string(root().join("rules/drop7/game.rules")).unwrap();
    let folder = Folder::with(&[("mine.rules", &format!("fn ceil(?n: float) -> int {{ 0 }}\n{rules}"))]);
    let ran = folder.gatta("match mine.rules random --games 2 --seed 1 --json");
    assert!(ran.stderr.contains("the hook `drop7` is off"), "{}", ran.stderr);
    assert!(ran.stderr.contains("fn ceil"), "{}", ran.stderr);
    assert_eq!(ran.json()["measures"]["rounds"]["mean"], 0.0);
}
