//! The library's `why`, `whynot`, agenda, `explain`, lints and rule tests.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gatta::{
    Cause, Criterion, DecidedBy, Decision, Engine, ErrorKind, Fact, FindingKind, History, Loader, Matcher,
    Options, Player, Position, Program, ReasonKind, Removal, Stop, Strategy, TieBreak, Value, WhyNot,
};

use crate::support::{Folder, gatta_fed};

const SHOP: &str = "fact order(n: int, price: float)
fact paid(n: int)
fact held(n: int)
fact ready(n: int)
fact shipped(n: int)
fact stock(left: int) key()
fact total(sum: float)
fact banned(n: int)
init { stock(2) }
rule check { when order(?n, _), paid(?n), not held(?n) then derive ready(?n) }
rule report priority 1 { when paid(2), not banned(2) then assert total(sum(?price for order(_, ?price))) }
rule ship {
  when ready(?n), ?order <- order(?n, _), stock(?left), ?left >= count(order(_, _))
  then retract ?order, assert stock(?left - 1), assert shipped(?n)
}
";

fn program(text: &str) -> Program {
    Loader::new().file("shop.rules", text).program("shop.rules").unwrap()
}

fn fact(kind: &str, n: i32) -> Fact {
    Fact::new(kind, [n])
}

fn order(n: i32, price: f64) -> Fact {
    Fact::new("order", [Value::from(n), price.into()])
}

fn recorded(program: &Program) -> (Engine, History) {
    let history = History::new();
    let engine = Engine::with_options(program, Options::new().listener(history.listener())).unwrap();
    (engine, history)
}

/// Runs `report`, `check` and `ship` on order 2. Order 1 is never paid for.
fn shop(matcher: Matcher) -> (Engine, History) {
    let program = Loader::new().matcher(matcher).file("shop.rules", SHOP).program("shop.rules").unwrap();
    let (mut engine, history) = recorded(&program);
    for fact in [order(1, 1.5), order(2, 3.0), fact("paid", 2)] {
        engine.assert(&fact).unwrap();
    }
    engine.run().unwrap();
    (engine, history)
}

fn kinds(answer: WhyNot) -> Vec<FindingKind> {
    answer.findings.into_iter().map(|finding| finding.kind).collect()
}

#[test]
fn why_gives_the_firings_and_facts_behind_a_fact() {
    let (engine, history) = shop(Matcher::Lazy);
    let why = history.why(&engine, &fact("shipped", 2)).unwrap();
    assert!(why.removal.is_none());
    let Cause::Rule { name, location, firing, bindings, .. } = &why.derivation.cause else {
        panic!("{why:?}")
    };
    assert_eq!((name.as_str(), location.line(), *firing), ("ship", 12, 3));
    assert!(bindings.contains(&("?left".to_owned(), Value::Int(2))));

    let [ready, ordered, stock, counted] = &why.derivation.supports[..] else { panic!("{why}") };
    assert_eq!(
        [&ready.fact, &ordered.fact, &stock.fact],
        [&fact("ready", 2), &order(2, 3.0), &fact("stock", 2)]
    );
    assert_eq!(counted.fact, order(1, 1.5));
    assert_eq!(ready.absences, ["not held(?n)"]);
    assert!(ready.is_complete);
    assert!(matches!(ordered.cause, Cause::Caller { firings: 0, .. }));
    assert!(matches!(&stock.cause, Cause::Init(location) if location.line() == 9));
}

#[test]
fn why_finds_what_an_aggregate_read_though_it_is_gone() {
    let text = "fact item(n: int)  fact total(n: int)  fact go()
        rule add priority 1 { when go(), let ?sum = sum(?n for item(?n)) then assert total(?sum) }
        rule clear { when ?go <- go(), ?item <- item(1) then retract ?go, retract ?item, assert item(9) }";
    let (mut adder, sums) = recorded(&program(text));
    for fact in [fact("item", 1), fact("item", 2), Fact::new("go", [0; 0])] {
        adder.assert(&fact).unwrap();
    }
    adder.run().unwrap();
    let supports = sums.why(&adder, &fact("total", 3)).unwrap().derivation.supports;
    let facts: Vec<String> = supports.iter().map(|support| support.fact.to_string()).collect();
    assert_eq!(facts, ["go()", "item(1)", "item(2)"]);
}

#[test]
fn why_says_how_a_fact_went() {
    let (mut engine, history) = shop(Matcher::Lazy);
    let removal = |engine: &Engine, fact: Fact| history.why(engine, &fact).unwrap().removal.unwrap();
    // The price is a float, which `3` is stored as.
    let retracted = removal(&engine, Fact::new("order", [2, 3]));
    assert!(matches!(retracted, Removal::Retracted(Cause::Rule { firing: 3, .. })));
    assert!(
        matches!(removal(&engine, fact("stock", 2)), Removal::Modified(new, _) if new == fact("stock", 1))
    );
    assert!(matches!(removal(&engine, fact("ready", 2)), Removal::Withdrawn(Cause::Rule { firing: 3, .. })));

    engine.assert(&fact("paid", 1)).unwrap();
    engine.step().unwrap();
    engine.assert(&fact("held", 1)).unwrap();
    assert!(matches!(
        removal(&engine, fact("ready", 1)),
        Removal::Withdrawn(Cause::Caller { firings: 4, .. })
    ));
}

#[test]
fn why_cuts_a_long_chain_and_can_go_on_from_the_cut() {
    let text = "fact n(n: int)  init { n(0) }  rule up { when n(?n), ?n < 30 then assert n(?n + 1) }";
    let (mut engine, history) = recorded(&program(text));
    engine.run().unwrap();
    let deepest = |start: i32| {
        let mut node = history.why(&engine, &fact("n", start)).unwrap().derivation;
        while let Some(support) = node.supports.pop() {
            node = support;
        }
        (node.fact, node.is_complete)
    };
    assert_eq!(deepest(30), (fact("n", 5), false));
    assert_eq!(deepest(5), (fact("n", 0), true));
}

#[test]
fn why_knows_the_line_of_a_file_and_nothing_of_one_that_failed() {
    let folder = Folder::with(&[("good.facts", "paid(1)\npaid(2)\n"), ("bad.facts", "paid(3)\npaid(x)\n")]);
    let (mut engine, history) = recorded(&program(SHOP));
    engine.load_facts(folder.path().join("good.facts")).unwrap();
    engine.load_facts(folder.path().join("bad.facts")).unwrap_err();
    let cause = history.why(&engine, &fact("paid", 2)).unwrap().derivation.cause;
    assert!(matches!(cause, Cause::File(location) if location.line() == 2));
    let error = history.why(&engine, &fact("paid", 3)).unwrap_err();
    assert_eq!(error.diagnostics()[0].message(), "`paid(3)` has not been there yet");
}

#[test]
fn bad_questions_are_errors() {
    let (engine, history) = shop(Matcher::Lazy);
    assert_eq!(history.why(&engine, &fact("shipped", 9)).unwrap_err().kind(), ErrorKind::Usage);
    assert!(history.why(&engine, &fact("shiped", 2)).unwrap_err().to_string().contains("`shipped`"));
    assert!(engine.why_not("shp").unwrap_err().to_string().contains("`ship`"));
    for subject in ["", "paid(", "1 + 2", "paid(1, 2)", &"[".repeat(100_000)] {
        assert!(engine.why_not(subject).is_err());
    }
    let unrecorded = Engine::new(&program(SHOP)).unwrap();
    for error in
        [History::new().why(&unrecorded, &fact("stock", 2)), History::new().why(&engine, &fact("stock", 1))]
    {
        assert!(error.unwrap_err().to_string().contains("not the engine's history"));
    }
}

#[test]
fn the_answers_are_those_of_the_debugger() {
    let folder = Folder::with(&[("shop.rules", SHOP)]);
    for matcher in [Matcher::Lazy, Matcher::Naive] {
        let (mut engine, history) = shop(matcher);
        engine.assert(&fact("paid", 1)).unwrap();
        engine.assert(&order(2, 4.0)).unwrap();
        let mut answers = vec![("agenda".to_owned(), engine.agenda(20).unwrap().to_string())];
        for fact in
            [fact("shipped", 2), fact("ready", 2), fact("stock", 2), Fact::new("total", [4.5]), order(2, 3.0)]
        {
            answers.push((format!("why {fact}"), history.why(&engine, &fact).unwrap().to_string()));
        }
        for subject in
            ["ship", "check", "report", "ready(2)", "shipped(1)", "banned(1)", "paid(1)", "stock(2)"]
        {
            answers
                .push((format!("whynot {subject}"), history.why_not(&engine, subject).unwrap().to_string()));
        }

        let mut input =
            "assert order(1, 1.5) order(2, 3.0) paid(2)\nrun\nassert paid(1) order(2, 4.0)\n".to_owned();
        let mut expected = String::new();
        for (question, answer) in answers {
            input += &format!("{question}\n");
            expected += &format!("(3) {question}\n{answer}\n");
        }
        let transcript = gatta_fed(folder.path(), "debug shop.rules", &input).output();
        assert_eq!(&transcript[transcript.find("(3) agenda").unwrap()..], expected);
    }
}

#[test]
fn why_not_tells_the_obstacles_apart() {
    let (mut engine, history) = shop(Matcher::Lazy);
    let answer = engine.why_not("ready(1)").unwrap();
    assert_eq!(answer.findings[0].rule.as_deref(), Some("check"));
    assert_eq!(answer.findings[0].diagnostic.location().unwrap().line(), 10);
    assert!(
        matches!(&kinds(answer)[..], [FindingKind::NoMatch { condition, .. }] if condition == "paid(?n)")
    );
    assert_eq!(kinds(engine.why_not("paid(_)").unwrap()), [FindingKind::Present]);
    assert_eq!(kinds(engine.why_not("banned(1)").unwrap()), [FindingKind::NoRule]);
    assert!(matches!(
        kinds(engine.why_not("report").unwrap())[..],
        [FindingKind::AlreadyFired { firing: None, .. }]
    ));

    let with_history = |subject| kinds(history.why_not(&engine, subject).unwrap());
    assert!(matches!(with_history("report")[..], [FindingKind::AlreadyFired { firing: Some(1), .. }]));
    assert!(matches!(
        with_history("order(2, 3.0)")[..],
        [FindingKind::Removed { firings: 3, .. }, FindingKind::NoRule]
    ));

    engine.retract(&fact("paid", 2)).unwrap();
    engine.assert(&fact("paid", 2)).unwrap();
    engine.assert(&fact("paid", 1)).unwrap();
    assert_eq!(kinds(engine.why_not("report").unwrap()), [FindingKind::FiresNext]);
    assert!(matches!(
        &kinds(engine.why_not("check").unwrap())[..],
        [FindingKind::Loses { winner, criterion: Criterion::Priority, ahead: 1, .. }] if winner == "report"
    ));
}

#[test]
fn the_agenda_is_in_the_order_of_firing() {
    let text = "fact job(n: int)  init { job(1), job(2) }
        rule work { when job(?n) then print ?n }  rule stop priority 5 { then halt }";
    let mut engine = Engine::new(&program(text)).unwrap();
    let agenda = engine.agenda(usize::MAX).unwrap();
    let entries: Vec<_> =
        agenda.entries.iter().map(|entry| (&*entry.rule, entry.priority, entry.loses_on)).collect();
    let loser = ("work", 0, Some(Criterion::Priority));
    assert_eq!(entries, [("stop", 5, None), loser, loser]);
    assert!(!agenda.has_more && engine.agenda(2).unwrap().has_more);

    engine.step().unwrap();
    assert!(engine.agenda(5).unwrap().entries.is_empty());
    assert_eq!(kinds(engine.why_not("work").unwrap()), [FindingKind::Halted]);
    assert_eq!(engine.step().unwrap(), Some(Stop::Halt));
    assert_eq!(engine.agenda(5).unwrap().entries[0].bindings, [("?n".to_owned(), Value::Int(2))]);
}

#[test]
fn questions_do_not_disturb_a_run() {
    let text = "fact n(n: int)  fact done(n: int)  init { for ?n in 1..=6 { assert n(?n) } }
        rule pick { when n(?n), count(done(_)) < 9, not done(?n) then print \"{?n} {random(1..=99)}\", assert done(?n) }";
    let run = |asks: bool| {
        let history = History::new();
        let options = Options::new().seed(3).strategy(Strategy::Random).listener(history.listener());
        let mut engine = Engine::with_options(&program(text), options).unwrap();
        while engine.step().unwrap().is_none() {
            if asks {
                engine.agenda(3).unwrap();
                history.why_not(&engine, "pick").unwrap();
                for fact in engine.facts() {
                    history.why(&engine, &fact).unwrap();
                }
            }
        }
        (engine.take_output(), engine.steps())
    };
    assert_eq!(run(true), run(false));
    assert_eq!(run(true).0.len(), 6);
}

#[test]
fn a_position_says_why_a_move_is_illegal() {
    let mut position = Position::new(&Loader::new().game("tictactoe").unwrap()).unwrap();
    position.play(&Fact::new("place", [2, 2])).unwrap();
    let taken = position.why_not("place(2, 2)").unwrap();
    let transcript =
        gatta_fed(crate::support::root(), "debug tictactoe", "move place(2, 2)\nwhynot place(2, 2)\n");
    assert!(transcript.output().ends_with(&format!("{taken}\n")));
    assert!(
        matches!(&kinds(taken)[..], [FindingKind::NoMatch { condition, .. }] if condition == "cell(?row, ?col, empty)")
    );
    assert_eq!(kinds(position.why_not("place(1, _)").unwrap()), [FindingKind::Legal]);
    assert_eq!(kinds(position.why_not("place").unwrap()), [FindingKind::NotOnAgenda]);
    position.resign().unwrap();
    assert_eq!(kinds(position.why_not("place(1, 1)").unwrap()), [FindingKind::GameOver]);

    let dice = "game dice { players solo }  fact rolled()
        chance roll() { when not rolled() then assert rolled() }  move stop() { then win solo }";
    let position =
        Position::new(&Loader::new().file("dice.rules", dice).game("dice.rules").unwrap()).unwrap();
    assert_eq!(kinds(position.why_not("stop()").unwrap()), [FindingKind::ChanceIsDue]);
}

const PICK: &str = "game pick { players solo }  move take(?n) { when ?n in 1..=3 then win solo }";
const GREEDY: &str = "policy for \"pick.rules\"
/// More is better.
rule more { when ?move <- take(?n) then score ?move += ?n * 1.5 }
rule modest { when ?move <- take(3) then avoid ?move }
";

#[test]
fn explain_gives_each_score_with_its_reasons() {
    let loader = Loader::new().file("pick.rules", PICK).file("greedy.rules", GREEDY);
    let game = loader.game("pick.rules").unwrap();
    let mut position = Position::new(&game).unwrap();
    let player = Player::new(&loader.policy("greedy.rules", &game).unwrap(), &position).unwrap();
    let explanation = player.explain(&position).unwrap();
    assert_eq!(explanation.decision(), Decision::Play(fact("take", 2)));
    assert!(matches!(explanation.decided_by, DecidedBy::BestScore) && !explanation.was_random);
    assert_eq!(explanation.ranking(), [1, 0, 2]);
    let scores: Vec<_> = explanation.moves.iter().map(|listed| (listed.score, listed.is_avoided)).collect();
    assert_eq!(scores, [(1.5, false), (3.0, false), (4.5, true)]);
    let reasons = &explanation.moves[2].reasons;
    let reasons: Vec<_> =
        reasons.iter().map(|reason| (&*reason.firing.rule, reason.kind, reason.amount)).collect();
    assert_eq!(reasons, [("more", ReasonKind::Score, 4.5), ("modest", ReasonKind::Avoid, 0.0)]);

    let folder = Folder::with(&[("pick.rules", PICK), ("greedy.rules", GREEDY)]);
    assert_eq!(folder.gatta("explain pick.rules greedy.rules").output(), format!("{explanation}\n"));
    position.play(&fact("take", 1)).unwrap();
    assert_eq!(player.explain(&position).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn explain_foretells_each_decision_and_leaves_the_player_alone() {
    let game = Loader::new().game("tictactoe").unwrap();
    let mut position = Position::new(&game).unwrap();
    let events = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&events);
    let options = Options::new().seed(5).listener(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
    });
    let mut player =
        Player::with_options(&Loader::new().policy("block", &game).unwrap(), &position, options).unwrap();
    assert!(matches!(player.explain(&position).unwrap().decided_by, DecidedBy::Tie(9, TieBreak::Random)));
    while !position.is_over() {
        let before = events.load(Ordering::Relaxed);
        let foretold = player.explain(&position).unwrap().decision();
        assert_eq!(events.load(Ordering::Relaxed), before);
        assert_eq!(player.decide(&position).unwrap(), foretold);
        let Decision::Play(chosen) = foretold else { panic!("it resigned") };
        position.play(&chosen).unwrap();
    }
    assert!(events.load(Ordering::Relaxed) > 0);
}

#[test]
fn explain_gives_the_figures_of_a_search() {
    let game = Loader::new().game("tictactoe").unwrap();
    let mut position = Position::new(&game).unwrap();
    for square in [[1, 1], [2, 1], [1, 2], [2, 2]] {
        position.play(&Fact::new("place", square)).unwrap();
    }
    let policy = Loader::new().set("depth", 2).policy("alphabeta", &game).unwrap();
    let explanation = Player::new(&policy, &position).unwrap().explain(&position).unwrap();
    let DecidedBy::Search(search) = &explanation.decided_by else { panic!("{explanation}") };
    assert_eq!((search.method, &search.line[..]), ("alphabeta", &["place(1, 3)".to_owned()][..]));
    assert!(0 < search.nodes && search.nodes <= search.total_nodes);
    assert_eq!(explanation.moves[explanation.chosen.unwrap()].value.as_deref(), Some("wins in 1"));
}

#[test]
fn lint_names_each_warning_as_check_does() {
    let text = "fact n(n: int)  fact never()  init { n(1) }\nrule a { when n(?x) then print 1 }\nrule b { when never() then halt }";
    let warnings = Loader::new().file("a.rules", text).lint("a.rules").unwrap();
    let found: Vec<_> = warnings
        .iter()
        .map(|warning| (warning.lint, warning.diagnostic.location().unwrap().line()))
        .collect();
    assert_eq!(found, [(Some("never_made"), 1), (Some("unused_variable"), 2)]);
    let printed = Folder::with(&[("a.rules", text)]).gatta("check a.rules").stderr;
    assert!(printed.starts_with(&format!("{}\n\n{}\n\n", warnings[0], warnings[1])), "{printed}");
    assert!(Loader::new().lint("tictactoe").unwrap().is_empty());
    assert_eq!(Loader::new().file("b.rules", "rule {").lint("b.rules").unwrap_err().kind(), ErrorKind::Load);
}

#[test]
fn test_gives_each_result_as_the_command_does() {
    let text = "fact n(n: int)  rule up { when n(1) then assert n(2) }
test \"good\" { given n(1) expect n(2) }
test \"bad\" { expect n(2) }";
    let results = Loader::new().file("a.rules", text).test("a.rules").unwrap();
    let found: Vec<_> =
        results.iter().map(|result| (&*result.name, result.location.line(), result.passed())).collect();
    assert_eq!(found, [("good", 2, true), ("bad", 3, false)]);
    assert_eq!(results[1].failures[1].message(), "rule `up` could assert it, but does not match");
    let printed = Folder::with(&[("a.rules", text)]).gatta("test a.rules").stdout;
    assert_eq!(printed, format!("a.rules\n{}\n{}\n2 tests: 1 passed, 1 failed\n", results[0], results[1]));
    assert_eq!(Loader::new().test("block").unwrap().iter().filter(|result| result.passed()).count(), 2);
    assert_eq!(Loader::new().test("nothing_of_the_sort").unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn deep_text_loads_on_a_thread_with_a_small_stack() {
    let mut limits = gatta::Limits::default();
    limits.nesting = 2_000;
    let text = format!("rule deep {{ then print {}1{} }}", "(".repeat(1_900), ")".repeat(1_900));
    let load = move || Loader::new().limits(limits).file("deep.rules", text).program("deep.rules");
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(load).unwrap();
    let mut engine = Engine::new(&thread.join().unwrap().unwrap()).unwrap();
    engine.run().unwrap();
    assert_eq!(engine.take_output(), ["1"]);
}
