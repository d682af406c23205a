//! Builds a routine block by block, and knows which blocks dominate the one that it is in.
//!
//! A block is placed after every jump to it but a loop's, so its immediate dominator is known by then.
//! What was computed or tested in a dominator still holds, which is all that value numbering needs.

use rustc_hash::FxHashMap;

use super::fold::Key;
use super::{
    Address, Arg, Block, BlockId, Exit, Instruction, Interval, Reason, Register, Routine, RoutineId, Variable,
};

pub(in crate::flat) struct Builder {
    parameters: usize,
    blocks: Vec<Block>,
    nodes: Vec<Node>,
    /// `None` in code that nothing reaches, which is dropped.
    current: Option<BlockId>,
    /// The dominators of the current block, from the entry down to itself.
    path: Vec<BlockId>,
    pub(super) registers: Vec<RegisterInfo>,
    pub(super) numbered: FxHashMap<Key, Vec<(BlockId, Arg)>>,
    /// Names the contents of memory, so that a load is reused only while they are the same.
    pub(super) epoch: u32,
    epochs: u32,
    /// The instructions so far.
    pub size: usize,
    /// The instructions so far that the rules could notice: a possible error, or a draw.
    pub effects: usize,
    /// The instructions so far that read [`Register::LANE`], and so cannot be kept.
    pub lane_reads: usize,
}

/// A block's place in the dominator tree.
#[derive(Clone, Default)]
struct Node {
    parent: Option<BlockId>,
    depth: usize,
    /// The test that leads here and its outcome, if nothing else leads here.
    edge: Option<(Arg, bool)>,
    epoch: u32,
}

pub(super) struct RegisterInfo {
    pub range: Interval,
    /// Tighter ranges, each of which holds wherever its block dominates.
    pub refined: Vec<(BlockId, Interval)>,
    pub source: Option<Key>,
    is_variable: bool,
}

/// A block that has been left unfinished.
pub(in crate::flat) struct Pending {
    block: BlockId,
    epoch: u32,
}

/// A place in the code that is filled in when more is known.
pub(in crate::flat) struct Gap {
    before: Pending,
    after: BlockId,
}

/// Code that runs only if it is kept.
pub(in crate::flat) struct Trial {
    gap: Gap,
    size: usize,
    effects: usize,
    lane_reads: usize,
}

impl Builder {
    /// Also gives the parameters.
    pub fn new(parameters: &[Interval]) -> (Self, Vec<Arg>) {
        let mut builder = Self {
            parameters: parameters.len(),
            blocks: Vec::new(),
            nodes: Vec::new(),
            current: None,
            path: Vec::new(),
            registers: Vec::new(),
            numbered: FxHashMap::default(),
            epoch: 0,
            epochs: 0,
            size: 0,
            effects: 0,
            lane_reads: 0,
        };
        builder.register(Interval::ALL);
        let args = parameters.iter().map(|&range| Arg::Register(builder.register(range))).collect();
        let entry = builder.block();
        builder.enter(entry);
        (builder, args)
    }

    pub fn finish(self) -> Routine {
        let is_variable = self.registers.iter().map(|register| register.is_variable).collect();
        Routine { parameters: self.parameters, blocks: self.blocks, is_variable }.optimised()
    }

    pub fn is_dead(&self) -> bool {
        self.current.is_none()
    }

    pub(super) fn current(&self) -> Option<BlockId> {
        self.current
    }

    pub(super) fn dominates(&self, block: BlockId) -> bool {
        self.path.get(self.nodes[block.index()].depth) == Some(&block)
    }

    pub(super) fn register(&mut self, range: Interval) -> Register {
        self.registers.push(RegisterInfo { range, refined: Vec::new(), source: None, is_variable: false });
        Register(self.registers.len() as u32 - 1)
    }

    pub(super) fn push(&mut self, mut instruction: Instruction) {
        let Some(current) = self.current else { return };
        instruction.each_operand(|arg| self.note_read(*arg));
        self.size += 1;
        self.blocks[current.index()].instructions.push(instruction);
    }

    fn note_read(&mut self, arg: Arg) {
        self.lane_reads += usize::from(arg == Arg::Register(Register::LANE));
    }

    pub fn block(&mut self) -> BlockId {
        self.blocks.push(Block { instructions: Vec::new(), exit: Exit::Decline(Reason::Limit) });
        self.nodes.push(Node::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Goes on in `block`, which the current one falls into.
    pub fn place(&mut self, block: BlockId) {
        self.jump(block);
        let Node { parent, edge, epoch, .. } = self.nodes[block.index()];
        if parent.is_none() {
            return;
        }
        self.enter(block);
        self.epoch = epoch;
        if let Some((test, outcome)) = edge {
            self.assume(test, outcome);
        }
    }

    /// Starts a loop, whose body jumps back by [`Builder::repeat`].
    pub fn begin_loop(&mut self, may_store: bool) -> BlockId {
        let head = self.block();
        self.place(head);
        if may_store {
            self.forget_memory();
        }
        head
    }

    pub fn repeat(&mut self, head: BlockId) {
        self.end(Exit::Jump(head));
    }

    fn enter(&mut self, block: BlockId) {
        let mut missing = Vec::new();
        let mut ancestor = Some(block);
        while let Some(next) = ancestor.filter(|&next| !self.dominates(next)) {
            missing.push(next);
            ancestor = self.nodes[next.index()].parent;
        }
        self.path.truncate(ancestor.map_or(0, |kept| self.nodes[kept.index()].depth + 1));
        self.path.extend(missing.into_iter().rev());
        self.current = Some(block);
    }

    /// Notes an edge from the current block.
    fn link(&mut self, target: BlockId, edge: Option<(Arg, bool)>) {
        let Some(current) = self.current else { return };
        let mut node = self.nodes[target.index()].clone();
        let parent = match node.parent {
            None => {
                node.edge = edge;
                node.epoch = self.epoch;
                current
            }
            Some(mut common) => {
                node.edge = None;
                if node.epoch != self.epoch {
                    node.epoch = self.new_epoch();
                }
                while !self.dominates(common) {
                    common = self.nodes[common.index()].parent.expect("the entry dominates every block");
                }
                common
            }
        };
        node.parent = Some(parent);
        node.depth = self.nodes[parent.index()].depth + 1;
        self.nodes[target.index()] = node;
    }

    fn end(&mut self, mut exit: Exit) {
        let Some(current) = self.current.take() else { return };
        if let Some(&mut arg) = exit.operand() {
            self.note_read(arg);
            self.size += 1;
        }
        self.blocks[current.index()].exit = exit;
    }

    pub fn jump(&mut self, target: BlockId) {
        self.link(target, None);
        self.end(Exit::Jump(target));
    }

    /// Goes on if `test` is not 0, and else jumps to `fail`.
    pub fn require(&mut self, test: Arg, fail: BlockId) {
        match self.known(test) {
            Arg::Constant(0) => self.jump(fail),
            Arg::Constant(_) => {}
            test => {
                let pass = self.block();
                self.link(pass, Some((test, true)));
                self.link(fail, Some((test, false)));
                self.end(Exit::Branch(test, pass, fail));
                self.place(pass);
            }
        }
    }

    pub fn give(&mut self, result: Arg) {
        self.end(Exit::Return(result));
    }

    pub fn decline(&mut self, reason: Reason) {
        self.effects += usize::from(reason == Reason::Error && !self.is_dead());
        self.end(Exit::Decline(reason));
    }

    /// Declines if `test` is 0.
    pub fn guard(&mut self, test: Arg, reason: Reason) {
        match self.known(test) {
            Arg::Constant(0) => self.decline(reason),
            Arg::Constant(_) => {}
            test => {
                self.effects += usize::from(reason == Reason::Error && !self.is_dead());
                self.push(Instruction::Guard { test, reason });
                self.assume(test, true);
            }
        }
    }

    /// Leaves the current block unfinished. Nothing reaches the code that follows.
    pub fn suspend(&mut self) -> Option<Pending> {
        Some(Pending { block: self.current.take()?, epoch: self.epoch })
    }

    pub fn resume(&mut self, pending: Pending) {
        debug_assert!(self.is_dead());
        self.enter(pending.block);
        self.epoch = pending.epoch;
    }

    /// Leaves a gap, and goes on after it.
    pub fn leave_gap(&mut self) -> Option<Gap> {
        let after = self.block();
        self.link(after, None);
        let before = self.suspend()?;
        self.place(after);
        Some(Gap { before, after })
    }

    /// Goes back to fill a gap, with code that changes no fact. That must end by `repeat` of the block that this gives.
    pub fn open(&mut self, gap: Gap) -> BlockId {
        self.resume(gap.before);
        gap.after
    }

    pub fn begin_trial(&mut self) -> Option<Trial> {
        Some(Trial {
            gap: self.leave_gap()?,
            size: self.size,
            effects: self.effects,
            lane_reads: self.lane_reads,
        })
    }

    pub fn keep(&mut self, trial: Trial) {
        self.blocks[trial.gap.before.block.index()].exit = Exit::Jump(trial.gap.after);
    }

    pub fn discard(&mut self, trial: Trial) {
        self.current = None;
        self.size = trial.size;
        self.effects = trial.effects;
        self.lane_reads = trial.lane_reads;
        self.resume(trial.gap.before);
    }

    fn new_epoch(&mut self) -> u32 {
        self.epochs += 1;
        self.epochs
    }

    /// Says that memory may have changed.
    pub fn forget_memory(&mut self) {
        self.epoch = self.new_epoch();
    }

    pub fn variable(&mut self) -> Variable {
        let register = self.register(Interval::ALL);
        self.registers[register.index()].is_variable = true;
        Variable(register)
    }

    pub fn variable_of(&mut self, first: Arg) -> Variable {
        let variable = self.variable();
        self.assign(variable, first);
        variable
    }

    pub fn assign(&mut self, variable: Variable, from: Arg) {
        let from = self.known(from);
        self.push(Instruction::Copy { to: variable.0, from });
    }

    pub fn read(&mut self, variable: Variable, range: Interval) -> Arg {
        let to = self.register(range);
        self.push(Instruction::Copy { to, from: Arg::Register(variable.0) });
        self.known(Arg::Register(to))
    }

    /// Loads from memory that changes unannounced, such as the stack.
    pub fn load_scratch(&mut self, at: Address, range: Interval) -> Arg {
        let to = self.register(range);
        self.push(Instruction::Load { to, at });
        Arg::Register(to)
    }

    pub fn store_scratch(&mut self, at: Address, value: Arg) {
        self.push(Instruction::Store { at, value });
    }

    pub fn call(&mut self, routine: RoutineId, args: &[Arg], range: Interval) -> Arg {
        let to = self.register(range);
        self.push(Instruction::Call { to, routine, args: args.into() });
        Arg::Register(to)
    }

    pub fn service(&mut self, service: u32, range: Interval) -> Arg {
        let to = self.register(range);
        self.push(Instruction::Service { to, service });
        Arg::Register(to)
    }
}
