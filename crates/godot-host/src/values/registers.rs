//! Reading a value from registers, and writing one to them.

#![allow(unsafe_code)]

use godot::prelude::Variant;
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_ffi::containers::ask;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::{Future, Ref, Slot, StackFrame};

use super::flat::{Components, MAX_WIDTH};
use super::shape::{Form, Mismatch, Shape};
use crate::crossing::{Origin, parcel};
use crate::fault::Fault;
use crate::heap::origins::{can_be_read_only, holds_the_same, running_place};
use crate::heap::{self, Boxed, Origins, Register, State, give};

/// A value that registers lend.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub shape: &'static Shape,
    registers: &'a [Register],
}

impl<'a> Value<'a> {
    /// # Safety
    /// The registers must hold a value of the shape, and keep what it refers to alive.
    #[inline(always)]
    pub unsafe fn new(shape: &'static Shape, registers: &'a [Register]) -> Self {
        Self { shape, registers }
    }

    #[inline(always)]
    pub fn registers(self) -> &'a [Register] {
        self.registers
    }

    /// The first register as an integer.
    #[inline(always)]
    pub fn integer(self) -> i64 {
        self.registers[0] as i64
    }

    /// The box of a container, a Variant or a counted object, if it has one.
    #[inline(always)]
    pub fn boxed(self) -> Option<&'a Boxed> {
        let register = match self.shape.form {
            Form::Boxed(_) => self.registers[0],
            Form::Object => self.registers[1],
            Form::Variant => self.registers[2],
            _ => return None,
        };
        // SAFETY: in these forms that register refers to a box, or is null.
        unsafe { Boxed::in_register(register) }
    }

    #[inline(always)]
    pub fn text(self) -> &'a str {
        assert!(self.shape.form == Form::Text);
        // SAFETY: the register refers to a string, or is null.
        unsafe { Slot(self.registers[0]).str() }
    }

    /// The last register of a value that ends in a reference.
    pub fn reference(self) -> &'a Ref {
        assert!(self.shape.has_reference);
        // SAFETY: that register is a reference, and it is alive.
        unsafe { heap::borrow(&self.registers[self.registers.len() - 1]) }
    }

    /// The state of a script instance, unless it is null.
    #[inline(always)]
    pub fn state(self) -> Option<&'a State> {
        assert!(self.shape.form == Form::Instance);
        // SAFETY: the register refers to an instance's state, which is a transparent reference.
        (self.registers[0] != 0).then(|| unsafe { &*std::ptr::from_ref(&self.registers[0]).cast() })
    }

    /// The object that an object, a Variant or a script instance stands for.
    #[inline(always)]
    pub fn object(self) -> Result<Live, Absence> {
        let id = match self.shape.form {
            Form::Instance => {
                let state = self.state().ok_or(Absence::Null)?;
                return heap::owner_of(state)
                    .or_else(|| Live::find(state.former_owner()))
                    .ok_or(Absence::Freed);
            }
            Form::Object => self.registers[0],
            Form::Variant if self.registers[0] == VariantType::Object as Register => {
                self.registers[1]
            }
            _ => 0,
        };
        match self.boxed() {
            _ if id == 0 => Err(Absence::Null),
            Some(boxed) => Live::in_variant(boxed.variant()).ok_or(Absence::Freed),
            None => Live::find(id).ok_or(Absence::Freed),
        }
    }

    #[inline(always)]
    pub fn components(self, components: &mut Components) {
        for (component, &register) in components.iter_mut().zip(self.registers) {
            component.write(register as u32);
        }
    }

    /// The value as a Variant.
    #[inline(always)]
    pub fn held(self) -> Held<'a> {
        match self.shape.form {
            Form::Word(ty) => Held::word(ty, self.registers[0]),
            Form::Void => Held::new(variant::nil()),
            _ => self.held_slowly(),
        }
    }

    fn held_slowly(self) -> Held<'a> {
        if let Some(boxed) = self.boxed() {
            return Held::alias(boxed.variant());
        }
        let object = |id| match self.object() {
            Ok(object) => object.to_variant(),
            Err(Absence::Null) => variant::nil(),
            Err(Absence::Freed) => object::freed_variant(id),
        };
        Held::new(match self.shape.form {
            Form::Flat(ty) => {
                let mut components = [0; MAX_WIDTH];
                for (component, &register) in components.iter_mut().zip(self.registers) {
                    *component = register as u32;
                }
                variant::from_components(ty, &components)
            }
            Form::Text => variant::from_text(self.text()),
            Form::Object => object(self.registers[0]),
            Form::Instance => object(object::FREED_ID),
            Form::Boxed(_) => self.shape.zero(),
            Form::Variant => heap::unboxed_variant(self.registers[0], self.registers[1]),
            Form::Word(_) | Form::Void | Form::Runtime => variant::nil(),
        })
    }
}

/// Why there is no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Null,
    Freed,
}

impl Absence {
    /// The error of trying to do something, such as "call `hide` on", to no object.
    #[cold]
    pub fn fault(self, attempt: &str) -> Fault {
        let object = if self == Self::Null { "a null object" } else { "a freed object" };
        Fault::new(format!("cannot {attempt} {object}"))
    }
}

/// Registers that are to receive a value, and will own it. Their old content is ignored.
pub struct Output<'a> {
    pub shape: &'static Shape,
    registers: &'a mut [Register],
}

impl<'a> Output<'a> {
    #[inline(always)]
    pub fn new(shape: &'static Shape, registers: &'a mut [Register]) -> Self {
        Self { shape, registers }
    }

    /// Converts as GDScript does on assigning to a typed variable, or fails naming both types.
    #[inline(always)]
    pub fn put(self, value: Held) -> Result<(), Fault> {
        let shape = self.shape;
        self.try_put(&value).map_err(|Mismatch| shape.mismatch(&value))
    }

    /// Writes nothing if the value does not fit.
    #[inline(always)]
    pub fn try_put(self, value: &Variant) -> Result<(), Mismatch> {
        match self.shape.form {
            Form::Word(ty) if variant::has_type(value, ty) => self.put_word(variant::word(value)),
            Form::Void => {}
            _ => return self.try_put_slowly(value),
        }
        Ok(())
    }

    fn try_put_slowly(self, value: &Variant) -> Result<(), Mismatch> {
        if parcel::may_be_one(value)
            && self.shape.ty != EngineType::Parcel
            && let Some(data) = parcel::opened(value)
        {
            return self.try_put(&data);
        }
        let converted = self.shape.fit(value)?;
        let (source, value) = (value, converted.as_ref().unwrap_or(value));
        match self.shape.form {
            Form::Word(_) => self.put_word(variant::word(value)),
            // SAFETY: the value now has the shape's type.
            Form::Flat(_) => unsafe { self.put_components(variant::value_pointer(value).cast()) },
            Form::Text => self
                .put_text(&variant::as_string(value).map(variant::rust_text).unwrap_or_default()),
            Form::Boxed(_) if converted.is_some() => {
                self.registers[0] = Boxed::allocate_converted(value.clone(), source)
            }
            Form::Boxed(_) => self.registers[0] = Boxed::allocate(value.clone()),
            Form::Object => self.registers.copy_from_slice(&object_registers(value)),
            Form::Variant => {
                let registers = match variant::type_of(value) {
                    VariantType::Object if variant::word(value) == 0 => [0; 3],
                    VariantType::Object => {
                        let [id, boxed] = object_registers(value);
                        [VariantType::Object as Register, id, boxed]
                    }
                    ty if variant::is_word(ty) => [ty as Register, variant::word(value), 0],
                    ty => [ty as Register, 0, Boxed::allocate(value.clone())],
                };
                self.registers.copy_from_slice(&registers);
            }
            Form::Void => {}
            Form::Instance | Form::Runtime => return Err(Mismatch),
        }
        Ok(())
    }

    /// For a `bool`, an `int`, a `float` or a `RID`.
    #[inline(always)]
    pub fn put_word(self, word: u64) {
        assert!(!self.shape.has_reference);
        self.registers[0] = word;
    }

    /// # Safety
    /// The shape must be flat, and the pointer must be to such a value.
    #[inline(always)]
    pub unsafe fn put_components(self, components: *const u32) {
        let is_integer = self.shape.has_integer_components;
        for (index, register) in self.registers.iter_mut().enumerate() {
            // SAFETY: the value has one component for each register.
            let component = unsafe { components.add(index).read() };
            *register =
                if is_integer { i64::from(component as i32) as Register } else { component.into() };
        }
    }

    pub fn put_text(self, text: &str) {
        assert!(self.shape.form == Form::Text);
        self.registers[0] = heap::new_text(text);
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
        self.registers.copy_from_slice(&[id, boxed]);
    }

    /// An object that is no more. An id that no object has is a freed object of any class.
    pub fn put_freed(self) {
        assert!(self.shape.form == Form::Object);
        self.registers.copy_from_slice(&[object::FREED_ID, 0]);
    }

    #[inline]
    pub fn put_state(self, state: Option<State>) {
        assert!(self.shape.form == Form::Instance);
        self.registers[0] = state.map_or(0, give);
    }

    /// The future must be of a Variant.
    pub fn put_future(self, future: Future) {
        assert!(self.shape.ty == EngineType::Future);
        self.registers[0] = give(future);
    }

    /// `None` gives `nil`.
    #[inline]
    pub fn put_any(self, value: Option<Origin>) {
        assert!(matches!(self.shape.ty, EngineType::Any));
        self.registers.copy_from_slice(&value.map_or([0; 3], Origin::into_registers));
    }

    /// A value of the host's own, which compiled code only hands to other operations.
    pub fn put_opaque<T: Send + Sync + 'static>(self, value: turmeric_runtime::Boxed<T>) {
        assert!(self.shape.form == Form::Runtime && self.shape.width == 1);
        self.registers[0] = give(value);
    }

    /// # Safety
    /// The registers must be an owned value of the shape.
    #[inline(always)]
    pub unsafe fn put_registers(self, registers: &[Register]) {
        self.registers.copy_from_slice(registers);
    }

    /// Gives a second reference to a box that holds a value of the shape.
    #[inline]
    pub fn put_shared(self, boxed: Ref, content: &Variant) {
        let (ty, word) = (variant::type_of(content), variant::word(content));
        match self.shape.form {
            Form::Boxed(wanted) if wanted == ty => self.registers[0] = give(boxed),
            Form::Object if ty == VariantType::Object => {
                self.registers.copy_from_slice(&[word, give(boxed)])
            }
            Form::Variant => self.registers.copy_from_slice(&[ty as Register, word, give(boxed)]),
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

fn object_registers(object: &Variant) -> [Register; 2] {
    let id = if variant::has_type(object, VariantType::Object) { variant::word(object) } else { 0 };
    [id, if object::is_counted(id) { Boxed::allocate(object.clone()) } else { 0 }]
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
        Value { shape: self.shape, registers: &self.registers[..self.shape.width] }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the registers own a value of the shape.
        unsafe { self.shape.release(&self.registers[..self.shape.width]) }
    }
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn origins(self) -> Option<&'a Origins> {
        self.boxed()?.origins()
    }

    /// As [`Self::held`], for the engine to keep. Its writes to a copy could not be carried over, so
    /// it gets the original if its type allows that, and otherwise a copy that refuses them.
    #[inline(always)]
    pub fn outward(self) -> Held<'a> {
        self.outward_from(running_place)
    }

    /// The same, where `place` tells what gives the value away.
    #[inline(always)]
    pub fn outward_from(self, place: impl FnOnce() -> Option<StackFrame>) -> Held<'a> {
        self.origins()
            .and_then(|origins| self.instead_of_copy(origins, place))
            .map_or_else(|| self.held(), Held::new)
    }

    #[cold]
    fn instead_of_copy(
        self,
        origins: &Origins,
        place: impl FnOnce() -> Option<StackFrame>,
    ) -> Option<Variant> {
        let (copy, originals) = (self.held(), origins.shared());
        let original = originals.first()?;
        let is_untyped = !self.shape.is_typed_container() && can_be_read_only(&copy);
        if is_untyped && originals.len() == 1 && holds_the_same(&copy, original) {
            return Some(original.clone());
        }
        let given =
            if can_be_read_only(&copy) { ask(&copy, "duplicate", &[]) } else { copy.clone() };
        origins.protect(&given, place);
        Some(given)
    }
}

impl Value<'_> {
    /// An `any` as a shared value, whose way to its data is found only if that is asked for.
    pub fn to_origin(self) -> Origin {
        Origin::shared([self.registers[0], self.registers[1]], self.reference().clone())
    }
}
