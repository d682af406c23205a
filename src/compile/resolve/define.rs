//! The second pass: works out what each declaration means, and has the rules lowered.

use super::resolver::{Resolver, Task};
use crate::compile::Callable;
use crate::compile::lower::Lowerer;
use crate::syntax::ast::{self, Declaration, Item, Name};

impl Resolver<'_> {
    pub fn define(&mut self, declaration: &Declaration) {
        let owner = self.owner;
        match &declaration.item {
            Item::Constant(constant) => {
                let name = &constant.name;
                self.need(Task::Constant(name.text.clone()), &name.text, name.span);
                self.note_parameter(constant, &declaration.doc);
            }
            Item::Fact(declared) => {
                self.define_callable(&declared.name);
                self.check_seen_by(declared);
            }
            Item::Function(ast::Function { name, .. }) => self.define_callable(name),
            Item::Game(game) => {
                for measure in &game.measures {
                    self.define_callable(&measure.name);
                }
                self.define_unnamed_functions(game);
            }
            Item::Query(query) => Lowerer::new(self, owner).check_query(query),
            Item::Init(actions) => {
                let init = Lowerer::new(self, owner).init(actions, declaration.span);
                self.model.rules.push(init);
            }
            Item::Rule(rule) => {
                let rule = Lowerer::new(self, owner).rule(rule, &declaration.doc);
                self.model.rules.push(rule);
            }
            Item::Use(_)
            | Item::Extends(_)
            | Item::Action(_)
            | Item::Module(_)
            | Item::Enum(_)
            | Item::Strategy(_)
            | Item::Policy(_)
            | Item::Ties(_)
            | Item::Board(_)
            | Item::Search(_)
            | Item::Evolve(_)
            | Item::Network(_)
            | Item::Test(_) => {}
        }
    }

    /// An action is lowered at each `do`, so one that nothing runs has yet to be checked.
    pub fn check_unused_actions(&mut self, declarations: &[Declaration]) {
        let owner = self.owner;
        for declaration in declarations {
            if let Item::Action(action) = &declaration.item
                && !self.lowered_actions.contains(&action.name.span)
                && !self.has_given_up()
            {
                Lowerer::new(self, owner).check_action(action);
            }
        }
    }

    fn define_unnamed_functions(&mut self, declared: &ast::Game) {
        let Some(game) = &self.model.game else { return };
        for pair in [(game.payoff, &declared.payoff), (game.stuck_if, &declared.stuck_if)] {
            if let (Some(function), Some(ast::Function { name, .. })) = pair {
                self.need(Task::Body(function), &name.text, name.span);
            }
        }
    }

    fn define_callable(&mut self, name: &Name) {
        match self.model.callable(&name.text, self.owner) {
            Some(&Callable::Kind(kind)) => self.need(Task::Fields(kind), &name.text, name.span),
            Some(&Callable::Function(function)) => self.need(Task::Body(function), &name.text, name.span),
            _ => {}
        }
    }

    pub fn define_learners(&mut self, declarations: &[Declaration]) {
        for declaration in declarations {
            let (Item::Evolve(learner) | Item::Network(learner)) = &declaration.item else { continue };
            let call = &learner.call;
            let Some(policy) = &self.model.policy else {
                self.error(call.name.span, "only a policy can declare a learner");
                continue;
            };
            if policy.evolve.is_some() || policy.network.is_some() {
                self.error(call.name.span, "a policy has at most one `evolve` or `network`");
            } else if matches!(declaration.item, Item::Evolve(_)) {
                let evolve = self.evolve(call);
                if let Some(policy) = &mut self.model.policy {
                    policy.evolve = evolve;
                }
            } else {
                let network = self.network(call);
                if let Some(policy) = &mut self.model.policy {
                    policy.network = network;
                }
            }
        }
    }
}
