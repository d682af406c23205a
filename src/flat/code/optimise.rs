//! The passes over a finished routine: dead-code elimination, jump threading, block merging and
//! if-conversion.

use super::{Arg, Block, BlockId, DeclineReason, Exit, Instruction, Register, Routine};

/// Running this many instructions speculatively costs less than a branch that is hard to predict.
const MAX_SPECULATED: usize = 8;

/// A step of a depth-first search.
enum Visit {
    Enter(BlockId),
    Leave(BlockId),
}

impl Routine {
    pub fn optimised(mut self) -> Self {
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
        let mut pending = vec![Visit::Enter(BlockId(0))];
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Enter(block) if is_seen[block.index()] => {}
                Visit::Enter(block) => {
                    is_seen[block.index()] = true;
                    pending.push(Visit::Leave(block));
                    pending.extend(self.blocks[block.index()].exit.targets().map(Visit::Enter));
                }
                Visit::Leave(block) => postorder.push(block),
            }
        }
        let mut new_ids = vec![BlockId(0); self.blocks.len()];
        let mut ordered = Vec::new();
        for block in postorder.into_iter().rev() {
            new_ids[block.index()] = BlockId::new(ordered.len());
            ordered.push(self.take(block));
        }
        for block in &mut ordered {
            block.exit = match block.exit {
                Exit::Jump(target) => Exit::Jump(new_ids[target.index()]),
                Exit::Branch(test, yes, no) => Exit::Branch(test, new_ids[yes.index()], new_ids[no.index()]),
                other => other,
            };
        }
        self.blocks = ordered;
    }

    fn take(&mut self, block: BlockId) -> Block {
        let empty = Block { instructions: Vec::new(), exit: Exit::Decline(DeclineReason::Limit) };
        std::mem::replace(&mut self.blocks[block.index()], empty)
    }

    /// Dead-code elimination: marks the registers that are read, until no more are found, and drops the rest.
    fn drop_unused(&mut self) {
        let mut is_used = vec![false; self.is_variable.len()];
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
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
                            // Only a variable can be assigned in code that this pass has already visited.
                            has_grown |= !is_used[register.index()] && self.is_variable[register.index()];
                            is_used[register.index()] = true;
                        }
                    });
                }
            }
        }
        for block in &mut self.blocks {
            block.instructions.retain_mut(|instruction| is_needed(instruction, &is_used));
        }
    }

    /// Jump threading: skips empty blocks whose exit is certain.
    fn thread_jumps(&mut self) {
        for index in (0..self.blocks.len()).rev() {
            self.blocks[index].exit = match self.blocks[index].exit {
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

    /// Where a jump to `target` ends up, given the outcome of a test if one is known.
    fn destination(&self, mut target: BlockId, known: Option<(Arg, bool)>) -> BlockId {
        while self.blocks[target.index()].instructions.is_empty() {
            let next = match self.blocks[target.index()].exit {
                Exit::Jump(next) => next,
                Exit::Branch(test, yes, _) if known == Some((test, true)) => yes,
                Exit::Branch(test, _, no) if known == Some((test, false)) => no,
                _ => break,
            };
            // Following a back edge could go round an empty loop for ever.
            if next <= target {
                break;
            }
            target = next;
        }
        target
    }

    /// Merges each block into its only predecessor, where that is possible. Says whether any were merged.
    fn merge_blocks(&mut self) -> bool {
        let mut predecessors = vec![0; self.blocks.len()];
        predecessors[0] = 1;
        for target in self.blocks.iter().flat_map(|block| block.exit.targets()) {
            predecessors[target.index()] += 1;
        }
        let mut has_merged = false;
        for index in 0..self.blocks.len() {
            loop {
                let exit = self.blocks[index].exit;
                if let Exit::Jump(next) = exit
                    && predecessors[next.index()] == 1
                    && next.index() != index
                {
                    let mut next = self.take(next);
                    self.blocks[index].instructions.append(&mut next.instructions);
                    self.blocks[index].exit = next.exit;
                } else if !self.convert_branch(index, &mut predecessors) {
                    break;
                }
                has_merged = true;
            }
        }
        has_merged
    }

    /// If-conversion: runs both sides of a branch, where they are short and only assign variables.
    /// Says whether the block ended in such a branch.
    fn convert_branch(&mut self, index: usize, predecessors: &mut [u32]) -> bool {
        let Exit::Branch(test, yes, no) = self.blocks[index].exit else { return false };
        let after = |side: BlockId| {
            let Block { instructions, exit } = &self.blocks[side.index()];
            let is_short =
                instructions.len() <= MAX_SPECULATED && instructions.iter().all(Instruction::is_pure);
            match *exit {
                Exit::Jump(next) if is_short && predecessors[side.index()] == 1 && next > side => next,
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
                        self.assign_if(index, to, from, test, outcome)
                    }
                    other => self.blocks[index].instructions.push(other),
                }
            }
        }
        predecessors[join.index()] -= 1;
        self.blocks[index].exit = Exit::Jump(join);
        true
    }

    /// Appends code to a block that assigns `from` to a variable only if `test` has this outcome.
    fn assign_if(&mut self, index: usize, variable: Register, from: Arg, test: Arg, outcome: bool) {
        let old = Register::new(self.is_variable.len());
        let new = Register::new(self.is_variable.len() + 1);
        self.is_variable.extend([false, false]);
        let a = if outcome { from } else { Arg::Register(old) };
        let b = if outcome { Arg::Register(old) } else { from };
        self.blocks[index].instructions.extend([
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
                    Register::new(is_variable.len() - 1)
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
