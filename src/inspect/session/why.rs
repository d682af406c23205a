//! The tree of firings and facts behind a fact.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Session;
use super::journal::{Cause, FactId, Fate, Record};
use crate::compile::ir::Test;
use crate::compile::{Compiled, Lasts, Polarity, RuleId, Visit};
use crate::engine::Event;
use crate::inspect::snapshot::Witness;
use crate::source::{Diagnostic, ErrorKind, Location, Result, Source};

/// A tree is cut when it has this many firings.
const MOST_FIRINGS: usize = 200;
/// How many cycles may be replayed, in all, to find the facts inside queries and aggregates.
const MOST_REPLAYED: u64 = 2_000_000;

#[derive(Debug, Clone)]
pub(crate) struct Provenance {
    /// A fact; or for `Absence` and `More`, a condition.
    pub text: String,
    pub origin: Origin,
    pub supports: Vec<Provenance>,
}

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    Fired {
        cycle: u64,
        rule: String,
        location: Location,
        bindings: String,
    },
    Init(Location),
    /// A line of a data file, or a picture.
    Loaded(Location),
    /// With the cycle at which it was typed.
    ByHand(u64),
    /// By the game or by a policy's memory: `player`, a legal move, the end of a game.
    Given,
    /// The fact is gone: `how` is "removed", "changed to ..." or "withdrawn", and the rest says by what.
    Gone {
        how: String,
        by: Box<Origin>,
    },
    /// A `not` that held.
    Absence,
    /// A condition that has more matches, or makes more calls, than are shown.
    More,
    /// Its tree is further up.
    Repeated,
    /// Its tree is too deep to show here.
    Cut,
}

impl Origin {
    /// For a fact that is gone, what removed it.
    pub fn cause(&self) -> &Self {
        if let Self::Gone { by, .. } = self { by } else { self }
    }
}

/// What follows the fact, as in "by `place` at cycle 1 (game.rules:40)".
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |location: &Location| format!("{}:{}", location.file(), location.line());
        match self {
            Self::Fired { cycle, rule, location, .. } => {
                write!(f, "by `{rule}` at cycle {cycle} ({})", line(location))
            }
            Self::Init(location) => write!(f, "by `init` ({})", line(location)),
            Self::Loaded(location) => write!(f, "from {}", line(location)),
            Self::ByHand(cycle) => write!(f, "by hand at cycle {cycle}"),
            Self::Given => f.write_str("is given"),
            Self::Gone { how, by } if matches!(**by, Self::Given) => write!(f, "is gone: {how}"),
            Self::Gone { how, by } => write!(f, "is gone: {how} {by}"),
            Self::Absence => f.write_str("held"),
            Self::More => f.write_str("rests on more than is shown"),
            Self::Repeated => f.write_str("as above"),
            Self::Cut => f.write_str("... ask `why` of it to go on"),
        }
    }
}

struct Inquiry<'s> {
    session: &'s Session,
    depth: usize,
    seen: FxHashSet<(FactId, u64)>,
    replayed: u64,
}

impl Session {
    /// A tree for each of the first few facts that match. For a fact that is gone: what removed it, and then its tree.
    pub fn why(&self, pattern: &Arc<Source>, at: Option<u64>, depth: usize) -> Result<Vec<Provenance>> {
        const MOST_FACTS: usize = 5;
        let now = self.reached(at)?;
        let (cycle, run_state) =
            self.state_that_reads(now, |snapshot| snapshot.fact_pattern(pattern).map(drop))?;
        let seat = run_state.stepper().and_then(|stepper| stepper.thinker());
        let mut snapshot = run_state.snapshot();
        let mut inquiry = Inquiry { session: self, depth, seen: FxHashSet::default(), replayed: 0 };
        let facts = snapshot.facts_matching(pattern)?;
        if !facts.is_empty() {
            return facts
                .iter()
                .take(MOST_FACTS)
                .map(|fact| inquiry.named(seat, fact.to_string(), cycle, 0))
                .collect();
        }
        let fact_pattern = snapshot.fact_pattern(pattern)?;
        let text =
            if fact_pattern.is_exact { fact_pattern.to_string() } else { pattern.text.trim().to_owned() };
        let found = self
            .journal
            .find(seat, &text)
            .and_then(|fact| Some((fact, self.journal.history(fact, cycle).next()?)));
        let Some((fact, last)) = found else {
            let message = if fact_pattern.is_whole() {
                format!("`{text}` has not been there yet")
            } else {
                format!("no fact matches `{text}` now")
            };
            return Err(Diagnostic::error(message)
                .with_help(format!("`whynot {text}` looks at the rules that could make it"))
                .into_error(ErrorKind::Usage));
        };
        let (how, by) = match last.fate {
            Fate::Added => ("forgotten when its lifetime ended".to_owned(), Origin::Given),
            Fate::Removed => ("removed".to_owned(), self.origin(last)),
            Fate::Became(other) => (format!("changed to {}", self.journal.text(other)), self.origin(last)),
            Fate::Withdrawn => ("withdrawn, having lost its support,".to_owned(), self.origin(last)),
        };
        let removal =
            Provenance { text, origin: Origin::Gone { how, by: Box::new(by) }, supports: Vec::new() };
        Ok(vec![removal, inquiry.tree(fact, cycle, 0)?])
    }

    pub(super) fn origin(&self, record: Record) -> Origin {
        let location = |place| self.journal.place(place).1.clone();
        match (record.cause, record.cycle) {
            (Cause::Firing, cycle) => {
                self.journal.rule(cycle).map_or(Origin::Given, |(rule, location)| Origin::Fired {
                    cycle,
                    rule: rule.clone(),
                    location: location.clone(),
                    bindings: self.journal.entry(cycle).bindings.to_string(),
                })
            }
            (Cause::Init(place), _) => Origin::Init(location(place)),
            (Cause::File(place), _) => Origin::Loaded(location(place)),
            (Cause::Hand, cycle) => Origin::ByHand(cycle),
            (Cause::Referee, _) => Origin::Given,
        }
    }
}

impl Inquiry<'_> {
    fn named(&mut self, seat: Option<usize>, text: String, until: u64, depth: usize) -> Result<Provenance> {
        match self.session.journal.find(seat, &text) {
            Some(fact) => self.tree(fact, until, depth),
            None => Ok(leaf(text, Origin::Given)),
        }
    }

    fn tree(&mut self, fact: FactId, until: u64, depth: usize) -> Result<Provenance> {
        let journal = &self.session.journal;
        let text = journal.text(fact).to_owned();
        let Some(birth) = self.birth(fact, until) else { return Ok(leaf(text, Origin::Given)) };
        let origin = self.session.origin(birth);
        let cycle = birth.cycle;
        match origin {
            Origin::Fired { .. } if depth >= self.depth || self.seen.len() >= MOST_FIRINGS => {
                return Ok(leaf(text, Origin::Cut));
            }
            Origin::Fired { .. } if !self.seen.insert((fact, cycle)) => {
                return Ok(leaf(text, Origin::Repeated));
            }
            Origin::Fired { .. } => {}
            _ => return Ok(leaf(text, origin)),
        }
        let mut supports = Vec::new();
        for &matched in journal.matched(cycle) {
            supports.push(self.tree(matched, cycle - 1, depth + 1)?);
        }
        for witness in self.witnesses(cycle)? {
            supports.extend(match witness {
                Witness::Fact(fact)
                    if supports.iter().any(|known: &Provenance| known.text == fact.to_string()) =>
                {
                    None
                }
                Witness::Fact(fact) => {
                    Some(self.named(journal.entry(cycle).seat(), fact.to_string(), cycle - 1, depth + 1)?)
                }
                Witness::Absence(text) => Some(leaf(text, Origin::Absence)),
                Witness::More(text) => Some(leaf(text, Origin::More)),
            });
        }
        Ok(Provenance { text, origin, supports })
    }

    /// A policy's fact that lasts for one decision is put back by `init`, whatever earlier decisions did to it.
    fn birth(&self, fact: FactId, until: u64) -> Option<Record> {
        let session = self.session;
        let journal = &self.session.journal;
        let mut births = journal.history(fact, until).filter(|record| record.fate == Fate::Added);
        let latest = births.next()?;
        let is_stale = || {
            let name = journal.text(fact).split('(').next()?;
            let program =
                &session.run_state.stepper()?.runner(journal.entry(latest.cycle).seat()?)?.referee.program;
            let lasts = program.model.kind(program.model.kind_named(name, program.owner)?).lasts;
            Some(lasts == Lasts::Decision && latest.cycle <= journal.start_of_run(until))
        };
        let is_stale = latest.cause == Cause::Firing && is_stale() == Some(true);
        Some(
            births.last().filter(|first| is_stale && matches!(first.cause, Cause::Init(_))).unwrap_or(latest),
        )
    }

    /// What the firing of a cycle read, apart from its own patterns.
    fn witnesses(&mut self, cycle: u64) -> Result<Vec<Witness>> {
        let session = self.session;
        let Some((_, location)) = session.journal.rule(cycle) else { return Ok(Vec::new()) };
        let Some((program, rule)) = session
            .programs()
            .into_iter()
            .find_map(|program| Some((Arc::clone(&program), rule_at(&program, location)?)))
        else {
            return Ok(Vec::new());
        };
        let conditions = &program.definition(rule).conditions;
        let mut reads_facts = false;
        for condition in conditions {
            condition.visit_inside(Polarity::Positive, &mut |part, polarity| {
                reads_facts |= match part {
                    Visit::Pattern(_) => polarity != Polarity::Negative,
                    Visit::Expr(expr) => matches!(expr.node, crate::compile::ir::Node::Call(..)),
                }
            });
        }
        let (nearest, run_state) = session.saved_states.at_or_before(cycle - 1);
        self.replayed +=
            u64::from(reads_facts) * (cycle - nearest.unwrap_or(0) + run_state.weight() as u64 / 8);
        if !reads_facts || self.replayed > MOST_REPLAYED {
            let absences = conditions.iter().filter(|condition| matches!(condition.test, Test::Not(_)));
            return Ok(absences
                .map(|condition| Witness::Absence(program.code.sources.locate(condition.span).text()))
                .collect());
        }
        let mut run_state = session.state_at(cycle - 1)?.into_owned();
        let mut snapshot = run_state.snapshot();
        match run_state.advance(true)?.unwrap_or_default().events.first() {
            Some(Event::Fired(firing) | Event::Moved(_, firing)) => {
                match rule_at(&snapshot.program, location) {
                    Some(rule) => snapshot.inner_witnesses(rule, &firing.bindings),
                    None => Ok(Vec::new()),
                }
            }
            _ => Ok(Vec::new()),
        }
    }
}

pub(super) fn rule_at(program: &Compiled, location: &Location) -> Option<RuleId> {
    let is_there = |span| Arc::ptr_eq(&program.code.sources.locate(span).source, &location.source);
    program.rules_where(|rule| rule.span.range() == location.range && is_there(rule.span)).pop()
}

fn leaf(text: String, origin: Origin) -> Provenance {
    Provenance { text, origin, supports: Vec::new() }
}
