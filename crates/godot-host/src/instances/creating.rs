//! Making an object's instance, and running its initialisers and `_init`.

use std::sync::Arc;

use godot::prelude::*;
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::instance::{self, Handle, no_handle};
use turmeric_godot_ffi::object::{self, Identified, Live};
use turmeric_godot_ffi::{guarded, variant};

use super::active::{Active, run_init};
use super::attaching::{self, Init};
use super::instance::Instance;
use super::records::Unfit;
use crate::script::{LiveScript, Version};
use crate::{console, context};

/// The script extends a class that the object is not of, which has been reported.
pub struct WrongOwner;

/// What `new` makes, after `_init` has had the arguments. `None` if the script has never compiled.
pub fn construct(
    script: &Variant,
    live: &Arc<LiveScript>,
    arguments: &[&Variant],
) -> Option<Result<Variant, CallError>> {
    let version = live.version.load();
    let version = version.as_ref()?;
    if let Err(refusal) = version.check_init_arguments(arguments.len()) {
        return Some(Err(refusal));
    }
    let made = object::instantiate(&version.new_class);
    let Some((owner, resource)) = Live::in_variant(&made).zip(Live::in_variant(script)) else {
        return Some(Ok(made));
    };
    let mut outcome = if version.may_run && instance::create_attaches() && !context::has_shut_down()
    {
        let (_, active) =
            start(resource, live, Identified::new(owner), Unfit::default(), Init::Skip);
        active.map_or(Ok(()), |active| active.init(arguments))
    } else {
        attaching::attach(&made, script, Init::Skip);
        Live::in_variant(&made).map_or(Ok(()), |owner| run_init(owner, arguments))
    };
    if outcome.is_err() && !object::is_counted(variant::word(&made)) {
        outcome = call::by_name(&made, &"free".into(), &[]).and(outcome);
    }
    Some(outcome.map(|()| made))
}

/// Gives the engine's handle on a new instance, or null after an error that has been reported.
pub fn create(script: Live, live: &Arc<LiveScript>, object: Live) -> Result<Handle, WrongOwner> {
    let owner = Identified::new(object);
    let init = attaching::take_init(owner.id());
    let version = live.version.load();
    let Some(version) = version.as_ref().filter(|it| it.may_run && !context::has_shut_down())
    else {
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
    Ok(start(script, live, owner, unfit, init).0)
}

/// Makes the instance and gives its fields their values. It comes back too, if it has survived.
#[inline]
fn start(
    script: Live,
    live: &Arc<LiveScript>,
    owner: Identified,
    unfit: Unfit,
    init: Init,
) -> (Handle, Option<Active>) {
    let Some(instance) = Instance::new(live, owner, unfit) else { return (no_handle(), None) };
    let mut survivor = None;
    // On Godot 4.4 the owner is not handed the instance early, but knows its script's signals.
    let handle = instance::create(instance, script, owner.object(), |instance, is_handed_over| {
        let Some((active, ())) = instance.activate(|_| Some(())) else { return true };
        guarded(|| {
            active.initialise_fields();
            if init == Init::Run && active.is_alive() && active.init(&[]).is_err() {
                report(
                    "`_init` needs arguments, so only `new` can make this object",
                    &active.version,
                );
            }
        });
        if !is_handed_over || !active.is_alive() {
            guarded(|| remove_usurper(owner.id(), script, &active.version));
        }
        survivor = Some(active).filter(Active::is_alive);
        survivor.is_some()
    });
    (handle, survivor)
}

fn report(message: &str, version: &Version) {
    let line = version.hooks.init.map_or(1, |init| version.class.methods[init].line);
    console::report_at(message, "_init", &version.path, line);
}

/// Removes a script that an initialiser or `_init` has given the object. The engine is about to
/// overwrite its instance, which would then outlive the object.
fn remove_usurper(owner: u64, script: Live, version: &Version) {
    let Some(owner) = Live::find(owner).map(Live::to_variant) else { return };
    let present = call::by_name(&owner, &"get_script".into(), &[]).unwrap_or_default();
    if Live::in_variant(&present).is_some_and(|present| present != script) {
        attaching::attach(&owner, &Variant::nil(), Init::Run);
        report(
            "a script cannot be replaced while it is being attached; use `call-deferred`",
            version,
        );
    }
}
