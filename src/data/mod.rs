//! Facts from outside the rules, read against a compiled program: a `.facts` file, a list of moves, or a table.

mod cell;
mod delimited;
mod json;
mod literal;
mod names;
mod number;
mod omissions;
mod writing;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use writing::{Export, as_facts};

use self::omissions::Repeats;
use crate::compile::lower::Lowerer;
use crate::compile::resolver::Resolver;
use crate::compile::{Compiled, Model, Owner};
use crate::eval::{Fault, Machine};
use crate::source::{Diagnostic, ErrorKind, Layout, Location, Result, Source, Span, did_you_mean, plural};
use crate::syntax::ast::Call;
use crate::syntax::facts::{Atom, FactScanner, is_symbol};
use crate::value::{Fact, Heap, KindId, Value, Word};

/// Gives each fact to `accept`, with its fields in their stored form. After an error the
/// caller must undo what it accepted.
pub(crate) fn read_facts(
    program: &Compiled,
    machine: &mut Machine,
    source: &Arc<Source>,
    mut accept: impl FnMut(&mut Machine, KindId, &[Word]) -> Result<(), Fault>,
) -> Result<()> {
    read_placed_facts(program, machine, source, |machine, kind, fields, _| accept(machine, kind, fields))
}

/// The same, and also gives where in the source each fact is.
pub(crate) fn read_placed_facts(
    program: &Compiled,
    machine: &mut Machine,
    source: &Arc<Source>,
    mut accept: impl FnMut(&mut Machine, KindId, &[Word], Range<usize>) -> Result<(), Fault>,
) -> Result<()> {
    let mut store = |machine: &mut Machine, kind, fields: &[Word], place: Range<usize>| {
        machine
            .check_heap()
            .and_then(|()| accept(machine, kind, fields, place.clone()))
            .map_err(|fault| fault.at(Location::new(source, place)))
    };
    if let Some((layout, file)) = &source.table {
        let mut repeats = source.is_heard().then(Repeats::default);
        let take = &mut |kind, cells: Vec<Cell>, place: Range<usize>| {
            let fields = stored_cells(&program.model, kind, cells, &mut machine.heap)
                .map_err(|(fault, range)| fault.at(Location::new(source, range.unwrap_or(place.clone()))))?;
            if let Some(repeats) = &mut repeats {
                repeats.add(&program.model, kind, &fields, place.start);
            }
            store(machine, kind, &fields, place)
        };
        match layout {
            Layout::Json | Layout::JsonLines => json::read(program, source, (*layout, file), take)?,
            _ => delimited::read(program, source, (*layout, file), take)?,
        }
        repeats.unwrap_or_default().note(&program.model, source);
        return Ok(());
    }
    let mut scanner = FactScanner::new(source, program.model.sources.len());
    // Only a fact that is not flat, or is wrong, needs the compiler.
    let mut compiler: Option<Resolver> = None;
    let mut atoms = Vec::new();
    let mut fields = Vec::new();
    let mut flat = FlatFacts::default();
    let mut read_all = || {
        while let Some(start) = scanner.next_start() {
            if scanner.try_flat(&mut atoms, |name, atoms| {
                flat.add(program, name, atoms, &mut machine.heap).is_some()
            }) {
                flat.places.push(start..scanner.offset());
                if flat.places.len() == BATCH {
                    flat.hand_over(machine, &mut store)?;
                }
                continue;
            }
            flat.hand_over(machine, &mut store)?;
            let compiler = compiler.get_or_insert_with(|| {
                let mut model = program.model.clone();
                model.sources.add(Arc::clone(source));
                let mut resolver = Resolver::new(model, program.owner, &[]);
                resolver.takes_bare_symbols = source.has_bare_symbols;
                resolver.reads_data = true;
                resolver
            });
            let span = Span { file: program.model.sources.len(), start: start as u32, end: 0 };
            let call = scanner.parse().map_err(|error| compiler.record(span, ErrorKind::Load, error));
            let kind =
                call.ok().and_then(|call| written_fact(compiler, &call, &mut machine.heap, &mut fields));
            if compiler.has_given_up() {
                break;
            }
            kind.map(|kind| store(machine, kind, &fields, start..scanner.offset())).transpose()?;
        }
        flat.hand_over(machine, &mut store)
    };
    let stored = read_all();
    // An error in reading comes first: a fact that was refused may be only a piece of what could not be read.
    compiler.map(Resolver::finish).transpose()?;
    stored
}

/// A field of a table's row, with its place; or `None` if the row leaves it out.
type Cell = Option<(Value, Range<usize>)>;

/// Is given each row of a table: its kind, its cells in the order of the fields, and its place.
type TakeRow<'a> = &'a mut dyn FnMut(KindId, Vec<Cell>, Range<usize>) -> Result<()>;

fn stored_cells(
    model: &Model,
    kind: KindId,
    cells: Vec<Cell>,
    heap: &mut Heap,
) -> Result<Vec<Word>, (Fault, Option<Range<usize>>)> {
    let declared = model.kind(kind);
    let store = |(column, cell): (usize, Cell)| match (cell, declared.fields[column].default) {
        (Some((value, range)), _) => {
            let stored =
                import_value(model, heap, &value).and_then(|word| declared.store(column, word, heap));
            stored.map_err(|fault| (fault, Some(range)))
        }
        (None, Some(default)) => heap.import(&model.heap, default).map_err(|refusal| (refusal.into(), None)),
        (None, None) => {
            Err((Fault::new(format!("this row has nothing for {}", declared.describe_field(column))), None))
        }
    };
    cells.into_iter().enumerate().map(store).collect()
}

/// How many flat facts are read before any is stored.
const BATCH: usize = 64;

/// Facts that wait to be stored, and the meanings of the words that have been met.
#[derive(Default)]
struct FlatFacts<'s> {
    /// Each one's kind, and its part of `fields`.
    facts: Vec<(KindId, Range<usize>)>,
    fields: Vec<Word>,
    places: Vec<Range<usize>>,
    last_kind: Option<(&'s str, KindId)>,
    symbols: FxHashMap<&'s str, Word>,
}

impl<'s> FlatFacts<'s> {
    /// `None` if it needs the compiler.
    #[inline]
    fn add(&mut self, program: &Compiled, name: &'s str, atoms: &[Atom<'s>], heap: &mut Heap) -> Option<()> {
        if self.last_kind.is_none_or(|(last, _)| last != name) {
            self.last_kind = Some((name, program.model.kind_named(name, program.owner)?));
        }
        let kind = self.last_kind?.1;
        let start = self.fields.len();
        let declared = Some(&program.model.kind(kind).fields).filter(|fields| fields.len() == atoms.len())?;
        for (field, atom) in declared.iter().zip(atoms) {
            let word = match *atom {
                Atom::Int(int) => heap.int(int),
                Atom::Text(text) => heap.string(text).ok()?,
                Atom::Word(word) => self.symbol(program, word, heap)?,
            };
            self.fields.push(field.ty.store(word, heap)?);
        }
        self.facts.push((kind, start..self.fields.len()));
        Some(())
    }

    #[inline]
    fn symbol(&mut self, program: &Compiled, word: &'s str, heap: &mut Heap) -> Option<Word> {
        const MOST_KEPT: usize = 4096;
        if let Some(&symbol) = self.symbols.get(word) {
            return Some(symbol);
        }
        let symbol = program.model.constant(word, program.owner).is_none().then(|| heap.symbol(word))?;
        if self.symbols.len() < MOST_KEPT {
            self.symbols.insert(word, symbol);
        }
        Some(symbol)
    }

    /// In a large table each fact misses the cache. Looking for them all first lets the misses overlap.
    fn hand_over(
        &mut self,
        machine: &mut Machine,
        store: &mut impl FnMut(&mut Machine, KindId, &[Word], Range<usize>) -> Result<()>,
    ) -> Result<()> {
        for same in self.facts.chunk_by(|a, b| a.0 == b.0) {
            machine.memory.table(same[0].0).expect(same.iter().map(|(_, part)| &self.fields[part.clone()]));
        }
        for ((kind, part), place) in self.facts.drain(..).zip(self.places.drain(..)) {
            store(machine, kind, &self.fields[part], place)?;
        }
        self.fields.clear();
        Ok(())
    }
}

fn written_fact(
    compiler: &mut Resolver,
    call: &Call,
    heap: &mut Heap,
    fields: &mut Vec<Word>,
) -> Option<KindId> {
    let faults = compiler.faults;
    let owner = compiler.owner;
    let mut lowerer = Lowerer::new(compiler, owner);
    let (kind, values) = lowerer.fact_to_store(call)?;
    let slots = lowerer.into_slots();
    fields.clear();
    for (column, value) in values.iter().enumerate() {
        let word = (compiler.faults == faults).then(|| compiler.evaluate(value, &slots))??;
        let stored = heap
            .import(&compiler.model.heap, word)
            .map_err(Fault::from)
            .and_then(|word| compiler.model.kind(kind).store(column, word, heap));
        fields.push(stored.map_err(|fault| compiler.report(value.span, fault.into_diagnostic())).ok()?);
    }
    (compiler.faults == faults).then_some(kind)
}

/// A fact that the caller built, as a kind and fields in their stored form.
pub(crate) fn import_fact(
    program: &Compiled,
    heap: &mut Heap,
    fact: &Fact,
) -> Result<(KindId, Vec<Word>), Fault> {
    import_fields(&program.model, heap, fact)
}

fn import_fields(model: &Model, heap: &mut Heap, fact: &Fact) -> Result<(KindId, Vec<Word>), Fault> {
    let Some(kind) = model.kind_named(fact.kind(), Owner::Policy) else {
        let help = did_you_mean(fact.kind(), model.callable_names(Owner::Policy));
        return Err(Diagnostic::error(format!("there is no fact `{}`", fact.kind())).maybe_help(help).into());
    };
    let declared = model.kind(kind);
    if declared.fields.len() != fact.fields().len() {
        let count = plural(declared.fields.len(), "field");
        return Err(Fault::new(format!("`{}` has {count}, but this is `{fact}`", declared.signature())));
    }
    let mut fields = Vec::new();
    for (column, value) in fact.fields().iter().enumerate() {
        let word = import_value(model, heap, value)?;
        fields.push(declared.store(column, word, heap)?);
    }
    Ok((kind, fields))
}

pub(crate) fn import_value(model: &Model, heap: &mut Heap, value: &Value) -> Result<Word, Fault> {
    Ok(match value {
        Value::Int(int) => heap.int(*int),
        Value::Float(float) => {
            Word::float(*float).ok_or_else(|| Fault::new(format!("{float} is not a finite number")))?
        }
        Value::Bool(bool) => Word::bool(*bool),
        Value::Symbol(name) if is_symbol(name) => heap.symbol(name),
        Value::Symbol(name) => {
            return Err(Fault::new(format!("{name:?} is not a bare word, so it must be a string")));
        }
        Value::String(text) => heap.string(text)?,
        Value::List(items) => {
            let items =
                items.iter().map(|item| import_value(model, heap, item)).collect::<Result<Vec<_>, _>>()?;
            heap.list(&items)?
        }
        Value::Fact(fact) => {
            let (kind, fields) = import_fields(model, heap, fact)?;
            heap.fact(kind, model.kind(kind).symbol, &fields)?
        }
    })
}
