//! Functions and actions that the embedding program provides. Unlike a twin, they have no rules to stand for.

use std::sync::Arc;

use crate::compile::Model;
use crate::data::import_value;
use crate::eval::{Code, Fault, FunctionId, Machine, NativeFunction, type_mismatch};
use crate::source::Diagnostic;
use crate::value::{Type, Value, Word};

type HostError = Box<dyn std::error::Error + Send + Sync>;
type HostFunction = dyn Fn(&[Value]) -> Result<Value, HostError> + Send + Sync;
type HostAction = dyn Fn(&[Value]) -> Result<(), HostError> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Host {
    Function(Arc<HostFunction>),
    Action(Arc<HostAction>),
}

/// A host's closure, attached to the `native fn` that declares it.
pub(super) struct BoundHost {
    pub host: Host,
    pub host_name: String,
    pub model: Model,
    pub function: FunctionId,
}

impl BoundHost {
    fn name(&self) -> &str {
        &self.model.functions[self.function.index()].name
    }

    fn failure(&self, cause: HostError) -> Fault {
        Diagnostic::error(format!("`{}` failed: {cause}", self.name())).caused_by(cause).into()
    }
}

impl NativeFunction for BoundHost {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault> {
        let Host::Function(function) = &self.host else {
            return Err(Fault::new(format!("`{}` is an action, so it has no value", self.name())));
        };
        machine.check_cancelled()?;
        let result = function(&exported(machine, arguments)).map_err(|cause| self.failure(cause))?;
        import_result(&self.model, self.function, machine, &result).map(Some)
    }

    fn host_name(&self) -> Option<&str> {
        Some(&self.host_name)
    }

    fn is_action(&self) -> bool {
        matches!(self.host, Host::Action(_))
    }

    fn perform(&self, machine: &Machine, arguments: &[Word]) -> Result<(), Fault> {
        let Host::Action(action) = &self.host else { unreachable!("only an action is performed") };
        action(&exported(machine, arguments)).map_err(|cause| self.failure(cause))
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
