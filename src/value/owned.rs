//! Values that own their contents, and how values are written.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use unicode_normalization::char::is_combining_mark;

/// In characters.
pub(super) const MAX_QUOTE_LENGTH: usize = 100;

/// A value of the language. It displays as it is written in a `.rules` file.
///
/// Values of different variants are never equal, though the language takes `1` and `1.0` to be.
/// With the `serde` feature, a value is tagged by its variant, as in `{"symbol": "x"}`.
///
/// ```
/// use gatta::Value;
///
/// let list = Value::List(vec![2.0.into(), Value::symbol("x"), "a {b}".into()]);
/// assert_eq!(list.to_string(), r#"[2.0, x, "a {{b}}"]"#);
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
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
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fact {
    kind: String,
    fields: Vec<Value>,
    /// Known only for a fact that gatta made. They take no part in equality.
    #[cfg_attr(feature = "serde", serde(skip))]
    field_names: Option<Arc<Vec<String>>>,
}

impl Fact {
    /// A fact of the named kind, with its fields in the order that they are declared.
    pub fn new(kind: impl Into<String>, fields: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self::with_names(kind, fields.into_iter().map(Into::into).collect(), None)
    }

    pub(crate) fn with_names(
        kind: impl Into<String>,
        fields: Vec<Value>,
        field_names: Option<Arc<Vec<String>>>,
    ) -> Self {
        Self { kind: kind.into(), fields, field_names }
    }

    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Its fields, in the order that they are declared.
    pub fn fields(&self) -> &[Value] {
        &self.fields
    }

    /// The names of its fields, in order. There are none where [`get`](Self::get) knows none.
    pub fn field_names(&self) -> &[String] {
        self.field_names.as_deref().map_or(&[], Vec::as_slice)
    }

    /// The field of this name. A fact that the caller built with [`Fact::new`], or that serde read, has no names.
    ///
    /// ```
    /// let text = "fact seat(n)  fact guest(name, age, paid, likes, at: fact)  init { guest(maya, 31, true, [tea], seat(4)) }";
    /// let engine = gatta::Engine::new(&gatta::Loader::new().file("party.rules", text).program("party.rules")?)?;
    /// let guest = &engine.facts()[0];
    /// assert_eq!(guest.field_names(), ["name", "age", "paid", "likes", "at"]);
    /// assert_eq!(guest.get("name").and_then(gatta::Value::as_str), Some("maya"));
    /// assert_eq!(guest.get("age").and_then(gatta::Value::as_int), Some(31));
    /// assert_eq!(guest.get("age").and_then(gatta::Value::as_float), Some(31.0));
    /// assert_eq!(guest.get("paid").and_then(gatta::Value::as_bool), Some(true));
    /// assert_eq!(guest.get("likes").and_then(gatta::Value::as_list).map(<[_]>::len), Some(1));
    /// assert_eq!(guest.get("at").and_then(gatta::Value::as_fact).unwrap().get("n"), Some(&4.into()));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn get(&self, field: &str) -> Option<&Value> {
        let column = self.field_names.as_ref()?.iter().position(|name| name == field)?;
        self.fields.get(column)
    }
}

impl PartialEq for Fact {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.fields == other.fields
    }
}

impl Eq for Fact {}

impl Hash for Fact {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
        self.fields.hash(state);
    }
}

impl fmt::Debug for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fact").field("kind", &self.kind).field("fields", &self.fields).finish()
    }
}

// A float must be finite, so every value equals itself.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Int(int) => int.hash(state),
            // Adding zero turns `-0.0` into `0.0`, which it equals.
            Self::Float(float) => (float + 0.0).to_bits().hash(state),
            Self::Bool(bool) => bool.hash(state),
            Self::Symbol(text) | Self::String(text) => text.hash(state),
            Self::List(items) => items.hash(state),
            Self::Fact(fact) => fact.hash(state),
        }
    }
}

impl Value {
    /// The symbol with this name.
    pub fn symbol(name: impl Into<String>) -> Self {
        Self::Symbol(name.into())
    }

    /// The number, if this is an `int`. [`Fact::get`] has an example of this family of methods.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(int) => Some(*int),
            _ => None,
        }
    }

    /// The number, if this is a `float` or an `int`.
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// The truth, if this is a `bool`.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(bool) => Some(*bool),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// The fact, if this is one.
    pub fn as_fact(&self) -> Option<&Fact> {
        match self {
            Self::Fact(fact) => Some(fact),
            _ => None,
        }
    }

    /// The text, if this is a string or a symbol.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Symbol(text) | Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// As a message quotes it: cut short if it is long.
    pub(crate) fn abridged(&self) -> String {
        let text = self.to_string();
        match text.char_indices().nth(MAX_QUOTE_LENGTH) {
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
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        write!(f, "{item}")?;
    }
    f.write_char(close)
}

fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    let mut follows_an_escape = false;
    for c in text.chars() {
        // Source text is normalised, which would join an accent to the `n` of a `\n`.
        let is_numbered =
            c.is_control() && !"\n\t\r".contains(c) || follows_an_escape && is_combining_mark(c);
        follows_an_escape = "\n\t\r".contains(c);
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
