//! Runs a rule's routines, and says whose fault an error is.

use super::{Activation, EventSink, run_profiled};
use crate::compile::ir::{Role, RuleDef, Slot, SlotInfo};
use crate::compile::{Compiled, Owner, RuleId};
use crate::eval::{BYTES_OF_A_MATCH, Frame, Machine, Op, Routine};
use crate::memory::{FactRef, Row};
use crate::source::{Error, Result, Span};
use crate::value::{Fact, Heap, Value, Word};

/// Runs an activation's actions. If one fails, all that they did is undone.
#[inline]
pub(crate) fn act(program: &Compiled, machine: &mut Machine, activation: &Activation) -> Result<()> {
    let before = machine.checkpoint();
    run_actions(program, machine, activation).inspect_err(|_| machine.roll_back(&before))
}

/// After an error the caller rolls back.
#[inline(always)]
pub(super) fn run_actions(program: &Compiled, machine: &mut Machine, activation: &Activation) -> Result<()> {
    let mut frame = machine.enter(program.rule(activation.rule).actions, &activation.registers);
    let result = resume(program, machine, activation.rule, &mut frame);
    machine.leave(frame);
    result.map(drop)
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
        sink.announce(program, machine, &activation, &before, 0);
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
    result.map_err(|error| blame(program, machine, rule, frame, error))
}

/// Gives each match that a frame emits to `found`, until that says false. Leaves the frame.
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
            Ok(true) if is_paused(program, &frame) || found(machine.registers(&frame)) => {}
            other => break other.map(drop),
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

/// In match order, repeats included.
pub(crate) fn all_matches(
    program: &Compiled,
    machine: &mut Machine,
    rule: RuleId,
) -> Result<Vec<Activation>> {
    let frame = machine.enter(program.rule(rule).in_order, &[]);
    let most = machine.limits.facts.min(machine.limits.bytes() / BYTES_OF_A_MATCH + 1);
    let mut matches = Vec::new();
    search(program, machine, rule, frame, |found| {
        matches.push(Activation::new(program, rule, found));
        matches.len() <= most
    })?;
    if let Err(fault) = machine.limits.check_memory(matches.len() * BYTES_OF_A_MATCH) {
        return Err(fault.at(program.code.sources.locate(program.definition(rule).span)));
    }
    if matches.len() > most { Err(too_many_matches(program, rule)) } else { Ok(matches) }
}

#[cold]
pub(crate) fn too_many_matches(program: &Compiled, rule: RuleId) -> Error {
    let declared = program.definition(rule);
    let most = program.model.limits.facts;
    let fault = crate::eval::Fault::limit(
        format!("more than {most} matches are waiting, the last of them of {}", declared.title()),
        "facts",
    );
    fault.at(program.code.sources.locate(declared.span))
}

#[cold]
fn blame(program: &Compiled, machine: &Machine, rule: RuleId, frame: &Frame, error: Error) -> Error {
    let declared = program.definition(rule);
    let slots = bound_before(declared, program.code.spans[frame.next.index() - 1]);
    let shown: Vec<String> =
        bindings_by(Heap::export_start, program, machine, &declared.slots, &slots, machine.registers(frame))
            .iter()
            .map(|(name, value)| format!("{name} = {}", value.abridged()))
            .collect();
    let with = if shown.is_empty() { String::new() } else { format!(", with {}", shown.join(", ")) };
    error.with_note(format!("in {}{with}", declared.title()))
}

/// The variables that are in scope at a place, as far as their spans tell.
fn bound_before(declared: &RuleDef, place: Span) -> Vec<Slot> {
    let holds = |outer: Span, inner: Span| {
        outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
    };
    let parts = declared
        .conditions
        .iter()
        .map(|condition| condition.span)
        .chain(declared.actions.iter().map(|action| action.span));
    let part = parts.into_iter().find(|&part| holds(part, place));
    let is_in_scope = |&slot: &Slot| {
        let span = declared.slots[slot.index()].span;
        let is_outer = declared.variables.contains(&slot) || slot.index() >= declared.match_size;
        // A place in no part is in a query, which runs before any action.
        part.map_or(declared.variables.contains(&slot), |part| {
            if holds(part, span) { !holds(place, span) } else { is_outer && span.start < place.start }
        })
    };
    (0..declared.slots.len()).map(Slot::new).filter(is_in_scope).collect()
}

/// The names and values of those of these variables that have both.
pub(crate) fn bindings(
    program: &Compiled,
    machine: &Machine,
    infos: &[SlotInfo],
    slots: &[Slot],
    registers: &[Word],
) -> Vec<(String, Value)> {
    bindings_by(Heap::export, program, machine, infos, slots, registers)
}

fn bindings_by(
    export: fn(&Heap, Word) -> Value,
    program: &Compiled,
    machine: &Machine,
    infos: &[SlotInfo],
    slots: &[Slot],
    registers: &[Word],
) -> Vec<(String, Value)> {
    let read = |slot: Slot| registers.get(slot.index()).copied().filter(|&word| word != Word::NOTHING);
    let mut named: Vec<(Span, String, Value)> = Vec::new();
    for &slot in slots {
        let info = &infos[slot.index()];
        let value = match info.row {
            Some((kind, row)) => {
                read(row).filter(|row| row.as_index() < machine.memory.table(kind).height()).map(|row| {
                    let fields = machine.memory.fields(FactRef { kind, row: Row::new(row.as_index()) });
                    Fact::new(
                        &program.model.kind(kind).name,
                        fields.iter().map(|&field| export(&machine.heap, field)),
                    )
                    .into()
                })
            }
            None => read(slot).map(|word| export(&machine.heap, word)),
        };
        if let Some(value) = value.filter(|_| !info.name.is_empty()) {
            named.retain(|(_, name, _)| *name != info.name);
            named.push((info.span, info.name.clone(), value));
        }
    }
    named.sort_by_key(|(span, ..)| *span);
    named.into_iter().map(|(_, name, value)| (name, value)).collect()
}
