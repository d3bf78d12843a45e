//! What the inspector asks about the script of an object, be it a tool or not.

use godot::prelude::*;
use turmeric_engine_api::Property;
use turmeric_extension::script::TurmericScript;
use turmeric_extension::state::ScriptState;

fn script_of(object: &Gd<Object>) -> Option<Gd<TurmericScript>> {
    object.get_script()?.try_cast().ok()
}

pub fn has_script(object: &Gd<Object>) -> bool {
    script_of(object).is_some()
}

/// An export by its name in Godot's spelling, as the script last compiled.
pub fn export_of(object: &Gd<Object>, name: &str) -> Option<Property> {
    field_of(&script_of(object)?.upcast(), name).filter(|field| field.exported)
}

/// As [`export_of`], for any field of a resource that may be one of our scripts.
pub fn field_of(script: &Gd<Resource>, name: &str) -> Option<Property> {
    ScriptState::of(script.instance_id())?
        .live
        .describe(|class| class.properties.iter().find(|found| found.name == name).cloned())
}
