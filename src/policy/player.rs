//! A policy at play, with the facts that it keeps.

use std::sync::Arc;
use std::time::Duration;

use super::agent;
use super::decision::{Decision, MoveScores};
use super::external::Forfeit;
use super::public::Policy;
use super::runner::PolicyRunner;
use crate::compile::{Lifetime, Strategy};
use crate::engine::{EventSink, Options};
use crate::eval::{Cancel, Fault, Stream};
use crate::game::{Nature, Position, Viewer, seeds};
use crate::source::{Error, Result};
use crate::value::Fact;

/// Plays by a [`Policy`], and keeps that policy's facts from one decision and game to the next.
///
/// ```
/// use gatta::{Decision, Loader, Player, Position};
///
/// let loader = Loader::new();
/// let game = loader.game("tictactoe")?;
/// let position = Position::new(&game)?;
/// let mut expert = Player::new(&loader.policy("expert", &game)?, &position)?;
/// let Decision::Play(opening) = expert.decide(&position)? else { panic!("it resigned") };
/// assert_eq!(opening.to_string(), "place(2, 2)");
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Player {
    pub(crate) policy: Policy,
    pub(crate) random: Stream,
    pub(crate) sink: EventSink,
    /// `None` unless the policy has rules.
    pub(crate) runner: Option<Box<PolicyRunner>>,
    pub(crate) cancel: Option<Cancel>,
    /// The time for each decision.
    pub(crate) allowance: Option<Duration>,
    /// Set if its last resignation was a forfeit.
    pub(crate) forfeit: Option<Forfeit>,
}

impl Player {
    /// Runs the policy's `init` on the start position, with the default [`Options`].
    pub fn new(policy: &Policy, start: &Position) -> Result<Self> {
        Self::with_options(policy, start, Options::new())
    }

    /// Runs the policy's `init` on the start position.
    ///
    /// With [`Options::cancel_by`], another thread can stop a decision, in its rules or in its search. A call
    /// into a hook or an [`Agent`](crate::Agent) is finished first, and so is one run of compiled rules, which
    /// [`Limits::steps`](crate::Limits::steps) bounds.
    ///
    /// ```
    /// use gatta::{Cancel, ErrorKind, Loader, Options, Player, Position};
    ///
    /// let loader = Loader::new();
    /// let game = loader.game("gomoku")?;
    /// let position = Position::new(&game)?;
    /// let deep = loader.set("depth", 20).policy("alphabeta", &game)?;
    /// let cancel = Cancel::new();
    /// let mut player = Player::with_options(&deep, &position, Options::new().cancel_by(&cancel))?;
    /// let worker = std::thread::spawn(move || player.decide(&position));
    /// cancel.cancel();
    /// assert_eq!(worker.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn with_options(policy: &Policy, start: &Position, options: Options) -> Result<Self> {
        let mut player = Self {
            policy: policy.clone(),
            random: seeds::player_stream(options.seed),
            sink: EventSink::new(options.listener),
            runner: None,
            cancel: options.cancel,
            allowance: None,
            forfeit: None,
        };
        player.check_game(start)?;
        let Some(referee) = &policy.rules else { return Ok(player) };
        let strategy = options.strategy.or(referee.program.model.strategy).unwrap_or(Strategy::Order);
        let mut runner = PolicyRunner::new(referee, strategy);
        runner.machine.cancel = player.cancel.clone();
        runner.search_twin = policy.search_twin.clone();
        runner.init(start, &mut player.random, &mut player.sink)?;
        if let Some(rollout) = &policy.rollout {
            let options = Options { cancel: player.cancel.clone(), ..Options::new().seed(options.seed) };
            runner.rollout_player = Some(Box::new(Self::with_options(rollout, start, options)?));
        }
        if referee.policy().search.as_ref().is_some_and(|search| search.time.is_some()) {
            runner.precompile();
        }
        player.runner = Some(Box::new(runner));
        Ok(player)
    }

    /// Gives each decision this long, in place of its search's own budget. Its moves then depend on the machine's speed.
    pub fn set_time(&mut self, allowance: Option<Duration>) {
        self.allowance = allowance;
        if let Some(runner) = &mut self.runner {
            runner.allowance = allowance;
            if allowance.is_some() {
                runner.precompile();
            }
        }
    }

    /// Lowers its limit on memory, which also sizes its search's tables.
    #[cfg(feature = "cli")]
    pub(crate) fn limit_memory(&mut self, megabytes: usize) {
        if let Some(runner) = &mut self.runner {
            runner.machine.limits.memory = megabytes.min(runner.referee.program.model.limits.memory);
        }
    }

    /// Lets an external player prepare, off the clock. False if it has forfeited instead.
    pub(crate) fn get_ready(&mut self, position: &Position) -> bool {
        let Some(external) = &mut self.policy.external else { return true };
        self.forfeit = external.get_ready(position, self.allowance).err();
        self.forfeit.is_none()
    }

    /// Decides for the player whose turn it is.
    pub fn decide(&mut self, position: &Position) -> Result<Decision> {
        self.check_turn(position)?;
        match self.pick(position)? {
            Some(index) => Ok(Decision::Play(position.export(&position.legal.list[index]))),
            None => Ok(Decision::Resign),
        }
    }

    /// The index of its move among the legal ones, or `None` if it resigns.
    #[inline]
    pub(crate) fn pick(&mut self, position: &Position) -> Result<Option<usize>> {
        if self.is_cancelled() {
            return Err(Fault::cancelled().into());
        }
        if let Some(external) = &mut self.policy.external {
            return match external.pick(&position.view(Viewer::Seat(position.turn())), self.allowance) {
                Ok(index) => Ok(Some(index)),
                Err(forfeit) => {
                    self.forfeit = Some(forfeit);
                    Ok(None)
                }
            };
        }
        if let Some(agent) = self.policy.agent.as_deref_mut() {
            let picked = agent::pick(agent, position, &mut self.random);
            // An agent that has seen the flag may return anything, just to stop.
            if self.is_cancelled() {
                return Err(Fault::cancelled().into());
            }
            return picked.map_err(|error| self.name_in_error(error));
        }
        let Some(runner) = &self.runner else {
            return Ok(Some(self.random.below(position.legal.list.len())));
        };
        let ties = runner.referee.policy().ties;
        let move_scores = self.score_moves(position, position.turn())?;
        Ok(move_scores.pick(ties, &mut self.random))
    }

    /// One run of its rules and its search, on compiled code unless that declines.
    pub(crate) fn score_moves(&mut self, position: &Position, seat: usize) -> Result<MoveScores> {
        if let Some(move_scores) = self.score_moves_compiled(position, seat) {
            return Ok(move_scores);
        }
        let Some(runner) = &mut self.runner else { return Ok(MoveScores::default()) };
        runner.score_moves(position, seat, &mut self.random, &mut self.sink, |_, _| {})
    }

    /// Runs the rules on the final position, so that they can learn, and gets ready for another game.
    pub fn finish_game(&mut self, position: &Position, seat: usize) -> Result<()> {
        self.check_game(position)?;
        if let Some(external) = &mut self.policy.external {
            external.finish_game();
        }
        if let Some(agent) = self.policy.agent.as_deref_mut() {
            agent::finish_game(agent, position, seat).map_err(|error| self.name_in_error(error))?;
        }
        if position.outcome(seat).is_some() {
            self.score_moves(position, seat).map_err(|error| {
                error.with_note(
                    "a policy's rules run once more when the game is over; `not over()` keeps a rule out of that",
                )
            })?;
        }
        self.forget_game()
    }

    /// Gets ready for another game, and learns nothing from this one.
    pub(crate) fn forget_game(&mut self) -> Result<()> {
        let Some(runner) = &mut self.runner else { return Ok(()) };
        runner.forget(Lifetime::Game)
    }

    /// The policy's facts that last for ever, in the order of values.
    pub fn memory(&self) -> Vec<Fact> {
        let Some(runner) = &self.runner else { return Vec::new() };
        runner.referee.program.export_all(&runner.machine, |kind| kind.lasts == Lifetime::Forever)
    }

    /// The lines that the policy printed since the last call.
    pub fn take_output(&mut self) -> Vec<String> {
        std::mem::take(&mut self.sink.printed)
    }

    #[inline]
    pub(super) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }

    /// Names this player in an error of its agent's, which has no rule to point at.
    fn name_in_error(&self, error: Error) -> Error {
        error.about(&format!("the player `{}`", self.policy.name))
    }

    pub(crate) fn check_turn(&self, position: &Position) -> Result<()> {
        self.check_game(position)?;
        if position.is_over() || position.is_chance_due() {
            return Err(Error::usage("no player is to move: the game is over, or chance is due"));
        }
        if position.nature == Nature::View && position.legal.list.is_empty() {
            return Err(Error::usage("this position is the view of a player who is not to move"));
        }
        Ok(())
    }

    fn check_game(&self, position: &Position) -> Result<()> {
        if Arc::ptr_eq(&self.policy.game.0, &position.referee) {
            return Ok(());
        }
        Err(Error::usage(format!(
            "`{}` was loaded for another `Game` than this position's",
            self.policy.name
        )))
    }
}
