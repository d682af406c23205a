//! Functions and actions that the embedding program provides. Unlike a twin, they have no rules to stand for.

use std::sync::Arc;

use crate::compile::Model;
use crate::data::import_value;
use crate::eval::{Code, Fault, FunctionId, Machine, NativeFunction, type_mismatch};
use crate::value::{Type, Value, Word};

/// An error is given as its message.
type HostFunction = dyn Fn(&[Value]) -> Result<Value, String> + Send + Sync;
type HostAction = dyn Fn(&[Value]) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Host {
    Function(Arc<HostFunction>),
    Action(Arc<HostAction>),
}

/// A host's closure, attached to the `native fn` that declares it.
pub(super) struct BoundHost {
    pub host: Host,
    pub model: Model,
    pub function: FunctionId,
}

impl BoundHost {
    fn name(&self) -> &str {
        &self.model.functions[self.function.index()].name
    }

    fn failure(&self, message: &str) -> Fault {
        Fault::new(format!("`{}` failed: {message}", self.name()))
    }
}

impl NativeFunction for BoundHost {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault> {
        let Host::Function(function) = &self.host else {
            return Err(Fault::new(format!("`{}` is an action, so it has no value", self.name())));
        };
        machine.check_cancelled()?;
        let result = function(&exported(machine, arguments)).map_err(|message| self.failure(&message))?;
        import_result(&self.model, self.function, machine, &result).map(Some)
    }

    fn is_action(&self) -> bool {
        matches!(self.host, Host::Action(_))
    }

    fn perform(&self, machine: &Machine, arguments: &[Word]) -> Result<(), Fault> {
        let Host::Action(action) = &self.host else { unreachable!("only an action is performed") };
        action(&exported(machine, arguments)).map_err(|message| self.failure(&message))
    }
}

pub(super) fn exported(machine: &Machine, words: &[Word]) -> Vec<Value> {
    words.iter().map(|&word| machine.heap.export(word)).collect()
}

/// Converts what a closure returned to the declared type of its function's result.
pub(super) fn import_result(
    model: &Model,
    function: FunctionId,
    machine: &mut Machine,
    result: &Value,
) -> Result<Word, Fault> {
    let declared = &model.functions[function.index()];
    let word = import_value(model, &mut machine.heap, result)?;
    if declared.result == Type::Any {
        return Ok(word);
    }
    let Some(stored) = declared.result.store(word, &mut machine.heap) else {
        let target = format!("the result of the hook of `{}`", declared.name);
        return Err(type_mismatch(&target, &declared.result, word, &machine.heap).into());
    };
    Ok(stored)
}
