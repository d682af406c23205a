//! Loads the weights that a network has learnt.

use std::borrow::Cow;
use std::sync::Arc;

use super::files::Unit;
use super::origin::Origin;
use super::{Loader, bundle};
use crate::compile::Model;
use crate::learn::{Twins, network};
use crate::search::selective::SearchTwin;
use crate::source::{Result, read_bytes};

impl Loader {
    /// Gives a policy's network its weights. Their path is relative to the file that names them.
    /// Gives the twin of the policy's search, if the network brings one.
    pub(super) fn attach_weights(
        &self,
        model: &mut Model,
        unit: &Unit,
        twins: &Twins,
    ) -> Result<Option<Arc<dyn SearchTwin>>> {
        let Some(declared) = model.policy.as_ref().and_then(|policy| policy.network.clone()) else {
            return Ok(None);
        };
        let Some((path, span)) = &declared.weights else { return Ok(None) };
        let Some(declared_in) = unit.origin_of(*span) else { return Ok(None) };
        let origin = declared_in.join(path);
        let location = unit.sources.locate(*span);
        let bytes = self.read_weights(&origin).map_err(|error| error.or_at(location.clone()))?;
        network::attach(model, declared, &bytes, twins.network.clone())
            .map_err(|error| error.about(&format!("cannot use `{origin}`")).or_at(location))
    }

    pub(super) fn read_weights(&self, origin: &Origin) -> Result<Cow<'static, [u8]>> {
        match origin {
            Origin::Disk(path) => {
                #[cfg(feature = "studio")]
                self.files.check_sandbox(path)?;
                Ok(Cow::Owned(read_bytes(path, self.files.limits.file_size)?))
            }
            Origin::Bundle(path) => bundle::bytes(path).ok_or_else(|| bundle::no_such_file(origin)),
        }
    }
}
