//! Seeded games and policies, for comparing compiled runs with uncompiled ones.
//!
//! The `.grammar` files hold a weighted grammar, with a nonterminal for each type. [`grammar`] reads it,
//! [`expand`] draws from it, and [`declare`] extends it with each program's kinds, functions and queries.

mod declare;
mod expand;
mod grammar;

use expand::Generator;

/// A small game and a policy for it, which expects the game in `game.rules`.
pub fn game_and_policy(seed: u64) -> (String, String) {
    let mut generator = Generator::new(seed);
    generator.add_slots();
    let game = generator.file("game");
    let policy = generator.file("policy");
    (game, policy)
}
