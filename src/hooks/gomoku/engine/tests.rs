//! The engine against naive versions: a board that is built afresh, and wins that are played out.

use super::board::{Board, Mark};
use super::cell_set::Cell;
use super::combination::Threat;
use super::{Budget, ScoreRow, ScoreTable, SearchSettings, Shape, ThreatKinds, forced_win, look_ahead};
use crate::eval::Stream;

fn values() -> ScoreTable {
    let entry = |shape| ScoreRow { shape, second: None, values: [(shape as i32).pow(2), shape as i32] };
    ScoreTable::new(&Shape::ALL.map(entry))
}

fn empty_cells(board: &Board) -> Vec<Cell> {
    (0..board.marks().len()).filter(|&cell| board.is_empty(cell)).collect()
}

/// By counting stones, with no help from the shapes.
fn makes_five(board: &Board, cell: Cell, side: usize, exactly_five: bool) -> bool {
    (0..4).any(|axis| {
        let is_own = |steps| board.marks()[board.along(cell, axis, steps)] == Mark::Stone(side as u8);
        let run = |direction: isize| (1..).take_while(|steps| is_own(direction * steps)).count();
        let length = run(1) + 1 + run(-1);
        length == 5 || length > 5 && !exactly_five
    })
}

/// Side 0 has more stones, so that it often has a win. Nobody has five.
fn random_board(size: usize, exactly_five: bool, stones: usize, random: &mut Stream) -> Board {
    let cells = (0..size * size).map(|cell| (cell / size, cell % size, Mark::Empty));
    let mut board = Board::new(size, exactly_five, &values(), cells);
    for side in (0..stones).map(|stone| usize::from(stone % 5 > 2)) {
        let empty = empty_cells(&board);
        let cell = empty[random.below(empty.len())];
        if !makes_five(&board, cell, side, exactly_five) {
            board.play(cell, side);
        }
    }
    board
}

fn assert_as_if_fresh(board: &Board, exactly_five: bool) {
    let size = board.size();
    let cells = (0..size * size).map(|cell| (cell / size, cell % size));
    let marks = cells.map(|(row, col)| (row, col, board.marks()[board.cell(row, col)]));
    let fresh = Board::new(size, exactly_five, &values(), marks);
    for side in 0..2 {
        assert_eq!(board.evaluate(side), fresh.evaluate(side));
        for threat in [
            Threat::Three,
            Threat::ThreeAndMore,
            Threat::TwoThrees,
            Threat::Four,
            Threat::FourAndMore,
            Threat::OpenFour,
            Threat::Five,
        ] {
            assert!(board.cells(side, threat).iter().eq(fresh.cells(side, threat).iter()), "{threat:?}");
        }
        let fives =
            empty_cells(board).into_iter().filter(|&cell| makes_five(board, cell, side, exactly_five));
        assert!(fives.eq(board.cells(side, Threat::Five).iter()));
    }
}

#[test]
fn playing_and_taking_back_keep_the_board_as_if_it_were_fresh() {
    let mut random = Stream::new(&[1]);
    for (size, exactly_five) in [(5, false), (6, true), (9, false), (9, true), (20, true), (56, false)] {
        let mut board = random_board(size, exactly_five, size * size * 3 / 5, &mut random);
        while let Some(&cell) = board.played.last() {
            if board.played.len().is_multiple_of(size * size / 20) {
                assert_as_if_fresh(&board, exactly_five);
            }
            board.undo(cell, usize::from(board.marks()[cell] == Mark::Stone(1)));
        }
    }
}

#[test]
fn the_defences_are_all_the_moves_that_stop_an_open_four() {
    let mut random = Stream::new(&[2]);
    let mut cases = 0;
    for case in 0..300 {
        let mut board = random_board(9, case % 2 == 0, 24, &mut random);
        if !board.faces_three(1) || !board.cells(0, Threat::Five).is_empty() {
            continue;
        }
        let mut listed = Vec::new();
        let mut tried = empty_cells(&board);
        board.add_defences(1, &mut listed);
        listed.sort_unstable();
        tried.retain(|&cell| {
            board.play(cell, 1);
            let is_safe = !board.faces_three(1);
            board.undo(cell, 1);
            is_safe
        });
        assert_eq!(listed, tried, "case {case}");
        cases += 1;
    }
    assert!(cases > 50, "{cases}");
}

/// Whether side 0 makes five against every reply, by playing as `attack` says.
fn wins(board: &mut Board, exactly_five: bool, attack: &impl Fn(&mut Board) -> Option<Cell>) -> bool {
    let five = empty_cells(board).into_iter().find(|&cell| makes_five(board, cell, 0, exactly_five));
    if five.is_some() {
        return true;
    }
    let Some(cell) = attack(board) else { return false };
    board.play(cell, 0);
    let replies = empty_cells(board);
    let fives = board.cells(0, Threat::Five).iter().collect::<Vec<_>>();
    let has_won = !replies.is_empty()
        && replies.into_iter().all(|reply| {
            if makes_five(board, reply, 1, exactly_five) {
                return false;
            }
            board.play(reply, 1);
            let has_won = fives.iter().any(|&five| five != reply && makes_five(board, five, 0, exactly_five))
                || wins(board, exactly_five, attack);
            board.undo(reply, 1);
            has_won
        });
    board.undo(cell, 0);
    has_won
}

/// Plays out the first few wins that need these kinds of threat.
fn play_out_wins(threat_kinds: ThreatKinds, depth: i32, stones: usize, wanted: usize) {
    let find = |board: &mut Board, threat_kinds, depth| {
        forced_win(board, 0, threat_kinds, depth, Budget::nodes(4_000))
    };
    let attack = |board: &mut Board| {
        find(board, ThreatKinds::Fours, 12).or_else(|| find(board, threat_kinds, depth + 2))
    };
    let mut random = Stream::new(&[3]);
    let mut found = 0;
    for case in 0..3_000 {
        let mut board = random_board(8, case % 2 == 0, stones, &mut random);
        let plainer_depth = if threat_kinds == ThreatKinds::Fours { 1 } else { 12 };
        if find(&mut board, ThreatKinds::Fours, plainer_depth).is_none()
            && find(&mut board, threat_kinds, depth).is_some()
        {
            assert!(wins(&mut board, case % 2 == 0, &attack), "case {case}");
            found += 1;
        }
        if found == wanted {
            return;
        }
    }
    panic!("only {found} positions had such a win");
}

#[test]
fn a_win_by_fours_beats_every_reply() {
    play_out_wins(ThreatKinds::Fours, 12, 22, 20);
}

#[test]
fn a_win_by_threes_beats_every_reply() {
    play_out_wins(ThreatKinds::FoursAndThrees, 2, 14, 12);
}

#[test]
fn the_search_has_a_move_on_any_budget_and_leaves_the_board_as_it_was() {
    let settings =
        SearchSettings { move_order: values(), radius: 1, widths: vec![4, 8], margin: 50, depth: 20 };
    let mut random = Stream::new(&[4]);
    for case in 0..120 {
        let size = 1 + case % 9;
        let mut board = random_board(size, case % 2 == 0, random.below(size * size), &mut random);
        let empty = empty_cells(&board);
        let key = board.key(0);
        let ranking = look_ahead(&mut board, case / 2 % 2, &settings, Budget::nodes([0, 7, 500][case % 3]));
        assert!(ranking.iter().all(|(cell, _)| empty.contains(cell)), "case {case}");
        assert!(ranking[1..].iter().all(|&(_, value)| value < ranking[0].1), "case {case}");
        assert_eq!((empty_cells(&board), board.key(0)), (empty, key));
    }
}
