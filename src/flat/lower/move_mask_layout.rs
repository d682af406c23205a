//! The layout in memory of the moves that are kept as masks.

/// Where one rule's moves are kept in memory: their count, the address of their table of codes, and then the masks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MoveMasks {
    pub start: u32,
    pub lane_count: usize,
    pub alternatives: usize,
}

impl MoveMasks {
    /// The number of words in one mask.
    pub fn width(self) -> usize {
        self.lane_count.div_ceil(64)
    }

    pub fn count_address(self) -> u32 {
        self.start
    }

    /// The word at this address holds the address of the table, which can differ from seat to seat.
    pub fn table_pointer(self) -> u32 {
        self.start + 1
    }

    pub fn mask_address(self, alternative: usize) -> u32 {
        self.start + 2 + (alternative * self.width()) as u32
    }

    pub fn end(self) -> u32 {
        self.mask_address(self.alternatives)
    }
}
