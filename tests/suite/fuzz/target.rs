//! What is done with one fuzzed input, here and in `fuzz/`. Any error is fine, and no panic is.

use gatta::{Engine, Error, ErrorKind, Limits, Loader, Match, Matcher, Stop};

/// An input that begins with one of these, and a line break, is a data file of that extension.
const EXTENSIONS: [&str; 5] = ["facts", "csv", "tsv", "json", "jsonl"];

/// A policy that names one of these plays it.
const HOOKED_GAMES: [&str; 2] = ["gomoku", "drop7"];

const DECLARATIONS: &str = "enum Size { small, large }
    fact row(id: int, name: string = \"\", any = 0, weight: float = 1.0, size: Size = small, tags: [symbol] = [])";

/// Says whether the input loaded.
pub fn try_input(bytes: &[u8]) -> bool {
    let data = |&extension: &&'static str| {
        Some((extension, bytes.strip_prefix(extension.as_bytes())?.strip_prefix(b"\n")?))
    };
    let tried = match EXTENSIONS.iter().find_map(data) {
        Some((extension, contents)) => try_data(extension, contents),
        None => try_rules(&String::from_utf8_lossy(bytes)),
    };
    // Drawing an error has arithmetic of its own.
    tried.inspect_err(|error| assert!(!error.to_string().is_empty())).is_ok()
}

fn loader() -> Loader {
    let mut limits = Limits::default();
    limits.firings = 60;
    limits.steps = 5_000;
    limits.recursion = 100;
    limits.length = 500;
    limits.facts = 300;
    limits.memory = 4;
    limits.moves = 250;
    limits.nodes = 30;
    Loader::new().limits(limits)
}

fn try_data(extension: &str, contents: &[u8]) -> Result<(), Error> {
    let path = std::env::temp_dir().join(format!("gatta-fuzz-{}.{extension}", std::process::id()));
    std::fs::write(&path, contents).expect("the folder for temporary files can be written");
    let mut engine = Engine::new(&loader().file("rows.rules", DECLARATIONS).program("rows.rules")?)?;
    let loaded = engine.load_facts(format!("row={}", path.display()));
    std::fs::remove_file(path).expect("it was just written");
    assert!(loaded.is_ok() || engine.facts().is_empty(), "a file was half loaded");
    loaded
}

fn try_rules(text: &str) -> Result<(), Error> {
    // A search may ask for any amount of time, and a path may name any file.
    if ["time:", "nodes:", "playouts:", "\"/", "\"."].iter().any(|part| text.contains(part)) {
        return Ok(());
    }
    let loader = loader().file("fuzz.rules", text);
    if text.contains("policy for") {
        let game = HOOKED_GAMES.into_iter().find(|game| text.contains(game)).unwrap_or("tictactoe");
        return play_both_ways(&loader, game, "fuzz.rules");
    } else if text.contains("game ") {
        return play_both_ways(&loader, "fuzz.rules", "random");
    }
    let [naive, lazy] = [Matcher::Naive, Matcher::Lazy].map(|matcher| run(&loader.clone().matcher(matcher)));
    match (&naive, &lazy) {
        (Ok(naive), Ok(lazy)) => assert_eq!(naive, lazy, "the matchers disagree"),
        // The lazy matcher does other work, so it may meet a limit alone, but no other error.
        (Ok(_), Err(error)) => {
            assert_eq!(error.kind(), ErrorKind::Limit, "only the lazy matcher gave {error}")
        }
        // It may never try the condition that fails.
        (Err(error), Ok(_)) => {
            assert_ne!(error.kind(), ErrorKind::Load, "only the naive matcher gave {error}")
        }
        (Err(naive), Err(lazy)) => {
            assert_eq!(naive.kind() == ErrorKind::Load, lazy.kind() == ErrorKind::Load)
        }
    }
    lazy.map(drop)
}

fn run(loader: &Loader) -> Result<(Vec<String>, Vec<gatta::Fact>), Error> {
    let mut engine = Engine::new(&loader.program("fuzz.rules")?)?;
    while engine.run()? == Stop::Ask {
        let choice = engine.prompt().expect("it stopped to ask").choices[0].clone();
        engine.answer(&choice)?;
    }
    Ok((engine.take_output(), engine.facts()))
}

/// Compiled code and the hooks count fewer steps than the rules do, so a limit may stop only the rules.
fn play_both_ways(loader: &Loader, game: &str, policy: &str) -> Result<(), Error> {
    let fast = play(&loader.clone().force_fast_paths(), game, policy);
    let plain = play(&loader.clone().compile(false).use_hooks(false), game, policy);
    match (&fast, &plain) {
        (Ok(fast), Ok(plain)) => assert_eq!(fast, plain, "a fast path disagrees with the rules"),
        (Ok(_), Err(error)) => assert_ne!(error.kind(), ErrorKind::Run, "a fast path missed {error}"),
        (Err(error), Ok(_)) => panic!("only a fast path gave {error}"),
        (Err(_), Err(_)) => {}
    }
    fast.map(drop)
}

/// The report as text, in which a NaN equals itself.
fn play(loader: &Loader, game: &str, policy: &str) -> Result<String, Error> {
    let game = loader.game(game)?;
    let players = vec![loader.policy(policy, &game)?; game.players().len()];
    Ok(format!("{:?}", Match::new(&game, players).games(2).threads(1).play()?))
}
