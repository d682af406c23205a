//! Writes a point as the declarations of a policy that extends the one being tuned.

use std::cmp::Reverse;

use super::space::{Dimension, Space};
use crate::learn::listing::doc_comment;
use crate::syntax::ast::{Constant, Declaration, Expr, Form};
use crate::value::Value;

/// A number, and its new value.
type Change<'a> = (&'a Dimension, Value);

impl Space<'_> {
    /// Declares each constant that is varied or was set, with an empty line before it.
    pub fn listing(&self, point: &[f64]) -> String {
        let mut listing = String::new();
        for (declaration, constant) in self.constants() {
            let name = &constant.name.text;
            let mut changes = Vec::new();
            for (dimension, &number) in self.dimensions.iter().zip(point) {
                if dimension.constant == *name {
                    changes.push((dimension, dimension.value(number)));
                }
            }
            let was_set = constant.is_param
                && self.settings.iter().any(|set| set.to_lowercase() == name.to_lowercase());
            if changes.is_empty() && !was_set {
                continue;
            }
            let edited = if was_set { None } else { self.edited_in_place(declaration, constant, &changes) };
            let text = edited.unwrap_or_else(|| self.written_afresh(declaration, constant, changes));
            listing += &format!("\n{}{text}\n", doc_comment(&declaration.doc));
        }
        listing
    }

    /// Keeps a table's layout and comments. `None` unless each number is written out in the declaration.
    fn edited_in_place(
        &self,
        declaration: &Declaration,
        constant: &Constant,
        changes: &[Change],
    ) -> Option<String> {
        let mut edits = Vec::new();
        for (dimension, value) in changes {
            edits.push((literal_at(&constant.value, &dimension.path)?.span, value.to_string()));
        }
        edits.sort_by_key(|(span, _)| Reverse(span.start));
        let mut text = self.source_of(declaration);
        for (span, number) in edits {
            let mut start = (span.start - declaration.span.start) as usize;
            let end = (span.end - declaration.span.start) as usize;
            // A number that is padded to line up in a column keeps its right edge.
            let padding = start - text[..start].trim_end_matches(' ').len();
            let is_padded = padding > 1 && text[..start - padding].ends_with(',');
            if is_padded {
                start -= padding - 1;
            }
            let width = if is_padded { end - start } else { 0 };
            text.replace_range(start..end, &format!("{number:>width$}"));
        }
        Some(text)
    }

    /// Keeps the name and the type, and writes the whole value.
    fn written_afresh(&self, declaration: &Declaration, constant: &Constant, changes: Vec<Change>) -> String {
        let mut value = self.value_of(&constant.name.text);
        for (dimension, number) in changes {
            replace(&mut value, &dimension.path, number);
        }
        let text = self.source_of(declaration);
        let head = constant.annotation.as_ref().map_or(constant.name.span, |annotation| annotation.span);
        let head_end = (head.end - declaration.span.start) as usize;
        let equals = head_end + text[head_end..].find('=').unwrap_or(0);
        format!("{}= {}", &text[..equals], self.spec.program().literals_of_values(&[value]))
    }

    fn source_of(&self, declaration: &Declaration) -> String {
        let location = self.spec.program().model.sources.locate(declaration.span);
        location.source.text[location.range.clone()].to_owned()
    }
}

fn literal_at<'e>(expr: &'e Expr, path: &[usize]) -> Option<&'e Expr> {
    let is_number = |expr: &Expr| matches!(expr.form, Form::Int(_) | Form::Float(_));
    match (&expr.form, path) {
        (Form::List(items), [index, rest @ ..]) => literal_at(items.get(*index)?, rest),
        (Form::Negate(operand), []) if is_number(operand) && operand.span.start == expr.span.start + 1 => {
            Some(expr)
        }
        (_, []) if is_number(expr) => Some(expr),
        _ => None,
    }
}

fn replace(value: &mut Value, path: &[usize], number: Value) {
    match (value, path) {
        (Value::List(items), [index, rest @ ..]) => replace(&mut items[*index], rest, number),
        (entry, _) => *entry = number,
    }
}
