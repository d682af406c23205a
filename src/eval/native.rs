//! How a function's native twin reaches the machine.

use super::{Code, Fault, Machine};
use crate::value::Word;

pub(crate) trait NativeFunction: Send + Sync {
    /// The arguments and the result are in the forms of their declared types. `None` leaves the
    /// call to the function's body. It must leave the facts as it found them.
    fn call(&self, code: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault>;
}
