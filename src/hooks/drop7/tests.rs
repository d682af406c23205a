//! The known cases, whose draws only a unit test can script, and the twin against the rules.

use std::sync::{Arc, Mutex};

use serde_json::Value as Json;

use super::bitboard::{Board, SIZE};
use super::simulator::{State, WAVE_POINTS};
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Drawing, Setup};
use crate::source::Source;
use crate::{Event, Fact, Game, Loader, Options, Position};

const FACES: &str = ".1234567#+";

fn cases() -> Vec<Json> {
    let lines = include_str!("../../../tests/data/drop7_cases.jsonl").lines();
    let cases: Vec<Json> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 300);
    cases
}

fn game(uses_hooks: bool) -> Game {
    let game = Loader::new().use_hooks(uses_hooks).game("drop7").unwrap();
    assert_eq!(game.0.twin.is_some(), uses_hooks);
    game
}

fn number(json: &Json) -> u64 {
    json.as_u64().unwrap()
}

fn numbers(json: &Json) -> Vec<u64> {
    json.as_array().unwrap().iter().map(number).collect()
}

/// The row, column and face of each disc in a picture, counting from 0.
fn discs(picture: &Json) -> Vec<[usize; 3]> {
    let mut discs = Vec::new();
    for (row, line) in picture.as_str().unwrap().rsplit('/').enumerate() {
        for (column, letter) in line.chars().enumerate() {
            let face = FACES.find(letter).unwrap();
            if face != 0 {
                discs.push([row, column, face]);
            }
        }
    }
    discs
}

fn board(picture: &Json) -> Board {
    let mut board = Board::default();
    for [row, column, face] in discs(picture) {
        board.set(row, column, face as u8);
    }
    board
}

fn arranged(game: &Game, facts: &str, picture: Option<&str>, options: Options) -> Position {
    let setup = Setup {
        facts: vec![Source::new("facts", facts)],
        picture: picture.map(|picture| Source::new("picture", picture)),
        ..Setup::default()
    };
    Position::arranged(game, Stream::new(&[options.seed]), EventSink::new(options.listener), &setup).unwrap()
}

/// Plays a case's move, and checks every fact that it leaves.
fn check(game: &Game, case: &Json, options: Options) {
    let name = &case["name"];
    let expect = &case["expect"];
    let facts = format!("hand({}) dropped({})", case["disc"], case["drops"]);
    let mut position = arranged(game, &facts, case["board"].as_str(), options);
    position.machine.random.script = numbers(&case["draws"]).iter().map(|&draw| draw as usize - 1).collect();
    let before = position.facts();
    let mut stream = Stream::new(&[0]);
    let played = position.play(&Fact::new("drop", [number(&case["column"]) as i64]));
    if expect.is_null() {
        assert!(played.unwrap_err().to_string().contains("not a legal move"), "{name}");
        assert_eq!(position.facts(), before, "{name}");
        return;
    }
    played.unwrap();
    let disc = |[row, column, face]: [usize; 3]| format!("disc({}, {}, {face})", row + 1, column + 1);
    let mut expected: Vec<String> = discs(&expect["board"]).into_iter().map(disc).collect();
    let drops = number(&case["drops"]) + 1;
    assert_eq!(drops % 5, number(&expect["drops"]) % 5, "{name}");
    expected.extend([format!("dropped({drops})"), format!("earned({})", expect["points"])]);
    if expect["over"] == true {
        expected.extend(["lost(solo)".to_owned(), "over()".to_owned()]);
    }
    expected.extend(["player(solo)".to_owned(), "turn(solo)".to_owned()]);
    assert_eq!(position.facts().iter().map(Fact::to_string).collect::<Vec<_>>(), expected, "{name}");
    assert!(position.machine.random.script.is_empty(), "{name} drew too little");
    assert_eq!(position.machine.random.seed(), stream.seed(), "{name} drew too much");
}

#[test]
fn the_rules_give_every_known_case() {
    let game = game(false);
    for case in cases() {
        let waves = Arc::new(Mutex::new(Vec::new()));
        let recorded = Arc::clone(&waves);
        let count_waves = move |event: &Event| match event {
            Event::Fired(firing) if firing.rule == "match" => recorded.lock().unwrap().push(0),
            Event::Fired(firing) if firing.rule == "vanish" => {
                *recorded.lock().unwrap().last_mut().unwrap() += 1
            }
            _ => {}
        };
        check(&game, &case, Options::new().listener(count_waves));
        if !case["expect"].is_null() {
            assert_eq!(*waves.lock().unwrap(), numbers(&case["expect"]["waves"]), "{}", case["name"]);
        }
    }
}

#[test]
fn the_twin_gives_every_known_case() {
    let game = game(true);
    for case in cases() {
        check(&game, &case, Options::new());
    }
}

#[test]
fn the_twin_declines_no_known_case() {
    let game = game(true);
    let twin = game.0.twin.as_ref().unwrap();
    for case in cases() {
        let facts = format!("hand({}) dropped({})", case["disc"], case["drops"]);
        let mut position = arranged(&game, &facts, case["board"].as_str(), Options::new());
        assert!(twin.play(&game.0, &mut position.machine, &position.legal.list[0]).unwrap());
    }
}

#[test]
fn the_simulator_gives_every_known_case() {
    for case in cases() {
        let name = &case["name"];
        let expect = &case["expect"];
        let column = number(&case["column"]) as usize - 1;
        let mut state =
            State { board: board(&case["board"]), drops: number(&case["drops"]), ..State::default() };
        assert_eq!(state.columns().any(|open| open == column), !expect.is_null(), "{name}");
        if expect.is_null() {
            continue;
        }
        let mut draws = numbers(&case["draws"]).into_iter();
        let mut waves = Vec::new();
        state.play_observed(
            column,
            number(&case["disc"]) as u8,
            || draws.next().unwrap() as u8,
            |vanishing| waves.push(u64::from(vanishing.count_ones())),
        );
        assert_eq!(state.board, board(&expect["board"]), "{name}");
        assert_eq!(state.points, number(&expect["points"]), "{name}");
        assert_eq!(state.is_over, expect["over"] == true, "{name}");
        assert_eq!(waves, numbers(&expect["waves"]), "{name}");
        assert_eq!(draws.next(), None, "{name}");
    }
}

#[test]
fn integer_roots_give_the_points_that_the_rules_powers_do() {
    for (points, wave) in WAVE_POINTS.into_iter().zip(1..) {
        assert_eq!(points, (7.0 * f64::from(wave).powf(2.5)).floor() as u64, "wave {wave}");
    }
}

/// Play never gives floating discs, odd totals or leftover facts of a move, but `--facts` can.
#[test]
fn the_twin_follows_the_rules_from_any_facts() {
    let extras = [
        "",
        "hand(3) dropped(4)",
        "dropped(-7) earned(-1)",
        "earned(4000000000000000000) dropped(2251799813685246)",
        "rise_due() wave(60)",
        "matched(1, 1)",
        "hit(1, 2, [0, 1]) hit(7, 7, [])",
    ];
    let hooked_game = game(true);
    let plain_game = game(false);
    for (seed, extra) in (0..140).zip(extras.iter().cycle()) {
        let mut random = Stream::new(&[seed]);
        let mut facts = (*extra).to_owned();
        let gaps = random.below(20);
        for row in 1..=SIZE {
            for column in 1..=SIZE {
                let face = 1 + random.below(9 + gaps);
                if face <= 9 {
                    facts += &format!(" disc({row}, {column}, {face})");
                }
            }
        }
        let mut hooked = arranged(&hooked_game, &facts, None, Options::new().seed(seed));
        let mut plain = arranged(&plain_game, &facts, None, Options::new().seed(seed));
        loop {
            let moves = plain.legal_moves();
            assert_eq!(hooked.facts(), plain.facts(), "from {facts}");
            assert_eq!(hooked.legal_moves(), moves, "from {facts}");
            let Some(chosen) = moves.get(random.below(moves.len())) else { break };
            hooked.play(chosen).unwrap();
            plain.play(chosen).unwrap();
        }
    }
}

#[test]
fn a_cascade_is_shown_step_by_step_though_the_hook_is_on() {
    let picture = "......./......./......./......./...2.../...6.../..#4+..";
    let mut position = arranged(&game(true), "hand(4)", Some(picture), Options::new());
    position.machine.random.script = [6].into();
    let frames = position.play_in_frames(3, crate::game::Viewer::Referee).unwrap();
    let lowest_rows = |frame: &Drawing| {
        let text =
            |row: usize| frame.squares[row][2..5].iter().map(|square| &*square.text).collect::<String>();
        (3..SIZE).map(text).collect::<Vec<_>>().join("/")
    };
    let expected =
        [".4./.2./.6./#4+", ".*./.2./.6./#*+", ".../.2./.6./+.7", ".../.../.2./+67", ".../.../.*./+67"];
    assert_eq!(frames.iter().map(lowest_rows).collect::<Vec<_>>(), expected);
    assert_eq!(frames[4].captions, ["Drops left in the round: 4", "Points: 14", "Wave 2"]);
}
