//! Small games that hide things in many ways, and every history of each.

use std::collections::BTreeMap;

use gatta::{Fact, Game, Position, Value};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The kinds whose first field names the one player who sees them.
const PRIVATE: [&str; 3] = ["card", "mark", "strong"];
const UNSEEN: [&str; 2] = ["deck", "burnt"];
const SECRET_MOVES: [&str; 1] = ["hide"];

/// The text of a game. A chance move whose name is `loaded` weighs as much as its last field.
pub fn game(seed: u64) -> String {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    let players = pick(&["a, b", "a, b", "a, b, c"]);
    let payoff = pick(&["", "payoff ?p = 2 * points(?p) - sum(points(?q) for player(?q))"]);
    let cards = if players == "a, b" { pick(&["3", "4"]) } else { "3" };
    let holder = pick(&["Seat", "symbol"]);
    let deal = pick(&["deal(?p, ?n)", "loaded(?p, ?n) weight ?n"]);
    let mut text = format!(
        "game secrets {{ players {players}  {payoff} }}
        enum Seat {{ {players} }}
        fact card(holder: {holder}, n: int) key(holder) seen by holder
        fact mark(holder: {holder}, n: 0..=4) key(holder) seen by holder
        fact strong(holder: {holder}) seen by holder
        fact deck(n: int) seen by nobody
        fact burnt(n: int) key() seen by nobody
        fact shown(n: int)
        fact clock(n: int) key()
        init {{ clock(0) for ?n in 1..={cards} {{ assert deck(?n) }} }}
        fn tick() -> int {{ first(?n for clock(?n)) + 1 }}
        fn points(?p: symbol) -> int {{ sum(?n for card(?p, ?n)) + sum(?n for mark(?p, ?n)) - sum(?n for burnt(?n)) }}
        memo fn highest() -> int {{ max(?n for card(_, ?n)) otherwise 0 }}
        chance {deal} {{
          when let ?p = first(?q for ?q in Seat, not card(?q, _)), ?top <- deck(?n)
          then retract ?top, assert card(?p, ?n)
        }}
        move wait() {{ then assert clock(tick()) }}
        rule judge {{ when card(?p, ?n), ?n >= 3 then derive strong(?p) }}
        rule finish {{
          when clock(3)
          then win collect(?p for player(?p), points(?p) == max(points(?q) for player(?q)))
        }}
        "
    );
    text += pick(&[
        "secret move hide(?n) { when turn(?p), ?n in 0..=1 then assert mark(?p, ?n), assert clock(tick()) }",
        "secret move hide(?n) { when turn(?p), card(?p, ?c), ?n in 1..=min(?c, 2) then assert mark(?p, ?n), assert clock(tick()) }",
        "secret move hide(?n) { when turn(?p), not mark(?p, _), ?n in 1..=2 then assert mark(?p, ?n), assert turn(?p) }",
    ]);
    text += pick(&[
        "move boast() { when turn(?p), strong(?p) then assert clock(tick()) }",
        "move peek() { when turn(?p), card(?p, ?c) then assert shown(count(card(_, ?n), ?n > ?c)), assert clock(tick()) }",
        "move swap() { when turn(?p), card(?p, ?c), ?top <- deck(?n)
           then retract ?top, assert deck(?c), assert card(?p, ?n), assert clock(tick()) unless not strong(?p) }",
        // Its matches are in the order of the hidden cards.
        "move point(?p) { when ?n in 1..=4, card(?p, ?n) then assert mark(?p, ?n % 2), assert clock(tick()) }",
        // A player's legal moves tell it something that no fact does.
        "move sense() { when turn(?p), not card(?p, highest()) then assert clock(tick()) }",
    ]);
    text += pick(&[
        "",
        "chance burn(?n) { when clock(1), not burnt(_), ?n in 1..=2 then assert burnt(?n) }",
        // How many moves chance makes depends on a hidden card.
        "chance burn(?n) { when clock(1), strong(a), not burnt(_), ?n in 1..=2 then assert burnt(?n) }",
        "chance burn(?n) { when clock(2), not burnt(_), ?n in 1..=3 then assert burnt(?n), assert shown(10 + ?n % 2) }",
    ]);
    text
}

/// A history that has reached a player's turn, or the end.
#[derive(Clone)]
pub struct History {
    pub moves: Vec<Fact>,
    /// For each seat, by the manual's definition.
    seen: Vec<Vec<String>>,
    /// For each seat, with chance at its odds, the others' secret moves uniform, and any other move certain.
    pub weights: Vec<f64>,
    pub position: Position,
}

pub fn is_visible(fact: &Fact, player: &str) -> bool {
    if PRIVATE.contains(&fact.kind()) {
        return fact.fields()[0] == Value::symbol(player);
    }
    !UNSEEN.contains(&fact.kind())
}

fn visible(position: &Position, player: &str) -> String {
    let facts = position.facts().into_iter().filter(|fact| is_visible(fact, player));
    facts.map(|fact| fact.to_string()).collect::<Vec<_>>().join(" ")
}

/// Every history in which a player is to move, grouped by all that this player has seen.
pub fn information_sets(game: &Game) -> Vec<Vec<History>> {
    let players = game.players();
    let position = Position::new(game).unwrap();
    let seats = players.len();
    let mut pending = vec![History {
        moves: Vec::new(),
        seen: vec![Vec::new(); seats],
        weights: vec![1.0; seats],
        position,
    }];
    let mut sets: BTreeMap<(usize, Vec<String>), Vec<History>> = BTreeMap::new();
    while let Some(mut history) = pending.pop() {
        let legal = history.position.legal_moves();
        let mover = history.position.turn();
        let is_chance = history.position.is_chance_due();
        if !is_chance && !legal.is_empty() {
            let mut names: Vec<String> = legal.iter().map(Fact::to_string).collect();
            names.sort();
            history.seen[mover].push(names.join(" "));
            sets.entry((mover, history.seen[mover].clone())).or_default().push(history.clone());
        }
        let weight = |listed: &Fact| match listed.kind() {
            "loaded" => listed.fields()[1].as_int().unwrap() as f64,
            _ => 1.0,
        };
        let is_secret = |listed: &Fact| SECRET_MOVES.contains(&listed.kind());
        for listed in &legal {
            let mut next = history.clone();
            next.position.play(listed).unwrap();
            next.moves.push(listed.clone());
            for (seat, player) in players.iter().enumerate() {
                let view = visible(&next.position, player);
                if is_chance {
                    next.weights[seat] *= weight(listed) / legal.iter().map(weight).sum::<f64>();
                    if view != visible(&history.position, player) {
                        next.seen[seat].push(view);
                    }
                } else if is_secret(listed) && seat != mover {
                    next.weights[seat] /= legal.iter().filter(|other| is_secret(other)).count() as f64;
                    next.seen[seat].push(format!("a secret move: {view}"));
                } else {
                    next.seen[seat].push(format!("{listed}: {view}"));
                }
            }
            pending.push(next);
        }
    }
    sets.into_values().collect()
}
