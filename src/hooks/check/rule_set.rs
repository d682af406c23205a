//! Looks names up in parsed rules, as the compiler does.

use rustc_hash::FxHashMap;

use crate::syntax::ast::{Declaration, Field, Item, Role, Rule};

/// The facts that a `game` declaration brings with it.
const STATUS_FACTS: [&str; 6] = ["player", "turn", "won", "lost", "drawn", "over"];

/// A name, in one of the namespaces that a declaration can use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mention<'a> {
    /// A bare word: a constant, a parameter or an enum.
    Constant(&'a str),
    /// A word before `(`: a fact, a function, a query or a move.
    Callable(&'a str),
    /// A word after `do`.
    Action(&'a str),
}

/// Declarations in layers: a game or a program, and then any policy. The text of a layer sees its own names, and
/// those of earlier layers that it does not shadow.
pub(in crate::hooks) struct RuleSet<'a> {
    layers: Vec<Layer<'a>>,
}

struct Layer<'a> {
    declarations: &'a [Declaration],
    /// Only moves may share a name.
    by_name: FxHashMap<Mention<'a>, Vec<&'a Declaration>>,
}

/// What a name means.
pub(super) struct Definition<'s, 'a> {
    pub layer: usize,
    pub declarations: &'s [&'a Declaration],
}

impl<'a> RuleSet<'a> {
    pub fn new(layers: impl IntoIterator<Item = &'a [Declaration]>) -> Self {
        Self { layers: layers.into_iter().map(Layer::new).collect() }
    }

    pub(super) fn last_layer(&self) -> usize {
        self.layers.len() - 1
    }

    /// What a name means to the text of the layer `viewer`. `None` for a built-in or a symbol.
    pub(super) fn look_up(&self, name: Mention<'a>, viewer: usize) -> Option<Definition<'_, 'a>> {
        (0..=viewer).rev().find_map(|layer| {
            let declarations = self.layers[layer].by_name.get(&name)?;
            Some(Definition { layer, declarations })
        })
    }

    /// The parameters of a function, a query, an action or a move. Moves that share a name have those of the first.
    pub(super) fn parameters(&self, callee: Mention<'a>, viewer: usize) -> Option<&'a [Field]> {
        match &self.look_up(callee, viewer)?.declarations[0].item {
            Item::Function(function) => Some(&function.parameters),
            Item::Query(query) => Some(&query.parameters),
            Item::Action(action) => Some(&action.parameters),
            Item::Rule(Rule { role: Role::Move { parameters, .. }, .. }) => Some(parameters),
            _ => None,
        }
    }

    /// The game's declarations, in order. A user's reference is one text, in which a policy may follow its game.
    pub(super) fn game(&self) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        let declarations = self.layers[0].declarations.iter();
        declarations.take_while(|declaration| !matches!(declaration.item, Item::Policy(_)))
    }
}

impl<'a> Layer<'a> {
    fn new(declarations: &'a [Declaration]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for declaration in declarations {
            for name in declared_names(&declaration.item) {
                by_name.entry(name).or_default().push(declaration);
            }
        }
        Self { declarations, by_name }
    }
}

/// The names that a declaration gives a meaning to.
pub(super) fn declared_names(item: &Item) -> Vec<Mention<'_>> {
    match item {
        Item::Constant(constant) => vec![Mention::Constant(&constant.name.text)],
        Item::Enum(declared) => vec![Mention::Constant(&declared.name.text)],
        Item::Fact(kind) => vec![Mention::Callable(&kind.name.text)],
        Item::Function(function) => vec![Mention::Callable(&function.name.text)],
        Item::Query(query) => vec![Mention::Callable(&query.name.text)],
        Item::Action(action) => vec![Mention::Action(&action.name.text)],
        Item::Network(network) => vec![Mention::Callable(&network.call.name.text)],
        Item::Rule(Rule { name, role: Role::Move { .. }, .. }) => vec![Mention::Callable(&name.text)],
        Item::Game(game) => {
            let measures = game.measures.iter().map(|measure| measure.name.text.as_str());
            STATUS_FACTS.into_iter().chain(measures).map(Mention::Callable).collect()
        }
        _ => Vec::new(),
    }
}

/// The index of the parameter that a label or a field names. A parameter is declared with a `?`, and named without.
pub(super) fn parameter_index(parameters: &[Field], name: &str) -> Option<usize> {
    parameters.iter().position(|parameter| parameter.name.text.strip_prefix('?') == Some(name))
}
