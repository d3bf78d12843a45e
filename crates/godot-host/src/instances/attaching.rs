//! Giving an object a script.

use godot::prelude::*;
use turmeric_godot_ffi::object::Live;

use super::agenda::HANDOVER;

/// Whether a new instance runs `_init` by itself, with no arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Init {
    Run,
    Skip,
}

/// What an instance that is being made for an object is to do.
pub fn take_init(owner: u64) -> Init {
    if HANDOVER.with(|it| it.skips_init.get()) == owner {
        HANDOVER.with(|it| it.skips_init.set(0));
        Init::Skip
    } else {
        Init::Run
    }
}

/// Sets the script of an object, or removes it if `script` is null.
pub fn attach(owner: &Variant, script: &Variant, init: Init) {
    let Some(object) = Live::in_variant(owner) else { return };
    let outer =
        HANDOVER.with(|it| it.skips_init.replace(if init == Init::Skip { object.id() } else { 0 }));
    object.set_script(script);
    HANDOVER.with(|it| it.skips_init.set(outer));
}
