//! Holds each `expect` against what happened, and explains a failure as `whynot` would.

use std::sync::Arc;

use super::model::{Claim, Expectation, Score, Test};
use super::runner::{Decision, TestRunner};
use crate::compile::ir::RuleDef;
use crate::engine::EventSink;
use crate::eval::Verb;
use crate::inspect::session::questions::comparison;
use crate::inspect::session::run_state::RunState;
use crate::inspect::snapshot::Past;
use crate::inspect::{DecidedBy, Explanation};
use crate::source::{Diagnostic, Result, Source, listing};
use crate::value::Fact;

/// How many moves, reasons or printed lines a failure lists.
const MOST_LISTED: usize = 8;

/// How many expected moves are asked about.
const MOST_EXPLAINED: usize = 2;

/// A trial keeps no history.
impl Past for RunState {
    fn firing_of(&self, _: &RuleDef, _: &str) -> Option<u64> {
        None
    }

    fn ending(&self) -> Option<String> {
        RunState::ending(self)
    }
}

impl Expectation {
    fn headline(&self) -> String {
        format!("expected `{}`", self.location.text())
    }

    fn failure(&self, instead: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.headline()).at(self.location.clone()).label(instead)
    }
}

impl TestRunner {
    pub fn check(&self, test: &Test) -> Result<Vec<Diagnostic>> {
        let mut failures = Vec::new();
        for expected in &test.expectations {
            failures.extend(match (&expected.claim, &self.decision) {
                (Claim::Conditions(question), _) => {
                    self.run_state.snapshot().unmet(question, &expected.headline(), &self.run_state)?
                }
                (Claim::Print(line), _) => Vec::from_iter(self.judge_print(expected, line)),
                (Claim::Legal(wanted), _) => self.judge_legal(expected, wanted)?,
                (_, None) => vec![expected.failure("the game is over, so there is no move to make")],
                (Claim::Move(wanted), Some(decision)) => self.judge_move(expected, wanted, decision)?,
                (Claim::Score(score), Some(decision)) => self.judge_score(expected, score, decision)?,
                (Claim::Resign, Some(decision)) if decision.finalists.is_empty() != expected.is_denied => {
                    Vec::new()
                }
                (Claim::Resign, Some(decision)) => {
                    vec![self.wrong_move(expected, &decision.finalists, decision)?]
                }
            });
        }
        Ok(failures)
    }

    fn legal_moves(&self) -> Vec<Fact> {
        self.run_state.stepper().map_or_else(Vec::new, |stepper| stepper.position.legal_moves())
    }

    /// The places of the legal moves that fit any of some patterns.
    fn fitting(&self, patterns: &[Arc<Source>]) -> Result<Vec<usize>> {
        let mut snapshot = self.run_state.snapshot();
        let moves = self.legal_moves();
        let sketches =
            patterns.iter().map(|pattern| snapshot.fact_pattern(pattern)).collect::<Result<Vec<_>>>()?;
        Ok((0..moves.len())
            .filter(|&place| sketches.iter().any(|fact_pattern| snapshot.fits(fact_pattern, &moves[place])))
            .collect())
    }

    fn why_illegal(&self, pattern: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        let mut snapshot = self.run_state.snapshot();
        let fact_pattern = snapshot.fact_pattern(pattern)?;
        Ok(snapshot.why_illegal(&fact_pattern)?.unwrap_or_default())
    }

    fn judge_print(&self, expected: &Expectation, line: &str) -> Option<Diagnostic> {
        match (self.printed.iter().any(|printed| printed == line), expected.is_denied) {
            (true, false) | (false, true) => None,
            (true, true) => Some(expected.failure("it was printed")),
            _ if self.printed.is_empty() => Some(expected.failure("nothing was printed")),
            _ => {
                let nearest = self.printed.iter().min_by_key(|printed| strsim::levenshtein(printed, line))?;
                Some(expected.failure("no such line was printed").note(format!("nearest: {nearest:?}")))
            }
        }
    }

    fn judge_legal(&self, expected: &Expectation, wanted: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        Ok(match (self.fitting(std::slice::from_ref(wanted))?.first(), expected.is_denied) {
            (Some(_), false) | (None, true) => Vec::new(),
            (Some(&place), true) => {
                vec![expected.failure(format!("`{}` is legal", self.legal_moves()[place]))]
            }
            (None, false) => [vec![expected.failure("it is not legal")], self.why_illegal(wanted)?].concat(),
        })
    }

    fn judge_move(
        &self,
        expected: &Expectation,
        wanted: &[Arc<Source>],
        decision: &Decision,
    ) -> Result<Vec<Diagnostic>> {
        let fitting = self.fitting(wanted)?;
        let mut wrong = decision.finalists.clone();
        wrong.retain(|place| fitting.contains(place) == expected.is_denied);
        if wrong.is_empty() && (expected.is_denied || !decision.finalists.is_empty()) {
            return Ok(Vec::new());
        }
        let mut findings = vec![self.wrong_move(expected, &wrong, decision)?];
        if expected.is_denied {
            return Ok(findings);
        }
        for pattern in wanted.iter().filter(|_| fitting.is_empty()).take(MOST_EXPLAINED) {
            findings.extend(self.why_illegal(pattern)?);
        }
        let moves = self.legal_moves();
        let mut explanation = decision.explanation()?;
        let run_state = decision.last_moment()?;
        explanation.chosen = wrong.first().copied();
        for &place in fitting.iter().take(MOST_EXPLAINED) {
            let name = moves[place].to_string();
            let mut snapshot = run_state.snapshot();
            findings.push(comparison(
                &explanation,
                place,
                &name,
                explanation.chosen.map(|chosen| moves[chosen].to_string()),
            ));
            let fact_pattern = snapshot.fact_pattern(&Source::new("the expected move", name))?;
            findings.extend(snapshot.why_not_made(&fact_pattern, &run_state)?);
        }
        Ok(findings)
    }

    /// What the policy does instead, and on what grounds.
    fn wrong_move(&self, expected: &Expectation, wrong: &[usize], decision: &Decision) -> Result<Diagnostic> {
        let moves = self.legal_moves();
        let explanation = decision.explanation()?;
        let named = wrong.iter().take(MOST_LISTED).map(|&place| moves[place].to_string());
        let more = if wrong.len() > MOST_LISTED { ", among others" } else { "" };
        let failure = expected.failure(match (wrong, decision.finalists.len() > 1 || decision.was_random) {
            ([], _) => "the policy resigns".to_owned(),
            (_, true) => format!("the policy could play {}{more}", listing(named, "or")),
            (_, false) => format!("the policy plays {}", listing(named, "or")),
        });
        Ok(match (&explanation.decided_by, wrong.first()) {
            (DecidedBy::Rule(firing), _) => failure.related(firing.location.clone(), "this rule decided"),
            (_, None) => failure,
            (decided_by, Some(&place)) => {
                let played = &moves[place];
                let score = decision.scores[place];
                let note = match decided_by {
                    DecidedBy::Search(_) => format!("no rule chose; the search found `{played}` best"),
                    DecidedBy::Tie(count, _) => format!("no rule chose; {count} moves tie at {score}"),
                    _ => format!("no rule chose; `{played}` has the best score, {score}"),
                };
                with_scores(failure.note(note), &explanation, place, played)
            }
        })
    }

    fn judge_score(
        &self,
        expected: &Expectation,
        score: &Score,
        decision: &Decision,
    ) -> Result<Vec<Diagnostic>> {
        let fitting = self.fitting(std::slice::from_ref(&score.scored))?;
        let mut snapshot = self.run_state.snapshot();
        if fitting.is_empty() {
            return Ok([vec![expected.failure("it is not legal")], self.why_illegal(&score.scored)?].concat());
        }
        for place in fitting {
            let question = score.question(&snapshot.program, decision.scores[place])?;
            if let Some(failure) = snapshot.unmet(&question, &expected.headline(), &self.run_state)?.pop() {
                let scored = &self.legal_moves()[place];
                let mut findings = vec![with_scores(failure, &decision.explanation()?, place, scored)];
                let fact_pattern =
                    snapshot.fact_pattern(&Source::new("the scored move", scored.to_string()))?;
                findings.extend(snapshot.why_not_made(&fact_pattern, &self.run_state)?);
                return Ok(findings);
            }
        }
        Ok(Vec::new())
    }
}

impl Decision {
    fn explanation(&self) -> Result<Explanation> {
        Ok(self.begun.explanation()?.expect("a decision had begun"))
    }

    /// Just before the firing that ended it, when the rules that lost were still waiting.
    fn last_moment(&self) -> Result<RunState> {
        let mut stepper = self.begun.clone();
        let was_ended = matches!(self.explanation()?.decided_by, DecidedBy::Rule(_));
        stepper.fire(self.firings - u64::from(was_ended), &mut EventSink::default())?;
        Ok(RunState::Game(Box::new(stepper)))
    }
}

fn with_scores(failure: Diagnostic, explanation: &Explanation, place: usize, scored: &Fact) -> Diagnostic {
    let scores = explanation.moves[place].reasons.iter().filter(|reason| reason.verb == Verb::Score);
    scores.take(MOST_LISTED).fold(failure, |failure, reason| {
        failure.note(format!("`{}` gives `{scored}` {:+}", reason.firing.rule, reason.amount))
    })
}
