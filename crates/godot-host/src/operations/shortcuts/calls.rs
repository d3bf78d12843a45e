//! Pointer calls that native code makes itself, where the result owns nothing.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use turmeric_bytecode::BinaryOp;
use turmeric_engine_api::{HostOp, Receiver, VariantType};
use turmeric_godot_ffi::call::MethodBind;
use turmeric_godot_ffi::known::Entry;
use turmeric_godot_ffi::variant::{self, DATA};
use turmeric_runtime::backend::{InstanceObject, StringObject};
use turmeric_runtime::shortcut::{Emitter, Inline, Width};

use super::objects::entry;
use super::plain::signed;
use crate::heap::Boxed;
use crate::values::{Components, Form, Shape};

/// What is called. A number is a function's address.
pub enum Callee {
    /// With the addresses of the method and of its singleton, which are 0 until its first call.
    Method(Receiver, Arc<[AtomicUsize; 2]>),
    Builtin {
        address: usize,
        is_static: bool,
    },
    Utility(usize),
    Constructor(usize),
    Operator(usize),
}

pub struct PointerCall {
    callee: Callee,
    params: Vec<&'static Shape>,
    result: &'static Shape,
}

/// The room for one value.
const ROOM: usize = size_of::<Components>();

impl PointerCall {
    pub fn new(op: &HostOp, callee: Callee) -> Option<Self> {
        let (params, result) =
            (Vec::from_iter(op.params.iter().copied().map(Shape::of)), Shape::of(op.result));
        let is_possible = matches!(result.form, Form::Void | Form::Word(_) | Form::Flat(_))
            && params
                .iter()
                .all(|param| !matches!(param.form, Form::Variant | Form::Void | Form::Runtime));
        is_possible.then_some(Self { callee, params, result })
    }

    fn has_receiver(&self) -> bool {
        matches!(self.callee, Callee::Method(Receiver::First, _))
    }
}

/// The pointer to the object whose registers start at `first`: from its box, or else from the table.
fn object(emitter: &mut dyn Emitter, form: Form, first: usize, is_boxed: bool) -> Option<u32> {
    let register = emitter.argument(first + usize::from(is_boxed));
    emitter.require(register)?;
    let (base, offset) = match form {
        Form::Instance => (register, InstanceObject::OWNER),
        // The pointer follows the id.
        _ if is_boxed => (register, Boxed::VARIANT + DATA + 8),
        _ => (entry(emitter, register)?, Entry::OBJECT),
    };
    let object = emitter.load(Width::POINTER, base, offset);
    emitter.require(object).map(|()| object)
}

/// The pointer that the engine takes for the value whose registers start at `first`.
fn argument(emitter: &mut dyn Emitter, shape: &Shape, first: usize, room: u32) -> Option<u32> {
    let register = emitter.argument(first);
    match shape.form {
        Form::Word(_) => emitter.store(Width::U64, room, 0, register),
        Form::Flat(_) => {
            let all: Vec<u32> =
                (first..first + shape.width).map(|it| emitter.argument(it)).collect();
            for (offset, four) in (0..).step_by(16).zip(all.chunks(4)) {
                emitter.store_together(room, offset, four);
            }
        }
        Form::Text => {
            emitter.require(register)?;
            let companion = emitter.load(Width::POINTER, register, StringObject::COMPANION);
            emitter.require(companion)?;
            emitter.store(Width::POINTER, room, 0, companion);
        }
        Form::Boxed(ty) => {
            emitter.require(register)?;
            let origins = emitter.load(Width::POINTER, register, Boxed::ORIGINS);
            emitter.require_equal(origins, 0)?;
            return Some(match variant::is_inline(ty) {
                true => emitter.with(BinaryOp::Add, register, (Boxed::VARIANT + DATA) as u64),
                false => emitter.load(Width::POINTER, register, Boxed::OUTSIDE),
            });
        }
        form => {
            let object = object(emitter, form, first, false)?;
            emitter.store(Width::POINTER, room, 0, object);
        }
    }
    Some(room)
}

/// It keeps to what [`turmeric_runtime::shortcut::Shortcut`] asks, and writes only its own room
/// before its last requirement. The compiler matched every type to the callee's.
impl Inline for PointerCall {
    fn ways(&self) -> usize {
        1 + usize::from(self.has_receiver() && self.params[0].form == Form::Object)
    }

    fn emit(&self, way: usize, emitter: &mut dyn Emitter) -> Option<()> {
        let count = self.params.len();
        // The result comes first, then each argument, and then the pointers to those.
        let result = emitter.room(ROOM * (1 + count) + count * size_of::<usize>());
        let list = emitter.with(BinaryOp::Add, result, (ROOM * (1 + count)) as u64);
        let (mut pointers, mut first) = (vec![], 0);
        for (index, shape) in self.params.iter().enumerate() {
            let room = emitter.with(BinaryOp::Add, result, (ROOM * (1 + index)) as u64);
            pointers.push(match index == 0 && self.has_receiver() {
                true => object(emitter, shape.form, 0, way == 1)?,
                false => argument(emitter, shape, first, room)?,
            });
            first += shape.width;
        }
        let has_value =
            self.has_receiver() || matches!(self.callee, Callee::Builtin { is_static: false, .. });
        let (zero, listed) = (emitter.constant(0), &pointers[usize::from(has_value)..]);
        let value = if has_value { pointers[0] } else { zero };
        for (offset, &pointer) in (0..).step_by(size_of::<usize>()).zip(listed) {
            emitter.store(Width::POINTER, list, offset, pointer);
        }
        emitter.store(Width::U64, result, 0, zero);
        let length = emitter.constant(listed.len() as u64);
        let (address, arguments) = match self.callee {
            Callee::Method(_, ref addresses) => {
                let addresses = emitter.constant(addresses.as_ptr().expose_provenance() as u64);
                let method = emitter.load(Width::POINTER, addresses, 0);
                emitter.require(method)?;
                let mut object = value;
                if let Callee::Method(Receiver::Singleton(_), _) = self.callee {
                    object = emitter.load(Width::POINTER, addresses, size_of::<usize>() as isize);
                    emitter.require(object)?;
                }
                (MethodBind::caller(), vec![method, object, list, result])
            }
            Callee::Builtin { address, .. } => (address, vec![value, list, result, length]),
            Callee::Utility(address) => (address, vec![result, list, length]),
            Callee::Constructor(address) => (address, vec![result, list]),
            Callee::Operator(address) => (address, vec![pointers[0], pointers[1], result]),
        };
        let function = emitter.constant(address as u64);
        emitter.call(function, &arguments);
        for index in 0..self.result.width {
            let mut register = match self.result.form {
                Form::Word(VariantType::Bool) => emitter.load(Width::U8, result, 0),
                Form::Word(_) => emitter.load(Width::U64, result, 0),
                _ => emitter.load(Width::U32, result, 4 * index as isize),
            };
            if matches!(self.result.form, Form::Flat(_)) && self.result.has_integer_components {
                register = signed(emitter, register);
            }
            emitter.give(index, register);
        }
        Some(())
    }
}
