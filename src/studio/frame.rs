//! All that the page shows of one cycle.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::views::{finding, findings, place};
use crate::compile::Colour;
use crate::engine::AgendaEntry;
use crate::game::Drawing;
use crate::inspect::{CycleSummary, DecidedBy, GameView, Session, written};
use crate::policy::Policy;
use crate::source::Result;
use crate::value::Fact;

const MOST_FACTS_OF_A_KIND: usize = 300;
const MOST_FACTS: usize = 3_000;
const MOST_CHANGES: usize = 300;
const MOST_CONTENDERS: usize = 30;
const MOST_LINES: usize = 200;
const MOST_MOVES: usize = 2_000;

pub(super) fn frame(session: &Session) -> Result<Json> {
    // An error in a condition is in the way of the next cycle, and the facts are still worth showing.
    let (agenda, fault) = session
        .agenda(MOST_CONTENDERS, None)
        .map_or_else(|error| (Default::default(), Some(error)), |set| (set, None));
    let printed = session.printed();
    let prompt = session.prompt()?.map(|(prompt, answer)| {
        json!({ "question": prompt.question, "choices": prompt.choices, "printed": prompt.printed, "answer": answer, "reason": finding(&prompt.reason) })
    });
    Ok(json!({
        "cycle": session.now(),
        "kinds": kinds(&session.snapshot(None)?.facts()),
        "last": session.cycle_summary().map(cycle_summary),
        "agenda": agenda.entries.iter().map(entry).collect::<Json>(),
        "is_agenda_cut": agenda.is_cut,
        "faults": findings(fault.as_ref().map_or(&[], |error| error.diagnostics())),
        "printed": printed[printed.len().saturating_sub(MOST_LINES)..].iter().map(|(_, line)| line.as_str()).collect::<Json>(),
        "prompt": prompt,
        "table": session.table()?.map(table).transpose()?,
    }))
}

pub(super) fn timeline(session: &Session) -> Json {
    let moves = session.moves();
    json!({ "furthest": session.furthest(), "moves": moves[moves.len().saturating_sub(MOST_MOVES)..] })
}

/// What each player that learns has learnt, for its next game.
pub(super) fn memories(session: &Session) -> BTreeMap<&str, String> {
    let learners = session.players().iter().flatten().filter(|player| player.policy.learns());
    learners
        .map(|player| {
            (player.policy.name(), player.memory().iter().map(|fact| format!("{fact}\n")).collect())
        })
        .collect()
}

/// What the adviser makes of each move, if a player is to move.
pub(super) fn heat(session: &Session, adviser: Option<&Policy>) -> Result<Option<Json>> {
    const MOST_REASONS: usize = 8;
    let table = session.table()?.filter(|table| table.mover.is_some());
    let Some((table, adviser)) = table.zip(adviser.filter(|policy| policy.rules.is_some())) else {
        return Ok(None);
    };
    let Some(explanation) = session.advice(adviser)? else { return Ok(None) };
    let moves = table.position.legal_moves();
    let has_figures =
        explanation.moves.iter().any(|appraisal| appraisal.score != 0.0 || appraisal.value.is_some());
    let ratings = explanation.ratings(&moves).into_iter().map(|mut rating| {
        if explanation.moves[rating.place].is_avoided {
            rating.figure = "×".to_owned();
        } else if !has_figures {
            rating.figure = if explanation.chosen == Some(rating.place) { "★" } else { "" }.to_owned();
        }
        let value = explanation.moves[rating.place].value.iter().map(|value| format!("the search finds: {value}"));
        let reasons: Vec<String> = value.chain(rating.reasons).take(MOST_REASONS).collect();
        json!({ "move": moves[rating.place].to_string(), "figure": rating.figure, "level": rating.level, "summary": rating.summary, "reasons": reasons })
    });
    let decided_by = match &explanation.decided_by {
        DecidedBy::Rule(firing) => format!("by the rule {}", firing.rule),
        DecidedBy::Search(found) => format!("by a search, which expects {}", found.line.join(" ")),
        DecidedBy::BestScore => "which has the best score".to_owned(),
        DecidedBy::Tie(count, _) => format!("one of {count} that tie"),
    };
    let deed = explanation.chosen.map_or("resign".to_owned(), |place| format!("play {}", moves[place]));
    Ok(Some(
        json!({ "verdict": format!("{} would {deed}, {decided_by}", adviser.name()), "ratings": ratings.collect::<Json>() }),
    ))
}

fn kinds(facts: &[Fact]) -> Json {
    let mut room = MOST_FACTS;
    let kind = |facts: &[Fact]| {
        let shown: Vec<String> =
            facts.iter().take(room.min(MOST_FACTS_OF_A_KIND)).map(Fact::to_string).collect();
        room -= shown.len();
        json!({ "name": facts[0].kind(), "count": facts.len(), "facts": shown })
    };
    facts.chunk_by(|a, b| a.kind() == b.kind()).map(kind).collect()
}

fn cycle_summary(cycle_summary: CycleSummary) -> Json {
    let few = |list: Vec<&str>| list.into_iter().take(MOST_CHANGES).collect::<Json>();
    json!({
        "rule": cycle_summary.rule.map(|(name, _)| name),
        "place": cycle_summary.rule.map(|(_, location)| place(location)),
        "bindings": cycle_summary.bindings,
        "matched": cycle_summary.matched,
        "added": few(cycle_summary.added),
        "removed": few(cycle_summary.removed),
        "remarks": few(cycle_summary.remarks),
    })
}

fn entry(entry: &AgendaEntry) -> Json {
    json!({
        "rule": entry.rule,
        "place": place(&entry.location),
        "priority": entry.priority,
        "bindings": written(&entry.bindings),
        "loses_on": entry.loses_on.map(|criterion| criterion.to_string()),
    })
}

fn table(mut table: GameView) -> Result<Json> {
    let position = &mut table.position;
    let moves = if table.mover.is_some() { position.legal_moves() } else { Vec::new() };
    let moves = moves.iter().zip(position.clicks()?).take(MOST_MOVES);
    Ok(json!({
        "situation": table.situation,
        "mover": table.mover,
        "is_over": table.is_over,
        "board": position.drawing()?.as_ref().map(drawing),
        "policy_boards": table.policy_boards.iter().map(drawing).collect::<Json>(),
        "moves": moves.map(|(listed, clicks)| json!({ "text": listed.to_string(), "clicks": clicks })).collect::<Json>(),
    }))
}

fn drawing(drawing: &Drawing) -> Json {
    let colour = |wanted: Option<Colour>| {
        Colour::NAMED.iter().find(|(_, colour)| Some(*colour) == wanted).map(|(name, _)| *name)
    };
    let rows = drawing
        .squares
        .iter()
        .map(|row| row.iter().map(|square| json!([square.text, colour(square.colour)])).collect::<Json>());
    json!({
        "title": drawing.title,
        "rows": drawing.rows.labels,
        "columns": drawing.columns.labels,
        "squares": rows.collect::<Json>(),
        "captions": drawing.captions,
    })
}
