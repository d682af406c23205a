//! Attaches a twin to each `native` declaration, or explains why its hook is off.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::bundled;
use super::check::{Mismatch, RuleSet, Subject};
use super::hook::{Builder, FunctionBuilder, Hook};
use super::host::{BoundHost, Host};
use crate::compile::{Callable, Model, Owner};
use crate::eval::FunctionId;
use crate::game::GameTwin;
use crate::learn::Twins;
use crate::source::{Diagnostic, ErrorKind, Result, Span, did_you_mean};
use crate::syntax::ast::{Declaration, Function, Item, Name};

/// The hooks that a loader knows besides the bundled ones, and whether it is to use any.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    /// A later hook replaces an earlier one of the same name, or a bundled one.
    pub own: Vec<Hook>,
    /// By name. One is used only for a function that has no body, and then before any hook.
    pub hosts: BTreeMap<String, Host>,
    pub are_off: bool,
    pub ignore_limits: bool,
}

/// The twins of a game and of a learner. A function's twin is stored in the model.
#[derive(Default)]
pub(crate) struct BoundTwins {
    pub game: Option<Arc<dyn GameTwin>>,
    pub learner: Twins,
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
            Item::Game(game) => game.native.as_ref().is_some_and(|name| self.is_own(&name.text)),
            _ => false,
        })
    }

    fn is_own(&self, name: &str) -> bool {
        self.own.iter().any(|hook| hook.name == name)
    }

    /// Gives each `native` function its twin, and returns the other twins. A hook that cannot be used adds
    /// a warning to the model, or is an error if its function has no body to run instead.
    pub fn bind(&self, model: &mut Model, owner: Owner, declarations: &[Declaration]) -> Result<BoundTwins> {
        let game_text = Arc::clone(&model.game_text);
        // Most files have no `native`, and need no index of their names.
        let loaded = LazyCell::new(|| match owner {
            Owner::Base => RuleSet::new([declarations]),
            Owner::Policy => RuleSet::new([&*game_text, declarations]),
        });
        let mut twins = BoundTwins::default();
        for Declaration { item, .. } in declarations {
            let Some(native) = hook_name(item) else { continue };
            let has_rules = !matches!(item, Item::Function(Function { body: None, .. }));
            if has_rules && self.leaves_to_the_rules(native, model) {
                continue;
            }
            if !has_rules && self.attach_host(native, item, owner, model) {
                continue;
            }
            let attached = self.find(&native.text).and_then(|hook| {
                Binding { hook, native, loaded: &loaded, owner }.attach(item, model, &mut twins)
            });
            let Err(refusal) = attached else { continue };
            let name = &native.text;
            if !has_rules {
                let message = format!("this function has no body, and the hook `{name}` cannot be used");
                let error = refusal.explain(Diagnostic::error(message), native, model);
                return Err(error.into_error(ErrorKind::Load));
            }
            let message = format!("the hook `{name}` is off, so the rules run instead");
            model.warnings.push(refusal.explain(Diagnostic::warning(message), native, model));
        }
        check_uses(model)?;
        Ok(twins)
    }

    /// Returns false if no host function or action has this name.
    fn attach_host(&self, native: &Name, item: &Item, owner: Owner, model: &mut Model) -> bool {
        let Some(host) = self.hosts.get(&native.text) else { return false };
        let Item::Function(declared) = item else { return false };
        let Some(&Callable::Function(function)) = model.callable(&declared.name.text, owner) else {
            return false;
        };
        let bound =
            BoundHost { host: host.clone(), host_name: native.text.clone(), model: model.clone(), function };
        model.functions[function.index()].native = Some(Arc::new(bound));
        true
    }

    /// Whether to skip this hook and run the rules, even if the rules match it. If a lowered limit is the cause, it
    /// warns once.
    fn leaves_to_the_rules(&self, native: &Name, model: &mut Model) -> bool {
        let name = native.text.as_str();
        if self.are_off || (bundled::NAMES_WITHOUT_TWINS.contains(&name) && !self.is_own(name)) {
            return true;
        }
        if self.ignore_limits {
            return false;
        }
        // A twin counts no firings or steps, so it would not stop where a lowered limit stops the rules.
        let Some(limit) = model.limits.lowered_for_hooks() else { return false };
        let warning = slow_under_limit("native hooks are off", limit);
        if model.warnings.iter().all(|known| known.message() != warning.message()) {
            model.warnings.push(warning);
        }
        true
    }

    fn find(&self, name: &str) -> Result<&Hook, Refusal> {
        let known = || self.own.iter().rev().chain(bundled::HOOKS.iter());
        if let Some(hook) = known().find(|hook| hook.name == name) {
            return Ok(hook);
        }
        if bundled::NAMES_WITHOUT_TWINS.contains(&name) {
            return Err(Refusal::because("it has no Rust of its own, and runs the function's body"));
        }
        if self.hosts.contains_key(name) {
            return Err(Refusal::because("it is a host function or action, whose declaration has no body"));
        }
        let hooks = known().map(|hook| hook.name.as_str()).chain(bundled::NAMES_WITHOUT_TWINS);
        let names = hooks.chain(self.hosts.keys().map(String::as_str));
        Err(Refusal {
            help: did_you_mean(name, names),
            ..Refusal::because("no hook of that name is registered")
        })
    }
}

/// Refuses an action that is called for its value, and a function that is called as an action.
fn check_uses(model: &Model) -> Result<()> {
    for function in &model.functions {
        let is_action = function.native.as_ref().is_some_and(|native| native.is_action());
        let misuse = if is_action { function.first_value } else { function.first_action };
        if let Some(span) = misuse {
            let what =
                if is_action { "an action, so it has no value" } else { "a function, and not an action" };
            let error = Diagnostic::error(format!("`{}` is {what}", function.name));
            return Err(error.at(model.sources.locate(span)).into_error(ErrorKind::Load));
        }
    }
    Ok(())
}

/// The string after a declaration's `native`.
fn hook_name(item: &Item) -> Option<&Name> {
    match item {
        Item::Function(function) => function.native.as_ref(),
        Item::Game(game) => game.native.as_ref(),
        Item::Evolve(learner) | Item::Network(learner) => learner.native.as_ref(),
        _ => None,
    }
}

/// One `native`, with the hook that it names and the rules that it stands in.
struct Binding<'a> {
    hook: &'a Hook,
    native: &'a Name,
    loaded: &'a RuleSet<'a>,
    owner: Owner,
}

impl Binding<'_> {
    fn attach(&self, item: &Item, model: &mut Model, twins: &mut BoundTwins) -> Result<(), Refusal> {
        match (&self.hook.builder, item) {
            (Builder::Function(build), Item::Function(function)) => {
                self.attach_function(&**build, function, model)?;
            }
            (Builder::Game(build), Item::Game(_)) => {
                self.check(Subject::Game)?;
                twins.game = Some(build(model).ok_or_else(Refusal::of_parameters)?);
            }
            (Builder::Learner(build), Item::Evolve(_) | Item::Network(_)) => {
                self.check(Subject::Game)?;
                for function in listed_by_learners(model) {
                    self.check(Subject::Function(&model.functions[function.index()].name))?;
                }
                twins.learner = build(model)
                    .ok_or_else(|| Refusal::because("it does not know all that is listed here"))?;
            }
            (Builder::Function(_), _) => return Err(Refusal::because("it is the twin of a function")),
            (Builder::Game(_), _) => return Err(Refusal::because("it is the twin of a game")),
            (Builder::Learner(_), _) => return Err(Refusal::because("it is the twin of a learner")),
        }
        Ok(())
    }

    fn attach_function(
        &self,
        build: &FunctionBuilder,
        declared: &Function,
        model: &mut Model,
    ) -> Result<(), Refusal> {
        let name = &declared.name.text;
        if !self.hook.can_stand_for(name) {
            return Err(Mismatch::Differs(Some(declared.name.span)).into());
        }
        self.check(Subject::Function(name))?;
        // A function with no body does not show what it reads, so its hook may depend on the whole game.
        if declared.body.is_none() && self.hook.reference.has_game() {
            self.check(Subject::Game)?;
        }
        self.warn_of_ignored_edits(name, model);
        if let Some(&Callable::Function(function)) = model.callable(name, self.owner) {
            let twin = build(model, self.owner, function).ok_or_else(Refusal::of_parameters)?;
            model.functions[function.index()].native = Some(twin);
        }
        Ok(())
    }

    /// Warns of each edit to a function that the twin of `hooked` has its own version of.
    fn warn_of_ignored_edits(&self, hooked: &str, model: &mut Model) {
        for function in self.hook.reimplements {
            if model.callable(function, self.owner).is_none() {
                continue;
            }
            let Err(mut refusal) = self.check(Subject::Function(function)) else { continue };
            refusal.help = Some("change the tables that it is given instead".to_owned());
            let warning = Diagnostic::warning(format!(
                "the edit to `{function}` cannot change what `{hooked}` finds: that has its own `{function}`, in Rust"
            ));
            model.warnings.push(refusal.explain(warning, self.native, model));
        }
    }

    fn check(&self, subject: Subject) -> Result<(), Refusal> {
        Ok(self.hook.reference.check(&self.hook.name, subject, self.loaded)?)
    }
}

/// The functions and queries that a policy's `evolve` and `network` list.
fn listed_by_learners(model: &Model) -> Vec<FunctionId> {
    let mut listed = Vec::new();
    let Some(policy) = &model.policy else { return listed };
    if let Some(evolve) = &policy.evolve {
        listed.extend(&evolve.functions);
        listed.extend(&evolve.terminals);
    }
    if let Some(network) = &policy.network {
        listed.extend(network.features.iter().map(|feature| feature.matches));
        if let Some((function, _)) = network.output {
            listed.push(function);
        }
    }
    listed
}

/// Why a hook cannot be used.
struct Refusal {
    reason: String,
    /// The loaded declaration that differs from the hook's reference.
    difference: Option<Span>,
    help: Option<String>,
}

impl Refusal {
    fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), difference: None, help: None }
    }

    fn of_parameters() -> Self {
        Self::because("it does not accept these values of the parameters")
    }

    /// Points a diagnostic at the `native`, and adds the reason to it.
    fn explain(self, diagnostic: Diagnostic, native: &Name, model: &Model) -> Diagnostic {
        let diagnostic =
            diagnostic.at(model.sources.locate(native.span)).note(self.reason).maybe_help(self.help);
        match self.difference {
            Some(span) => diagnostic.related(model.sources.locate(span), "this differs"),
            None => diagnostic,
        }
    }
}

impl From<Mismatch> for Refusal {
    fn from(mismatch: Mismatch) -> Self {
        match mismatch {
            Mismatch::BadReference(error) => {
                Self::because(format!("the source that it carries is wrong: {error}"))
            }
            Mismatch::Differs(difference) => {
                Self { difference, ..Self::because("the rules are not those that it was written against") }
            }
        }
    }
}
