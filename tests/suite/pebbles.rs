//! Pebbles, and how its learner learns.

use gatta::{Decision, Loader, Options, Outcome, Player, Position};
use serde_json::json;

use crate::support::gatta;

/// Every line but (2, 1), (3, 2) and (4, 3), which leave 1, 5, 9, ...
const BAD_LINES: [(u8, u8); 9] = [(1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 1), (3, 3), (4, 1), (4, 2)];

fn marks(lines: &[(u8, u8)]) -> Vec<String> {
    lines.iter().map(|(page, line)| format!("red_marked({page}, {line})")).collect()
}

/// A learner that has played second in some games.
struct Schooled {
    start: Position,
    learner: Player,
    losses: usize,
    resignations: usize,
}

impl Schooled {
    fn new(pebbles: u32, teacher: &str, games: usize, seed: u64) -> Self {
        let loader = Loader::new().set("PEBBLES", pebbles);
        let game = loader.game("pebbles").unwrap();
        let start = Position::new(&game).unwrap();
        let mut players = [(teacher, 2 * seed), ("learner", 2 * seed + 1)].map(|(name, seed)| {
            let policy = Loader::new().policy(name, &game).unwrap();
            Player::with_options(&policy, &start, Options::default().seed(seed)).unwrap()
        });
        let mut losses = 0;
        let mut resignations = 0;
        for _ in 0..games {
            let mut position = start.clone();
            while !position.is_over() {
                if let Decision::Play(chosen) = players[position.turn()].decide(&position).unwrap() {
                    position.play(&chosen).unwrap();
                } else {
                    position.resign().unwrap();
                    resignations += 1;
                }
            }
            losses += usize::from(position.outcome(1) == Some(Outcome::Loss));
            for (seat, player) in players.iter_mut().enumerate() {
                player.finish_game(&position, seat).unwrap();
            }
        }
        let [_, learner] = players;
        Self { start, learner, losses, resignations }
    }

    fn marks(&self) -> Vec<String> {
        self.learner.memory().iter().map(ToString::to_string).collect()
    }
}

#[test]
fn a_turn_takes_one_to_three() {
    let counts = gatta("perft pebbles --set pebbles=4 --depth 4 --json").json();
    assert_eq!(counts["sequences"], json!([1, 3, 6, 4, 1]));
}

#[test]
fn the_learner_loses_exactly_nine_games() {
    for pebbles in [17, 21, 25, 29] {
        for teacher in ["random", "perfect"] {
            for seed in 0..4 {
                let schooled = Schooled::new(pebbles, teacher, 500, seed);
                assert_eq!(schooled.losses, 9, "{pebbles} pebbles, {teacher}, seed {seed}");
                assert_eq!(schooled.marks(), marks(&BAD_LINES));
            }
        }
    }
}

#[test]
fn the_learner_keeps_its_book_through_a_match() {
    let report = gatta("match pebbles perfect learner --fixed-seats --games 500 --seed 1 --json").json();
    assert_eq!((&report["players"][1]["losses"], &report["players"][1]["wins"]), (&json!(9), &json!(491)));
}

#[test]
fn a_finished_book_cannot_be_beaten() {
    fn wins_every_line(position: &mut Position, learner: &mut Player) -> bool {
        if position.is_over() {
            return position.outcome(1) == Some(Outcome::Win);
        }
        let moves = if position.turn() == 1 {
            let Decision::Play(chosen) = learner.decide(position).unwrap() else { return false };
            vec![chosen]
        } else {
            position.legal_moves()
        };
        moves.iter().all(|chosen| {
            position.play(chosen).unwrap();
            wins_every_line(position, learner) && position.undo()
        })
    }
    let Schooled { mut start, mut learner, .. } = Schooled::new(17, "random", 500, 1);
    assert!(wins_every_line(&mut start, &mut learner));
}

#[test]
fn a_hopeless_pile_costs_the_book_no_good_line() {
    let beaten = Schooled::new(18, "perfect", 50, 1);
    assert_eq!((beaten.losses, beaten.resignations), (50, 47));
    assert_eq!(beaten.marks(), marks(&BAD_LINES[..3]));

    // Here it resigns at once in some games, just after winning others with good lines.
    for seed in 0..4 {
        let schooled = Schooled::new(18, "random", 500, seed);
        assert!(schooled.resignations > 100 && schooled.losses < 250);
        assert_eq!(schooled.marks(), marks(&BAD_LINES));
    }
}

#[test]
fn perfect_wins_every_won_game() {
    for (pebbles, seat) in [(17, "second"), (18, "first"), (19, "first"), (20, "first")] {
        let audit =
            gatta(&format!("audit pebbles perfect --as {seat} --set pebbles={pebbles} --json")).json();
        assert_eq!((&audit["wins"], &audit["losses"]), (&json!(81), &json!(0)), "{pebbles} pebbles");
    }
}

#[test]
fn a_pile_may_be_wider_than_any_board() {
    assert_eq!(gatta("explain pebbles perfect --set pebbles=1000 --json").json()["chosen"], "take(3)");
}
