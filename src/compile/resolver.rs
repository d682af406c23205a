//! The state of a compilation.
//!
//! Declarations come in any order and lean on each other: a field's range on a constant, the
//! constant on a function. So each is resolved when it is first needed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use super::ir::FunctionId;
use crate::compile::Owner;
use crate::source::{Diagnostic, Error, ErrorKind, Result, Span};
use crate::syntax::{MOST_ERRORS, ast};
use crate::value::KindId;

/// Resolving recurses through what a declaration needs, so the chain is capped.
const LONGEST_CHAIN: usize = 100;

pub(crate) struct Resolver<'a> {
    pub model: Model,
    pub owner: Owner,
    pub settings: &'a [(String, String)],
    /// Each part of a declaration that is still to be resolved; `None` while that is under way.
    waiting: FxHashMap<Task, Option<Work<'a>>>,
    chain: usize,
    errors: Vec<(Span, ErrorKind, Diagnostic)>,
    /// A query is lowered at each use, and should not report its errors at each.
    reported: FxHashSet<(Span, String)>,
    /// Counts repeats too.
    pub faults: usize,
    /// Whether a word in capitals that names no constant is a symbol.
    pub takes_bare_symbols: bool,
    /// In data, `kind(...)` is always a fact, and never a test of whether it is there.
    pub reads_data: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Task {
    Constant(String),
    Fields(KindId),
    Signature(FunctionId),
    Body(FunctionId),
}

#[derive(Clone, Copy)]
pub(super) enum Work<'a> {
    Constant(&'a ast::Constant),
    Fields(KindId, &'a [ast::Field]),
    Signature(FunctionId, &'a ast::Function),
    Body(FunctionId, &'a ast::Function),
}

impl<'a> Resolver<'a> {
    pub fn new(model: Model, owner: Owner, settings: &'a [(String, String)]) -> Self {
        let (waiting, reported) = Default::default();
        Self {
            model,
            owner,
            settings,
            waiting,
            chain: 0,
            errors: Vec::new(),
            reported,
            faults: 0,
            takes_bare_symbols: false,
            reads_data: false,
        }
    }

    pub(super) fn postpone(&mut self, task: Task, work: Work<'a>) {
        self.waiting.insert(task, Some(work));
    }

    /// Resolves `task`, unless that is done. `name` is what the text at `span` calls it.
    pub(super) fn need(&mut self, task: Task, name: &str, span: Span) {
        let Some(state) = self.waiting.get_mut(&task) else { return };
        if self.chain >= LONGEST_CHAIN {
            return self.report(
                span,
                Diagnostic::fixed_limit(format!(
                    "more than {LONGEST_CHAIN} declarations wait on each other here; declare `{name}` earlier"
                )),
            );
        }
        let Some(work) = state.take() else {
            return self.error(span, format!("`{name}` is defined in terms of itself"));
        };
        self.chain += 1;
        match work {
            Work::Constant(declared) => self.resolve_constant(declared),
            Work::Fields(kind, fields) => self.resolve_fields(kind, fields),
            Work::Signature(function, declared) => self.resolve_signature(function, declared),
            Work::Body(function, declared) => self.resolve_body(function, declared),
        }
        self.chain -= 1;
        self.waiting.remove(&task);
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(span, Diagnostic::error(message));
    }

    pub fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        self.record(span, ErrorKind::Load, diagnostic.at(self.model.sources.locate(span)));
    }

    /// Keeps a diagnostic that already has its place. `span` orders it among the others.
    pub fn record(&mut self, span: Span, kind: ErrorKind, diagnostic: Diagnostic) {
        self.faults += 1;
        if self.reported.insert((span, diagnostic.message().to_owned())) {
            self.errors.push((span, kind, diagnostic));
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.errors.len() >= MOST_ERRORS
    }

    pub fn finish(mut self) -> Result<Model> {
        self.errors.sort_by_key(|(span, ..)| *span);
        match self.errors.first() {
            None => Ok(self.model),
            Some(&(_, kind, _)) => Err(Error::new(
                kind,
                self.errors.into_iter().take(MOST_ERRORS).map(|(.., error)| error).collect(),
            )),
        }
    }
}
