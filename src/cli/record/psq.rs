//! Gomoku games as `.psq` files, which other programs can show. Each holds one game.

use std::path::{Path, PathBuf};

use super::replay::{Replay, Substitutes};
use super::writer::check_replaceable;
use super::{Header, Shard, recorded_player};
use crate::arena::GameResult;
use crate::cli::arguments::Shared;
use crate::cli::output::{note, warn};
use crate::game::{ReplaySetup, Script, Setup};
use crate::gomocup::{EndCode, Psq, read_psq, size_of, write_psq};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source};
use crate::{Game, Position};

const BEGINNING: &str = "Piskvorky";

pub(super) fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("psq"))
}

/// The files of one match.
pub(in crate::cli) struct PsqFiles {
    path: PathBuf,
    size: usize,
    games: u64,
}

impl PsqFiles {
    pub(super) fn create(path: &Path, header: &Header, game: &Game) -> Result<Self> {
        let refusal = |why: &str| {
            Diagnostic::error(format!("a .psq file {why}"))
                .with_help("record to a .jsonl file instead")
                .into_error(ErrorKind::Usage)
        };
        let size = size_of(game).ok_or_else(|| refusal("can hold only Gomoku"))?;
        let Setup { facts, picture, turn, .. } = &header.setup;
        if !facts.is_empty() || picture.is_some() || turn.is_some() {
            return Err(refusal("holds only moves, and not `--board`, `--facts` or `--turn`"));
        } else if header.shard != Shard::WHOLE {
            return Err(refusal("cannot be merged"));
        }
        let psq_files = Self { path: path.to_owned(), size, games: header.all_games() };
        // What is in the way is found before any game is played; in a very long match, only some of it.
        (1..=psq_files.games.min(10_000))
            .try_for_each(|game| check_replaceable(&psq_files.path_of(game), BEGINNING))?;
        let leftover = numbered(path, psq_files.games + 1);
        if leftover.exists() {
            note(&format!("`{}` is from an earlier match, and stays", leftover.display()));
        }
        Ok(psq_files)
    }

    pub(super) fn add(&self, header: &Header, row: usize, result: &GameResult) -> Result<()> {
        let path = self.path_of(header.number_of(row, result.number));
        let players = header.players_in(row);
        let names: Vec<&String> = result.seats.iter().map(|&(player, _)| &players[player]).collect();
        let moves = result.details.as_ref().map_or(String::new(), |details| details.moves.join(" "));
        let end = match result.details.as_deref() {
            Some(details) if details.was_late => EndCode::Timeout,
            Some(details) if details.forfeit.is_some() => EndCode::Error,
            Some(details) if details.was_resigned => EndCode::Resignation,
            _ => EndCode::Normal,
        };
        check_replaceable(&path, BEGINNING)?;
        crate::source::replace(&path, write_psq(self.size, &moves, &names, end).as_bytes())
    }

    fn path_of(&self, game: u64) -> PathBuf {
        if self.games == 1 { self.path.clone() } else { numbered(&self.path, game) }
    }
}

/// `games.psq` becomes `games-7.psq`.
fn numbered(path: &Path, game: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{game}.psq"));
    path.with_file_name(name)
}

/// The names in the file are only labels, since most are other programs'.
pub(super) fn open(path: &Path, wanted: Option<u64>, given: Substitutes, shared: &Shared) -> Result<Replay> {
    let of_several = numbered(path, wanted.unwrap_or(1));
    if wanted == Some(1) && path.exists() && of_several.exists() {
        let path = path.display();
        let of_several = of_several.display();
        return Err(Diagnostic::error(format!("game 1 could be `{path}` or `{of_several}`"))
            .with_help("name the file that you mean, and leave out `--game`")
            .into_error(ErrorKind::Usage));
    }
    let is_one_of_several = wanted.is_some_and(|game| game > 1) || !path.exists() && of_several.exists();
    let source = Source::read(if is_one_of_several { &of_several } else { path }, shared.reading())?;
    let Psq { size, moves, mut names, end: code } = read_psq(&source)?;
    let name = given.game.unwrap_or("gomoku");
    let mut game = shared.loader().game(name)?;
    match size_of(&game) {
        None => return Err(Error::usage(format!("a .psq file holds Gomoku, and `{name}` is another game"))),
        Some(usual) if usual != size => game = shared.loader().set("SIZE", size.to_string()).game(name)?,
        Some(_) => {}
    }
    warn(game.warnings());
    names.resize(2, "unnamed".to_owned());
    let seat = |(seat, name): (usize, &String)| match seat < given.players.len() {
        true => given.load(seat, name, &game, shared),
        false => Ok(recorded_player::named(name, &game)),
    };
    let seats = given.players_or(names)?.iter().enumerate().map(seat).collect::<Result<_>>()?;
    let mut end = Position::new(&game)?;
    end.play_written(&Source::new(source.name.clone(), moves))?;
    let is_given_up = code != EndCode::Normal && !end.is_over();
    let script = Script::new(game.program().literals(&end.moves()), is_given_up);
    let replay_setup = ReplaySetup { seating: vec![0, 1], script };
    Ok(Replay { game, seats, setup: Setup::default(), seed: shared.seed_or(0), number: 0, replay_setup })
}
