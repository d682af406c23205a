//! How a program's run starts. It is kept, so that `why` can repeat the run.

use std::sync::Arc;

use crate::engine::{Engine, Options, Program};
use crate::inspect::{DEFAULT_WHY_DEPTH, Input, Session};
use crate::saved::SavedRun;
use crate::source::{Result, Source};

pub(super) struct RunStart<'a> {
    pub program: Program,
    pub options: Options,
    pub saved: Option<SavedRun>,
    pub facts: &'a [Arc<Source>],
}

impl RunStart<'_> {
    pub fn blank_engine(&self) -> Engine {
        Engine::blank(&self.program, self.options.clone())
    }

    pub fn apply(&self, engine: &mut Engine) -> Result<()> {
        match &self.saved {
            Some(saved) => saved.restore(engine)?,
            None => engine.init()?,
        }
        for source in self.facts {
            engine.assert_source(source)?;
        }
        Ok(())
    }

    /// What led to the question that `engine` waits on, as a tree. A run keeps no journal, so it is repeated with one.
    /// Each of the `answers` so far has the number of firings before it.
    pub fn goals(&self, engine: &Engine, answers: &[(u64, Input)], question: &str) -> Result<Option<String>> {
        let mut session = Session::of_engine(self.blank_engine(), |blank| self.apply(blank))?;
        for (firings, answer) in answers {
            session.go_to(firings - engine.resumed_at)?;
            session.give(answer.clone())?;
        }
        session.go_to(engine.firings() - engine.resumed_at)?;
        Ok(session.goals(question, DEFAULT_WHY_DEPTH)?.map(|tree| tree.to_string()))
    }
}
