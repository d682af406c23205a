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
        let [hooked, plain] = ["", "--no-hooks"].map(|flag| gatta(&format!("{command} {flag}")).json());
        assert!(hooked["measures"]["points"].is_object());
        assert_eq!(
            (&hooked["measures"], &hooked["players"]),
            (&plain["measures"], &plain["players"]),
            "{start}"
        );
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
    let [same, mine] =
        ["same", "mine"].map(|name| folder.gatta(&format!("match {name}.rules random --seed 1 --json")));
    assert_eq!(same.stderr, "");
    assert!(mine.stderr.contains("the hook `drop7` is off"), "{}", mine.stderr);
    let [same, mine] = [same, mine].map(|ran| ran.json()["measures"].clone());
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
fn printed(source: &str, uses_hooks: bool) -> Vec<String> {
    let game = Loader::new().game("drop7").unwrap();
    let policy =
        Loader::new().use_hooks(uses_hooks).file("mine.rules", source).policy("mine.rules", &game).unwrap();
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
    let [hooked, plain] = [true, false].map(|uses_hooks| printed(&source, uses_hooks));
    assert_eq!(hooked, plain);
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
    let [bundled, mine] = ["features", "./mine.rules"].map(|policy| {
        let ran = folder.gatta(&format!("match drop7 {policy}:samples=1 --games 20 --seed 1 --json"));
        assert_eq!(ran.stderr, "");
        ran.json()["measures"]["rounds"]["mean"].as_f64().unwrap()
    });
    assert!(bundled > mine + 2.0, "{bundled} and {mine}");
}
