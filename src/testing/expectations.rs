//! Compares each `expect` with what happened, and explains a failure as `whynot` would.

use std::sync::Arc;

use super::model::{Claim, Expectation, Score, Test};
use super::printed::check_print;
use super::runner::{Decision, TestRunner};
use crate::compile::RuleId;
use crate::engine::EventSink;
use crate::inspect::snapshot::NoHistory;
use crate::inspect::stepping::RunState;
use crate::inspect::{DecidedBy, Explanation, MoveExplanation, diagnostics_of};
use crate::source::{Diagnostic, Result, Source, grouped, listing};
use crate::value::Fact;

/// How many moves or scores a failure lists.
const MAX_LISTED: usize = 8;

/// For how many of the expected moves a failure says why they were not played.
const MAX_EXPLAINED: usize = 2;

impl TestRunner {
    /// Each expectation that fails, followed by its reasons.
    pub fn check(&self, test: &Test) -> Result<Vec<Diagnostic>> {
        let mut failures = Vec::new();
        for expected in &test.expectations {
            failures.extend(match (&expected.claim, &self.decision) {
                (Claim::Conditions(question), _) => self.run_state.snapshot().unmet(
                    question,
                    &expected.headline(),
                    &past_of(&self.run_state),
                )?,
                (Claim::Print(lines), _) => Vec::from_iter(check_print(expected, lines, &self.printed)),
                (Claim::Fired(rules), _) => self.check_fired(expected, rules)?,
                (Claim::Legal(wanted), _) => self.check_legal(expected, wanted)?,
                (_, None) => vec![expected.failure("the game is over, so there is no move to make")],
                (Claim::Move(wanted), Some(decision)) => self.check_move(expected, wanted, decision)?,
                (Claim::Score(score), Some(decision)) => self.check_score(expected, score, decision)?,
                (Claim::Resign, Some(decision)) => check_resign(expected, decision)?,
            });
        }
        Ok(failures)
    }

    fn legal_moves(&self) -> Vec<Fact> {
        self.run_state.stepper().map_or_else(Vec::new, |stepper| stepper.position.legal_moves())
    }

    /// The indexes of the legal moves that match any of some patterns.
    fn matching_moves(&self, texts: &[Arc<Source>]) -> Result<Vec<usize>> {
        let mut snapshot = self.run_state.snapshot();
        let mut patterns = Vec::new();
        for text in texts {
            patterns.push(snapshot.fact_pattern(text)?);
        }
        let mut indexes = Vec::new();
        for (index, legal) in self.legal_moves().iter().enumerate() {
            if patterns.iter().any(|pattern| snapshot.fits(pattern, legal)) {
                indexes.push(index);
            }
        }
        Ok(indexes)
    }

    fn why_illegal(&self, text: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        let mut snapshot = self.run_state.snapshot();
        let pattern = snapshot.fact_pattern(text)?;
        Ok(diagnostics_of(snapshot.legality(&pattern)?.reasons()))
    }

    fn illegal_move(&self, expected: &Expectation, wanted: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        let mut findings = vec![expected.failure("it is not legal")];
        findings.extend(self.why_illegal(wanted)?);
        Ok(findings)
    }

    fn check_fired(&self, expected: &Expectation, rules: &[RuleId]) -> Result<Vec<Diagnostic>> {
        let mut snapshot = self.run_state.snapshot();
        let program = Arc::clone(&snapshot.program);
        let firings = self.firings.count(rules);
        if (firings > 0) != expected.is_negated {
            return Ok(Vec::new());
        }
        let declared = program.definition(rules[0]);
        if firings > 0 {
            let times = if firings == 1 { "once".to_owned() } else { format!("{} times", grouped(firings)) };
            let failure = expected.failure(format!("it fired {times}"));
            return Ok(vec![failure.related(program.code.sources.locate(declared.span), "this rule")]);
        }
        let mut findings = vec![expected.failure("it never fired; here is how it stands at the end")];
        let name = Source::new("the expected rule", declared.name.as_str());
        findings.extend(diagnostics_of(snapshot.why_not(&name, &past_of(&self.run_state))?));
        Ok(findings)
    }

    fn check_legal(&self, expected: &Expectation, wanted: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        match self.matching_moves(std::slice::from_ref(wanted))?.first() {
            Some(&index) if expected.is_negated => {
                Ok(vec![expected.failure(format!("`{}` is legal", self.legal_moves()[index]))])
            }
            None if !expected.is_negated => self.illegal_move(expected, wanted),
            _ => Ok(Vec::new()),
        }
    }

    fn check_move(
        &self,
        expected: &Expectation,
        wanted: &[Arc<Source>],
        decision: &Decision,
    ) -> Result<Vec<Diagnostic>> {
        let matching = self.matching_moves(wanted)?;
        let mut wrong = decision.finalists.clone();
        wrong.retain(|index| matching.contains(index) == expected.is_negated);
        let resigns = decision.finalists.is_empty();
        if wrong.is_empty() && (expected.is_negated || !resigns) {
            return Ok(Vec::new());
        }
        let mut findings = vec![wrong_move(expected, &wrong, decision)?];
        if expected.is_negated {
            return Ok(findings);
        }
        if matching.is_empty() {
            for pattern in wanted.iter().take(MAX_EXPLAINED) {
                findings.extend(self.why_illegal(pattern)?);
            }
        }
        let mut explanation = decision.explanation()?;
        explanation.chosen = wrong.first().copied();
        let run_state = decision.last_moment()?;
        for &index in matching.iter().take(MAX_EXPLAINED) {
            findings.push(explanation.comparison(index));
            let text = Source::new("the expected move", explanation.moves[index].fact.to_string());
            findings.extend(why_not_favoured(&run_state, &text)?);
        }
        Ok(findings)
    }

    fn check_score(
        &self,
        expected: &Expectation,
        score: &Score,
        decision: &Decision,
    ) -> Result<Vec<Diagnostic>> {
        let matching = self.matching_moves(std::slice::from_ref(&score.scored))?;
        if matching.is_empty() {
            return self.illegal_move(expected, &score.scored);
        }
        let mut snapshot = self.run_state.snapshot();
        let past = past_of(&self.run_state);
        for index in matching {
            let question = score.question(&snapshot.program, decision.scores[index])?;
            if let Some(failure) = snapshot.unmet(&question, &expected.headline(), &past)?.pop() {
                let scored = &decision.explanation()?.moves[index];
                let mut findings = vec![with_scores(failure, scored)];
                let text = Source::new("the scored move", scored.fact.to_string());
                findings.extend(why_not_favoured(&self.run_state, &text)?);
                return Ok(findings);
            }
        }
        Ok(Vec::new())
    }
}

impl Decision {
    fn explanation(&self) -> Result<Explanation> {
        Ok(self.at_start.explanation()?.expect("a decision had begun"))
    }

    /// The state just before any firing that ended the decision, when the rules that lost were still waiting.
    fn last_moment(&self) -> Result<RunState> {
        let was_ended = matches!(self.explanation()?.decided_by, DecidedBy::Rule(_));
        let firings = if was_ended { self.firings - 1 } else { self.firings };
        let mut stepper = self.at_start.clone();
        stepper.fire_policy_rules(firings, &mut EventSink::default())?;
        Ok(RunState::Game(Box::new(stepper)))
    }
}

fn past_of(run_state: &RunState) -> NoHistory {
    NoHistory { ending: run_state.ending() }
}

/// Examines each rule that could choose or score a move.
fn why_not_favoured(run_state: &RunState, text: &Arc<Source>) -> Result<Vec<Diagnostic>> {
    let mut snapshot = run_state.snapshot();
    let pattern = snapshot.fact_pattern(text)?;
    Ok(diagnostics_of(snapshot.why_not_made(&pattern, &past_of(run_state))?))
}

fn check_resign(expected: &Expectation, decision: &Decision) -> Result<Vec<Diagnostic>> {
    let resigns = decision.finalists.is_empty();
    if resigns != expected.is_negated {
        return Ok(Vec::new());
    }
    Ok(vec![wrong_move(expected, &decision.finalists, decision)?])
}

/// Says what the policy does instead, and why. `wrong` has the indexes of the moves that it should not play.
fn wrong_move(expected: &Expectation, wrong: &[usize], decision: &Decision) -> Result<Diagnostic> {
    let explanation = decision.explanation()?;
    let names = wrong.iter().take(MAX_LISTED).map(|&index| explanation.moves[index].fact.to_string());
    let instead = if wrong.is_empty() {
        "the policy resigns".to_owned()
    } else if decision.finalists.len() > 1 || decision.was_random {
        let more = if wrong.len() > MAX_LISTED { ", among others" } else { "" };
        format!("the policy could play {}{more}", listing(names, "or"))
    } else {
        format!("the policy plays {}", listing(names, "or"))
    };
    let failure = expected.failure(instead);
    if let DecidedBy::Rule(firing) = &explanation.decided_by {
        return Ok(failure.related(firing.location.clone(), "this rule decided"));
    }
    let Some(&index) = wrong.first() else { return Ok(failure) };
    let played = &explanation.moves[index];
    let score = decision.scores[index];
    let note = match explanation.decided_by {
        DecidedBy::Search(_) => format!("no rule chose; the search found `{}` best", played.fact),
        DecidedBy::Tie(count, _) => format!("no rule chose; {count} moves tie at {score}"),
        _ => format!("no rule chose; `{}` has the best score, {score}", played.fact),
    };
    Ok(with_scores(failure.note(note), played))
}

fn with_scores(mut failure: Diagnostic, scored: &MoveExplanation) -> Diagnostic {
    for reason in scored.scores().take(MAX_LISTED) {
        failure =
            failure.note(format!("`{}` gives `{}` {:+}", reason.firing.rule, scored.fact, reason.amount));
    }
    failure
}
