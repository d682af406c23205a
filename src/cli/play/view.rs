//! What a session has to show, as plain data.

use super::session::Session;
use crate::cli::output::counted;
use crate::game::{Drawing, Spot};
use crate::source::Result;
use crate::{Fact, Outcome};

/// What came of one command.
#[derive(Default)]
pub(super) struct Reply {
    pub lines: Vec<Line>,
    /// The boards on the way to the present one.
    pub frames: Vec<Drawing>,
    /// The legal move that a hint advises.
    pub hint: Option<usize>,
    /// Whether the position, or who is to play it, is new.
    pub has_changed: bool,
    /// Whether what the policies have learnt should be stored.
    pub must_save: bool,
}

pub(super) enum Line {
    Move(String),
    /// By the rules of the game, or of a policy.
    Printed(String),
    Remark(String),
    Refusal(String),
}

#[derive(Default)]
pub(super) struct View {
    pub name: String,
    pub game_number: u64,
    pub board: Option<Drawing>,
    /// Only for a game that has no board.
    pub facts: Vec<String>,
    pub policy_boards: Vec<Drawing>,
    pub marks: Vec<Spot>,
    pub choices: Vec<Choice>,
    /// Who made each move so far, and the move. Chance's are left out.
    pub played: Vec<(String, String)>,
    pub seats: Vec<Seat>,
    pub turn: usize,
    /// Whose turn it is, or how the game ended.
    pub status: String,
    pub is_over: bool,
    pub is_policy_due: bool,
    pub is_watched: bool,
    pub is_laying_out: bool,
}

/// A legal move.
pub(super) struct Choice {
    pub fact: Fact,
    /// For each click that plays it, the squares that will do.
    pub clicks: Vec<Vec<Spot>>,
}

pub(super) struct Seat {
    pub player: String,
    pub occupant: String,
    /// Wins, draws and losses.
    pub tally: [u64; 3],
}

impl Line {
    pub fn text(&self) -> String {
        match self {
            Self::Move(text) | Self::Printed(text) | Self::Remark(text) => text.clone(),
            Self::Refusal(reason) => {
                let mut letters = reason.chars();
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
            }
        }
    }
}

impl View {
    /// The tally in a sentence.
    pub fn tally(&self) -> String {
        let games: u64 = self.seats.first().map_or(0, |seat| seat.tally.iter().sum());
        let mut parts: Vec<String> = self
            .seats
            .iter()
            .map(|seat| format!("{} ({}) {}", seat.player, seat.occupant, seat.tally[0]))
            .collect();
        parts.extend(self.seats.first().map(|seat| format!("drawn {}", seat.tally[1])));
        let played = counted(games, "game");
        match &self.seats[..] {
            [seat] if seat.tally[1] == games => format!("Tally: {played} finished."),
            [seat] => format!("Tally after {played}: won {}, lost {}.", seat.tally[0], seat.tally[2]),
            _ => format!("Tally after {played}: {}.", parts.join(", ")),
        }
    }
}

impl Choice {
    /// Whether its first clicks are on these squares.
    pub fn begins_with(&self, picked: &[Spot]) -> bool {
        picked.len() <= self.clicks.len()
            && picked.iter().zip(&self.clicks).all(|(spot, click)| click.contains(spot))
    }
}

impl Session {
    pub fn view(&mut self) -> Result<View> {
        let status = self.status()?;
        let players = self.game.players();
        let board = self.state.position.drawing()?;
        let choices = choices(&mut self.state.position)?;
        let position = &self.state.position;
        let played = position.history.iter().filter_map(|ply| {
            let chosen = ply.chosen.as_ref().map(|chosen| position.export(chosen).to_string());
            Some((players[ply.seat?].to_owned(), chosen.unwrap_or_else(|| "resigns".to_owned())))
        });
        let seats = players.iter().enumerate().map(|(seat, &player)| Seat {
            player: player.to_owned(),
            occupant: self.occupant(seat).to_owned(),
            tally: self.state.tally[seat],
        });
        let own_boards = self.state.players.iter().filter_map(|player| player.drawing(position).transpose());
        let facts = if board.is_none() { position.facts() } else { Vec::new() };
        Ok(View {
            name: self.game.name().to_owned(),
            game_number: self.game_number + 1,
            board,
            facts: facts.iter().filter(|fact| fact.kind() != "player").map(Fact::to_string).collect(),
            policy_boards: own_boards.collect::<Result<_>>()?,
            marks: self.state.marks.clone(),
            choices,
            played: played.collect(),
            seats: seats.collect(),
            turn: position.turn(),
            status,
            is_over: position.is_over(),
            is_policy_due: self.is_policy_due(),
            is_watched: self.is_watched(),
            is_laying_out: self.is_laying_out,
        })
    }

    fn status(&mut self) -> Result<String> {
        let position = &self.state.position;
        if position.is_chance_due() {
            return Ok("Chance to move.".to_owned());
        } else if !position.is_over() {
            return Ok(format!("{} to move.", self.title(position.turn())));
        }
        let seats = 0..self.game.players().len();
        let with = |outcome| -> Vec<String> {
            let found = seats.clone().filter(|&seat| position.outcome(seat) == Some(outcome));
            found.map(|seat| self.title(seat)).collect()
        };
        let mut status = match (&with(Outcome::Win)[..], &with(Outcome::Loss)[..]) {
            ([winner], _) => format!("Game over: {winner} wins."),
            (_, [loser]) => format!("Game over: {loser} loses."),
            _ if seats.len() == 1 => "Game over.".to_owned(),
            _ => "Game over: it is a draw.".to_owned(),
        };
        let measures = self.state.position.measures()?;
        let measures: Vec<String> = measures.iter().map(|(name, value)| format!("{name} {value}")).collect();
        if !measures.is_empty() {
            status += &format!(" Final {}.", measures.join(", "));
        }
        Ok(status)
    }

    pub fn list_moves(&mut self) {
        let legal: Vec<String> = self.state.position.legal_moves().iter().map(Fact::to_string).collect();
        for (heading, moves) in [("Played", self.state.position.line()), ("Legal", legal.join(" "))] {
            self.remark(format!("{heading}: {}", if moves.is_empty() { "none" } else { &moves }));
        }
    }
}

pub(super) fn choices(position: &mut crate::Position) -> Result<Vec<Choice>> {
    let clicks = position.clicks()?;
    Ok(position.legal_moves().into_iter().zip(clicks).map(|(fact, clicks)| Choice { fact, clicks }).collect())
}

/// The squares that show where a move was made. Of a click that could be on many, such as a
/// column, that is the one square that changed.
pub(super) fn marks_of(clicks: &[Vec<Spot>], before: Option<&Drawing>, after: Option<&Drawing>) -> Vec<Spot> {
    let text = |drawing: Option<&Drawing>, &(row, column): &Spot| {
        Some(drawing?.squares.get(row)?.get(column)?.text.clone())
    };
    let mark = |click: &Vec<Spot>| {
        let is_likely = |spot: &&Spot| click.len() == 1 || text(before, spot) != text(after, spot);
        let likely: Vec<&Spot> = click.iter().filter(is_likely).collect();
        (likely.len() == 1).then(|| *likely[0])
    };
    clicks.iter().filter_map(mark).collect()
}
