//! The program as it was written. Lowering folds constants away, and the lints need to know where they were.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Model, Owner};
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, Expr, Form, Item, Role, Rule};
use crate::syntax::parse_file;
use crate::syntax::walk::Part;

pub(super) struct ProgramText<'a> {
    /// The files being checked, with their numbers.
    pub files: Vec<(u32, Arc<Source>)>,
    /// The declarations in those files, apart from any that `extends` has left out.
    pub own: Vec<Declaration>,
    /// For a policy, the declarations of its game.
    game: &'a [Declaration],
    /// Where a constant is named, sorted.
    constants: Vec<Span>,
    /// Where something is named whose value `--set` can change, sorted.
    settable: Vec<Span>,
    /// The names of the kinds whose fields, and of the rules whose priority, `--set` can change.
    settable_declarations: FxHashSet<Span>,
}

impl<'a> ProgramText<'a> {
    /// Parses the files again, so that a load for a run need not keep their trees.
    pub fn new(model: &'a Model, owner: Owner, first_file: u32) -> Self {
        let mut files = Vec::new();
        let mut own = Vec::new();
        for file in first_file..model.sources.len() {
            let source = model.sources.locate(Span { file, start: 0, end: 0 }).source;
            let (declarations, _) = parse_file(&source, file, model.limits.nesting);
            own.extend(declarations);
            files.push((file, source));
        }
        if let Some(inheritance) = &model.inheritance {
            let omitted: FxHashSet<&Span> = inheritance.omitted.iter().collect();
            own.retain(|declaration| !omitted.contains(&declaration.span));
        }
        let mut text = Self {
            files,
            own,
            game: if owner == Owner::Policy { &model.game_text } else { &[] },
            constants: Vec::new(),
            settable: Vec::new(),
            settable_declarations: FxHashSet::default(),
        };
        let names = text.settable_names();
        let mut constants = Vec::new();
        let mut settable = Vec::new();
        for declaration in text.all() {
            for_each_name(&declaration.item, |name, span| {
                if model.constant(name, owner).is_some() {
                    constants.push(span);
                }
                if names.contains(name) {
                    settable.push(span);
                }
            });
        }
        constants.sort();
        settable.sort();
        text.constants = constants;
        text.settable = settable;
        text.settable_declarations = text.find_settable_declarations();
        text
    }

    fn find_settable_declarations(&self) -> FxHashSet<Span> {
        let mut names = FxHashSet::default();
        for declaration in self.all() {
            match &declaration.item {
                Item::Fact(kind) if self.is_settable(declaration.span) => {
                    names.insert(kind.name.span);
                }
                Item::Rule(Rule { name, role: Role::Ordinary { priority: Some(priority) }, .. })
                    if self.is_settable(priority.span) =>
                {
                    names.insert(name.span);
                }
                _ => {}
            }
        }
        names
    }

    pub fn all(&self) -> impl Iterator<Item = &Declaration> {
        self.game.iter().chain(&self.own)
    }

    /// The members of enums, the names of modules, and the players of a game.
    pub fn declared_symbols(&self) -> Vec<&str> {
        let mut symbols = Vec::new();
        for declaration in self.all() {
            let names = match &declaration.item {
                Item::Enum(declared) => &declared.members[..],
                Item::Module(name) => std::slice::from_ref(name),
                Item::Game(game) => &game.players,
                _ => continue,
            };
            symbols.extend(names.iter().map(|name| name.text.as_str()));
        }
        symbols
    }

    /// The parameters, and the constants and functions that depend on them.
    fn settable_names(&self) -> FxHashSet<&str> {
        let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let mut pending = Vec::new();
        for declaration in self.all() {
            let user = match &declaration.item {
                Item::Constant(constant) if constant.is_param => {
                    pending.push(constant.name.text.as_str());
                    continue;
                }
                Item::Constant(constant) => &constant.name.text,
                Item::Function(function) => &function.name.text,
                _ => continue,
            };
            for_each_name(&declaration.item, |name, _| users.entry(name).or_default().push(user));
        }
        let mut names = FxHashSet::default();
        while let Some(name) = pending.pop() {
            names.insert(name);
            pending.extend(users.remove(name).unwrap_or_default());
        }
        names
    }

    /// Whether `--set` can change the value of anything in the span.
    pub fn is_settable(&self, span: Span) -> bool {
        has_one_within(&self.settable, span)
    }

    /// Whether `--set` can change the fields of the kind, or the priority of the rule, that is named here.
    pub fn is_declaration_settable(&self, name: Span) -> bool {
        self.settable_declarations.contains(&name)
    }

    pub fn names_a_constant(&self, span: Span) -> bool {
        has_one_within(&self.constants, span)
    }
}

fn for_each_name<'a>(item: &'a Item, mut visit: impl FnMut(&'a str, Span)) {
    item.walk(&mut |part| match part {
        Part::Expr(Expr { form: Form::Word(word), span }) => visit(word, *span),
        Part::Call(call) => visit(&call.name.text, call.name.span),
        Part::Expr(_) => {}
    });
}

fn has_one_within(sorted: &[Span], outer: Span) -> bool {
    let first = sorted.partition_point(|span| (span.file, span.start) < (outer.file, outer.start));
    sorted.get(first).is_some_and(|span| span.file == outer.file && span.start < outer.end)
}
