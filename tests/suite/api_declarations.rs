//! What the library tells of a game's declarations, its possible moves and facts, and a closure's own error.

use std::error::Error as _;
use std::io;

use gatta::{
    Cancel, Decision, Engine, ErrorKind, Game, Loader, Match, Options, Policy, Position, PossibleFacts,
    Value, ValueType,
};

use crate::support::files_in;

fn game_of(text: &str) -> Game {
    Loader::new().file("game.rules", format!("game g {{ players a, b }}\n{text}")).game("game.rules").unwrap()
}

fn moves_of(text: &str) -> String {
    let moves: Vec<String> =
        game_of(text).possible_moves().unwrap().iter().map(ToString::to_string).collect();
    moves.join(" ")
}

fn check_position(position: &Position, kinds: &[PossibleFacts]) {
    for possible in kinds {
        for fact in position.facts_of(&possible.kind).unwrap() {
            for (value, listed) in fact.fields().iter().zip(&possible.values) {
                assert!(listed.as_ref().is_none_or(|listed| listed.contains(value)), "{fact}");
            }
        }
    }
}

#[test]
fn random_games_have_only_the_moves_and_facts_that_were_found_possible() {
    let files = files_in("examples", "rules").into_iter().map(|path| path.display().to_string());
    let names = files.chain(["pebbles", "tictactoe", "gomoku", "drop7"].map(str::to_owned));
    let mut unlisted = Vec::new();
    let mut games = 0;
    for game in names.filter_map(|name| Loader::new().game(&name).ok()) {
        let moves = game.possible_moves().inspect_err(|_| unlisted.push(game.name().to_owned())).ok();
        let moves: Option<std::collections::HashSet<_>> = moves.map(|moves| moves.into_iter().collect());
        let kinds = game.possible_facts().unwrap();
        for seed in 0..2 {
            let mut position = Position::with_options(&game, Options::new().seed(seed)).unwrap();
            for ply in 0..150 {
                position.play_chance().unwrap();
                check_position(&position, &kinds);
                let legal = position.legal_moves();
                if legal.is_empty() {
                    break;
                }
                for listed in &legal {
                    assert!(
                        moves.as_ref().is_none_or(|moves| moves.contains(listed)),
                        "{}: {listed}",
                        game.name()
                    );
                }
                position.play(&legal[(ply * 7_919 + seed as usize * 31 + 5) % legal.len()]).unwrap();
            }
        }
        games += 1;
    }
    assert!(games > 15);
    assert_eq!(unlisted, ["draughts"]);
}

#[test]
fn moves_are_bounded_by_conditions_functions_and_the_facts_that_can_be_made() {
    assert_eq!(moves_of("move bet(?n) { when ?k in [1, 5], let ?n = 10 * ?k then draw }"), "bet(10) bet(50)");
    assert_eq!(
        moves_of("move go(?to) { when ?r in 1..3, let ?to = [?r, up] then draw }"),
        "go([1, up]) go([2, up])"
    );
    let counter = "fact at(n: int) key()  init { at(0) }  fn next(?n: int) -> int { ?n + 1 }
        move go(?to) { when at(?n), ?n < 30, let ?to = next(?n) then assert at(?to) }";
    assert_eq!(game_of(counter).possible_moves().unwrap().len(), 30);
    let chain = "fact stone(n: int)  fact linked(n: int)  init { stone(1), stone(2), linked(1) }
        rule link { when linked(?n), stone(?n + 1) then assert linked(?n + 1) }
        move go(?n) { when linked(?n) then draw }";
    assert_eq!(moves_of(chain), "go(1) go(2)");
    let recursive = "fact card(n: int)  init { do deal(3) }
        action deal(?n) { if ?n > 0 and ?n < 4 { assert card(?n), do deal(?n - 1) } }
        move play(?n) { when card(?n), ?n in 0..=2 then draw }  move pass() { then draw }";
    assert!(moves_of(recursive).ends_with("play(1) play(2)"));
    assert_eq!(moves_of("fact never(n: int)  move go(?n) { when never(?n) then draw }"), "");
}

#[test]
fn a_move_with_no_bound_is_an_error_at_its_rule() {
    let counter = "fact at(n: int) key()  init { at(0) }\nmove go(?n) { when at(?n) then assert at(?n + 1) }";
    let error = game_of(counter).possible_moves().unwrap_err();
    assert!(error.to_string().contains("what `?n` can be"));
    assert_eq!(error.diagnostics()[0].location().unwrap().line(), 3);
    let vast = "move go(?a, ?b) { when ?a in 1..=4000, ?b in 1..=4000, ?a == ?b then draw }";
    assert!(game_of(vast).possible_moves().unwrap_err().to_string().contains("over 1,000,000 moves"));
}

#[test]
fn a_signature_has_a_querys_inferred_types_and_a_host_functions_result() {
    let text = r#"fact guest(name: string, likes: [symbol])  native "guest" fn tip() -> float
        query liking(?name, ?likes) { guest(?name, ?likes) }"#;
    let loader = Loader::new().host_function("guest", |_| Ok(Value::Float(1.0)));
    let program = loader.file("party.rules", text).program("party.rules").unwrap();
    let fields = program.signature("liking").unwrap().fields;
    assert_eq!(fields[0].value_type, ValueType::String);
    assert_eq!(fields[1].value_type, ValueType::List(Box::new(ValueType::Symbol)));
    assert_eq!(program.host_signature("guest").unwrap().result, Some(ValueType::Float));
    assert_eq!(program.signature("guest").unwrap().result, None);
    assert_eq!(program.signature("nobody"), None);
}

#[test]
fn a_closures_error_is_the_source_of_gattas() {
    let kind_of = |error: gatta::Error| error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind();
    let text = r#"native "f" fn f() -> bool  rule r { when f() then halt }"#;
    let loader = Loader::new().host_function("f", |_| Err(io::Error::from(io::ErrorKind::NotFound).into()));
    let program = loader.file("f.rules", text).program("f.rules").unwrap();
    let error = Engine::new(&program).and_then(|mut engine| engine.run()).unwrap_err();
    assert_eq!(kind_of(error), io::ErrorKind::NotFound);

    let game = game_of("move go() { then draw }");
    let faulty =
        Policy::from_fn("faulty", &game, |_, _| Err(io::Error::from(io::ErrorKind::TimedOut).into()));
    assert_eq!(
        kind_of(Match::new(&game, [faulty.clone(), faulty]).play().unwrap_err()),
        io::ErrorKind::TimedOut
    );
}

#[test]
fn a_position_has_odds_and_a_copy_of_it_is_cancelled_by_itself() {
    let dice = game_of(
        "fact die(n)  chance roll(?n) weight ?n { when ?n in [1, 3], not die(_) then assert die(?n) }",
    );
    assert_eq!(Position::new(&dice).unwrap().odds(), [0.25, 0.75]);
    let start = Position::new(&Loader::new().game("tictactoe").unwrap()).unwrap();
    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(start.clone().cancel_by(&cancel).perft(3).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!((start.perft(1).unwrap(), start.odds()), (vec![1, 9], vec![]));
}

#[test]
fn each_game_of_a_match_is_given_with_its_conditions_kept() {
    let game = Loader::new().game("tictactoe").unwrap();
    let first =
        Policy::from_fn("first", &game, |position, _| Ok(Decision::Play(position.legal_moves().remove(0))));
    let mut records = Vec::new();
    let games =
        Match::new(&game, [first.clone(), first]).games(8).random_openings(1).draw_after(3).keep_moves(true);
    let report = games.play_each(|record| records.push(record)).unwrap();
    assert_eq!(report.players[0].draws, 8);
    assert!(
        records.iter().zip(1..).all(|(record, number)| record.number == number && record.moves.len() == 3)
    );
    assert!(records.iter().any(|record| record.moves != records[0].moves));
}
