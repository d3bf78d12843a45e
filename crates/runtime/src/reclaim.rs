//! Frees code once nothing can be running it.
//!
//! A frame on a stack holds no count of its program or class, which keeps calls cheap. Instead one
//! count of each is kept here, and is given up only at a moment when no thread is inside a script.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

static KEPT: Mutex<Vec<Arc<dyn Send + Sync>>> = Mutex::new(Vec::new());
static BUSY_FLAGS: Mutex<Vec<Arc<AtomicBool>>> = Mutex::new(Vec::new());

/// Shares a value that must outlive every call under way when its last user drops it.
pub(crate) fn register<T: Send + Sync + 'static>(value: T) -> Arc<T> {
    let shared = Arc::new(value);
    keep(shared.clone());
    shared
}

pub(crate) fn keep(shared: Arc<dyn Send + Sync>) {
    KEPT.lock().push(shared);
}

/// A flag that a thread must hold raised while it is inside a script.
pub(crate) fn busy_flag() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let mut flags = BUSY_FLAGS.lock();
    flags.retain(|flag| Arc::strong_count(flag) > 1);
    flags.push(flag.clone());
    flag
}

/// Frees the programs and classes that nothing holds, unless some thread is inside a script.
/// Linking does this too.
pub fn free_unused_code() {
    let is_unused = |shared: &mut Arc<dyn Send + Sync>| Arc::strong_count(shared) == 1;
    // Freeing a class can leave its program unused.
    loop {
        let mut kept = KEPT.lock();
        let mut unused: Vec<_> = kept.extract_if(.., is_unused).collect();
        if unused.is_empty() || BUSY_FLAGS.lock().iter().any(|flag| flag.load(Ordering::SeqCst)) {
            return kept.append(&mut unused);
        }
        // A call that has just ended may have made a closure of code that was unused.
        kept.extend(unused.extract_if(.., |shared| !is_unused(shared)));
        drop(kept);
    }
}
