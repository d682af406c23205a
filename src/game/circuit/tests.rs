//! The circuit against the naive matcher: the same moves in the same order, to the same positions.

use std::collections::BTreeSet;

use super::ground::{Refusal, ground};
use super::playout::{NO_ATOM, Play, Ready, State};
use super::{Atom, Circuit};
use crate::eval::Stream;
use crate::game::{Draws, GameState, Position};
use crate::memory::digest_of;
use crate::{Limits, Loader, Matcher};

#[path = "../../../tests/suite/matchers/conditions.rs"]
mod conditions;
#[allow(dead_code, reason = "it also writes programs, for other tests")]
#[path = "../../../tests/suite/matchers/generator.rs"]
mod generator;

const BUDGET: u64 = 8_000_000;

fn start(loader: &Loader, game: &str) -> Option<Position> {
    Position::new(&loader.clone().matcher(Matcher::Naive).use_hooks(false).game(game).unwrap()).ok()
}

/// The atoms of a position, but for those that say how it ended.
fn atoms_of(circuit: &Circuit, position: &Position) -> BTreeSet<Atom> {
    let (machine, code) = (&position.machine, &position.referee.program.code);
    let digest = |fact: crate::memory::FactRef| {
        digest_of(code.kind(fact.kind).symbol, machine.memory.fields(fact), &machine.heap)
    };
    let atoms = machine
        .memory
        .facts_of(&circuit.changing_kinds)
        .into_iter()
        .map(|fact| circuit.by_digest[&digest(fact)]);
    atoms
        .filter(|atom| !circuit.results.0.iter().chain([&circuit.results.1]).any(|pair| pair.contains(atom)))
        .collect()
}

/// Tries every legal move at each ply of a random game. Returns how many the circuit did not decline.
fn compare_moves(circuit: &Circuit, mut position: Position, plies: usize, seed: u64) -> usize {
    let (mut state, mut random, mut compared) = (State::default(), Stream::new(&[seed]), 0);
    Play { circuit, state: &mut state }.read(&position.referee, &position.machine).unwrap();
    for _ in 0..plies {
        let menus = &circuit.menus[position.turn()];
        if position.is_over() || state.signals.is_any_lit(&menus.settlers) {
            break;
        }
        let is_chance = state.signals.is_any_lit(&menus.chances);
        let lamps: Vec<usize> =
            state.signals.lit_lamps(if is_chance { &menus.chances } else { &menus.moves }).collect();
        assert_eq!(
            (is_chance, lamps.len()),
            (position.is_chance_due(), position.legal.list.len()),
            "seed {seed}"
        );
        let mut successors = Vec::new();
        for (place, lamp) in lamps.into_iter().enumerate() {
            let mut next = state.clone();
            let Some(end) = (Play { circuit, state: &mut next }).advance(lamp, is_chance) else { continue };
            position
                .play_listed(place)
                .unwrap_or_else(|error| panic!("seed {seed}: only the rules fail: {error}"));
            let held: BTreeSet<Atom> = next.holders.iter().copied().filter(|&atom| atom != NO_ATOM).collect();
            assert_eq!(held, atoms_of(circuit, &position), "seed {seed}, after {}", position.line());
            let menus = &circuit.menus[position.turn()];
            let can_move = next.signals.is_any_lit(&menus.moves) || next.signals.is_any_lit(&menus.chances);
            assert_eq!(end.is_some() || !can_move, position.is_over(), "seed {seed}");
            position.undo();
            successors.push((place, next));
        }
        compared += successors.len();
        if successors.is_empty() {
            break;
        }
        let (place, next) = successors.swap_remove(random.below(successors.len()));
        position.play_listed(place).unwrap();
        state = next;
    }
    compared
}

/// Whether the circuit played the game, from here. If so, it ended as by the rules.
fn compare_game(ready: &Ready, mut position: Position, seed: u64) -> bool {
    let seats = 0..position.referee.program.game().players.len();
    let mut draws = Draws {
        game: Stream::new(&[seed]),
        seats: seats.clone().map(|seat| Stream::new(&[seed, seat as u64])).collect(),
    };
    let Some(ending) = ready.play_out(&position.referee, &position.machine, &mut draws.clone()) else {
        return false;
    };
    let opening = position.length();
    position.machine.random = draws.game;
    position.play_chance().unwrap();
    while !position.is_over() {
        position.play_listed(draws.seats[position.turn()].below(position.legal.list.len())).unwrap();
        position.play_chance().unwrap();
    }
    let outcomes: Vec<_> = seats.filter_map(|seat| position.outcome(seat)).collect();
    let by_rules =
        (outcomes, position.length() - opening, GameState::measures(&mut position).unwrap().to_vec());
    assert_eq!((ending.outcomes.to_vec(), ending.length, ending.measures.to_vec()), by_rules, "seed {seed}");
    true
}

#[test]
fn generated_games_have_the_same_moves_and_positions() {
    const MEASURED: &str = "one, two  measure left = count(a(_, _)) - 2 * count(c(_))";
    let seeds = 600 * std::env::var("GATTA_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let (mut moves, mut games) = (0, 0);
    for seed in 0..seeds {
        let text = generator::game_and_policy(seed).0.replacen("one, two", MEASURED, 1);
        let loader = Loader::new().limits(Limits { firings: 2_000, moves: 2_000, ..Limits::default() });
        let Some(position) = start(&loader.file("toy.rules", text), "toy.rules") else { continue };
        let Ok(circuit) = ground(&position.referee, &position.machine, 100_000) else { continue };
        moves += compare_moves(&circuit, position.clone(), 8, seed);
        let ready = Ready::new(circuit, &position.referee, &position.machine).unwrap();
        games += u64::from(!position.is_over() && compare_game(&ready, position, seed));
    }
    assert!(
        moves as u64 > 2 * seeds && games > seeds / 50,
        "only {moves} moves and {games} games were compared"
    );
}

#[test]
fn real_games_are_never_declined_and_end_alike() {
    let small_gomoku = Loader::new().set("SIZE", 7).set("EXACTLY_FIVE", true);
    let examples = ["connect4", "breakthrough", "reversi", "nim"]
        .map(|name| format!("{}/examples/{name}.rules", env!("CARGO_MANIFEST_DIR")));
    let games = ["tictactoe", "pebbles"].into_iter().chain(examples.iter().map(String::as_str));
    for (loader, game) in games.map(|game| (Loader::new(), game)).chain([(small_gomoku, "gomoku")]) {
        let mut position = start(&loader, game).unwrap();
        let circuit = ground(&position.referee, &position.machine, BUDGET)
            .unwrap_or_else(|why| panic!("{game}: {why:?}"));
        assert!(compare_moves(&circuit, position.clone(), 12, 1) > 10, "{game}");
        let ready = Ready::new(circuit, &position.referee, &position.machine).unwrap();
        for seed in 0..4 {
            assert!(compare_game(&ready, position.clone(), seed), "{game}");
            position.play_listed(0).unwrap();
        }
    }
}

fn toy(rules: &str) -> (Position, Result<Circuit, Refusal>) {
    let text = format!(
        "game toy {{ players a, b }} fact n(value: int) fact gone(value: int) init {{ n(0) }} {rules}"
    );
    let position = start(&Loader::new().file("toy.rules", text), "toy.rules").unwrap();
    let circuit = ground(&position.referee, &position.machine, BUDGET);
    (position, circuit)
}

fn is_played(rules: &str) -> bool {
    let (position, circuit) = toy(rules);
    compare_game(&Ready::new(circuit.unwrap(), &position.referee, &position.machine).unwrap(), position, 1)
}

#[test]
fn a_game_that_prints_or_fails_is_left_to_the_rules() {
    let step = |actions: &str| format!("move step() {{ when ?f <- n(?n), ?n < 3 then {actions} }}");
    assert!(is_played(&step("modify ?f (value: ?n + 1)")));
    assert!(!is_played(&step("modify ?f (value: ?n + 1), print ?n")));
    assert!(!is_played(&step("modify ?f (value: ?n + 1), assert gone(div(1, 2 - ?n))")));
    assert!(!is_played(&step("retract ?f, modify ?f (value: ?n + 1)")));
    assert!(!is_played(
        &(step("modify ?f (value: ?n + 1)") + "rule again { when n(2) then assert gone(1) }")
    ));
}

#[test]
fn a_fact_that_is_asserted_anew_is_not_the_one_that_was_matched() {
    let rules = "move step() { when ?f <- n(0), not gone(1) then retract ?f, assert n(0), retract ?f, assert gone(1) }";
    assert!(!is_played(rules));
}

#[test]
fn a_counter_without_a_bound_is_followed_only_so_far() {
    let up_to = |end: u32| {
        format!(
            "move step() {{ when ?f <- n(?n) then modify ?f (value: ?n + 1) }} rule end {{ when n({end}) then draw }}"
        )
    };
    assert!(is_played(&up_to(200)));
    assert!(!is_played(&up_to(400)));
}

#[test]
fn endless_recursion_over_facts_is_refused() {
    let (_, circuit) = toy("fn deep(?n) { if gone(0) { deep(?n + 1) } else { 0 } }
        move step() { when not gone(0), deep(0) == 0 then assert gone(0) }");
    assert_eq!(circuit.err(), Some(Refusal::Unsuited));
}
