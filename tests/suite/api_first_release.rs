//! The public API of the first release, which must always compile and run. Add to this file, and change nothing in it.

use std::fmt::{Debug, Display};
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::mpsc;
use std::time::Duration;

use gatta::{
    Change, Context, Decision, Diagnostic, Engine, Error, ErrorKind, Event, Fact, Firing, Game, GameHook,
    Hook, Limits, Loader, Location, Match, Matcher, Measure, Options, Outcome, Parameter, Player, Policy,
    Position, Program, Prompt, Report, Stop, Strategy, Tally, Turn, Value,
};

use crate::support::Folder;

type Result<T> = std::result::Result<T, Error>;

/// Compiles only if each type has these traits.
macro_rules! have {
    ($($ty:ty),+ : $($bound:tt)+) => {{
        fn check<T: $($bound)+>() {}
        $(check::<$ty>();)+
    }};
}

#[test]
fn programs_run() -> Result<()> {
    have!(Loader, Program, Engine, Options, Hook, Error, Limits: Clone + Send + Sync + 'static);
    have!(Parameter, Event, Firing, Prompt, Diagnostic, Location: Debug + Clone + Send + Sync);
    have!(Value, Fact, Change: Debug + Clone + PartialEq + Send + Sync);
    have!(Value, Fact, Diagnostic, Location, Strategy: Display);
    have!(Stop, ErrorKind, Limits, Strategy, Matcher: Debug + Copy + Eq);
    have!(Loader, Options, Limits, Strategy, Matcher: Default);
    have!(Strategy, Matcher: FromStr);
    have!(Error: std::error::Error);
    let _: fn() -> ExitCode = gatta::run_command_line;

    let text = r#"
        /// How far.
        param TOP = 1
        fact n(value: int) key()  fact seen(value)
        init { n(0) }
        /// Counts.
        rule up { when n(?n), ?n < TOP then assert n(?n + 1), print ?n }
        rule look { when n(?n) then derive seen(?n) }
        rule order priority -1 { then let ?drink = ask("To drink?", [tea, milk]), print ?drink, halt }"#;
    let loader: Loader =
        Loader::new().file("a.rules", text).set("TOP", 2).matcher(Matcher::Naive).use_hooks(true);
    let program: Program = loader.limits(Limits::default()).program("a.rules")?;
    let Parameter { name, value, doc, .. } = &program.parameters()[0];
    assert_eq!((name.as_str(), value, doc.as_str()), ("TOP", &Value::Int(2), "How far."));
    assert!(program.warnings().is_empty());

    let (sender, events) = mpsc::channel::<Event>();
    let options = Options::new()
        .seed(1u64)
        .strategy(Strategy::Order)
        .listener(move |event: &Event| sender.send(event.clone()).unwrap());
    let mut engine: Engine = Engine::with_options(&program, options)?;
    assert_eq!(engine.step()?, None::<Stop>);
    assert_eq!(engine.run()?, Stop::Ask);
    let Prompt { question, choices, reason, .. } = engine.prompt().unwrap();
    assert_eq!((question.as_str(), &choices[..]), ("To drink?", &["tea".to_owned(), "milk".to_owned()][..]));
    assert!(reason.message().contains("order"));
    engine.answer("tea")?;
    assert_eq!([engine.run()?, engine.run()?], [Stop::Halt, Stop::Quiet]);
    assert_eq!(engine.take_output(), ["0", "1", "tea"]);
    assert!(engine.firings() == 4u64 && engine.steps() > 0u64);
    assert_eq!(engine.facts(), [Fact::new("n", [2]), Fact::new("seen", [2])]);
    assert!(engine.retract(&Fact::new("n", [2]))?);

    let events: Vec<Event> = events.try_iter().collect();
    let [Event::Init(init), Event::Fired(firing), .., Event::Changed(changes, None), Event::Withdrawn(gone)] =
        &events[..]
    else {
        panic!("{events:?}")
    };
    let Firing { number, rule, doc, location, bindings, matched, printed, .. } = firing;
    assert_eq!((*number, rule.as_str(), doc.as_str()), (1u64, "up", "Counts."));
    assert_eq!((location.file(), location.line(), location.column()), ("a.rules", 7usize, 14usize));
    assert_eq!(
        (&bindings[0], &matched[0], &printed[0][..]),
        (&("?n".to_owned(), Value::Int(0)), &Fact::new("n", [0]), "0")
    );
    assert_eq!(init.changes, [Change::Added(Fact::new("n", [0]))]);
    assert_eq!(firing.changes, [Change::Modified(Fact::new("n", [0]), Fact::new("n", [1]))]);
    assert_eq!((&changes[0], gone), (&Change::Removed(Fact::new("n", [2])), &Fact::new("seen", [2])));

    let folder = Folder::with(&[("n.csv", "value\n7\n")]);
    let mut engine = Engine::new(&program)?;
    engine.assert(&Fact::new("n", [5]))?;
    engine.load_facts(folder.path().join("n.csv"))?;
    assert_eq!(engine.facts(), [Fact::new("n", [7])]);
    Ok(())
}

#[test]
fn values_errors_and_limits_keep_their_shape() {
    const ONE: Value = Value::Int(1);
    let fact = Fact::new(String::from("p"), [Value::symbol("x")]);
    let made: Vec<Value> = vec![
        1i64.into(),
        1i32.into(),
        0.5.into(),
        true.into(),
        "a".into(),
        String::new().into(),
        vec![ONE].into(),
        fact.clone().into(),
    ];
    assert!(matches!(
        &made[..],
        [
            ONE,
            Value::Int(1),
            Value::Float(_),
            Value::Bool(true),
            Value::String(_),
            Value::String(_),
            Value::List(_),
            Value::Fact(_)
        ]
    ));
    assert_eq!((fact.kind(), fact.fields()), ("p", &[Value::Symbol("x".to_owned())][..]));
    assert_eq!(format!("{fact} {fact:?}"), r#"p(x) Fact { kind: "p", fields: [Symbol("x")] }"#);

    use Strategy::*;
    let strategies = [Lex, Mea, Depth, Breadth, Simplicity, Complexity, Order, Random];
    assert!(strategies.iter().all(|strategy| strategy.to_string().parse().ok() == Some(*strategy)));
    assert_eq!(("lazy".parse().ok(), Matcher::default()), (Some(Matcher::Lazy), Matcher::Lazy));

    let mut limits = Limits::default();
    let Limits {
        firings,
        steps,
        nodes,
        recursion,
        length,
        facts,
        memory,
        moves,
        file_size,
        nesting,
        use_depth,
        ..
    } = limits;
    assert!([firings, steps, nodes].iter().all(|&limit: &u64| limit > 0));
    assert!(
        [recursion, length, facts, memory, moves, file_size, nesting, use_depth]
            .iter()
            .all(|&limit: &usize| limit > 0)
    );
    limits.firings = 3;
    let error_of = |text: &str| {
        let program = Loader::new().limits(limits).file("a.rules", text).program("a.rules");
        program.and_then(|program| Engine::new(&program)?.run()).unwrap_err()
    };
    assert_eq!(
        error_of("fact n(n) init { n(0) } rule r { when n(?n) then assert n(?n + 1) }").kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        error_of("fact n(n) init { n(0) } rule r { when n(?n) then print 1 / ?n }").kind(),
        ErrorKind::Run
    );
    assert_eq!(Loader::new().game("nothing").err().map(|error| error.kind()), Some(ErrorKind::Usage));
    let error = error_of("fact milk() init { mlik() }");
    let diagnostic: &Diagnostic = &error.diagnostics()[0];
    assert_eq!((error.kind(), diagnostic.location().map(Location::line)), (ErrorKind::Load, Some(1)));
    assert!(diagnostic.help().is_some_and(|help: &str| help.contains("milk")));
}

#[test]
fn games_are_played() -> Result<()> {
    have!(Game, Policy, Position, Player, Match: Clone + Send + Sync + 'static);
    have!(Report, Tally, Measure, Decision: Debug + Clone + PartialEq);
    have!(Outcome: Debug + Copy + Eq);
    have!(Tally: Default);

    let loader = Loader::new();
    let game: Game = loader.game("tictactoe")?;
    assert_eq!((game.name(), game.players()), ("tictactoe", vec!["x", "o"]));
    assert!(!game.doc().is_empty() && game.parameters().is_empty() && game.warnings().is_empty());
    let expert: Policy = loader.policy("expert", &game)?;
    assert!(expert.name() == "expert" && !expert.doc().is_empty() && expert.warnings().is_empty());
    let _: &[Parameter] = expert.parameters();

    let (sender, events) = mpsc::channel();
    let mut position = Position::with_options(
        &game,
        Options::new().listener(move |event| sender.send(event.clone()).unwrap()),
    )?;
    assert_eq!(position.perft(2usize)?, [1u64, 9, 72]);
    let mut player = Player::with_options(&expert, &position, Options::new())?;
    player.set_time(None::<Duration>);
    let Decision::Play(chosen) = player.decide(&position)? else { panic!("{:?}", Decision::Resign) };
    assert!(position.legal_moves().contains(&chosen));
    position.play(&chosen)?;
    assert!(events.try_iter().any(|event| matches!(event, Event::Moved(played, _) if played == chosen)));
    assert_eq!((position.turn(), position.moves(), position.is_chance_due()), (1usize, vec![chosen], false));
    position.resign()?;
    assert!(position.is_over());
    assert_eq!([position.outcome(0), position.outcome(1)], [Some(Outcome::Win), Some(Outcome::Loss)]);
    assert_ne!(position.outcome(0), Some(Outcome::Draw));
    player.finish_game(&position, 0)?;
    assert!(
        player.memory().is_empty() && player.take_output().is_empty() && position.take_output().is_empty()
    );
    assert!(position.undo() && position.facts().contains(&Fact::new("turn", [Value::symbol("o")])));

    let drop7 = loader.game("drop7")?;
    let mut position = Position::new(&drop7)?;
    while position.is_chance_due() {
        position.play_chance()?;
    }
    let measures: Vec<(String, Value)> = position.measures()?;
    let random = loader.policy("random", &drop7)?;
    assert!(matches!(Player::new(&random, &position)?.decide(&position)?, Decision::Play(_)));
    let report =
        Match::new(&drop7, [random]).games(4u64).seed(1u64).fixed_seats(true).threads(2usize).play()?;
    let Report { games, mean_length, players, .. } = &report;
    let Tally { name, wins, losses, draws, .. } = &players[0];
    assert_eq!((*games, name.as_str(), [*wins, *losses, *draws]), (4, "random", [0u64, 4, 0]));
    let Measure { name, mean, standard_error, .. } = &report.measures[0];
    assert!(*name == measures[0].0 && *mean > 0f64 && *standard_error >= 0f64 && *mean_length > 0f64);
    Ok(())
}

#[test]
fn hooks_are_called() -> Result<()> {
    const RULES: &str = r#"
        native "coin" game coin { players solo }
        const SIDES = 2
        fact coin(side: int)
        init { coin(0) }
        move toss(?end) { when coin(0), ?end in [win, lose, draw] then print "by the rules" }"#;
    struct Coin;
    impl GameHook for Coin {
        fn legal_moves(&self, position: &Context) -> Option<Vec<Fact>> {
            assert_eq!((position.constant("SIDES"), position.facts("coin").len()), (Some(Value::Int(2)), 1));
            Some(["win", "lose", "draw"].map(|end| Fact::new("toss", [Value::symbol(end)])).into())
        }

        fn play(&self, turn: &mut Turn, chosen: &Fact) -> Option<()> {
            let coin = turn.position().facts("coin").pop()?;
            turn.retract(&coin);
            let side: usize = turn.random(1usize);
            turn.assert(&Fact::new("coin", [side as i64 + 1]));
            match chosen.fields()[0].to_string().as_str() {
                "win" => turn.win("solo"),
                "lose" => turn.lose("solo"),
                _ => turn.draw(),
            }
            Some(())
        }
    }
    let game =
        Loader::new().hook(Hook::game("coin", RULES, Coin)).file("coin.rules", RULES).game("coin.rules")?;
    for (index, outcome) in [Outcome::Win, Outcome::Loss, Outcome::Draw].into_iter().enumerate() {
        let mut position = Position::new(&game)?;
        position.play(&position.legal_moves()[index])?;
        assert_eq!(position.outcome(0), Some(outcome));
    }

    let source = "fn twice(?n: int) -> int { ?n * 2 }";
    let hook = Hook::function("twice", source, |_: &Context, _: &[Value]| Some(Value::Int(-1)));
    let text = format!(r#"native "twice" {source}  init {{ print twice(21) }}"#);
    let program = Loader::new().hook(hook).file("a.rules", text).program("a.rules")?;
    assert_eq!(Engine::new(&program)?.take_output(), ["-1"]);
    Ok(())
}
