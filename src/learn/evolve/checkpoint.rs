//! An evolution between generations, as JSON. docs/formats.md has the format.

use serde_json::{Value, json};

use super::population::{Evolution, Generation};
use super::tree::{Gene, Tree};
use super::{Mode, Settings};
use crate::source::{Error, Result};

const FORMAT: &str = "gatta evolution";
const VERSION: u64 = 1;

impl Settings {
    pub fn as_json(&self) -> Value {
        json!({
            "mode": if self.mode == Mode::Score { "score" } else { "column" },
            "depth": self.depth,
            "population": self.population,
            "games": self.games,
            "deviation": self.has_deviation,
            "operators": if self.is_modern { "modern" } else { "classic" },
            "size_penalty": self.size_penalty.to_string(),
        })
    }
}

impl Evolution<'_> {
    pub fn checkpoint(&self) -> Vec<u8> {
        // As text, a float is read back to the last bit.
        let point = |one: &Generation| {
            [one.unseen, one.mean, one.diversity, one.size].map(|figure| figure.to_string())
        };
        let saved = json!({
            "format": FORMAT,
            "version": VERSION,
            "rules": self.spec.fingerprint(),
            "seed": self.seed,
            "settings": self.settings.as_json(),
            "history": self.history.iter().map(point).collect::<Vec<_>>(),
            "trees": self.trees.iter().map(spelling).collect::<Vec<_>>(),
        });
        format!("{saved}\n").into_bytes()
    }

    /// The seed that a checkpoint was made with.
    pub fn seed_of(bytes: &[u8]) -> Result<u64> {
        read(bytes)?["seed"].as_u64().ok_or_else(damaged)
    }

    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let saved = read(bytes)?;
        let differs = |what: &str| Err(Error::usage(format!("it was made with {what}")));
        if saved["rules"] != self.spec.fingerprint() {
            return differs("other rules or parameters");
        }
        if saved["seed"] != self.seed {
            return differs(&format!("the seed {}", saved["seed"]));
        }
        if saved["settings"] != self.settings.as_json() {
            return differs(&format!("other settings: {}", saved["settings"]));
        }
        let point = |one: &Value| {
            let [unseen, mean, diversity, size] = [0, 1, 2, 3].map(|place| one[place].as_str()?.parse().ok());
            Some(Generation { unseen: unseen?, mean: mean?, diversity: diversity?, size: size? })
        };
        let history: Option<Vec<_>> =
            saved["history"].as_array().and_then(|points| points.iter().map(point).collect());
        let trees: Option<Vec<_>> = saved["trees"]
            .as_array()
            .and_then(|trees| trees.iter().map(|tree| self.read_tree(tree.as_str()?)).collect());
        let is_whole = |(history, trees): &(Vec<_>, Vec<_>)| {
            trees.len() == if history.is_empty() { 0 } else { self.settings.population }
        };
        (self.history, self.trees) = history.zip(trees).filter(is_whole).ok_or_else(damaged)?;
        Ok(())
    }

    fn read_tree(&self, text: &str) -> Option<Tree> {
        let place =
            |digits: &str, count: usize| digits.parse().ok().filter(|&place: &u8| usize::from(place) < count);
        let gene = |word: &str| match word.split_at_checked(1)? {
            ("f", digits) => place(digits, self.model.functions.len()).map(Gene::Function),
            ("t", digits) => place(digits, self.model.terminals.len()).map(Gene::Terminal),
            _ => word.parse().ok().map(Gene::Constant),
        };
        let tree = Tree(text.split(' ').map(gene).collect::<Option<_>>()?);
        let is_full = tree.0.len() + 1 == 1 << self.settings.depth;
        (tree.depth()? <= self.settings.depth && (is_full || self.settings.is_modern)).then_some(tree)
    }
}

fn spelling(tree: &Tree) -> String {
    let word = |gene: &Gene| match gene {
        Gene::Function(function) => format!("f{function}"),
        Gene::Terminal(terminal) => format!("t{terminal}"),
        Gene::Constant(constant) => constant.to_string(),
    };
    tree.0.iter().map(word).collect::<Vec<_>>().join(" ")
}

fn read(bytes: &[u8]) -> Result<Value> {
    let saved: Value = serde_json::from_slice(bytes).map_err(|_| damaged())?;
    match saved["version"].as_u64() {
        Some(VERSION) if saved["format"] == FORMAT => Ok(saved),
        Some(version) if saved["format"] == FORMAT => {
            Err(Error::load(format!("it is of version {version}, and needs a newer gatta")))
        }
        _ => Err(damaged()),
    }
}

fn damaged() -> Error {
    Error::load("it is damaged, or is not a checkpoint of `gatta evolve`")
}
