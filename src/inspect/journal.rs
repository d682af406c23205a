//! What happened in each cycle, and to each fact.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bindings::written;
use crate::engine::{Change, Event, Firing};
use crate::source::Location;
use crate::value::{Fact, id_type};

id_type! {
    /// A fact that the journal has seen.
    FactId
}

id_type! {
    /// A [`FactChange`], by the order of events.
    RecordId
}

id_type! {
    /// Where a rule, an `init` block or a line of a file is written.
    LocationId
}

/// An append-only log of a run: an [`Entry`] for each cycle, and a [`FactChange`] for each change to a fact.
///
/// Each record links to the previous record of the same fact, so a fact's history is a linked list. A fact is
/// identified by its text, which is stored once. A million firings take a few hundred megabytes.
#[derive(Default)]
pub(super) struct Journal {
    /// Each fact's text, with the seat of the policy that owns the fact.
    facts: IndexSet<(Option<u8>, Box<str>), FxBuildHasher>,
    /// The same facts as values, if `keeps_values`.
    values: Vec<Fact>,
    keeps_values: bool,
    /// For each fact, its last record.
    latest: Vec<Option<RecordId>>,
    records: Vec<FactChange>,
    /// One for each cycle, from 1.
    entries: Vec<Entry>,
    /// The facts that each cycle's firing matched, end to end.
    matched: Vec<FactId>,
    /// Each with the name of its rule, which is empty for an `init` block or a file.
    locations: Vec<(String, Location)>,
    /// The rules in `locations`, by the address of their source and their offset in it.
    rule_locations: FxHashMap<(usize, usize), LocationId>,
    /// The size of the facts and bindings.
    bytes_of_text: usize,
}

pub(super) struct Entry {
    /// The rule or move. `None` for a cycle that fires nothing.
    rule: Option<LocationId>,
    seat: Option<u8>,
    pub bindings: Box<str>,
    matched: Range<u32>,
    /// Whether the firing's match was left out, since a player does not see it.
    pub is_censored: bool,
}

/// One thing that happened to one fact.
#[derive(Debug, Clone, Copy)]
pub(super) struct FactChange {
    pub fact: FactId,
    previous: Option<RecordId>,
    pub cycle: u64,
    pub change_kind: ChangeKind,
    pub actor: Actor,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum ChangeKind {
    Added,
    Removed,
    Became(FactId),
    Withdrawn,
}

/// What made a change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Actor {
    /// The firing of the record's cycle.
    Firing,
    Init(LocationId),
    File(LocationId),
    User,
    Referee,
}

/// When some events happened. It gives the [`Actor`] of an event that does not name one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EventPhase {
    /// Before cycle 1.
    Start,
    Cycle,
    /// Between two cycles, because of what the user did.
    Input,
}

impl Entry {
    /// The seat whose policy fired. `None` for a program's or a game's own rules.
    pub fn seat(&self) -> Option<usize> {
        self.seat.map(usize::from)
    }
}

impl Journal {
    /// A journal that can give each fact as a [`value`](Self::value), at a cost in memory.
    pub fn keeping_values() -> Self {
        Self { keeps_values: true, ..Self::default() }
    }

    /// An estimate.
    #[cfg(feature = "cli")]
    pub fn bytes_used(&self) -> usize {
        const BYTES_PER_CYCLE: usize = 200;
        self.entries.len() * BYTES_PER_CYCLE + self.bytes_of_text
    }

    /// The number of the last cycle.
    pub fn len(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn entry(&self, cycle: u64) -> &Entry {
        &self.entries[cycle as usize - 1]
    }

    pub fn location(&self, location: LocationId) -> &Location {
        &self.locations[location.index()].1
    }

    /// The name and location of the rule or move that fired in a cycle.
    pub fn rule(&self, cycle: u64) -> Option<&(String, Location)> {
        Some(&self.locations[self.entry(cycle).rule?.index()])
    }

    pub fn rule_name(&self, cycle: u64) -> Option<&str> {
        self.rule(cycle).map(|(name, _)| name.as_str())
    }

    pub fn matched(&self, cycle: u64) -> &[FactId] {
        let range = &self.entry(cycle).matched;
        &self.matched[range.start as usize..range.end as usize]
    }

    pub fn text(&self, fact: FactId) -> &str {
        &self.facts[fact.index()].1
    }

    /// Only for a journal that [keeps values](Self::keeping_values).
    pub fn value(&self, fact: FactId) -> &Fact {
        &self.values[fact.index()]
    }

    pub fn kind_name(&self, fact: FactId) -> &str {
        let text = self.text(fact);
        text.split_once('(').map_or(text, |(name, _)| name)
    }

    /// Looks among the facts of the policy in `seat`, and then among the game's or the program's.
    pub fn find(&self, seat: Option<usize>, text: &str) -> Option<FactId> {
        if let Some(seat) = seat
            && let Some(index) = self.facts.get_index_of(&(Some(seat as u8), Box::from(text)))
        {
            return Some(FactId::new(index));
        }
        self.facts.get_index_of(&(None, Box::from(text))).map(FactId::new)
    }

    pub fn records(&self) -> &[FactChange] {
        &self.records
    }

    pub fn records_of(&self, cycle: u64) -> &[FactChange] {
        let start = self.records.partition_point(|record| record.cycle < cycle);
        let end = self.records.partition_point(|record| record.cycle <= cycle);
        &self.records[start..end]
    }

    /// What happened to a fact up to and at a cycle, latest first.
    pub fn history(&self, fact: FactId, until: u64) -> impl Iterator<Item = FactChange> {
        let record = |id: Option<RecordId>| id.map(|id| self.records[id.index()]);
        std::iter::successors(record(self.latest[fact.index()]), move |later| record(later.previous))
            .skip_while(move |record| record.cycle > until)
    }

    /// The last thing that happened to a fact up to and at a cycle.
    pub fn last_record(&self, seat: Option<usize>, text: &str, until: u64) -> Option<FactChange> {
        self.history(self.find(seat, text)?, until).next()
    }

    /// If a fact's last record removes it: the cycle, and the name of the rule if a firing did it.
    pub fn removal_of(&self, seat: Option<usize>, text: &str, until: u64) -> Option<(u64, Option<String>)> {
        let record = self.last_record(seat, text, until)?;
        if record.change_kind == ChangeKind::Added {
            return None;
        }
        let rule = if record.actor == Actor::Firing { self.rule_name(record.cycle) } else { None };
        Some((record.cycle, rule.map(str::to_owned)))
    }

    /// The last cycle, up to `until`, in which a rule fired with these bindings.
    pub fn firing_of(&self, rule: &str, bindings: &str, until: u64) -> Option<u64> {
        (1..=until)
            .rev()
            .find(|&cycle| *self.entry(cycle).bindings == *bindings && self.rule_name(cycle) == Some(rule))
    }

    /// The last cycle, up to `cycle`, that is not a policy's firing. A policy that is deciding began there.
    pub fn start_of_decision(&self, cycle: u64) -> u64 {
        (1..=cycle).rev().find(|&cycle| self.entry(cycle).seat.is_none()).unwrap_or(0)
    }

    /// Adds the entry of the next cycle.
    pub fn begin_cycle(&mut self, seat: Option<usize>, firing: Option<&Firing>) {
        let first_matched = self.matched.len() as u32;
        let mut rule = None;
        let mut bindings = String::new();
        if let Some(firing) = firing {
            for fact in &firing.matched {
                let known = self.find(seat, &fact.to_string());
                let fact = known.unwrap_or_else(|| self.intern(seat, fact));
                self.matched.push(fact);
            }
            rule = Some(self.intern_rule(firing));
            bindings = written(&firing.bindings);
        }
        self.bytes_of_text += bindings.len();
        self.entries.push(Entry {
            rule,
            seat: seat.map(|seat| seat as u8),
            bindings: bindings.into(),
            matched: first_matched..self.matched.len() as u32,
            is_censored: false,
        });
    }

    /// Notes that the match of the last cycle's firing was left out.
    #[cfg(feature = "cli")]
    pub fn mark_as_censored(&mut self) {
        if let Some(entry) = self.entries.last_mut() {
            entry.is_censored = true;
        }
    }

    pub fn record_changes(&mut self, cycle: u64, seat: Option<usize>, events: &[Event], phase: EventPhase) {
        let default_actor = if phase == EventPhase::Input { Actor::User } else { Actor::Referee };
        for event in events {
            let (changes, actor) = match event {
                Event::Fired(firing) | Event::Moved(_, firing) => (&firing.changes, Actor::Firing),
                Event::Init(firing) => {
                    (&firing.changes, Actor::Init(self.add_location("", &firing.location)))
                }
                Event::Changed(changes, Some(line)) => (changes, Actor::File(self.add_location("", line))),
                Event::Changed(changes, None) => (changes, default_actor),
                Event::Withdrawn(fact) => {
                    let fact = self.intern(seat, fact);
                    let actor = if phase == EventPhase::Cycle { Actor::Firing } else { default_actor };
                    self.add(fact, cycle, ChangeKind::Withdrawn, actor);
                    continue;
                }
            };
            for change in changes {
                self.record_change(cycle, seat, change, actor);
            }
        }
    }

    fn record_change(&mut self, cycle: u64, seat: Option<usize>, change: &Change, actor: Actor) {
        match change {
            Change::Added(fact) => {
                let fact = self.intern(seat, fact);
                self.add(fact, cycle, ChangeKind::Added, actor);
            }
            Change::Modified(before, after) => {
                let before = self.intern(seat, before);
                let after = self.intern(seat, after);
                self.add(before, cycle, ChangeKind::Became(after), actor);
                self.add(after, cycle, ChangeKind::Added, actor);
            }
            Change::Removed(fact) => {
                let fact = self.intern(seat, fact);
                self.add(fact, cycle, ChangeKind::Removed, actor);
            }
        }
    }

    fn add_location(&mut self, name: &str, location: &Location) -> LocationId {
        self.locations.push((name.to_owned(), location.clone()));
        LocationId::new(self.locations.len() - 1)
    }

    fn intern_rule(&mut self, firing: &Firing) -> LocationId {
        let key = (Arc::as_ptr(&firing.location.source).addr(), firing.location.range.start);
        if let Some(&known) = self.rule_locations.get(&key) {
            return known;
        }
        let id = self.add_location(&firing.rule, &firing.location);
        self.rule_locations.insert(key, id);
        id
    }

    fn intern(&mut self, seat: Option<usize>, fact: &Fact) -> FactId {
        let (index, is_new) = self.facts.insert_full((seat.map(|seat| seat as u8), fact.to_string().into()));
        if is_new {
            self.latest.push(None);
            self.bytes_of_text += self.facts[index].1.len();
            if self.keeps_values {
                self.values.push(fact.clone());
            }
        }
        FactId::new(index)
    }

    fn add(&mut self, fact: FactId, cycle: u64, change_kind: ChangeKind, actor: Actor) {
        let previous = self.latest[fact.index()].replace(RecordId::new(self.records.len()));
        self.records.push(FactChange { fact, previous, cycle, change_kind, actor });
    }

    /// Forgets what came after a cycle.
    #[cfg(feature = "cli")]
    pub fn truncate(&mut self, cycle: u64) {
        while let Some(record) = self.records.pop_if(|record| record.cycle > cycle) {
            self.latest[record.fact.index()] = record.previous;
        }
        self.entries.truncate(cycle as usize);
        self.matched.truncate(self.entries.last().map_or(0, |entry| entry.matched.end as usize));
    }
}
