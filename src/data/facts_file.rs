//! Reads facts that are written in the rule language.
//!
//! A flat fact (see [`crate::syntax::facts`]) goes straight from the text to words. Any other fact is parsed, checked and
//! evaluated by the compiler, and so is a flat fact with a mistake in it, so that the compiler writes every error.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::compile::Compiled;
use crate::compile::lower::Lowerer;
use crate::compile::resolver::Resolver;
use crate::eval::{Fault, Machine};
use crate::source::{ErrorKind, Result, Source, Span};
use crate::syntax::ast::Call;
use crate::syntax::facts::{Atom, FactScanner};
use crate::value::{Heap, KindId, Word};

/// How many flat facts are read before any is stored.
const BATCH_SIZE: usize = 64;
const MAX_CACHED_SYMBOLS: usize = 4096;

pub(super) fn read(
    program: &Compiled,
    machine: &mut Machine,
    source: &Arc<Source>,
    store: &mut impl FnMut(&mut Machine, KindId, &[Word], Range<usize>) -> Result<()>,
) -> Result<()> {
    let mut resolver = None;
    let stored = read_and_store(program, machine, source, &mut resolver, store);
    // The compiler's errors come first: a fact that could not be stored may be only a piece of one that did not parse.
    if let Some(resolver) = resolver {
        resolver.finish()?;
    }
    stored
}

/// Returns an error from `store`. Errors in the text collect in `resolver`, which is made when first needed.
fn read_and_store(
    program: &Compiled,
    machine: &mut Machine,
    source: &Arc<Source>,
    resolver: &mut Option<Resolver<'static>>,
    store: &mut impl FnMut(&mut Machine, KindId, &[Word], Range<usize>) -> Result<()>,
) -> Result<()> {
    let file = program.model.sources.len();
    let mut scanner = FactScanner::new(source, file);
    let mut atoms = Vec::new();
    let mut fields = Vec::new();
    let mut batch = Batch::default();
    while let Some(start) = scanner.next_start() {
        let is_flat = scanner
            .try_flat(&mut atoms, |name, atoms| batch.add(program, name, atoms, &mut machine.heap).is_some());
        if is_flat {
            batch.ranges.push(start..scanner.offset());
            if batch.ranges.len() == BATCH_SIZE {
                batch.flush(machine, store)?;
            }
            continue;
        }

        batch.flush(machine, store)?;
        let resolver = resolver.get_or_insert_with(|| new_resolver(program, source));
        let kind = match scanner.parse() {
            Ok(call) => evaluate_fact(resolver, &call, &mut machine.heap, &mut fields),
            Err(error) => {
                resolver.record(Span { file, start: start as u32, end: 0 }, ErrorKind::Load, error);
                None
            }
        };
        if resolver.has_given_up() {
            break;
        }
        if let Some(kind) = kind {
            store(machine, kind, &fields, start..scanner.offset())?;
        }
    }
    batch.flush(machine, store)
}

fn new_resolver(program: &Compiled, source: &Arc<Source>) -> Resolver<'static> {
    let mut model = program.model.clone();
    model.sources.add(Arc::clone(source));
    let mut resolver = Resolver::new(model, program.owner, &[]);
    resolver.allows_bare_symbols = source.has_bare_symbols;
    resolver.reads_data = true;
    resolver
}

/// Leaves the fact's fields in `fields`, and returns its kind. `None` means that `resolver` has recorded an error.
fn evaluate_fact(
    resolver: &mut Resolver,
    call: &Call,
    heap: &mut Heap,
    fields: &mut Vec<Word>,
) -> Option<KindId> {
    let faults_before = resolver.error_count;
    let owner = resolver.owner;
    let mut lowerer = Lowerer::new(resolver, owner);
    let (kind, values) = lowerer.fact_to_store(call)?;
    let slots = lowerer.into_slots();
    fields.clear();
    for (column, value) in values.iter().enumerate() {
        if resolver.error_count != faults_before {
            return None;
        }
        let word = resolver.evaluate(value, &slots)?;
        let imported = heap.import(&resolver.model.heap, word).map_err(Fault::from);
        match imported.and_then(|word| resolver.model.kind(kind).store(column, word, heap)) {
            Ok(stored) => fields.push(stored),
            Err(fault) => {
                resolver.report(value.span, fault.into_diagnostic());
                return None;
            }
        }
    }
    if resolver.error_count == faults_before { Some(kind) } else { None }
}

/// Flat facts that wait to be stored, with caches of the names that have been looked up.
#[derive(Default)]
struct Batch<'s> {
    /// Each fact's kind, and its part of `fields`.
    facts: Vec<(KindId, Range<usize>)>,
    fields: Vec<Word>,
    /// Where each fact is in the source.
    ranges: Vec<Range<usize>>,
    last_kind: Option<(&'s str, KindId)>,
    symbols: FxHashMap<&'s str, Word>,
}

impl<'s> Batch<'s> {
    /// `None` if the fact needs the compiler.
    #[inline]
    fn add(&mut self, program: &Compiled, name: &'s str, atoms: &[Atom<'s>], heap: &mut Heap) -> Option<()> {
        if self.last_kind.is_none_or(|(last, _)| last != name) {
            self.last_kind = Some((name, program.model.kind_named(name, program.owner)?));
        }
        let (_, kind) = self.last_kind?;
        let declared = &program.model.kind(kind).fields;
        if declared.len() != atoms.len() {
            return None;
        }
        let start = self.fields.len();
        for (field, atom) in declared.iter().zip(atoms) {
            let word = match *atom {
                Atom::Int(int) => heap.int(int),
                Atom::Text(text) => heap.string(text).ok()?,
                Atom::Word(name) => self.symbol(program, name, heap)?,
            };
            self.fields.push(field.ty.store(word, heap)?);
        }
        self.facts.push((kind, start..self.fields.len()));
        Some(())
    }

    /// `None` if the name is a constant's.
    #[inline]
    fn symbol(&mut self, program: &Compiled, name: &'s str, heap: &mut Heap) -> Option<Word> {
        if let Some(&symbol) = self.symbols.get(name) {
            return Some(symbol);
        }
        if program.model.constant(name, program.owner).is_some() {
            return None;
        }
        let symbol = heap.symbol(name);
        if self.symbols.len() < MAX_CACHED_SYMBOLS {
            self.symbols.insert(name, symbol);
        }
        Some(symbol)
    }

    fn flush(
        &mut self,
        machine: &mut Machine,
        store: &mut impl FnMut(&mut Machine, KindId, &[Word], Range<usize>) -> Result<()>,
    ) -> Result<()> {
        // In a large table each insertion misses the CPU's cache. Prefetching for the whole batch lets the misses overlap.
        for same_kind in self.facts.chunk_by(|(a, _), (b, _)| a == b) {
            let (kind, _) = same_kind[0];
            machine.memory.table(kind).expect(same_kind.iter().map(|(_, part)| &self.fields[part.clone()]));
        }
        for ((kind, part), range) in self.facts.drain(..).zip(self.ranges.drain(..)) {
            store(machine, kind, &self.fields[part], range)?;
        }
        self.fields.clear();
        Ok(())
    }
}
