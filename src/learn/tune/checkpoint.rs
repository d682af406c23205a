//! A tuning between generations, as JSON. docs/formats.md has the format.

use serde::{Deserialize, Serialize};

use super::tuning::{State, Tuning};
use crate::arena::Schedule;
use crate::learn::checkpoint::Format;
use crate::source::{Error, Result};

const FORMAT: Format = Format { name: "gatta tuning", version: 1, command: "tune" };

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// The spec's fingerprint.
    rules: String,
    seed: u64,
    /// The trials' fingerprint.
    conditions: String,
    /// Each number, as in `WEIGHT[2]=0..500`.
    vary: Vec<String>,
    #[serde(flatten)]
    state: State,
}

impl Tuning<'_> {
    pub fn checkpoint(&self) -> Vec<u8> {
        FORMAT.write(self.to_checkpoint())
    }

    /// The seed that a checkpoint was made with.
    pub fn seed_of(bytes: &[u8]) -> Result<u64> {
        Ok(FORMAT.read::<Checkpoint>(bytes)?.seed)
    }

    /// Goes on from a checkpoint. Only the budget and the batch may have changed since.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let saved: Checkpoint = FORMAT.read(bytes)?;
        let own = self.to_checkpoint();
        if saved.rules != own.rules {
            return Err(Error::usage("it was made with other rules or parameters"));
        }
        if saved.seed != own.seed {
            return Err(Error::usage(format!("it was made with the seed {}", saved.seed)));
        }
        if saved.vary != own.vary {
            return Err(Error::usage("it was made with other names or ranges for `--vary`"));
        }
        if saved.conditions != own.conditions {
            return Err(Error::usage(
                "it was made with another opponent, other openings, `--time` or `--draw-after`",
            ));
        }
        let State { strategy, checked, history, .. } = &saved.state;
        let has_possible_games = history.iter().all(|generation| generation.games <= Schedule::MAX_GAMES);
        if !strategy.suits(&self.space.bounds()) || checked.len() != own.vary.len() || !has_possible_games {
            return Err(FORMAT.damaged());
        }
        self.state = saved.state;
        Ok(())
    }

    fn to_checkpoint(&self) -> Checkpoint {
        let mut vary = Vec::new();
        for dimension in &self.space.dimensions {
            vary.push(format!("{}={}..{}", dimension.name(), dimension.bounds.low, dimension.bounds.high));
        }
        Checkpoint {
            rules: self.space.spec.fingerprint(),
            seed: self.trials.seed(),
            conditions: self.trials.fingerprint(),
            vary,
            state: self.state.clone(),
        }
    }
}
