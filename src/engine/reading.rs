//! Reads an engine's facts, and runs its queries and functions.

use super::{Engine, Pattern, call_function};
use crate::source::Result;
use crate::value::{Fact, Value};

impl Engine {
    /// The facts of one kind, in the order of values. [`Pattern`] has an example.
    pub fn facts_of(&self, kind: &str) -> Result<Vec<Fact>> {
        self.find(&Pattern::new(kind))
    }

    /// The facts that match a pattern, in the order of values. [`Pattern`] has an example.
    ///
    /// A pattern that gives the kind's whole key takes one lookup, however many facts there are. Any other
    /// uses an index if the rules have made a suitable one, and else reads every fact of the kind.
    pub fn find(&self, pattern: &Pattern) -> Result<Vec<Fact>> {
        pattern.facts(&self.program, &self.machine)
    }

    /// Runs a `query`, with values for some of its parameters. Each distinct match is given as a fact
    /// that is named for the query, in the order of values.
    ///
    /// ```
    /// use gatta::{Engine, Loader, Pattern, Value};
    ///
    /// let text = "
    ///     fact parent(elder, child)
    ///     init { parent(asha, bina), parent(bina, chandra) }
    ///     query grandparent(?elder, ?child) { parent(?elder, ?middle), parent(?middle, ?child) }
    ///     fn children(?elder) -> int { count(parent(?elder, _)) }";
    /// let mut engine = Engine::new(&Loader::new().file("family.rules", text).program("family.rules")?)?;
    ///
    /// let found = engine.query(&Pattern::new("grandparent").with("child", Value::symbol("chandra")))?;
    /// assert_eq!(found[0].get("elder"), Some(&Value::symbol("asha")));
    /// assert_eq!(engine.call("children", &[Value::symbol("asha")])?, Some(Value::Int(1)));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn query(&mut self, pattern: &Pattern) -> Result<Vec<Fact>> {
        let result = self.queries.run(&self.program, &mut self.machine, pattern);
        self.free_dead_values();
        result
    }

    /// Calls one of the program's functions. `None` is "no value", as from a `max` over nothing.
    /// [`query`](Self::query) has an example.
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let result = call_function(&self.program, &mut self.machine, function, arguments);
        self.free_dead_values();
        result
    }

    /// An engine that is only read would otherwise keep every argument and result.
    fn free_dead_values(&mut self) {
        self.cycle.reclaim(&self.program, &mut self.machine, &self.sink);
    }
}
