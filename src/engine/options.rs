//! How a run or a game starts.

use std::sync::{Arc, Mutex};

use super::{Event, Listener};
use crate::compile::Strategy;
use crate::eval::Cancel;

/// The seed, strategy and listener of an [`Engine`](crate::Engine), a [`Position`](crate::Position)
/// or a [`Player`](crate::Player).
///
/// ```
/// use gatta::{Event, Options};
///
/// let options = Options::new().seed(7).listener(|event| {
///     if let Event::Fired(firing) = event {
///         println!("{} fired", firing.rule);
///     }
/// });
/// ```
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) seed: u64,
    pub(crate) strategy: Option<Strategy>,
    pub(crate) listener: Option<Listener>,
    pub(crate) cancel: Option<Cancel>,
    pub(crate) is_savable: bool,
}

impl Options {
    /// Seed 0, the strategy that the rules declare, and no listener.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seed of every random draw.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Overrides the strategy of a program or a policy. A game's is always `order`.
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..self }
    }

    /// Once `cancel` is set, whatever is running stops with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancel_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Lets an engine be [saved](crate::Engine::save). It then remembers which matches have fired, at some cost in
    /// time and memory.
    pub fn savable(self) -> Self {
        Self { is_savable: true, ..self }
    }

    /// Calls `listener` with each event.
    pub fn listener(self, listener: impl FnMut(&Event) + Send + 'static) -> Self {
        Self { listener: Some(Arc::new(Mutex::new(listener))), ..self }
    }
}
