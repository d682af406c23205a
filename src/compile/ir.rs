//! The intermediate representation (IR): rules and functions with their names resolved and their types known.
//!
//! The IR is a tree, like the syntax, but with fewer forms. Each variable is a numbered [`Slot`], each
//! named constant is replaced by its value, and each query and action is inlined.

use std::ops::Range;
use std::sync::Arc;

use super::ids::ModuleId;
use super::kind::Owner;
pub(crate) use crate::eval::FunctionId;
use crate::eval::{Aggregate, AnswerType, Builtin, Conversion, NativeFunction, Register, Verb};
use crate::source::Span;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{KindId, Type, Word, id_type};

id_type! {
    /// A variable of a rule or a function. A hidden slot is one that the compiler added.
    Slot
}

impl Slot {
    /// Slots are the first registers of their routine's frame.
    pub fn register(self) -> Register {
        Register(self.0)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct SlotInfo {
    /// The name with its `?`, or empty for a hidden slot.
    pub name: String,
    pub span: Span,
    pub ty: Type,
    /// For `?f <- pattern`: the slot that holds the matched row.
    pub row: Option<(KindId, Slot)>,
    /// Whether the variable is used as a value. If not, a matched fact need not be built on the heap.
    pub is_read: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Expr {
    pub node: Node,
    pub ty: Type,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Node {
    Constant(Word),
    Variable(Slot),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Fact(KindId, Vec<Expr>),
    Member(Box<Expr>, Word),
    Convert(Box<Expr>, Box<Conversion>),
    Call(FunctionId, Vec<Expr>),
    Random(Box<Expr>),
    /// `ask(question, choices)`.
    Ask(Box<Expr>, Box<Expr>),
    /// `ask(question, TYPE)`.
    AskFor(Box<Expr>, AnswerType),
    Position,
    /// The missing body of a `native` function. It has no value, and its hook may read the position.
    Native,
    Otherwise(Box<Expr>, Box<Expr>),
    /// Conditions used as a value.
    Holds(Vec<Condition>),
    If(Vec<Condition>, Box<Expr>, Box<Expr>),
    Block(Vec<(Shape, Expr)>, Box<Expr>),
    Aggregate(Aggregate, Box<Expr>, Vec<Condition>),
    After {
        chosen: Box<Expr>,
        sample: Box<Expr>,
        value: Box<Expr>,
    },
}

impl Expr {
    pub fn constant(&self) -> Option<Word> {
        match self.node {
            Node::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<Slot> {
        match self.node {
            Node::Variable(slot) => Some(slot),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub test: Test,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Test {
    Pattern(Pattern),
    Compare(Comparison, Expr, Expr),
    IsTrue(Expr),
    Let(Shape, Expr),
    /// `shape in source`, which tries each item of a list.
    Each {
        shape: Shape,
        source: Expr,
        /// Holds the index of the current item.
        place: Slot,
    },
    /// `forall A => B` is `not { A, not B }`.
    Not(Vec<Condition>),
    Exists(Vec<Condition>),
    /// An `or` or an inlined query, which matches once for each distinct tuple of outputs.
    /// Every branch binds all the outputs.
    Distinct {
        branches: Vec<Vec<Condition>>,
        outputs: Vec<Slot>,
    },
}

/// A test that matches facts of one kind.
///
/// No field is a shape with parts, and none depends on another. Lowering moves such tests into the conditions
/// that follow the pattern.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub kind: KindId,
    pub fields: Vec<Shape>,
    /// Holds the matched row.
    pub row: Slot,
    /// The `?f` of `?f <- pattern`.
    pub fact: Option<Slot>,
}

impl Pattern {
    /// The column whose value a variable is given.
    pub fn column_binding(&self, variable: Slot) -> Option<usize> {
        self.fields.iter().position(|field| matches!(field, Shape::Bind(slot) if *slot == variable))
    }
}

/// What one value is matched against: `_`, a new variable, an expression, or a list of shapes.
#[derive(Debug, Clone)]
pub(crate) enum Shape {
    Any,
    Bind(Slot),
    Equal(Expr),
    List(Vec<Shape>),
    Parts(Whole, Vec<Shape>),
}

/// What a [`Shape::Parts`] takes apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Whole {
    /// A fact, with a shape for each field.
    Fact(KindId),
    /// A list that starts with this many items. One more shape follows theirs, for the rest of the list.
    ListFrom(usize),
}

impl Whole {
    /// The function that tests a value for this shape, and its second argument.
    pub fn test(self) -> (Builtin, Word) {
        match self {
            Self::Fact(kind) => (Builtin::IsOfKind, Word::index(kind.index())),
            Self::ListFrom(count) => (Builtin::HasItems, Word::index(count)),
        }
    }

    /// The function that gives a part, from the value and the part's index.
    pub fn accessor(self, index: usize) -> Builtin {
        if self == Self::ListFrom(index) { Builtin::Slice } else { Builtin::Part }
    }
}

impl Shape {
    /// The constant that the value must equal, if the shape is one.
    pub fn constant(&self) -> Option<Word> {
        match self {
            Self::Equal(value) => value.constant(),
            _ => None,
        }
    }

    /// Appends the slots that this shape binds.
    pub fn add_bound(&self, slots: &mut Vec<Slot>) {
        match self {
            Self::Bind(slot) => slots.push(*slot),
            Self::List(items) | Self::Parts(_, items) => {
                for item in items {
                    item.add_bound(slots);
                }
            }
            Self::Any | Self::Equal(_) => {}
        }
    }
}

impl Condition {
    pub fn pattern(&self) -> Option<&Pattern> {
        match &self.test {
            Test::Pattern(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// The slots that this condition binds for those below it, not counting a pattern's row.
    pub fn bound(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        match &self.test {
            Test::Pattern(pattern) => {
                for field in &pattern.fields {
                    field.add_bound(&mut slots);
                }
                if let Some(fact) = pattern.fact {
                    slots.push(fact);
                }
            }
            Test::Let(shape, _) | Test::Each { shape, .. } => shape.add_bound(&mut slots),
            Test::Distinct { outputs, .. } => slots.extend(outputs),
            Test::Compare(..) | Test::IsTrue(_) | Test::Not(_) | Test::Exists(_) => {}
        }
        slots
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Action {
    pub effect: Effect,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) enum Effect {
    Assert(KindId, Vec<Expr>),
    AssertValue(Expr),
    Derive(KindId, Vec<Expr>),
    Retract(Target),
    /// Each field is named by its column, or by its symbol if the kind is not known.
    Modify(Target, Vec<(Word, Expr)>),
    Let(Shape, Expr),
    If(Vec<Condition>, Vec<Action>, Vec<Action>),
    For(Vec<Condition>, Vec<Action>),
    Signal(Verb, Vec<Expr>),
    /// A `do` whose action is inlined. The `let`s before it have bound the parameters.
    Inlined(Box<ActionBody>),
    /// A `do` that needs a frame of its own, as a recursive one does.
    Call(ActionCall),
}

/// An `action`, lowered for one rule. Its variables are among that rule's slots.
#[derive(Debug, Clone)]
pub(crate) struct ActionBody {
    pub name: String,
    pub parameters: Vec<(String, Slot)>,
    /// The indexes of the slots that it adds.
    pub slots: Range<usize>,
    pub actions: Vec<Action>,
}

#[derive(Debug, Clone)]
pub(crate) struct ActionCall {
    /// Numbers the bodies that one rule calls.
    pub callee: usize,
    /// The callee's first slots, with their values: the parameters, and then the row of each matched fact.
    pub arguments: Vec<(Slot, Expr)>,
    /// Only a rule's first call of each callee has the body, so a walk over the rule meets it once.
    pub body: Option<Box<ActionBody>>,
}

impl Effect {
    /// The body that a `do` holds.
    pub fn action_body(&self) -> Option<&ActionBody> {
        match self {
            Self::Inlined(body) => Some(body),
            Self::Call(call) => call.body.as_deref(),
            _ => None,
        }
    }
}

/// The fact that an action retracts or modifies.
#[derive(Debug, Clone)]
pub(crate) enum Target {
    /// The fact that a pattern matched, by the slot that holds its row.
    Matched(KindId, Slot),
    Value(Expr),
}

/// A rule, a move or an `init` block. An `init` block has no conditions, and does not count as a firing.
#[derive(Debug, Clone)]
pub(crate) struct RuleDef {
    pub name: String,
    pub span: Span,
    pub doc: String,
    pub owner: Owner,
    pub role: Role,
    /// `None` for a rule outside any module, which can fire whatever has the focus.
    pub module: Option<ModuleId>,
    pub priority: i64,
    pub specificity: u32,
    pub slots: Vec<SlotInfo>,
    /// The number of slots that the conditions use. They come first, and their values make up a match.
    pub match_size: usize,
    /// The variables that the actions can see.
    pub variables: Vec<Slot>,
    pub conditions: Vec<Condition>,
    pub actions: Vec<Action>,
    /// The kinds that the actions can `derive`.
    pub derives: Vec<KindId>,
}

#[derive(Debug, Clone)]
pub(crate) enum Role {
    Ordinary,
    Init,
    Move(MoveDef),
}

#[derive(Debug, Clone)]
pub(crate) struct MoveDef {
    pub kind: KindId,
    pub is_chance: bool,
    pub fields: Vec<Slot>,
    pub weight: Option<Expr>,
    /// Empty if there is no `unless`.
    pub unless: Vec<Condition>,
}

impl RuleDef {
    pub fn as_move(&self) -> Option<&MoveDef> {
        match &self.role {
            Role::Move(declared) => Some(declared),
            _ => None,
        }
    }

    /// The name to use in a message: "rule `climb`".
    pub fn title(&self) -> String {
        match self.role {
            Role::Ordinary => format!("rule `{}`", self.name),
            Role::Init => "`init`".to_owned(),
            Role::Move(MoveDef { is_chance: true, .. }) => format!("chance `{}`", self.name),
            Role::Move(_) => format!("move `{}`", self.name),
        }
    }
}

#[derive(Clone)]
pub(crate) struct FunctionDef {
    pub name: String,
    pub is_memo: bool,
    /// Whether it is declared `native` with no body.
    pub is_external: bool,
    /// Where it is first called as an action, and where first for its value.
    pub first_action: Option<Span>,
    pub first_value: Option<Span>,
    /// The parameters occupy the first slots.
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    pub slots: Vec<SlotInfo>,
    /// `None` until the function has been lowered.
    pub body: Option<Expr>,
    pub native: Option<Arc<dyn NativeFunction>>,
}
