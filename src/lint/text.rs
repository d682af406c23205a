//! The program as it was written. Lowering folds constants away, and the lints need to know where they were.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Model, Owner};
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, Expr, Form, Item, Role};
use crate::syntax::parse_file;
use crate::syntax::walk::Part;

pub(super) struct Text<'a> {
    /// The files being checked, with their numbers.
    pub files: Vec<(u32, Arc<Source>)>,
    pub own: Vec<Declaration>,
    /// A policy's game.
    game: &'a [Declaration],
    /// Where a constant is named, sorted; and those of the places that `--set` can change.
    constants: Vec<Span>,
    settable: Vec<Span>,
    /// The names of the kinds whose fields, and of the rules whose priority, `--set` can change.
    settable_declarations: FxHashSet<Span>,
}

impl<'a> Text<'a> {
    /// Parses the files again, so that a load for a run need not keep their trees.
    pub fn new(model: &'a Model, owner: Owner, first_file: u32) -> Self {
        let files: Vec<_> = (first_file..model.sources.len())
            .map(|file| (file, model.sources.locate(Span { file, start: 0, end: 0 }).source))
            .collect();
        let mut text = Self {
            own: files
                .iter()
                .flat_map(|(file, source)| parse_file(source, *file, model.limits.nesting).0)
                .collect(),
            files,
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
                constants.extend(model.constant(name, owner).map(|_| span));
                settable.extend(names.contains(name).then_some(span));
            });
        }
        constants.sort();
        settable.sort();
        text.constants = constants;
        text.settable = settable;
        let varies = |declaration: &Declaration| match &declaration.item {
            Item::Fact(kind) => text.is_settable(declaration.span).then_some(kind.name.span),
            Item::Rule(rule) => match &rule.role {
                Role::Ordinary { priority: Some(priority) } => {
                    text.is_settable(priority.span).then_some(rule.name.span)
                }
                _ => None,
            },
            _ => None,
        };
        text.settable_declarations = text.all().filter_map(varies).collect();
        text
    }

    pub fn all(&self) -> impl Iterator<Item = &Declaration> {
        self.game.iter().chain(&self.own)
    }

    /// The parameters, and the constants and functions that rest on them.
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
            pending.extend(users.remove(name).into_iter().flatten());
        }
        names
    }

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

fn for_each_name<'a>(item: &'a Item, mut each: impl FnMut(&'a str, Span)) {
    item.walk(&mut |part| match part {
        Part::Expr(Expr { form: Form::Word(word), span }) => each(word, *span),
        Part::Call(call) => each(&call.name.text, call.name.span),
        Part::Expr(_) => {}
    });
}

fn has_one_within(sorted: &[Span], outer: Span) -> bool {
    let first = sorted.partition_point(|span| (span.file, span.start) < (outer.file, outer.start));
    sorted.get(first).is_some_and(|span| span.file == outer.file && span.start < outer.end)
}
