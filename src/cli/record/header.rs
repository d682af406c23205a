//! All that identifies a match. With its games' results, that is enough to report on it without its rules.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::fields::{Parsed, field, list, optional, place, text, wrong};
use super::{FORMAT, Shard, VERSION};
use crate::arena::{Schedule, Seating};
use crate::compile::Compiled;
use crate::game::Setup;
use crate::load::split_player;
use crate::source::{Error, Result, Source, Span};
use crate::{Match, Policy};

pub(in crate::cli) struct Header {
    /// The version of gatta that played it.
    release: String,
    pub game: Rules,
    pub players: Vec<Entrant>,
    pub seed: u64,
    /// For each pairing of each row.
    pub games: u64,
    seating: Seating,
    draw_after: Option<u64>,
    /// Milliseconds for a move.
    pub time: Option<u64>,
    pub setup: Setup,
    pub openings: Arc<[Arc<Source>]>,
    pub sweep: Vec<Axis>,
    pub shard: Shard,
    /// That of each row.
    pub schedule: Schedule,
}

pub(in crate::cli) struct Rules {
    pub name: String,
    /// The bundled name or the path that it was loaded by.
    pub source: String,
    pub digest: String,
    pub parameters: Vec<(String, String)>,
    pub seats: Vec<String>,
    pub measures: Vec<String>,
}

pub(in crate::cli) struct Entrant {
    pub name: String,
    pub digest: Option<String>,
    pub learns: bool,
}

/// One parameter of one player, and the values that a sweep tries.
pub(in crate::cli) struct Axis {
    pub player: usize,
    pub name: String,
    /// As they were written.
    pub values: Vec<String>,
    /// As the policy took them.
    pub in_force: Vec<String>,
}

impl Axis {
    pub const MOST_COMBINATIONS: usize = 10_000;

    /// A player as it is written with this value. The last setting of a name is the one that stands.
    pub fn applied(&self, player: &str, value: &str) -> String {
        format!("{player}{}{}={value}", if split_player(player).1.is_empty() { ':' } else { ',' }, self.name)
    }
}

impl Header {
    pub fn new(contest: &Match, source: &str, sweep: Vec<Axis>, shard: Shard) -> Result<Self> {
        let game = &contest.game;
        let entrant = |policy: &Policy| Entrant {
            name: policy.name.clone(),
            digest: policy_digest(policy),
            learns: policy.learns(),
        };
        let header = Self {
            release: env!("CARGO_PKG_VERSION").to_owned(),
            game: Rules {
                name: game.name().to_owned(),
                source: source.to_owned(),
                digest: digest([game.program()]),
                parameters: game
                    .parameters()
                    .iter()
                    .map(|it| (it.name.clone(), it.value.to_string()))
                    .collect(),
                seats: game.players().into_iter().map(str::to_owned).collect(),
                measures: game.0.measure_names(),
            },
            players: contest.policies.iter().map(entrant).collect(),
            seed: contest.seed,
            games: contest.games,
            seating: contest.seating(),
            draw_after: contest.draw_after.map(|moves| moves as u64),
            time: contest.time.map(|time| time.as_millis() as u64),
            setup: contest.setup.clone(),
            openings: Arc::clone(&contest.openings),
            sweep,
            shard,
            schedule: contest.schedule()?,
        };
        if header.all_games() > Schedule::MOST_GAMES {
            return Err(Error::usage(format!(
                "a match can have at most {} games in all",
                Schedule::MOST_GAMES
            )));
        }
        Ok(header)
    }

    /// One player has nobody to score against.
    pub fn has_scores(&self) -> bool {
        self.game.seats.len() > 1
    }

    /// Elo's model is of two players.
    pub fn has_elo(&self) -> bool {
        self.game.seats.len() == 2
    }

    /// A sweep's combinations. A plain match is one row.
    pub fn rows(&self) -> usize {
        self.sweep.iter().fold(1, |rows, axis| rows.saturating_mul(axis.values.len()))
    }

    pub fn all_games(&self) -> u64 {
        self.schedule.games.saturating_mul(self.rows() as u64)
    }

    /// What users call a row's game: its place among those of all the rows, from 1.
    pub fn number_of(&self, row: usize, game: u64) -> u64 {
        row as u64 * self.schedule.games + game + 1
    }

    /// Each axis, and the place of its value in a row. The last varies fastest.
    pub fn settings(&self, row: usize) -> impl Iterator<Item = (&Axis, usize)> {
        self.sweep.iter().scan(self.rows(), move |stride, axis| {
            *stride /= axis.values.len();
            Some((axis, row / *stride % axis.values.len()))
        })
    }

    /// The players, as they would be written for a row.
    pub fn players_in(&self, row: usize) -> Vec<String> {
        let mut players: Vec<String> = self.players.iter().map(|player| player.name.clone()).collect();
        for (axis, value) in self.settings(row) {
            players[axis.player] = axis.applied(&players[axis.player], &axis.values[value]);
        }
        players
    }

    /// The first key that shows two headers to be of different matches. The same rules may be kept in different places.
    pub fn differs_in(&self, other: &Self) -> Option<String> {
        let [ours, theirs] = [self, other].map(|header| {
            let mut json = header.to_json();
            json["shard"] = Value::Null;
            json["game"]["source"] = Value::Null;
            json
        });
        if ours["draw_after"] != theirs["draw_after"] {
            return Some("draw_after".to_owned());
        }
        let (key, _) = ours.as_object()?.iter().find(|&(key, value)| theirs[key] != *value)?;
        let inner =
            ours[key].as_object().and_then(|all| all.iter().find(|&(inner, it)| theirs[key][inner] != *it));
        Some(inner.map_or_else(|| key.clone(), |(inner, _)| format!("{key}.{inner}")))
    }

    pub(super) fn to_json(&self) -> Value {
        let game = &self.game;
        let setup = &self.setup;
        let texts = |sources: &[Arc<Source>]| sources.iter().map(|it| it.text.as_str()).collect::<Value>();
        let player = |it: &Entrant| json!({ "name": it.name, "digest": it.digest, "learns": it.learns });
        let axis = |it: &Axis| json!({ "player": it.player + 1, "name": it.name, "values": it.values, "in_force": it.in_force });
        let parameters = game.parameters.iter().map(|(name, value)| (name.clone(), value.as_str().into()));
        let mut json = json!({
            "format": FORMAT,
            "version": self.version(),
            "gatta": self.release,
            "game": {
                "name": game.name,
                "source": game.source,
                "digest": game.digest,
                "parameters": parameters.collect::<Map<_, _>>(),
                "seats": game.seats,
                "measures": game.measures,
            },
            "players": self.players.iter().map(player).collect::<Value>(),
            "seed": self.seed,
            "games": self.games,
            "fixed_seats": self.seating == Seating::Fixed,
            "time_ms": self.time,
            "start": {
                "facts": texts(&setup.facts),
                "board": setup.picture.as_ref().map(|it| &it.text),
                "turn": setup.turn,
                "moves": setup.moves.as_ref().map(|it| &it.text),
            },
            "openings": texts(&self.openings),
            "sweep": self.sweep.iter().map(axis).collect::<Value>(),
            "shard": self.shard.to_string(),
        });
        if self.version() > 1 {
            json["draw_after"] = self.draw_after.into();
        }
        json
    }

    fn version(&self) -> u64 {
        let is_beyond_rotation = self.seating == Seating::EveryOrder && self.game.seats.len() > 2;
        if is_beyond_rotation || self.draw_after.is_some() { VERSION } else { 1 }
    }

    pub(super) fn from_json(json: &Value) -> Parsed<Self> {
        let source = |name: &'static str| move |value: &Value| Some(Source::new(name, value.as_str()?));
        let game = read_rules(&json["game"])?;
        let start = &json["start"];
        let players = list(json, "players", |it| {
            Some(Entrant {
                name: text(&it["name"])?,
                digest: text(&it["digest"]),
                learns: it["learns"].as_bool()?,
            })
        })?;
        if game.seats.is_empty() || players.len() < game.seats.len() {
            return Err(wrong("players"));
        }
        let sweep = list(json, "sweep", |it| read_axis(it).ok().filter(|axis| axis.player < players.len()))?;
        let games = field(json, "games", Value::as_u64)?;
        let seating = if field(json, "fixed_seats", Value::as_bool)? {
            Seating::Fixed
        } else if json["version"] == 1 {
            Seating::Rotating
        } else {
            Seating::EveryOrder
        };
        let openings = list(json, "openings", source("the record's opening"))?;
        let header = Self {
            release: field(json, "gatta", text)?,
            seed: field(json, "seed", Value::as_u64)?,
            time: optional(json, "time_ms", Value::as_u64)?,
            setup: Setup {
                facts: list(start, "facts", source("the record's facts"))?,
                picture: optional(start, "board", source("the record's board"))?,
                turn: optional(start, "turn", text)?,
                moves: optional(start, "moves", source("the record's moves"))?,
            },
            shard: field(json, "shard", |it| it.as_str()?.parse().ok())?,
            schedule: Schedule::new(game.seats.len(), players.len(), games, seating, openings.len())
                .map_err(|_| wrong("players"))?,
            openings: openings.into(),
            game,
            players,
            games,
            seating,
            draw_after: optional(json, "draw_after", Value::as_u64)?,
            sweep,
        };
        let is_possible = header.rows() <= Axis::MOST_COMBINATIONS
            && (1..=Schedule::MOST_GAMES).contains(&header.all_games());
        if is_possible { Ok(header) } else { Err(wrong("games")) }
    }
}

fn read_rules(json: &Value) -> Parsed<Rules> {
    let pairs =
        |it: &Value| it.as_object()?.iter().map(|(name, value)| Some((name.clone(), text(value)?))).collect();
    Ok(Rules {
        name: field(json, "name", text)?,
        source: field(json, "source", text)?,
        digest: field(json, "digest", text)?,
        parameters: field(json, "parameters", pairs)?,
        seats: list(json, "seats", text)?,
        measures: list(json, "measures", text)?,
    })
}

fn read_axis(json: &Value) -> Parsed<Axis> {
    let values = list(json, "values", text)?;
    let in_force = list(json, "in_force", text)?;
    if values.is_empty() || values.len() != in_force.len() {
        return Err(wrong("values"));
    }
    Ok(Axis { player: field(json, "player", place)?, name: field(json, "name", text)?, values, in_force })
}

/// `None` for a player that has no rules.
pub(super) fn policy_digest(policy: &Policy) -> Option<String> {
    let policies = std::iter::successors(Some(policy), |policy| policy.rollout.as_deref());
    let programs = policies.filter_map(|policy| Some(&*policy.rules.as_ref()?.program));
    policy.rules.is_some().then(|| digest(programs))
}

/// FNV-1a of the text of every rule file. It tells an edit, and is no defence against forgery.
pub(super) fn digest<'p>(programs: impl IntoIterator<Item = &'p Compiled>) -> String {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for sources in programs.into_iter().map(|program| &program.code.sources) {
        let files = (0..sources.len()).map(|file| sources.locate(Span { file, ..Span::default() }).source);
        for file in files {
            hash = file
                .text
                .bytes()
                .fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        }
    }
    format!("{hash:016x}")
}
