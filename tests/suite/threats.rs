//! The `threats` policy.

use std::fs;
use std::time::Duration;

use gatta::{Decision, Loader, Player, Position};
use serde_json::Value;

use crate::support::{Folder, gatta, root};

const QUIET: &str = "--set size=9 --moves 'place(5, 5) place(5, 6) place(4, 4)'";

fn source() -> String {
    fs::read_to_string(root().join("rules/gomoku/threats.rules")).unwrap()
}

/// A folder whose `mine.rules` is the policy, with one piece of text replaced.
fn edited(old: &str, new: &str) -> Folder {
    assert!(source().contains(old), "{old}");
    Folder::with(&[("mine.rules", &source().replacen(old, new, 1))])
}

/// What a policy prints in each position of a random game, as this loader loads it.
fn printed(loader: Loader, text: &str, size: usize, exactly_five: bool) -> Vec<String> {
    let loader = loader.file("probe.rules", text);
    let game = loader.clone().set("size", size).set("exactly_five", exactly_five).game("gomoku").unwrap();
    let policy = loader.policy("probe.rules", &game).unwrap();
    let mut position = Position::new(&game).unwrap();
    assert!(policy.warnings().is_empty(), "a hook is off");
    let mut player = Player::new(&policy, &position).unwrap();
    for ply in 0.. {
        if position.is_over() {
            break;
        }
        if ply % 16 == 13 {
            player.decide(&position).unwrap();
        }
        let moves = position.legal_moves();
        position.play(&moves[(ply * ply * 7919 + size) % moves.len()]).unwrap();
    }
    player.take_output()
}

#[test]
fn shapes_and_worth_agree_with_their_twins() {
    let text = source()
        + "rule probe priority 9 {
             then
               print if EXACTLY_FIVE { worth(x, WORTH) } else { worth(o, URGENCY) }
               for cell(?row, ?col, _), ?stone in [x, o] {
                 print collect(shape(?row, ?col, ?axis, ?stone) for ?axis in AXES)
                 print shapes(?row, ?col, ?stone)
               }
               resign
           }";
    let mut all = String::new();
    for (size, exactly_five) in [(5, false), (7, true), (8, false), (9, true)] {
        let hooked = printed(Loader::new(), &text, size, exactly_five);
        let plain = printed(Loader::new().use_hooks(false), &text, size, exactly_five);
        assert_eq!(hooked, plain, "{size} {exactly_five}");
        all.extend(hooked);
    }
    for shape in
        "dead one open_one two open_two wide_two three open_three wide_three four open_four five".split(' ')
    {
        assert!(all.contains(&format!("[{shape},")), "no position had the shape {shape}");
    }
}

#[test]
fn neither_hooks_nor_threads_change_a_match() {
    for exactly_five in [false, true] {
        let results = |flag: &str| {
            let game = format!("gomoku --set size=7 --set exactly_five={exactly_five}");
            let ran =
                gatta(&format!("match {game} threats:nodes=300 random --games 2 --seed 3 --json {flag}"));
            assert!(!ran.stderr.contains("hook"), "{}", ran.stderr);
            let report = ran.json();
            [report["mean_length"].clone(), report["players"][0]["wins"].clone()]
        };
        let on_one_thread = results("--threads 1");
        assert_eq!(results("--threads 2"), on_one_thread);
        assert_eq!(results("--no-hooks"), on_one_thread);
    }
}

#[test]
fn it_beats_weights_even_on_a_small_budget() {
    for game in ["--set size=15", "--set size=20 --set exactly_five=true"] {
        let report =
            gatta(&format!("match gomoku {game} threats:nodes=2000 weights --games 2 --seed 1 --json"));
        assert_eq!(report.json()["players"][0]["wins"], 2, "{game}");
    }
}

#[test]
fn it_plays_on_boards_of_every_size() {
    for size in [1, 2, 5, 6] {
        let arguments =
            format!("match gomoku --set size={size} threats:nodes=300 threats:nodes=0 --games 2 --json");
        assert!(gatta(&arguments).json()["mean_length"].as_f64().unwrap() >= f64::from(size));
    }
    let corner = "--moves 'place(56, 56) place(1, 1) place(55, 55)'";
    gatta(&format!("explain gomoku threats:nodes=500 --set size=56 {corner}")).output();
    let error = gatta("explain gomoku threats --set size=57").error(1);
    assert!(error.contains("does not accept these values"), "{error}");
}

#[test]
fn it_has_a_move_when_there_is_no_time() {
    let loader = Loader::new();
    let game = loader.game("gomoku").unwrap();
    let policy = loader.policy("threats", &game).unwrap();
    let mut position = Position::new(&game).unwrap();
    let mut player = Player::new(&policy, &position).unwrap();
    player.set_time(Some(Duration::ZERO));
    for _ in 0..6 {
        let Decision::Play(chosen) = player.decide(&position).unwrap() else { panic!("it resigned") };
        position.play(&chosen).unwrap();
    }
}

#[test]
fn editing_a_table_changes_the_play_with_the_hooks_on() {
    let explain = |folder: Folder| -> Value {
        let ran = folder.gatta(&format!("explain gomoku mine.rules:nodes=2000 {QUIET} --json"));
        assert!(!ran.stderr.contains("hook"), "{}", ran.stderr);
        ran.json()["chosen"].clone()
    };
    let perverse = "const WORTH = [[[open_two], -50, -50], [[wide_two], -50, -50]]\nconst OLD = [";
    assert_ne!(explain(edited("const WORTH = [", perverse)), explain(edited("", "")));
}

#[test]
fn the_searches_run_in_a_copy_with_renamed_variables_and_unused_declarations() {
    let game = fs::read_to_string(root().join("rules/gomoku/game.rules")).unwrap();
    let folder = Folder::with(&[
        ("game.rules", &format!("fact spare(n: int)\n{}", game.replace("?player", "?side"))),
        ("mine.rules", &format!("fn spare_count() {{ 1 }}\n{}", source().replace("?mover", "?side"))),
    ]);
    let moves = |game: &str, policy: &str| {
        let ran = folder.gatta(&format!("explain {game} {policy}:nodes=500 {QUIET} --seed 1 --json"));
        assert!(!ran.stderr.contains("hook"), "{}", ran.stderr);
        let explained = ran.json();
        let moves = explained["moves"].as_array().unwrap();
        moves.iter().map(|listed| [listed["move"].clone(), listed["score"].clone()]).collect::<Vec<_>>()
    };
    assert_eq!(moves("game.rules", "mine.rules"), moves("gomoku", "threats"));
}

#[test]
fn an_edit_to_worth_warns_that_the_search_ignores_it() {
    let folder = edited("- look_up(?table, DEFENCE", "+ look_up(?table, DEFENCE");
    let said = folder.gatta("check mine.rules").stderr;
    assert!(said.contains("the edit to `worth` cannot change what `look_ahead` finds"), "{said}");
}

#[test]
fn a_bad_table_or_limit_is_an_error_that_says_so() {
    for (old, new, message) in [
        ("const WORTH = [", "const WORTH = [[[fore], 1, 2],", "[[fore], 1, 2] is not a row of a table"),
        ("const WORTH = [", "const WORTH = [[[five], 10001, 2],", "from -10000 to 10000"),
        ("const URGENCY = [", "const URGENCY = [[[four], 1, 2],", "two rows for [four]"),
        ("const WIDTHS = [", "const WIDTHS = [0, ", "a width must be 1 or more, but is 0"),
        ("RADIUS: int = ", "RADIUS: int = 4 + ", "the radius must be from 1 to 5"),
        ("NODES: int = ", "NODES: int = -", "the number of nodes must be 0 or more"),
        ("FOURS, NODES, ", "FOURS, NODES, 1 + ", "a share must be from 0 to 1"),
    ] {
        let ran = edited(old, new).gatta(&format!("explain gomoku mine.rules {QUIET}"));
        assert!(ran.status != 0 && ran.stderr.contains(message), "{new}: {}", ran.stderr);
    }
}

#[test]
fn the_searches_refuse_a_game_with_other_rules() {
    let game = fs::read_to_string(root().join("rules/gomoku/game.rules")).unwrap();
    let folder = Folder::with(&[
        ("mine.rules", &source()),
        ("misere.rules", &game.replace("win ?player", "lose ?player")),
    ]);
    let error = folder.gatta("explain misere.rules mine.rules").error(1);
    assert!(error.contains("the hook `gomoku.win_by_fours` cannot be used"), "{error}");
}

#[test]
fn explain_names_the_reason_for_each_kind_of_move() {
    for (moves, rule) in [
        ("place(5, 4) place(1, 1) place(5, 5) place(1, 9) place(5, 6) place(9, 1)", "make_open_four"),
        (
            "place(5, 4) place(1, 1) place(5, 5) place(1, 9) place(3, 6) place(9, 1) place(4, 6) place(9, 9)",
            "continuous_threes",
        ),
        ("place(5, 5) place(5, 6) place(4, 4)", "balance_of_shapes"),
    ] {
        let said =
            gatta(&format!("explain gomoku threats:nodes=3000 --set size=9 --moves '{moves}'")).output();
        assert!(said.contains(rule), "{said}");
    }
}

#[test]
fn its_records_keep_the_digest_of_the_first_release() {
    let folder = crate::support::Folder::with(&[]);
    folder.gatta("match gomoku threats:nodes=100 random --games 1 --seed 1 --record games.jsonl").output();
    assert!(folder.read("games.jsonl").contains(r#""digest":"72a3658f12d4f8d1""#));
}
