use super::{Editor, editor, in_shop};

fn offered(editor: &Editor) -> Vec<String> {
    let completions = editor.workspace.completions(&editor.analysis, editor.offset).unwrap();
    completions.items.into_iter().map(|item| item.text).collect()
}

#[test]
fn only_the_variables_in_scope_are_offered_however_unfinished_the_rule() {
    let cases: [(&str, &[&str]); 14] = [
        ("rule r { when item(?n, ?s, _), ?| then halt }", &["?s", "?n"]),
        (
            "rule r {\n  when item(?n, ?s, _), order(?|\n\nrule next { when order(?m, _) then print ?m }",
            &["?s", "?n"],
        ),
        ("rule r {\n  when item(?n, _, ?p), ?p > ?|", &["?p", "?n"]),
        ("rule r { when item(?n, _, _), not order(?n, ?c), ?| then halt }", &["?n"]),
        ("rule r { when item(?n, _, _), not { order(?n, ?c), ?c > ?| } then halt }", &["?c", "?n"]),
        ("rule r { when item(?n, ?s, _) or order(?n, ?c) then print ?| }", &["?n"]),
        ("rule r { then print sum(?| for order(_, ?c)) }", &["?c"]),
        ("rule r { when order(?n, _) then print \"{?|}\" }", &["?n"]),
        ("rule r { when order(?n, _) then print \"a {?|\n}", &["?n"]),
        ("rule r { when order(?n, _) then for ?i in 1..3 { let ?j = 1 } print ?| }", &["?n"]),
        ("rule r { when ordr(?n, _), ?x +, item(?m, _, _) then print ?|n }", &["?m", "?x", "?n"]),
        ("fn f(?a, ?b) { let ?c = 1 if ?a > ?|", &["?c", "?b", "?a"]),
        ("module m {\n  rule r { when order(?n, _), ?|\n}", &["?n"]),
        ("test \"t\" { expect order(?n, _), ?| }", &["?n"]),
    ];
    for (text, expected) in cases {
        assert_eq!(offered(&in_shop(text)), expected, "{text}");
    }
}

#[test]
fn each_place_offers_what_belongs_there() {
    let cases: [(&str, &[&str], &[&str]); 22] = [
        ("rule r { when it| }", &["item", "cheap", "gross", "count", "LIMIT", "not"], &["announce", "rule"]),
        ("rule r { when item(_, |) then halt }", &["size: ", "price: ", "small", "large"], &["name: "]),
        ("rule r { when item(_, |, _) then halt }", &["small", "large"], &["tea"]),
        ("rule r { when item(_, ?s, _), ?s == | then halt }", &["small", "?s"], &["tea"]),
        ("rule r { when item(price: 1, |) then halt }", &["name: ", "size: "], &["price: "]),
        ("rule r { when order(|, _) then halt }", &["tea"], &[]),
        (
            "rule r { when ?i <- item(_, _, _) then print ?i.| }",
            &["name", "size", "price"],
            &["count", "item"],
        ),
        (
            "rule r { when ?o <- order(_, _) then modify ?o (|) }",
            &["name: ", "count: "],
            &["price: ", "item"],
        ),
        ("rule r { then assert | }", &["item", "order"], &["gross", "cheap", "LIMIT"]),
        ("rule r { then do | }", &["announce"], &["item"]),
        ("rule r { when order(_, _)\n  th| }", &["then"], &["assert"]),
        ("rule r { then halt\n  pr| }", &["print", "assert", "if"], &["item", "when"]),
        ("init { | }", &["item"], &["gross"]),
        ("fact f(a: |)", &["int", "Size"], &["item", "small"]),
        ("fact f(a, b) key(|)", &["a", "b"], &["item"]),
        ("ru|", &["rule", "fact"], &["item", "then"]),
        ("test \"t\" { | }", &["given", "expect"], &["item"]),
        ("test \"t\" { given item(_, |", &["small"], &[]),
        ("param P = 1 test \"t\" { set | = 1 expect true }", &["P"], &["PI", "LIMIT"]),
        ("strategy |", &["lex", "depth"], &["item"]),
        ("rule go { then halt } test \"t\" { given | }", &["item"], &["gross"]),
        ("rule go { then halt } test \"t\" { expect fired | }", &["go"], &["item"]),
    ];
    for (text, wanted, unwanted) in cases {
        let offered = offered(&in_shop(text));
        let has = |name: &&str| offered.iter().any(|other| other == name);
        assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{text}: {offered:?}");
    }
}

#[test]
fn a_policy_is_offered_its_games_names_and_its_searchs_options() {
    let in_policy = |text: &str| offered(&editor(&[("p.rules", &format!("policy for tictactoe\n{text}"))]));
    let names = in_policy("rule r { when |");
    for name in ["place", "legal", "me", "won"] {
        assert!(names.iter().any(|other| other == name), "{name}: {names:?}");
    }
    assert_eq!(in_policy("rule r { then choose | }"), ["place"]);
    assert!(in_policy("search mcts(|)").contains(&"playouts: ".to_owned()));
    assert!(in_policy("fn worth() { 1 }\nsearch alphabeta(evaluate: |)").contains(&"worth".to_owned()));
    assert_eq!(in_policy("rule r { when legal(?m) then score ?| }"), ["?m"]);
    assert!(in_policy("extends |").contains(&"block".to_owned()));
}

#[test]
fn nothing_is_offered_in_a_comment_a_string_or_a_new_name() {
    for text in
        ["// it|", "/* it| */", "rule r { then print \"it|\" }", "const N = 1|", "rule it| { then halt }"]
    {
        assert_eq!(offered(&in_shop(text)), [""; 0], "{text}");
    }
}

#[test]
fn the_signature_follows_the_argument() {
    let active = |text: &str| {
        let editor = in_shop(text);
        let signature = editor.analysis.signature_at(editor.offset)?;
        Some(signature.parameters[signature.active].clone())
    };
    assert_eq!(active("rule r { when item(?n, |").unwrap(), "size: Size");
    assert_eq!(active("rule r { when item(price: |) then halt }").unwrap(), "price: int");
    assert_eq!(active("rule r { when order(tea, len([1, 2]) + (1|)) then halt }").unwrap(), "count: int");
    assert_eq!(active("rule r { when order(tea, 1) | then halt }"), None);
}
