//! What the objects of one script share, from one version to the next.
//!
//! No lock here is held while a script or the engine runs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};

use arc_swap::ArcSwapOption;
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_engine_api::ScriptClass;
use turmeric_godot_ffi::object::Live;

use super::placeholders::Placeholders;
use super::version::Version;
use crate::context::Published;
use crate::exports::defaults;
use crate::heap::State;

static SCRIPTS: LazyLock<Mutex<FxHashMap<InstanceId, Weak<LiveScript>>>> =
    LazyLock::new(Mutex::default);

pub struct LiveScript {
    /// The id of the script resource.
    pub resource: InstanceId,
    /// The last source that compiled. It goes on running if a later one does not.
    pub version: Published<Version>,
    /// What the engine is told of the script. While the user types, it is ahead of the version.
    pub outline: ArcSwapOption<ScriptClass>,
    /// Whether the version has a `_notification`.
    pub(crate) wants_notifications: AtomicBool,
    /// The state of each instance, by its owner's id.
    pub(crate) instances: Mutex<FxHashMap<u64, State>>,
    pub placeholders: Placeholders,
}

impl LiveScript {
    pub fn new(resource: InstanceId) -> Arc<Self> {
        let script = Arc::new(Self {
            resource,
            version: Published::default(),
            outline: ArcSwapOption::empty(),
            wants_notifications: AtomicBool::new(false),
            instances: Mutex::default(),
            placeholders: Placeholders::default(),
        });
        SCRIPTS.lock().insert(resource, Arc::downgrade(&script));
        script
    }

    /// That of the script resource with this id, if it is Turmeric's.
    pub(crate) fn of(resource: u64) -> Option<Arc<Self>> {
        SCRIPTS.lock().get(&InstanceId::try_from_i64(resource as i64)?)?.upgrade()
    }

    /// A script whose version passes a test, which must run no script.
    pub(crate) fn find(test: impl Fn(&Version) -> bool) -> Option<Arc<Self>> {
        let scripts: Vec<_> = SCRIPTS.lock().values().filter_map(Weak::upgrade).collect();
        scripts.into_iter().find(|script| script.version.load().as_deref().is_some_and(&test))
    }

    /// The version that new instances take. In the editor only a tool script has one.
    pub fn runnable(&self) -> Option<Arc<Version>> {
        self.version.load_full().filter(|version| version.may_run)
    }

    /// Reads the outline, or gives the default value if no source has compiled yet.
    pub fn describe<T: Default>(&self, read: impl FnOnce(&ScriptClass) -> T) -> T {
        self.outline.load_full().map(|class| read(&class)).unwrap_or_default()
    }

    /// Makes a class the outline, and has the placeholders list its exports.
    pub fn show(&self, class: Arc<ScriptClass>) {
        self.describe(|old| defaults::inherit(&class, old));
        self.outline.store(Some(class));
        self.placeholders.is_falling_back.store(false, Ordering::Release);
        for owner in self.placeholders.owners() {
            // Telling the editor of one may free another.
            if let Ok(mut owner) = Gd::<Object>::try_from_instance_id(owner) {
                owner.notify_property_list_changed();
            }
        }
    }

    /// Under the lock, so that no instance is made for the old version and then missed.
    pub fn publish(&self, version: &Arc<Version>) {
        let instances = self.instances.lock();
        if self
            .version
            .load()
            .as_ref()
            .is_some_and(|previous| previous.class.id == version.class.id)
        {
            instances.values().for_each(|instance| version.adopt(instance));
        }
        let previous = self.version.replace(Some(version.clone()));
        self.wants_notifications.store(!version.hooks.notification.is_empty(), Ordering::Relaxed);
        drop(instances);
        drop(previous);
    }

    /// Takes the version back, unless an object runs it.
    pub fn withdraw(&self) {
        let instances = self.instances.lock();
        let withdrawn = instances.is_empty().then(|| self.version.replace(None));
        drop(instances);
        drop(withdrawn);
    }

    /// The objects that have an instance.
    pub fn owners(&self) -> Vec<InstanceId> {
        let mut owners: Vec<_> =
            self.instances.lock().keys().map(|&id| InstanceId::from_i64(id as i64)).collect();
        owners.sort();
        owners
    }

    pub fn runs_on(&self, object: Live) -> bool {
        self.instances.lock().contains_key(&object.id())
    }
}

impl Drop for LiveScript {
    fn drop(&mut self) {
        SCRIPTS.lock().remove(&self.resource);
    }
}
