//! What happened in each cycle, and to each fact.
//!
//! A fact is known by its text, which is stored once. A million firings take a few hundred megabytes.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Step;
use crate::engine::{Change, Event};
use crate::inspect::snapshot::written;
use crate::source::Location;
use crate::value::Fact;

/// A place in [`Journal::facts`].
pub(super) type FactId = u32;

#[derive(Default)]
pub(super) struct Journal {
    /// Each with the seat of the policy that owns it.
    facts: IndexSet<(Option<u8>, Box<str>), FxBuildHasher>,
    /// For each fact, its last record.
    latest: Vec<Option<u32>>,
    records: Vec<Record>,
    /// One for each cycle, from 1.
    entries: Vec<Entry>,
    matched: Vec<FactId>,
    /// Rules, `init` blocks and lines of files, with their names.
    places: Vec<(String, Location)>,
    rule_places: FxHashMap<(usize, usize), u32>,
    /// Each move, with its cycle.
    pub moves: Vec<(u64, String)>,
    pub decisions: Vec<Decision>,
    /// These two are in the order of their cycles. A remark says who moved and why, or tells of an action such as `score`.
    pub printed: Vec<(u64, String)>,
    pub remarks: Vec<(u64, String)>,
    /// Of the facts, bindings and lines that it has taken in.
    bytes_of_text: usize,
}

/// A policy's decision: from the cycle at which it began to the last before its move.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub seat: usize,
    pub start: u64,
    pub end: u64,
}

pub(super) struct Entry {
    /// The rule or move; none for a cycle that fires nothing.
    place: Option<u32>,
    seat: Option<u8>,
    pub bindings: Box<str>,
    matched: Range<u32>,
}

/// One thing that happened to one fact.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub fact: FactId,
    previous: Option<u32>,
    pub cycle: u64,
    pub fate: Fate,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Added,
    Removed,
    Became(FactId),
    Withdrawn,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// That of the record's cycle.
    Firing,
    Init(u32),
    File(u32),
    Hand,
    Referee,
}

impl Entry {
    pub fn seat(&self) -> Option<usize> {
        self.seat.map(usize::from)
    }
}

impl Journal {
    /// Roughly.
    pub fn bytes_used(&self) -> usize {
        const BYTES_OF_A_CYCLE: usize = 200;
        self.entries.len() * BYTES_OF_A_CYCLE + self.bytes_of_text
    }

    /// The furthest cycle.
    pub fn len(&self) -> u64 {
        self.entries.len() as u64
    }

    pub fn entry(&self, cycle: u64) -> &Entry {
        &self.entries[cycle as usize - 1]
    }

    pub fn place(&self, place: u32) -> &(String, Location) {
        &self.places[place as usize]
    }

    /// The name and place of what fired in a cycle.
    pub fn rule(&self, cycle: u64) -> Option<&(String, Location)> {
        self.entry(cycle).place.map(|place| self.place(place))
    }

    pub fn matched(&self, cycle: u64) -> &[FactId] {
        let range = &self.entry(cycle).matched;
        &self.matched[range.start as usize..range.end as usize]
    }

    pub fn text(&self, fact: FactId) -> &str {
        &self.facts[fact as usize].1
    }

    /// A policy's own fact, or else the game's or the program's.
    pub fn find(&self, seat: Option<usize>, text: &str) -> Option<FactId> {
        let id =
            |seat: Option<usize>| self.facts.get_index_of(&(seat.map(|seat| seat as u8), Box::from(text)));
        seat.and_then(|seat| id(Some(seat))).or_else(|| id(None)).map(|id| id as FactId)
    }

    /// What happened to a fact up to and at a cycle, latest first.
    pub fn history(&self, fact: FactId, until: u64) -> impl Iterator<Item = Record> {
        let record = |place: Option<u32>| place.map(|place| self.records[place as usize]);
        std::iter::successors(record(self.latest[fact as usize]), move |later| record(later.previous))
            .skip_while(move |record| record.cycle > until)
    }

    /// The cycle at which the run of a policy's rules that includes `cycle` began.
    pub fn start_of_run(&self, cycle: u64) -> u64 {
        (1..=cycle).rev().find(|&cycle| self.entry(cycle).seat.is_none()).unwrap_or(0)
    }

    pub fn record(&mut self, step: &Step) {
        let firing = step.events.first().and_then(|event| match event {
            Event::Fired(firing) | Event::Moved(_, firing) => Some(firing),
            _ => None,
        });
        let start = self.matched.len() as u32;
        for fact in firing.iter().flat_map(|firing| &firing.matched) {
            let known = self.find(step.seat, &fact.to_string());
            let fact = known.unwrap_or_else(|| self.intern(step.seat, fact));
            self.matched.push(fact);
        }
        let place = firing.map(|firing| {
            let key = (std::sync::Arc::as_ptr(&firing.location.source).addr(), firing.location.range.start);
            *self.rule_places.entry(key).or_insert_with(|| {
                self.places.push((firing.rule.clone(), firing.location.clone()));
                self.places.len() as u32 - 1
            })
        });
        let end = self.len();
        self.decisions.extend(step.decider.map(|seat| Decision { seat, start: self.start_of_run(end), end }));
        self.moves.extend(step.played.clone().map(|played| (step.cycle, played)));
        let bindings = firing.map_or(String::new(), |firing| written(&firing.bindings));
        self.bytes_of_text += bindings.len();
        self.entries.push(Entry {
            place,
            seat: step.seat.map(|seat| seat as u8),
            bindings: bindings.into(),
            matched: start..self.matched.len() as u32,
        });
        self.record_events(step.cycle, step.seat, &step.events, false);
        self.remarks.extend(step.remark.clone().map(|remark| (step.cycle, remark)));
        self.record_words(step.cycle, &step.events);
    }

    pub fn record_words(&mut self, cycle: u64, events: &[Event]) {
        for event in events {
            if let Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) = event {
                self.bytes_of_text += firing.printed.iter().map(String::len).sum::<usize>();
                self.printed.extend(firing.printed.iter().map(|line| (cycle, line.clone())));
                self.remarks.extend(firing.said.iter().map(|said| (cycle, said.to_string())));
            }
        }
    }

    pub fn records_of(&self, cycle: u64) -> &[Record] {
        let before = |end: u64| self.records.partition_point(|record| record.cycle < end);
        &self.records[before(cycle)..before(cycle + 1)]
    }

    pub fn record_events(&mut self, cycle: u64, seat: Option<usize>, events: &[Event], is_by_hand: bool) {
        let outside = if is_by_hand { Cause::Hand } else { Cause::Referee };
        for event in events {
            let (changes, cause) = match event {
                Event::Fired(firing) | Event::Moved(_, firing) => (&firing.changes, Cause::Firing),
                Event::Init(firing) => (&firing.changes, Cause::Init(self.add_place(&firing.location))),
                Event::Changed(changes, Some(location)) => (changes, Cause::File(self.add_place(location))),
                Event::Changed(changes, None) => (changes, outside),
                Event::Withdrawn(fact) => {
                    let fact = self.intern(seat, fact);
                    let has_fired = !is_by_hand && cycle > 0;
                    self.add(fact, cycle, Fate::Withdrawn, if has_fired { Cause::Firing } else { outside });
                    continue;
                }
            };
            for change in changes {
                let (before, after) = match change {
                    Change::Added(fact) => (None, Some(fact)),
                    Change::Modified(before, after) => (Some(before), Some(after)),
                    Change::Removed(fact) => (Some(fact), None),
                };
                let [before, after] = [before, after].map(|fact| fact.map(|fact| self.intern(seat, fact)));
                before
                    .into_iter()
                    .for_each(|fact| self.add(fact, cycle, after.map_or(Fate::Removed, Fate::Became), cause));
                after.into_iter().for_each(|fact| self.add(fact, cycle, Fate::Added, cause));
            }
        }
    }

    fn add_place(&mut self, location: &Location) -> u32 {
        self.places.push((String::new(), location.clone()));
        self.places.len() as u32 - 1
    }

    fn intern(&mut self, seat: Option<usize>, fact: &Fact) -> FactId {
        let (id, is_new) = self.facts.insert_full((seat.map(|seat| seat as u8), fact.to_string().into()));
        if is_new {
            self.latest.push(None);
            self.bytes_of_text += self.facts[id].1.len();
        }
        id as FactId
    }

    fn add(&mut self, fact: FactId, cycle: u64, fate: Fate, cause: Cause) {
        let previous = self.latest[fact as usize].replace(self.records.len() as u32);
        self.records.push(Record { fact, previous, cycle, fate, cause });
    }

    /// Forgets what came after a cycle.
    pub fn truncate(&mut self, cycle: u64) {
        while let Some(record) = self.records.pop_if(|record| record.cycle > cycle) {
            self.latest[record.fact as usize] = record.previous;
        }
        self.entries.truncate(cycle as usize);
        self.matched.truncate(self.entries.last().map_or(0, |entry| entry.matched.end as usize));
        for list in [&mut self.moves, &mut self.printed, &mut self.remarks] {
            list.truncate(list.partition_point(|&(at, _)| at <= cycle));
        }
        self.decisions.retain(|decision| decision.end < cycle);
    }
}
