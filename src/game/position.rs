//! A game in progress.

use std::sync::Arc;

use super::playout::too_many_moves;
use super::settle::Settling;
use super::{Game, Move, Moves, Referee, Setup, seeds};
use crate::compile::Kind;
use crate::data::import_fact;
use crate::engine::{EventSink, Options};
use crate::eval::{Checkpoint, Machine, Stream, Verb};
use crate::source::{Diagnostic, Error, ErrorKind, Result, listing};
use crate::value::{Fact, Value};

/// A game's facts, its legal moves, and the moves that led there.
///
/// ```
/// use gatta::{Fact, Loader, Position};
///
/// let game = Loader::new().game("tictactoe")?;
/// let mut position = Position::new(&game)?;
/// position.play(&Fact::new("place", [2, 2]))?;
/// assert_eq!((position.turn(), position.legal_moves().len()), (1, 8));
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Position {
    pub(crate) referee: Arc<Referee>,
    pub(crate) machine: Machine,
    pub(crate) sink: EventSink,
    pub(crate) legal: Moves,
    pub(crate) history: Vec<Ply>,
    /// How many firings settled the start position.
    pub(crate) start_firings: u64,
}

#[derive(Clone)]
pub(crate) struct Ply {
    /// `None` for a resignation.
    pub chosen: Option<Move>,
    /// `None` for chance.
    pub seat: Option<usize>,
    before: Checkpoint,
}

/// How a game ended for one player.
///
/// ```
/// use gatta::{Loader, Outcome, Position};
///
/// let mut position = Position::new(&Loader::new().game("tictactoe")?)?;
/// position.resign()?;
/// assert_eq!([position.outcome(0), position.outcome(1)], [Some(Outcome::Loss), Some(Outcome::Win)]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// `won(p)` holds.
    Win,
    /// `drawn()` holds.
    Draw,
    /// `lost(p)` holds.
    Loss,
}

impl Referee {
    pub fn outcome(&self, machine: &Machine, seat: usize) -> Option<Outcome> {
        let game = self.program.game();
        let holds = |kind| machine.memory.find(kind, &game.players[seat..=seat]).is_some();
        self.is_over(machine).then(|| {
            if holds(game.won) {
                Outcome::Win
            } else if holds(game.lost) {
                Outcome::Loss
            } else {
                Outcome::Draw
            }
        })
    }
}

impl Position {
    /// The start position, with the default [`Options`].
    pub fn new(game: &Game) -> Result<Self> {
        Self::with_options(game, Options::new())
    }

    /// The start position, settled.
    pub fn with_options(game: &Game, options: Options) -> Result<Self> {
        Self::arranged(
            game,
            seeds::lone_game_stream(options.seed),
            EventSink::new(options.listener),
            &Setup::default(),
        )
    }

    /// The start position with a setup's facts, but not yet its moves.
    pub(crate) fn arranged(game: &Game, random: Stream, sink: EventSink, setup: &Setup) -> Result<Self> {
        let mut position = Self::blank(game, random, sink);
        position.arrange(setup).map(|()| position)
    }

    /// It has no facts until it is arranged.
    pub(crate) fn blank(game: &Game, random: Stream, sink: EventSink) -> Self {
        let referee = Arc::clone(&game.0);
        let mut machine = game.program().machine();
        machine.random = random;
        Self { referee, machine, sink, legal: Moves::default(), history: Vec::new(), start_firings: 0 }
    }

    pub(crate) fn arrange(&mut self, setup: &Setup) -> Result<()> {
        self.start_firings = self.referee.start(&mut self.machine, &mut self.sink, setup, &mut self.legal)?;
        // Whoever keeps marks will go back to them.
        if self.sink.marks.is_none() {
            self.machine.memory.commit();
        }
        Ok(())
    }

    /// The legal moves, in order. They are chance's if it is due, and none if the game is over.
    pub fn legal_moves(&self) -> Vec<Fact> {
        self.legal.list.iter().map(|listed| self.export(listed)).collect()
    }

    /// The seat of the player whose turn it is, counted from 0 as in [`Game::players`].
    pub fn turn(&self) -> usize {
        self.referee.turn(&self.machine)
    }

    /// Whether the next move is chance's.
    pub fn is_chance_due(&self) -> bool {
        self.legal.is_chance
    }

    /// Whether the game has ended.
    pub fn is_over(&self) -> bool {
        self.referee.is_over(&self.machine)
    }

    /// How the game ended for a seat. `None` if it has not ended, or there is no such seat.
    pub fn outcome(&self, seat: usize) -> Option<Outcome> {
        (seat < self.referee.program.game().players.len())
            .then(|| self.referee.outcome(&self.machine, seat))?
    }

    /// Every fact, built-in ones included, in the order of values.
    pub fn facts(&self) -> Vec<Fact> {
        self.referee.program.export_all(&self.machine, Kind::is_positional)
    }

    /// The moves so far, chance's included.
    pub fn moves(&self) -> Vec<Fact> {
        self.history.iter().filter_map(|ply| ply.chosen.as_ref()).map(|chosen| self.export(chosen)).collect()
    }

    /// The game's `measure`s, by name.
    pub fn measures(&mut self) -> Result<Vec<(String, Value)>> {
        let names: Vec<String> = self.referee.measure_names();
        Ok(names
            .into_iter()
            .zip(self.referee.measure_words(&mut self.machine)?)
            .map(|(name, word)| (name, self.machine.heap.export(word)))
            .collect())
    }

    /// The lines that the game's rules printed since the last call.
    pub fn take_output(&mut self) -> Vec<String> {
        std::mem::take(&mut self.sink.printed)
    }

    /// Plays a legal move, a player's or chance's, and settles. After an error nothing has changed.
    pub fn play(&mut self, chosen: &Fact) -> Result<()> {
        let (kind, fields) = import_fact(&self.referee.program, &mut self.machine.heap, chosen)?;
        self.play_checked(&Move { kind, fields: fields.into() })
    }

    pub(crate) fn play_checked(&mut self, chosen: &Move) -> Result<()> {
        let place =
            self.legal.list.iter().position(|listed| listed == chosen).ok_or_else(|| self.refuse(chosen))?;
        self.play_listed(place)
    }

    /// Plays chance's moves, drawn from the game's seed, until a player is due.
    pub fn play_chance(&mut self) -> Result<()> {
        while self.legal.is_chance {
            let random = self.machine.random.clone();
            let drawn = self.legal.draw(&mut self.machine.random);
            self.play_listed(drawn)?;
            // Taking the move back takes its draw back too.
            self.history.last_mut().into_iter().for_each(|ply| ply.before.random = random.clone());
        }
        Ok(())
    }

    pub(crate) fn play_listed(&mut self, place: usize) -> Result<()> {
        self.play_legal(self.legal.list[place].clone())
    }

    pub(super) fn play_legal(&mut self, chosen: Move) -> Result<()> {
        if self.history.len() >= self.machine.limits.moves {
            return Err(too_many_moves(self.history.len()));
        }
        let before = self.machine.checkpoint();
        let seat = (!self.legal.is_chance).then(|| self.turn());
        let printed = self.sink.printed.len();
        let played = self.referee.advance(&mut self.machine, &mut self.sink, &chosen, Some(&mut self.legal));
        self.history.push(Ply { chosen: Some(chosen), seat, before });
        played.inspect_err(|_| {
            self.sink.printed.truncate(printed);
            self.undo();
        })
    }

    /// The player whose turn it is gives up, and so loses.
    pub fn resign(&mut self) -> Result<()> {
        if self.is_over() {
            return Err(Error::usage("the game is over"));
        }
        let seat = self.turn();
        self.history.push(Ply { chosen: None, seat: Some(seat), before: self.machine.checkpoint() });
        self.legal.clear();
        self.referee
            .declare(&mut self.machine, &mut self.sink, Verb::Lose, seat)
            .inspect_err(|_| self.rewind(self.history.len() - 1))
    }

    /// Ends the game in a draw, without a move.
    pub(crate) fn adjudicate(&mut self) -> Result<()> {
        self.history.push(Ply { chosen: None, seat: None, before: self.machine.checkpoint() });
        self.legal.clear();
        self.referee.declare(&mut self.machine, &mut self.sink, Verb::Draw, 0)
    }

    /// Makes it a seat's turn without a move, and settles. After an error the position is not to be used.
    pub(crate) fn give_turn(&mut self, seat: usize) -> Result<()> {
        let mark = self.machine.memory.mark();
        self.referee.set_turn(&mut self.machine, seat);
        Settling::after(&self.referee, mark).run(&mut self.machine, &mut self.sink)?;
        self.referee.conclude(&mut self.machine, &mut self.sink, Some(&mut self.legal))
    }

    /// Takes back the last move or resignation, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        let had_one = !self.history.is_empty();
        self.rewind(self.history.len().saturating_sub(1));
        had_one
    }

    /// Takes back all but the first `plies`.
    pub(crate) fn rewind(&mut self, plies: usize) {
        if let Some(first_undone) = self.history.drain(plies..).next() {
            self.machine.roll_back(&first_undone.before);
            self.referee
                .list_moves(&mut self.machine, &mut self.legal)
                .expect("these moves were listed before");
        }
    }

    pub(crate) fn export(&self, listed: &Move) -> Fact {
        self.referee.export(&self.machine, listed)
    }

    /// The latest move of the player in a seat.
    pub(crate) fn latest_move(&self, seat: usize) -> Option<&Move> {
        self.history.iter().rev().filter(|ply| ply.seat == Some(seat)).find_map(|ply| ply.chosen.as_ref())
    }

    /// How many moves the players have made.
    pub(crate) fn length(&self) -> usize {
        self.history.iter().filter(|ply| ply.seat.is_some() && ply.chosen.is_some()).count()
    }

    /// The moves so far, as `--moves` takes them.
    pub(crate) fn line(&self) -> String {
        self.referee.program.literals(&self.moves()).join(" ")
    }

    pub(super) fn refuse(&self, chosen: &Move) -> Error {
        const SHOWN: usize = 12;
        let moves = self.legal_moves();
        let reason = match moves.len() {
            0 => "the game is over".to_owned(),
            1..=SHOWN => format!("play {}", listing(self.referee.program.literals(&moves), "or")),
            count => format!("there are {count} legal moves, such as `{}`", moves[0]),
        };
        Diagnostic::error(format!("`{}` is not a legal move here", self.export(chosen)))
            .with_help(reason)
            .into_error(ErrorKind::Run)
    }
}
