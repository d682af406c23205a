//! One thread's share of a match: a position and the players, used for game after game.

use super::{Draws, Ending, Match, Outcome, Player, Position};
use crate::error::{Diagnostic, ErrorKind, Result};
use crate::eval::Stream;

#[derive(Clone)]
pub(crate) struct Table {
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
    /// Each seat's player and outcome.
    pub seats: smallvec::SmallVec<[(usize, Outcome); 2]>,
    /// The players' moves; chance's do not count.
    pub length: usize,
    pub measures: Vec<f64>,
    pub printed: Vec<String>,
}

impl Table {
    pub fn new(contest: &Match) -> Result<Self> {
        contest.gallery.begin_game(0);
        let position = contest.start_position(0)?;
        let player = |(policy, number)| {
            contest.gallery.player(policy, &position, Stream::new(&[contest.seed, number]).seed())
        };
        let players = contest.policies.iter().zip(0..).map(player).collect::<Result<_>>()?;
        Ok(Self { has_random_start: position.machine.random.was_used(), is_fresh: true, position, players })
    }

    /// Plays game `number`. All its draws come from the match's seed and that number.
    pub fn play(&mut self, contest: &Match, number: u64) -> Result<GameResult> {
        self.play_out(contest, number).map_err(|error| {
            const LONGEST_LINE: usize = 2_000;
            let line =
                Some(self.position.line()).filter(|line| !line.is_empty() && line.len() <= LONGEST_LINE);
            let after = line.map_or(String::new(), |line| format!(", after {line}"));
            error.with_note(format!("in game {} of the match with seed {}{after}", number + 1, contest.seed))
        })
    }

    fn play_out(&mut self, contest: &Match, number: u64) -> Result<GameResult> {
        contest.gallery.begin_game(number);
        self.reset(contest, number)?;
        let (seating, mut printed) = (contest.seating(number), Vec::new());
        for (seat, &player) in seating.iter().enumerate() {
            self.players[player].random = Stream::new(&[contest.seed, number, 1 + seat as u64]);
            contest.gallery.seat(&mut self.players[player], seat);
        }
        let position = &mut self.position;
        contest.setup.moves.iter().try_for_each(|moves| position.play_written(moves))?;
        if let Some(result) = playout_by_twin(position, &self.players, &seating) {
            return Ok(result);
        }
        position.play_chance()?;
        while !position.is_over() {
            let player = &mut self.players[seating[position.turn()]];
            let picked = player.pick(position)?;
            printed.append(&mut position.audience.printed);
            printed.append(&mut player.audience.printed);
            match picked {
                Some(place) => position.play_listed(place)?,
                None => position.resign()?,
            }
            position.play_chance()?;
        }
        printed.append(&mut position.audience.printed);
        for (seat, &player) in seating.iter().enumerate() {
            self.players[player].finish_game(position, seat)?;
            printed.append(&mut self.players[player].audience.printed);
        }
        Ok(GameResult {
            seats: seating
                .iter()
                .enumerate()
                .filter_map(|(seat, &player)| Some((player, position.outcome(seat)?)))
                .collect(),
            length: position.length(),
            measures: numeric_measures(position)?,
            printed,
        })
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

/// The rest of a game between `random` players, if the game's hook can play it.
#[inline]
fn playout_by_twin(position: &mut Position, players: &[Player], seating: &[usize]) -> Option<GameResult> {
    let is_plain = players.iter().all(|player| player.mind.is_none()) && !position.audience.is_watching();
    let twin = position.referee.twin.as_ref().filter(|_| is_plain && !position.is_over())?;
    let seats = seating.iter().map(|&player| players[player].random.clone()).collect();
    let mut draws = Draws { game: position.machine.random.clone(), seats };
    let Ending { outcomes, length, measures } =
        twin.play_out(&position.referee, &position.machine, &mut draws)?;
    Some(GameResult {
        seats: seating.iter().copied().zip(outcomes).collect(),
        length: position.length() + length,
        measures: measures.to_vec(),
        printed: position.take_output(),
    })
}

/// `true` counts as 1, so that the mean of a test is its rate.
pub(super) fn numeric_measures(position: &mut Position) -> Result<Vec<f64>> {
    let words = position.measure_words()?;
    let (heap, program) = (&position.machine.heap, &position.referee.program);
    let number = |(word, &measure): (crate::value::Word, &u32)| match heap.view(word) {
        crate::value::View::Bool(bool) => Ok(f64::from(bool)),
        _ => heap.as_number(word).ok_or_else(|| {
            let declared = &program.model.functions[measure as usize];
            let diagnostic = Diagnostic::error(format!(
                "the measure `{}` must be a number, but it is {}",
                declared.name,
                heap.show(word)
            ));
            declared
                .body
                .iter()
                .fold(diagnostic, |diagnostic, body| diagnostic.at(program.code.sources.locate(body.span)))
                .into_error(ErrorKind::Run)
        }),
    };
    words.into_iter().zip(&program.game().measures).map(number).collect()
}
