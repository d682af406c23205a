//! `whynot`: picks the moment that a question is about, and adds what only the past can tell.

use std::borrow::Cow;
use std::sync::Arc;

use super::Session;
use super::journal::{Decision, Fate};
use super::run_state::RunState;
use super::stepper::GameStepper;
use super::why::Origin;
use crate::compile::Class;
use crate::compile::ir::RuleDef;
use crate::eval::Verb;
use crate::inspect::snapshot::{Answer, FactPattern, Past};
use crate::inspect::{DecidedBy, Explanation, Snapshot};
use crate::source::{Diagnostic, Result, Source, listing};
use crate::syntax::facts::is_symbol;

struct Moment<'s> {
    session: &'s Session,
    run_state: Cow<'s, RunState>,
    cycle: u64,
}

impl Past for Moment<'_> {
    fn firing_of(&self, rule: &RuleDef, bindings: &str) -> Option<u64> {
        let journal = &self.session.journal;
        let is_it = |&cycle: &u64| {
            *journal.entry(cycle).bindings == *bindings
                && journal.rule(cycle).is_some_and(|(name, _)| *name == rule.name)
        };
        (1..=self.cycle).rev().find(is_it)
    }

    fn ending(&self) -> Option<String> {
        self.run_state.ending()
    }
}

impl Session {
    /// `subject` is a rule's name, a fact or a move.
    pub fn why_not(&self, subject: &Arc<Source>, at: Option<u64>) -> Result<Vec<Diagnostic>> {
        let now = self.reached(at)?;
        let name = subject.text.trim();
        let (cycle, run_state) = self.state_that_reads(now, |snapshot| match is_symbol(name) {
            true if snapshot.is_too_late_for(name)
                && self.journal.decisions.iter().any(|made| made.end < now) =>
            {
                Err(crate::Error::usage(format!("the game is over, so `{name}` has no move to match")))
            }
            true => snapshot.rules_named(name).map(drop),
            false => snapshot.fact_pattern(subject).map(drop),
        })?;
        let mut snapshot = run_state.snapshot();
        let moment = Moment { session: self, run_state, cycle };
        let mut findings = Vec::from_iter(moment.heading().filter(|_| cycle != now));
        if is_symbol(name) {
            for rule in snapshot.rules_named(name)? {
                let mut finding = snapshot.why_not_rule(rule, &moment)?;
                if let Some(history) = self.last_match(&mut snapshot, rule, cycle)? {
                    finding = finding.note(history);
                }
                findings.push(finding);
            }
            return Ok(findings);
        }
        let fact_pattern = snapshot.fact_pattern(subject)?;
        if !fact_pattern.is_exact {
            findings.push(snapshot.query(subject, 1)?.err().unwrap_or_else(|| is_there(name)));
            return Ok(findings);
        }
        findings.extend(if fact_pattern.class == Class::Move {
            moment.why_not_move(&mut snapshot, &fact_pattern, subject)?
        } else {
            moment.why_not_fact(&mut snapshot, &fact_pattern)?
        });
        Ok(findings)
    }

    /// Answers as [`Snapshot::query`] does. Also gives the cycle that it looked at, if a policy's own
    /// names took it back to an earlier one.
    pub fn query(&self, text: &Arc<Source>, at: Option<u64>, most: usize) -> Result<(Answer, Option<u64>)> {
        let asked = self.reached(at)?;
        let (cycle, run_state) =
            self.state_that_reads(asked, |snapshot| snapshot.question(text).map(drop))?;
        Ok((run_state.snapshot().query(text, most)?, (cycle != asked).then_some(cycle)))
    }

    /// The last cycle of a decision at which no firing had ended it.
    fn last_open_cycle(&self, decision: &Decision) -> Result<u64> {
        Ok(decision.end - u64::from(self.state_at(decision.end)?.ending().is_some()))
    }

    /// The stage at `now` if `read` makes sense there. A policy's names make sense only while it decides, so
    /// failing that it is the latest decision in which they do, just before that was settled.
    pub(super) fn state_that_reads(
        &self,
        now: u64,
        read: impl Fn(&mut Snapshot) -> Result<()>,
    ) -> Result<(u64, Cow<'_, RunState>)> {
        let run_state = self.state_at(now)?;
        let Err(mut error) = read(&mut run_state.snapshot()) else { return Ok((now, run_state)) };
        let mut tried = Vec::new();
        for decision in self.journal.decisions.iter().rev().filter(|decision| decision.end < now) {
            if !tried.contains(&decision.seat) {
                tried.push(decision.seat);
                let cycle = self.last_open_cycle(decision)?;
                let earlier = self.state_at(cycle)?;
                match read(&mut earlier.snapshot()) {
                    Ok(()) => return Ok((cycle, earlier)),
                    // The policy knows more names than its game, so it makes the better guess.
                    Err(other) if run_state.stepper().and_then(GameStepper::thinker).is_none() => {
                        error = other
                    }
                    Err(_) => {}
                }
            }
        }
        let is_yet_to_decide = run_state.stepper().is_some_and(|stepper| {
            (0..run_state.programs()[0].game().players.len()).any(|seat| {
                stepper.runner(seat).is_some() && !tried.contains(&seat) && stepper.thinker() != Some(seat)
            })
        });
        Err(if is_yet_to_decide {
            error.with_note("a policy's own rules and facts can be asked about once it is its turn")
        } else {
            error
        })
    }
}

impl Moment<'_> {
    fn heading(&self) -> Option<Diagnostic> {
        let stepper = self.run_state.stepper()?;
        Some(Diagnostic::finding(format!(
            "at cycle {}, in the last decision of {}:",
            self.cycle,
            stepper.title(stepper.thinker()?)
        )))
    }

    fn why_not_fact(&self, snapshot: &mut Snapshot, fact_pattern: &FactPattern) -> Result<Vec<Diagnostic>> {
        if snapshot.has(fact_pattern) {
            return Ok(vec![is_there(&fact_pattern.to_string())]);
        }
        let journal = &self.session.journal;
        let seat = self.run_state.stepper().and_then(GameStepper::thinker);
        let last = journal
            .find(seat, &fact_pattern.to_string())
            .and_then(|fact| journal.history(fact, self.cycle).next());
        let removal = last.filter(|record| record.fate != Fate::Added).map(|record| {
            let by = match self.session.origin(record) {
                Origin::Fired { rule, .. } => format!(", when `{rule}` fired"),
                _ => String::new(),
            };
            Diagnostic::finding(format!("`{fact_pattern}` was there until cycle {}{by}", record.cycle))
                .with_help(format!("`why {fact_pattern}` says more"))
        });
        let mut findings = snapshot.why_not_made(fact_pattern, self)?;
        if findings.is_empty() {
            let fields = snapshot.unchanged_fields(fact_pattern);
            let reason = if fields.is_empty() {
                String::new()
            } else {
                format!(": no rule changes {}", listing(fields, "or"))
            };
            findings.push(Diagnostic::finding(format!("no rule can make `{fact_pattern}`{reason}")));
        }
        Ok(removal.into_iter().chain(findings).collect())
    }

    fn why_not_move(
        &self,
        snapshot: &mut Snapshot,
        fact_pattern: &FactPattern,
        subject: &Arc<Source>,
    ) -> Result<Vec<Diagnostic>> {
        let session = self.session;
        let illegal = snapshot.why_illegal(fact_pattern)?;
        let Some(stepper) = self.run_state.stepper() else { return Ok(Vec::new()) };
        if stepper.thinker().is_some() && !stepper.position.is_over() {
            return illegal.map_or_else(
                || session.why_not_chosen(session.journal.start_of_run(self.cycle), self.cycle, subject),
                Ok,
            );
        }
        let mut findings = illegal.unwrap_or_else(|| {
            vec![Diagnostic::finding(format!("`{fact_pattern}` is legal now: {}", stepper.situation()))]
        });
        if let Some(decision) = session.journal.decisions.iter().rfind(|decision| decision.end < self.cycle) {
            let cycle = session.last_open_cycle(decision)?;
            let earlier = Moment { session, run_state: session.state_at(cycle)?, cycle };
            let mut snapshot = earlier.run_state.snapshot();
            let fact_pattern = snapshot.fact_pattern(subject)?;
            let was_played = session.journal.moves.contains(&(decision.end + 1, fact_pattern.to_string()));
            if !was_played && snapshot.why_illegal(&fact_pattern)?.is_none() {
                findings.extend(earlier.heading());
                findings.extend(session.why_not_chosen(decision.start, cycle, subject)?);
            }
        }
        Ok(findings)
    }
}

impl Session {
    /// For a legal move, in the decision that began at `start`. The rules that could favour it are looked at as of `cycle`.
    fn why_not_chosen(&self, start: u64, cycle: u64, subject: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        let begun = self.state_at(start)?;
        let moment = Moment { session: self, run_state: self.state_at(cycle)?, cycle };
        let (Some(stepper), mut snapshot) = (begun.stepper(), moment.run_state.snapshot()) else {
            return Ok(Vec::new());
        };
        let fact_pattern = snapshot.fact_pattern(subject)?;
        let moves = stepper.position.legal_moves();
        let place = moves.iter().position(|listed| listed.to_string() == fact_pattern.to_string());
        let Some((place, explanation)) = place.zip(stepper.explanation()?) else {
            return Ok(vec![Diagnostic::finding(format!(
                "`{fact_pattern}` is legal; give every field to see why it is not chosen"
            ))]);
        };
        let chosen = explanation.chosen.map(|chosen| moves[chosen].to_string());
        let mut findings = vec![comparison(&explanation, place, &fact_pattern.to_string(), chosen)];
        if explanation.chosen != Some(place) {
            findings.extend(snapshot.why_not_made(&fact_pattern, &moment)?);
        }
        Ok(findings)
    }
}

fn is_there(fact: &str) -> Diagnostic {
    Diagnostic::finding(format!("`{fact}` is there"))
        .with_help(format!("`why {fact}` says how it came to be"))
}

/// How a move fared beside the one that is played.
pub(crate) fn comparison(
    explanation: &Explanation,
    place: usize,
    name: &str,
    chosen: Option<String>,
) -> Diagnostic {
    const MOST_REASONS: usize = 6;
    let own = &explanation.moves[place];
    let best = explanation.chosen.map_or(0.0, |chosen| explanation.moves[chosen].score);
    let avoided_by = own.reasons.iter().find(|reason| reason.verb == Verb::Avoid);
    let (reason, firing) = match (&explanation.decided_by, &chosen, avoided_by) {
        _ if explanation.chosen == Some(place) => {
            return Diagnostic::finding(format!("`{name}` is the move that the policy plays"));
        }
        (DecidedBy::Rule(firing), Some(chosen), _) => {
            (format!("`{}` chooses `{chosen}`", firing.rule), Some(firing))
        }
        (DecidedBy::Rule(firing), None, _) => (format!("`{}` resigns", firing.rule), Some(firing)),
        (_, _, Some(reason)) if explanation.moves.iter().any(|other| !other.is_avoided) => {
            (format!("`{}` avoids it", reason.firing.rule), Some(&reason.firing))
        }
        (DecidedBy::Search(_), Some(chosen), _) => {
            let value = |place: usize| explanation.moves[place].value.as_deref().unwrap_or("not searched");
            let its = value(place);
            let other = value(explanation.chosen.unwrap_or(place));
            let reason = if its == other {
                format!("the search values it like `{chosen}` ({its}), and the tie goes to that")
            } else {
                format!("the search prefers `{chosen}` ({other}) to it ({its})")
            };
            (reason, None)
        }
        (_, Some(chosen), _) if own.score < best => {
            (format!("it scores {}, and `{chosen}` scores {best}", own.score), None)
        }
        (_, chosen, _) => (
            format!("it ties at {best}, and the tie goes to `{}`", chosen.as_deref().unwrap_or_default()),
            None,
        ),
    };
    let finding = Diagnostic::finding(format!("`{name}` is legal, but {reason}"));
    let finding = firing.into_iter().fold(finding, |finding, firing| finding.at(firing.location.clone()));
    let scores = own.reasons.iter().filter(|reason| reason.verb == Verb::Score).take(MOST_REASONS);
    scores.fold(finding, |finding, reason| {
        finding.note(format!("`{}` gives it {:+}", reason.firing.rule, reason.amount))
    })
}
