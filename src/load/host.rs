//! Registers the embedding program's own functions and actions.

use std::sync::Arc;

use super::Loader;
use crate::hooks::Host;
use crate::value::Value;

type HostResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

impl Loader {
    /// Provides the function that the rules declare as `native "name" fn ...`, with no body.
    ///
    /// That declaration gives its types. The arguments have been checked against them, and so is the result.
    /// An error fails the firing, the match or the call that used the function. A condition may call it any
    /// number of times, so there it must always give the same result for the same arguments.
    ///
    /// ```
    /// use gatta::{Engine, Fact, Loader, Value};
    ///
    /// let text = r#"
    ///     native "price" fn price(?item: symbol) -> int
    ///     native "charge" fn charge(?amount: int)
    ///     fact order(item: symbol)
    ///     rule bill { when order(?item) then charge(price(?item)) }"#;
    /// let (sender, charges) = std::sync::mpsc::channel();
    /// let program = Loader::new()
    ///     .host_function("price", |arguments| match arguments[0].as_str() {
    ///         Some("tea") => Ok(Value::Int(30)),
    ///         _ => Err("it is not on the menu".into()),
    ///     })
    ///     .host_action("charge", move |arguments| Ok(sender.send(arguments[0].clone())?))
    ///     .file("cafe.rules", text)
    ///     .program("cafe.rules")?;
    ///
    /// let mut engine = Engine::new(&program)?;
    /// engine.assert_text("order(tea)")?;
    /// engine.run()?;
    /// assert_eq!(charges.try_recv(), Ok(Value::Int(30)));
    ///
    /// engine.assert_text("order(yak)")?;
    /// assert!(engine.run().unwrap_err().to_string().contains("`price` failed: it is not on the menu"));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn host_function(
        mut self,
        name: impl Into<String>,
        function: impl Fn(&[Value]) -> HostResult<Value> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.hosts.insert(name.into(), Host::Function(Arc::new(function)));
        self
    }

    /// Provides an action, which the rules declare like a [host function](Self::host_function) and call after `then`.
    /// That has an example. Only a plain program can have one.
    ///
    /// A firing's host actions run in order, after all its other actions have succeeded. If one returns an error,
    /// the rest do not run and the firing's changes to the facts are undone. Trying the firing again repeats them all.
    /// A cancellation does not come between them.
    pub fn host_action(
        mut self,
        name: impl Into<String>,
        action: impl Fn(&[Value]) -> HostResult<()> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.hosts.insert(name.into(), Host::Action(Arc::new(action)));
        self
    }
}
