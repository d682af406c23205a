//! Follows a policy's `extends` to its base, and to that policy's base in turn.

use std::mem;

use super::files::Unit;
use super::merge::merge;
use super::origin::Origin;
use super::{Loader, bundle};
use crate::compile::Inheritance;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Sources, Span, did_you_mean, listing};
use crate::syntax::ast::{BasePolicy, Item, Name, Target};

/// An `extends` declaration.
struct Extends {
    base: BasePolicy,
    /// The span of the base's name or path.
    span: Span,
}

impl Loader {
    /// Replaces the `extends` of the policy at `origin`, if it has one, by the declarations that it inherits.
    /// `game` is the name of the game that it is given.
    pub(super) fn inherit(&self, mut unit: Unit, origin: &Origin, game: &str) -> Result<Unit> {
        let first_file = unit.sources.len();
        let mut chain = vec![origin.clone()];
        let mut variants = Vec::new();
        // In each round, `unit.declarations` are those of the last policy in the chain.
        while let Some(extends) = take_extends(&mut unit)? {
            let location = unit.sources.locate(extends.span);
            let at_extends = |error: Error| error.or_at(location.clone());
            let variant_game = self.declared_game(&unit, game)?;
            let base = find_base(&extends, &unit, variant_game.as_deref()).map_err(at_extends)?;
            check_no_circle(&chain, &base).map_err(at_extends)?;
            variants.push(mem::take(&mut unit.declarations));
            self.files.read_into(&base, &mut unit, chain.len()).map_err(at_extends)?;
            self.check_base(&unit, &base, variant_game.as_deref(), game).map_err(at_extends)?;
            chain.push(base);
        }
        if variants.is_empty() {
            return Ok(unit);
        }

        let repeated_files = unit.repeated_files();
        let mut omitted = Vec::new();
        for variant in variants.into_iter().rev() {
            let mut own = Vec::new();
            for declaration in variant {
                let is_header = matches!(declaration.item, Item::Policy(_));
                if repeated_files.contains(&declaration.span.file) && !is_header {
                    omitted.push(declaration.span);
                } else {
                    own.push(declaration);
                }
            }
            unit.declarations = merge(mem::take(&mut unit.declarations), own, &mut omitted);
        }
        unit.inheritance = Some(Inheritance { first_file, omitted });
        Ok(unit)
    }

    /// The name of the game that the unit's `policy for` means. `None` for any game.
    pub(super) fn declared_game(&self, unit: &Unit, given: &str) -> Result<Option<String>> {
        match unit.target() {
            None | Some((Target::Any, _)) => Ok(None),
            Some((Target::Bundled(name), _)) => {
                if name.text != given {
                    unit.bundled_game(name)?;
                }
                Ok(Some(name.text.clone()))
            }
            Some((Target::Path(path), declared_in)) => {
                // A policy that is given a game does not need the file that it names.
                let name = self.name_of_game_at(&declared_in.join(&path.text));
                Ok(Some(name.unwrap_or_else(|| given.to_owned())))
            }
        }
    }

    fn name_of_game_at(&self, origin: &Origin) -> Option<String> {
        let unit = self.files.read(origin, Sources::default()).ok()?;
        unit.declarations.into_iter().find_map(|declaration| match declaration.item {
            Item::Game(game) => Some(game.name.text),
            _ => None,
        })
    }

    /// Checks that the unit's declarations, which were read from `base`, are a policy that suits the variant's game.
    fn check_base(&self, unit: &Unit, base: &Origin, variant_game: Option<&str>, given: &str) -> Result<()> {
        if unit.target().is_none() {
            let help = "a base begins `policy for GAME`; include any other file by `use`";
            return Err(refusal(format!("`{base}` is not a policy, so it cannot be extended"), help));
        }
        let Some(base_game) = self.declared_game(unit, given)? else { return Ok(()) };
        if variant_game == Some(base_game.as_str()) {
            return Ok(());
        }
        let variant_game = variant_game.unwrap_or(bundle::ANY);
        let message = format!("`{base}` is a policy for `{base_game}`, but this one is for `{variant_game}`");
        Err(refusal(message, "a base must be for the same game, or for `any`"))
    }
}

/// Removes the unit's `extends`, of which it may have only one.
fn take_extends(unit: &mut Unit) -> Result<Option<Extends>> {
    let mut found: Option<Extends> = None;
    for declaration in &unit.declarations {
        let Item::Extends(base) = &declaration.item else { continue };
        let (BasePolicy::Bundled(name) | BasePolicy::Path(name)) = base;
        if let Some(first) = &found {
            return Err(Diagnostic::error("a policy can extend only one other")
                .at(unit.sources.locate(name.span))
                .related(unit.sources.locate(first.span), "it extends this already")
                .into_error(ErrorKind::Load));
        }
        found = Some(Extends { base: base.clone(), span: name.span });
    }
    unit.declarations.retain(|declaration| !matches!(declaration.item, Item::Extends(_)));
    Ok(found)
}

/// `game` is `None` if the variant is for any game.
fn find_base(extends: &Extends, unit: &Unit, game: Option<&str>) -> Result<Origin> {
    match &extends.base {
        BasePolicy::Bundled(name) => find_bundled_base(name, game),
        BasePolicy::Path(path) => {
            let declared_in = unit.origin_of(path.span).expect("a unit knows the origin of its own text");
            Ok(declared_in.join(&path.text))
        }
    }
}

fn find_bundled_base(name: &Name, game: Option<&str>) -> Result<Origin> {
    let name = name.text.as_str();
    if name == "random" {
        let help = "leave out `extends`: a policy plays at random wherever its rules do not decide";
        return Err(refusal("`random` has no declarations to extend".to_owned(), help));
    }
    let mut known = Vec::new();
    for folder in game.into_iter().chain([bundle::ANY]) {
        let policies = bundle::bundled_policies(folder);
        if policies.contains(&name) {
            return Ok(bundle::policy_origin(folder, name));
        }
        known.extend(policies);
    }
    let help = did_you_mean(name, known.iter().copied()).unwrap_or_else(|| {
        format!("choose {}, or name a file: `extends \"{name}.rules\"`", listing(&known, "or"))
    });
    let game = game.unwrap_or(bundle::ANY);
    Err(refusal(format!("there is no bundled policy `{name}` for `{game}`"), &help))
}

/// Each policy in `chain` extends the next, and the last extends `base`.
fn check_no_circle(chain: &[Origin], base: &Origin) -> Result<()> {
    let canonical = base.canonical();
    let Some(start) = chain.iter().position(|origin| origin.canonical() == canonical) else { return Ok(()) };
    let circle: Vec<String> = chain[start..].iter().map(|origin| format!("`{origin}`")).collect();
    Err(Diagnostic::error("a policy cannot extend itself")
        .note(format!("{} extends {}", circle.join(" extends "), circle[0]))
        .into_error(ErrorKind::Load))
}

fn refusal(message: String, help: &str) -> Error {
    Diagnostic::error(message).with_help(help).into_error(ErrorKind::Load)
}

#[cfg(all(test, feature = "studio"))]
mod tests {
    use crate::load::{Loader, Sandbox};

    #[test]
    fn a_sandbox_confines_the_base() {
        let outside = tempfile::tempdir().unwrap();
        let base = outside.path().join("base.rules");
        std::fs::write(&base, "policy for any").unwrap();
        let loader = Loader::new()
            .file("outside.rules", format!("policy for any extends {:?}", base.to_str().unwrap()))
            .file("bundled.rules", "policy for any extends mcts");
        let game = loader.game("tictactoe").unwrap();
        assert!(loader.policy("outside.rules", &game).is_ok());

        let loader = loader.sandboxed(Sandbox::around_current_folder().unwrap());
        let error = loader.policy("outside.rules", &game).err().unwrap();
        assert!(error.to_string().contains("outside the folder"), "{error}");
        assert!(loader.policy("bundled.rules", &game).is_ok());
    }
}
