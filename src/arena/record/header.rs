//! The first line of a record.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::digest::{game_digest, policy_digest};
use super::json::pairs_as_object;
use super::shard::Shard;
use super::sweep::Axis;
use crate::arena::{EloBounds, Match, Seating};
use crate::game::{Game, Setup};
use crate::policy::Policy;
use crate::source::Source;

/// The value of a header's first key.
pub(super) const FORMAT: &str = "gatta record";
/// A match is written as the lowest version that can describe it.
pub(super) const MAX_VERSION: u64 = 4;

/// All that identifies a match. With the games' results, it is enough to report on the match without its rules.
///
/// A sweep plays the match once for each combination of its parameters' values, and each combination is a *row*.
/// A plain match has one row.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    format: String,
    version: u64,
    /// The version of gatta that played the match.
    #[serde(rename = "gatta")]
    release: String,
    pub game: GameInfo,
    pub players: Vec<PlayerInfo>,
    pub seed: u64,
    /// How many games each pairing plays in each row.
    pub games: u64,
    fixed_seats: bool,
    /// The time for each move.
    pub time_ms: Option<u64>,
    pub start: StartInfo,
    /// Each as `--moves` takes it.
    pub openings: Vec<String>,
    pub sweep: Vec<Axis>,
    pub shard: Shard,
    /// Version 1 has no such key. Later ones write it always, as `null` if games are not drawn for their length.
    #[serde(skip_serializing_if = "Option::is_none")]
    draw_after: Option<Option<usize>>,
    /// With a sequential test, `games` is only a cap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<EloBounds>,
    /// How many random moves begin each game. Versions 1 and 2 have no such key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub random_openings: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GameInfo {
    pub name: String,
    /// The bundled name or the path that the game was loaded by.
    pub source: String,
    pub digest: String,
    #[serde(with = "pairs_as_object")]
    pub parameters: Vec<(String, String)>,
    pub seats: Vec<String>,
    pub measures: Vec<String>,
    /// Whether it declares a `payoff`. Only version 4 has this key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub payoff: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PlayerInfo {
    pub name: String,
    pub digest: Option<String>,
    pub learns: bool,
}

/// The text of a [`Setup`].
#[derive(Serialize, Deserialize)]
pub(crate) struct StartInfo {
    facts: Vec<String>,
    board: Option<String>,
    turn: Option<String>,
    moves: Option<String>,
}

impl Header {
    /// `source` is the name or the path that the game was loaded by.
    pub(super) fn new(
        match_: &Match,
        source: &str,
        sweep: Vec<Axis>,
        shard: Shard,
        sprt: Option<EloBounds>,
    ) -> Self {
        let game = GameInfo::new(&match_.game, source);
        // With one or two seats, the rotations are all the orders that there are.
        let is_beyond_rotation = match_.seating() == Seating::EveryOrder && game.seats.len() > 2;
        let needs_version_2 = is_beyond_rotation || match_.draw_after.is_some() || sprt.is_some();
        let random_openings = (match_.random_moves > 0).then_some(match_.random_moves);
        let version = if game.payoff {
            4
        } else if random_openings.is_some() {
            3
        } else {
            1 + u64::from(needs_version_2)
        };
        Self {
            format: FORMAT.to_owned(),
            version,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            game,
            players: match_.policies.iter().map(PlayerInfo::new).collect(),
            seed: match_.seed,
            games: match_.games,
            fixed_seats: match_.seating() == Seating::Fixed,
            time_ms: match_.time.map(|time| time.as_millis() as u64),
            start: StartInfo::new(&match_.setup),
            openings: match_.openings.iter().map(|opening| opening.text.clone()).collect(),
            sweep,
            shard,
            draw_after: (version > 1).then_some(match_.draw_after),
            sprt,
            random_openings,
        }
    }

    pub(super) fn seating(&self) -> Seating {
        if self.fixed_seats {
            Seating::Fixed
        } else if self.version == 1 {
            Seating::Rotating
        } else {
            Seating::EveryOrder
        }
    }

    /// A player who plays alone has nobody to score against.
    pub fn has_scores(&self) -> bool {
        self.game.seats.len() > 1
    }

    /// What the rows of a sweep are compared by: `payoff`, or a measure. `None` if they are compared by their scores.
    pub fn compared_measure(&self) -> Option<&str> {
        if self.game.payoff {
            return Some("payoff");
        }
        if self.has_scores() { None } else { self.game.measures.first().map(String::as_str) }
    }

    /// Elo's model is of two players.
    pub fn has_elo(&self) -> bool {
        self.game.seats.len() == 2
    }

    /// Whether the games are independent pairs between two players, as a sequential test needs.
    pub(super) fn suits_sprt(&self) -> bool {
        let has_pairs = self.has_elo() && self.players.len() == 2 && !self.fixed_seats;
        let has_learner = self.players.iter().any(|player| player.learns);
        has_pairs && !has_learner && self.sweep.is_empty() && self.shard == Shard::WHOLE
    }

    pub fn is_timed(&self) -> bool {
        self.time_ms.is_some()
    }

    pub fn row_count(&self) -> usize {
        Axis::combinations(&self.sweep)
    }

    /// Each axis, with the index of its value in a row. The last axis varies fastest.
    pub fn settings(&self, row: usize) -> Vec<(&Axis, usize)> {
        let mut settings = Vec::new();
        let mut stride = self.row_count();
        for axis in &self.sweep {
            stride /= axis.values.len();
            settings.push((axis, row / stride % axis.values.len()));
        }
        settings
    }

    /// The players of a row, as a user would write them.
    pub fn players_in(&self, row: usize) -> Vec<String> {
        let mut players: Vec<String> = self.players.iter().map(|player| player.name.clone()).collect();
        for (axis, index) in self.settings(row) {
            players[axis.player] = axis.apply(&players[axis.player], &axis.values[index]);
        }
        players
    }

    /// The first key that shows two headers to be of different matches, such as `seed` or `game.digest`.
    pub(super) fn first_difference(&self, other: &Self) -> Option<String> {
        // These keys come first, since each also raises `version`, which would otherwise be named as the difference.
        if self.random_openings != other.random_openings {
            return Some("random_openings".to_owned());
        }
        if self.sprt != other.sprt {
            return Some("sprt".to_owned());
        }
        if self.draw_after.flatten() != other.draw_after.flatten() {
            return Some("draw_after".to_owned());
        }
        let ours = self.identity();
        let theirs = other.identity();
        let key = first_differing_key(&ours, &theirs)?;
        match first_differing_key(&ours[key], &theirs[key]) {
            Some(inner) => Some(format!("{key}.{inner}")),
            None => Some(key.to_owned()),
        }
    }

    /// What all the shards of one match agree on. Each may have kept the same rules at a different path.
    fn identity(&self) -> Value {
        let mut json = serde_json::to_value(self).expect("a header has only strings for keys");
        json["shard"] = Value::Null;
        json["game"]["source"] = Value::Null;
        json
    }
}

/// `None` if the values are equal, or are not objects.
fn first_differing_key<'v>(ours: &'v Value, theirs: &Value) -> Option<&'v str> {
    let (key, _) = ours.as_object()?.iter().find(|&(key, value)| theirs[key] != *value)?;
    Some(key)
}

impl GameInfo {
    fn new(game: &Game, source: &str) -> Self {
        let parameters = game.parameters().iter();
        Self {
            name: game.name().to_owned(),
            source: source.to_owned(),
            digest: game_digest(game),
            parameters: parameters.map(|known| (known.name.clone(), known.value.to_string())).collect(),
            seats: game.players().into_iter().map(str::to_owned).collect(),
            measures: game.0.measure_names(),
            payoff: game.program().game().payoff.is_some(),
        }
    }
}

impl PlayerInfo {
    fn new(policy: &Policy) -> Self {
        Self { name: policy.name.clone(), digest: policy_digest(policy), learns: policy.learns() }
    }
}

impl StartInfo {
    fn new(setup: &Setup) -> Self {
        Self {
            facts: setup.facts.iter().map(|facts| facts.text.clone()).collect(),
            board: setup.picture.as_ref().map(|picture| picture.text.clone()),
            turn: setup.turn.clone(),
            moves: setup.moves.as_ref().map(|moves| moves.text.clone()),
        }
    }

    pub fn to_setup(&self) -> Setup {
        Setup {
            facts: self.facts.iter().map(|text| Source::new("the record's facts", text)).collect(),
            picture: self.board.as_ref().map(|text| Source::new("the record's board", text)),
            turn: self.turn.clone(),
            moves: self.moves.as_ref().map(|text| Source::new("the record's moves", text)),
        }
    }

    /// Whether moves alone lead from the game's own start position to this one.
    pub fn has_only_moves(&self) -> bool {
        self.facts.is_empty() && self.board.is_none() && self.turn.is_none()
    }
}
