//! Reads and writes the facts that come from outside the rules: a `.facts` file, a list of moves, or a table in CSV, TSV
//! or JSON. A compiled program supplies the kinds and the types of their fields. Start with `reading.rs`.

mod cell;
mod delimited;
mod delimited_rows;
mod facts_file;
mod import;
mod json;
mod literal;
mod names;
mod number;
mod omissions;
mod reading;
mod row;
#[cfg(feature = "cli")]
mod writing;

#[cfg(feature = "cli")]
pub(crate) use cell::as_text;
#[cfg(feature = "cli")]
pub(crate) use delimited_rows::line as csv_line;
pub(crate) use import::{import_fact, import_value};
pub(crate) use reading::{parse_facts, read_facts, read_facts_with_ranges};
#[cfg(feature = "cli")]
pub(crate) use writing::{Export, as_facts};
