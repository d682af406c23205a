//! The function through which a policy asks for its network's value.

use std::sync::Arc;

use super::inputs::Inputs;
use super::net::Net;
use super::twin::NetworkTwin;
use super::weights::WeightsFile;
use crate::compile::{Model, NetworkModel};
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::source::Result;
use crate::value::Word;

struct ValueFunction {
    model: NetworkModel,
    net: Net,
    twin: Option<Arc<dyn NetworkTwin>>,
}

/// Makes the network's function give the values of the weights in `bytes`.
pub(crate) fn attach(
    model: &mut Model,
    network: NetworkModel,
    bytes: &[u8],
    twin: Option<Arc<dyn NetworkTwin>>,
) -> Result<()> {
    let net = WeightsFile::read(bytes)?.net(&network)?;
    let function = network.function.index();
    model.functions[function].native = Some(Arc::new(ValueFunction { model: network, net, twin }));
    Ok(())
}

impl NativeFunction for ValueFunction {
    fn call(&self, code: &Code, machine: &mut Machine, _: &[Word]) -> Result<Option<Word>, Fault> {
        // A feature that called this again would recurse on the thread's stack, where no limit could stop it.
        if machine.is_in_native_call {
            return Err(Fault::new("a network's features cannot ask for its own value"));
        }
        machine.is_in_native_call = true;
        let mut inputs = Inputs { active: Vec::with_capacity(256), output: 0 };
        let twin_has_read = self.twin.as_ref().is_some_and(|twin| twin.read(machine, &mut inputs));
        let read = if twin_has_read { Ok(()) } else { inputs.read(&self.model, code, machine) };
        machine.is_in_native_call = false;
        read?;
        Ok(Word::float(self.net.value(&inputs).into()))
    }
}
