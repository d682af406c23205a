//! Native twins of functions and games: the only Rust that knows a particular game.
//!
//! The rules are the definition. A hook carries the source that it was written against, and is
//! used only while the loaded rules say the same.

mod bundled;
mod comparison;
mod drop7;
mod gomoku;
mod public;

use crate::eval::FunctionId;
use std::sync::Arc;

pub use public::{Context, GameHook, Turn};

use crate::compile::{Callable, Model, Owner};
use crate::eval::NativeFunction;
use crate::game::GameTwin;
use crate::learn::Twins;
use crate::source::{Diagnostic, ErrorKind, Result, Span, did_you_mean};
use crate::syntax::ast::{Declaration, Item, Name};
use comparison::Comparison;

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
    name: String,
    written_against: String,
    build: Build,
    /// Functions of the rules that it does not call, since it has its own in Rust.
    copies: &'static [&'static str],
}

/// Makes the twin for a model whose text matches, or refuses its parameters. It may intern symbols.
#[derive(Clone)]
enum Build {
    /// It is also given the function's owner, and its place in [`Model::functions`].
    Function(Arc<FunctionBuilder>),
    Game(Arc<GameBuilder>),
    /// Of an `evolve` or a `network`. Its source begins with the whole game.
    Learner(fn(&mut Model) -> Option<Twins>),
}

type FunctionBuilder = dyn Fn(&mut Model, Owner, FunctionId) -> Option<Arc<dyn NativeFunction>> + Send + Sync;
type GameBuilder = dyn Fn(&mut Model) -> Option<Arc<dyn GameTwin>> + Send + Sync;

impl Hook {
    /// `sources` together hold the function and all that it reaches.
    fn native_function<T: NativeFunction + 'static>(
        name: &str,
        sources: &[&str],
        build: impl Fn(&mut Model, Owner) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        let build = Arc::new(move |model: &mut Model, owner, _| Some(Arc::new(build(model, owner)?) as _));
        Self {
            name: name.to_owned(),
            written_against: sources.join("\n"),
            build: Build::Function(build),
            copies: &[],
        }
    }

    /// `sources` hold the game, and then every function or query that the twin knows.
    fn native_learner(name: &str, sources: &[&str], build: fn(&mut Model) -> Option<Twins>) -> Self {
        Self {
            name: name.to_owned(),
            written_against: sources.join("\n"),
            build: Build::Learner(build),
            copies: &[],
        }
    }

    fn native_game<T: GameTwin + 'static>(
        name: &str,
        source: &str,
        build: impl Fn(&mut Model) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        let build = Arc::new(move |model: &mut Model| Some(Arc::new(build(model)?) as _));
        Self {
            name: name.to_owned(),
            written_against: source.to_owned(),
            build: Build::Game(build),
            copies: &[],
        }
    }
}

/// The hooks that a loader knows, besides the bundled ones.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub own: Vec<Hook>,
    pub are_off: bool,
    pub ignore_limits: bool,
}

/// The twins that are not those of functions.
#[derive(Default)]
pub(crate) struct Bound {
    pub game: Option<Arc<dyn GameTwin>>,
    pub learner: Twins,
}

/// Why a hook cannot be used, and the text to blame if that is not the `native` itself.
struct Refusal {
    reason: String,
    culprit: Option<Span>,
    help: Option<String>,
}

impl Refusal {
    fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), culprit: None, help: None }
    }
}

/// Says that a lowered limit has switched a fast path off.
pub(crate) fn slow_under_limit(what: &str, limit: &str) -> Diagnostic {
    Diagnostic::warning(format!(
        "{what}, since only the register machine can stop exactly at a lowered `{limit}` limit"
    ))
    .with_help("leave that limit at its default to run at full speed")
}

impl Hooks {
    /// Whether the game names a hook that the library's user has registered.
    pub fn has_own_game(&self, model: &Model) -> bool {
        model.game_text.iter().any(|declaration| match &declaration.item {
            Item::Game(game) => {
                game.native.iter().any(|name| self.own.iter().any(|hook| hook.name == name.text))
            }
            _ => false,
        })
    }

    /// Gives each `native` function its twin, and returns the others.
    pub fn bind(&self, model: &mut Model, owner: Owner, declarations: &[Declaration]) -> Result<Bound> {
        let mut bound = Bound::default();
        for declaration in declarations {
            let (name, is_optional) = match &declaration.item {
                Item::Function(function) => (&function.native, function.body.is_some()),
                Item::Game(game) => (&game.native, true),
                Item::Evolve(learner) | Item::Network(learner) => (&learner.native, true),
                _ => continue,
            };
            let Some(name) = name else { continue };
            if is_optional && self.are_off {
                continue;
            }
            // A twin counts no firings or steps, so it would not stop where lowered limits stop the rules.
            if is_optional
                && !self.ignore_limits
                && let Some(flag) = model.limits.lowered_for_hooks()
            {
                let warning = slow_under_limit("native hooks are off", flag);
                if model.warnings.iter().all(|known| known.message() != warning.message()) {
                    model.warnings.push(warning);
                }
                continue;
            }
            match self.attach(name, &declaration.item, model, owner, declarations, &mut bound) {
                Ok(()) => {}
                Err(refusal) if is_optional => {
                    let message = format!("the hook `{}` is off, so the rules run instead", name.text);
                    model.warnings.push(refusal.explain(Diagnostic::warning(message), name, model));
                }
                Err(refusal) => {
                    let message =
                        format!("this function has no body, and the hook `{}` cannot be used", name.text);
                    return Err(refusal
                        .explain(Diagnostic::error(message), name, model)
                        .into_error(ErrorKind::Load));
                }
            }
        }
        Ok(bound)
    }

    fn attach(
        &self,
        name: &Name,
        item: &Item,
        model: &mut Model,
        owner: Owner,
        declarations: &[Declaration],
        bound: &mut Bound,
    ) -> Result<(), Refusal> {
        let known = || self.own.iter().rev().chain(bundled::HOOKS.iter());
        let hook = known().find(|hook| hook.name == name.text).ok_or_else(|| Refusal {
            help: did_you_mean(&name.text, known().map(|hook| hook.name.as_str())),
            ..Refusal::because("no hook of that name is registered")
        })?;
        let game_text = Arc::clone(&model.game_text);
        let loaded = if owner == Owner::Policy { [&*game_text, declarations] } else { [declarations, &[]] };
        let comparison = Comparison::new(hook, loaded)?;
        let refused = || Refusal::because("it does not accept these values of the parameters");
        match (&hook.build, item) {
            (Build::Game(build), Item::Game(_)) => {
                comparison.whole_game()?;
                build(model).ok_or_else(refused).map(|twin| bound.game = Some(twin))
            }
            (Build::Learner(build), Item::Evolve(_) | Item::Network(_)) => {
                comparison.game_if_carried()?;
                let policy = model.policy.as_ref();
                let of_evolve = policy
                    .iter()
                    .flat_map(|policy| &policy.evolve)
                    .flat_map(|evolve| evolve.functions.iter().chain(&evolve.terminals));
                let of_network = policy.iter().flat_map(|policy| &policy.network).flat_map(|network| {
                    network
                        .features
                        .iter()
                        .map(|feature| &feature.matches)
                        .chain(network.output.iter().map(|(function, _)| function))
                });
                of_evolve.chain(of_network).try_for_each(|&used| {
                    comparison.all_reached_from(&model.functions[used.index()].name, owner)
                })?;
                build(model)
                    .map(|twins| bound.learner = twins)
                    .ok_or_else(|| Refusal::because("it does not know all that is listed here"))
            }
            (Build::Function(build), Item::Function(declared)) => {
                comparison.all_reached_from(&declared.name.text, owner)?;
                if declared.body.is_none() {
                    comparison.game_if_carried()?;
                }
                for copy in hook.copies {
                    if model.callable(copy, owner).is_some()
                        && let Err(refusal) = comparison.all_reached_from(copy, owner)
                    {
                        let user = &declared.name.text;
                        let message = format!(
                            "the edit to `{copy}` cannot change what `{user}` finds: that has its own `{copy}`, in Rust"
                        );
                        let refusal = Refusal {
                            help: Some("change the tables that it is given instead".to_owned()),
                            ..refusal
                        };
                        model.warnings.push(refusal.explain(Diagnostic::warning(message), name, model));
                    }
                }
                if let Some(&Callable::Function(function)) = model.callable(&declared.name.text, owner) {
                    model.functions[function.index()].native =
                        Some(build(model, owner, function).ok_or_else(refused)?);
                }
                Ok(())
            }
            (Build::Learner(_), _) => Err(Refusal::because("it is the twin of a learner")),
            (Build::Game(_), _) => Err(Refusal::because("it is the twin of a game")),
            (Build::Function(_), _) => Err(Refusal::because("it is the twin of a function")),
        }
    }
}

impl Refusal {
    fn explain(self, diagnostic: Diagnostic, name: &Name, model: &Model) -> Diagnostic {
        let diagnostic =
            diagnostic.at(model.sources.locate(name.span)).note(self.reason).maybe_help(self.help);
        self.culprit.into_iter().fold(diagnostic, |diagnostic, span| {
            diagnostic.related(model.sources.locate(span), "this differs")
        })
    }
}
