//! Keys and the mouse.

use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use super::app::{App, Target};
use crate::cli::output::INTERRUPTED;
use crate::cli::play::command::Command;
use crate::cli::play::view::{Choice, Line};
use crate::game::Spot;

const LONGEST_ENTRY: usize = 500;

impl App {
    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        // AltGr, which types ordinary characters, arrives as Control and Alt on some systems.
        if key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT) {
            match key.code {
                KeyCode::Char('c') => self.exit_status = Some(INTERRUPTED),
                KeyCode::Char('d') => self.exit_status = Some(0),
                KeyCode::Char('u') => self.typed.clear(),
                _ => {}
            }
        } else if key.code == KeyCode::Char('q') && self.typed.is_empty() && !self.could_begin_move('q') {
            self.exit_status = Some(0);
        } else if !self.frames.is_empty() && !self.view.is_watched {
            self.frames.clear();
        } else {
            self.deferred.push_back(key);
            self.replay_deferred();
        }
    }

    pub fn replay_deferred(&mut self) {
        while !self.is_busy()
            && let Some(key) = self.deferred.pop_front()
        {
            self.frames.clear();
            if !std::mem::take(&mut self.shows_help) {
                self.press(key.code);
            }
        }
    }

    fn press(&mut self, code: KeyCode) {
        let is_typing = !self.typed.is_empty();
        let is_watching = self.view.is_watched && !self.view.is_laying_out && !is_typing;
        match code {
            KeyCode::Char(' ' | 'p') if is_watching => self.is_paused ^= true,
            KeyCode::Char('s') | KeyCode::Enter if is_watching && !self.view.is_over => {
                self.is_paused = true;
                self.send(Command::Step);
            }
            KeyCode::Enter if is_typing => {
                let typed = std::mem::take(&mut self.typed);
                self.obey(Command::read(self.word_for(&typed).unwrap_or(&typed)));
            }
            KeyCode::Enter | KeyCode::Char(' ') if !is_typing => match self.list_cursor {
                Some(at) => {
                    self.listed().get(at).into_iter().for_each(|&place| self.send(Command::Pick(place)))
                }
                None => self.click(self.cursor),
            },
            KeyCode::Char(letter) => self.type_in(letter),
            KeyCode::Backspace if is_typing => drop(self.typed.pop()),
            KeyCode::Esc | KeyCode::Backspace => {
                self.typed.clear();
                self.picked.clear();
                self.lines.clear();
                self.list_cursor = self.needs_list().then_some(0);
            }
            KeyCode::Tab | KeyCode::BackTab => {
                let enters = self.list_cursor.is_none() && !self.listed().is_empty();
                self.list_cursor = (enters || self.needs_list()).then_some(0);
            }
            KeyCode::Up => self.shift(-1, 0),
            KeyCode::Down => self.shift(1, 0),
            KeyCode::Left => self.shift(0, -1),
            KeyCode::Right => self.shift(0, 1),
            KeyCode::PageUp => self.facts_scroll = self.facts_scroll.saturating_sub(10),
            KeyCode::PageDown => self.facts_scroll += 10,
            KeyCode::F(1) => self.shows_help = true,
            _ => {}
        }
    }

    /// A command's key acts at once, unless it could begin a move, as `h` does `h8`, or would throw
    /// a game away. Then it waits for Enter.
    fn type_in(&mut self, letter: char) {
        let is_drastic = matches!(letter, 'r' | 'n') && !self.view.is_over;
        let acts = self.typed.is_empty() && !is_drastic && !self.could_begin_move(letter);
        if let Some(word) = Command::word_of(letter).filter(|_| acts) {
            return self.obey(Command::read(word));
        }
        if self.typed.len() < LONGEST_ENTRY {
            self.typed.push(letter);
        }
        if self.is_number_complete() {
            self.press(KeyCode::Enter);
        }
    }

    /// The command that Enter would make of a single letter.
    pub fn word_for(&self, typed: &str) -> Option<&'static str> {
        Command::word_of(typed.parse().ok()?)
    }

    /// A move may be typed by its column, by its name, or by its fields alone, as `left` is for `go(left)`.
    fn could_begin_move(&self, letter: char) -> bool {
        let begins = |word: &str| word.trim_start_matches('"').to_lowercase().starts_with(letter);
        let has_squares = self.view.board.as_ref().filter(|board| board.rows.labels.len() > 1);
        let columns = has_squares.map_or(&[][..], |board| &board.columns.labels);
        let is_column = ('a'..='z').zip(columns).any(|(name, label)| name == letter || begins(label));
        let is_begun = |Choice { fact, .. }: &Choice| {
            begins(fact.kind()) || fact.fields().first().is_some_and(|field| begins(&field.to_string()))
        };
        !self.view.is_policy_due && self.view.choices.iter().any(|choice| is_column || is_begun(choice))
    }

    /// Where every move is one number, such as a column, digits need no Enter unless more could follow.
    fn is_number_complete(&self) -> bool {
        let needs_no_more = |choice: &Choice| match choice.fact.fields() {
            [] => true,
            [field] => field.to_string().strip_prefix(&self.typed).is_none_or(str::is_empty),
            _ => false,
        };
        self.typed.bytes().all(|byte| byte.is_ascii_digit()) && self.view.choices.iter().all(needs_no_more)
    }

    fn obey(&mut self, command: Command) {
        let seats = self.view.seats.len();
        match command {
            Command::Quit => self.exit_status = Some(0),
            Command::Help => self.shows_help = true,
            Command::Heat(None) => {
                self.heat_side = Some(self.heat_side.map_or(0, |side| side + 1)).filter(|&side| side < seats);
                self.send(Command::Look);
            }
            Command::Heat(Some(name)) => match self.view.seats.iter().position(|seat| seat.player == name) {
                Some(seat) => {
                    self.heat_side = Some((seat + seats - self.view.turn) % seats);
                    self.send(Command::Look);
                }
                None => self.lines = vec![Line::Refusal(format!("this game has no player `{name}`"))],
            },
            command => self.send(command),
        }
    }

    fn shift(&mut self, down: isize, right: isize) {
        let moved =
            |at: usize, by: isize, count: usize| at.saturating_add_signed(by).min(count.saturating_sub(1));
        if let Some(at) = self.list_cursor {
            self.list_cursor = Some(moved(at, down + right, self.listed().len()));
        } else if let Some(board) = &self.view.board {
            let (row, column) = self.cursor;
            self.cursor =
                (moved(row, down, board.rows.labels.len()), moved(column, right, board.columns.labels.len()));
        }
        self.yield_to_heat();
    }

    /// The space under the board goes back to the move under the cursor.
    fn yield_to_heat(&mut self) {
        if self.heat.is_some() {
            self.lines.clear();
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let under = self.targets.iter().find(|(area, _)| area.contains((mouse.column, mouse.row).into()));
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        match (mouse.kind, under.map(|&(_, target)| target)) {
            _ if is_click && (self.shows_help || !self.frames.is_empty()) => {
                self.shows_help = false;
                self.frames.clear();
            }
            _ if self.is_busy() => {}
            (_, Some(Target::Square(spot))) if is_click => {
                self.cursor = spot;
                self.list_cursor = None;
                self.click(spot);
            }
            (_, Some(Target::Move(place))) if is_click => self.send(Command::Pick(place)),
            (MouseEventKind::Moved, Some(Target::Square(spot)))
                if self.heat.is_some() && spot != self.cursor =>
            {
                self.cursor = spot;
                self.yield_to_heat();
            }
            (MouseEventKind::Down(MouseButton::Right), _) => self.press(KeyCode::Esc),
            (MouseEventKind::ScrollUp, _) => self.shift(-1, 0),
            (MouseEventKind::ScrollDown, _) => self.shift(1, 0),
            _ => {}
        }
    }

    fn click(&mut self, spot: Spot) {
        if self.view.is_over || self.view.is_policy_due {
            // The session says why not.
            return self.send(Command::Typed(String::new()));
        }
        if !self.next_clicks().any(|click| click.contains(&spot)) {
            // A click elsewhere begins another move, and one on the same square lets go of it.
            let abandoned = std::mem::take(&mut self.picked);
            if abandoned.last() == Some(&spot) {
                return;
            } else if !self.next_clicks().any(|click| click.contains(&spot)) {
                self.list_cursor = self.needs_list().then_some(0);
                self.lines = vec![Line::Refusal("no legal move is played on that square".to_owned())];
                return;
            }
        }
        self.picked.push(spot);
        match (&self.listed()[..], self.needs_list()) {
            (&[place], true) => {
                self.picked.clear();
                self.send(Command::Pick(place));
            }
            (_, needs_list) => {
                self.list_cursor = needs_list.then_some(0);
                let next = if needs_list { "one of the listed moves" } else { "the next square" };
                self.lines = vec![Line::Remark(format!("Now pick {next}. Esc lets go."))];
            }
        }
    }
}
