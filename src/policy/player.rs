//! A policy at play, with the facts that it keeps.

use std::sync::Arc;
use std::time::Duration;

use super::compiled::Source;
use super::{Decision, Forfeit, MoveScores, Policy, PolicyRunner};
use crate::compile::{Lasts, Strategy};
use crate::engine::{EventSink, Options};
use crate::eval::Stream;
use crate::game::{Position, seeds};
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
    pub(crate) runner: Option<Box<PolicyRunner>>,
    pub(crate) allowance: Option<Duration>,
    /// Why its last resignation was forced on it, if it was.
    pub(crate) forfeit: Option<Forfeit>,
}

impl Player {
    /// Runs the policy's `init` on the start position, with the default [`Options`].
    pub fn new(policy: &Policy, start: &Position) -> Result<Self> {
        Self::with_options(policy, start, Options::new())
    }

    /// Runs the policy's `init` on the start position.
    pub fn with_options(policy: &Policy, start: &Position, options: Options) -> Result<Self> {
        let mut player = Self {
            policy: policy.clone(),
            random: seeds::player_stream(options.seed),
            sink: EventSink::new(options.listener),
            runner: None,
            allowance: None,
            forfeit: None,
        };
        player.check_game(start)?;
        if let Some(referee) = &policy.rules {
            let strategy = options.strategy.or(referee.program.model.strategy).unwrap_or(Strategy::Order);
            player.runner = Some(Box::new(PolicyRunner::new(
                referee,
                strategy,
                start,
                &mut player.random,
                &mut player.sink,
            )?));
        }
        if let Some((runner, rollout)) = player.runner.as_mut().zip(policy.rollout.as_deref()) {
            runner.guide =
                Some(Box::new(Self::with_options(rollout, start, Options::new().seed(options.seed))?));
        }
        if let Some(runner) = &mut player.runner
            && runner.referee.policy().search.as_ref().is_some_and(|search| search.time.is_some())
        {
            runner.prepare();
        }
        Ok(player)
    }

    /// Gives each decision this long, in place of its search's own budget. Its moves then depend on the machine's speed.
    pub fn set_time(&mut self, allowance: Option<Duration>) {
        self.allowance = allowance;
        if let Some(runner) = &mut self.runner {
            runner.allowance = allowance;
            if allowance.is_some() {
                runner.prepare();
            }
        }
    }

    /// Lowers its limit on memory, which its search's tables are sized by.
    pub(crate) fn limit_memory(&mut self, megabytes: usize) {
        if let Some(runner) = &mut self.runner {
            runner.machine.limits.memory = megabytes.min(runner.referee.program.model.limits.memory);
        }
    }

    /// False if it has forfeited instead.
    pub(crate) fn get_ready(&mut self, position: &Position) -> bool {
        let Some(external) = &mut self.policy.external else { return true };
        self.forfeit = external.get_ready(position, self.allowance).err();
        self.forfeit.is_none()
    }

    /// Decides for the player whose turn it is.
    pub fn decide(&mut self, position: &Position) -> Result<Decision> {
        self.check_turn(position)?;
        Ok(self
            .pick(position)?
            .map_or(Decision::Resign, |place| Decision::Play(position.export(&position.legal.list[place]))))
    }

    /// The place of its move among the legal ones, or `None` if it resigns.
    #[inline]
    pub(crate) fn pick(&mut self, position: &Position) -> Result<Option<usize>> {
        if let Some(external) = &mut self.policy.external {
            return Ok(external
                .pick(position, self.allowance)
                .map_err(|reason| self.forfeit = Some(reason))
                .ok());
        }
        let Some(ties) = self.runner.as_ref().map(|runner| runner.referee.policy().ties) else {
            return Ok(Some(self.random.below(position.legal.list.len())));
        };
        Ok(self.think(position, position.turn())?.pick(ties, &mut self.random))
    }

    /// One run of its rules and its search, on compiled code if that can do it.
    pub(crate) fn think(&mut self, position: &Position, seat: usize) -> Result<MoveScores> {
        if let Some(move_scores) =
            self.think_compiled(Source::Position(position), seat, position.legal.list.len())
        {
            return Ok(move_scores);
        }
        let Some(runner) = &mut self.runner else { return Ok(MoveScores::default()) };
        runner.think(position, seat, &mut self.random, &mut self.sink, |_, _| {})
    }

    /// Runs the rules on the final position, so that they can learn, and gets ready for another game.
    pub fn finish_game(&mut self, position: &Position, seat: usize) -> Result<()> {
        self.check_game(position)?;
        self.policy.external.iter_mut().for_each(|external| external.finish_game());
        if position.outcome(seat).is_some() {
            self.think(position, seat).map_err(|error| {
                error.with_note(
                    "a policy's rules run once more when the game is over; `not over()` keeps a rule out of that",
                )
            })?;
        }
        self.forget_game()
    }

    /// Gets ready for another game, and learns nothing from this one.
    pub(crate) fn forget_game(&mut self) -> Result<()> {
        self.runner.as_mut().map_or(Ok(()), |runner| runner.forget(Lasts::Game))
    }

    /// The policy's facts that last for ever, in the order of values.
    pub fn memory(&self) -> Vec<Fact> {
        self.runner.as_ref().map_or_else(Vec::new, |runner| {
            runner.referee.program.export_all(&runner.machine, |kind| kind.lasts == Lasts::Forever)
        })
    }

    /// The lines that the policy printed since the last call.
    pub fn take_output(&mut self) -> Vec<String> {
        std::mem::take(&mut self.sink.printed)
    }

    pub(crate) fn check_turn(&self, position: &Position) -> Result<()> {
        self.check_game(position)?;
        if position.is_over() || position.is_chance_due() {
            return Err(Error::usage("no player is to move: the game is over, or chance is due"));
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
