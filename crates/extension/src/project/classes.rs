//! The engine's list of global classes, read again only when the engine has made a new one.

use std::sync::Arc;

use godot::classes::ProjectSettings;
use godot::global::is_same;
use godot::prelude::*;
use turmeric_godot_ffi::Shared;
use turmeric_project::{GlobalClass, GlobalClasses};

use super::caches::{CACHES, Listing};

/// The same `Arc` for as long as the engine's list is the same.
pub fn global_classes() -> Arc<GlobalClasses> {
    let list = ProjectSettings::singleton().get_global_class_list();
    let first = list.front().map(|class| class.to_variant()).unwrap_or_default();
    if let Some(last) = CACHES.classes.lock().as_ref().filter(|last| is_same(&last.first, &first)) {
        return last.classes.clone();
    }
    let entry = |class: VarDictionary| {
        let field = |key: &str| class.get_or_nil(key).to_string();
        (field("class"), GlobalClass { path: field("path"), base: field("base") })
    };
    let classes: Arc<GlobalClasses> = Arc::new(list.iter_shared().map(entry).collect());
    *CACHES.classes.lock() = Some(Listing { first: Shared(first), classes: classes.clone() });
    classes
}
