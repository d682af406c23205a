//! One game's line in a record.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::json::{LineResult, from_one, wrong_key};
use super::plan::MatchPlan;
use crate::arena::{Details, GameResult};
use crate::game::Outcome;

/// A [`GameResult`] as a file has it. Games, rows, players and openings count from 1.
#[derive(Serialize, Deserialize)]
pub(super) struct GameLine {
    game: u64,
    /// The row and the opening follow from the game's number, so they are written only for other programs.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
    /// The player in each seat.
    seats: Vec<usize>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    opening: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    random_opening: Option<String>,
    outcomes: Vec<SeatOutcome>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    payoffs: Vec<f64>,
    length: usize,
    moves: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    times_ms: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    longest_move_ms: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resigned: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forfeit: Option<ForfeitInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    adjudicated: Option<bool>,
    /// In hexadecimal, since many readers of JSON cannot hold a number of 64 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(default)]
    measures: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct SeatOutcome(#[serde(with = "OutcomeName")] Outcome);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Outcome", rename_all = "lowercase")]
enum OutcomeName {
    Win,
    Draw,
    Loss,
}

#[derive(Serialize, Deserialize)]
struct ForfeitInfo {
    #[serde(with = "from_one")]
    player: usize,
    reason: String,
}

impl GameLine {
    pub fn new(plan: &MatchPlan, row: usize, result: &GameResult) -> Self {
        let header = &plan.header;
        let details = result.details.as_deref().cloned().unwrap_or_default();
        let mut measures = Map::new();
        for (name, &value) in header.game.measures.iter().zip(&result.measures) {
            measures.insert(name.clone(), value.into());
        }
        Self {
            game: plan.game_number(row, result.number),
            row: if header.sweep.is_empty() { None } else { Some(row + 1) },
            seats: result.seats.iter().map(|&(player, _)| player + 1).collect(),
            opening: plan.schedule.fixture(result.number).opening.map(|opening| opening + 1),
            random_opening: details.random_opening,
            outcomes: result.seats.iter().map(|&(_, outcome)| SeatOutcome(outcome)).collect(),
            payoffs: result.payoffs.to_vec(),
            length: result.length,
            moves: details.moves,
            times_ms: header.is_timed().then_some(details.times),
            longest_move_ms: header.is_timed().then_some(details.longest),
            resigned: details.was_resigned.then_some(true),
            forfeit: details.forfeit.map(|(player, reason)| ForfeitInfo { player, reason }),
            adjudicated: details.was_adjudicated.then_some(true),
            fingerprint: result.fingerprint.map(|hash| format!("{hash:016x}")),
            measures,
        }
    }

    /// Checks the line against the plan, and returns the game's row and its result.
    pub fn into_result(self, plan: &MatchPlan) -> LineResult<(usize, GameResult)> {
        let (row, number) = plan.locate(self.game).ok_or_else(|| wrong_key("game"))?;
        let fixture = plan.schedule.fixture(number);
        let expected_seats: Vec<usize> = fixture.seating.iter().map(|player| player + 1).collect();
        if self.seats != expected_seats {
            return Err(wrong_key("seats"));
        }
        let outcomes: Vec<Outcome> = self.outcomes.iter().map(|outcome| outcome.0).collect();
        if !are_possible(&outcomes, fixture.seating.len()) {
            return Err(wrong_key("outcomes"));
        }
        if self.payoffs.len() != if plan.header.game.payoff { outcomes.len() } else { 0 } {
            return Err(wrong_key("payoffs"));
        }
        if self.forfeit.as_ref().is_some_and(|forfeit| !fixture.seating.contains(&forfeit.player)) {
            return Err(wrong_key("forfeit"));
        }

        let mut details = Details {
            moves: self.moves,
            random_opening: self.random_opening,
            was_resigned: self.resigned == Some(true),
            forfeit: self.forfeit.map(|forfeit| (forfeit.player, forfeit.reason)),
            was_adjudicated: self.adjudicated == Some(true),
            ..Details::default()
        };
        if plan.header.is_timed() {
            details.times = self.times_ms.ok_or_else(|| wrong_key("times_ms"))?;
            details.longest = self.longest_move_ms.ok_or_else(|| wrong_key("longest_move_ms"))?;
        }
        let mut measures = Vec::new();
        for name in &plan.header.game.measures {
            measures.push(self.measures.get(name).and_then(Value::as_f64).ok_or_else(|| wrong_key(name))?);
        }
        let fingerprint = match &self.fingerprint {
            Some(digits) => Some(u64::from_str_radix(digits, 16).map_err(|_| wrong_key("fingerprint"))?),
            None => None,
        };
        let result = GameResult {
            number,
            pairing: fixture.pairing,
            seats: fixture.seating.iter().copied().zip(outcomes).collect(),
            length: self.length,
            measures: measures.into(),
            payoffs: self.payoffs.into(),
            fingerprint,
            details: Some(Box::new(details)),
        };
        Ok((row, result))
    }
}

/// Each seat has an outcome, and a draw is everyone's.
fn are_possible(outcomes: &[Outcome], seats: usize) -> bool {
    let draws = outcomes.iter().filter(|&&outcome| outcome == Outcome::Draw).count();
    outcomes.len() == seats && (draws == 0 || draws == seats)
}
