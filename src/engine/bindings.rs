//! Reads the variables of a match back out of its registers, for traces and errors.

use crate::compile::ir::{RuleDef, Slot, SlotInfo};
use crate::compile::{Compiled, RuleId, all_actions};
use crate::eval::{Frame, Machine};
use crate::memory::{FactRef, Row};
use crate::source::{Error, Span};
use crate::value::{Heap, Value, Word};

/// Copies a value out of the heap, whole or abridged.
type Export = fn(&Heap, Word) -> Value;

/// The names and values of these variables, in the order of the source. One with no name or no value is left out.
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
    export: Export,
    program: &Compiled,
    machine: &Machine,
    infos: &[SlotInfo],
    slots: &[Slot],
    registers: &[Word],
) -> Vec<(String, Value)> {
    let mut named: Vec<(Span, String, Value)> = Vec::new();
    for &slot in slots {
        let info = &infos[slot.index()];
        if info.name.is_empty() {
            continue;
        }
        if let Some(value) = value_of(export, program, machine, info, slot, registers) {
            // An inner variable hides an outer one of the same name.
            named.retain(|(_, name, _)| *name != info.name);
            named.push((info.span, info.name.clone(), value));
        }
    }
    named.sort_by_key(|(span, ..)| *span);
    named.into_iter().map(|(_, name, value)| (name, value)).collect()
}

fn value_of(
    export: Export,
    program: &Compiled,
    machine: &Machine,
    info: &SlotInfo,
    slot: Slot,
    registers: &[Word],
) -> Option<Value> {
    let read = |slot: Slot| registers.get(slot.index()).copied().filter(|&word| word != Word::NOTHING);
    // A variable that is bound by `<-` is kept as a row number.
    let Some((kind, row_slot)) = info.row else { return Some(export(&machine.heap, read(slot)?)) };
    let row = read(row_slot)?.as_index();
    if row >= machine.memory.table(kind).height() {
        return None;
    }
    let fields = machine.memory.fields(FactRef { kind, row: Row::new(row) });
    let values = fields.iter().map(|&field| export(&machine.heap, field)).collect();
    Some(machine.heap.named_fact(program.model.kind(kind).symbol, values).into())
}

/// Adds a note with the rule that failed, and the variables that it had bound by then.
#[cold]
pub(super) fn add_context(
    program: &Compiled,
    machine: &Machine,
    rule: RuleId,
    frame: &Frame,
    mut error: Error,
) -> Error {
    let declared = program.definition(rule);
    let address = frame.next.index() - 1;
    let mut failed = program.code.spans[address];
    for action in program.code.inlined_actions.iter().filter(|action| action.ops.contains(&address)) {
        let mut arguments = Vec::new();
        for (name, register) in &action.parameters {
            arguments
                .push(format!("{name} = {}", machine.heap.show(machine.registers(frame)[register.index()])));
        }
        let caller = program.code.sources.locate(action.call);
        error =
            error.with_note(format!("in `{}({})`, called at {caller}", action.name, arguments.join(", ")));
        failed = action.call;
    }
    let slots = slots_in_scope(declared, failed);
    let bound =
        bindings_by(Heap::export_start, program, machine, &declared.slots, &slots, machine.registers(frame));
    let shown: Vec<String> =
        bound.iter().map(|(name, value)| format!("{name} = {}", value.abridged())).collect();
    if shown.is_empty() {
        return error.with_note(format!("in {}", declared.title()));
    }
    error.with_note(format!("in {}, with {}", declared.title(), shown.join(", ")))
}

/// The variables that are in scope at `failed`, as far as their spans tell.
fn slots_in_scope(declared: &RuleDef, failed: Span) -> Vec<Slot> {
    let conditions = declared.conditions.iter().map(|condition| condition.span);
    let actions = declared.actions.iter().map(|action| action.span);
    let enclosing = conditions.chain(actions).find(|&part| contains(part, failed));
    let bodies: Vec<_> =
        all_actions(&declared.actions).into_iter().filter_map(|(effect, _)| effect.action_body()).collect();
    let mut slots = Vec::new();
    for (index, info) in declared.slots.iter().enumerate() {
        let slot = Slot::new(index);
        let is_of_the_rule = declared.variables.contains(&slot);
        let is_in_scope = match enclosing {
            // The failure is inside a query, which runs before any action.
            None => is_of_the_rule,
            Some(part) if contains(part, info.span) => !contains(failed, info.span),
            Some(_) => (is_of_the_rule || index >= declared.match_size) && info.span.start < failed.start,
        };
        if is_in_scope && !bodies.iter().any(|body| body.slots.contains(&index)) {
            slots.push(slot);
        }
    }
    slots
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}
