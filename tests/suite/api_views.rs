//! What the library's callers get from one player's view.

use gatta::{ErrorKind, Fact, Game, Loader, Options, Player, Position, Value};

const SECRET: &str = "
    game secret {
      players a, b
      payoff ?p = if card(?p, _) { 2 } else { -2 }
      measure cards = count(card(_, _))
    }
    fact card(holder: symbol, n: int) seen by holder
    chance deal(?n) { when not card(_, _), ?n in 1..=2 then assert card(a, ?n) }
    move show() { when card(_, _) then draw }";

const DICE: &str = "
    game dice { players a, b }
    fact thrown()
    move throw() { then assert thrown() }
    chance roll(?n) { when thrown(), ?n in 1..=1000 then draw }";

fn game(text: &str) -> Game {
    Loader::new().file("t.rules", text).game("t.rules").unwrap()
}

fn roll(mut position: Position) -> Fact {
    position.undo();
    position.play(&position.legal_moves()[0]).unwrap();
    position.play_chance().unwrap();
    position.moves().remove(1)
}

#[test]
fn a_view_of_a_finished_game_has_the_true_payoffs_and_measures() {
    let mut position = Position::new(&game(SECRET)).unwrap();
    position.play_chance().unwrap();
    position.play(&position.legal_moves()[0]).unwrap();
    for mut view in [position.seen_by(1), position.seen_by(1).seen_by(0)] {
        assert_eq!(view.facts_of("card").unwrap(), []);
        assert_eq!([0, 1, 2].map(|seat| view.payoff(seat).unwrap()), [Some(2.0), Some(-2.0), None]);
        assert_eq!(view.measures().unwrap(), [("cards".to_owned(), Value::Int(1))]);
    }
}

#[test]
fn a_view_refuses_what_it_cannot_know() {
    let game = game(SECRET);
    let mut position = Position::new(&game).unwrap();
    assert_eq!(position.seen_by(0).play_chance().unwrap_err().kind(), ErrorKind::Usage);
    position.play_chance().unwrap();
    let mut player = Player::new(&Loader::new().policy("random", &game).unwrap(), &position).unwrap();
    assert!(player.decide(&position.seen_by(0)).is_ok());
    let mut view = position.seen_by(1);
    let errors = [
        view.measures().err(),
        view.perft(1).err(),
        view.why_not("show()").err(),
        view.play(&position.legal_moves()[0]).err(),
        player.decide(&view).err(),
        player.explain(&view).err(),
    ];
    assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::Usage; 6]);
}

#[test]
fn only_a_plain_clone_foresees_chance_even_after_an_undo() {
    let game = game(DICE);
    for seed in 0..5 {
        let start = Position::with_options(&game, Options::new().seed(seed)).unwrap();
        let mut thrown = start.clone();
        thrown.play(&start.legal_moves()[0]).unwrap();
        let real = roll(start.clone());
        for mut position in [start, thrown] {
            assert_eq!(roll(position.clone()), real);
            assert_ne!(roll(position.seen_by(0)), real);
            position.reseed(seed);
            assert_ne!(roll(position), real);
        }
    }
}
