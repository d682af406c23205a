//! `--trace`.

mod text;

use std::sync::{Arc, Mutex};

#[allow(unused_imports)]
pub(super) use text::{describe, describe_conflict_set};

use super::output::note;
use crate::Event;
use crate::engine::Listener;

pub(super) fn listener() -> Listener {
    Arc::new(Mutex::new(|event: &Event| note(&text::numbered(event, 0))))
}
