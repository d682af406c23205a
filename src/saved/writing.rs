//! Describes an engine's run for its file.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::fingerprint::fingerprint;
use super::format::{Asking, Fact, Matches, Run};
use super::values::ValueWriter;
use crate::compile::{Class, Compiled, RuleId};
use crate::engine::{Engine, Fired, Identity, MatchHistory};
use crate::source::Result;

pub(super) fn describe(engine: &mut Engine) -> Result<Run> {
    let history = engine.cycle.history(&engine.program, &mut engine.machine)?;
    let asker = asker(engine);
    let Engine { program, machine, cycle, .. } = &*engine;
    let model = &program.model;
    let memory = &machine.memory;
    let mut values = ValueWriter::new(&machine.heap);

    let mut stored = memory.facts_of(&model.kinds_where(|kind| matches!(kind.class, Class::Declared(_))));
    stored.sort_unstable_by_key(|&fact| memory.tag(fact));
    let mut facts = Vec::with_capacity(stored.len());
    for fact in stored {
        let tag = memory.tag(fact);
        let birth = cycle.births.as_ref().map_or(0, |births| births.of(tag));
        facts.push(Fact(tag, model.kind(fact.kind).name.clone(), values.cells(memory.fields(fact)), birth));
    }
    let live: FxHashSet<u64> = facts.iter().map(|&Fact(tag, ..)| tag).collect();
    let matches = history.map(|history| matches(engine, history, &live, &mut values));
    let asking = asker.map(|(identity, answers)| Asking {
        rule: program.definition(identity.rule()).name.clone(),
        tags: identity.tags(program).collect(),
        values: values.cells(identity.values(program)),
        answers,
    });
    Ok(Run {
        rules: fingerprint(model),
        parameters: parameters(program),
        strategy: cycle.strategy.to_string(),
        firings: cycle.firings(),
        halting: engine.is_halting,
        random: format!("{:032x}", machine.random.state()),
        focus: cycle
            .focus
            .entries()
            .map(|entry| (model.module_name(entry.module).to_owned(), entry.firing))
            .collect(),
        clock: memory.clock(),
        values: values.compounds,
        facts,
        matches,
        asking,
    })
}

pub(super) fn parameters(program: &Compiled) -> BTreeMap<String, String> {
    let parameters = program.model.parameters.iter();
    parameters.map(|parameter| (parameter.name.clone(), parameter.value.to_string())).collect()
}

/// Leaves out whatever names a fact that is gone. The rest is sorted, so that equal runs give equal files.
fn matches(
    engine: &Engine,
    mut history: MatchHistory,
    live: &FxHashSet<u64>,
    values: &mut ValueWriter,
) -> BTreeMap<String, Matches> {
    let program = &*engine.program;
    let has_its_facts = |identity: &Identity| identity.tags(program).all(|tag| live.contains(&tag));
    history.fired.retain(|fired| has_its_facts(&fired.identity));
    history.births.retain(|(identity, _)| has_its_facts(identity));
    let order = |a: &Identity, b: &Identity| {
        let by_values = || engine.machine.heap.compare_all(a.values(program), b.values(program));
        a.rule().cmp(&b.rule()).then_with(|| a.tags(program).cmp(b.tags(program))).then_with(by_values)
    };
    history.fired.sort_unstable_by(|a, b| order(&a.identity, &b.identity));
    history.births.sort_unstable_by(|(a, _), (b, _)| order(a, b));

    let mut by_rule: Vec<Matches> = program.rules.iter().map(|_| Matches::default()).collect();
    for (rule, tag) in history.fired_through {
        by_rule[rule.index()].fired_through = Some(tag);
    }
    for Fired { identity, mut derived } in history.fired {
        derived.retain(|tag| live.contains(tag));
        let written = (identity.tags(program).collect(), values.cells(identity.values(program)), derived);
        by_rule[identity.rule().index()].fired.push(written);
    }
    for rule in history.dated_rules {
        by_rule[rule.index()].waiting = Some(Vec::new());
    }
    for (identity, birth) in history.births {
        let written = (identity.tags(program).collect(), values.cells(identity.values(program)), birth);
        by_rule[identity.rule().index()].waiting.get_or_insert_default().push(written);
    }
    let mut by_name = BTreeMap::new();
    for (index, matches) in by_rule.into_iter().enumerate() {
        if matches.fired_through.is_some() || !matches.fired.is_empty() || matches.waiting.is_some() {
            by_name.insert(program.definition(RuleId::new(index)).name.clone(), matches);
        }
    }
    by_name
}

/// The activation that fires next and the answers that it has had, if it has had any.
fn asker(engine: &mut Engine) -> Option<(Identity, Vec<(String, String)>)> {
    let answers = engine.machine.answers.clone().filter(|answers| !answers.given.is_empty())?;
    let program = &*engine.program;
    let mut next = None;
    let searched = engine.cycle.each_waiting(program, &mut engine.machine, |machine, waiting| {
        next = Some(waiting.activation.identity(program, machine));
        false
    });
    // If matching fails, no firing is under way.
    searched.ok()?;
    let next = next.filter(|next| answers.asker.as_deref() == Some(&next.0[..]))?;
    Some((next, answers.given))
}
