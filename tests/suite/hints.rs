//! A hint that says what to type leads to a program that loads.

use crate::support::Folder;

const DECLARATIONS: &str = "fact p(a, b)  fact job(n)  init { p(a, red_key), job(1) }\n";

/// Of the first error or warning.
fn help(name: &str, rules: &str) -> String {
    let said = Folder::with(&[(name, rules)]).gatta(&format!("check {name}")).stderr;
    said.lines().find_map(|line| line.split_once("help: ")).unwrap_or_else(|| panic!("{said}")).1.to_owned()
}

fn quoted(help: &str) -> Vec<&str> {
    help.split('`').skip(1).step_by(2).collect()
}

#[track_caller]
fn assert_clean(rules: &str) {
    Folder::with(&[("t.rules", rules)]).gatta("check t.rules --deny-warnings").output();
}

#[test]
fn the_last_thing_that_a_hint_quotes_mends_the_mistake() {
    for (rule, mistake, expected) in [
        ("rule r { when p(a | b, _) then halt }", "p(a | b, _)", "p(?value, _), ?value in [a, b]"),
        (
            "rule r { when p(_, 1|red_key) then halt }",
            "p(_, 1|red_key)",
            "p(_, ?value), ?value in [1, red_key]",
        ),
        ("rule r { when p(_, _) || job(_) then halt }", "||", "or"),
        ("rule r { when p(_, red-key) then halt }", "red-key", "red_key"),
        ("rule r { when job(?x) then print \"Hi \", ?x }", "print \"Hi \", ?x", "print \"Hi {?x}\""),
        ("rule r { when job(?x) then print ?x \" jobs\" }", "print ?x \" jobs\"", "print \"{?x} jobs\""),
        ("rule r { when job(?x) then print \"Hello ?x\" }", "Hello ?x", "{?x}"),
        ("rule r { when job(?n), n > 0 then print ?n }", " n ", "?n"),
        ("rule r salience 10 { then halt }", "rule r salience 10", "rule r priority 10"),
        ("rule r { then print random(0.0..1.0) }", "random(0.0..1.0)", "random(0..=1)"),
        ("rule r { when !job(2) then halt }", "!", "not"),
        ("fn f(n) { ?n }", "n) ", "?n"),
    ] {
        let help = help("t.rules", &format!("{DECLARATIONS}{rule}"));
        assert_eq!(quoted(&help).last(), Some(&expected), "{rule}: {help}");
        let closer = if mistake.ends_with(") ") { ") " } else { " " };
        assert_clean(&format!(
            "{DECLARATIONS}{}",
            rule.replacen(mistake, &format!(" {expected}{closer}"), 1)
        ));
    }
}

#[test]
fn salience_inside_a_rule_is_shown_its_place() {
    for rule in
        ["rule r { salience 10 when job(_) then halt }", "rule r {\n(declare (salience 10))\nthen halt }"]
    {
        assert!(help("t.rules", rule).ends_with("`rule r priority 10`"), "{rule}");
    }
}

#[test]
fn a_clips_file_is_recognised_whatever_it_begins_with() {
    for beginning in ["", ";;; Traffic\n;;;\n\n", "; one\n"] {
        let help = help("t.clp", &format!("{beginning}(deftemplate light (slot colour))\n"));
        assert!(help.contains("CLIPS"), "{help}");
        assert_clean(&quoted(&help).join("\n"));
    }
}

#[test]
fn a_fact_that_is_bound_and_not_used_suggests_a_forgotten_action() {
    let help = help("t.rules", &format!("{DECLARATIONS}rule r {{ when ?j <- job(?n) then print ?n }}"));
    assert!(help.starts_with("was `retract` or `modify` forgotten?"), "{help}");
}

#[test]
fn do_and_focus_are_shown_their_brackets() {
    let program = |actions: &str| {
        let modules = "module m { rule x { then do a() } }  module n { rule y { then print 2 } }";
        format!("action a {{ print 1 }}  {modules}  rule r {{ then {actions} }}")
    };
    for (mistake, mended) in [
        ("do a", "do a()"),
        ("focus m, n", "focus [m, n]"),
        ("focus m n", "focus [m, n]"),
        ("focus m, n, m, print 1", "focus [m, n, m]"),
    ] {
        assert_eq!(quoted(&help("t.rules", &program(mistake))), [mended]);
        Folder::with(&[("t.rules", &program(mended))]).gatta("check t.rules").output();
    }
    let said = Folder::with(&[("t.rules", &program("do a"))]).gatta("check t.rules").stderr;
    assert!(said.contains("expected a call of an action, found `a`"), "{said}");
    assert_eq!(quoted(&help("t.rules", &program("focus m, prnt \"a\""))), ["print"]);
}
