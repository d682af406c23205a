//! Takes a line of a record apart, and says which key is wrong.

use serde_json::Value;

/// What is wrong with a line.
pub(super) type Parsed<T> = Result<T, String>;

pub(super) fn field<'v, T>(
    object: &'v Value,
    key: &str,
    read: impl FnOnce(&'v Value) -> Option<T>,
) -> Parsed<T> {
    read(&object[key]).ok_or_else(|| wrong(key))
}

/// A key that may be absent, or `null`.
pub(super) fn optional<'v, T>(
    object: &'v Value,
    key: &str,
    read: impl FnOnce(&'v Value) -> Option<T>,
) -> Parsed<Option<T>> {
    (!object[key].is_null()).then(|| field(object, key, read)).transpose()
}

pub(super) fn list<T>(object: &Value, key: &str, read: impl Fn(&Value) -> Option<T>) -> Parsed<Vec<T>> {
    field(object, key, |items| items.as_array()?.iter().map(read).collect())
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Files count from 1, and the program from 0.
pub(super) fn place(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?.checked_sub(1)?).ok()
}

pub(super) fn wrong(key: &str) -> String {
    format!("`{key}` is missing or wrong")
}
