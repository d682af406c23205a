//! What the lints know of a program's data files.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::Compiled;
use crate::data::read_facts;
use crate::source::{Result, Source};
use crate::value::{KindId, View};

/// A kind, and a column of it.
pub(super) type FieldId = (KindId, usize);

/// A summary of the facts that come from outside the program.
#[derive(Default)]
pub(crate) struct Data {
    /// There is reason to think that the program is run on facts that were not given.
    pub(super) is_missing: bool,
    pub(super) is_given: bool,
    pub(super) counts: FxHashMap<KindId, usize>,
    /// The symbols in each field.
    pub(super) fields: FxHashMap<FieldId, FxHashSet<String>>,
    /// Every symbol, including those inside lists and nested facts.
    pub(super) symbols: FxHashSet<String>,
}

impl Data {
    pub fn new(is_missing: bool) -> Self {
        Self { is_missing, ..Self::default() }
    }

    pub fn read(&mut self, program: &Compiled, source: &Arc<Source>) -> Result<()> {
        self.is_given = true;
        read_facts(program, &mut program.machine(), source, |machine, kind, fields| {
            *self.counts.entry(kind).or_default() += 1;
            let mut pending: Vec<_> = fields.iter().copied().enumerate().collect();
            while let Some((column, word)) = pending.pop() {
                match machine.heap.view(word) {
                    View::Symbol(name) => {
                        self.fields.entry((kind, column)).or_default().insert(name.to_owned());
                        self.symbols.insert(name.to_owned());
                    }
                    View::List(parts) | View::Fact(_, _, parts) => {
                        pending.extend(parts.iter().map(|&part| (column, part)))
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }
}
