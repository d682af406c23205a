//! `gatta list`.

use clap::Args;
use serde_json::json;

use super::arguments::Shared;
use super::output::{Outcome, print, print_json, table};
use crate::load::{bundled_games, bundled_policies};
use crate::source::Result;
use crate::{Game, Loader, Parameter, Policy};

#[derive(Args)]
pub(super) struct List {}

impl List {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let loader = Loader::new();
        let load = |names: Vec<&str>, game: &Game| {
            names.into_iter().map(|name| loader.policy(name, game)).collect::<Result<Vec<_>>>()
        };
        let mut games = Vec::new();
        for name in bundled_games() {
            let game = loader.game(name)?;
            games.push((load(bundled_policies(name), &game)?, game));
        }
        let for_any = load([bundled_policies("any"), vec!["random"]].concat(), &games[0].1)?;
        if shared.json {
            let games = games.iter().map(|(policies, game)| {
                let mut entry = entry_json(game.name(), game.doc(), game.parameters());
                entry["players"] = game.players().into();
                entry["policies"] = policies_json(policies);
                entry
            });
            return print_json(
                &json!({ "games": games.collect::<Vec<_>>(), "policies": policies_json(&for_any) }),
            );
        }
        let mut rows = Vec::new();
        for (policies, game) in &games {
            add_rows(&mut rows, 0, game.name(), game.doc(), game.parameters());
            policies
                .iter()
                .for_each(|policy| add_rows(&mut rows, 2, policy.name(), policy.doc(), policy.parameters()));
            rows.push(vec![String::new()]);
        }
        rows.push(vec!["any game".to_owned()]);
        for_any
            .iter()
            .for_each(|policy| add_rows(&mut rows, 2, policy.name(), policy.doc(), policy.parameters()));
        print(&table(rows, 2))
    }
}

fn add_rows(rows: &mut Vec<Vec<String>>, indent: usize, name: &str, doc: &str, parameters: &[Parameter]) {
    let summary = |doc: &str| doc.lines().next().unwrap_or("").to_owned();
    rows.push(vec![format!("{:indent$}{name}", ""), summary(doc)]);
    rows.extend(parameters.iter().map(|parameter| {
        vec![format!("{:indent$}    {}={}", "", parameter.name, parameter.value), summary(&parameter.doc)]
    }));
}

fn policies_json(policies: &[Policy]) -> serde_json::Value {
    policies.iter().map(|policy| entry_json(policy.name(), policy.doc(), policy.parameters())).collect()
}

fn entry_json(name: &str, doc: &str, parameters: &[Parameter]) -> serde_json::Value {
    let parameters = parameters.iter().map(|parameter| json!({ "name": parameter.name, "default": parameter.value.to_string(), "doc": parameter.doc }));
    json!({ "name": name, "doc": doc, "parameters": parameters.collect::<Vec<_>>() })
}
