//! A firing's actions that change no fact, as traces and the debugger show them.

use std::fmt;

use crate::eval::{Machine, PendingSignal};
use crate::value::Value;

/// An action that changes no fact.
#[derive(Debug, Clone)]
pub(crate) struct Signal {
    /// Its keyword.
    pub action: &'static str,
    /// The move or the player that it names.
    pub subject: Option<Value>,
    /// Only a `score` has one.
    pub amount: Option<Value>,
}

/// As it would be written: `score place(1, 1) += 3`.
impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.action)?;
        if let Some(subject) = &self.subject {
            write!(f, " {subject}")?;
        }
        if let Some(amount) = &self.amount {
            write!(f, " += {amount}")?;
        }
        Ok(())
    }
}

pub(super) fn describe_signal(machine: &Machine, signal: &PendingSignal) -> Option<Signal> {
    let action = signal.verb.traced_keyword()?;
    Some(Signal {
        action,
        subject: signal.verb.has_subject().then(|| machine.heap.export(signal.subject)),
        amount: signal.verb.has_amount().then(|| machine.heap.export(signal.amount)),
    })
}
