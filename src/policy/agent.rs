//! A player that is written in Rust.

use std::borrow::Cow;

use super::decision::Decision;
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Position, Viewer};
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::Fact;

/// Any error of an agent's own.
type AgentError = Box<dyn std::error::Error + Send + Sync>;

/// A player written in Rust. [`Policy::from_agent`](crate::Policy::from_agent) makes a policy of it, and
/// [`Policy::from_fn`](crate::Policy::from_fn) does the same for a closure.
///
/// Each [`Player`](crate::Player), and each thread of a [`Match`](crate::Match), plays with its own clone. A match
/// has the same results at any thread count as long as the agent takes its randomness from `seed` and
/// carries nothing from one game to the next. For an agent that learns, give the match one thread, and keep
/// what is learnt behind an [`Arc`](std::sync::Arc).
///
/// ```
/// use gatta::{Agent, Decision, Loader, Match, Outcome, Policy, Position};
///
/// /// Wins at once if it can, and otherwise plays at random.
/// #[derive(Clone)]
/// struct OnePly;
///
/// impl Agent for OnePly {
///     fn decide(
///         &mut self,
///         position: &Position,
///         seed: u64,
///     ) -> Result<Decision, Box<dyn std::error::Error + Send + Sync>> {
///         let moves = position.legal_moves();
///         let mut ahead = position.clone();
///         for candidate in &moves {
///             ahead.play(candidate)?;
///             if ahead.outcome(position.turn()) == Some(Outcome::Win) {
///                 return Ok(Decision::Play(candidate.clone()));
///             }
///             ahead.undo();
///         }
///         Ok(Decision::Play(moves[seed as usize % moves.len()].clone()))
///     }
/// }
///
/// let loader = Loader::new();
/// let game = loader.game("tictactoe")?;
/// let players = [Policy::from_agent("one-ply", &game, OnePly), loader.policy("random", &game)?];
/// let report = Match::new(&game, players).games(200).play()?;
/// assert!(report.players[0].wins > report.players[1].wins);
/// # Ok::<(), gatta::Error>(())
/// ```
pub trait Agent: Send + Sync {
    /// Decides for the player whose turn it is. There is at least one legal move.
    ///
    /// `seed` is a new random number for each decision. In a match it depends only on the match's seed, the
    /// game's number, the seat, and how many decisions that seat has made in the game.
    ///
    /// To look ahead, clone the position and play on the clone. Its random draws are not the real game's,
    /// but every clone has the same ones until it is [reseeded](Position::reseed).
    /// In a game that hides anything, the agent is given only [what it sees](Position::seen_by), and cannot play on that.
    ///
    /// An error or an illegal move is no forfeit: it fails the decision, and so the match, with an
    /// [`Error`] that names the player.
    fn decide(&mut self, position: &Position, seed: u64) -> Result<Decision, AgentError>;

    /// Called with the final position of each game, and the seat that the agent had. By default it does nothing.
    fn finish_game(&mut self, _position: &Position, _seat: usize) -> Result<(), AgentError> {
        Ok(())
    }
}

/// A closure as an agent.
#[derive(Clone)]
pub(super) struct FnAgent<F>(pub F);

impl<F> Agent for FnAgent<F>
where
    F: FnMut(&Position, u64) -> Result<Decision, AgentError> + Send + Sync,
{
    fn decide(&mut self, position: &Position, seed: u64) -> Result<Decision, AgentError> {
        (self.0)(position, seed)
    }
}

/// An [`Agent`] that can be cloned in a box.
pub(crate) trait DynAgent: Agent {
    fn clone_box(&self) -> Box<dyn DynAgent>;
}

impl<A: Agent + Clone + 'static> DynAgent for A {
    fn clone_box(&self) -> Box<dyn DynAgent> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn DynAgent> {
    fn clone(&self) -> Self {
        (**self).clone_box()
    }
}

/// The index of the agent's move among the legal ones, or `None` if it resigns. `random` is its player's stream.
pub(super) fn pick(
    agent: &mut dyn DynAgent,
    position: &Position,
    random: &mut Stream,
) -> Result<Option<usize>> {
    let seed = random.seed();
    let shown = shown_position(position, random.seed());
    match agent.decide(&shown, seed).map_err(into_error)? {
        Decision::Play(chosen) => Ok(Some(index_of(position, &chosen)?)),
        Decision::Resign => Ok(None),
    }
}

pub(super) fn finish_game(agent: &mut dyn DynAgent, position: &Position, seat: usize) -> Result<()> {
    agent.finish_game(&position.view(Viewer::Seat(seat)), seat).map_err(into_error)
}

/// The position as an agent sees it. Looking ahead must neither foresee the real game's random draws
/// nor send events to its listener, so a position that has either is copied.
fn shown_position(real: &Position, seed: u64) -> Cow<'_, Position> {
    if real.referee.hides_anything() {
        return real.view(Viewer::Seat(real.turn()));
    }
    let is_random = real.referee.calls_random || real.referee.has_chance();
    if !is_random && !real.sink.is_watching() {
        return Cow::Borrowed(real);
    }
    Cow::Owned(real.for_looking_ahead(Stream::new(&[seed])))
}

fn index_of(position: &Position, chosen: &Fact) -> Result<usize> {
    let find =
        |wanted: &Fact| position.legal.list.iter().position(|listed| position.export(listed) == *wanted);
    if let Some(index) = find(chosen) {
        return Ok(index);
    }
    // `play` says why the move is illegal, or else converts its fields to their stored form, as from 1.0 to 1.
    let mut copy = Position { sink: EventSink::default(), ..position.clone() };
    copy.play(chosen)?;
    Ok(copy.moves().last().and_then(find).expect("a move that was played is legal"))
}

/// One of gatta's own errors keeps its kind and its location.
fn into_error(cause: AgentError) -> Error {
    match cause.downcast::<Error>() {
        Ok(error) => *error,
        Err(other) => Diagnostic::error(other.to_string()).caused_by(other).into_error(ErrorKind::Run),
    }
}
