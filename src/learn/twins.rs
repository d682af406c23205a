//! The faster versions of a learner's work that a hook can supply.

use std::sync::Arc;

#[cfg(feature = "cli")]
use super::evolve::EvolveTwin;
use super::network::NetworkTwin;

/// What a learner's hook supplies.
#[derive(Clone, Default)]
pub(crate) struct Twins {
    #[cfg(feature = "cli")]
    pub evolve: Option<Arc<dyn EvolveTwin>>,
    pub network: Option<Arc<dyn NetworkTwin>>,
}
