//! `Script.new(arguments...)`.

use godot::prelude::*;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::methods;
use turmeric_godot_host::instances;

use super::resource::TurmericScript;

/// A new object with the script, or null after an error that has been reported.
fn construct(script: &Gd<TurmericScript>, arguments: &[&Variant]) -> Result<Variant, CallError> {
    let live = TurmericScript::state(script).live.clone();
    instances::construct(&script.to_variant(), &live, arguments).unwrap_or_else(|| {
        godot_error!("Cannot make an object of '{}': the script is not valid.", script.get_path());
        Ok(Variant::nil())
    })
}

/// Adds `new` to the script class.
pub fn register_new() {
    methods::register_vararg("new", VariantType::Object, construct);
}
