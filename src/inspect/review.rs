//! Where a recorded game went wrong, in the view of a policy.

use super::explanation::{DecidedBy, ExplainedDecision};
use super::figures::figure;
use super::stepping::GameStepper;
use crate::source::Result;
use crate::value::Fact;

/// A search's value is beyond this only for a sure win or loss.
const SURE: f64 = 0.999e9;

/// How a move that a rule objects to ranks: below the loss of a game, and above any fall in an evaluation.
const OBJECTION: f64 = 0.5e9;

/// The moves of a game at which a policy's value fell, the worst first.
///
/// Each move is compared with the one that the policy would play there. That finds nothing in a policy's own
/// games, so a search's value is also compared with its value at the same player's next turn, when it sees
/// further. Scores that rules give are not values of positions, so they are compared only within a turn.
pub(crate) struct Review {
    /// How many moves were judged.
    pub judged: usize,
    pub mistakes: Vec<JudgedMove>,
}

pub(crate) struct JudgedMove {
    /// From 1, among the players' moves.
    pub number: usize,
    pub seat: usize,
    pub played: Fact,
    /// The policy's value of the move that was played.
    pub value: Option<Worth>,
    /// The move that the policy would play; or if that was played, its next choice.
    pub alternative: Option<(Fact, Option<Worth>)>,
    /// Whether the policy would play the move that was played.
    pub is_agreed: bool,
    /// For a search: the value of the move that it would play.
    best: Option<Worth>,
    /// For a search: that value at the player's next turn.
    pub next: Option<Worth>,
    /// A rule that chooses another move or avoids this one, in words.
    pub objection: Option<String>,
}

/// A score, or a search's value.
#[derive(Clone)]
pub(crate) struct Worth {
    pub number: f64,
    pub words: String,
}

impl Review {
    /// `stepper` is at the start of the game. The player in each seat judges that seat's moves.
    pub fn new(mut stepper: GameStepper) -> Result<Self> {
        let names: Vec<&str> = stepper.players.iter().flatten().map(|player| player.policy.name()).collect();
        let has_one_judge = names.iter().all(|name| *name == names[0]);
        let mut moves: Vec<JudgedMove> = Vec::new();
        while let Some(index) = stepper.reach_recorded_move()? {
            if let Some(player) = stepper.decider() {
                let number = stepper.move_number();
                let seat = stepper.position.turn();
                let judged = player
                    .explain_decision(&stepper.position)
                    .and_then(|decision| JudgedMove::new(&decision, index, number, seat))
                    .map_err(|error| error.with_note(format!("at move {number} of the game")))?;
                if let Some(earlier) = moves.iter_mut().rfind(|earlier| earlier.seat == seat) {
                    earlier.next = judged.best.clone().filter(|_| earlier.best.is_some());
                }
                moves.push(judged);
            }
            stepper.play_recorded(index)?;
        }
        let judged = moves.len();
        moves.retain(|judged| judged.severity() > 0.0);
        moves.sort_by(|a, b| b.severity().total_cmp(&a.severity()));
        Ok(Self { judged, mistakes: if has_one_judge { moves } else { seat_by_seat(moves) } })
    }
}

/// Two policies' values are on different scales. So each seat's worst move comes first, then each seat's second, and so on.
fn seat_by_seat(worst_first: Vec<JudgedMove>) -> Vec<JudgedMove> {
    let mut ranked: Vec<(usize, JudgedMove)> = Vec::new();
    for judged in worst_first {
        let rank = ranked.iter().filter(|(_, worse)| worse.seat == judged.seat).count();
        ranked.push((rank, judged));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, judged)| judged).collect()
}

impl JudgedMove {
    fn new(decision: &ExplainedDecision, played: usize, number: usize, seat: usize) -> Result<Self> {
        let explanation = &decision.explanation;
        let is_search = matches!(explanation.decided_by, DecidedBy::Search(_));
        let worth = |index: usize| {
            let candidate = &explanation.moves[index];
            let words = match explanation.decided_by {
                DecidedBy::Search(_) => candidate.value.clone()?,
                // A `choose` ends the scoring, so the scores are not whole.
                DecidedBy::Rule(_) => return None,
                _ => figure(candidate.score),
            };
            Some(Worth { number: candidate.score, words })
        };
        let is_agreed = explanation.chosen == Some(played);
        let mut value = worth(played);
        if value.is_none() && !is_agreed {
            value = decision.value_alone(played)?.map(|(number, words)| Worth { number, words });
        }
        let mut alternative = explanation.chosen;
        if is_agreed {
            alternative = explanation.ranking().get(1).copied().filter(|&index| worth(index).is_some());
        }
        Ok(Self {
            number,
            seat,
            played: explanation.moves[played].fact.clone(),
            value,
            alternative: alternative.map(|index| (explanation.moves[index].fact.clone(), worth(index))),
            is_agreed,
            best: if is_search { explanation.chosen.and_then(worth) } else { None },
            next: None,
            // To resign is to give up on every move alike.
            objection: match explanation.chosen {
                Some(_) if !is_agreed => explanation.objection(played).map(|(words, _)| words),
                _ => None,
            },
        })
    }

    /// The value before the move, and the lower of the move's own value and that at the player's next turn.
    /// `None` unless the second is lower than the first.
    pub fn fall(&self) -> Option<(&Worth, &Worth)> {
        let before =
            if self.is_agreed { self.value.as_ref()? } else { self.alternative.as_ref()?.1.as_ref()? };
        let is_lost = self.value.as_ref().is_some_and(|value| value.number < -SURE);
        let next = if is_lost { None } else { self.next.as_ref() };
        let after = self.value.iter().chain(next).min_by(|a, b| a.number.total_cmp(&b.number))?;
        // A win that comes later is still a win, and a loss draws nearer with every move.
        let has_same_result = self.best.is_some() && (after.number > SURE || before.number < -SURE);
        if after.number < before.number && !has_same_result { Some((before, after)) } else { None }
    }

    fn severity(&self) -> f64 {
        let fall = self.fall().map_or(0.0, |(before, after)| before.number - after.number);
        if self.objection.is_some() { fall.max(OBJECTION) } else { fall }
    }
}
