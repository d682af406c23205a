//! The state of name resolution: the model so far, the work that is left, and the errors.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::ir::FunctionId;
use crate::compile::{Model, Owner};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Span};
use crate::syntax::{MAX_ERRORS, ast};
use crate::value::{KindId, Type};

/// Resolving a declaration recurses into those that it depends on, so the depth is limited.
const MAX_DEPTH: usize = 100;

/// Resolves declarations on demand.
///
/// Declarations come in any order and depend on each other: a field's range on a constant, and the constant
/// on a function. So each part of a declaration is first registered as a [`Task`], and runs when it is first
/// needed. This is a depth-first search of the dependency graph, in which a task that is needed while it is
/// running reveals a cycle. Errors are collected, so that one run reports many.
pub(crate) struct Resolver<'a> {
    pub model: Model,
    pub owner: Owner,
    pub settings: &'a [(String, String)],
    /// The tasks that are not finished. The work is `None` while a task is running.
    pending: FxHashMap<Task, Option<Work<'a>>>,
    /// How many tasks are running, each inside the one before.
    depth: usize,
    pub(super) errors: Vec<(Span, ErrorKind, Diagnostic)>,
    /// Removes duplicate errors, which arise because a query is lowered again at each use.
    reported: FxHashSet<(Span, String)>,
    /// The number of errors so far, duplicates included.
    pub error_count: usize,
    /// The actions that have been lowered at least once, each by the span of its name.
    pub lowered_actions: FxHashSet<Span>,
    /// Whether a word in capitals that names no constant is a symbol.
    pub allows_bare_symbols: bool,
    /// In data, `kind(...)` is always a fact, and never a test of whether it is there.
    pub reads_data: bool,
    /// The types of names, which are kept only for an editor.
    pub(super) types: Option<FxHashMap<Span, Type>>,
}

/// A part of a declaration that another declaration can depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::compile) enum Task {
    Constant(String),
    Fields(KindId),
    Signature(FunctionId),
    Body(FunctionId),
}

/// The syntax that a [`Task`] has to resolve.
#[derive(Clone, Copy)]
pub(super) enum Work<'a> {
    Constant(&'a ast::Constant),
    Fields(KindId, &'a [ast::Field]),
    Signature(FunctionId, &'a ast::Function),
    Body(FunctionId, &'a ast::Function),
}

impl<'a> Resolver<'a> {
    pub fn new(model: Model, owner: Owner, settings: &'a [(String, String)]) -> Self {
        Self {
            model,
            owner,
            settings,
            pending: FxHashMap::default(),
            depth: 0,
            errors: Vec::new(),
            reported: FxHashSet::default(),
            error_count: 0,
            lowered_actions: FxHashSet::default(),
            allows_bare_symbols: false,
            reads_data: false,
            types: None,
        }
    }

    pub(super) fn postpone(&mut self, task: Task, work: Work<'a>) {
        self.pending.insert(task, Some(work));
    }

    /// Runs `task`, unless it is finished. `name` and `span` are of the reference that needs it.
    pub(in crate::compile) fn need(&mut self, task: Task, name: &str, span: Span) {
        let Some(state) = self.pending.get_mut(&task) else { return };
        if self.depth >= MAX_DEPTH {
            let message = format!(
                "more than {MAX_DEPTH} declarations wait on each other here; declare `{name}` earlier"
            );
            self.report(span, Diagnostic::fixed_limit(message));
            return;
        }
        let Some(work) = state.take() else {
            self.error(span, format!("`{name}` is defined in terms of itself"));
            return;
        };
        self.depth += 1;
        match work {
            Work::Constant(declared) => self.resolve_constant(declared),
            Work::Fields(kind, fields) => self.resolve_fields(kind, fields),
            Work::Signature(function, declared) => self.resolve_signature(function, declared),
            Work::Body(function, declared) => self.resolve_body(function, declared),
        }
        self.depth -= 1;
        self.pending.remove(&task);
    }

    /// A query or an action is lowered again for each use, and the type that is kept covers them all.
    pub fn note_type(&mut self, span: Span, ty: &Type) {
        if let Some(types) = &mut self.types {
            let known = types.entry(span).or_insert_with(|| ty.clone());
            *known = known.join(ty);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(span, Diagnostic::error(message));
    }

    pub fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        self.record(span, ErrorKind::Load, diagnostic.at(self.model.sources.locate(span)));
    }

    /// Keeps a diagnostic without giving it a location. `span` only sorts it among the others.
    pub fn record(&mut self, span: Span, kind: ErrorKind, diagnostic: Diagnostic) {
        self.error_count += 1;
        if self.reported.insert((span, diagnostic.message().to_owned())) {
            self.errors.push((span, kind, diagnostic));
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    /// The model, or the errors in source order.
    pub fn finish(mut self) -> Result<Model> {
        self.errors.sort_by_key(|(span, ..)| *span);
        let Some(&(_, kind, _)) = self.errors.first() else { return Ok(self.model) };
        let diagnostics = self.errors.into_iter().take(MAX_ERRORS).map(|(.., error)| error).collect();
        Err(Error::new(kind, diagnostics))
    }
}
