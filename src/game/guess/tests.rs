//! The filters, on games that are too long or too large to enumerate.

use super::{Accuracy, Belief};
use crate::eval::Stream;
use crate::game::{Guesses, Position};
use crate::{Fact, Game, Loader, Options};

/// Two hands from a large deck, which are played out a card at a time.
const CARDS: &str = "game cards { players a, b }
    const DECK = 30
    const HAND = 4
    fact deck(card: int) seen by nobody
    fact hand(holder: symbol, card: int) seen by holder
    fact table(card: int)
    init { for ?card in 1..=DECK { assert deck(?card) } }
    move lay(?card) { when turn(?p), ?held <- hand(?p, ?card) then retract ?held, assert table(?card) }";
const BY_CHANCE: &str = "chance deal(?p, ?card) {
      when not table(_), let ?p = first(?q for player(?q), count(hand(?q, _)) < HAND), ?top <- deck(?card)
      then retract ?top, assert hand(?p, ?card)
    }";
const IN_INIT: &str = "init {
      for ?p in [a, b], ?_i in 1..=HAND {
        let ?card = random(collect(?left for deck(?left)))
        retract deck(?card), assert hand(?p, ?card)
      }
    }";

fn game(text: &str) -> Game {
    Loader::new().file("game.rules", text).game("game.rules").unwrap()
}

/// Plays at random, and gives each position in which the first player is to move, with that player's guesses.
fn play(game: &Game, seed: u64, mut visit: impl FnMut(&Position, &Guesses, &Belief)) {
    let mut position = Position::with_options(game, Options::new().seed(seed)).unwrap();
    let mut random = Stream::new(&[seed, 1]);
    let mut belief = None;
    position.play_chance().unwrap();
    while !position.is_over() {
        if position.turn() == 0 {
            let guesses = Belief::guesses(&mut belief, &position, None).unwrap();
            visit(&position, &guesses, belief.as_ref().unwrap());
        }
        position.play_listed(random.below(position.legal.list.len())).unwrap();
        position.play_chance().unwrap();
    }
}

/// The probability of the guesses whose unseen facts pass a test.
fn odds(position: &Position, guesses: &Guesses, test: impl Fn(&[Fact]) -> bool) -> f64 {
    let passes = |&index: &usize| test(&guesses.get(index).unseen_facts(&position.referee, 0));
    (0..guesses.len()).filter(passes).map(|index| guesses.probability(index)).sum()
}

#[test]
fn the_work_grows_in_proportion_to_the_length_of_a_game() {
    let work = |rounds: usize| {
        let text =
            include_str!("../../../examples/rps.rules").replace("int = 20", &format!("int = {rounds}"));
        let mut plies = 0;
        play(&game(&text), 1, |_, _, belief| plies = belief.plies());
        plies
    };
    assert_eq!(work(201) - work(101), work(101) - work(1));
    assert!(work(201) < 10 * 200);
}

#[test]
fn a_sample_of_a_large_deal_lasts_to_the_end_of_the_hand() {
    for deal in [BY_CHANCE, IN_INIT] {
        let mut turns = 0;
        play(&game(&format!("{CARDS} {deal}")), 1, |position, guesses, _| {
            let mut seen: Vec<i64> = Vec::new();
            for fact in position.seen_by(0).facts() {
                seen.extend(fact.fields().last().and_then(|card| card.as_int()));
            }
            let is_a_deal = |unseen: &[Fact]| {
                let mut cards = seen.clone();
                cards.extend(unseen.iter().filter_map(|fact| fact.fields().last()?.as_int()));
                cards.sort_unstable();
                cards == Vec::from_iter(1..=30)
                    && unseen.iter().filter(|fact| fact.kind() == "hand").count() == 4 - turns
            };
            assert!(
                guesses.accuracy == Accuracy::Sampled
                    && (odds(position, guesses, is_a_deal) - 1.0).abs() < 1e-9
            );
            assert!(guesses.len() >= 10, "only {} guesses after {turns} turns", guesses.len());
            turns += 1;
        });
        assert_eq!(turns, 4);
    }
}

/// Four loaded coins are too many for the exact filter only because each has a label, which tells nothing.
#[test]
fn a_sample_has_nearly_the_exact_odds() {
    let text = "game coins { players a }
        fact coin(i: int, side: 0..=1, label: int) key(i) seen by nobody
        fact heads(count: int) key()
        chance toss(?side, ?label) weight 1 + 2 * ?side {
          when let ?i = count(coin(_, _, _)), ?i < 4, ?side in 0..=1, ?label in 1..=8
          then assert coin(?i, ?side, ?label)
        }
        move ask() { when not heads(_) then assert heads(sum((?i + 1) * ?side for coin(?i, ?side, _))) }
        move stop() { when heads(_) then draw }";
    let game = game(text);
    let mut position = Position::new(&game).unwrap();
    for side in [0, 0, 1, 0] {
        position.play(&Fact::new("toss", [side, 1])).unwrap();
    }
    position.play(&position.legal_moves()[0]).unwrap();
    // A total of 3 is the third coin alone, or the first two, which is three times as likely.
    let guesses = Belief::guesses(&mut None, &position, None).unwrap();
    let first_is_heads = odds(&position, &guesses, |coins| coins[0].fields()[1].as_int() == Some(1));
    assert!(guesses.accuracy == Accuracy::Sampled && (first_is_heads - 0.75).abs() < 0.1, "{first_is_heads}");
}

#[test]
fn a_belief_does_not_depend_on_when_it_was_updated() {
    let game = game(&format!("{CARDS} {BY_CHANCE}"));
    let mut last = None;
    play(&game, 2, |position, guesses, _| last = Some((position.clone(), listed(position, guesses))));
    let (position, kept) = last.unwrap();
    assert_eq!(listed(&position, &Belief::guesses(&mut None, &position, None).unwrap()), kept);
}

fn listed(position: &Position, guesses: &Guesses) -> Vec<(Vec<Fact>, f64)> {
    let guess = |index| (guesses.get(index).unseen_facts(&position.referee, 0), guesses.probability(index));
    (0..guesses.len()).map(guess).collect()
}
