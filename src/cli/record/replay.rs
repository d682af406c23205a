//! One game of a record, ready for `play` or `debug` to go through again.

use std::path::Path;

use super::header::{digest, policy_digest};
use super::{Header, Reader, Shard, psq, recorded_player};
use crate::arena::GameResult;
use crate::cli::arguments::Shared;
use crate::cli::output::{counted, note, warn};
use crate::cli::pbrain;
use crate::game::{ReplaySetup, Script, Setup, seeds};
use crate::policy::Tracer;
use crate::source::{Diagnostic, Error, ErrorKind, Result, plural};
use crate::{Game, Policy, Position};

pub(in crate::cli) struct Replay {
    pub game: Game,
    /// By seat. One that has an `outsider` is only a name.
    pub seats: Vec<Policy>,
    pub setup: Setup,
    pub seed: u64,
    /// Its place in its match, from 0.
    pub number: u64,
    pub replay_setup: ReplaySetup,
}

/// What the user gave in place of the record's own game and players.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Substitutes<'a> {
    pub game: Option<&'a str>,
    /// In the order that the match had them.
    pub players: &'a [String],
}

impl Replay {
    /// `wanted` counts from 1. Without it, this is the file's first game.
    pub fn open(path: &Path, wanted: Option<u64>, given: Substitutes, shared: &Shared) -> Result<Self> {
        if psq::is_named(path) {
            return psq::open(path, wanted, given, shared);
        }
        let (header, mut reader) = Reader::open(path)?;
        let (row, result) = find(&header, &mut reader, wanted)?;
        let game = load_game(&header, given.game, shared)?;
        let names = given.players_or(header.players_in(row))?;
        let seat = |player: usize| {
            let policy = given.load(player, &names[player], &game, shared)?;
            if policy.rules.is_some() && policy_digest(&policy) != header.players[player].digest {
                note(&format!(
                    "`{}` has other rules than were recorded; the recorded moves stand",
                    policy.name
                ));
            } else if policy.learns() {
                note(&format!(
                    "what `{}` had learnt was not recorded; the recorded moves stand",
                    policy.name
                ));
            }
            Ok(policy)
        };
        let fixture = header.schedule.fixture(result.number);
        let opening = fixture.opening.map(|opening| header.openings[opening].clone());
        let details = result.details.as_deref().cloned().unwrap_or_default();
        let replay = Self {
            seats: fixture.seating.iter().copied().map(seat).collect::<Result<_>>()?,
            game,
            setup: Setup { moves: opening.or(header.setup.moves.clone()), ..header.setup.clone() },
            seed: header.seed,
            number: result.number,
            replay_setup: ReplaySetup {
                seating: fixture.seating.to_vec(),
                script: Script::new(details.moves, details.was_resigned).adjudicated(details.was_adjudicated),
            },
        };
        let end = replay.rehearse(|why| reader.fault(why))?;
        if details.was_adjudicated {
            note("this game was drawn by `--draw-after`, where its moves end");
        } else if result
            .seats
            .iter()
            .enumerate()
            .any(|(seat, &(_, outcome))| end.outcome(seat) != Some(outcome))
        {
            note("under these rules, the game does not end as it was recorded");
        }
        if let Some((player, reason)) = details.forfeit {
            note(&format!("this game ends in a forfeit by `{}`: {reason}", names[player]));
        }
        Ok(replay)
    }

    /// The final position, if every move can be played.
    fn rehearse(&self, fault: impl Fn(&str) -> Error) -> Result<Position> {
        let random = seeds::game_stream(self.seed, self.number);
        let mut script = self.replay_setup.script.clone();
        let mut position = Position::arranged(&self.game, random, Tracer::default().of_rules(), &self.setup)?;
        self.setup.moves.iter().try_for_each(|moves| position.play_written(moves))?;
        while let Some(next) = script.next(&position) {
            if position.is_chance_due() {
                script.draw(&mut position);
            }
            match next {
                Some(place) => position.play_listed(place)?,
                None => position.resign()?,
            }
        }
        let played = position.history.len();
        script.plies().get(played).map_or(Ok(position), |next| {
            let next = next.as_deref().unwrap_or("resign");
            Err(fault(&format!("move {}, `{next}`, cannot be played under these rules", played + 1)))
        })
    }
}

impl Substitutes<'_> {
    pub(super) fn players_or(&self, mut recorded: Vec<String>) -> Result<Vec<String>> {
        if self.players.len() > recorded.len() {
            let has = plural(recorded.len(), "player");
            let given = self.players.len();
            return Err(Error::usage(format!("the record has {has}, but this gives {given}")));
        }
        recorded[..self.players.len()].clone_from_slice(self.players);
        Ok(recorded)
    }

    /// A record is data, so a command that it names is never run.
    pub(super) fn load(&self, player: usize, name: &str, game: &Game, shared: &Shared) -> Result<Policy> {
        if name.starts_with(pbrain::PREFIX) {
            return Ok(recorded_player::named(name, game));
        }
        shared.policy_in_rules(name, game).or_else(|error| {
            if player < self.players.len() {
                return Err(error);
            }
            let why = error.diagnostics().first().map_or("", Diagnostic::message);
            note(&format!("`{name}` cannot be loaded, so there are only its moves: {why}"));
            Ok(recorded_player::named(name, game))
        })
    }
}

fn find(header: &Header, reader: &mut Reader, wanted: Option<u64>) -> Result<(usize, GameResult)> {
    let mut count = 0;
    let mut first = 0;
    let mut last = 0;
    while let Some((row, result)) = reader.next_game(header)? {
        last = header.number_of(row, result.number);
        if wanted.is_none_or(|wanted| wanted == last) {
            return Ok((row, result));
        }
        (count, first) = (count + 1, if count == 0 { last } else { first });
    }
    let shard =
        if header.shard == Shard::WHOLE { String::new() } else { format!("is shard {}, and ", header.shard) };
    let span = if count == 0 { String::new() } else { format!(", from {first} to {last}") };
    Err(Diagnostic::error(format!("`{}` has no game {}", reader.path.display(), wanted.unwrap_or(1)))
        .with_help(format!("it {shard}holds {}{span}", counted(count, "game")))
        .into_error(ErrorKind::Usage))
}

/// With the recorded parameters, whatever their defaults are now.
fn load_game(header: &Header, given: Option<&str>, shared: &Shared) -> Result<Game> {
    let recorded = &header.game;
    let source = given.unwrap_or(&header.game.source);
    let mut game = shared.loader().game(source).map_err(|error| match given {
        Some(_) => error,
        None => {
            error.with_note("this is the record's game; if it has moved, give its path before `--replay`")
        }
    })?;
    let differs = |(name, value): &&(String, String)| {
        game.parameters().iter().any(|it| it.name == *name && it.value.to_string() != *value)
    };
    if recorded.parameters.iter().any(|parameter| differs(&parameter)) {
        let is_known = |(name, _): &&(String, String)| game.parameters().iter().any(|it| it.name == *name);
        let settings = recorded.parameters.iter().filter(is_known);
        game =
            settings.fold(shared.loader(), |loader, (name, value)| loader.set(name, value)).game(source)?;
    }
    warn(game.warnings());
    if game.players().len() != recorded.seats.len() {
        let seats = plural(recorded.seats.len(), "player");
        return Err(Error::usage(format!("the record is of a game for {seats}, and `{source}` is not")));
    }
    if digest([game.program()]) != recorded.digest {
        note(&format!("`{source}` has other rules than were recorded"));
    }
    Ok(game)
}
