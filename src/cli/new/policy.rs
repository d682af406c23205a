//! A starter policy, made from a game's own moves, facts and players.

use std::path::{Component, Path};

use crate::cli::test::SEED;
use crate::compile::{Class, Owner};
use crate::engine::EventSink;
use crate::game::{Setup, seeds};
use crate::load::bundled_games;
use crate::source::{Error, Result, reason};
use crate::testing::TestFile;
use crate::{Game, Loader, Position, Value};

/// The text of a policy that is to be saved at `path`. Like its test, it sees the game with no `--set`.
pub(super) fn starter(game_name: &str, path: &Path) -> Result<String> {
    let game = Loader::new().game(game_name)?;
    let target = match bundled_games().contains(&game_name) {
        true => game_name.to_owned(),
        false => Value::String(seen_from(path, Path::new(game_name))?).to_string(),
    };
    let position = first_decision(&game)?;
    let moves = position.legal_moves();
    let drawn = position.moves();
    let favourite = moves[moves.len() / 2].to_string();
    let drawn: Vec<String> = drawn.iter().map(ToString::to_string).collect();
    let opening = if drawn.is_empty() { String::new() } else { format!("  moves {}\n", drawn.join(", ")) };
    let text = |claim: String| {
        include_str!("policy.template")
            .replace("$NAME", game.name())
            .replace("$PLAYERS", &game.players().join(", "))
            .replace("$FACTS", &signatures(&game, Class::Declared(Owner::Base)))
            .replace("$MOVES", &signatures(&game, Class::Move))
            .replace("$TEST", &format!("{opening}  expect {claim}"))
            .replace("$FAVOURITE", &favourite)
            .replace("$TARGET", &target)
    };
    // Where the game can end at once, the other rules may overrule the favourite.
    let bold = text(format!("move {favourite}"));
    Ok(if passes(&bold, path)? { bold } else { text(format!("score {favourite} == 1")) })
}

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

fn passes(text: &str, path: &Path) -> Result<bool> {
    let cases = Loader::new().file(path, text).tests(&TestFile::at(path), &|_| true)?;
    Ok(cases.iter().all(|case| case.failures(SEED).is_empty()))
}

/// One comment line for each kind of a class, but for the moves that only chance makes.
fn signatures(game: &Game, class: Class) -> String {
    let model = &game.program().model;
    let is_a_players =
        |id| model.rules.iter().filter_map(|rule| rule.as_move()).any(|it| it.kind == id && !it.is_chance);
    let kinds = model.kinds_where(|kind| kind.class == class).into_iter();
    let shown = kinds.filter(|&id| class != Class::Move || is_a_players(id));
    shown.map(|id| format!("\n//   {}", model.kind(id).signature())).collect()
}

/// The path by which `file` names `other`.
fn seen_from(file: &Path, other: &Path) -> Result<String> {
    let resolve = |path: &Path| {
        path.canonicalize()
            .map_err(|cause| Error::load(format!("cannot find `{}`: {}", path.display(), reason(&cause))))
    };
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = resolve(folder)?;
    let other = resolve(other)?;
    let shared = folder.components().zip(other.components()).take_while(|(a, b)| a == b).count();
    let steps =
        folder.components().skip(shared).map(|_| Component::ParentDir).chain(other.components().skip(shared));
    Ok(steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/"))
}
