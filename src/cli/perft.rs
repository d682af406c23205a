//! `gatta perft`.

use clap::Args;
use serde_json::json;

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

impl Perft {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = self.profiling.game(shared, &self.game)?;
        let seed = shared.seed();
        let position = self.start.position(&game, seed, None)?;
        seed.report_if(game.0.draws || position.machine.random.was_used());
        let sequences = position.perft(self.depth);
        let profile = Profile::new(game.program(), &[]);
        let sequences = sequences.inspect_err(|_| profile.iter().for_each(Profile::show))?;
        if shared.json {
            return print_json(&Profile::add_to(profile.as_ref(), json!({ "sequences": sequences })));
        }
        let rows =
            sequences.iter().enumerate().map(|(depth, &count)| vec![depth.to_string(), grouped(count)]);
        print(&table(std::iter::once(vec!["depth".to_owned(), "sequences".to_owned()]).chain(rows), 0))?;
        profile.iter().for_each(Profile::show);
        Ok(())
    }
}
