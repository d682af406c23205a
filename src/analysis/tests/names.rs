use super::{Editor, editor, in_shop, origin};
use crate::analysis::Place;

const GAME: &str = "use \"lib.rules\"\ngame g { players a, b }\ninit { pile(3) }
move take(?n) { when ?p <- pile(?left), ?n in 1..=2, ?n <= ?left then modify ?p (size: ?left - ?n) }
test \"t\" { given pile(size: 2) moves take(n: 1) expect pile(1) }";
const BASE: &str = "policy for \"../game.rules\"\nfn worth(?n) { ?n }
rule greedy { when ?m <- take(?n), pile(_) then score ?m += worth(n: ?m.n) + ?n }";
const VARIANT: &str = "policy for \"../game.rules\"\nextends \"base.rules\"\nfn worth(?n) { 0 - ?n }";
const FILES: [(&str, &str); 5] = [
    ("lib.rules", "fact pile(size: int) key()"),
    ("game.rules", GAME),
    ("ai/base.rules", BASE),
    ("ai/variant.rules", VARIANT),
    ("other.rules", "fact pile(size: int)"),
];

/// Puts the cursor at the first `word` of a file.
fn at(file: &str, word: &str) -> Editor {
    let (_, text) = FILES.iter().find(|(name, _)| *name == file).unwrap();
    let marked = text.replacen(word, &format!("|{word}"), 1);
    editor(&FILES.map(|(name, text)| (name, if name == file { marked.as_str() } else { text })))
}

fn lines(editor: &Editor, places: Vec<Place>) -> Vec<String> {
    let line =
        |place: &Place| editor.workspace.editor_text(&place.origin).unwrap().position(place.range.start).line;
    let mut lines: Vec<_> = places
        .iter()
        .map(|place| format!("{}:{}", place.origin, line(place) + 1).replace('\\', "/"))
        .collect();
    lines.sort();
    lines
}

fn references(editor: &Editor) -> Vec<String> {
    lines(editor, editor.workspace.references(&editor.analysis, editor.offset))
}

fn definitions(editor: &Editor) -> Vec<String> {
    lines(editor, editor.analysis.definitions(editor.offset))
}

fn renamed(editor: &Editor, name: &str, file: &str) -> Result<String, String> {
    let edits =
        editor.workspace.rename(&editor.analysis, editor.offset, name).map_err(|error| error.to_string())?;
    let mut text = editor.workspace.loader.files.text(&origin(file)).unwrap();
    for (range, new) in edits[&origin(file)].iter().rev() {
        text.replace_range(range.clone(), new);
    }
    Ok(text)
}

#[test]
fn hover_gives_types_and_comments_even_in_a_rule_that_does_not_parse() {
    let cases = [
        ("rule r { when item(_, ?|s, _), ?s == ", "?s: Size", ""),
        ("rule r { when ?|i <- item(_, _, _) then retract ?i }", "?i: fact item", ""),
        ("rule r { when order(_, ?c) then let ?|g = [gross(?c)] print ?g ]", "?g: [float]", ""),
        (
            "rule r { when it|em(",
            "fact item(name: symbol, size: Size, price: int) key(name)",
            "Something to sell.",
        ),
        ("const X = gr|oss(2)", "fn gross(?net: int) -> float", "With the tax."),
        ("const X = LIM|IT", "const LIMIT: int = 3", ""),
        ("const X = sm|all", "symbol small", "A member of `Size`."),
        ("rule r { when ?o <- order(_, _) then print ?o.cou|nt }", "count: int", "A field of `order`."),
        ("const X = sq|rt(2)", "sqrt(x)", "The square root."),
    ];
    for (text, code, doc) in cases {
        let editor = in_shop(text);
        let hover = editor.analysis.hover(editor.offset).expect(text);
        assert_eq!((hover.code.as_str(), hover.doc.as_str()), (code, doc));
    }
}

#[test]
fn a_declaration_that_does_not_parse_keeps_its_name_and_spares_the_next() {
    for broken in
        ["fact new(a: int,", "fact new(a: int, b: \"", "fn new(?a)", "query new(?a) { order(?a, ) ) +"]
    {
        let editor = in_shop(&format!("{broken}\nfact next(b)\nrule r {{ when n|ew(1) then halt }}"));
        assert_eq!(definitions(&editor), ["a.rules:12"], "{broken}");
        assert!(editor.analysis.outline().iter().any(|entry| entry.name == "next"), "{broken}");
    }
}

#[test]
fn definitions_are_found_across_use_extends_and_a_policys_game() {
    assert_eq!(definitions(&at("ai/base.rules", "pile")), ["lib.rules:1"]);
    assert_eq!(definitions(&at("ai/base.rules", "take")), ["game.rules:4"]);
    assert_eq!(definitions(&at("ai/variant.rules", "worth")), ["ai/base.rules:2"]);
    assert_eq!(definitions(&at("ai/variant.rules", "base")), ["ai/base.rules:1"]);
    let bundled = editor(&[("p.rules", "policy for tictactoe rule r { when pl|ace(_, _) then resign }")]);
    assert!(definitions(&bundled)[0].starts_with("rules/tictactoe/game.rules:"));
}

#[test]
fn references_are_the_same_from_either_end_and_leave_out_namesakes() {
    let all =
        ["ai/base.rules:3", "game.rules:3", "game.rules:4", "game.rules:5", "game.rules:5", "lib.rules:1"];
    assert_eq!(references(&at("lib.rules", "pile")), all);
    assert_eq!(references(&at("ai/base.rules", "pile")), all);
    assert_eq!(
        references(&at("ai/base.rules", "worth")),
        ["ai/base.rules:2", "ai/base.rules:3", "ai/variant.rules:3"]
    );
    let reused = in_shop("const X = sum(?|i for ?i in 1..3) +\n sum(?i for ?i in 1..4)");
    assert_eq!(references(&reused), ["a.rules:12", "a.rules:12"]);
}

#[test]
fn a_part_of_a_program_is_read_within_it() {
    let editor = editor(&[
        ("main.rules", "fact n(v: int)\nuse \"part.rules\"\ninit { n(1) }"),
        ("part.rules", "rule r { when |n(?v) then print ?v }"),
    ]);
    assert_eq!(definitions(&editor), ["main.rules:1"]);
    assert!(editor.workspace.problems(&editor.origin).unwrap().is_empty());
}

#[test]
fn renaming_reaches_labels_members_tests_and_variants() {
    let field = at("lib.rules", "size");
    assert_eq!(renamed(&field, "count", "game.rules").unwrap(), GAME.replace("size", "count"));
    let parameter = at("game.rules", "?n)");
    assert_eq!(
        renamed(&parameter, "?k", "game.rules").unwrap(),
        GAME.replace("?n", "?k").replace("(n:", "(k:")
    );
    assert_eq!(renamed(&parameter, "k", "ai/base.rules").unwrap(), BASE.replace("?m.n", "?m.k"));
    let overriding = at("ai/variant.rules", "?n");
    let base = BASE.replace("(?n) { ?n }", "(?k) { ?k }").replace("(n:", "(k:");
    assert_eq!(renamed(&overriding, "k", "ai/base.rules").unwrap(), base);
}

#[test]
fn a_rename_that_could_change_the_meaning_is_refused() {
    let cases = [
        ("rule r { when item(?|a, ?b, _) then print [?a, ?b] }", "b", "means something else"),
        ("rule r { when item(?|a, _, _), not order(?b, _) then print ?a }", "b", "means something else"),
        ("const X = gr|oss(abs(1))", "abs", "means something else"),
        ("const X = sm|all", "tea", "means something else"),
        ("const X = gr|oss(1)", "when", "means something else"),
        ("const X = gr|oss(1)", "a b", "is not a name"),
        ("const X = a|bs(1)", "size", "is built in"),
        ("const X = gr|oss(1)\nrule r { when ) gross ( }", "total", "syntax error at a.rules:13:1"),
        ("fn f(?x) { ?x.name }\nrule r { when order(na|me: tea) then halt }", "title", "a.rules:12:15"),
    ];
    for (text, name, reason) in cases {
        let refusal = renamed(&in_shop(text), name, "a.rules").unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
    let hidden_in_policy = renamed(&at("lib.rules", "pile"), "worth", "lib.rules").unwrap_err();
    assert!(hidden_in_policy.contains("means something else"), "{hidden_in_policy}");
    let bundled = editor(&[("p.rules", "policy for tictactoe rule r { when pl|ace(_, _) then resign }")]);
    assert!(renamed(&bundled, "put", "p.rules").unwrap_err().contains("bundled"));
}

#[test]
fn a_part_has_its_programs_names_even_if_it_loads_without_them() {
    let main = "const limit = 3\nuse \"part.rules\"\ninit { focus m }";
    let editor = editor(&[("main.rules", main), ("part.rules", "module m { rule r { then print li|mit } }")]);
    assert_eq!(definitions(&editor), ["main.rules:1"]);
    assert!(editor.workspace.problems(&editor.origin).unwrap().is_empty());
}

#[test]
fn renaming_reaches_every_line_of_a_test() {
    let game = "game g { players a }\nparam N = 1\nmove take(?n) { when ?n in 1..=N then win a }";
    let any = "policy for any\nconst N = 2\ntest \"t\" for \"g.rules\" { set n = 1 expect move take(1) }";
    let rename = |word: &str, name: &str, policy: &str| {
        let marked = game.replacen(word, &format!("|{word}"), 1);
        renamed(&editor(&[("g.rules", &marked), ("p.rules", policy)]), name, "p.rules")
    };
    assert_eq!(rename("take", "grab", any).unwrap(), any.replace("take", "grab"));
    assert_eq!(rename("N", "MOST", any).unwrap(), any.replace("set n", "set MOST"));
    let second_game = any.replace("test", "test \"s\" for pebbles { expect legal take(1) }\ntest");
    assert!(rename("take", "grab", &second_game).unwrap_err().contains("would cause an error at p.rules:4"));

    let asking = "enum A { |yes, no }\nrule r { then print ask(\"q\", A) }\ntest \"t\" { answer \"q\" = yes expect true }";
    assert_eq!(
        renamed(&editor(&[("a.rules", asking)]), "aye", "a.rules").unwrap(),
        asking.replace('|', "").replace("yes", "aye")
    );
    assert!(renamed(&in_shop("test \"t\" { expect order(u|sa, _) }"), "USA", "a.rules").is_err());
}

#[test]
fn a_syntax_error_does_not_hide_a_file_from_a_rename() {
    for broken in ["rule r { when n(1)", "init { n(1) print \"a"] {
        let main = format!("{broken}\nuse \"lib.rules\"");
        let editor = editor(&[("lib.rules", "fact |n(v)"), ("main.rules", &main)]);
        assert!(renamed(&editor, "m", "lib.rules").unwrap_err().contains("syntax error at main.rules:1"));
    }
}
