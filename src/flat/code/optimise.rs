//! Tidies a finished routine: drops dead code, threads jumps, and turns short branches into selects.

use super::{Arg, Block, BlockId, Exit, Instruction, Reason, Register, Routine};

/// Running this many instructions for nothing costs less than a branch that is hard to predict.
const MOST_SPECULATED: usize = 8;

impl Routine {
    pub(super) fn optimised(mut self) -> Self {
        loop {
            self.order_blocks();
            self.drop_unused();
            self.thread_jumps();
            self.order_blocks();
            if !self.merge_blocks() {
                break;
            }
        }
        self.drop_unused();
        self.renumber();
        self
    }

    /// Keeps the blocks that can be reached, in reverse postorder.
    fn order_blocks(&mut self) {
        let mut postorder = Vec::new();
        let mut is_seen = vec![false; self.blocks.len()];
        let mut pending = vec![(BlockId(0), false)];
        while let Some((block, is_done)) = pending.pop() {
            if is_done {
                postorder.push(block);
            } else if !std::mem::replace(&mut is_seen[block.index()], true) {
                pending.push((block, true));
                pending.extend(self.blocks[block.index()].exit.targets().map(|target| (target, false)));
            }
        }
        let mut places = vec![BlockId(0); self.blocks.len()];
        let mut ordered = Vec::new();
        for block in postorder.into_iter().rev() {
            places[block.index()] = BlockId(ordered.len() as u32);
            ordered.push(self.take(block));
        }
        for block in &mut ordered {
            block.exit = match block.exit {
                Exit::Jump(target) => Exit::Jump(places[target.index()]),
                Exit::Branch(test, yes, no) => Exit::Branch(test, places[yes.index()], places[no.index()]),
                other => other,
            };
        }
        self.blocks = ordered;
    }

    fn take(&mut self, block: BlockId) -> Block {
        let empty = Block { instructions: Vec::new(), exit: Exit::Decline(Reason::Limit) };
        std::mem::replace(&mut self.blocks[block.index()], empty)
    }

    fn drop_unused(&mut self) {
        let mut is_used = vec![false; self.is_variable.len()];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for block in self.blocks.iter_mut().rev() {
                if let Some(Arg::Register(register)) = block.exit.operand() {
                    is_used[register.index()] = true;
                }
                for instruction in block.instructions.iter_mut().rev() {
                    if !is_needed(instruction, &is_used) {
                        continue;
                    }
                    instruction.each_operand(|arg| {
                        if let Arg::Register(register) = arg {
                            let was_used = std::mem::replace(&mut is_used[register.index()], true);
                            // Only a variable can be assigned later in this order than it is read.
                            has_grown |= !was_used && self.is_variable[register.index()];
                        }
                    });
                }
            }
        }
        for block in &mut self.blocks {
            block.instructions.retain_mut(|instruction| is_needed(instruction, &is_used));
        }
    }

    /// Skips empty blocks whose exit is certain.
    fn thread_jumps(&mut self) {
        for place in (0..self.blocks.len()).rev() {
            self.blocks[place].exit = match self.blocks[place].exit {
                Exit::Jump(target) => Exit::Jump(self.destination(target, None)),
                Exit::Branch(test, yes, no) => {
                    let yes = self.destination(yes, Some((test, true)));
                    let no = self.destination(no, Some((test, false)));
                    if yes == no { Exit::Jump(yes) } else { Exit::Branch(test, yes, no) }
                }
                other => other,
            };
        }
    }

    fn destination(&self, mut target: BlockId, known: Option<(Arg, bool)>) -> BlockId {
        while self.blocks[target.index()].instructions.is_empty() {
            let next = match self.blocks[target.index()].exit {
                Exit::Jump(next) => next,
                Exit::Branch(test, yes, _) if known == Some((test, true)) => yes,
                Exit::Branch(test, _, no) if known == Some((test, false)) => no,
                _ => break,
            };
            if next.0 <= target.0 {
                break;
            }
            target = next;
        }
        target
    }

    /// Says whether any were merged.
    fn merge_blocks(&mut self) -> bool {
        let mut entries = vec![0; self.blocks.len()];
        entries[0] = 1;
        for target in self.blocks.iter().flat_map(|block| block.exit.targets()) {
            entries[target.index()] += 1;
        }
        let mut has_merged = false;
        for place in 0..self.blocks.len() {
            loop {
                let exit = self.blocks[place].exit;
                match exit {
                    Exit::Jump(next) if entries[next.index()] == 1 && next.index() != place => {
                        let mut next = self.take(next);
                        self.blocks[place].instructions.append(&mut next.instructions);
                        self.blocks[place].exit = next.exit;
                    }
                    Exit::Branch(..) if self.convert_branch(place, &mut entries) => {}
                    _ => break,
                }
                has_merged = true;
            }
        }
        has_merged
    }

    /// If-conversion: runs both sides of a branch, where they are short and only assign variables.
    fn convert_branch(&mut self, place: usize, entries: &mut [u32]) -> bool {
        let Exit::Branch(test, yes, no) = self.blocks[place].exit else { return false };
        let after = |side: BlockId| {
            let Block { instructions, exit } = &self.blocks[side.index()];
            let is_short =
                instructions.len() <= MOST_SPECULATED && instructions.iter().all(Instruction::is_pure);
            match *exit {
                Exit::Jump(next) if is_short && entries[side.index()] == 1 && next.0 > side.0 => next,
                _ => side,
            }
        };
        let join = match (after(yes), after(no)) {
            (first, _) if first == no => no,
            (_, second) if second == yes => yes,
            (first, second) if first == second => first,
            _ => return false,
        };
        for (side, outcome) in [(yes, true), (no, false)] {
            if side == join {
                continue;
            }
            for instruction in self.take(side).instructions {
                match instruction {
                    Instruction::Copy { to, from } if self.is_variable[to.index()] => {
                        self.assign_if(place, to, from, test, outcome)
                    }
                    other => self.blocks[place].instructions.push(other),
                }
            }
        }
        entries[join.index()] -= 1;
        self.blocks[place].exit = Exit::Jump(join);
        true
    }

    fn assign_if(&mut self, place: usize, variable: Register, from: Arg, test: Arg, outcome: bool) {
        let old = Register(self.is_variable.len() as u32);
        let new = Register(old.0 + 1);
        self.is_variable.extend([false, false]);
        let (a, b) = if outcome { (from, Arg::Register(old)) } else { (Arg::Register(old), from) };
        self.blocks[place].instructions.extend([
            Instruction::Copy { to: old, from: Arg::Register(variable) },
            Instruction::Select { to: new, test, a, b },
            Instruction::Copy { to: variable, from: Arg::Register(new) },
        ]);
    }

    /// Numbers the registers as they appear, so that routines which do the same are equal.
    fn renumber(&mut self) {
        let fixed = self.parameters + 1;
        let mut numbers: Vec<Option<Register>> = vec![None; self.is_variable.len()];
        let mut is_variable = vec![false; fixed];
        let mut renumber = |register: &mut Register| {
            let old = register.index();
            if old >= fixed {
                *register = *numbers[old].get_or_insert_with(|| {
                    is_variable.push(self.is_variable[old]);
                    Register(is_variable.len() as u32 - 1)
                });
            }
        };
        for block in &mut self.blocks {
            for instruction in &mut block.instructions {
                instruction.each_operand(|arg| {
                    if let Arg::Register(register) = arg {
                        renumber(register);
                    }
                });
                if let Some(result) = instruction.result() {
                    renumber(result);
                }
            }
            if let Some(Arg::Register(register)) = block.exit.operand() {
                renumber(register);
            }
        }
        self.is_variable = is_variable;
    }
}

fn is_needed(instruction: &mut Instruction, is_used: &[bool]) -> bool {
    !instruction.is_pure() || instruction.result().is_some_and(|result| is_used[result.index()])
}
