//! `run --save` and `--resume`. `matchers/resuming.rs` has the property test.

use std::fs;

use gatta::{Engine, ErrorKind, Fact, History, Loader, Options};
use serde_json::{Value, json};

use crate::support::{Folder, MATCHERS, Ran, gatta_fed, root};

const GUESTS: &str = r#"
param GREETING = "Hello"
fact guest(name: symbol)
init { guest(maya), guest(omar), print "open" }
rule greet { when guest(?name) then print "{GREETING}, {?name}" }
"#;

fn shop() -> Folder {
    Folder::with(&[(
        "shop.rules",
        &fs::read_to_string(root().join("tests/fixtures/saved_run.rules")).unwrap(),
    )])
}

fn saved_guests() -> Folder {
    let folder = Folder::with(&[("p.rules", GUESTS), ("new.facts", "guest(sita) guest(maya)")]);
    folder.gatta("run p.rules --save run.json").output();
    folder
}

#[track_caller]
fn json_at(status: i32, ran: Ran) -> Value {
    assert_eq!(ran.status, status, "{}", ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap()
}

/// Resuming must fail with this cause, and leave the file as it was.
#[track_caller]
fn assert_refused(folder: &Folder, flags: &str, cause: &str) {
    let before = folder.read("run.json");
    let error = folder.gatta(&format!("run p.rules --resume run.json --save run.json {flags}")).error(1);
    assert!(error.contains("cannot resume `run.json`") && error.contains(cause), "no {cause:?} in {error}");
    assert_eq!(folder.read("run.json"), before);
}

#[test]
fn a_run_goes_on_one_firing_at_a_time() {
    let folder = shop();
    let unbroken = folder.gatta("run shop.rules --seed 5 --set SHOP=big --json").json();
    let mut output = Vec::new();
    let mut flags = "--seed 5 --set SHOP=big";
    for matcher in MATCHERS.iter().cycle() {
        let ran = folder.gatta(&format!(
            "run shop.rules {flags} --save run.json --max-firings 1 --matcher {matcher} --json"
        ));
        let status = ran.status;
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        output.extend_from_slice(report["output"].as_array().unwrap());
        if status == 0 {
            assert_eq!([&report["facts"], &report["firings"]], [&unbroken["facts"], &unbroken["firings"]]);
            break;
        }
        assert_eq!((status, &report["stop"]), (3, &json!("limit")), "{}", ran.stderr);
        flags = "--resume run.json";
    }
    assert_eq!(Value::from(output), unbroken["output"]);
}

#[test]
fn the_first_version_of_the_file_still_loads() {
    let folder = shop();
    folder.write("run.json", fs::read(root().join("tests/fixtures/saved_run_version_1.json")).unwrap());
    let unbroken = folder.gatta("run shop.rules --seed 5 --json").json();
    for matcher in MATCHERS {
        let resumed =
            folder.gatta(&format!("run shop.rules --resume run.json --matcher {matcher} --json")).json();
        assert_eq!(resumed["output"].as_array().unwrap()[..], unbroken["output"].as_array().unwrap()[4..]);
        assert_eq!([&resumed["facts"], &resumed["firings"]], [&unbroken["facts"], &unbroken["firings"]]);
    }
}

#[test]
fn only_new_facts_fire_rules_again() {
    let folder = saved_guests();
    assert_eq!(folder.gatta("run p.rules --resume run.json").output(), "");
    let again = "run p.rules --resume run.json --save run.json --facts new.facts";
    assert_eq!(folder.gatta(again).output(), "Hello, sita\n");
    assert_eq!(folder.gatta(again).output(), "");
}

#[test]
fn a_run_goes_on_after_its_halt() {
    let folder =
        Folder::with(&[("p.rules", "rule a priority 1 { then print 1, halt } rule b { then print 2 }")]);
    assert_eq!(folder.gatta("run p.rules --save run.json --json").json()["stop"], "halt");
    assert_eq!(folder.gatta("run p.rules --resume run.json").output(), "2\n");
}

#[test]
fn comments_layout_and_tests_are_not_other_rules() {
    let folder = saved_guests();
    let edited = GUESTS.replace("?name", "?who").replace(" then ", "\n  // Politely.\n  then ");
    folder.write("q.rules", format!("{edited} test \"t\" {{ expect guest(maya) }}"));
    assert_eq!(folder.gatta("run q.rules --resume run.json --facts new.facts").output(), "Hello, sita\n");
}

#[test]
fn other_rules_parameters_and_strategies_are_refused() {
    let folder = saved_guests();
    assert_refused(&folder, "--set GREETING=Hi", "it was saved with `GREETING` = \"Hello\"");
    assert_refused(&folder, "--strategy mea", "under the strategy `lex`, not `mea`");
    for (old, new, cause) in [
        ("{GREETING},", "{GREETING}!", "other rules: rule `greet` has changed"),
        ("rule greet", "rule hail", "rule `hail` is new, rule `greet` is gone"),
        ("name: symbol", "name", "`guest` has changed"),
        ("guest(omar), ", "", "`init` has changed"),
    ] {
        folder.write("p.rules", GUESTS.replace(old, new));
        assert_refused(&folder, "", cause);
    }
}

#[test]
fn a_damaged_file_is_refused_and_left() {
    let folder = saved_guests();
    let whole = folder.read("run.json");
    for (text, cause) in [
        ("", "it is empty"),
        (&whole[..9], "cut short"),
        (&whole[..whole.len() - 3], "cut short"),
        (&whole.replace("omar", "omer"), "its checksum does not match"),
        (&whole.replace("\"facts\":", "\"facts\";"), "it is damaged"),
        (&whole.replace("\"version\":1", "\"version\":2"), "version 2, and needs a newer gatta"),
        ("guest(maya)", "not a run that gatta saved"),
    ] {
        folder.write("run.json", text);
        assert_refused(&folder, "", cause);
    }
}

#[test]
fn no_output_replaces_a_saved_run_or_an_input() {
    let folder = saved_guests();
    let before = folder.read("run.json");
    assert!(folder.gatta("run p.rules --out run.json").error(2).contains("is a saved run"));
    assert!(folder.gatta("run p.rules --save p.rules").error(2).contains("is read by this run"));
    assert!(
        folder
            .gatta("run p.rules --facts new.facts --save new.facts")
            .error(2)
            .contains("is read by this run")
    );
    assert!(folder.gatta("run tictactoe --save run.json").error(2).contains("only a program's run"));
    assert!(folder.gatta("run p.rules --save new.facts").error(2).contains("is not a saved run"));
    folder.write("bad.facts", "guest(sita) gest(li)");
    folder.gatta("run p.rules --resume run.json --save run.json --facts bad.facts").error(1);
    folder.write("fails.rules", "fact n(n) init { n(0) } rule r { when n(?n) then print 1 / ?n }");
    assert!(folder.gatta("run fails.rules --save run.json").error(1).contains("has not been written"));
    assert_eq!(folder.read("run.json"), before);
}

#[test]
fn an_unanswered_question_keeps_the_answers_before_it() {
    let rules = r#"fact thirsty() rule wake { then assert thirsty() }
        rule order { when thirsty() then let ?a = ask("Drink?", [tea, milk]), print [?a, ask("Size?", [small, large])] }"#;
    let folder = Folder::with(&[("p.rules", rules)]);
    let first = gatta_fed(folder.path(), "run p.rules --save run.json --json", "milk\n");
    assert_eq!(json_at(1, first)["stop"], "ask");
    let second = gatta_fed(folder.path(), "run p.rules --resume run.json", "why\nlarge\n");
    assert!(
        !second.stderr.contains("Drink? [") && second.stderr.contains("thirsty()  from run.json"),
        "{}",
        second.stderr
    );
    assert_eq!(second.output(), "[milk, large]\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_a_running_program_and_one_that_waits_for_an_answer() {
    use std::io::Read;
    use std::process::{Command, Stdio};

    let counting = "fact n(n: int) key() init { n(0) } rule up { when n(?n) then assert n(?n + 1) }";
    for rules in [counting, "rule r { then print ask(\"Go?\", [go]) }"] {
        let folder = Folder::with(&[("p.rules", rules)]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatta"));
        command.args(["run", "p.rules", "--save", "run.json", "--json"]).current_dir(folder.path());
        if rules == counting {
            command.arg("--trace");
        }
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _open_input = child.stdin.take();
        // Once it has asked, or traced a few firings, it catches the signal.
        let mut said = vec![0; if rules == counting { 500 } else { 3 }];
        child.stderr.as_mut().unwrap().read_exact(&mut said).unwrap();
        assert!(
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
        );
        let ended = child.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), Some(130));
        let report: Value = serde_json::from_slice(&ended.stdout).unwrap();
        assert_eq!(report["stop"], "interrupted");
        let resumed =
            gatta_fed(folder.path(), "run p.rules --resume run.json --max-firings 1 --json", "go\n");
        let resumed: Value = serde_json::from_str(&resumed.stdout).unwrap();
        assert_eq!(resumed["firings"], report["firings"].as_u64().unwrap() + 1);
    }
}

#[test]
fn a_join_that_has_not_been_made_is_neither_saved_nor_made() {
    let rules = "fact n(n: int) init { for ?n in 0..3000 { n(?n) } } rule pair { when n(?a), n(?b) then print [?a, ?b] }";
    let folder = Folder::with(&[("p.rules", rules)]);
    let unbroken = json_at(3, folder.gatta("run p.rules --max-firings 20 --json"));
    folder.gatta("run p.rules --max-firings 10 --max-steps 50000 --save run.json").error(3);
    let resumed =
        json_at(3, folder.gatta("run p.rules --max-firings 10 --max-steps 50000 --resume run.json --json"));
    assert_eq!(resumed["output"].as_array().unwrap()[..], unbroken["output"].as_array().unwrap()[10..]);
}

#[test]
fn the_library_saves_only_a_savable_run_and_explains_a_resumed_one() {
    let folder = Folder::with(&[]);
    let path = folder.path().join("run.json");
    let program = Loader::new().file("p.rules", GUESTS).program("p.rules").unwrap();
    assert_eq!(Engine::new(&program).unwrap().save(&path).unwrap_err().kind(), ErrorKind::Usage);
    let mut engine = Engine::with_options(&program, Options::new().savable()).unwrap();
    engine.step().unwrap();
    engine.save(&path).unwrap();

    let history = History::new();
    let mut resumed = Engine::resume(&program, &path, Options::new().listener(history.listener())).unwrap();
    resumed.run().unwrap();
    assert_eq!(resumed.take_output(), ["Hello, maya"]);
    assert!(
        history
            .why(&resumed, &Fact::new("guest", [gatta::Value::symbol("omar")]))
            .unwrap()
            .to_string()
            .contains("run.json")
    );

    let other = Loader::new().file("p.rules", GUESTS).set("GREETING", "Hi").program("p.rules").unwrap();
    assert_eq!(Engine::resume(&other, &path, Options::new()).err().unwrap().kind(), ErrorKind::Load);
}
