//! Conditions that are typed at a program that is already running.

use std::sync::Arc;

use super::ir::{Condition, Slot, SlotInfo};
use super::lower::Lowerer;
use super::resolver::Resolver;
use super::{Compiled, Model};
use crate::source::{Diagnostic, ErrorKind, Result, Source};
use crate::syntax::ast;
use crate::value::Type;

#[derive(Clone)]
pub(crate) struct Question {
    /// The program's, with the question's text and constants added.
    pub model: Model,
    /// The given variables come first.
    pub slots: Vec<SlotInfo>,
    pub conditions: Vec<Condition>,
    /// Those that are bound below the last condition.
    pub variables: Vec<Slot>,
}

impl Question {
    /// `parse` is given the source and the number that its spans are to have.
    pub fn new(
        program: &Compiled,
        source: &Arc<Source>,
        given: &[(String, Type)],
        parse: impl FnOnce(&Arc<Source>, u32) -> Result<Vec<ast::Expr>, Diagnostic>,
    ) -> Result<Self> {
        let mut model = program.model.clone();
        let written = parse(source, model.sources.add(Arc::clone(source)));
        let written = written.map_err(|error| error.into_error(ErrorKind::Load))?;
        let mut resolver = Resolver::new(model, program.owner, &[]);
        let mut lowerer = Lowerer::new(&mut resolver, program.owner);
        let (conditions, variables) = lowerer.question(given, &written);
        let slots = lowerer.into_slots();
        Ok(Self { model: resolver.finish()?, slots, conditions, variables })
    }
}
