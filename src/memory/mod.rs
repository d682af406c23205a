//! Working memory: every fact, its indexes, and the trail that can undo any change.
//!
//! Rows are only ever appended, so a table is in order of age, and a row's number stays valid
//! until the next [`Memory::compact`]. A `modify` retires one row and appends its successor.

mod buckets;
mod database;
mod index;
mod ordered;
mod row;
mod schema;
mod table;
mod treap;

pub(crate) use database::{Change, Mark, Memory, Renumbering};
pub(crate) use ordered::{Bound, Bounds, NODES_TO_FIND_A_RANGE, OrderedColumns, Walk};
pub(crate) use row::{Compaction, FactRef, NO_ROW, Row};
pub(crate) use schema::{Field, Schema};
pub(crate) use table::{EVERY_ROW, Table, UNIQUE, digest_of};
pub(crate) use treap::{NO_NODE, Nodes, Treaps};
