//! The abstract syntax tree (AST) of a `.rules` file. Names are still text, and nothing has a type yet.

use crate::source::Span;

#[derive(Debug, Clone)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub(crate) struct Declaration {
    /// The `///` lines above it.
    pub doc: String,
    pub span: Span,
    pub item: Item,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Item {
    Use(Name),
    Constant(Constant),
    Enum(Enum),
    Fact(FactKind),
    Function(Function),
    Query(Query),
    Action(NamedAction),
    Init(Vec<Action>),
    Rule(Rule),
    /// The head of a `module`. Its rules follow it, each as a declaration of its own.
    Module(Name),
    Strategy(Name),
    Game(Box<Game>),
    Policy(Target),
    Extends(BasePolicy),
    Search(Call),
    Evolve(Learner),
    Network(Learner),
    Ties(Name),
    Board(Board),
    Test(Box<Test>),
}

#[derive(Debug, Clone)]
pub(crate) struct Constant {
    pub name: Name,
    pub is_param: bool,
    pub annotation: Option<Expr>,
    pub value: Expr,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Enum {
    pub name: Name,
    pub members: Vec<Name>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FactKind {
    pub name: Name,
    pub fields: Vec<Field>,
    pub key: Option<Vec<Name>>,
    /// A field, or `nobody`.
    pub seen_by: Option<Name>,
    pub lasts: Option<Name>,
}

/// A fact's field, or a parameter, which has no default.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Field {
    pub name: Name,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
}

#[derive(Debug, Clone)]
pub(crate) struct Function {
    pub name: Name,
    pub is_memo: bool,
    pub parameters: Vec<Field>,
    pub result: Option<Expr>,
    /// Only a `native` function may have none.
    pub body: Option<Expr>,
    pub native: Option<Name>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Query {
    pub name: Name,
    pub parameters: Vec<Field>,
    pub body: Expr,
}

/// An `action` declaration.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct NamedAction {
    pub name: Name,
    pub parameters: Vec<Field>,
    pub body: Vec<Action>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Rule {
    pub name: Name,
    pub role: Role,
    /// The module that it is written in.
    pub module: Option<Name>,
    pub conditions: Vec<Expr>,
    pub actions: Vec<Action>,
    /// Empty if there is no `unless`.
    pub unless: Vec<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Role {
    Ordinary { priority: Option<Expr> },
    Move { is_chance: bool, is_secret: bool, parameters: Vec<Field>, weight: Option<Expr> },
}

#[derive(Debug, Clone)]
pub(crate) struct Game {
    pub name: Name,
    pub players: Vec<Name>,
    pub stuck: Option<Name>,
    /// What follows `stuck OUTCOME if`.
    pub stuck_if: Option<Function>,
    pub measures: Vec<Function>,
    pub payoff: Option<Function>,
    pub native: Option<Name>,
}

impl Game {
    /// The expressions of the declaration, each as a function.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.measures.iter().chain(&self.payoff).chain(&self.stuck_if)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Board {
    /// Each variable with its values: rows first, then columns. A board of one row has only the columns.
    pub axes: Vec<(Name, Expr)>,
    /// Each line, with the conditions after its `for`.
    pub lines: Vec<(BoardLine, Vec<Expr>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum BoardLine {
    Show { text: Expr, colour: Option<Expr>, times: Option<Name> },
    Play(Call),
    Caption(Expr),
    Pause(Vec<Name>),
}

/// An `evolve` or a `network`: its name, with its options.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Learner {
    pub call: Call,
    pub native: Option<Name>,
}

/// What follows `policy for`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target {
    Any,
    Bundled(Name),
    Path(Name),
}

/// What follows `extends`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum BasePolicy {
    Bundled(Name),
    Path(Name),
}

/// A `test` block. Its facts, moves and conditions are kept as spans, because they are parsed later by the code that
/// parses them for the command line.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Test {
    pub name: Name,
    /// What follows `for`.
    pub game: Option<Target>,
    /// Each parameter, with its value.
    pub settings: Vec<(Name, Span)>,
    /// Each fact, with the name of its kind.
    pub given: Vec<(Name, Span)>,
    /// Each question, with the choice that answers it.
    pub answers: Vec<(String, String)>,
    /// Where each of those choices is.
    pub choices: Vec<Span>,
    /// The string after `board`.
    pub picture: Option<Name>,
    pub turn: Option<Name>,
    pub moves: Vec<Span>,
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Expectation {
    /// All that follows `expect`.
    pub span: Span,
    /// Whether the claim has a `not` before it.
    pub is_negated: bool,
    pub claim: Claim,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Claim {
    Conditions,
    Move(Vec<Span>),
    Resign,
    Legal(Span),
    /// Lines, in order.
    Print(Vec<String>),
    Fired(Name),
    Score(Span, Comparison, Span),
}

#[derive(Debug, Clone)]
pub(crate) struct Action {
    pub span: Span,
    pub form: ActionForm,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ActionForm {
    /// `name(...)` alone: a fact in `init`, or an action written as a call, such as `print(x)`.
    Bare(Call),
    Do(Call),
    Assert(Expr),
    Derive(Expr),
    Retract(Expr),
    Modify(Expr, Vec<Argument>),
    Let(Expr, Expr),
    If(Vec<Expr>, Vec<Action>, Vec<Action>),
    For(Vec<Expr>, Vec<Action>),
    Score {
        target: Expr,
        subtracts: bool,
        amount: Expr,
    },
    /// A keyword with at most one operand, such as `print x`, `win p` or `halt`.
    Verb(Name, Option<Expr>),
}

#[derive(Debug, Clone)]
pub(crate) struct Expr {
    pub span: Span,
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Form {
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(String),
    /// A string with `{}` in it, as its pieces.
    Format(Vec<Expr>),
    /// A piece such as `{?x:>8}`, with the text after its colon.
    Formatted(Box<Expr>, String),
    Word(String),
    /// The name includes its `?`.
    Variable(String),
    Wildcard,
    List(Vec<Expr>),
    /// `..?rest`, which is only ever an item of a list.
    Rest(Box<Expr>),
    Call(Call),
    /// `?f <- kind(...)`.
    BindFact(Name, Call),
    Index(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, Name),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Exists(Box<Expr>),
    Infix(Infix, Box<Expr>, Box<Expr>),
    Group(Vec<Expr>),
    Let(Box<Expr>, Box<Expr>),
    If(Vec<Expr>, Box<Expr>, Box<Expr>),
    Forall(Vec<Expr>, Box<Expr>),
}

#[derive(Debug, Clone)]
pub(crate) struct Call {
    pub name: Name,
    pub arguments: Vec<Argument>,
    /// The conditions after `for`, in an aggregate.
    pub over: Option<Vec<Expr>>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Argument {
    pub label: Option<Name>,
    pub value: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Infix {
    Or,
    And,
    Compare(Comparison),
    In,
    Otherwise,
    Range { inclusive: bool },
    Arithmetic(Arithmetic),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Arithmetic {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Power => "**",
        }
    }
}

impl Comparison {
    /// The comparison that means the same with its sides swapped.
    pub fn reversed(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }

    /// The comparison that holds of two values when this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// Whether it is `<`, `<=`, `>` or `>=`.
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Whether it is `<` or `<=`.
    pub fn is_upper_bound(self) -> bool {
        matches!(self, Self::Less | Self::AtMost)
    }

    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

/// An action that changes no fact, and takes effect when its firing ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Print,
    Halt,
    /// Its operand is the name of a module, or a list of them.
    Focus,
    Win,
    Lose,
    Draw,
    /// The game asserted `turn`.
    KeepTurn,
    /// Calls an action of the embedding program. Its operands are the list of arguments, and the function's number.
    Perform,
    Choose,
    Resign,
    Score,
    Avoid,
}

#[cfg(feature = "cli")]
impl Verb {
    /// The keyword that a trace shows. `None` for a verb that a trace does not show as an action.
    pub fn traced_keyword(self) -> Option<&'static str> {
        match self {
            Self::Print | Self::KeepTurn | Self::Perform => None,
            Self::Halt => Some("halt"),
            Self::Focus => Some("focus"),
            Self::Win => Some("win"),
            Self::Lose => Some("lose"),
            Self::Draw => Some("draw"),
            Self::Choose => Some("choose"),
            Self::Resign => Some("resign"),
            Self::Score => Some("score"),
            Self::Avoid => Some("avoid"),
        }
    }

    pub fn has_subject(self) -> bool {
        !matches!(self, Self::Halt | Self::Draw | Self::Resign | Self::KeepTurn)
    }

    pub fn has_amount(self) -> bool {
        self == Self::Score
    }
}
