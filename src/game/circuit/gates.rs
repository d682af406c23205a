//! Formulas over facts, each stored once.

use std::ops::Not;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Atom;

/// A gate, or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn of(gate: usize) -> Self {
        Self((gate as u32) << 1)
    }

    #[inline]
    pub fn gate(self) -> usize {
        self.0 as usize >> 1
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The same sign on another gate.
    pub fn moved_to(self, gate: usize) -> Self {
        Self(Self::of(gate).0 | self.0 & 1)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What is supposed to hold.
pub(super) type Path = SmallVec<[Literal; 8]>;

pub(super) enum Gate {
    Fact(Atom),
    All(Path),
    /// Adds the weights of the inputs that are on. A [`Gate::Total`] follows for each sum, from 0.
    Tally(Vec<(Literal, u16)>),
    /// With its tally's place.
    Total(usize),
}

/// A gate comes after its inputs.
pub(super) struct Gates {
    pub gates: Vec<Gate>,
    /// At most one gate of a group is on. A group is named by its first gate.
    groups: Vec<usize>,
    depths: Vec<u32>,
    conjunctions: FxHashMap<Path, Literal>,
    tallies: FxHashMap<Vec<(Literal, u16)>, usize>,
}

impl Gates {
    pub fn new() -> Self {
        Self {
            gates: vec![Gate::All(Path::new())],
            groups: vec![0],
            depths: vec![0],
            conjunctions: FxHashMap::default(),
            tallies: FxHashMap::default(),
        }
    }

    fn add(&mut self, gate: Gate, group: Option<usize>) -> usize {
        let below = match &gate {
            Gate::Fact(_) => None,
            Gate::All(inputs) => inputs.iter().map(|input| self.depths[input.gate()]).max(),
            Gate::Tally(inputs) => inputs.iter().map(|(input, _)| self.depths[input.gate()]).max(),
            Gate::Total(tally) => Some(self.depths[*tally]),
        };
        self.depths.push(below.map_or(0, |depth| depth + 1));
        self.groups.push(group.unwrap_or(self.gates.len()));
        self.gates.push(gate);
        self.gates.len() - 1
    }

    pub fn depth(&self, gate: usize) -> u32 {
        self.depths[gate]
    }

    /// `rival` is a fact with the same key, if there is one.
    pub fn fact(&mut self, atom: Atom, rival: Option<Literal>) -> Literal {
        Literal::of(self.add(Gate::Fact(atom), rival.map(|rival| self.groups[rival.gate()])))
    }

    /// Whether the first rules out the second, which is on another gate.
    fn excludes(&self, known: Literal, gate: usize) -> bool {
        !known.is_negated() && known.gate() != gate && self.groups[known.gate()] == self.groups[gate]
    }

    /// Adds to a path, and says whether it can still hold.
    pub fn suppose(&self, path: &mut Path, literal: Literal) -> bool {
        /// Longer conjunctions stay whole, so that they are shared.
        const SHORT: usize = 8;
        match &self.gates[literal.gate()] {
            _ if literal == Literal::FALSE || path.contains(&!literal) => false,
            _ if path.contains(&literal) => true,
            Gate::All(inputs) if !literal.is_negated() && inputs.len() <= SHORT => {
                inputs.iter().all(|&input| self.suppose(path, input))
            }
            _ if path.iter().any(|&known| self.excludes(known, literal.gate())) => literal.is_negated(),
            _ => {
                path.push(literal);
                true
            }
        }
    }

    pub fn all(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        let mut inputs: Path = literals.into_iter().filter(|&literal| literal != Literal::TRUE).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => Literal::TRUE,
            [only] => only,
            [Literal::FALSE, ..] => Literal::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Literal::FALSE,
            _ => self.conjunctions.get(&inputs).copied().unwrap_or_else(|| {
                let made = Literal::of(self.add(Gate::All(inputs.clone()), None));
                self.conjunctions.insert(inputs, made);
                made
            }),
        }
    }

    pub fn any(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        !self.all(literals.into_iter().map(Not::not))
    }

    /// For each sum from 0, whether the inputs that are on add up to it.
    pub fn totals(&mut self, inputs: Vec<(Literal, u16)>) -> impl Iterator<Item = Literal> + use<> {
        let most: usize = inputs.iter().map(|&(_, weight)| usize::from(weight)).sum();
        let tally = self.tallies.get(&inputs).copied().unwrap_or_else(|| {
            let tally = self.add(Gate::Tally(inputs.clone()), None);
            for _ in 0..=most {
                self.add(Gate::Total(tally), Some(tally));
            }
            self.tallies.insert(inputs, tally);
            tally
        });
        (tally + 1..=tally + 1 + most).map(Literal::of)
    }
}
