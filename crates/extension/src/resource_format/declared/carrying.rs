//! Loaded files across a change to their format's script.
//!
//! A reload carries exports over by name, which knows nothing of upgrades and former names. The
//! resource would then be saved as the new version with parts missing. So the old code writes each
//! resource's value out, and the new code reads that as it would the file.

use formats::{Failure, Format, Origin};
use godot::classes::resource_loader::CacheMode;
use godot::prelude::*;
use turmeric_godot_host::files;

use super::format::Declared;
use super::resource::FormatResource;

/// The values of a format's loaded files, while its script is reloaded.
pub struct Carried(Declared, Vec<Value>);

struct Value {
    owner: Gd<FormatResource>,
    bytes: Vec<u8>,
    /// The version and the schema that the owner has the value in. While they stay, so does it.
    held_as: Option<(u32, u32)>,
}

fn form_of(format: &Declared, resource: &Gd<Resource>) -> Option<(u32, u32)> {
    let file = format.new_file(resource).ok()?;
    let file = file.bind();
    Some((file.spec.version, file.schema))
}

impl Carried {
    /// Call it while the objects still run the old code.
    pub(in crate::resource_format) fn take(format: Declared, objects: &[InstanceId]) -> Self {
        let value = |&id: &InstanceId| {
            let owner = Gd::<FormatResource>::try_from_instance_id(id).ok()?;
            let resource = owner.clone().upcast::<Resource>();
            if !format.recognizes_path(&resource.get_path().to_string()) {
                return None;
            }
            let unread = owner.bind().unread.lock().take();
            let (bytes, held_as) = match unread {
                Some((bytes, _)) => (bytes, None),
                // A value that cannot be saved is carried as its file has it.
                None => (
                    format.encode(&resource).ok().or_else(|| stored(&format, &resource))?,
                    form_of(&format, &resource),
                ),
            };
            Some(Value { owner, bytes, held_as })
        };
        let values = objects.iter().filter_map(value).collect();
        Self(format, values)
    }

    /// Call it once they run the new.
    pub fn put_back(self) {
        let Self(format, values) = self;
        for Value { owner, bytes, held_as } in values {
            let mut resource = owner.clone().upcast::<Resource>();
            if held_as.is_some() && held_as == form_of(&format, &resource) {
                continue;
            }
            let path = resource.get_path().to_string();
            match format.fill(&resource, &bytes, &Origin::new(&format, &path, CacheMode::REUSE)) {
                Ok(()) => resource.emit_changed(),
                Err(failure) => {
                    // The line is that of the bytes, which no file need hold.
                    let failure = Failure::new(failure.code(), files::cause_of(&failure));
                    failure.report("keep the loaded value of", &path);
                    *owner.bind().unread.lock() = Some((bytes, failure));
                }
            }
        }
    }
}

fn stored(format: &Declared, resource: &Gd<Resource>) -> Option<Vec<u8>> {
    Some(
        formats::loading::read(&resource.get_path().to_string(), format.size_limit())
            .ok()?
            .to_vec(),
    )
}
