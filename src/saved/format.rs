//! The layout of a saved run, which is JSON. docs/formats.md describes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::value::checksum;

const FORMAT: &str = "gatta run";
const VERSION: u64 = 1;
pub(crate) const FILE_PREFIX: &str = "{\"format\":\"gatta run\"";

/// The keys that every version has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    format: &'a str,
    version: u64,
    /// Of the text of `run`.
    checksum: &'a str,
    #[serde(borrow)]
    run: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    /// A checksum for each part of the rules.
    pub rules: BTreeMap<String, String>,
    /// Each value is written as in the language.
    pub parameters: BTreeMap<String, String>,
    pub strategy: String,
    pub firings: u64,
    /// A `halt` has yet to be reported.
    pub halting: bool,
    /// The state of the generator, in hexadecimal.
    pub random: String,
    /// From the top down, each module with the firing that pushed it.
    pub focus: Vec<(String, u64)>,
    /// The last time tag that was given out.
    pub clock: u64,
    /// Each refers only to earlier ones.
    pub values: Vec<Compound>,
    /// Oldest first.
    pub facts: Vec<Fact>,
    /// `None` before the first cycle. Otherwise by the names of the rules, of which any may be left out.
    pub matches: Option<BTreeMap<String, Matches>>,
    pub asking: Option<Asking>,
}

/// A time tag, a kind, the fields, and the cycle that added the fact, which is 0 unless the strategy needs it.
#[derive(Serialize, Deserialize)]
pub(super) struct Fact(pub u64, pub String, pub Vec<Cell>, pub u64);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Cell {
    Int(i64),
    Symbol(String),
    /// An index into [`Run::values`].
    Compound([usize; 1]),
    Float(f64),
    Bool(bool),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Compound {
    String(String),
    List(Vec<Cell>),
    Fact(String, Vec<Cell>),
}

/// The tags of an activation's facts, its other values, and what is known of it.
type Activation<T> = (Vec<u64>, Vec<Cell>, T);

/// One rule's part of a [`MatchHistory`](crate::engine::MatchHistory).
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Matches {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fired_through: Option<u64>,
    /// Each with the tags of the facts that it supports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fired: Vec<Activation<Vec<u64>>>,
    /// Each with its birth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting: Option<Vec<Activation<u64>>>,
}

/// A firing that has had some answers, and is still to be completed.
#[derive(Serialize, Deserialize)]
pub(super) struct Asking {
    pub rule: String,
    pub tags: Vec<u64>,
    pub values: Vec<Cell>,
    /// Each question with its answer.
    pub answers: Vec<(String, String)>,
}

pub(super) fn write(run: &Run) -> Vec<u8> {
    let run = serde_json::value::to_raw_value(run).expect("a saved run is plain data");
    let checksum = checksum(run.get().as_bytes());
    let file = File { format: FORMAT, version: VERSION, checksum: &checksum, run: &run };
    let mut bytes = serde_json::to_vec(&file).expect("a saved run is plain data");
    bytes.push(b'\n');
    bytes
}

/// An error is the cause, as in "it is cut short".
pub(super) fn read(bytes: &[u8]) -> Result<Run, String> {
    const FOREIGN: &str = "it is not a run that gatta saved";
    let prefix = FILE_PREFIX.as_bytes();
    let damaged = |error: serde_json::Error| format!("it is damaged: {error}");
    // A newer version may have other keys, so the header is read by itself first.
    let header: Header = match serde_json::from_slice(bytes) {
        Ok(header) => header,
        Err(_) if bytes.is_empty() => return Err("it is empty".to_owned()),
        Err(_) if !bytes.starts_with(prefix) && !prefix.starts_with(bytes) => return Err(FOREIGN.to_owned()),
        Err(error) if error.is_eof() => return Err("it is damaged: it has been cut short".to_owned()),
        Err(error) => return Err(damaged(error)),
    };
    if header.format != FORMAT || header.version == 0 {
        return Err(FOREIGN.to_owned());
    }
    if header.version > VERSION {
        return Err(format!("it is of version {}, and needs a newer gatta", header.version));
    }
    let file: File = serde_json::from_slice(bytes).map_err(damaged)?;
    if checksum(file.run.get().as_bytes()) != file.checksum {
        return Err("it is damaged or has been edited: its checksum does not match".to_owned());
    }
    serde_json::from_str(file.run.get()).map_err(damaged)
}
