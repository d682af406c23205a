//! Reads a saved run, checks it against a program, and puts an engine in its state.
//!
//! The checksum shows only that the file is as someone wrote it. So every name and tag in it is checked too.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::fingerprint::{difference, fingerprint};
use super::format::{self, Cell, Fact, Matches, Run};
use super::values::ValueReader;
use super::writing::parameters;
use crate::compile::ir::Role;
use crate::compile::{Compiled, RuleId, Strategy};
use crate::engine::{Births, Engine, Fired, Identity, MatchHistory, Options};
use crate::eval::{Answers, Fault, Machine, Stream};
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Source, on_a_deep_stack, read_bytes};
use crate::value::{Heap, KindId};

/// No run gets near so many firings or tags, and a tag below this cannot be taken for a value on the heap.
const MAX_COUNT: u64 = 1 << 46;

pub(crate) struct SavedRun {
    name: String,
    run: Run,
}

impl SavedRun {
    pub fn read(path: &Path, max_megabytes: usize) -> Result<Self> {
        let name = path.display().to_string();
        match format::read(&read_bytes(path, max_megabytes)?) {
            Ok(run) => Ok(Self { name, run }),
            Err(cause) => Err(refusal(&name, &cause, "resume from another copy, or start the run afresh")),
        }
    }

    /// The options of the engine that is to go on with the run.
    pub fn options(&self, given: Options) -> Result<Options> {
        let strategy: Strategy = self.run.strategy.parse().map_err(|error| self.damaged(error))?;
        if let Some(other) = given.strategy.filter(|&other| other != strategy) {
            let cause = format!("it was saved under the strategy `{strategy}`, not `{other}`");
            return Err(refusal(&self.name, &cause, "a run keeps its strategy, so give none"));
        }
        Ok(given.strategy(strategy).savable())
    }

    pub fn check_rules(&self, program: &Compiled) -> Result<()> {
        let now = on_a_deep_stack(|| Ok(fingerprint(&program.model)))?;
        let Some(changes) = difference(&self.run.rules, &now) else {
            return Ok(());
        };
        let help = "resume it with the rules as they were; only comments, layout and tests may change";
        Err(refusal(&self.name, &format!("it was saved from other rules: {changes}"), help))
    }

    /// Each parameter that had another value than it has in `program`, with the value that it had.
    pub fn other_parameters(&self, program: &Compiled) -> Vec<(String, String)> {
        let now = parameters(program);
        let differing = self.run.parameters.iter().filter(|&(name, value)| now.get(name) != Some(value));
        differing.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// Takes the place of `init`. The engine must be blank, and have the saved run's [`options`](Self::options).
    pub fn restore(&self, engine: &mut Engine) -> Result<()> {
        self.check_rules(&engine.program)?;
        if let Some((name, value)) = self.other_parameters(&engine.program).first() {
            let cause = format!("it was saved with `{name}` = {value}");
            return Err(refusal(
                &self.name,
                &cause,
                "a run keeps its parameters, so give each the value that it had",
            ));
        }
        let (history, births) = self.fill(engine).map_err(|fault| self.damaged(fault.into()))?;
        match history {
            Some(history) => engine.cycle.restore(&engine.program, &mut engine.machine, history, births),
            None => Ok(()),
        }
    }

    /// Restores all but the matcher, and returns what that needs.
    fn fill(&self, engine: &mut Engine) -> Result<(Option<MatchHistory>, Births), Fault> {
        let run = &self.run;
        let Engine { program, machine, cycle, sink, .. } = engine;
        let values = ValueReader::new(&program.model, &mut machine.heap, &run.values)?;
        let mark = machine.memory.mark();
        let (kinds, births) = self.add_facts(machine, &values)?;
        let rules = program.rules_where(|rule| matches!(rule.role, Role::Ordinary));
        let rules = rules.into_iter().map(|rule| (program.definition(rule).name.as_str(), rule)).collect();
        let reader = MatchReader { program, values, kinds, rules };
        let history =
            run.matches.as_ref().map(|matches| reader.history(&mut machine.heap, matches)).transpose()?;
        if let Some(asking) = &run.asking {
            let asker = reader.identity(
                &mut machine.heap,
                reader.rule(&asking.rule)?,
                &asking.tags,
                &asking.values,
            )?;
            let answers = Answers {
                given: asking.answers.clone(),
                asker: Some(asker.0.to_vec()),
                ..Answers::default()
            };
            machine.answers = Some(Box::new(answers));
        }
        for (name, firing) in run.focus.iter().rev() {
            let module = program.model.module_named(name).filter(|_| *firing <= run.firings);
            cycle
                .focus
                .push(module.ok_or_else(|| Fault::new(format!("`{name}` cannot have the focus")))?, *firing);
        }
        let state = u128::from_str_radix(&run.random, 16)
            .map_err(|_| Fault::new("its random stream is not a number"))?;
        machine.random = Stream::at_state(state);
        cycle.firing_limit.firings = run.firings;
        cycle.firing_limit.begin_run();
        sink.report_changes(program, machine, mark, || {
            Some(Location::new(&Source::new(&self.name, ""), 0..0))
        });
        machine.memory.commit();
        engine.is_halting = run.halting;
        engine.resumed_at = run.firings;
        Ok((history, births))
    }

    /// Returns the kind of the fact with each tag, and the facts' births.
    fn add_facts(
        &self,
        machine: &mut Machine,
        values: &ValueReader,
    ) -> Result<(FxHashMap<u64, KindId>, Births), Fault> {
        let run = &self.run;
        if run.clock.max(run.firings) > MAX_COUNT {
            return Err(Fault::new("it counts more firings or facts than a run can have"));
        }
        let mut kinds = FxHashMap::default();
        let mut births = Births::default();
        for &Fact(tag, ref name, ref cells, birth) in &run.facts {
            let (kind, fields) = values.fact(&mut machine.heap, name, cells)?;
            let is_in_order = machine.memory.clock() < tag && tag <= run.clock && birth <= run.firings;
            if !is_in_order || machine.memory.table(kind).row_with_key(&fields).is_some() {
                return Err(Fault::new(format!("the fact with tag {tag} is out of order or repeated")));
            }
            machine.memory.advance_clock(tag - 1);
            machine.assert(kind, &fields)?;
            kinds.insert(tag, kind);
            births.note(tag, birth);
        }
        machine.memory.advance_clock(run.clock);
        Ok((kinds, births))
    }

    /// Passes on an error that is only a limit.
    fn damaged(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::Limit {
            return error.with_note(format!("while resuming `{}`", self.name));
        }
        let cause = format!("it is damaged: {}", error.diagnostics()[0].message());
        refusal(&self.name, &cause, "resume from another copy, or start the run afresh")
    }
}

fn refusal(name: &str, cause: &str, help: &str) -> Error {
    Diagnostic::error(format!("cannot resume `{name}`: {cause}"))
        .note("the file has been left as it is")
        .with_help(help)
        .into_error(ErrorKind::Load)
}

struct MatchReader<'a> {
    program: &'a Compiled,
    values: ValueReader<'a>,
    /// The kind of the fact with each tag.
    kinds: FxHashMap<u64, KindId>,
    rules: FxHashMap<&'a str, RuleId>,
}

impl MatchReader<'_> {
    fn history(&self, heap: &mut Heap, saved: &BTreeMap<String, Matches>) -> Result<MatchHistory, Fault> {
        let mut history = MatchHistory::default();
        for (name, matches) in saved {
            let rule = self.rule(name)?;
            let derives = &self.program.definition(rule).derives;
            if let Some(tag) = matches.fired_through {
                history.fired_through.push((rule, tag));
            }
            for (tags, cells, derived) in &matches.fired {
                if !derived.iter().all(|tag| self.kinds.get(tag).is_some_and(|kind| derives.contains(kind))) {
                    return Err(self.misfit(rule));
                }
                history.fired.push(Fired {
                    identity: self.identity(heap, rule, tags, cells)?,
                    derived: derived.clone(),
                });
            }
            let Some(waiting) = &matches.waiting else { continue };
            history.dated_rules.push(rule);
            for (tags, cells, birth) in waiting {
                history.births.push((self.identity(heap, rule, tags, cells)?, *birth));
            }
        }
        Ok(history)
    }

    fn rule(&self, name: &str) -> Result<RuleId, Fault> {
        self.rules.get(name).copied().ok_or_else(|| Fault::new(format!("there is no rule `{name}`")))
    }

    fn identity(&self, heap: &mut Heap, id: RuleId, tags: &[u64], cells: &[Cell]) -> Result<Identity, Fault> {
        let rule = self.program.rule(id);
        let kinds = tags.iter().map(|tag| self.kinds.get(tag));
        if cells.len() != rule.values.len() || !kinds.eq(rule.patterns.iter().map(|(kind, _)| Some(kind))) {
            return Err(self.misfit(id));
        }
        Ok(Identity::new(id, tags, &self.values.words(heap, cells)?))
    }

    fn misfit(&self, rule: RuleId) -> Fault {
        Fault::new(format!("a match does not fit {}", self.program.definition(rule).title()))
    }
}
