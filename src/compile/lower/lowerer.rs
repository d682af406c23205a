//! The state of lowering one rule, function or constant.

use super::action_calls::ActionCalls;
use super::scope::Scope;
use crate::compile::Owner;
use crate::compile::ir::{Expr, Node, SlotInfo};
use crate::compile::resolver::Resolver;
use crate::source::{Diagnostic, Span};
use crate::value::{Heap, KindId, Type, Word};

/// Resolves names, checks types and folds constants, in one recursive walk over the syntax.
///
/// Type checking is bidirectional: an expected type is passed down as a hint, and each expression
/// passes its own type up. It is also gradual: a mismatch is an error only if the two types share no
/// value, and the rest is checked at run time.
///
/// Lowering never stops at an error. It reports the error, puts a [`placeholder`] in place of the faulty
/// part, and goes on, so that one run finds many errors.
pub(crate) struct Lowerer<'r, 'a> {
    pub(super) resolver: &'r mut Resolver<'a>,
    /// The owner of the text being lowered, which decides the names that are visible.
    pub(super) viewer: Owner,
    pub(super) slots: Vec<SlotInfo>,
    pub(super) scope: Scope,
    /// Whether the text is directly in an action, and so may call `random` or `ask`.
    pub(super) is_in_action: bool,
    pub(super) is_in_init: bool,
    /// A question may match a move, which a game's own rules may not.
    pub(super) is_question: bool,
    /// How many of the first slots are the parameters of a function that the compiler generates.
    pub(super) hidden_parameters: usize,
    /// The queries that are being inlined, outermost first, each by the span of its name.
    pub(super) query_stack: Vec<Span>,
    /// How many uses of queries have been inlined so far.
    pub(super) inlined_queries: usize,
    pub(super) action_calls: ActionCalls,
    /// The kinds that the actions so far can `derive`.
    pub(super) derives: Vec<KindId>,
}

impl<'r, 'a> Lowerer<'r, 'a> {
    pub fn new(resolver: &'r mut Resolver<'a>, viewer: Owner) -> Self {
        Self {
            resolver,
            viewer,
            slots: Vec::new(),
            scope: Scope::default(),
            is_in_action: false,
            is_in_init: false,
            is_question: false,
            hidden_parameters: 0,
            query_stack: Vec::new(),
            inlined_queries: 0,
            action_calls: ActionCalls::default(),
            derives: Vec::new(),
        }
    }

    pub fn into_slots(self) -> Vec<SlotInfo> {
        self.slots
    }

    pub(super) fn heap(&mut self) -> &mut Heap {
        &mut self.resolver.model.heap
    }

    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(span, Diagnostic::error(message));
    }

    pub(super) fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        let diagnostic = self.with_call_site(diagnostic);
        self.resolver.report(span, diagnostic);
    }

    /// Whether an action may do something depends on who runs it, so an error inside one shows the outermost `do`.
    pub(super) fn with_call_site(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.action_calls.outermost {
            Some(call) => diagnostic.related(self.resolver.model.sources.locate(call), "called from here"),
            None => diagnostic,
        }
    }

    /// Reports an error, and returns a placeholder for the faulty expression.
    pub(super) fn reject(&mut self, span: Span, diagnostic: Diagnostic) -> Expr {
        self.report(span, diagnostic);
        placeholder(span)
    }
}

/// Stands for an expression that is faulty or unknown. Its type is `any`, so it causes no further errors.
pub(super) fn placeholder(span: Span) -> Expr {
    Expr { node: Node::Constant(Word::NOTHING), ty: Type::Any, span }
}
