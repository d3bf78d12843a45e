//! What a converted container was copied from.
//!
//! An `Array` that is bound as an `(Array int)` has to be copied, since the engine's types are part of
//! the value. The copy remembers its original for as long as anything else can see that, and
//! `operations::copies` carries each write over.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::global::is_same;
use godot::prelude::Variant;
use parking_lot::Mutex;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::containers::{self, ask};
use turmeric_godot_ffi::{Shared, sharing, variant};
use turmeric_runtime::StackFrame;

use super::holdings::{Containers, HOLDINGS, Watched};
use crate::console;

/// The original, and its own originals if it is a copy too, and the stand-ins that others keep.
pub struct Origins {
    is_empty: AtomicBool,
    containers: Containers,
    /// Those that nothing else refers to any more. Freeing one may run scripts, which a
    /// [quiet](turmeric_engine_api::HostOp::is_quiet) write may not, so they go with the copy.
    spent: Mutex<Vec<Shared<Variant>>>,
}

impl Origins {
    pub(super) fn new(original: &Variant) -> Self {
        let containers = Arc::new(vec![Shared(original.clone())].into());
        Self { is_empty: false.into(), containers, spent: Mutex::default() }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.is_empty.load(Ordering::Relaxed)
    }

    pub fn add(&self, originals: Vec<Variant>) {
        let mut containers = self.containers.lock();
        containers.extend(originals.into_iter().map(Shared));
        self.is_empty.store(containers.is_empty(), Ordering::Relaxed);
    }

    /// Those that something else still refers to.
    pub fn shared(&self) -> Vec<Variant> {
        let (kept, lost) = self.part(sharing::is_shared);
        // A stand-in, which is added at each use, holds only what the copy did.
        let original =
            lost.into_iter().filter(|_| self.spent.lock().is_empty()).collect::<Vec<_>>();
        self.spent.lock().extend(original);
        kept
    }

    /// Takes note of a duplicate of the copy that something keeps in its place. A later write to the
    /// copy then reaches it or is refused, and so does not pass it by.
    pub fn hand_out(&self, stand_in: Variant) {
        if !self.shared().is_empty() {
            self.protect(&stand_in, running_place);
        }
        self.add(vec![stand_in]);
    }

    /// Makes a write to a duplicate of the copy an error.
    pub(crate) fn protect(&self, duplicate: &Variant, place: impl FnOnce() -> Option<StackFrame>) {
        if can_be_read_only(duplicate) {
            containers::make_read_only(duplicate);
        } else if !HOLDINGS.watched.lock().last().is_some_and(|it| is_same(&it.array, duplicate)) {
            let (array, snapshot) =
                (Shared(duplicate.clone()), Shared(ask(duplicate, "duplicate", &[])));
            let watched =
                Watched { array, snapshot, origins: self.containers.clone(), place: place() };
            HOLDINGS.watched.lock().push(watched);
        }
    }

    /// Makes the copy a container in its own right.
    pub(crate) fn forget(&self) {
        drop(self.part(|_| false));
    }

    /// Gives those that are kept, and those that are not.
    fn part(&self, is_kept: impl Fn(&Variant) -> bool) -> (Vec<Variant>, Vec<Shared<Variant>>) {
        let mut containers = self.containers.lock();
        let lost: Vec<_> = containers.extract_if(.., |it| !is_kept(it)).collect();
        self.is_empty.store(containers.is_empty(), Ordering::Relaxed);
        (containers.iter().map(|it| it.0.clone()).collect(), lost)
    }
}

/// Reports the writes to packed arrays that missed their originals. An array is read only once all
/// others have let go of it, since another thread may be changing it until then.
pub fn check_packed_copies() {
    let is_done = |Watched { array, origins, .. }: &mut Watched| {
        let is_listed = origins.lock().iter().any(|it| is_same(it, array));
        !sharing::has_more_holders(array, 1 + u32::from(is_listed))
    };
    let done: Vec<_> = HOLDINGS.watched.lock().extract_if(.., is_done).collect();
    for Watched { array, snapshot, origins, place } in done {
        let mut originals = origins.lock();
        originals.retain(|it| !is_same(it, &array));
        // What a script wrote has reached the originals too.
        let is_behind = |original: &Variant| {
            let converted = variant::convert(original, variant::type_of(&array));
            converted.is_none_or(|it| !holds_the_same(&it, &array))
        };
        let is_lost = !holds_the_same(&array, &snapshot)
            && originals.iter().any(|it| sharing::is_shared(it) && is_behind(it));
        drop(originals);
        if is_lost {
            let message = format!(
                "a change to the {} that left here was lost: it is a converted copy; \
                 give the original that type, or hand out a `duplicate`",
                variant::type_of(&array).name()
            );
            match place {
                Some(place) => {
                    console::report_at(&message, &place.function, &place.file, place.line)
                }
                None => console::report_at(&message, "", "", 0),
            }
        }
    }
}

pub fn running_place() -> Option<StackFrame> {
    console::stack().into_iter().next()
}

pub fn can_be_read_only(container: &Variant) -> bool {
    matches!(variant::type_of(container), VariantType::Array | VariantType::Dictionary)
}

/// Unlike `==`, this takes a NaN for itself.
pub fn holds_the_same(first: &Variant, second: &Variant) -> bool {
    variant::type_of(first) == variant::type_of(second)
        && (first == second || first.hash_u32() == second.hash_u32() && !can_be_read_only(first))
}
