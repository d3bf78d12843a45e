//! The machine code of one linked unit: making it, publishing it and freeing it.
#![allow(unsafe_code)]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use cranelift_codegen::ir::FuncRef;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, ir};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleError, default_libcall_names};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use turmeric_bytecode::{Function, FunctionId, Instruction, Pc};
use turmeric_runtime::backend::{Code, Entry};

use crate::convention::{self, Start};
use crate::translate::translate;

/// Longer functions stay interpreted: compiling them would take seconds.
const MAX_INSTRUCTIONS: usize = 20_000;
/// A native frame has a slot for each register, and must fit the stack that the runtime reserves.
const MAX_REGISTERS: usize = 2_000;

/// None on a processor that Cranelift does not know, or whose addresses are not a slot wide.
static ISA: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let choices = [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_pinned_reg", "true"),
        // Tail calls need these.
        ("preserve_frame_pointers", "true"),
        ("enable_multi_ret_implicit_sret", "true"),
        // Windows grows a stack only page by page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        // Nothing unwinds through native code.
        ("unwind_info", "false"),
    ];
    for (name, value) in choices {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    matches!(isa.name(), "x64" | "aarch64").then_some(isa)
});

/// Set once the system has refused executable memory, so that no more time is spent compiling.
static IS_REFUSED: AtomicBool = AtomicBool::new(false);

/// Why an entry point stays with the interpreter.
pub enum Refusal {
    /// The function is too large, or yields.
    Unsuitable,
    /// This processor or this system cannot run generated code.
    Platform,
    Fault(String),
}

impl From<ModuleError> for Refusal {
    fn from(error: ModuleError) -> Self {
        match error {
            ModuleError::Allocation { .. } | ModuleError::Backend(_) => {
                IS_REFUSED.store(true, Ordering::Relaxed);
                Self::Platform
            }
            ModuleError::Compilation(
                CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge,
            ) => Self::Unsuitable,
            error => Self::Fault(format!("{error:?}")),
        }
    }
}

/// It lives in its unit, and is dropped with it.
#[derive(Default)]
pub struct NativeCode {
    /// Locked apart from the module, so that asking never waits for compiling.
    claimed: Mutex<FxHashSet<(FunctionId, Pc)>>,
    module: Mutex<Option<JITModule>>,
}

impl Drop for NativeCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().take() {
            // SAFETY: the runtime drops a unit only when nothing can be running it, and only the
            // unit's own functions hold addresses in this module.
            unsafe { module.free_memory() };
        }
    }
}

impl NativeCode {
    fn of(code: &Code) -> &Self {
        let stored = code.linked().native_code.get_or_init(|| Box::new(Self::default()));
        stored.downcast_ref().expect("a unit has one back end")
    }

    /// True the first time that an entry point is asked for.
    pub fn claim(code: &Code, pc: Pc) -> bool {
        Self::of(code).claimed.lock().insert((code.id(), pc))
    }

    /// Compiles an entry point and hands it to the runtime.
    pub fn compile(code: &Code, start: Start) -> Result<(), Refusal> {
        let function = code.bytecode();
        if !is_suitable(function) {
            return Err(Refusal::Unsuitable);
        }
        let isa = ISA
            .as_ref()
            .filter(|_| !IS_REFUSED.load(Ordering::Relaxed))
            .ok_or(Refusal::Platform)?;
        let mut module = Self::of(code).module.lock();
        let new = || JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let module = module.get_or_insert_with(new);

        // Profilers show these names.
        let name = format!("{}#{}@{}", function.name, code.id().0, start.pc());
        let body = module.declare_function(
            &name,
            Linkage::Local,
            &convention::body_of(function, start),
        )?;
        let entry = module.declare_function(
            &format!("{name} entry"),
            Linkage::Local,
            &convention::entry(&**isa),
        )?;
        define(module, body, body, |builder, isa, itself| {
            translate(builder, isa, code, start, itself)
        })?;
        define(module, entry, body, |builder, isa, body| {
            convention::build_entry(builder, isa, function, start, body);
        })?;
        module.finalize_definitions()?;

        if start == Start::Top {
            code.direct.store(module.get_finalized_function(body).cast_mut(), Ordering::Release);
        }
        let entry = module.get_finalized_function(entry);
        // SAFETY: the entry has `Entry`'s signature, was translated from this function for this
        // start, and is freed only with the unit.
        unsafe { code.set_entry(start.pc(), std::mem::transmute::<*const u8, Entry>(entry)) };
        Ok(())
    }
}

fn is_suitable(function: &Function) -> bool {
    let yields = |instruction: &Instruction| matches!(instruction, Instruction::Yield { .. });
    function.code.len() <= MAX_INSTRUCTIONS
        && function.registers.len() <= MAX_REGISTERS
        && !function.code.iter().any(yields)
}

/// Builds and compiles a declared function, which may call `callee`.
fn define(
    module: &mut JITModule,
    id: FuncId,
    callee: FuncId,
    build: impl FnOnce(FunctionBuilder, &dyn TargetIsa, FuncRef),
) -> Result<(), Refusal> {
    let mut context = module.make_context();
    let function: &mut ir::Function = &mut context.func;
    function.signature = module.declarations().get_function_decl(id).signature.clone();
    let reference = module.declare_func_in_func(callee, function);
    // Two mappings can be further apart than a near call reaches.
    function.dfg.ext_funcs[reference].colocated = id == callee;
    build(
        FunctionBuilder::new(function, &mut FunctionBuilderContext::new()),
        module.isa(),
        reference,
    );
    Ok(module.define_function(id, &mut context)?)
}
