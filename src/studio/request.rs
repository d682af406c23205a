//! What the page sends. The protocol is private to one build of gatta, since the page is built into it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::editing::Caret;
use crate::inspect::Input;

#[derive(Deserialize)]
pub(super) struct Request {
    /// `None` until something has loaded.
    pub recipe: Option<Recipe>,
    #[serde(default)]
    pub view: Viewpoint,
    #[serde(flatten)]
    pub action: Action,
}

/// Whose view of a game the reply is to hold.
#[derive(Deserialize, Clone, Copy, Default)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(super) enum Viewpoint {
    /// The first human's; or everything, if no seat is a human's.
    #[default]
    Human,
    Seat(usize),
    Everything,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Action {
    Catalogue,
    /// Loads a setup, and goes to the point that the recipe was at, if there is one.
    Open {
        setup: Box<Setup>,
    },
    /// `base` is the file's text as the page last saw it, or `None` for a new file. `original` is the file that this
    /// is a copy of.
    Save {
        name: String,
        text: String,
        base: Option<String>,
        original: Option<String>,
    },
    /// Gives the texts of files as they are stored, and loads nothing. `follows_names` adds the files that they name.
    Read {
        names: Vec<String>,
        follows_names: bool,
    },
    Complete {
        caret: Caret,
    },
    Hover {
        caret: Caret,
    },
    #[serde(untagged)]
    RunAction(RunAction),
}

/// An action on the run that is open.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum RunAction {
    Go { cycle: u64 },
    Run { until: Until },
    Move { text: String },
    Answer { text: String },
    Why { text: String },
    WhyFired { cycle: u64 },
    WhyNot { text: String },
    Filter { text: String },
    Heat,
    Match { games: u64 },
    Test,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub(super) enum Until {
    /// A player has moved, and the position has settled.
    Move,
    End,
}

/// All that it takes to repeat a run up to one cycle.
#[derive(Serialize, Deserialize, Clone, PartialEq)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Recipe {
    pub setup: Setup,
    pub choices: Vec<Choice>,
    /// Every move that was played, by anyone, with its cycle. In a player's view, those that it does not see are unnamed.
    pub moves: Vec<(u64, String)>,
    pub cycle: u64,
}

/// What is run. The page may leave fields out.
#[derive(Serialize, Deserialize, Clone, Default, PartialEq)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(default)]
pub(crate) struct Setup {
    /// A file, or a bundled game.
    pub main: String,
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub facts: Vec<String>,
    /// The texts that differ from their files.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub edits: BTreeMap<String, String>,
    pub strategy: Option<String>,
    /// Values for the parameters of the program or the game. A policy's are in its name, as in `minimax:depth=4`.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub settings: BTreeMap<String, String>,
    /// In decimal, since a number in JavaScript has too few bits.
    pub seed: String,
    /// The seats that are left out get their default players.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub seats: Vec<String>,
    pub adviser: Option<String>,
    pub picture: Option<String>,
    /// The facts that a layout keeps from the position that it began with.
    pub kept_facts: Option<String>,
    pub turn: Option<String>,
    pub moves: Option<String>,
    /// How many games came before this one.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub games_played: u64,
    /// For each player that learns, by name: what it learnt in the earlier games.
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub memories: BTreeMap<String, String>,
    /// A test to step through, in place of the run that the other fields describe.
    pub test: Option<TestId>,
}

#[derive(Serialize, Deserialize, Clone, PartialEq)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct TestId {
    pub file: String,
    pub name: String,
    /// How many tests of that name come before it in the file.
    pub rank: usize,
}

/// What the user entered: a move, or the answer to a question.
#[derive(Serialize, Deserialize, Clone, PartialEq)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Choice {
    pub cycle: u64,
    pub question: Option<String>,
    pub text: String,
}

impl Choice {
    pub fn new(cycle: u64, input: &Input) -> Option<Self> {
        match input.clone() {
            Input::Move(text) => Some(Self { cycle, question: None, text }),
            Input::Answer(question, text) => Some(Self { cycle, question: Some(question), text }),
            Input::Assert(_) | Input::Retract(_) => None,
        }
    }

    pub fn input(&self) -> Input {
        match self.question.clone() {
            Some(question) => Input::Answer(question, self.text.clone()),
            None => Input::Move(self.text.clone()),
        }
    }
}
