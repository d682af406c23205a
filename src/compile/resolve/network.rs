//! Resolves a `network` declaration.

use super::resolver::Resolver;
use crate::compile::ir::{Expr, FunctionDef, FunctionId, Node};
use crate::compile::learners::Feature;
use crate::compile::lower::Lowerer;
use crate::compile::{Callable, MAX_SEARCH_DEPTH, NetworkModel, Owner, UNIT_BLOCK};
use crate::source::Diagnostic;
use crate::syntax::ast::{self, Call, Form, Name};
use crate::value::{Type, Word};

pub(crate) const OPTIONS: [&str; 8] =
    ["features", "output", "hidden", "lambda", "depth", "samples", "within", "weights"];
const MAX_OUTPUTS: usize = 1_000;
const MAX_WEIGHTS: usize = 100_000_000;

impl Resolver<'_> {
    /// Until it has weights, a network is a function that gives 0.
    pub fn declare_network(&mut self, name: &Name) {
        let span = name.span;
        let float = |node| Expr { node, ty: Type::Float, span };
        let zero = float(Node::Constant(Word::float(0.0).expect("zero is finite")));
        let body = float(Node::Otherwise(Box::new(float(Node::Native)), Box::new(zero)));
        self.name_callable(name, Callable::Function(FunctionId::new(self.model.functions.len())));
        self.model.functions.push(FunctionDef {
            name: name.text.clone(),
            is_memo: false,
            is_external: false,
            first_action: None,
            first_value: None,
            parameters: Vec::new(),
            result: Type::Float,
            slots: Vec::new(),
            body: Some(body),
            native: None,
        });
    }

    pub fn network(&mut self, call: &Call) -> Option<NetworkModel> {
        let &Callable::Function(function) = self.model.callable(&call.name.text, Owner::Policy)? else {
            return None;
        };
        let mut network = NetworkModel {
            function,
            features: Vec::new(),
            output: None,
            hidden: 32,
            lambda: 0.5,
            depth: 1,
            samples: 1,
            within: None,
            weights: None,
        };
        for (name, value) in self.options(call, "network", &OPTIONS) {
            match name {
                "features" => {
                    let items = self.name_list(value)?;
                    network.features = items.iter().map(|item| self.feature(item)).collect::<Option<_>>()?;
                }
                "output" => {
                    let output = self.require_function(value, "nothing")?;
                    let declared = &self.model.functions[output.index()];
                    network.output = Some((output, declared.result.clone()));
                    if !declared.parameters.is_empty()
                        || declared.result.size().is_none_or(|size| size > MAX_OUTPUTS)
                    {
                        self.error(
                            value.span,
                            "`output` must take nothing, and give a small range, an enum or a bool",
                        );
                    }
                }
                "hidden" => {
                    network.hidden = self.count(name, value, 1..=1_024)? as usize;
                    if !network.hidden.is_multiple_of(UNIT_BLOCK) {
                        self.error(value.span, format!("`hidden` must be a multiple of {UNIT_BLOCK}"));
                    }
                }
                "lambda" => {
                    let lambda = self.amount(name, value)?;
                    if lambda > 1.0 {
                        self.error(value.span, format!("`lambda` must be at most 1, but this is {lambda}"));
                    }
                    network.lambda = lambda as f32;
                }
                "within" => network.within = Some(self.amount(name, value)?),
                "samples" => network.samples = self.count(name, value, 1..=1_000)? as u32,
                "depth" => network.depth = self.count(name, value, 1..=MAX_SEARCH_DEPTH.into())? as u32,
                _ => {
                    let word = self.constant_of(value, &Type::String, "`weights`", Owner::Policy)?;
                    network.weights = Some((self.model.heap.text(word).to_owned(), value.span));
                }
            }
        }
        if !(1..=MAX_WEIGHTS).contains(&network.inputs().saturating_mul(network.hidden)) {
            self.error(
                call.span,
                format!("a network needs `features: [...]`, and may have at most {MAX_WEIGHTS} weights"),
            );
        }
        Some(network)
    }

    fn feature(&mut self, item: &ast::Expr) -> Option<Feature> {
        let word = if let Form::Word(word) = &item.form { word.as_str() } else { "" };
        let Some(Callable::Query(query, owner)) = self.model.callable(word, Owner::Policy).cloned() else {
            let error = Diagnostic::error("a feature is the name of a query");
            self.report(item.span, error.suggesting(word, self.model.callable_names(Owner::Policy)));
            return None;
        };
        let mut types = Vec::new();
        for parameter in &query.parameters {
            let ty = self.annotation(parameter.annotation.as_ref(), owner);
            if ty.size().is_none() {
                self.error(
                    parameter.name.span,
                    "a feature's parameter must be a range, an enum or a bool, since each value is an input",
                );
            }
            types.push(ty);
        }
        let matches = Lowerer::new(self, owner).every_match(&query, &types)?;
        Some(Feature { name: word.to_owned(), types, matches })
    }
}
