//! The library's solver, players written in Rust, and cancelling a player or a match.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use gatta::{
    Agent, Cancel, Decision, ErrorKind, Event, Fact, Game, Limits, Loader, Match, Options, Outcome, Player,
    Policy, Position, PuzzleStrategy, Solver, Value,
};

use crate::support::{gatta, root};

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// The first player to throw a six wins.
const SIXES: &str = "game sixes { players a, b }  fact thrown(by: symbol)
    move throw() { when turn(?p) then assert thrown(?p) }
    chance land(?n) { when ?t <- thrown(?p), ?n in 1..=6 then retract ?t, if ?n == 6 { win ?p } }";

fn bundled(name: &str) -> Game {
    Loader::new().game(name).unwrap()
}

fn game_of(text: &str) -> Game {
    Loader::new().file("game.rules", text).game("game.rules").unwrap()
}

fn policy(name: &str, game: &Game) -> Policy {
    Loader::new().policy(name, game).unwrap()
}

fn start(game: &Game) -> Position {
    Position::new(game).unwrap()
}

fn water_jugs() -> Game {
    bundled(root().join("examples/water_jugs.rules").to_str().unwrap())
}

/// A loader under which no search ends by reaching a limit.
fn unlimited(is_compiled: bool) -> Loader {
    let mut limits = Limits::default();
    limits.nodes = u64::MAX;
    Loader::new().limits(limits).compile(is_compiled)
}

fn random_move(position: &Position, seed: u64) -> Result<Decision, AnyError> {
    let mut moves = position.legal_moves();
    let index = seed % moves.len() as u64;
    Ok(Decision::Play(moves.swap_remove(index as usize)))
}

#[test]
fn the_solver_agrees_with_the_command_and_its_line_can_be_played() {
    let mut position = start(&bundled("tictactoe"));
    position.play(&Fact::new("place", [2, 2])).unwrap();
    position.play(&Fact::new("place", [1, 2])).unwrap();
    let solution = Solver::new().solve(&position).unwrap();
    assert_eq!((solution.value, solution.expected, solution.line.len()), (Some(Outcome::Win), None, 5));

    let printed = gatta("solve tictactoe --moves 'place(2, 2) place(1, 2)' --json").json();
    let line: Vec<String> = solution.line.iter().map(Fact::to_string).collect();
    assert_eq!(printed["line"], serde_json::json!(line));
    assert_eq!(printed["expanded"], solution.expanded);

    for chosen in &solution.line {
        position.play(chosen).unwrap();
    }
    assert_eq!(position.outcome(0), Some(Outcome::Win));
}

#[test]
fn the_solver_gives_the_same_solution_compiled_or_not() {
    let solve = |is_compiled| {
        let game = Loader::new().compile(is_compiled).game("pebbles").unwrap();
        Solver::new().solve(&start(&game)).unwrap()
    };
    assert_eq!(solve(true), solve(false));
    assert_eq!(solve(true).value, Some(Outcome::Loss));
}

#[test]
fn a_solution_keeps_the_values_in_its_moves() {
    let game = game_of(
        r#"game g { players solo }  move say(?a, ?b, ?c) { when ?a in ["a \"b\"\n"], ?b in [-0.1], ?c in [[x, y]] then win solo }"#,
    );
    let position = start(&game);
    assert_eq!(Solver::new().solve(&position).unwrap().line, position.legal_moves());
}

#[test]
fn chance_gives_an_expected_value() {
    let solution = Solver::new().solve(&start(&game_of(SIXES))).unwrap();
    assert!((solution.expected.unwrap() - 1.0 / 11.0).abs() < 1e-8, "{solution:?}");
}

#[test]
fn a_puzzle_is_searched_by_the_strategy_given() {
    let position = start(&water_jugs());
    let solve = |strategy| Solver::new().strategy(strategy).solve(&position).unwrap();
    assert_eq!(Solver::new().solve(&position).unwrap(), solve(PuzzleStrategy::BreadthFirst));
    assert_eq!(solve(PuzzleStrategy::AStar).line.len(), 6);
    assert_eq!(solve(PuzzleStrategy::HillClimbing).value, None);
}

#[test]
fn the_solver_refuses_what_it_cannot_do() {
    let error = |solver: Solver, game: &Game| solver.solve(&start(game)).unwrap_err();
    let not_a_puzzle = error(Solver::new().strategy(PuzzleStrategy::AStar), &bundled("pebbles"));
    assert_eq!(not_a_puzzle.kind(), ErrorKind::Usage);
    let misspelt = error(Solver::new().estimate("estimat"), &water_jugs());
    assert!(misspelt.to_string().contains("did you mean `estimate`?"), "{misspelt}");
    assert!(error(Solver::new(), &bundled("drop7")).to_string().contains("call `random`"));
}

#[test]
fn the_solver_is_cancelled_from_another_thread() {
    for is_compiled in [true, false] {
        let position = start(&unlimited(is_compiled).game("gomoku").unwrap());
        let cancel = Cancel::new();
        let solver = Solver::new().cancel_by(&cancel);
        let (started, has_started) = mpsc::channel();
        let worker = thread::spawn(move || {
            started.send(()).unwrap();
            solver.solve(&position)
        });
        has_started.recv().unwrap();
        cancel.cancel();
        assert_eq!(worker.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn an_agent_in_a_round_robin_has_the_same_results_at_any_thread_count() {
    let game = bundled("tictactoe");
    let players =
        [Policy::from_fn("dice", &game, random_move), policy("block", &game), policy("random", &game)];
    let play = |seed, threads| {
        Match::new(&game, players.clone()).games(60).seed(seed).threads(threads).play().unwrap()
    };
    let report = play(1, 1);
    assert_eq!(report, play(1, 3));
    assert_ne!(report, play(2, 1));
    let dice = &report.players[0];
    assert_eq!((dice.name.as_str(), dice.wins + dice.draws + dice.losses), ("dice", 120));
    assert!(dice.wins > 0 && dice.losses > 0, "{dice:?}");
}

#[test]
fn an_agent_looks_ahead_and_is_not_mistaken_for_random() {
    let game = Loader::new().set("pebbles", 10).game("pebbles").unwrap();
    let perfect = Policy::from_fn("solver", &game, |position, _| {
        Ok(Decision::Play(Solver::new().solve(position)?.line.remove(0)))
    });
    let players = [perfect, policy("random", &game)];
    let report = Match::new(&game, players).games(20).fixed_seats(true).play().unwrap();
    assert_eq!(report.players[0].wins, 20);
}

#[test]
fn an_agent_that_resigns_loses() {
    let game = bundled("tictactoe");
    let quitter = Policy::from_fn("quitter", &game, |_, _| Ok(Decision::Resign));
    let report = Match::new(&game, [quitter, policy("random", &game)]).games(6).play().unwrap();
    assert_eq!(report.players[0].losses, 6);
}

/// Plays at random, and logs how each game ended. It sets `cancel` once it has logged `cancel_after` games.
#[derive(Clone, Default)]
struct Logger {
    outcomes: Arc<Mutex<Vec<Outcome>>>,
    cancel: Cancel,
    cancel_after: Option<usize>,
}

impl Agent for Logger {
    fn decide(&mut self, position: &Position, seed: u64) -> Result<Decision, AnyError> {
        random_move(position, seed)
    }

    fn finish_game(&mut self, position: &Position, seat: usize) -> Result<(), AnyError> {
        let mut outcomes = self.outcomes.lock().unwrap();
        outcomes.push(position.outcome(seat).ok_or("the game is not over")?);
        if Some(outcomes.len()) == self.cancel_after {
            self.cancel.cancel();
        }
        Ok(())
    }
}

#[test]
fn an_agent_learns_how_each_game_ended() {
    let game = bundled("tictactoe");
    let logger = Logger::default();
    let players = [Policy::from_agent("logger", &game, logger.clone()), policy("random", &game)];
    let report = Match::new(&game, players).games(40).threads(2).play().unwrap();
    let outcomes = logger.outcomes.lock().unwrap();
    let wins = outcomes.iter().filter(|&&outcome| outcome == Outcome::Win).count();
    assert_eq!((outcomes.len(), wins as u64), (40, report.players[0].wins));
}

#[test]
fn each_player_has_its_own_clone_of_an_agent() {
    let game = bundled("tictactoe");
    let position = start(&game);
    let mut calls = 0;
    let counter = Policy::from_fn("counter", &game, move |_, _| {
        calls += 1;
        Ok(Decision::Play(Fact::new("place", [1, calls])))
    });
    let place = |column: i64| Decision::Play(Fact::new("place", [1, column]));
    let mut first = Player::new(&counter, &position).unwrap();
    assert_eq!(first.decide(&position).unwrap(), place(1));
    assert_eq!(first.decide(&position).unwrap(), place(2));
    let mut second = Player::new(&counter, &position).unwrap();
    assert_eq!(second.decide(&position).unwrap(), place(1));
}

#[test]
fn a_move_is_converted_as_position_play_converts_it() {
    let game = game_of("game g { players solo }  move bet(?x) { when ?x in [0.5, 1.0] then win solo }");
    let whole = Fact::new("bet", [1.0]);
    let agent = Policy::from_fn("whole", &game, move |_, _| Ok(Decision::Play(Fact::new("bet", [1.0]))));
    let mut position = start(&game);
    let decision = Player::new(&agent, &position).unwrap().decide(&position).unwrap();
    position.play(&whole).unwrap();
    assert_eq!(position.moves()[0].fields(), [Value::Int(1)]);
    assert_eq!(decision, Decision::Play(position.moves().remove(0)));
}

#[test]
fn an_illegal_move_or_an_error_fails_the_match_and_names_the_agent() {
    let game = bundled("tictactoe");
    let failure = |agent: Policy| {
        let error = Match::new(&game, [agent, policy("random", &game)]).threads(2).play().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Run);
        assert!(error.to_string().contains("in game 1 of the match with seed 0"), "{error}");
        error.diagnostics()[0].message().to_owned()
    };
    let always =
        |chosen: Fact| Policy::from_fn("stubborn", &game, move |_, _| Ok(Decision::Play(chosen.clone())));
    assert_eq!(
        failure(always(Fact::new("place", [2, 2]))),
        "the player `stubborn`: `place(2, 2)` is not a legal move here"
    );
    assert_eq!(failure(always(Fact::new("jump", [1]))), "the player `stubborn`: there is no fact `jump`");
    let broken = Policy::from_fn("broken", &game, |_, _| Err("the model is missing".into()));
    assert_eq!(failure(broken), "the player `broken`: the model is missing");
}

#[test]
fn a_panic_in_an_agent_reaches_the_caller() {
    let game = bundled("tictactoe");
    let players = [Policy::from_fn("panicky", &game, |_, _| panic!("on purpose")), policy("random", &game)];
    let panic = catch_unwind(AssertUnwindSafe(|| Match::new(&game, players).threads(2).play())).unwrap_err();
    assert_eq!(panic.downcast_ref::<&str>(), Some(&"on purpose"));
}

#[test]
fn looking_ahead_neither_foresees_chance_nor_reaches_the_listener() {
    let game = game_of(SIXES);
    let foreseen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&foreseen);
    let seer = Policy::from_fn("seer", &game, move |position, _| {
        let throw = position.legal_moves().remove(0);
        let mut ahead = position.clone();
        ahead.play(&throw)?;
        ahead.play_chance()?;
        log.lock().unwrap().push(ahead.moves());
        Ok(Decision::Play(throw))
    });
    let mut real = Vec::new();
    for seed in 0..20 {
        let (sender, moves_reported) = mpsc::channel();
        let options = Options::new().seed(seed).listener(move |event| {
            if let Event::Moved(chosen, _) = event {
                sender.send(chosen.clone()).unwrap();
            }
        });
        let mut position = Position::with_options(&game, options).unwrap();
        let mut player = Player::with_options(&seer, &position, Options::new().seed(seed)).unwrap();
        let Decision::Play(throw) = player.decide(&position).unwrap() else { panic!("it resigned") };
        position.play(&throw).unwrap();
        position.play_chance().unwrap();
        assert_eq!(moves_reported.try_iter().collect::<Vec<_>>(), position.moves());
        real.push(position.moves());
    }
    assert_ne!(*foreseen.lock().unwrap(), real);
}

#[test]
fn a_cancelled_player_of_any_sort_fails_until_the_flag_is_reset() {
    let game = bundled("tictactoe");
    let position = start(&game);
    let agent = Policy::from_fn("dice", &game, random_move);
    for policy in [policy("random", &game), policy("expert", &game), policy("alphabeta", &game), agent] {
        let cancel = Cancel::new();
        let mut player = Player::with_options(&policy, &position, Options::new().cancel_by(&cancel)).unwrap();
        cancel.cancel();
        assert_eq!(player.decide(&position).unwrap_err().kind(), ErrorKind::Cancelled, "{}", policy.name());
        cancel.reset();
        let fresh = Player::new(&policy, &position).unwrap().decide(&position).unwrap();
        assert_eq!(player.decide(&position).unwrap(), fresh, "{}", policy.name());
    }
}

/// The listener sets the flag while the policy's last rule fires, and `halt` ends the run of the rules,
/// so only the search can notice the flag. None of these searches would end by itself.
#[test]
fn every_search_is_cancelled_once_its_decision_has_begun() {
    let searches = [
        "alphabeta(depth: 50)",
        "expectimax(depth: 50)",
        "mcts(playouts: 1000000000000)",
        "mcts(playouts: 1000000000000, rollout: random)",
    ];
    for is_compiled in [true, false] {
        let loader = unlimited(is_compiled).use_hooks(false);
        let game = loader.game("gomoku").unwrap();
        let position = start(&game);
        for search in searches {
            let text =
                format!("policy for gomoku  search {search}  rule begin {{ when not over() then halt }}");
            let policy = loader.clone().file("p.rules", text).policy("p.rules", &game).unwrap();
            let cancel = Cancel::new();
            let flag = cancel.clone();
            let options = Options::new().cancel_by(&cancel).listener(move |event| {
                if matches!(event, Event::Fired(_)) {
                    flag.cancel();
                }
            });
            let error =
                Player::with_options(&policy, &position, options).unwrap().decide(&position).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Cancelled, "{search}");
            assert!(error.to_string().contains("in the search at"), "{error}");
        }
    }
}

#[test]
fn a_policys_rules_are_cancelled() {
    let game = bundled("tictactoe");
    let position = start(&game);
    let text = "policy for tictactoe  fact n(n: int) key()  init { n(0) }
        rule up { when n(?n) then assert n(?n + 1) }";
    let endless = Loader::new().file("p.rules", text).policy("p.rules", &game).unwrap();
    let cancel = Cancel::new();
    let flag = cancel.clone();
    let options = Options::new().cancel_by(&cancel).listener(move |event| {
        if matches!(event, Event::Fired(firing) if firing.number == 100) {
            flag.cancel();
        }
    });
    let mut player = Player::with_options(&endless, &position, options).unwrap();
    assert_eq!(player.decide(&position).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_cancelled_match_reports_the_first_games_of_the_full_match() {
    let game = bundled("tictactoe");
    let with = |logger: Logger| {
        Match::new(&game, [Policy::from_agent("logger", &game, logger), policy("random", &game)]).seed(3)
    };
    for threads in [1, 3] {
        let logger = Logger { cancel_after: Some(150), ..Logger::default() };
        let report =
            with(logger.clone()).games(1 << 40).threads(threads).cancel_by(&logger.cancel).play().unwrap();
        // Another thread may have been in the middle of an earlier game, or have finished a later one.
        let possible = if threads == 1 { 150..=150 } else { 0..=152 };
        assert!(possible.contains(&report.games), "{} games on {threads} threads", report.games);
        assert_eq!(report, with(Logger::default()).games(report.games).play().unwrap());
        assert_eq!(Arc::strong_count(&logger.outcomes), 1, "a thread still holds the agent");
    }
}

#[test]
fn a_cancel_flag_that_is_never_set_changes_no_result() {
    let game = bundled("tictactoe");
    let mcts = Loader::new().set("playouts", 50).policy("mcts", &game).unwrap();
    let plain = Match::new(&game, [mcts, policy("alphabeta", &game)]).games(6);
    assert_eq!(plain.play().unwrap(), plain.clone().cancel_by(&Cancel::new()).play().unwrap());
}

#[test]
fn a_match_that_is_cancelled_first_plays_no_game() {
    let game = bundled("tictactoe");
    let cancel = Cancel::new();
    cancel.cancel();
    let players = [policy("random", &game), policy("random", &game)];
    assert_eq!(Match::new(&game, players).cancel_by(&cancel).play().unwrap().games, 0);
}

#[test]
fn cancelling_a_match_ends_its_searches_and_its_threads() {
    for is_compiled in [true, false] {
        let loader = unlimited(is_compiled).use_hooks(false);
        let game = loader.game("gomoku").unwrap();
        let (has_moved, moves) = mpsc::channel();
        let opener = Policy::from_fn("opener", &game, move |position, seed| {
            has_moved.send(())?;
            random_move(position, seed)
        });
        let endless = loader.set("depth", 50).policy("alphabeta", &game).unwrap();
        let cancel = Cancel::new();
        let long = Match::new(&game, [opener, endless]).fixed_seats(true).threads(2).cancel_by(&cancel);
        let worker = thread::spawn(move || long.play());
        moves.recv().unwrap();
        moves.recv().unwrap();
        cancel.cancel();
        assert_eq!(worker.join().unwrap().unwrap().games, 0);
        // Each thread held a clone of the sender.
        assert_eq!(moves.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    }
}
