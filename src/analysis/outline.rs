//! A file's declarations, as a tree of names.

use std::ops::Range;

use super::file::Analysis;
use super::index::Sort;
use crate::source::Span;
use crate::syntax::ast::{Declaration, Item, Name, Rule};

pub(crate) struct OutlineEntry {
    pub name: String,
    /// `None` for a declaration that makes no name, such as `init` or a test.
    pub sort: Option<Sort>,
    pub detail: String,
    pub range: Range<usize>,
    pub name_range: Range<usize>,
    pub children: Vec<OutlineEntry>,
}

impl Analysis {
    pub fn outline(&self) -> Vec<OutlineEntry> {
        let mut entries: Vec<OutlineEntry> = Vec::new();
        for declaration in &self.own().tree.declarations {
            let Some(entry) = self.entry(declaration) else { continue };
            match (&declaration.item, entries.last_mut()) {
                (Item::Rule(Rule { module: Some(_), .. }), Some(module)) => module.children.push(entry),
                _ => entries.push(entry),
            }
        }
        entries
    }

    /// Each test's name, and where the test is.
    pub fn tests(&self) -> Vec<(&str, Range<usize>)> {
        let mut tests = Vec::new();
        for declaration in &self.own().tree.declarations {
            if let Item::Test(test) = &declaration.item {
                tests.push((test.name.text.as_str(), declaration.span.range()));
            }
        }
        tests
    }

    fn entry(&self, declaration: &Declaration) -> Option<OutlineEntry> {
        let span = declaration.span;
        let unnamed = |title: String| OutlineEntry {
            name: title,
            sort: None,
            detail: String::new(),
            range: span.range(),
            name_range: span.start as usize..span.start as usize,
            children: Vec::new(),
        };
        let (name, parts): (&Name, Vec<&Name>) = match &declaration.item {
            Item::Fact(kind) => (&kind.name, kind.fields.iter().map(|field| &field.name).collect()),
            Item::Enum(declared) => (&declared.name, declared.members.iter().collect()),
            Item::Constant(constant) => (&constant.name, Vec::new()),
            Item::Function(function) => (&function.name, Vec::new()),
            Item::Query(query) => (&query.name, Vec::new()),
            Item::Action(action) => (&action.name, Vec::new()),
            Item::Rule(rule) => (&rule.name, Vec::new()),
            Item::Module(name) => (name, Vec::new()),
            Item::Network(network) => (&network.call.name, Vec::new()),
            Item::Init(_) => return Some(unnamed("init".to_owned())),
            Item::Board(_) => return Some(unnamed("board".to_owned())),
            Item::Game(game) => return Some(unnamed(format!("game {}", game.name.text))),
            Item::Search(call) => return Some(unnamed(format!("search {}", call.name.text))),
            Item::Evolve(learner) => return Some(unnamed(format!("evolve {}", learner.call.name.text))),
            Item::Test(test) => return Some(unnamed(format!("test {:?}", test.name.text))),
            Item::Use(_) | Item::Strategy(_) | Item::Policy(_) | Item::Extends(_) | Item::Ties(_) => {
                return None;
            }
        };
        let mut entry = self.named_entry(name, span)?;
        entry.children = parts.into_iter().filter_map(|part| self.named_entry(part, part.span)).collect();
        Some(entry)
    }

    fn named_entry(&self, name: &Name, whole: Span) -> Option<OutlineEntry> {
        let id = self.index.declared_at(name.span)?;
        Some(OutlineEntry {
            name: name.text.clone(),
            sort: Some(self.index[id].sort),
            detail: self.signature(id),
            range: whole.range(),
            name_range: name.span.range(),
            children: Vec::new(),
        })
    }
}
