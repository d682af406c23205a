//! Translates flat code for Cranelift, one instruction at a time.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use rustc_hash::FxHashMap;

use crate::flat::code::{
    Address, Arg, DECLINED, DeclineReason, Exit, Instruction, Op, REASON, Register, Routine, RoutineId,
};

/// Every function takes memory, the context for services and the stack that is left, before its arguments.
const FIXED_PARAMETERS: usize = 3;

/// Turns routines into Cranelift's IR, and has Cranelift make machine code of that.
///
/// Flat code is already optimised, so Cranelift only selects instructions and allocates registers. Memory
/// is protected as in software fault isolation: every index is masked, so no access needs a bounds check.
pub(super) struct Translator {
    module: JITModule,
    functions: FxHashMap<RoutineId, FuncId>,
    /// Half of memory's length, in words. Neither a base nor an index reaches this.
    half: usize,
    /// The address of the function that calls the runtime.
    serve: usize,
    has_failed: bool,
}

impl Translator {
    /// `None` if Cranelift has no back end for this machine.
    pub fn new(memory_length: usize, serve: *const u8) -> Option<Self> {
        let is_supported = cfg!(all(
            target_endian = "little",
            any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
        ));
        if !is_supported || !memory_length.is_power_of_two() {
            return None;
        }
        let flags = [
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ];
        let module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
        Some(Self {
            module,
            functions: FxHashMap::default(),
            half: memory_length / 2,
            serve: serve as usize,
            has_failed: false,
        })
    }

    pub fn into_module(self) -> JITModule {
        self.module
    }

    /// The address of a routine's machine code. Those that it calls are translated too.
    pub fn compile(&mut self, routine: RoutineId, routines: &[Routine]) -> Option<*const u8> {
        // After a failure, the module may hold functions that are declared but not defined.
        if !self.has_failed {
            self.has_failed = self.define_all(routine, routines).is_none();
        }
        debug_assert!(!self.has_failed);
        if self.has_failed {
            return None;
        }
        Some(self.module.get_finalized_function(self.functions[&routine]))
    }

    fn define_all(&mut self, first: RoutineId, routines: &[Routine]) -> Option<()> {
        let mut new = Vec::new();
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            if !self.functions.contains_key(&id) {
                let signature = self.signature_of(&routines[id.index()]);
                self.functions.insert(id, self.module.declare_anonymous_function(&signature).ok()?);
                pending.extend(routines[id.index()].callees());
                new.push(id);
            }
        }
        let mut context = self.module.make_context();
        let mut builder_context = FunctionBuilderContext::new();
        for id in new {
            let routine = &routines[id.index()];
            context.func.signature = self.signature_of(routine);
            let builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
            Function::new(self, builder, routine).translate(routine);
            self.module.define_function(self.functions[&id], &mut context).ok()?;
            self.module.clear_context(&mut context);
        }
        self.module.finalize_definitions().ok()
    }

    /// A routine with no parameter is given a dummy, so that all entry points have one type.
    fn signature_of(&self, routine: &Routine) -> Signature {
        self.signature(FIXED_PARAMETERS + routine.parameters.max(1))
    }

    fn signature(&self, parameters: usize) -> Signature {
        let mut signature = self.module.make_signature();
        signature.params = vec![AbiParam::new(I64); parameters];
        signature.returns = vec![AbiParam::new(I64)];
        signature
    }
}

/// A routine that is being translated.
struct Function<'f> {
    translator: &'f mut Translator,
    builder: FunctionBuilder<'f>,
    /// For each register, its value in the type of the instruction that made it: an int, a float, or
    /// the byte of a comparison.
    values: Vec<Option<Value>>,
    variables: Vec<Option<Variable>>,
    /// For each reason, the block that declines. The block for `None` keeps the reason that a callee left.
    declines: FxHashMap<Option<DeclineReason>, ir::Block>,
    memory: Value,
    call: Value,
    stack: Value,
}

impl<'f> Function<'f> {
    fn new(translator: &'f mut Translator, mut builder: FunctionBuilder<'f>, routine: &Routine) -> Self {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        let mut values = vec![None; routine.is_variable.len()];
        for (value, &parameter) in
            values[1..=routine.parameters].iter_mut().zip(&parameters[FIXED_PARAMETERS..])
        {
            *value = Some(parameter);
        }
        let mut variables = Vec::new();
        for &is_variable in &routine.is_variable {
            variables.push(if is_variable { Some(builder.declare_var(I64)) } else { None });
        }
        let stack = builder.ins().iadd_imm_s(parameters[2], -routine.frame());
        let declines = FxHashMap::default();
        Self {
            translator,
            builder,
            values,
            variables,
            declines,
            memory: parameters[0],
            call: parameters[1],
            stack,
        }
    }

    fn translate(mut self, routine: &Routine) {
        // A routine that calls none can overrun by only its own frame.
        if !routine.callees().is_empty() {
            let has_stack = self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, self.stack, 0);
            self.guard(has_stack, Some(DeclineReason::Limit));
        }
        let blocks: Vec<ir::Block> = routine.blocks.iter().map(|_| self.builder.create_block()).collect();
        self.builder.ins().jump(blocks[0], &[]);
        for (block, &label) in routine.blocks.iter().zip(&blocks) {
            self.builder.switch_to_block(label);
            for instruction in &block.instructions {
                self.instruction(instruction);
            }
            match block.exit {
                Exit::Jump(target) => self.builder.ins().jump(blocks[target.index()], &[]),
                Exit::Branch(test, yes, no) => {
                    let test = self.test(test);
                    self.builder.ins().brif(test, blocks[yes.index()], &[], blocks[no.index()], &[])
                }
                Exit::Return(result) => {
                    let result = self.int(result);
                    self.builder.ins().return_(&[result])
                }
                Exit::Decline(reason) => {
                    let decline = self.decline(Some(reason));
                    self.builder.ins().jump(decline, &[])
                }
            };
        }
        for (reason, block) in std::mem::take(&mut self.declines) {
            self.builder.switch_to_block(block);
            if let Some(reason) = reason {
                self.instruction(&Instruction::Store {
                    at: Address::at(REASON),
                    value: reason.encode().into(),
                });
            }
            let declined = self.int(DECLINED.into());
            self.builder.ins().return_(&[declined]);
        }
        self.builder.seal_all_blocks();
        self.builder.finalize(self.translator.module.target_config());
    }

    fn decline(&mut self, reason: Option<DeclineReason>) -> ir::Block {
        *self.declines.entry(reason).or_insert_with(|| {
            let block = self.builder.create_block();
            self.builder.set_cold_block(block);
            block
        })
    }

    fn guard(&mut self, test: Value, reason: Option<DeclineReason>) {
        let pass = self.builder.create_block();
        let decline = self.decline(reason);
        self.builder.ins().brif(test, pass, &[], decline, &[]);
        self.builder.switch_to_block(pass);
    }

    fn read(&mut self, arg: Arg) -> Value {
        let register = match arg {
            Arg::Constant(value) => return self.builder.ins().iconst(I64, value),
            Arg::Register(register) => register.index(),
        };
        match (self.variables[register], self.values[register]) {
            (Some(variable), _) => self.builder.use_var(variable),
            (None, Some(value)) => value,
            (None, None) => unreachable!("a register is assigned before it is read"),
        }
    }

    fn int(&mut self, arg: Arg) -> Value {
        let value = self.read(arg);
        match self.builder.func.dfg.value_type(value) {
            F64 => self.builder.ins().bitcast(I64, MemFlagsData::new(), value),
            I8 => self.builder.ins().uextend(I64, value),
            _ => value,
        }
    }

    fn float(&mut self, arg: Arg) -> Value {
        let value = self.read(arg);
        if self.builder.func.dfg.value_type(value) == F64 {
            return value;
        }
        let bits = self.int(arg);
        self.builder.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    /// A comparison is left as it is, so that Cranelift can fuse it with the branch.
    fn test(&mut self, arg: Arg) -> Value {
        let value = self.read(arg);
        if self.builder.func.dfg.value_type(value) == I8 { value } else { self.int(arg) }
    }

    fn write(&mut self, to: Register, value: Value) {
        match self.variables[to.index()] {
            Some(variable) => self.builder.def_var(variable, value),
            None => self.values[to.index()] = Some(value),
        }
    }

    /// A pointer and an offset. Both the base and the index are below half of memory.
    fn address(&mut self, at: Address) -> (Value, i32) {
        let mask = self.translator.half as i64 - 1;
        assert!(i64::from(at.base) <= mask && mask < 1 << 26);
        let shift = if at.is_byte { 0 } else { 3 };
        let base = i64::from(at.base) * 8;
        if let Arg::Constant(index) = at.index {
            return (self.memory, (base + ((index & mask) << shift)) as i32);
        }
        let index = self.int(at.index);
        let index = self.builder.ins().band_imm_s(index, mask);
        let shift = self.builder.ins().iconst(I64, shift);
        let offset = if at.is_byte { index } else { self.builder.ins().ishl(index, shift) };
        (self.builder.ins().iadd(self.memory, offset), base as i32)
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let flags = MemFlagsData::trusted();
        let (to, value) = match *instruction {
            Instruction::Copy { to, from } => (to, self.int(from)),
            Instruction::Compute { op, to, a, b } => (to, self.compute(op, a, b)),
            Instruction::Select { to, test, a, b } => {
                let test = self.test(test);
                let a = self.int(a);
                let b = self.int(b);
                (to, self.builder.ins().select(test, a, b))
            }
            Instruction::Load { to, at } => {
                let (pointer, offset) = self.address(at);
                let load = self.builder.ins();
                let value = if at.is_byte {
                    load.uload8(I64, flags, pointer, offset)
                } else {
                    load.load(I64, flags, pointer, offset)
                };
                (to, value)
            }
            Instruction::Store { at, value } => {
                let value = self.int(value);
                let (pointer, offset) = self.address(at);
                if at.is_byte {
                    self.builder.ins().istore8(flags, value, pointer, offset);
                } else {
                    self.builder.ins().store(flags, value, pointer, offset);
                }
                return;
            }
            Instruction::Guard { test, reason } => {
                let test = self.test(test);
                self.guard(test, Some(reason));
                return;
            }
            Instruction::Call { to, routine, ref args } => {
                let mut values = vec![self.memory, self.call, self.stack];
                values.extend(args.iter().map(|&arg| self.int(arg)));
                if args.is_empty() {
                    // The dummy argument, which is never read.
                    values.push(self.stack);
                }
                let id = self.translator.functions[&routine];
                let callee = self.translator.module.declare_func_in_func(id, self.builder.func);
                let call = self.builder.ins().call(callee, &values);
                (to, self.result_of(call))
            }
            Instruction::Service { to, service } => {
                let signature = self.builder.import_signature(self.translator.signature(2));
                let serve = self.int(Arg::Constant(self.translator.serve as i64));
                let service = self.int(Arg::Constant(service.0.into()));
                let call = self.builder.ins().call_indirect(signature, serve, &[self.call, service]);
                (to, self.result_of(call))
            }
        };
        self.write(to, value);
    }

    /// The result of a call. If the callee declined, this routine declines too.
    fn result_of(&mut self, call: ir::Inst) -> Value {
        let result = self.builder.inst_results(call)[0];
        let has_answered = self.builder.ins().icmp_imm_s(IntCC::NotEqual, result, DECLINED);
        self.guard(has_answered, None);
        result
    }

    fn compute(&mut self, op: Op, a: Arg, b: Arg) -> Value {
        if let Some(result) = self.compute_on_floats(op, a, b) {
            return result;
        }
        let a = self.int(a);
        let mut b = self.int(b);
        if op == Op::Divide {
            let one = self.int(Arg::ONE);
            b = self.builder.ins().smax(b, one);
        }
        let ins = self.builder.ins();
        match op {
            Op::Add => ins.iadd(a, b),
            Op::Subtract => ins.isub(a, b),
            Op::Multiply => ins.imul(a, b),
            Op::Divide => ins.sdiv(a, b),
            Op::And => ins.band(a, b),
            Op::Or => ins.bor(a, b),
            Op::Xor => ins.bxor(a, b),
            Op::ShiftLeft => ins.ishl(a, b),
            Op::ShiftRight => ins.ushr(a, b),
            Op::Min => ins.smin(a, b),
            Op::Max => ins.smax(a, b),
            Op::Equal => ins.icmp(IntCC::Equal, a, b),
            Op::NotEqual => ins.icmp(IntCC::NotEqual, a, b),
            Op::Less => ins.icmp(IntCC::SignedLessThan, a, b),
            Op::AtMost => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Op::Below => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Op::AddOverflows => ins.sadd_overflow(a, b).1,
            Op::SubtractOverflows => ins.ssub_overflow(a, b).1,
            Op::MultiplyOverflows => ins.smul_overflow(a, b).1,
            Op::CountOnes => ins.popcnt(a),
            Op::TrailingZeros => ins.ctz(a),
            Op::ToFloat => ins.fcvt_from_sint(F64, a),
            _ => unreachable!("{op:?} is on floats"),
        }
    }

    fn compute_on_floats(&mut self, op: Op, a: Arg, b: Arg) -> Option<Value> {
        let emit: fn(&mut FunctionBuilder, Value, Value) -> Value = match op {
            Op::FloatAdd => |builder, a, b| builder.ins().fadd(a, b),
            Op::FloatSubtract => |builder, a, b| builder.ins().fsub(a, b),
            Op::FloatMultiply => |builder, a, b| builder.ins().fmul(a, b),
            Op::FloatDivide => |builder, a, b| builder.ins().fdiv(a, b),
            Op::FloatEqual => |builder, a, b| builder.ins().fcmp(FloatCC::Equal, a, b),
            Op::FloatLess => |builder, a, b| builder.ins().fcmp(FloatCC::LessThan, a, b),
            Op::FloatAtMost => |builder, a, b| builder.ins().fcmp(FloatCC::LessThanOrEqual, a, b),
            Op::Truncate => |builder, a, _| builder.ins().fcvt_to_sint_sat(I64, a),
            Op::Floor => |builder, a, _| builder.ins().floor(a),
            Op::Ceil => |builder, a, _| builder.ins().ceil(a),
            Op::Round => |builder, a, _| builder.ins().nearest(a),
            Op::Sqrt => |builder, a, _| builder.ins().sqrt(a),
            _ => return None,
        };
        let a = self.float(a);
        let b = self.float(b);
        Some(emit(&mut self.builder, a, b))
    }
}
