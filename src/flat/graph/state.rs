//! Change propagation: brings the nodes of a graph up to date with a position.

use super::Output;
use super::groups::{Edge, Group, Groups};
use super::rows::{BLANK, Compute, Row, Rows};
use super::trail::{CellState, Place, Trail};
use crate::flat::layout::Layout;

/// Rows are never freed, so a state starts afresh when it has this many words of them.
const MAX_WORDS_OF_ROWS: usize = 1 << 18;

/// The values of a graph's nodes for one thread, and the tables that it has filled so far.
///
/// It finds the changed cells by comparing the position with its own copy, so making and undoing moves need
/// not notify it. It then works in rounds: it looks up every stale group, and passes on every change, which makes
/// more groups stale. Whether a value has changed is hard to predict, so neither loop branches on that. Each
/// writes an item to its list in any case, and counts the item only if it is wanted.
pub(in crate::flat) struct GraphState {
    /// By group.
    places: Vec<Place>,
    rows: Rows,
    trail: Trail,
    /// The watched kinds as they were at the last update, at their own addresses.
    seen: Vec<i64>,
    /// For each watched kind, each cell's states.
    cells: Vec<Vec<Cell>>,
    /// The cells whose two states may differ, as a watched kind and a cell.
    unsettled: Vec<(usize, usize)>,
    /// The first `stale_count` are the groups whose indexes have moved. One may be here twice.
    stale: Vec<u32>,
    stale_count: usize,
    changes: Vec<Change>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    in_position: i64,
    in_graph: i64,
}

#[derive(Clone, Copy, Default)]
struct Change {
    group: u32,
    old_row: u32,
    new_row: u32,
}

impl GraphState {
    /// It describes a position in which every cell is in state 0. Its outputs in `memory` must be 0 so far.
    pub fn new(groups: &Groups, layout: &Layout, memory: &mut [i64], compute: Compute) -> Self {
        let rows = Rows::new(groups);
        let first_place = |group: &Group| Place { entry: rows.starts[group.class as usize], row: BLANK };
        let count = groups.groups.len();
        let mut state = Self {
            places: groups.groups.iter().map(first_place).collect(),
            rows,
            trail: Trail::default(),
            seen: vec![0; layout.tables as usize],
            cells: groups.watched.iter().map(|(_, readers)| vec![Cell::default(); readers.len()]).collect(),
            unsettled: Vec::new(),
            // In one round, a group changes at most once, and an edge is followed at most once.
            stale: (0..=(count + groups.edges.len()) as u32).collect(),
            stale_count: count,
            changes: vec![Change::default(); count + 1],
        };
        state.propagate(groups, memory, compute);
        state.trail.clear();
        state
    }

    #[cold]
    fn start_afresh(&mut self, groups: &Groups, layout: &Layout, memory: &mut [i64], compute: Compute) {
        for &output in groups.outputs.iter().flatten() {
            match output {
                Output::Word { address, .. } => memory[address as usize] = 0,
                Output::Term { record } => memory[record as usize..][..2].fill(0),
                Output::Member { record, bit } => {
                    memory[record as usize..=(record + 1 + bit / 64) as usize].fill(0)
                }
            }
        }
        *self = Self::new(groups, layout, memory, compute);
    }

    /// Updates every node's output in `memory`.
    pub fn update(&mut self, groups: &Groups, layout: &Layout, memory: &mut [i64], compute: Compute) {
        if self.rows.words.len() > MAX_WORDS_OF_ROWS {
            self.start_afresh(groups, layout, memory, compute);
        }
        for (kind, (id, _)) in groups.watched.iter().enumerate() {
            let relation = layout.relation(*id);
            relation.each_changed_cell(&self.seen, memory, |cell, state| {
                self.cells[kind][cell].in_position = state;
                self.unsettled.push((kind, cell));
            });
            self.seen[relation.words.clone()].copy_from_slice(&memory[relation.words.clone()]);
        }
        self.undo_what_was_taken_back(memory);
        self.move_readers_of_cells(groups);
        self.propagate(groups, memory, compute);
    }

    /// Undoes each of the latest updates if a cell that it changed is as it was before.
    fn undo_what_was_taken_back(&mut self, memory: &mut [i64]) {
        loop {
            let before = self.trail.latest_cells();
            if !before.iter().any(|old| self.cells[old.kind][old.cell].in_position == old.state) {
                return;
            }
            for &CellState { kind, cell, state } in before {
                self.cells[kind][cell].in_graph = state;
                self.unsettled.push((kind, cell));
            }
            self.trail.undo(&mut self.places, memory);
        }
    }

    /// Moves the index of each group that reads a changed cell.
    fn move_readers_of_cells(&mut self, groups: &Groups) {
        let mut has_begun = false;
        let places = &mut self.places[..];
        for (kind, cell) in self.unsettled.drain(..) {
            let Cell { in_position, in_graph } = self.cells[kind][cell];
            if in_position == in_graph {
                continue;
            }
            if !std::mem::replace(&mut has_begun, true) {
                self.trail.begin_update();
            }
            self.trail.cells.push(CellState { kind, cell, state: in_graph });
            self.cells[kind][cell].in_graph = in_position;
            let (_, readers) = &groups.watched[kind];
            let edges = &groups.edges[readers[cell].start as usize..readers[cell].end as usize];
            self.trail.places.extend(edges.iter().map(|edge| (edge.to, places[edge.to as usize])));
            for (edge, stale) in edges.iter().zip(&mut self.stale[self.stale_count..]) {
                places[edge.to as usize].entry += (in_position - in_graph) * edge.scale;
                *stale = edge.to;
            }
            self.stale_count += edges.len();
        }
    }

    fn propagate(&mut self, groups: &Groups, memory: &mut [i64], compute: Compute) {
        while self.stale_count > 0 {
            let count = self.look_up_stale(groups, memory, compute);
            self.stale_count = self.pass_on(count, groups, memory);
        }
    }

    /// Gives the stale groups their rows, and returns how many have changed.
    #[inline(never)]
    fn look_up_stale(&mut self, groups: &Groups, memory: &mut [i64], compute: Compute) -> usize {
        let places = &mut self.places[..];
        let changes = &mut self.changes[..];
        let mut array = &self.rows.array[..];
        let mut count = 0;
        for &group in &self.stale[..self.stale_count] {
            let place = &mut places[group as usize];
            let mut new_row = array.get(place.entry as usize).copied().unwrap_or(BLANK);
            if new_row == BLANK {
                let class = groups.groups[group as usize].class;
                new_row = self.rows.find(groups, class, place.entry, memory, compute);
                array = &self.rows.array;
            }
            let old_row = std::mem::replace(&mut place.row, new_row);
            changes[count] = Change { group, old_row, new_row };
            count += usize::from(new_row != old_row);
        }
        count
    }

    /// Follows the edges from the groups that have changed, and returns how many groups are stale as a result.
    #[inline(never)]
    fn pass_on(&mut self, change_count: usize, groups: &Groups, memory: &mut [i64]) -> usize {
        let words = &self.rows.words[..];
        let places = &mut self.places[..];
        let stale = &mut self.stale[..];
        let mut count = 0;
        for &Change { group, old_row, new_row } in &self.changes[..change_count] {
            let old = Row::at(words, old_row);
            let new = Row::at(words, new_row);
            if old.failures != new.failures {
                count_failures(&groups.outputs[group as usize], &old, &new, &mut self.trail, memory);
            }
            let rise_in = |edge: &Edge| new.value(edge.column) - old.value(edge.column);
            let Group { first_edge, first_reader, end, .. } = groups.groups[group as usize];
            for edge in &groups.edges[first_edge as usize..first_reader as usize] {
                let word = &mut memory[edge.to as usize];
                let before = *word;
                *word = before.wrapping_add(rise_in(edge).wrapping_mul(edge.scale));
                self.trail.words.push((edge.to, before));
            }
            for edge in &groups.edges[first_reader as usize..end as usize] {
                let rise = rise_in(edge);
                let place = &mut places[edge.to as usize];
                self.trail.places.push((edge.to, *place));
                place.entry += rise * edge.scale;
                stale[count] = edge.to;
                count += usize::from(rise != 0);
            }
        }
        count
    }
}

/// Updates the counts of failures in the records of a group's nodes.
#[cold]
fn count_failures(outputs: &[Output], old: &Row, new: &Row, trail: &mut Trail, memory: &mut [i64]) {
    for (output, column) in outputs.iter().zip(0..) {
        if let Output::Term { record } | Output::Member { record, .. } = *output {
            trail.words.push((record, memory[record as usize]));
            memory[record as usize] += (new.failures >> column & 1) - (old.failures >> column & 1);
        }
    }
}
