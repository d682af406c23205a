//! The passes of name resolution, in order.

use super::resolver::Resolver;
use crate::compile::analyse::stratify;
use crate::syntax::ast::Declaration;

impl<'a> Resolver<'a> {
    pub(super) fn resolve_all(&mut self, declarations: &'a [Declaration]) {
        // A policy does not inherit these from its game.
        self.model.parameters = Vec::new();
        self.model.strategy = None;
        self.model.warnings = Vec::new();

        self.declare_all(declarations);
        for declaration in declarations {
            if self.has_given_up() {
                return;
            }
            self.define(declaration);
        }
        self.check_unused_actions(declarations);
        self.check_settings();
        if self.error_count > 0 {
            return;
        }

        // These steps need every rule and function to have been lowered without error.
        self.infer_move_types();
        self.define_boards(declarations);
        self.define_learners(declarations);
        self.define_search(declarations);
        self.note_need_of_guesses();
        match stratify(&self.model) {
            Ok(strata) => self.model.strata = strata,
            Err(errors) => {
                for (span, diagnostic) in errors {
                    self.report(span, diagnostic);
                }
            }
        }
    }
}
