//! Converts the text of one cell to a value, and back. docs/data.md has the rules.

use super::number::{Ambiguous, NumberStyle, is_plain_number};
use crate::compile::Compiled;
use crate::source::{Diagnostic, Source};
use crate::syntax::ast::{Expr, Form};
use crate::syntax::facts::is_symbol;
use crate::syntax::parse_expression;
use crate::value::{Fact, Type, Value};

/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// `describe_field` names the field, for an error.
pub(super) fn read(
    program: &Compiled,
    text: &str,
    ty: &Type,
    style: NumberStyle,
    describe_field: impl Fn() -> String,
) -> Result<Value, Diagnostic> {
    if let Some(value) = read_escaped(text) {
        return Ok(value);
    }
    let word = text.trim();
    let number = || {
        style.number(word, ty).map_err(|Ambiguous| {
            Diagnostic::error(format!(
                "in `{word}`, the mark could be a decimal one or stand between thousands"
            ))
            .with_help("write it with no mark between the thousands, or with a 0 after its decimals")
        })
    };
    let value = match ty {
        Type::String => Some(text.into()),
        Type::Any if is_plain_number(text) => number()?,
        Type::Any => Some(read_untyped(program, text)),
        Type::Int | Type::Range(..) | Type::Float | Type::Number => number()?,
        Type::Bool => match word.to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true.into()),
            "false" | "no" | "0" => Some(false.into()),
            _ => None,
        },
        Type::Symbol => symbol(word),
        Type::Enum(declared) => {
            let names = declared.members.iter().map(|&member| program.model.heap.text(member));
            let wanted = word.to_lowercase().replace(' ', "_");
            match names.filter(|name| name.to_lowercase() == wanted).collect::<Vec<_>>()[..] {
                [member] => Some(Value::symbol(member)),
                _ => symbol(word),
            }
        }
        Type::Fact(_) | Type::List(_) => literal(word),
    };
    value.ok_or_else(|| wrong_type(text, ty, &describe_field()))
}

fn symbol(word: &str) -> Option<Value> {
    if is_symbol(word) { Some(Value::symbol(word)) } else { None }
}

fn wrong_type(text: &str, ty: &Type, field: &str) -> Diagnostic {
    let is_empty = text.trim().is_empty();
    let shown = if is_empty { "empty".to_owned() } else { Value::from(text).abridged() };
    let error = Diagnostic::error(format!("{field} must be {}, but this is {shown}", ty.described()));
    match ty {
        _ if is_empty => error.with_help("fill it in, or give the field a default"),
        Type::Symbol => {
            error.with_help("a symbol is one word; declare the field as a `string` to take any text")
        }
        Type::List(_) | Type::Fact(_) => {
            error.with_help("write it as in a rule file, such as `[1, 2]` or `cell(1, 2)`")
        }
        _ => error,
    }
}

/// Text that [`read`] takes back as the same value, and that no spreadsheet takes for a formula. `may_be_empty` says
/// whether an empty cell would be read back as an empty string.
#[cfg(feature = "cli")]
pub(super) fn to_text(program: &Compiled, value: &Value, ty: &Type, may_be_empty: bool) -> String {
    let is_misread =
        |text: &str| *ty == Type::Any && (is_plain_number(text) || read_untyped(program, text) != *value);
    match value {
        Value::String(text) => {
            let has_control = text.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
            let would_be_lost = if text.is_empty() { !may_be_empty } else { text.trim().is_empty() };
            if has_control || would_be_lost || is_misread(text) {
                // A value displays with its quotes and escapes.
                format!("'{value}")
            } else if needs_apostrophe(text) {
                format!("'{text}")
            } else {
                text.clone()
            }
        }
        Value::Symbol(name) if is_misread(name) => format!("symbol(\"{name}\")"),
        _ => value.to_string(),
    }
}

/// A cell of a report, which a spreadsheet must take as text, and not as a formula, a number, a date or a truth value.
#[cfg(feature = "cli")]
pub(crate) fn as_text(text: &str) -> String {
    let text = text.replace(char::is_control, "\u{fffd}");
    let is_numeric = text.contains(char::is_numeric)
        && !text.contains(|c: char| c.is_alphabetic() && !c.eq_ignore_ascii_case(&'e'));
    let is_truth = ["true", "false"].iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    if is_numeric || is_truth || needs_apostrophe(&text) { format!("'{text}") } else { text }
}

/// Whether the text looks like a formula, or like something that has already been escaped with an apostrophe.
fn needs_apostrophe(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.trim_start().starts_with(FORMULA_STARTS) || text.starts_with('\'') && bare.starts_with('"')
}

/// An apostrophe goes before text that would be a formula, or before a string literal of the language.
fn read_escaped(text: &str) -> Option<Value> {
    let rest = text.strip_prefix('\'')?;
    if needs_apostrophe(rest) {
        Some(rest.into())
    } else if rest.starts_with('"') {
        literal(rest)
    } else {
        None
    }
}

/// The value of a cell that is not a number, in a field that has no declared type.
fn read_untyped(program: &Compiled, text: &str) -> Value {
    match text {
        "true" | "TRUE" => return true.into(),
        "false" | "FALSE" => return false.into(),
        _ => {}
    }
    if is_symbol(text) {
        return Value::symbol(text);
    }
    let is_fact = |name: &str| name == "symbol" || program.model.kind_named(name, program.owner).is_some();
    let is_compound = text.starts_with('[') || text.split_once('(').is_some_and(|(name, _)| is_fact(name));
    if is_compound && let Some(value) = literal(text) {
        return value;
    }
    text.into()
}

/// Parses a value in the form in which it displays. Nothing is evaluated, and every word is a symbol.
pub(super) fn literal(text: &str) -> Option<Value> {
    let expr = parse_expression(&Source::new("", text), 0).ok()?;
    literal_value(&expr)
}

fn literal_value(expr: &Expr) -> Option<Value> {
    Some(match &expr.form {
        Form::Int(int) => Value::Int(*int),
        Form::Float(float) => Value::Float(*float),
        Form::Bool(bool) => Value::Bool(*bool),
        Form::Text(text) => text.as_str().into(),
        Form::Word(name) => Value::symbol(name),
        Form::List(items) => Value::List(items.iter().map(literal_value).collect::<Option<_>>()?),
        Form::Negate(operand) => match literal_value(operand)? {
            Value::Int(int) => Value::Int(int.checked_neg()?),
            Value::Float(float) => Value::Float(-float),
            _ => return None,
        },
        Form::Call(call) if call.over.is_none() => {
            let mut fields = Vec::new();
            for argument in &call.arguments {
                if argument.label.is_some() {
                    return None;
                }
                fields.push(literal_value(&argument.value)?);
            }
            match (call.name.text.as_str(), &fields[..]) {
                ("symbol", [Value::String(name)]) => Value::symbol(name),
                (kind, _) => Fact::new(kind, fields).into(),
            }
        }
        _ => return None,
    })
}
