//! Hooks that an embedding program writes, over owned values.

use std::sync::Arc;

use super::check::Reference;
use super::hook::{Builder, Hook};
use super::host::{exported, import_result};
use crate::compile::ir::Node;
use crate::compile::{Class, Model, Owner};
use crate::data::import_fact;
use crate::eval::{Code, Fault, FunctionId, Machine, NativeFunction, Verb};
use crate::game::{GameTwin, Move, Moves, Referee};
use crate::memory::FactRef;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::{Fact, KindId, Value, Word};

/// What a hook can read. [`GameHook`] has an example.
pub struct Context<'a> {
    model: &'a Model,
    owner: Owner,
    machine: &'a Machine,
    /// True for a function with no body, whose result the engine takes to depend on the position alone.
    sees_only_the_game: bool,
}

impl Context<'_> {
    /// The value of a `const` or a `param`.
    pub fn constant(&self, name: &str) -> Option<Value> {
        self.model.constant_value(name, self.owner).map(|word| self.machine.heap.export(word))
    }

    /// The facts of a kind, in the order of values. A function with no body sees only a game's facts.
    pub fn facts(&self, kind: &str) -> Vec<Fact> {
        let Some(kind) = self.model.kind_named(kind, self.owner) else { return Vec::new() };
        let is_of_the_game = self.model.game.is_some() && self.model.kind(kind).is_positional();
        if self.sees_only_the_game && !is_of_the_game {
            return Vec::new();
        }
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
    /// Why the move is an error, if it is.
    fault: Option<Fault>,
}

impl Turn<'_> {
    /// The position as it now stands.
    pub fn position(&self) -> Context<'_> {
        Context::of_game(self.referee, self.machine)
    }

    /// As `assert` does.
    pub fn assert(&mut self, fact: &Fact) {
        self.change(fact, |machine, kind, fields| {
            machine.assert(kind, fields)?;
            Ok(())
        });
    }

    /// As `retract` does.
    pub fn retract(&mut self, fact: &Fact) {
        self.change(fact, |machine, kind, fields| {
            if let Some(row) = machine.memory.find(kind, fields) {
                machine.memory.retract(FactRef { kind, row }, &machine.heap);
            }
            Ok(())
        });
    }

    /// The index that `random` would pick in a list of `count` items.
    pub fn random(&mut self, count: usize) -> usize {
        self.machine.draw(count)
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
            Err(error) => self.fault = Some(error.into()),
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
        if self.fault.is_none() {
            self.fault = made.err();
        }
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
        let builder = Builder::function(move |model, owner, function| {
            Some(OwnFunction { model: model.clone(), owner, function, call: Arc::clone(&call) })
        });
        Self::new(name, &Reference::own(written_against), builder)
    }

    /// The twin of a game. `written_against` is the whole game; its `board` does not count.
    pub fn game(name: &str, written_against: &str, hook: impl GameHook + 'static) -> Self {
        let hook = Arc::new(hook);
        let builder = Builder::game(move |_| Some(OwnGame(Arc::clone(&hook))));
        Self::new(name, &Reference::own(written_against), builder)
    }
}

impl<'a> Context<'a> {
    fn of_game(referee: &'a Referee, machine: &'a Machine) -> Self {
        Self { model: &referee.program.model, owner: Owner::Base, machine, sees_only_the_game: true }
    }
}

/// Adapts a user's closure to the machine: words become values on the way in, and back on the way out.
struct OwnFunction<F> {
    model: Model,
    owner: Owner,
    function: FunctionId,
    call: Arc<F>,
}

impl<F: Fn(&Context, &[Value]) -> Option<Value> + Send + Sync> NativeFunction for OwnFunction<F> {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault> {
        let declared = &self.model.functions[self.function.index()];
        let has_no_body = declared.body.as_ref().is_some_and(|body| matches!(body.node, Node::Native));
        let arguments = exported(machine, arguments);
        let context =
            Context { model: &self.model, owner: self.owner, machine, sees_only_the_game: has_no_body };
        let Some(result) = (self.call)(&context, &arguments) else { return Ok(None) };
        import_result(&self.model, self.function, machine, &result).map(Some)
    }
}

/// Adapts a user's [`GameHook`] to the referee.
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
        let mut turn = Turn { referee, machine, fault: None };
        let has_played = self.0.play(&mut turn, &chosen).is_some();
        if let Some(fault) = turn.fault {
            return Err(Error::from(fault).with_note(format!("in the game's hook, playing `{chosen}`")));
        }
        if !has_played {
            machine.roll_back(&before);
        }
        Ok(has_played)
    }
}
