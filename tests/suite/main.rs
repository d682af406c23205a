//! The tests that use gatta from outside. They share one binary, which links once.

mod analysis;
mod board;
mod cases;
mod commands;
mod connect4;
mod debugger;
mod drop7;
mod errors;
mod examples;
mod games;
mod gomoku;
mod hooks;
mod limits;
mod lints;
mod manual;
mod matchers;
mod memory;
mod pebbles;
mod play;
mod rule_tests;
mod support;
mod tictactoe;
mod trace;
