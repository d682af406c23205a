//! What the page shows that no cycle changes: the sources, the rules and their graph, and the game.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::views::place;
use crate::compile::ir::Role;
use crate::compile::{Compiled, Strategy};
use crate::game::{Game, Position};
use crate::inspect::RunConfig;
use crate::load::bundled_policies;
use crate::policy::Policy;
use crate::source::Source;

/// Past this the graph could not be read, and its cost is quadratic.
const MOST_RULES: usize = 100;

pub(super) fn outline(config: &RunConfig, adviser: Option<&Policy>) -> Json {
    let (programs, facts, strategy, game): (Vec<&Compiled>, _, _, _) = match config {
        RunConfig::Program { program, strategy, facts } => {
            (vec![&program.0], facts, Some(strategy.or(program.0.model.strategy).unwrap_or_default()), None)
        }
        RunConfig::Game { game, seats, setup, .. } => {
            let policies =
                adviser.into_iter().chain(seats.iter().flatten()).filter_map(|policy| policy.rules.as_ref());
            (
                policies.map(|rules| &*rules.program).chain([game.program()]).collect(),
                &setup.facts,
                None,
                Some(game),
            )
        }
    };
    // A policy's own files come after its game's, and are the ones to show first.
    let shared = game.map_or(0, |game| game.program().model.sources.len() as usize);
    let own = programs.iter().flat_map(|program| program.model.sources.iter().skip(shared));
    let base = game.iter().flat_map(|game| game.program().model.sources.iter());
    let (rules, feeds) = graph(&programs);
    json!({
        "documents": documents(own.chain(base).chain(facts)),
        "rules": rules,
        "feeds": feeds,
        "strategy": strategy.map(|strategy| strategy.to_string()),
        "strategies": Strategy::NAMED.map(|(name, _)| name),
        "game": game.map(about_game),
    })
}

pub(super) fn documents<'s>(sources: impl Iterator<Item = &'s Arc<Source>>) -> Json {
    const LARGEST: usize = 1 << 20;
    let by_name: IndexMap<&str, &str> = sources.map(|source| (&*source.name, &*source.text)).collect();
    let files = by_name
        .into_iter()
        .filter(|(name, text)| text.len() <= LARGEST && Path::new(name).extension().is_some());
    files
        .map(|(name, text)| json!({ "name": name, "text": text, "is_on_disk": Path::new(name).is_file() }))
        .collect()
}

/// The rules of all the programs, each once, and which feed which.
fn graph(programs: &[&Compiled]) -> (Json, Json) {
    let mut rules = IndexMap::new();
    let mut feeds = BTreeMap::<_, BTreeSet<&str>>::new();
    for program in programs.iter().rev() {
        let mut own = program.rules_where(|rule| !matches!(rule.role, Role::Init));
        own.truncate(MOST_RULES);
        let mut number = |&rule| {
            let declared = program.definition(rule);
            let at = program.code.sources.locate(declared.span);
            let about = json!({ "name": declared.name, "doc": declared.doc, "place": place(&at), "is_move": declared.as_move().is_some() });
            rules.insert_full(at.to_string(), about).0
        };
        let numbers: Vec<usize> = own.iter().map(&mut number).collect();
        for (from, to, kinds) in program.model.feeds(&own) {
            feeds.entry((numbers[from], numbers[to])).or_default().extend(kinds);
        }
    }
    let feeds =
        feeds.into_iter().map(|((from, to), kinds)| json!({ "from": from, "to": to, "kinds": kinds }));
    (rules.into_values().collect(), feeds.collect())
}

fn about_game(game: &Game) -> Json {
    json!({
        "name": game.name(),
        "players": game.players(),
        "policies": ([vec!["random"], bundled_policies(game.name()), bundled_policies("any")].concat()),
        "pieces": Position::new(game).and_then(|mut start| start.pieces()).unwrap_or_default(),
    })
}
