//! Loads what a learner may use.

use std::path::PathBuf;

use super::origin::Origin;
use super::{Loader, bundle};
use crate::game::Game;
use crate::learn::LearnerSpec;
use crate::source::{Diagnostic, ErrorKind, Result, on_a_deep_stack};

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
        self.spec_at(name, &origin, game)
    }

    pub(super) fn spec_at(&self, name: &str, origin: &Origin, game: &Game) -> Result<LearnerSpec> {
        on_a_deep_stack(|| {
            let unit = self.policy_unit(name, origin, game)?;
            let declarations = unit.declarations.clone();
            let (policy, twins) = self.compile_with_twins(name, unit, game)?;
            Ok(LearnerSpec { policy, declarations, twins })
        })
    }
}
