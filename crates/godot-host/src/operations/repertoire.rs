//! `has_method`, which scripts ask of whatever they touch.

use godot::prelude::*;
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_godot_ffi::classes::Classified;
use turmeric_godot_ffi::instance::ScriptInstance;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::repertoire::Repertoire;
use turmeric_godot_ffi::variant::{self, Held};

use super::operation::Operation;
use crate::instances::Instance;

/// Answers for an object that has a Turmeric script or none, and leaves the rest to `engines`.
pub fn before(op: &'static HostOp, engines: Operation) -> Operation {
    let is_by_name = match op.action {
        Action::Method { class, name, .. } if class == "Object" && name == "has_method" => false,
        Action::Call { name, .. } if name == "has_method" => true,
        _ => return engines,
    };
    if op.params.len() != 2 || ![EngineType::BOOL, EngineType::Variant].contains(&op.result) {
        return engines;
    }
    let (natives, own_name) = (Repertoire::default(), StringName::from("has_method"));
    engines.unless(move |arguments, output| {
        let (target, name) = (arguments.get(0).held(), arguments.get(1).held());
        let (object, name) = (Live::in_variant(&target)?, variant::as_name(&name)?);
        let subject = Classified::new(object, variant::word(&target))?;
        // A call by name would go to a script's own method of this name.
        let ask = |it: &Instance| {
            (!is_by_name || it.lacks_method(&own_name)).then(|| it.has_method(name))
        };
        let is_scripts = subject.may_have_script() && Instance::with(object, ask)??;
        let has = is_scripts || natives.has(subject, name)?;
        output.put(Held::word(VariantType::Bool, has.into())).ok()
    })
}
