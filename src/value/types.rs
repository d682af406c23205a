//! Types: what a field stores, and what the compiler knows of an expression.

use std::fmt;
use std::sync::Arc;

use super::{Heap, KindId, View, Word, whole};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Type {
    Any,
    Bool,
    Int,
    /// Inclusive, and never empty.
    Range(i64, i64),
    Float,
    /// An int or a float. No declaration can name it.
    Number,
    Symbol,
    Enum(Arc<Enum>),
    String,
    Fact(Option<KindId>),
    List(Arc<Type>),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Enum {
    pub name: String,
    pub members: Vec<Word>,
    /// Each member's index in `members`, stored at its index in the heap minus `first_index`.
    ordinals: Vec<Option<u32>>,
    first_index: usize,
}

impl Enum {
    pub fn new(name: String, members: Vec<Word>) -> Self {
        let indexes = || members.iter().filter_map(|member| member.heap_index());
        let first_index = indexes().min().unwrap_or(0);
        let mut ordinals = vec![None; indexes().max().map_or(0, |last| last + 1 - first_index)];
        for (ordinal, index) in indexes().enumerate() {
            ordinals[index - first_index] = Some(ordinal as u32);
        }
        Self { name, members, ordinals, first_index }
    }

    #[inline]
    pub fn ordinal(&self, word: Word) -> Option<usize> {
        let index = word.heap_index()?.wrapping_sub(self.first_index);
        self.ordinals.get(index).copied().flatten().map(|ordinal| ordinal as usize)
    }
}

impl Type {
    pub fn list_of(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int | Self::Range(..))
    }

    pub fn is_number(&self) -> bool {
        self.is_int() || matches!(self, Self::Float | Self::Number)
    }

    pub fn is_symbol(&self) -> bool {
        matches!(self, Self::Symbol | Self::Enum(_))
    }

    /// The type of the result of arithmetic on this type, which no range bounds.
    pub fn as_result(&self) -> Type {
        match self {
            Self::Int | Self::Range(..) => Self::Int,
            Self::Float => Self::Float,
            _ => Self::Number,
        }
    }

    /// The type of a list's items, or `Any`.
    pub fn item(&self) -> Type {
        match self {
            Self::List(item) => (**item).clone(),
            _ => Self::Any,
        }
    }

    /// Whether a value of this type can equal one of the other.
    pub fn overlaps(&self, other: &Type) -> bool {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Enum(a), Self::Enum(b)) => a.members.iter().any(|&member| b.ordinal(member).is_some()),
            (Self::List(a), Self::List(b)) => a.overlaps(b),
            (Self::Fact(_), Self::Fact(_)) => true,
            (a, b) => a == b || a.is_number() && b.is_number() || a.is_symbol() && b.is_symbol(),
        }
    }

    /// The narrowest type that holds both.
    pub fn join(&self, other: &Type) -> Type {
        match (self, other) {
            (a, b) if a == b => a.clone(),
            (a, b) if a.is_int() && b.is_int() => Self::Int,
            (a, b) if a.is_number() && b.is_number() => Self::Number,
            (a, b) if a.is_symbol() && b.is_symbol() => Self::Symbol,
            (Self::List(a), Self::List(b)) => Self::list_of(a.join(b)),
            (Self::Fact(_), Self::Fact(_)) => Self::Fact(None),
            _ => Self::Any,
        }
    }

    /// How many values it has, if they can be numbered by [`Type::ordinal`].
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Bool => Some(2),
            Self::Range(low, high) => {
                if Word::small(*low).is_none() || Word::small(*high).is_none() {
                    return None;
                }
                usize::try_from(high - low + 1).ok()
            }
            Self::Enum(declared) => Some(declared.members.len()),
            _ => None,
        }
    }

    /// The number, below [`Type::size`], of a value in its stored form.
    #[inline(always)]
    pub fn ordinal(&self, word: Word) -> Option<usize> {
        match self {
            Self::Range(low, high) => {
                word.as_small().filter(|int| (low..=high).contains(&int)).map(|int| (int - low) as usize)
            }
            Self::Enum(declared) => declared.ordinal(word),
            _ => (word == Word::TRUE || word == Word::FALSE).then_some(usize::from(word == Word::TRUE)),
        }
    }

    /// Whether two values of this type can be equal and yet differ, as `1` and `1.0` do.
    pub fn may_mix_numbers(&self) -> bool {
        matches!(self, Self::Any | Self::Number | Self::List(_))
    }

    /// The form in which a field of this type stores `word`, or `None` if it cannot.
    #[inline(always)]
    pub fn store(&self, word: Word, heap: &mut Heap) -> Option<Word> {
        let is_ready = match (self, word.as_small()) {
            (Self::Int | Self::Any, Some(_)) => true,
            (Self::Range(low, high), Some(int)) => (*low..=*high).contains(&int),
            (Self::Enum(declared), _) => declared.ordinal(word).is_some(),
            (Self::Symbol | Self::Any, _) => word.is_symbol(),
            _ => false,
        };
        if is_ready { Some(word) } else { self.convert(word, heap) }
    }

    fn convert(&self, word: Word, heap: &mut Heap) -> Option<Word> {
        match (self, heap.view(word)) {
            (_, View::Nothing) => None,
            (Self::Float, View::Int(int)) => Word::float(int as f64),
            (Self::Float, View::Float(_)) => Some(word),
            (_, View::Float(float)) => match whole(float) {
                Some(int) => self.convert(heap.int(int), heap),
                None => matches!(self, Self::Any | Self::Number).then_some(word),
            },
            (Self::Any | Self::List(_), View::List(items)) => {
                let takes_ints = match self {
                    Self::List(item) => matches!(**item, Self::Int | Self::Any),
                    _ => true,
                };
                if takes_ints && items.iter().all(|item| item.as_small().is_some()) {
                    return Some(word);
                }
                let items = items.to_vec();
                let item_type = self.item();
                let stored: Vec<Word> =
                    items.iter().map(|&item| item_type.store(item, heap)).collect::<Option<_>>()?;
                if stored == items { Some(word) } else { heap.list(&stored).ok() }
            }
            (Self::Range(low, high), View::Int(int)) => (*low..=*high).contains(&int).then_some(word),
            (Self::Enum(declared), _) => declared.ordinal(word).map(|_| word),
            (Self::Any, _)
            | (Self::Int | Self::Number, View::Int(_))
            | (Self::Bool, View::Bool(_))
            | (Self::Symbol, View::Symbol(_))
            | (Self::String, View::String(_))
            | (Self::Fact(_), View::Fact(..)) => Some(word),
            _ => None,
        }
    }

    /// The word to look for among fields of this type, so that comparing bits is enough.
    #[inline(always)]
    pub fn probe(&self, word: Word, heap: &mut Heap) -> Word {
        if self.is_probed_as_it_is(word) { word } else { self.converted_probe(word, heap) }
    }

    #[inline(always)]
    pub fn is_probed_as_it_is(&self, word: Word) -> bool {
        word.is_plain() && !matches!(self, Self::Float)
    }

    #[inline(never)]
    fn converted_probe(&self, word: Word, heap: &mut Heap) -> Word {
        self.store(word, heap).filter(|&stored| heap.equal(stored, word)).unwrap_or(Word::NOTHING)
    }

    /// With its article, for a message: "an int", "a list of symbols".
    pub fn described(&self) -> String {
        match self {
            Self::Any => "any value".to_owned(),
            Self::Int => "an int".to_owned(),
            Self::Range(..) => format!("an int in {self}"),
            Self::Enum(declared) => format!("a `{}`", declared.name),
            Self::List(item) if **item == Self::Any => "a list".to_owned(),
            Self::List(_) => format!("a list of type `{self}`"),
            _ => format!("a {self}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "any",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Number => "number",
            Self::Symbol => "symbol",
            Self::String => "string",
            Self::Fact(_) => "fact",
            Self::Enum(declared) => &declared.name,
            Self::Range(low, high) => return write!(f, "{low}..={high}"),
            Self::List(item) => return write!(f, "[{item}]"),
        })
    }
}
