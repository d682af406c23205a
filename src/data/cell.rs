//! The text of one cell, as a value and back. docs/data.md has the rules.

use super::number::{Ambiguous, Style, is_plain_number};
use crate::compile::Compiled;
use crate::source::{Diagnostic, Source};
use crate::syntax::ast::{Expr, Form};
use crate::syntax::facts::is_symbol;
use crate::syntax::parse_expression;
use crate::value::{Fact, Type, Value};

/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// `target` names the field, for an error.
pub(super) fn read(
    program: &Compiled,
    text: &str,
    ty: &Type,
    style: Style,
    target: impl Fn() -> String,
) -> Result<Value, Diagnostic> {
    if let Some(value) = escaped(text) {
        return Ok(value);
    }
    let word = text.trim();
    let number = || {
        style.number(word, ty.is_int()).map_err(|Ambiguous| {
            Diagnostic::error(format!(
                "in `{word}`, the mark could be a decimal one or stand between thousands"
            ))
            .with_help("write it with no mark between the thousands, or with a 0 after its decimals")
        })
    };
    let value = match ty {
        Type::String => Some(text.into()),
        Type::Any if is_plain_number(text) => number()?,
        Type::Any => Some(untyped(program, text)),
        Type::Int | Type::Range(..) | Type::Float | Type::Number => number()?,
        Type::Bool => match word.to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true.into()),
            "false" | "no" | "0" => Some(false.into()),
            _ => None,
        },
        Type::Symbol => is_symbol(word).then(|| Value::symbol(word)),
        Type::Enum(declared) => {
            let names = declared.members.iter().map(|&member| program.model.heap.text(member));
            let wanted = word.to_lowercase().replace(' ', "_");
            match names.filter(|name| name.to_lowercase() == wanted).collect::<Vec<_>>()[..] {
                [member] => Some(Value::symbol(member)),
                _ => is_symbol(word).then(|| Value::symbol(word)),
            }
        }
        Type::Fact(_) | Type::List(_) => literal(word),
    };
    value.ok_or_else(|| {
        let shown = if word.is_empty() { "empty".to_owned() } else { Value::from(text).abridged() };
        let help = match ty {
            _ if word.is_empty() => Some("fill it in, or give the field a default"),
            Type::Symbol => Some("a symbol is one word; declare the field as a `string` to take any text"),
            Type::List(_) | Type::Fact(_) => {
                Some("write it as in a rule file, such as `[1, 2]` or `cell(1, 2)`")
            }
            _ => None,
        };
        Diagnostic::error(format!("{} must be {}, but this is {shown}", target(), ty.described()))
            .maybe_help(help.map(str::to_owned))
    })
}

/// Text that [`read`] takes back as the same value, and that no spreadsheet takes for a formula.
pub(super) fn written(program: &Compiled, value: &Value, ty: &Type, may_be_empty: bool) -> String {
    let is_misread =
        |text: &str| *ty == Type::Any && (is_plain_number(text) || untyped(program, text) != *value);
    match value {
        Value::String(text) if text.contains(|c: char| c.is_control() && c != '\n' && c != '\t') => {
            format!("'{value}")
        }
        Value::String(text)
            if is_misread(text) || text.trim().is_empty() && !(text.is_empty() && may_be_empty) =>
        {
            format!("'{value}")
        }
        Value::String(text) if needs_a_guard(text) => format!("'{text}"),
        Value::String(text) => text.clone(),
        Value::Symbol(name) if is_misread(name) => format!("symbol(\"{name}\")"),
        _ => value.to_string(),
    }
}

fn needs_a_guard(text: &str) -> bool {
    let unguarded = text.trim_start_matches('\'');
    unguarded.trim_start().starts_with(FORMULA_STARTS)
        || unguarded.len() < text.len() && unguarded.starts_with('"')
}

/// An apostrophe goes before text that would be a formula, or before a string written as in the language.
fn escaped(text: &str) -> Option<Value> {
    let rest = text.strip_prefix('\'')?;
    if needs_a_guard(rest) { Some(rest.into()) } else { rest.starts_with('"').then(|| literal(rest))? }
}

fn untyped(program: &Compiled, text: &str) -> Value {
    let is_fact = |name: &str| name == "symbol" || program.model.kind_named(name, program.owner).is_some();
    let is_compound = text.starts_with('[') || text.split_once('(').is_some_and(|(name, _)| is_fact(name));
    match text {
        "true" | "TRUE" => true.into(),
        "false" | "FALSE" => false.into(),
        _ if is_symbol(text) => Value::symbol(text),
        _ => is_compound.then(|| literal(text)).flatten().unwrap_or_else(|| text.into()),
    }
}

/// A value as it displays. Nothing is evaluated, and no word is a constant.
pub(super) fn literal(text: &str) -> Option<Value> {
    fn value(expr: &Expr) -> Option<Value> {
        Some(match &expr.form {
            Form::Int(int) => Value::Int(*int),
            Form::Float(float) => Value::Float(*float),
            Form::Bool(bool) => Value::Bool(*bool),
            Form::Text(text) => text.as_str().into(),
            Form::Word(name) => Value::symbol(name),
            Form::List(items) => Value::List(items.iter().map(value).collect::<Option<_>>()?),
            Form::Negate(size) => match value(size)? {
                Value::Int(int) => Value::Int(int.checked_neg()?),
                Value::Float(float) => Value::Float(-float),
                _ => return None,
            },
            Form::Call(call) if call.over.is_none() => {
                let fields =
                    call.arguments.iter().map(|field| field.label.is_none().then(|| value(&field.value))?);
                match (call.name.text.as_str(), &fields.collect::<Option<Vec<_>>>()?[..]) {
                    ("symbol", [Value::String(name)]) => Value::symbol(name),
                    (kind, fields) => Fact::new(kind, fields.to_vec()).into(),
                }
            }
            _ => return None,
        })
    }
    value(&parse_expression(&Source::new("", text), 0).ok()?)
}
