//! Built-in functions and aggregates. None reads a fact, so the compiler can fold them.

use super::arithmetic::{finite, floor_divide, number, overflow, range, whole_number};
use super::format::formatted;
use super::text::{TextFunction, slice};
use super::{Fault, arithmetic};
use crate::syntax::ast::Arithmetic;
use crate::syntax::facts::is_symbol;
use crate::value::{Heap, TooLarge, View, Word, whole};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Abs,
    Min,
    Max,
    Div,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Atan2,
    Len,
    Str,
    Symbol,
    Reverse,
    Sort,
    IndexOf,
    Join,
    Text(TextFunction),
    Slice,
    // The rest have syntax instead of a name.
    Negate,
    List,
    Format,
    Item,
    /// Of the low end, the high end, and whether that is included.
    Range,
    /// Of the item and the list.
    InList,
    /// Of the item, then as `Range`.
    InRange,
    /// Of a value, and its format as a string.
    Formatted,
    /// Of a value and the number of a kind: whether it is a fact of that kind.
    IsOfKind,
    /// Of a value and a count: whether it is a list of at least so many items.
    HasItems,
    /// Of a list or a fact, and the index of an item or a field.
    Part,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Count,
    Sum,
    Min,
    Max,
    Mean,
    First,
    Collect,
}

impl Builtin {
    pub const NAMED: [(&str, Self); 30] = [
        ("abs", Self::Abs),
        ("min", Self::Min),
        ("max", Self::Max),
        ("div", Self::Div),
        ("round", Self::Round),
        ("floor", Self::Floor),
        ("ceil", Self::Ceil),
        ("sqrt", Self::Sqrt),
        ("exp", Self::Exp),
        ("ln", Self::Ln),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("atan2", Self::Atan2),
        ("len", Self::Len),
        ("str", Self::Str),
        ("symbol", Self::Symbol),
        ("reverse", Self::Reverse),
        ("sort", Self::Sort),
        ("index", Self::IndexOf),
        ("join", Self::Join),
        ("lower", Self::Text(TextFunction::Lower)),
        ("upper", Self::Text(TextFunction::Upper)),
        ("trim", Self::Text(TextFunction::Trim)),
        ("split", Self::Text(TextFunction::Split)),
        ("replace", Self::Text(TextFunction::Replace)),
        ("contains", Self::Text(TextFunction::Contains)),
        ("starts_with", Self::Text(TextFunction::StartsWith)),
        ("ends_with", Self::Text(TextFunction::EndsWith)),
        ("number", Self::Text(TextFunction::Number)),
        ("slice", Self::Slice),
    ];

    fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(_, builtin)| *builtin == self).map_or("-", |(name, _)| name)
    }

    /// Whether its result is a new list or string.
    pub fn builds(self) -> bool {
        matches!(
            self,
            Self::Str
                | Self::Symbol
                | Self::Reverse
                | Self::Sort
                | Self::Join
                | Self::List
                | Self::Format
                | Self::Range
                | Self::Text(_)
                | Self::Slice
                | Self::Formatted
        )
    }

    /// The items that it has to read.
    #[inline]
    pub fn cost(self, args: &[Word], heap: &Heap) -> usize {
        match self {
            Self::Min | Self::Max | Self::IndexOf | Self::Join => heap.parts(args[0]).len(),
            Self::InList => heap.parts(args[1]).len(),
            Self::Len | Self::Text(_) | Self::Slice | Self::Formatted => heap.text(args[0]).len() / 8,
            _ => 0,
        }
    }

    pub fn apply(self, args: &[Word], heap: &mut Heap) -> Result<Word, Fault> {
        if args.contains(&Word::NOTHING) {
            return Ok(Word::NOTHING);
        }
        match self {
            Self::Abs | Self::Negate | Self::Round | Self::Floor | Self::Ceil => {
                self.on_one_number(args[0], heap)
            }
            Self::Sqrt => self.on_floats(args, heap, |x, _| x.sqrt()),
            Self::Exp => self.on_floats(args, heap, |x, _| x.exp()),
            Self::Ln => self.on_floats(args, heap, |x, _| x.ln()),
            Self::Sin => self.on_floats(args, heap, |x, _| x.sin()),
            Self::Cos => self.on_floats(args, heap, |x, _| x.cos()),
            Self::Atan2 => self.on_floats(args, heap, f64::atan2),
            Self::Div => floor_divide(args[0], args[1], heap),
            Self::Min | Self::Max => {
                let items = if let [only] = args { self.list(*only, heap)? } else { args };
                Ok(extreme(items, self == Self::Max, heap))
            }
            Self::Len => Ok(Word::index(match heap.view(args[0]) {
                View::String(text) | View::Symbol(text) => text.chars().count(),
                _ => self.list(args[0], heap)?.len(),
            })),
            Self::Str | Self::Format => print_all(args, "", heap),
            Self::Symbol => match heap.view(args[0]) {
                View::String(text) | View::Symbol(text) if is_symbol(text) => {
                    let name = text.to_owned();
                    Ok(heap.symbol(&name))
                }
                _ => Err(Fault::new(format!(
                    "{} is not one word, so it cannot be a symbol",
                    heap.show(args[0])
                ))),
            },
            Self::Join => {
                let separator = heap.printed(args[1]);
                let items = self.list(args[0], heap)?.to_vec();
                print_all(&items, &separator, heap)
            }
            Self::Reverse => Ok(match heap.view(args[0]) {
                View::String(text) => heap.string(&text.chars().rev().collect::<String>())?,
                _ => heap.list(&self.list(args[0], heap)?.iter().rev().copied().collect::<Vec<_>>())?,
            }),
            Self::Sort => {
                let mut items = self.list(args[0], heap)?.to_vec();
                items.sort_by(|&a, &b| heap.compare(a, b));
                Ok(heap.list(&items)?)
            }
            Self::IndexOf => {
                Ok(index_of(args[1], self.list(args[0], heap)?, heap).map_or(Word::NOTHING, Word::index))
            }
            Self::InList => Ok(Word::bool(index_of(args[0], self.list(args[1], heap)?, heap).is_some())),
            Self::List => Ok(heap.list(args)?),
            Self::Text(function) => function.apply(self.name(), args, heap),
            Self::Slice => slice(args, heap),
            Self::Formatted => formatted(args[0], args[1], heap),
            Self::IsOfKind => {
                let wanted = args[1].as_index();
                Ok(Word::bool(matches!(heap.view(args[0]), View::Fact(kind, ..) if kind.index() == wanted)))
            }
            Self::HasItems => {
                Ok(Word::bool(heap.as_list(args[0]).is_some_and(|items| items.len() >= args[1].as_index())))
            }
            Self::Part => match heap.parts(args[0]).get(args[1].as_index()) {
                Some(&part) => Ok(part),
                None => Err(Fault::new(format!("{} has too few parts", heap.show(args[0])))),
            },
            Self::Item => {
                let items = self.list(args[0], heap)?;
                let index = whole_number(args[1], "an index", heap)?;
                usize::try_from(index).ok().and_then(|index| items.get(index).copied()).ok_or_else(|| {
                    Fault::new(format!("index {index} is outside a list of {}, counted from 0", items.len()))
                })
            }
            Self::Range => range(args[0], args[1], args[2] == Word::TRUE, heap),
            Self::InRange => {
                let low = whole_number(args[1], "a range", heap)?;
                let high = whole_number(args[2], "a range", heap)?;
                let is_inside =
                    |item: i64| low <= item && (item < high || item == high && args[3] == Word::TRUE);
                Ok(Word::bool(heap.as_whole(args[0]).is_some_and(is_inside)))
            }
        }
    }

    fn list(self, word: Word, heap: &Heap) -> Result<&[Word], Fault> {
        match heap.view(word) {
            View::List(items) => Ok(items),
            _ => Err(Fault::new(format!("expected a list, but this is {}", heap.show(word)))),
        }
    }

    fn number(self, word: Word, heap: &Heap) -> Result<f64, Fault> {
        heap.as_number(word).map_or_else(|| number(word, &format!("`{}`", self.name()), heap), Ok)
    }

    fn written(self, args: &[Word], heap: &Heap) -> String {
        format!("{}({})", self.name(), args.iter().map(|&arg| heap.show(arg)).collect::<Vec<_>>().join(", "))
    }

    fn on_floats(self, args: &[Word], heap: &Heap, function: fn(f64, f64) -> f64) -> Result<Word, Fault> {
        let result = function(self.number(args[0], heap)?, self.number(args[args.len() - 1], heap)?);
        finite(result, || self.written(args, heap))
    }

    fn on_one_number(self, arg: Word, heap: &mut Heap) -> Result<Word, Fault> {
        let int = match (self, heap.as_int(arg)) {
            (Self::Abs, Some(int)) => int.checked_abs(),
            (Self::Negate, Some(int)) => int.checked_neg(),
            (_, Some(int)) => Some(int),
            (Self::Abs, None) => return self.on_floats(&[arg], heap, |x, _| x.abs()),
            (Self::Negate, None) => return self.on_floats(&[arg], heap, |x, _| -x),
            (Self::Floor, None) => whole(self.number(arg, heap)?.floor()),
            (Self::Ceil, None) => whole(self.number(arg, heap)?.ceil()),
            (_, None) => whole(self.number(arg, heap)?.round_ties_even()),
        };
        let int = int.ok_or_else(|| overflow(&self.written(&[arg], heap)))?;
        Ok(heap.int(int))
    }
}

impl Aggregate {
    pub const NAMED: [(&str, Self); 7] = [
        ("count", Self::Count),
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
        ("mean", Self::Mean),
        ("first", Self::First),
        ("collect", Self::Collect),
    ];

    /// Finishes an aggregate that needs all its items. The others are computed as they go.
    pub fn reduce(self, items: &[Word], heap: &mut Heap) -> Result<Word, Fault> {
        match self {
            _ if items.contains(&Word::NOTHING) => Ok(Word::NOTHING),
            Self::Collect => Ok(heap.list(items)?),
            _ if items.is_empty() => Ok(Word::NOTHING),
            Self::Min | Self::Max => Ok(extreme(items, self == Self::Max, heap)),
            Self::Mean => {
                let sum = items
                    .iter()
                    .try_fold(Word::index(0), |sum, &item| arithmetic(Arithmetic::Add, sum, item, heap))?;
                arithmetic(Arithmetic::Divide, sum, Word::index(items.len()), heap)
            }
            Self::Count | Self::Sum | Self::First => unreachable!("{self:?} gathers nothing"),
        }
    }
}

/// The first of the least, or of the greatest.
fn extreme(items: &[Word], greatest: bool, heap: &Heap) -> Word {
    let beats = if greatest { std::cmp::Ordering::Greater } else { std::cmp::Ordering::Less };
    let better = |best, item| if heap.compare(item, best) == beats { item } else { best };
    items.iter().copied().reduce(better).unwrap_or(Word::NOTHING)
}

fn index_of(item: Word, items: &[Word], heap: &Heap) -> Option<usize> {
    items.iter().position(|&other| heap.equal(item, other))
}

fn print_all(items: &[Word], separator: &str, heap: &mut Heap) -> Result<Word, Fault> {
    let mut text = String::new();
    for (index, &item) in items.iter().enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        heap.print(item, &mut text);
        if text.len() > heap.max_length {
            return Err(TooLarge::Long(heap.max_length).into());
        }
    }
    Ok(heap.string(&text)?)
}
