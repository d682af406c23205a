//! Reads a position's facts, and runs its game's queries and functions.

use super::Position;
use crate::engine::{Pattern, Queries, call_function};
use crate::source::Result;
use crate::value::{Fact, Value};

impl Position {
    /// The facts of one kind, in the order of values. [`find`](Self::find) has an example.
    pub fn facts_of(&self, kind: &str) -> Result<Vec<Fact>> {
        self.find(&Pattern::new(kind))
    }

    /// The facts that match a pattern, in the order of values.
    ///
    /// ```
    /// use gatta::{Fact, Loader, Pattern, Position, Value};
    ///
    /// let mut position = Position::new(&Loader::new().game("tictactoe")?)?;
    /// position.play(&Fact::new("place", [2, 2]))?;
    /// assert_eq!(position.facts_of("cell")?.len(), 9);
    /// let crosses = position.find(&Pattern::new("cell").with("mark", Value::symbol("x")))?;
    /// assert_eq!(crosses[0].to_string(), "cell(2, 2, x)");
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn find(&self, pattern: &Pattern) -> Result<Vec<Fact>> {
        pattern.facts(&self.referee.program, &self.machine)
    }

    /// Runs one of the game's queries, as [`Engine::query`](crate::Engine::query) does. It works on a copy of the facts.
    pub fn query(&self, pattern: &Pattern) -> Result<Vec<Fact>> {
        Queries::default().run(&self.referee.program, &mut self.machine.clone(), pattern)
    }

    /// Calls one of the game's functions, as [`Engine::call`](crate::Engine::call) does. It works on a copy of the facts.
    pub fn call(&self, function: &str, arguments: &[Value]) -> Result<Option<Value>> {
        call_function(&self.referee.program, &mut self.machine.clone(), function, arguments)
    }
}
