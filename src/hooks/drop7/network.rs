//! The network's twin: its inputs, and its games of training, on the simulator.

#[cfg(feature = "cli")]
use super::environment::SimulatedEnvironment;
use super::facts::Kinds;
use super::feature_extractor::FeatureExtractor;
use crate::compile::Model;
use crate::eval::Machine;
#[cfg(feature = "cli")]
use crate::game::Position;
#[cfg(feature = "cli")]
use crate::learn::network::Environment;
use crate::learn::network::{Inputs, NetworkTwin};

pub(super) struct Drop7Network {
    kinds: Kinds,
    extractor: FeatureExtractor,
}

impl Drop7Network {
    pub fn new(model: &Model) -> Option<Self> {
        Some(Self {
            kinds: Kinds::for_policy(model)?,
            extractor: FeatureExtractor::new(model, model.policy.as_ref()?.network.as_ref()?)?,
        })
    }
}

impl NetworkTwin for Drop7Network {
    fn read(&self, machine: &Machine, inputs: &mut Inputs) -> bool {
        let Some(state) = self.kinds.read(machine) else { return false };
        self.extractor.read(&state, inputs);
        true
    }

    #[cfg(feature = "cli")]
    fn environment(&self, start: &Position) -> Option<Box<dyn Environment>> {
        if self.kinds.hand(&start.machine).is_some() {
            return None;
        }
        let start = self.kinds.read(&start.machine)?;
        Some(Box::new(SimulatedEnvironment::new(self.extractor.clone(), start)))
    }
}
