//! Making an object's instance, and running its initialisers and `_init`.

use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use turmeric_godot_ffi::instance::{self, Handle, no_handle};
use turmeric_godot_ffi::object::{Identified, Live};
use turmeric_godot_ffi::{call, guarded};

use super::attaching::{self, Init};
use super::instance::Instance;
use super::records::Unfit;
use crate::script::{LiveScript, Version};
use crate::{console, context};

/// The script extends a class that the object is not of, which has been reported.
pub struct WrongOwner;

/// Gives the engine's handle on a new instance, or null after an error that has been reported.
pub fn create(
    script: &Gd<Script>,
    live: &Arc<LiveScript>,
    owner: &Gd<Object>,
) -> Result<Handle, WrongOwner> {
    let object = Live::of(owner);
    let owner = Identified::new(object);
    let init = attaching::take_init(owner.id());
    let Some(version) = live.runnable().filter(|_| !context::has_shut_down()) else {
        return Ok(no_handle());
    };
    if !version.owner_shape.admits(object) {
        let message = format!(
            "the script extends {}, so it cannot be attached to a {}",
            version.class.native_base,
            object.class_name()
        );
        console::report_at(&message, "", &version.path, 1);
        return Err(WrongOwner);
    }
    let may_be_loaded = init == Init::Run && version.class.properties.iter().any(|it| it.exported);
    let unfit =
        may_be_loaded.then(|| guarded(|| Unfit::arriving(object))).flatten().unwrap_or_default();
    let Some(instance) = Instance::new(live, owner, unfit) else { return Ok(no_handle()) };
    // On Godot 4.4 the owner is not handed the instance early, but knows its script's signals.
    Ok(instance::create(instance, script, object, |instance, is_handed_over| {
        let Some((active, ())) = instance.activate(|_| Some(())) else { return true };
        guarded(|| {
            active.initialise_fields();
            if init == Init::Run && active.is_alive() && active.init(&[]).is_err() {
                let line = version.hooks.init.map_or(1, |init| version.class.methods[init].line);
                console::report_at(
                    "`_init` needs arguments, so only `new` can make this object",
                    "_init",
                    &version.path,
                    line,
                );
            }
        });
        if !is_handed_over || !active.is_alive() {
            guarded(|| remove_usurper(owner.id(), script, &version));
        }
        active.is_alive()
    }))
}

/// Removes a script that an initialiser or `_init` has given the object. The engine is about to
/// overwrite its instance, which would then outlive the object.
fn remove_usurper(owner: u64, script: &Gd<Script>, version: &Version) {
    let Some(owner) = Live::find(owner).map(Live::to_variant) else { return };
    let present = call::by_name(&owner, &"get_script".into(), &[]).unwrap_or_default();
    if Live::in_variant(&present).is_some_and(|present| present != Live::of(script)) {
        attaching::attach(&owner, &Variant::nil(), Init::Run);
        let line = version.hooks.init.map_or(1, |init| version.class.methods[init].line);
        let message = "a script cannot be replaced while it is being attached; use `call-deferred`";
        console::report_at(message, "_init", &version.path, line);
    }
}
