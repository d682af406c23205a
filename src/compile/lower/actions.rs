//! Lowers actions, and checks that their owner may take them.

use super::builtins::{is_builtin, is_text_function};
use super::lowerer::Lowerer;
use crate::compile::ir::{Action, Effect, Expr, Node, Target};
use crate::compile::{Callable, Class, Owner};
use crate::eval::{Builtin, FunctionId, Verb};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, ActionForm, Argument, Call, Form, Name};
use crate::value::{KindId, Type, Word};

const ANY_FACT: Type = Type::Fact(None);

/// How an action changes a fact. A game may replace its `turn`, but may not change it in any other way.
#[derive(Clone, Copy, PartialEq)]
enum Write {
    /// An `assert` of a fact that is written out, or a `modify` of a matched fact.
    Replace,
    Other,
}

impl Lowerer<'_, '_> {
    pub(super) fn actions(&mut self, written: &[ast::Action]) -> Vec<Action> {
        self.is_in_action = true;
        self.action_calls.depth += 1;
        if !self.action_calls.open.is_empty() {
            self.action_calls.size += 1 + written.len();
        }
        let mut actions = Vec::new();
        for action in written {
            let span = action.span;
            if let ActionForm::Do(call) = &action.form {
                self.do_action(call, span, &mut actions);
                continue;
            }
            let Some(effect) = self.effect(action) else { continue };
            let keeps_turn = match effect {
                Effect::Assert(kind, _) | Effect::Modify(Target::Matched(kind, _), _) => self.is_turn(kind),
                _ => false,
            };
            actions.push(Action { effect, span });
            if keeps_turn {
                actions.push(Action { effect: Effect::Signal(Verb::KeepTurn, Vec::new()), span });
            }
        }
        self.action_calls.depth -= 1;
        actions
    }

    fn is_turn(&self, kind: KindId) -> bool {
        self.resolver.model.game.as_ref().is_some_and(|game| game.turn == kind)
    }

    /// `None` means that an error was reported.
    fn effect(&mut self, action: &ast::Action) -> Option<Effect> {
        Some(match &action.form {
            ActionForm::Bare(call) => return self.bare_call(call),
            ActionForm::Do(_) => unreachable!("a `do` can become several actions, so `actions` lowers it"),
            ActionForm::Assert(ast::Expr { form: Form::Call(call), .. }) if !self.is_function(call) => {
                return self.assertion(call);
            }
            ActionForm::Assert(fact) => Effect::AssertValue(self.fact_to_change(fact)),
            ActionForm::Derive(fact) => return self.derivation(fact),
            ActionForm::Retract(ast::Expr { form: Form::Call(call), .. }) if !self.is_function(call) => {
                return self.retraction(call);
            }
            ActionForm::Retract(fact) => Effect::Retract(self.target(fact, Write::Other)),
            ActionForm::Modify(fact, changes) => {
                let target = self.target(fact, Write::Replace);
                let changes = self.changes(&target, changes);
                Effect::Modify(target, changes)
            }
            ActionForm::Let(shape, value) => {
                let (shape, value) = self.binding(shape, value);
                Effect::Let(shape, value)
            }
            ActionForm::If(test, then, otherwise) => {
                let (test, then) = self.in_block(|lowerer| (lowerer.conditions(test), lowerer.actions(then)));
                Effect::If(test, then, self.in_block(|lowerer| lowerer.actions(otherwise)))
            }
            ActionForm::For(each, body) => {
                self.in_block(|lowerer| Effect::For(lowerer.conditions(each), lowerer.actions(body)))
            }
            ActionForm::Score { target, subtracts, amount } => {
                self.check_in_policy_rule("score", action.span);
                let chosen = self.checked(target, &ANY_FACT, "what is scored");
                let mut amount = self.converted(amount, &Type::Number, "a score");
                if *subtracts {
                    amount = self.builtin(Builtin::Negate, vec![amount], Type::Number, action.span);
                }
                Effect::Signal(Verb::Score, vec![chosen, amount])
            }
            ActionForm::Verb(verb, Some(modules)) if verb.text == "focus" => {
                return self.focus(verb, modules);
            }
            ActionForm::Verb(verb, operand) => return self.verb(verb, operand.as_ref()),
        })
    }

    fn is_function(&mut self, call: &Call) -> bool {
        match self.callee(call) {
            Some(callee) => matches!(callee, Callable::Function(_)),
            None => is_builtin(&call.name.text) && !is_text_function(&call.name.text),
        }
    }

    /// `name(...)` alone asserts a fact in `init`. It can also be an action written like a call: `print(x)`.
    fn bare_call(&mut self, call: &Call) -> Option<Effect> {
        let name = call.name.text.as_str();
        let span = call.span;
        let is_fact = self.kind_named(&call.name).is_some();
        if is_fact && self.is_in_init && self.action_calls.open.is_empty() {
            return self.assertion(call);
        }
        if let Some(Callable::Function(function)) = self.callee(call)
            && self.resolver.model.functions[function.index()].is_external
        {
            return self.host_action(function, call);
        }
        let operand = match call.arguments.as_slice() {
            [Argument { label: None, value }] if call.over.is_none() => Some(value.clone()),
            _ => None,
        };
        let form = match (name, operand) {
            ("print" | "win" | "lose" | "choose" | "avoid", Some(operand)) => {
                ActionForm::Verb(call.name.clone(), Some(operand))
            }
            ("focus", Some(operand)) if !is_fact => ActionForm::Verb(call.name.clone(), Some(operand)),
            ("halt" | "draw" | "resign", _) if call.arguments.is_empty() => {
                ActionForm::Verb(call.name.clone(), None)
            }
            ("assert", Some(operand)) => ActionForm::Assert(operand),
            ("derive", Some(operand)) => ActionForm::Derive(operand),
            ("retract", Some(operand)) => ActionForm::Retract(operand),
            _ if self.resolver.model.action(name, self.viewer).is_some() => {
                let diagnostic = Diagnostic::error(format!("`{name}` is an action, which `do` runs"));
                self.report(
                    span,
                    diagnostic
                        .with_help(format!("write `do {name}(...)`"))
                        .with_fix(name, format!("do {name}")),
                );
                return None;
            }
            _ if self.is_in_init && self.action_calls.open.is_empty() => return self.assertion(call),
            _ => {
                let mut diagnostic = Diagnostic::error(format!("`{name}(...)` is not an action"));
                if is_fact {
                    let help = format!("write `assert {name}(...)`; only `init` may leave `assert` out");
                    diagnostic = diagnostic.with_help(help).with_fix(name, format!("assert {name}"));
                }
                self.report(span, diagnostic);
                return None;
            }
        };
        self.effect(&ast::Action { span, form })
    }

    fn host_action(&mut self, function: FunctionId, call: &Call) -> Option<Effect> {
        if self.viewer != Owner::Base {
            self.error(call.span, "only a plain program can have a host action");
            return None;
        }
        self.resolver.model.functions[function.index()].first_action.get_or_insert(call.span);
        let Node::Call(_, arguments) = self.function_call(function, call).node else { return None };
        let list = self.builtin(Builtin::List, arguments, Type::list_of(Type::Any), call.span);
        let number = self.constant(Word::index(function.index()), call.span);
        Some(Effect::Signal(Verb::Perform, vec![list, number]))
    }

    fn assertion(&mut self, call: &Call) -> Option<Effect> {
        let (kind, fields) = self.fact_to_store(call)?;
        self.check_writable(kind, Write::Replace, call.span);
        Some(Effect::Assert(kind, fields))
    }

    fn derivation(&mut self, fact: &ast::Expr) -> Option<Effect> {
        let Form::Call(call) = &fact.form else {
            self.error(fact.span, "`derive` needs the fact written out, such as `derive threat(?r, ?c)`");
            return None;
        };
        let (kind, fields) = self.fact_to_store(call)?;
        if self.is_in_init {
            let name = &call.name.text;
            let message =
                format!("only a rule can derive `{name}`, since only a rule's match can support it");
            self.error(call.span, message);
        } else if self.resolver.model.kind(kind).class != Class::Declared(self.viewer) {
            self.check_writable(kind, Write::Other, call.span);
        } else if !self.derives.contains(&kind) {
            self.derives.push(kind);
        }
        Some(Effect::Derive(kind, fields))
    }

    /// `retract pattern` is a `for` over the pattern.
    fn retraction(&mut self, call: &Call) -> Option<Effect> {
        // A new variable would match anything, and is more likely a mistake than meant.
        for argument in &call.arguments {
            if let Form::Variable(name) = &argument.value.form {
                self.read_variable(name, argument.value.span);
            }
        }
        let mut each = Vec::new();
        self.in_block(|lowerer| lowerer.pattern(call, None, &mut each));
        let pattern = each.first()?.pattern()?;
        self.check_writable(pattern.kind, Write::Other, call.span);
        let retract =
            Action { effect: Effect::Retract(Target::Matched(pattern.kind, pattern.row)), span: call.span };
        Some(Effect::For(each, vec![retract]))
    }

    fn target(&mut self, fact: &ast::Expr, write: Write) -> Target {
        if let Form::Variable(name) = &fact.form
            && let Some((kind, row)) = self.scope.find(name).and_then(|slot| self.slots[slot.index()].row)
        {
            self.check_writable(kind, write, fact.span);
            return Target::Matched(kind, row);
        }
        Target::Value(self.fact_to_change(fact))
    }

    fn fact_to_change(&mut self, written: &ast::Expr) -> Expr {
        let fact = self.checked(written, &ANY_FACT, "what this action changes");
        if let Type::Fact(Some(kind)) = fact.ty {
            self.check_writable(kind, Write::Other, written.span);
        }
        fact
    }

    fn changes(&mut self, target: &Target, changes: &[Argument]) -> Vec<(Word, Expr)> {
        self.resolver.check_distinct(changes.iter().filter_map(|change| change.label.as_ref()));
        let kind = match target {
            Target::Matched(kind, _) | Target::Value(Expr { ty: Type::Fact(Some(kind)), .. }) => Some(*kind),
            Target::Value(_) => None,
        };
        changes.iter().filter_map(|change| self.change(kind, change)).collect()
    }

    fn change(&mut self, kind: Option<KindId>, change: &Argument) -> Option<(Word, Expr)> {
        let Some(label) = &change.label else {
            self.error(change.value.span, "say which field this is for: `modify ?f (field: value)`");
            return None;
        };
        let Some(kind) = kind else {
            let field = self.heap().symbol(&label.text);
            return Some((field, self.comparand(&change.value, &Type::Any)));
        };
        let declared = self.resolver.model.kind(kind);
        let Some(column) = declared.column(&label.text) else {
            self.report(label.span, declared.no_such_field(&label.text));
            return None;
        };
        let ty = declared.fields[column].ty.clone();
        let target = declared.describe_field(column);
        Some((Word::index(column), self.storable(&change.value, &ty, &target)))
    }

    fn check_writable(&mut self, kind: KindId, write: Write, span: Span) {
        if write == Write::Replace && self.viewer == Owner::Base && self.is_turn(kind) {
            return;
        }
        if let Some(reason) = self.resolver.model.kind(kind).protection(self.viewer) {
            self.error(span, reason);
        }
    }

    fn verb(&mut self, verb: &Name, operand: Option<&ast::Expr>) -> Option<Effect> {
        let word = verb.text.as_str();
        let span = verb.span;
        let game = match self.viewer {
            Owner::Base => self.resolver.model.game.as_ref(),
            Owner::Policy => None,
        };
        let is_game = game.is_some();
        let player = game.map_or(Type::Any, |game| game.player_type.clone());
        let (meaning, ty) = match word {
            "print" => (Verb::Print, Type::Any),
            "halt" => (Verb::Halt, Type::Any),
            "win" => (Verb::Win, player),
            "lose" => (Verb::Lose, player),
            "draw" => (Verb::Draw, Type::Any),
            "choose" => (Verb::Choose, ANY_FACT),
            "avoid" => (Verb::Avoid, ANY_FACT),
            _ => (Verb::Resign, Type::Any),
        };
        match meaning {
            Verb::Halt if is_game => {
                self.error(span, "a game cannot `halt`; it ends by `win`, `lose` or `draw`")
            }
            Verb::Win | Verb::Lose | Verb::Draw if !is_game => {
                self.error(span, format!("only a game's rules can `{word}`"))
            }
            Verb::Choose | Verb::Avoid | Verb::Resign => self.check_in_policy_rule(word, span),
            _ => {}
        }
        let mut operands = Vec::new();
        if let Some(written) = operand {
            let target = format!("what follows `{word}`");
            operands.push(match meaning {
                Verb::Win | Verb::Lose => self.players(written, &ty, &target),
                _ => self.converted(written, &ty, &target),
            });
        }
        Some(Effect::Signal(meaning, operands))
    }

    /// A player, or a list of players.
    fn players(&mut self, written: &ast::Expr, player: &Type, target: &str) -> Expr {
        let list = Type::list_of(player.clone());
        let is_written_out = matches!(written.form, Form::List(_));
        let players = self.expression(written, if is_written_out { &list } else { player });
        if matches!(players.ty, Type::List(_)) {
            return self.convert(players, &list, target);
        }
        let mut players = self.convert(players, player, target);
        // A value whose type is not known may still turn out to be a list.
        if let Node::Convert(_, conversion) = &mut players.node {
            conversion.allows_list = true;
        }
        players
    }

    fn check_in_policy_rule(&mut self, word: &str, span: Span) {
        if self.viewer != Owner::Policy || self.is_in_init {
            self.error(span, format!("only a policy's rules can `{word}`"));
        }
    }
}
