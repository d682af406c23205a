//! `whynot` in a session: picks the moment that a question is about, and says why a legal move was not chosen.

use std::borrow::Cow;
use std::sync::Arc;

use super::Session;
use crate::compile::{Class, RuleId};
use crate::inspect::finding::diagnostics_of;
use crate::inspect::last_match::last_match;
use crate::inspect::snapshot::{FactPattern, Legality, RunHistory, Snapshot};
use crate::inspect::stepping::RunState;
use crate::source::{Diagnostic, Error, Result, Source};
use crate::syntax::facts::is_symbol;

/// A session at one of its cycles.
struct Moment<'s> {
    session: &'s Session,
    run_state: Cow<'s, RunState>,
    cycle: u64,
    /// How many terms of a search's evaluation to give.
    max_terms: usize,
}

impl Session {
    /// `subject` is a rule's name, a fact or a move.
    pub fn why_not(
        &self,
        subject: &Arc<Source>,
        at: Option<u64>,
        max_terms: usize,
    ) -> Result<Vec<Diagnostic>> {
        let now = self.reached(at)?;
        let (cycle, run_state) =
            self.state_for_question(now, |snapshot| self.check_subject(snapshot, subject, now))?;
        let mut snapshot = run_state.snapshot();
        let moment = Moment { session: self, run_state, cycle, max_terms };
        let mut findings = Vec::new();
        if cycle != now
            && let Some(heading) = moment.heading()
        {
            findings.push(heading);
        }
        if !is_symbol(subject.text.trim()) {
            let pattern = snapshot.fact_pattern(subject)?;
            if pattern.is_exact && pattern.class == Class::Move {
                findings.extend(moment.why_not_move(&mut snapshot, &pattern, subject)?);
                return Ok(findings);
            }
        }
        findings.extend(diagnostics_of(snapshot.why_not(subject, &moment)?));
        Ok(findings)
    }

    /// Checks that `snapshot` is a good moment to ask about the subject.
    fn check_subject(&self, snapshot: &mut Snapshot, subject: &Arc<Source>, now: u64) -> Result<()> {
        let name = subject.text.trim();
        if !is_symbol(name) {
            snapshot.fact_pattern(subject)?;
            return Ok(());
        }
        let has_earlier_decision = self.transcript.decisions.iter().any(|decision| decision.end < now);
        if has_earlier_decision && snapshot.is_too_late_for(name) {
            return Err(Error::usage(format!("the game is over, so `{name}` has no move to match")));
        }
        snapshot.rules_named(name)?;
        Ok(())
    }
}

impl RunHistory for Moment<'_> {
    fn ending(&self) -> Option<String> {
        self.run_state.ending()
    }

    fn firing_of(&self, rule: &str, bindings: &str) -> Option<u64> {
        self.session.journal.firing_of(rule, bindings, self.cycle)
    }

    fn removal_of(&self, fact: &str) -> Option<(u64, Option<String>)> {
        self.session.journal.removal_of(self.run_state.deciding_seat(), fact, self.cycle)
    }

    fn last_match(&self, snapshot: &mut Snapshot, rule: RuleId) -> Result<Option<String>> {
        let session = self.session;
        let mut previous: Option<RunState> = None;
        last_match(&session.journal, snapshot, rule, self.cycle, |cycle| {
            if let Some(run_state) = &mut previous {
                session.replay_cycle(run_state, cycle)?;
                return Ok(run_state.snapshot());
            }
            Ok(previous.insert(session.state_at(cycle)?.into_owned()).snapshot())
        })
    }
}

impl Moment<'_> {
    fn heading(&self) -> Option<Diagnostic> {
        let stepper = self.run_state.stepper()?;
        let player = stepper.title(stepper.deciding_seat()?);
        Some(Diagnostic::finding(format!("at cycle {}, in the last decision of {player}:", self.cycle)))
    }

    fn why_not_move(
        &self,
        snapshot: &mut Snapshot,
        pattern: &FactPattern,
        subject: &Arc<Source>,
    ) -> Result<Vec<Diagnostic>> {
        let legality = snapshot.legality(pattern)?;
        let Some(stepper) = self.run_state.stepper() else { return Ok(Vec::new()) };
        let is_deciding = stepper.deciding_seat().is_some() && !stepper.position.is_over();
        let mut findings = match legality {
            Legality::Legal if is_deciding => {
                return self.why_not_chosen(self.session.journal.start_of_decision(self.cycle), subject);
            }
            Legality::Legal => {
                vec![Diagnostic::finding(format!("`{pattern}` is legal now: {}", stepper.situation()))]
            }
            Legality::Illegal(reasons) => diagnostics_of(reasons),
        };
        if !is_deciding {
            findings.extend(self.why_not_in_last_decision(subject)?);
        }
        Ok(findings)
    }

    /// Empty unless the move was legal in the last decision, and was not played.
    fn why_not_in_last_decision(&self, subject: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        let transcript = &self.session.transcript;
        let Some(decision) = transcript.decisions.iter().rfind(|decision| decision.end < self.cycle) else {
            return Ok(Vec::new());
        };
        let cycle = self.session.last_open_cycle(decision)?;
        let earlier = Moment { run_state: self.session.state_at(cycle)?, cycle, ..*self };
        let mut snapshot = earlier.run_state.snapshot();
        let pattern = snapshot.fact_pattern(subject)?;
        let was_played = transcript.moves.contains(&(decision.end + 1, pattern.to_string()));
        if was_played || matches!(snapshot.legality(&pattern)?, Legality::Illegal(_)) {
            return Ok(Vec::new());
        }
        let mut findings = earlier.why_not_chosen(decision.start, subject)?;
        if let Some(heading) = earlier.heading() {
            findings.insert(0, heading);
        }
        Ok(findings)
    }

    /// Compares a legal move with the chosen one, in the decision that began at the cycle `start`. Then it
    /// examines the rules that could favour the move, as they stand at this moment.
    fn why_not_chosen(&self, start: u64, subject: &Arc<Source>) -> Result<Vec<Diagnostic>> {
        let at_start = self.session.state_at(start)?;
        let Some(stepper) = at_start.stepper() else { return Ok(Vec::new()) };
        let mut snapshot = self.run_state.snapshot();
        let pattern = snapshot.fact_pattern(subject)?;
        let name = pattern.to_string();
        if let Some(player) = stepper.decider()
            && let Some(index) =
                stepper.position.legal_moves().iter().position(|legal| legal.to_string() == name)
        {
            let explanation =
                player.explain_decision(&stepper.position)?.with_lines(&[index], self.max_terms)?;
            let mut findings = vec![explanation.comparison(index)];
            if explanation.chosen != Some(index) {
                findings.extend(diagnostics_of(snapshot.why_not_made(&pattern, self)?));
            }
            return Ok(findings);
        }
        Ok(vec![Diagnostic::finding(format!(
            "`{name}` is legal; give every field to see why it is not chosen"
        ))])
    }
}
