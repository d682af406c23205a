//! The state of the screen, and its exchanges with the session.

use std::collections::VecDeque;
use std::time::Duration;

use ratatui::crossterm::event::KeyEvent;
use ratatui::layout::Rect;

use crate::game::{Drawing, Spot};
use crate::inspect::heat::Rating;
use crate::play::{Command, Heat, Line, Reply, Session, View};
use crate::source::Result;

/// What the screen asks of the session's thread.
pub(super) struct Request {
    /// `None` begins the session.
    command: Option<Command>,
    heat_side: Option<usize>,
}

/// The answer to a [`Request`].
pub(super) struct Update {
    pub reply: Reply,
    view: View,
    heat: Option<Heat>,
}

/// What a click on a part of the screen means.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Square(Spot),
    Move(usize),
}

/// All that the screen shows. Input and updates change it, and each frame is drawn from it afresh.
#[derive(Default)]
pub(super) struct App {
    pub view: View,
    pub heat: Option<Heat>,
    /// Whose heat map is wanted, in turns after the player to move.
    pub heat_side: Option<usize>,
    /// Boards still to be shown before the view's.
    pub frames: VecDeque<Drawing>,
    /// The messages since the user last acted.
    pub lines: Vec<Line>,
    pub cursor: Spot,
    /// The first square in sight, on a board that does not fit.
    pub scroll_offset: Spot,
    /// The clicks so far, of a move that takes several.
    pub picked: Vec<Spot>,
    /// The cursor's index in the list of moves, if it is there and not on the board.
    pub list_cursor: Option<usize>,
    pub facts_scroll: usize,
    pub typed: String,
    /// The parts of the last frame that can be clicked.
    pub targets: Vec<(Rect, Target)>,
    /// Keys that came while the session was busy.
    pub deferred: VecDeque<KeyEvent>,
    /// The request that the event loop has yet to send to the session.
    pub request: Option<Request>,
    /// Whether a request has yet to be answered.
    pub is_waiting: bool,
    pub is_paused: bool,
    pub shows_help: bool,
    pub has_colour: bool,
    pub exit_status: Option<u8>,
}

impl Request {
    pub fn answer(&self, session: &mut Session) -> Result<Update> {
        let mut reply = match &self.command {
            Some(command) => session.apply(command)?,
            None => session.begin()?,
        };
        let view = session.view()?;
        // A policy is about to answer the user's move, so a heat map would be out of date at once.
        let is_about_to_change = view.is_policy_due && !view.is_watched;
        let is_unseen = view.is_partial && view.choices.is_empty();
        let mut heat = None;
        if let Some(side) = self.heat_side
            && !view.is_over
            && !is_about_to_change
            && !is_unseen
        {
            match session.heat((view.turn + side) % view.seats.len()) {
                Ok(found) => heat = Some(found),
                Err(error) => reply.lines.push(Line::from_error(&error)),
            }
        }
        Ok(Update { reply, view, heat })
    }
}

impl App {
    pub fn new(has_colour: bool) -> Self {
        let request = Some(Request { command: None, heat_side: None });
        Self { has_colour, request, is_waiting: true, ..Self::default() }
    }

    pub fn send(&mut self, command: Command) {
        if command != Command::Step {
            self.lines.clear();
        }
        // Otherwise what was undone would be played again at once.
        if self.view.is_watched && command == Command::Undo {
            self.is_paused = true;
        }
        self.request = Some(Request { command: Some(command), heat_side: self.heat_side });
        self.is_waiting = true;
    }

    pub fn receive(&mut self, Update { reply, view, heat }: Update) {
        const MAX_LINES: usize = 50;
        if let Some(board) = &view.board {
            let rows = board.rows.labels.len();
            let columns = board.columns.labels.len();
            // The cursor would show the next human where the last one made a secret move.
            let starts_afresh = self.view.board.is_none() || view.awaits_hand_over;
            let (row, column) = if starts_afresh { (rows / 2, columns / 2) } else { self.cursor };
            self.cursor = (row.min(rows.saturating_sub(1)), column.min(columns.saturating_sub(1)));
        }
        // A key that was pressed too early must not show one human's view to another.
        if view.awaits_hand_over {
            self.deferred.clear();
            self.scroll_offset = (0, 0);
        }
        self.view = view;
        self.heat = heat;
        self.frames = reply.frames.into();
        self.is_waiting = false;
        self.lines.extend(reply.lines);
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        if reply.has_changed {
            self.picked.clear();
            self.reset_list_cursor();
            self.snap_cursor_in_row();
        }
        if let Some(index) = reply.hint {
            self.point_at(index);
        }
        self.replay_deferred();
    }

    /// How long after the last update or tick the next tick is due.
    pub fn delay(&self) -> Option<Duration> {
        const FRAME: Duration = Duration::from_millis(300);
        const WATCHED_MOVE: Duration = Duration::from_millis(600);
        if self.is_waiting {
            None
        } else if !self.frames.is_empty() {
            Some(FRAME)
        } else if self.view.is_policy_due && !self.is_paused {
            Some(if self.view.is_watched { WATCHED_MOVE } else { Duration::ZERO })
        } else {
            None
        }
    }

    /// Shows the next frame, or else asks for the next move of a policy.
    pub fn tick(&mut self) {
        if self.frames.pop_front().is_none() {
            self.send(Command::Step);
        }
    }

    /// Whether the session is at work, or is about to be, on a policy's answer.
    pub fn is_busy(&self) -> bool {
        self.is_waiting || (self.view.is_policy_due && !self.view.is_watched)
    }

    /// The indexes of the legal moves that the clicks so far complete. Before any click, those are the
    /// moves that have no square.
    pub fn listed(&self) -> Vec<usize> {
        let choices = &self.view.choices;
        let is_listed = |&index: &usize| {
            choices[index].clicks.len() == self.picked.len() && choices[index].begins_with(&self.picked)
        };
        (0..choices.len()).filter(is_listed).collect()
    }

    /// Puts the cursor at the top of the list if a move must be picked there, and else on the board.
    pub fn reset_list_cursor(&mut self) {
        self.list_cursor = if self.needs_list() { Some(0) } else { None };
    }

    /// Whether a move must be picked from the list, since no further click on the board leads to one.
    pub fn needs_list(&self) -> bool {
        !self.listed().is_empty() && self.next_clicks().next().is_none()
    }

    /// For each move that could take another click, the squares that the click may be on.
    pub fn next_clicks(&self) -> impl Iterator<Item = &Vec<Spot>> {
        let begun = self.view.choices.iter().filter(|choice| choice.begins_with(&self.picked));
        begun.filter_map(|choice| choice.clicks.get(self.picked.len()))
    }

    /// The ratings of the moves that could take another click, best first, each with that click's squares.
    pub fn ratings(&self) -> impl Iterator<Item = (&Rating, &Vec<Spot>)> {
        let ratings = self.heat.iter().flat_map(|heat| &heat.ratings);
        let begun = ratings.filter(|(choice, _)| choice.begins_with(&self.picked));
        begun.filter_map(|(choice, rating)| Some((rating, choice.clicks.get(self.picked.len())?)))
    }

    pub fn rating_at_cursor(&self) -> Option<&Rating> {
        match self.list_cursor {
            Some(at) => self.rating_of(*self.listed().get(at)?),
            None => self.ratings().find(|(_, click)| click.contains(&self.cursor)).map(|(rating, _)| rating),
        }
    }

    pub fn rating_of(&self, index: usize) -> Option<&Rating> {
        let mut ratings = self.heat.as_ref()?.ratings.iter();
        ratings.find(|(choice, _)| choice.fact == self.view.choices[index].fact).map(|(_, rating)| rating)
    }

    /// Gets a move ready, so that Enter plays it.
    fn point_at(&mut self, index: usize) {
        let clicks = &self.view.choices[index].clicks;
        let nearest_square =
            |click: &Vec<Spot>| click.iter().copied().min_by_key(|spot| spot.0.abs_diff(self.cursor.0));
        self.picked = clicks.iter().filter_map(nearest_square).collect();
        self.list_cursor = match self.picked.pop() {
            Some(last) => {
                self.cursor = last;
                None
            }
            None => self.listed().iter().position(|&listed| listed == index),
        };
    }

    /// In a single row, such as a pile, the cursor keeps to the squares that can be played.
    fn snap_cursor_in_row(&mut self) {
        if self.view.board.as_ref().is_some_and(|board| board.rows.labels.len() == 1) {
            let nearest = self.next_clicks().flatten().min_by_key(|spot| spot.1.abs_diff(self.cursor.1));
            self.cursor = nearest.copied().unwrap_or(self.cursor);
        }
    }

    /// The text that stays on the terminal after the screen has closed.
    pub fn summary(&self) -> String {
        let tally = self.view.tally();
        if self.view.is_over { format!("{}\n{tally}", self.view.status) } else { tally }
    }
}
