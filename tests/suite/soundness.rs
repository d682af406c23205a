//! Searches give exact values under chance, and where positions repeat.

use serde_json::Value;

use crate::support::Folder;

const SPOTS: usize = 5;

/// A token moves among a few spots. Each move leads to a spot, or to a throw of a die with three faces.
struct Maze {
    moves: Vec<[Step; 2]>,
    dice: Vec<[Step; 3]>,
}

#[derive(Clone, Copy)]
enum Step {
    Spot(usize),
    Die(usize),
    /// For the player who is then to move.
    Win,
    Loss,
}

impl Maze {
    fn new(seed: u64) -> Self {
        let mut state = seed;
        let mut below = |count: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) as usize % count
        };
        let mut maze = Self { moves: Vec::new(), dice: Vec::new() };
        for _ in 0..SPOTS {
            maze.moves.push([Step::Die(below(SPOTS)), [Step::Spot, Step::Die][below(2)](below(SPOTS))]);
            let ending = [Step::Win, Step::Loss, Step::Spot(below(SPOTS))][below(3)];
            let again = if seed.is_multiple_of(4) { Step::Die } else { Step::Spot };
            maze.dice.push([ending, Step::Spot(below(SPOTS)), again(below(SPOTS))]);
        }
        maze
    }

    fn rules(&self) -> String {
        let action = |step: Step| match step {
            Step::Spot(spot) => format!("assert at({spot}, false)"),
            Step::Die(die) => format!("assert at({die}, true)"),
            Step::Win => "win ?p".to_owned(),
            Step::Loss => "lose ?p".to_owned(),
        };
        let mut text =
            "game maze { players a, b } fact at(n: int, thrown: bool) key() init { at(0, false) }\n"
                .to_owned();
        for spot in 0..SPOTS {
            for (way, &step) in self.moves[spot].iter().enumerate() {
                text += &format!(
                    "move go(?way) {{ when at({spot}, false), let ?way = {way} then {} }}\n",
                    action(step)
                );
            }
            for (face, &step) in self.dice[spot].iter().enumerate() {
                let conditions = format!("at({spot}, true), turn(?p), let ?face = {face}");
                text += &format!("chance fall(?face) {{ when {conditions} then {} }}\n", action(step));
            }
        }
        text
    }

    /// What each first move is worth to its player, by value iteration. A spot at the horizon is worth `guess` of it.
    fn exact(&self, depth: usize, guess: impl Fn(usize) -> f64) -> [f64; 2] {
        // These are all for the player who is to move.
        let mut spots: Vec<f64> = (0..SPOTS).map(guess).collect();
        let mut first = [0.0; 2];
        for _ in 0..depth {
            let mut dice = [0.0; SPOTS];
            let worth = |step: Step, dice: &[f64]| match step {
                Step::Spot(spot) => spots[spot],
                Step::Die(die) => dice[die],
                Step::Win => 1.0,
                Step::Loss => -1.0,
            };
            for _ in 0..40 {
                dice = std::array::from_fn(|die| {
                    self.dice[die].iter().map(|&step| worth(step, &dice) / 3.0).sum()
                });
            }
            let options: Vec<[f64; 2]> =
                self.moves.iter().map(|steps| steps.map(|step| -worth(step, &dice))).collect();
            first = options[0];
            spots = options.iter().map(|pair| pair[0].max(pair[1])).collect();
        }
        first
    }
}

fn score(explained: &Value, name: &str) -> f64 {
    explained["moves"].as_array().unwrap().iter().find(|one| one["move"] == name).unwrap()["score"]
        .as_f64()
        .unwrap()
}

#[test]
fn expectimax_gives_exact_values_at_depths_far_beyond_the_number_of_positions() {
    let policy = "policy for \"maze.rules\" param DEPTH = 1 search expectimax(depth: DEPTH, evaluate: guess)
        fn guess(?me) { first((?n - 2) / 4 for at(?n, _)) * if turn(?me) { 1 } else { -1 } }";
    for seed in 0..24 {
        let maze = Maze::new(seed);
        let folder = Folder::with(&[("maze.rules", &maze.rules()), ("p.rules", policy)]);
        // Where dice lead to dice, a search is cut off at 400 plies, and has that many times the work.
        let deepest = if seed.is_multiple_of(4) { 20 } else { 120 };
        for depth in [1, 2, 7, deepest] {
            let found =
                folder.gatta(&format!("explain maze.rules p.rules:depth={depth} --json --seed 1")).json();
            let exact = maze.exact(depth, |spot| (spot as f64 - 2.0) / 4.0);
            for (way, worth) in exact.into_iter().enumerate() {
                let score = score(&found, &format!("go({way})"));
                // A certain result counts a thousand million.
                let score = if score.abs() > 1.0 { score.signum() } else { score };
                assert!((score - worth).abs() < 1e-6, "seed {seed}, depth {depth}: {worth} in {found}");
            }
        }
    }
}

#[test]
fn a_remote_chance_of_winning_does_not_outrank_a_large_lead() {
    let folder = Folder::of_faults();
    for depth in 4..=8 {
        let command = format!(
            "explain pig.rules pig_search.rules:depth={depth} --set goal=100 --facts pot.facts --json"
        );
        assert_eq!(folder.gatta(&command).json()["chosen"], "hold()", "depth {depth}");
    }
}

#[test]
fn chance_does_not_count_toward_the_depth() {
    let found = Folder::of_faults().gatta("explain gamble.rules alphabeta:depth=1 --json").json();
    assert_eq!(found["chosen"], "wait()");
    assert!((score(&found, "spin()") + 0.8e9).abs() < 1.0, "{found}");
}

#[test]
fn repeating_positions_cost_little_or_are_named() {
    let folder = Folder::of_faults();
    let found =
        folder.gatta("explain alphabeta_loops.rules alphabeta:depth=60 --json --max-nodes 100000").json();
    assert_eq!(found["search"]["depth"], 60);
    let said = folder.gatta("explain pig.rules minimax --set goal=10").error(3);
    assert!(
        said.contains("positions repeat") && said.contains("gatta solve") && !said.contains("raise"),
        "{said}"
    );
}
