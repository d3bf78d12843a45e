//! Callables that belong to an instance: Turmeric closures, and the waiting ends of `await`.

use godot::prelude::*;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::callable::{self, Facts};
use turmeric_godot_ffi::language;
use turmeric_godot_ffi::object::Live;

use crate::context::{self, Context};
use crate::heap::{self, State};

/// What a Callable does. It is given the instance that the Callable was made for.
pub trait Body: Send + Sync + 'static {
    fn call(
        &self,
        instance: Option<&State>,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError>;
}

struct Bound<B> {
    body: B,
    instance: Option<State>,
}

impl<B: Body> callable::Body for Bound<B> {
    const NAME: &str = "<Turmeric fn>";

    #[inline]
    fn call(&self, arguments: &[&Variant], result: &mut Variant) -> Result<(), CallError> {
        let _owner = self.instance.as_ref().and_then(heap::owner_of).and_then(Live::hold);
        self.body.call(self.instance.as_ref(), arguments, result)
    }

    #[inline]
    fn is_valid(&self) -> bool {
        !context::has_shut_down()
            && self.instance.as_ref().is_none_or(|instance| heap::owner_of(instance).is_some())
    }
}

/// A Callable that is valid, and stays connected, for as long as the instance's owner lives.
pub fn make(body: impl Body, facts: Facts, instance: Option<State>) -> Variant {
    // The language goes before the library does, and takes with it the connections that no object owns.
    let owner = match &instance {
        Some(instance) => heap::owner_of(instance),
        // The engine does not guard an object's list of incoming connections against other threads.
        None if !Context::get().is_main() => None,
        None => language::object(),
    };
    callable::new(Bound { body, instance }, facts, owner)
}
