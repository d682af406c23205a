//! Loads what a learner may use, and the weights that one has learnt.

use std::borrow::Cow;
use std::path::PathBuf;

use super::files::{Origin, Unit};
use super::{Loader, bundle, on_a_deep_stack};
use crate::compile::Model;
use crate::game::Game;
use crate::learn::{LearnerSpec, Twins, network};
use crate::source::{Diagnostic, Error, ErrorKind, Result, read_bytes};

impl Loader {
    /// `name` is a path, or names a file in a bundled game's `learn` folder.
    pub(crate) fn spec(&self, name: &str, game: &Game) -> Result<LearnerSpec> {
        let bundled = PathBuf::from(format!("{}/learn/{name}.rules", game.name()));
        let origin = match bundle::text(&bundled) {
            _ if bundle::is_path(name) => Origin::Disk(name.into()),
            Some(_) => Origin::Bundle(bundled),
            None => {
                return Err(Diagnostic::error(format!(
                    "`{}` has no bundled declaration `{name}`",
                    game.name()
                ))
                .with_help(
                    "write a policy file that says what the learner may use, and give it by `--with FILE`",
                )
                .into_error(ErrorKind::Usage));
            }
        };
        on_a_deep_stack(|| {
            let unit = self.policy_unit(name, &origin, game)?;
            let declarations = unit.declarations.clone();
            self.compile_with_twins(name, unit, game).map(|(policy, twins)| LearnerSpec {
                policy,
                declarations,
                twins,
            })
        })
    }

    /// Gives a policy's network the weights that it names, which lie beside the file that names them.
    pub(super) fn attach_weights(&self, model: &mut Model, unit: &Unit, twins: &Twins) -> Result<()> {
        let Some(declared) = model.policy.as_ref().and_then(|policy| policy.network.clone()) else {
            return Ok(());
        };
        let Some((origin, span)) = declared
            .weights
            .as_ref()
            .and_then(|(path, span)| Some((unit.origin_of(*span)?.join(path), *span)))
        else {
            return Ok(());
        };
        let bytes = match &origin {
            Origin::Disk(path) => self
                .files
                .check_fence(path)
                .and_then(|()| read_bytes(path, self.files.limits.file_size))
                .map(Cow::Owned),
            Origin::Bundle(path) => bundle::bytes(path)
                .map(Cow::Borrowed)
                .ok_or_else(|| Error::load(format!("there is no bundled file `{origin}`"))),
        };
        let place = unit.sources.locate(span);
        let bytes = bytes.map_err(|error| error.or_at(place.clone()))?;
        network::attach(model, declared, &bytes, twins.network.clone())
            .map_err(|error| error.about(&format!("cannot use `{origin}`")).or_at(place))
    }
}
