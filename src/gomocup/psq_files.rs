//! A match as `.psq` files, which other programs can show. Each file holds one game.

use std::path::{Path, PathBuf};

use super::psq::{EndCode, PSQ_PREFIX, write_psq};
use super::variant::Variant;
use crate::arena::GameResult;
use crate::arena::record::{GameWriter, MatchPlan, Shard, check_replaceable};
use crate::game::Game;
use crate::source::{Diagnostic, Error, ErrorKind, Result, replace};

/// How many of a match's files are checked before any game is played. The rest are checked as they are written.
const MAX_CHECKED_EARLY: u64 = 10_000;

pub(crate) fn is_psq_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("psq"))
}

/// Writes a match of one game to `games.psq`, and a longer match to `games-1.psq`, `games-2.psq` and so on.
pub(crate) struct PsqFiles {
    path: PathBuf,
    board_size: usize,
    games: u64,
    /// A match may end before it has played them all.
    written: u64,
}

impl PsqFiles {
    /// Checks that the format can hold the match, and that no file of another format is in the way.
    pub fn create(path: &Path, plan: &MatchPlan, game: &Game) -> Result<Self> {
        let variant = Variant::of(game).ok_or_else(|| unsuitable("can hold only Gomoku"))?;
        if !plan.header.start.has_only_moves() {
            return Err(unsuitable("holds only moves, and not `--board`, `--facts` or `--turn`"));
        }
        if plan.header.shard != Shard::WHOLE {
            return Err(unsuitable("cannot be merged"));
        }
        let files =
            Self { path: path.to_owned(), board_size: variant.size, games: plan.total_games(), written: 0 };
        for number in 1..=files.games.min(MAX_CHECKED_EARLY) {
            check_replaceable(&files.path_of(number), PSQ_PREFIX)?;
        }
        Ok(files)
    }

    fn path_of(&self, number: u64) -> PathBuf {
        if self.games == 1 { self.path.clone() } else { numbered(&self.path, number) }
    }
}

impl GameWriter for PsqFiles {
    fn write_game(&mut self, plan: &MatchPlan, row: usize, result: &GameResult) -> Result<()> {
        let path = self.path_of(plan.game_number(row, result.number));
        let players = plan.header.players_in(row);
        let names: Vec<&String> = result.seats.iter().map(|&(player, _)| &players[player]).collect();
        let moves = result.details.as_ref().map_or(String::new(), |details| details.moves.join(" "));
        let end = match result.details.as_deref() {
            Some(details) if details.was_late => EndCode::Timeout,
            Some(details) if details.forfeit.is_some() => EndCode::Error,
            Some(details) if details.was_resigned => EndCode::Resignation,
            _ => EndCode::Normal,
        };
        check_replaceable(&path, PSQ_PREFIX)?;
        replace(&path, write_psq(self.board_size, &moves, &names, end).as_bytes())?;
        self.written += 1;
        Ok(())
    }

    fn leftover(&self) -> Option<PathBuf> {
        let next = numbered(&self.path, self.written + 1);
        next.exists().then_some(next)
    }
}

/// The file that holds a game of the match that was recorded to `path`. `wanted` counts from 1.
pub(crate) fn find_psq_file(path: &Path, wanted: Option<u64>) -> Result<PathBuf> {
    let number = wanted.unwrap_or(1);
    let numbered_path = numbered(path, number);
    if wanted == Some(1) && path.exists() && numbered_path.exists() {
        let message = format!("game 1 could be `{}` or `{}`", path.display(), numbered_path.display());
        return Err(Diagnostic::error(message)
            .with_help("name the file that you mean, and leave out `--game`")
            .into_error(ErrorKind::Usage));
    }
    let is_one_of_several = number > 1 || (!path.exists() && numbered_path.exists());
    Ok(if is_one_of_several { numbered_path } else { path.to_owned() })
}

/// `games.psq` becomes `games-7.psq`.
fn numbered(path: &Path, number: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}.psq"));
    path.with_file_name(name)
}

fn unsuitable(cause: &str) -> Error {
    Diagnostic::error(format!("a .psq file {cause}"))
        .with_help("record to a .jsonl file instead")
        .into_error(ErrorKind::Usage)
}
