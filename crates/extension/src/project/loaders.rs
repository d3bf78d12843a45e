//! The class that the engine's loaders make of files with an extension.

use godot::classes::{ClassDb, ResourceLoader};
use godot::prelude::*;

use super::caches::CACHES;

pub(super) fn class_of_extension(extension: &str) -> Option<String> {
    let known = CACHES.loaders.lock().get(extension).cloned();
    if let Some((class, _)) = known.filter(|(class, then)| *then == loaders_now(class.as_deref())) {
        return class;
    }
    let class = search(&extension.into());
    let found = (class.clone(), loaders_now(class.as_deref()));
    CACHES.loaders.lock().insert(extension.to_owned(), found);
    class
}

/// It changes when a loader comes or goes, or gives way to one that makes another class.
fn loaders_now(class: Option<&str>) -> u32 {
    let taken = |class: &str| ResourceLoader::singleton().get_recognized_extensions_for_type(class);
    varray![&taken(""), &taken(class.unwrap_or("Resource"))].hash_u32()
}

/// The narrowest class that covers every class whose loaders take the extension.
fn search(extension: &GString) -> Option<String> {
    let (classes, loader) = (ClassDb::singleton(), ResourceLoader::singleton());
    let mut candidates: Vec<StringName> =
        (classes.get_inheriters_from_class("Resource").as_slice().iter())
            .filter(|class| loader.get_recognized_extensions_for_type(*class).contains(extension))
            .map(StringName::from)
            .collect();
    let related = |a: &StringName, b: &StringName| {
        classes.is_parent_class(a, b) || classes.is_parent_class(b, a)
    };
    let all = candidates.clone();
    candidates.retain(|class| all.iter().all(|other| related(class, other)));
    let narrowest =
        candidates.into_iter().reduce(|a, b| if classes.is_parent_class(&b, &a) { b } else { a });
    narrowest.map(|class| class.to_string())
}
