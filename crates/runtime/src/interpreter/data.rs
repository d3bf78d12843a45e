//! The general form of each instruction that pushes no frame.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use turmeric_bytecode::{BinaryOp, Callee, Instruction, Kind, Operand, Reg, UnaryOp};

use super::effects::{self, Continuation};
use super::generator::{self, Generator};
use super::{Frame, arithmetic, unwind};
use crate::code::Code;
use crate::heap::{
    ClosureObject, Header, InstanceObject, RecordObject, Shape, VectorObject, release, retain,
};
use crate::value::borrow_handle;
use crate::{
    Binding, Closure, Future, Ref, Slot, Status, Symbol, Thread, Values, Vector, error, to_index,
};

/// Registers, with the function that says what they are.
#[derive(Clone, Copy)]
pub(super) struct Registers<'a> {
    pub(super) code: &'a Code,
    pub(super) frame: Frame,
}

impl<'a> Registers<'a> {
    pub(super) fn kind(self, register: Reg) -> Kind {
        self.code.bytecode().registers[register.index()]
    }

    pub(super) fn count_refs(self, registers: &[Reg]) -> usize {
        registers.iter().filter(|&&register| self.kind(register) == Kind::Ref).count()
    }

    pub(super) unsafe fn slots(self, registers: &[Reg]) -> SmallVec<[Slot; 16]> {
        registers.iter().map(|&register| self.frame.get(register)).collect()
    }

    /// Copies of the registers' values.
    pub(super) unsafe fn values(self, registers: &[Reg]) -> Values {
        let kinds: SmallVec<[Kind; 16]> = registers.iter().map(|&at| self.kind(at)).collect();
        Values::from_borrowed(&self.slots(registers), &kinds)
    }

    pub(super) unsafe fn handle<T: crate::Handle>(self, register: Reg) -> Result<&'a T, String> {
        borrow_handle(self.frame.0.add(register.index()))
    }

    unsafe fn operand(self, operand: Operand) -> Slot {
        match operand {
            Operand::Reg(register) => self.frame.get(register),
            Operand::Bits(bits) => Slot(bits),
        }
    }

    /// Moves values into slots, and only then releases what those held.
    unsafe fn store(self, values: &[Reg], to: *mut Slot) {
        let mut replaced = SmallVec::<[Ref; 4]>::new();
        for (index, &value) in values.iter().enumerate() {
            let old = to.add(index).replace(self.frame.get(value));
            if self.kind(value) == Kind::Ref {
                replaced.push(Ref::from_owned(old));
            }
        }
    }

    unsafe fn record(self, record: Reg, slot: u16) -> Result<*mut Slot, String> {
        match self.frame.get(record) {
            Slot::ZERO => Err(error::null("record")),
            object => Ok(RecordObject::slots(object).add(slot.into())),
        }
    }

    unsafe fn state(self, instance: Reg, slot: u32, count: usize) -> Result<*mut Slot, String> {
        let object = self.frame.get(instance).pointer::<InstanceObject>().as_ref();
        let object = object.ok_or_else(|| error::null("script instance"))?;
        if slot as usize + count <= object.len.load(Ordering::Acquire) {
            Ok(object.fields.load(Ordering::Acquire).add(slot as usize))
        } else {
            Err(object.missing_field().into())
        }
    }

    unsafe fn vector(self, vec: Reg) -> Result<&'a mut VectorObject, String> {
        self.handle::<Vector>(vec).map(|vector| &mut *vector.object())
    }

    unsafe fn element(self, vec: Reg, index: Reg, stride: u16) -> Result<*mut Slot, String> {
        let (vector, index) = (self.vector(vec)?, self.frame.get(index).int());
        if to_index(index) >= vector.len {
            return Err(error::out_of_bounds(index, vector.len));
        }
        Ok(vector.data.add(to_index(index) * usize::from(stride)))
    }

    unsafe fn unary(self, op: UnaryOp, src: Reg, dst: Reg) -> Result<Slot, String> {
        let value = self.frame.get(src);
        if let Some(result) = arithmetic::unary(op, self.kind(src), self.kind(dst), value) {
            return Ok(result);
        }
        Ok(match op {
            UnaryOp::Tag => tag(value),
            UnaryOp::IsShared => is_shared(value),
            UnaryOp::TypeName if value == Slot::ZERO => Symbol::new("nil").into(),
            UnaryOp::VecLen => Slot(self.vector(src)?.len as u64),
            UnaryOp::Resumable => self.handle::<Continuation>(src)?.is_resumable().into(),
            UnaryOp::GenDone => self.handle::<Generator>(src)?.is_done().into(),
            UnaryOp::FutureDone => self.handle::<Future>(src)?.is_done().into(),
            // A type's tag is the address of its name.
            _ => value,
        })
    }
}

#[inline(always)]
pub(super) unsafe fn tag(record: Slot) -> Slot {
    Slot(record.pointer::<Header>().as_ref().map_or(0, |header| header.shape.tag().into()))
}

#[inline(always)]
pub(super) unsafe fn is_shared(object: Slot) -> Slot {
    (object != Slot::ZERO && !Ref::borrow(&object).is_unique()).into()
}

#[inline(never)]
unsafe fn call_native(
    thread: &Thread,
    binding: &Binding,
    frame: Frame,
    args: &[Reg],
    results: &[Reg],
) -> Status {
    let (mut near, mut far) = ([MaybeUninit::<Slot>::uninit(); 32], Vec::new());
    let buffer: *mut Slot = if args.len() + results.len() <= near.len() {
        near.as_mut_ptr().cast()
    } else {
        far.reserve(args.len() + results.len());
        far.as_mut_ptr()
    };
    frame.gather(args, buffer);
    let status = (binding.function)(thread, binding.data, buffer, buffer.add(args.len()));
    if status == Status::Done {
        frame.scatter(results, buffer.add(args.len()));
    }
    status
}

/// Does an instruction, unless it is one that pushes a frame or jumps.
pub(super) unsafe fn execute(
    thread: &Thread,
    code: &Code,
    instruction: &Instruction,
    frame: Frame,
) -> Option<Status> {
    let registers = Registers { code, frame };
    Some(match instruction {
        Instruction::Call { callee: Callee::Native(id), args, results } => {
            call_native(thread, &code.linked().native(*id).binding, frame, args, results)
        }
        Instruction::Call { callee: Callee::Host(id), args, results }
        | Instruction::Lookup { host: id, args, results } => {
            call_native(thread, &code.linked().host_call(*id).binding, frame, args, results)
        }
        Instruction::Panic { message, payload } => {
            let parts = message.iter().map(|&part| frame.get(part));
            thread.raise(unwind::panic(parts, registers.values(payload)))
        }
        _ => match attempt(thread, registers, instruction) {
            Ok(true) => Status::Done,
            Ok(false) => return None,
            Err(message) => thread.fail(message),
        },
    })
}

/// Tells whether the instruction is one of this module's.
unsafe fn attempt(
    thread: &Thread,
    at: Registers,
    instruction: &Instruction,
) -> Result<bool, String> {
    use Instruction as I;
    let (frame, linked, heap) = (at.frame, at.code.linked(), &thread.heap);
    match *instruction {
        I::Move { src, dst } => frame.set(dst, at.operand(src)),
        I::Take { src, dst } => frame.set(dst, frame.get(src)),
        I::Constant { constant, dst } => frame.set(dst, linked.constant(constant)),
        I::Retain { reg } => retain(frame.get(reg)),
        I::Release { reg } => release(frame.get(reg)),
        I::Defer { .. } | I::Undefer { .. } | I::Line {} => {}

        I::Unary { op, src, dst } => frame.set(dst, at.unary(op, src, dst)?),
        I::Binary { op, left, right, dst } => {
            let result = arithmetic::binary(op, at.kind(dst), frame.get(left), at.operand(right));
            let divides = matches!(op, BinaryOp::Div | BinaryOp::DivUnsigned);
            frame.set(
                dst,
                result.ok_or(if divides { "division by zero" } else { "modulo by zero" })?,
            );
        }
        I::Compare { test, left, right, dst } => {
            frame.set(
                dst,
                arithmetic::compare(test, at.kind(left), frame.get(left), at.operand(right)),
            );
        }

        I::Record { tag, ref slots, dst } => {
            let record =
                RecordObject::allocate(heap, Shape::new(tag, at.count_refs(slots), slots.len()));
            frame.gather(slots, RecordObject::slots(record));
            frame.set(dst, record);
        }
        I::Load { record, slot, ref dsts } => frame.scatter(dsts, at.record(record, slot)?),
        I::Store { record, slot, ref values } => at.store(values, at.record(record, slot)?),
        I::Closure { function, ref captures, dst } => {
            let shape = Shape::new(Shape::CLOSURE, at.count_refs(captures), captures.len());
            let closure = ClosureObject::allocate(heap, linked.code(function), shape);
            frame.gather(captures, ClosureObject::captures(closure));
            frame.set(dst, closure);
        }
        I::LoadCapture { closure, slot, ref dsts } => {
            frame.scatter(dsts, ClosureObject::captures(frame.get(closure)).add(slot.into()));
        }
        I::LoadGlobal { global, slot, ref dsts } => {
            frame.scatter(dsts, linked.global(global).add(slot.into()));
        }
        I::StoreGlobal { global, slot, ref values } => {
            at.store(values, linked.global(global).add(slot.into()));
        }
        I::LoadState { instance, slot, ref dsts } => {
            frame.scatter(dsts, at.state(instance, slot, dsts.len())?);
        }
        I::StoreState { instance, slot, ref values } => {
            at.store(values, at.state(instance, slot, values.len())?);
        }

        I::VecOf { stride, refs, count, ref values, dst } => {
            let vector = VectorObject::allocate(heap, refs.into(), stride.into());
            let object = &mut *vector.object();
            object.reserve(count.into())?;
            frame.gather(values, object.data);
            object.len = count as usize;
            frame.set(dst, Ref::from(vector).into_slot());
        }
        I::VecFilled { count, ref element, dst } => {
            let vector = VectorObject::allocate(heap, at.count_refs(element), element.len());
            (*vector.object()).extend(&at.slots(element), 1, frame.get(count).int())?;
            frame.set(dst, Ref::from(vector).into_slot());
        }
        I::VecCopy { vec, dst } => {
            let source = at.vector(vec)?;
            let shape = source.header.shape;
            let copy = VectorObject::allocate(heap, shape.refs(), shape.slots());
            (*copy.object()).extend(source.slots(), source.len, 1)?;
            frame.set(dst, Ref::from(copy).into_slot());
        }
        I::VecGet { vec, index, stride, slot, ref dsts } => {
            frame.scatter(dsts, at.element(vec, index, stride)?.add(slot.into()));
        }
        I::VecSet { vec, index, stride, slot, ref values } => {
            at.store(values, at.element(vec, index, stride)?.add(slot.into()));
        }
        I::VecPush { vec, ref element } => {
            let vector = at.vector(vec)?;
            vector.reserve(vector.len as i64 + 1)?;
            frame.gather(element, vector.data.add(vector.len * element.len()));
            vector.len += 1;
        }
        I::VecPop { vec, ref element } => {
            let vector = at.vector(vec)?;
            vector.len = vector.len.checked_sub(1).ok_or("cannot pop from an empty vec")?;
            frame.scatter(element, vector.data.add(vector.len * element.len()));
        }
        I::VecTruncate { vec, length } => {
            let length = frame.get(length).int();
            if length < 0 {
                return Err(format!("negative size: {length}"));
            }
            at.handle::<Vector>(vec)?.truncate(to_index(length));
        }

        I::Handled { effect, dst } => frame.set(dst, effects::find(thread, effect).is_some()),
        I::GenNew { body, dst } => {
            let generator = Generator::new(at.handle::<Closure>(body)?.clone());
            frame.set(dst, Ref::from(generator).into_slot());
        }
        I::GenCurrent { generator, ref dsts } => {
            generator::current(at.handle(generator)?, frame, dsts)
        }
        I::Spawn { body, dst } => {
            frame.set(dst, Ref::from(Future::spawn(at.handle(body)?)).into_slot());
        }
        _ => return Ok(false),
    }
    Ok(true)
}
