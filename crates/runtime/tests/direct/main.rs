//! The runtime's `unsafe` core, used from Rust with no compiler in between.
//!
//! A debug build gives every object to the system's allocator, and here that is one which checks
//! each block. So a wrong size, an overrun or a use after free fails these tests too.
#![allow(unsafe_code)]

mod checked_allocator;
mod counting;
mod instances;
mod linking;
mod records;
mod strings;
mod vectors;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, MutexGuard};
use turmeric_runtime::{Boxed, Ref, free_unused_code, live_objects};

/// An object that runs a function when it is freed.
fn on_free(action: impl FnOnce() + Send + Sync + 'static) -> Ref {
    struct Action(Option<Box<dyn FnOnce() + Send + Sync>>);
    impl Drop for Action {
        fn drop(&mut self) {
            self.0.take().expect("a value is dropped once")();
        }
    }
    Boxed::new(Action(Some(Box::new(action)))).into()
}

/// Makes objects, and counts how many of them have been freed.
#[derive(Clone, Default)]
struct Probes(Arc<AtomicUsize>);

impl Probes {
    fn make(&self) -> Ref {
        let freed = self.0.clone();
        on_free(move || _ = freed.fetch_add(1, Ordering::SeqCst))
    }

    fn freed(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

/// Runs a test, which must free every object that it makes.
///
/// Unused code is freed by whichever thread looks first, and only while no script runs, so the
/// tests take turns.
fn without_leaks(test: impl FnOnce()) {
    let _turn = take_turn();
    let before = live_objects();
    test();
    free_unused_code();
    assert_eq!(live_objects(), before, "objects leaked");
}

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock()
}
