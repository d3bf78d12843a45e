//! The operations that units have linked, and what they keep from one call to the next.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use turmeric_runtime::Promise;

use super::operation::Operations;

pub(super) struct Linked {
    pub operations: Operations,
    /// The id of each autoload, or 0 while it has no node.
    pub autoloads: Mutex<BTreeMap<String, Arc<AtomicU64>>>,
    /// The promises of signals that can no longer be emitted.
    pub abandoned: Mutex<Vec<Promise>>,
}

pub(super) static LINKED: Linked = Linked {
    operations: Operations::new(),
    autoloads: Mutex::new(BTreeMap::new()),
    abandoned: Mutex::new(Vec::new()),
};
