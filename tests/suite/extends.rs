//! `extends`: a policy that takes the declarations of another.

use std::fs;

use gatta::Loader;

use crate::support::{Folder, root, run};

const BASE: &str = "policy for tictactoe
/// The row to play in.
param ROW: int = 1
fn column() -> int { 1 }
rule early { when ?move <- place(ROW, column()) then choose ?move }
rule late { when ?move <- place(3, 3) then choose ?move }
test \"fails\" { expect move place(2, 3) }";

/// A folder with `base.rules`, and a `mine.rules` that extends it by `changes`.
fn variant(changes: &str) -> Folder {
    let mine = format!("policy for tictactoe\nextends \"base.rules\"\n{changes}\n");
    Folder::with(&[("base.rules", BASE), ("mine.rules", &mine)])
}

/// Adds a test of the first move to `mine.rules`, and runs that file's tests.
#[track_caller]
fn assert_opens_with(folder: &Folder, expected: &str) {
    let mine = folder.read("mine.rules");
    folder.write("mine.rules", format!("{mine}\ntest \"opens\" {{ expect move {expected} }}"));
    let ran = folder.gatta("test mine.rules");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}

/// Checks that `mine.rules` does not load, and that the error has each of these parts.
#[track_caller]
fn assert_refused(folder: &Folder, parts: &[&str]) {
    let ran = folder.gatta("check mine.rules");
    assert_ne!(ran.status, 0);
    for part in parts {
        assert!(ran.stderr.contains(part), "no `{part}` in {}", ran.stderr);
    }
}

fn only(mine: &str) -> Folder {
    Folder::with(&[("mine.rules", mine)])
}

/// The warnings about `mine.rules`, which must load.
#[track_caller]
fn warnings(folder: &Folder) -> String {
    let ran = folder.gatta("check mine.rules");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stdout + &ran.stderr
}

#[test]
fn rules_are_inherited_and_tests_are_not() {
    assert_opens_with(&variant(""), "place(1, 1)");
    assert_ne!(variant("").gatta("test base.rules").status, 0);
}

#[test]
fn the_base_uses_the_replacements() {
    assert_opens_with(&variant("param ROW: int = 2\nfn column() -> int { 3 }"), "place(2, 3)");
    // A rule is in another namespace than the function.
    assert_opens_with(&variant("rule column { when place(9, 9) then resign }"), "place(1, 1)");
}

#[test]
fn a_new_rule_comes_first_and_a_replaced_rule_keeps_its_place() {
    let centre =
        |name: &str| variant(&format!("rule {name} {{ when ?move <- place(2, 2) then choose ?move }}"));
    assert_opens_with(&centre("fresh"), "place(2, 2)");
    assert_opens_with(&centre("early"), "place(2, 2)");
    assert_opens_with(&centre("late"), "place(1, 1)");
}

#[test]
fn a_name_cannot_be_replaced_twice() {
    assert_refused(&variant("const ROW = 2\nconst ROW = 3"), &["`ROW` is declared twice", "mine.rules:4"]);
}

#[test]
fn ties_strategy_and_search_are_replaced() {
    let folder = variant("ties first\nstrategy order");
    folder.write("base.rules", "policy for tictactoe\nties random\nstrategy random\nties random");
    assert_opens_with(&folder, "place(1, 1)");

    let folder = only("policy for tictactoe\nextends mcts\nties first\nsearch alphabeta(depth: 1)");
    assert_opens_with(&folder, "place(1, 1)");
}

#[test]
fn the_variants_init_runs_after_the_bases() {
    let folder = variant("init { row(3) }");
    let base = "policy for tictactoe
        fact row(n: int) key()
        init { row(2) }
        rule go { when row(?n), ?move <- place(?n, 1) then choose ?move }";
    folder.write("base.rules", base);
    assert_opens_with(&folder, "place(3, 1)");
}

#[test]
fn inherited_parameters_can_be_set() {
    let folder = only("policy for gomoku\nextends weights\nparam COORDINATES: bool = false");
    let results = |player: &str| {
        let flags = "--set size=7 --games 2 --seed 1 --record games.jsonl";
        folder.gatta(&format!("match gomoku {player} random {flags}")).output();
        let games: Vec<String> = folder.read("games.jsonl").lines().skip(1).map(str::to_owned).collect();
        fs::remove_file(folder.path().join("games.jsonl")).unwrap();
        games
    };
    let changed = results("mine.rules:offence_first=false");
    assert_eq!(changed, results("weights:coordinates=false,offence_first=false"));
    assert_ne!(changed, results("mine.rules:coordinates=true,offence_first=false"));
}

#[test]
fn a_replaced_parameter_keeps_its_comment() {
    let mine = "policy for tictactoe extends \"base.rules\" param ROW: int = 2";
    let loader = Loader::new().file("base.rules", BASE).file("mine.rules", mine);
    let policy = loader.policy("mine.rules", &loader.game("tictactoe").unwrap()).unwrap();
    let [row] = policy.parameters() else { panic!("there should be one parameter") };
    assert_eq!(row.value, 2.into());
    assert_eq!(row.doc, "The row to play in.");
}

#[test]
fn a_chain_finds_each_path_beside_the_file_that_has_it() {
    let folder =
        only("policy for tictactoe\nuse \"lib/column.rules\"\nextends \"lib/middle.rules\"\nconst ROW = 3");
    fs::create_dir(folder.path().join("lib")).unwrap();
    folder.write("lib/column.rules", "fn column() -> int { 1 }");
    folder.write("lib/base.rules", BASE.replace("fn column() -> int { 1 }", "use \"column.rules\""));
    folder
        .write("lib/middle.rules", "policy for tictactoe\nextends \"base.rules\"\nfn column() -> int { 2 }");
    // The second `use` of `column.rules` does not undo the replacement in `middle.rules`.
    assert_opens_with(&folder, "place(3, 2)");
    assert!(folder.gatta("check mine.rules --max-use-depth 1").stderr.contains("more than 1 deep"));
}

#[test]
fn weights_and_rollouts_are_found_beside_the_base() {
    only("policy for drop7\nextends network").gatta("check mine.rules").output();
    let network = root().join("rules/drop7/network.rules");
    let mine = format!("policy for drop7\nextends {:?}", network.to_str().unwrap());
    only(&mine).gatta("check mine.rules").output();

    let folder = only("policy for tictactoe\nextends \"lib/base.rules\"");
    fs::create_dir(folder.path().join("lib")).unwrap();
    folder.write("lib/base.rules", "policy for any\nsearch mcts(playouts: 5, rollout: \"quick.rules\")");
    folder.write("lib/quick.rules", "policy for any\nties first");
    folder.gatta("match tictactoe mine.rules random --games 1 --seed 1").output();
}

#[test]
fn a_game_in_a_file_is_known_by_its_name() {
    let folder = only("policy for \"copy.rules\"\nextends block");
    folder.write("copy.rules", fs::read(root().join("rules/tictactoe/game.rules")).unwrap());
    folder.gatta("check mine.rules").output();
}

#[test]
fn a_missing_base_is_reported_where_it_is_named() {
    assert_refused(&only("policy for gomoku\nextends \"gone.rules\""), &["gone.rules", "mine.rules:2:9"]);
    assert_refused(&only("policy for gomoku\nextends weigths"), &["`weights`", "mine.rules:2:9"]);
    assert_refused(&only("policy for any\nextends weights"), &["no bundled policy `weights` for `any`"]);
    assert_refused(&only("policy for gomoku\nextends random"), &["no declarations", "mine.rules:2:9"]);
    assert_refused(&only("policy for gomku\nextends weights"), &["no bundled game `gomku`"]);
}

#[test]
fn a_circle_is_reported_where_it_closes() {
    assert_refused(&only("policy for any\nextends \"./mine.rules\""), &["extend itself", "mine.rules:2:9"]);
    let folder = variant("");
    folder.write("base.rules", "policy for tictactoe\nextends \"mine.rules\"");
    assert_refused(&folder, &["`mine.rules` extends `base.rules` extends `mine.rules`", "base.rules:2:9"]);
}

#[test]
fn the_base_must_be_one_policy_for_the_same_game() {
    assert_refused(&variant("extends block"), &["only one other", "mine.rules:3:9"]);
    let folder = variant("");
    folder.write("base.rules", "policy for gomoku");
    assert_refused(&folder, &["for `gomoku`, but this one is for `tictactoe`", "mine.rules:2:9"]);
    folder.write("base.rules", "const A = 1");
    assert_refused(&folder, &["`base.rules` is not a policy", "mine.rules:2:9"]);
    folder.write("base.rules", "policy for tictactoe\nrule {");
    assert_refused(&folder, &["base.rules:2:6"]);
}

#[test]
fn a_program_or_a_game_cannot_extend() {
    assert_refused(&only("extends mcts"), &["only a policy has `extends`", "mine.rules:1:1"]);
    assert_refused(&only("game g { players a }\nextends mcts"), &["only a policy has `extends`"]);
}

#[test]
fn the_word_is_not_reserved() {
    let fact = "fact extends(extends: symbol)\ninit {\nextends(extends)\n}
        rule extends { when extends(?extends) then print ?extends }";
    assert_eq!(run(fact, "").output(), "extends\n");
    let function = "const extends = 2\nfn extends() -> int {\nextends }\ninit { print extends() }";
    assert_eq!(run(function, "").output(), "2\n");
}

#[test]
fn a_hook_is_off_only_if_what_it_follows_is_replaced() {
    let threats = |changes: &str| warnings(&only(&format!("policy for gomoku\nextends threats\n{changes}")));
    assert!(threats("param NODES: int = 10").contains(", 0 warnings"));
    let span = "fn span(?_row: int, ?_col: int, ?_axis: [int], ?_first: int, ?_stone: Mark) -> int { 0 }";
    let warned = threats(span);
    assert!(warned.contains("the hook `gomoku.shape` is off") && warned.contains("mine.rules:3"), "{warned}");

    let replaced = "policy for drop7\nextends features\nfn solid() -> int { 99 }
        test \"runs the new body\" { expect solid() == 99 }";
    only(replaced).gatta("test mine.rules").output();
}

#[test]
fn lints_report_only_the_variants_text() {
    let careless =
        |name: &str| format!("rule {name} {{ when ?move <- place(?row, 1) then score ?move += 1 }}");
    let folder = variant("");
    folder.write("base.rules", format!("policy for tictactoe\n// allow(nonsense)\n{}", careless("old")));
    assert!(folder.gatta("check base.rules").stderr.contains("`?row`"));
    assert!(warnings(&folder).contains(", 0 warnings"));

    folder.write("mine.rules", folder.read("mine.rules") + &careless("new"));
    let warned = warnings(&folder);
    assert!(warned.contains("mine.rules:4") && !warned.contains("base.rules"), "{warned}");
}

#[test]
fn a_records_digest_covers_the_base() {
    let folder = variant("");
    let digest = |record: &str| {
        folder
            .gatta(&format!("match tictactoe mine.rules random --games 1 --seed 1 --record {record}"))
            .output();
        let text = folder.read(record);
        let header: serde_json::Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
        header["players"][0]["digest"].as_str().unwrap().to_owned()
    };
    let before = digest("before.jsonl");
    folder.write("base.rules", BASE.replace("place(3, 3)", "place(3, 2)"));
    assert_ne!(digest("after.jsonl"), before);
}
