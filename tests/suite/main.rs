//! The tests that use gatta from outside. They share one binary, which links once.

mod cases;
mod commands;
mod errors;
mod examples;
mod games;
mod limits;
mod manual;
mod matchers;
mod support;
mod tictactoe;
