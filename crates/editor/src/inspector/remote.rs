//! The objects that stand for those of the running game, and for the debugger's variables.

use godot::classes::{EncodedObjectAsId, ResourceLoader};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use turmeric_engine_api::{Element, Property};

use super::scripts;

/// What comes before the name of a field that is no export.
const MEMBERS: &str = "Members/";

pub fn is_remote(object: &Gd<Object>) -> bool {
    // Godot 4.5 made the name plural.
    ["EditorDebuggerRemoteObjects", "EditorDebuggerRemoteObject"]
        .iter()
        .any(|&it| object.is_class(it))
}

/// A field of the game's object, under the name that it has here. The stand-in has no script, but
/// the game lists each of the object's scripts as a heading.
pub fn field(object: &Gd<Object>, name: &str) -> Option<Property> {
    let script_of = |listed: VarDictionary| {
        let usage = listed.get("usage")?.try_to::<PropertyUsageFlags>().ok()?;
        let path = listed.get("hint_string").filter(|_| usage.is_set(PropertyUsageFlags::CATEGORY));
        let (mut loader, path) = (ResourceLoader::singleton(), path?.stringify());
        loader.exists(&path).then(|| loader.load(&path))?
    };
    let script = object.get_property_list().iter_shared().find_map(script_of)?;
    let own = name.strip_prefix(MEMBERS).map_or(Some(name), |rest| rest.rsplit('/').next())?;
    let field = scripts::field_of(&script, own)?;
    let whole = if field.exported { field.whole.clone() } else { field.raw_form.clone() };
    Some(Property { name: name.into(), whole, ..field })
}

/// Whether a value can be sent to the game, which only the id of an object can.
pub fn can_send(field: &Property) -> bool {
    let mut elements = field.whole.leaves().flat_map(|leaf| leaf.elements());
    !elements.any(|element| matches!(element, Element::Object(_)))
}

/// The id of an object that is in the game.
pub fn object_id(value: &Variant) -> Option<Variant> {
    let object = value.try_to::<Gd<EncodedObjectAsId>>().ok()?;
    Some((object.get_object_id() as i64).to_variant())
}
