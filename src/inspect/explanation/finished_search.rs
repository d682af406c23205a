//! A search that has picked its move, and that can still be asked about any move.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::guesses::facts_in_words;
use super::line::{LineEnding, SearchLine};
use super::replay::{Replayed, replay};
use crate::compile::{Compiled, Method};
use crate::game::Position;
use crate::inspect::snapshot::Breakdown;
use crate::policy::{MoveScores, PolicyRunner};
use crate::search::SearchResult;
use crate::source::{Diagnostic, ErrorKind, Result, on_a_deep_stack};

/// It needs nothing of a search's method but the lines in its [`SearchResult`].
pub(super) struct FinishedSearch<'p> {
    /// Its machine is as the search found it.
    runner: Box<PolicyRunner>,
    position: &'p Position,
    scores: MoveScores,
    result: SearchResult,
    /// The time for one decision.
    allowance: Option<Duration>,
}

impl<'p> FinishedSearch<'p> {
    /// `None` if the decision had no search.
    pub fn new(
        mut runner: Box<PolicyRunner>,
        position: &'p Position,
        mut scores: MoveScores,
        allowance: Option<Duration>,
    ) -> Option<Self> {
        let result = scores.search_result.take()?;
        // What follows is no part of the decision, so it is not traced.
        runner.machine.look_ahead = Some(Arc::clone(&runner.referee) as _);
        Some(Self { runner, position, scores, result, allowance })
    }

    /// Searches one move as if it were the only one.
    pub fn search_alone(&self, index: usize) -> Result<SearchResult> {
        let mut runner = self.runner.clone();
        runner.machine.deadline = self.allowance.and_then(|allowance| Instant::now().checked_add(allowance));
        let mut scores = self.scores.clone();
        scores.is_avoided.fill(true);
        scores.is_avoided[index] = false;
        runner.search(self.position, &mut scores)?;
        Ok(scores.search_result.expect("the decision had a search"))
    }

    /// The line of a move that the search valued.
    pub fn line(&self, index: usize) -> Result<Option<SearchLine>> {
        Ok(self.replay(&self.result, index)?.map(|replayed| replayed.line))
    }

    /// The lines of the chosen move and of `asked`, each with its move's index.
    pub fn lines_with_terms(
        &self,
        chosen: usize,
        asked: &[usize],
        max_terms: usize,
    ) -> Result<Vec<(usize, SearchLine)>> {
        let program = &*self.runner.referee.program;
        let mut lines = Vec::new();
        let mut played = None;
        if let Some(mut replayed) = self.replay(&self.result, chosen)? {
            replayed.line.remarks.extend(self.why_not_the_highest(&replayed.line));
            let (line, breakdown) = with_terms(program, replayed, None, max_terms)?;
            lines.push((chosen, line));
            played = breakdown;
        }
        for &index in asked.iter().filter(|&&index| index != chosen) {
            let mut replayed = self.replay(&self.result, index)?;
            if replayed.is_none() {
                replayed = self.replay_alone(index)?;
            }
            if let Some(replayed) = replayed {
                lines.push((index, with_terms(program, replayed, played.as_ref(), max_terms)?.0));
            }
        }
        Ok(lines)
    }

    /// Why the move with this line is played, if another has a higher value.
    fn why_not_the_highest(&self, line: &SearchLine) -> Option<String> {
        if self.result.values.iter().flatten().all(|(value, _)| *value <= line.score) {
            return None;
        }
        if line.end == LineEnding::Playouts {
            return Some(
                "Another move has a higher mean, but the search plays the one that it tried most.".to_owned(),
            );
        }
        let depth = self.result.depth?;
        let model = self.runner.referee.policy().search.as_ref()?;
        if matches!(model.method, Method::Pvs | Method::Selective) {
            return Some(
                "Another move has a higher value, but not from the search that picked this one. That search \
                 prunes, and did not value every move in full."
                    .to_owned(),
            );
        }
        let has_budget = model.work.is_some() || model.time.is_some() || self.allowance.is_some();
        if !has_budget || depth == model.depth {
            return None;
        }
        Some(format!(
            "Another move has a higher value at depth {depth}, the last that was finished. The search took \
             this one at the next depth, before its budget ended."
        ))
    }

    fn replay(&self, result: &SearchResult, index: usize) -> Result<Option<Replayed>> {
        let (Some(line), Some(Some(value))) = (result.line(index), result.values.get(index)) else {
            return Ok(None);
        };
        let referee = &self.runner.referee;
        let mut machine = self.runner.machine.clone();
        let (Some(guesses), Some(&(first, _))) = (&self.runner.guesses, result.guesses.first()) else {
            return replay(referee, machine, line, value.clone(), 0).map(Some);
        };
        let guess = guesses.get(first);
        guess.load(&mut machine)?;
        machine.completion = None;
        let mut replayed = replay(referee, machine, line, value.clone(), result.guesses.len())?;
        let facts = facts_in_words(&guess.unseen_facts(referee, self.position.turn()));
        replayed.line.remarks.insert(0, format!("This line is on the guess: {facts}."));
        Ok(Some(replayed))
    }

    fn replay_alone(&self, index: usize) -> Result<Option<Replayed>> {
        let result = self.search_alone(index)?;
        let Some(mut replayed) = self.replay(&result, index)? else { return Ok(None) };
        let reason = if !self.scores.candidates().contains(&index) {
            "A rule avoids the move, so the search did not try it"
        } else if self.result.left_out.contains(&index) {
            match self.result.method {
                Method::Pvs => "The search's `forced`, `moves` or `width` left the move out",
                _ => "An option of the search, such as `width`, left the move out",
            }
        } else {
            "The search's budget ended before it had a value for the move"
        };
        let depth = result.depth.map_or(String::new(), |depth| format!(", to depth {depth}"));
        replayed.line.remarks.insert(0, format!("{reason}. This is from a search of it alone{depth}."));
        replayed.line.is_separate = true;
        Ok(Some(replayed))
    }
}

/// Gives a line its terms, and compares them with those of the move that is played.
fn with_terms<'m>(
    program: &'m Compiled,
    Replayed { mut line, machine, evaluated }: Replayed,
    played: Option<&Breakdown<'m>>,
    max_terms: usize,
) -> Result<(SearchLine, Option<Breakdown<'m>>)> {
    let Some((evaluation, result)) = evaluated else { return Ok((line, None)) };
    let broken_down = on_a_deep_stack(|| {
        let mut breakdown = Breakdown::new(program, machine, &evaluation, result)?;
        line.terms = Some(breakdown.terms(max_terms)?);
        if let Some(played) = played {
            line.differences = breakdown.differences(played, max_terms)?;
        }
        Ok(breakdown)
    });
    match broken_down {
        Ok(breakdown) => Ok((line, Some(breakdown))),
        Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
        // The rules may reach a limit where the hook that stood in for them did not.
        Err(error) => {
            let cause = error.diagnostics().first().map_or("", Diagnostic::message);
            line.remarks.push(format!("Its terms cannot be found: {cause}."));
            Ok((line, None))
        }
    }
}
