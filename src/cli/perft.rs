//! `gatta perft`.

use clap::Args;
use serde::Serialize;

use super::arguments::{Shared, Start};
use super::output::{Outcome, grouped, print, print_json, table};
use super::profile::{Profile, Profiling};

#[derive(Args)]
pub(super) struct Perft {
    /// A bundled game, or a `.rules` file
    game: String,
    /// How many moves deep to count
    #[arg(long, value_name = "N")]
    depth: usize,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    profiling: Profiling,
}

#[derive(Serialize)]
struct PerftJson<'a> {
    sequences: &'a [u64],
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}

impl Perft {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = self.profiling.game(shared, &self.game)?;
        let seed = shared.seed();
        let position = self.start.position(&game, seed, None)?;
        seed.report_if(game.0.calls_random || position.machine.random.was_used());
        let sequences = position.perft(self.depth);
        let profile = Profile::new(game.program(), &[]);
        let sequences = sequences.inspect_err(|_| Profile::show_if_any(profile.as_ref()))?;
        if shared.json {
            let json = PerftJson { sequences: &sequences, profile: profile.as_ref() };
            return print_json(&json);
        }
        let mut rows = vec![vec!["depth".to_owned(), "sequences".to_owned()]];
        for (depth, &count) in sequences.iter().enumerate() {
            rows.push(vec![depth.to_string(), grouped(count)]);
        }
        print(&table(rows, 0))?;
        Profile::show_if_any(profile.as_ref());
        Ok(())
    }
}
