//! Hints and heat maps. They are worked out on a copy of the adviser, so asking for one changes nothing.

use super::Session;
use crate::game::{Position, Viewer};
use crate::inspect::heat::{cite, in_full, reasons_for};
use crate::inspect::{DecidedBy, Explanation};
use crate::play::view::{Choice, Heat};
use crate::policy::Player;
use crate::source::{Error, Result};

const MAX_HINT_REASONS: usize = 2;

impl Session {
    pub(super) fn hint(&mut self) {
        let position = &self.state.position;
        if !position.shows_legal_moves(self.viewer()) {
            return self.refuse("a hint for another player would give away what that player sees");
        }
        let (name, explanation) = match self.ask_adviser(position) {
            Ok(advice) => advice,
            Err(error) => return self.refuse_with(&error),
        };
        let mut action = "resign".to_owned();
        let mut score = 0.0;
        let mut reasons = Vec::new();
        if let Some(index) = explanation.chosen {
            let appraisal = &explanation.moves[index];
            action = format!("play {}", position.export(&position.legal.list[index]));
            score = appraisal.score;
            reasons = reasons_for(appraisal);
            reasons.truncate(MAX_HINT_REASONS);
        }
        let (clause, reasons) = match &explanation.decided_by {
            DecidedBy::Rule(firing) => (String::new(), vec![cite(firing)]),
            DecidedBy::Search(found) if found.line.is_empty() => {
                (", as its search finds best".to_owned(), Vec::new())
            }
            DecidedBy::Search(found) => (
                ", as its search finds best".to_owned(),
                vec![format!("It expects {}", found.line.join(" "))],
            ),
            DecidedBy::BestScore => (format!(", which scores best, {}", in_full(score)), reasons),
            DecidedBy::Tie(count, _) => (format!(", one of {count} that score {}", in_full(score)), reasons),
        };
        self.remark(format!("Hint: {name} would {action}{clause}."));
        for reason in reasons {
            self.remark(format!("  {reason}"));
        }
        self.reply.hint = explanation.chosen;
    }

    /// The scores that a seat's moves would get, if it were that seat's turn.
    pub fn heat(&self, seat: usize) -> Result<Heat> {
        let viewer = self.viewer();
        let mut position = self.state.position.clone();
        let is_own_turn = viewer == Viewer::Seat(seat) && seat == position.turn();
        if viewer != Viewer::Referee && !is_own_turn && !position.is_over() {
            return Err(Error::usage("this game has secrets, so a heat map is only for your own turn"));
        }
        if seat != position.turn() && !position.is_over() {
            position.give_turn(seat)?;
        }
        let (name, explanation) = self.ask_adviser(&position)?;
        let mut unrated: Vec<Option<Choice>> =
            Choice::all(&mut position.view(viewer).into_owned())?.into_iter().map(Some).collect();
        let mut ratings = Vec::new();
        for rating in explanation.ratings(&position.legal_moves()) {
            if let Some(choice) = unrated[rating.place].take() {
                ratings.push((choice, rating));
            }
        }
        Ok(Heat { heading: format!("Scores for {}, by {name}", self.game.players()[seat]), ratings })
    }

    /// The adviser's name, and how it would decide.
    fn ask_adviser(&self, position: &Position) -> Result<(String, Explanation)> {
        if position.is_over() || position.is_chance_due() {
            return Err(Error::usage("there are no moves for a player to weigh here"));
        }
        let Some(adviser) = self.adviser_for(position.turn()) else {
            return Err(Error::usage("no policy is here to advise: name one with `--adviser POLICY`"));
        };
        Ok((adviser.policy.name().to_owned(), adviser.explain_decision(position)?.explanation))
    }

    /// The lineup's adviser, or else the seat's own policy, or else another seat's. A seated policy must have rules.
    fn adviser_for(&self, seat: usize) -> Option<&Player> {
        if let Some(adviser) = &self.adviser {
            return Some(adviser);
        }
        let players = &self.state.players;
        if let Some(own) = self.seats[seat]
            && players[own].runner.is_some()
        {
            return Some(&players[own]);
        }
        self.stand_in.as_ref().or_else(|| players.iter().find(|player| player.runner.is_some()))
    }
}
