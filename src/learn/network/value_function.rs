//! The function through which a policy asks for its network's value.

use std::sync::Arc;

use super::inputs::Inputs;
use super::net::Net;
use super::twin::NetworkTwin;
use super::weights::WeightsFile;
use crate::compile::ir::{Expr, Node};
use crate::compile::{Method, Model, NetworkModel, SearchFunction};
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::search::selective::SearchTwin;
use crate::source::Result;
use crate::syntax::ast::Arithmetic;
use crate::value::{Type, Word};

struct ValueFunction {
    model: NetworkModel,
    net: Arc<Net>,
    twin: Option<Arc<dyn NetworkTwin>>,
}

/// Makes the network's function give the values of the weights in `bytes`. Gives the twin of the policy's search,
/// if the network's twin has one for it.
pub(crate) fn attach(
    model: &mut Model,
    network: NetworkModel,
    bytes: &[u8],
    twin: Option<Arc<dyn NetworkTwin>>,
) -> Result<Option<Arc<dyn SearchTwin>>> {
    let net = Arc::new(WeightsFile::read(bytes)?.net(&network)?);
    let search_twin = match &twin {
        Some(twin) if searches_as_trained(model, &network) => twin.search(model, Arc::clone(&net)),
        _ => None,
    };
    let function = network.function.index();
    model.functions[function].native = Some(Arc::new(ValueFunction { model: network, net, twin }));
    Ok(search_twin)
}

/// Whether the policy has a selective search whose `evaluate` is as `train` writes it: `measure() + network()`.
fn searches_as_trained(model: &Model, network: &NetworkModel) -> bool {
    let Some(search) = model.policy.as_ref().and_then(|policy| policy.search.as_ref()) else { return false };
    let Some(&measure) = model.game.as_ref().and_then(|game| game.measures.first()) else { return false };
    let Some(evaluate) = search.function(SearchFunction::Evaluate) else { return false };
    let evaluate = &model.functions[evaluate.index()];
    let Some(mut body) = evaluate.body.as_ref() else { return false };
    if let Node::Convert(converted, conversion) = &body.node
        && conversion.ty == Type::Float
    {
        body = converted;
    }
    let Node::Arithmetic(Arithmetic::Add, left, right) = &body.node else { return false };
    let calls = |expr: &Expr, wanted| matches!(expr.node, Node::Call(function, _) if function == wanted);
    search.method == Method::Selective && calls(left, measure) && calls(right, network.function)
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
