//! `whynot` in a session: picks the moment that a question is about, and says why a legal move was not chosen.

use std::borrow::Cow;
use std::sync::Arc;

use super::Session;
use super::seat_view::HOW_TO_SEE_ALL;
use crate::compile::{Class, Owner, RuleId};
use crate::inspect::finding::{Finding, FindingKind, diagnostics_of};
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
        // A policy's rules match only what its player sees, even where everything is shown.
        let mut snapshot = match self.seen_decider(&run_state) {
            Some(_) => run_state.snapshot(),
            None => self.seen_snapshot(&run_state)?,
        };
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
        if self.hides_anything() && moment.is_about_the_game(&snapshot, subject)? {
            findings.extend(diagnostics_of(moment.why_not_in_game(subject)?));
        } else {
            findings.extend(diagnostics_of(snapshot.why_not(subject, &moment)?));
        }
        Ok(findings)
    }

    /// Checks that `snapshot` is a good moment to ask about the subject.
    fn check_subject(&self, snapshot: &mut Snapshot, subject: &Arc<Source>, now: u64) -> Result<()> {
        let name = subject.text.trim();
        if !is_symbol(name) {
            snapshot.fact_pattern(subject)?;
            return Ok(());
        }
        let has_earlier_decision = self.seen_transcript().decisions.iter().any(|decision| decision.end < now);
        if has_earlier_decision && snapshot.is_too_late_for(name) {
            return Err(Error::usage(format!("the game is over, so `{name}` has no move to match")));
        }
        snapshot.rules_named(name)?;
        Ok(())
    }
}

impl RunHistory for Moment<'_> {
    fn ending(&self) -> Option<String> {
        if self.run_state.deciding_seat() != self.session.seen_decider(&self.run_state) {
            return None;
        }
        self.run_state.ending()
    }

    fn firing_of(&self, rule: &str, bindings: &str) -> Option<u64> {
        self.session.seen_journal().firing_of(rule, bindings, self.cycle)
    }

    fn removal_of(&self, fact: &str) -> Option<(u64, Option<String>)> {
        self.session.seen_journal().removal_of(self.session.seen_decider(&self.run_state), fact, self.cycle)
    }

    fn last_match(&self, snapshot: &mut Snapshot, rule: RuleId) -> Result<Option<String>> {
        let session = self.session;
        let mut previous: Option<RunState> = None;
        let needs_whole_game =
            session.hides_anything() && snapshot.program.definition(rule).owner == Owner::Base;
        let snapshot_of = |run_state: &RunState| match run_state.stepper() {
            Some(stepper) if needs_whole_game => stepper.snapshot_of_game(),
            _ => run_state.snapshot(),
        };
        last_match(session.seen_journal(), snapshot, rule, self.cycle, |cycle| {
            if let Some(run_state) = &mut previous {
                session.replay_cycle(run_state, cycle)?;
                return Ok(snapshot_of(run_state));
            }
            Ok(snapshot_of(previous.insert(session.state_at(cycle)?.into_owned())))
        })
    }
}

impl Moment<'_> {
    fn heading(&self) -> Option<Diagnostic> {
        let stepper = self.run_state.stepper()?;
        let player = stepper.title(stepper.deciding_seat()?);
        Some(Diagnostic::finding(format!("at cycle {}, in the last decision of {player}:", self.cycle)))
    }

    /// Whether the subject is one of the game's rules or facts, and not a policy's.
    fn is_about_the_game(&self, snapshot: &Snapshot, subject: &Arc<Source>) -> Result<bool> {
        let Some(stepper) = self.run_state.stepper() else { return Ok(false) };
        let name = subject.text.trim();
        if is_symbol(name) {
            let rules = snapshot.rules_named(name)?;
            return Ok(snapshot.program.definition(rules[0]).owner == Owner::Base);
        }
        Ok(self.session.seen_game(stepper).fact_pattern(subject).is_ok())
    }

    /// For a rule or a fact of a game that hides anything. It is examined on the game's facts that are shown,
    /// and an answer that the hidden ones could change is refused.
    fn why_not_in_game(&self, subject: &Arc<Source>) -> Result<Vec<Finding>> {
        let session = self.session;
        let Some(stepper) = self.run_state.stepper() else { return Ok(Vec::new()) };
        let mut snapshot = session.seen_game(stepper);
        let Some(censor) = session.censor() else { return snapshot.why_not(subject, self) };
        let name = subject.text.trim();
        let refusal =
            |rule: &str| session.refusal(&format!("all the facts that decide whether `{rule}` fires"));
        if !is_symbol(name) {
            session.check_question(&snapshot.question(subject)?, &self.run_state)?;
        } else if censor.is_private(name) {
            return Err(refusal(name));
        }
        let findings = snapshot.why_not(subject, self)?;
        for finding in &findings {
            let Some(rule) = &finding.rule else { continue };
            let is_unsure = match finding.kind {
                FindingKind::Removed { .. } => false,
                FindingKind::FiresNext | FindingKind::Loses { .. } if censor.hides_agenda => true,
                _ => !is_symbol(name) && censor.is_prying(rule),
            };
            if is_unsure {
                return Err(refusal(rule));
            }
        }
        Ok(findings)
    }

    /// A player knows whether its move is legal, but may not see why.
    fn seen_legality(&self, snapshot: &mut Snapshot, pattern: &FactPattern) -> Result<Legality> {
        let (Some(censor), Some(stepper)) = (self.session.censor(), self.run_state.stepper()) else {
            return snapshot.legality(pattern);
        };
        let mut whole = stepper.snapshot_of_game();
        let pattern = whole.fact_pattern(&Source::new("whynot", pattern.to_string()))?;
        let legality = whole.legality(&pattern)?;
        let name = &whole.program.model.kind(pattern.kind).name;
        // An `unless` is tested on what the move's actions leave.
        let has_unless = stepper.position.referee.tried_moves.contains(&pattern.kind);
        let may_read_hidden = if has_unless { censor.is_prying(name) } else { censor.is_private(name) };
        if matches!(legality, Legality::Legal) || stepper.position.is_over() || !may_read_hidden {
            return Ok(legality);
        }
        let player = censor.player();
        let message =
            format!("`{pattern}` is not legal, by conditions that can read what {player} does not see");
        let diagnostic = Diagnostic::finding(message).with_help(HOW_TO_SEE_ALL);
        Ok(Legality::Illegal(vec![Finding::new(
            FindingKind::NoMatch { condition: String::new() },
            diagnostic,
        )]))
    }

    fn why_not_move(
        &self,
        snapshot: &mut Snapshot,
        pattern: &FactPattern,
        subject: &Arc<Source>,
    ) -> Result<Vec<Diagnostic>> {
        if !self.session.shows_legal_moves(&self.run_state) {
            let findings = self.why_not_in_last_decision(subject)?;
            if findings.is_empty() {
                return Err(self.session.refusal("which moves are legal now"));
            }
            return Ok(findings);
        }
        let legality = self.seen_legality(snapshot, pattern)?;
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
        let transcript = self.session.seen_transcript();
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
            let mut comparison = explanation.comparison(index);
            if let Some(table) = explanation.guess_table(false) {
                comparison = comparison.note(table.replace("`--all`", "`gatta explain --all`"));
            }
            let mut findings = vec![comparison];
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
