//! Loads what a learner may use, and the weights that one has learnt.

use std::borrow::Cow;
use std::path::PathBuf;

use super::files::Unit;
use super::origin::Origin;
use super::stack::on_a_deep_stack;
use super::{Loader, bundle};
use crate::compile::Model;
use crate::game::Game;
use crate::learn::{LearnerSpec, Twins, network};
use crate::source::{Diagnostic, ErrorKind, Result, read_bytes};

impl Loader {
    /// `name` is a path, or names a file in a bundled game's `learn` folder.
    pub(crate) fn spec(&self, name: &str, game: &Game) -> Result<LearnerSpec> {
        let bundled = PathBuf::from(format!("{}/learn/{name}.rules", game.name()));
        let origin = if bundle::is_path(name) {
            Origin::Disk(name.into())
        } else if bundle::text(&bundled).is_some() {
            Origin::Bundle(bundled)
        } else {
            let message = format!("`{}` has no bundled declaration `{name}`", game.name());
            let help = "write a policy file that says what the learner may use, and give it by `--with FILE`";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        };
        on_a_deep_stack(|| {
            let unit = self.policy_unit(name, &origin, game)?;
            let declarations = unit.declarations.clone();
            let (policy, twins) = self.compile_with_twins(name, unit, game)?;
            Ok(LearnerSpec { policy, declarations, twins })
        })
    }

    /// Gives a policy's network its weights. Their path is relative to the file that names them.
    pub(super) fn attach_weights(&self, model: &mut Model, unit: &Unit, twins: &Twins) -> Result<()> {
        let Some(declared) = model.policy.as_ref().and_then(|policy| policy.network.clone()) else {
            return Ok(());
        };
        let Some((path, span)) = &declared.weights else { return Ok(()) };
        let Some(declared_in) = unit.origin_of(*span) else { return Ok(()) };
        let origin = declared_in.join(path);
        let location = unit.sources.locate(*span);
        let bytes = self.read_weights(&origin).map_err(|error| error.or_at(location.clone()))?;
        network::attach(model, declared, &bytes, twins.network.clone())
            .map_err(|error| error.about(&format!("cannot use `{origin}`")).or_at(location))
    }

    fn read_weights(&self, origin: &Origin) -> Result<Cow<'static, [u8]>> {
        match origin {
            Origin::Disk(path) => {
                self.files.check_sandbox(path)?;
                Ok(Cow::Owned(read_bytes(path, self.files.limits.file_size)?))
            }
            Origin::Bundle(path) => {
                bundle::bytes(path).map(Cow::Borrowed).ok_or_else(|| bundle::no_such_file(origin))
            }
        }
    }
}
