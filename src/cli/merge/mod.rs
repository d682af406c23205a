//! `gatta merge`.

use std::path::PathBuf;

use super::arguments::Shared;
use super::contest::{Scoreboard, show};
use super::output::{Outcome, counted};
use super::record::{Header, Reader, Shard};
use crate::error::{Diagnostic, Error, ErrorKind, Result, listing};

#[derive(clap::Args)]
pub(super) struct Merge {
    /// The record of every shard, in any order; or the record of a whole match
    #[arg(required = true, value_name = "FILE")]
    records: Vec<PathBuf>,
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
                let (one, other) = (first.shard, header.shard);
                return Err(Error::load(format!(
                    "{} are not of the same split: they are {one} and {other}",
                    both()
                )));
            }
            shards.push((header.shard, reader));
        }
        shards.sort_by_key(|(shard, _)| shard.index);
        check_each_once(&shards, first.shard.count)?;
        first.shard = Shard::WHOLE;
        Ok((first, shards))
    }
}

/// The shards are in order.
fn check_each_once(shards: &[(Shard, Reader)], count: u64) -> Result<()> {
    const SHOWN: usize = 10;
    if let Some([(shard, one), (_, other)]) = shards.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let (one, other) = (one.path.display(), other.path.display());
        return Err(Error::load(format!("shard {shard} is given twice, in `{one}` and `{other}`")));
    }
    let is_missing = |index: &u64| shards.binary_search_by_key(index, |(shard, _)| shard.index).is_err();
    let named = (0..count).filter(is_missing).take(SHOWN).map(|index| Shard { index, count }.to_string());
    match count - shards.len() as u64 {
        0 => Ok(()),
        missing => Err(Error::load(format!(
            "{} {} missing{} {}",
            counted(missing, "shard"),
            if missing == 1 { "is" } else { "are" },
            if missing > SHOWN as u64 { ", among them" } else { ":" },
            listing(named, "and")
        ))),
    }
}

fn cut_short(shard: Shard, reader: &Reader, game: u64) -> Error {
    Diagnostic::error(format!("`{}` is cut short: it ends before game {game}", reader.path.display()))
        .maybe_help((shard != Shard::WHOLE).then(|| format!("play `--shard {shard}` again")))
        .into_error(ErrorKind::Load)
}
