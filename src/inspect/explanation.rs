//! Why a policy plays what it plays.

use std::sync::{Arc, Mutex, PoisonError};

use crate::compile::Ties;
use crate::engine::{Event, EventSink, Firing};
use crate::eval::{Machine, Verb};
use crate::game::Position;
use crate::policy::{MoveScores, Player};
use crate::search::Findings;
use crate::source::Result;

/// A rule that loops can score one move millions of times.
const MOST_REASONS: usize = 10_000;

/// One decision, laid open. Moves are named by their places among the legal ones.
#[derive(Debug, Clone)]
pub(crate) struct Explanation {
    /// `None` if the policy resigns.
    pub chosen: Option<usize>,
    pub decided_by: DecidedBy,
    /// One for each legal move.
    pub moves: Vec<MoveExplanation>,
    /// Whether another seed might have given another result.
    pub was_random: bool,
    pub printed: Vec<String>,
}

/// What settled a decision.
#[derive(Debug, Clone)]
pub(crate) enum DecidedBy {
    /// This firing said `choose` or `resign`.
    Rule(Arc<Firing>),
    Search(Findings),
    /// No other candidate scored as much.
    BestScore,
    /// This many candidates shared the best score.
    Tie(usize, Ties),
}

/// What the rules said of one move.
#[derive(Debug, Clone, Default)]
pub(crate) struct MoveExplanation {
    pub score: f64,
    /// What a search found it to be worth, in words. The score is then that value.
    pub value: Option<String>,
    pub is_avoided: bool,
    /// Whether a search left it out. Its score then says nothing beside the others'.
    pub is_unsearched: bool,
    /// In the order that they were given.
    pub reasons: Vec<Reason>,
    /// The reasons past [`MOST_REASONS`]. They count in the score.
    pub reasons_omitted: u64,
}

/// One `score`, `avoid` or `choose`.
#[derive(Debug, Clone)]
pub(crate) struct Reason {
    /// It has the rule's name, place and `///` text, and the bindings.
    pub firing: Arc<Firing>,
    pub verb: Verb,
    /// 0 unless the verb is `score`.
    pub amount: f64,
}

impl Player {
    /// The decision that [`Player::decide`] would make now. A copy makes it, so this player
    /// remembers nothing of it and draws nothing for it.
    pub(crate) fn explain(&self, position: &Position) -> Result<Explanation> {
        self.explain_to(position, EventSink::default())
    }

    /// The same, with `audience` hearing the copy think.
    pub(crate) fn explain_to(&self, position: &Position, sink: EventSink) -> Result<Explanation> {
        self.check_turn(position)?;
        let mut random = self.random.clone();
        let count = position.legal.list.len();
        let mut moves = vec![MoveExplanation::default(); count];
        let Some(mut runner) = self.runner.clone() else {
            return Ok(Explanation {
                chosen: Some(random.below(count)),
                decided_by: if count > 1 {
                    DecidedBy::Tie(count, Ties::Random)
                } else {
                    DecidedBy::BestScore
                },
                moves,
                was_random: count > 1,
                printed: Vec::new(),
            });
        };
        runner.is_thorough = true;
        // A firing is announced just before its signals are read.
        let announced = Arc::new(Mutex::new(None));
        let mut sink = sink_keeping(Arc::clone(&announced), sink);
        let mut last = None;
        let drew_in_init = runner.machine.random.was_used();
        let move_scores =
            runner.think(position, position.turn(), &mut random, &mut sink, |machine, move_scores| {
                last = announced.lock().unwrap_or_else(PoisonError::into_inner).take();
                last.iter().for_each(|firing| add_reasons(&mut moves, firing, machine, move_scores));
            })?;
        for (place, (appraisal, score)) in moves.iter_mut().zip(move_scores.final_scores()).enumerate() {
            appraisal.score = score;
            appraisal.is_avoided = move_scores.is_avoided[place];
        }
        for (appraisal, value) in
            moves.iter_mut().zip(move_scores.findings.iter().flat_map(|found| &found.values))
        {
            appraisal.value = value.as_ref().map(|(_, words)| words.clone());
        }
        if move_scores.findings.is_some() {
            for appraisal in &mut moves {
                appraisal.is_unsearched = appraisal.value.is_none() && !appraisal.is_avoided;
            }
        }
        let ties = runner.referee.policy().ties;
        let decided_by = match (move_scores.verdict, last, move_scores.finalists(Ties::Random).len()) {
            (Some((Verb::Choose | Verb::Resign, _)), Some(firing), _) => DecidedBy::Rule(firing),
            (_, _, 1) => move_scores.findings.clone().map_or(DecidedBy::BestScore, DecidedBy::Search),
            (_, _, tied) => DecidedBy::Tie(tied, ties),
        };
        let drew = drew_in_init
            || runner.machine.random.was_used()
            || runner.referee.draws
            || move_scores.findings.as_ref().is_some_and(|findings| findings.depth.is_none());
        Ok(Explanation {
            chosen: move_scores.pick(ties, &mut random),
            was_random: drew || matches!(decided_by, DecidedBy::Tie(_, Ties::Random)),
            decided_by,
            moves,
            printed: sink.printed,
        })
    }
}

impl Explanation {
    /// The chosen move, and then the others by score, with the avoided ones last.
    pub fn ranking(&self) -> Vec<usize> {
        let mut places: Vec<usize> = (0..self.moves.len()).collect();
        let class = |place: usize| {
            (Some(place) != self.chosen, self.moves[place].is_avoided, self.moves[place].value.is_none())
        };
        places.sort_by(|&a, &b| {
            class(a).cmp(&class(b)).then(self.moves[b].score.total_cmp(&self.moves[a].score))
        });
        places
    }
}

fn sink_keeping(latest: Arc<Mutex<Option<Arc<Firing>>>>, onlookers: EventSink) -> EventSink {
    let rest = onlookers.clone();
    let listener = move |event: &Event| {
        onlookers.tell(event);
        if let Event::Fired(firing) = event {
            *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(firing.clone()));
        }
    };
    EventSink { listener: Some(Arc::new(Mutex::new(listener))), ..rest }
}

fn add_reasons(
    moves: &mut [MoveExplanation],
    firing: &Arc<Firing>,
    machine: &Machine,
    move_scores: &MoveScores,
) {
    for signal in &machine.signals {
        let Some(place) = move_scores.place_of(signal.subject) else { continue };
        let amount = match signal.verb {
            Verb::Score => machine.heap.as_number(signal.amount).unwrap_or(0.0),
            Verb::Avoid => 0.0,
            // Only the last `choose` of a firing stands.
            Verb::Choose if move_scores.verdict == Some((Verb::Choose, Some(place))) => 0.0,
            _ => continue,
        };
        let appraisal = &mut moves[place];
        if appraisal.reasons.len() < MOST_REASONS {
            appraisal.reasons.push(Reason { firing: Arc::clone(firing), verb: signal.verb, amount });
        } else {
            appraisal.reasons_omitted += 1;
        }
    }
}
