//! `gatta perft`.

use clap::Args;
use serde::Serialize;

use super::arguments::{Shared, Start};
use super::output::{Outcome, grouped, print, print_json, table};
use super::profile::{Profile, Profiling};
use crate::game::Position;
use crate::search::MoveCount;
use crate::source::Result;

#[derive(Args)]
pub(super) struct Perft {
    /// A bundled game, or a `.rules` file
    game: String,
    /// How many moves deep to count
    #[arg(long, value_name = "N")]
    depth: usize,
    /// Also count the sequences of the full depth that begin with each first move
    #[arg(long)]
    divide: bool,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    profiling: Profiling,
}

#[derive(Serialize)]
struct Counts {
    sequences: Vec<u64>,
    /// `None` without `--divide`.
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveCount>>,
}

#[derive(Serialize)]
struct PerftJson<'a> {
    #[serde(flatten)]
    counts: &'a Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}

impl Perft {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = self.profiling.game(shared, &self.game)?;
        let seed = shared.seed();
        let position = self.start.position(&game, seed, None)?;
        seed.report_if(game.0.calls_random || position.machine.random.was_used());
        let counts = self.count(&position);
        let profile = Profile::new(game.program(), &[]);
        let counts = counts.inspect_err(|_| Profile::show_if_any(profile.as_ref()))?;
        if shared.json {
            let json = PerftJson { counts: &counts, profile: profile.as_ref() };
            return print_json(&json);
        }
        let mut rows = vec![vec!["depth".to_owned(), "sequences".to_owned()]];
        for (depth, &count) in counts.sequences.iter().enumerate() {
            rows.push(vec![depth.to_string(), grouped(count)]);
        }
        let mut paragraphs = vec![table(rows, 0)];
        if let Some(moves) = &counts.moves
            && !moves.is_empty()
        {
            paragraphs.push(moves_table(moves));
        }
        print(&paragraphs.join("\n\n"))?;
        Profile::show_if_any(profile.as_ref());
        Ok(())
    }

    fn count(&self, position: &Position) -> Result<Counts> {
        if !self.divide {
            return Ok(Counts { sequences: position.perft(self.depth)?, moves: None });
        }
        let divided = position.perft_divided(self.depth)?;
        Ok(Counts { sequences: divided.sequences, moves: Some(divided.moves) })
    }
}

fn moves_table(moves: &[MoveCount]) -> String {
    let mut rows = vec![vec!["move".to_owned(), "sequences".to_owned()]];
    for MoveCount { first_move, count } in moves {
        rows.push(vec![first_move.clone(), grouped(*count)]);
    }
    table(rows, 1)
}
