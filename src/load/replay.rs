//! Reopens one game of a record, so that it can be played or debugged move by move.

use std::path::Path;

use super::Loader;
use crate::arena::openings::append_moves;
use crate::arena::record::{Header, Reader, RecordedGame, game_digest, policy_digest, recorded_player};
use crate::game::{Game, Position, ReplaySetup, Script, Setup, seeds};
use crate::gomocup::{self, ENGINE_PREFIX, EndCode};
use crate::policy::{Policy, Tracer};
use crate::source::{Diagnostic, Error, ReadOptions, Result, Source, plural};

/// A recorded game, with its rules and its players loaded.
pub(crate) struct Replay {
    pub game: Game,
    /// The name or the path that the game was loaded by.
    pub game_source: String,
    /// The policy in each seat. One that is `external` is only a name, and has no moves but the record's.
    pub seats: Vec<Policy>,
    pub setup: Setup,
    pub seed: u64,
    /// The game's index in its match's schedule.
    pub number: u64,
    pub replay_setup: ReplaySetup,
}

/// Loads the game and the players that a record names, or those that the user gave in their place.
pub(crate) struct ReplayLoader<'a> {
    pub game_loader: Loader,
    pub policy_loader: Loader,
    pub read_options: ReadOptions,
    /// The seed for a `.psq` file, which has none.
    pub default_seed: u64,
    /// Replaces the record's game.
    pub given_game: Option<&'a str>,
    /// These replace the record's first players, in the order that the match had them.
    pub given_players: &'a [String],
    /// Is told of each way in which the replay differs from the game that was played.
    pub on_note: &'a dyn Fn(&str),
    /// Is given the warnings of each rule file that is loaded.
    pub on_warnings: &'a dyn Fn(&[Diagnostic]),
}

impl ReplayLoader<'_> {
    /// `wanted` counts from 1. Without it, this opens the file's first game.
    pub fn open(&self, path: &Path, wanted: Option<u64>) -> Result<Replay> {
        if gomocup::is_psq_path(path) { self.open_psq(path, wanted) } else { self.open_record(path, wanted) }
    }

    fn open_record(&self, path: &Path, wanted: Option<u64>) -> Result<Replay> {
        let (plan, mut reader) = Reader::open(path, self.read_options.observer)?;
        let RecordedGame { row, result } = reader.find_game(&plan, wanted)?;
        let header = &plan.header;
        let game = self.load_game(header)?;
        let names = self.substitute_players(header.players_in(row))?;
        let fixture = plan.schedule.fixture(result.number);
        let mut seats = Vec::new();
        for &player in &fixture.seating {
            let policy = self.load_player(player, &names[player], &game)?;
            self.note_changes(&policy, header.players[player].digest.as_deref());
            seats.push(policy);
        }
        let mut setup = header.start.to_setup();
        if let Some(opening) = fixture.opening {
            setup.moves = Some(Source::new("the record's opening", &header.openings[opening]));
        }
        let details = *result.details.unwrap_or_default();
        if let Some(moves) = &details.random_opening {
            append_moves(&mut setup, moves);
        }
        let script = Script::new(details.moves, details.was_resigned).adjudicated(details.was_adjudicated);
        let replay_setup = ReplaySetup { seating: fixture.seating.to_vec(), script };
        let game_source = self.given_game.unwrap_or(&header.game.source).to_owned();
        let replay = Replay {
            game,
            game_source,
            seats,
            setup,
            seed: header.seed,
            number: result.number,
            replay_setup,
        };

        let end = replay.follow_script()?;
        let played = end.history.len();
        if let Some(unplayed) = replay.replay_setup.script.plies().get(played) {
            let text = unplayed.as_deref().unwrap_or("resign");
            return Err(
                reader.error(&format!("move {}, `{text}`, cannot be played under these rules", played + 1))
            );
        }
        let ends_as_recorded =
            result.seats.iter().enumerate().all(|(seat, &(_, outcome))| end.outcome(seat) == Some(outcome));
        if details.was_adjudicated {
            self.note("this game was drawn by `--draw-after`, where its moves end");
        } else if !ends_as_recorded {
            self.note("under these rules, the game does not end as it was recorded");
        }
        if let Some((player, reason)) = details.forfeit {
            self.note(&format!("this game ends in a forfeit by `{}`: {reason}", names[player]));
        }
        Ok(replay)
    }

    fn open_psq(&self, path: &Path, wanted: Option<u64>) -> Result<Replay> {
        let source = Source::read(&gomocup::find_psq_file(path, wanted)?, self.read_options)?;
        let psq = gomocup::read_psq(&source)?;
        let name = self.given_game.unwrap_or(gomocup::DEFAULT_GAME);
        let game = psq.load_game(name, |settings| self.game_loader.with_overrides(settings).game(name))?;
        (self.on_warnings)(game.warnings());
        let mut names = psq.names;
        names.resize(2, "unnamed".to_owned());
        let mut seats = Vec::new();
        for (seat, name) in self.substitute_players(names)?.iter().enumerate() {
            // The file's own names are only labels, since most of them are other programs'.
            let policy = if self.is_given(seat) {
                self.load_player(seat, name, &game)?
            } else {
                recorded_player(name, &game)
            };
            seats.push(policy);
        }
        let mut end = Position::new(&game)?;
        end.play_written(&Source::new(source.name.clone(), psq.moves))?;
        let ends_in_resignation = psq.end != EndCode::Normal && !end.is_over();
        let script = Script::new(game.program().literals(&end.moves()), ends_in_resignation);
        let replay_setup = ReplaySetup { seating: vec![0, 1], script };
        Ok(Replay {
            game,
            game_source: name.to_owned(),
            seats,
            setup: Setup::default(),
            seed: self.default_seed,
            number: 0,
            replay_setup,
        })
    }

    /// Loads the game with the recorded values of its parameters, even if their defaults have changed.
    fn load_game(&self, header: &Header) -> Result<Game> {
        let recorded = &header.game;
        let source = self.given_game.unwrap_or(&recorded.source);
        let mut game = self.game_loader.game(source).map_err(|error| match self.given_game {
            Some(_) => error,
            None => {
                error.with_note("this is the record's game; if it has moved, give its path before `--replay`")
            }
        })?;
        let mut settings = Vec::new();
        let mut any_differs = false;
        for (name, value) in &recorded.parameters {
            if let Some(parameter) = game.parameters().iter().find(|parameter| parameter.name == *name) {
                any_differs |= parameter.value.to_string() != *value;
                settings.push((name.clone(), value.clone()));
            }
        }
        if any_differs {
            game = self.game_loader.with_overrides(&settings).game(source)?;
        }
        (self.on_warnings)(game.warnings());
        if game.players().len() != recorded.seats.len() {
            let seats = plural(recorded.seats.len(), "player");
            return Err(Error::usage(format!("the record is of a game for {seats}, and `{source}` is not")));
        }
        if game_digest(&game) != recorded.digest {
            self.note(&format!("`{source}` has other rules than were recorded"));
        }
        Ok(game)
    }

    fn substitute_players(&self, mut recorded: Vec<String>) -> Result<Vec<String>> {
        let given = self.given_players.len();
        if given > recorded.len() {
            let has = plural(recorded.len(), "player");
            return Err(Error::usage(format!("the record has {has}, but this gives {given}")));
        }
        recorded[..given].clone_from_slice(self.given_players);
        Ok(recorded)
    }

    fn is_given(&self, player: usize) -> bool {
        player < self.given_players.len()
    }

    fn load_player(&self, player: usize, name: &str, game: &Game) -> Result<Policy> {
        // A record is data, so a command that it names is never run.
        if name.starts_with(ENGINE_PREFIX) {
            return Ok(recorded_player(name, game));
        }
        match self.policy_loader.player(name, game) {
            Ok(policy) => {
                (self.on_warnings)(policy.warnings());
                Ok(policy)
            }
            Err(error) if self.is_given(player) => Err(error),
            Err(error) => {
                let cause = error.diagnostics().first().map_or("", Diagnostic::message);
                self.note(&format!("`{name}` cannot be loaded, so there are only its moves: {cause}"));
                Ok(recorded_player(name, game))
            }
        }
    }

    /// Says so if a policy may not choose the moves that it chose in the match.
    fn note_changes(&self, policy: &Policy, recorded_digest: Option<&str>) {
        let name = policy.name();
        if policy.rules.is_some() && policy_digest(policy).as_deref() != recorded_digest {
            self.note(&format!("`{name}` has other rules than were recorded; the recorded moves stand"));
        } else if policy.learns() {
            self.note(&format!("what `{name}` had learnt was not recorded; the recorded moves stand"));
        }
    }

    fn note(&self, text: &str) {
        (self.on_note)(text);
    }
}

impl Replay {
    /// Plays the recorded moves for as long as they are legal, and returns the position that they lead to.
    fn follow_script(&self) -> Result<Position> {
        let random = seeds::game_stream(self.seed, self.number);
        let mut position = Position::arranged(&self.game, random, Tracer::default().of_rules(), &self.setup)?;
        if let Some(moves) = &self.setup.moves {
            position.play_written(moves)?;
        }
        let mut script = self.replay_setup.script.clone();
        while let Some(next) = script.next(&position) {
            if position.is_chance_due() {
                script.draw(&mut position);
            }
            match next {
                Some(index) => position.play_listed(index)?,
                None => position.resign()?,
            }
        }
        Ok(position)
    }
}
