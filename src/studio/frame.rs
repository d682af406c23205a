//! All that the page shows of one cycle.

use serde::Serialize;

use super::cap::{short_fact, short_line};
use super::finding::{Finding, Place, findings};
use super::game_frame::GameFrame;
use super::why::{WhyTree, goals};
use crate::engine::{AgendaEntry, Prompt};
use crate::inspect::{CycleSummary, Session, written};
use crate::source::Result;
use crate::value::Fact;

const MAX_FACTS_OF_A_KIND: usize = 300;
const MAX_FACTS: usize = 3_000;
const MAX_CHANGES: usize = 300;
const MAX_AGENDA_ROWS: usize = 30;
const MAX_PRINTED_LINES: usize = 200;
const MAX_TIMELINE_MOVES: usize = 2_000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Frame {
    cycle: u64,
    pub kinds: Vec<KindFacts>,
    pub last: Option<LastCycle>,
    agenda: Vec<AgendaRow>,
    is_agenda_cut: bool,
    /// The focus stack, from the top down.
    focus: Vec<String>,
    /// The player whose view this is does not see what waits to fire.
    is_agenda_hidden: bool,
    /// Errors in conditions, which would stop the next cycle.
    faults: Vec<Finding>,
    printed: Vec<String>,
    /// How many earlier lines were left out.
    lines_cut: usize,
    pub prompt: Option<Question>,
    pub table: Option<GameFrame>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct KindFacts {
    name: String,
    count: usize,
    /// There may be fewer than `count`.
    pub facts: Vec<String>,
}

/// What the cycle that has just ended did.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct LastCycle {
    rule: Option<String>,
    place: Option<Place>,
    bindings: String,
    pub matched: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    remarks: Vec<String>,
    /// How many entries were left out of these lists.
    entries_cut: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct AgendaRow {
    rule: String,
    place: Place,
    priority: i64,
    bindings: String,
    /// The criterion by which the first row goes before this one.
    loses_on: Option<String>,
}

/// A question that a rule asks the user.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Question {
    question: String,
    choices: Vec<String>,
    /// What to type, if the answer is typed. The choices are then only suggestions.
    wanted: Option<String>,
    printed: Vec<String>,
    lines_cut: usize,
    answer: Option<String>,
    reason: Finding,
    /// What led to the question: one tree, or none.
    pub goals: Vec<WhyTree>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Timeline {
    furthest: u64,
    /// The latest moves, each with its cycle.
    moves: Vec<(u64, String)>,
}

impl Frame {
    pub fn new(session: &Session) -> Result<Self> {
        let is_agenda_hidden = !session.shows_agenda();
        // If a condition fails with an error, there is no agenda, but the facts are still worth showing.
        let (agenda, faults) = match session.agenda(MAX_AGENDA_ROWS, None) {
            Ok(agenda) => (agenda, Vec::new()),
            Err(_) if is_agenda_hidden => Default::default(),
            Err(error) => (Default::default(), findings(error.diagnostics())),
        };
        let prompt = session.prompt()?.map(|(prompt, answer)| Question::new(session, prompt, answer));
        let kinds = facts_by_kind(&session.snapshot(None)?.facts());
        let table = match session.game_view()? {
            Some(view) => Some(GameFrame::new(view)?),
            None => None,
        };
        let printed = last_few(session.printed(), MAX_PRINTED_LINES);
        Ok(Self {
            cycle: session.now(),
            kinds,
            last: session.cycle_summary().map(LastCycle::new),
            agenda: agenda.entries.iter().map(AgendaRow::new).collect(),
            is_agenda_cut: agenda.is_cut,
            focus: agenda.focus.into_iter().take(MAX_AGENDA_ROWS).collect(),
            is_agenda_hidden,
            faults,
            printed: printed.iter().map(|(_, line)| short_line(line)).collect(),
            lines_cut: session.printed().len() - printed.len(),
            prompt,
            table,
        })
    }
}

/// The facts whose text holds `wanted`, where spaces do not count. Each kind's `count` is of those.
pub(super) fn filtered_facts(session: &Session, wanted: &str) -> Result<Vec<KindFacts>> {
    let wanted = wanted.replace(' ', "");
    let mut facts = session.snapshot(None)?.facts();
    facts.retain(|fact| fact.to_string().replace(' ', "").contains(&wanted));
    Ok(facts_by_kind(&facts))
}

fn facts_by_kind(facts: &[Fact]) -> Vec<KindFacts> {
    let mut room = MAX_FACTS;
    let mut kinds = Vec::new();
    for same_kind in facts.chunk_by(|a, b| a.kind() == b.kind()) {
        let shown: Vec<String> = same_kind
            .iter()
            .take(room.min(MAX_FACTS_OF_A_KIND))
            .map(|fact| short_fact(&fact.to_string()))
            .collect();
        room -= shown.len();
        kinds.push(KindFacts { name: same_kind[0].kind().to_owned(), count: same_kind.len(), facts: shown });
    }
    kinds
}

impl LastCycle {
    fn new(summary: CycleSummary) -> Self {
        let first_few = |list: &[&str]| list.iter().copied().take(MAX_CHANGES).map(short_fact).collect();
        let lists = [&summary.matched, &summary.added, &summary.removed, &summary.remarks];
        Self {
            rule: summary.rule.map(|(name, _)| name.clone()),
            place: summary.rule.map(|(_, location)| Place::new(location)),
            bindings: summary.bindings.to_owned(),
            matched: first_few(&summary.matched),
            added: first_few(&summary.added),
            removed: first_few(&summary.removed),
            remarks: first_few(&summary.remarks),
            entries_cut: lists.iter().map(|list| list.len().saturating_sub(MAX_CHANGES)).sum(),
        }
    }
}

impl AgendaRow {
    fn new(entry: &AgendaEntry) -> Self {
        Self {
            rule: entry.rule.clone(),
            place: Place::new(&entry.location),
            priority: entry.priority,
            bindings: written(&entry.bindings),
            loses_on: entry.loses_on.map(|criterion| criterion.to_string()),
        }
    }
}

impl Question {
    fn new(session: &Session, prompt: Prompt, answer: Option<&str>) -> Self {
        const MAX_SUGGESTIONS: usize = 1_000;
        let wanted = prompt.wanted();
        let mut choices = prompt.choices;
        choices.truncate(MAX_SUGGESTIONS);
        Self {
            goals: goals(session, &prompt.question),
            question: prompt.question,
            choices,
            wanted,
            printed: last_few(&prompt.printed, MAX_PRINTED_LINES)
                .iter()
                .map(|line| short_line(line))
                .collect(),
            lines_cut: prompt.printed.len().saturating_sub(MAX_PRINTED_LINES),
            answer: answer.map(str::to_owned),
            reason: Finding::new(&prompt.reason),
        }
    }
}

impl Timeline {
    pub fn new(session: &Session) -> Self {
        Self { furthest: session.furthest(), moves: last_few(session.moves(), MAX_TIMELINE_MOVES).to_vec() }
    }
}

fn last_few<T>(items: &[T], max: usize) -> &[T] {
    &items[items.len().saturating_sub(max)..]
}
