//! The bundled hooks stay on for copies of the bundled files, and their twins do the work.

use std::fs;

use crate::eval::Stream;
use crate::{Game, Loader, Options, Policy, Position};

/// The files of `rules/` that had hooks in the first release. Never edit them: they stand for users' copies.
const RELEASED: &str = "tests/data/released/0.1.0";

/// They come first in a file, and so change the id of every kind and function after them.
const UNUSED_IN_A_GAME: &str = "
    fact aside(row: int, col: int)
    enum Spare { x, spare }
    const SPARE = 3
    fn spare(?n: int) -> int { ?n + SPARE }
    query spares(?row) { aside(?row, _) }
";
const UNUSED_IN_A_POLICY: &str = "fact note(n: int)  fn noted() -> int { count(note(_)) }\n";

fn path(folder: &str, file: &str) -> String {
    format!("{}/{folder}/{file}.rules", env!("CARGO_MANIFEST_DIR"))
}

fn read(file: &str) -> String {
    fs::read_to_string(path("rules", file)).unwrap()
}

fn with_variables_renamed(text: &str) -> String {
    text.replace('?', "?my_")
}

/// A loader that reads a copy of this game of `rules/` with harmless edits.
fn with_edited_game(name: &str) -> Loader {
    let file = format!("{name}/game");
    Loader::new()
        .file(path("rules", &file), UNUSED_IN_A_GAME.to_owned() + &with_variables_renamed(&read(&file)))
}

#[track_caller]
fn hooked_game(loader: &Loader, path: &str) -> Game {
    let game = loader.game(path).unwrap();
    assert!(game.warnings().is_empty(), "{path}: {:?}", game.warnings());
    assert!(game.0.twin.is_some(), "{path}");
    game
}

/// How many of a policy's functions have twins.
#[track_caller]
fn twin_count(policy: &Policy) -> usize {
    assert!(policy.warnings().is_empty(), "{}: {:?}", policy.name(), policy.warnings());
    let functions = &policy.rules.as_ref().unwrap().program.model.functions;
    functions.iter().filter(|function| function.native.is_some()).count()
}

/// Checks that every hook is on for the games and policies in a folder that is laid out as `rules/` is.
fn assert_all_hooks_are_on(loader: &Loader, folder: &str) {
    let gomoku = hooked_game(loader, &path(folder, "gomoku/game"));
    let drop7 = hooked_game(loader, &path(folder, "drop7/game"));
    for (file, game, twins) in
        [("gomoku/weights", &gomoku, 0), ("gomoku/threats", &gomoku, 6), ("drop7/features", &drop7, 14)]
    {
        assert_eq!(twin_count(&loader.policy(&path(folder, file), game).unwrap()), twins, "{file}");
    }
    for file in ["drop7/learn/evolve", "drop7/learn/modern", "drop7/learn/train"] {
        let spec = loader.spec(&path(folder, file), &drop7).unwrap();
        assert!(spec.policy.warnings().is_empty(), "{file}: {:?}", spec.policy.warnings());
        assert!(spec.twins.evolve.is_some() || spec.twins.network.is_some(), "{file}");
    }
}

#[test]
fn released_files_keep_their_hooks() {
    assert_all_hooks_are_on(&Loader::new(), RELEASED);
}

#[test]
fn renamed_variables_and_unused_declarations_leave_every_hook_on() {
    let mut loader = with_edited_game("gomoku");
    // `?move.col`, in a policy, reads the parameter of `drop` by its name.
    let drop7 = with_variables_renamed(&read("drop7/game")).replace("?my_col", "?col");
    loader = loader.file(path("rules", "drop7/game"), UNUSED_IN_A_GAME.to_owned() + &drop7);
    for file in
        ["gomoku/weights", "gomoku/threats", "drop7/features", "drop7/learn/evolve", "drop7/learn/train"]
    {
        loader = loader
            .file(path("rules", file), UNUSED_IN_A_POLICY.to_owned() + &with_variables_renamed(&read(file)));
    }
    loader =
        loader.file(path("rules", "drop7/learn/modern"), with_variables_renamed(&read("drop7/learn/modern")));
    assert_all_hooks_are_on(&loader, "rules");
}

#[test]
fn the_twin_of_an_edited_copy_plays_every_move_as_its_rules_do() {
    for name in ["gomoku", "drop7"] {
        let path = path("rules", &format!("{name}/game"));
        let game = hooked_game(&with_edited_game(name), &path);
        let twin = game.0.twin.as_ref().unwrap();
        let plain_game = with_edited_game(name).use_hooks(false).game(&path).unwrap();
        let mut hooked = Position::with_options(&game, Options::new().seed(1)).unwrap();
        let mut plain = Position::with_options(&plain_game, Options::new().seed(1)).unwrap();
        let mut random = Stream::new(&[2]);
        while !plain.is_over() {
            let moves = plain.legal_moves();
            assert_eq!(hooked.legal_moves(), moves, "{name}");
            let index = random.below(moves.len());
            let has_played =
                twin.play(&game.0, &mut hooked.machine.clone(), &hooked.legal.list[index]).unwrap();
            assert!(has_played, "{name} declined {}", moves[index]);
            hooked.play(&moves[index]).unwrap();
            plain.play(&moves[index]).unwrap();
            assert_eq!(hooked.facts(), plain.facts(), "{name}");
        }
    }
}

#[test]
fn a_learners_hook_is_off_if_its_functions_would_read_something_else() {
    let evolve = path("rules", "drop7/learn/evolve");
    let renamed_field = with_edited_game("drop7");
    let own_hand = Loader::new().file(&evolve, read("drop7/learn/evolve") + "fact hand(number: 1..=7) key()");
    for loader in [renamed_field, own_hand] {
        let game = hooked_game(&loader, &path("rules", "drop7/game"));
        let spec = loader.spec(&evolve, &game).unwrap();
        assert!(spec.twins.evolve.is_none());
        assert_eq!(spec.policy.warnings().len(), 1);
    }
}

#[test]
fn a_bundled_hook_stands_only_for_its_own_function() {
    let text = read("drop7/features").replace("drop7.numbered", "drop7.solid");
    let loader = Loader::new().file("mine.rules", text);
    let policy = loader.policy("mine.rules", &loader.game("drop7").unwrap()).unwrap();
    assert_eq!(policy.warnings().len(), 1);
    assert!(policy.warnings()[0].message().contains("`drop7.solid` is off"));
}
