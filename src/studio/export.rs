//! `--html`: a whole run as one page, with the answers to the questions that its reader may ask.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Map, Value as Json, json};

use super::{frame, outline, page, views};
use crate::inspect::{Input, RunConfig, Session};
use crate::source::{Error, Result, Source};

const MOST_CYCLES: u64 = 1_000_000;
const MOST_FRAMES: usize = 1_000;
/// Each frame and each question copies the facts, so a run with many gets fewer. This is in facts copied.
const EFFORT: usize = 5_000_000;
const MOST_QUESTIONS: usize = 10_000;

/// `answers` are those that the run's questions were given, each with its cycle.
pub(crate) fn export(
    title: &str,
    config: &RunConfig,
    seed: u64,
    answers: Vec<(u64, Input)>,
) -> Result<String> {
    let mut session = Session::new(config, seed)?;
    let failure = finish(&mut session, answers).err();
    let last = session.now();
    let weight = session.snapshot(None)?.machine.weight().max(1);
    let cycles = chosen_cycles(&session, (EFFORT / weight).clamp(4, MOST_FRAMES));
    let outline = outline::outline(config, None);
    let rules: BTreeSet<&str> = items(&outline["rules"]).filter_map(|rule| rule["name"].as_str()).collect();
    let questions = (EFFORT / weight).min(MOST_QUESTIONS);
    let mut recorder =
        Recorder { pool: Pool::default(), explained: BTreeSet::new(), whys: questions, why_nots: questions };
    let mut moments = Vec::new();
    for &cycle in &cycles {
        session.go_to(cycle)?;
        let moment = recorder.moment(&session, &rules)?;
        moments.push(recorder.pool.add(&moment));
    }
    let omitted = last + 1 - cycles.len() as u64;
    let note = (omitted > 0)
        .then(|| format!("To stay small, this page leaves out {omitted} of the run's {last} cycles."));
    Ok(page::assemble(&json!({
        "title": title,
        "outline": outline,
        "timeline": frame::timeline(&session),
        "note": note,
        "errors": views::findings(failure.as_ref().map_or(&[], Error::diagnostics)),
        "cycles": cycles,
        "moments": moments,
        "pool": recorder.pool.0.into_iter().collect::<Json>(),
    })))
}

fn finish(session: &mut Session, answers: Vec<(u64, Input)>) -> Result<()> {
    for (cycle, answer) in answers {
        session.go_to(cycle)?;
        session.give(answer)?;
    }
    session.go_to(MOST_CYCLES).map(drop)
}

/// Every cycle if there is room. Else a game loses its policies' firings, then all but the start of each move;
/// and what is still too long loses its middle.
fn chosen_cycles(session: &Session, most: usize) -> Vec<u64> {
    let mut cycles: Vec<u64> = (0..=session.now()).collect();
    if cycles.len() > most {
        cycles.retain(|&cycle| !session.is_a_thought(cycle) || cycle == session.now());
    }
    if cycles.len() > most && !session.moves().is_empty() {
        let starts = session
            .moves()
            .iter()
            .map(|&(cycle, _)| cycles[cycles.partition_point(|&kept| kept < cycle) - 1]);
        cycles = starts.chain([0, session.now()]).collect::<BTreeSet<_>>().into_iter().collect();
    }
    if cycles.len() > most {
        cycles.drain(most * 3 / 4..cycles.len() - most / 4);
    }
    cycles
}

struct Recorder {
    pool: Pool,
    /// The facts whose trees an earlier moment has. The page looks back for those.
    explained: BTreeSet<String>,
    /// How many more of each question may be answered.
    whys: usize,
    why_nots: usize,
}

impl Recorder {
    fn moment(&mut self, session: &Session, rules: &BTreeSet<&str>) -> Result<Json> {
        let frame = frame::frame(session)?;
        let asked = |text: &str| Source::new("the question", text);
        let present = items(&frame["kinds"]).flat_map(|kind| items(&kind["facts"])).filter_map(Json::as_str);
        let present: BTreeSet<String> = present.map(str::to_owned).collect();
        let changed = ["added", "removed"]
            .into_iter()
            .flat_map(|list| items(&frame["last"][list]))
            .filter_map(Json::as_str);
        let news: BTreeSet<&str> =
            present.difference(&self.explained).map(String::as_str).chain(changed).collect();
        let trees = news
            .into_iter()
            .take(self.whys)
            .filter_map(|fact| Some((fact.to_owned(), views::trees(session, &asked(fact)).ok()?)));
        let trees: Map<_, _> = trees.collect();
        let why_not = |&rule: &&str| {
            Some((rule.to_owned(), views::findings(&session.why_not(&asked(rule), None).ok()?)))
        };
        let why_nots: Map<_, _> = rules.iter().take(self.why_nots).filter_map(why_not).collect();
        (self.whys, self.why_nots) = (self.whys - trees.len(), self.why_nots.saturating_sub(rules.len()));
        self.explained = present;
        let mover = frame["table"]["mover"].as_u64().filter(|_| !session.is_a_thought(session.now()));
        let adviser = mover.and_then(|seat| session.players()[seat as usize].as_ref());
        // A policy that fails does so in the run too, which reports it.
        let heat = frame::heat(session, adviser.map(|player| &player.policy)).ok().flatten();
        let is_heat_as_before = session.is_a_thought(session.now());
        Ok(
            json!({ "frame": frame, "trees": trees, "why_nots": why_nots, "heat": heat, "is_heat_as_before": is_heat_as_before }),
        )
    }
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

/// Holds each distinct value once, since one frame is much like the last. In a list or an object, the parts are places here.
#[derive(Default)]
struct Pool(IndexSet<Json>);

impl Pool {
    fn add(&mut self, value: &Json) -> usize {
        let flat = match value {
            Json::Array(parts) => parts.iter().map(|part| self.add(part)).collect(),
            Json::Object(parts) => parts.iter().map(|(key, part)| (key.clone(), self.add(part))).collect(),
            plain => plain.clone(),
        };
        self.0.insert_full(flat).0
    }
}
