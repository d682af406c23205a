//! Parses text into an abstract syntax tree with spans. This layer knows no names and no types.
//!
//! The parser is a parsing expression grammar (PEG), `grammar/rules.pest`, from which pest generates the code. pest
//! gives a tree of untyped *pairs*, each a grammar rule with the text that it matched, and `AstBuilder` turns that into
//! the types of [`ast`]. Start with `parse.rs`.

mod actions;
mod advice;
pub(crate) mod ast;
mod board;
mod builder;
mod declarations;
mod equality;
mod expected;
mod expressions;
pub(crate) mod facts;
mod foreign_signs;
mod foreign_syntax;
pub(crate) mod format;
#[cfg(feature = "cli")]
mod formatter;
mod grammar;
pub(crate) mod keywords;
mod parse;
#[cfg(feature = "cli")]
mod patch;
#[cfg(feature = "cli")]
mod recovery;
mod repair;
mod scanner;
pub(crate) mod test;
pub(crate) mod tokens;
pub(crate) mod walk;

pub(crate) use builder::{MAX_NESTING, exact_capacity};
#[cfg(feature = "cli")]
pub(crate) use formatter::{format_text, format_to_depth};
#[cfg(feature = "cli")]
pub(crate) use parse::parse_breakpoint;
pub(crate) use parse::{MAX_ERRORS, parse_conditions, parse_expression, parse_file};
#[cfg(feature = "cli")]
pub(crate) use recovery::{Tree, parse_test_part, parse_with_recovery, what_may_follow};
#[cfg(feature = "cli")]
pub(crate) use scanner::has_comment;
#[cfg(feature = "studio")]
pub(crate) use scanner::strings;
pub(crate) use scanner::{line_comments, skip_gap};
