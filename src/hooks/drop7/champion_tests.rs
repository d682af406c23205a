//! The twins of the champion's features and search, against its rules.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::compile::SearchModel;
use crate::eval::{Machine, Stream};
use crate::search::selective::SearchTwin;
use crate::search::{Budget, SearchResult};
use crate::source::Result;
use crate::{Game, Loader, Options, Player, Policy, Position};

/// Each position of a random game in which the player is to move.
fn turns(game: &Game, seed: u64) -> Vec<Position> {
    let mut position = Position::with_options(game, Options::new().seed(seed)).unwrap();
    let mut random = Stream::new(&[seed]);
    let mut turns = Vec::new();
    while !position.is_over() {
        if !position.is_chance_due() {
            turns.push(position.clone());
        }
        let moves = position.legal_moves();
        position.play(&moves[random.below(moves.len())]).unwrap();
    }
    turns
}

fn search(policy: &Policy, position: &Position, scores_every_move: bool) -> SearchResult {
    let mut player = Player::with_options(policy, position, Options::new().seed(1)).unwrap();
    player.runner.as_mut().unwrap().scores_every_move = scores_every_move;
    player.score_moves(position, 0).unwrap().search_result.unwrap()
}

#[test]
fn the_twin_gives_the_inputs_that_the_queries_do() {
    let values = |uses_hooks| {
        let loader = || Loader::new().use_hooks(uses_hooks);
        let game = loader().game("drop7").unwrap();
        let policy = loader().set("depth", 1).set("samples", 1).policy("champion", &game).unwrap();
        assert_eq!(policy.search_twin.is_some(), uses_hooks);
        turns(&game, 1).iter().map(|position| search(&policy, position, true).values).collect::<Vec<_>>()
    };
    let hooked = values(true);
    assert!(hooked.len() > 25);
    assert_eq!(hooked, values(false));
}

/// Counts the searches that a twin does not decline.
struct Counted(Arc<dyn SearchTwin>, AtomicUsize);

impl SearchTwin for Counted {
    fn search(
        &self,
        machine: &Machine,
        model: &SearchModel,
        candidates: &[usize],
        budget: &Budget,
    ) -> Option<Result<SearchResult>> {
        let searched = self.0.search(machine, model, candidates, budget)?;
        self.1.fetch_add(1, Ordering::Relaxed);
        Some(searched)
    }
}

/// A single draw or value that differed would soon change which moves are followed, and so the count of nodes.
#[test]
fn the_twin_searches_the_nodes_that_the_rules_do() {
    let game = Loader::new().set("blank_rows", 1).game("drop7").unwrap();
    let mut hooked = Loader::new().set("depth", 3).set("samples", 2).policy("champion", &game).unwrap();
    let plain = Policy { search_twin: None, ..hooked.clone() };
    let twin = Arc::new(Counted(hooked.search_twin.unwrap(), AtomicUsize::new(0)));
    hooked.search_twin = Some(twin.clone());
    let mut depths = Vec::new();
    for position in turns(&game, 2).iter().step_by(3).filter(|position| position.legal_moves().len() > 1) {
        let found = search(&hooked, position, false);
        let expected = search(&plain, position, false);
        assert_eq!((found.best, found.work, found.depth), (expected.best, expected.work, expected.depth));
        depths.extend(found.depth);
    }
    assert_eq!(twin.1.load(Ordering::Relaxed), depths.len());
    assert!(depths.contains(&1) && depths.contains(&3), "{depths:?}");
}

#[test]
fn a_search_that_evaluates_in_another_way_is_left_to_the_rules() {
    for (declaration, has_twin) in [
        ("param WITHIN: float = 0.1", true),
        ("fn worth(?_me: symbol) -> float { drops() + outlook() }", false),
        ("fn worth(?_me: symbol) -> float { rounds() - outlook() }", false),
        ("search expectimax(depth: 1, evaluate: worth)", false),
    ] {
        let loader =
            Loader::new().file("mine.rules", format!("policy for drop7 extends champion {declaration}"));
        let policy = loader.policy("mine.rules", &loader.game("drop7").unwrap()).unwrap();
        assert_eq!(policy.search_twin.is_some(), has_twin, "{declaration}");
    }
}
