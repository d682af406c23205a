//! `gatta merge`.

use std::path::PathBuf;

use super::arguments::Shared;
use super::matches::{Scoreboard, show};
use super::output::{Outcome, counted, grouped, note};
use super::record::{Header, Reader, Shard};
use crate::source::{Diagnostic, Error, ErrorKind, Result, listing};

const PARTIAL: &str = "`--partial` reports the games that there are";

#[derive(clap::Args)]
pub(super) struct Merge {
    /// The record of every shard, in any order; or the record of a whole match
    #[arg(required = true, value_name = "FILE")]
    records: Vec<PathBuf>,
    /// Report the games that there are, though a record was cut short or a shard is missing
    #[arg(long)]
    partial: bool,
}

impl Merge {
    /// Games are scored in the order of the whole match, so that even the rounding is the same.
    pub fn execute(self, shared: &Shared) -> Outcome {
        let (header, mut shards) = self.open()?;
        let mut rows = Vec::new();
        for row in 0..header.rows() {
            let mut scoreboard = Scoreboard::new(&header, row);
            shards.sort_by_key(|(shard, _)| shard.games(row, header.schedule.games).start);
            for (shard, reader) in &mut shards {
                for due in shard.games(row, header.schedule.games) {
                    let name = || header.number_of(row, due);
                    match reader.next_game(&header)? {
                        Some((its_row, game)) if (its_row, game.number) == (row, due) => {
                            scoreboard.add(&game)
                        }
                        Some(_) => {
                            return Err(reader.fault(&format!("game {} should be here", name())).into());
                        }
                        None if self.partial => break,
                        None => return Err(cut_short(*shard, reader, name()).into()),
                    }
                }
                reader.rest();
            }
            rows.push(scoreboard.results());
        }
        for (_, mut reader) in shards {
            if reader.next_game(&header)?.is_some() {
                return Err(reader.fault("this game comes after the shard's last").into());
            }
        }
        let done: u64 = rows.iter().map(|row| row.report.games).sum();
        if done < header.all_games() {
            note(&format!(
                "these are {} of the match's {}",
                grouped(done),
                counted(header.all_games(), "game")
            ));
            let last_begun = rows.iter().rposition(|row| row.report.games > 0);
            rows.truncate(last_begun.unwrap_or(0) + 1);
        }
        show(&header, &rows, shared.json, None)
    }

    /// The match, and each of its shards once.
    fn open(&self) -> Result<(Header, Vec<(Shard, Reader)>)> {
        let open = |path| {
            let (header, mut reader) = Reader::open(path)?;
            reader.rest();
            Ok::<_, Error>((header, reader))
        };
        let (mut first, reader) = open(&self.records[0])?;
        let mut shards = vec![(first.shard, reader)];
        for path in &self.records[1..] {
            let (header, reader) = open(path)?;
            let both = || format!("`{}` and `{}`", self.records[0].display(), path.display());
            if let Some(key) = first.differs_in(&header) {
                return Err(Error::load(format!(
                    "{} are not of the same match: they differ in `{key}`",
                    both()
                )));
            }
            if header.shard.count != first.shard.count {
                let one = first.shard;
                let other = header.shard;
                return Err(Error::load(format!(
                    "{} are not of the same split: they are {one} and {other}",
                    both()
                )));
            }
            shards.push((header.shard, reader));
        }
        shards.sort_by_key(|(shard, _)| shard.index);
        check_none_twice(&shards)?;
        if !self.partial {
            check_none_missing(&shards, first.shard.count)?;
        }
        first.shard = Shard::WHOLE;
        Ok((first, shards))
    }
}

/// The shards are in order.
fn check_none_twice(shards: &[(Shard, Reader)]) -> Result<()> {
    if let Some([(shard, one), (_, other)]) = shards.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let one = one.path.display();
        let other = other.path.display();
        return Err(Error::load(format!("shard {shard} is given twice, in `{one}` and `{other}`")));
    }
    Ok(())
}

/// The shards are in order.
fn check_none_missing(shards: &[(Shard, Reader)], count: u64) -> Result<()> {
    const SHOWN: usize = 10;
    let is_missing = |index: &u64| shards.binary_search_by_key(index, |(shard, _)| shard.index).is_err();
    let named = (0..count).filter(is_missing).take(SHOWN).map(|index| Shard { index, count }.to_string());
    match count - shards.len() as u64 {
        0 => Ok(()),
        missing => Err(Diagnostic::error(format!(
            "{} {} missing{} {}",
            counted(missing, "shard"),
            if missing == 1 { "is" } else { "are" },
            if missing > SHOWN as u64 { ", among them" } else { ":" },
            listing(named, "and")
        ))
        .with_help(PARTIAL)
        .into_error(ErrorKind::Load)),
    }
}

fn cut_short(shard: Shard, reader: &Reader, game: u64) -> Error {
    Diagnostic::error(format!("`{}` is cut short: it ends before game {game}", reader.path.display()))
        .with_help(if shard == Shard::WHOLE {
            PARTIAL.to_owned()
        } else {
            format!("play `--shard {shard}` again; or {PARTIAL}")
        })
        .into_error(ErrorKind::Load)
}
