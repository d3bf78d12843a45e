//! A hash of all that a value holds, by which a reload tells whether the program has changed it.
#![allow(unsafe_code)]

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ClosureObject, RecordObject, Ref, Shape, StringObject, VectorObject};
use crate::Slot;

/// Hashes what a box holds, or gives `None` if a change in it could go unseen.
type BoxDigest = fn(&Ref) -> Option<u64>;

static BOX_DIGEST: OnceLock<BoxDigest> = OnceLock::new();

impl Ref {
    /// Tells [`Self::digest`] how to look into the host's boxes. The first call counts.
    pub fn digest_boxes_with(digest: BoxDigest) {
        BOX_DIGEST.get_or_init(|| digest);
    }

    /// `None` if it reaches something that can change unseen, such as a script's instance.
    pub(crate) fn digest(&self) -> Option<u64> {
        self.digest_without(&[])
    }

    /// As [`Self::digest`], but blind to what these objects hold.
    pub(crate) fn digest_without(&self, skipped: &[Self]) -> Option<u64> {
        self.walk(skipped, |_| {})
    }

    /// The objects that both values reach, as far as a digest looks.
    pub(crate) fn shared_with(&self, other: &Self) -> Vec<Self> {
        let (mut reached, mut shared) = (FxHashSet::default(), Vec::new());
        other.walk(&[], |object| reached.extend([object.slot().0]));
        self.walk(&[], |object| {
            shared.extend(reached.contains(&object.slot().0).then(|| object.clone()));
        });
        shared
    }

    /// Gives the digest, and visits once each object that goes into it, other than a string.
    fn walk(&self, skipped: &[Self], mut visit: impl FnMut(&Self)) -> Option<u64> {
        let (mut hasher, mut pending) = (DefaultHasher::new(), vec![self.clone()]);
        // An object that is reached again is hashed as its number, so that a cycle ends.
        let mut numbers: FxHashMap<u64, usize> =
            skipped.iter().map(|object| object.slot().0).zip(0..).collect();
        while let Some(object) = pending.pop() {
            let Some(shape) = object.header().map(|header| header.shape) else {
                0.hash(&mut hasher);
                continue;
            };
            let (slot, next) = (object.slot(), numbers.len());
            if shape.tag() == Shape::STRING {
                // SAFETY: the tag shows a string, which `object` keeps alive.
                unsafe { StringObject::text(slot) }.hash(&mut hasher);
                continue;
            }
            let number = *numbers.entry(slot.0).or_insert(next);
            (shape.0, number).hash(&mut hasher);
            if number != next {
                continue;
            }
            visit(&object);
            // SAFETY: the tag tells the layout of the object, which `object` keeps alive.
            let slots = unsafe {
                match shape.tag() {
                    Shape::INSTANCE => return None,
                    Shape::BOXED => {
                        BOX_DIGEST.get()?(&object)?.hash(&mut hasher);
                        continue;
                    }
                    Shape::VECTOR => {
                        let vector = &*slot.pointer::<VectorObject>();
                        vector.len.hash(&mut hasher);
                        vector.slots()
                    }
                    Shape::CLOSURE => {
                        (*slot.pointer::<ClosureObject>()).code.hash(&mut hasher);
                        std::slice::from_raw_parts(ClosureObject::captures(slot), shape.slots())
                    }
                    _ => std::slice::from_raw_parts(RecordObject::slots(slot), shape.slots()),
                }
            };
            for group in slots.chunks(shape.slots().max(1)) {
                let (references, plain): (&[Slot], _) = group.split_at(shape.refs());
                // SAFETY: an object owns the references in the first slots of each element.
                pending.extend(references.iter().map(|slot| unsafe { Ref::borrow(slot) }.clone()));
                plain.iter().for_each(|slot| slot.0.hash(&mut hasher));
            }
        }
        Some(hasher.finish())
    }
}
