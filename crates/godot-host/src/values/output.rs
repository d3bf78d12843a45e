//! Writing a value to registers.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use godot::prelude::Variant;
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::sharing;
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::{Future, Ref, Str};

use super::flat::MAX_WIDTH;
use super::registers::Value;
use super::shape::{Form, Mismatch, Shape};
use crate::crossing::{Origin, parcel};
use crate::fault::Fault;
use crate::heap::{self, Boxed, Register, State, give, text};

/// Registers that are to receive a value, and will own it. Their old content is ignored. Like a
/// [`Value`], it is two words.
pub struct Output<'a> {
    pub shape: &'static Shape,
    first: *mut Register,
    room: PhantomData<&'a mut [Register]>,
}

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn new(shape: &'static Shape, registers: &'a mut [Register]) -> Self {
        assert!(registers.len() == shape.width);
        Self { shape, first: registers.as_mut_ptr(), room: PhantomData }
    }

    #[inline(always)]
    fn registers(&self) -> &'a mut [Register] {
        // SAFETY: there are that many, and each use of them ends the output.
        unsafe { std::slice::from_raw_parts_mut(self.first, self.shape.width) }
    }

    /// Converts as GDScript does on assigning to a typed variable, or fails naming both types.
    #[inline(always)]
    pub fn put(self, mut value: Held) -> Result<(), Fault> {
        self.take(&mut value)
    }

    /// The same, for a value that was made earlier.
    #[inline(always)]
    pub fn take(self, value: &mut Held) -> Result<(), Fault> {
        let shape = self.shape;
        self.try_take(value).map_err(|Mismatch| shape.mismatch(value))
    }

    /// Writes nothing if the value does not fit.
    #[inline(always)]
    pub fn try_put(self, value: &Variant) -> Result<(), Mismatch> {
        self.try_take(&mut Held::alias(value))
    }

    #[inline(always)]
    fn try_take(self, value: &mut Held) -> Result<(), Mismatch> {
        let ty = variant::type_of(value);
        match (self.shape.form, self.registers()) {
            (Form::Word(wanted), [word]) if ty == wanted => *word = variant::word(value),
            (Form::Variant, [number, word, boxed]) if variant::is_word(ty) => {
                (*number, *word, *boxed) = (ty as Register, variant::word(value), 0);
            }
            (Form::Void, _) => {}
            _ => return take_larger(self, value),
        }
        Ok(())
    }

    /// For a `bool`, an `int`, a `float` or a `RID`.
    #[inline(always)]
    pub fn put_word(self, word: u64) {
        assert!(!self.shape.has_reference);
        self.registers()[0] = word;
    }

    /// # Safety
    /// The shape must be flat, and the pointer must be to such a value.
    #[inline(always)]
    pub unsafe fn put_components(self, components: *const u32) {
        let is_integer = self.shape.has_integer_components;
        for (index, register) in self.registers().iter_mut().enumerate() {
            // SAFETY: the value has one component for each register. Volatile, since a vector loop
            // only slows lists this short.
            let component = unsafe { components.add(index).read_volatile() };
            *register =
                if is_integer { i64::from(component as i32) as Register } else { component.into() };
        }
    }

    #[inline(always)]
    pub fn put_text(self, text: Str) {
        assert!(self.shape.form == Form::Text);
        self.registers()[0] = give(text);
    }

    /// For an object of the shape's class, or none.
    #[inline]
    pub fn put_object(self, object: Option<Live>) {
        assert!(self.shape.form == Form::Object);
        let id = object.map_or(0, Live::id);
        let counted = object.filter(|_| object::is_counted(id)).map(Live::to_variant);
        // An object that is being freed takes no reference, but can still be found by its id.
        let boxed =
            counted.filter(|counted| variant::word(counted) == id).map_or(0, Boxed::allocate);
        [self.registers()[0], self.registers()[1]] = [id, boxed];
    }

    /// An object that is no more. An id that no object has is a freed object of any class.
    pub fn put_freed(self) {
        assert!(self.shape.form == Form::Object);
        self.registers().copy_from_slice(&[object::FREED_ID, 0]);
    }

    #[inline]
    pub fn put_state(self, state: Option<State>) {
        assert!(self.shape.form == Form::Instance);
        self.registers()[0] = state.map_or(0, give);
    }

    /// For an operation that [lends](turmeric_engine_api::HostOp::lends).
    #[inline]
    pub fn lend_state(self, state: &State) {
        assert!(self.shape.form == Form::Instance);
        self.registers()[0] = state.slot().0;
    }

    /// The future must be of a Variant.
    pub fn put_future(self, future: Future) {
        assert!(self.shape.ty == EngineType::Future);
        self.registers()[0] = give(future);
    }

    /// `None` gives `nil`.
    #[inline]
    pub fn put_any(self, value: Option<Origin>) {
        assert!(matches!(self.shape.ty, EngineType::Any));
        self.registers().copy_from_slice(&value.map_or([0; 3], Origin::into_registers));
    }

    /// A value of the host's own, which compiled code only hands to other operations.
    pub fn put_opaque<T: Send + Sync + 'static>(self, value: turmeric_runtime::Boxed<T>) {
        assert!(self.shape.form == Form::Runtime && self.shape.width == 1);
        self.registers()[0] = give(value);
    }

    /// # Safety
    /// The registers must be an owned value of the shape.
    #[inline(always)]
    pub unsafe fn put_registers(self, registers: &[Register]) {
        self.registers().copy_from_slice(registers);
    }

    /// Gives a second reference to a box that holds a value of the shape.
    #[inline]
    pub fn put_shared(self, boxed: impl FnOnce() -> Ref, content: &Variant) {
        let (ty, word) = (variant::type_of(content), variant::word(content));
        match self.shape.form {
            Form::Boxed(wanted) if wanted == ty => self.registers()[0] = give(boxed()),
            Form::Object if ty == VariantType::Object => {
                self.registers().copy_from_slice(&[word, give(boxed())])
            }
            Form::Variant => {
                self.registers().copy_from_slice(&[ty as Register, word, give(boxed())])
            }
            form => assert!(form == Form::Void, "a box is shared only as its own type"),
        }
    }
}

impl Shape {
    /// # Safety
    /// The registers must own a value of this shape, and are not to be used again.
    #[inline(always)]
    pub unsafe fn release(&self, registers: &[Register]) {
        if self.has_reference {
            // SAFETY: passed on to the caller.
            drop(unsafe { heap::take(registers[self.width - 1]) });
        }
    }
}

#[inline(never)]
fn take_larger(output: Output, value: &mut Held) -> Result<(), Mismatch> {
    if parcel::may_be_one(value) || !output.shape.plainly_fits(value) {
        return take_converted(output, value);
    }
    take_fitting(output, value)
}

#[inline(never)]
fn take_converted(output: Output, value: &mut Held) -> Result<(), Mismatch> {
    let shape = output.shape;
    if parcel::may_be_one(value)
        && shape.ty != EngineType::Parcel
        && let Some(data) = parcel::opened(value)
    {
        return take_converted(output, &mut Held::new(data));
    }
    match (shape.form, variant::type_of(value)) {
        (Form::Word(VariantType::Float), VariantType::Int) => {
            output.put_word((variant::word(value) as i64 as f64).to_bits());
            return Ok(());
        }
        // Past this range the engine gives whatever the processor does.
        (Form::Word(VariantType::Int), VariantType::Float)
            if let number = f64::from_bits(variant::word(value))
                && number.abs() < 2f64.powi(63) =>
        {
            output.put_word(number as i64 as u64);
            return Ok(());
        }
        _ => {}
    }
    if let Some(converted) = shape.fit(value)? {
        // Nothing else can see a container that only `value` holds.
        if matches!(shape.form, Form::Boxed(_))
            && sharing::is_container(variant::type_of(value))
            && (!value.is_owned() || sharing::is_shared(value))
        {
            output.registers()[0] = Boxed::allocate_converted(converted, value);
            return Ok(());
        }
        *value = Held::new(converted);
    }
    take_fitting(output, value)
}

/// The value has the shape's type.
#[inline(always)]
fn take_fitting(output: Output, value: &mut Held) -> Result<(), Mismatch> {
    let ty = variant::type_of(value);
    match output.shape.form {
        Form::Word(_) => output.put_word(variant::word(value)),
        // SAFETY: the value has the shape's type.
        Form::Flat(_) => unsafe { output.put_components(variant::value_pointer(value).cast()) },
        Form::Text => output.put_text(match value.take_string() {
            Some(string) => text::adopt(string),
            None => variant::as_string(value).map(text::copy).unwrap_or_default(),
        }),
        Form::Boxed(_) => output.registers()[0] = Boxed::taking(value),
        Form::Object => [output.registers()[0], output.registers()[1]] = object_registers(value),
        Form::Variant => {
            [output.registers()[0], output.registers()[1], output.registers()[2]] = match ty {
                VariantType::Object if variant::word(value) == 0 => [0; 3],
                VariantType::Object => {
                    let [id, boxed] = object_registers(value);
                    [ty as Register, id, boxed]
                }
                _ if variant::is_word(ty) => [ty as Register, variant::word(value), 0],
                _ => [ty as Register, 0, Boxed::taking(value)],
            };
        }
        Form::Void => {}
        Form::Instance | Form::Runtime => return Err(Mismatch),
    }
    Ok(())
}

#[inline(always)]
fn object_registers(object: &mut Held) -> [Register; 2] {
    let id = if variant::has_type(object, VariantType::Object) { variant::word(object) } else { 0 };
    [id, if object::is_counted(id) { Boxed::taking(object) } else { 0 }]
}

/// A value that owns its registers.
pub struct Owned {
    shape: &'static Shape,
    registers: [Register; MAX_WIDTH],
}

impl Owned {
    /// Converts for a property. A container that has to be copied is the property's own from then on,
    /// since the original may belong to a scene, or to the editor's history.
    pub fn convert(shape: &'static Shape, value: &Variant) -> Result<Self, Mismatch> {
        let mut registers = [0; MAX_WIDTH];
        Output::new(shape, &mut registers[..shape.width]).try_put(value)?;
        let owned = Self { shape, registers };
        owned.value().origins().inspect(|origins| origins.forget());
        Ok(owned)
    }

    pub fn value(&self) -> Value<'_> {
        // SAFETY: the registers own a value of the shape.
        unsafe { Value::new(self.shape, &self.registers[..self.shape.width]) }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the registers own a value of the shape.
        unsafe { self.shape.release(&self.registers[..self.shape.width]) }
    }
}
