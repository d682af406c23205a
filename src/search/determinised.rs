//! A depth-first search in a game that hides anything, by determinisation, also called perfect information
//! Monte Carlo. Each move is searched on each of some guesses as if all could see it, and its values are averaged.

use super::budget::Budget;
use super::score::{Score, for_display};
use super::search_result::SearchResult;
use crate::compile::SearchModel;
use crate::game::{GameState, Guesses, seeds};
use crate::source::Result;

pub(crate) struct Task<'a> {
    pub model: &'a SearchModel,
    /// Indexes into the state's moves, in the order that breaks ties.
    pub candidates: &'a [usize],
    pub guesses: &'a Guesses,
    pub decision_seed: u64,
}

/// Picks among the candidates. `search_guess` searches some of them, on the guess that the state then holds.
/// The state is left as it was.
pub(crate) fn search<S: GameState>(
    state: &mut S,
    task: &Task,
    budget: &Budget,
    mut search_guess: impl FnMut(&mut S, &[usize], Budget) -> Result<SearchResult>,
) -> Result<SearchResult> {
    let drawn = draw(task);
    let start = state.save();
    let searched = if let [(only, _)] = drawn[..] {
        state.load_guess(task.guesses.get(only))?;
        search_guess(state, task.candidates, budget.clone())
            .map(|search_result| SearchResult { guesses: drawn, ..search_result })
    } else {
        average(state, task, &drawn, budget, search_guess)
    };
    state.restore(&start);
    state.release(start);
    searched
}

/// Systematic sampling: the samples are spread evenly over the guesses. Gives each guess's index and its samples.
fn draw(task: &Task) -> Vec<(usize, u32)> {
    let offset = seeds::guess_fraction(task.decision_seed, 0);
    let mut drawn: Vec<(usize, u32)> = Vec::new();
    for sample in 0..task.model.samples {
        let index = task.guesses.index_at((f64::from(sample) + offset) / f64::from(task.model.samples));
        match drawn.last_mut() {
            Some((last, samples)) if *last == index => *samples += 1,
            _ => drawn.push((index, 1)),
        }
    }
    drawn
}

/// Searches each move by itself, since pruning would leave only bounds to average.
fn average<S: GameState>(
    state: &mut S,
    task: &Task,
    drawn: &[(usize, u32)],
    budget: &Budget,
    mut search_guess: impl FnMut(&mut S, &[usize], Budget) -> Result<SearchResult>,
) -> Result<SearchResult> {
    let candidates = task.candidates;
    let size = candidates.iter().max().map_or(0, |last| last + 1);
    let mut mean = SearchResult::new(task.model.method, candidates[0]);
    let mut totals = vec![Score::default(); size];
    let mut max_evaluation: f64 = 0.0;
    let mut done = 0;
    for &(guess, samples) in drawn {
        state.load_guess(task.guesses.get(guess))?;
        let mut results = Vec::new();
        for &index in candidates {
            let result = search_guess(state, &[index], budget.share(done, drawn.len() * candidates.len()))?;
            done += 1;
            mean.work += result.work;
            mean.total_work += result.total_work;
            results.push(result);
        }
        // A guess counts only if the budget was enough to value every move on it.
        if results.iter().any(|result| result.value.is_none()) {
            continue;
        }
        mean.lines.resize(size, None);
        for (&index, result) in candidates.iter().zip(results) {
            let value = result.value.unwrap_or_default();
            totals[index].add_weighted(value, f64::from(samples));
            max_evaluation = max_evaluation.max(value.evaluation.abs());
            mean.depth = mean.depth.max(result.depth);
            if mean.guesses.is_empty() {
                mean.lines[index] = result.line(index).cloned();
            }
        }
        mean.guesses.push((guess, samples));
    }
    if !mean.guesses.is_empty() {
        pick_best(&mut mean, candidates, &totals, max_evaluation);
    }
    Ok(mean)
}

/// Gives each candidate its mean value, and picks the highest. `totals` are by move, and summed over the samples.
fn pick_best(mean: &mut SearchResult, candidates: &[usize], totals: &[Score], max_evaluation: f64) {
    // Wins and evaluations share one scale, as they do where chance averages them.
    let win = if max_evaluation <= 1.0 { 1.0 } else { 2.0 * max_evaluation };
    let samples: u32 = mean.guesses.iter().map(|&(_, samples)| samples).sum();
    let mut highest = (f64::NEG_INFINITY, 0.0);
    mean.values = vec![None; totals.len()];
    for &index in candidates {
        let Score { result, evaluation, distance } = totals[index];
        let value = (result * win + evaluation) / f64::from(samples);
        mean.values[index] = Some((value, format!("a mean of {}", for_display(value))));
        if (value, distance) > highest {
            highest = (value, distance);
            mean.best[0] = index;
        }
    }
}
