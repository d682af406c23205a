//! A value network over sparse features, trained by temporal differences on its own play.

#[cfg(feature = "cli")]
mod actor;
#[cfg(feature = "cli")]
mod environment;
mod inputs;
#[cfg(feature = "cli")]
mod learner;
#[cfg(feature = "cli")]
mod listing;
mod net;
#[cfg(feature = "cli")]
mod parallel;
#[cfg(feature = "cli")]
mod rules_environment;
#[cfg(feature = "cli")]
mod training;
mod twin;
mod value_function;
mod weights;

#[cfg(feature = "cli")]
pub(crate) use environment::{Choice, Environment, Transition};
pub(crate) use inputs::Inputs;
pub(crate) use net::Net;
#[cfg(feature = "cli")]
pub(crate) use training::Training;
pub(crate) use twin::NetworkTwin;
pub(crate) use value_function::attach;
#[cfg(feature = "cli")]
pub(crate) use weights::CurvePoint;
