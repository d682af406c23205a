//! Hints and heat maps: a policy's opinion, asked of a copy so that it changes nothing.

use super::session::{Session, reason};
use super::view::{Choice, choices};
use crate::Position;
use crate::cli::heat::{HOTTEST, Scale, brief, brief_value};
use crate::engine::Firing;
use crate::error::{Error, Result};
use crate::eval::Verb;
use crate::inspect::{Appraisal, Explanation, Grounds};

pub(super) struct Heat {
    pub heading: String,
    /// The adviser's choice first, and then the others from best to worst.
    pub ratings: Vec<Rating>,
}

pub(super) struct Rating {
    pub choice: Choice,
    /// The score in a few characters.
    pub figure: String,
    pub level: usize,
    /// The move, its score in full, and whether it is chosen or avoided.
    pub summary: String,
    /// The weightiest first.
    pub reasons: Vec<String>,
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
        let (grounds, mut reasons) = match &explanation.grounds {
            Grounds::Rule(firing) => (String::new(), vec![cite(firing)]),
            Grounds::Search(found) => (
                ", as its search finds best".to_owned(),
                vec![format!("It expects {}", found.line.join(" "))],
            ),
            Grounds::BestScore => (format!(", which scores best, {}", in_full(score)), Vec::new()),
            Grounds::Tie(count, _) => (format!(", one of {count} that score {}", in_full(score)), Vec::new()),
        };
        if reasons.is_empty() {
            reasons.extend(appraisal.into_iter().flat_map(reasons_for).take(2));
        }
        self.remark(format!("Hint: {name} would {advice}{grounds}."));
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
        let scale = Scale::of(&explanation);
        let mut choices: Vec<Option<Choice>> = choices(&mut position)?.into_iter().map(Some).collect();
        let rate = |place: usize| {
            let (appraisal, choice) = (&explanation.moves[place], choices[place].take()?);
            let (level, remark) = match (explanation.chosen == Some(place), appraisal.is_avoided) {
                (true, _) => (HOTTEST, ", and is chosen"),
                (false, true) => (0, ", but is avoided"),
                (false, false) => (scale.level(appraisal.score), ""),
            };
            Some(Rating {
                figure: if appraisal.is_avoided { "no".to_owned() } else { brief_value(appraisal) },
                level,
                summary: format!("{} scores {}{remark}", choice.fact, in_full(appraisal.score)),
                reasons: reasons_for(appraisal),
                choice,
            })
        };
        let ratings = explanation.ranking().into_iter().filter_map(rate).collect();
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

/// One line for each rule, with the sum of what it gave.
fn reasons_for(appraisal: &Appraisal) -> Vec<String> {
    let mut sums: Vec<(&Firing, Verb, f64)> = Vec::new();
    for reason in &appraisal.reasons {
        match sums.iter_mut().find(|sum| sum.0.rule == reason.firing.rule && sum.1 == reason.verb) {
            Some(sum) => sum.2 += reason.amount,
            None => sums.push((&reason.firing, reason.verb, reason.amount)),
        }
    }
    let weight =
        |&(_, verb, amount): &(_, Verb, f64)| if verb == Verb::Score { amount.abs() } else { f64::MAX };
    sums.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let line = |(firing, verb, amount): (&Firing, Verb, f64)| match verb {
        Verb::Score => format!("{}{} {}", if amount < 0.0 { "" } else { "+" }, in_full(amount), cite(firing)),
        Verb::Avoid => format!("avoided by {}", cite(firing)),
        _ => cite(firing),
    };
    sums.into_iter().map(line).collect()
}

/// A rule's name, and the first paragraph of its `///` text.
fn cite(firing: &Firing) -> String {
    let doc: Vec<&str> = firing.doc.lines().take_while(|line| !line.trim().is_empty()).collect();
    if doc.is_empty() { firing.rule.clone() } else { format!("{}: {}", firing.rule, doc.join(" ")) }
}

fn in_full(score: f64) -> String {
    if score != 0.0 && !(0.001..1e15).contains(&score.abs()) {
        return brief(score);
    }
    format!("{:.3}", score + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}
