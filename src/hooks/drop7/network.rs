//! The network's twin: its inputs, its games of training and its search, on the simulator.

use std::sync::Arc;

#[cfg(feature = "cli")]
use super::environment::SimulatedEnvironment;
use super::facts::Kinds;
use super::feature_extractor::{FeatureExtractor, View};
use super::hashes::Hashes;
use super::search::Drop7Search;
use crate::compile::{Kind, Model};
use crate::eval::Machine;
#[cfg(feature = "cli")]
use crate::game::Position;
#[cfg(feature = "cli")]
use crate::learn::network::Environment;
use crate::learn::network::{Inputs, Net, NetworkTwin};
use crate::search::selective::SearchTwin;

pub(super) struct Drop7Network<V> {
    kinds: Kinds,
    extractor: Arc<FeatureExtractor<V>>,
}

impl<V: View> Drop7Network<V> {
    pub fn new(model: &Model) -> Option<Self> {
        Some(Self {
            kinds: Kinds::for_policy(model)?,
            extractor: Arc::new(FeatureExtractor::new(model, model.policy.as_ref()?.network.as_ref()?)?),
        })
    }
}

impl<V: View> NetworkTwin for Drop7Network<V> {
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool {
        let Some(state) = self.kinds.read(machine) else { return false };
        self.extractor.read(&state, inputs);
        true
    }

    fn search(&self, model: &mut Model, net: Arc<Net>) -> Option<Arc<dyn SearchTwin>> {
        let kinds = Kinds::for_policy(model)?;
        let hashes = Hashes::new(model, &kinds)?;
        let state_kinds = model.kinds_where(Kind::is_positional);
        Some(Arc::new(Drop7Search {
            kinds,
            state_kinds,
            hashes,
            extractor: Arc::clone(&self.extractor),
            net,
        }))
    }

    #[cfg(feature = "cli")]
    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>> {
        if self.kinds.hand(&start.machine).is_some() {
            return None;
        }
        let start = self.kinds.read(&start.machine)?;
        Some(Box::new(SimulatedEnvironment::new(Arc::clone(&self.extractor), start)))
    }
}
