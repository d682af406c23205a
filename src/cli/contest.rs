//! `gatta match`.

use clap::Args;
use serde_json::json;

use super::arguments::{Shared, Start};
use super::output::{Outcome, grouped, note, print, print_json, table};
use crate::error::Result;
use crate::{Match, Report};

#[derive(Args)]
pub(super) struct Contest {
    /// A bundled game, or a `.rules` file
    game: String,
    /// A policy for each seat: `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4,width=8`
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1 << 53))]
    games: u64,
    /// Keep each player in the seat that it is given in; otherwise seats rotate
    #[arg(long)]
    fixed_seats: bool,
    #[command(flatten)]
    start: Start,
}

impl Contest {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let (game, seed) = (shared.game(&self.game)?, shared.seed());
        let policies =
            self.players.iter().map(|written| shared.policy(written, &game)).collect::<Result<Vec<_>>>()?;
        let mut contest =
            Match::new(&game, policies).games(self.games).seed(seed.value).fixed_seats(self.fixed_seats);
        contest.setup = self.start.setup()?;
        if let Some(threads) = shared.threads {
            contest = contest.threads(threads.into());
        }
        let mut table = contest.table()?;
        seed.report_if(true);
        table.take_output().iter().for_each(|line| note(line));
        let report =
            contest.play_at(&mut table, |result| result.printed.iter().for_each(|line| note(line)))?;
        if shared.json {
            print_json(&as_json(&report, seed.value))
        } else {
            print(&as_text(&report, game.name()))
        }
    }
}

fn as_json(report: &Report, seed: u64) -> serde_json::Value {
    let players = report.players.iter().map(|tally| json!({ "name": tally.name, "wins": tally.wins, "losses": tally.losses, "draws": tally.draws }));
    let measures = report
        .measures
        .iter()
        .map(|measure| (measure.name.clone(), json!({ "mean": measure.mean, "se": measure.standard_error })));
    json!({
        "games": report.games,
        "seed": seed,
        "mean_length": report.mean_length,
        "players": players.collect::<Vec<_>>(),
        "measures": measures.collect::<serde_json::Map<_, _>>(),
    })
}

fn as_text(report: &Report, game: &str) -> String {
    let header = ["player", "wins", "draws", "losses"].map(str::to_owned).to_vec();
    let rows = report.players.iter().map(|tally| {
        vec![tally.name.clone(), grouped(tally.wins), grouped(tally.draws), grouped(tally.losses)]
    });
    let games = if report.games == 1 { "game" } else { "games" };
    let mut text = format!(
        "{} {games} of {game}, {:.1} moves long on average\n\n",
        grouped(report.games),
        report.mean_length
    );
    text += &table(std::iter::once(header).chain(rows), 1);
    for measure in &report.measures {
        text += &format!(
            "\n\n{}: mean {:.3}, standard error {:.3}",
            measure.name, measure.mean, measure.standard_error
        );
    }
    text
}
