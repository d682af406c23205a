//! `gatta audit`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::arguments::{Shared, Start};
use super::output::{Outcome, counted, grouped, print, print_json, table};
use super::seating::seat_policy;
use crate::inspect::{self, Auditor};
use crate::policy::Tracer;
use crate::source::{Error, listing};

#[derive(Args)]
pub(super) struct Audit {
    /// A bundled game, or a `.rules` file
    game: String,
    /// `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4`
    policy: String,
    /// The player that the policy plays [default: the only one, in a game for one]
    #[arg(long = "as", value_name = "PLAYER")]
    player: Option<String>,
    /// How many losing lines to show [default: 10, or 1000 with --json]
    #[arg(long, value_name = "N")]
    lines: Option<usize>,
    /// What the policy has learnt; the file is only read
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    /// Give up after this many million steps of work
    #[arg(long, value_name = "MILLIONS", default_value_t = 250)]
    max_work: u64,
    #[command(flatten)]
    start: Start,
}

impl Audit {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = shared.game(&self.game)?;
        let seed = shared.seed();
        let seat = match (&self.player, game.players().as_slice()) {
            (Some(player), _) => game.0.seat_of(player)?,
            (None, [_]) => 0,
            (None, players) => {
                let choices = listing(players.iter().map(|name| format!("--as {name}")), "or");
                return Err(Error::usage(format!("say whom the policy plays: {choices}")).into());
            }
        };
        let policy = shared.policy(&self.policy, &game)?;
        let (player, position) =
            seat_policy(&policy, &self.start, self.memory.as_deref(), seed, &Tracer::default())?;
        seed.report_if(!game.0.calls_random && position.machine.random.was_used());
        let auditor = Auditor {
            player: &player,
            seat,
            max_lines: self.lines.unwrap_or(if shared.json { 1000 } else { 10 }),
            max_work: self.max_work.saturating_mul(1_000_000),
        };
        let audit = auditor.audit(position)?;
        if shared.json {
            return print_json(&AuditJson::new(&audit));
        }
        print(&as_text(&audit, &format!("{} as {}", self.policy, game.players()[seat])))
    }
}

#[derive(Serialize)]
struct AuditJson<'a> {
    wins: u64,
    draws: u64,
    losses: u64,
    losing_lines: Vec<&'a str>,
    losing_lines_omitted: u64,
}

impl<'a> AuditJson<'a> {
    fn new(audit: &'a inspect::Audit) -> Self {
        Self {
            wins: audit.tally.wins,
            draws: audit.tally.draws,
            losses: audit.tally.losses,
            losing_lines: audit.losing_lines.iter().map(|line| line.moves.as_str()).collect(),
            losing_lines_omitted: audit.tally.losses - audit.losing_lines.len() as u64,
        }
    }
}

fn as_text(audit: &inspect::Audit, subject: &str) -> String {
    let counts = [audit.tally.wins, audit.tally.draws, audit.tally.losses];
    let total = counts.iter().sum();
    let shown = audit.losing_lines.len() as u64;
    let rows = [["wins", "draws", "losses"].map(str::to_owned).to_vec(), counts.map(grouped).to_vec()];
    let mut text = format!("{subject}, over {} of play\n\n{}\n\n", counted(total, "line"), table(rows, 0));
    text += &match audit.tally.losses {
        0 => "It never loses.".to_owned(),
        losses if losses == shown => "Its losing lines, shortest first, for `--moves`:".to_owned(),
        _ if shown == 0 => "`--lines N` shows its losing lines.".to_owned(),
        losses => format!(
            "The shortest {} of its {} losing lines, for `--moves` (`--lines N` shows more):",
            grouped(shown),
            grouped(losses)
        ),
    };
    for line in &audit.losing_lines {
        let ending = if line.ends_in_resignation { "  and it resigns" } else { "" };
        text += &format!("\n  {}{ending}", quoted(&line.moves));
    }
    text
}

/// Quotes the moves for a shell.
fn quoted(moves: &str) -> String {
    if moves.contains('"') { format!("'{}'", moves.replace('\'', r"'\''")) } else { format!("\"{moves}\"") }
}
