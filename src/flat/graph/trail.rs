//! An undo trail for a graph. A search takes back each move that it makes, and restoring what an update
//! overwrote is much cheaper than propagating the opposite change.

/// The trail is emptied when it has this many updates, most of which are then moves of the real game.
const MAX_UPDATES: usize = 256;

/// Where a group is in its table.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Its index, plus the start of its table.
    pub entry: i64,
    pub row: u32,
}

/// A cell of a watched kind, and a state of it.
#[derive(Clone, Copy)]
pub(super) struct CellState {
    /// An index into the watched kinds.
    pub kind: usize,
    pub cell: usize,
    pub state: i64,
}

/// What the latest updates overwrote, oldest first.
#[derive(Default)]
pub(super) struct Trail {
    pub cells: Vec<CellState>,
    /// By group.
    pub places: Vec<(u32, Place)>,
    /// By address.
    pub words: Vec<(u32, i64)>,
    /// For each update, the lengths of those lists before it.
    marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    cells: usize,
    places: usize,
    words: usize,
}

impl Trail {
    pub fn begin_update(&mut self) {
        if self.marks.len() == MAX_UPDATES {
            self.clear();
        }
        self.marks.push(Mark { cells: self.cells.len(), places: self.places.len(), words: self.words.len() });
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.places.clear();
        self.words.clear();
        self.marks.clear();
    }

    /// The cells that the latest update changed, each with its earlier state.
    pub fn latest_cells(&self) -> &[CellState] {
        self.marks.last().map_or(&[], |mark| &self.cells[mark.cells..])
    }

    /// Undoes the latest update, except in its cells.
    pub fn undo(&mut self, places: &mut [Place], memory: &mut [i64]) {
        let Some(mark) = self.marks.pop() else { return };
        for &(group, place) in self.places[mark.places..].iter().rev() {
            places[group as usize] = place;
        }
        for &(address, word) in self.words[mark.words..].iter().rev() {
            memory[address as usize] = word;
        }
        self.cells.truncate(mark.cells);
        self.places.truncate(mark.places);
        self.words.truncate(mark.words);
    }
}
