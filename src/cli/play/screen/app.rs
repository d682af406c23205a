//! The state of the screen, and its exchanges with the session.

use std::collections::VecDeque;
use std::time::Duration;

use ratatui::crossterm::event::KeyEvent;
use ratatui::layout::Rect;

use crate::cli::play::advice::Heat;
use crate::cli::play::command::Command;
use crate::cli::play::session::{Session, reason};
use crate::cli::play::view::{Line, Reply, View};
use crate::game::{Drawing, Spot};
use crate::inspect::heat::Rating;
use crate::source::Result;

pub(super) struct Request {
    /// `None` begins the session.
    command: Option<Command>,
    heat_side: Option<usize>,
}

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

#[derive(Default)]
pub(super) struct App {
    pub view: View,
    pub heat: Option<Heat>,
    /// Whose heat map is wanted, in turns after the player to move.
    pub heat_side: Option<usize>,
    /// Boards still to be shown before the view's.
    pub frames: VecDeque<Drawing>,
    /// What has been said since the user last acted.
    pub lines: Vec<Line>,
    pub cursor: Spot,
    /// The first square in sight, on a board that does not fit.
    pub corner: Spot,
    /// The clicks so far, of a move that takes several.
    pub picked: Vec<Spot>,
    /// The cursor's place in the list of moves, if it is there and not on the board.
    pub list_cursor: Option<usize>,
    pub facts_scroll: usize,
    pub typed: String,
    /// As last drawn.
    pub targets: Vec<(Rect, Target)>,
    /// Keys that came while the session was busy.
    pub deferred: VecDeque<KeyEvent>,
    /// For the session, once it is collected.
    pub request: Option<Request>,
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
        let is_passing = view.is_policy_due && !view.is_watched;
        let side = self.heat_side.filter(|_| !view.is_over && !is_passing);
        let heat = side.map(|side| session.heat((view.turn + side) % view.seats.len())).transpose();
        let heat = heat.unwrap_or_else(|error| {
            reply.lines.push(Line::Refusal(reason(&error)));
            None
        });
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
        self.is_paused |= self.view.is_watched && command == Command::Undo;
        self.request = Some(Request { command: Some(command), heat_side: self.heat_side });
        self.is_waiting = true;
    }

    pub fn receive(&mut self, Update { reply, view, heat }: Update) {
        const MOST_LINES: usize = 50;
        if let Some(board) = &view.board {
            let rows = board.rows.labels.len();
            let columns = board.columns.labels.len();
            let wanted = if self.view.board.is_none() { (rows / 2, columns / 2) } else { self.cursor };
            self.cursor = (wanted.0.min(rows.saturating_sub(1)), wanted.1.min(columns.saturating_sub(1)));
        }
        self.view = view;
        self.heat = heat;
        self.frames = reply.frames.into();
        self.is_waiting = false;
        self.lines.extend(reply.lines);
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
        if reply.has_changed {
            self.picked.clear();
            self.list_cursor = self.needs_list().then_some(0);
            self.follow_pile();
        }
        reply.hint.into_iter().for_each(|place| self.point_at(place));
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

    pub fn tick(&mut self) {
        if self.frames.pop_front().is_none() {
            self.send(Command::Step);
        }
    }

    /// Whether the session is at work, or is about to be, on a policy's answer.
    pub fn is_busy(&self) -> bool {
        self.is_waiting || (self.view.is_policy_due && !self.view.is_watched)
    }

    /// The legal moves that need no more clicks than have been made. At first, those are the
    /// moves that the board does not name.
    pub fn listed(&self) -> Vec<usize> {
        let choices = &self.view.choices;
        let is_listed = |&place: &usize| {
            choices[place].clicks.len() == self.picked.len() && choices[place].begins_with(&self.picked)
        };
        (0..choices.len()).filter(is_listed).collect()
    }

    /// Whether no further click can make a move.
    pub fn needs_list(&self) -> bool {
        !self.listed().is_empty() && self.next_clicks().next().is_none()
    }

    /// For each move that could take another click, the squares that would do.
    pub fn next_clicks(&self) -> impl Iterator<Item = &Vec<Spot>> {
        let begun = self.view.choices.iter().filter(|choice| choice.begins_with(&self.picked));
        begun.filter_map(|choice| choice.clicks.get(self.picked.len()))
    }

    /// The best move that a click on each square would lead to, with all the squares of that click.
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

    pub fn rating_of(&self, place: usize) -> Option<&Rating> {
        let mut ratings = self.heat.as_ref()?.ratings.iter();
        ratings.find(|(choice, _)| choice.fact == self.view.choices[place].fact).map(|(_, rating)| rating)
    }

    /// Gets a move ready, so that Enter plays it.
    fn point_at(&mut self, place: usize) {
        let clicks = &self.view.choices[place].clicks;
        let on_click =
            |click: &Vec<Spot>| click.iter().copied().min_by_key(|spot| spot.0.abs_diff(self.cursor.0));
        self.picked = clicks.iter().filter_map(on_click).collect();
        self.list_cursor = match self.picked.pop() {
            Some(last) => {
                self.cursor = last;
                None
            }
            None => self.listed().iter().position(|&listed| listed == place),
        };
    }

    /// In a single row, such as a pile, the cursor keeps to the squares that can be played.
    fn follow_pile(&mut self) {
        if self.view.board.as_ref().is_some_and(|board| board.rows.labels.len() == 1) {
            let nearest = self.next_clicks().flatten().min_by_key(|spot| spot.1.abs_diff(self.cursor.1));
            self.cursor = nearest.copied().unwrap_or(self.cursor);
        }
    }

    /// What is left on the terminal afterwards.
    pub fn farewell(&self) -> String {
        let tally = self.view.tally();
        if self.view.is_over { format!("{}\n{tally}", self.view.status) } else { tally }
    }
}
