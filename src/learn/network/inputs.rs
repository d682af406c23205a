//! A position as a network sees it, and the function through which a policy asks for its value.

use std::sync::Arc;

use super::NetworkTwin;
use super::net::Net;
use crate::compile::{Model, NetworkModel};
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::source::Result;
use crate::value::Word;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Inputs {
    /// One for each match of each feature: where its block starts, plus its values read as digits.
    pub active: Vec<u32>,
    pub output: usize,
}

impl Inputs {
    /// By running the queries.
    pub(super) fn read(&mut self, model: &NetworkModel, code: &Code, machine: &mut Machine) -> Result<()> {
        let mut start = 0;
        self.active.clear();
        for feature in &model.features {
            let matches = machine.apply(code, feature.matches, &[])?;
            let heap = &machine.heap;
            for &values in heap.parts(matches) {
                let digits = feature.types.iter().zip(heap.parts(values));
                let place = digits.fold(0, |place, (ty, &value)| {
                    place * ty.size().unwrap_or(1) + ty.ordinal(value).unwrap_or(0)
                });
                self.active.push((start + place) as u32);
            }
            start += feature.size();
        }
        self.output = match &model.output {
            Some((function, ty)) => ty.ordinal(machine.apply(code, *function, &[])?).unwrap_or(0),
            None => 0,
        };
        Ok(())
    }
}

struct Valuer {
    model: NetworkModel,
    net: Net,
    twin: Option<Arc<dyn NetworkTwin>>,
}

/// Makes the network's function give the values that these weights do.
pub(crate) fn attach(
    model: &mut Model,
    network: NetworkModel,
    bytes: &[u8],
    twin: Option<Arc<dyn NetworkTwin>>,
) -> Result<()> {
    let (net, _) = super::weights::read(&network, bytes)?;
    let function = network.function.index();
    model.functions[function].native = Some(Arc::new(Valuer { model: network, net, twin }));
    Ok(())
}

impl NativeFunction for Valuer {
    fn call(&self, code: &Code, machine: &mut Machine, _: &[Word]) -> Result<Option<Word>, Fault> {
        // The machine does not recurse, but this does, through the thread's stack.
        if std::mem::replace(&mut machine.is_in_native_call, true) {
            return Err(Fault::new("a network's features cannot ask for its own value"));
        }
        let mut inputs = Inputs { active: Vec::with_capacity(256), output: 0 };
        let is_read = self.twin.as_ref().is_some_and(|twin| twin.read(machine, &mut inputs));
        let read = if is_read { Ok(()) } else { inputs.read(&self.model, code, machine) };
        machine.is_in_native_call = false;
        read?;
        Ok(Word::float(self.net.value(&inputs).into()))
    }
}
