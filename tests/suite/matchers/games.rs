//! Both matchers give the same legal moves, positions and decisions.

use gatta::{Decision, Error, Loader, Match, Matcher, Player, Position};

use super::generator;
use super::transcript::{Transcript, Trial, listed};

const MOST_MOVES: usize = 8;

fn files(seed: u64) -> Vec<(&'static str, String)> {
    let (game, policy) = generator::game_and_policy(seed);
    vec![("toy.rules", game), ("policy.rules", policy)]
}

fn note_position(position: &Position, transcript: &Transcript) {
    transcript.note(format!("at {}with {}", listed(&position.facts()), listed(&position.legal_moves())));
}

/// Tries each legal move and takes it back, and then plays one.
fn explore(loader: &Loader, seed: u64, transcript: &Transcript) -> Result<(), Error> {
    let mut position = Position::with_options(&loader.game("toy.rules")?, transcript.options(seed))?;
    for ply in 0..MOST_MOVES {
        note_position(&position, transcript);
        let moves = position.legal_moves();
        if moves.is_empty() {
            break;
        }
        let facts = position.facts();
        for tried in &moves {
            position.play(tried)?;
            note_position(&position, transcript);
            position.undo();
        }
        assert_eq!((&position.facts(), &position.legal_moves()), (&facts, &moves), "undo, seed {seed}");
        position.play(&moves[(seed as usize + 7 * ply) % moves.len()])?;
    }
    Ok(())
}

/// Two games, so that what lasts for one game differs from what lasts for ever.
fn play_by_policy(loader: &Loader, seed: u64, transcript: &Transcript) -> Result<(), Error> {
    let game = loader.game("toy.rules")?;
    let policy = loader.policy("policy.rules", &game)?;
    let start = Position::with_options(&game, transcript.options(seed))?;
    let mut player = Player::with_options(&policy, &start, transcript.options(seed))?;
    for _ in 0..2 {
        let mut position = start.clone();
        for _ in 0..MOST_MOVES / 2 {
            if position.is_chance_due() {
                position.play_chance()?;
            }
            if position.is_over() {
                break;
            }
            let Decision::Play(chosen) = player.decide(&position)? else { panic!("no rule resigns") };
            transcript.note(format!("decided on {chosen}"));
            position.play(&chosen)?;
            note_position(&position, transcript);
        }
        player.finish_game(&position, 0)?;
        transcript.note(format!("remembers {}", listed(&player.memory())));
    }
    Ok(())
}

#[test]
fn games_have_the_same_moves_and_positions() {
    Trial { seeds: 500, firing_limit: 200, lively: ("at", 6) }.compare(files, explore);
}

#[test]
fn policies_decide_alike() {
    Trial { seeds: 400, firing_limit: 200, lively: ("decided", 4) }.compare(files, play_by_policy);
}

/// The lazy side is compiled, and the naive side is not.
#[test]
fn random_matches_end_alike() {
    let nim = crate::support::root().join("examples/nim.rules");
    for (game, players) in [("tictactoe", ["random"; 2]), (nim.to_str().unwrap(), ["mcts", "random"])] {
        let [naive, lazy] = [Matcher::Naive, Matcher::Lazy].map(|matcher| {
            let loader = Loader::new().matcher(matcher);
            let game = loader.game(game).unwrap();
            let games = if players[0] == "random" { 1_000 } else { 20 };
            let loader_of =
                |name| if name == "mcts" { loader.clone().set("playouts", 20) } else { loader.clone() };
            Match::new(&game, players.map(|name| loader_of(name).policy(name, &game).unwrap()))
                .games(games)
                .play()
                .unwrap()
        });
        assert_eq!(naive, lazy, "{game}");
    }
}
