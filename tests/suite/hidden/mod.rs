//! Games that hide facts or moves.

mod commands;
mod generated;
mod generator;
