//! `gatta test --with`, and its table of marks.

use std::fs;

use serde_json::{Value, json};

use crate::support::Folder;

const FACTS: &str = "fact n(value: int)  fact twice(value: int)\n";
const RIGHT: &str = "rule double { when n(?n) then assert twice(2 * ?n) }\n";
const SQUARES: &str = "rule double { when n(?n) then assert twice(?n * ?n) }\n";
const TESTS: &str = r#"
test "two" { given n(2) expect twice(4) }
test "three" { given n(3) expect twice(6) }
"#;

/// A folder with the tests, and with these rules as submissions.
fn class(submissions: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[("tests.rules", TESTS)]);
    for (name, rules) in submissions {
        folder.write(name, format!("{FACTS}{rules}"));
    }
    folder
}

/// The JSON's summary of each submission.
fn marks(folder: &Folder, arguments: &str) -> Vec<Value> {
    let ran = folder.gatta(&format!("test --with tests.rules {arguments} --json"));
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    report["submissions"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_marks(marks: &Value, passed: u64, cause: &str) {
    assert_eq!(marks["passed"], passed, "{marks}");
    assert!(marks["cause"].as_str().unwrap_or_default().contains(cause), "{marks}");
}

fn csv_rows(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv_core::Reader::new();
    let mut input = text.as_bytes();
    let mut cell = vec![0; text.len()];
    let mut rows = vec![Vec::new()];
    while !input.is_empty() {
        let (result, read, written) = reader.read_field(input, &mut cell);
        input = &input[read..];
        rows.last_mut().unwrap().push(String::from_utf8(cell[..written].to_vec()).unwrap());
        if result == (csv_core::ReadFieldResult::Field { record_end: true }) && !input.is_empty() {
            rows.push(Vec::new());
        }
    }
    rows
}

#[test]
fn a_hundred_submissions_get_a_row_each_in_the_order_given() {
    let with_facts = |rules: &str| Some(format!("{FACTS}{rules}").into_bytes());
    let counter = "fact c(n: int) key()  init { c(0) }";
    let own_tests = r#"test "three" { expect true }  test "more" { expect true }"#;
    // Each kind's text, how many tests it passes, and its cause.
    let kinds = [
        (with_facts(RIGHT), 2, ""),
        (with_facts(SQUARES), 1, "three: expected `twice(6)`"),
        (with_facts(&format!("{SQUARES}{own_tests}")), 1, "three: expected `twice(6)`"),
        (with_facts("rule double { when n(?n) then }}"), 0, "line 2: expected"),
        (Some(Vec::new()), 0, "declares nothing"),
        (None, 0, "cannot read"),
        (Some(b"\x7fELF\x02\x01\xff\xfe\0\0\0\x01\x80".to_vec()), 0, "line 1: this is"),
        (Some([b"// caf\xe9\n", FACTS.as_bytes(), RIGHT.as_bytes()].concat()), 2, ""),
        (
            with_facts(&format!("{RIGHT}{counter} rule up {{ when n(3), c(?n) then assert c(?n + 1) }}")),
            1,
            "`up` kept firing",
        ),
        (
            with_facts(r#"rule double { when n(?n) then assert twice(ask("Twice?", [4, 6])) }"#),
            0,
            "there is no answer",
        ),
        (
            with_facts(&format!(
                r#"{counter} const LINE = join(1..2000, " ") rule up {{ when c(?n) then print LINE, assert c(?n + 1) }}"#
            )),
            0,
            "prints more than 8 MB",
        ),
        (
            with_facts("rule fill { then for ?a in 1..9000, ?b in 1..9000 { assert n(?a * 9000 + ?b) } }"),
            0,
            "8 MB of memory",
        ),
        (with_facts("fn f(?n: int) -> int { f(?n + 1) + 1 }  rule go { then print f(0) }"), 0, "two: "),
        (Some(b"fact other(n: int)".to_vec()), 0, "two: "),
    ];
    let folder = class(&[]);
    let names: Vec<String> = (0..100).rev().map(|number| format!("s{number}.rules")).collect();
    for (name, (text, _, _)) in names.iter().zip(kinds.iter().cycle()) {
        if let Some(text) = text {
            folder.write(name, text);
        }
    }
    let limits = "--max-firings 20000 --max-memory 8 --max-seconds 600";
    let ran = folder.gatta(&format!("test --with tests.rules {} --csv marks.csv {limits}", names.join(" ")));
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(
        ran.stdout.ends_with("100 files: 15 passed every test, 57 failed some, 28 could not be loaded\n"),
        "{ran:?}"
    );
    let rows = csv_rows(&folder.read("marks.csv"));
    assert_eq!(rows[0], ["file", "passed", "failed", "two", "three", "cause", "uses"]);
    assert_eq!(rows.len(), 101);
    for (index, (row, line)) in rows[1..].iter().zip(ran.stdout.lines()).enumerate() {
        let (_, passed, cause) = &kinds[index % kinds.len()];
        let numbers = [*passed, 2 - passed, i32::from(*passed > 0), i32::from(*passed > 1)];
        assert_eq!(row[0], names[index]);
        assert_eq!(row[1..5], numbers.map(|number| number.to_string()), "{row:?}");
        assert!(row[5].contains(cause) && row[5].is_empty() == cause.is_empty(), "{row:?}");
        assert!(line.starts_with(&names[index]) && line.contains(&format!(" {passed}/2")), "{line}");
    }
}

#[test]
fn a_test_that_runs_out_of_time_does_not_cost_the_next_its_mark() {
    let slow = "rule slow { when n(2), ?a in 1..9999999, ?b in 1..9999999, ?a * ?b == -1 then halt }";
    let folder = class(&[("slow.rules", &format!("{RIGHT}{slow}"))]);
    let marks = marks(&folder, "slow.rules --max-seconds 3 --max-steps 999999999999999");
    assert_marks(&marks[0], 1, "two: the test took more than 3 seconds");
}

#[cfg(target_os = "linux")]
#[test]
fn one_firing_cannot_fill_the_machine_with_its_output() {
    let flood =
        r#"const LINE = join(1..20000, " ")  rule flood { when n(2) then for ?i in 1..9000 { print LINE } }"#;
    let folder = class(&[("flood.rules", &format!("{RIGHT}{flood}"))]);
    assert_marks(&marks(&folder, "flood.rules --max-memory 8 --max-seconds 600")[0], 1, "8 MB");
}

#[cfg(unix)]
#[test]
fn names_stay_text() {
    let names = [
        ("=cmd.rules", "'=cmd.rules"),
        ("+1", "'+1"),
        ("-2", "'-2"),
        ("@x", "'@x"),
        ("007", "'007"),
        ("1e5", "'1e5"),
        ("3-4", "'3-4"),
        ("TRUE", "'TRUE"),
        ("007.rules", "007.rules"),
        ("Rai, \"Zoë\".rules", "Rai, \"Zoë\".rules"),
        ("a\r=b", "a\u{fffd}=b"),
    ];
    let folder = class(&names.map(|(name, _)| (name, RIGHT)));
    folder.write("tests.rules", TESTS.replace("two", "=1+1").replace("three", "file"));
    let arguments = names.map(|(name, _)| format!("'{name}'")).join(" ");
    folder.gatta(&format!("test --with tests.rules {arguments} --csv marks.csv")).output();
    let rows = csv_rows(&folder.read("marks.csv"));
    assert_eq!(rows[0][3..5], ["'=1+1", "file (2)"]);
    assert_eq!(rows[1..].iter().map(|row| &row[0]).collect::<Vec<_>>(), names.map(|(_, cell)| cell));
}

#[test]
fn the_table_never_replaces_an_input_or_a_students_work() {
    let folder = class(&[("a.rules", RIGHT), ("b.rules", "use \"part.csv\""), ("c.csv", RIGHT)]);
    folder.write("part.csv", RIGHT);
    for (output, inputs) in
        [("tests.rules", "a.rules"), ("./c.csv", "c.csv"), ("part.csv", "b.rules"), ("a.rules", "b.rules")]
    {
        let before = folder.read(output);
        let error = folder.gatta(&format!("test --with tests.rules --csv {output} {inputs}")).error(2);
        assert!(error.contains("left as it is"), "{error}");
        assert_eq!(folder.read(output), before);
    }
    for _ in 0..2 {
        folder.gatta("test --with tests.rules a.rules --csv marks.txt").output();
    }
    assert!(folder.gatta("test a.rules --csv marks.csv").error(2).contains("--with"));
}

#[test]
fn a_whole_solution_gives_only_its_tests() {
    let folder = class(&[("nothing.rules", ""), ("right.rules", RIGHT), ("copy.rules", "")]);
    folder.write("tests.rules", format!("{FACTS}{RIGHT}{TESTS}"));
    folder.write("copy.rules", "use \"tests.rules\"");
    let marks = marks(&folder, "nothing.rules right.rules copy.rules");
    assert_marks(&marks[0], 0, "expected `twice(4)`");
    assert_marks(&marks[1], 2, "");
    assert_eq!([&marks[1]["uses"], &marks[2]["uses"]], [&json!([]), &json!(["tests.rules"])]);
}

#[test]
fn a_solution_that_is_only_functions_is_not_taken_for_helpers() {
    let right = "fn double(?n: int) -> int { 2 * ?n }";
    let folder =
        class(&[("none.rules", ""), ("right.rules", right), ("wrong.rules", &right.replace('*', "+"))]);
    folder.write("tests.rules", format!("{right} test \"t\" {{ expect double(3) == 6 }}"));
    let marks = marks(&folder, "none.rules right.rules wrong.rules");
    assert_eq!(marks.iter().map(|marks| &marks["passed"]).collect::<Vec<_>>(), [0, 1, 0]);
}

#[test]
fn helpers_serve_the_tests_and_not_the_submissions() {
    let folder = class(&[
        ("right.rules", RIGHT),
        ("wrong.rules", SQUARES),
        ("replaces.rules", &format!("{SQUARES} fn model(?n: int) -> int {{ ?n * ?n }}")),
        ("calls.rules", "rule double { when n(?n) then assert twice(model(?n)) }"),
    ]);
    let tests =
        r#"const N = 7  fn model(?n: int) -> int { 2 * ?n }  test "t" { given n(N) expect twice(model(N)) }"#;
    folder.write("tests.rules", tests);
    let marks = marks(&folder, "right.rules wrong.rules replaces.rules calls.rules");
    assert_marks(&marks[0], 1, "");
    assert_marks(&marks[1], 0, "expected `twice(model(N))`");
    assert_marks(&marks[2], 0, "`model`");
    assert_marks(&marks[3], 0, "`model`");
}

#[test]
fn a_policy_is_marked_on_the_game_that_the_tests_name() {
    let game = "game pick { players a, b }  move take(?n) { when ?n in 1..=3 then win a }";
    let folder = Folder::with(&[
        ("game.rules", game),
        ("rigged.rules", &game.replace("1..=3", "[3]")),
        ("tests.rules", "policy for \"game.rules\"  const BEST = 3  test \"t\" { expect move take(BEST) }"),
        ("idle.rules", "policy for \"rigged.rules\""),
        ("moved.rules", "policy for \"../gone.rules\"  rule most { when ?m <- take(3) then choose ?m }"),
        ("plain.rules", FACTS),
    ]);
    let marks = marks(&folder, "idle.rules moved.rules plain.rules");
    assert_marks(&marks[0], 0, "expected `move take(BEST)`");
    assert_marks(&marks[1], 1, "");
    assert_marks(&marks[2], 0, "is not a policy");
}

#[test]
fn a_folder_is_marked_without_the_tests_and_json_has_the_keys_of_test() {
    let folder = class(&[("b.rules", SQUARES), ("a.rules", RIGHT), ("c.rules", "rule")]);
    let ran = folder.gatta("test --with tests.rules --json");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.status, &report["passed"], &report["failed"]), (1, &json!(3), &json!(1)));
    let last = &report["tests"][3];
    assert_eq!([&last["name"], &last["file"]], ["three", "b.rules"]);
    assert_eq!(last["findings"][0]["message"], "expected `twice(6)`");
    assert_eq!(report["errors"][0]["file"], "c.rules");

    fs::create_dir(folder.path().join("absent")).unwrap();
    assert_marks(&marks(&folder, "absent a.rules")[0], 0, "has no `.rules` file");
    assert_marks(&marks(&folder, "b.rules --filter TWO")[0], 1, "");
    assert!(folder.gatta("test --with tests.rules b.rules").stdout.contains("FAILED  three"));
}

#[test]
fn a_mistake_in_the_tests_file_marks_nobody() {
    let folder = class(&[("a.rules", RIGHT), ("broken.rules", "test \"t\" {")]);
    for (tests, said) in
        [("a.rules", "has no tests"), ("broken.rules", "broken.rules:2"), ("gone.rules", "cannot read")]
    {
        let error = folder.gatta(&format!("test --with {tests} a.rules --csv marks.csv")).error(1);
        assert!(error.contains(said), "{error}");
        assert!(!folder.path().join("marks.csv").exists());
    }
}

#[test]
fn each_file_in_a_folder_gets_a_row_or_a_note() {
    let names = ["in/UP.RULES", "in/bob.rules.txt", "in/carl/answer.txt", "in/.dev.rules"];
    let folder = class(&[]);
    fs::create_dir_all(folder.path().join("in/carl")).unwrap();
    for name in names {
        folder.write(name, format!("{FACTS}{RIGHT}"));
    }
    folder.write("in/latin.rules", [b"// caf\xe9\n", FACTS.as_bytes(), RIGHT.as_bytes()].concat());
    folder.write("in/marks.csv", "");
    let ran = folder.gatta("test --with tests.rules in --csv in/marks.csv");
    let rows = csv_rows(&folder.read("in/marks.csv"));
    assert_eq!(rows.len(), 4, "{rows:?}");
    for (row, name) in rows[1..].iter().zip(["UP.RULES", "bob.rules.txt", "latin.rules"]) {
        assert!(row[0].ends_with(name) && row[1] == "2", "{row:?}");
    }
    let notes: Vec<&str> = ran.stderr.lines().collect();
    assert_eq!(notes.len(), 3, "{notes:?}");
    for (note, part) in notes.iter().zip(["answer.txt` was skipped", ".dev.rules` was skipped", "not UTF-8"])
    {
        assert!(note.contains(part) && note.matches("note: ").count() == 1, "{note}");
    }
}
