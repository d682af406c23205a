//! An evolution between generations, as JSON. docs/formats.md has the format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::population::{Evolution, Generation};
use super::settings::{Operators, Settings};
use super::tree::{Gene, Tree};
use crate::learn::checkpoint::Format;
use crate::source::{Error, Result};

const FORMAT: Format = Format { name: "gatta evolution", version: 1, command: "evolve" };

#[derive(Serialize, Deserialize)]
struct Checkpoint<'a> {
    /// The spec's fingerprint.
    rules: String,
    seed: u64,
    settings: Settings,
    history: Cow<'a, [Generation]>,
    trees: Cow<'a, [Tree]>,
}

impl Evolution<'_> {
    pub fn checkpoint(&self) -> Vec<u8> {
        FORMAT.write(Checkpoint {
            rules: self.spec.fingerprint(),
            seed: self.seed,
            settings: self.settings.clone(),
            history: Cow::Borrowed(&self.history),
            trees: Cow::Borrowed(&self.trees),
        })
    }

    /// The seed that a checkpoint was made with.
    pub fn seed_of(bytes: &[u8]) -> Result<u64> {
        Ok(FORMAT.read::<Checkpoint>(bytes)?.seed)
    }

    /// Goes on from a checkpoint, which must have this evolution's rules, seed and settings.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let saved: Checkpoint = FORMAT.read(bytes)?;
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
            return Err(FORMAT.damaged());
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
