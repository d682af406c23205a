//! One thread's share of a match: a position and the players, used for game after game.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::matches::Match;
use super::random_opening;
use super::result::{Details, GameResult};
use super::schedule::{Fixture, Schedule};
use super::seats::Seats;
use crate::eval::Fault;
use crate::flat::{FlatState, StateCache, declined};
use crate::game::{Ending, GameState, GameStreams, LoopExit, Moves, PlyCount, Position, play_to_end, seeds};
use crate::policy::Player;
use crate::source::{Error, ErrorKind, Result};
use crate::value::mix;

/// Plays games of a match, one after another, on one position that it rewinds between them.
///
/// A game is played in the fastest way that applies: by the game's hook if every player is `random`, or
/// else wholly on compiled code, or else move by move on the position. All three give the same result.
#[derive(Clone)]
pub(crate) struct MatchWorker {
    schedule: Arc<Schedule>,
    position: Position,
    /// In the order of the match's policies, whatever their seats.
    pub players: Vec<Player>,
    /// Whether making the start position drew at random, so that each game needs its own.
    has_random_start: bool,
    /// Whether the position is still the first game's start, as it was made.
    is_fresh: bool,
    compiled: StateCache,
    /// Whether games are to be played move by move on the position, since compiled code cannot play them whole.
    needs_position: Option<bool>,
}

/// A game that was played to its end.
struct Played {
    ending: Ending,
    /// See [`GameResult::fingerprint`].
    fingerprint: Option<u64>,
}

impl Played {
    fn of(state: &mut impl GameState, length: &PlyCount) -> Result<Self> {
        let fingerprint = if state.random().was_used() { None } else { Some(length.choices) };
        Ok(Self { ending: Ending::of(state, length)?, fingerprint })
    }
}

impl MatchWorker {
    pub fn new(config: &Match) -> Result<Self> {
        let schedule = Arc::new(config.schedule()?);
        config.tracer.begin_game(0);
        let position = start_position(config, 0)?;
        let mut players = Vec::new();
        for (index, policy) in config.policies.iter().enumerate() {
            let mut options = config.tracer.options(policy).seed(seeds::entrant_seed(config.seed, index));
            options.cancel = config.cancel.clone();
            let mut player = Player::with_options(policy, &position, options)?;
            player.set_time(config.time);
            players.push(player);
        }
        let has_random_start = position.machine.random.was_used();
        Ok(Self {
            schedule,
            has_random_start,
            is_fresh: true,
            position,
            players,
            compiled: StateCache::default(),
            needs_position: None,
        })
    }

    /// Plays game `number`. All its random draws come from the match's seed and that number. A game that
    /// is stopped has no result, and after it or an error the worker must not be used again.
    pub fn play(
        &mut self,
        config: &Match,
        number: u64,
        should_stop: &AtomicBool,
    ) -> Result<Option<GameResult>> {
        self.play_game(config, number, should_stop).map_err(|error| self.with_context(error, config, number))
    }

    /// Adds to an error what is needed to play its game again.
    #[cold]
    fn with_context(&self, mut error: Error, config: &Match, number: u64) -> Error {
        const MAX_LINE_BYTES: usize = 2_000;
        if error.kind() == ErrorKind::Limit && self.position.length_so_far().left() == 0 {
            error = error.with_note("`--draw-after N` draws a game once the players have made N moves");
        }
        let mut note = format!("in game {} of the match with seed {}", number + 1, config.seed);
        let line = self.position.line();
        if !line.is_empty() && line.len() <= MAX_LINE_BYTES {
            note += &format!(", after {line}");
        }
        error.with_note(note)
    }

    fn play_game(
        &mut self,
        config: &Match,
        number: u64,
        should_stop: &AtomicBool,
    ) -> Result<Option<GameResult>> {
        if should_stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        if config.is_cancelled() {
            return Err(Fault::cancelled().into());
        }
        let Fixture { pairing, seating, .. } = self.begin(config, number)?;
        let mut details = Details::default();
        let opening_hash = self.play_random_opening(config, number, &mut details)?;
        let opening_length = self.position.length();
        let is_plain = !config.keeps_moves && config.time.is_none();
        let moves_left = config.draw_after.map_or(usize::MAX, |limit| limit.saturating_sub(opening_length));
        let mut played: Option<Played> = None;
        if is_plain {
            played = self.play_fast(&seating, moves_left, should_stop);
        }
        if played.is_none() {
            played = self.play_on_position(config, &seating, moves_left, should_stop, &mut details)?;
        }
        let Some(Played { ending, mut fingerprint }) = played else { return Ok(None) };
        if let Some(hash) = opening_hash {
            fingerprint = fingerprint.map(|choices| mix(hash, choices));
        }
        let has_random_player = seating.iter().any(|&player| self.players[player].policy.is_random());
        details.printed.append(&mut self.position.sink.printed);
        let has_details = !is_plain || details != Details::default();
        Ok(Some(GameResult {
            number,
            pairing,
            seats: seating.into_iter().zip(ending.outcomes).collect(),
            length: opening_length + ending.length,
            measures: ending.measures,
            payoffs: ending.payoffs,
            fingerprint: if has_random_player { None } else { fingerprint },
            details: if has_details { Some(Box::new(details)) } else { None },
        }))
    }

    /// Seats the players, and plays the opening.
    fn begin(&mut self, config: &Match, number: u64) -> Result<Fixture> {
        config.tracer.begin_game(number);
        self.reset(config, number)?;
        let fixture = self.schedule.fixture(number);
        for (seat, &player) in fixture.seating.iter().enumerate() {
            self.players[player].random = seeds::seat_stream(config.seed, number, seat);
            config.tracer.seat(&mut self.players[player], seat);
        }
        if let Some(opening) = fixture.opening {
            self.position.play_written(&config.openings[opening])?;
        } else if let Some(moves) = &config.setup.moves {
            self.position.play_written(moves)?;
        }
        Ok(fixture)
    }

    /// Returns a hash of the opening, if the match has random ones.
    fn play_random_opening(
        &mut self,
        config: &Match,
        number: u64,
        details: &mut Details,
    ) -> Result<Option<u64>> {
        if config.random_moves == 0 {
            return Ok(None);
        }
        let start = self.position.history.len();
        let hash = random_opening::play(&mut self.position, &self.schedule, config.seed, number)?;
        if config.keeps_moves {
            details.random_opening = Some(random_opening::written(&self.position, start));
        }
        Ok(Some(hash))
    }

    /// Plays the rest of the game by the game's hook or on compiled code.
    /// `None` if both decline, which leaves the position and the players as they were.
    #[inline]
    fn play_fast(
        &mut self,
        seating: &[usize],
        moves_left: usize,
        should_stop: &AtomicBool,
    ) -> Option<Played> {
        let are_random = seating.iter().all(|&player| self.players[player].policy.is_random());
        let seats = seating.iter().map(|&player| self.players[player].random.clone()).collect();
        let streams = GameStreams { game: self.position.machine.random.clone(), seats };
        let max_plies = self.position.length_so_far().left().min(moves_left);
        if are_random
            && self.position.referee.twin.is_some()
            && let Some(ending) = self.position.play_out(&mut streams.clone(), max_plies, None)
            && ending.length <= moves_left
        {
            return Some(Played { ending, fingerprint: None });
        }
        let needs_position = self.needs_position.get_or_insert_with(|| {
            self.players.iter_mut().any(|player| player.needs_machine() || !player.sink.printed.is_empty())
        });
        if *needs_position || self.position.sink.is_watching() {
            return None;
        }
        let players = &mut self.players;
        let played = self.compiled.attempt(&self.position.referee, |state| {
            state.load_position(&self.position)?;
            let played = if are_random {
                let ending = state.play_out(&mut streams.clone(), max_plies, None).ok_or_else(declined)?;
                Played { ending, fingerprint: None }
            } else {
                reset_players(players, seating, &streams);
                play_compiled(state, players, seating, moves_left, should_stop)?
            };
            // Compiled code cannot interleave what the game and the players print. If anything printed, replay this
            // game, and play later ones, on the `Position`.
            *needs_position =
                !state.printed().is_empty() || players.iter().any(|player| !player.sink.printed.is_empty());
            if *needs_position { Err(declined()) } else { Ok(played) }
        });
        if played.is_none() {
            reset_players(players, seating, &streams);
        }
        played
    }

    /// Plays the rest of the game move by move, which works for any player. `None` if the game is stopped.
    fn play_on_position(
        &mut self,
        config: &Match,
        seating: &[usize],
        moves_left: usize,
        should_stop: &AtomicBool,
        details: &mut Details,
    ) -> Result<Option<Played>> {
        if config.time.is_some() {
            details.longest = vec![0; seating.len()];
        }
        let position = &mut self.position;
        let mut moves = position.legal.clone();
        let mut length = position.length_so_far();
        let mut seats =
            Seats { players: &mut self.players, seating, config, moves_left, should_stop, details };
        if play_to_end(position, &mut moves, &mut seats, &mut length, usize::MAX)? == LoopExit::Abandoned {
            if !details.was_adjudicated {
                return Ok(None);
            }
            position.adjudicate()?;
        }
        self.finish(config, seating, details)?;
        Ok(Some(Played::of(&mut self.position, &length)?))
    }

    /// Shows the players the final position.
    fn finish(&mut self, config: &Match, seating: &[usize], details: &mut Details) -> Result<()> {
        let position = &mut self.position;
        details.printed.append(&mut position.sink.printed);
        for (seat, &player) in seating.iter().enumerate() {
            self.players[player].finish_game(position, seat)?;
            details.printed.append(&mut self.players[player].sink.printed);
        }
        if config.keeps_moves {
            details.moves = position.referee.program.literals(&position.moves());
        }
        if config.time.is_some() {
            details.times.resize(details.moves.len(), 0);
        }
        Ok(())
    }

    /// Makes the position the start of game `number`.
    fn reset(&mut self, config: &Match, number: u64) -> Result<()> {
        if std::mem::take(&mut self.is_fresh) && self.has_random_start && number == 0 {
            return Ok(());
        }
        // Rewind first, or an error in making a new start would quote the last game's moves.
        self.position.rewind(0);
        if self.has_random_start || self.position.machine.heap.wants_sweep(0) {
            self.position = start_position(config, number)?;
        } else {
            self.position.machine.random = seeds::game_stream(config.seed, number);
        }
        Ok(())
    }

    /// What the `init` blocks printed.
    #[cfg(feature = "cli")]
    pub fn take_output(&mut self) -> Vec<String> {
        // A random start is made for each game, and its output belongs to that game.
        let mut lines = if self.has_random_start { Vec::new() } else { self.position.take_output() };
        for player in &mut self.players {
            lines.append(&mut player.take_output());
        }
        lines
    }
}

/// Puts the players back as they were when the game began.
fn reset_players(players: &mut [Player], seating: &[usize], streams: &GameStreams) {
    for (&player, stream) in seating.iter().zip(&streams.seats) {
        players[player].random = stream.clone();
        players[player].sink.printed.clear();
    }
}

/// Plays a whole game on compiled code. An error only means that compiled code declines.
fn play_compiled(
    state: &mut FlatState,
    players: &mut [Player],
    seating: &[usize],
    mut moves_left: usize,
    should_stop: &AtomicBool,
) -> Result<Played> {
    let mut moves: Moves<i64> = Moves::default();
    let mut length = state.length_so_far();
    state.list_moves(&mut moves)?;
    let mut seats = |state: &mut FlatState, moves: &Moves<i64>| {
        if moves_left == 0 || should_stop.load(Ordering::Relaxed) {
            return Err(declined());
        }
        moves_left -= 1;
        players[seating[state.turn()]].pick_compiled(state, moves.list.len())
    };
    play_to_end(state, &mut moves, &mut seats, &mut length, usize::MAX)?;
    for (seat, &player) in seating.iter().enumerate() {
        players[player].finish_compiled(state, seat)?;
    }
    Played::of(state, &length)
}

fn start_position(config: &Match, number: u64) -> Result<Position> {
    let random = seeds::game_stream(config.seed, number);
    Position::arranged(&config.game, random, config.tracer.of_rules(), &config.setup)
}
