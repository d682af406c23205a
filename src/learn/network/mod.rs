//! A value network over sparse features, trained by temporal differences on its own play.

mod environment;
mod inputs;
mod listing;
mod net;
mod rules_environment;
mod training;
mod twin;
mod value_function;
mod weights;

pub(crate) use environment::{Choice, Environment, Transition};
pub(crate) use inputs::Inputs;
pub(crate) use training::Training;
pub(crate) use twin::NetworkTwin;
pub(crate) use value_function::attach;
pub(crate) use weights::CurvePoint;
