//! `why` at a question: the chain of facts and firings that led a rule to ask it.

use super::Session;
use super::why::SessionReplay;
use crate::engine::{Engine, bindings};
use crate::inspect::provenance::{Origin, Provenance};
use crate::inspect::snapshot::{Snapshot, Witness};
use crate::inspect::stepping::RunState;
use crate::inspect::why::TreeBuilder;
use crate::source::Result;
use crate::value::Value;

impl Session {
    /// The tree behind the question that the next firing asks: what its rule matched, and what focused its module.
    /// `None` if there is nothing of either.
    pub fn goals(&self, question: &str, depth: usize) -> Result<Option<Provenance>> {
        let RunState::Program(engine) = &self.run_state else { return Ok(None) };
        let program = &*engine.program;
        let mut snapshot = Snapshot::of_engine(engine);
        let mut next = None;
        engine.cycle.each_waiting(program, &mut snapshot.machine, |_, waiting| {
            next = Some(waiting.activation);
            false
        })?;
        let Some(asker) = next else { return Ok(None) };
        let focus = engine.cycle.next_focus(program, &mut snapshot.machine)?;
        let rule = program.definition(asker.rule);
        let location = program.code.sources.locate(rule.span);

        let machine = &snapshot.machine;
        let values = bindings(program, machine, &rule.slots, &rule.variables, &asker.registers);
        let mut witnesses: Vec<Witness> =
            asker.facts(program).map(|fact| Witness::Fact(machine.export(&program.code, fact))).collect();
        witnesses.extend(snapshot.inner_witnesses(&location, &values)?);

        let mut replay = SessionReplay { session: self, cycles_replayed: 0 };
        let mut builder = TreeBuilder::new(&self.journal, &mut replay, depth);
        let mut supports = Vec::new();
        builder.add_witnesses(&mut supports, witnesses, None, self.now, 0)?;
        if rule.module.is_some()
            && let Some(top) = focus.entries().next()
        {
            let text = format!("focus {}", program.model.module_name(top.module));
            supports.push(self.focusing(engine, text, top.firing, &mut builder)?);
        }
        if supports.is_empty() {
            return Ok(None);
        }
        let origin = Origin::Asked { rule: rule.name.clone(), location };
        let mut tree = Provenance::of_action(Value::from(question).to_string(), origin, supports);
        add_to_cycles(&mut tree, engine.resumed_at);
        Ok(Some(tree))
    }

    /// The tree of the firing that said `focus`.
    fn focusing(
        &self,
        engine: &Engine,
        text: String,
        firing: u64,
        builder: &mut TreeBuilder,
    ) -> Result<Provenance> {
        if firing > engine.resumed_at {
            let cycle = firing - engine.resumed_at;
            return Ok(Provenance::of_action(
                text,
                Origin::of_firing(&self.journal, cycle),
                builder.supports(cycle, 1)?,
            ));
        }
        let words = if firing == 0 {
            "by `init`".to_owned()
        } else {
            format!("at cycle {firing}, before the run was saved")
        };
        Ok(Provenance::of_action(text, Origin::Described(words), Vec::new()))
    }
}

/// A session counts cycles from its own start, but a resumed run has had some before.
fn add_to_cycles(tree: &mut Provenance, earlier: u64) {
    if let Origin::Fired { cycle, .. } = &mut tree.origin {
        *cycle += earlier;
    }
    for support in &mut tree.supports {
        add_to_cycles(support, earlier);
    }
}
