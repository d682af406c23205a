//! Where symbols, strings, lists, facts and very large ints live, each stored once.

use std::sync::Arc;

use hashbrown::HashTable;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::word::Sort;
use super::{KindId, View, Word};

/// Comparing and printing recurse over a value, so its depth is capped.
pub(crate) const DEEPEST_VALUE: u16 = 200;

/// A value that the heap refused to make.
#[derive(Debug, Clone, Copy)]
pub(crate) enum TooLarge {
    Deep(u16),
    Long(usize),
}

#[derive(Clone)]
enum Content {
    Free,
    Int(i64),
    Text(Arc<str>),
    /// A list's items; or a fact's fields, then its kind's name, then its kind.
    Words(Arc<[Word]>),
}

#[derive(Clone)]
struct Item {
    sort: Sort,
    content: Content,
    /// Of the contents alone, so the same in every heap and release, and for `[1]` and `[1.0]`.
    hash: u64,
    /// The items and bytes that printing it would visit.
    size: u32,
    depth: u16,
}

/// A program's constants come first and are permanent, so they mean the same in every
/// engine that starts from a copy of its heap.
#[derive(Clone)]
pub(crate) struct Heap {
    items: Vec<Item>,
    places: HashTable<u32>,
    free: Vec<u32>,
    permanent: usize,
    /// Roughly, in bytes.
    used: usize,
    used_after_sweep: usize,
    pub longest: usize,
}

/// Folds `value` into a hash. `position()` is promised to stay the same, so this is frozen.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let mut x = (hash.rotate_left(23) ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// A quicker mix, for hashes that are never seen from outside.
#[inline(always)]
pub(crate) fn stir(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl Heap {
    pub fn new(longest: usize) -> Self {
        let longest = longest.min(u32::MAX as usize);
        Self {
            items: Vec::new(),
            places: HashTable::new(),
            free: Vec::new(),
            permanent: 0,
            used: 0,
            used_after_sweep: 0,
            longest,
        }
    }

    #[inline]
    pub fn view(&self, word: Word) -> View<'_> {
        if let Some(int) = word.as_small() {
            return View::Int(int);
        }
        let Some(place) = word.place() else {
            return match word.as_float() {
                Some(float) => View::Float(float),
                None if word == Word::NOTHING => View::Nothing,
                None => View::Bool(word == Word::TRUE),
            };
        };
        let item = &self.items[place];
        match (&item.content, item.sort) {
            (Content::Int(int), _) => View::Int(*int),
            (Content::Text(text), Sort::Symbol) => View::Symbol(text),
            (Content::Text(text), _) => View::String(text),
            (Content::Words(items), Sort::List) => View::List(items),
            (Content::Words(words), _) => match &words[..] {
                [fields @ .., name, kind] => View::Fact(KindId::new(kind.as_index()), *name, fields),
                _ => View::Nothing,
            },
            (Content::Free, _) => View::Nothing,
        }
    }

    #[inline]
    pub fn as_int(&self, word: Word) -> Option<i64> {
        match self.view(word) {
            View::Int(int) => Some(int),
            _ => None,
        }
    }

    pub fn as_number(&self, word: Word) -> Option<f64> {
        word.as_float().or_else(|| self.as_int(word).map(|int| int as f64))
    }

    /// The int that equals it, if one does.
    #[inline]
    pub fn as_whole(&self, word: Word) -> Option<i64> {
        self.as_int(word).or_else(|| word.as_float().and_then(super::whole))
    }

    #[inline]
    pub fn as_list(&self, word: Word) -> Option<&[Word]> {
        match self.view(word) {
            View::List(items) => Some(items),
            _ => None,
        }
    }

    /// The items of a list or the fields of a fact; nothing for other values.
    #[inline]
    pub fn parts(&self, word: Word) -> &[Word] {
        match self.view(word) {
            View::List(parts) | View::Fact(_, _, parts) => parts,
            _ => &[],
        }
    }

    /// The text of a symbol or a string; empty for other values.
    pub fn text(&self, word: Word) -> &str {
        match self.view(word) {
            View::Symbol(text) | View::String(text) => text,
            _ => "",
        }
    }

    /// Roughly the bytes that a copy takes outside the heap, where no part is shared.
    pub fn exported_size(&self, word: Word) -> usize {
        let Some(place) = word.place() else { return 0 };
        let item = &self.items[place];
        let unit = if item.depth == 0 { 1 } else { 32 };
        item.size as usize * unit
    }

    /// A hash that equal values share, in any heap.
    #[inline]
    pub fn hash(&self, word: Word) -> u64 {
        match (word.place(), word.as_float()) {
            _ if word.as_small().is_some() => word.bits(),
            (Some(place), _) => self.items[place].hash,
            (_, Some(float)) => super::order::whole(float).map_or(word.bits(), |int| int as u64),
            _ => word.bits(),
        }
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Word {
        Word::small(value).unwrap_or_else(|| {
            let is_it = |content: &Content| matches!(content, Content::Int(int) if *int == value);
            self.find(Sort::BigInt, value as u64, is_it).unwrap_or_else(|| {
                self.add(Item {
                    sort: Sort::BigInt,
                    content: Content::Int(value),
                    hash: value as u64,
                    size: 1,
                    depth: 0,
                })
            })
        })
    }

    pub fn symbol(&mut self, text: &str) -> Word {
        self.intern_text(Sort::Symbol, text)
    }

    /// The symbol, if it is here already.
    pub fn find_symbol(&self, text: &str) -> Option<Word> {
        let is_it = |content: &Content| matches!(content, Content::Text(known) if **known == *text);
        self.find(Sort::Symbol, hash_of_text(Sort::Symbol, text), is_it)
    }

    pub fn string(&mut self, text: &str) -> Result<Word, TooLarge> {
        if text.len() > self.longest {
            return Err(TooLarge::Long(self.longest));
        }
        Ok(self.intern_text(Sort::String, text))
    }

    pub fn list(&mut self, items: &[Word]) -> Result<Word, TooLarge> {
        self.intern_words(Sort::List, items, items)
    }

    pub fn fact(&mut self, kind: KindId, name: Word, fields: &[Word]) -> Result<Word, TooLarge> {
        let mut words = smallvec::SmallVec::<[Word; 8]>::from_slice(fields);
        words.extend([name, Word::index(kind.index())]);
        self.intern_words(Sort::Fact, &words, &words[..=fields.len()])
    }

    fn intern_text(&mut self, sort: Sort, text: &str) -> Word {
        if !text.is_ascii() && !is_nfc(text) {
            return self.intern_text(sort, &text.nfc().collect::<String>());
        }
        let hash = hash_of_text(sort, text);
        self.find(sort, hash, |content| matches!(content, Content::Text(known) if **known == *text))
            .unwrap_or_else(|| {
                let size = text.len().clamp(1, u32::MAX as usize) as u32;
                self.add(Item { sort, content: Content::Text(text.into()), hash, size, depth: 0 })
            })
    }

    fn intern_words(&mut self, sort: Sort, words: &[Word], hashed: &[Word]) -> Result<Word, TooLarge> {
        let hash = hashed.iter().fold(sort as u64, |hash, &word| mix(hash, self.hash(word)));
        if let Some(word) =
            self.find(sort, hash, |content| matches!(content, Content::Words(known) if **known == *words))
        {
            return Ok(word);
        }
        let mut size = 0;
        let mut depth = 0;
        for word in words {
            let inner = word.place().map(|place| &self.items[place]).filter(|item| item.sort != Sort::Symbol);
            size += inner.map_or(1, |item| item.size.max(1) as usize);
            depth = depth.max(inner.map_or(0, |item| item.depth));
        }
        if size > self.longest {
            return Err(TooLarge::Long(self.longest));
        }
        if depth >= DEEPEST_VALUE {
            return Err(TooLarge::Deep(DEEPEST_VALUE));
        }
        Ok(self.add(Item {
            sort,
            content: Content::Words(words.into()),
            hash,
            size: size as u32,
            depth: depth + 1,
        }))
    }

    #[inline]
    fn find(&self, sort: Sort, hash: u64, is_it: impl Fn(&Content) -> bool) -> Option<Word> {
        let same = |&place: &u32| {
            let item = &self.items[place as usize];
            item.hash == hash && item.sort == sort && is_it(&item.content)
        };
        self.places.find(spread(hash), same).map(|&place| Word::boxed(sort, place))
    }

    fn add(&mut self, item: Item) -> Word {
        let sort = item.sort;
        let hash = item.hash;
        self.used += item.bytes();
        let place = self.free.pop().unwrap_or(self.items.len() as u32);
        match self.items.get_mut(place as usize) {
            Some(free) => *free = item,
            None => self.items.push(item),
        }
        let items = &self.items;
        self.places.insert_unique(spread(hash), place, |&place| spread(items[place as usize].hash));
        Word::boxed(sort, place)
    }

    /// Makes all that is here permanent.
    pub fn freeze(&mut self) {
        self.permanent = self.items.len();
        self.used_after_sweep = self.used;
    }

    pub fn bytes_used(&self) -> usize {
        self.used
    }

    pub fn bytes_since_sweep(&self) -> usize {
        self.used - self.used_after_sweep
    }

    /// Whether enough was made since the last sweep to pay for one over `roots` words.
    #[inline]
    pub fn wants_sweep(&self, roots: usize) -> bool {
        self.used > 2 * self.used_after_sweep + 16 * roots + (4 << 20)
    }

    /// Frees all that is neither permanent nor reachable from `roots`.
    pub fn sweep(&mut self, roots: impl Iterator<Item = Word>) {
        let mut reached = vec![false; self.items.len()];
        let mut pending = Vec::new();
        for root in roots {
            pending.push(root);
            while let Some(word) = pending.pop() {
                if let Some(place) = word.place()
                    && !std::mem::replace(&mut reached[place], true)
                    && let Content::Words(words) = &self.items[place].content
                {
                    pending.extend(words.iter());
                }
            }
        }
        let items = &mut self.items;
        let permanent = self.permanent;
        self.places.retain(|&mut place| {
            let keep = (place as usize) < permanent || reached[place as usize];
            if !keep {
                self.used -= items[place as usize].bytes();
                items[place as usize].content = Content::Free;
                self.free.push(place);
            }
            keep
        });
        self.used_after_sweep = self.used;
    }

    /// Copies a value from another heap. One of the two began as a copy of the other's constants.
    #[inline]
    pub fn import(&mut self, other: &Heap, word: Word) -> Result<Word, TooLarge> {
        if word.place().is_none_or(|place| place < self.permanent.min(other.permanent)) {
            return Ok(word);
        }
        let parts =
            other.parts(word).iter().map(|&part| self.import(other, part)).collect::<Result<Vec<_>, _>>()?;
        match other.view(word) {
            View::Int(int) => Ok(self.int(int)),
            View::Symbol(text) => Ok(self.symbol(text)),
            View::String(text) => self.string(text),
            View::Fact(kind, name, _) => self.fact(kind, name, &parts),
            _ => self.list(&parts),
        }
    }
}

fn hash_of_text(sort: Sort, text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    let mut hash = mix(sort as u64, text.len() as u64);
    for &word in words {
        hash = mix(hash, u64::from_be_bytes(word));
    }
    if rest.is_empty() {
        return hash;
    }
    mix(hash, rest.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)))
}

/// A large int is its own hash, so the table needs its bits stirred.
#[inline]
fn spread(hash: u64) -> u64 {
    hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
}

impl Item {
    fn bytes(&self) -> usize {
        64 + match &self.content {
            Content::Text(text) => text.len(),
            Content::Words(words) => 8 * words.len(),
            Content::Free | Content::Int(_) => 0,
        }
    }
}
