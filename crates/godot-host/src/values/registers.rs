//! Reading a value from registers.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use godot::prelude::Variant;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::containers::ask;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::{Ref, StackFrame, Str};

use super::flat::{self, Components, MAX_WIDTH};
use super::shape::{Form, Shape};
use crate::crossing::Origin;
use crate::fault::Fault;
use crate::heap::origins::{can_be_read_only, holds_the_same, running_place};
use crate::heap::{self, Boxed, Origins, Register, State, text};

/// A value that registers lend. It is two words, so that it is passed in the processor's registers.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub shape: &'static Shape,
    first: *const Register,
    lender: PhantomData<&'a [Register]>,
}

impl<'a> Value<'a> {
    /// # Safety
    /// The registers must hold a value of the shape, and keep what it refers to alive.
    #[inline(always)]
    pub unsafe fn new(shape: &'static Shape, registers: &'a [Register]) -> Self {
        debug_assert_eq!(registers.len(), shape.width);
        Self { shape, first: registers.as_ptr(), lender: PhantomData }
    }

    #[inline(always)]
    pub fn registers(self) -> &'a [Register] {
        // SAFETY: a value has as many as its shape.
        unsafe { std::slice::from_raw_parts(self.first, self.shape.width) }
    }

    /// One of the registers, which the value's form has.
    #[inline(always)]
    fn at(self, index: usize) -> &'a Register {
        debug_assert!(index < self.shape.width);
        // SAFETY: each caller has looked at the form, which decides the width.
        unsafe { &*self.first.add(index) }
    }

    /// The first register as an integer.
    #[inline(always)]
    pub fn integer(self) -> i64 {
        self.registers()[0] as i64
    }

    /// The box of a container, a Variant or a counted object, if it has one.
    #[inline(always)]
    pub fn boxed(self) -> Option<&'a Boxed> {
        let has_box = matches!(self.shape.form, Form::Boxed(_) | Form::Object | Form::Variant);
        let register = if has_box { *self.at(self.shape.width - 1) } else { 0 };
        // SAFETY: in these forms that register refers to a box, or is null.
        unsafe { Boxed::in_register(register) }
    }

    #[inline(always)]
    pub fn text(self) -> &'a Str {
        assert!(self.shape.form == Form::Text);
        // SAFETY: the register refers to a string, or is null, and a string is a transparent reference.
        unsafe { &*std::ptr::from_ref(self.at(0)).cast() }
    }

    /// The last register of a value that ends in a reference.
    pub fn reference(self) -> &'a Ref {
        assert!(self.shape.has_reference);
        // SAFETY: that register is a reference, and it is alive.
        unsafe { heap::borrow(self.at(self.shape.width - 1)) }
    }

    /// The state of a script instance, unless it is null.
    #[inline(always)]
    pub fn state(self) -> Option<&'a State> {
        assert!(self.shape.form == Form::Instance);
        // SAFETY: the register refers to an instance's state, which is a transparent reference.
        (*self.at(0) != 0).then(|| unsafe { &*std::ptr::from_ref(self.at(0)).cast() })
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
            Form::Object => *self.at(0),
            Form::Variant if *self.at(0) == VariantType::Object as Register => *self.at(1),
            _ => 0,
        };
        match self.boxed() {
            _ if id == 0 => Err(Absence::Null),
            Some(boxed) => Live::in_variant(boxed.variant()).ok_or(Absence::Freed),
            None => Live::find(id).ok_or(Absence::Freed),
        }
    }

    /// A flat value as the engine lays it out.
    #[inline(always)]
    pub fn components(self, components: &mut Components) {
        #[inline(always)]
        fn pack<const WIDTH: usize>(value: Value, components: &mut Components) {
            for (first, room) in (0..WIDTH).step_by(4).zip(&mut components.0) {
                let at =
                    |index| if first + index < WIDTH { *value.at(first + index) as u32 } else { 0 };
                flat::write_together(room, [at(0), at(1), at(2), at(3)]);
            }
        }
        match self.shape.width {
            2 => pack::<2>(self, components),
            3 => pack::<3>(self, components),
            4 => pack::<4>(self, components),
            6 => pack::<6>(self, components),
            9 => pack::<9>(self, components),
            12 => pack::<12>(self, components),
            16 => pack::<16>(self, components),
            _ => {}
        }
    }

    /// The value as a Variant.
    #[inline(always)]
    pub fn held(self) -> Held<'a> {
        match self.shape.form {
            Form::Word(ty) => Held::word(ty, *self.at(0)),
            Form::Text => Held::string(text::engine_form(self.text())),
            _ if let Some(boxed) = self.boxed() => Held::alias(boxed.variant()),
            Form::Object => heap::unboxed_object(*self.at(0)),
            Form::Variant => heap::unboxed_variant(*self.at(0), *self.at(1)),
            Form::Flat(ty) if self.shape.width <= 4 => {
                let at = |index| self.registers().get(index).map_or(0, |&it| u64::from(it as u32));
                // SAFETY: any bits are a value of a flat type, and one this small lies in the Variant.
                unsafe { Held::plain(ty, [at(0) | at(1) << 32, at(2) | at(3) << 32]) }
            }
            _ => Held::new(self.made_variant()),
        }
    }

    #[inline(never)]
    fn made_variant(self) -> Variant {
        match self.shape.form {
            Form::Flat(ty) => {
                let mut components = [0; MAX_WIDTH];
                for (component, &register) in components.iter_mut().zip(self.registers()) {
                    *component = register as u32;
                }
                variant::from_components(ty, &components)
            }
            Form::Instance => match self.object() {
                Ok(object) => object.to_variant(),
                Err(Absence::Null) => variant::nil(),
                Err(Absence::Freed) => object::freed_variant(object::FREED_ID),
            },
            Form::Boxed(_) => self.shape.zero(),
            _ => variant::nil(),
        }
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
        Origin::shared([self.registers()[0], self.registers()[1]], self.reference().clone())
    }
}
