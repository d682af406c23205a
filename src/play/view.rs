//! What a session has to show, as plain data.

use crate::arena::Tally;
use crate::game::{Drawing, Position, Spot};
use crate::inspect::heat::Rating;
use crate::inspect::payoffs_in_words;
use crate::source::{Error, Result, counted};
use crate::value::Fact;

/// What came of one command.
#[derive(Default)]
pub(crate) struct Reply {
    pub lines: Vec<Line>,
    /// The boards on the way to the present one.
    pub frames: Vec<Drawing>,
    /// The index of the legal move that a hint advises.
    pub hint: Option<usize>,
    /// Whether the position, or who is to play it, is new.
    pub has_changed: bool,
    /// Whether what the policies have learnt should be stored.
    pub must_save: bool,
}

pub(crate) enum Line {
    /// Announces a move or a resignation.
    Move(String),
    /// The rules of the game, or of a policy, printed this.
    Printed(String),
    Remark(String),
    /// Says why a command was not carried out.
    Refusal(String),
}

#[derive(Default)]
pub(crate) struct View {
    pub name: String,
    /// Counted from 1.
    pub game_number: u64,
    pub board: Option<Drawing>,
    /// Empty unless the game has no board.
    pub facts: Vec<String>,
    pub policy_boards: Vec<Drawing>,
    /// The squares of the last move.
    pub marks: Vec<Spot>,
    pub choices: Vec<Choice>,
    /// The moves so far, without chance's.
    pub played: Vec<PlayedMove>,
    pub seats: Vec<Seat>,
    pub turn: usize,
    /// Whose turn it is, or how the game ended.
    pub status: String,
    pub is_over: bool,
    pub is_policy_due: bool,
    /// Whether every seat has a policy, so that the user only watches.
    pub is_watched: bool,
    pub is_laying_out: bool,
    /// Whether anything is kept from the user.
    pub is_partial: bool,
    /// Whether the human to move must take the keyboard, before that player's view is shown.
    pub awaits_hand_over: bool,
}

/// A legal move.
pub(crate) struct Choice {
    pub fact: Fact,
    /// For each click that it takes to play the move, the squares that the click may be on.
    pub clicks: Vec<Vec<Spot>>,
}

pub(crate) struct PlayedMove {
    pub player: String,
    pub text: String,
}

pub(crate) struct Seat {
    /// The game's name for the seat, such as `x`.
    pub player: String,
    /// `human`, or a policy's name.
    pub occupant: String,
    pub tally: Tally,
    /// The total over the games so far. `None` if the game declares no `payoff`.
    pub payoff: Option<f64>,
}

/// A heat map: the adviser's score for each legal move.
pub(crate) struct Heat {
    pub heading: String,
    /// The adviser's choice first, and then the others from best to worst.
    pub ratings: Vec<(Choice, Rating)>,
}

impl Line {
    /// An error, as a refusal of one line.
    pub fn from_error(error: &Error) -> Self {
        let Some(first) = error.diagnostics().first() else { return Self::Refusal(error.to_string()) };
        match first.help() {
            Some(help) => Self::Refusal(format!("{}: {help}", first.message())),
            None => Self::Refusal(first.message().to_owned()),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Move(text) | Self::Printed(text) | Self::Remark(text) => text.clone(),
            Self::Refusal(reason) => format!("{}.", capitalised(reason)),
        }
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), letters.as_str()),
        None => String::new(),
    }
}

impl View {
    /// The tally in a sentence. There must be a seat.
    pub fn tally(&self) -> String {
        let Tally { wins, draws, losses, .. } = self.seats[0].tally;
        let played = counted(wins + draws + losses, "game");
        let total_of = |seat: &Seat| Some((format!("{} ({})", seat.player, seat.occupant), seat.payoff?));
        let totals: Vec<(String, f64)> = self.seats.iter().filter_map(total_of).collect();
        if !totals.is_empty() {
            format!("Total payoff after {played}: {}.", payoffs_in_words(&totals))
        } else if self.seats.len() > 1 {
            let wins_of = |seat: &Seat| format!("{} ({}) {}", seat.player, seat.occupant, seat.tally.wins);
            let all_wins: Vec<String> = self.seats.iter().map(wins_of).collect();
            format!("Tally after {played}: {}, drawn {draws}.", all_wins.join(", "))
        } else if wins + losses > 0 {
            format!("Tally after {played}: won {wins}, lost {losses}.")
        } else {
            format!("Tally: {played} finished.")
        }
    }
}

impl Choice {
    /// The legal moves of a position, in order.
    pub(super) fn all(position: &mut Position) -> Result<Vec<Self>> {
        let clicks = position.clicks()?;
        Ok(position
            .legal_moves()
            .into_iter()
            .zip(clicks)
            .map(|(fact, clicks)| Self { fact, clicks })
            .collect())
    }

    /// Whether the move's first clicks can be on these squares.
    pub fn begins_with(&self, picked: &[Spot]) -> bool {
        picked.len() <= self.clicks.len()
            && picked.iter().zip(&self.clicks).all(|(spot, click)| click.contains(spot))
    }
}
