//! One thread's share of a match: a position and the players, used for game after game.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::schedule::Fixture;
use super::{Match, Schedule};
use crate::error::Result;
use crate::eval::Stream;
use crate::game::numeric_measures;
use crate::game::{Draws, Ending, Outcome, Position};
use crate::policy::Player;

/// How far a policy may overrun its time without forfeiting.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Table {
    schedule: Arc<Schedule>,
    position: Position,
    /// In the order given, whatever their seats.
    pub players: Vec<Player>,
    /// Whether making the start position drew at random, so that each game needs its own.
    has_random_start: bool,
    /// Whether the position is still the first game's start, as it was made.
    is_fresh: bool,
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
}

impl Table {
    pub fn new(contest: &Match) -> Result<Self> {
        let schedule = Arc::new(contest.schedule()?);
        contest.gallery.begin_game(0);
        let position = contest.start_position(0)?;
        let player = |(policy, number)| {
            let seed = Stream::new(&[contest.seed, number]).seed();
            let mut player = contest.gallery.player(policy, &position, seed)?;
            player.set_time(contest.time);
            Ok(player)
        };
        let players = contest.policies.iter().zip(0..).map(player).collect::<Result<_>>()?;
        let has_random_start = position.machine.random.was_used();
        Ok(Self { schedule, has_random_start, is_fresh: true, position, players })
    }

    /// Plays game `number`. All its draws come from the match's seed and that number. A game that is
    /// called off has no result, and leaves the table of no more use.
    pub fn play(
        &mut self,
        contest: &Match,
        number: u64,
        is_called_off: &AtomicBool,
    ) -> Result<Option<GameResult>> {
        self.play_out(contest, number, is_called_off).map_err(|error| {
            const LONGEST_LINE: usize = 2_000;
            let line =
                Some(self.position.line()).filter(|line| !line.is_empty() && line.len() <= LONGEST_LINE);
            let after = line.map_or(String::new(), |line| format!(", after {line}"));
            error.with_note(format!("in game {} of the match with seed {}{after}", number + 1, contest.seed))
        })
    }

    fn play_out(
        &mut self,
        contest: &Match,
        number: u64,
        is_called_off: &AtomicBool,
    ) -> Result<Option<GameResult>> {
        if is_called_off.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let Fixture { pairing, seating, .. } = self.begin(contest, number)?;
        let (position, mut details) = (&mut self.position, Details::default());
        let is_plain = !contest.keeps_moves && contest.time.is_none();
        let ending = match is_plain.then(|| fast_playout(position, &self.players, &seating)).flatten() {
            Some(ending) => ending,
            None => {
                details.longest.extend(contest.time.iter().flat_map(|_| seating.iter().map(|_| 0)));
                position.play_chance()?;
                while !self.position.is_over() {
                    if is_called_off.load(Ordering::Relaxed) {
                        return Ok(None);
                    }
                    self.take_turn(contest, seating[self.position.turn()], &mut details)?;
                }
                self.finish(contest, &seating, &mut details)?
            }
        };
        details.printed.append(&mut self.position.audience.printed);
        Ok(Some(GameResult {
            number,
            pairing,
            seats: seating.into_iter().zip(ending.outcomes).collect(),
            length: self.position.length() + ending.length,
            measures: ending.measures,
            details: (!is_plain || details != Details::default()).then(|| Box::new(details)),
        }))
    }

    /// Seats the players, and plays the opening.
    fn begin(&mut self, contest: &Match, number: u64) -> Result<Fixture> {
        contest.gallery.begin_game(number);
        self.reset(contest, number)?;
        let fixture = self.schedule.fixture(number);
        for (seat, &player) in fixture.seating.iter().enumerate() {
            self.players[player].random = Stream::new(&[contest.seed, number, 1 + seat as u64]);
            contest.gallery.seat(&mut self.players[player], seat);
        }
        let moves =
            fixture.opening.map(|opening| &contest.openings[opening]).or(contest.setup.moves.as_ref());
        moves.iter().try_for_each(|moves| self.position.play_written(moves))?;
        Ok(fixture)
    }

    /// One player's move, and any of chance's that follow.
    #[inline]
    fn take_turn(&mut self, contest: &Match, mover: usize, details: &mut Details) -> Result<()> {
        let (position, player) = (&mut self.position, &mut self.players[mover]);
        let clock = contest.time.map(|allowance| (allowance, Instant::now()));
        let mut picked = player.pick(position)?;
        if let Some((allowance, start)) = clock {
            let (taken, longest) = (start.elapsed(), &mut details.longest[position.turn()]);
            let milliseconds = taken.as_micros().div_ceil(1000) as u64;
            *longest = milliseconds.max(*longest);
            details.times.resize(position.history.len(), 0);
            details.times.push(milliseconds);
            // An outside engine's own clock leaves out the time that it takes to start.
            if player.policy.outsider.is_none() && taken > allowance.saturating_add(GRACE) {
                (picked, player.forfeit) =
                    (None, Some("it overran its time by more than a second".to_owned()));
            }
        }
        details.printed.append(&mut position.audience.printed);
        details.printed.append(&mut player.audience.printed);
        let Some(place) = picked else {
            (details.was_resigned, details.forfeit) = (true, player.forfeit.take().map(|why| (mover, why)));
            return position.resign();
        };
        position.play_listed(place)?;
        position.play_chance()
    }

    /// Shows the players the final position.
    fn finish(&mut self, contest: &Match, seating: &[usize], details: &mut Details) -> Result<Ending> {
        let position = &mut self.position;
        details.printed.append(&mut position.audience.printed);
        for (seat, &player) in seating.iter().enumerate() {
            self.players[player].finish_game(position, seat)?;
            details.printed.append(&mut self.players[player].audience.printed);
        }
        if contest.keeps_moves {
            details.moves = position.moves().iter().map(ToString::to_string).collect();
        }
        details.times.resize(contest.time.map_or(0, |_| details.moves.len()), 0);
        let outcomes = (0..seating.len()).filter_map(|seat| position.outcome(seat)).collect();
        Ok(Ending { outcomes, length: 0, measures: numeric_measures(position)?.into() })
    }

    fn reset(&mut self, contest: &Match, number: u64) -> Result<()> {
        if std::mem::take(&mut self.is_fresh) && self.has_random_start && number == 0 {
            return Ok(());
        }
        if self.has_random_start || self.position.machine.heap.wants_sweep(0) {
            self.position = contest.start_position(number)?;
        } else {
            self.position.rewind(0);
            self.position.machine.random = contest.game_stream(number);
        }
        Ok(())
    }

    /// What the `init` blocks printed.
    pub fn take_output(&mut self) -> Vec<String> {
        let of_game = if self.has_random_start { Vec::new() } else { self.position.take_output() };
        of_game.into_iter().chain(self.players.iter_mut().flat_map(Player::take_output)).collect()
    }
}

impl Match {
    fn game_stream(&self, number: u64) -> Stream {
        Stream::new(&[self.seed, number, 0])
    }

    fn start_position(&self, number: u64) -> Result<Position> {
        Position::arranged(&self.game, self.game_stream(number), self.gallery.of_rules(), &self.setup)
    }
}

/// The rest of a game between `random` players, if there is a fast way to play it.
#[inline]
fn fast_playout(position: &Position, players: &[Player], seating: &[usize]) -> Option<Ending> {
    let is_random =
        |&player: &usize| players[player].mind.is_none() && players[player].policy.outsider.is_none();
    let is_plain = seating.iter().all(is_random) && !position.audience.is_watching();
    is_plain.then_some(())?;
    let seats = seating.iter().map(|&player| players[player].random.clone()).collect();
    let mut draws = Draws { game: position.machine.random.clone(), seats };
    position.referee.play_out(&position.machine, &mut draws, None)
}
