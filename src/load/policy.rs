//! Compiles a policy on top of its game.

use super::files::Unit;
use super::origin::Origin;
use super::{Loader, bundle};
use crate::compile::{Model, Owner, emit, resolve};
use crate::game::Game;
use crate::learn::Twins;
use crate::policy::Policy;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::syntax::ast::Target;

impl Loader {
    /// Reads a file that must be a policy, with all that it inherits.
    pub(super) fn policy_unit(&self, name: &str, origin: &Origin, game: &Game) -> Result<Unit> {
        let unit = self.files.read(origin, game.program().model.sources.clone())?;
        if unit.target().is_none() {
            let help = format!("a policy begins `policy for {}`", game.name());
            return Err(Diagnostic::error(format!("`{name}` is not a policy"))
                .with_help(help)
                .into_error(ErrorKind::Load));
        }
        self.inherit(unit, origin, game.name())
    }

    /// Loads a policy, and names it by its file.
    pub(crate) fn policy_at(&self, origin: &Origin, game: &Game) -> Result<Policy> {
        let name = origin.to_string();
        self.compile_policy(&name, self.policy_unit(&name, origin, game)?, game)
    }

    pub(super) fn compile_policy(&self, name: &str, unit: Unit, game: &Game) -> Result<Policy> {
        let (policy, _) = self.compile_with_twins(name, unit, game)?;
        Ok(policy)
    }

    pub(super) fn compile_with_twins(&self, name: &str, unit: Unit, game: &Game) -> Result<(Policy, Twins)> {
        let mut model = game.program().model.clone();
        model.sources = unit.sources.clone();
        model.inheritance = unit.inheritance.clone();
        let mut model = resolve(model, Owner::Policy, &unit.declarations, &self.settings)
            .map_err(|error| note_wrong_game(error, &unit, game))?;
        // A policy may be given a game other than the one that it names, but that one must exist.
        if let Some((Target::Bundled(meant), _)) = unit.target()
            && meant.text != game.name()
        {
            unit.bundled_game(meant)?;
        }
        let twins = self.hooks.bind(&mut model, Owner::Policy, &unit.declarations)?.learner;
        let search_twin = self.attach_weights(&mut model, &unit, &twins)?;
        let program = emit(model, Owner::Policy, game.program().matcher);
        let rollout = self.rollout(&program.model, &unit, game)?;
        let program = program.profiled(game.program().profiler.is_some());
        Ok((Policy { rollout, search_twin, ..Policy::new(name, game, Some(program)) }, twins))
    }

    /// The policy that a search names for its rollouts. A path is relative to the file that names it.
    fn rollout(&self, model: &Model, unit: &Unit, game: &Game) -> Result<Option<Box<Policy>>> {
        let search = model.policy.as_ref().and_then(|policy| policy.search.as_ref());
        let Some((name, span)) = search.and_then(|search| search.rollout.as_ref()) else { return Ok(None) };
        let location = unit.sources.locate(*span);
        if self.is_for_rollouts {
            let message = "a policy that plays rollouts cannot have a rollout policy of its own";
            return Err(Error::load(message).or_at(location));
        }
        let name = match unit.origin_of(*span) {
            Some(declared_in) if bundle::is_path(name) => declared_in.join(name).to_string(),
            _ => name.clone(),
        };
        let loader = Self { is_for_rollouts: true, ..self.with_settings(Vec::new()) };
        let policy = loader.policy(&name, game).map_err(|error| error.or_at(location))?;
        Ok(Some(Box::new(policy)))
    }
}

/// Says so if the policy names another game than it was given, since that is the likely cause of the error.
fn note_wrong_game(error: Error, unit: &Unit, game: &Game) -> Error {
    let given = game.name();
    match unit.target() {
        Some((Target::Bundled(meant), _)) if meant.text != given => error
            .with_note(format!("this is a policy for `{}`, but it was given the game `{given}`", meant.text)),
        Some((Target::Path(meant), declared_in)) => {
            let meant_file = declared_in.join(&meant.text).to_string();
            if game.program().model.sources.starts_with(&meant_file) {
                return error;
            }
            error.with_note(format!(
                "this is a policy for \"{}\", and it was given the game `{given}`",
                meant.text
            ))
        }
        _ => error,
    }
}
