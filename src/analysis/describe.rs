//! What to say of a name: its type or its signature, and its `///` comment.

use std::ops::Range;

use super::file::Analysis;
use super::index::{DefinitionId, Sort};
use crate::compile::{Callable, Constant};
use crate::source::Span;
use crate::value::Type;

/// A longer declaration is cut short.
const MAX_LINES: usize = 16;

pub(crate) struct Hover {
    pub range: Range<usize>,
    /// In the rule language.
    pub code: String,
    pub doc: String,
}

impl Analysis {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let occurrence = self.occurrence_at(offset)?;
        let id = occurrence.definition;
        let definition = &self.index[id];
        let code = match (definition.sort, definition.declaration) {
            (Sort::Fact | Sort::Enum, Some(span)) => first_lines(self.text_of(span)),
            (Sort::Variable, _) => {
                self.with_type(&definition.name, self.type_at(occurrence.span).or(self.type_of(id)))
            }
            _ => self.signature(id),
        };
        let mut doc = definition.doc.clone();
        if let Some(whole) = definition.whole {
            let role = match definition.sort {
                Sort::Field => "field",
                Sort::Variable => "parameter",
                _ => "member",
            };
            let whole = &self.index[whole];
            doc = format!("A {role} of `{}`.\n\n{}", whole.name, whole.doc).trim_end().to_owned();
        }
        Some(Hover { range: occurrence.span.range(), code, doc })
    }

    /// On one line, as a declaration would give it, with the types that were worked out.
    pub(super) fn signature(&self, id: DefinitionId) -> String {
        let definition = &self.index[id];
        let name = &definition.name;
        let noun = definition.sort.noun();
        match definition.sort {
            Sort::Variable | Sort::Field => self.with_type(name, self.type_of(id)),
            Sort::BuiltIn => format!("{name}({})", self.parts_with_types(id).join(", ")),
            Sort::Fact | Sort::Move | Sort::Function | Sort::Query | Sort::Action => {
                let head = format!("{noun} {name}({})", self.parts_with_types(id).join(", "));
                match self.type_of(id) {
                    Some(result) if *result != Type::Any => format!("{head} -> {}", self.type_name(result)),
                    _ => head,
                }
            }
            Sort::Constant | Sort::Parameter => {
                let model = &self.partial.resolution.model;
                match model.constant(name, definition.owner) {
                    Some(Constant::Value(value, ty)) => {
                        format!("{noun} {} = {}", self.with_type(name, Some(ty)), model.heap.show(*value))
                    }
                    _ => format!("{noun} {name}"),
                }
            }
            Sort::Rule | Sort::Module | Sort::Enum | Sort::Symbol | Sort::Type => format!("{noun} {name}"),
        }
    }

    pub(super) fn parts_with_types(&self, whole: DefinitionId) -> Vec<String> {
        let mut parts = Vec::new();
        for &part in &self.index[whole].parts {
            let ty = self.type_of(part).filter(|&ty| *ty != Type::Any);
            parts.push(self.with_type(&self.index[part].name, ty));
        }
        parts
    }

    fn with_type(&self, name: &str, ty: Option<&Type>) -> String {
        match ty {
            Some(ty) => format!("{name}: {}", self.type_name(ty)),
            None => name.to_owned(),
        }
    }

    /// A fact's type is named by its kind, if that is known.
    fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Fact(Some(kind)) => format!("fact {}", self.partial.resolution.model.kind(*kind).name),
            Type::List(item) => format!("[{}]", self.type_name(item)),
            _ => ty.to_string(),
        }
    }

    pub(super) fn type_at(&self, span: Span) -> Option<&Type> {
        self.partial.resolution.types.get(&span)
    }

    /// The type of a variable or a field, or the result of a function.
    fn type_of(&self, id: DefinitionId) -> Option<&Type> {
        let model = &self.partial.resolution.model;
        let definition = &self.index[id];
        if let Some(whole) = definition.whole.map(|whole| &self.index[whole])
            && matches!(whole.sort, Sort::Fact | Sort::Move)
        {
            let kind = model.kind(model.kind_named(&whole.name, whole.owner)?);
            return Some(&kind.fields[kind.column(definition.bare_name())?].ty);
        }
        match (definition.sort, model.callable(&definition.name, definition.owner)) {
            (Sort::Function, Some(Callable::Function(function))) => {
                Some(&model.functions[function.index()].result)
            }
            (Sort::Variable, _) => {
                self.index.occurrences_of(id).find_map(|occurrence| self.type_at(occurrence.span))
            }
            _ => None,
        }
    }
}

fn first_lines(text: &str) -> String {
    match text.match_indices('\n').nth(MAX_LINES - 1) {
        Some((end, _)) => format!("{}\n  // ...", &text[..end]),
        None => text.to_owned(),
    }
}
