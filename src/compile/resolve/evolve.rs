//! Resolves an `evolve` declaration.

use std::ops::RangeInclusive;

use super::resolver::Resolver;
use crate::compile::ir::FunctionId;
use crate::compile::{EvolveModel, Owner};
use crate::syntax::ast::{Call, Expr, Name};
use crate::value::Type;

pub(crate) const OPTIONS: [&str; 8] =
    ["functions", "terminals", "constants", "columns", "operators", "depth", "population", "size_penalty"];

impl Resolver<'_> {
    pub fn evolve(&mut self, call: &Call) -> Option<EvolveModel> {
        if self.model.callable(&call.name.text, Owner::Policy).is_some() {
            let message =
                format!("`{}` is to be the evolved function, but the name is taken", call.name.text);
            self.error(call.name.span, message);
        }
        let mut evolve = EvolveModel {
            #[cfg(feature = "cli")]
            name: call.name.text.clone(),
            functions: Vec::new(),
            terminals: Vec::new(),
            constants: None,
            columns: Vec::new(),
            is_modern: false,
            depth: None,
            population: None,
            size_penalty: 0.0,
        };
        for (name, value) in self.options(call, "evolve", &OPTIONS) {
            match name {
                "functions" => {
                    evolve.functions = self.primitives(value, &Type::Int, 1..=2, "one int or two")?
                }
                "terminals" => {
                    evolve.terminals =
                        self.primitives(value, &Type::Fact(None), 0..=1, "a move, or nothing")?
                }
                "constants" => match self.annotation(Some(value), Owner::Policy) {
                    Type::Range(low, high) if i32::try_from(low).is_ok() && i32::try_from(high).is_ok() => {
                        evolve.constants = Some((low as i32, high as i32))
                    }
                    _ => {
                        self.error(value.span, "`constants` must be a range of 32-bit ints, such as `0..=7`")
                    }
                },
                "columns" => {
                    let moves = Type::list_of(Type::Fact(None));
                    let list = self.constant_of(value, &moves, "`columns`", Owner::Policy)?;
                    evolve.columns = self.model.heap.parts(list).to_vec();
                }
                "operators" => {
                    let word = self.constant_of(value, &Type::Symbol, "`operators`", Owner::Policy)?;
                    let word = Name { text: self.model.heap.text(word).to_owned(), span: value.span };
                    evolve.is_modern =
                        self.choice(&word, "set of operators", &[("classic", false), ("modern", true)])?;
                }
                "depth" => evolve.depth = Some(self.count(name, value, 1..=15)? as u32),
                "population" => evolve.population = Some(self.count(name, value, 5..=100_000)? as usize),
                _ => {
                    let word = self.constant_of(value, &Type::Float, "`size_penalty`", Owner::Policy)?;
                    evolve.size_penalty = word.as_float()?;
                }
            }
        }
        if evolve.functions.is_empty() || evolve.terminals.is_empty() {
            self.error(call.span, "`evolve` needs `functions: [...]` and `terminals: [...]`");
        }
        Some(evolve)
    }

    /// The functions that `value` lists. Each must give an int, and take `arity` values of type `parameter`.
    /// `takes` describes the parameters for a message.
    fn primitives(
        &mut self,
        value: &Expr,
        parameter: &Type,
        arity: RangeInclusive<usize>,
        takes: &str,
    ) -> Option<Vec<FunctionId>> {
        let mut functions = Vec::new();
        for item in self.name_list(value)? {
            let function = self.require_function(item, takes)?;
            let declared = &self.model.functions[function.index()];
            let parameters_fit = arity.contains(&declared.parameters.len())
                && declared.parameters.iter().all(|(_, ty)| ty == parameter || *ty == Type::Any);
            if !parameters_fit || !declared.result.overlaps(&Type::Int) {
                self.error(item.span, format!("`{}` must take {takes}, and give an int", declared.name));
            }
            functions.push(function);
        }
        Some(functions)
    }
}
