//! The library's questions that need no history. Each runs on a copy of the facts.

use super::agenda::Agenda;
use super::finding::WhyNot;
use super::snapshot::{NoHistory, RunHistory, Snapshot};
use crate::engine::{ConflictSet, Engine};
use crate::game::{Nature, Position};
use crate::source::{Error, Result, Source, on_a_deep_stack};

/// Why there is no next firing after a `halt`.
pub(super) const HALTED: &str = "a rule said `halt`";

impl Engine {
    /// The first `max` activations that wait to fire, best first. It copies the facts, and changes nothing.
    ///
    /// ```
    /// use gatta::{Criterion, Engine, Fact, Loader};
    ///
    /// let text = "fact job(n: int)  rule work { when job(?n) then print ?n }";
    /// let mut engine = Engine::new(&Loader::new().file("jobs.rules", text).program("jobs.rules")?)?;
    /// engine.assert(&Fact::new("job", [1]))?;
    /// engine.assert(&Fact::new("job", [2]))?;
    /// let agenda = engine.agenda(10)?;
    /// assert_eq!(agenda.entries[0].bindings, [("?n".to_owned(), 2.into())]);
    /// assert_eq!(agenda.entries[1].loses_on, Some(Criterion::Recency));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn agenda(&self, max: usize) -> Result<Agenda> {
        if self.is_halting {
            return Ok(Agenda::new(ConflictSet::default()));
        }
        Ok(Agenda::new(Snapshot::of_engine(self).agenda(max)?))
    }

    /// Says why a rule does not fire, or why a fact is missing. It copies the facts, and changes nothing.
    /// It runs no host action, but may call the host functions that a rule's actions would.
    ///
    /// `subject` is a rule's name, or a fact with `_` for any field. [`History::why_not`](crate::History::why_not)
    /// also says what happened earlier in the run.
    ///
    /// ```
    /// use gatta::{Engine, Fact, FindingKind, Loader};
    ///
    /// let text = "
    ///     fact order(n: int)  fact paid(n: int)  fact shipped(n: int)
    ///     rule ship { when order(?n), paid(?n) then assert shipped(?n) }
    /// ";
    /// let mut engine = Engine::new(&Loader::new().file("shop.rules", text).program("shop.rules")?)?;
    /// engine.assert(&Fact::new("order", [7]))?;
    /// engine.run()?;
    ///
    /// let answer = engine.why_not("shipped(7)")?;
    /// let finding = &answer.findings[0];
    /// assert_eq!(finding.rule.as_deref(), Some("ship"));
    /// assert!(matches!(&finding.kind, FindingKind::NoMatch { condition, .. } if condition == "paid(?n)"));
    /// assert!(answer.to_string().contains("it needs the fact paid(7)"));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn why_not(&self, subject: &str) -> Result<WhyNot> {
        ask_why_not(Snapshot::of_engine(self), subject, &NoHistory { ending: self.ending() })
    }

    /// What has ended the run, in words, if a rule has.
    pub(super) fn ending(&self) -> Option<String> {
        if self.is_halting { Some(HALTED.to_owned()) } else { None }
    }
}

impl Position {
    /// Says why a move is illegal, a fact is missing, or one of the game's rules does not fire.
    ///
    /// `subject` is a move or a fact, with `_` for any field, or a rule's name. A [view](Self::seen_by) of a game
    /// that hides anything refuses.
    ///
    /// ```
    /// use gatta::{Fact, FindingKind, Loader, Position};
    ///
    /// let mut position = Position::new(&Loader::new().game("tictactoe")?)?;
    /// position.play(&Fact::new("place", [2, 2]))?;
    /// assert!(position.why_not("place(2, 2)")?.to_string().contains("it needs the fact cell(2, 2, empty)"));
    /// assert_eq!(position.why_not("place(1, 1)")?.findings[0].kind, FindingKind::Legal);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn why_not(&self, subject: &str) -> Result<WhyNot> {
        if self.nature == Nature::View {
            return Err(Error::usage(
                "this position is only what one player sees, and the reason may be hidden",
            ));
        }
        let snapshot = Snapshot::of_game(&self.referee, self.machine.clone(), &self.legal.list);
        ask_why_not(snapshot, subject, &NoHistory { ending: None })
    }
}

pub(super) fn ask_why_not(mut snapshot: Snapshot, subject: &str, past: &dyn RunHistory) -> Result<WhyNot> {
    let findings = on_a_deep_stack(|| snapshot.why_not(&Source::new("whynot", subject), past))?;
    Ok(WhyNot { findings })
}
