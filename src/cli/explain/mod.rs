//! `gatta explain`.

mod json;
mod line_json;
mod map;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use self::json::ExplanationJson;
use self::map::HeatMap;
use super::arguments::{Seed, Shared, Start};
use super::output::{Outcome, note, print, print_json};
use super::profile::{Profile, Profiling};
use super::recorded::stepper_of;
use super::seating::seat_policy;
use super::trace::Trace;
use crate::compile::SeenBy;
use crate::game::{Position, Viewer};
use crate::inspect::{DEFAULT_TERMS, DecidedBy, Detail, Explanation};
use crate::policy::{Player, Tracer};
use crate::source::{Diagnostic, ErrorKind};

#[derive(Args)]
pub(super) struct Explain {
    /// A bundled game, or a `.rules` file
    game: String,
    /// `random`, a bundled name or a file, with any parameters after it, as in `mine.rules:depth=4`
    policy: String,
    /// Say why this move is not played: for a search, the line that refutes it; may be repeated
    #[arg(long = "move", value_name = "MOVE", allow_hyphen_values = true)]
    asked: Vec<String>,
    /// How many terms of a search's evaluation to show for a line [default: 12]
    #[arg(long, value_name = "N")]
    terms: Option<usize>,
    /// Show every move, reason and term, however many there are
    #[arg(long)]
    all: bool,
    /// Take the position from a game of this record, or from a `.psq` file
    #[arg(long, value_name = "FILE", requires = "before", conflicts_with_all = ["facts", "board", "turn", "moves", "profile"])]
    replay: Option<PathBuf>,
    /// Which game of that record, counted from 1 [default: its first]
    #[arg(long = "game", value_name = "N", requires = "replay", value_parser = clap::value_parser!(u64).range(1..))]
    number: Option<u64>,
    /// Which move of that game is to be decided, counted from 1 and without chance's
    #[arg(long, value_name = "N", requires = "replay", value_parser = clap::value_parser!(u32).range(1..))]
    before: Option<u32>,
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

/// A player and the position that it is to decide in.
struct Seated {
    player: Player,
    position: Position,
    tracer: Tracer,
    seed: Seed,
    /// The moves that were drawn for chance to reach the position.
    drawn: Vec<String>,
}

impl Explain {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let Seated { player, mut position, tracer, seed, drawn } = match (&self.replay, self.before) {
            (Some(path), Some(number)) => self.seat_in_record(path, number as usize, shared)?,
            _ => self.seat(shared)?,
        };
        let policy = &player.policy;
        let game = &policy.game;
        let mut asked = Vec::new();
        for text in &self.asked {
            asked.push(position.read_move(text)?);
        }
        let sink = tracer.of_policy(policy, Some(position.turn()));
        let result = player.explain_to(&position, sink);
        if result.is_err() {
            seed.report_if(true);
        }
        tracer.flush()?;
        let profile = Profile::new(game.program(), std::slice::from_ref(policy));
        if result.is_err() {
            Profile::show_if_any(profile.as_ref());
        }
        let max_terms = self.terms.unwrap_or(if self.all { usize::MAX } else { DEFAULT_TERMS });
        let decision = result?;
        let explanation = if shared.json {
            decision.with_every_line(&asked, max_terms)?
        } else {
            decision.with_lines(&asked, max_terms)?
        };
        seed.report_if(explanation.was_random || position.machine.random.was_used());
        for line in &explanation.printed {
            note(line);
        }
        if shared.json {
            let json =
                ExplanationJson::new(&explanation, game.program(), game.players()[position.turn()], &drawn);
            return print_json(&Profile::add_to(profile.as_ref(), json));
        }
        self.print(&explanation, &asked, &mut position.view(Viewer::Seat(position.turn())).into_owned())?;
        Profile::show_if_any(profile.as_ref());
        Ok(())
    }

    /// Seats the policy in the position that the flags give.
    fn seat(&self, shared: &Shared) -> Outcome<Seated> {
        let game = self.profiling.game(shared, &self.game)?;
        let seed = shared.seed();
        let policy = shared.policy(&self.policy, &game)?;
        let tracer = self.trace.of_game(&game, [&policy])?;
        let (player, mut position) =
            seat_policy(&policy, &self.start, self.memory.as_deref(), seed, &tracer)?;
        let given = position.moves().len();
        position.play_chance()?;
        let mut drawn: Vec<String> = position.referee.program.literals(&position.moves()[given..]);
        if !drawn.is_empty() && position.referee.hides_anything() {
            note("chance was due, and the seed drew its moves, which no player sees");
            drawn.clear();
        } else if !drawn.is_empty() {
            note(&format!("chance was due, and the seed drew {}", drawn.join(" ")));
        }
        if position.is_over() {
            return Err(Diagnostic::error("the game is over, so there is no decision to explain")
                .with_help("give an earlier position, such as by leaving the last moves out of `--moves`")
                .into_error(ErrorKind::Run)
                .into());
        }
        Ok(Seated { player, position, tracer, seed, drawn })
    }

    /// Seats the policy in a recorded game, before the move with this number.
    fn seat_in_record(&self, path: &Path, number: usize, shared: &Shared) -> Outcome<Seated> {
        let replay = shared.replay_loader(Some(&self.game), &[]).open(path, self.number)?;
        let policy = shared.policy(&self.policy, &replay.game)?;
        let tracer = self.trace.of_game(&replay.game, [&policy])?;
        let seats = vec![Some(policy); replay.seats.len()];
        let mut stepper = stepper_of(&replay, &seats, self.memory.as_deref())?;
        stepper.go_before_move(number)?;
        let seated = stepper.decider().or(stepper.players[stepper.position.turn()].take());
        let player = seated.expect("every seat has the policy");
        let seed = Seed { value: replay.seed, was_drawn: false };
        Ok(Seated { player, position: stepper.position, tracer, seed, drawn: Vec::new() })
    }

    fn print(&self, explanation: &Explanation, asked: &[usize], position: &mut Position) -> Outcome {
        print(&format!("{}\n", explanation.verdict()))?;
        let mut detail = if self.all { Detail::All } else { Detail::EveryScore };
        if let Some(drawing) = position.drawing()? {
            let map = HeatMap::new(&drawing, &position.clicks()?, explanation);
            writeln!(anstream::stdout(), "{}", map.render())?;
            if map.is_complete() && !self.all {
                detail = Detail::BestMoves;
            }
        }
        let mut sections = Vec::new();
        let program = &position.referee.program;
        let private = program.export_all(&position.machine, |kind| kind.seen_by != SeenBy::Everybody);
        if !private.is_empty() {
            sections.push(format!("only it sees {}", program.literals(&private).join(" ")));
        }
        // The lines of a search take the room of the table.
        if self.all || asked.is_empty() || !matches!(explanation.decided_by, DecidedBy::Search(_)) {
            sections.push(explanation.score_table(detail));
        }
        sections.extend(explanation.guess_table(self.all));
        if asked.is_empty()
            && let Some(account) = explanation.account_of_chosen()
        {
            sections.push(account);
            sections.push("`--move MOVE` does the same for another move, and compares the two".to_owned());
        }
        sections.extend(asked.iter().map(|&index| explanation.comparison(index).to_string()));
        print(&sections.join("\n\n"))?;
        // The search's speed goes to standard error, so that the seed decides all of standard output.
        if let DecidedBy::Search(search) = &explanation.decided_by {
            note(&search.to_string());
        }
        Ok(())
    }
}
