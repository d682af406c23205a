//! Builds a routine block by block, and keeps its dominator tree.

use rustc_hash::FxHashMap;

use super::{
    Address, Arg, Block, BlockId, DeclineReason, Exit, Instruction, Interval, Op, Register, Routine,
    RoutineId, ServiceId, Variable,
};

/// Emits the code of one routine, and optimises it on the fly by dominator-based value numbering.
///
/// A block is placed after every jump to it except a loop's back edge, so its immediate dominator is known
/// by then. Whatever was computed or tested in a dominator still holds in the current block, so `fold.rs`
/// can reuse those results, and narrow the range of each register by those tests.
pub(in crate::flat) struct Builder {
    parameters: usize,
    blocks: Vec<Block>,
    nodes: Vec<Node>,
    /// `None` in code that nothing reaches, which is dropped.
    current: Option<BlockId>,
    /// The dominators of the current block, from the entry down to itself.
    path: Vec<BlockId>,
    pub(super) registers: Vec<RegisterInfo>,
    /// For each computation, the blocks that have done it, with its result there.
    pub(super) available: FxHashMap<Key, Vec<(BlockId, Arg)>>,
    pub(super) epoch: Epoch,
    newest_epoch: Epoch,
    /// The instructions so far.
    pub size: usize,
    /// The instructions so far that have an observable effect: a possible error, or a draw.
    pub effects: usize,
    /// The instructions so far that read [`Register::LANE`], and so cannot be kept.
    pub lane_reads: usize,
}

/// A version of the contents of memory. A load is reused only within one epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Epoch(u32);

/// All that an instruction's result depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Compute(Op, Arg, Arg),
    Select(Arg, Arg, Arg),
    /// The epoch is `None` for a load of a constant.
    Load(Address, Option<Epoch>),
}

/// A block's node in the dominator tree.
#[derive(Clone, Default)]
struct Node {
    parent: Option<BlockId>,
    depth: usize,
    /// The test that leads here and its outcome, if nothing else leads here.
    edge: Option<(Arg, bool)>,
    /// The epoch on entry.
    epoch: Epoch,
}

pub(super) struct RegisterInfo {
    pub range: Interval,
    /// Tighter ranges, each of which holds wherever its block dominates.
    pub refined: Vec<(BlockId, Interval)>,
    /// The computation that assigns it.
    pub source: Option<Key>,
    is_variable: bool,
}

/// A block that has been left unfinished.
pub(in crate::flat) struct Pending {
    block: BlockId,
    epoch: Epoch,
}

/// A point in the code that is filled in when more is known.
pub(in crate::flat) struct Gap {
    before: Pending,
    after: BlockId,
}

/// Code that is emitted tentatively, and is then kept or discarded.
pub(in crate::flat) struct Speculation {
    gap: Gap,
    size: usize,
    effects: usize,
    lane_reads: usize,
}

impl Builder {
    /// Takes the range of each parameter, and returns the parameters as operands beside the builder.
    pub fn new(parameters: &[Interval]) -> (Self, Vec<Arg>) {
        let mut builder = Self {
            parameters: parameters.len(),
            blocks: Vec::new(),
            nodes: Vec::new(),
            current: None,
            path: Vec::new(),
            registers: Vec::new(),
            available: FxHashMap::default(),
            epoch: Epoch::default(),
            newest_epoch: Epoch::default(),
            size: 0,
            effects: 0,
            lane_reads: 0,
        };
        // The first register is `Register::LANE`.
        builder.register(Interval::ALL);
        let args = parameters.iter().map(|&range| Arg::Register(builder.register(range))).collect();
        let entry = builder.block();
        builder.enter(entry);
        (builder, args)
    }

    pub fn finish(self) -> Routine {
        self.unoptimised().optimised()
    }

    /// The routine as it was emitted. It must be optimised before it is run.
    pub fn unoptimised(self) -> Routine {
        let is_variable = self.registers.iter().map(|register| register.is_variable).collect();
        Routine { parameters: self.parameters, blocks: self.blocks, is_variable }
    }

    /// Whether the code that is being emitted is unreachable.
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
        Register::new(self.registers.len() - 1)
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
        self.blocks.push(Block { instructions: Vec::new(), exit: Exit::Decline(DeclineReason::Limit) });
        self.nodes.push(Node::default());
        BlockId::new(self.blocks.len() - 1)
    }

    /// Continues in `block`, which the current block falls through to. If nothing jumps to it, the code
    /// is dead.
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
        while let Some(next) = ancestor
            && !self.dominates(next)
        {
            missing.push(next);
            ancestor = self.nodes[next.index()].parent;
        }
        self.path.truncate(ancestor.map_or(0, |kept| self.nodes[kept.index()].depth + 1));
        self.path.extend(missing.into_iter().rev());
        self.current = Some(block);
    }

    /// Records an edge from the current block. The target's immediate dominator is the nearest common
    /// ancestor of all its predecessors.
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

    /// Continues if `test` is not 0, and otherwise jumps to `fail`.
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

    /// Returns from the routine.
    pub fn give(&mut self, result: Arg) {
        self.end(Exit::Return(result));
    }

    pub fn decline(&mut self, reason: DeclineReason) {
        self.effects += usize::from(reason == DeclineReason::Error && !self.is_dead());
        self.end(Exit::Decline(reason));
    }

    /// Declines if `test` is 0.
    pub fn guard(&mut self, test: Arg, reason: DeclineReason) {
        match self.known(test) {
            Arg::Constant(0) => self.decline(reason),
            Arg::Constant(_) => {}
            test => {
                self.effects += usize::from(reason == DeclineReason::Error && !self.is_dead());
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

    /// Leaves a gap, and continues after it.
    pub fn leave_gap(&mut self) -> Option<Gap> {
        let after = self.block();
        self.link(after, None);
        let before = self.suspend()?;
        self.place(after);
        Some(Gap { before, after })
    }

    /// Goes back to fill a gap, with code that changes no fact. That code must end with a
    /// [`Builder::repeat`] of the block that this returns.
    pub fn open(&mut self, gap: Gap) -> BlockId {
        self.resume(gap.before);
        gap.after
    }

    pub fn begin_speculation(&mut self) -> Option<Speculation> {
        Some(Speculation {
            gap: self.leave_gap()?,
            size: self.size,
            effects: self.effects,
            lane_reads: self.lane_reads,
        })
    }

    pub fn keep(&mut self, speculation: Speculation) {
        self.blocks[speculation.gap.before.block.index()].exit = Exit::Jump(speculation.gap.after);
    }

    pub fn discard(&mut self, speculation: Speculation) {
        self.current = None;
        self.size = speculation.size;
        self.effects = speculation.effects;
        self.lane_reads = speculation.lane_reads;
        self.resume(speculation.gap.before);
    }

    fn new_epoch(&mut self) -> Epoch {
        self.newest_epoch.0 += 1;
        self.newest_epoch
    }

    /// Notes that memory may have changed, so that no earlier load is reused.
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

    /// A load that is never reused, for memory that changes without a new epoch, such as the stack.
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

    pub fn service(&mut self, service: ServiceId, range: Interval) -> Arg {
        let to = self.register(range);
        self.push(Instruction::Service { to, service });
        Arg::Register(to)
    }
}
