//! `Script.new(arguments...)`.

use godot::classes::ClassDb;
use godot::prelude::*;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{methods, variant};
use turmeric_godot_host::instances::{self, Init, attach};

use super::resource::TurmericScript;

/// A new object with the script, or null after an error that has been reported.
fn construct(script: &Gd<TurmericScript>, arguments: &[&Variant]) -> Result<Variant, CallError> {
    let state = TurmericScript::state(script);
    let Some(version) = state.live.version.load_full() else {
        godot_error!("Cannot make an object of '{}': the script is not valid.", script.get_path());
        return Ok(Variant::nil());
    };
    version.check_init_arguments(arguments.len())?;
    let object = ClassDb::singleton().instantiate(&version.new_class);
    attach(&object, &script.to_variant(), Init::Skip);
    if let Some(owner) = Live::in_variant(&object)
        && let Err(refusal) = instances::run_init(owner, arguments)
    {
        if !turmeric_godot_ffi::object::is_counted(variant::word(&object)) {
            call::by_name(&object, &"free".into(), &[])?;
        }
        return Err(refusal);
    }
    Ok(object)
}

/// Adds `new` to the script class.
pub fn register_new() {
    methods::register_vararg("new", VariantType::Object, construct);
}
