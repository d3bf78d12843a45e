//! Linked code: programs, and the functions in them.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use turmeric_bytecode::{
    self as bytecode, ConstantId, ExternId, FrameMaps, FunctionId, GlobalIndex, HostId, NativeId,
    Pc, Unit,
};

use crate::backend::{Backend, Entry};
use crate::interpreter::{Body, Op};
use crate::link::Global;
use crate::shared_functions::Socket;
use crate::{Native, Signature, Slot, StackFrame};

/// A unit, and what linking found for its tables. It never moves.
pub struct Linked {
    pub(crate) unit: Arc<Unit>,
    pub(crate) codes: Box<[Code]>,
    pub(crate) constants: Box<[Slot]>,
    pub(crate) natives: Box<[Native]>,
    pub(crate) host_calls: Box<[Native]>,
    pub(crate) externs: Box<[Arc<Socket>]>,
    pub(crate) globals: Box<[Arc<Global>]>,
    pub(crate) backend: Option<Arc<dyn Backend>>,
    /// For the back end's own use. It is dropped with the program, when none of it is running.
    pub native_code: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Linked {
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// Whether anything but this program holds its unit.
    pub fn shares_unit(&self) -> bool {
        Arc::strong_count(&self.unit) > 1
    }

    pub fn code(&self, id: FunctionId) -> &Code {
        &self.codes[id.index()]
    }

    pub fn constant(&self, id: ConstantId) -> Slot {
        self.constants[id.index()]
    }

    pub fn native(&self, id: NativeId) -> &Native {
        &self.natives[id.index()]
    }

    pub fn host_call(&self, id: HostId) -> &Native {
        &self.host_calls[id.index()]
    }

    /// Where the address of a shared function's [`Code`] is kept.
    pub fn socket(&self, id: ExternId) -> &Socket {
        &self.externs[id.index()]
    }

    /// The address of a global's first slot.
    pub fn global(&self, index: GlobalIndex) -> *mut Slot {
        self.globals[index.index()].slots()
    }
}

/// A loop's header, and its native [`Entry`] or null.
type InnerEntry = (Pc, AtomicPtr<u8>);

/// One function of a linked program.
#[repr(C)]
pub struct Code {
    /// For the back end's own use: its calling convention's address of this function, or null.
    pub direct: AtomicPtr<u8>,
    /// The native [`Entry`] at the start, or null.
    pub(crate) entry: AtomicPtr<u8>,
    /// The interpreter's first operation. Until the first call, it is one that makes the rest.
    pub(crate) start: AtomicPtr<Op>,
    /// The slots in a frame: the registers, and then room to pass values to natives.
    pub(crate) frame_slots: usize,
    /// The calls and loop passes left until the function is hot.
    pub(crate) until_hot: AtomicU32,
    pub(crate) id: FunctionId,
    pub(crate) linked: *const Linked,
    function: *const bytecode::Function,
    /// The native entries past the start, sorted.
    inner_entries: OnceLock<Box<[InnerEntry]>>,
    pub(crate) body: OnceLock<Body>,
    maps: OnceLock<FrameMaps>,
    /// For the host's own use: what it has found out about the code.
    pub host_note: OnceLock<u8>,
}

// SAFETY: the pointers are into the immutable program that holds the code.
unsafe impl Send for Code {}
// SAFETY: as above.
unsafe impl Sync for Code {}

impl Code {
    /// `unit` and `linked` are where the program will stay for as long as the code exists.
    pub(crate) fn new(linked: *const Linked, unit: &Unit, id: FunctionId, until_hot: u32) -> Self {
        Self {
            direct: AtomicPtr::new(null_mut()),
            entry: AtomicPtr::new(null_mut()),
            start: AtomicPtr::new(Op::first_call()),
            frame_slots: Body::frame_slots(&unit[id]),
            until_hot: AtomicU32::new(until_hot),
            id,
            linked,
            function: &unit[id],
            inner_entries: OnceLock::new(),
            body: OnceLock::new(),
            maps: OnceLock::new(),
            host_note: OnceLock::new(),
        }
    }

    pub fn id(&self) -> FunctionId {
        self.id
    }

    pub fn linked(&self) -> &Linked {
        // SAFETY: the program holds this code.
        unsafe { &*self.linked }
    }

    pub fn program(&self) -> Program {
        // SAFETY: the program holds this code, and is in an `Arc`.
        unsafe {
            Arc::increment_strong_count(self.linked);
            Program(Arc::from_raw(self.linked))
        }
    }

    #[inline]
    pub fn bytecode(&self) -> &bytecode::Function {
        // SAFETY: the program holds both.
        unsafe { &*self.function }
    }

    pub fn frame_maps(&self) -> &FrameMaps {
        self.maps.get_or_init(|| FrameMaps::new(self.bytecode()))
    }

    pub(crate) fn inner_entries(&self) -> &[InnerEntry] {
        self.inner_entries.get_or_init(|| {
            let mut points = Vec::new();
            for (pc, instruction) in (0..).zip(&self.bytecode().code) {
                points.extend(instruction.targets().filter(|&target| 0 < target && target <= pc));
            }
            points.sort_unstable();
            points.dedup();
            points.into_iter().map(|pc| (pc, AtomicPtr::new(null_mut()))).collect()
        })
    }

    /// Where the interpreter looks for native code: 0, and then each loop header.
    pub fn entry_points(&self) -> impl Iterator<Item = Pc> {
        std::iter::once(0).chain(self.inner_entries().iter().map(|(pc, _)| *pc))
    }

    pub(crate) fn entry_at(&self, pc: Pc) -> Option<&AtomicPtr<u8>> {
        if pc == 0 {
            return Some(&self.entry);
        }
        let entries = self.inner_entries();
        Some(&entries[entries.binary_search_by_key(&pc, |entry| entry.0).ok()?].1)
    }

    /// Publishes native code for one of the [`Self::entry_points`], from any thread.
    ///
    /// # Safety
    /// The code means what the bytecode does, and lasts as long as the program.
    pub unsafe fn set_entry(&self, pc: Pc, entry: Entry) {
        if let Some(place) = self.entry_at(pc) {
            place.store(entry as *mut u8, Ordering::Release);
        }
    }

    /// The script's calls that an instruction stands in, innermost first.
    pub(crate) fn stack_frames(&self, pc: Pc) -> impl Iterator<Item = StackFrame> {
        let chain = self.linked().unit.inline_chain(self.bytecode().positions[pc as usize]);
        chain.filter(|position| !position.library).map(|position| StackFrame {
            function: position.function.clone(),
            file: position.file.clone(),
            line: position.current_line(),
        })
    }

    /// Where the function starts, even if it is one that stack traces leave out.
    pub fn definition(&self) -> Option<StackFrame> {
        let position =
            self.linked().unit.inline_chain(*self.bytecode().positions.first()?).last()?;
        let (function, file) = (position.function.clone(), position.file.clone());
        Some(StackFrame { function, file, line: position.current_line() })
    }
}

/// A linked unit. Its closures, tasks and functions keep it alive.
#[derive(Clone)]
pub struct Program(pub(crate) Arc<Linked>);

impl Program {
    /// # Panics
    /// If the unit has no such function.
    pub fn function(&self, id: FunctionId) -> Function {
        Function { code: self.code(id), program: self.clone() }
    }
}

impl std::ops::Deref for Program {
    type Target = Linked;

    fn deref(&self) -> &Linked {
        &self.0
    }
}

/// A function that the host can call.
#[derive(Clone)]
pub struct Function {
    code: *const Code,
    program: Program,
}

// SAFETY: the pointer is into the program, which can be shared.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    #[inline(always)]
    pub fn code(&self) -> &Code {
        // SAFETY: `self` keeps the program alive.
        unsafe { &*self.code }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// A way back to this function that does not keep its program alive.
    pub fn weakly(&self) -> impl FnOnce() -> Option<Self> + Send + use<> {
        let (program, id) = (Arc::downgrade(&self.program.0), self.code().id());
        move || Some(Program(program.upgrade()?).function(id))
    }

    pub fn name(&self) -> &str {
        &self.code().bytecode().name
    }

    #[inline]
    pub fn signature(&self) -> &Signature {
        &self.code().bytecode().signature
    }
}
