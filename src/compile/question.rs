//! Conditions that a user types while a program is running.

use std::sync::Arc;

use super::compiled::Compiled;
use super::ir::{Condition, Slot, SlotInfo};
use super::lower::Lowerer;
use super::model::Model;
use super::resolve::resolver::Resolver;
use crate::source::{Diagnostic, ErrorKind, Result, Source};
use crate::syntax::ast;
use crate::value::Type;

/// Conditions outside any rule, lowered against a compiled program. A [`Probe`](super::Probe) runs them.
#[derive(Clone)]
pub(crate) struct Question {
    /// The program's model, with the question's text and constants added.
    pub model: Model,
    /// The given variables come first.
    pub slots: Vec<SlotInfo>,
    pub conditions: Vec<Condition>,
    /// The variables that are in scope after the last condition.
    pub variables: Vec<Slot>,
}

impl Question {
    /// `parse` is given the source and the file number for its spans.
    pub fn new(
        program: &Compiled,
        source: &Arc<Source>,
        given: &[(String, Type)],
        parse: impl FnOnce(&Arc<Source>, u32) -> Result<Vec<ast::Expr>, Diagnostic>,
    ) -> Result<Self> {
        let mut model = program.model.clone();
        let file = model.sources.add(Arc::clone(source));
        let written = parse(source, file).map_err(|error| error.into_error(ErrorKind::Load))?;
        let mut resolver = Resolver::new(model, program.owner, &[]);
        let mut lowerer = Lowerer::new(&mut resolver, program.owner);
        let (conditions, variables) = lowerer.question(given, &written);
        let slots = lowerer.into_slots();
        Ok(Self { model: resolver.finish()?, slots, conditions, variables })
    }
}
