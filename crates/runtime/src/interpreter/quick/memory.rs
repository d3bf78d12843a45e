//! Operations on heap objects and globals.

use std::sync::atomic::Ordering::Acquire;

use turmeric_bytecode::{Instruction, Kind, Reg, UnaryOp};

use super::with_registers;
use crate::heap::{
    ClosureObject, InstanceObject, RecordObject, Shape, VectorObject, free, retain, uncount,
};
use crate::interpreter::lower::Lowering;
use crate::interpreter::{Cursor, Op, data};
use crate::{Slot, Thread, to_index};

/// Where a load or a store finds its slots. The object is in the first small field.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// `value` bytes into a record or a closure.
    Object,
    /// At the address `value`.
    Global,
    /// At the field slot `value`.
    State,
    /// In the element whose index is in the second small field, of one slot.
    Single,
    /// The same with the stride in the third small field, `value` bytes into the element.
    Element,
}

/// The small field at which a load's or a store's registers start.
const LIST: usize = 3;

#[inline(always)]
unsafe fn locate(place: Place, at: Cursor, count: usize) -> Option<*mut Slot> {
    match place {
        Place::Object => {
            let object = at.get(0).pointer::<Slot>();
            (!object.is_null()).then(|| object.byte_add(at.value().size()))
        }
        Place::Global => Some(at.value().pointer()),
        Place::State => {
            let (object, slot) =
                (at.get(0).pointer::<InstanceObject>().as_ref()?, at.value().size());
            (slot + count <= object.len.load(Acquire))
                .then(|| object.fields.load(Acquire).add(slot))
        }
        Place::Single | Place::Element => {
            let (vector, index) = (vector(at, 0)?, to_index(at.get(1).int()));
            (index < vector.len).then(|| match place {
                Place::Single => vector.data.add(index),
                _ => vector.data.add(index * at.small(2)).byte_add(at.value().size()),
            })
        }
    }
}

#[inline(always)]
unsafe fn vector<'a>(at: Cursor, field: usize) -> Option<&'a mut VectorObject> {
    at.get(field).pointer::<VectorObject>().as_mut()
}

#[inline(always)]
unsafe fn release(at: Cursor, thread: &Thread, object: Slot) {
    if uncount(object) {
        thread.current.set(at);
        free(&thread.heap, object);
    }
}

/// A place, with the small fields and the value that lead to it.
struct Access(Place, [u16; LIST], Slot);

impl Access {
    fn object(object: Reg, header_bytes: usize, slot: u16) -> Self {
        let offset = header_bytes + usize::from(slot) * size_of::<Slot>();
        Self(Place::Object, [object.0, 0, 0], Slot(offset as u64))
    }

    fn element(vec: Reg, index: Reg, stride: u16, slot: u16) -> Self {
        let place = if stride == 1 { Place::Single } else { Place::Element };
        Self(place, [vec.0, index.0, stride], Slot(u64::from(slot) * size_of::<Slot>() as u64))
    }

    /// Of more registers than the small fields hold, as a transform has. `link` is the list, and
    /// the small field at [`LIST`] its length. A store is of no reference.
    fn wide(self, registers: &[Reg], is_store: bool) -> Option<Op> {
        use Place::*;
        let run = specialise!(PLACE: Place = self.0, [Object, Global, State, Element], {
            specialise!(IS_STORE: bool = is_store, [false, true], operation!(|at, _| {
                let (count, registers) = (at.small(LIST), (*at.op).link.cast::<Reg>());
                let slots = locate(PLACE, at, count)?;
                for index in 0..count {
                    let (slot, register) = (slots.add(index), *registers.add(index));
                    match IS_STORE {
                        true => slot.write_volatile(at.frame.get(register)),
                        false => at.frame.set(register, slot.read_volatile()),
                    }
                }
                Some(at.next())
            }))
        });
        let mut op = Op::new(run, &self.1).with_value(self.2).with_link(registers.as_ptr());
        op.small[LIST] = registers.len() as u16;
        Some(op)
    }

    fn load(self, dsts: &[Reg]) -> Option<Op> {
        use Place::*;
        if dsts.len() > 5 {
            return self.wide(dsts, false);
        }
        let run = specialise!(PLACE: Place = self.0, [Object, Global, State, Single, Element], {
            specialise!(COUNT: usize = dsts.len(), [1, 2, 3, 4, 5], operation!(|at, _| {
                let slots = locate(PLACE, at, COUNT)?;
                (0..COUNT).for_each(|index| at.set(LIST + index, slots.add(index).read_volatile()));
                Some(at.next())
            }))
        });
        Some(with_registers(Op::new(run, &self.1), LIST, dsts).with_value(self.2))
    }

    fn store(self, values: &[Reg], kinds: &[Kind]) -> Option<Op> {
        use Place::*;
        let is_ref = |value: &Reg| kinds[value.index()] == Kind::Ref;
        if values.iter().skip(1).any(is_ref) {
            return None;
        }
        if values.len() > 5 && !is_ref(&values[0]) {
            return self.wide(values, true);
        }
        let run = specialise!(PLACE: Place = self.0, [Object, Global, State, Single, Element], {
            specialise!(COUNTED: bool = is_ref(values.first()?), [false, true], {
                specialise!(COUNT: usize = values.len(), [1, 2, 3, 4, 5], operation!(|at, thread| {
                    let slots = locate(PLACE, at, COUNT)?;
                    let old = *slots;
                    write::<COUNT>(at, LIST, slots);
                    if COUNTED {
                        release(at, thread, old);
                    }
                    Some(at.next())
                }))
            })
        });
        Some(with_registers(Op::new(run, &self.1), LIST, values).with_value(self.2))
    }
}

/// Copies the registers that the small fields from `first` on name to consecutive slots.
#[inline(always)]
unsafe fn write<const COUNT: usize>(at: Cursor, first: usize, slots: *mut Slot) {
    (0..COUNT).for_each(|index| slots.add(index).write_volatile(at.get(first + index)));
}

pub(super) fn choose(lowering: &Lowering, instruction: &Instruction) -> Option<Op> {
    use Instruction as I;
    let (kinds, linked) = (&lowering.function.registers, lowering.code.linked());
    let refs = |list: &[Reg]| list.iter().filter(|at| kinds[at.index()] == Kind::Ref).count();
    let record = |record, slot| Access::object(record, size_of::<RecordObject>(), slot);
    let state =
        |instance: Reg, slot: u32| Access(Place::State, [instance.0, 0, 0], Slot(slot.into()));
    let global = |index, slot: u16| {
        let address = linked.global(index).wrapping_add(slot.into());
        Access(Place::Global, [0; LIST], Slot::from_pointer(address))
    };
    match *instruction {
        I::Retain { reg } => {
            let run = operation!(|at, _| {
                retain(at.get(0));
                Some(at.next())
            });
            Some(Op::new(run, &[reg.0]))
        }
        I::Release { reg } => {
            let run = operation!(|at, thread| {
                release(at, thread, at.get(0));
                Some(at.next())
            });
            Some(Op::new(run, &[reg.0]))
        }
        I::Unary { op: UnaryOp::Tag, src, dst } => {
            Some(Op::new(operation!(|at, _| at.give(data::tag(at.get(1)))), &[dst.0, src.0]))
        }
        I::Unary { op: UnaryOp::IsShared, src, dst } => {
            Some(Op::new(operation!(|at, _| at.give(data::is_shared(at.get(1)))), &[dst.0, src.0]))
        }
        I::Unary { op: UnaryOp::VecLen, src, dst } => {
            Some(Op::new(operation!(|at, _| at.give(vector(at, 1)?.len as u64)), &[dst.0, src.0]))
        }

        I::Load { record: object, slot, ref dsts } => record(object, slot).load(dsts),
        I::Store { record: object, slot, ref values } => record(object, slot).store(values, kinds),
        I::LoadCapture { closure, slot, ref dsts } => {
            Access::object(closure, size_of::<ClosureObject>(), slot).load(dsts)
        }
        I::LoadGlobal { global: index, slot, ref dsts } => global(index, slot).load(dsts),
        I::StoreGlobal { global: index, slot, ref values } => {
            global(index, slot).store(values, kinds)
        }
        I::LoadState { instance, slot, ref dsts } => state(instance, slot).load(dsts),
        I::StoreState { instance, slot, ref values } => state(instance, slot).store(values, kinds),
        I::VecGet { vec, index, stride, slot, ref dsts } => {
            Access::element(vec, index, stride, slot).load(dsts)
        }
        I::VecSet { vec, index, stride, slot, ref values } => {
            Access::element(vec, index, stride, slot).store(values, kinds)
        }

        I::Record { tag, ref slots, dst } => {
            let run = specialise!(COUNT: usize = slots.len(), [0, 1, 2, 3, 4, 5, 6, 7], operation!(|at, thread| {
                let record = RecordObject::allocate(&thread.heap, Shape(at.value().0 as u32));
                write::<COUNT>(at, 1, RecordObject::slots(record));
                at.give(record)
            }));
            let shape = Shape::new(tag, refs(slots), slots.len());
            Some(with_registers(Op::new(run, &[dst.0]), 1, slots).with_value(Slot(shape.0.into())))
        }
        I::Closure { function, ref captures, dst } => {
            let run = specialise!(COUNT: usize = captures.len(), [0, 1, 2, 3, 4, 5, 6, 7], operation!(|at, thread| {
                let (code, shape) = (&*(*at.op).link.cast(), Shape(at.value().0 as u32));
                let closure = ClosureObject::allocate(&thread.heap, code, shape);
                write::<COUNT>(at, 1, ClosureObject::captures(closure));
                at.give(closure)
            }));
            let shape = Shape::new(Shape::CLOSURE, refs(captures), captures.len());
            let op = with_registers(Op::new(run, &[dst.0]), 1, captures);
            Some(op.with_value(Slot(shape.0.into())).with_link(linked.code(function)))
        }
        I::VecPush { vec, ref element } => {
            let run = specialise!(COUNT: usize = element.len(), [1, 2, 3, 4, 5, 6, 7], operation!(|at, _| {
                let vector = vector(at, 0).filter(|vector| vector.len < vector.capacity)?;
                write::<COUNT>(at, 1, vector.data.add(vector.len * COUNT));
                vector.len += 1;
                Some(at.next())
            }));
            Some(with_registers(Op::new(run, &[vec.0]), 1, element))
        }
        I::VecPop { vec, ref element } => {
            let run = specialise!(COUNT: usize = element.len(), [1, 2, 3, 4, 5, 6, 7], operation!(|at, _| {
                let vector = vector(at, 0)?;
                vector.len = vector.len.checked_sub(1)?;
                let slots = vector.data.add(vector.len * COUNT);
                (0..COUNT).for_each(|index| at.set(1 + index, slots.add(index).read_volatile()));
                Some(at.next())
            }));
            Some(with_registers(Op::new(run, &[vec.0]), 1, element))
        }
        _ => None,
    }
}
