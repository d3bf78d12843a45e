//! Shorthand for the IR that every part of the translator emits: blocks, memory and helper calls.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AliasRegionData, Block, BlockArg, InstBuilder, InstructionData, MemFlagsData, Opcode, SigRef,
    Signature, Type, Value,
};
use cranelift_frontend::FuncInstBuilder;
use turmeric_bytecode::{Kind, Reg};

use super::Translator;
use crate::convention::{self, machine_type, slot_offset};

/// Memory that no store to another region can change, so that Cranelift can reuse what it loaded.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    /// What the runtime keeps about objects and the thread, apart from the two below.
    Runtime,
    Counts,
    VecHeaders,
    Elements,
    /// Those of records, closures and frames.
    Slots,
    Globals,
    State,
    /// What shortcuts reach.
    Host,
}

impl<'a> Translator<'a> {
    pub(super) fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    pub(super) fn integer(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    pub(super) fn address<T>(&mut self, pointer: *const T) -> Value {
        self.integer(pointer.expose_provenance() as u64)
    }

    /// The value, if it is plainly a constant.
    pub(super) fn known(&self, value: Value) -> Option<i64> {
        let dfg = &self.builder.func.dfg;
        match dfg.insts[dfg.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    pub(super) fn thread(&mut self) -> Value {
        self.ins().get_pinned_reg(I64)
    }

    /// Goes on in a block that nothing further will jump to.
    pub(super) fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// A block where paths meet, each bringing values of these types.
    pub(super) fn join_block(&mut self, types: &[Type]) -> Block {
        let block = self.builder.create_block();
        for &ty in types {
            self.builder.append_block_param(block, ty);
        }
        block
    }

    pub(super) fn jump(&mut self, block: Block, values: &[Value]) {
        let arguments: Vec<BlockArg> = values.iter().map(|&value| value.into()).collect();
        self.ins().jump(block, &arguments);
    }

    /// Ends the last path into a [`Self::join_block`], and goes on there.
    pub(super) fn join(&mut self, block: Block, values: &[Value]) -> Vec<Value> {
        self.jump(block, values);
        self.enter(block);
        self.builder.block_params(block)[..values.len()].to_vec()
    }

    /// Goes on only if a value is not zero.
    pub(super) fn unless_zero(&mut self, value: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.ins().brif(value, next, &[], otherwise, &[]);
        self.enter(next);
    }

    /// Goes on only if a value is zero.
    pub(super) fn if_zero(&mut self, value: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.ins().brif(value, otherwise, &[], next, &[]);
        self.enter(next);
    }

    /// Emits a cold path, which must end in a jump, and goes on where the condition is false.
    pub(super) fn rarely(&mut self, condition: Value, path: impl FnOnce(&mut Self)) {
        let (rare, usual) = (self.cold_block(), self.builder.create_block());
        self.ins().brif(condition, rare, &[], usual, &[]);
        self.enter(rare);
        path(self);
        self.enter(usual);
    }

    pub(super) fn flags(&mut self, region: Region) -> MemFlagsData {
        let regions = &mut self.builder.func.dfg.alias_regions;
        let region = regions.get(region as u32).unwrap_or_else(|| {
            let description = format!("{region:?}").into();
            regions.insert(AliasRegionData { user_id: region as u32, description })
        });
        MemFlagsData::trusted().with_alias_region(Some(region))
    }

    pub(super) fn load(&mut self, ty: Type, region: Region, base: Value, offset: usize) -> Value {
        let flags = self.flags(region);
        self.ins().load(ty, flags, base, offset as i32)
    }

    pub(super) fn store(&mut self, value: Value, region: Region, base: Value, offset: usize) {
        let flags = self.flags(region);
        self.ins().store(flags, value, base, offset as i32);
    }

    /// Loads registers from consecutive slots.
    pub(super) fn load_into(
        &mut self,
        registers: &[Reg],
        region: Region,
        base: Value,
        offset: usize,
    ) {
        for (index, &register) in registers.iter().enumerate() {
            let ty = machine_type(self.kind(register));
            let value = self.load(ty, region, base, offset + slot_offset(index));
            self.set(register, value);
        }
    }

    /// Stores registers in consecutive slots that hold nothing yet.
    pub(super) fn initialise(
        &mut self,
        registers: &[Reg],
        region: Region,
        base: Value,
        offset: usize,
    ) {
        for (index, &register) in registers.iter().enumerate() {
            let value = self.get(register);
            let value = convention::fill_slot(&mut self.builder, value);
            self.store(value, region, base, offset + slot_offset(index));
        }
    }

    /// Stores registers over slots of the same kinds. Freeing can run any code, which must find
    /// the new value whole, so the old references are released last.
    pub(super) fn overwrite(
        &mut self,
        registers: &[Reg],
        region: Region,
        base: Value,
        offset: usize,
    ) {
        let mut replaced = Vec::new();
        for (index, &register) in registers.iter().enumerate() {
            if self.kind(register) == Kind::Ref {
                replaced.push(self.load(I64, region, base, offset + slot_offset(index)));
            }
            let value = self.get(register);
            self.store(value, region, base, offset + slot_offset(index));
        }
        for object in replaced {
            self.release(object);
        }
    }

    pub(super) fn import(&mut self, signature: Signature) -> SigRef {
        let import = |signature: &Signature| self.builder.import_signature(signature.clone());
        *self.signatures.entry(signature).or_insert_with_key(import)
    }

    /// Calls an `extern "C"` function.
    pub(super) fn call_helper(
        &mut self,
        address: *const (),
        args: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let callee = self.address(address);
        self.call_address(callee, args, results)
    }

    pub(super) fn call_address(
        &mut self,
        callee: Value,
        args: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let parameters = args.iter().map(|&value| self.builder.func.dfg.value_type(value));
        let signature = convention::signature(
            self.isa.default_call_conv(),
            parameters,
            results.iter().copied(),
        );
        let signature = self.import(signature);
        let call = self.ins().call_indirect(signature, callee, args);
        self.builder.inst_results(call).to_vec()
    }
}
