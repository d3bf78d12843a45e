//! Adding a loader and saver to the engine for as long as an extension is loaded.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::{ResourceFormatLoader, ResourceFormatSaver, ResourceLoader, ResourceSaver};
use godot::obj::NewGd;
use godot::prelude::*;

/// The loader and saver of each registered pair of classes. The engine's lists own the objects.
fn registered() -> MutexGuard<'static, BTreeMap<TypeId, [InstanceId; 2]>> {
    static REGISTERED: Mutex<BTreeMap<TypeId, [InstanceId; 2]>> = Mutex::new(BTreeMap::new());
    REGISTERED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds a new loader and saver to the engine, unless this pair is there already.
///
/// Call it at `InitStage::Scene`, which serves the editor and comes before a game's first autoload.
pub fn register<Loader, Saver>()
where
    Loader: NewGd + Inherits<ResourceFormatLoader>,
    Saver: NewGd + Inherits<ResourceFormatSaver>,
{
    registered().entry(TypeId::of::<(Loader, Saver)>()).or_insert_with(|| {
        let loader = Loader::new_gd().upcast::<ResourceFormatLoader>();
        let saver = Saver::new_gd().upcast::<ResourceFormatSaver>();
        ResourceLoader::singleton().add_resource_format_loader(&loader);
        ResourceSaver::singleton().add_resource_format_saver(&saver);
        [loader.instance_id(), saver.instance_id()]
    });
}

/// Undoes [`register`], if it was done. Loaded resources live on.
///
/// The engine's lists have no lock, so no load may be running.
pub fn unregister<Loader: 'static, Saver: 'static>() {
    let Some([loader, saver]) = registered().remove(&TypeId::of::<(Loader, Saver)>()) else {
        return;
    };
    if let Ok(loader) = Gd::<ResourceFormatLoader>::try_from_instance_id(loader) {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
    if let Ok(saver) = Gd::<ResourceFormatSaver>::try_from_instance_id(saver) {
        ResourceSaver::singleton().remove_resource_format_saver(&saver);
    }
}
