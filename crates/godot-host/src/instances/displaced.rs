//! Carries the values of an object over to a new instance or placeholder, where a reload cannot keep
//! the old one.

use godot::classes::Script;
use godot::prelude::*;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant;

use super::active::Active;
use super::assigning::Source;
use super::attaching::{self, Init};
use super::instance::Instance;
use crate::nodes::companions::Marked;
use crate::placeholders::placeholder::{self, Placeholder};
use crate::script::Version;
use crate::script::version::Member;

/// What an object's script properties held, by name.
pub struct Displaced {
    owner: InstanceId,
    values: Vec<(StringName, Variant)>,
}

impl Displaced {
    pub fn read(owner: InstanceId, version: &Version) -> Self {
        let object = Gd::<Object>::try_from_instance_id(owner).ok();
        let names = version
            .class
            .properties
            .iter()
            .map(|property| StringName::from(property.name.as_str()));
        let names = names.filter(|name| !placeholder::lacks_choice(owner, name));
        let values = names.filter_map(|name| {
            let object = object.as_ref()?.to_variant();
            let saved = running_export(&object, &name).map(|(active, at)| active.value_to_save(at));
            Some((name.clone(), saved.or_else(|| variant::get_named(&object, &name))?))
        });
        Self { owner, values: values.collect() }
    }

    /// Gives the object a new instance or placeholder, with the values, as if they were loaded.
    pub fn attach_again(self, script: &Gd<Script>, init: Init) {
        let Ok(mut owner) =
            Gd::<Object>::try_from_instance_id(self.owner).map(|owner| owner.to_variant())
        else {
            return;
        };
        let marked = with_marked(self.owner, Marked::take).unwrap_or_default();
        attaching::attach(&owner, &Variant::nil(), init);
        attaching::attach(&owner, &script.to_variant(), init);
        with_marked(self.owner, |new| new.swap(&marked));
        for (name, value) in &self.values {
            match running_export(&owner, name) {
                Some((active, index)) => _ = active.write(index, value, Source::Stored),
                None => _ = variant::set_named(&mut owner, name, value),
            }
        }
    }
}

/// An object's instance, and the index of its export with a name.
fn running_export(object: &Variant, name: &StringName) -> Option<(Active, usize)> {
    let active = Instance::activate_on(Live::in_variant(object)?)?;
    let &Member::Property(index) = active.version.members.get(name)? else { return None };
    active.version.class.properties[index].exported.then_some((active, index))
}

/// Works on the marked exports of an object's instance or placeholder.
fn with_marked<T>(owner: InstanceId, work: impl Fn(&Marked) -> T) -> Option<T> {
    let owner = Live::find(owner.to_i64() as u64)?;
    Placeholder::with(owner, |it| work(&it.marked))
        .or_else(|| Instance::with(owner, |it| work(&it.marked)))
}
