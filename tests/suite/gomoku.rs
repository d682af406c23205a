//! Gomoku, its hook, and its `weights` policy.

use gatta::{Decision, Loader, Options, Player, Position};
use serde_json::Value;

use crate::support::{Folder, gatta, root};

const SNOWFLAKE: [&str; 12] = [
    "",
    "",
    "",
    "...X...X...X",
    "....X..X..X",
    ".....X.X.X",
    "......XXX",
    "...XXXX.XXXX",
    "......XXX",
    ".....X.X.X",
    "....X..X..X",
    "...X...X...X",
];

/// A full-sized board, given its top left corner.
fn board(rows: &[&str]) -> String {
    let rows: Vec<_> = (0..15).map(|row| format!("{:.<15}", rows.get(row).unwrap_or(&""))).collect();
    format!("--board {}", rows.join("/"))
}

/// What `explain` says, which the hooks must not change.
fn explain(arguments: &str) -> Value {
    let command = format!("explain gomoku {arguments} --seed 1 --json");
    let hooked = gatta(&command).json();
    assert_eq!(hooked, gatta(&format!("{command} --no-hooks")).json());
    hooked
}

fn weight(explained: &Value, row: usize, col: usize) -> f64 {
    let wanted = format!("place({row}, {col})");
    let mut moves = explained["moves"].as_array().unwrap().iter();
    moves.find(|listed| listed["move"] == wanted).unwrap()["score"].as_f64().unwrap()
}

#[test]
fn the_empty_board_has_the_known_weights() {
    let explained = explain("weights");
    assert_eq!([(1, 1), (1, 15), (15, 1), (15, 15)].map(|(row, col)| weight(&explained, row, col)), [2.0; 4]);
    assert_eq!(weight(&explained, 8, 8), 16.0);
    assert_eq!(explained["chosen"], "place(8, 8)");
}

#[test]
fn the_snowflake_has_the_known_weights() {
    let centre =
        |policy, turn| weight(&explain(&format!("{policy} {} --turn {turn}", board(&SNOWFLAKE))), 8, 8);
    assert_eq!(centre("weights", "x"), 3_125_736.0);
    assert_eq!(centre("weights", "o"), 3_124_296.0);
    assert_eq!(centre("weights:offence_first=false", "x"), 3_124_296.0);
    assert_eq!(centre("weights:offence_first=false", "o"), 3_125_736.0);
    assert_eq!(centre("weights:coordinates=false", "x"), 3_125_720.0);
}

#[test]
fn only_a_four_shut_at_both_ends_is_blocked() {
    let gap = |row, blocked_fours| {
        let policy = format!("weights:coordinates=false,blocked_fours={blocked_fours}");
        let explained = explain(&format!("{policy} {} --turn x", board(&[row])));
        weight(&explained, 1, 1 + str::find(row, '.').unwrap())
    };
    let three = 15_625.0 + 90.0;
    let four = 390_625.0 + 90.0;
    assert_eq!(gap("OXX.XO", true), 2.0 * three);
    assert_eq!(gap("OXX.XO", false), 0.0);
    assert_eq!(gap("XX.XO", false), 0.0, "the edge shuts a line");
    assert_eq!(gap("XOO.OX", false), 0.0, "the opponent's too");
    assert_eq!(gap("XXX.O", false), 25.0 - 90.0, "only the lone O counts");
    assert_eq!(gap("OXX.X", false), 2.0 * three);
    assert_eq!(gap("OXX.XXO", false), 2.0 * four);
}

#[test]
fn five_is_played_whatever_the_weights_say() {
    let explained = explain(&format!("weights {} --turn o", board(&["OOOO", "", "XX.XX"])));
    assert_eq!(explained["chosen"], "place(1, 5)");
    assert!(weight(&explained, 3, 3) > weight(&explained, 1, 5));
}

#[test]
fn six_wins_unless_it_must_be_exactly_five() {
    for (row, exactly_five, wins) in
        [("XXX.X", false, true), ("XXX.X", true, true), ("XXX.XX", false, true), ("XXX.XX", true, false)]
    {
        for flag in ["", "--no-hooks"] {
            let start = format!("--set exactly_five={exactly_five} {} --turn x", board(&[row]));
            let after = gatta(&format!("perft gomoku {start} --moves 'place(1, 4)' --depth 1 --json {flag}"));
            assert_eq!(after.json()["sequences"][1] == 0, wins, "{row} {exactly_five} {flag}");
        }
    }
    let start = format!("--set exactly_five=true {} --turn x", board(&["XXX.XX", "", "XXXX"]));
    assert_eq!(explain(&format!("weights {start}"))["chosen"], "place(3, 5)");
}

#[test]
fn random_games_have_the_known_length_and_winner() {
    let report = gatta("match gomoku random random --fixed-seats --games 100000 --seed 1 --json").json();
    // Four standard errors each, plus the rounding of the known figures.
    assert!((report["mean_length"].as_f64().unwrap() - 109.05).abs() < 0.33, "{report}");
    assert!((report["players"][0]["wins"].as_f64().unwrap() / 1000.0 - 51.0).abs() < 0.69, "{report}");
}

/// The parts of a match's report that do not depend on the clock.
#[derive(Debug, PartialEq)]
struct Results {
    mean_length: Value,
    players: Value,
}

/// The results of a match, which the hooks must not change, and which must come with no warning.
fn same_either_way(folder: &Folder, arguments: &str) -> Results {
    let results = |flag: &str| {
        let ran = folder.gatta(&format!("match {arguments} --seed 7 --json {flag}"));
        assert!(!ran.stderr.contains("hook"), "{}", ran.stderr);
        let report = ran.json();
        Results { mean_length: report["mean_length"].clone(), players: report["players"].clone() }
    };
    let hooked = results("");
    assert_eq!(hooked, results("--no-hooks"), "{arguments}");
    hooked
}

#[test]
fn hooks_change_no_match() {
    let folder = Folder::with(&[]);
    for size in [1, 4, 5, 7, 15, 16, 17, 22, 32] {
        for exactly_five in [false, true] {
            let game = format!("gomoku --set size={size} --set exactly_five={exactly_five}");
            let games = 200 / size;
            same_either_way(&folder, &format!("{game} random random --games {games}"));
            same_either_way(&folder, &format!("{game} weights:blocked_fours=false random --games 2"));
        }
    }
}

#[test]
fn hooks_change_no_match_from_an_odd_start() {
    let holed: String = (0..64)
        .filter(|cell| cell % 11 != 3)
        .map(|cell| format!("cell({}, {}, empty)\n", cell / 8 + 1, cell % 8 + 1))
        .collect();
    let folder = Folder::with(&[("holed.facts", &holed), ("one.facts", "cell(2, 2, empty)")]);
    for start in [
        "--set size=8 --facts holed.facts".to_owned(),
        "--facts one.facts --turn o".to_owned(),
        "--moves 'place(8, 8) place(1, 1) place(8, 9)'".to_owned(),
        format!("{} --turn o", board(&SNOWFLAKE)),
        board(&["OOOOO"]),
        format!("--set exactly_five=true {}", board(&["XXXXXX", "OO.OOO", "XXX.XX.X"])),
    ] {
        same_either_way(&folder, &format!("gomoku random random --games 20 {start}"));
        same_either_way(&folder, &format!("gomoku weights random --games 2 {start}"));
    }
}

#[test]
fn hooks_change_no_move_and_no_fact() {
    for (size, exactly_five, name) in [
        (4, false, "random"),
        (9, true, "random"),
        (15, false, "random"),
        (22, true, "random"),
        (7, true, "weights"),
        (15, false, "weights"),
        (20, true, "weights"),
    ] {
        let positions = |loader: Loader| {
            let game =
                loader.clone().set("SIZE", size).set("EXACTLY_FIVE", exactly_five).game("gomoku").unwrap();
            let policy = loader.policy(name, &game).unwrap();
            let mut position = Position::new(&game).unwrap();
            let mut player = Player::with_options(&policy, &position, Options::default().seed(size)).unwrap();
            let mut seen = Vec::new();
            while !position.is_over() {
                let Decision::Play(chosen) = player.decide(&position).unwrap() else { panic!("it resigned") };
                position.play(&chosen).unwrap();
                seen.push((position.facts(), position.legal_moves()));
            }
            while position.undo() {
                seen.push((position.facts(), position.legal_moves()));
            }
            seen
        };
        assert!(positions(Loader::new()) == positions(Loader::new().use_hooks(false)), "{name} on {size}");
    }
}

fn bundled(name: &str) -> String {
    std::fs::read_to_string(root().join("rules/gomoku").join(name)).unwrap()
}

#[test]
fn an_edited_game_plays_by_the_edit() {
    let game = bundled("game.rules");
    let folder = Folder::with(&[
        ("same.rules", &game),
        ("edited.rules", &game.replace("win ?player", "lose ?player")),
    ]);
    let same = same_either_way(&folder, "same.rules random random --games 21");
    let edited = folder.gatta("match edited.rules random random --games 21 --seed 7 --json");
    assert!(edited.stderr.contains("hook") && edited.stderr.contains("gomoku"), "{}", edited.stderr);
    assert_eq!(edited.json()["players"][0]["wins"], same.players[0]["losses"]);
}

#[test]
fn an_edited_policy_weighs_by_the_edit() {
    let folder = Folder::with(&[("edited.rules", &bundled("weights.rules").replace("1 + run(", "2 + run("))]);
    let edited = folder.gatta(&format!("explain gomoku edited.rules {} --turn x --json", board(&["X"])));
    assert!(!edited.stderr.contains("hook"), "`weights` has no twin to switch off: {}", edited.stderr);
    assert_eq!(weight(&edited.json(), 1, 2), 3.0 + 625.0 + 90.0);
}

#[test]
fn the_tutorials_policy_beats_weights() {
    let read = |path: &str| std::fs::read_to_string(root().join(path)).unwrap();
    for name in ["windows", "searcher", "variant"] {
        let file = read(&format!("docs/policies/{name}.rules"));
        assert!(read("docs/policies.md").contains(&file), "{name}");
    }
    let report = gatta("match gomoku docs/policies/windows.rules weights --games 6 --seed 1 --json").json();
    assert!(report["players"][0]["wins"].as_u64() >= Some(5), "{report}");
}

#[test]
fn patterns_beats_weights_and_follows_an_edit_to_any_part() {
    let moves = |change: &str| {
        let variant = format!("policy for gomoku extends patterns param NODES: int = 300 {change}");
        let folder = crate::support::Folder::with(&[("variant.rules", &variant)]);
        let command =
            "match gomoku variant.rules weights --games 2 --set size=11 --seed 1 --record games.jsonl";
        let report = folder.gatta(&format!("{command} --json")).json();
        (
            report["players"][0]["wins"].clone(),
            folder.read("games.jsonl").split_once('\n').unwrap().1.to_owned(),
        )
    };
    let (wins, unchanged) = moves("");
    assert_eq!(wins, 2);
    let changes = [
        "fn total(?player: Mark, ?column: int) -> int { 0 }",
        "const WIDTHS = [1]",
        "fn threat_of(?shapes: [Shape]) -> Threat { nothing }",
    ];
    for change in changes {
        assert_ne!(moves(change).1, unchanged, "{change}");
    }
}
