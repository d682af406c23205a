//! Values, their order and their text.
//!
//! Inside the engine a value is a [`Word`]: eight bytes, `Copy`, and with anything
//! larger interned in a [`Heap`]. Outside it is an owned [`Value`].

mod checksum;
mod export;
mod hash;
mod heap;
mod id;
mod order;
mod owned;
mod types;
mod word;

pub(crate) use checksum::checksum;
pub(crate) use hash::{fast_mix, mix};
pub(crate) use heap::{Heap, MAX_VALUE_DEPTH, TooLarge};
pub(crate) use id::{KindId, id_type};
pub use owned::{Fact, Value};
pub(crate) use types::{Enum, Type};
pub(crate) use word::{View, Word, whole};
