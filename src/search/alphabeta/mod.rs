//! Alpha-beta and expectimax, by iterative deepening: the search goes one move deeper at a time, so that
//! there is always a move to play when the budget ends.

mod minimax;
mod stake;
mod table;
mod worth;

use super::budget::{Budget, Stop};
use super::{Aim, Findings};
use crate::compile::SearchModel;
use crate::game::SearchState;
use crate::source::Result;
use minimax::{MOST_PLIES, Minimax};
use worth::{WIDE_OPEN, Window, Worth};

/// What a search must know of its game and its purpose.
#[derive(Clone, Copy)]
pub(crate) struct Flags {
    pub aim: Aim,
    /// Whether the game's actions call `random`.
    pub draws: bool,
    /// Whether the game has `chance` moves.
    pub has_chance: bool,
    pub wanted: Wanted,
}

/// What a search is to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Move,
    /// Every move that is as good as the best.
    EveryTie,
    /// The best move, each move's value, and the expected line.
    Values,
}

/// Picks among `candidates`, which are places among the state's moves, in the order that breaks ties.
/// `scores` are what the policy's rules gave. They decide only which moves are tried first.
/// The state is left as it was.
pub(crate) fn search<S: SearchState>(
    state: &mut S,
    model: &SearchModel,
    candidates: &[usize],
    scores: &[f64],
    budget: Budget,
    flags: Flags,
) -> Result<Findings> {
    let mut minimax = Minimax::new(state, model, budget, flags);
    minimax.state.list_moves(&mut minimax.levels[0].moves)?;
    let start = minimax.state.save();
    let mut root = Root { minimax, start, candidates, scores, flags };
    let findings = root.search();
    root.minimax.state.release(root.start);
    findings
}

/// The position that is to be decided. Its moves are those of the first level.
struct Root<'a, S: SearchState> {
    minimax: Minimax<'a, S>,
    start: S::Saved,
    candidates: &'a [usize],
    scores: &'a [f64],
    flags: Flags,
}

impl<S: SearchState> Root<'_, S> {
    fn search(&mut self) -> Result<Findings> {
        let model = self.minimax.model;
        let mut findings = Findings::of(model.method, self.candidates[0]);
        for depth in 1..=model.depth {
            let horizons = self.minimax.horizons;
            let mut deepened = self.deepen(depth, &mut findings.best[0], findings.depth.is_some());
            while deepened.is_ok() && self.minimax.raise_stake() {
                deepened = self.deepen(depth, &mut findings.best[0], true);
            }
            let Some(worth) = finished(deepened)? else { break };
            findings.depth = Some(depth);
            // The first win that is found is the soonest.
            let is_won = worth.result == 1.0 && self.flags.aim == Aim::Winning;
            if self.minimax.horizons == horizons || is_won && !self.flags.has_chance {
                break;
            }
        }
        findings.work = self.minimax.budget.spent;
        if self.flags.wanted != Wanted::Move {
            self.look_closer(&mut findings)?;
        }
        findings.total_work += self.minimax.budget.spent;
        Ok(findings)
    }

    fn shortlist(&mut self, depth: u32) -> Result<Vec<usize>> {
        let mut places = self.candidates.to_vec();
        places.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]).then(a.cmp(&b)));
        self.minimax.levels[0].places = places;
        self.minimax.shortlist(depth)?;
        Ok(std::mem::take(&mut self.minimax.levels[0].places))
    }

    fn value_of(&mut self, place: usize, depth: u32, window: &Window) -> Result<Worth, Stop> {
        let chosen = self.minimax.levels[0].moves.list[place].clone();
        self.minimax.value_of(&self.start, &chosen, false, depth, window)
    }

    /// The best move so far is tried first, so whatever replaces it before the budget ends is better still.
    fn deepen(&mut self, depth: u32, best: &mut usize, has_searched: bool) -> Result<Worth, Stop> {
        let mut places = self.shortlist(depth)?;
        match places.iter().position(|place| place == best) {
            Some(at) if has_searched => places[..=at].rotate_right(1),
            _ => *best = places[0],
        }
        let candidates = self.candidates;
        let rank = |place: usize| candidates.iter().position(|&candidate| candidate == place);
        let mut highest = Worth::LEAST;
        for place in places {
            let wins_a_tie = rank(place) < rank(*best);
            let window = Window { low: if wins_a_tie { highest.just_below() } else { highest }, ..WIDE_OPEN };
            let worth = self.value_of(place, depth, &window)?;
            if worth > highest || wins_a_tie && worth == highest {
                highest = worth;
                *best = place;
            }
        }
        Ok(highest)
    }

    /// Pruning shows only that the other moves are no better. This finds what each is worth, and the expected line.
    fn look_closer(&mut self, findings: &mut Findings) -> Result<()> {
        const LEAST_WORK: u64 = 300_000;
        let Some(reached) = findings.depth else { return Ok(()) };
        let wants_every_tie = self.flags.wanted == Wanted::EveryTie;
        let chosen = findings.best[0];
        let mut worths: Vec<Option<Worth>> = vec![None; self.minimax.levels[0].moves.list.len()];
        self.renew_budget(LEAST_WORK + 10 * findings.work, findings);
        let mut places = self.shortlist(reached)?;
        places.sort_by_key(|&place| place != chosen);
        // A win ends the deepening early, and the other moves may need the rest of the depth.
        let last = if wants_every_tie { reached } else { self.minimax.model.depth };
        for depth in reached..=last {
            let horizons = self.minimax.horizons;
            for &place in &places {
                if !worths[place].is_some_and(Worth::is_certain) {
                    worths[place] = finished(self.value_of(place, depth, &WIDE_OPEN))?.or(worths[place]);
                }
            }
            let is_won = worths[chosen].is_some_and(|worth| worth.result == 1.0);
            if self.minimax.horizons == horizons || !is_won {
                break;
            }
        }
        if wants_every_tie {
            let is_tied = |place: usize| worths[place].is_some() && worths[place] == worths[chosen];
            findings.best = (0..worths.len()).filter(|&place| place == chosen || is_tied(place)).collect();
            return Ok(());
        }
        let aim = self.flags.aim;
        findings.values = worths.iter().map(|worth| worth.map(|worth| worth.described(aim))).collect();
        self.renew_budget(LEAST_WORK + findings.work, findings);
        let followed = finished(self.follow(chosen, reached, &mut findings.line));
        self.minimax.state.restore(&self.start);
        followed.map(drop)
    }

    /// Starts a new budget, and adds what the last one spent to the total.
    fn renew_budget(&mut self, work: u64, findings: &mut Findings) {
        findings.total_work += self.minimax.budget.spent;
        self.minimax.budget = Budget::of(work);
    }

    /// Plays the best move for each player in turn, and chance's likeliest. The first level's moves go with it.
    fn follow(&mut self, mut place: usize, mut depth: u32, line: &mut Vec<String>) -> Result<(), Stop> {
        let minimax = &mut self.minimax;
        loop {
            let moves = &mut minimax.levels[0].moves;
            let chosen = moves.list[place].clone();
            let is_chance = moves.is_chance;
            line.push(minimax.state.write(&chosen));
            minimax.state.play_ahead(&chosen, is_chance, 0, Some(moves))?;
            depth -= u32::from(!is_chance);
            if depth == 0 || moves.list.is_empty() || line.len() > MOST_PLIES {
                return Ok(());
            }
            if moves.is_chance {
                let odds = moves.odds();
                place = (0..odds.len()).rev().max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0);
            } else {
                let here = minimax.state.save();
                let best = minimax.best(&here, depth, WIDE_OPEN, None);
                minimax.state.release(here);
                place = best?.1;
            }
        }
    }
}

/// `None` if the budget ended first.
fn finished<T>(result: Result<T, Stop>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Spent) => Ok(None),
        Err(Stop::Failed(error)) => Err(*error),
    }
}
