//! Walks declarations and actions.

use super::expressions::is_bare_marker;
use super::walker::Walker;
use crate::analysis::cursor::Wanted;
use crate::analysis::index::{Namespace, Sort};
use crate::compile::{EVOLVE_OPTIONS, Method, NETWORK_OPTIONS, Owner, Strategy};
use crate::load::{bundle, bundled_games, bundled_policies};
use crate::source::Span;
use crate::syntax::ast::{
    Action, ActionForm, BasePolicy, Board, BoardLine, Call, Claim, Expr, FactKind, Field, Form, Function,
    Game, Item, Name, Role, Rule, Target, Test,
};
use crate::syntax::{keywords, parse_test_part};

impl Walker<'_> {
    pub fn declaration(&mut self, item: &Item) {
        match item {
            Item::Constant(constant) => {
                self.annotations(&constant.annotation);
                self.value(&constant.value);
            }
            Item::Fact(kind) => self.fact_kind(kind),
            Item::Function(function) => self.function(function),
            Item::Query(query) => {
                self.parameters(&query.parameters);
                self.condition(&query.body);
            }
            Item::Action(action) => {
                self.parameters(&action.parameters);
                self.actions(&action.body, false);
            }
            Item::Init(actions) => self.actions(actions, true),
            Item::Rule(rule) => self.rule(rule),
            Item::Game(game) => self.game(game),
            Item::Board(board) => self.board(board),
            Item::Test(test) => self.test(test),
            Item::Search(call) => {
                self.choice(&call.name, &Method::NAMED.map(|(name, _)| name));
                let method = Method::NAMED.iter().find(|(name, _)| *name == call.name.text);
                self.options(call, method.map_or(&[], |(_, method)| method.options()));
            }
            Item::Evolve(learner) => self.options(&learner.call, &EVOLVE_OPTIONS),
            Item::Network(learner) => self.options(&learner.call, &NETWORK_OPTIONS),
            Item::Strategy(name) => self.choice(name, &Strategy::NAMED.map(|(name, _)| name)),
            Item::Ties(name) => self.choice(name, &["first", "random"]),
            Item::Policy(Target::Bundled(name)) => {
                self.choice(name, &[bundled_games(), vec![bundle::ANY]].concat())
            }
            Item::Extends(BasePolicy::Bundled(name)) => {
                let game = self.partial.resolution.model.game.as_ref().map_or(bundle::ANY, |game| &game.name);
                self.choice(name, &[bundled_policies(game), bundled_policies(bundle::ANY)].concat());
            }
            Item::Use(_) | Item::Enum(_) | Item::Module(_) | Item::Policy(_) | Item::Extends(_) => {}
        }
    }

    /// One of a few fixed words. It has no definition, so only completion needs it.
    fn choice(&mut self, name: &Name, words: &[&'static str]) {
        self.is_cursor(&name.text, name.span, |_| Wanted::Words(words.to_vec()));
    }

    fn annotations(&mut self, annotation: &Option<Expr>) {
        if let Some(written) = annotation {
            self.annotation(written);
        }
    }

    fn fact_kind(&mut self, kind: &FactKind) {
        for field in &kind.fields {
            self.annotations(&field.annotation);
            if let Some(default) = &field.default {
                self.value(default);
            }
        }
        if let Some(whole) = self.index.declared_at(kind.name.span) {
            for name in kind.key.iter().flatten().chain(&kind.seen_by) {
                self.part(whole, name);
            }
        }
        if let Some(lifetime) = &kind.lasts {
            self.choice(lifetime, &["decision", "game", "forever"]);
        }
    }

    fn parameters(&mut self, parameters: &[Field]) {
        for Field { name, annotation, .. } in parameters {
            self.annotations(annotation);
            match self.index.declared_at(name.span) {
                Some(parameter) => self.scope.push(parameter),
                None => {
                    self.variable(&name.text, name.span);
                }
            }
        }
    }

    fn function(&mut self, function: &Function) {
        self.parameters(&function.parameters);
        self.annotations(&function.result);
        if let Some(body) = &function.body {
            self.value(body);
        }
    }

    fn rule(&mut self, rule: &Rule) {
        match &rule.role {
            Role::Ordinary { priority: Some(priority) } => self.value(priority),
            Role::Ordinary { priority: None } => {}
            Role::Move { parameters, .. } => self.parameters(parameters),
        }
        self.conditions(&rule.conditions);
        if let Role::Move { weight: Some(weight), .. } = &rule.role {
            self.value(weight);
        }
        self.in_scope(|walker| walker.conditions(&rule.unless));
        self.actions(&rule.actions, false);
    }

    fn actions(&mut self, actions: &[Action], is_in_init: bool) {
        for action in actions {
            match &action.form {
                // Outside `init`, `print(x)` is the action even if a fact has that name.
                ActionForm::Bare(call)
                    if !is_in_init && keywords::ACTIONS.contains(&call.name.text.as_str()) =>
                {
                    self.arguments(&call.arguments, None, Self::value)
                }
                ActionForm::Bare(call) => {
                    let wanted = if is_in_init { Wanted::Facts } else { Wanted::Nothing };
                    self.call(call, wanted);
                }
                ActionForm::Do(call) => {
                    let callee = self.name(&call.name, &[Namespace::Action], Wanted::Actions);
                    self.arguments(&call.arguments, callee, Self::value);
                }
                ActionForm::Assert(fact) | ActionForm::Derive(fact) | ActionForm::Retract(fact) => {
                    self.operand(fact, Wanted::Facts)
                }
                ActionForm::Modify(fact, changes) => {
                    self.value(fact);
                    let kind = self.kind_of(fact);
                    for change in changes {
                        if let Some(label) = &change.label {
                            self.field(kind, label);
                        }
                        if is_bare_marker(change) {
                            self.operand(&change.value, Wanted::Nothing);
                            self.offer_labels(self.fields_of(kind));
                        }
                        self.value(&change.value);
                    }
                }
                ActionForm::Let(shape, value) => {
                    self.value(value);
                    self.shape(shape);
                }
                ActionForm::If(test, then, otherwise) => {
                    self.block(test, then, is_in_init);
                    self.block(&[], otherwise, is_in_init);
                }
                ActionForm::For(each, body) => self.block(each, body, is_in_init),
                ActionForm::Score { target, amount, .. } => {
                    self.operand(target, Wanted::Moves);
                    self.value(amount);
                }
                ActionForm::Verb(verb, Some(operand)) => match verb.text.as_str() {
                    "focus" => self.operand(operand, Wanted::Modules),
                    "choose" | "avoid" => self.operand(operand, Wanted::Moves),
                    _ => self.value(operand),
                },
                ActionForm::Verb(_, None) => {}
            }
        }
    }

    fn block(&mut self, conditions: &[Expr], actions: &[Action], is_in_init: bool) {
        self.in_scope(|walker| {
            walker.conditions(conditions);
            walker.actions(actions, is_in_init);
        });
    }

    /// A value, in a place where only some names make sense.
    fn operand(&mut self, written: &Expr, wanted: Wanted) {
        if let Form::Word(name) | Form::Call(Call { name: Name { text: name, .. }, .. }) = &written.form {
            self.is_cursor(name, written.span, |_| wanted);
        }
        self.value(written);
    }

    fn game(&mut self, game: &Game) {
        if let Some(outcome) = &game.stuck {
            self.choice(outcome, &["draws", "loses", "wins"]);
        }
        for function in game.functions() {
            self.in_scope(|walker| walker.function(function));
        }
    }

    fn board(&mut self, board: &Board) {
        for (_, values) in &board.axes {
            self.value(values);
        }
        for (name, _) in &board.axes {
            self.variable(&name.text, name.span);
        }
        for (line, conditions) in &board.lines {
            // A caption belongs to no square.
            let squares = self.scope.clone();
            if matches!(line, BoardLine::Caption(_)) {
                self.scope.clear();
            }
            self.conditions(conditions);
            self.board_line(line);
            self.scope = squares;
        }
    }

    fn board_line(&mut self, line: &BoardLine) {
        match line {
            BoardLine::Show { text, colour, times } => {
                self.value(text);
                if let Some(colour) = colour {
                    self.value(colour);
                }
                if let Some(name) = times {
                    self.variable(&name.text, name.span);
                }
            }
            BoardLine::Play(call) => {
                self.call(call, Wanted::Moves);
            }
            BoardLine::Caption(text) => self.value(text),
            BoardLine::Pause(names) => {
                for name in names {
                    self.name(name, &[Namespace::Rule, Namespace::Callable], Wanted::Rules);
                }
            }
        }
    }

    /// The options of a search or a learner.
    fn options(&mut self, call: &Call, known: &[&'static str]) {
        for argument in &call.arguments {
            match &argument.label {
                Some(label) if label.text == "rollout" => {}
                Some(label) => {
                    self.choice(label, known);
                    self.option_value(&argument.value);
                }
                None if is_bare_marker(argument) => {
                    self.operand(&argument.value, Wanted::Nothing);
                    self.offer_labels(Wanted::Words(known.to_vec()));
                }
                None => self.value(&argument.value),
            }
        }
    }

    fn option_value(&mut self, written: &Expr) {
        match &written.form {
            // If the compiler has found a type for the word, it is a constant and not a function of the same name.
            Form::Word(word) if !self.partial.resolution.types.contains_key(&written.span) => {
                let name = Name { text: word.clone(), span: written.span };
                self.name(&name, &[Namespace::Callable, Namespace::Constant], Wanted::OptionValue);
            }
            Form::List(items) => {
                for item in items {
                    self.option_value(item);
                }
            }
            _ => self.operand(written, Wanted::OptionValue),
        }
    }

    fn test(&mut self, test: &Test) {
        for (name, value) in &test.settings {
            self.setting(name);
            self.test_part(*value, Wanted::Expression);
        }
        for (_, fact) in &test.given {
            self.test_part(*fact, Wanted::Facts);
        }
        for &span in &test.choices {
            // An answer is compared as text, so a word there is never a constant.
            if let [Expr { form: Form::Word(word), .. }] =
                &parse_test_part(&self.partial.files[span.file as usize].source, span)[..]
            {
                self.word(word, span, &[], Wanted::Symbols);
            }
        }
        if let Some(player) = &test.turn {
            self.word(&player.text, player.span, &[], Wanted::Symbols);
        }
        // A move is the game's, whatever names a policy has.
        let viewer = std::mem::replace(&mut self.viewer, Owner::Base);
        for played in &test.moves {
            self.test_part(*played, Wanted::Moves);
        }
        self.viewer = viewer;
        for expectation in &test.expectations {
            match &expectation.claim {
                Claim::Conditions => self.test_part(expectation.span, Wanted::Expression),
                Claim::Move(moves) => {
                    for wanted in moves {
                        self.test_part(*wanted, Wanted::Moves);
                    }
                }
                Claim::Legal(wanted) => self.test_part(*wanted, Wanted::Moves),
                Claim::Score(scored, _, amount) => {
                    self.test_part(*scored, Wanted::Moves);
                    self.test_part(*amount, Wanted::Expression);
                }
                Claim::Fired(name) => {
                    self.name(name, &[Namespace::Rule, Namespace::Callable], Wanted::Rules);
                }
                Claim::Resign | Claim::Print(_) => {}
            }
        }
    }

    /// A setting names a parameter in any case: the policy's, or else the game's.
    fn setting(&mut self, name: &Name) {
        if self.is_cursor(&name.text, name.span, |_| Wanted::Parameters) {
            return;
        }
        for viewer in [self.viewer, Owner::Base] {
            for id in self.index.visible(Namespace::Constant, viewer) {
                let known = &self.index[id];
                let is_seen = self.sees_game || !known.is_declared_by_game();
                if is_seen
                    && known.sort == Sort::Parameter
                    && known.name.to_lowercase() == name.text.to_lowercase()
                {
                    return self.index.note_use(name.span, id);
                }
            }
        }
    }

    fn test_part(&mut self, span: Span, wanted: Wanted) {
        let conditions = parse_test_part(&self.partial.files[span.file as usize].source, span);
        self.in_scope(|walker| match &conditions[..] {
            [Expr { form: Form::Call(call), .. }] => {
                walker.call(call, wanted);
            }
            _ => walker.conditions(&conditions),
        });
    }
}
