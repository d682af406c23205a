//! `ask`, answered from a pipe, in the debugger and in tests.

use crate::support::{Folder, MATCHERS, gatta_fed, run, transcript};

const CAFE: &str = r#"
fact guest(name: symbol)
fact order(name: symbol, drink: symbol, cups: int)
init { guest(maya) }

/// Every guest is served.
rule serve {
  when guest(?name), not order(?name, _, _)
  then
    print "Welcome, {?name}"
    let ?drink = ask("To drink?", [tea, coffee])
    print "One moment"
    assert order(?name, ?drink, ask("How many?", [2, 1]))
}

rule bill { when order(_, ?drink, ?cups) then print "{?cups} {?drink}" }
"#;

fn cafe(tests: &str) -> Folder {
    Folder::with(&[("cafe.rules", &format!("{CAFE}{tests}"))])
}

#[test]
fn questions_and_output_come_in_order_and_once() {
    for matcher in MATCHERS {
        let said = transcript(cafe("").path(), &format!("run cafe.rules --matcher {matcher}"), "COF\r\n1\n");
        assert_eq!(
            said,
            "Welcome, maya\nTo drink? [tea/coffee] COF\nOne moment\nHow many? [2/1] 1\n1 coffee\n"
        );
    }
    let report = gatta_fed(cafe("").path(), "run cafe.rules --json", "1\n2").json();
    assert_eq!(report["output"], serde_json::json!(["Welcome, maya", "One moment", "2 tea"]));
    assert_eq!(report["firings"], 2);
}

#[test]
fn why_shows_the_rule_and_a_wrong_answer_gets_another_try() {
    let ran = gatta_fed(cafe("").path(), "run cafe.rules", "why\nmilk\n\ntea\n2\n");
    for part in [
        "rule `serve` asks: Every guest is served.",
        "not order(?name, _, _)",
        "?name = maya",
        "`milk` is not an answer",
    ] {
        assert!(ran.stderr.contains(part), "no {part:?} in {}", ran.stderr);
    }
    assert!(ran.output().ends_with("2 tea\n"));
}

#[test]
fn the_end_of_the_input_is_an_error() {
    assert!(
        gatta_fed(cafe("").path(), "run cafe.rules", "tea\n")
            .error(1)
            .contains("there is no answer to \"How many?\"")
    );
}

#[test]
fn the_debugger_repeats_answers_until_they_are_replaced() {
    let commands = "run\nwhy\nanswer coffee\nback\nrun\nanswer tea\n2\ngoto 0\nrun\ngoto 0\nanswer coffee\nanswer 1\nrun\n";
    let said = transcript(cafe("").path(), "debug cafe.rules", commands);
    assert!(said.contains("rule `serve` asks"), "{said}");
    let bills: Vec<&str> =
        said.lines().filter(|line| line.starts_with(['1', '2']) && line.len() < 9).collect();
    assert_eq!(bills, ["2 tea", "2 tea", "1 coffee"], "{said}");
}

#[test]
fn asking_disturbs_no_draw() {
    let rules = |value: &str| {
        format!(
            "strategy random  rule draw_one {{ when ?n in 1..=6 then print [?n, random(1..=100), {value}] }}"
        )
    };
    let folder = Folder::with(&[("asks.rules", &rules("ask(\"Go?\", [go])")), ("plain.rules", &rules("go"))]);
    let asked = gatta_fed(folder.path(), "run asks.rules --seed 3", &"go\n".repeat(6)).output();
    assert_eq!(asked, folder.gatta("run plain.rules --seed 3").output());
}

#[test]
fn a_test_gives_the_answers() {
    let test = |answers: &str| {
        format!("test \"t\" {{ answer \"To drink?\" = \"tea\" {answers} expect print \"1 tea\" }}")
    };
    cafe(&test("answer \"How many?\" = 1")).gatta("test").output();
    assert!(cafe(&test("")).gatta("test").stdout.contains("answer \"How many?\" = 2"));
    assert!(cafe(&test("answer \"How many?\" = 3")).gatta("test").stdout.contains("`3` is not an answer"));
}

#[test]
fn only_the_actions_of_a_programs_rules_can_ask() {
    let ask = "ask(\"?\", [true])";
    for (rules, message) in [
        (format!("rule r {{ when {ask} then halt }}"), "only directly in an action"),
        (format!("fn f() {{ {ask} }}"), "only directly in an action"),
        (format!("init {{ print {ask} }}"), "`init` cannot `ask`"),
        (format!("game g {{ players a }} move m() {{ then print {ask} }}"), "a game or a policy cannot"),
        ("rule r { then print ask(\"?\", []) }".to_owned(), "at least one choice"),
    ] {
        assert!(run(&rules, "").error(1).contains(message), "{rules}");
    }
}

const FORM: &str = r#"
rule fill {
  then print [ask("Name?", string), ask("Children?", int), ask("Height?", float), ask("Age?", 0..=120)]
}
"#;

#[test]
fn a_typed_question_gives_a_reason_and_another_try() {
    let folder = Folder::with(&[("form.rules", FORM)]);
    let answers = "why\n\"why\"\ntwo\n2.5\n99999999999999999999\n+2\n1,8\nNaN\n2\n121\n-1\n\n 120 \n";
    let ran = gatta_fed(folder.path(), "run form.rules", answers);
    for part in [
        "rule `fill` asks",
        "Children? [a whole number] two",
        "`two` is not an answer to \"Children?\": it is not a number",
        "it is not written as a whole number",
        "a decimal point",
        "`NaN` is not an answer",
        "Age? [a whole number from 0 to 120] 121",
        "it is too large",
        "it is too small",
        "it is empty",
    ] {
        assert!(ran.stderr.contains(part), "no {part:?} in {}", ran.stderr);
    }
    assert_eq!(ran.output(), "[\"why\", 2, 2.0, 120]\n");
    assert!(gatta_fed(folder.path(), "run form.rules", "Ann\nx\n").error(1).contains("the input has ended"));
}

#[test]
fn long_choices_are_shown_briefly() {
    let rules = r#"
        const AGES = 0..=120
        rule r { then print [ask("A?", AGES), ask("B?", 0..2 ** 62), ask("C?", collect("c{?n}" for ?n in 1..=500))] }"#;
    let ran = gatta_fed(
        Folder::with(&[("r.rules", rules)]).path(),
        "run r.rules",
        "7\n12345678901\nnone\n?\nC77\n",
    );
    let (brief, listed) = ran.stderr.split_once("] ?\n").unwrap();
    assert!(brief.len() < 600 && brief.contains("or one of 495 more"), "{brief}");
    assert!(listed.contains("\nc499\n"));
    assert_eq!(ran.output(), "[7, 12345678901, \"c77\"]\n");
}

#[test]
fn tests_and_the_debugger_answer_typed_questions() {
    let test = r#"test "t" {
        answer "Name?" = "Ann Lee" answer "Children?" = -1 answer "Height?" = 1.75 answer "Age?" = 30
        expect print "[\"Ann Lee\", -1, 1.75, 30]" }"#;
    let folder = Folder::with(&[("form.rules", &format!("{FORM}{test}"))]);
    folder.gatta("test").output();
    let commands = "run\nstpe\nanswer Ann Lee\nanswer x\n3\n1.5\n9\ngoto 0\nrun\n";
    let said = transcript(folder.path(), "debug form.rules", commands);
    assert_eq!(said.matches("\n[\"Ann Lee\", 3, 1.5, 9]\n").count(), 2, "{said}");
    folder.write("form.rules", format!("{FORM} test \"t\" {{ expect print \"\" }}"));
    assert!(folder.gatta("test").stdout.contains("answer \"Name?\" = \"some text\""));
}

#[test]
fn an_action_asks_for_the_rule_that_runs_it() {
    let rules = r#"
        action insist(?word) { if lower(ask("Say {?word}", string)) != ?word { do insist(?word) } }
        rule unused { when false then do insist("no") }
        rule polite { then do insist("please"), print "thanks" }
        test "stubborn" { answer "Say please" = "never" expect print "thanks" }"#;
    let folder = Folder::with(&[("r.rules", rules)]);
    let ran = gatta_fed(folder.path(), "run r.rules", "no\nwhy\nno\nPlease\n");
    assert!(ran.stderr.contains("rule `polite` asks"), "{}", ran.stderr);
    assert_eq!(ran.output(), "thanks\n");
    assert!(folder.gatta("test").stdout.contains("one firing has asked 2000 questions"));
}

#[test]
fn a_fraction_that_a_range_refuses_is_pointed_to_float() {
    let folder = Folder::with(&[("t.rules", r#"rule r { then print ask("Sure?", 0.0..=1.0) }"#)]);
    let ran = gatta_fed(folder.path(), "run t.rules", "0.5\n7.5\n1\n");
    assert_eq!(ran.stderr.matches("`ask(question, float)`").count(), 1, "{}", ran.stderr);
    assert_eq!(ran.output(), "1\n");
}

#[cfg(unix)]
#[test]
fn an_answer_that_is_not_utf8_is_refused_and_asked_for_again() {
    let folder = Folder::with(&[("t.rules", r#"rule r { then print "Hi {ask("Name?", string)}" }"#)]);
    let inputs: [(&str, &[u8]); 2] = [
        ("run", b"Jos\xe9\nJos\xc3\xa9\n"),
        ("debug", b"continue\nanswer Jos\xe9\nanswer Jos\xc3\xa9\ncontinue\n"),
    ];
    for (command, input) in inputs {
        folder.write("input", input);
        let ran = crate::support::shell(&folder, &format!("\"$0\" {command} t.rules < input"));
        assert!(ran.stderr.contains("is not UTF-8"), "{ran:?}");
        assert!(ran.stdout.contains("Hi José"), "{ran:?}");
    }
}
