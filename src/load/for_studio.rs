//! What the studio asks of a loader: edited texts, a sandbox, lower limits, and the sources to show.

use std::path::Path;
use std::sync::Arc;

use super::Loader;
use super::bundle::file_or_game;
use super::origin::Origin;
use super::sandbox::Sandbox;
use crate::eval::Limits;
use crate::source::{DataFile, Result, Source};

impl Loader {
    /// As [`file`](Self::file), but the name may also be that of a bundled file.
    pub(crate) fn edited(mut self, name: &str, text: &str) -> Self {
        self.files.edit(name, text);
        self
    }

    /// Reads nothing from outside the sandbox.
    pub(crate) fn sandboxed(mut self, sandbox: Sandbox) -> Self {
        self.files.sandbox = Some(sandbox);
        self
    }

    /// Lowers the limits that are still at their defaults, and leaves the hooks on. Hooks do not enforce the
    /// lower limits exactly, so the caller must bound the time itself.
    pub(crate) fn with_default_limits(mut self, lower: Limits) -> Self {
        let default = Limits::default();
        let own = &mut self.files.limits;
        self.hooks.ignore_limits = own.lowered_for_hooks().is_none();
        if own.firings == default.firings {
            own.firings = lower.firings;
        }
        if own.steps == default.steps {
            own.steps = lower.steps;
        }
        if own.facts == default.facts {
            own.facts = lower.facts;
        }
        self
    }

    /// Reads a file of facts, named as `--facts` takes it.
    pub(crate) fn data(&self, written: &str) -> Result<Arc<Source>> {
        let file = DataFile::new(Path::new(written));
        let source = self.files.source(&Origin::Disk(file.path.clone()))?;
        Ok(Source::data(file, source.text.clone(), None))
    }

    /// The text of a file or a bundled game, whether or not it loads.
    pub(crate) fn source(&self, name: &str) -> Result<Arc<Source>> {
        self.files.source(&file_or_game(name))
    }
}
