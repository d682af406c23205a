//! Values that own their contents, and how values are written.

use std::fmt::{self, Write};

use unicode_normalization::char::is_combining_mark;

use super::{Heap, View, Word};

/// In characters.
const LONGEST_QUOTE: usize = 100;

/// A value of the language. It displays as it is written in a `.rules` file.
///
/// ```
/// use gatta::Value;
///
/// let list = Value::List(vec![2.0.into(), Value::symbol("x"), "a {b}".into()]);
/// assert_eq!(list.to_string(), r#"[2.0, x, "a {{b}}"]"#);
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An `int`.
    Int(i64),
    /// A `float`, which must be finite.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// A bare word.
    Symbol(String),
    /// Text in quotes.
    String(String),
    /// A list.
    List(Vec<Value>),
    /// A fact used as a value.
    Fact(Fact),
}

/// A fact or a move: a kind and its fields. It displays as `cell(1, 2, x)`.
///
/// ```
/// use gatta::{Fact, Value};
///
/// let cell = Fact::new("cell", [1.into(), 2.into(), Value::symbol("x")]);
/// assert_eq!((cell.kind(), cell.to_string().as_str()), ("cell", "cell(1, 2, x)"));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    kind: String,
    fields: Vec<Value>,
}

impl Fact {
    /// A fact of the named kind, with its fields in the order that they are declared.
    pub fn new(kind: impl Into<String>, fields: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { kind: kind.into(), fields: fields.into_iter().map(Into::into).collect() }
    }

    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Its fields, in the order that they are declared.
    pub fn fields(&self) -> &[Value] {
        &self.fields
    }
}

impl Value {
    /// The symbol with this name.
    pub fn symbol(name: impl Into<String>) -> Self {
        Self::Symbol(name.into())
    }

    /// As a message quotes it: cut short if it is long.
    pub(crate) fn abridged(&self) -> String {
        let text = self.to_string();
        match text.char_indices().nth(LONGEST_QUOTE) {
            Some((cut, _)) => format!("{}...", &text[..cut]),
            None => text,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(i64 => Int, i32 => Int, f64 => Float, bool => Bool, &str => String, String => String, Vec<Value> => List, Fact => Fact);

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => write!(f, "{int}"),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Bool(bool) => write!(f, "{bool}"),
            Self::Symbol(name) => f.write_str(name),
            Self::String(text) => write_quoted(f, text),
            Self::List(items) => write_all(f, '[', items, ']'),
            Self::Fact(fact) => fact.fmt(f),
        }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        write_all(f, '(', &self.fields, ')')
    }
}

fn write_all(f: &mut fmt::Formatter<'_>, open: char, items: &[Value], close: char) -> fmt::Result {
    f.write_char(open)?;
    for (place, item) in items.iter().enumerate() {
        write!(f, "{}{item}", if place == 0 { "" } else { ", " })?;
    }
    f.write_char(close)
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    let mut follows_a_letter = false;
    for c in text.chars() {
        // Source text is normalised, which would join an accent to the `n` of a `\n`.
        let is_numbered = c.is_control() && !"\n\t\r".contains(c) || follows_a_letter && is_combining_mark(c);
        follows_a_letter = "\n\t\r".contains(c);
        match c {
            _ if is_numbered => write!(f, "\\u{{{:x}}}", u32::from(c))?,
            '"' | '\\' => write!(f, "\\{c}")?,
            '{' | '}' => write!(f, "{c}{c}")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '\r' => f.write_str("\\r")?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char('"')
}

impl Heap {
    /// "No value" has no owned form; messages show it as a symbol.
    pub fn export(&self, word: Word) -> Value {
        match self.view(word) {
            View::Int(int) => Value::Int(int),
            View::Float(float) => Value::Float(float),
            View::Bool(bool) => Value::Bool(bool),
            View::Symbol(name) => Value::symbol(name),
            View::String(text) => text.into(),
            View::List(items) => Value::List(items.iter().map(|&item| self.export(item)).collect()),
            View::Fact(_, name, fields) => Value::Fact(self.export_fact(name, fields)),
            View::Nothing => Value::symbol("(no value)"),
        }
    }

    pub fn export_fact(&self, name: Word, fields: &[Word]) -> Fact {
        Fact::new(self.text(name), fields.iter().map(|&field| self.export(field)))
    }

    /// As `print` and `{}` write it: a string alone has no quotes.
    pub fn print(&self, word: Word, out: &mut String) {
        match self.view(word) {
            View::String(text) | View::Symbol(text) => out.push_str(text),
            _ => drop(write!(out, "{}", self.export(word))),
        }
    }

    pub fn printed(&self, word: Word) -> String {
        let mut text = String::new();
        self.print(word, &mut text);
        text
    }

    pub fn show(&self, word: Word) -> String {
        self.export_start(word).abridged()
    }

    /// Enough of a value to abridge. Lists share their parts, so the whole can be far larger than the heap.
    pub fn export_start(&self, word: Word) -> Value {
        fn start(heap: &Heap, word: Word, room: &mut usize) -> Value {
            *room -= 1;
            let mut parts = |parts: &[Word]| {
                parts
                    .iter()
                    .map_while(|&part| (*room > 0).then(|| start(heap, part, room)))
                    .collect::<Vec<_>>()
            };
            match heap.view(word) {
                View::List(items) => Value::List(parts(items)),
                View::Fact(_, name, fields) => Fact::new(heap.text(name), parts(fields)).into(),
                _ => heap.export(word),
            }
        }
        start(self, word, &mut (LONGEST_QUOTE + 1))
    }
}
