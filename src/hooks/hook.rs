//! What a hook is: a name, the rules that it follows, and a way to build its twin.

use std::sync::Arc;

use super::check::Reference;
use crate::compile::{Model, Owner};
use crate::eval::{FunctionId, NativeFunction};
use crate::game::GameTwin;
use crate::learn::Twins;

/// A Rust twin of a function or a game, which `native "name"` names. [`Loader::hook`](crate::Loader::hook)
/// registers it.
///
/// ```
/// use gatta::{Engine, Hook, Loader, Value};
///
/// let source = "fn twice(?n: int) -> int { ?n * 2 }";
/// let hook = Hook::function("mine.twice", source, |_, arguments| match arguments {
///     [Value::Int(n)] => n.checked_mul(2).map(Value::Int),
///     _ => None,
/// });
/// let text = format!(r#"native "mine.twice" {source}  init {{ print twice(21) }}"#);
/// let program = Loader::new().hook(hook).file("twice.rules", text).program("twice.rules")?;
/// assert!(program.warnings().is_empty());
/// assert_eq!(Engine::new(&program)?.take_output(), ["42"]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Hook {
    pub(super) name: String,
    pub(super) reference: Arc<Reference>,
    pub(super) builder: Builder,
    /// Functions of the rules that the twin never calls, because it has Rust versions of them.
    /// Editing one cannot change the twin's results, which deserves a warning.
    pub(super) reimplements: &'static [&'static str],
}

/// Builds the twin for a model whose rules match the reference, and may intern symbols there.
/// `None` refuses the model, usually for the values of its parameters.
#[derive(Clone)]
pub(super) enum Builder {
    Function(Arc<FunctionBuilder>),
    Game(Arc<GameBuilder>),
    /// For an `evolve` or a `network`.
    Learner(fn(&mut Model) -> Option<Twins>),
}

pub(super) type FunctionBuilder =
    dyn Fn(&mut Model, Owner, FunctionId) -> Option<Arc<dyn NativeFunction>> + Send + Sync;
type GameBuilder = dyn Fn(&mut Model) -> Option<Arc<dyn GameTwin>> + Send + Sync;

impl Hook {
    pub(super) fn new(name: &str, reference: &Arc<Reference>, builder: Builder) -> Self {
        Self { name: name.to_owned(), reference: Arc::clone(reference), builder, reimplements: &[] }
    }

    /// A bundled hook is named `game.function`, and may stand only for that function.
    /// A hook of the user's own may stand for any function of its reference.
    pub(super) fn can_stand_for(&self, function: &str) -> bool {
        !self.reference.is_bundled() || self.name.split_once('.').is_some_and(|(_, own)| own == function)
    }
}

impl Builder {
    pub fn function<T: NativeFunction + 'static>(
        build: impl Fn(&mut Model, Owner, FunctionId) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        Self::Function(Arc::new(move |model, owner, function| Some(Arc::new(build(model, owner, function)?))))
    }

    pub fn game<T: GameTwin>(build: impl Fn(&mut Model) -> Option<T> + Send + Sync + 'static) -> Self {
        Self::Game(Arc::new(move |model| Some(Arc::new(build(model)?))))
    }
}
