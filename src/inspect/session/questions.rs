//! `whynot`: picks the moment that a question is about, and adds what only the past can tell.

use std::borrow::Cow;
use std::sync::Arc;

use super::Session;
use super::journal::{Decision, Fate};
use super::sitting::Sitting;
use super::stage::Stage;
use super::why::Origin;
use crate::compile::ir::RuleDef;
use crate::error::{Diagnostic, Result, Source, listing};
use crate::eval::Verb;
use crate::inspect::scene::{Answer, Past, Sketch};
use crate::inspect::{Explanation, Grounds, Scene};
use crate::memory::Class;
use crate::syntax::facts::is_symbol;

struct Moment<'s> {
    session: &'s Session,
    stage: Cow<'s, Stage>,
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
        self.stage.ending()
    }
}

impl Session {
    /// `subject` is a rule's name, a fact or a move.
    pub fn why_not(&self, subject: &Arc<Source>, at: Option<u64>) -> Result<Vec<Diagnostic>> {
        let (now, name) = (self.reached(at)?, subject.text.trim());
        let (cycle, stage) = self.stage_that_reads(now, |scene| match is_symbol(name) {
            true if scene.is_too_late_for(name)
                && self.journal.decisions.iter().any(|made| made.end < now) =>
            {
                Err(crate::Error::usage(format!("the game is over, so `{name}` has no move to match")))
            }
            true => scene.rules_named(name).map(drop),
            false => scene.sketch(subject).map(drop),
        })?;
        let (mut scene, moment) = (stage.scene(), Moment { session: self, stage, cycle });
        let mut findings = Vec::from_iter(moment.heading().filter(|_| cycle != now));
        if is_symbol(name) {
            for rule in scene.rules_named(name)? {
                let mut finding = scene.why_not_rule(rule, &moment)?;
                if let Some(history) = self.last_match(&mut scene, rule, cycle)? {
                    finding = finding.note(history);
                }
                findings.push(finding);
            }
            return Ok(findings);
        }
        let sketch = scene.sketch(subject)?;
        if !sketch.is_exact {
            findings.push(scene.query(subject, 1)?.err().unwrap_or_else(|| is_there(name)));
            return Ok(findings);
        }
        findings.extend(if sketch.class == Class::Move {
            moment.why_not_move(&mut scene, &sketch, subject)?
        } else {
            moment.why_not_fact(&mut scene, &sketch)?
        });
        Ok(findings)
    }

    /// Answers as [`Scene::query`] does. Also gives the cycle that it looked at, if a policy's own
    /// names took it back to an earlier one.
    pub fn query(&self, text: &Arc<Source>, at: Option<u64>, most: usize) -> Result<(Answer, Option<u64>)> {
        let asked = self.reached(at)?;
        let (cycle, stage) = self.stage_that_reads(asked, |scene| scene.question(text).map(drop))?;
        Ok((stage.scene().query(text, most)?, (cycle != asked).then_some(cycle)))
    }

    /// The last cycle of a decision at which no firing had ended it.
    fn last_open_cycle(&self, decision: &Decision) -> Result<u64> {
        Ok(decision.end - u64::from(self.stage_at(decision.end)?.ending().is_some()))
    }

    /// The stage at `now` if `read` makes sense there. A policy's names make sense only while it decides, so
    /// failing that it is the latest decision in which they do, just before that was settled.
    pub(super) fn stage_that_reads(
        &self,
        now: u64,
        read: impl Fn(&mut Scene) -> Result<()>,
    ) -> Result<(u64, Cow<'_, Stage>)> {
        let stage = self.stage_at(now)?;
        let Err(mut error) = read(&mut stage.scene()) else { return Ok((now, stage)) };
        let mut tried = Vec::new();
        for decision in self.journal.decisions.iter().rev().filter(|decision| decision.end < now) {
            if !tried.contains(&decision.seat) {
                tried.push(decision.seat);
                let cycle = self.last_open_cycle(decision)?;
                let earlier = self.stage_at(cycle)?;
                match read(&mut earlier.scene()) {
                    Ok(()) => return Ok((cycle, earlier)),
                    // The policy knows more names than its game, so it makes the better guess.
                    Err(other) if stage.sitting().and_then(Sitting::thinker).is_none() => error = other,
                    Err(_) => {}
                }
            }
        }
        let is_yet_to_decide = stage.sitting().is_some_and(|sitting| {
            (0..stage.programs()[0].game().players.len()).any(|seat| {
                sitting.mind(seat).is_some() && !tried.contains(&seat) && sitting.thinker() != Some(seat)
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
        let sitting = self.stage.sitting()?;
        Some(Diagnostic::finding(format!(
            "at cycle {}, in the last decision of {}:",
            self.cycle,
            sitting.title(sitting.thinker()?)
        )))
    }

    fn why_not_fact(&self, scene: &mut Scene, sketch: &Sketch) -> Result<Vec<Diagnostic>> {
        if scene.has(sketch) {
            return Ok(vec![is_there(&sketch.to_string())]);
        }
        let (journal, seat) = (&self.session.journal, self.stage.sitting().and_then(Sitting::thinker));
        let last =
            journal.find(seat, &sketch.to_string()).and_then(|fact| journal.history(fact, self.cycle).next());
        let removal = last.filter(|record| record.fate != Fate::Added).map(|record| {
            let by = match self.session.origin(record) {
                Origin::Fired { rule, .. } => format!(", when `{rule}` fired"),
                _ => String::new(),
            };
            Diagnostic::finding(format!("`{sketch}` was there until cycle {}{by}", record.cycle))
                .with_help(format!("`why {sketch}` says more"))
        });
        let mut findings = scene.why_not_made(sketch, self)?;
        if findings.is_empty() {
            let fields = scene.unchanged_fields(sketch);
            let reason = if fields.is_empty() {
                String::new()
            } else {
                format!(": no rule changes {}", listing(fields, "or"))
            };
            findings.push(Diagnostic::finding(format!("no rule can make `{sketch}`{reason}")));
        }
        Ok(removal.into_iter().chain(findings).collect())
    }

    fn why_not_move(
        &self,
        scene: &mut Scene,
        sketch: &Sketch,
        subject: &Arc<Source>,
    ) -> Result<Vec<Diagnostic>> {
        let (session, illegal) = (self.session, scene.why_illegal(sketch)?);
        let Some(sitting) = self.stage.sitting() else { return Ok(Vec::new()) };
        if sitting.thinker().is_some() && !sitting.position.is_over() {
            return illegal.map_or_else(
                || session.why_not_chosen(session.journal.start_of_run(self.cycle), self.cycle, subject),
                Ok,
            );
        }
        let mut findings = illegal.unwrap_or_else(|| {
            vec![Diagnostic::finding(format!("`{sketch}` is legal now: {}", sitting.situation()))]
        });
        if let Some(decision) = session.journal.decisions.iter().rfind(|decision| decision.end < self.cycle) {
            let cycle = session.last_open_cycle(decision)?;
            let earlier = Moment { session, stage: session.stage_at(cycle)?, cycle };
            let mut scene = earlier.stage.scene();
            let sketch = scene.sketch(subject)?;
            let was_played = session.journal.moves.contains(&(decision.end + 1, sketch.to_string()));
            if !was_played && scene.why_illegal(&sketch)?.is_none() {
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
        let (begun, moment) =
            (self.stage_at(start)?, Moment { session: self, stage: self.stage_at(cycle)?, cycle });
        let (Some(sitting), mut scene) = (begun.sitting(), moment.stage.scene()) else {
            return Ok(Vec::new());
        };
        let (sketch, moves) = (scene.sketch(subject)?, sitting.position.legal_moves());
        let place = moves.iter().position(|listed| listed.to_string() == sketch.to_string());
        let Some((place, explanation)) = place.zip(sitting.explanation()?) else {
            return Ok(vec![Diagnostic::finding(format!(
                "`{sketch}` is legal; give every field to see why it is not chosen"
            ))]);
        };
        let chosen = explanation.chosen.map(|chosen| moves[chosen].to_string());
        let mut findings = vec![comparison(&explanation, place, &sketch.to_string(), chosen)];
        if explanation.chosen != Some(place) {
            findings.extend(scene.why_not_made(&sketch, &moment)?);
        }
        Ok(findings)
    }
}

fn is_there(fact: &str) -> Diagnostic {
    Diagnostic::finding(format!("`{fact}` is there"))
        .with_help(format!("`why {fact}` says how it came to be"))
}

/// How a move fared beside the one that is played.
pub(super) fn comparison(
    explanation: &Explanation,
    place: usize,
    name: &str,
    chosen: Option<String>,
) -> Diagnostic {
    const MOST_REASONS: usize = 6;
    let (own, best) =
        (&explanation.moves[place], explanation.chosen.map_or(0.0, |chosen| explanation.moves[chosen].score));
    let avoided_by = own.reasons.iter().find(|reason| reason.verb == Verb::Avoid);
    let (reason, firing) = match (&explanation.grounds, &chosen, avoided_by) {
        _ if explanation.chosen == Some(place) => {
            return Diagnostic::finding(format!("`{name}` is the move that the policy plays"));
        }
        (Grounds::Rule(firing), Some(chosen), _) => {
            (format!("`{}` chooses `{chosen}`", firing.rule), Some(firing))
        }
        (Grounds::Rule(firing), None, _) => (format!("`{}` resigns", firing.rule), Some(firing)),
        (_, _, Some(reason)) if explanation.moves.iter().any(|other| !other.is_avoided) => {
            (format!("`{}` avoids it", reason.firing.rule), Some(&reason.firing))
        }
        (Grounds::Search(_), Some(chosen), _) => {
            let value = |place: usize| explanation.moves[place].value.as_deref().unwrap_or("not searched");
            let (its, other) = (value(place), value(explanation.chosen.unwrap_or(place)));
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
