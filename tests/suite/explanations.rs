//! What `why`, `whynot` and `explain` say is true, and leaves nothing out.

use gatta::{Engine, Fact, Loader};

use crate::matchers::generator;
use crate::support::{Folder, root, transcript};

fn debug(folder: &Folder, arguments: &str, commands: &str) -> String {
    transcript(folder.path(), &format!("debug {arguments} --seed 1"), &commands.replace("; ", "\n"))
}

fn reaches_goal(mut engine: Engine) -> Option<bool> {
    engine.run().ok()?;
    Some(engine.facts().iter().any(|fact| fact.kind() == "goal"))
}

#[test]
fn why_shows_every_fact_whose_removal_changes_the_match() {
    let mut needed = 0;
    for seed in 0..900 {
        let rules = generator::program_with_goal(seed);
        let program = Loader::new().file("t.rules", &rules).program("t.rules");
        let Ok(start) = program.and_then(|program| Engine::new(&program)) else { continue };
        if rules.contains("derive") || reaches_goal(start.clone()) != Some(true) {
            continue;
        }
        let is_needed = |fact: &Fact| {
            let mut engine = start.clone();
            engine.retract(fact).unwrap();
            reaches_goal(engine) == Some(false)
        };
        let said = debug(&Folder::with(&[("t.rules", &rules)]), "t.rules", "run; why goal()");
        let tree = said.rsplit_once("why goal()").unwrap().1;
        for fact in start.facts().into_iter().filter(is_needed) {
            assert!(
                tree.contains(&format!("{fact} ")) || tree.contains("more matches"),
                "{fact} in\n{rules}{tree}"
            );
            needed += 1;
        }
    }
    assert!(needed > 100, "{needed}");
}

#[test]
fn why_and_whynot_see_through_calls_fields_and_the_past() {
    let folder = Folder::of_faults();
    folder.write(
        "blocked.rules",
        "fact p(n) fact q(n) fact done() init { p(1), q(1) } rule r { when count(p(?n), not q(?n)) == 0 then assert done() }",
    );
    for (file, commands, expected) in [
        ("why_nested", "run; why done()", "a(1, 0)"),
        ("blocked", "run; why done()", "q(1)"),
        ("whynot_field", "whynot monkey(window, _)", "no rule changes `at`"),
        ("whynot_field", "whynot monkey(window, banana)", "it needs the fact banana()"),
        ("whynot_history", "run; whynot ship", "it matched at cycle 0, until `eat` retracted `order(1)`"),
    ] {
        let said = debug(&folder, &format!("{file}.rules"), commands);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_query_may_use_the_names_of_the_policy_that_last_decided() {
    let policy = "policy for tictactoe fn marks(?who) { count(cell(_, _, ?who)) + 40 }";
    let folder = Folder::with(&[("p.rules", policy)]);
    let said = debug(&folder, "tictactoe p.rules random", "step; query let ?v = marks(o)");
    assert!(said.contains("last decision") && said.contains("?v = 40"), "{said}");
}

#[test]
fn a_move_that_was_not_searched_has_no_score() {
    let policy =
        "policy for tictactoe search alphabeta(depth: 1, width: 2, evaluate: gloom) fn gloom(?me) { -5 }";
    let folder = Folder::with(&[("p.rules", policy)]);
    let json = folder.gatta("explain tictactoe p.rules --json").json();
    let scores: Vec<_> = json["moves"].as_array().unwrap().iter().map(|one| one["score"].as_i64()).collect();
    assert_eq!(scores, [vec![Some(-5); 2], vec![None; 7]].concat());
    let text = folder.gatta("explain tictactoe p.rules").output();
    assert!(text.contains("? not searched") && !text.contains(" 0 "), "{text}");
}

#[test]
fn an_edit_that_cannot_reach_the_search_of_threats_is_said_not_to() {
    let rules = std::fs::read_to_string(root().join("rules/gomoku/threats.rules")).unwrap();
    let edited =
        rules.replace("  sum(\n    look_up(?table, ATTACK", "  0 * sum(\n    look_up(?table, ATTACK");
    for copy in [edited.clone(), edited.replace("native \"gomoku.worth\"", "")] {
        let said = Folder::with(&[("mine.rules", &copy)]).gatta("check mine.rules").error(0);
        assert!(said.contains("the edit to `worth` cannot change what `look_ahead` finds"), "{said}");
    }
}
