//! A loaded policy.

use std::sync::Arc;

use super::ExternalPlayer;
use crate::compile::ir::Node;
use crate::compile::{Compiled, Lasts, Model, Parameter};
use crate::flat::Compiler;
use crate::game::{Game, GameTwin, Referee};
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
    /// The policy compiled on top of its game. `None` is the player `random`.
    pub(crate) rules: Option<Arc<Referee>>,
    /// The policy that plays out the games of its search.
    pub(crate) rollout: Option<Box<Policy>>,
    /// What plays in place of rules.
    pub(crate) external: Option<Box<dyn ExternalPlayer>>,
}

impl Policy {
    pub(crate) fn is_for_any(&self) -> bool {
        self.rules.iter().any(|rules| rules.policy().is_for_any)
    }

    pub(crate) fn new(name: &str, game: &Game, program: Option<Compiled>) -> Self {
        let compiler = Compiler::for_policy(&game.0).map(|compiler| Arc::new(compiler) as Arc<dyn GameTwin>);
        Self {
            name: name.to_owned(),
            game: game.clone(),
            rollout: None,
            external: None,
            rules: program.map(|program| Arc::new(Referee::new(program, game.0.twin.clone(), compiler))),
        }
    }

    /// The name or path that it was loaded by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `///` comment above `policy for`.
    pub fn doc(&self) -> &str {
        self.rules.as_ref().map_or("Picks any legal move, uniformly.", |referee| &referee.policy().doc)
    }

    /// Its own `param`s, with the values in force.
    pub fn parameters(&self) -> &[Parameter] {
        self.rules.as_ref().map_or(&[], |referee| &referee.program.model.parameters)
    }

    /// Says which of its hooks are off, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.rules.as_ref().map_or(&[], |referee| &referee.program.model.warnings)
    }

    /// Whether its choices come from a search, a hook or a learner, so that its rules do not show why it made them.
    pub(crate) fn is_opaque(&self) -> bool {
        let searches = |model: &Model| {
            model.policy.iter().any(|policy| policy.search.is_some())
                || model
                    .functions
                    .iter()
                    .flat_map(|function| &function.body)
                    .any(|body| matches!(body.node, Node::Native))
        };
        self.doc().starts_with(Self::LEARNT)
            || self.rules.iter().any(|referee| searches(&referee.program.model))
    }

    /// How the description of a policy that a learner wrote begins.
    pub(crate) const LEARNT: &str = "Learnt by ";

    /// Whether it has facts that outlast a game.
    pub(crate) fn learns(&self) -> bool {
        self.rules
            .iter()
            .flat_map(|referee| &referee.program.model.kinds)
            .any(|kind| kind.lasts == Lasts::Forever)
    }
}
