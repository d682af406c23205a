//! The library's two calls.

use std::path::Path;

use super::reading::SavedRun;
use super::{format, writing};
use crate::engine::{Engine, Options, Program};
use crate::source::{Result, on_a_deep_stack, replace};

impl Engine {
    /// Writes the run to a file, whole or not at all, as `gatta run --save` does. The engine can go on afterwards.
    /// It must have been made with [`Options::savable`], or by [`resume`](Self::resume).
    ///
    /// Lines that have been printed are not saved, whether or not they have been [taken](Self::take_output).
    ///
    /// ```
    /// use gatta::{Engine, Fact, Loader, Options};
    ///
    /// let text = r#"fact guest(name)  rule greet { when guest(?name) then print "Hello, {?name}" }"#;
    /// let program = Loader::new().file("greet.rules", text).program("greet.rules")?;
    /// let mut engine = Engine::with_options(&program, Options::new().savable())?;
    /// engine.assert(&Fact::new("guest", ["Maya"]))?;
    /// engine.run()?;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("party.json");
    /// engine.save(&path)?;
    ///
    /// let mut engine = Engine::resume(&program, &path, Options::new())?;
    /// engine.assert(&Fact::new("guest", ["Omar"]))?;
    /// engine.run()?;
    /// assert_eq!(engine.take_output(), ["Hello, Omar"]);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let run = on_a_deep_stack(|| writing::describe(self))?;
        replace(path.as_ref(), &format::write(&run))
    }

    /// Goes on from a file that [`save`](Self::save) wrote, which has an example. No `init` block runs.
    ///
    /// The program must have the same rules and parameters, and either matcher. The strategy and the random stream
    /// come from the file: the seed in `options` is ignored, and another strategy is an error.
    pub fn resume(program: &Program, path: impl AsRef<Path>, options: Options) -> Result<Self> {
        let saved = SavedRun::read(path.as_ref(), program.0.model.limits.file_size)?;
        let mut engine = Self::blank(program, saved.options(options)?);
        saved.restore(&mut engine)?;
        Ok(engine)
    }
}
