//! Drives the screen with keys and clicks, and reads what it draws.

use clap::Parser;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::style::Color;

use super::app::{App, Target};
use super::layout;
use crate::cli::{Command, CommandLine};
use crate::game::Spot;
use crate::play::Session;

/// A piece that takes two clicks to move, and a move that is not on the board.
const HOP: &str = "game hop { players a, b }
fact at(row: 1..=2, col: 1..=3) key()
init { assert at(1, 1) }
move hop(?r, ?c, ?row, ?col) { when at(?r, ?c) ?row in 1..=2 ?col in 1..=3 ?col > ?c then assert at(?row, ?col) }
move pass() { when at(_, ?col) ?col < 3 then print \"passed\" }
board ?row in 1..=2, ?col in 1..=3 {
  show \"@\" for at(?row, ?col)
  play hop(?row, ?col, _, _)
  play hop(_, _, ?row, ?col)
}";

struct Rig {
    session: Session,
    app: App,
    terminal: Terminal<TestBackend>,
}

impl Rig {
    fn new(arguments: &str) -> Self {
        let words = shlex::split(&format!("gatta play --seed 1 {arguments}")).unwrap();
        let CommandLine { command: Command::Play(play), shared } = CommandLine::parse_from(words) else {
            unreachable!()
        };
        let terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
        let mut rig = Self { session: play.session(&shared).unwrap(), app: App::new(true), terminal };
        rig.settle();
        rig
    }

    fn of_rules(rules: &str) -> Self {
        let file = tempfile::Builder::new().suffix(".rules").tempfile().unwrap();
        std::fs::write(file.path(), rules).unwrap();
        Self::new(&format!("'{}' human human", file.path().display()))
    }

    /// Answers the app's requests until it has to wait, and then draws it.
    fn settle(&mut self) {
        loop {
            match self.app.request.take() {
                Some(request) => self.app.receive(request.answer(&mut self.session).unwrap()),
                None if self.app.delay().is_some_and(|delay| delay.is_zero()) => self.app.tick(),
                None => break,
            }
        }
        self.terminal.draw(|frame| layout::draw(&mut self.app, frame)).unwrap();
    }

    fn press(&mut self, code: KeyCode) -> &mut Self {
        self.app.handle(&Event::Key(code.into()));
        self.settle();
        self
    }

    fn keys(&mut self, text: &str) -> &mut Self {
        for letter in text.chars() {
            self.press(if letter == '\n' { KeyCode::Enter } else { KeyCode::Char(letter) });
        }
        self
    }

    fn click(&mut self, spot: Spot) -> &mut Self {
        let found =
            self.app.targets.iter().find(|(_, target)| matches!(target, Target::Square(at) if *at == spot));
        let area = found.unwrap().0;
        let kind = MouseEventKind::Down(MouseButton::Left);
        self.app.handle(&Event::Mouse(MouseEvent {
            kind,
            column: area.x,
            row: area.y,
            modifiers: KeyModifiers::NONE,
        }));
        self.settle();
        self
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.settle();
        self
    }

    fn text(&self) -> String {
        self.terminal.backend().to_string()
    }

    fn line(&self) -> String {
        self.session.position().line()
    }
}

#[test]
fn a_small_board_is_drawn_large_and_played_by_keys_and_clicks() {
    let mut rig = Rig::new("tictactoe human human");
    rig.keys("\n").click((0, 2)).press(KeyCode::Left).keys(" ");
    assert_eq!(rig.line(), "place(2, 2) place(1, 3) place(1, 2)");
    insta::assert_snapshot!(rig.text());
    assert!(rig.click((1, 1)).text().contains("No legal move is played on that square."));
}

#[test]
fn gomoku_fits_with_its_heat_map() {
    let mut rig = Rig::new("gomoku human human");
    rig.keys("h8\n7 7\n").press(KeyCode::Right);
    rig.app.has_colour = false;
    insta::assert_snapshot!(rig.keys("w").text());
    let is_plain = |cell: &ratatui::buffer::Cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset);
    assert!(rig.terminal.backend().buffer().content.iter().all(is_plain));
    assert!(rig.keys("w").text().contains("Scores for o, by weights"));
    assert!(!rig.keys("w").text().contains("Scores for"));
}

#[test]
fn the_learners_book_is_shown_with_the_pile() {
    let mut rig = Rig::new("pebbles --set PEBBLES=2");
    assert!(rig.keys("3").text().contains("`take(3)` is not a legal move here"));
    assert_eq!(rig.keys("1").line(), "take(1) take(1)");
    insta::assert_snapshot!(rig.text());
}

#[test]
fn a_hint_readies_its_move() {
    let mut rig = Rig::new("tictactoe human human --adviser expert --board XX./OO./...");
    assert!(rig.keys("h").text().contains("expert would play place(1, 3)"));
    assert!(rig.keys("\n").text().contains("x (human) wins"));
}

#[test]
fn waves_are_shown_until_a_key_skips_them() {
    let mut rig = Rig::new("drop7 --moves 'deal(1)'");
    assert!(!rig.keys("4").app.frames.is_empty());
    assert!(rig.text().contains("│  1  │"), "{}", rig.text());
    assert!(rig.keys("4").app.frames.is_empty());
    assert_eq!(rig.app.view.played.len(), 1);
}

#[test]
fn a_move_may_take_two_clicks_or_none() {
    let mut rig = Rig::of_rules(HOP);
    assert_eq!(rig.click((0, 0)).line(), "");
    insta::assert_snapshot!(rig.text());
    assert_eq!(rig.click((1, 1)).press(KeyCode::Tab).keys("\n").line(), "hop(1, 1, 2, 2) pass()");
    assert!(rig.text().contains("passed"));
    assert!(rig.keys("b2-c1\n").line().ends_with("hop(2, 2, 1, 3)"));
}

#[test]
fn a_game_without_a_board_shows_facts_and_moves() {
    let mut rig = Rig::of_rules(HOP.split("board").next().unwrap());
    insta::assert_snapshot!(rig.press(KeyCode::Down).text());
    assert_eq!(rig.keys("\n").line(), "hop(1, 1, 1, 3)");
}

#[test]
fn a_watched_game_is_paused_stepped_and_taken_back() {
    let mut rig = Rig::new("tictactoe expert expert");
    assert!(rig.app.delay().is_some());
    assert!(rig.keys(" ").app.delay().is_none());
    assert_eq!(rig.keys("ss").app.view.played.len(), 2);
    assert_eq!(rig.keys("u").line(), "place(2, 2)");
}

#[test]
fn resigning_and_abandoning_wait_for_enter() {
    let mut rig = Rig::new("tictactoe human human");
    assert_eq!(rig.keys("\nn").press(KeyCode::Esc).line(), "place(2, 2)");
    assert!(!rig.keys("r").app.view.is_over);
    assert!(rig.keys("\n").app.view.is_over);
    assert_eq!(rig.keys("n").app.view.game_number, 2);
}

#[test]
fn quitting_does_not_wait_for_the_session() {
    for (key, status) in
        [(KeyCode::Char('q').into(), 0), (KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL), 130)]
    {
        let mut app = App::new(true);
        app.handle(&Event::Key(key));
        assert_eq!((app.is_waiting, app.exit_status), (true, Some(status)));
    }
}

#[test]
fn a_board_that_does_not_fit_scrolls_with_the_cursor() {
    let mut rig = Rig::new("gomoku human human");
    rig.resize(50, 16);
    for code in [KeyCode::Down, KeyCode::Right].repeat(9) {
        rig.press(code);
    }
    assert_eq!(rig.click((14, 14)).line(), "place(15, 15)");
    assert!(rig.resize(30, 8).text().contains("too small"));
}

#[test]
fn every_size_of_terminal_can_be_drawn() {
    for game in ["tictactoe", "gomoku", "drop7", "pebbles --set PEBBLES=29"] {
        let mut rig = Rig::new(game);
        rig.keys("w");
        for width in (0..140).step_by(11) {
            for height in (0..44).step_by(7) {
                let is_drawn = !rig.resize(width, height).app.targets.is_empty();
                assert_eq!(is_drawn, width >= 44 && height >= 14, "{game} at {width}x{height}");
            }
        }
    }
}

#[test]
fn a_move_that_is_typed_by_its_field_sets_off_no_command() {
    let mut rig = Rig::of_rules(
        "game walk { players a, b }
        move go(?way) { when ?way in [up, left, quickly, west] then print ?way }",
    );
    assert_eq!(rig.keys("left\nup\nquickly\nwest\n").line(), "go(left) go(up) go(quickly) go(west)");
    assert_eq!(rig.keys("u\n").line(), "go(left) go(up) go(quickly)");
}

#[test]
fn gomoku_shows_its_letters_on_a_large_terminal() {
    assert!(Rig::new("gomoku").resize(120, 40).text().contains("a   b   c"));
}

#[test]
fn two_humans_hand_over_without_seeing_each_others_secrets() {
    let mut rig = Rig::new("examples/dilemma.rules human human");
    assert!(rig.text().contains("Hand over to alice") && !rig.text().contains("play(defect)"));
    rig.keys("\ndefect\n");
    assert!(rig.text().contains("Hand over to bob") && rig.text().contains("(secret)"), "{}", rig.text());
    rig.keys("\n");
    assert!(rig.text().contains("bob (human) to move") && !rig.text().contains("chosen(alice"));
    rig.keys("ll");
    assert!(rig.text().contains("chosen(alice, defect)"), "{}", rig.text());
}

#[test]
fn the_frames_of_a_move_hide_what_the_board_does() {
    let rules = "game peek { players a, b }
        fact coin(owner: symbol) seen by owner
        fact tossed()
        init { coin(b) }
        move toss() { when not tossed() then assert tossed() }
        rule land { when tossed() then draw }
        board ?spot in 1..=1 { show \"$\" for coin(_)  pause before land }";
    for (keys, shows_coin) in [("\ntoss\n", false), ("lltoss\n", true)] {
        let mut rig = Rig::of_rules(rules);
        rig.keys(keys);
        assert_eq!(rig.app.frames[0].to_string().contains('$'), shows_coin);
    }
}
