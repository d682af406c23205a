//! The tabulated terms of a sum, and the merging of those that overlap.
//!
//! The windows along one row share most of their cells. One table over the whole row then gives their
//! sum, so a changed cell has fewer terms to update.

use rustc_hash::FxHashMap;

use crate::value::KindId;

/// The most entries that a merged term has for one case.
const LARGEST_MERGED: usize = 4_096;
pub(super) const MOST_ENTRIES: usize = 1 << 16;

/// A cell that a term reads. Its state is 0 if it is empty, and else 1 more than the code of its field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Input {
    pub kind: KindId,
    pub cell: usize,
    pub states: usize,
}

/// Its values are in the table from `start`, case by case. The last input varies fastest.
pub(super) struct Term {
    pub start: usize,
    pub inputs: Vec<Input>,
}

pub(super) struct Terms {
    pub terms: Vec<Term>,
    pub table: Vec<i64>,
    pub cases: usize,
}

/// Terms that are to become one, by their places.
#[derive(Default)]
struct Group {
    inputs: Vec<Input>,
    members: Vec<usize>,
}

/// All that a merged table depends on: the states of each input; and for each member, the start of its
/// table and the places of its inputs.
type GroupShape = (Vec<usize>, Vec<(usize, Vec<usize>)>);

impl Term {
    /// The entries for one case.
    pub fn size(&self) -> usize {
        size_of_table(&self.inputs)
    }
}

fn size_of_table(inputs: &[Input]) -> usize {
    inputs.iter().map(|input| input.states).product()
}

impl Terms {
    /// `None` if the tables would be too large, or their sums overflow.
    pub fn merged(&self) -> Option<Self> {
        let mut merged = Self { terms: Vec::new(), table: Vec::new(), cases: self.cases };
        let mut starts: FxHashMap<GroupShape, usize> = FxHashMap::default();
        for group in self.groups() {
            let shape = self.shape_of(&group);
            if !starts.contains_key(&shape) {
                starts.insert(shape.clone(), merged.table.len());
                self.tabulate(&shape, &mut merged.table)?;
            }
            if merged.table.len() > MOST_ENTRIES {
                return None;
            }
            merged.terms.push(Term { start: starts[&shape], inputs: group.inputs });
        }
        Some(merged)
    }

    /// Each term joins the first group that has most of its inputs, and room for the rest.
    fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut readers: FxHashMap<Input, Vec<usize>> = FxHashMap::default();
        for (member, term) in self.terms.iter().enumerate() {
            let mut neighbours = term.inputs.iter().filter_map(|input| readers.get(input)).flatten();
            let place = neighbours.find(|&&place| groups[place].can_take(term)).copied();
            let place = place.unwrap_or_else(|| {
                groups.push(Group::default());
                groups.len() - 1
            });
            for input in groups[place].lacking(term) {
                groups[place].inputs.push(input);
                readers.entry(input).or_default().push(place);
            }
            groups[place].members.push(member);
        }
        groups
    }

    fn shape_of(&self, group: &Group) -> GroupShape {
        let place_of = |input: &Input| group.inputs.iter().position(|known| known == input);
        let mut members = Vec::new();
        for &member in &group.members {
            let term = &self.terms[member];
            members.push((term.start, term.inputs.iter().filter_map(place_of).collect()));
        }
        (group.inputs.iter().map(|input| input.states).collect(), members)
    }

    fn tabulate(&self, (sizes, members): &GroupShape, table: &mut Vec<i64>) -> Option<()> {
        let size: usize = sizes.iter().product();
        let mut states = vec![0; sizes.len()];
        for entry in 0..size * self.cases {
            let mut rest = entry;
            for (state, size) in states.iter_mut().zip(sizes).rev() {
                *state = rest % size;
                rest /= size;
            }
            let mut sum: i64 = 0;
            for (start, places) in members {
                let mut index = entry / size;
                for &place in places {
                    index = index * sizes[place] + states[place];
                }
                sum = sum.checked_add(self.table[start + index])?;
            }
            table.push(sum);
        }
        Some(())
    }
}

impl Group {
    fn lacking(&self, term: &Term) -> Vec<Input> {
        term.inputs.iter().copied().filter(|input| !self.inputs.contains(input)).collect()
    }

    fn can_take(&self, term: &Term) -> bool {
        let lacking = self.lacking(term);
        let size = size_of_table(&self.inputs).saturating_mul(size_of_table(&lacking));
        2 * lacking.len() < term.inputs.len() && size <= LARGEST_MERGED
    }
}
