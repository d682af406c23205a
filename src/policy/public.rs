//! A loaded policy.

use std::sync::Arc;

use super::agent::{Agent, DynAgent, FnAgent};
use super::decision::Decision;
use super::external::ExternalPlayer;
#[cfg(feature = "cli")]
use crate::compile::ir::Node;
use crate::compile::{Compiled, Lifetime, Parameter};
use crate::engine::Signature;
use crate::flat::Compiler;
use crate::game::{Game, GameTwin, Position, Referee};
use crate::search::selective::SearchTwin;
use crate::source::Diagnostic;

/// A way of choosing moves in one game. It never changes, and is cheap to clone and to share.
/// A [`Player`](crate::Player) plays by it.
///
/// ```
/// let loader = gatta::Loader::new();
/// let game = loader.game("tictactoe")?;
/// let shallow = loader.set("depth", 2).policy("alphabeta", &game)?;
/// assert_eq!((shallow.name(), &shallow.parameters()[0].value), ("alphabeta", &2.into()));
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Policy {
    pub(crate) name: String,
    pub(crate) game: Game,
    /// The policy compiled on top of its game. `None` for `random`, an agent or an external player.
    pub(crate) rules: Option<Arc<Referee>>,
    /// The policy that plays out the games of its search.
    pub(crate) rollout: Option<Box<Policy>>,
    /// A faster way to its selective search, from a hook.
    pub(crate) search_twin: Option<Arc<dyn SearchTwin>>,
    /// Another program, which plays in place of rules.
    pub(crate) external: Option<Box<dyn ExternalPlayer>>,
    /// Rust code, which plays in place of rules.
    pub(crate) agent: Option<Box<dyn DynAgent>>,
}

impl Policy {
    pub(crate) fn new(name: &str, game: &Game, program: Option<Compiled>) -> Self {
        let compiler = Compiler::for_policy(&game.0).map(|compiler| Arc::new(compiler) as Arc<dyn GameTwin>);
        Self {
            name: name.to_owned(),
            game: game.clone(),
            rollout: None,
            search_twin: None,
            external: None,
            agent: None,
            rules: program.map(|program| Arc::new(Referee::new(program, game.0.twin.clone(), compiler))),
        }
    }

    /// A policy for `game` that an [`Agent`] plays. That trait has an example.
    pub fn from_agent(name: &str, game: &Game, agent: impl Agent + Clone + 'static) -> Self {
        Self {
            name: name.to_owned(),
            game: game.clone(),
            rules: None,
            rollout: None,
            search_twin: None,
            external: None,
            agent: Some(Box::new(agent)),
        }
    }

    /// A policy for `game` that a closure plays. The closure is called as [`Agent::decide`] is.
    ///
    /// ```
    /// use gatta::{Decision, Loader, Match, Policy};
    ///
    /// let loader = Loader::new();
    /// let game = loader.game("tictactoe")?;
    /// let first = Policy::from_fn("first", &game, |position, _seed| {
    ///     Ok(Decision::Play(position.legal_moves().remove(0)))
    /// });
    /// let report = Match::new(&game, [first, loader.policy("expert", &game)?]).games(10).play()?;
    /// assert_eq!(report.players[0].wins, 0);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn from_fn<F>(name: &str, game: &Game, decide: F) -> Self
    where
        F: FnMut(&Position, u64) -> Result<Decision, Box<dyn std::error::Error + Send + Sync>>,
        F: Clone + Send + Sync + 'static,
    {
        Self::from_agent(name, game, FnAgent(decide))
    }

    /// The name or path that it was loaded by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `///` comment above `policy for`.
    pub fn doc(&self) -> &str {
        match &self.rules {
            Some(referee) => &referee.policy().doc,
            None if self.agent.is_some() => "A player written in Rust.",
            None => "Picks any legal move, uniformly.",
        }
    }

    /// Its own `param`s, with the values in force.
    pub fn parameters(&self) -> &[Parameter] {
        self.rules.as_ref().map_or(&[], |referee| &referee.program.model.parameters)
    }

    /// As [`Program::signature`](crate::Program::signature), for a name of its own or of its game's.
    pub fn signature(&self, name: &str) -> Option<Signature> {
        Signature::of(self.rules.as_ref().map_or(self.game.program(), |referee| &referee.program), name)
    }

    /// As [`Program::host_signature`](crate::Program::host_signature).
    pub fn host_signature(&self, name: &str) -> Option<Signature> {
        Signature::of_host(&self.rules.as_ref()?.program, name)
    }

    /// Says which of its hooks are off, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.rules.as_ref().map_or(&[], |referee| &referee.program.model.warnings)
    }

    /// Whether it has facts that outlast a game.
    pub(crate) fn learns(&self) -> bool {
        let Some(referee) = &self.rules else { return false };
        referee.program.model.kinds.iter().any(|kind| kind.lasts == Lifetime::Forever)
    }

    /// Whether it is the player `random`.
    #[inline]
    pub(crate) fn is_random(&self) -> bool {
        self.rules.is_none() && self.external.is_none() && self.agent.is_none()
    }
}

#[cfg(feature = "cli")]
impl Policy {
    /// How the description of a policy that a learner wrote begins.
    pub(crate) const LEARNT: &str = "Learnt by ";

    /// Whether its choices come from a search, a hook or a learner, so that its rules do not show why it made them.
    pub(crate) fn is_opaque(&self) -> bool {
        let Some(referee) = &self.rules else { return self.agent.is_some() };
        let mut bodies = referee.program.model.functions.iter().filter_map(|function| function.body.as_ref());
        let has_native_function = bodies.any(|body| matches!(body.node, Node::Native));
        self.doc().starts_with(Self::LEARNT) || referee.policy().search.is_some() || has_native_function
    }

    /// Whether it is declared `policy for any`.
    pub(crate) fn is_for_any(&self) -> bool {
        self.rules.as_ref().is_some_and(|referee| referee.policy().is_for_any)
    }
}
