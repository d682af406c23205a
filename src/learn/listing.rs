//! Copies a lesson's declarations into the policy that is written from it, so that this stands alone.

use rustc_hash::FxHashSet;

use super::LearnerSpec;
use crate::syntax::ast::{Declaration, Expr, Form, Item};
use crate::syntax::walk::Part;

pub(super) fn bears_on_learning(declaration: &Declaration) -> bool {
    !matches!(declaration.item, Item::Test(_) | Item::Board(_) | Item::Policy(_))
}

impl LearnerSpec {
    /// The constants, functions and queries that these names lead to, as they are written, each followed by an empty line.
    pub(super) fn listing_of<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> String {
        let mut pending = Vec::from_iter(names);
        let mut reached = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if !reached.insert(name) {
                continue;
            }
            for declaration in
                self.declarations.iter().filter(|declaration| name_of(declaration) == Some(name))
            {
                declaration.item.walk(&mut |part| match part {
                    Part::Call(call) => pending.push(&call.name.text),
                    Part::Expr(Expr { form: Form::Word(word), .. }) => pending.push(word),
                    Part::Expr(_) => {}
                });
            }
        }
        let kept = self
            .declarations
            .iter()
            .filter(|declaration| name_of(declaration).is_some_and(|name| reached.contains(name)));
        kept.map(|declaration| format!("{}{}\n\n", commented(&declaration.doc), self.written(declaration)))
            .collect()
    }

    fn written(&self, declaration: &Declaration) -> String {
        let location = self.program().model.sources.locate(declaration.span);
        let mut text = location.source.text[location.range.clone()].to_owned();
        // Its default would not be what was learnt with.
        if let Item::Constant(constant) = &declaration.item
            && let Some(parameter) =
                self.policy.parameters().iter().find(|parameter| parameter.name == constant.name.text)
        {
            text.replace_range(
                (constant.value.span.start - declaration.span.start) as usize..,
                &parameter.value.to_string(),
            );
        }
        text
    }

    /// A name that nothing has taken.
    pub(super) fn fresh_name(&self, wanted: &str) -> String {
        let model = &self.program().model;
        let owner = self.program().owner;
        let is_free =
            |name: &String| model.callable(name, owner).is_none() && model.constant(name, owner).is_none();
        (1..)
            .map(|number| if number == 1 { wanted.to_owned() } else { format!("{wanted}_{number}") })
            .find(is_free)
            .unwrap_or_default()
    }
}

pub(super) fn commented(doc: &str) -> String {
    doc.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

fn name_of(declaration: &Declaration) -> Option<&str> {
    match &declaration.item {
        Item::Constant(constant) => Some(&constant.name.text),
        Item::Enum(declared) => Some(&declared.name.text),
        Item::Fact(kind) => Some(&kind.name.text),
        Item::Function(function) => Some(&function.name.text),
        Item::Query(query) => Some(&query.name.text),
        _ => None,
    }
}
