//! One thread's share of a match: a position and the players, used for game after game.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::schedule::Fixture;
use super::seats::Seats;
use super::{Match, Schedule};
use crate::flat::{FlatState, StateCache, declined};
use crate::game::{Draws, Ending, Finish, GameState, Length, Moves, Outcome, Position, play_to_end, seeds};
use crate::policy::Player;
use crate::source::{ErrorKind, Result};

#[derive(Clone)]
pub(crate) struct MatchWorker {
    schedule: Arc<Schedule>,
    position: Position,
    /// In the order given, whatever their seats.
    pub players: Vec<Player>,
    /// Whether making the start position drew at random, so that each game needs its own.
    has_random_start: bool,
    /// Whether the position is still the first game's start, as it was made.
    is_fresh: bool,
    compiled: StateCache,
    /// Whether games are to be played move by move on the position, since compiled code cannot play them whole.
    needs_position: Option<bool>,
}

/// One finished game.
#[derive(Debug, Clone)]
pub(crate) struct GameResult {
    /// Its place in the schedule, from 0.
    pub number: u64,
    pub pairing: usize,
    /// Each seat's player and outcome.
    pub seats: SmallVec<[(usize, Outcome); 2]>,
    /// The players' moves; chance's do not count.
    pub length: usize,
    pub measures: SmallVec<[f64; 4]>,
    /// A hash of the players' choices. `None` if a draw had a hand in the game, other than a policy's own.
    pub fingerprint: Option<u64>,
    /// Most games of a fast match have none.
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Details {
    pub printed: Vec<String>,
    /// If the match keeps them: the moves from the start position, chance's included.
    pub moves: Vec<String>,
    /// If it is also timed: the milliseconds that each of those took.
    pub times: Vec<u64>,
    /// If it is timed: the milliseconds of each seat's longest decision.
    pub longest: Vec<u64>,
    /// Whether the last player to have the turn gave up, or forfeited.
    pub was_resigned: bool,
    /// The player, and the reason.
    pub forfeit: Option<(usize, String)>,
    /// Whether that was a loss on time.
    pub was_late: bool,
    /// Whether the game was drawn for its length.
    pub was_adjudicated: bool,
}

/// How a game ended, and its fingerprint.
type Played = (Ending, Option<u64>);

impl MatchWorker {
    pub fn new(contest: &Match) -> Result<Self> {
        let schedule = Arc::new(contest.schedule()?);
        contest.tracer.begin_game(0);
        let position = contest.start_position(0)?;
        let player = |(policy, number)| {
            let seed = seeds::entrant_seed(contest.seed, number);
            let mut player = contest.tracer.player(policy, &position, seed)?;
            player.set_time(contest.time);
            Ok(player)
        };
        let players = contest.policies.iter().zip(0..).map(player).collect::<Result<_>>()?;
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

    /// Plays game `number`. All its draws come from the match's seed and that number. A game that is
    /// called off has no result, and leaves the table of no more use.
    pub fn play(
        &mut self,
        contest: &Match,
        number: u64,
        is_called_off: &AtomicBool,
    ) -> Result<Option<GameResult>> {
        self.play_game(contest, number, is_called_off).map_err(|mut error| {
            const LONGEST_LINE: usize = 2_000;
            if error.kind() == ErrorKind::Limit && self.position.length_so_far().left() == 0 {
                error = error.with_note("`--draw-after N` draws a game once the players have made N moves");
            }
            let line =
                Some(self.position.line()).filter(|line| !line.is_empty() && line.len() <= LONGEST_LINE);
            let after = line.map_or(String::new(), |line| format!(", after {line}"));
            error.with_note(format!("in game {} of the match with seed {}{after}", number + 1, contest.seed))
        })
    }

    fn play_game(
        &mut self,
        contest: &Match,
        number: u64,
        is_called_off: &AtomicBool,
    ) -> Result<Option<GameResult>> {
        if is_called_off.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let Fixture { pairing, seating, .. } = self.begin(contest, number)?;
        let opening_length = self.position.length();
        let is_plain = !contest.keeps_moves && contest.time.is_none();
        let mut details = Details::default();
        let moves_left = contest.draw_after.map_or(usize::MAX, |most| most.saturating_sub(opening_length));
        let mut ending: Option<Played> = None;
        if is_plain {
            ending = self.play_quickly(&seating, moves_left, is_called_off);
        }
        if ending.is_none() {
            ending = self.play_on_position(contest, &seating, moves_left, is_called_off, &mut details)?;
        }
        let Some((ending, fingerprint)) = ending else { return Ok(None) };
        let has_random_player = seating.iter().any(|&player| is_random(&self.players[player]));
        details.printed.append(&mut self.position.sink.printed);
        Ok(Some(GameResult {
            number,
            pairing,
            seats: seating.into_iter().zip(ending.outcomes).collect(),
            length: opening_length + ending.length,
            measures: ending.measures,
            fingerprint: fingerprint.filter(|_| !has_random_player),
            details: (!is_plain || details != Details::default()).then(|| Box::new(details)),
        }))
    }

    /// Seats the players, and plays the opening.
    fn begin(&mut self, contest: &Match, number: u64) -> Result<Fixture> {
        contest.tracer.begin_game(number);
        self.reset(contest, number)?;
        let fixture = self.schedule.fixture(number);
        for (seat, &player) in fixture.seating.iter().enumerate() {
            self.players[player].random = seeds::seat_stream(contest.seed, number, seat);
            contest.tracer.seat(&mut self.players[player], seat);
        }
        let moves =
            fixture.opening.map(|opening| &contest.openings[opening]).or(contest.setup.moves.as_ref());
        moves.iter().try_for_each(|moves| self.position.play_written(moves))?;
        Ok(fixture)
    }

    /// The rest of the game, if there is a faster way to play it than move by move on the position.
    /// `None` declines, and leaves the position and the players as they were.
    #[inline]
    fn play_quickly(
        &mut self,
        seating: &[usize],
        moves_left: usize,
        is_called_off: &AtomicBool,
    ) -> Option<Played> {
        let are_random = seating.iter().all(|&player| is_random(&self.players[player]));
        let seats = seating.iter().map(|&player| self.players[player].random.clone()).collect();
        let draws = Draws { game: self.position.machine.random.clone(), seats };
        let most = self.position.length_so_far().left().min(moves_left);
        if are_random
            && self.position.referee.twin.is_some()
            && let Some(ending) = self.position.play_out(&mut draws.clone(), most, None)
            && ending.length <= moves_left
        {
            return Some((ending, None));
        }
        let needs_position = self.needs_position.get_or_insert_with(|| {
            self.players.iter_mut().any(|player| player.needs_machine() || !player.sink.printed.is_empty())
        });
        if *needs_position || self.position.sink.is_watching() {
            return None;
        }
        let players = &mut self.players;
        let ending = self.compiled.attempt(&self.position.referee, |state| {
            state.load_position(&self.position)?;
            let ending = if are_random {
                (state.play_out(&mut draws.clone(), most, None).ok_or_else(declined)?, None)
            } else {
                reseat(players, seating, &draws);
                play_compiled(state, players, seating, moves_left, is_called_off)?
            };
            // Only the position keeps the lines of the game and of its players in order.
            *needs_position =
                !state.printed().is_empty() || players.iter().any(|player| !player.sink.printed.is_empty());
            if *needs_position { Err(declined()) } else { Ok(ending) }
        });
        if ending.is_none() {
            reseat(players, seating, &draws);
        }
        ending
    }

    /// The rest of the game, in the way that serves every player. `None` if it is called off.
    fn play_on_position(
        &mut self,
        contest: &Match,
        seating: &[usize],
        moves_left: usize,
        is_called_off: &AtomicBool,
        details: &mut Details,
    ) -> Result<Option<Played>> {
        if contest.time.is_some() {
            details.longest = vec![0; seating.len()];
        }
        let position = &mut self.position;
        let mut moves = position.legal.clone();
        let mut length = position.length_so_far();
        let mut seats =
            Seats { players: &mut self.players, seating, contest, moves_left, is_called_off, details };
        if play_to_end(position, &mut moves, &mut seats, &mut length, usize::MAX)? == Finish::CalledOff {
            if !details.was_adjudicated {
                return Ok(None);
            }
            position.adjudicate()?;
        }
        self.finish(contest, seating, details)?;
        played(&mut self.position, &length).map(Some)
    }

    /// Shows the players the final position.
    fn finish(&mut self, contest: &Match, seating: &[usize], details: &mut Details) -> Result<()> {
        let position = &mut self.position;
        details.printed.append(&mut position.sink.printed);
        for (seat, &player) in seating.iter().enumerate() {
            self.players[player].finish_game(position, seat)?;
            details.printed.append(&mut self.players[player].sink.printed);
        }
        if contest.keeps_moves {
            details.moves = position.referee.program.literals(&position.moves());
        }
        details.times.resize(contest.time.map_or(0, |_| details.moves.len()), 0);
        Ok(())
    }

    fn reset(&mut self, contest: &Match, number: u64) -> Result<()> {
        if std::mem::take(&mut self.is_fresh) && self.has_random_start && number == 0 {
            return Ok(());
        }
        // An error in making the start must not be said to follow the last game's moves.
        self.position.rewind(0);
        if self.has_random_start || self.position.machine.heap.wants_sweep(0) {
            self.position = contest.start_position(number)?;
        } else {
            self.position.machine.random = seeds::game_stream(contest.seed, number);
        }
        Ok(())
    }

    /// What the `init` blocks printed.
    pub fn take_output(&mut self) -> Vec<String> {
        let of_game = if self.has_random_start { Vec::new() } else { self.position.take_output() };
        of_game.into_iter().chain(self.players.iter_mut().flat_map(Player::take_output)).collect()
    }
}

/// Puts the players back as they were when the game began.
fn reseat(players: &mut [Player], seating: &[usize], draws: &Draws) {
    for (&player, stream) in seating.iter().zip(&draws.seats) {
        players[player].random = stream.clone();
        players[player].sink.printed.clear();
    }
}

/// A whole game on compiled code. An error only means that it declines.
fn play_compiled(
    state: &mut FlatState,
    players: &mut [Player],
    seating: &[usize],
    mut moves_left: usize,
    is_called_off: &AtomicBool,
) -> Result<Played> {
    let mut moves: Moves<i64> = Moves::default();
    let mut length = state.length_so_far();
    state.list_moves(&mut moves)?;
    let mut seats = |state: &mut FlatState, moves: &Moves<i64>| {
        if moves_left == 0 || is_called_off.load(Ordering::Relaxed) {
            return Err(declined());
        }
        moves_left -= 1;
        players[seating[state.turn()]].pick_compiled(state, moves.list.len())
    };
    play_to_end(state, &mut moves, &mut seats, &mut length, usize::MAX)?;
    for (seat, &player) in seating.iter().enumerate() {
        players[player].finish_compiled(state, seat)?;
    }
    played(state, &length)
}

fn played(state: &mut impl GameState, length: &Length) -> Result<Played> {
    let fingerprint = if state.random().was_used() { None } else { Some(length.choices) };
    Ok((Ending::of(state, length)?, fingerprint))
}

fn is_random(player: &Player) -> bool {
    player.runner.is_none() && player.policy.external.is_none()
}

impl Match {
    fn start_position(&self, number: u64) -> Result<Position> {
        let random = seeds::game_stream(self.seed, number);
        Position::arranged(&self.game, random, self.tracer.of_rules(), &self.setup)
    }
}
