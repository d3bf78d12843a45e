//! How native functions are called, by each other and by the runtime.
//!
//! A *body* takes its arguments in machine registers, and gives a status and then its results. It
//! uses Cranelift's own tail-calling convention, which is the same on every system. An *entry*
//! wraps a body in the system's C convention, for the runtime to call with slots in memory.

use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{AbiParam, FuncRef, InstBuilder, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::FunctionBuilder;
use turmeric_bytecode::{Function, Kind, Pc};

/// Where in a function native code takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Start {
    /// The body's arguments are the function's.
    Top,
    /// The body's one argument points to the interpreter's registers.
    Loop(Pc),
}

impl Start {
    pub fn pc(self) -> Pc {
        match self {
            Self::Top => 0,
            Self::Loop(pc) => pc,
        }
    }
}

pub fn machine_type(kind: Kind) -> Type {
    match kind {
        Kind::Ref | Kind::Int => I64,
        Kind::F64 => F64,
        Kind::F32 => F32,
    }
}

pub fn slot_offset(index: usize) -> usize {
    index * size_of::<u64>()
}

pub fn signature(
    call_conv: CallConv,
    parameters: impl IntoIterator<Item = Type>,
    results: impl IntoIterator<Item = Type>,
) -> Signature {
    Signature {
        params: parameters.into_iter().map(AbiParam::new).collect(),
        returns: results.into_iter().map(AbiParam::new).collect(),
        call_conv,
    }
}

pub fn body(parameters: impl IntoIterator<Item = Type>, results: &[Kind]) -> Signature {
    let results = results.iter().copied().map(machine_type);
    signature(CallConv::Tail, parameters, [I32].into_iter().chain(results))
}

pub fn body_of(function: &Function, start: Start) -> Signature {
    let turmeric_bytecode::Signature { params, results } = &function.signature;
    match start {
        Start::Top => body(params.iter().copied().map(machine_type), results),
        Start::Loop(_) => body([I64], results),
    }
}

/// That of the runtime's `Entry`: the thread, the registers, the results and the start.
pub fn entry(isa: &dyn TargetIsa) -> Signature {
    signature(isa.default_call_conv(), [I64, I64, I64, I32], [I32])
}

/// Fills in the builder's function, whose signature is [`entry`]'s.
pub fn build_entry(
    mut builder: FunctionBuilder,
    isa: &dyn TargetIsa,
    function: &Function,
    start: Start,
    body: FuncRef,
) {
    let [first, done, left] = [(); 3].map(|()| builder.create_block());
    builder.append_block_params_for_function_params(first);
    builder.switch_to_block(first);
    let [thread, registers, results, _] = builder.block_params(first)[..] else {
        unreachable!("an entry has four parameters")
    };
    let flags = MemFlagsData::trusted();
    let load = |(index, &kind)| {
        builder.ins().load(machine_type(kind), flags, registers, slot_offset(index) as i32)
    };
    let arguments = match start {
        Start::Top => function.signature.params.iter().enumerate().map(load).collect(),
        Start::Loop(_) => vec![registers],
    };

    // C expects the pinned register back, and Cranelift does not save it.
    let saved = builder.ins().get_pinned_reg(I64);
    builder.ins().set_pinned_reg(thread);
    let call = builder.ins().call(body, &arguments);
    builder.ins().set_pinned_reg(saved);
    let given = builder.inst_results(call).to_vec();
    let status = given[0];
    builder.ins().brif(status, left, &[], done, &[]);

    builder.switch_to_block(done);
    for (index, &value) in given[1..].iter().enumerate() {
        let value = fill_slot(&mut builder, value);
        builder.ins().store(flags, value, results, slot_offset(index) as i32);
    }
    builder.ins().jump(left, &[]);
    builder.switch_to_block(left);
    builder.ins().return_(&[status]);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
}

/// Widens an `f32` with the zeros that the rest of its slot must hold.
pub fn fill_slot(builder: &mut FunctionBuilder, value: Value) -> Value {
    if builder.func.dfg.value_type(value) != F32 {
        return value;
    }
    let low = builder.ins().bitcast(I32, MemFlagsData::new(), value);
    builder.ins().uextend(I64, low)
}
