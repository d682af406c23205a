//! The tabulated terms of a sum, and the merging of those that overlap.
//!
//! The windows along one row share most of their cells. One table over the whole row then gives their
//! sum, so a changed cell has fewer terms to update.

use rustc_hash::FxHashMap;

use crate::value::KindId;

/// The maximum number of entries that a merged term has for one case.
const MAX_MERGED_ENTRIES: usize = 4_096;
pub(super) const MAX_ENTRIES: usize = 1 << 16;

/// A cell that a term reads. Its state is 0 if it is empty, and else 1 more than the code of its field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Input {
    pub kind: KindId,
    pub cell: usize,
    pub states: usize,
}

/// A term, whose values are in the shared table from `start` on, case by case. The last input varies fastest.
pub(super) struct Term {
    pub start: usize,
    pub inputs: Vec<Input>,
}

pub(super) struct Terms {
    pub terms: Vec<Term>,
    pub table: Vec<i64>,
    pub cases: usize,
}

/// Terms that are to be merged into one. `members` holds their indexes.
#[derive(Default)]
struct Group {
    inputs: Vec<Input>,
    members: Vec<usize>,
}

/// Everything that a merged table depends on. Groups of the same shape share a table.
#[derive(Clone, PartialEq, Eq, Hash)]
struct GroupShape {
    /// The number of states of each input.
    sizes: Vec<usize>,
    members: Vec<MemberShape>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct MemberShape {
    /// The start of the member's own table.
    start: usize,
    /// The index of each of its inputs among the group's.
    inputs: Vec<usize>,
}

impl Term {
    /// The number of entries for one case.
    pub fn size(&self) -> usize {
        size_of_table(&self.inputs)
    }
}

fn size_of_table(inputs: &[Input]) -> usize {
    inputs.iter().map(|input| input.states).product()
}

impl Terms {
    /// Merges the terms that overlap. `None` if the tables would be too large, or a sum would overflow.
    pub fn merged(&self) -> Option<Self> {
        let mut merged = Self { terms: Vec::new(), table: Vec::new(), cases: self.cases };
        let mut starts: FxHashMap<GroupShape, usize> = FxHashMap::default();
        for group in self.groups() {
            let shape = self.shape_of(&group);
            if !starts.contains_key(&shape) {
                starts.insert(shape.clone(), merged.table.len());
                self.tabulate(&shape, &mut merged.table)?;
            }
            if merged.table.len() > MAX_ENTRIES {
                return None;
            }
            merged.terms.push(Term { start: starts[&shape], inputs: group.inputs });
        }
        Some(merged)
    }

    /// Groups the terms greedily. Each joins the first group found that has most of its inputs, and room for the rest.
    fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut readers: FxHashMap<Input, Vec<usize>> = FxHashMap::default();
        for (member, term) in self.terms.iter().enumerate() {
            let mut neighbours = term.inputs.iter().filter_map(|input| readers.get(input)).flatten();
            let index = neighbours.find(|&&index| groups[index].can_take(term)).copied();
            let index = index.unwrap_or_else(|| {
                groups.push(Group::default());
                groups.len() - 1
            });
            for input in groups[index].missing_inputs(term) {
                groups[index].inputs.push(input);
                readers.entry(input).or_default().push(index);
            }
            groups[index].members.push(member);
        }
        groups
    }

    fn shape_of(&self, group: &Group) -> GroupShape {
        let index_of = |input: &Input| group.inputs.iter().position(|known| known == input);
        let mut members = Vec::new();
        for &member in &group.members {
            let term = &self.terms[member];
            members.push(MemberShape {
                start: term.start,
                inputs: term.inputs.iter().filter_map(index_of).collect(),
            });
        }
        GroupShape { sizes: group.inputs.iter().map(|input| input.states).collect(), members }
    }

    /// Appends the merged table of a group to `table`. `None` if a sum overflows.
    fn tabulate(&self, shape: &GroupShape, table: &mut Vec<i64>) -> Option<()> {
        let GroupShape { sizes, members } = shape;
        let size: usize = sizes.iter().product();
        let mut states = vec![0; sizes.len()];
        for entry in 0..size * self.cases {
            let mut rest = entry;
            for (state, size) in states.iter_mut().zip(sizes).rev() {
                *state = rest % size;
                rest /= size;
            }
            let mut sum: i64 = 0;
            for MemberShape { start, inputs } in members {
                let mut index = entry / size;
                for &input in inputs {
                    index = index * sizes[input] + states[input];
                }
                sum = sum.checked_add(self.table[start + index])?;
            }
            table.push(sum);
        }
        Some(())
    }
}

impl Group {
    fn missing_inputs(&self, term: &Term) -> Vec<Input> {
        term.inputs.iter().copied().filter(|input| !self.inputs.contains(input)).collect()
    }

    fn can_take(&self, term: &Term) -> bool {
        let missing_inputs = self.missing_inputs(term);
        let size = size_of_table(&self.inputs).saturating_mul(size_of_table(&missing_inputs));
        2 * missing_inputs.len() < term.inputs.len() && size <= MAX_MERGED_ENTRIES
    }
}
