//! One term of an evaluation, with the terms that add up to it.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::bindings::written;
use super::figures::{figure, signed};
use crate::source::{Location, counted, grouped};
use crate::value::{Fact, Value};

/// How many terms are given below an evaluation, unless more are asked for.
pub(crate) const DEFAULT_TERMS: usize = 12;

/// A term's facts go on a row of their own if they would make its row wider than this.
const MAX_WIDTH: usize = 100;

/// A part of an evaluation. Its value is what it adds to the whole, so it includes any sign or factor that
/// is applied further up.
///
/// It displays as a tree, and with `{:#}` lists every fact. [`Player::explain_moves`](crate::Player::explain_moves)
/// has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Term {
    /// What it stands for.
    pub kind: TermKind,
    /// What it adds.
    pub value: f64,
    /// How many terms it stands for, which is 1 unless it is a group or the rest.
    pub count: usize,
    /// Its expression, with values for the variables that were not worked out from facts.
    pub text: String,
    /// The operation that gave its value, with values for the operands, as in `20 * 3`.
    pub worked: Option<String>,
    /// For an item of an aggregate: the variables that neither its text nor its facts show.
    pub bindings: Vec<(String, Value)>,
    /// Where its expression is.
    pub location: Option<Location>,
    /// The facts that it rests on, apart from those that its parts and inputs give.
    pub facts: Vec<Fact>,
    /// Whether it rests on more facts than those.
    pub has_more_facts: bool,
    /// The terms that add up to it, largest first. Those that are 0 are left out.
    pub parts: Vec<Term>,
    /// If it is not a sum, as `sqrt(a + b)` is not: the operands that are.
    pub inputs: Vec<Term>,
    /// How many parts or inputs it has, if there was no room for any.
    pub omitted: usize,
    /// If its value is a difference between two positions: what it adds in each.
    pub compared: Option<[f64; 2]>,
}

/// What a [`Term`] stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TermKind {
    /// One expression.
    Expression,
    /// An expression whose value comes from a network, or from a `native` function with no body.
    Native,
    /// Items of an aggregate that have the same value. Its text and facts are those of the first.
    Group,
    /// The smallest parts, for which there was no room.
    Rest,
}

impl Term {
    pub(super) fn new(kind: TermKind, value: f64, count: usize) -> Self {
        Self {
            kind,
            // Adding 0 turns -0 into 0.
            value: value + 0.0,
            count,
            text: String::new(),
            worked: None,
            bindings: Vec::new(),
            location: None,
            facts: Vec::new(),
            has_more_facts: false,
            parts: Vec::new(),
            inputs: Vec::new(),
            omitted: 0,
            compared: None,
        }
    }

    /// How many rows of the tree are below it.
    pub(super) fn descendants(&self) -> usize {
        self.parts.iter().chain(&self.inputs).map(|child| 1 + child.descendants()).sum()
    }

    /// The tree, with up to `max_facts` facts for each term.
    pub(super) fn tree(&self, max_facts: usize) -> String {
        let mut rows = Vec::new();
        self.draw(&figure(self.value), "", max_facts, &mut rows);
        rows.join("\n")
    }

    /// `lead` goes before its description, and `indent` before each later row.
    fn draw(&self, lead: &str, indent: &str, max_facts: usize, rows: &mut Vec<String>) {
        let mut children = Vec::new();
        for part in &self.parts {
            children.push((signed(part.value), part));
        }
        for input in &self.inputs {
            children.push((format!("from {}", figure(input.value)), input));
        }
        let row = format!("{lead}  {}", self.description());
        let facts = self.listed_facts(max_facts);
        if facts.is_empty() {
            rows.push(row);
        } else if row.width() + 2 + facts.width() <= MAX_WIDTH {
            rows.push(format!("{row}  {facts}"));
        } else {
            let trunk = format!("{indent}{}", if children.is_empty() { "" } else { "│" });
            rows.push(row);
            rows.push(format!("{trunk:width$}  {facts}", width = lead.width()));
        }
        let width = children.iter().map(|(value, _)| value.len()).max().unwrap_or(0);
        for (index, (value, child)) in children.iter().enumerate() {
            let is_last = index + 1 == children.len();
            let branch = if is_last { "└─ " } else { "├─ " };
            let trunk = if is_last { "   " } else { "│  " };
            child.draw(
                &format!("{indent}{branch}{value:>width$}"),
                &format!("{indent}{trunk}"),
                max_facts,
                rows,
            );
        }
    }

    fn description(&self) -> String {
        let count = self.count as u64;
        let mut text = match self.kind {
            TermKind::Rest => return counted(count, "more term"),
            TermKind::Group => {
                format!("{} × {}, such as {}", grouped(count), figure(self.value / count as f64), self.text)
            }
            TermKind::Expression | TermKind::Native => self.text.clone(),
        };
        if let Some(worked) = &self.worked {
            text += &format!(" = {worked}");
        }
        if !self.bindings.is_empty() {
            text += &format!(" for {}", written(&self.bindings));
        }
        if let Some([own, other]) = self.compared {
            text += &format!(": {} against {}", figure(own), figure(other));
        }
        if self.kind == TermKind::Native {
            text += ", from native code or a network";
        } else if self.omitted > 1 {
            text += &format!(", of {}", counted(self.omitted as u64, "term"));
        }
        text
    }

    /// As in "{cell(1, 1, x), cell(1, 2, x) and 3 more}".
    fn listed_facts(&self, max: usize) -> String {
        if self.facts.is_empty() {
            return String::new();
        }
        let shown: Vec<String> = self.facts.iter().take(max).map(ToString::to_string).collect();
        let more = match self.facts.len() - shown.len() {
            _ if self.has_more_facts => " and more".to_owned(),
            0 => String::new(),
            hidden => format!(" and {hidden} more"),
        };
        format!("{{{}{more}}}", shown.join(", "))
    }
}

/// How many facts are listed for each of this many terms.
pub(super) fn facts_for(max_terms: usize) -> usize {
    (max_terms / 3).max(4)
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tree(if f.alternate() { usize::MAX } else { facts_for(DEFAULT_TERMS) }))
    }
}
