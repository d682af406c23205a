//! An evolution between generations, as JSON. docs/formats.md has the format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::population::{Evolution, Generation};
use super::settings::{Operators, Settings};
use super::tree::{Gene, Tree};
use crate::source::{Error, Result};

const FORMAT: &str = "gatta evolution";
const VERSION: u64 = 1;

/// The keys that every version of the format has.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<'a> {
    #[serde(flatten)]
    header: Header,
    /// The spec's fingerprint.
    rules: String,
    seed: u64,
    settings: Settings,
    history: Cow<'a, [Generation]>,
    trees: Cow<'a, [Tree]>,
}

impl Checkpoint<'_> {
    fn read(bytes: &[u8]) -> Result<Self> {
        // A newer version may have other keys, so the header is read by itself first.
        let Header { format, version } = serde_json::from_slice(bytes).map_err(|_| damaged())?;
        if format != FORMAT {
            return Err(damaged());
        }
        if version != VERSION {
            return Err(Error::load(format!("it is of version {version}, and needs a newer gatta")));
        }
        serde_json::from_slice(bytes).map_err(|_| damaged())
    }
}

impl Evolution<'_> {
    pub fn checkpoint(&self) -> Vec<u8> {
        let checkpoint = Checkpoint {
            header: Header { format: FORMAT.to_owned(), version: VERSION },
            rules: self.spec.fingerprint(),
            seed: self.seed,
            settings: self.settings.clone(),
            history: Cow::Borrowed(&self.history),
            trees: Cow::Borrowed(&self.trees),
        };
        let mut bytes = serde_json::to_vec(&checkpoint).expect("a checkpoint is plain data");
        bytes.push(b'\n');
        bytes
    }

    /// The seed that a checkpoint was made with.
    pub fn seed_of(bytes: &[u8]) -> Result<u64> {
        Ok(Checkpoint::read(bytes)?.seed)
    }

    /// Goes on from a checkpoint, which must have this evolution's rules, seed and settings.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let saved = Checkpoint::read(bytes)?;
        if saved.rules != self.spec.fingerprint() {
            return Err(Error::usage("it was made with other rules or parameters"));
        }
        if saved.seed != self.seed {
            return Err(Error::usage(format!("it was made with the seed {}", saved.seed)));
        }
        if saved.settings != self.settings {
            return Err(Error::usage(format!("it was made with other settings: {}", saved.settings)));
        }
        let population = if saved.history.is_empty() { 0 } else { self.settings.population };
        if saved.trees.len() != population || !saved.trees.iter().all(|tree| self.could_have_bred(tree)) {
            return Err(damaged());
        }
        self.history = saved.history.into_owned();
        self.trees = saved.trees.into_owned();
        Ok(())
    }

    /// Whether a tree is whole, has only declared primitives, and has a shape that the operators allow.
    fn could_have_bred(&self, tree: &Tree) -> bool {
        let is_declared = |gene: &Gene| match *gene {
            Gene::Function(index) => usize::from(index) < self.model.functions.len(),
            Gene::Terminal(index) => usize::from(index) < self.model.terminals.len(),
            Gene::Constant(_) => true,
        };
        let is_full = tree.0.len() + 1 == 1 << self.settings.depth;
        tree.0.iter().all(is_declared)
            && tree.depth().is_some_and(|depth| depth <= self.settings.depth)
            && (is_full || self.settings.operators == Operators::Modern)
    }
}

fn damaged() -> Error {
    Error::load("it is damaged, or is not a checkpoint of `gatta evolve`")
}
