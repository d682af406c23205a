//! A loaded file of any sort, and the warnings about it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::compile::{Compiled, Owner};
use crate::engine::Program;
use crate::game::Game;
use crate::lint::{Data, Lint, lint};
use crate::policy::Policy;
use crate::source::{Diagnostic, Result, Source, disk, on_a_deep_stack};

#[derive(Clone)]
pub(crate) enum Loaded {
    Program(Program),
    Game(Game),
    Policy(Policy),
}

/// One warning about a file that loads. It displays as `gatta check` prints it.
/// [`Loader::lint`](crate::Loader::lint) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Warning {
    /// The name of the lint, such as `unused_variable`. `None` for a warning of the loader's own, such as that a hook is off.
    pub lint: Option<&'static str>,
    /// The message, the location and the advice.
    pub diagnostic: Diagnostic,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl Loaded {
    /// The loader's own warnings.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        match self {
            Self::Program(program) => program.warnings().to_vec(),
            Self::Game(game) => game.warnings().to_vec(),
            Self::Policy(policy) => [policy.game.warnings(), policy.warnings()].concat(),
        }
    }

    /// What the lints find, if the rules are run on these files of facts. A policy's game is not linted.
    pub fn lints(&self, facts: &[Arc<Source>], mut data: Data) -> Result<Vec<(Lint, Diagnostic)>> {
        let base: &Compiled = match self {
            Self::Program(program) => &program.0,
            Self::Game(game) => game.program(),
            Self::Policy(policy) => policy.game.program(),
        };
        on_a_deep_stack(|| {
            for source in facts {
                data.read(base, source)?;
            }
            if let Self::Policy(Policy { rules: Some(rules), .. }) = self {
                return Ok(lint(&rules.program.model, Owner::Policy, base.model.sources.len(), &data));
            }
            Ok(lint(&base.model, Owner::Base, 0, &data))
        })
    }

    /// The loader's warnings, and then those of the lints. `name` is what the file was loaded by.
    pub fn all_warnings(&self, name: &str, facts: &[Arc<Source>]) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        for diagnostic in self.warnings() {
            warnings.push(Warning { lint: None, diagnostic });
        }
        let has_facts_file = disk::is_file(&Path::new(name).with_extension("facts"));
        for (lint, diagnostic) in self.lints(facts, Data::new(has_facts_file))? {
            warnings.push(Warning { lint: Some(lint.name()), diagnostic });
        }
        Ok(warnings)
    }
}
