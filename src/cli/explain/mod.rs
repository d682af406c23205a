//! `gatta explain`.

mod json;
mod map;

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use self::json::ExplanationJson;
use self::map::HeatMap;
use super::arguments::{Shared, Start};
use super::output::{Outcome, note, print, print_json};
use super::profile::{Profile, Profiling};
use super::seating::seat_policy;
use super::trace::Trace;
use crate::game::Position;
use crate::inspect::{DecidedBy, Detail, Explanation};
use crate::source::{Diagnostic, ErrorKind};

#[derive(Args)]
pub(super) struct Explain {
    /// A bundled game, or a `.rules` file
    game: String,
    /// `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4`
    policy: String,
    /// Show every move and every reason, however many there are
    #[arg(long)]
    all: bool,
    /// What the policy has learnt; the file is only read
    #[arg(long, value_name = "FILE")]
    memory: Option<PathBuf>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    trace: Trace,
    #[command(flatten)]
    profiling: Profiling,
}

impl Explain {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let game = self.profiling.game(shared, &self.game)?;
        let seed = shared.seed();
        let policy = shared.policy(&self.policy, &game)?;
        let tracer = self.trace.of_game(&game, [&policy])?;
        let (player, mut position) =
            seat_policy(&policy, &self.start, self.memory.as_deref(), seed, &tracer)?;
        let given = position.moves().len();
        position.play_chance()?;
        let drawn: Vec<String> = position.referee.program.literals(&position.moves()[given..]);
        if !drawn.is_empty() {
            note(&format!("chance was due, and the seed drew {}", drawn.join(" ")));
        }
        if position.is_over() {
            return Err(Diagnostic::error("the game is over, so there is no decision to explain")
                .with_help("give an earlier position, such as by leaving the last moves out of `--moves`")
                .into_error(ErrorKind::Run)
                .into());
        }
        let sink = tracer.of_policy(&policy, Some(position.turn()));
        let result = player.explain_to(&position, sink);
        if result.is_err() {
            seed.report_if(true);
        }
        tracer.flush()?;
        let profile = Profile::new(game.program(), std::slice::from_ref(&policy));
        if result.is_err()
            && let Some(profile) = &profile
        {
            profile.show();
        }
        let explanation = result?;
        seed.report_if(explanation.was_random || position.machine.random.was_used());
        for line in &explanation.printed {
            note(line);
        }
        if shared.json {
            let json =
                ExplanationJson::new(&explanation, game.program(), game.players()[position.turn()], &drawn);
            return print_json(&Profile::add_to(profile.as_ref(), json));
        }
        self.print(&explanation, &mut position)?;
        if let Some(profile) = &profile {
            profile.show();
        }
        Ok(())
    }

    fn print(&self, explanation: &Explanation, position: &mut Position) -> Outcome {
        print(&format!("{}\n", explanation.verdict()))?;
        let mut detail = if self.all { Detail::All } else { Detail::EveryScore };
        if let Some(drawing) = position.drawing()? {
            let map = HeatMap::new(&drawing, &position.clicks()?, explanation);
            writeln!(anstream::stdout(), "{}", map.render())?;
            if map.is_complete() && !self.all {
                detail = Detail::BestMoves;
            }
        }
        print(&explanation.score_table(detail))?;
        // The search's speed goes to standard error, so that the seed decides all of standard output.
        if let DecidedBy::Search(search) = &explanation.decided_by {
            note(&search.to_string());
        }
        Ok(())
    }
}
