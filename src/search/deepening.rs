//! Searches one move deeper at a time, so that there is always a move to play when the budget ends.

use super::Findings;
use super::budget::{Budget, Stop};
use super::minimax::{Minimax, WIDE_OPEN, Window};
use super::worth::{Aim, Worth};
use crate::compile::SearchModel;
use crate::error::Result;
use crate::game::Moves;
use crate::policy::Mind;

/// `scores` are what the policy's rules gave. They decide only which moves are tried first.
pub(crate) fn search(
    mind: &mut Mind,
    model: &SearchModel,
    candidates: &[usize],
    scores: &[f64],
    budget: Budget,
) -> Result<Findings> {
    let (is_audit, mut moves) = (mind.machine.script.is_some(), Moves::default());
    let (is_thorough, takes_first) =
        (mind.is_thorough, mind.referee.policy().ties == crate::compile::Ties::First);
    mind.referee.list_moves(&mut mind.machine, &mut moves)?;
    let mut root = Root {
        minimax: Minimax::new(&mind.referee, &mut mind.machine, model, budget),
        moves,
        candidates,
        scores,
    };
    let mut findings = Findings::of(model.method, candidates[0]);
    for depth in 1..=model.depth {
        let horizons = root.minimax.horizons;
        match root.deepen(depth, &mut findings.best[0], findings.depth.is_some()) {
            Ok(worth) => {
                findings.depth = Some(depth);
                // The first win that is found is the soonest.
                let is_won = worth.result == 1.0 && root.minimax.aim == Aim::Winning;
                if root.minimax.horizons == horizons || is_won && !root.minimax.referee.has_chance() {
                    break;
                }
            }
            Err(Stop::Spent) => break,
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    findings.work = root.minimax.budget.spent;
    if is_thorough || is_audit && !takes_first {
        root.look_closer(&mut findings, is_audit && !takes_first)?;
    }
    Ok(findings)
}

struct Root<'a> {
    minimax: Minimax<'a>,
    moves: Moves,
    /// In the order that breaks ties.
    candidates: &'a [usize],
    scores: &'a [f64],
}

impl Root<'_> {
    fn shortlist(&mut self, depth: u32) -> Result<Vec<usize>> {
        let mut places = self.candidates.to_vec();
        places.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]).then(a.cmp(&b)));
        self.minimax.shortlist(&self.moves, places, depth)
    }

    /// The best move so far is tried first, so whatever replaces it before the budget ends is better still.
    fn deepen(&mut self, depth: u32, best: &mut usize, has_searched: bool) -> Result<Worth, Stop> {
        let mut places = self.shortlist(depth)?;
        match places.iter().position(|place| place == best).filter(|_| has_searched) {
            Some(at) => places[..=at].rotate_right(1),
            None => *best = places[0],
        }
        let rank = |place: usize| self.candidates.iter().position(|&candidate| candidate == place);
        let mut highest = Worth::LEAST;
        for place in places {
            let wins_a_tie = rank(place) < rank(*best);
            let window = Window { low: if wins_a_tie { highest.just_below() } else { highest }, ..WIDE_OPEN };
            let worth = self.minimax.value_of(&self.moves.list[place], false, depth, window)?;
            if worth > highest || wins_a_tie && worth == highest {
                (highest, *best) = (worth, place);
            }
        }
        Ok(highest)
    }

    /// Pruning shows only that the other moves are no better. This finds what each is worth, and the expected line.
    fn look_closer(&mut self, findings: &mut Findings, wants_every_tie: bool) -> Result<()> {
        const LEAST_WORK: u64 = 300_000;
        let Some(reached) = findings.depth else { return Ok(()) };
        let (chosen, mut worths) = (findings.best[0], vec![None; self.moves.list.len()]);
        self.minimax.budget = Budget::of(LEAST_WORK + 10 * findings.work);
        let mut places = self.shortlist(reached)?;
        places.sort_by_key(|&place| place != chosen);
        // A win ends the deepening early, and the other moves may need the rest of the depth.
        let last = if wants_every_tie { reached } else { self.minimax.model.depth };
        for depth in reached..=last {
            let horizons = self.minimax.horizons;
            for &place in &places {
                if !worths[place].is_some_and(Worth::is_certain) {
                    let worth =
                        finished(self.minimax.value_of(&self.moves.list[place], false, depth, WIDE_OPEN))?;
                    worths[place] = worth.or(worths[place]);
                }
            }
            if self.minimax.horizons == horizons
                || !worths[chosen].is_some_and(|worth: Worth| worth.result == 1.0)
            {
                break;
            }
        }
        if wants_every_tie {
            findings.best = (0..worths.len())
                .filter(|&place| {
                    place == chosen || worths[place].is_some() && worths[place] == worths[chosen]
                })
                .collect();
            return Ok(());
        }
        findings.values =
            worths.iter().map(|worth| worth.map(|worth| worth.described(self.minimax.aim))).collect();
        self.minimax.budget = Budget::of(LEAST_WORK + findings.work);
        let before = self.minimax.machine.checkpoint();
        let followed = finished(self.follow(chosen, reached, &mut findings.line));
        self.minimax.machine.roll_back(&before);
        followed.map(drop)
    }

    /// Plays the best move for each player in turn, and chance's likeliest.
    fn follow(&mut self, mut place: usize, mut depth: u32, line: &mut Vec<String>) -> Result<(), Stop> {
        let (minimax, mut moves) = (&mut self.minimax, self.moves.clone());
        loop {
            let (chosen, is_chance) = (moves.list[place].clone(), moves.is_chance);
            line.push(minimax.referee.export(minimax.machine, &chosen).to_string());
            minimax.play(&chosen, is_chance, 0, Some(&mut moves))?;
            depth -= u32::from(!is_chance);
            if depth == 0 || moves.list.is_empty() || line.len() > 2 * crate::compile::DEEPEST_SEARCH as usize
            {
                return Ok(());
            }
            let odds = moves.odds();
            place = match moves.is_chance {
                true => (0..odds.len()).rev().max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0),
                false => minimax.best(&moves, depth, WIDE_OPEN, None)?.1,
            };
        }
    }
}

fn finished<T>(result: Result<T, Stop>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Spent) => Ok(None),
        Err(Stop::Failed(error)) => Err(error),
    }
}
