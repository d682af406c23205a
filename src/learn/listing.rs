//! Copies a spec's declarations into the policy that is learnt from it, so that the policy needs no other file.

use rustc_hash::FxHashSet;

use super::spec::LearnerSpec;
use crate::syntax::ast::{Declaration, Expr, Form, Item};
use crate::syntax::walk::Part;

impl LearnerSpec {
    /// The constants, functions and queries that these names lead to, as they are written, each followed by an empty line.
    pub(super) fn listing_of<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> String {
        let mut pending = Vec::from_iter(names);
        let mut reached = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if !reached.insert(name) {
                continue;
            }
            for declaration in &self.declarations {
                if name_of(declaration) != Some(name) {
                    continue;
                }
                declaration.item.walk(&mut |part| match part {
                    Part::Call(call) => pending.push(&call.name.text),
                    Part::Expr(Expr { form: Form::Word(word), .. }) => pending.push(word),
                    Part::Expr(_) => {}
                });
            }
        }
        let mut listing = String::new();
        for declaration in &self.declarations {
            if name_of(declaration).is_some_and(|name| reached.contains(name)) {
                listing += &format!("{}{}\n\n", doc_comment(&declaration.doc), self.source_of(declaration));
            }
        }
        listing
    }

    fn source_of(&self, declaration: &Declaration) -> String {
        let location = self.program().model.sources.locate(declaration.span);
        let mut text = location.source.text[location.range.clone()].to_owned();
        // A parameter's default becomes the value that it had during learning.
        if let Item::Constant(constant) = &declaration.item
            && let Some(parameter) =
                self.policy.parameters().iter().find(|parameter| parameter.name == constant.name.text)
        {
            let default_start = (constant.value.span.start - declaration.span.start) as usize;
            text.replace_range(default_start.., &parameter.value.to_string());
        }
        text
    }

    /// `wanted`, or if that is declared already, the first of `wanted_2`, `wanted_3` and so on that is not.
    pub(super) fn fresh_name(&self, wanted: &str) -> String {
        let model = &self.program().model;
        let owner = self.program().owner;
        let mut name = wanted.to_owned();
        let mut number = 1;
        while model.callable(&name, owner).is_some() || model.constant(&name, owner).is_some() {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// A text as `///` lines.
pub(super) fn doc_comment(doc: &str) -> String {
    doc.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

fn name_of(declaration: &Declaration) -> Option<&str> {
    match &declaration.item {
        Item::Constant(constant) => Some(&constant.name.text),
        Item::Enum(declared) => Some(&declared.name.text),
        Item::Fact(kind) => Some(&kind.name.text),
        Item::Function(function) => Some(&function.name.text),
        Item::Action(action) => Some(&action.name.text),
        Item::Query(query) => Some(&query.name.text),
        _ => None,
    }
}
