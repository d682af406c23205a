//! Reading and changing an engine's facts from Rust, and cancelling its run.

use std::collections::HashSet;
use std::sync::mpsc;

use gatta::{
    Cancel, Engine, ErrorKind, Event, Fact, Loader, Options, Pattern, Position, Program, Stop, Value,
};

fn program(text: &str) -> Program {
    Loader::new().file("t.rules", text).program("t.rules").unwrap()
}

fn engine(text: &str) -> Engine {
    Engine::new(&program(text)).unwrap()
}

fn written(facts: &[Fact]) -> String {
    facts.iter().map(Fact::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_pattern_finds_what_a_filter_finds() {
    let mut engine = engine(
        r#"enum Size { small, big }
        fact box(inside)
        fact p(id: int, size: Size, weight: float, tags: [symbol], any) key(id)
        fn boxed(?x) -> fact { box(?x) }
        const VALUES = [1, 2.5, true, word, "word", [1, [2]], 9223372036854775807]
        init { for ?i in 0..40 {
          assert p(?i, [small, big][?i % 2], ?i % 3, [[a], [], [a, b]][?i % 3], (VALUES + [boxed(1)])[?i % 8])
        } }
        rule indexed { when box(?size), p(_, ?size, _, _, _) then halt }"#,
    );
    engine.assert_text("p(3, small, 7, [z], changed)").unwrap();
    let all = engine.facts_of("p").unwrap();
    assert_eq!((all.len(), &all), (40, &engine.facts()));
    let fields = ["id", "size", "weight", "tags", "any"];
    for model in &all {
        for mask in 0..32 {
            let given: Vec<&str> = (0..5).filter(|bit| mask >> bit & 1 == 1).map(|bit| fields[bit]).collect();
            let pattern = given.iter().fold(Pattern::new("p"), |pattern, &field| {
                pattern.with(field, model.get(field).unwrap().clone())
            });
            let mut expected = all.clone();
            expected.retain(|fact| given.iter().all(|field| fact.get(field) == model.get(field)));
            assert_eq!(engine.find(&pattern).unwrap(), expected, "{pattern:?}");
        }
    }
    let count = |field, value: Value| engine.find(&Pattern::new("p").with(field, value)).unwrap().len();
    assert_eq!([count("weight", 7.into()), count("id", 3.0.into()), count("id", 3.5.into())], [1, 1, 0]);
    assert_eq!([count("any", "unseen".into()), count("id", 99.into())], [0, 0]);
}

#[test]
fn a_wrong_pattern_is_an_error_and_not_an_empty_list() {
    let mut engine = engine(
        "enum Size { small, big }  fact item(name: symbol, size: Size)  fact made(n)  rule r { then derive made(1) }
         query large(?name) { item(?name, big) }  fn one(?n: int) { 1 }",
    );
    for (pattern, says) in [
        (Pattern::new("itme"), "did you mean `item`?"),
        (Pattern::new("large"), "it is a query"),
        (Pattern::new("item").with("nmae", 1), "did you mean `name`?"),
        (Pattern::new("item").with("name", "tea"), "Value::symbol"),
        (Pattern::new("item").with("size", Value::symbol("huge")), "must be a `Size`"),
    ] {
        let error = engine.find(&pattern).unwrap_err();
        assert!(error.kind() == ErrorKind::Usage && error.to_string().contains(says), "{error}");
    }
    assert!(engine.retract_matching(&Pattern::new("made")).unwrap_err().to_string().contains("is derived"));
    assert!(engine.query(&Pattern::new("large").with("nmae", 1)).unwrap_err().to_string().contains("`name`"));
    assert!(
        engine
            .query(&Pattern::new("large").with("name", "tea"))
            .unwrap_err()
            .to_string()
            .contains("Value::symbol")
    );
    assert!(engine.call("one", &[]).unwrap_err().to_string().contains("takes 1 argument"));
    assert!(engine.call("one", &["1".into()]).unwrap_err().to_string().contains("must be an int"));
    assert!(engine.assert_text("item(tea, small) item(rice, huge)").is_err());
    assert_eq!(engine.facts(), []);
}

#[test]
fn retracting_by_pattern_withdraws_what_was_derived() {
    let mut engine = engine(
        "fact stock(item, n)  fact low(item)  init { stock(tea, 1), stock(rice, 1), stock(oil, 9) }
         rule r { when stock(?item, ?n), ?n < 5 then derive low(?item) }",
    );
    engine.run().unwrap();
    assert_eq!(engine.retract_matching(&Pattern::new("stock").with("n", 1)).unwrap(), 2);
    assert_eq!(written(&engine.facts()), "stock(oil, 9)");
}

#[test]
fn queries_take_any_of_their_parameters_and_see_later_facts() {
    let mut engine = engine(
        "fact edge(from, to)  init { edge(1, 2), edge(1, 3), edge(2, 4), edge(3, 4) }
         query two_steps(?from, ?to) { edge(?from, ?middle), edge(?middle, ?to) }
         query doubled(?n, ?twice) { let ?twice = 2 * ?n }
         fn highest(?from) { max(?to for edge(?from, ?to)) }",
    );
    let two_steps = Pattern::new("two_steps");
    assert_eq!(written(&engine.query(&two_steps).unwrap()), "two_steps(1, 4)");
    engine.assert_text("edge(4, 5)").unwrap();
    assert_eq!(
        written(&engine.query(&two_steps.clone().with("to", 5)).unwrap()),
        "two_steps(2, 5) two_steps(3, 5)"
    );
    assert_eq!(engine.query(&two_steps).unwrap().len(), 3);
    assert_eq!(engine.query(&Pattern::new("doubled").with("n", 4)).unwrap()[0].get("twice"), Some(&8.into()));
    assert!(engine.query(&Pattern::new("doubled")).is_err());
    assert_eq!(engine.call("highest", &[1.into()]).unwrap(), Some(3.into()));
    assert_eq!(engine.call("highest", &[9.into()]).unwrap(), None);
}

#[test]
fn a_position_answers_queries_and_calls() {
    let text = "game g { players solo }  fact pile(size: int)  init { pile(3), pile(8) }
        move pass() { then draw }  query big(?size) { pile(?size), ?size > 5 }  fn total() { sum(?n for pile(?n)) }";
    let position = Position::new(&Loader::new().file("g.rules", text).game("g.rules").unwrap()).unwrap();
    assert_eq!(written(&position.query(&Pattern::new("big")).unwrap()), "big(8)");
    assert_eq!(position.call("total", &[]).unwrap(), Some(11.into()));
}

#[test]
fn facts_are_equal_whoever_made_them() {
    let made = engine("fact p(a: float, b)  init { p(0, [x]) }").facts().remove(0);
    let built = Fact::new("p", [Value::Float(-0.0), vec![Value::symbol("x")].into()]);
    assert_eq!(HashSet::from([made.clone(), built.clone()]).len(), 1);
    assert_eq!((made.get("a"), made.get("c"), built.get("a")), (Some(&0.0.into()), None, None));
}

#[cfg(feature = "serde")]
#[test]
fn serde_keeps_every_kind_of_value() {
    let inner = Fact::new("q", [true]);
    let fields = [1.into(), 1.0.into(), Value::symbol("x"), "x".into(), vec![Value::Fact(inner)].into()];
    let fact = Fact::new("p", fields);
    let json = serde_json::to_string(&fact).unwrap();
    let expected = r#"{"kind":"p","fields":[{"int":1},{"float":1.0},{"symbol":"x"},{"string":"x"},{"list":[{"fact":{"kind":"q","fields":[{"bool":true}]}}]}]}"#;
    assert_eq!(json, expected);
    assert_eq!(serde_json::from_str::<Fact>(&json).unwrap(), fact);
}

#[test]
fn a_cancelled_run_goes_on_after_a_reset() {
    let cancel = Cancel::new();
    let from_listener = cancel.clone();
    let options = Options::new().cancel_by(&cancel).listener(move |event| {
        if matches!(event, Event::Fired(firing) if firing.number == 3) {
            from_listener.cancel();
        }
    });
    let text = "fact n(n: int) key()  init { n(0) }  rule up { when n(?n), ?n < 10 then assert n(?n + 1) }";
    let mut engine = Engine::with_options(&program(text), options).unwrap();
    assert_eq!(engine.run().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(written(&engine.facts()), "n(3)");
    cancel.reset();
    assert_eq!(engine.run().unwrap(), Stop::Quiet);
    assert_eq!(written(&engine.facts()), "n(10)");
}

#[test]
fn a_long_call_is_cancelled() {
    let cancel = Cancel::new();
    let text = "fn fib(?n: int) -> int { if ?n < 2 { ?n } else { fib(?n - 1) + fib(?n - 2) } }";
    let mut engine = Engine::with_options(&program(text), Options::new().cancel_by(&cancel)).unwrap();
    let worker = std::thread::spawn(move || engine.call("fib", &[90.into()]));
    cancel.cancel();
    assert_eq!(worker.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_listener_is_told_nothing_of_text_that_is_refused() {
    let (sender, events) = mpsc::channel();
    let options = Options::new().listener(move |event| sender.send(event.clone()).unwrap());
    let mut engine = Engine::with_options(&program("fact n(n: int)"), options).unwrap();
    assert!(engine.assert_text("n(1) n(oops)").is_err());
    assert_eq!(events.try_iter().count(), 0);
    engine.assert_text("n(1)").unwrap();
    assert_eq!(events.try_iter().count(), 1);
}

const HOSTED: &str = r#"native "send" fn send(?n: int, ?unit: float)  native "half" fn half(?n: int) -> int
    fact job(n: int)  fact done(n: int)"#;

/// `send` refuses 13, and `half` an odd number. The list is of what has been sent.
fn hosted(rules: &str) -> (Result<Engine, gatta::Error>, mpsc::Receiver<String>) {
    let (sender, sent) = mpsc::channel();
    let loader = Loader::new()
        .host_action("send", move |arguments| match arguments {
            [Value::Int(13), _] => Err("unlucky".into()),
            _ => Ok(sender.send(format!("{} {}", arguments[0], arguments[1]))?),
        })
        .host_function("half", |arguments| match arguments[0].as_int() {
            Some(0) => Ok("zero".into()),
            Some(n) if n % 2 == 0 => Ok((n / 2).into()),
            _ => Err("odd".into()),
        });
    let program = loader.file("t.rules", format!("{HOSTED} {rules}")).program("t.rules");
    (program.and_then(|program| Engine::new(&program)), sent)
}

#[test]
fn host_actions_run_once_in_order_and_only_if_the_firing_succeeds() {
    let (engine, sent) = hosted(
        r#"init { send(0, 1), job(4) }
        rule r { when job(?n) then send(?n, 1), let ?go = ask("Go?", [yes]), send(unit: 2, n: half(?n)), assert done(?n) }"#,
    );
    let mut engine = engine.unwrap();
    assert_eq!(engine.run().unwrap(), Stop::Ask);
    engine.agenda(10).unwrap();
    engine.why_not("done(4)").unwrap();
    assert_eq!(sent.try_iter().collect::<Vec<_>>(), ["0 1.0"]);
    engine.answer("yes").unwrap();
    engine.run().unwrap();
    assert_eq!(sent.try_iter().collect::<Vec<_>>(), ["4 1.0", "2 2.0"]);
}

#[test]
fn a_hosts_error_undoes_the_firing_and_can_be_skipped() {
    let (engine, sent) = hosted(
        "init { job(2), job(26), job(3) }  rule r { when job(?n) then assert done(?n), send(half(?n), 1) }",
    );
    let mut engine = engine.unwrap();
    for expected in ["`half` failed: odd", "`send` failed: unlucky"] {
        let error = engine.run().unwrap_err();
        assert!(error.kind() == ErrorKind::Run && error.to_string().contains(expected), "{error}");
        engine.skip().unwrap();
    }
    engine.run().unwrap();
    assert_eq!(written(&engine.facts_of("done").unwrap()), "done(2)");
    assert_eq!(sent.try_iter().collect::<Vec<_>>(), ["1 1.0"]);
}

#[test]
fn a_misused_host_is_an_error() {
    for (rules, says) in [
        ("rule r { when job(?n), send(?n, 1) then halt }", "`send` is an action"),
        ("rule r { when job(?n) then half(?n) }", "`half` is a function"),
        ("init { print half(0) }", "must be an int"),
        ("init { send(one, 1) }", "must be an int"),
        (r#"native "sned" fn other()"#, "did you mean `send`?"),
    ] {
        let error = hosted(rules).0.err().unwrap().to_string();
        assert!(error.contains(says), "{rules}: {error}");
    }
    let policy = r#"policy for tictactoe  native "log" fn log()  rule r { then log() }"#;
    let loader = Loader::new().host_action("log", |_| Ok(())).file("p.rules", policy);
    let error = loader.policy("p.rules", &loader.game("tictactoe").unwrap()).err().unwrap();
    assert!(error.to_string().contains("only a plain program"), "{error}");
}

#[test]
fn an_answer_is_only_for_the_activation_that_asked() {
    let mut engine = engine(
        r#"fact v(n)  fact r(n, a)  init { v(1) }  rule q { when v(?n) then let ?a = ask("OK?", [yes, no]), assert r(?n, ?a) }"#,
    );
    assert_eq!(engine.run().unwrap(), Stop::Ask);
    engine.answer("yes").unwrap();
    engine.assert_text("v(2)").unwrap();
    assert_eq!(engine.run().unwrap(), Stop::Ask);
    engine.answer("no").unwrap();
    engine.run().unwrap();
    assert_eq!(written(&engine.facts_of("r").unwrap()), "r(2, no)");
}

#[test]
fn deep_text_and_queries_need_no_deep_stack() {
    let sum = vec!["?n"; 480].join(" + ");
    let mut engine = engine(&format!(
        "fact v(n)  fact w(n: int)  init {{ w(1) }}  query q(?sum) {{ w(?n), let ?sum = {sum} }}"
    ));
    let on_a_small_stack = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        engine.assert_text(&format!("v({}1{})", "[".repeat(190), "]".repeat(190))).unwrap();
        engine.query(&Pattern::new("q")).unwrap()
    });
    assert_eq!(written(&on_a_small_stack.unwrap().join().unwrap()), "q(480)");
}

#[test]
fn an_agent_that_resigns_to_stop_loses_no_game_and_is_not_explained() {
    let game = Loader::new().game("tictactoe").unwrap();
    let cancel = Cancel::new();
    let from_agent = cancel.clone();
    let quitter = gatta::Policy::from_fn("quitter", &game, move |_, _| {
        from_agent.cancel();
        Ok(gatta::Decision::Resign)
    });
    let start = Position::new(&game).unwrap();
    assert!(gatta::Player::new(&quitter, &start).unwrap().explain(&start).is_err());
    let report = gatta::Match::new(&game, [quitter.clone(), quitter]).cancel_by(&cancel).play().unwrap();
    assert_eq!(report.games, 0);
}

#[test]
fn an_error_in_a_condition_is_the_engines_failure() {
    let mut engine = engine("fact n(n: int)  init { n(0) }  rule r { when n(?n), 1 / ?n > 0 then halt }");
    assert!(engine.failure().is_none());
    assert!(engine.run().is_err());
    assert!(engine.failure().unwrap().to_string().contains("by zero"));
    assert_eq!(written(&engine.facts()), "n(0)");
}

#[test]
fn a_symbol_that_is_no_word_is_refused_with_its_field() {
    let error = engine("fact guest(name)").assert(&Fact::new("guest", [Value::symbol("a b")])).unwrap_err();
    assert!(error.to_string().contains("field `name` of `guest`"), "{error}");
}
