//! An operation's arguments, in the registers that the runtime lends it.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use godot::prelude::Variant;
use turmeric_engine_api::{EngineType, HostOp};
use turmeric_godot_ffi::variant::Held;
use turmeric_runtime::Slot;

use crate::heap::Register;
use crate::values::{Shape, Value};

/// A parameter, and its first register among the arguments.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) shape: &'static Shape,
    pub(super) offset: usize,
    /// How many parameters there are from this one on.
    left: usize,
}

/// Those of an operation, and one more that ends the list.
pub(super) fn places(op: &HostOp) -> Box<[Place]> {
    let (mut next, shapes) = (0, op.params.iter().chain([&EngineType::Void]));
    let place = |(index, &ty)| {
        let place = Place { shape: Shape::of(ty), offset: next, left: op.params.len() - index };
        next += place.shape.width;
        place
    };
    shapes.enumerate().map(place).collect()
}

/// The arguments of one call of an operation. Like a [`Value`], it is two words.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    first: *const Place,
    registers: *const Register,
    places: PhantomData<&'a [Place]>,
}

impl<'a> Arguments<'a> {
    /// # Safety
    /// The places are from [`places`], and the registers hold a value of each one's shape for as
    /// long as this is used.
    #[inline(always)]
    pub(super) unsafe fn new(places: &'a [Place], registers: *const Slot) -> Self {
        Self { first: places.as_ptr(), registers: registers.cast(), places: PhantomData }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: the list has an end.
        unsafe { (*self.first).left }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Value<'a> {
        assert!(index < self.len());
        // SAFETY: the place is in the list. The compiler passes values of the operation's parameter
        // types, and keeps them alive during the call.
        unsafe {
            let Place { shape, offset, .. } = *self.first.add(index);
            Value::new(shape, slice::from_raw_parts(self.registers.add(offset), shape.width))
        }
    }

    /// A copy of all their registers, which owns nothing.
    pub(super) fn registers(self) -> Vec<Register> {
        self.iter().flat_map(Value::registers).copied().collect()
    }

    #[inline(always)]
    pub fn split_first(self) -> (Value<'a>, Self) {
        (self.get(0), Self { first: self.first.wrapping_add(1), ..self })
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Value<'a>> {
        (0..self.len()).map(move |index| self.get(index))
    }
}

/// The most arguments that are made Variants on the stack.
const STACK_VARIANTS: usize = 8;

/// The Variants that have been made for a call.
struct Made<'a> {
    variants: [MaybeUninit<Held<'a>>; STACK_VARIANTS],
    count: usize,
}

impl Drop for Made<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: that many were written.
        self.variants[..self.count].iter_mut().for_each(|held| unsafe { held.assume_init_drop() });
    }
}

/// Runs `call` with the arguments as Variants.
#[inline(always)]
pub fn with_variants<T>(arguments: Arguments, call: impl FnOnce(&[&Variant]) -> T) -> T {
    let (many_held, many): (Vec<Held>, Vec<&Variant>);
    let mut made = Made { variants: [const { MaybeUninit::uninit() }; _], count: 0 };
    let mut variants = [MaybeUninit::<&Variant>::uninit(); STACK_VARIANTS];
    call(if arguments.len() > STACK_VARIANTS {
        many_held = arguments.iter().map(Value::held).collect();
        many = many_held.iter().map(|held| &**held).collect();
        &many
    } else {
        for ((value, held), variant) in arguments.iter().zip(&mut made.variants).zip(&mut variants)
        {
            variant.write(held.write(value.held()));
            made.count += 1;
        }
        // SAFETY: that many were written.
        unsafe { slice::from_raw_parts(variants.as_ptr().cast(), arguments.len()) }
    })
}
