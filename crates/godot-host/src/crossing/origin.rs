//! A Turmeric value that has left for the engine, with the way to its data.

#![allow(unsafe_code)]

use godot::prelude::*;
use turmeric_engine_api::Wrapping;
use turmeric_godot_ffi::containers;
use turmeric_runtime::{Closure, Ref, StackFrame, Stop};

use super::converters;
use crate::console;
use crate::heap::{self, Register, give};

/// A Turmeric value as an `any`, with the way to its data.
#[derive(Clone)]
pub struct Origin {
    tag: Register,
    bits: Register,
    reference: Ref,
    /// `(any) -> Variant`. It is absent where the compiler did not know what the `any` holds.
    pub(super) maker: Option<Closure>,
    pub wrapping: Wrapping,
}

/// The registers of an `any`. Its parcel keeps them from being used for another value.
pub(super) type Identity = (Wrapping, [Register; 3]);

/// Why a value has no data, and where that was found.
#[derive(Clone)]
pub(super) struct Refusal {
    pub(super) cause: String,
    pub(super) place: Option<StackFrame>,
}

impl Origin {
    /// An `any` as a shared value, whose way to its data is found only if that is asked for.
    pub fn shared([tag, bits]: [Register; 2], reference: Ref) -> Self {
        Self { tag, bits, reference, maker: None, wrapping: Wrapping::Shared }
    }

    /// The other arguments are those of [`turmeric_engine_api::Action::Wrap`].
    pub fn wrapped(self, maker: &Ref, wrapping: Wrapping) -> Self {
        Self { maker: maker.downcast::<Closure>().cloned(), wrapping, ..self }
    }

    /// The registers of the `any`, owned.
    pub fn into_registers(self) -> [Register; 3] {
        [self.tag, self.bits, give(self.reference)]
    }

    /// What tells a shared value from every other, for as long as this is kept.
    pub fn address(&self) -> usize {
        self.reference.slot().size()
    }

    pub(super) fn identity(&self) -> Option<Identity> {
        (self.wrapping != Wrapping::Copy)
            .then(|| (self.wrapping, [self.tag, self.bits, self.reference.slot().0]))
    }

    /// The value's data as it is now, if it has any.
    pub fn present_data(&self) -> Option<Variant> {
        self.data().ok()
    }

    /// Whether the value's data is still this.
    pub fn matches(&self, data: &Variant) -> bool {
        self.present_data().is_some_and(|own| containers::are_equal(&own, data))
    }

    pub(super) fn refusal(&self, cause: &str) -> Refusal {
        let place = console::stack().into_iter().next();
        let place = place.or_else(|| self.maker.as_ref()?.code().definition());
        Refusal { cause: cause.to_owned(), place }
    }

    pub(super) fn data(&self) -> Result<Variant, Refusal> {
        let (any, mut results) = ([self.tag, self.bits, self.reference.slot().0], [0; 3]);
        let (arguments, output) = (heap::as_slots(&any), heap::as_slots_mut(&mut results));
        let refusal = |cause: &str| self.refusal(cause);
        // SAFETY: each function takes an `any`, which `self` keeps alive, and gives a Variant.
        let outcome = unsafe {
            match &self.maker {
                Some(maker) => maker.call(arguments, output),
                None => converters::for_tag(self.tag)
                    .ok_or_else(|| refusal("no script defines its type any more"))?
                    .call(arguments, output),
            }
        };
        match outcome {
            // SAFETY: the call is done, so the registers own a Variant.
            Ok(()) => Ok(unsafe { heap::take_variant(results) }),
            Err(Stop::Failed(error)) => Err(refusal(&error.message)),
            Err(Stop::Suspended(_)) => Err(refusal("making its data had to wait")),
        }
    }
}
