//! Joins the records of a match's shards into the results of the whole match.

use std::path::{Path, PathBuf};

use super::plan::MatchPlan;
use super::reader::Reader;
use super::scoreboard::{Results, Scoreboard};
use super::shard::Shard;
use crate::source::{Diagnostic, Error, ErrorKind, ReadObserver, Result, counted, listing};

const PARTIAL_HELP: &str = "`--partial` reports the games that there are";

/// What a merge does when a shard is missing, or a record is cut short.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MissingGames {
    Refuse,
    Skip,
}

struct ShardFile {
    shard: Shard,
    reader: Reader,
}

/// Returns the whole match's plan, and the results of each row up to the last that has a game. There is always a
/// first row. `paths` must not be empty.
pub(crate) fn merge(
    paths: &[PathBuf],
    missing: MissingGames,
    observer: Option<&dyn ReadObserver>,
) -> Result<(MatchPlan, Vec<Results>)> {
    let (mut plan, mut files) = open_all(paths, observer)?;
    files.sort_by_key(|file| file.shard.index);
    check_none_twice(&files)?;
    if missing == MissingGames::Refuse {
        check_none_missing(&files, plan.header.shard.count)?;
    }
    plan.header.shard = Shard::WHOLE;

    let mut rows = Vec::new();
    for row in 0..plan.header.row_count() {
        // The games are scored in the order of the whole match, so that even the rounding is the same.
        files.sort_by_key(|file| file.shard.games(row, plan.schedule.games).start);
        let mut scoreboard = Scoreboard::new(&plan, row);
        for file in &mut files {
            file.score_row(&plan, row, missing, &mut scoreboard)?;
        }
        rows.push(scoreboard.into_results(rows.first()));
    }
    for mut file in files {
        if file.reader.next_game(&plan)?.is_some() {
            return Err(file.reader.error("this game comes after the shard's last"));
        }
    }
    let last_begun = rows.iter().rposition(|row| row.report.games > 0);
    rows.truncate(last_begun.unwrap_or(0) + 1);
    Ok((plan, rows))
}

/// Checks that the records are of one match, and returns the first one's plan.
fn open_all(paths: &[PathBuf], observer: Option<&dyn ReadObserver>) -> Result<(MatchPlan, Vec<ShardFile>)> {
    let (first_plan, first_file) = ShardFile::open(&paths[0], observer)?;
    let first_shard = first_file.shard;
    let mut files = vec![first_file];
    for path in &paths[1..] {
        let (plan, file) = ShardFile::open(path, observer)?;
        let both = format!("`{}` and `{}`", paths[0].display(), path.display());
        if let Some(key) = first_plan.header.first_difference(&plan.header) {
            return Err(Error::load(format!("{both} are not of the same match: they differ in `{key}`")));
        }
        if file.shard.count != first_shard.count {
            let message =
                format!("{both} are not of the same split: they are {first_shard} and {}", file.shard);
            return Err(Error::load(message));
        }
        files.push(file);
    }
    Ok((first_plan, files))
}

impl ShardFile {
    fn open(path: &Path, observer: Option<&dyn ReadObserver>) -> Result<(MatchPlan, Self)> {
        let (plan, mut reader) = Reader::open(path, observer)?;
        reader.close_for_now();
        let shard = plan.header.shard;
        Ok((plan, Self { shard, reader }))
    }

    /// Adds this shard's games of a row to the scoreboard. They must come next in the file, in order.
    fn score_row(
        &mut self,
        plan: &MatchPlan,
        row: usize,
        missing: MissingGames,
        scoreboard: &mut Scoreboard,
    ) -> Result<()> {
        for expected in self.shard.games(row, plan.schedule.games) {
            if scoreboard.is_final() {
                break;
            }
            let number = plan.game_number(row, expected);
            match self.reader.next_game(plan)? {
                Some(game) if game.row == row && game.result.number == expected => {
                    scoreboard.add(&game.result)
                }
                Some(_) => return Err(self.reader.error(&format!("game {number} should be here"))),
                None if missing == MissingGames::Skip => break,
                None => return Err(self.cut_short(number)),
            }
        }
        self.reader.close_for_now();
        Ok(())
    }

    fn cut_short(&self, game_number: u64) -> Error {
        let path = self.reader.path.display();
        let help = if self.shard == Shard::WHOLE {
            PARTIAL_HELP.to_owned()
        } else {
            format!("play `--shard {}` again; or {PARTIAL_HELP}", self.shard)
        };
        Diagnostic::error(format!("`{path}` is cut short: it ends before game {game_number}"))
            .with_help(help)
            .into_error(ErrorKind::Load)
    }
}

/// The files must be sorted by shard.
fn check_none_twice(files: &[ShardFile]) -> Result<()> {
    for pair in files.windows(2) {
        let shard = pair[0].shard;
        if shard == pair[1].shard {
            let one = pair[0].reader.path.display();
            let other = pair[1].reader.path.display();
            return Err(Error::load(format!("shard {shard} is given twice, in `{one}` and `{other}`")));
        }
    }
    Ok(())
}

/// The files must be sorted by shard, and no shard may come twice.
fn check_none_missing(files: &[ShardFile], count: u64) -> Result<()> {
    const MAX_NAMED: usize = 10;
    let missing = count - files.len() as u64;
    if missing == 0 {
        return Ok(());
    }
    let is_missing = |index: &u64| files.binary_search_by_key(index, |file| file.shard.index).is_err();
    let named = (0..count).filter(is_missing).take(MAX_NAMED).map(|index| Shard { index, count }.to_string());
    let verb = if missing == 1 { "is" } else { "are" };
    let link = if missing > MAX_NAMED as u64 { ", among them" } else { ":" };
    let message = format!("{} {verb} missing{link} {}", counted(missing, "shard"), listing(named, "and"));
    Err(Diagnostic::error(message).with_help(PARTIAL_HELP).into_error(ErrorKind::Load))
}
