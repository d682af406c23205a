//! `--html`: a whole run as one page, with the answers to the questions that its reader may ask.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value as Json;

use super::cap::{cap_reply, cap_texts, short_fact};
use super::finding::{Finding, findings};
use super::frame::{Frame, Timeline};
use super::heat::{Heat, heat};
use super::outline::Outline;
use super::page;
use super::why::{WhyTree, why, why_fired, why_not};
use crate::inspect::{Input, RunConfig, Session};
use crate::source::Result;

const MAX_CYCLES: u64 = 1_000_000;
const MAX_FRAMES: usize = 1_000;
/// How many firings are explained for the trees that go further back.
const MAX_FIRINGS: usize = 3_000;
const MAX_QUESTIONS: usize = 10_000;
/// Each frame and each question copies the facts, so a run with many facts gets fewer of both.
const MAX_FACTS_COPIED: usize = 5_000_000;

/// What an exported page has in place of a server.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Recording {
    title: String,
    outline: Outline,
    timeline: Timeline,
    note: Option<String>,
    errors: Vec<Finding>,
    /// The cycles that were recorded.
    cycles: Vec<u64>,
    /// For each of those, the index of its `Moment` in the pool.
    moments: Vec<usize>,
    /// By cycle, the index in the pool of that firing's `WhyTree`, which is one firing deep.
    firings: BTreeMap<u64, usize>,
    /// Each distinct value, once. A list or an object holds the indexes of its parts.
    #[cfg_attr(test, ts(type = "unknown[]"))]
    pool: Vec<Json>,
}

/// One recorded cycle.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Moment {
    frame: Frame,
    /// By fact, for those that have changed. The page looks for the rest in earlier moments. A list is empty if
    /// there was no room for the answer.
    trees: BTreeMap<String, Vec<WhyTree>>,
    /// By rule.
    why_nots: BTreeMap<String, Vec<Finding>>,
    heat: Option<Heat>,
    is_heat_as_before: bool,
}

/// `answers` are those that the run's questions were given, each with its cycle. With `view`, the page holds
/// only what that player sees.
pub(crate) fn export(
    title: &str,
    config: &RunConfig,
    seed: u64,
    answers: Vec<(u64, Input)>,
    view: Option<&str>,
) -> Result<String> {
    let mut session = Session::new(config, seed)?;
    if let Some(player) = view {
        session.set_view(Some(session.seat_of(player)?));
    }
    let errors = match run_to_end(&mut session, answers) {
        Ok(()) => Vec::new(),
        Err(error) => findings(error.diagnostics()),
    };
    let last = session.now();
    let max_copies = MAX_FACTS_COPIED / session.snapshot(None)?.machine.copy_cost().max(1);
    let cycles = cycles_to_record(&session, max_copies.clamp(4, MAX_FRAMES));
    let outline = Outline::new(config, None);

    let mut recorder = Recorder {
        rules: outline.rules.iter().map(|rule| rule.name.clone()).collect(),
        previous_facts: BTreeSet::new(),
        previous_cycle: 0,
        firings: Vec::new(),
        whys_left: max_copies.min(MAX_QUESTIONS),
        why_nots_left: max_copies.min(MAX_QUESTIONS),
    };
    let mut pool = Pool::default();
    let mut moments = Vec::new();
    for &cycle in &cycles {
        session.go_to(cycle)?;
        let mut moment =
            serde_json::to_value(recorder.moment(&session)?).expect("every map has strings for keys");
        cap_texts(&mut moment);
        moments.push(pool.add(&moment));
    }
    let firings = explain_firings(&session, recorder.firings, max_copies.min(MAX_FIRINGS), &mut pool);

    let note = match last + 1 - cycles.len() as u64 {
        0 => None,
        omitted => Some(format!("To stay small, this page leaves out {omitted} of the run's {last} cycles.")),
    };
    let recording = Recording {
        title: title.to_owned(),
        outline,
        timeline: Timeline::new(&session),
        note,
        errors,
        cycles,
        moments,
        firings,
        pool: pool.values.into_iter().collect(),
    };
    let mut json = serde_json::to_value(recording).expect("every map has strings for keys");
    cap_reply(&mut json);
    Ok(page::with_recording(&json.to_string()))
}

/// Explains the firings that the page names, and then, breadth first, those that their trees name.
fn explain_firings(
    session: &Session,
    mut named: Vec<u64>,
    max: usize,
    pool: &mut Pool,
) -> BTreeMap<u64, usize> {
    let mut firings = BTreeMap::new();
    while !named.is_empty() {
        for cycle in BTreeSet::from_iter(std::mem::take(&mut named)).into_iter().rev() {
            if firings.len() < max
                && !firings.contains_key(&cycle)
                && let Ok(tree) = why_fired(session, cycle, 1)
            {
                tree.add_firings(&mut named);
                firings.insert(cycle, pool.add(&serde_json::to_value(tree).expect("a tree has no map")));
            }
        }
    }
    firings
}

fn run_to_end(session: &mut Session, answers: Vec<(u64, Input)>) -> Result<()> {
    for (cycle, answer) in answers {
        session.go_to(cycle)?;
        session.give(answer)?;
    }
    session.go_to(MAX_CYCLES)?;
    Ok(())
}

/// Every cycle, if there is room. Otherwise this drops the policies' firings, then all but the cycle before each move,
/// and then the middle of the run, until the rest fits.
fn cycles_to_record(session: &Session, max: usize) -> Vec<u64> {
    let mut cycles: Vec<u64> = (0..=session.now()).collect();
    if cycles.len() > max {
        cycles.retain(|&cycle| !session.is_policy_firing(cycle) || cycle == session.now());
    }
    if cycles.len() > max && !session.moves().is_empty() {
        let mut kept = BTreeSet::from([0, session.now()]);
        for &(move_cycle, _) in session.moves() {
            let count_before = cycles.partition_point(|&cycle| cycle < move_cycle);
            kept.insert(cycles[count_before - 1]);
        }
        cycles = kept.into_iter().collect();
    }
    if cycles.len() > max {
        cycles.drain(max * 3 / 4..cycles.len() - max / 4);
    }
    cycles
}

struct Recorder {
    rules: BTreeSet<String>,
    /// The facts that the previous moment showed.
    previous_facts: BTreeSet<String>,
    previous_cycle: u64,
    /// The cycles of the firings that the page can ask about.
    firings: Vec<u64>,
    whys_left: usize,
    why_nots_left: usize,
}

impl Recorder {
    fn moment(&mut self, session: &Session) -> Result<Moment> {
        let frame = Frame::new(session)?;
        let trees = self.explain_changed_facts(session, &frame);
        for tree in trees.values().flatten().chain(frame.prompt.iter().flat_map(|prompt| &prompt.goals)) {
            tree.add_firings(&mut self.firings);
        }
        if frame.last.as_ref().is_some_and(|last| !last.matched.is_empty()) {
            self.firings.push(session.now());
        }
        let why_nots = self.explain_rules(session);
        let is_heat_as_before = session.is_policy_firing(session.now());
        let mut heat_map = None;
        if !is_heat_as_before
            && let Some(game) = &frame.table
            && let Some(seat) = game.mover
            && let Some(player) = &session.players()[seat]
        {
            // A policy that fails here fails in the run too, and is reported there.
            heat_map = heat(session, Some(&player.policy)).unwrap_or(None);
        }
        Ok(Moment { frame, trees, why_nots, heat: heat_map, is_heat_as_before })
    }

    fn explain_changed_facts(&mut self, session: &Session, frame: &Frame) -> BTreeMap<String, Vec<WhyTree>> {
        let present: BTreeSet<String> = frame.kinds.iter().flat_map(|kind| &kind.facts).cloned().collect();
        let mut changed: BTreeSet<&String> = present.difference(&self.previous_facts).collect();
        if let Some(last) = &frame.last {
            changed.extend(&last.added);
            changed.extend(&last.removed);
        }
        // A fact may have gone and come back in the cycles that are left out.
        for fact in session.facts_changed_since(self.previous_cycle) {
            changed.extend(present.get(&short_fact(fact)));
        }
        let mut trees = BTreeMap::new();
        for fact in changed {
            // Without an entry, the page would give the tree of an earlier occurrence.
            let answer = if self.whys_left > 0 { why(session, fact).unwrap_or_default() } else { Vec::new() };
            self.whys_left = self.whys_left.saturating_sub(1);
            trees.insert(fact.clone(), answer);
        }
        self.previous_cycle = session.now();
        self.previous_facts = present;
        trees
    }

    fn explain_rules(&mut self, session: &Session) -> BTreeMap<String, Vec<Finding>> {
        let mut answers = BTreeMap::new();
        for rule in self.rules.iter().take(self.why_nots_left) {
            if let Ok(answer) = why_not(session, rule) {
                answers.insert(rule.clone(), answer);
            }
        }
        self.why_nots_left = self.why_nots_left.saturating_sub(self.rules.len());
        answers
    }
}

/// Hash consing of JSON: each distinct value is stored once, and a list or an object holds the indexes of its parts.
/// One frame is much like the last, so most parts are shared.
#[derive(Default)]
struct Pool {
    values: IndexSet<Json>,
}

impl Pool {
    /// Returns the value's index.
    fn add(&mut self, value: &Json) -> usize {
        let flat = match value {
            Json::Array(parts) => parts.iter().map(|part| self.add(part)).collect(),
            Json::Object(parts) => parts.iter().map(|(key, part)| (key.clone(), self.add(part))).collect(),
            plain => plain.clone(),
        };
        let (index, _) = self.values.insert_full(flat);
        index
    }
}
