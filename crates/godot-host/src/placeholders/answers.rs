//! What a [`Placeholder`] answers the engine.

use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::info::{MethodInfo, PropertyInfo};
use turmeric_godot_ffi::instance::{self, Caller, Handle, ScriptInstance};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant::Held;

use super::placeholder::Placeholder;
use crate::describe;
use crate::nodes::companions::Keeper;
use crate::script::LiveScript;

/// Gives the engine's handle on a new placeholder.
pub fn create(script: &Gd<Script>, live: &Arc<LiveScript>, owner: &Gd<Object>) -> Handle {
    let placeholder = Placeholder::new(script, live, owner.instance_id());
    instance::create(placeholder, Live::of(script), Live::of(owner), |_, _| true)
}

impl ScriptInstance for Placeholder {
    const IS_PLACEHOLDER: bool = true;

    fn call(
        &self,
        _: &Caller,
        _: &StringName,
        _: &[&Variant],
        _: &mut Variant,
    ) -> Result<(), CallError> {
        Err(CallError::NoSuchMethod)
    }

    fn has_method(&self, name: &StringName) -> bool {
        let name = name.to_string();
        self.live.describe(|class| {
            class.methods.iter().any(|method| method.name == *name || method.written == *name)
        })
    }

    fn methods(&self) -> Vec<MethodInfo> {
        self.live.describe(describe::methods)
    }

    fn get(&self, _: &Caller, name: &StringName) -> Option<Held<'static>> {
        self.value_of(&name.to_string()).map(Held::new)
    }

    fn set(&self, _: &Caller, name: &StringName, value: &Variant) -> bool {
        self.assign(&name.to_string(), value)
    }

    fn set_stray(&self, name: &StringName, value: &Variant) {
        self.keep_stray(&name.to_string(), value);
    }

    fn property_type(&self, name: &StringName) -> Option<VariantType> {
        self.type_of(&name.to_string())
    }

    fn properties(&self) -> Vec<PropertyInfo> {
        self.listing()
    }

    fn can_revert(&self, name: &StringName) -> bool {
        self.revert_value(name).is_some()
    }

    fn revert_value(&self, name: &StringName) -> Option<Variant> {
        self.inherited_value(&name.to_string())
    }

    fn detach(&self) {
        self.live.placeholders.owners.lock().remove(&self.owner);
    }
}
