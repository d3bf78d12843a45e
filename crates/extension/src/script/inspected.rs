//! What the inspector asks about the script of an object, be it a tool or not.

use godot::prelude::*;
use turmeric_engine_api::Property;

use super::TurmericScript;

fn script_of(object: &Gd<Object>) -> Option<Gd<TurmericScript>> {
    object.get_script()?.try_cast().ok()
}

pub fn has_script(object: &Gd<Object>) -> bool {
    script_of(object).is_some()
}

/// An export by its name in Godot's spelling, as the script last compiled.
pub fn export_of(object: &Gd<Object>, name: &str) -> Option<Property> {
    TurmericScript::state(&script_of(object)?).describe(|class| {
        class.properties.iter().find(|found| found.exported && found.name == name).cloned()
    })
}
