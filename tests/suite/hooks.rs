//! When a native hook is used, and when it is not. These twins give wrong answers, so that it shows.

use gatta::{Context, Engine, Error, Fact, GameHook, Hook, Limits, Loader, Options, Position, Turn, Value};

use crate::support::{Folder, run};

const SOURCE: &str = "
    param STEP: int = 1
    const FAR = 10 * STEP
    fact at(n: int)
    fn reach(?n: int) -> int { ?n + FAR }
    fn gap(?n: int) -> int { reach(?n) - count(at(_)) + len([near]) }
";

fn loader() -> Loader {
    Loader::new().hook(Hook::function("gap", SOURCE, |context, arguments| {
        let is_accepted = context.constant("STEP") == Some(1.into()) && arguments != [0.into()];
        is_accepted.then(|| Value::Int(-(context.facts("at").len() as i64)))
    }))
}

/// What `gap(1)` and `gap(0)` give, and how many warnings there are.
fn gaps(loader: Loader, source: &str) -> Result<(String, usize), Error> {
    let text = source.replace("fn gap", "native \"gap\" fn gap") + "init { at(7), print [gap(1), gap(0)] }";
    let program = loader.file("p.rules", text).program("p.rules")?;
    Ok((Engine::new(&program)?.take_output().concat(), program.warnings().len()))
}

#[test]
fn a_function_uses_its_twin_until_that_declines() {
    assert_eq!(gaps(loader(), SOURCE).unwrap(), ("[-1, 10]".into(), 0));
    assert_eq!(gaps(loader().set("step", 2), SOURCE).unwrap(), ("[21, 20]".into(), 0));
    assert_eq!(gaps(loader().use_hooks(false), SOURCE).unwrap(), ("[11, 10]".into(), 0));
}

#[test]
fn comments_layout_and_other_declarations_do_not_matter() {
    let edited = SOURCE.replace("?n + FAR", "\n (?n+FAR) // why\n") + "fn other() { 1 }";
    assert_eq!(gaps(loader(), &edited).unwrap(), ("[-1, 10]".into(), 0));
}

#[test]
fn renaming_a_variable_or_adding_unused_declarations_does_not_matter() {
    let unused = "fact spare(n: int)  enum Spare { near }  const SPARE = 1  query spares(?n) { spare(?n) }";
    for edited in
        [SOURCE.replace("?n", "?steps"), SOURCE.replacen("?n", "?steps", 2), unused.to_owned() + SOURCE]
    {
        assert_eq!(gaps(loader(), &edited).unwrap(), ("[-1, 10]".into(), 0), "{edited}");
    }
}

#[test]
fn an_edit_to_anything_reached_switches_it_off() {
    for (old, new, expected) in [
        ("- count", "+ count", "[13, 12]"),
        ("?n + FAR", "?n - FAR", "[-9, -10]"),
        ("10 *", "20 *", "[21, 20]"),
        ("at(n: int)", "at(n: 1..=9)", "[11, 10]"),
        ("fact at", "const near = 1  fact at", "[11, 10]"),
        ("fact at", "fn len(?list) { 5 }  fact at", "[15, 14]"),
    ] {
        assert_eq!(gaps(loader(), &SOURCE.replace(old, new)).unwrap(), (expected.into(), 1), "{new}");
    }
}

#[test]
fn a_function_with_no_body_cannot_switch_off() {
    let source = "native \"half\" fn half(?n: int) -> int";
    let hook = Hook::function("half", source, |_, arguments| match arguments {
        [Value::Int(3)] => Some("odd".into()),
        [Value::Int(n)] if n % 2 == 0 => Some((n / 2).into()),
        _ => None,
    });
    let output = |text: String| {
        let program =
            Loader::new().hook(hook.clone()).use_hooks(false).file("p.rules", text).program("p.rules")?;
        Ok::<_, Error>(Engine::new(&program)?.take_output())
    };
    assert_eq!(
        output(format!("{source} init {{ print half(8), print half(1) otherwise none }}")).unwrap(),
        ["4", "none"]
    );
    let message = |text| output(text).unwrap_err().to_string();
    assert!(message(format!("{source} init {{ print half(3) }}")).contains("must be an int"));
    assert!(message(source.replace("-> int", "-> float")).contains("cannot be used"));
}

#[test]
fn an_unknown_hook_is_a_note_or_with_no_body_an_error() {
    let text = "native \"absent\" fn one() -> int { 1 }  init { print one() }";
    let ran = run(text, "");
    assert!(ran.stderr.contains("the hook `absent` is off"), "{}", ran.stderr);
    assert_eq!(ran.output(), "1\n");
    assert_eq!(run(text, "--no-hooks").stderr, "");
    let checked = Folder::with(&[("p.rules", text)]).gatta("check p.rules --json").json();
    assert_eq!(checked["warnings"][0]["column"], 8);
    assert!(run("native \"absent\" fn one() -> int", "").error(1).contains("no hook of that name"));
}

const GAME: &str = "native \"g\" game g { players a, b }
    fact by(who: symbol)
    move go(?n) { when ?n in 1..=3 then assert by(rules) }";

struct Marked;

impl GameHook for Marked {
    fn legal_moves(&self, _: &Context) -> Option<Vec<Fact>> {
        None
    }

    fn play(&self, turn: &mut Turn, chosen: &Fact) -> Option<()> {
        turn.assert(&Fact::new("by", [Value::symbol("hook")]));
        if chosen.fields() == [3.into()] {
            turn.assert(&Fact::new("won", [Value::symbol("a")]));
        }
        (chosen.fields() != [2.into()]).then_some(())
    }
}

/// Plays `go(n)`, and gives the fact that shows whether the hook or the rules played it.
fn who_plays(loader: Loader, text: &str, options: Options, n: i32) -> Result<String, Error> {
    let game = loader.hook(Hook::game("g", GAME, Marked)).file("g.rules", text).game("g.rules")?;
    let mut position = Position::with_options(&game, options)?;
    position.play(&Fact::new("go", [n]))?;
    Ok(position.facts().iter().filter(|fact| fact.kind() == "by").map(Fact::to_string).collect())
}

#[test]
fn a_game_uses_its_twin_only_where_nothing_would_show_it() {
    let plain = |text: &str, n| who_plays(Loader::new(), text, Options::new(), n);
    assert_eq!(plain(GAME, 1).unwrap(), "by(hook)");
    assert_eq!(plain(&format!("{GAME} board ?n in 1..=3 {{ play go(?n) }}"), 1).unwrap(), "by(hook)");
    assert_eq!(plain(GAME, 2).unwrap(), "by(rules)");
    assert_eq!(plain(&GAME.replace("1..=3", "1..=4"), 1).unwrap(), "by(rules)");
    assert_eq!(plain(&format!("{GAME} rule more {{ when over() then draw }}"), 1).unwrap(), "by(rules)");
    assert!(plain(GAME, 3).unwrap_err().to_string().contains("cannot change `won(a)`"));

    assert_eq!(who_plays(Loader::new(), GAME, Options::new().listener(|_| ()), 1).unwrap(), "by(rules)");
    let mut limits = Limits::default();
    limits.firings = 5;
    assert_eq!(who_plays(Loader::new().limits(limits), GAME, Options::new(), 1).unwrap(), "by(rules)");
}

#[test]
fn a_games_twin_survives_renaming_and_unused_declarations_but_not_new_rules() {
    let played_by = |text: String| who_plays(Loader::new(), &text, Options::new(), 1).unwrap();
    assert_eq!(played_by(GAME.replace("?n", "?count")), "by(hook)");
    for unused in [
        "fact spare(n: int)",
        "fn spare() { count(by(_)) }",
        "const SPARE = 1",
        "param SPARE = 1",
        "enum Spare { rules }",
        "query spare(?who) { by(?who) }",
    ] {
        assert_eq!(played_by(format!("{unused} {GAME}")), "by(hook)", "{unused}");
        assert_eq!(played_by(format!("{GAME} {unused}")), "by(hook)", "{unused}");
    }
    for addition in ["move stay() { then draw }", "init { }", "rule idle { when by(nobody) then draw }"] {
        assert_eq!(played_by(format!("{GAME} {addition}")), "by(rules)", "{addition}");
    }
    assert_eq!(played_by(format!("const rules = constant {GAME}")), "by(constant)");
}

#[test]
fn a_games_twin_may_read_a_constant_that_no_rule_uses() {
    let source = format!("const HINT = 1 {GAME}");
    let warnings = |text: String| {
        let loader = Loader::new().hook(Hook::game("g", &source, Marked)).file("g.rules", text);
        loader.game("g.rules").unwrap().warnings().len()
    };
    assert_eq!(warnings(source.clone()), 0);
    assert_eq!(warnings(source.replace("HINT = 1", "HINT = 2")), 1);
}

#[test]
fn a_name_without_a_twin_runs_the_body_and_says_nothing() {
    let ran = run("native \"gomoku.joined\" fn one() -> int { 1 }  init { print one() }", "");
    assert_eq!(ran.stderr, "");
    assert_eq!(ran.output(), "1\n");
    assert!(run("native \"gomoku.joined\" fn one() -> int", "").error(1).contains("no Rust of its own"));
}
