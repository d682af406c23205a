//! What `crates/site` calls. It is no part of the API.

use std::time::Duration;

use super::worker::{Worker, studio_loader};
use crate::load::Loader;
use crate::source::disk;
pub use crate::source::disk::Host;

/// Answers the page's requests, in a Web Worker.
pub struct Site(Worker);

impl Site {
    /// `start` is the JSON of the setup to open first. The page restarts the worker after `timeout`.
    pub fn new(host: &'static dyn Host, start: &str, timeout: Duration) -> Result<Self, String> {
        disk::connect(host);
        let start = serde_json::from_str(start).map_err(|cause| cause.to_string())?;
        let loader = studio_loader(Loader::new()).map_err(|error| error.to_string())?;
        Ok(Self(Worker::new(loader, start, timeout)))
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
