//! `gatta explain`.

mod map;
mod text;

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use self::map::HeatMap;
use super::arguments::{Shared, Start};
use super::output::{Outcome, note, print, print_json};
use super::profile::{Profile, Profiling};
use super::seating::seat_policy;
use super::trace::Trace;
use crate::Firing;
use crate::compile::Ties;
use crate::eval::Verb;
use crate::inspect::{DecidedBy, Explanation, Reason};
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
        let explanation = player.explain_to(&position, sink).inspect_err(|_| seed.report_if(true));
        tracer.flush()?;
        let profile = Profile::new(game.program(), std::slice::from_ref(&policy));
        let explanation = explanation.inspect_err(|_| profile.iter().for_each(Profile::show))?;
        seed.report_if(explanation.was_random || position.machine.random.was_used());
        explanation.printed.iter().for_each(|line| note(line));
        let moves = position.legal_moves();
        let mover = game.players()[position.turn()];
        if shared.json {
            return print_json(&Profile::add_to(
                profile.as_ref(),
                as_json(&explanation, &position.referee.program.literals(&moves), mover, &drawn),
            ));
        }
        let subject = format!("{}, as {mover},", self.policy);
        print(&text::verdict(&explanation, &moves, &subject))?;
        let mut is_mapped = false;
        if let Some(drawing) = position.drawing()? {
            let map = HeatMap::new(&drawing, &position.clicks()?, &explanation);
            writeln!(anstream::stdout(), "{}", map.render())?;
            is_mapped = map.is_complete();
        }
        print(&text::scores(&explanation, &moves, self.all, is_mapped))?;
        // The rate goes to standard error, so that the seed decides all of the output.
        if let DecidedBy::Search(found) = &explanation.decided_by {
            note(&text::speed(found));
        }
        profile.iter().for_each(Profile::show);
        Ok(())
    }
}

fn as_json(explanation: &Explanation, moves: &[String], mover: &str, drawn: &[String]) -> Value {
    let appraisals = explanation.ranking().into_iter().map(|place| {
        let appraisal = &explanation.moves[place];
        json!({
            "move": moves[place],
            "score": if appraisal.is_unsearched { Value::Null } else { number(appraisal.score) },
            "value": appraisal.value,
            "avoided": appraisal.is_avoided,
            "reasons": appraisal.reasons.iter().map(reason_json).collect::<Vec<_>>(),
            "reasons_omitted": appraisal.reasons_omitted,
        })
    });
    let (decided_by, rule) = match &explanation.decided_by {
        DecidedBy::Rule(firing) => ("rule", firing_json(firing)),
        DecidedBy::Search(_) => ("search", Value::Null),
        DecidedBy::BestScore => ("score", Value::Null),
        DecidedBy::Tie(_, Ties::First) => ("first_of_tie", Value::Null),
        DecidedBy::Tie(_, Ties::Random) => ("random_of_tie", Value::Null),
    };
    let search = match &explanation.decided_by {
        DecidedBy::Search(found) => json!({
            "method": found.method.name(),
            "nodes": found.work,
            "depth": found.depth,
            "line": found.line,
            "total_nodes": found.total_work,
            "seconds": found.elapsed.as_secs_f64(),
            "nodes_per_second": found.rate(),
        }),
        _ => Value::Null,
    };
    json!({
        "player": mover,
        "chance": drawn,
        "chosen": explanation.chosen.map(|place| &moves[place]),
        "decided_by": decided_by,
        "deciding_rule": rule,
        "search": search,
        "moves": appraisals.collect::<Vec<_>>(),
    })
}

fn reason_json(reason: &Reason) -> Value {
    let mut entry = firing_json(&reason.firing);
    entry["action"] = action(reason).into();
    entry["amount"] = number(reason.amount);
    entry
}

fn firing_json(firing: &Firing) -> Value {
    let bindings = firing.bindings.iter().map(|(name, value)| (name.clone(), value.to_string().into()));
    json!({
        "rule": firing.rule,
        "doc": firing.doc,
        "file": firing.location.file(),
        "line": firing.location.line(),
        "bindings": bindings.collect::<Map<_, _>>(),
    })
}

fn action(reason: &Reason) -> &'static str {
    match reason.verb {
        Verb::Choose => "choose",
        Verb::Avoid => "avoid",
        _ => "score",
    }
}

/// A whole score is an integer, as far as a float can hold one exactly.
fn number(score: f64) -> Value {
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    if score.fract() == 0.0 && score.abs() <= LARGEST_EXACT { (score as i64).into() } else { score.into() }
}
