//! The tests that use gatta from outside. They share one binary, which links once.

mod analysis;
mod api_engine;
mod api_first_release;
mod api_inspect;
mod api_match;
mod asking;
mod board;
mod commands;
mod connect4;
mod course;
mod data;
mod debugger;
mod drop7;
mod errors;
mod examples;
mod explanations;
mod extends;
#[cfg(target_os = "linux")]
mod failures;
#[cfg(target_os = "linux")]
mod files;
mod fuzz;
mod games;
mod gomocup;
mod gomoku;
mod hints;
mod hooks;
mod imports;
mod learning;
mod limits;
mod lints;
mod manual;
mod matchers;
mod mcts;
mod memory;
mod pebbles;
mod play;
mod pvs;
mod review;
mod round_trip;
mod rule_tests;
mod search;
mod search_lines;
mod selective;
mod solve;
mod soundness;
mod speed;
mod statistics;
#[cfg(feature = "studio")]
mod studio;
mod support;
mod threats;
mod tictactoe;
mod tournaments;
mod trace;
mod tuning;
