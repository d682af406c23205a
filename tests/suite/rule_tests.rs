//! `test` blocks, `gatta test` and `gatta new`.

use std::fs;

use crate::support::{Folder, MATCHERS, files_in, gatta, root};

const COUNTER: &str = "param TOP: int = 3
fact count(n: int) key()
fact done(word: symbol)
init { count(0) }
rule up { when count(?n), ?n < TOP then assert count(?n + 1), print \"at {?n}\" }
rule finish { when count(5) then assert done(yes) }
";

const CORNER: &str = "policy for tictactoe
rule corner priority 1 { when ?move <- place(1, 1) then choose ?move }
rule centre { when ?move <- place(2, 2) then choose ?move }
";

/// What `gatta test` prints, for a file in which some test fails.
#[track_caller]
fn failure(rules: &str, tests: &str) -> String {
    let ran =
        Folder::with(&[("a.rules", &format!("{rules}{tests}"))]).gatta("test a.rules --max-firings 1000");
    assert_eq!(ran.status, 1, "{ran:?}");
    ran.stdout
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[test]
fn every_bundled_file_has_tests_that_pass() {
    let folders = fs::read_dir(root().join("rules")).unwrap();
    let folders = folders.map(|folder| format!("rules/{}", folder.unwrap().file_name().display()));
    let files: Vec<_> =
        folders.chain(["examples".to_owned()]).flat_map(|folder| files_in(&folder, "rules")).collect();
    for matcher in MATCHERS {
        // The course has tests of its own, since its exercises are meant to fail.
        let examples: Vec<_> = files_in("examples", "rules")
            .iter()
            .map(|file| format!("examples/{}", file.file_name().unwrap().display()))
            .collect();
        let report = gatta(&format!("test rules {} --json --matcher {matcher}", examples.join(" "))).json();
        for file in &files {
            let is_its = |test: &serde_json::Value| file.ends_with(test["file"].as_str().unwrap());
            assert!(report["tests"].as_array().unwrap().iter().any(is_its), "{} has no test", file.display());
        }
    }
}

#[test]
fn a_policy_is_tested_after_its_search() {
    let rules = r#"policy for tictactoe  search alphabeta(depth: 1)
        test "wins" { board "XX./OO./..." expect move place(1, 3) }
        test "blocks" { board "XX./OO./..." expect move place(2, 3) }"#;
    let said = crate::support::transcript(Folder::with(&[("p.rules", rules)]).path(), "test p.rules", "");
    assert_says(&said, &["1 passed, 1 failed", "the search found `place(1, 3)` best"]);
}

#[test]
fn bundled_names_and_the_filter_pick_tests() {
    assert_says(
        &gatta("test pebbles minimax").output(),
        &["pebbles/game.rules", "learner.rules", "minimax.rules"],
    );
    assert_eq!(
        gatta("test expert --filter CENTRE").output(),
        "rules/tictactoe/expert.rules\n  ok      opens in the centre\n1 test: 1 passed, 0 failed\n"
    );
    let none = gatta("test expert --filter zebra");
    assert_eq!((none.status, none.stdout.as_str()), (1, "no test has `zebra` in its name\n"));
    assert_says(&gatta("test exprt").error(2), &["`expert`"]);
    assert_says(&failure(COUNTER, ""), &["no tests found"]);
}

#[test]
fn a_missing_fact_is_traced_to_the_rule_that_could_make_it() {
    let said = failure(COUNTER, "test \"ends\" { expect count(3), done(yes) }");
    assert_says(&said, &["a.rules:7:32", "it needs the fact done(yes)", "`finish`", "nearest: count(3)"]);
}

#[test]
fn a_wrong_move_names_the_rule_that_won_and_the_one_that_lost() {
    let said = failure(CORNER, "test \"t\" { expect move place(2, 2) }");
    assert_says(&said, &["the policy plays `place(1, 1)`", "this rule decided", "loses to `corner`"]);
}

#[test]
fn each_sort_of_expectation_can_fail() {
    for (lines, reason) in [
        ("expect not move place(1, _)", "plays `place(1, 1)`"),
        ("expect resign", "plays `place(1, 1)`"),
        ("expect not legal place(3, 3)", "`place(3, 3)` is legal"),
        ("moves place(3, 3) expect legal place(3, 3)", "nearest: cell(3, 3, x)"),
        ("moves place(3, 3) expect move place(3, 3)", "is not legal"),
        ("expect score place(3, 3) > 0", "it needs 0.0 > 0"),
        ("expect print \"hello\"", "nothing was printed"),
        ("board \"XXX/OO./...\" expect move place(3, 3)", "the game is over"),
        ("moves place(3, 3), place(3, 3) expect over()", "move 2 of the test"),
    ] {
        assert_says(&failure(CORNER, &format!("test \"t\" {{ {lines} }}")), &[reason]);
    }
    assert_says(&failure(COUNTER, "test \"t\" { expect not print \"at 1\" }"), &["it was printed"]);
    assert_says(&failure(COUNTER, "test \"t\" { expect print \"at 10\" }"), &["nearest: \"at 0\""]);
}

#[test]
fn luck_does_not_pass_a_test() {
    for rules in ["", "strategy random rule any { when legal(?move) then choose ?move }"] {
        for n in 1..=3 {
            let test = format!("test \"t\" {{ expect not move take({n}) }}");
            assert_says(&failure(&format!("policy for pebbles {rules} "), &test), &["could play"]);
        }
    }
}

#[test]
fn a_runaway_or_an_error_fails_only_its_own_test() {
    let tests = "rule divide { when done(zero), count(?n) then print 1 / ?n * 1 / 0 }
        test \"runs away\" { set TOP = 5000 expect count(5000) }
        test \"divides\" { given done(zero) expect count(3) }
        test \"misspelt\" { expect cuont(3) }
        test \"fine\" { set top = 5 expect done(yes) expect print \"at 4\" }";
    assert_says(&failure(COUNTER, tests), &["  ok      fine", "4 tests: 1 passed, 3 failed"]);
}

#[test]
fn check_reports_mistakes_in_tests_and_play_ignores_them() {
    for (rules, test, reason) in [
        (COUNTER, "{ expect cuont(3) }", "`count`"),
        (COUNTER, "{ given count(a) expect count(3) }", "a.rules:7:"),
        (COUNTER, "{ set TPO = 1 expect count(3) }", "no parameter `TPO`"),
        (COUNTER, "{ turn x expect count(3) }", "needs a game"),
        (COUNTER, "{ expect resign }", "only a policy decides"),
        (COUNTER, "for pebbles { expect count(3) }", "only a policy's test"),
        (CORNER, "{ board \"XX./...\" expect resign }", "has 2 rows"),
        (CORNER, "{ turn z expect resign }", "no player `z`"),
        (CORNER, "{ expect move cell(1, 1, x) }", "not a move"),
        (CORNER, "{ given me(x) expect resign }", "built in"),
        ("policy for any ", "{ expect resign }", "must name one"),
    ] {
        let folder = Folder::with(&[("a.rules", &format!("{rules}test \"t\" {test}"))]);
        assert_says(&folder.gatta("check a.rules").error(1), &[reason]);
        assert!(rules != CORNER || folder.gatta("explain tictactoe a.rules").status == 0, "{test}");
    }
    let empty = Folder::with(&[("a.rules", "test \"t\" { given a(1) }")]);
    assert_says(&empty.gatta("check a.rules").error(1), &["at least one `expect`"]);
}

#[test]
fn the_words_of_a_test_are_still_names() {
    let rules = "fact test(given) fact move(n) fact score(n) init { test(expect), move(1), score(2) }
        test \"t\" { expect test(expect) expect not move(2) expect score(2) }";
    assert_says(&Folder::with(&[("a.rules", rules)]).gatta("test").output(), &["1 passed"]);
}

#[test]
fn a_used_file_keeps_its_tests_to_itself() {
    let folder = Folder::with(&[
        ("part.rules", "fact a() test \"alone\" { expect not a() }"),
        ("whole.rules", "use \"part.rules\" init { a() } test \"whole\" { expect a() }"),
    ]);
    assert_eq!(folder.gatta("test whole.rules --json").json()["passed"], 1);
    assert_eq!(folder.gatta("test --json").json()["passed"], 2);
}

/// Every command that `new` suggests works, but for those that need a person.
#[track_caller]
fn assert_starts(folder: &Folder, arguments: &str) {
    let made = folder.gatta(&format!("new {arguments} --json")).json();
    let checked = folder.gatta(&format!("check '{}' --json", made["file"].as_str().unwrap())).json();
    assert_eq!(checked["warnings"], serde_json::json!([]), "{arguments}");
    let commands =
        made["next"].as_array().unwrap().iter().map(|command| &command.as_str().unwrap()["gatta ".len()..]);
    for command in commands.filter(|command| !command.contains("human")) {
        folder.gatta(&command.replace("--games 20", "--games 1")).output();
    }
}

#[test]
fn a_starter_policy_suits_any_game() {
    let sudden = "game sudden { players a, b } move pick(?n) { when ?n in 1..=3, turn(?p) then if ?n == 1 { win ?p } else { lose ?p } }";
    let connect4 = fs::read_to_string(root().join("examples/connect4.rules")).unwrap();
    let folder = Folder::with(&[("four.rules", &connect4), ("sudden.rules", sudden)]);
    fs::create_dir(folder.path().join("my own")).unwrap();
    let bundled = fs::read_dir(root().join("rules")).unwrap().map(Result::unwrap);
    for game in bundled.filter(|game| game.path().join("game.rules").exists()) {
        assert_starts(&folder, &format!("policy {}", game.file_name().display()));
    }
    assert_starts(&folder, "policy four.rules 'my own/first'");
    assert_starts(&folder, "policy sudden.rules");
}

#[test]
fn a_starter_policy_lists_only_the_moves_of_players() {
    let game = "game toss { players a } fact up() move throw() { when not up() then assert up() }
        chance land(?side) { when up(), ?side in 1..=2 then if ?side == 1 { win a } else { lose a } }";
    let folder = Folder::with(&[("toss.rules", game)]);
    folder.gatta("new policy toss.rules").output();
    let text = fs::read_to_string(folder.path().join("toss_policy.rules")).unwrap();
    assert!(text.contains("//   throw()") && !text.contains("land("), "{text}");
}

#[test]
fn a_starter_game_runs_and_nothing_is_overwritten() {
    let folder = Folder::with(&[("taken.rules", "mine")]);
    assert_starts(&folder, "game");
    assert_says(&folder.gatta("new game taken").error(2), &["there already"]);
    assert_says(&folder.gatta("new policy pebbles taken.rules").error(2), &["there already"]);
    assert_eq!(fs::read_to_string(folder.path().join("taken.rules")).unwrap(), "mine");
    assert_says(&folder.gatta("new game 9").error(2), &["cannot name a game"]);
}

#[test]
fn lines_are_expected_in_order() {
    let passing = r#"test "t" {
        expect print "at 0", "at 2"  expect print "at 0", "at 1", "at 2"
        expect not print "at 2", "at 0"  expect not print "at 1", "at 1"
    }"#;
    Folder::with(&[("a.rules", &format!("{COUNTER}{passing}"))]).gatta("test a.rules").output();
    for (claim, said) in [
        (r#"print "at 2", "at 0""#, r#""at 0" was last printed as line 1, and "at 2" is line 3"#),
        (r#"print "at 1", "at 1""#, r#""at 1" was not printed again"#),
        (r#"print "at 0", "at 22""#, r#"nearest: "at 2""#),
        (r#"not print "at 0", "at 2""#, "they were printed in that order"),
    ] {
        assert_says(&failure(COUNTER, &format!("test \"t\" {{ expect {claim} }}")), &[said]);
    }
}

#[test]
fn a_rule_is_expected_to_fire_or_not() {
    let passing = r#"test "t" { expect fired up  expect not fired finish }"#;
    for matcher in MATCHERS {
        let folder = Folder::with(&[("a.rules", &format!("{COUNTER}{passing}"))]);
        folder.gatta(&format!("test a.rules --matcher {matcher}")).output();
    }
    let said = failure(COUNTER, r#"test "t" { expect fired finish  expect not fired up }"#);
    assert_says(&said, &["it never fired", "rule `finish` does not match", "it fired 3 times"]);
}

#[test]
fn firings_of_games_and_policies_count_but_not_those_of_a_look_ahead() {
    let rules = r#"policy for tictactoe
        rule wins { when legal(?move), after(?move, won(x)) then choose ?move }
        test "ahead" { board "XX./OO./..." expect fired wins  expect not fired three_in_a_row  expect not fired place }
        test "played" { board "XX./OO./..." moves place(1, 3) expect fired place  expect fired three_in_a_row }
        test "idle" { expect not fired wins }"#;
    Folder::with(&[("a.rules", rules)]).gatta("test a.rules").output();
    let hiding = r#"policy for tictactoe
        rule three_in_a_row { when drawn() then print 1 }
        test "t" { board "XX./OO./..." moves place(1, 3) expect not fired three_in_a_row }"#;
    Folder::with(&[("a.rules", hiding)]).gatta("test a.rules").output();
}

#[test]
fn an_unknown_rule_in_a_test_is_a_load_error() {
    for (claim, help) in [("fired finsh", "did you mean `finish`?"), ("not fired done", "for a fact, write")]
    {
        let folder = Folder::with(&[("a.rules", &format!("{COUNTER}test \"t\" {{ expect {claim} }}"))]);
        assert_says(&folder.gatta("check a.rules").error(1), &["there is no rule", "a.rules:7:", help]);
    }
}

#[test]
fn fired_is_still_a_name() {
    let constant = r#"const fired = true
        test "t" { expect fired  expect fired and true  expect fired in [true]  expect fired }"#;
    let fact_and_rule = r#"fact fired(who: symbol)  rule fired { then assert fired(ben) }
        test "t" { expect fired(ben)  expect not fired(asha)  expect fired fired }"#;
    Folder::with(&[("a.rules", constant), ("b.rules", fact_and_rule)]).gatta("test a.rules b.rules").output();
}
