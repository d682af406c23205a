//! A starter policy, made from a game's own moves, facts and players.

use std::path::Path;

use crate::cli::test::SEED;
use crate::compile::{Class, Owner, SeenBy};
use crate::engine::EventSink;
use crate::game::{Game, Position, Setup, seeds};
use crate::load::{Loader, bundled_games};
use crate::source::{Error, Result, reason};
use crate::testing::TestFile;
use crate::value::Value;

/// The text of a policy that is to be saved at `path`. Like its test, it sees the game with no `--set`.
pub(super) fn starter(game_name: &str, path: &Path) -> Result<String> {
    let game = Loader::new().game(game_name)?;
    let target = if bundled_games().contains(&game_name) {
        game_name.to_owned()
    } else {
        Value::String(relative_path(path, Path::new(game_name))?).to_string()
    };
    let position = first_decision(&game)?;
    let moves = position.legal_moves();
    let favourite = moves[moves.len() / 2].to_string();
    let chance_moves: Vec<String> = position.moves().iter().map(ToString::to_string).collect();
    let mut opening = String::new();
    if !chance_moves.is_empty() {
        opening = format!("  moves {}\n", chance_moves.join(", "));
    }
    let expecting = |claim: String| {
        include_str!("policy.template")
            .replace("$LOOKING_AHEAD", look_ahead_rules(&game).trim_end())
            .replace("$NAME", game.name())
            .replace("$PLAYERS", &game.players().join(", "))
            .replace("$FACTS", &signatures(&game, Class::Declared(Owner::Base)))
            .replace("$MOVES", &signatures(&game, Class::Move))
            .replace("$TEST", &format!("{opening}  expect {claim}"))
            .replace("$FAVOURITE", &favourite)
            .replace("$TARGET", &target)
    };
    let text = expecting(format!("move {favourite}"));
    if passes_its_test(&text, path)? {
        return Ok(text);
    }
    // Where the game can end at once, the other rules may overrule the favourite, so the test claims less.
    let text = expecting(format!("score {favourite} == 1"));
    if passes_its_test(&text, path)? {
        return Ok(text);
    }
    // A move that ends the game has its result added to its score.
    Ok(expecting(format!("legal {favourite}")))
}

/// Where something is hidden, `after` plays on a guess, so one look proves nothing and the rule takes many.
fn look_ahead_rules(game: &Game) -> String {
    let has_payoff = game.program().game().payoff.is_some();
    if !has_payoff && !game.0.hides_anything() {
        return include_str!("winning.template").to_owned();
    }
    let worth = if has_payoff {
        "if over() { payoff(?me) } else { 0 }"
    } else {
        "if won(?me) { 1 } else if lost(?me) { -1 } else { 0 }"
    };
    let template = if game.0.hides_anything() {
        include_str!("guessing.template")
    } else {
        include_str!("payoff.template")
    };
    template.replace("$WORTH", worth)
}

/// The first position in which a player is to move.
fn first_decision(game: &Game) -> Result<Position> {
    let mut position =
        Position::arranged(game, seeds::game_stream(SEED, 0), EventSink::default(), &Setup::default())?;
    position.play_chance()?;
    if position.is_over() {
        return Err(Error::load(format!(
            "`{}` ends before any player moves, so a policy has nothing to do",
            game.name()
        )));
    }
    Ok(position)
}

fn passes_its_test(text: &str, path: &Path) -> Result<bool> {
    let cases = Loader::new().file(path, text).tests(&TestFile::at(path), &|_| true)?;
    Ok(cases.iter().all(|case| case.failures(SEED).is_empty()))
}

/// One comment line for each kind of a class, except the moves that only chance makes, and the facts that nobody sees.
fn signatures(game: &Game, class: Class) -> String {
    let model = &game.program().model;
    let mut lines = String::new();
    for kind in model.kinds_where(|kind| kind.class == class) {
        let mut moves = model.rules.iter().filter_map(|rule| rule.as_move());
        let is_players_move = moves.any(|declared| declared.kind == kind && !declared.is_chance);
        let declared = model.kind(kind);
        if (class == Class::Move && !is_players_move) || declared.seen_by == SeenBy::Nobody {
            continue;
        }
        lines += &format!("\n//   {}", declared.signature());
        if let SeenBy::Field(column) = declared.seen_by {
            lines += &format!(", only where `{}` is you", declared.fields[column].name);
        } else if game.program().game().secret_moves.contains(&kind) {
            lines += ", which is secret";
        }
    }
    lines
}

/// The path of `other`, relative to the folder of `file`.
fn relative_path(file: &Path, other: &Path) -> Result<String> {
    let resolve = |path: &Path| {
        path.canonicalize()
            .map_err(|cause| Error::load(format!("cannot find `{}`: {}", path.display(), reason(&cause))))
    };
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = resolve(folder)?;
    let other = resolve(other)?;
    let shared = folder.components().zip(other.components()).take_while(|(a, b)| a == b).count();
    let mut steps = vec!["..".to_owned(); folder.components().count() - shared];
    for step in other.components().skip(shared) {
        steps.push(step.as_os_str().to_string_lossy().into_owned());
    }
    Ok(steps.join("/"))
}
