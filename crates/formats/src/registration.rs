//! Adding a loader and saver to the engine for as long as an extension is loaded.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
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
    let handlers = registered().remove(&TypeId::of::<(Loader, Saver)>());
    handlers.into_iter().flatten().for_each(remove);
}

fn remove(handler: InstanceId) {
    if let Ok(loader) = Gd::<ResourceFormatLoader>::try_from_instance_id(handler) {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    } else if let Ok(saver) = Gd::<ResourceFormatSaver>::try_from_instance_id(handler) {
        ResourceSaver::singleton().remove_resource_format_saver(&saver);
    }
}

/// Removes every loader and saver of this extension, those that scripts added and forgot included.
///
/// Call it when `InitStage::Scene` ends. One that stayed would outlive the library that has its code.
pub fn unregister_all() {
    let pairs = std::mem::take(&mut *registered());
    pairs.into_values().flatten().for_each(remove);
    if LIVE_HANDLERS.load(Ordering::Relaxed) == 0 {
        return;
    }
    // The engine does not show its lists, but puts these two questions to each entry in them.
    ROLL_CALL.set(Some(Vec::new()));
    ResourceLoader::singleton().get_recognized_extensions_for_type("");
    ResourceSaver::singleton().get_recognized_extensions(&Resource::new_gd());
    ROLL_CALL.take().into_iter().flatten().for_each(remove);
}

static LIVE_HANDLERS: AtomicUsize = AtomicUsize::new(0);

thread_local!(static ROLL_CALL: RefCell<Option<Vec<InstanceId>>> = const { RefCell::new(None) });

/// A field of each loader and saver, by which [`unregister_all`] knows of it.
#[doc(hidden)]
pub struct Presence(());

impl Presence {
    pub fn answer(handler: InstanceId) {
        ROLL_CALL.with_borrow_mut(|present| {
            present.iter_mut().for_each(|present| present.push(handler))
        });
    }
}

impl Default for Presence {
    fn default() -> Self {
        LIVE_HANDLERS.fetch_add(1, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        LIVE_HANDLERS.fetch_sub(1, Ordering::Relaxed);
    }
}
