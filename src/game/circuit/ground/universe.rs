//! The facts that a game is known to be able to have.

use rustc_hash::FxHashMap;

use super::{Grounded, Refusal, Words};
use crate::compile::Compiled;
use crate::eval::Machine;
use crate::game::circuit::Atom;
use crate::game::circuit::gates::{Gates, Literal};
use crate::value::{Heap, KindId, Word};

pub(super) struct Possible {
    pub kind: KindId,
    pub fields: Words,
    pub key: u32,
    gate: Literal,
}

#[derive(Default)]
pub(super) struct Universe {
    pub atoms: Vec<Possible>,
    /// By kind, in match order. New atoms join at the next round.
    pub sorted: Vec<Vec<Atom>>,
    /// By kind. Until some action changes one, its facts count as always there.
    pub can_change: Vec<bool>,
    /// By kind.
    pub key_columns: Vec<Vec<usize>>,
    by_fields: FxHashMap<(KindId, Words), Atom>,
    by_key: FxHashMap<(KindId, Words), Vec<Atom>>,
    /// By seat: `won` and `lost`. Then `drawn` and `over`.
    pub results: (Vec<[Atom; 2]>, [Atom; 2]),
    pub has_grown: bool,
    may_grow: bool,
}

impl Universe {
    pub fn new(
        program: &Compiled,
        origin: &Machine,
        heap: &mut Heap,
        gates: &mut Gates,
        budget: u64,
    ) -> Grounded<Self> {
        if origin.memory.count() as u64 > budget {
            return Err(Refusal::OverBudget);
        }
        let (game, kinds) = (program.game(), &program.code.kinds);
        let mut universe = Self {
            sorted: vec![Vec::new(); kinds.len()],
            can_change: vec![false; kinds.len()],
            key_columns: kinds.iter().map(|kind| kind.unique_columns()).collect(),
            may_grow: true,
            ..Self::default()
        };
        let mut status = |kind, fields: &[Word]| universe.asserted(kind, fields, gates).unwrap_or_default();
        for &player in &game.players {
            status(game.turn, &[player]);
        }
        let by_seat =
            game.players.iter().map(|&player| [game.won, game.lost].map(|kind| status(kind, &[player])));
        universe.results = (by_seat.collect(), [game.drawn, game.over].map(|kind| status(kind, &[])));
        for fact in origin.memory.facts_of(&program.code.positional) {
            let fields = origin.memory.fields(fact).iter().map(|&field| heap.import(&origin.heap, field));
            universe.find_or_add(
                fact.kind,
                &fields.collect::<Result<Words, _>>().or(Err(Refusal::Unsuited))?,
                gates,
            );
        }
        Ok(universe)
    }

    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    pub fn get(&self, atom: Atom) -> &Possible {
        &self.atoms[atom as usize]
    }

    pub fn begin_round(&mut self, heap: &Heap, may_grow: bool) {
        (self.has_grown, self.may_grow) = (false, may_grow);
        self.sorted.iter_mut().for_each(Vec::clear);
        self.atoms
            .iter()
            .zip(0..)
            .for_each(|(possible, atom)| self.sorted[possible.kind as usize].push(atom));
        let fields = |atom: &Atom| &self.atoms[*atom as usize].fields;
        self.sorted.iter_mut().for_each(|atoms| atoms.sort_by(|a, b| heap.compare_all(fields(a), fields(b))));
    }

    pub fn is_there(&self, atom: Atom) -> Literal {
        let possible = self.get(atom);
        if self.can_change[possible.kind as usize] { possible.gate } else { Literal::TRUE }
    }

    /// At most one of them is there at a time.
    pub fn with_key(&self, kind: KindId, key: Words) -> &[Atom] {
        self.by_key.get(&(kind, key)).map_or(&[], Vec::as_slice)
    }

    fn key_of(&self, kind: KindId, fields: &[Word]) -> Words {
        self.key_columns[kind as usize].iter().map(|&column| fields[column]).collect()
    }

    pub fn find(&self, kind: KindId, fields: &[Word]) -> Option<Atom> {
        self.by_fields.get(&(kind, fields.into())).copied()
    }

    pub fn note_change(&mut self, kind: KindId) {
        self.has_grown |= !std::mem::replace(&mut self.can_change[kind as usize], true);
    }

    /// `None` if it is new, and it is too late for that.
    pub fn asserted(&mut self, kind: KindId, fields: &[Word], gates: &mut Gates) -> Option<Atom> {
        self.note_change(kind);
        self.find_or_add(kind, fields, gates)
    }

    fn find_or_add(&mut self, kind: KindId, fields: &[Word], gates: &mut Gates) -> Option<Atom> {
        let known = self.find(kind, fields);
        if known.is_some() || !self.may_grow {
            return known;
        }
        let (atom, new_key) = (self.atoms.len() as Atom, self.by_key.len() as u32);
        let rivals = self.by_key.entry((kind, self.key_of(kind, fields))).or_default();
        let rival = rivals.first().map(|&rival| &self.atoms[rival as usize]);
        let (key, gate) =
            (rival.map_or(new_key, |rival| rival.key), gates.fact(atom, rival.map(|rival| rival.gate)));
        rivals.push(atom);
        self.by_fields.insert((kind, fields.into()), atom);
        self.atoms.push(Possible { kind, fields: fields.into(), key, gate });
        self.has_grown = true;
        Some(atom)
    }
}
