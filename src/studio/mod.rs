//! The studio: a page that shows the recognise-act cycle, and the server behind it.
//!
//! The page holds the whole state, as a [`request::Recipe`], and sends it with each request. The rules run in a worker
//! process, which keeps the last run only as a cache. So the server can kill a worker that takes too long, and lose nothing.
//!
//! A request goes from `server.rs` through `supervisor.rs` and `process.rs` to `worker.rs`; on the site, from `site.rs`
//! to `worker.rs`. Its JSON is defined in `request.rs`, and the answer's in `reply.rs`.
//! The page's TypeScript types are generated from those, by the test in `typescript.rs`.

mod book;
mod cap;
mod catalogue;
mod editing;
mod examples;
#[cfg(not(browser))]
mod export;
mod finding;
mod frame;
mod game_frame;
mod heat;
mod loading;
mod matches;
mod outline;
#[cfg(not(browser))]
mod page;
mod parameters;
#[cfg(not(browser))]
mod process;
mod reply;
mod request;
mod rule_tests;
mod run;
mod saving;
#[cfg(not(browser))]
mod server;
#[cfg(all(feature = "site", browser))]
pub mod site;
#[cfg(not(browser))]
mod supervisor;
#[cfg(test)]
mod typescript;
mod why;
mod worker;

#[cfg(not(browser))]
pub(crate) use export::export;
pub(crate) use loading::load_setup;
#[cfg(not(browser))]
pub(crate) use process::serve_requests;
pub(crate) use request::Setup;
#[cfg(not(browser))]
pub(crate) use server::Server;
#[cfg(not(browser))]
pub(crate) use supervisor::Supervisor;
pub(crate) use worker::studio_loader;
