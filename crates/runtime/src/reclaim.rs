//! Frees code, and values that a reload has replaced, once nothing can be using them.
//!
//! A frame on a stack holds no count of its program or class, which keeps calls cheap. Instead one
//! count of each is kept here, and is given up only at a moment when no thread is inside a script.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering, fence};

use parking_lot::Mutex;

use crate::Ref;

static KEPT: Mutex<Vec<Arc<dyn Send + Sync>>> = Mutex::new(Vec::new());
static REPLACED: Mutex<Vec<Ref>> = Mutex::new(Vec::new());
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

/// Keeps a value that has just been replaced, if any thread but this one may have borrowed it.
/// This one is inside a script.
pub(crate) fn outlive_other_threads(value: Ref) {
    fence(Ordering::SeqCst);
    if !value.is_null() && threads_inside_scripts() > 1 {
        REPLACED.lock().push(value);
    }
}

/// Lets go of the values that reloads have replaced, unless some thread is inside a script.
/// That may run scripts.
pub fn release_replaced_values() {
    let replaced = std::mem::take(&mut *REPLACED.lock());
    if !replaced.is_empty() && threads_inside_scripts() > 0 {
        REPLACED.lock().extend(replaced);
    }
}

fn threads_inside_scripts() -> usize {
    BUSY_FLAGS.lock().iter().filter(|flag| flag.load(Ordering::SeqCst)).count()
}

/// Frees the programs and classes that nothing holds, unless some thread is inside a script.
/// Linking does this too.
pub fn free_unused_code() {
    let is_unused = |shared: &mut Arc<dyn Send + Sync>| Arc::strong_count(shared) == 1;
    // Freeing a class can leave its program unused.
    loop {
        let mut kept = KEPT.lock();
        let mut unused: Vec<_> = kept.extract_if(.., is_unused).collect();
        if unused.is_empty() || threads_inside_scripts() > 0 {
            return kept.append(&mut unused);
        }
        // A call that has just ended may have made a closure of code that was unused.
        kept.extend(unused.extract_if(.., |shared| !is_unused(shared)));
        drop(kept);
    }
}
