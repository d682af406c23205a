//! The one array that flat code works on.

use crate::flat::layout::Layout;

/// Empty memory for a program, with its tables of constants in place.
pub(in crate::flat) fn memory_with(layout: &Layout, tables: &[i64]) -> Box<[i64]> {
    let mut memory = vec![0; memory_length(layout, tables)].into_boxed_slice();
    memory[layout.tables as usize..][..tables.len()].copy_from_slice(tables);
    memory
}

/// Twice a power of two. Every base address lies in the first half, and every index is masked to be less
/// than half, so their sum is always in bounds.
pub(super) fn memory_length(layout: &Layout, tables: &[i64]) -> usize {
    2 * (layout.tables as usize + tables.len() + 1).next_power_of_two()
}
