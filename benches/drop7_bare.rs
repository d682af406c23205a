//! Random games of Drop7 on the hook's bitboards, with nothing of gatta around them.
//!
//! It takes a number of games, and prints the mean of their rounds.

#![allow(dead_code, reason = "the hook has more than a playout needs")]

#[path = "../src/hooks/drop7/bitboard.rs"]
mod bitboard;
#[path = "../src/hooks/drop7/simulator.rs"]
mod simulator;

/// A linear congruential generator, whose high bits are good enough here.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |sides| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((state >> 32) * sides as u64) >> 32) as usize
    }
}

fn main() {
    let games: u64 = std::env::args().nth(1).and_then(|games| games.parse().ok()).unwrap_or(1);
    let mut luck = dice(1);
    let mut pick = dice(2);
    let mut rounds = 0;
    for _ in 0..games {
        let end = simulator::State::default().play_out(None, &mut luck, &mut pick);
        rounds += std::hint::black_box(end).rounds();
    }
    println!("{}", rounds as f64 / games as f64);
}
