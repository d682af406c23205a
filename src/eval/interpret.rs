//! The loop that runs instructions.

use smallvec::SmallVec;

use super::arithmetic::{holds, whole_number};
use super::effects::type_mismatch;
use super::{
    Address, Args, Builtin, Code, Conversion, Fault, Frame, FunctionId, LookAheadRequest, Machine, Op,
    Operand, Routine, arithmetic,
};
use crate::memory::{FactRef, Row};
use crate::source::{Error, Result};
use crate::value::{Fact, KindId, Type, View, Word};

/// Roughly what one `after` costs, in rows tried.
const STEPS_TO_LOOK_AHEAD: usize = 50;

/// The lengths of the machine's stacks, to which an error cuts them back.
struct Heights {
    stack: usize,
    calls: usize,
    gathered: usize,
    looking_ahead: usize,
}

impl Machine {
    /// Runs a routine that leaves its result in its first register.
    pub fn evaluate(&mut self, code: &Code, routine: Routine, registers: &[Word]) -> Result<Word> {
        let mut frame = self.enter(routine, registers);
        let result = self.resume(code, &mut frame).map(|_| self.registers(&frame)[0]);
        self.leave(frame);
        result
    }

    /// Calls a function, with arguments that are in the form of its parameters.
    pub fn apply(&mut self, code: &Code, function: FunctionId, arguments: &[Word]) -> Result<Word> {
        self.evaluate(code, code.functions[function.index()].caller, arguments)
    }

    #[inline]
    pub(super) fn read_all(&self, code: &Code, args: Args, base: usize, into: &mut SmallVec<[Word; 8]>) {
        for operand in code.operands(args) {
            into.push(operand.read(code, &self.stack, base));
        }
    }

    /// A stored fact as a value.
    pub fn fact_value(&mut self, code: &Code, kind: KindId, row: Row) -> Result<Word, Fault> {
        Ok(self.heap.fact(kind, code.kind(kind).symbol, self.memory.table(kind).fields(row))?)
    }

    pub fn export(&self, code: &Code, fact: FactRef) -> Fact {
        self.heap.export_fact(code.kind(fact.kind).symbol, self.memory.fields(fact))
    }

    /// Runs until the routine has a match or pauses (true), or is done (false).
    pub fn resume(&mut self, code: &Code, frame: &mut Frame) -> Result<bool> {
        let before = Heights {
            stack: self.stack.len(),
            calls: self.calls.len(),
            gathered: self.gathered.len(),
            looking_ahead: self.looking_ahead.len(),
        };
        let mut next = frame.next.index();
        let outcome = self.interpret(code, &mut next, frame.base);
        frame.next = Address::new(next);
        outcome.map_err(|fault| {
            // If the fault is inside a call, the frame is left just after that call.
            if let Some(call) = self.calls.get(before.calls) {
                frame.next = Address::new(call.return_to);
            }
            self.unwind(code, fault, next - 1, before)
        })
    }

    #[cold]
    fn unwind(&mut self, code: &Code, fault: Fault, address: usize, before: Heights) -> Error {
        let error = fault.at(code.sources.locate(code.spans[address]));
        let error = self.note_calls(code, error, before.calls);
        if let Some(outermost) = self.looking_ahead.get(before.looking_ahead).cloned() {
            self.roll_back(&outermost);
        }
        self.looking_ahead.truncate(before.looking_ahead);
        self.stack.truncate(before.stack);
        self.calls.truncate(before.calls);
        self.gathered.truncate(before.gathered);
        error
    }

    #[inline(always)]
    fn interpret(&mut self, code: &Code, next: &mut usize, mut base: usize) -> Result<bool, Fault> {
        macro_rules! read {
            ($operand:expr) => {
                $operand.read(code, &self.stack, base)
            };
        }
        macro_rules! register {
            ($register:expr) => {
                self.stack[base + $register.index()]
            };
        }
        macro_rules! unless {
            ($test:expr, $fail:expr) => {
                if !$test {
                    *next = $fail.index();
                }
            };
        }
        loop {
            let op = &code.ops[*next];
            *next += 1;
            match *op {
                Op::Copy { to, from } => register!(to) = read!(from),
                Op::Arithmetic { op, soft, to, a, b } => {
                    register!(to) = match arithmetic(op, read!(a), read!(b), &mut self.heap) {
                        Err(_) if soft => Word::NOTHING,
                        result => self.charge_for(result?)?,
                    };
                }
                Op::Builtin { function, to, args } => {
                    register!(to) = self.builtin(code, function, args, base)?
                }
                Op::MakeFact { kind, to, args } => register!(to) = self.make_fact(code, kind, args, base)?,
                Op::FactInRow { kind, to, row } => {
                    register!(to) = self.fact_value(code, kind, Row::new(register!(row).as_index()))?;
                }
                Op::Member { to, fact, name } => {
                    register!(to) = self.member(code, read!(fact), read!(name))?
                }
                Op::Convert { to, from, conversion } => {
                    let word = read!(from);
                    let conversion = &code.conversions[conversion as usize];
                    register!(to) = match conversion.ty.store(word, &mut self.heap) {
                        Some(stored) => stored,
                        None if word == Word::NOTHING => word,
                        None => self.convert_to_list(word, conversion)?,
                    };
                }
                Op::Random { to, list } => register!(to) = self.pick(read!(list))?,
                Op::RandomInt { to, bounds } => {
                    let bounds = &code.operands[bounds as usize..];
                    register!(to) = self.pick_int(read!(bounds[0]), read!(bounds[1]), read!(bounds[2]))?
                }
                Op::Ask { to, question, list } => register!(to) = self.ask(read!(question), read!(list))?,
                Op::AskInRange { to, question, bounds } => {
                    let bounds = &code.operands[bounds as usize..];
                    let bounds = [read!(bounds[0]), read!(bounds[1]), read!(bounds[2])];
                    register!(to) = self.ask_in_range(read!(question), bounds)?
                }
                Op::AskFor { to, question, answer_type } => {
                    register!(to) = self.ask_for(read!(question), code.answer_types[answer_type as usize])?
                }
                Op::Position { to } => {
                    register!(to) = self.heap.int(self.memory.digest(&code.state_kinds) as i64)
                }
                Op::Call { function, to, args } => self.call(code, function, to, args, next, &mut base)?,
                Op::Do { action, to, args } => {
                    base = self.call_action(code, action, to, args, *next, base)?;
                    *next = code.functions[action.index()].routine.entry.index();
                }
                Op::Return { value } => self.finish_call(read!(value), next, &mut base),

                Op::Jump { fail } => *next = fail.index(),
                Op::Compare { op, a, b, fail } => unless!(holds(op, read!(a), read!(b), &self.heap), fail),
                Op::Identical { a, b, fail } => unless!(read!(a) == read!(b), fail),
                Op::IsTrue { test, fail } => match read!(test) {
                    Word::TRUE => {}
                    Word::FALSE | Word::NOTHING => *next = fail.index(),
                    other => {
                        return Err(Fault::new(format!(
                            "a condition must be true or false, but this is {}",
                            self.heap.show(other)
                        )));
                    }
                },
                Op::HasValue { value, fail } => unless!(read!(value) != Word::NOTHING, fail),
                Op::Unpack { list, into, fail } => match self.heap.view(read!(list)) {
                    View::List(items) if items.len() == into.count as usize => {
                        for (register, &item) in code.operands(into).iter().zip(items) {
                            register!(register.as_register()) = item;
                        }
                    }
                    _ => *next = fail.index(),
                },
                Op::NextItem { list, place, to, fail } => {
                    let index = register!(place).as_index().wrapping_add(1);
                    match self.items(read!(list))?.get(index).copied() {
                        Some(item) => {
                            register!(place) = Word::index(index);
                            register!(to) = item;
                        }
                        None => *next = fail.index(),
                    }
                    self.spend(1)?;
                }
                Op::NextInt { bounds, place, to, fail } => {
                    let index = register!(place).as_index().wrapping_add(1);
                    match self.nth_int(code, &code.operands[bounds as usize..], base, index)? {
                        Some(item) => {
                            register!(place) = Word::index(index);
                            register!(to) = item;
                        }
                        None => *next = fail.index(),
                    }
                    self.spend(1)?;
                }

                Op::Examine { scan, fail } => {
                    unless!(self.examine(code, &code.scans[scan.index()], base), fail)
                }
                Op::Lookup { scan, fail } => {
                    unless!(self.look_up(code, &code.scans[scan.index()], base), fail)
                }
                Op::Open { scan } => self.open(code, &code.scans[scan.index()], base),
                Op::Next { scan, fail } => {
                    unless!(self.advance(code, &code.scans[scan.index()], base)?, fail)
                }
                Op::OpenSorted { scan } => self.open_sorted(code, &code.scans[scan.index()], base)?,
                Op::NextSorted { scan, fail } => {
                    unless!(self.advance_sorted(&code.scans[scan.index()], base), fail)
                }
                Op::OpenOrdered { scan } => self.open_ordered(code, &code.scans[scan.index()], base)?,
                Op::NextOrdered { scan, fail } => {
                    unless!(self.advance_ordered(code, &code.scans[scan.index()], base)?, fail)
                }
                Op::OpenWalk { scan, fail } => {
                    unless!(self.open_walk(code, &code.scans[scan.index()], base), fail)
                }
                Op::NextInWalk { scan, has_started, is_downward, fail } => {
                    unless!(
                        self.advance_walk(code, &code.scans[scan.index()], base, has_started, is_downward)?,
                        fail
                    )
                }

                Op::CountRows { kind, to } => register!(to) = Word::index(self.memory.table(kind).len()),
                Op::ReadCache { subquery, to, mark, fail } => match self.read_cache(code, subquery, base) {
                    Some(known) => {
                        register!(to) = known;
                        *next = fail.index();
                    }
                    None => register!(mark) = Word::counter(self.steps),
                },
                Op::WriteCache { subquery, from, mark } => {
                    let steps = self.steps - register!(mark).as_counter();
                    self.write_cache(code, subquery, base, register!(from), steps);
                }

                Op::BeginGather { mark } => register!(mark) = Word::index(self.gathered.len()),
                Op::Gather { args } => self.gather(code, args, base)?,
                Op::Reduce { aggregate, to, mark } => {
                    let start = register!(mark).as_index();
                    let result = aggregate.reduce(&self.gathered[start..], &mut self.heap)?;
                    self.gathered.truncate(start);
                    register!(to) = self.charge_for(result)?;
                }
                Op::Queue { mark, width, distinct } => {
                    register!(mark) = Word::index(self.queue_gathered(
                        register!(mark).as_index(),
                        width as usize,
                        distinct,
                    ));
                }
                Op::Dequeue { mark, into, fail } => {
                    if self.queued.len() == register!(mark).as_index() {
                        *next = fail.index();
                        continue;
                    }
                    let start = self.queued.len() - into.count as usize;
                    for (register, word) in code.operands(into).iter().zip(self.queued.drain(start..)) {
                        register!(register.as_register()) = word;
                    }
                }
                Op::NoteQueue { mark } => register!(mark) = Word::index(self.queued.len()),
                Op::DropQueue { mark } => self.queued.truncate(register!(mark).as_index()),

                Op::LookAhead { chosen, sample, lists_moves } => {
                    self.spend(STEPS_TO_LOOK_AHEAD)?;
                    self.looking_ahead.push(self.checkpoint());
                    if self.depth_ahead() == 1
                        && let Some(completion) = self.completion.clone()
                    {
                        completion.complete(self, read!(sample))?;
                    }
                    let look_ahead =
                        self.look_ahead.clone().ok_or_else(|| Fault::new("`after` cannot be used here"))?;
                    look_ahead.play(
                        self,
                        LookAheadRequest { chosen: read!(chosen), sample: read!(sample), lists_moves },
                    )?;
                }
                Op::LookBack => {
                    let checkpoint = self.looking_ahead.pop().expect("look-ahead is bracketed");
                    self.roll_back(&checkpoint);
                }

                Op::Assert { kind, args } => {
                    self.assert_fields(code, kind, args, base)?;
                }
                Op::Modify { kind, row, changes } => {
                    let matched = FactRef { kind, row: Row::new(register!(row).as_index()) };
                    self.modify_matched(code, matched, changes, base)?;
                }

                Op::Emit | Op::Pause => return Ok(true),
                Op::Done => return Ok(false),
                _ => self.act(code, op, base)?,
            }
        }
    }

    /// The last resort for a value that does not have a conversion's type.
    #[cold]
    fn convert_to_list(&mut self, word: Word, conversion: &Conversion) -> Result<Word, Fault> {
        if conversion.allows_list
            && let Some(list) = Type::list_of(conversion.ty.clone()).store(word, &mut self.heap)
        {
            return Ok(list);
        }
        Err(type_mismatch(&conversion.target, &conversion.ty, word, &self.heap).into())
    }

    #[inline(never)]
    fn builtin(&mut self, code: &Code, function: Builtin, args: Args, base: usize) -> Result<Word, Fault> {
        let mut words = SmallVec::new();
        self.read_all(code, args, base, &mut words);
        let result = function.apply(&words, &mut self.heap)?;
        self.spend(function.cost(&words, &self.heap))?;
        if function.builds() { self.charge_for(result) } else { Ok(result) }
    }

    /// The items that `in` goes through. "No value" has none.
    #[inline]
    pub(super) fn items(&self, list: Word) -> Result<&[Word], Fault> {
        match self.heap.view(list) {
            View::List(items) => Ok(items),
            View::Nothing => Ok(&[]),
            _ => Err(Fault::new(format!("expected a list, but this is {}", self.heap.show(list)))),
        }
    }

    #[inline]
    fn nth_int(
        &mut self,
        code: &Code,
        bounds: &[Operand],
        base: usize,
        index: usize,
    ) -> Result<Option<Word>, Fault> {
        let low = bounds[0].read(code, &self.stack, base);
        let high = bounds[1].read(code, &self.stack, base);
        let inclusive = bounds[2].read(code, &self.stack, base);
        if low == Word::NOTHING || high == Word::NOTHING {
            return Ok(None);
        }
        let low = whole_number(low, "a range", &self.heap)?;
        let high = whole_number(high, "a range", &self.heap)?;
        let item = low
            .checked_add(index as i64)
            .filter(|&item| item < high || item == high && inclusive == Word::TRUE);
        Ok(item.map(|item| self.heap.int(item)))
    }
}
