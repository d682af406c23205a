//! The lazy matcher's cost, in steps, grows as the work does.

use gatta::{Engine, Loader};

/// At each size, the run has the firings given and takes at most `most` steps for each.
fn assert_steps_per_firing(text: &str, sizes_and_firings: [(u64, u64); 2], most: u64) {
    for (size, firings) in sizes_and_firings {
        let program = Loader::new().file("cost.rules", text).set("size", size).program("cost.rules").unwrap();
        let mut engine = Engine::new(&program).unwrap();
        engine.run().unwrap();
        let steps = engine.steps();
        println!("size {size}: {steps} steps, {firings} firings");
        assert_eq!(engine.firings(), firings, "size {size}");
        assert!(steps <= most * firings, "size {size}: {steps} steps for {firings} firings");
    }
}

#[test]
fn a_counter_costs_the_same_at_every_count() {
    let text = "
        param SIZE: int = 1
        fact counter(n: int)
        init { counter(0) }
        rule count_up { when ?c <- counter(?n), ?n < SIZE then modify ?c (n: ?n + 1) }";
    assert_steps_per_firing(text, [(1_000, 1_000), (20_000, 20_000)], 1);
}

#[test]
fn a_closure_costs_the_same_for_every_path() {
    let text = "
        param SIZE: int = 1
        fact edge(from: int, to: int)
        fact path(from: int, to: int)
        init { for ?n in 1..SIZE { edge(?n, ?n + 1) } }
        rule direct { when edge(?a, ?b) then assert path(?a, ?b) }
        rule onward { when edge(?a, ?b), path(?b, ?c) then assert path(?a, ?c) }";
    assert_steps_per_firing(text, [(20, 190), (200, 19_900)], 2);
}

/// Every guest could take the next seat, and an eager matcher would list them all each time.
#[test]
fn seating_tries_only_the_guests_that_it_needs() {
    let text = "
        param SIZE: int = 1
        fact guest(name: int, side: int, hobby: int)
        fact last(seat: int, name: int) key()
        init {
          for ?n in 1..=SIZE, ?hobby in 1..=3 { guest(?n, ?n % 2, ?hobby) }
          last(1, 1)
        }
        rule seat {
          when last(?seat, ?left), guest(?left, ?side, ?hobby), guest(?right, 1 - ?side, ?hobby)
          then retract guest(?left, _, _), assert last(?seat + 1, ?right)
        }";
    assert_steps_per_firing(text, [(50, 49), (800, 799)], 16);
}

#[test]
fn an_event_costs_the_same_among_any_number_of_rules() {
    for count in [20, 400] {
        let rule = |desk| format!("rule r{desk} {{ when event(?id, {desk}) then assert routed(?id) }}\n");
        let text = format!(
            "param SIZE: int = 1  fact event(id: int, desk: int)  fact routed(id: int)
             rule begin {{ then for ?id in 0..SIZE {{ assert event(?id, ?id % {count}) }} }} {}",
            (0..count).map(rule).collect::<String>()
        );
        assert_steps_per_firing(&text, [(500, 501), (5_000, 5_001)], 2);
    }
}

#[test]
fn rules_that_are_out_of_their_phase_cost_nothing() {
    let rule =
        |number| format!("rule r{number} {{ when phase(later), counter(?n), ?n == {number} then halt }}\n");
    let text = format!(
        "param SIZE: int = 1  fact counter(n: int)  fact phase(now: symbol)  init {{ counter(0) }}
         rule count_up {{ when ?c <- counter(?n), ?n < SIZE then modify ?c (n: ?n + 1) }} {}",
        (0..100).map(rule).collect::<String>()
    );
    assert_steps_per_firing(&text, [(1_000, 1_000), (10_000, 10_000)], 1);
}
