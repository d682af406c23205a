use super::{SHOP, origin, workspace};
use crate::analysis::Problem;

fn problems(text: &str) -> Vec<Problem> {
    let text = format!("{SHOP}rule uses {{ when cheap(?n), order(?n, _) then do announce(?n) }}\n{text}");
    let mut workspace = workspace(&[]);
    workspace.set_text(&origin("a.rules"), Some(&text));
    let mut problems = workspace.problems(&origin("a.rules")).unwrap();
    let start = text.len() - text.split_once("announce(?n) }\n").unwrap().1.len();
    for fix in problems.iter_mut().flat_map(|problem| &mut problem.fixes) {
        fix.range = fix.range.start - start..fix.range.end - start;
    }
    problems
}

#[test]
fn the_first_fix_corrects_the_mistake() {
    let cases = [
        ("rule r { when oder(_, _) then halt }", "oder", "order"),
        ("rule r { when order(cuont: 1) then halt }", "cuont", "count"),
        ("rule r { when item(_, smal, _) then halt }", "smal", "small"),
        ("rule r { when order(_, LIMT) then halt }", "LIMT", "LIMIT"),
        ("rule r { when order(?name, _) then print ?nmae }", "?nmae", "?name"),
        ("rule r { when order(?unused, _) then halt }", "?unused", "_"),
        ("rule r { when ?f <- order(_, _) then halt }", "?f <- ", ""),
        ("rule r { when order(?who, _) then print \"hi ?who\" }", "hi ?who", "hi {?who}"),
        ("rule r { then order(tea, 2) }", "order", "assert order"),
        ("rule r { then announce(1) }", "announce", "do announce"),
        ("rule r { then do anounce(1) }", "anounce", "announce"),
        ("rule r {\n  when order(_, _)\n  than halt\n}", "than", "then"),
        ("rule r { when order(_, ?c), ?c = 1 then halt }", "=", "=="),
        ("rule r { when order(_, ?c), ?c ≥ 1 then halt }", "≥", ">="),
        ("rule r {\n  then print \"a\n}", "\"a", "\"a\""),
        ("rule r { when order(_, ?c), ?c>1&&?c<3&&?c>0 then halt }", "&&", " and "),
        ("rule r { when order(_, ?c), ?c => 1 then halt }", "=>", ">="),
        ("rule r { when order(count = 1) then halt }", " =", ":"),
        ("rule r { when ?o = order(_, _) then retract ?o }", "=", "<-"),
        ("rule r { when order(_, ?c), ?d = ?c + 1 then print ?d }", "?d", "let ?d"),
        ("fact f(a: itn)", "itn", "int"),
        ("strategy dept", "dept", "depth"),
        ("rule go { then halt } test \"t\" { expect fired goo }", "goo", "go"),
    ];
    for (text, old, new) in cases {
        let found = problems(text);
        let fix = found[0].fixes.first().expect(text);
        let mut fixed = text.to_owned();
        fixed.replace_range(fix.range.clone(), &fix.text);
        assert_eq!(fixed, text.replacen(old, new, 1));
        assert!(
            problems(&fixed)
                .iter()
                .all(|left| left.range != found[0].range || left.message != found[0].message),
            "{fixed}"
        );
    }
}

#[test]
fn a_lint_can_be_allowed() {
    let text = "rule r {\n  when order(?unused, _)\n  then halt\n}";
    let found = problems(text);
    assert_eq!(found[0].lint, Some("unused_variable"));
    let fix = found[0].fixes.last().unwrap();
    let mut allowed = text.to_owned();
    allowed.replace_range(fix.range.clone(), &fix.text);
    assert!(allowed.contains("{\n  // allow(unused_variable)\n  when") && problems(&allowed).is_empty());
}

#[test]
fn errors_past_a_syntax_error_are_shown_unless_it_could_be_their_cause() {
    let first_lines = |text: &str| -> Vec<String> {
        problems(text).iter().map(|problem| problem.message.lines().next().unwrap().to_owned()).collect()
    };
    let found = first_lines("rule a { when nothing(?x), ) then halt }\nrule b { when oder(_, _) then halt }");
    assert!(found.len() == 2 && found[1].contains("`oder`"), "{found:?}");
    assert_eq!(first_lines("fact pair(a, ; b)\nrule b { when pair(_, _, _) then halt }").len(), 1);
}

#[test]
fn an_error_in_another_file_is_shown_where_that_is_named() {
    let text = "fact n(v)\nuse \"lib.rules\"";
    let workspace = workspace(&[("a.rules", text), ("lib.rules", "\nconst A = BB")]);
    let found = workspace.problems(&origin("a.rules")).unwrap();
    assert_eq!(&text[found[0].range.clone()], "\"lib.rules\"");
    assert!(found[0].message.starts_with("lib.rules:2:11: there is no constant"), "{}", found[0].message);
}
