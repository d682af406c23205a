//! Thousands of generated games and policies.

use super::generator::game_and_policy;
use super::transcript::{Effort, Transcript, compare};
use crate::{Limits, Loader};

const SEEDS_IN_A_PART: u64 = 500;
const PARTS: u64 = 4;

/// The seeds are in parts so that they run side by side.
fn compare_part(part: u64) {
    let scale: u64 = std::env::var("GATTA_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let seeds = SEEDS_IN_A_PART * scale;
    let limits = Limits { moves: 60, firings: 2_000, ..Limits::default() };
    let mut with_errors = 0;
    let mut compiled_games = 0;
    let mut compiled_policies = 0;
    let mut with_graph = 0;
    for index in 0..seeds {
        let seed = index * PARTS + part;
        let (game, policy) = game_and_policy(seed);
        let loader = Loader::new().limits(limits).file("game.rules", &game).file("policy.rules", &policy);
        let effort = Effort { seed, perft_depth: 2, decisions: 5, random_games: 4, policy_games: 1 };
        let compared = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            compare(&loader, "game.rules", "policy.rules", effort)
        }));
        let Some(transcript) = compared.unwrap_or_else(|_| panic!("seed {seed}:\n{game}\n{policy}")) else {
            continue;
        };
        with_errors += u64::from(transcript.has_error);
        compiled_games += u64::from(Transcript::was_compiled(transcript.game_jobs));
        compiled_policies += u64::from(Transcript::was_compiled(transcript.policy_jobs));
        with_graph += u64::from(transcript.policy_jobs.with_graph > 0);
    }
    println!(
        "of {seeds}: {compiled_games} games and {compiled_policies} policies compiled, {with_graph} with a graph, {with_errors} errors"
    );
    assert!(compiled_games > seeds * 2 / 3, "only {compiled_games} of {seeds} games ran compiled");
    assert!(compiled_policies > seeds / 2, "only {compiled_policies} of {seeds} policies ran compiled");
    assert!(with_graph > seeds / 20, "only {with_graph} of {seeds} policies read a dependency graph");
    assert!(with_errors > seeds / 20, "only {with_errors} of {seeds} met an error");
}

#[test]
fn first_part_agrees_with_the_register_machine() {
    compare_part(0);
}

#[test]
fn second_part_agrees_with_the_register_machine() {
    compare_part(1);
}

#[test]
fn third_part_agrees_with_the_register_machine() {
    compare_part(2);
}

#[test]
fn fourth_part_agrees_with_the_register_machine() {
    compare_part(3);
}
