//! The loop that runs instructions.

use crate::eval::{Address, Register};
use smallvec::SmallVec;

use super::arithmetic::{holds, whole_number};
use super::effects::misfit;
use super::{Ahead, Args, Builtin, Code, Fault, Frame, Machine, Op, Operand, arithmetic};
use crate::memory::{FactRef, Row};
use crate::source::{Error, Result};
use crate::value::{View, Word};

/// Roughly what playing and undoing a move costs, in rows tried.
const STEPS_TO_LOOK_AHEAD: usize = 50;

impl Machine {
    /// Runs on until the routine has a match or pauses (true), or is done (false).
    pub fn resume(&mut self, code: &Code, frame: &mut Frame) -> Result<bool> {
        let before = (self.stack.len(), self.calls.len(), self.gathered.len(), self.looking_ahead.len());
        let mut next = frame.next.index();
        let outcome = self.interpret(code, &mut next, frame.base);
        frame.next = Address::new(next);
        outcome.map_err(|fault| {
            // The frame is left just after its own instruction that failed.
            frame.next = Address::new(self.calls.get(before.1).map_or(next, |call| call.return_to));
            self.unwind(code, fault, next - 1, before)
        })
    }

    #[cold]
    fn unwind(
        &mut self,
        code: &Code,
        fault: Fault,
        at: usize,
        before: (usize, usize, usize, usize),
    ) -> Error {
        let (stack, calls, gathered, looking_ahead) = before;
        let error = self.note_calls(code, fault.at(code.sources.locate(code.spans[at])), calls);
        if let Some(outermost) = self.looking_ahead.get(looking_ahead).cloned() {
            self.roll_back(&outermost);
        }
        self.looking_ahead.truncate(looking_ahead);
        self.stack.truncate(stack);
        self.calls.truncate(calls);
        self.gathered.truncate(gathered);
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
                        result => self.account(result?)?,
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
                        None => {
                            return Err(misfit(&conversion.target, &conversion.ty, word, &self.heap).into());
                        }
                    };
                }
                Op::Random { to, list } => register!(to) = self.pick(read!(list))?,
                Op::Ask { to, question, list } => register!(to) = self.ask(read!(question), read!(list))?,
                Op::Position { to } => {
                    register!(to) = self.heap.int(self.memory.digest(&code.state_kinds) as i64)
                }
                Op::Call { function, to, args } => self.call(code, function, to, args, next, &mut base)?,
                Op::Return { value } => self.finish_call(read!(value), next, &mut base),

                Op::Jump { fail } => *next = fail.index(),
                Op::Compare { op, a, b, fail } => unless!(holds(op, read!(a), read!(b), &self.heap), fail),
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
                            register!(Register::new(register.offset())) = item;
                        }
                    }
                    _ => *next = fail.index(),
                },
                Op::NextItem { list, place, to, fail } => {
                    let at = register!(place).as_index().wrapping_add(1);
                    match self.items(read!(list))?.get(at).copied() {
                        Some(item) => (register!(place), register!(to)) = (Word::index(at), item),
                        None => *next = fail.index(),
                    }
                    self.spend(1)?;
                }
                Op::NextInt { bounds, place, to, fail } => {
                    let at = register!(place).as_index().wrapping_add(1);
                    match self.nth_int(code, &code.operands[bounds as usize..], base, at)? {
                        Some(item) => (register!(place), register!(to)) = (Word::index(at), item),
                        None => *next = fail.index(),
                    }
                    self.spend(1)?;
                }

                Op::Examine { scan, fail } => {
                    unless!(self.examine(code, &code.scans[scan as usize], base), fail)
                }
                Op::Lookup { scan, fail } => {
                    unless!(self.look_up(code, &code.scans[scan as usize], base), fail)
                }
                Op::Open { scan } => self.open(code, &code.scans[scan as usize], base),
                Op::Next { scan, fail } => {
                    unless!(self.advance(code, &code.scans[scan as usize], base)?, fail)
                }
                Op::OpenSorted { scan } => self.open_sorted(code, &code.scans[scan as usize], base)?,
                Op::NextSorted { scan, fail } => {
                    unless!(self.advance_sorted(&code.scans[scan as usize], base), fail)
                }

                Op::BeginGather { mark } => register!(mark) = Word::index(self.gathered.len()),
                Op::Gather { args } => self.gather(code, args, base)?,
                Op::Reduce { aggregate, to, mark } => {
                    let start = register!(mark).as_index();
                    let result = aggregate.reduce(&self.gathered[start..], &mut self.heap)?;
                    self.gathered.truncate(start);
                    register!(to) = self.account(result)?;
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
                        register!(Register::new(register.offset())) = word;
                    }
                }
                Op::NoteQueue { mark } => register!(mark) = Word::index(self.queued.len()),
                Op::DropQueue { mark } => self.queued.truncate(register!(mark).as_index()),

                Op::LookAhead { chosen, sample, lists_moves } => {
                    self.spend(STEPS_TO_LOOK_AHEAD)?;
                    self.looking_ahead.push(self.checkpoint());
                    let game =
                        self.look_ahead.clone().ok_or_else(|| Fault::new("only a policy can look ahead"))?;
                    game.play(self, Ahead { chosen: read!(chosen), sample: read!(sample), lists_moves })?;
                }
                Op::LookBack => {
                    let checkpoint = self.looking_ahead.pop().expect("look-ahead is bracketed");
                    self.roll_back(&checkpoint);
                }

                Op::Assert { kind, args } => drop(self.assert_fields(code, kind, args, base)?),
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

    #[inline(never)]
    fn builtin(&mut self, code: &Code, function: Builtin, args: Args, base: usize) -> Result<Word, Fault> {
        let mut words = SmallVec::new();
        self.read_all(code, args, base, &mut words);
        let result = function.apply(&words, &mut self.heap)?;
        self.spend(function.cost(&words, &self.heap))?;
        if function.builds() { self.account(result) } else { Ok(result) }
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
        place: usize,
    ) -> Result<Option<Word>, Fault> {
        let [low, high, inclusive] = [0, 1, 2].map(|part| bounds[part].read(code, &self.stack, base));
        if low == Word::NOTHING || high == Word::NOTHING {
            return Ok(None);
        }
        let low = whole_number(low, "a range", &self.heap)?;
        let high = whole_number(high, "a range", &self.heap)?;
        let item = low
            .checked_add(place as i64)
            .filter(|&item| item < high || item == high && inclusive == Word::TRUE);
        Ok(item.map(|item| self.heap.int(item)))
    }

    fn pick(&mut self, list: Word) -> Result<Word, Fault> {
        match self.items(list)?.len() {
            0 if list == Word::NOTHING => Ok(list),
            0 => Err(Fault::new("`random` cannot pick from an empty list")),
            count => {
                let place = self.draw(count);
                Ok(self.heap.parts(list)[place])
            }
        }
    }
}
