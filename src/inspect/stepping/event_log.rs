//! Collects events in a list.

use std::sync::{Arc, Mutex, PoisonError};

use crate::engine::{Event, EventSink};

/// A sink drops the events that follow this many firings, since a move that runs away would fill the memory.
const MAX_FIRINGS: usize = 200_000;

#[derive(Default)]
pub(super) struct EventLog(Arc<Mutex<Vec<Event>>>);

impl EventLog {
    pub fn sink(&self) -> EventSink {
        let events = Arc::clone(&self.0);
        let mut firings = 0;
        let listener = move |event: &Event| {
            if matches!(event, Event::Fired(_)) {
                firings += 1;
            }
            if firings <= MAX_FIRINGS {
                events.lock().unwrap_or_else(PoisonError::into_inner).push(event.clone());
            }
        };
        EventSink::new(Some(Arc::new(Mutex::new(listener))))
    }

    /// A sink that also notes where the undo trail stood before each firing.
    pub fn sink_with_marks(&self) -> EventSink {
        EventSink { marks: Some(Vec::new()), ..self.sink() }
    }

    pub fn into_events(self) -> Vec<Event> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
