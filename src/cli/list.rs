//! `gatta list`.

use clap::Args;
use serde::Serialize;

use super::arguments::Shared;
use super::output::{Outcome, print, print_json, table};
use crate::compile::Parameter;
use crate::game::Game;
use crate::load::{Loader, bundled_games, bundled_policies};
use crate::source::Result;

#[derive(Args)]
pub(super) struct List {}

/// Everything that is bundled.
#[derive(Serialize)]
struct Catalogue {
    games: Vec<GameEntry>,
    /// The policies that play any game.
    policies: Vec<Entry>,
}

#[derive(Serialize)]
struct GameEntry {
    #[serde(flatten)]
    entry: Entry,
    players: Vec<String>,
    policies: Vec<Entry>,
}

/// A game or a policy.
#[derive(Serialize)]
struct Entry {
    name: String,
    doc: String,
    parameters: Vec<ParameterEntry>,
}

#[derive(Serialize)]
struct ParameterEntry {
    name: String,
    default: String,
    doc: String,
}

impl List {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let catalogue = Catalogue::load()?;
        if shared.json {
            return print_json(&catalogue);
        }
        let mut rows = Vec::new();
        for game in &catalogue.games {
            game.entry.add_rows(&mut rows, 0);
            for policy in &game.policies {
                policy.add_rows(&mut rows, 2);
            }
            rows.push(vec![String::new()]);
        }
        rows.push(vec!["any game".to_owned()]);
        for policy in &catalogue.policies {
            policy.add_rows(&mut rows, 2);
        }
        print(&table(rows, 2))
    }
}

impl Catalogue {
    fn load() -> Result<Self> {
        let loader = Loader::new();
        let mut catalogue = Self { games: Vec::new(), policies: Vec::new() };
        for (index, name) in bundled_games().into_iter().enumerate() {
            let game = loader.game(name)?;
            catalogue.games.push(GameEntry {
                entry: Entry::new(game.name(), game.doc(), game.parameters()),
                players: game.players().into_iter().map(str::to_owned).collect(),
                policies: load_policies(&loader, &bundled_policies(name), &game)?,
            });
            // A policy for any game must still be loaded for one.
            if index == 0 {
                let mut names = bundled_policies("any");
                names.push("random");
                catalogue.policies = load_policies(&loader, &names, &game)?;
            }
        }
        Ok(catalogue)
    }
}

fn load_policies(loader: &Loader, names: &[&str], game: &Game) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for name in names {
        let policy = loader.policy(name, game)?;
        entries.push(Entry::new(policy.name(), policy.doc(), policy.parameters()));
    }
    Ok(entries)
}

impl Entry {
    fn new(name: &str, doc: &str, parameters: &[Parameter]) -> Self {
        let parameters = parameters.iter().map(|parameter| ParameterEntry {
            name: parameter.name.clone(),
            default: parameter.value.to_string(),
            doc: parameter.doc.clone(),
        });
        Self { name: name.to_owned(), doc: doc.to_owned(), parameters: parameters.collect() }
    }

    fn add_rows(&self, rows: &mut Vec<Vec<String>>, indent: usize) {
        let margin = " ".repeat(indent);
        rows.push(vec![format!("{margin}{}", self.name), summary(&self.doc)]);
        for ParameterEntry { name, default, doc } in &self.parameters {
            rows.push(vec![format!("{margin}    {name}={default}"), summary(doc)]);
        }
    }
}

/// The first line, unless that stops in a sentence which goes on. It then ends where a sentence does.
fn summary(doc: &str) -> String {
    let mut text = String::new();
    for line in doc.lines() {
        if line.is_empty() || text.ends_with(['.', '?', '!']) {
            break;
        }
        if let Some(end) = text.rfind(". ") {
            text.truncate(end + 1);
            break;
        }
        if !text.is_empty() {
            text.push(' ');
        }
        text += line;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::summary;

    #[test]
    fn a_summary_ends_where_a_sentence_does() {
        assert_eq!(summary("One. Two.\nThree."), "One. Two.");
        assert_eq!(summary("One. Two goes\non."), "One.");
        assert_eq!(summary("One goes\non.\nTwo."), "One goes on.");
        assert_eq!(summary("A title\n\nOne."), "A title");
    }
}
