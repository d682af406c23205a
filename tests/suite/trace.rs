//! `--trace` and `--profile`.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, MATCHERS, gatta, gatta_fed, root};

const MANUAL: &str = include_str!("../../docs/tracing.md");
const ENDGAME: &str = "explain tictactoe minimax --board XOX/OXO/... --turn x --seed 1";

/// The manual's program, as `tea.rules`, beside some other files.
fn tea(others: &[(&str, &str)]) -> Folder {
    let rules = MANUAL.split("```rules\n").nth(1).unwrap().split("```").next().unwrap();
    Folder::with(&[&[("tea.rules", rules)], others].concat())
}

fn events(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn traced(arguments: &str) -> Vec<Value> {
    events(&gatta(&format!("{arguments} --trace-format json")).error(0))
}

fn profile(arguments: &str) -> Vec<Value> {
    gatta(&format!("{arguments} --profile --json")).json()["profile"].as_array().unwrap().clone()
}

#[test]
fn the_manual_shows_real_traces() {
    let transcripts: Vec<&str> = MANUAL.split("```console\n$ gatta ").skip(1).collect();
    assert!(transcripts.len() >= 4);
    for transcript in transcripts {
        let (arguments, shown) = transcript.split("```").next().unwrap().split_once('\n').unwrap();
        let trace = tea(&[]).gatta(arguments).error(0);
        // A line number in a bundled file moves with every edit there.
        let plain = |text: &str| -> Vec<String> {
            text.lines().map(|line| line.split("  (rules/").next().unwrap().to_owned()).collect()
        };
        assert_eq!(plain(&trace), plain(shown), "gatta {arguments}");
    }
}

#[test]
fn a_bare_trace_takes_no_argument() {
    assert!(tea(&[]).gatta("run --trace tea.rules").error(0).contains("\n2 brew  (tea.rules:"));
}

#[test]
fn tracing_and_profiling_change_no_result() {
    let commands = [
        "match tictactoe expert random --games 6",
        "match tictactoe minimax block --games 2 --moves 'place(1, 1) place(2, 2) place(3, 3)'",
        "match drop7 random --games 3",
        "match drop7 greedy --games 1",
        "match gomoku random random --games 1",
        "match pebbles learner random --games 20",
        "explain tictactoe averaging --board XO./.X./..O --turn x",
        "run deal.rules --strategy random",
        "run deal.rules --strategy depth --matcher naive",
    ];
    let deal = "fact card(n: int)  fact dealt(n: int, to: int)  fact holds(who: int)
        init { for ?n in 1..=12 { assert card(?n) } }
        rule deal { when ?card <- card(?n) then retract ?card  assert dealt(?n, random([1, 2, 3]))  print ?n }
        rule hold { when dealt(_, ?who) then derive holds(?who) }";
    let folder = Folder::with(&[("deal.rules", deal)]);
    for command in commands {
        let results = |flags: &str| folder.gatta(&format!("{command} --seed 5 --json {flags}"));
        let plain = results("--threads 2").json();
        let watched = results("--trace=agenda --trace-lookahead");
        assert!(watched.stderr.contains("\n    + "), "{command}");
        assert_eq!(watched.json(), plain, "{command}");
        let mut profiled = results("--profile").json();
        profiled.as_object_mut().unwrap().shift_remove("profile").unwrap();
        assert_eq!(profiled, plain, "{command}");
    }
}

#[test]
fn a_trace_shows_the_rules_where_a_hook_would_run() {
    for command in
        ["match drop7 random --games 2", "explain drop7 greedy --moves 'deal(3)' --trace-lookahead"]
    {
        let trace = traced(&format!("{command} --seed 3"));
        assert!(trace.iter().any(|event| event["event"] == "move" && event["rule"] == "drop"), "{command}");
        assert_eq!(trace, traced(&format!("{command} --seed 3 --no-hooks")), "{command}");
    }
}

#[test]
fn a_match_says_whose_firing_it_is_in_which_game() {
    let mut speakers: Vec<Value> = traced("match tictactoe expert random --games 2 --seed 1")
        .iter()
        .filter(|event| event["actions"][0]["action"] == "choose")
        .map(|event| json!([event["game"], event["policy"], event["player"]]))
        .collect();
    speakers.dedup();
    assert_eq!(speakers, [json!([1, "expert", "x"]), json!([2, "expert", "o"])]);
}

#[test]
fn each_random_start_is_traced_once() {
    let game = "game dice { players solo }  fact face(n: int)  init { assert face(random([1, 2, 3])) }";
    let ran = Folder::with(&[("dice.rules", game)])
        .gatta("match dice.rules random --games 3 --seed 1 --trace-kind face --trace-format json");
    let games: Vec<Value> = events(&ran.error(0)).iter().map(|event| event["game"].clone()).collect();
    assert_eq!(games, [1, 2, 3]);
}

#[test]
fn look_ahead_is_folded_unless_asked_for() {
    let deepest = |flags| traced(&format!("{ENDGAME} {flags}")).iter().map(|it| it["depth"].as_u64()).max();
    assert_eq!((deepest(""), deepest("--trace-lookahead")), (Some(Some(0)), Some(Some(3))));
    let last = traced(ENDGAME).pop().unwrap();
    assert_eq!(last["actions"], json!([{ "action": "score", "subject": "place(3, 3)", "amount": 1 }]));
}

#[test]
fn play_traces_the_seats_and_not_the_hints() {
    let trace = |input| {
        let command = "play tictactoe human expert --seed 1 --trace-lookahead --trace-format json";
        events(&gatta_fed(root(), command, input).error(0))
    };
    let plain = trace("place(1, 1)\nquit\n");
    assert!(plain.iter().any(|event| event["policy"] == "expert" && event["player"] == "o"));
    assert_eq!(trace("hint\nplace(1, 1)\nhint\nquit\n"), plain);
}

#[test]
fn filters_keep_what_they_name_and_refuse_slips() {
    let folder = tea(&[]);
    let rules = |flags: &str| -> Vec<Value> {
        folder.gatta(&format!("run tea.rules --trace-file out.jsonl {flags}")).output();
        let written = fs::read_to_string(folder.path().join("out.jsonl")).unwrap();
        events(&written).iter().map(|event| event["rule"].clone()).collect()
    };
    assert_eq!(rules(""), ["init", "heat", "brew"]);
    assert_eq!(rules("--trace-rule brew,heat"), ["heat", "brew"]);
    assert_eq!(rules("--trace-kind tea"), ["brew"]);
    assert!(rules("--trace-kind tea --trace-rule heat").is_empty());
    assert!(folder.gatta("run tea.rules --trace-rule haet").error(2).contains("did you mean `heat`?"));
    assert!(folder.gatta("run tea.rules --trace-kind ketle").error(2).contains("did you mean `kettle`?"));
}

#[test]
fn many_loaded_facts_are_folded() {
    let facts: String = (0..5_000).map(|n| format!("n({n})\n")).collect();
    let rules = "fact n(value: int)  init { for ?n in 1..=2000 { assert n(-?n) } }";
    let folder = Folder::with(&[("n.rules", rules), ("n.facts", &facts)]);
    let text = folder.gatta("run n.rules --facts n.facts --trace").error(0);
    assert_eq!(text.lines().count(), 44);
    assert!(text.contains("... and 1,980 more") && text.contains("... and 4,980 more"), "{text}");
    let load = events(&folder.gatta("run n.rules --facts n.facts --trace-format json").error(0)).remove(1);
    assert_eq!((&load["file"], &load["omitted"]), (&json!("n.facts"), &json!(4_980)));
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error() {
    let folder = tea(&[]);
    assert!(folder.gatta("run tea.rules --trace-file tea.rules").error(2).contains("must not be written"));
    assert!(folder.gatta("run tea.rules --trace-file no/such.txt").error(1).contains("`no/such.txt`"));
    if cfg!(target_os = "linux") {
        for command in ["run tea.rules", "match tictactoe random random --games 1000000000", ENDGAME] {
            assert!(folder.gatta(&format!("{command} --trace-file /dev/full")).error(1).contains("no space"));
        }
    }
}

#[test]
fn a_closed_pipe_ends_a_traced_match() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_gatta"))
        .args("match tictactoe random random --games 1000000000 --trace".split(' '))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stderr.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_profile_counts_the_firings_that_a_trace_shows() {
    let command = "match tictactoe minimax block --games 2 --seed 1 --threads 1 --board XO./.X./..O --turn x";
    let trace = traced(&format!("{command} --trace-lookahead"));
    assert!(trace.iter().any(|event| event["depth"] == 2));
    for entry in profile(command) {
        let is_its = |event: &&Value| event["file"] == entry["file"] && event["line"] == entry["line"];
        assert_eq!(entry["firings"], trace.iter().filter(is_its).count(), "{entry}");
    }
}

#[test]
fn a_profile_is_the_same_on_any_number_of_threads() {
    let firings = |threads: u32| {
        let entries = profile(&format!("match drop7 greedy --games 4 --seed 1 --threads {threads}"));
        let mut counts: Vec<(String, u64)> =
            entries.iter().map(|it| (it["rule"].to_string(), it["firings"].as_u64().unwrap())).collect();
        counts.sort();
        counts
    };
    let alone = firings(1);
    assert!(alone.iter().any(|(rule, count)| rule == "\"drop\"" && *count > 100));
    assert_eq!(firings(3), alone);
}

#[test]
fn look_ahead_is_charged_to_the_rules_that_it_runs() {
    let game = "game slog { players solo }  param WORK = 1  fact total(n: int)
        move go() { when not total(_) then assert total(sum(?n for ?n in 1..=WORK)) }";
    let policy = "policy for any  rule peek { when legal(?move) then score ?move += after(?move, 1) }";
    let folder = Folder::with(&[("slog.rules", game), ("peek.rules", policy)]);
    let rows = |work: u32, rule: &str| {
        let ran = folder.gatta(&format!("explain slog.rules peek.rules --set WORK={work} --profile --json"));
        let entries = ran.json()["profile"].as_array().unwrap().clone();
        entries.iter().find(|entry| entry["rule"] == rule).unwrap()["rows_tried"].as_u64().unwrap()
    };
    assert!(rows(5_000, "go") >= rows(1, "go") + 4_999);
    assert_eq!(rows(5_000, "peek"), rows(1, "peek"));
}

#[test]
fn a_profile_has_the_functions_of_a_search() {
    let policy = "policy for tictactoe  search alphabeta(depth: 1, evaluate: worth, order: promise)
        fn worth(?me) { sum(?n for ?n in 1..=100) }  fn promise(?move) { ?move.row }";
    let folder = Folder::with(&[("search.rules", policy)]);
    let found = folder.gatta("explain tictactoe search.rules --profile --json").json();
    let entry =
        |name: &str| found["profile"].as_array().unwrap().iter().find(|it| it["rule"] == name).unwrap();
    assert_eq!([&entry("worth")["search_option"], &entry("promise")["search_option"]], ["evaluate", "order"]);
    assert_eq!(entry("worth")["firings"], found["search"]["total_nodes"]);
    assert!(entry("worth")["rows_tried"].as_u64().unwrap() >= 18 * 100);
    assert_eq!(entry("promise")["firings"], 18);
    let table = folder.gatta("match tictactoe search.rules random --games 2 --profile").error(0);
    assert!(table.contains("evaluate: worth") && table.contains("order: promise"), "{table}");
}

#[test]
fn perft_is_profiled() {
    let entries = profile("perft tictactoe --depth 3");
    // The moves of the last ply are counted and not played.
    assert_eq!(entries.iter().find(|entry| entry["rule"] == "place").unwrap()["firings"], 9 + 72);
    let ran = gatta("perft tictactoe --depth 3 --profile");
    assert!(ran.stdout.contains("504") && ran.stderr.contains("rows/firing"), "{ran:?}");
}

#[test]
fn a_profile_names_the_rules_that_never_fired() {
    for matcher in MATCHERS {
        let ran =
            gatta(&format!("match tictactoe block expert --games 2 --seed 1 --profile --matcher {matcher}"));
        let (table, idle) = ran.stderr.split_once("never fired:").unwrap();
        assert!(table.contains("extend_a_line") && !idle.contains("extend_a_line"), "{}", ran.stderr);
        assert!(idle.contains("complete_a_line of block"), "{idle}");
    }
}

#[test]
fn a_policy_that_runs_away_is_still_profiled() {
    let policy = "policy for any  fact n(value: int)  init { assert n(0) }
        rule spin { when ?n <- n(?value) then modify ?n (value: ?value + 1) }";
    let folder = Folder::with(&[("spin.rules", policy)]);
    for command in ["match tictactoe spin.rules random", "explain tictactoe spin.rules"] {
        let report = folder.gatta(&format!("{command} --max-firings 50 --profile")).error(3);
        assert!(report.contains("rows/firing"), "{report}");
    }
}
