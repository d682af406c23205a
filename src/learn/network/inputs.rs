//! A position as a network sees it.

use crate::compile::NetworkModel;
use crate::eval::{Code, Machine};
use crate::source::Result;

/// Sparse binary inputs. Each feature is a query, and has a block of inputs: one for each combination of its parameters.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Inputs {
    /// The input that each match of each feature switches on: the start of the feature's block, plus the match's
    /// values read as a mixed-radix number.
    pub active: Vec<u32>,
    /// Which of the network's outputs is to be read.
    pub output: usize,
}

impl Inputs {
    /// Fills the inputs by running the queries.
    pub(super) fn read(&mut self, model: &NetworkModel, code: &Code, machine: &mut Machine) -> Result<()> {
        let mut start = 0;
        self.active.clear();
        for feature in &model.features {
            let matches = machine.apply(code, feature.matches, &[])?;
            let heap = &machine.heap;
            for &values in heap.parts(matches) {
                let mut offset = 0;
                for (ty, &value) in feature.types.iter().zip(heap.parts(values)) {
                    offset = offset * ty.size().unwrap_or(1) + ty.ordinal(value).unwrap_or(0);
                }
                self.active.push((start + offset) as u32);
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
