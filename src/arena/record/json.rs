//! What the lines of a record share: how they are parsed, and how some of their fields are encoded.

use serde::de::DeserializeOwned;

/// The error says what is wrong with a line. The reader adds the file's name and the line's number.
pub(super) type LineResult<T> = Result<T, String>;

pub(super) fn parse_line<T: DeserializeOwned>(line: &str) -> LineResult<T> {
    serde_json::from_str(line).map_err(|error| {
        if error.is_data() {
            // To serde, which is given one line at a time, every line is line 1.
            error.to_string().replace(" at line 1 column ", ", at column ")
        } else {
            "this line is not JSON".to_owned()
        }
    })
}

pub(super) fn wrong_key(key: &str) -> String {
    format!("`{key}` is missing or wrong")
}

/// For `#[serde(with)]`: an index, which a file counts from 1.
pub(super) mod from_one {
    use std::num::NonZeroUsize;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(index: &usize, serializer: S) -> Result<S::Ok, S::Error> {
        (index + 1).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
        Ok(NonZeroUsize::deserialize(deserializer)?.get() - 1)
    }
}

/// For `#[serde(with)]`: a list of names and values, which is a JSON object with its keys in that order.
pub(crate) mod pairs_as_object {
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::Map;

    pub fn serialize<S: Serializer, T: Serialize>(
        pairs: &[(String, T)],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: DeserializeOwned>(
        deserializer: D,
    ) -> Result<Vec<(String, T)>, D::Error> {
        let mut pairs = Vec::new();
        for (name, value) in Map::deserialize(deserializer)? {
            pairs.push((name, T::deserialize(value).map_err(D::Error::custom)?));
        }
        Ok(pairs)
    }
}
