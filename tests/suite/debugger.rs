//! `gatta debug`, through a pipe.

use std::fs;

use crate::matchers::generator;
use crate::support::{Folder, gatta_fed, root, transcript};

const FAMILY: &str = "
fact parent(older: symbol, younger: symbol)
fact ancestor(older: symbol, younger: symbol)
fact hermit(name: symbol)
fact sociable(name: symbol)
query related(?a) { parent(?a, _) or parent(_, ?a) }
rule direct { when parent(?a, ?b) then assert ancestor(?a, ?b) }
rule indirect { when parent(?a, ?b), ancestor(?b, ?c) then assert ancestor(?a, ?c) }
rule mixes priority -1 { when related(?a), not hermit(?a) then derive sociable(?a) }
";

const COUNT: &str = "
fact n(n: int) key()
init { n(0) }
rule up { when ?c <- n(?n), ?n < 500 then modify ?c (n: ?n + 1) }
rule done priority -1 { when n(?n) then print ?n }
";

/// What the last of the commands, which are joined by `;`, writes.
fn last_answer(folder: &Folder, arguments: &str, commands: &str) -> String {
    let said = transcript(folder.path(), &format!("debug {arguments}"), &commands.replace("; ", "\n"));
    let last = format!(") {}\n", commands.rsplit("; ").next().unwrap());
    said.rsplit_once(&last).unwrap_or_else(|| panic!("{said}")).1.to_owned()
}

#[track_caller]
fn check(rules: &str, arguments: &str, cases: &[(&str, &str)]) {
    let folder = Folder::with(&[("p.rules", rules), ("d.facts", "parent(maya, hari)\nparent(hari, sita)\n")]);
    for (commands, expected) in cases {
        let answer = last_answer(&folder, &format!("{arguments} --seed 1"), commands);
        assert!(answer.contains(expected), "`{commands}` should say `{expected}`:\n{answer}");
    }
}

#[test]
fn why_leads_back_to_a_line_of_the_data() {
    let folder =
        Folder::with(&[("p.rules", FAMILY), ("d.facts", "parent(maya, hari)\nparent(hari, sita)\n")]);
    insta::assert_snapshot!(last_answer(&folder, "p.rules --facts d.facts", "run; why ancestor(maya, sita)"));
    check(
        FAMILY,
        "p.rules --facts d.facts",
        &[
            ("run; why sociable(sita)", "parent(hari, sita)  from d.facts:2"),
            ("run; why sociable(sita)", "not hermit(?a)  held"),
            ("run; assert hermit(sita); why sociable(sita)", "is gone: withdrawn"),
            ("assert hermit(sita); why hermit(sita)", "by hand at cycle 0"),
            ("why ancestor(maya, sita)", "has not been there yet"),
        ],
    );
    check(
        COUNT,
        "p.rules",
        &[
            ("run; why n(3)", "is gone: changed to n(4) by `up` at cycle 4"),
            ("run; why n(3)", "n(0)  by `init`"),
            ("run; why n(_) at 7 depth 1", "n(6)  ..."),
        ],
    );
}

#[test]
fn whynot_tells_a_failed_match_from_a_lost_or_spent_one() {
    check(
        FAMILY,
        "p.rules --facts d.facts",
        &[
            ("whynot indirect", "it needs the fact ancestor(sita, _)"),
            ("whynot indirect", "2 matches"),
            ("whynot direct", "fires next"),
            ("whynot mixes", "loses on priority"),
            ("step; whynot direct", "loses on recency"),
            ("run; whynot indirect", "has fired already, at cycle 2"),
            ("run; whynot indirect at 0", "does not match"),
            ("assert hermit(sita); whynot sociable(sita)", "blocked by hermit(sita)"),
            ("run; whynot ancestor(sita, maya)", "rule `direct` could assert it, but does not match"),
            ("whynot hermit(_)", "no rule can make"),
            ("whynot direkt", "did you mean `direct`?"),
        ],
    );
    check(
        COUNT,
        "p.rules",
        &[("run; whynot up", "it needs 500 < 500"), ("run; whynot n(7)", "was there until cycle 8")],
    );
}

#[test]
fn whynot_reads_patterns_whose_fields_rest_on_each_other() {
    let rules = "fact pair(a: int, b: int)  fact row(items: [int])  init { pair(1, 2), row([1, 2, 3]) }
        rule twins { when pair(?a, ?a) then halt }
        rule apart { when pair(?a, ?a + 5) then halt }
        rule short { when row([_, _]) then halt }";
    check(
        rules,
        "p.rules",
        &[
            ("whynot twins", "it needs 1, but has 2"),
            ("whynot apart", "it needs 6, but has 2"),
            ("whynot short", "[1, 2, 3] does not fit"),
            ("whynot pair(?a, ?a)", "it needs 1, but has 2"),
            ("whynot pair(?a, ?a + 1)", "`pair(?a, ?a + 1)` is there"),
            ("why pair(?a, ?a)", "no fact matches `pair(?a, ?a)`"),
            ("facts pair(?a, ?a + 1)", "pair(1, 2)\n1 fact"),
            ("query pair(_, max(?a for pair(?a, 9)))", "its `b` has no value"),
            ("whynot pair(1, max(?a for pair(?a, 9)))", "has no value"),
        ],
    );
}

#[test]
fn whynot_speaks_of_the_match_that_waits_and_rules_out_no_draw() {
    let rules =
        "strategy order  fact item(n: int)  fact out(n: int)  fact luck(n: int)  fact pick(n: int)  init { item(1), item(2) }
        rule first priority 1 { when item(?n) then if ?n > 0 { print ?n } }
        rule copy { when item(?n) then assert out(div(?n, 9)) }
        rule roll priority -1 { then let ?n = random(1..=50) + 10, assert luck(?n) }
        rule pick priority -2 { then assert pick(random([1, 2])) }";
    check(
        rules,
        "p.rules",
        &[
            ("step; whynot first", "its best match has ?n = 2"),
            ("whynot out(0)", "rule `copy` has a match that could assert it, but loses to `first`"),
            ("step 3; retract out(0); whynot out(0)", "could assert it, and fires next"),
            ("agenda 0", "1. first"),
            ("whynot pick(7)", "7 is not in [1, 2]"),
            ("whynot pick(2)", "but loses to `first`"),
            ("whynot luck(11)", "but loses to `first`"),
            ("whynot luck(12)", "but loses to `first`"),
        ],
    );
}

#[test]
fn a_past_decision_is_seen_at_its_end_and_a_finished_game_reloads_whole() {
    let rules = "policy for tictactoe
        rule corner { when ?move <- place(1, 1) then score ?move += 2 }
        rule centre { when ?move <- place(2, 2) then score ?move += 1 }";
    check(
        rules,
        "p.rules",
        &[("next; whynot place(2, 2)", "could score it, but has fired already, at cycle 2")],
    );
    check(rules, "tictactoe p.rules p.rules", &[("run; reload", "the game is over")]);
}

#[test]
fn whynot_tells_a_searchs_preference_from_its_tie() {
    let rules = "policy for tictactoe  ties first  search alphabeta(depth: 1)";
    check(rules, "p.rules", &[("whynot place(3, 3)", "the search values it like `place(1, 1)`")]);
    check(
        rules,
        "p.rules --board XX./OO./...",
        &[("whynot place(3, 3)", "the search prefers `place(1, 3)`")],
    );
}

#[test]
fn breakpoints_stop_on_rules_and_on_facts() {
    check(
        COUNT,
        "p.rules",
        &[
            ("break done; run", "501 done"),
            ("break up if ?n == 41; run", "42 up"),
            ("break n(?k) if ?k * ?k == 81; run", "9 up"),
            ("break n(9); run; run", "10 up"),
            ("break n; step 5", "stopped at breakpoint 1"),
            ("break up; delete 1; run", "nothing is left to fire"),
            ("break up if ?m > 1", "`?m` is not bound"),
            ("break donne", "did you mean `done`?"),
        ],
    );
}

#[test]
fn a_change_is_repeated_until_another_replaces_it() {
    check(
        COUNT,
        "p.rules",
        &[
            ("step 2; assert n(400); step 3; goto 0; goto 5; facts", "n(403)"),
            ("step 2; assert n(400); run; goto 1; assert n(100); step 4; facts", "n(104)"),
            ("goto 300; retract n(_); step", "nothing is left to fire"),
            ("goto 9999", "at cycle 501"),
            ("assert n(x)", "must be an int"),
            ("query n(?a), ?b in 1..=2", "?a = 0, ?b = 2\n2 matches"),
            ("query n(3)", "nearest: n(0)"),
            ("stpe", "did you mean `step`?"),
            ("step x", "write this as `step [N]`"),
        ],
    );
}

#[test]
fn a_failing_firing_can_be_looked_into() {
    let rules =
        "fact n(n: int) key()  init { n(2) }  rule down { when n(?n) then assert n(?n - 1), print 1 / ?n }";
    check(
        rules,
        "p.rules",
        &[("run", "division by zero"), ("run; facts", "n(0)"), ("run; back; step", "2 down")],
    );
    let game = format!("game g {{ players a }} {rules}");
    check(&game, "p.rules", &[("run", "division by zero"), ("run; facts n", "n(0)")]);
}

#[test]
fn a_game_is_stepped_through_decisions_moves_and_settling() {
    let threat = "tictactoe block --board XX./OO./...";
    check(
        "",
        threat,
        &[
            ("next", "x (block) plays place(2, 3), as its rules chose"),
            ("whynot complete_a_line", "loses to `block`"),
            ("next; whynot complete_a_line", "in the last decision of x (block)"),
            ("whynot place(1, 3)", "is legal, but `block` chooses `place(2, 3)`"),
            ("next; whynot place(1, 3)", "`block` chooses `place(2, 3)`"),
            ("whynot place(1, 1)", "cell(1, 1, x), which differs in `mark`"),
            ("whynot won(x)", "it needs the fact cell(1, 3, x)"),
            ("next; query place(?r, 1)", "?r = 3\n1 match"),
            ("next; next", "it is your move, as o"),
            ("next; move 3 3; board", "3 . . O"),
            ("next; move 1 1", "not a legal move"),
            ("move c1; why won(x)", "cell(1, 2, x)  from --board:1"),
            ("move c1; run", "the game is over: x won"),
            ("next; move 3 1; next; whynot extend_a_line", "in the last decision of x (block)"),
            ("move resign; run", "o won"),
            ("retract cell(2, 2, o); assert cell(2, 2, empty); next", "plays place(1, 3)"),
            ("break place if ?col == 3; run", "stopped at breakpoint 1"),
            ("break cell(_, _, x); run; board at 0", "2 O O ."),
        ],
    );
    check(
        "",
        "drop7 --board ......./......./......./......./......./......./2......",
        &[
            ("move deal(2); move drop(1); goto 3; facts matched", "matched(1, 1)\nmatched(2, 1)"),
            ("move deal(2); move drop(1); why disc(1, 1, 2)", "is gone: removed by `vanish`"),
            ("whynot drop(1)", "is not legal"),
        ],
    );
}

#[test]
fn a_game_of_a_match_is_played_again() {
    let folder = Folder::with(&[]);
    for players in ["drop7 greedy", "drop7 random"] {
        let points =
            folder.gatta(&format!("match {players} --games 1 --seed 5 --json")).json()["measures"]["points"]
                ["mean"]
                .clone();
        let answer = last_answer(&folder, &format!("{players} --seed 5"), "run; facts earned");
        assert_eq!(answer, format!("earned({})\n1 fact\n", points.as_f64().unwrap()));
    }
}

/// Runs `before`, edits the file, reloads, and runs `after`.
fn reloaded(rules: &str, edit: (&str, &str), arguments: &str, before: &str, after: &str) -> String {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::{Command, Stdio};
    let folder = Folder::with(&[("p.rules", rules)]);
    let (output, writer) = std::io::pipe().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_gatta"))
        .args(shlex::split(&format!("debug {arguments} --seed 1")).unwrap())
        .current_dir(folder.path())
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(output);
    writeln!(input, "{before}\n# ready").unwrap();
    assert!(output.by_ref().lines().any(|line| line.unwrap().ends_with("# ready")));
    fs::write(folder.path().join("p.rules"), rules.replace(edit.0, edit.1)).unwrap();
    writeln!(input, "reload\n{after}").unwrap();
    drop(input);
    let said = std::io::read_to_string(output).unwrap();
    assert!(child.wait().unwrap().success());
    said
}

#[test]
fn reload_returns_to_the_same_point() {
    let program =
        |edit| reloaded(COUNT, edit, "p.rules", "step 2\nassert n(100)\nstep 3\nbreak done", "facts\nbreak");
    let said = program(("?n + 1", "?n + 2"));
    assert!(
        said.contains("differs from cycle 2")
            && said.contains("(5) facts\nn(106)")
            && said.ends_with("1: done\n"),
        "{said}"
    );
    assert!(program(("500", "101")).contains("cycle 5 cannot be reached: nothing is left"));
    let said = program(("modify", "modfy"));
    assert!(said.contains("error") && said.contains("(5) facts\nn(103)"), "{said}");

    let first = "policy for tictactoe  rule pick { when legal(?m) then choose ?m }";
    let said = reloaded(first, ("choose", "avoid"), "p.rules", "next\nmove 2 2\nnext\nmove 3 3", "board");
    assert!(said.contains("is deciding") && said.contains("1 X X .\n2 . O .\n3 . . O"), "{said}");
}

/// Each answer, under the command that it follows, less the prompt.
fn answers(said: &str) -> Vec<(&str, &str)> {
    let is_prompt =
        |at: &usize| said[*at + 2..].split_once(") ").is_some_and(|(cycle, _)| cycle.parse::<u64>().is_ok());
    let mut starts: Vec<usize> = said.match_indices("\n(").map(|(at, _)| at).filter(is_prompt).collect();
    starts.push(said.len() - 1);
    starts
        .windows(2)
        .map(|pair| said[pair[0] + 1..=pair[1]].split_once(") ").unwrap().1.split_once('\n').unwrap())
        .collect()
}

/// Steps forward; then goes back to each cycle, asks everything there, and steps again. Says how far it got.
fn check_repeats(folder: &Folder, arguments: &str, stops: &[u64], seed: u64) -> usize {
    let questions = "agenda\nwhynot r0\nwhynot r1\nwhy a\nwhy b\nwhynot a(1, 1)\nwhynot c\nquery a(?x, _), not b(?x, _)\n";
    let visit = |stop: &u64, asked: &str| format!("goto {stop}\n{asked}step\nfacts\n");
    let forward: String = stops.iter().map(|stop| visit(stop, "")).collect();
    let backward: String = stops.iter().rev().map(|stop| visit(stop, questions)).collect();
    let said = transcript(folder.path(), &format!("debug {arguments} --seed {seed}"), &(forward + &backward));
    if !said.contains("(0) ") {
        return 0;
    }
    let seen: Vec<_> =
        answers(&said).into_iter().filter(|(command, _)| ["step", "facts"].contains(command)).collect();
    let (there, back) = seen.split_at(2 * stops.len());
    assert!(there.chunks(2).eq(back.chunks(2).rev()), "seed {seed}:\n{said}");
    there
        .iter()
        .filter(|(command, answer)| *command == "step" && answer.starts_with(char::is_numeric))
        .count()
}

#[test]
fn back_then_step_repeats_a_program() {
    let mut steps = 0;
    let mut derived = 0;
    let mut drawn = 0;
    for seed in 0..160 {
        let rules = generator::program(seed);
        let made = check_repeats(&Folder::with(&[("p.rules", &rules)]), "p.rules", &[0, 1, 2, 3, 5, 8], seed);
        steps += made;
        derived += usize::from(made > 2 && rules.contains("derive"));
        drawn += usize::from(made > 2 && rules.contains("random"));
    }
    assert!(
        steps > 400 && derived > 10 && drawn > 5,
        "{steps} steps, {derived} with derive, {drawn} with random"
    );
}

#[test]
fn back_then_step_repeats_a_long_run_and_ends_as_run_does() {
    for seed in 0..8 {
        let folder = Folder::with(&[("p.rules", &generator::endless_program(seed))]);
        check_repeats(&folder, "p.rules", &[63, 700, 4600], seed);
        let ran =
            gatta_fed(folder.path(), &format!("run p.rules --seed {seed} --max-firings 4600 --json"), "");
        if let Ok(serde_json::Value::Object(result)) = serde_json::from_str(&ran.stdout)
            && result["stop"] == "limit"
        {
            let facts: String = result["facts"]
                .as_array()
                .unwrap()
                .iter()
                .map(|fact| fact.as_str().unwrap().to_owned() + "\n")
                .collect();
            let answer = last_answer(
                &folder,
                &format!("p.rules --seed {seed}"),
                "goto 2000; agenda; back 900; goto 4600; facts",
            );
            assert!(answer.starts_with(&facts), "seed {seed}");
        }
    }
}

#[test]
fn back_then_step_repeats_a_game() {
    let mut steps = 0;
    for seed in 0..60 {
        let (game, policy) = generator::game_and_policy(seed);
        let folder = Folder::with(&[("toy.rules", &game), ("policy.rules", &policy)]);
        steps += check_repeats(&folder, "toy.rules policy.rules random", &[0, 1, 2, 4, 7, 12, 70], seed);
    }
    assert!(steps > 150, "{steps} steps");
}

/// A `console` block is one command, and what it and its reader say in turn.
#[test]
fn the_transcripts_in_the_manual_are_true() {
    let page = fs::read_to_string(root().join("docs/debugging.md")).unwrap();
    let blocks: Vec<&str> =
        page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(blocks.len() >= 4);
    for block in blocks {
        let (command, shown) = block.strip_prefix("$ gatta ").unwrap().split_once('\n').unwrap();
        let typed: Vec<&str> = answers(shown).into_iter().map(|(command, _)| command).collect();
        let said = transcript(&root().join("docs/debugging"), command, &typed.join("\n"));
        assert_eq!(
            said.lines().map(str::trim_end).collect::<Vec<_>>(),
            shown.lines().collect::<Vec<_>>(),
            "{said}"
        );
    }
}
