//! Giving an object a script.

use std::cell::Cell;

use godot::prelude::*;
use turmeric_godot_ffi::object::Live;

/// Whether a new instance runs `_init` by itself, with no arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Init {
    Run,
    Skip,
}

thread_local! {
    /// The object whose next instance skips `_init`. The engine passes nothing on from `set_script`.
    static SKIPS_INIT: Cell<u64> = const { Cell::new(0) };
}

/// What an instance that is being made for an object is to do.
pub fn take_init(owner: u64) -> Init {
    if SKIPS_INIT.get() == owner {
        SKIPS_INIT.set(0);
        Init::Skip
    } else {
        Init::Run
    }
}

/// Sets the script of an object, or removes it if `script` is null.
pub fn attach(owner: &Variant, script: &Variant, init: Init) {
    let Some(object) = Live::in_variant(owner) else { return };
    let outer = SKIPS_INIT.replace(if init == Init::Skip { object.id() } else { 0 });
    object.set_script(script);
    SKIPS_INIT.set(outer);
}
