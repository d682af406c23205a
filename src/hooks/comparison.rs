//! Whether the loaded rules are those that a hook was written against.

use rustc_hash::FxHashSet;

use super::{Hook, Refusal};
use crate::compile::Owner;
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, Expr, Form, Item, Name, Role, Rule};
use crate::syntax::parse_file;
use crate::syntax::walk::Part;

/// The facts that a `game` declaration brings with it.
const STATUS_FACTS: [&str; 6] = ["player", "turn", "won", "lost", "drawn", "over"];

pub(super) struct Comparison<'a> {
    expected: Vec<Declaration>,
    /// The base's declarations, then the policy's.
    loaded: [&'a [Declaration]; 2],
}

/// A name, in one of the sets of names that an expression can use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention<'a> {
    Constant(&'a str),
    Callable(&'a str),
}

impl<'a> Comparison<'a> {
    pub fn new(hook: &Hook, loaded: [&'a [Declaration]; 2]) -> Result<Self, Refusal> {
        let (expected, errors) =
            parse_file(&Source::new(&hook.name, &hook.written_against), 0, crate::Limits::DEEPEST);
        match errors.first() {
            Some(error) => {
                Err(Refusal::because(format!("the source that it carries is wrong: {}", error.message())))
            }
            None => Ok(Self { expected, loaded }),
        }
    }

    /// Every declaration, in order, but for those that have no bearing on play.
    pub fn whole_game(&self) -> Result<(), Refusal> {
        self.after_the_game()?.next().map_or(Ok(()), |_| Err(differs(None)))
    }

    /// A function with no body shows nothing of what it reads, so its source may begin with the whole game.
    pub fn game_if_carried(&self) -> Result<(), Refusal> {
        let is_rule = |declaration: &Declaration| matches!(declaration.item, Item::Rule(_));
        let has_game = self.expected.iter().any(|declaration| matches!(declaration.item, Item::Game(_)));
        if has_game && self.expected.iter().any(is_rule) && self.after_the_game()?.any(is_rule) {
            return Err(differs(None));
        }
        Ok(())
    }

    /// What is left of the expected declarations, if they begin with all of the game's.
    fn after_the_game(&self) -> Result<impl Iterator<Item = &Declaration>, Refusal> {
        let bears_on_play =
            |declaration: &&Declaration| !matches!(declaration.item, Item::Board(_) | Item::Test(_));
        let mut expected = self.expected.iter().filter(bears_on_play);
        for loaded in self.loaded[0].iter().filter(bears_on_play) {
            if expected.next().is_none_or(|expected| expected.item != loaded.item) {
                return Err(differs(Some(loaded)));
            }
        }
        Ok(expected)
    }

    /// A name that neither text declares is a symbol or a built-in in both.
    pub fn all_reached_from(&self, function: &str, owner: Owner) -> Result<(), Refusal> {
        let mut pending = vec![(Mention::Callable(function), owner as usize)];
        let mut seen = FxHashSet::default();
        while let Some((mention, viewer)) = pending.pop() {
            if !seen.insert((mention, viewer)) {
                continue;
            }
            let mut visible = (0..=viewer).rev().map(|owner| (owner, declaring(self.loaded[owner], mention)));
            let (owner, loaded) = visible.find(|(_, found)| !found.is_empty()).unwrap_or_default();
            let expected = declaring(&self.expected, mention);
            if !loaded.iter().map(|found| &found.item).eq(expected.iter().map(|found| &found.item)) {
                return Err(differs(loaded.first().copied()));
            }
            // The hook is given a parameter's value, whatever its default is made from.
            for found in loaded
                .iter()
                .filter(|found| !matches!(&found.item, Item::Constant(constant) if constant.is_param))
            {
                found.item.walk(&mut |part| match part {
                    Part::Call(call) => pending.push((Mention::Callable(&call.name.text), owner)),
                    Part::Expr(Expr { form: Form::Word(word), .. }) => {
                        pending.push((Mention::Constant(word), owner))
                    }
                    Part::Expr(_) => {}
                });
            }
        }
        Ok(())
    }
}

fn declaring<'d>(declarations: &'d [Declaration], mention: Mention) -> Vec<&'d Declaration> {
    let declares = |declaration: &&Declaration| match (&declaration.item, mention) {
        (Item::Game(game), Mention::Callable(name)) => {
            STATUS_FACTS.contains(&name) || game.measures.iter().any(|measure| measure.name.text == name)
        }
        (item @ (Item::Constant(_) | Item::Enum(_)), Mention::Constant(name))
        | (
            item @ (Item::Fact(_)
            | Item::Function(_)
            | Item::Query(_)
            | Item::Rule(Rule { role: Role::Move { .. }, .. })),
            Mention::Callable(name),
        ) => name_of(item).is_some_and(|declared| declared.text == name),
        _ => false,
    };
    declarations.iter().filter(declares).collect()
}

fn name_of(item: &Item) -> Option<&Name> {
    Some(match item {
        Item::Constant(constant) => &constant.name,
        Item::Enum(declared) => &declared.name,
        Item::Fact(kind) => &kind.name,
        Item::Function(function) => &function.name,
        Item::Query(query) => &query.name,
        Item::Rule(rule) => &rule.name,
        Item::Game(game) => &game.name,
        _ => return None,
    })
}

fn differs(loaded: Option<&Declaration>) -> Refusal {
    let place = |loaded: &Declaration| {
        name_of(&loaded.item).map_or(Span { end: loaded.span.start, ..loaded.span }, |name| name.span)
    };
    Refusal {
        culprit: loaded.map(place),
        ..Refusal::because("the rules are not those that it was written against")
    }
}
