//! Hints and heat maps: a policy's opinion, asked of a copy so that it changes nothing.

use super::session::{Session, reason};
use super::view::{Choice, choices};
use crate::Position;
use crate::inspect::heat::{Rating, cite, in_full, reasons_for};
use crate::inspect::{DecidedBy, Explanation};
use crate::source::{Error, Result};

pub(super) struct Heat {
    pub heading: String,
    /// The adviser's choice first, and then the others from best to worst.
    pub ratings: Vec<(Choice, Rating)>,
}

impl Session {
    pub fn hint(&mut self) {
        let (name, explanation) = match self.consult(&self.state.position) {
            Ok(advice) => advice,
            Err(error) => return self.refuse(reason(&error)),
        };
        let position = &self.state.position;
        let advice = explanation.chosen.map_or("resign".to_owned(), |place| {
            format!("play {}", position.export(&position.legal.list[place]))
        });
        let appraisal = explanation.chosen.map(|place| &explanation.moves[place]);
        let score = appraisal.map_or(0.0, |appraisal| appraisal.score);
        let (decided_by, mut reasons) = match &explanation.decided_by {
            DecidedBy::Rule(firing) => (String::new(), vec![cite(firing)]),
            DecidedBy::Search(found) => (
                ", as its search finds best".to_owned(),
                vec![format!("It expects {}", found.line.join(" "))],
            ),
            DecidedBy::BestScore => (format!(", which scores best, {}", in_full(score)), Vec::new()),
            DecidedBy::Tie(count, _) => {
                (format!(", one of {count} that score {}", in_full(score)), Vec::new())
            }
        };
        if reasons.is_empty() {
            reasons.extend(appraisal.into_iter().flat_map(reasons_for).take(2));
        }
        self.remark(format!("Hint: {name} would {advice}{decided_by}."));
        reasons.iter().for_each(|reason| self.remark(format!("  {reason}")));
        self.reply.hint = explanation.chosen;
    }

    /// The scores that a seat's moves would get, if it were that seat's turn.
    pub fn heat(&self, seat: usize) -> Result<Heat> {
        let mut position = self.state.position.clone();
        if seat != position.turn() && !position.is_over() {
            position.give_turn(seat)?;
        }
        let (name, explanation) = self.consult(&position)?;
        let mut choices: Vec<Option<Choice>> = choices(&mut position)?.into_iter().map(Some).collect();
        let ratings = explanation.ratings(&position.legal_moves()).into_iter();
        let ratings = ratings.filter_map(|rating| Some((choices[rating.place].take()?, rating))).collect();
        Ok(Heat { heading: format!("Scores for {}, by {name}", self.game.players()[seat]), ratings })
    }

    fn consult(&self, position: &Position) -> Result<(String, Explanation)> {
        if position.is_over() || position.is_chance_due() {
            return Err(Error::usage("there are no moves for a player to weigh here"));
        }
        let missing = || Error::usage("no policy is here to advise: name one with `--adviser POLICY`");
        let adviser = self.adviser(position.turn()).ok_or_else(missing)?;
        Ok((adviser.policy.name().to_owned(), adviser.explain(position)?))
    }
}
