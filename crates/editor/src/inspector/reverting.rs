//! The value that Godot's revert arrow gives a whole export. The arrows of its rows must agree with
//! it, and the engine does not tell an addon.

use godot::prelude::*;
use turmeric_godot_host::nodes::inherited;

pub fn revert_value(object: &Gd<Object>, name: &StringName) -> Option<Variant> {
    if object.property_can_revert(name) {
        return Some(object.property_get_revert(name));
    }
    let node = object.clone().try_cast().ok();
    let inherited = node.and_then(|node| Some(inherited::stored(&node, &[name.to_string()])?.1));
    inherited.or_else(|| Some(object.get_script()?.get_property_default_value(name)))
}
