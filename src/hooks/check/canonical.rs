//! Writes a declaration so that only its meaning shows.
//!
//! `digests.txt` holds digests of these texts for files that users have copied, so the form is frozen: new syntax
//! may add to it, and nothing else may change it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rule_set::{Mention, RuleSet, parameter_index};
use crate::syntax::ast::{
    Action, ActionForm, Argument, Call, Expr, Field, Form, Function, Infix, Item, Name, Role, Rule,
};

/// A declaration as an S-expression, which is the same for any two that are *alpha-equivalent*: equal but for the
/// names of their variables.
///
/// Each variable is written as `?`, and a list at the end numbers the occurrences so as to show which are the same
/// variable. A named argument is written as the index of its parameter. Left out are comments, layout, `memo`,
/// `native`, the name of a game and the default of a `param`, none of which a twin depends on.
pub(super) struct Canonical<'a> {
    pub text: String,
    /// The names that the declaration uses.
    pub mentions: Vec<Mention<'a>>,
    /// The fields that it reads with `.`.
    pub fields: Vec<&'a str>,
}

impl<'a> Canonical<'a> {
    /// `layer` is the layer of `rules` that the declaration is in.
    pub fn of(item: &'a Item, rules: &RuleSet<'a>, layer: usize) -> Self {
        let form = Self { text: String::new(), mentions: Vec::new(), fields: Vec::new() };
        let mut writer = Writer { rules, layer, form, variables: Variables::new() };
        writer.item(item);
        for number in writer.variables.numbers() {
            writer.word(&number.to_string());
        }
        writer.form
    }
}

/// The occurrences of variables in one declaration, and the tree of scopes that they are in.
struct Variables<'a> {
    /// The parent of each scope. Scope 0 is the whole declaration, and has none.
    parents: Vec<Option<usize>>,
    current: usize,
    /// The innermost scope and the name of each occurrence, in the order written.
    occurrences: Vec<(usize, &'a str)>,
}

impl Variables<'_> {
    fn new() -> Self {
        Self { parents: vec![None], current: 0, occurrences: Vec::new() }
    }

    /// For each occurrence, the number of its variable.
    ///
    /// A name belongs to the outermost enclosing scope that uses it directly, before the occurrence or after it.
    /// That may join two variables that the compiler keeps apart, which at worst switches a hook off. It never
    /// parts two occurrences of one variable, which could leave a hook on for rules that mean something else.
    fn numbers(&self) -> Vec<usize> {
        let used_directly: FxHashSet<_> = self.occurrences.iter().copied().collect();
        let mut known = FxHashMap::default();
        let mut numbers = Vec::new();
        for &(innermost, name) in &self.occurrences {
            let mut owner = innermost;
            let mut scope = innermost;
            while let Some(parent) = self.parents[scope] {
                if used_directly.contains(&(parent, name)) {
                    owner = parent;
                }
                scope = parent;
            }
            let next = known.len();
            numbers.push(*known.entry((owner, name)).or_insert(next));
        }
        numbers
    }
}

struct Writer<'r, 'a> {
    rules: &'r RuleSet<'a>,
    layer: usize,
    form: Canonical<'a>,
    variables: Variables<'a>,
}

impl<'a> Writer<'_, 'a> {
    fn word(&mut self, word: &str) {
        self.form.text.push_str(word);
        self.form.text.push(' ');
    }

    /// Writes `( tag contents )`.
    fn node(&mut self, tag: &str, contents: impl FnOnce(&mut Self)) {
        self.word("(");
        self.word(tag);
        contents(self);
        self.word(")");
    }

    /// A node whose new variables cannot be used outside it.
    fn scope(&mut self, tag: &str, contents: impl FnOnce(&mut Self)) {
        let outer = self.variables.current;
        self.variables.current = self.variables.parents.len();
        self.variables.parents.push(Some(outer));
        self.node(tag, contents);
        self.variables.current = outer;
    }

    fn variable(&mut self, name: &'a str) {
        self.word("?");
        self.variables.occurrences.push((self.variables.current, name));
    }

    fn names(&mut self, tag: &str, names: &[Name]) {
        self.node(tag, |writer| {
            for name in names {
                writer.word(&name.text);
            }
        });
    }

    fn exprs(&mut self, tag: &str, exprs: impl IntoIterator<Item = &'a Expr>) {
        self.node(tag, |writer| {
            for expr in exprs {
                writer.expr(expr);
            }
        });
    }

    fn item(&mut self, item: &'a Item) {
        match item {
            // A twin is given a parameter's value, so it does not depend on what the type's bounds are made from.
            Item::Constant(param) if param.is_param => {
                self.word(&param.name.text);
                self.exprs("param", &param.annotation);
                self.form.mentions.clear();
            }
            Item::Constant(constant) => {
                self.word(&constant.name.text);
                self.exprs("const", &constant.annotation);
                self.expr(&constant.value);
            }
            Item::Enum(declared) => {
                self.word(&declared.name.text);
                self.names("enum", &declared.members);
            }
            Item::Fact(kind) => {
                self.word(&kind.name.text);
                self.fields("fact", &kind.fields);
                if let Some(key) = &kind.key {
                    self.names("key", key);
                }
                self.names("lasts", kind.lasts.as_slice());
                if kind.seen_by.is_some() {
                    self.names("seen by", kind.seen_by.as_slice());
                }
            }
            Item::Function(function) => self.function(function),
            Item::Query(query) => {
                self.word(&query.name.text);
                self.fields("query", &query.parameters);
                self.expr(&query.body);
            }
            Item::Action(action) => {
                self.word(&action.name.text);
                self.fields("action", &action.parameters);
                self.actions("then", &action.body);
            }
            Item::Init(actions) => self.actions("init", actions),
            Item::Rule(rule) => self.rule(rule),
            Item::Module(name) => self.node("module", |writer| writer.word(&name.text)),
            Item::Strategy(name) => self.node("strategy", |writer| writer.word(&name.text)),
            Item::Game(game) => {
                self.names("players", &game.players);
                self.names("stuck", game.stuck.as_slice());
                for measure in &game.measures {
                    self.scope("measure", |writer| writer.function(measure));
                }
                for function in game.payoff.iter().chain(&game.stuck_if) {
                    self.scope("entry", |writer| writer.function(function));
                }
            }
            Item::Network(network) => {
                self.word(&network.call.name.text);
                self.node("network", |writer| writer.arguments(&network.call.arguments, &[]));
            }
            // These declare no name, and have no bearing on how a game is played.
            Item::Use(_)
            | Item::Extends(_)
            | Item::Policy(_)
            | Item::Search(_)
            | Item::Evolve(_)
            | Item::Ties(_)
            | Item::Board(_)
            | Item::Test(_) => {}
        }
    }

    fn function(&mut self, function: &'a Function) {
        self.word(&function.name.text);
        self.fields("fn", &function.parameters);
        self.exprs("result", &function.result);
        self.exprs("body", &function.body);
    }

    fn rule(&mut self, rule: &'a Rule) {
        self.word(&rule.name.text);
        match &rule.role {
            Role::Ordinary { priority } => self.exprs("rule", priority),
            Role::Move { is_chance, is_secret, parameters, weight } => {
                if *is_secret {
                    self.word("secret");
                }
                self.fields(if *is_chance { "chance" } else { "move" }, parameters);
                self.exprs("weight", weight);
            }
        }
        if rule.module.is_some() {
            self.names("in", rule.module.as_slice());
        }
        self.exprs("when", &rule.conditions);
        self.actions("then", &rule.actions);
        if !rule.unless.is_empty() {
            self.exprs("unless", &rule.unless);
        }
    }

    /// A fact's fields, which keep their names; or parameters, which are variables.
    fn fields(&mut self, tag: &str, fields: &'a [Field]) {
        self.node(tag, |writer| {
            for Field { name, annotation, default } in fields {
                if name.text.starts_with('?') {
                    writer.variable(&name.text);
                } else {
                    writer.word(&name.text);
                }
                writer.exprs("type", annotation);
                writer.exprs("default", default);
            }
        });
    }

    fn actions(&mut self, tag: &str, actions: &'a [Action]) {
        self.node(tag, |writer| {
            for action in actions {
                writer.action(action);
            }
        });
    }

    fn action(&mut self, action: &'a Action) {
        match &action.form {
            ActionForm::Bare(call) => self.call(call),
            ActionForm::Do(call) => self.node("do", |writer| {
                let callee = Mention::Action(&call.name.text);
                writer.form.mentions.push(callee);
                writer.word(&call.name.text);
                let parameters = writer.rules.parameters(callee, writer.layer).unwrap_or_default();
                writer.arguments(&call.arguments, parameters);
            }),
            ActionForm::Assert(fact) => self.exprs("assert", [fact]),
            ActionForm::Derive(fact) => self.exprs("derive", [fact]),
            ActionForm::Retract(fact) => self.exprs("retract", [fact]),
            ActionForm::Modify(fact, changes) => self.node("modify", |writer| {
                writer.expr(fact);
                writer.arguments(changes, &[]);
            }),
            ActionForm::Let(shape, value) => self.exprs("let", [shape, value]),
            ActionForm::If(test, then, otherwise) => self.scope("if", |writer| {
                writer.exprs("when", test);
                writer.actions("then", then);
                writer.actions("else", otherwise);
            }),
            ActionForm::For(each, body) => self.scope("for", |writer| {
                writer.exprs("when", each);
                writer.actions("then", body);
            }),
            ActionForm::Score { target, subtracts, amount } => {
                self.exprs(if *subtracts { "-=" } else { "+=" }, [target, amount]);
            }
            ActionForm::Verb(verb, operand) => self.exprs(&verb.text, operand),
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.form {
            Form::Int(int) => self.word(&int.to_string()),
            Form::Float(float) => self.word(&format!("#{:x}", float.to_bits())),
            Form::Bool(bool) => self.word(&bool.to_string()),
            // The length keeps a text from being taken for syntax.
            Form::Text(text) => self.word(&format!("\"{}:{text}", text.len())),
            Form::Format(pieces) => self.exprs("format", pieces),
            Form::Formatted(value, format) => self.node("formatted", |writer| {
                writer.expr(value);
                writer.word(&format!("\"{}:{format}", format.len()));
            }),
            Form::Rest(items) => self.exprs("rest", [&**items]),
            Form::Word(word) => {
                self.form.mentions.push(Mention::Constant(word));
                self.word(word);
            }
            Form::Variable(name) => self.variable(name),
            Form::Wildcard => self.word("_"),
            Form::List(items) => self.exprs("list", items),
            Form::Call(call) => self.call(call),
            Form::BindFact(variable, pattern) => self.node("<-", |writer| {
                writer.variable(&variable.text);
                writer.call(pattern);
            }),
            Form::Index(list, index) => self.exprs("index", [&**list, &**index]),
            Form::Member(fact, field) => self.node(".", |writer| {
                writer.expr(fact);
                writer.form.fields.push(&field.text);
                writer.word(&field.text);
            }),
            Form::Negate(operand) => self.exprs("negate", [&**operand]),
            Form::Not(condition) => self.scope("not", |writer| writer.expr(condition)),
            Form::Exists(condition) => self.scope("exists", |writer| writer.expr(condition)),
            Form::Infix(operator, left, right) => self.exprs(sign(*operator), [&**left, &**right]),
            Form::Group(items) => self.exprs("group", items),
            Form::Let(shape, value) => self.exprs("let", [&**shape, &**value]),
            Form::If(test, then, otherwise) => self.scope("if", |writer| {
                writer.exprs("when", test);
                writer.expr(then);
                writer.expr(otherwise);
            }),
            Form::Forall(each, goal) => self.scope("forall", |writer| {
                writer.exprs("when", each);
                writer.expr(goal);
            }),
        }
    }

    fn call(&mut self, call: &'a Call) {
        let name = call.name.text.as_str();
        let callee = Mention::Callable(name);
        self.form.mentions.push(callee);
        let parameters = self.rules.parameters(callee, self.layer).unwrap_or_default();
        let contents = |writer: &mut Self| {
            writer.word(name);
            writer.arguments(&call.arguments, parameters);
            if let Some(conditions) = &call.over {
                writer.exprs("for", conditions);
            }
        };
        // A fact or a query that is named `count` binds variables for what follows, as the built-in does not.
        let is_builtin_count = name == "count" && self.rules.look_up(callee, self.layer).is_none();
        if call.over.is_some() || is_builtin_count {
            self.scope("aggregate", contents);
        } else {
            self.node("call", contents);
        }
    }

    /// A label that names one of `parameters` is written as its index. Any other, such as a fact's field, is kept.
    fn arguments(&mut self, arguments: &'a [Argument], parameters: &[Field]) {
        for Argument { label, value } in arguments {
            if let Some(label) = label {
                match parameter_index(parameters, &label.text) {
                    Some(index) => self.word(&format!("{index}:")),
                    None => self.word(&format!("{}:", label.text)),
                }
            }
            self.expr(value);
        }
    }
}

fn sign(operator: Infix) -> &'static str {
    match operator {
        Infix::Or => "or",
        Infix::And => "and",
        Infix::In => "in",
        Infix::Otherwise => "otherwise",
        Infix::Range { inclusive: true } => "..=",
        Infix::Range { inclusive: false } => "..",
        Infix::Compare(comparison) => comparison.sign(),
        Infix::Arithmetic(arithmetic) => arithmetic.sign(),
    }
}
