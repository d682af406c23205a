//! What `crates/site` calls. It is no part of the API.

use std::time::Duration;

use serde::Deserialize;

use super::request::Setup;
use super::worker::{Worker, studio_loader};
use crate::eval::Limits;
use crate::load::Loader;
use crate::source::disk;
pub use crate::source::disk::Host;

/// What the page's address asks for, in place of a command line.
#[derive(Deserialize)]
struct Options {
    start: Setup,
    /// The page restarts the worker after this long.
    seconds: u64,
    firings: Option<u64>,
    steps: Option<u64>,
    facts: Option<u64>,
}

/// Answers the page's requests, in a Web Worker.
pub struct Site(Worker);

impl Site {
    /// `options` is JSON.
    pub fn new(host: &'static dyn Host, options: &str) -> Result<Self, String> {
        disk::connect(host);
        let options: Options = serde_json::from_str(options).map_err(|cause| cause.to_string())?;
        let mut limits = Limits::default();
        limits.firings = options.firings.unwrap_or(limits.firings);
        limits.steps = options.steps.unwrap_or(limits.steps);
        limits.facts = options.facts.map_or(limits.facts, |facts| facts.try_into().unwrap_or(usize::MAX));
        let loader = studio_loader(Loader::new().limits(limits)).map_err(|error| error.to_string())?;
        Ok(Self(Worker::new(loader, options.start, Duration::from_secs(options.seconds))))
    }

    /// Both are JSON.
    pub fn reply_to(&mut self, request: &str) -> String {
        self.0.reply_to(request)
    }
}

/// The language's keywords, which the page colours.
pub fn keywords() -> String {
    crate::syntax::keywords::all().join(" ")
}
