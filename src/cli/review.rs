//! `gatta review`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::arguments::Shared;
use super::output::{Outcome, for_shell, print, print_json};
use super::recorded::stepper_of;
use crate::Policy;
use crate::inspect::{JudgedMove, Review, Worth};
use crate::load::replay::Replay;
use crate::source::{Diagnostic, Error, ErrorKind, Result, plural};

#[derive(Args)]
pub(super) struct ReviewCommand {
    /// A match's record, or a `.psq` file
    record: PathBuf,
    /// The policy that judges the moves [default: the one that played them]
    policy: Option<String>,
    /// Which game of the record, counted from 1 [default: its first]
    #[arg(long = "game", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    number: Option<u64>,
    /// Judge only this player's moves
    #[arg(long = "as", value_name = "PLAYER")]
    player: Option<String>,
    /// How many moves to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// The game's rules, if they are not where the record says
    #[arg(long, value_name = "GAME")]
    rules: Option<String>,
}

#[derive(Serialize)]
struct Report {
    judges: Vec<Judge>,
    moves_judged: usize,
    mistakes: Vec<Mistake>,
    mistakes_omitted: usize,
}

#[derive(Serialize)]
struct Judge {
    player: String,
    policy: String,
}

#[derive(Serialize)]
struct Mistake {
    number: usize,
    player: String,
    #[serde(flatten)]
    played: ValuedMove,
    fall: Option<f64>,
    next_turn: Option<Valued>,
    better: Option<ValuedMove>,
    next_best: Option<ValuedMove>,
    objection: Option<String>,
    summary: String,
    explain: String,
    debug: String,
}

#[derive(Serialize)]
struct ValuedMove {
    #[serde(rename = "move")]
    text: String,
    #[serde(flatten)]
    valued: Valued,
}

#[derive(Serialize)]
struct Valued {
    score: Option<f64>,
    value: Option<String>,
}

impl ReviewCommand {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let loader = shared.replay_loader(self.rules.as_deref(), &[]);
        let replay = loader.open(&self.record, self.number).map_err(advise_on_moved_game)?;
        let seats = self.judges(&replay, shared)?;
        let review = Review::new(stepper_of(&replay, &seats, None)?)?;
        let players = replay.game.players();
        let mut report = Report {
            judges: Vec::new(),
            moves_judged: review.judged,
            mistakes: Vec::new(),
            mistakes_omitted: review.mistakes.len().saturating_sub(self.top),
        };
        for (player, policy) in players.iter().zip(&seats) {
            if let Some(policy) = policy {
                report.judges.push(Judge { player: (*player).to_owned(), policy: policy.name().to_owned() });
            }
        }
        for judged in review.mistakes.iter().take(self.top) {
            let judge = seats[judged.seat].as_ref().map_or("", Policy::name);
            report.mistakes.push(self.mistake(judged, judge, &replay, shared));
        }
        if shared.json { print_json(&report) } else { print(&report.text()) }
    }

    /// The judge of each seat. A player that has no rules of its own is judged by the first that has.
    fn judges(&self, replay: &Replay, shared: &Shared) -> Result<Vec<Option<Policy>>> {
        let given = self.policy.as_ref().map(|written| shared.policy(written, &replay.game)).transpose()?;
        let has_rules = |policy: &&Policy| policy.rules.is_some();
        let Some(default) = given.as_ref().or(replay.seats.iter().find(has_rules)).filter(has_rules) else {
            return Err(Diagnostic::error("a review needs a policy that has rules, to judge the moves")
                .with_help("name one after the record, such as `alphabeta`, `mcts` or a file of your own")
                .into_error(ErrorKind::Usage));
        };
        let only = self.player.as_ref().map(|player| replay.game.0.seat_of(player)).transpose()?;
        let mut judges = Vec::new();
        for (seat, own) in replay.seats.iter().enumerate() {
            let judge = if given.is_none() && has_rules(&own) { own } else { default };
            judges.push(if only.is_none_or(|only| only == seat) { Some(judge.clone()) } else { None });
        }
        Ok(judges)
    }

    fn mistake(&self, judged: &JudgedMove, judge: &str, replay: &Replay, shared: &Shared) -> Mistake {
        let program = replay.game.program();
        let played = ValuedMove { text: program.literal(&judged.played), valued: Valued::new(&judged.value) };
        let alternative = judged.alternative.as_ref();
        let alternative = alternative
            .map(|(fact, worth)| ValuedMove { text: program.literal(fact), valued: Valued::new(worth) });
        let (better, next_best) = if judged.is_agreed { (None, alternative) } else { (alternative, None) };

        let place = self.place(judged.number, shared);
        let game = for_shell(&replay.game_source);
        let judge = for_shell(judge);
        // `debug` takes the players in the order that the match had them.
        let players = vec![judge.as_str(); replay.replay_setup.seating[judged.seat] + 1].join(" ");
        let recorded = &replay.seats[judged.seat];
        let is_as_recorded = self.rules.is_none() && self.policy.is_none() && recorded.rules.is_some();
        let seating = if is_as_recorded { String::new() } else { format!("{game} {players} ") };
        let asked = next_best.as_ref().unwrap_or(&played);
        Mistake {
            number: judged.number,
            player: replay.game.players()[judged.seat].to_owned(),
            fall: judged.fall().map(|(before, after)| before.number - after.number),
            next_turn: judged.next.as_ref().map(|_| Valued::new(&judged.next)),
            objection: judged.objection.clone(),
            summary: summary(judged),
            explain: format!("gatta explain {game} {judge} {place} --move {}", for_shell(&asked.text)),
            debug: format!("gatta debug {seating}{place}"),
            played,
            better,
            next_best,
        }
    }

    /// The flags that reopen the game before a move.
    fn place(&self, move_number: usize, shared: &Shared) -> String {
        let mut flags = format!("--replay {}", for_shell(&self.record.to_string_lossy()));
        if let Some(number) = self.number {
            flags += &format!(" --game {number}");
        }
        for (name, value) in &shared.set {
            flags += &format!(" --set {}", for_shell(&format!("{name}={value}")));
        }
        // A `.psq` file has no seed of its own.
        let seed = shared.seed_or(0);
        if seed != 0 {
            flags += &format!(" --seed {seed}");
        }
        format!("{flags} --before {move_number}")
    }
}

/// The loader's own advice is for the commands that have `--replay`.
fn advise_on_moved_game(error: Error) -> Error {
    let mut notes = error.diagnostics().iter().flat_map(Diagnostic::notes);
    if notes.any(|note| note.contains("`--replay`")) {
        error.with_note("for `review`, give it as `--rules GAME`")
    } else {
        error
    }
}

/// What is wrong with a move.
fn summary(judged: &JudgedMove) -> String {
    let mut clauses = Vec::new();
    clauses.extend(judged.objection.clone());
    if let Some((before, after)) = judged.fall() {
        let mut clause = format!("the value falls from {} to {}", quoted(before), quoted(after));
        if let Some(own) = judged.value.as_ref().filter(|own| own.number > after.number) {
            clause += " by the player's next turn";
            if !judged.is_agreed {
                clause += &format!("; at the time, the move was valued at {}", quoted(own));
            }
        }
        clauses.push(clause);
    }
    clauses.join(", and ")
}

/// A value that is more than a number is put in quotes, so that it can stand in a sentence.
fn quoted(worth: &Worth) -> String {
    if worth.words.contains(' ') { format!("\"{}\"", worth.words) } else { worth.words.clone() }
}

impl Valued {
    fn new(worth: &Option<Worth>) -> Self {
        Self {
            score: worth.as_ref().map(|worth| worth.number),
            value: worth.as_ref().map(|worth| worth.words.clone()),
        }
    }
}

impl ValuedMove {
    fn in_words(&self) -> String {
        match &self.valued.value {
            Some(value) => format!("{} ({value})", self.text),
            None => self.text.clone(),
        }
    }
}

impl Report {
    fn text(&self) -> String {
        let judges: Vec<String> =
            self.judges.iter().map(|judge| format!("{} by {}", judge.player, judge.policy)).collect();
        let mut text = format!("judged {}: {}", plural(self.moves_judged, "move"), judges.join(", "));
        if self.mistakes.is_empty() && self.mistakes_omitted == 0 {
            text +=
                "\nthe value fell at none of them; a stronger policy, named after the record, may find more";
        }
        for mistake in &self.mistakes {
            let Mistake { number, player, played, summary, explain, debug, .. } = mistake;
            text += &format!("\n\nmove {number}, {player} plays {}: {summary}", played.text);
            text += &match (&mistake.better, &mistake.next_best) {
                (Some(better), _) => format!("\n  better: {}", better.in_words()),
                (None, Some(next)) => {
                    format!("\n  the policy would play it too; its next choice is {}", next.in_words())
                }
                (None, None) => "\n  the policy has no other move to offer".to_owned(),
            };
            text += &format!("\n  {explain}\n  {debug}");
        }
        if self.mistakes_omitted > 0 {
            text += &format!("\n\nand {} more; `--top N` lists N", self.mistakes_omitted);
        }
        text
    }
}
