//! A game in progress.

use std::sync::Arc;

use super::observation::{Event, Observations, Reached};
use super::playout::too_many_moves;
#[cfg(feature = "cli")]
use super::settle::Settling;
use super::{Game, Move, Moves, Outcome, Referee, Setup, Viewer, seeds};
use crate::compile::Kind;
use crate::data::{import_fact, read_facts};
use crate::engine::{EventSink, Options};
use crate::eval::{Cancel, Checkpoint, Machine, Stream, Verb};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, listing};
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
    pub(crate) nature: Nature,
    pub(crate) observations: Observations,
    /// Only a view of a finished game has them.
    pub(crate) totals: Option<Arc<Totals>>,
}

/// What a finished game came to. A view keeps it, since it may lack the facts to work it out.
pub(crate) struct Totals {
    /// By seat.
    pub payoffs: Vec<Result<Option<f64>>>,
    pub measures: Result<Vec<(String, Value)>>,
}

/// Only a game that hides anything has positions that are not real.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nature {
    Real,
    /// It holds only what somebody sees, and so cannot be played on.
    View,
    /// Its hidden facts are a player's guess.
    Guess,
}

/// One step of a game's history.
#[derive(Clone)]
pub(crate) struct Ply {
    /// `None` for a resignation or an adjudication.
    pub chosen: Option<Move>,
    /// `None` for chance or an adjudication.
    pub seat: Option<usize>,
    pub(super) before: Checkpoint,
}

impl Position {
    /// The start position, with the default [`Options`].
    pub fn new(game: &Game) -> Result<Self> {
        Self::with_options(game, Options::new())
    }

    /// The start position, settled.
    ///
    /// Once the flag of [`Options::cancel_by`] is set, a long settling stops with [`ErrorKind::Cancelled`],
    /// here or in a later move.
    pub fn with_options(game: &Game, options: Options) -> Result<Self> {
        Self::set_up(game, &Setup::default(), options)
    }

    /// The position that a picture of the board shows, as `--board` and `--turn` give it.
    /// [`board`](Self::board) has an example.
    pub fn from_picture(game: &Game, picture: &str, turn: Option<&str>, options: Options) -> Result<Self> {
        let picture = Some(Source::new("the picture", picture));
        Self::set_up(game, &Setup { picture, turn: turn.map(str::to_owned), ..Setup::default() }, options)
    }

    fn set_up(game: &Game, setup: &Setup, options: Options) -> Result<Self> {
        let random = seeds::lone_game_stream(options.seed);
        let mut position = Self::blank(game, random, EventSink::new(options.listener));
        position.machine.cancel = options.cancel;
        position.arrange(setup)?;
        Ok(position)
    }

    /// The same position, which `cancel` stops in place of any earlier flag. A clone can so be stopped by itself.
    pub fn cancel_by(mut self, cancel: &Cancel) -> Self {
        self.machine.cancel = Some(cancel.clone());
        self
    }

    /// From now on, chance and `random` follow this seed. A clone draws just as its original will, so give
    /// each clone a seed of its own to sample what may happen.
    pub fn reseed(&mut self, seed: u64) {
        self.replace_stream(seeds::copy_stream(seed));
    }

    pub(super) fn replace_stream(&mut self, random: Stream) {
        // Taking a move back would otherwise bring back the old stream.
        for ply in &mut self.history {
            ply.before.random = random.clone();
        }
        self.machine.random = random;
    }

    /// The start position with a setup's facts, but not yet its moves.
    pub(crate) fn arranged(game: &Game, random: Stream, sink: EventSink, setup: &Setup) -> Result<Self> {
        let mut position = Self::blank(game, random, sink);
        position.arrange(setup)?;
        Ok(position)
    }

    /// A position that has no facts until [`Position::arrange`] is called.
    pub(crate) fn blank(game: &Game, random: Stream, sink: EventSink) -> Self {
        let referee = Arc::clone(&game.0);
        let mut machine = game.program().machine();
        machine.random = random;
        Self {
            referee,
            machine,
            sink,
            legal: Moves::default(),
            history: Vec::new(),
            start_firings: 0,
            nature: Nature::Real,
            observations: Observations::default(),
            totals: None,
        }
    }

    pub(crate) fn arrange(&mut self, setup: &Setup) -> Result<()> {
        self.start_firings = self.referee.start(&mut self.machine, &mut self.sink, setup, &mut self.legal)?;
        // A sink that records marks needs the undo trail, to roll back to them.
        if self.sink.marks.is_none() {
            self.machine.memory.commit();
        }
        let is_plain = setup.facts.is_empty() && setup.picture.is_none() && setup.turn.is_none();
        self.observe_from_here(if is_plain { &Event::Start } else { &Event::SetUp });
        Ok(())
    }

    fn observe_from_here(&mut self, event: &Event) {
        let Self { referee, machine, legal, .. } = self;
        self.observations =
            Observations::new(event, Reached { referee, machine, legal, plies: self.history.len() });
    }

    /// To be called after a change that no move made. The players then take the position for a new start.
    pub(crate) fn note_edit(&mut self) {
        self.observe_from_here(&Event::SetUp);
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

    /// The probability of each of the [legal moves](Self::legal_moves), if they are chance's. Otherwise it is empty.
    pub fn odds(&self) -> Vec<f64> {
        if self.legal.is_chance { self.legal.odds() } else { Vec::new() }
    }

    /// Whether the game has ended.
    pub fn is_over(&self) -> bool {
        self.referee.is_over(&self.machine)
    }

    /// How the game ended for a seat. `None` if it has not ended, or there is no such seat.
    pub fn outcome(&self, seat: usize) -> Option<Outcome> {
        if seat >= self.referee.program.game().players.len() {
            return None;
        }
        self.referee.outcome(&self.machine, seat)
    }

    /// What the finished game is worth to a seat, by the game's `payoff`. `None` if it has not ended, declares
    /// no payoff, or has no such seat.
    ///
    /// ```
    /// use gatta::{Loader, Position};
    ///
    /// let text = "game gift { players giver, taker  payoff ?player = if ?player == taker { 5 } else { 0 } }
    ///     move give() { then draw }";
    /// let mut position = Position::new(&Loader::new().file("gift.rules", text).game("gift.rules")?)?;
    /// position.play(&position.legal_moves()[0])?;
    /// assert_eq!(position.payoff(1)?, Some(5.0));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn payoff(&mut self, seat: usize) -> Result<Option<f64>> {
        if self.outcome(seat).is_none() || self.referee.program.game().payoff.is_none() {
            return Ok(None);
        }
        if let Some(totals) = &self.totals {
            return totals.payoffs[seat].clone();
        }
        self.referee.payoff(&mut self.machine, seat).map(Some)
    }

    /// Every fact, built-in ones included, in the order of values.
    pub fn facts(&self) -> Vec<Fact> {
        self.referee.program.export_all(&self.machine, Kind::is_positional)
    }

    /// The moves so far, chance's included.
    pub fn moves(&self) -> Vec<Fact> {
        self.history.iter().filter_map(|ply| ply.chosen.as_ref()).map(|chosen| self.export(chosen)).collect()
    }

    /// The game's `measure`s, by name. Until the game is over, a [view](Self::seen_by) refuses if any can read a hidden fact.
    pub fn measures(&mut self) -> Result<Vec<(String, Value)>> {
        if let Some(totals) = &self.totals {
            return totals.measures.clone();
        }
        if self.nature == Nature::View {
            self.referee.check_measures_are_public()?;
        }
        let words = self.referee.measure_words(&mut self.machine)?;
        let values = words.into_iter().map(|word| self.machine.heap.export(word));
        Ok(self.referee.measure_names().into_iter().zip(values).collect())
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

    fn play_checked(&mut self, chosen: &Move) -> Result<()> {
        self.check_playable()?;
        match self.legal.list.iter().position(|listed| listed == chosen) {
            Some(index) => self.play_listed(index),
            None => Err(self.illegal_move(chosen)),
        }
    }

    /// Plays the moves that a text lists. Where chance is due and the next move is a player's, chance's
    /// is drawn.
    pub(crate) fn play_written(&mut self, source: &Arc<Source>) -> Result<()> {
        for (index, chosen) in self.parse_moves(source)?.iter().enumerate() {
            if !self.referee.is_chance_kind(chosen.kind) {
                self.play_chance()?;
            }
            if let Err(error) = self.play_checked(chosen) {
                return Err(error.with_note(format!("it is move {} of {}", index + 1, source.name)));
            }
        }
        Ok(())
    }

    /// Reads moves that are written as facts. They need not be legal.
    pub(super) fn parse_moves(&mut self, source: &Arc<Source>) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        read_facts(&self.referee.program, &mut self.machine, source, |_, kind, fields| {
            moves.push(Move { kind, fields: fields.into() });
            Ok(())
        })?;
        Ok(moves)
    }

    /// Plays chance's moves, drawn from the game's seed, until a player is due.
    pub fn play_chance(&mut self) -> Result<()> {
        while self.legal.is_chance {
            self.check_playable()?;
            let random = self.machine.random.clone();
            let drawn = self.legal.draw(&mut self.machine.random);
            self.play_listed(drawn).inspect_err(|_| self.machine.random = random.clone())?;
            // Taking the move back takes its draw back too.
            if let Some(ply) = self.history.last_mut() {
                ply.before.random = random;
            }
        }
        Ok(())
    }

    pub(crate) fn play_listed(&mut self, index: usize) -> Result<()> {
        self.play_legal(self.legal.list[index].clone())
    }

    pub(super) fn play_legal(&mut self, chosen: Move) -> Result<()> {
        self.check_playable()?;
        if self.history.len() >= self.machine.limits.moves {
            return Err(too_many_moves(self.history.len()));
        }
        let before = self.machine.checkpoint();
        let seat = if self.legal.is_chance { None } else { Some(self.turn()) };
        let printed = self.sink.printed.len();
        let played = self.referee.advance(&mut self.machine, &mut self.sink, &chosen, Some(&mut self.legal));
        if self.observations.are_kept() && played.is_ok() {
            let Self { referee, machine, legal, .. } = self;
            let reached = Reached { referee, machine, legal, plies: self.history.len() + 1 };
            self.observations.add_move(&chosen, seat, reached);
        }
        self.history.push(Ply { chosen: Some(chosen), seat, before });
        if played.is_err() {
            self.sink.printed.truncate(printed);
            self.undo();
        }
        played
    }

    #[inline]
    pub(crate) fn check_playable(&self) -> Result<()> {
        if self.nature == Nature::View {
            return Err(Error::usage(
                "this position is only what one player sees, so it cannot be played on",
            ));
        }
        Ok(())
    }

    /// The player whose turn it is gives up, and so loses.
    pub fn resign(&mut self) -> Result<()> {
        self.check_playable()?;
        if self.is_over() {
            return Err(Error::usage("the game is over"));
        }
        let seat = self.turn();
        self.history.push(Ply { chosen: None, seat: Some(seat), before: self.machine.checkpoint() });
        self.legal.clear();
        let declared = self.referee.declare(&mut self.machine, &mut self.sink, Verb::Lose, seat);
        if declared.is_err() {
            self.undo();
        }
        declared
    }

    /// Ends the game in a draw, without a move.
    pub(crate) fn adjudicate(&mut self) -> Result<()> {
        self.history.push(Ply { chosen: None, seat: None, before: self.machine.checkpoint() });
        self.legal.clear();
        self.referee.declare(&mut self.machine, &mut self.sink, Verb::Draw, 0)
    }

    /// Makes it a seat's turn without a move, and settles. After an error the position is not to be used.
    #[cfg(feature = "cli")]
    pub(crate) fn give_turn(&mut self, seat: usize) -> Result<()> {
        let mark = self.machine.memory.mark();
        self.referee.set_turn(&mut self.machine, seat);
        Settling::after(&self.referee, mark).run(&mut self.machine, &mut self.sink)?;
        self.referee.conclude(&mut self.machine, &mut self.sink, Some(&mut self.legal))?;
        self.note_edit();
        Ok(())
    }

    /// Takes back the last move or resignation, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        if self.history.is_empty() || self.nature == Nature::View {
            return false;
        }
        self.rewind(self.history.len() - 1);
        true
    }

    /// Takes back all but the first `plies`.
    pub(crate) fn rewind(&mut self, plies: usize) {
        let Some(first_undone) = self.history.drain(plies..).next() else { return };
        self.machine.roll_back(&first_undone.before);
        // Going back must not fail, so it cannot be cancelled.
        let cancel = self.machine.cancel.take();
        self.referee.list_moves(&mut self.machine, &mut self.legal).expect("these moves were listed before");
        self.machine.cancel = cancel;
        if !self.observations.rewind(plies) {
            self.note_edit();
        }
    }

    pub(crate) fn export(&self, listed: &Move) -> Fact {
        self.referee.export(&self.machine, listed)
    }

    /// The latest move of the player in a seat, if the viewer has seen it.
    pub(crate) fn latest_move(&self, seat: usize, viewer: Viewer) -> Option<&Move> {
        let mut own = self.history.iter().rev().filter(|ply| ply.seat == Some(seat));
        let latest = own.find_map(|ply| ply.chosen.as_ref())?;
        if self.referee.shows_move(latest, Some(seat), viewer) { Some(latest) } else { None }
    }

    /// How many moves the players have made.
    pub(crate) fn length(&self) -> usize {
        self.history.iter().filter(|ply| ply.seat.is_some() && ply.chosen.is_some()).count()
    }

    /// The moves so far, as `--moves` takes them.
    pub(crate) fn line(&self) -> String {
        self.referee.program.literals(&self.moves()).join(" ")
    }

    pub(super) fn illegal_move(&self, chosen: &Move) -> Error {
        const MAX_SHOWN: usize = 12;
        let moves = self.legal_moves();
        let reason = match moves.len() {
            0 => "the game is over".to_owned(),
            1..=MAX_SHOWN => format!("play {}", listing(self.referee.program.literals(&moves), "or")),
            count => format!("there are {count} legal moves, such as `{}`", moves[0]),
        };
        Diagnostic::error(format!("`{}` is not a legal move here", self.export(chosen)))
            .with_help(reason)
            .into_error(ErrorKind::Run)
    }
}

#[cfg(test)]
mod tests {
    use crate::flat::Backend;
    use crate::{Cancel, ErrorKind, Fact, Limits, Loader, Options, Position};

    /// Settling never ends once there is a `clock`.
    const ENDLESS: &str = "
        game endless { players solo }
        fact clock(n: int) key()
        move start() { when not clock(_) then assert clock(0) }
        rule tick { when clock(?n) then assert clock((?n + 1) % 10) }";

    fn loader(text: &str) -> Loader {
        Loader::new().limits(Limits { firings: u64::MAX, ..Limits::default() }).file("endless.rules", text)
    }

    #[test]
    fn cancelling_stops_the_settling_of_the_start_position() {
        let text = format!("{ENDLESS}\ninit {{ clock(0) }}");
        let game = loader(&text).game("endless.rules").unwrap();
        let cancel = Cancel::new();
        let options = Options::new().cancel_by(&cancel);
        let worker = std::thread::spawn(move || Position::with_options(&game, options).err());
        cancel.cancel();
        assert_eq!(worker.join().unwrap().unwrap().kind(), ErrorKind::Cancelled);
    }

    #[test]
    fn a_cancelled_move_changes_nothing_whether_or_not_it_is_compiled() {
        for loader in [loader(ENDLESS).compile(false), loader(ENDLESS).backend(Backend::MachineCode)] {
            let game = loader.game("endless.rules").unwrap();
            let cancel = Cancel::new();
            let mut position = Position::with_options(&game, Options::new().cancel_by(&cancel)).unwrap();
            let facts = position.facts();
            let start = Fact::new("start", [0; 0]);
            cancel.cancel();
            assert_eq!(position.play(&start).unwrap_err().kind(), ErrorKind::Cancelled);
            assert_eq!(position.facts(), facts);
            assert_eq!(position.legal_moves(), [start]);
        }
    }
}
