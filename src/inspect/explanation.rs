//! Why a policy plays what it plays.

use std::sync::{Arc, Mutex, PoisonError};

use crate::compile::Ties;
use crate::engine::{Audience, Event, Firing};
use crate::error::Result;
use crate::eval::{Machine, Verb};
use crate::game::Position;
use crate::policy::{Opinions, Player};
use crate::search::Findings;

/// A rule that loops can score one move millions of times.
const MOST_REASONS: usize = 10_000;

/// One decision, laid open. Moves are named by their places among the legal ones.
#[derive(Debug, Clone)]
pub(crate) struct Explanation {
    /// `None` if the policy resigns.
    pub chosen: Option<usize>,
    pub grounds: Grounds,
    /// One for each legal move.
    pub moves: Vec<Appraisal>,
    /// Whether another seed might have given another result.
    pub was_random: bool,
    pub printed: Vec<String>,
}

/// What settled a decision.
#[derive(Debug, Clone)]
pub(crate) enum Grounds {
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
pub(crate) struct Appraisal {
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
        self.explain_to(position, Audience::default())
    }

    /// The same, with `audience` hearing the copy think.
    pub(crate) fn explain_to(&self, position: &Position, audience: Audience) -> Result<Explanation> {
        self.check_turn(position)?;
        let (mut random, count) = (self.random.clone(), position.legal.list.len());
        let mut moves = vec![Appraisal::default(); count];
        let Some(mut mind) = self.mind.clone() else {
            return Ok(Explanation {
                chosen: Some(random.below(count)),
                grounds: if count > 1 { Grounds::Tie(count, Ties::Random) } else { Grounds::BestScore },
                moves,
                was_random: count > 1,
                printed: Vec::new(),
            });
        };
        mind.is_thorough = true;
        // A firing is announced just before its signals are read.
        let announced = Arc::new(Mutex::new(None));
        let (mut audience, mut last) = (audience_keeping(Arc::clone(&announced), audience), None);
        let drew_in_init = mind.machine.random.was_used();
        let opinions =
            mind.think(position, position.turn(), &mut random, &mut audience, |machine, opinions| {
                last = announced.lock().unwrap_or_else(PoisonError::into_inner).take();
                last.iter().for_each(|firing| add_reasons(&mut moves, firing, machine, opinions));
            })?;
        for (place, (appraisal, score)) in moves.iter_mut().zip(opinions.final_scores()).enumerate() {
            (appraisal.score, appraisal.is_avoided) = (score, opinions.is_avoided[place]);
        }
        for (appraisal, value) in
            moves.iter_mut().zip(opinions.findings.iter().flat_map(|found| &found.values))
        {
            appraisal.value = value.as_ref().map(|(_, words)| words.clone());
        }
        if opinions.findings.is_some() {
            for appraisal in &mut moves {
                appraisal.is_unsearched = appraisal.value.is_none() && !appraisal.is_avoided;
            }
        }
        let ties = mind.referee.policy().ties;
        let grounds = match (opinions.verdict, last, opinions.finalists(Ties::Random).len()) {
            (Some((Verb::Choose | Verb::Resign, _)), Some(firing), _) => Grounds::Rule(firing),
            (_, _, 1) => opinions.findings.clone().map_or(Grounds::BestScore, Grounds::Search),
            (_, _, tied) => Grounds::Tie(tied, ties),
        };
        let drew = drew_in_init
            || mind.machine.random.was_used()
            || mind.referee.draws
            || opinions.findings.as_ref().is_some_and(|findings| findings.depth.is_none());
        Ok(Explanation {
            chosen: opinions.pick(ties, &mut random),
            was_random: drew || matches!(grounds, Grounds::Tie(_, Ties::Random)),
            grounds,
            moves,
            printed: audience.printed,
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

fn audience_keeping(latest: Arc<Mutex<Option<Arc<Firing>>>>, onlookers: Audience) -> Audience {
    let rest = onlookers.clone();
    let listener = move |event: &Event| {
        onlookers.tell(event);
        if let Event::Fired(firing) = event {
            *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(firing.clone()));
        }
    };
    Audience { listener: Some(Arc::new(Mutex::new(listener))), ..rest }
}

fn add_reasons(moves: &mut [Appraisal], firing: &Arc<Firing>, machine: &Machine, opinions: &Opinions) {
    for signal in &machine.signals {
        let Some(place) = opinions.place_of(signal.subject) else { continue };
        let amount = match signal.verb {
            Verb::Score => machine.heap.as_number(signal.amount).unwrap_or(0.0),
            Verb::Avoid => 0.0,
            // Only the last `choose` of a firing stands.
            Verb::Choose if opinions.verdict == Some((Verb::Choose, Some(place))) => 0.0,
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
