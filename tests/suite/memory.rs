//! `--memory`: what is learnt is kept, and a file that cannot be read is never overwritten.

use std::fs;

use crate::support::{Folder, gatta};

const VERSION_1: &str = include_str!("../fixtures/memory_version_1.facts");
const LESSONS: &str = "match pebbles random learner --fixed-seats --games 300 --seed 1 --json";

/// Counts its games, and fails in the game that a parameter names.
const COUNTER: &str = "policy for any
param FAILS_AFTER: int = -1
fact games(n: int) key() lasts forever
fact naive() lasts forever
init { games(0), naive() }
rule fail { when not over(), games(FAILS_AFTER), games(?n) then print 1 / (?n - FAILS_AFTER) }
rule count { when over() then for games(?n) { assert games(?n + 1) } retract naive() }
";

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn what_is_learnt_carries_over_to_the_next_run() {
    let folder = Folder::with(&[]);
    let losses =
        || folder.gatta(&format!("{LESSONS} --memory book.facts")).json()["players"][1]["losses"].clone();
    assert_eq!([losses(), losses()], [9, 0]);
    assert_eq!(read(&folder, "book.facts"), VERSION_1);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "a temporary file was left");
}

#[test]
fn version_1_always_loads() {
    let audit =
        gatta("audit pebbles learner --as second --json --memory tests/fixtures/memory_version_1.facts");
    assert_eq!(audit.json()["losses"], 0);
}

#[test]
fn a_file_by_hand_needs_no_header_and_explain_only_reads_it() {
    let book = "red_marked(1, 1), red_marked(1, 3)";
    let folder = Folder::with(&[("book.facts", book)]);
    let explained = folder.gatta("explain pebbles learner --memory book.facts --json").json();
    assert_eq!(explained["chosen"], "take(2)");
    assert_eq!(read(&folder, "book.facts"), book);
    let absent = folder.gatta("explain pebbles learner --memory bok.facts").error(1);
    assert!(absent.contains("cannot read `bok.facts`"), "{absent}");
}

#[test]
fn the_file_replaces_what_init_asserted_even_with_nothing() {
    let folder = Folder::with(&[("counter.rules", COUNTER)]);
    folder.gatta("match pebbles counter.rules random --games 3 --memory m.facts").output();
    // It fails before any rule could retract `naive()` again.
    folder.gatta("match pebbles counter.rules:fails_after=3 random --memory m.facts").error(1);
    assert!(read(&folder, "m.facts").ends_with("kinds: games, naive\ngames(3)\n// end of memory\n"));
}

#[test]
fn an_error_loses_nothing_that_was_learnt() {
    let folder = Folder::with(&[("counter.rules", COUNTER)]);
    let error = folder.gatta("match pebbles counter.rules:fails_after=7 random --memory m.facts").error(1);
    assert!(error.contains("in game 8"), "{error}");
    assert!(read(&folder, "m.facts").contains("\ngames(7)\n"));
}

#[test]
fn every_sort_of_value_is_read_back_as_it_was() {
    let policy = r#"policy for any
        fact kept(value) lasts forever
        fact seen(position, move: fact) lasts forever
        rule keep {
          when me(first), not played(first, _), ?move <- take(1)
          then
            assert seen(position(), ?move)
            for ?value in [1 / 30000000, 2.0 ** 200, -0.5, -9223372036854775807 - 1, true, गट्टा, [[], [1]]] { assert kept(?value) }
            assert kept("a {{b}} \"c\" \\ \n// end of memory")
        }"#;
    let folder = Folder::with(&[("keeper.rules", policy)]);
    folder.gatta("match pebbles keeper.rules random --games 1 --memory m.facts").output();
    let first = read(&folder, "m.facts");
    folder.gatta("match pebbles random keeper.rules --games 1 --memory m.facts").output();
    assert_eq!((read(&folder, "m.facts"), first.lines().count()), (first, 13));
}

#[test]
fn a_bad_file_is_reported_with_its_place_and_left_alone() {
    let cases = [
        (VERSION_1.replace("(2, 2)", "(2, 2"), "book.facts:", "expected"),
        (VERSION_1.replace("(2, 2)", "(2, 9)"), "book.facts:7:", "1..=3"),
        (VERSION_1.replace("// end of memory\n", ""), "book.facts:12:", "cut short"),
        (VERSION_1[..9].to_owned(), "book.facts:1:", "cut short"),
        (VERSION_1.replace("version 1", "version 2"), "book.facts:1:", "newer"),
        (VERSION_1.replace("pebbles", "nim"), "book.facts:2:", "another game"),
        ("pile(3)".to_owned(), "book.facts:1:", "keeps for ever"),
        ("last_read(1, 1)".to_owned(), "book.facts:1:", "keeps for ever"),
        ("blunder(1)".to_owned(), "book.facts:1:", "blunder"),
    ];
    for (text, place, cause) in cases {
        let folder = Folder::with(&[("book.facts", &text)]);
        let error = folder.gatta(&format!("{LESSONS} --memory book.facts")).error(1);
        assert!(error.contains(place) && error.contains(cause), "{text}\n{error}");
        assert_eq!(read(&folder, "book.facts"), text);
    }
}

#[test]
fn a_file_that_cannot_be_written_stops_the_match_before_it_starts() {
    let folder = Folder::with(&[("locked.facts", VERSION_1)]);
    let mut permissions = fs::metadata(folder.path().join("locked.facts")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path().join("locked.facts"), permissions).unwrap();
    for path in ["nowhere/book.facts", ".", "locked.facts"] {
        let error = folder.gatta(&format!("match pebbles random learner --memory {path}")).error(1);
        assert!(error.starts_with(&format!("error: cannot write `{path}`")), "{error}");
    }
}

#[test]
fn each_learner_needs_a_file_of_its_own() {
    let folder = Folder::with(&[]);
    let play = |rest: &str| folder.gatta(&format!("match pebbles {rest}"));
    assert!(play("random perfect --memory a.facts").error(2).contains("a policy that learns"));
    assert!(play("learner learner --memory a.facts").error(2).contains("2 learning players"));
    assert!(play("learner learner --memory a.facts --memory ./a.facts").error(2).contains("cannot share"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    play("learner learner --fixed-seats --seed 1 --memory a.facts --memory b.facts").output();
    assert!(["a.facts", "b.facts"].iter().all(|name| read(&folder, name).contains("\nred_marked(")));
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_not_replaced() {
    let folder = Folder::with(&[]);
    std::os::unix::fs::symlink("real.facts", folder.path().join("link.facts")).unwrap();
    folder.gatta(&format!("{LESSONS} --memory link.facts")).output();
    assert_eq!(read(&folder, "real.facts"), VERSION_1);
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_and_reports_the_games_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let policy = format!("{COUNTER} rule greet {{ when over(), naive() then print 1 }}")
        .replace("greet", "greet priority 1");
    let folder = Folder::with(&[("counter.rules", &policy)]);
    let mut child = Command::new(env!("CARGO_BIN_EXE_gatta"))
        .args(
            "match pebbles counter.rules random --games 1000000000 --seed 1 --json --memory m.facts"
                .split(' '),
        )
        .current_dir(folder.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It prints when its first game ends.
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(read(&folder, "m.facts").contains(&format!("\ngames({})\n", report["games"])));
}

#[test]
fn a_note_above_the_header_does_not_hide_damage() {
    let cut = VERSION_1.replace("// end of memory\n", "");
    let foreign = VERSION_1.replace("game: pebbles", "game: nim");
    for (text, expected) in [(cut, "cut short"), (foreign, "another game")] {
        let text = format!("// My best book.\n\n{text}");
        let folder = Folder::with(&[("book.facts", &text)]);
        let error = folder.gatta(&format!("{LESSONS} --memory book.facts")).error(1);
        assert!(error.contains(expected), "{error}");
        assert_eq!(read(&folder, "book.facts"), text);
    }
}

#[test]
fn the_first_fault_of_a_file_is_the_one_reported() {
    let folder = Folder::with(&[("book.facts", "rule oops {\n  pile(0)\n}")]);
    let error = folder.gatta(&format!("{LESSONS} --memory book.facts")).error(1);
    assert!(error.contains("book.facts:1:"), "{error}");
}
