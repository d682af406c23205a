//! Runs a rule's routines: its actions, and the search for its matches.

use super::bindings::add_context;
use super::{Activation, EventSink, run_profiled};
use crate::compile::ir::Role;
use crate::compile::{Compiled, Owner, RuleId};
use crate::eval::{BYTES_PER_MATCH, Fault, Frame, Machine, Op, Routine, Verb};
use crate::source::{Error, Result};
use crate::value::Word;

/// Runs an activation's actions. If one fails, all that they did is undone.
#[inline]
pub(crate) fn act(program: &Compiled, machine: &mut Machine, activation: &Activation) -> Result<()> {
    let before = machine.checkpoint();
    run_actions(program, machine, activation).inspect_err(|_| machine.roll_back(&before))
}

/// After an error the caller rolls back.
#[inline(always)]
pub(super) fn run_actions(program: &Compiled, machine: &mut Machine, activation: &Activation) -> Result<()> {
    let first_signal = machine.signals.len();
    let mut frame = machine.enter(program.rule(activation.rule).actions, &activation.registers);
    let result = resume(program, machine, activation.rule, &mut frame);
    machine.leave(frame);
    result?;
    if machine.signals.len() > first_signal {
        perform_host_actions(program, machine, activation, first_signal)?;
    }
    Ok(())
}

/// Runs the firing's host actions. They cannot be undone, so they run only after every other action has succeeded.
#[inline(never)]
fn perform_host_actions(
    program: &Compiled,
    machine: &Machine,
    activation: &Activation,
    first_signal: usize,
) -> Result<()> {
    for signal in &machine.signals[first_signal..] {
        if signal.verb != Verb::Perform {
            continue;
        }
        let function = &program.code.functions[signal.amount.as_index()];
        let arguments = machine.heap.parts(signal.subject);
        let action =
            function.native.as_ref().expect("a function with no body does not load without its closure");
        if let Err(fault) = action.perform(machine, arguments) {
            let declared = program.definition(activation.rule);
            let error = fault.at(program.code.sources.locate(declared.span));
            let shown: Vec<String> = arguments.iter().map(|&word| machine.heap.show(word)).collect();
            return Err(error.with_note(format!(
                "in `{}({})`, called by {}",
                function.name,
                shown.join(", "),
                declared.title()
            )));
        }
    }
    Ok(())
}

/// Runs `owner`'s `init` blocks, and leaves their signals in the machine.
pub(crate) fn run_init(
    program: &Compiled,
    machine: &mut Machine,
    owner: Owner,
    sink: &mut EventSink,
) -> Result<()> {
    for rule in program.rules_where(|rule| rule.owner == owner && matches!(rule.role, Role::Init)) {
        let activation = Activation { rule, ..Activation::default() };
        let before = machine.checkpoint();
        machine.reset_step_budget();
        act(program, machine, &activation)?;
        sink.report_firing(program, machine, &activation, &before, 0);
    }
    Ok(())
}

#[inline(always)]
pub(super) fn resume(
    program: &Compiled,
    machine: &mut Machine,
    rule: RuleId,
    frame: &mut Frame,
) -> Result<bool> {
    let result = match program.rule_profile(rule) {
        None => machine.resume(&program.code, frame),
        Some(rule_profile) => {
            run_profiled(machine, rule_profile, |machine| machine.resume(&program.code, frame))
        }
    };
    result.map_err(|error| add_context(program, machine, rule, frame, error))
}

/// Gives each match that a frame emits to `found`, until that returns false. Then leaves the frame.
#[inline]
pub(crate) fn search(
    program: &Compiled,
    machine: &mut Machine,
    rule: RuleId,
    mut frame: Frame,
    mut found: impl FnMut(&[Word]) -> bool,
) -> Result<()> {
    let result = loop {
        match resume(program, machine, rule, &mut frame) {
            Ok(true) if is_paused(program, &frame) || found(machine.registers(&frame)) => continue,
            Ok(_) => break Ok(()),
            Err(error) => break Err(error),
        }
    };
    machine.leave(frame);
    result
}

#[inline]
pub(super) fn is_paused(program: &Compiled, frame: &Frame) -> bool {
    matches!(program.code.ops[frame.next.index() - 1], Op::Pause)
}

pub(crate) fn first_match(
    program: &Compiled,
    machine: &mut Machine,
    rule: RuleId,
    routine: Routine,
    registers: &[Word],
) -> Result<Option<Activation>> {
    let frame = machine.enter(routine, registers);
    let mut first = None;
    search(program, machine, rule, frame, |found| {
        first = Some(Activation::new(program, rule, found));
        false
    })?;
    Ok(first)
}

/// Every match of a rule, in match order. One activation may be among them more than once.
pub(crate) fn all_matches(
    program: &Compiled,
    machine: &mut Machine,
    rule: RuleId,
) -> Result<Vec<Activation>> {
    let frame = machine.enter(program.rule(rule).in_order, &[]);
    let max_matches = machine.limits.facts.min(machine.limits.bytes() / BYTES_PER_MATCH + 1);
    let mut matches = Vec::new();
    search(program, machine, rule, frame, |found| {
        matches.push(Activation::new(program, rule, found));
        matches.len() <= max_matches
    })?;
    if let Err(fault) = machine.limits.check_memory(matches.len() * BYTES_PER_MATCH) {
        return Err(fault.at(program.code.sources.locate(program.definition(rule).span)));
    }
    if matches.len() > max_matches { Err(too_many_matches(program, rule)) } else { Ok(matches) }
}

#[cold]
pub(crate) fn too_many_matches(program: &Compiled, rule: RuleId) -> Error {
    let declared = program.definition(rule);
    let max_matches = program.model.limits.facts;
    let fault = Fault::limit(
        format!("more than {max_matches} matches are waiting, the last of them of {}", declared.title()),
        "facts",
    );
    fault.at(program.code.sources.locate(declared.span))
}
