//! Keys and the mouse.

use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use super::app::{App, Target};
use crate::cli::output::INTERRUPTED;
use crate::game::Spot;
use crate::play::{Choice, Command, Line};

const MAX_TYPED_BYTES: usize = 500;

impl App {
    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.handle_key(key),
            Event::Mouse(mouse) => self.handle_mouse(mouse),
            _ => {}
        }
    }

    fn handle_key(&mut self, key: KeyEvent) {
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

    /// Acts on the keys that are waiting, until the session is busy again.
    pub fn replay_deferred(&mut self) {
        while !self.is_busy()
            && let Some(key) = self.deferred.pop_front()
        {
            self.frames.clear();
            if self.shows_help {
                self.shows_help = false;
            } else {
                self.press(key.code);
            }
        }
    }

    fn press(&mut self, code: KeyCode) {
        let is_typing = !self.typed.is_empty();
        let is_watching = self.view.is_watched && !self.view.is_laying_out && !is_typing;
        match code {
            KeyCode::Char(' ' | 'p') if is_watching => self.is_paused = !self.is_paused,
            KeyCode::Char('s') | KeyCode::Enter if is_watching && !self.view.is_over => {
                self.is_paused = true;
                self.send(Command::Step);
            }
            KeyCode::Enter if self.view.awaits_hand_over && !is_typing => self.send(Command::TakeOver),
            KeyCode::Enter if is_typing => {
                let typed = std::mem::take(&mut self.typed);
                self.execute(Command::parse(self.word_for(&typed).unwrap_or(&typed)));
            }
            KeyCode::Enter | KeyCode::Char(' ') if !is_typing => match self.list_cursor {
                Some(at) => {
                    if let Some(&index) = self.listed().get(at) {
                        self.send(Command::Pick(index));
                    }
                }
                None => self.click(self.cursor),
            },
            KeyCode::Char(letter) => self.type_char(letter),
            KeyCode::Backspace if is_typing => {
                self.typed.pop();
            }
            KeyCode::Esc | KeyCode::Backspace => {
                self.typed.clear();
                self.picked.clear();
                self.lines.clear();
                self.reset_list_cursor();
            }
            KeyCode::Tab | KeyCode::BackTab => {
                if self.list_cursor.is_none() && !self.listed().is_empty() {
                    self.list_cursor = Some(0);
                } else {
                    self.reset_list_cursor();
                }
            }
            KeyCode::Up => self.move_cursor(-1, 0),
            KeyCode::Down => self.move_cursor(1, 0),
            KeyCode::Left => self.move_cursor(0, -1),
            KeyCode::Right => self.move_cursor(0, 1),
            KeyCode::PageUp => self.facts_scroll = self.facts_scroll.saturating_sub(10),
            KeyCode::PageDown => self.facts_scroll += 10,
            KeyCode::F(1) => self.shows_help = true,
            _ => {}
        }
    }

    /// A command's key acts at once, unless it could begin a move, as `h` does `h8`, or would throw
    /// a game away. Then it waits for Enter.
    fn type_char(&mut self, letter: char) {
        let discards_game = matches!(letter, 'r' | 'n') && !self.view.is_over;
        let acts_at_once = self.typed.is_empty() && !discards_game && !self.could_begin_move(letter);
        if acts_at_once && let Some(word) = Command::word_of(letter) {
            return self.execute(Command::parse(word));
        }
        if self.typed.len() < MAX_TYPED_BYTES {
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
        let columns: &[String] = match &self.view.board {
            Some(board) if board.rows.labels.len() > 1 => &board.columns.labels,
            _ => &[],
        };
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

    fn execute(&mut self, command: Command) {
        let seats = self.view.seats.len();
        match command {
            Command::Quit => self.exit_status = Some(0),
            Command::Help => self.shows_help = true,
            Command::Heat(None) => {
                // The key goes through the sides in turn, and then switches the heat map off.
                let sides = if self.view.is_partial { 1 } else { seats };
                let next_side = self.heat_side.map_or(0, |side| side + 1);
                self.heat_side = if next_side < sides { Some(next_side) } else { None };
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

    fn move_cursor(&mut self, down: isize, right: isize) {
        let moved =
            |at: usize, by: isize, count: usize| at.saturating_add_signed(by).min(count.saturating_sub(1));
        if let Some(at) = self.list_cursor {
            self.list_cursor = Some(moved(at, down + right, self.listed().len()));
        } else if let Some(board) = &self.view.board {
            let (row, column) = self.cursor;
            self.cursor =
                (moved(row, down, board.rows.labels.len()), moved(column, right, board.columns.labels.len()));
        }
        self.show_rating_again();
    }

    /// With a heat map on, clears the messages, which hide the rating of the move under the cursor.
    fn show_rating_again(&mut self) {
        if self.heat.is_some() {
            self.lines.clear();
        }
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        if is_click && (self.shows_help || !self.frames.is_empty()) {
            self.shows_help = false;
            self.frames.clear();
            return;
        }
        if self.is_busy() {
            return;
        }
        let pointer = (mouse.column, mouse.row).into();
        let target = self.targets.iter().find(|(area, _)| area.contains(pointer)).map(|&(_, target)| target);
        match (mouse.kind, target) {
            (_, Some(Target::Square(spot))) if is_click => {
                self.cursor = spot;
                self.list_cursor = None;
                self.click(spot);
            }
            (_, Some(Target::Move(index))) if is_click => self.send(Command::Pick(index)),
            (MouseEventKind::Moved, Some(Target::Square(spot)))
                if self.heat.is_some() && spot != self.cursor =>
            {
                self.cursor = spot;
                self.show_rating_again();
            }
            (MouseEventKind::Down(MouseButton::Right), _) => self.press(KeyCode::Esc),
            (MouseEventKind::ScrollUp, _) => self.move_cursor(-1, 0),
            (MouseEventKind::ScrollDown, _) => self.move_cursor(1, 0),
            _ => {}
        }
    }

    fn click(&mut self, spot: Spot) {
        if self.view.is_over || self.view.is_policy_due || self.view.awaits_hand_over {
            // The session refuses any move here, and says why.
            return self.send(Command::Typed(String::new()));
        }
        if !self.next_clicks().any(|click| click.contains(&spot)) {
            // A click elsewhere begins another move, and one on the same square lets go of it.
            let abandoned = std::mem::take(&mut self.picked);
            if abandoned.last() == Some(&spot) {
                return;
            }
            if !self.next_clicks().any(|click| click.contains(&spot)) {
                self.reset_list_cursor();
                self.lines = vec![Line::Refusal("no legal move is played on that square".to_owned())];
                return;
            }
        }
        self.picked.push(spot);
        let needs_list = self.needs_list();
        if needs_list && let [index] = self.listed()[..] {
            self.picked.clear();
            return self.send(Command::Pick(index));
        }
        self.reset_list_cursor();
        let next = if needs_list { "one of the listed moves" } else { "the next square" };
        self.lines = vec![Line::Remark(format!("Now pick {next}. Esc lets go."))];
    }
}
