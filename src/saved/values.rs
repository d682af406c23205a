//! Values to and from their saved form. Each string, list or fact is written once, since many facts may share it.

use rustc_hash::FxHashMap;

use super::format::{Cell, Compound};
use crate::compile::{Model, Owner};
use crate::eval::Fault;
use crate::value::{Heap, KindId, View, Word};

pub(super) struct ValueWriter<'a> {
    heap: &'a Heap,
    indexes: FxHashMap<Word, usize>,
    pub compounds: Vec<Compound>,
}

impl<'a> ValueWriter<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self { heap, indexes: FxHashMap::default(), compounds: Vec::new() }
    }

    pub fn cells(&mut self, words: &[Word]) -> Vec<Cell> {
        words.iter().map(|&word| self.cell(word)).collect()
    }

    fn cell(&mut self, word: Word) -> Cell {
        if let Some(&index) = self.indexes.get(&word) {
            return Cell::Compound([index]);
        }
        let compound = match self.heap.view(word) {
            View::Int(int) => return Cell::Int(int),
            View::Float(float) => return Cell::Float(float),
            View::Bool(bool) => return Cell::Bool(bool),
            View::Symbol(name) => return Cell::Symbol(name.to_owned()),
            View::Nothing => unreachable!("every field and every variable of a match has a value"),
            View::String(text) => Compound::String(text.to_owned()),
            View::List(items) => Compound::List(self.cells(items)),
            View::Fact(_, name, fields) => {
                Compound::Fact(self.heap.text(name).to_owned(), self.cells(fields))
            }
        };
        self.indexes.insert(word, self.compounds.len());
        self.compounds.push(compound);
        Cell::Compound([self.compounds.len() - 1])
    }
}

pub(super) struct ValueReader<'a> {
    model: &'a Model,
    compounds: Vec<Word>,
}

impl<'a> ValueReader<'a> {
    pub fn new(model: &'a Model, heap: &mut Heap, compounds: &[Compound]) -> Result<Self, Fault> {
        let mut reader = Self { model, compounds: Vec::new() };
        for compound in compounds {
            let word = match compound {
                Compound::String(text) => heap.string(text)?,
                Compound::List(items) => {
                    let items = reader.words(heap, items)?;
                    heap.list(&items)?
                }
                Compound::Fact(name, fields) => {
                    let (kind, fields) = reader.fact(heap, name, fields)?;
                    heap.fact(kind, model.kind(kind).symbol, &fields)?
                }
            };
            reader.compounds.push(word);
        }
        Ok(reader)
    }

    pub fn words(&self, heap: &mut Heap, cells: &[Cell]) -> Result<Vec<Word>, Fault> {
        let mut words = Vec::with_capacity(cells.len());
        for cell in cells {
            let word = match cell {
                Cell::Int(int) => Some(heap.int(*int)),
                Cell::Float(float) => Word::float(*float),
                Cell::Bool(bool) => Some(Word::bool(*bool)),
                Cell::Symbol(name) => Some(heap.symbol(name)),
                Cell::Compound([index]) => self.compounds.get(*index).copied(),
            };
            words.push(word.ok_or_else(|| Fault::new("it refers to a value that it does not hold"))?);
        }
        Ok(words)
    }

    pub fn fact(&self, heap: &mut Heap, name: &str, cells: &[Cell]) -> Result<(KindId, Vec<Word>), Fault> {
        let kind = self.model.kind_named(name, Owner::Base);
        let Some(kind) = kind.filter(|&kind| self.model.kind(kind).fields.len() == cells.len()) else {
            return Err(Fault::new(format!("the rules have no such fact as its `{name}`")));
        };
        let mut fields = self.words(heap, cells)?;
        for (column, field) in fields.iter_mut().enumerate() {
            *field = self.model.kind(kind).store(column, *field, heap)?;
        }
        Ok((kind, fields))
    }
}
