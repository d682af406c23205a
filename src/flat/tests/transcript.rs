//! Writes down all that a user can see of a game and a policy.

use super::Jobs;
use crate::flat::Backend;
use crate::source::Result;
use crate::{Game, Loader, Match, Options, Player, Policy, Position};

/// How much to try.
#[derive(Clone, Copy)]
pub struct Effort {
    pub seed: u64,
    pub perft_depth: usize,
    pub decisions: usize,
    pub random_games: u64,
    pub policy_games: u64,
}

pub struct Transcript {
    lines: Vec<String>,
    pub has_error: bool,
    pub game_jobs: Jobs,
    pub policy_jobs: Jobs,
}

/// Runs the files on the register machine and on both back ends, which must agree.
/// Gives the transcript of machine code, or `None` if the files do not load.
pub fn compare(loader: &Loader, game: &str, policy: &str, effort: Effort) -> Option<Transcript> {
    let expected = Transcript::of(&loader.clone().compile(false), game, policy, effort)?;
    assert_eq!(expected.game_jobs.done + expected.policy_jobs.done, 0);
    let check = |backend: Backend| {
        let found = Transcript::of(&loader.clone().backend(backend), game, policy, effort).unwrap();
        for (found, expected) in found.lines.iter().zip(&expected.lines) {
            assert_eq!(found, expected, "{backend:?} on {game} and {policy}, seed {}", effort.seed);
        }
        assert_eq!(found.lines.len(), expected.lines.len());
        found
    };
    let interpreted = check(Backend::Interpreter);
    let native = check(Backend::MachineCode);
    assert_eq!(interpreted.game_jobs.with_machine_code + interpreted.policy_jobs.with_machine_code, 0);
    Some(native)
}

impl Transcript {
    fn of(loader: &Loader, game: &str, policy: &str, effort: Effort) -> Option<Self> {
        let game = loader.game(game).ok()?;
        let policy = loader.player(policy, &game).ok()?;
        let random = loader.policy("random", &game).unwrap();
        let mut lines = Vec::new();
        let results = [
            perft(&game, effort),
            walk(&game, &policy, effort, &mut lines),
            play_match(&game, &random, &random, effort.random_games, effort.seed),
            play_match(&game, &policy, &random, effort.policy_games, effort.seed),
        ];
        let has_error = results.iter().any(Result::is_err);
        lines.extend(results.map(|result| result.unwrap_or_else(|error| error.to_string())));
        let policy_jobs = policy.rules.as_deref().map_or(Jobs::default(), Jobs::of);
        Some(Self { lines, has_error, game_jobs: Jobs::of(&game.0), policy_jobs })
    }

    /// Whether compiled code did all that it was asked, and some of it as machine code.
    pub fn was_compiled(jobs: Jobs) -> bool {
        jobs.done > 0 && jobs.declined == 0 && (jobs.with_machine_code > 0 || !cfg!(feature = "jit"))
    }
}

fn perft(game: &Game, effort: Effort) -> Result<String> {
    let start = Position::with_options(game, Options::new().seed(effort.seed))?;
    Ok(format!("perft {:?}", start.perft(effort.perft_depth)?))
}

/// Asks the policy at each position, and plays its move at every other one.
fn walk(game: &Game, policy: &Policy, effort: Effort, lines: &mut Vec<String>) -> Result<String> {
    let options = || Options::new().seed(effort.seed);
    let mut position = Position::with_options(game, options())?;
    let mut player = Player::with_options(policy, &position, options())?;
    for decision in 0..effort.decisions {
        if position.is_chance_due() {
            position.play_chance()?;
        }
        let moves = position.legal_moves();
        lines.push(format!("at {:?} with {moves:?}", position.facts()));
        lines.append(&mut position.take_output());
        if position.is_over() {
            break;
        }
        let move_scores = player.score_moves(&position, position.turn())?;
        let search = move_scores.search_result.as_ref().map(|found| (&found.best, found.work, found.depth));
        let said = (&move_scores.scores, &move_scores.is_avoided, move_scores.verdict);
        lines.push(format!("said {said:?}, searched {search:?}, printed {:?}", player.take_output()));
        let other = (effort.seed as usize + 7 * decision) % moves.len();
        let chosen = move_scores.pick(crate::compile::Ties::Random, &mut player.random);
        let index = if decision % 2 == 0 { chosen.unwrap_or(other) } else { other };
        position.play(&moves[index])?;
    }
    player.finish_game(&position, 0)?;
    Ok(format!("remembers {:?}, measured {:?}", player.memory(), position.measures()?))
}

fn play_match(game: &Game, first: &Policy, others: &Policy, games: u64, seed: u64) -> Result<String> {
    if games == 0 {
        return Ok(String::new());
    }
    let mut players = vec![others.clone(); game.players().len()];
    players[0] = first.clone();
    Ok(format!("{:?}", Match::new(game, players).games(games).seed(seed).threads(1).play()?))
}
