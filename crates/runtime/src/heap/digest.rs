//! A hash of all that a value holds, by which a reload tells whether the program has changed it.
#![allow(unsafe_code)]

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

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
        let (mut hasher, mut pending) = (DefaultHasher::new(), vec![self.clone()]);
        // An object that is reached again is hashed as its number, so that a cycle ends.
        let mut numbers: FxHashMap<u64, usize> = FxHashMap::default();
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
