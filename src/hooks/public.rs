//! Hooks that an embedding program writes, over owned values.

use crate::eval::FunctionId;
use crate::value::KindId;
use std::sync::Arc;

use super::{Build, Hook};
use crate::compile::{Class, Model, Owner};
use crate::data::{import_fact, import_value};
use crate::eval::{Code, Fault, Machine, NativeFunction, Verb, misfit};
use crate::game::{GameTwin, Move, Moves, Referee};
use crate::memory::FactRef;
use crate::source::{Diagnostic, ErrorKind, Result};
use crate::value::{Fact, Value, Word};

/// What a hook can read. [`GameHook`] has an example.
pub struct Context<'a> {
    model: &'a Model,
    owner: Owner,
    machine: &'a Machine,
    /// A hook with no body is taken to depend on nothing else.
    sees_only_the_game: bool,
}

impl Context<'_> {
    /// The value of a `const` or a `param`.
    pub fn constant(&self, name: &str) -> Option<Value> {
        self.model.constant_value(name, self.owner).map(|word| self.machine.heap.export(word))
    }

    /// The facts of a kind, in the order of values. A function with no body sees only a game's facts.
    pub fn facts(&self, kind: &str) -> Vec<Fact> {
        let is_visible = |&kind: &KindId| {
            !self.sees_only_the_game || self.model.game.is_some() && self.model.kind(kind).is_positional()
        };
        let Some(kind) = self.model.kind_named(kind, self.owner).filter(is_visible) else {
            return Vec::new();
        };
        let Machine { memory, heap, .. } = self.machine;
        let export =
            |row| heap.export_fact(self.model.kind(kind).symbol, memory.fields(FactRef { kind, row }));
        memory.sorted_rows(kind, heap).into_iter().map(export).collect()
    }
}

/// The twin of a game's rules. Each method is given a settled position that is not over, and by default declines.
///
/// ```
/// use gatta::{Context, Fact, GameHook, Hook, Loader, Position, Turn};
///
/// const RULES: &str = r#"
///     native "coin" game coin { players solo }
///     fact coin()
///     init { coin() }
///     move take() { when ?coin <- coin() then retract ?coin, win solo }"#;
///
/// struct Coin;
///
/// impl GameHook for Coin {
///     fn legal_moves(&self, position: &Context) -> Option<Vec<Fact>> {
///         Some(position.facts("coin").iter().map(|_| Fact::new("take", [0; 0])).collect())
///     }
///
///     fn play(&self, turn: &mut Turn, _: &Fact) -> Option<()> {
///         turn.retract(&Fact::new("coin", [0; 0]));
///         turn.win("solo");
///         Some(())
///     }
/// }
///
/// let game = Loader::new().hook(Hook::game("coin", RULES, Coin)).file("coin.rules", RULES).game("coin.rules")?;
/// let mut position = Position::new(&game)?;
/// position.play(&position.legal_moves()[0])?;
/// assert!(position.is_over() && game.warnings().is_empty());
/// # Ok::<(), gatta::Error>(())
/// ```
pub trait GameHook: Send + Sync {
    /// The moves of the player whose turn it is, in order. It must decline while chance is due.
    fn legal_moves(&self, _position: &Context) -> Option<Vec<Fact>> {
        None
    }

    /// Plays a legal move and settles, making every change that the rules would, to `turn` and to derived facts too.
    /// `None` declines, and undoes whatever it did.
    fn play(&self, _turn: &mut Turn, _chosen: &Fact) -> Option<()> {
        None
    }
}

/// The position, while a [`GameHook`], which has an example, plays a move. A change that does not fit the game makes the move an error.
pub struct Turn<'a> {
    referee: &'a Referee,
    machine: &'a mut Machine,
    outcome: Result<(), Fault>,
}

impl Turn<'_> {
    /// The position as it now stands.
    pub fn position(&self) -> Context<'_> {
        Context::of_game(self.referee, self.machine)
    }

    /// As `assert` does.
    pub fn assert(&mut self, fact: &Fact) {
        self.change(fact, |machine, kind, fields| machine.assert(kind, fields).map(drop));
    }

    /// As `retract` does.
    pub fn retract(&mut self, fact: &Fact) {
        self.change(fact, |machine, kind, fields| {
            machine
                .memory
                .find(kind, fields)
                .into_iter()
                .for_each(|row| machine.memory.retract(FactRef { kind, row }, &machine.heap));
            Ok(())
        });
    }

    /// The place that `random` would pick in a list of `count` items.
    pub fn random(&mut self, count: usize) -> usize {
        self.machine.random.below(count)
    }

    /// As `win player` does.
    pub fn win(&mut self, player: &str) {
        self.end(Verb::Win, player);
    }

    /// As `lose player` does.
    pub fn lose(&mut self, player: &str) {
        self.end(Verb::Lose, player);
    }

    /// As `draw` does.
    pub fn draw(&mut self) {
        self.referee.end(self.machine, Verb::Draw, Word::NOTHING);
    }

    fn end(&mut self, verb: Verb, player: &str) {
        match self.referee.seat_of(player) {
            Ok(seat) => self.referee.end(self.machine, verb, self.referee.program.game().players[seat]),
            Err(error) => self.outcome = Err(error.into()),
        }
    }

    fn change(&mut self, fact: &Fact, make: impl FnOnce(&mut Machine, KindId, &[Word]) -> Result<(), Fault>) {
        let program = &*self.referee.program;
        let made = import_fact(program, &mut self.machine.heap, fact).and_then(|(kind, fields)| {
            if program.model.kind(kind).class != Class::Declared(Owner::Base) && kind != program.game().turn {
                return Err(Fault::new(format!("a hook cannot change `{fact}`")));
            }
            make(self.machine, kind, &fields)
        });
        self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(made);
    }
}

impl Hook {
    /// The twin of a function. `written_against` holds that function and every declaration that it reaches.
    ///
    /// If `call` gives `None`, the function's body runs; a function with no body then has no value.
    pub fn function(
        name: &str,
        written_against: &str,
        call: impl Fn(&Context, &[Value]) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        let call = Arc::new(call);
        let build = move |model: &mut Model, owner, function| {
            Some(Arc::new(OwnFunction { model: model.clone(), owner, function, call: Arc::clone(&call) }) as _)
        };
        Self {
            name: name.to_owned(),
            written_against: written_against.to_owned(),
            copies: &[],
            build: Build::Function(Arc::new(build)),
        }
    }

    /// The twin of a game. `written_against` is the whole game; its `board` does not count.
    pub fn game(name: &str, written_against: &str, hook: impl GameHook + 'static) -> Self {
        let hook = Arc::new(hook);
        Self::native_game(name, written_against, move |_| Some(OwnGame(Arc::clone(&hook))))
    }
}

impl<'a> Context<'a> {
    fn of_game(referee: &'a Referee, machine: &'a Machine) -> Self {
        Self { model: &referee.program.model, owner: Owner::Base, machine, sees_only_the_game: true }
    }
}

struct OwnFunction<F> {
    model: Model,
    owner: Owner,
    function: FunctionId,
    call: Arc<F>,
}

impl<F: Fn(&Context, &[Value]) -> Option<Value> + Send + Sync> NativeFunction for OwnFunction<F> {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault> {
        let declared = &self.model.functions[self.function.index()];
        let has_no_body =
            declared.body.iter().any(|body| matches!(body.node, crate::compile::ir::Node::Native));
        let arguments: Vec<Value> = arguments.iter().map(|&word| machine.heap.export(word)).collect();
        let context =
            Context { model: &self.model, owner: self.owner, machine, sees_only_the_game: has_no_body };
        let Some(result) = (self.call)(&context, &arguments) else { return Ok(None) };
        let word = import_value(&self.model, &mut machine.heap, &result)?;
        if declared.result == crate::value::Type::Any {
            return Ok(Some(word));
        }
        let target = || format!("the result of the hook of `{}`", declared.name);
        let stored = declared.result.store(word, &mut machine.heap);
        stored.map(Some).ok_or_else(|| misfit(&target(), &declared.result, word, &machine.heap).into())
    }
}

struct OwnGame<H>(Arc<H>);

impl<H: GameHook + 'static> GameTwin for OwnGame<H> {
    fn list_moves(&self, referee: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool> {
        let Some(listed) = self.0.legal_moves(&Context::of_game(referee, machine)) else { return Ok(false) };
        for chosen in &listed {
            let (kind, fields) = import_fact(&referee.program, &mut machine.heap, chosen)?;
            if referee.program.model.kind(kind).class != Class::Move {
                let message = format!("the game's hook lists `{chosen}`, which is not a move");
                return Err(Diagnostic::error(message).into_error(ErrorKind::Run));
            }
            moves.list.push(Move { kind, fields: fields.into() });
        }
        Ok(true)
    }

    fn play(&self, referee: &Referee, machine: &mut Machine, chosen: &Move) -> Result<bool> {
        let before = machine.checkpoint();
        let chosen = referee.export(machine, chosen);
        let mut turn = Turn { referee, machine, outcome: Ok(()) };
        let has_played = self.0.play(&mut turn, &chosen).is_some();
        turn.outcome.map_err(|fault| {
            crate::Error::from(fault).with_note(format!("in the game's hook, playing `{chosen}`"))
        })?;
        if !has_played {
            machine.roll_back(&before);
        }
        Ok(has_played)
    }
}
