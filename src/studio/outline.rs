//! What the page shows that no cycle changes: the sources, the rules and their graph, and the game.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::finding::Place;
use super::parameters::{ParameterGroup, parameter_groups};
use super::rule_tests::TestResult;
use crate::compile::ir::Role;
use crate::compile::{Class, Compiled, Owner, Strategy};
use crate::game::{Game, Position};
use crate::inspect::RunConfig;
use crate::load::{Loader, bundled_policies};
use crate::policy::Policy;
use crate::source::{Source, disk};

/// A larger graph would be unreadable, and takes quadratic time to build.
const MAX_RULES: usize = 100;
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Outline {
    documents: Vec<SourceFile>,
    pub rules: Vec<RuleOutline>,
    feeds: Vec<Feed>,
    strategy: Option<String>,
    /// The one that the file gives, which `strategy` may override.
    own_strategy: Option<String>,
    strategies: Vec<&'static str>,
    /// The test that is being stepped through.
    pub test: Option<TestResult>,
    game: Option<GameOutline>,
    parameters: Vec<ParameterGroup>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct SourceFile {
    name: String,
    text: String,
    is_on_disk: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct RuleOutline {
    pub name: String,
    doc: String,
    place: Place,
    is_move: bool,
}

/// An edge of the graph: one rule writes kinds that another reads. `from` and `to` are indexes of `rules`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Feed {
    from: usize,
    to: usize,
    kinds: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct GameOutline {
    name: String,
    /// The file that declares it.
    file: String,
    players: Vec<String>,
    policies: Vec<&'static str>,
    pieces: Vec<String>,
    hides_anything: bool,
    /// The rules that the board pauses before.
    pauses: Vec<String>,
    /// The kinds of fact that a layout can keep.
    stored_kinds: Vec<String>,
}

impl Outline {
    pub fn new(config: &RunConfig, adviser: Option<&Policy>) -> Self {
        let parameters = parameter_groups(config, adviser);
        match config {
            RunConfig::Program { program, strategy, facts } => {
                let compiled: &Compiled = &program.0;
                let strategy = strategy.or(compiled.model.strategy).unwrap_or_default();
                let documents = documents(compiled.model.sources.iter().chain(facts));
                Self {
                    strategy: Some(strategy.to_string()),
                    parameters,
                    own_strategy: Some(compiled.model.strategy.unwrap_or_default().to_string()),
                    ..Self::of_programs(&[compiled], documents)
                }
            }
            RunConfig::Game { game, seats, setup, .. } => {
                let game_sources = &game.program().model.sources;
                let mut programs: Vec<&Compiled> = Vec::new();
                let mut sources = Vec::new();
                for policy in adviser.into_iter().chain(seats.iter().flatten()) {
                    let Some(rules) = &policy.rules else { continue };
                    programs.push(&rules.program);
                    // A policy's sources start with its game's. Its own files are the ones to show first.
                    sources.extend(rules.program.model.sources.iter().skip(game_sources.len() as usize));
                }
                programs.push(game.program());
                sources.extend(game_sources.iter());
                sources.extend(&setup.facts);
                Self {
                    game: Some(GameOutline::new(game)),
                    parameters,
                    ..Self::of_programs(&programs, documents(sources))
                }
            }
        }
    }

    /// A rule that is in several of the programs is listed once.
    fn of_programs(programs: &[&Compiled], documents: Vec<SourceFile>) -> Self {
        let mut rules_by_location = IndexMap::new();
        let mut edges: BTreeMap<(usize, usize), BTreeSet<&str>> = BTreeMap::new();
        for program in programs.iter().rev() {
            let mut ids = program.rules_where(|rule| !matches!(rule.role, Role::Init));
            ids.truncate(MAX_RULES);
            let mut indexes = Vec::new();
            for &id in &ids {
                let definition = program.definition(id);
                let location = program.code.sources.locate(definition.span);
                let rule = RuleOutline {
                    name: definition.name.clone(),
                    doc: definition.doc.clone(),
                    place: Place::new(&location),
                    is_move: definition.as_move().is_some(),
                };
                let (index, _) = rules_by_location.insert_full(location.to_string(), rule);
                indexes.push(index);
            }
            for (from, to, kinds) in program.model.feeds(&ids) {
                edges.entry((indexes[from], indexes[to])).or_default().extend(kinds);
            }
        }
        let mut feeds = Vec::new();
        for ((from, to), kinds) in edges {
            feeds.push(Feed { from, to, kinds: kinds.into_iter().map(str::to_owned).collect() });
        }
        Self {
            documents,
            rules: rules_by_location.into_values().collect(),
            feeds,
            strategy: None,
            own_strategy: None,
            test: None,
            strategies: Strategy::NAMED.iter().map(|&(name, _)| name).collect(),
            game: None,
            parameters: Vec::new(),
        }
    }
}

/// Each source once, except those that are too large to edit, and those whose names show that they are not files.
pub(super) fn documents<'s>(sources: impl IntoIterator<Item = &'s Arc<Source>>) -> Vec<SourceFile> {
    let by_name: IndexMap<&str, &str> =
        sources.into_iter().map(|source| (&*source.name, &*source.text)).collect();
    let mut files = Vec::new();
    for (name, text) in by_name {
        let path = Path::new(name);
        if text.len() <= MAX_DOCUMENT_BYTES && path.extension().is_some() {
            files.push(SourceFile {
                name: name.to_owned(),
                text: text.to_owned(),
                is_on_disk: disk::is_file(path),
            });
        }
    }
    files
}

impl GameOutline {
    fn new(game: &Game) -> Self {
        let model = &game.program().model;
        let mut policies = [vec!["random"], bundled_policies(game.name())].concat();
        // A policy for any game may still need two players, or nothing hidden.
        for name in bundled_policies("any") {
            if Loader::new().player(name, game).is_ok() {
                policies.push(name);
            }
        }
        let mut stored_kinds = Vec::new();
        for kind in &model.kinds {
            if kind.class != Class::Move && kind.protection(Owner::Base).is_none() {
                stored_kinds.push(kind.name.to_string());
            }
        }
        let mut pieces = Vec::new();
        let mut pauses = Vec::new();
        if let Ok(mut start) = Position::new(game) {
            pieces = start.pieces().unwrap_or_default();
            pauses = start.pause_names().into_iter().map(str::to_owned).collect();
        }
        Self {
            file: model.sources.iter().next().map(|source| source.name.clone()).unwrap_or_default(),
            pauses,
            stored_kinds,
            name: game.name().to_owned(),
            players: game.players().into_iter().map(str::to_owned).collect(),
            policies,
            pieces,
            hides_anything: game.0.hides_anything(),
        }
    }
}
