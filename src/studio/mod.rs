//! The studio: a page that shows the recognise-act cycle, and the server behind it.
//!
//! The page holds the whole state, as a [`protocol::Recipe`], and sends it with each request. The engine runs in a
//! second process that keeps the last run only as a cache. So the server can kill a runaway, and nothing is lost.

mod catalogue;
mod contest;
mod export;
mod frame;
mod outline;
mod page;
mod protocol;
mod run;
mod saving;
mod server;
mod staging;
mod supervisor;
mod views;
mod workbench;

pub(crate) use export::export;
pub(crate) use protocol::Setup;
pub(crate) use server::Server;
pub(crate) use staging::stage;
pub(crate) use supervisor::Supervisor;
pub(crate) use workbench::{serve_requests, studio_loader};
