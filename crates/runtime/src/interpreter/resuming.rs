//! Copies a continuation's frames for one of many resumptions.
//!
//! A loop over a list, a map or a sequence keeps its place in a generator, where one over a vector
//! keeps it in a register. So a generator that only these frames can reach is copied with them.
//! One that other code holds is shared, as any object is.

use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;
use turmeric_bytecode::{Kind, Pc, Reg};

use super::control::{Bundle, bundle};
use super::frame::Marker;
use super::generator::Generator;
use super::{Frame, Segment};
use crate::code::Code;
use crate::heap::{Header, release, retain};
use crate::{Boxed, Ref, Slot};

pub(super) unsafe fn copy(frames: &Segment) -> Segment {
    let originals = private_generators(frames);
    let copy = frames.duplicate();
    if originals.is_empty() {
        return copy;
    }
    let duplicate = |original: &Generator| (original.as_ref().slot().0, original.duplicate());
    let copies = Copies(originals.iter().map(duplicate).collect());
    copy.for_each(|at| match at.marker() {
        None => copies.put_in_frame(at.frame.code(), at.pc(), at.frame),
        Some(Marker::Generator) => copies.put(&mut at.frame.marker().data, false),
        Some(_) => copies.put_in_marker(&mut at.frame.marker().kept),
    });
    for (code, pc, saved) in copies.0.values().filter_map(|generator| generator.saved()) {
        copies.put_in_frame(code, pc, saved);
    }
    copy
}

/// Releases frames that have been copied. Each copy has run the defers for itself.
pub(super) unsafe fn discard(frames: Segment) {
    private_generators(&frames).iter().for_each(|generator| generator.discard());
    frames.discard();
}

/// The generators of which every count is held by the frames, or by others of these generators.
unsafe fn private_generators(frames: &Segment) -> Vec<Generator> {
    let mut pending = vec![];
    frames.for_each_owned(|reference| pending.push(reference));
    let (mut private, mut counts) = (vec![], FxHashMap::<u64, i32>::default());
    while let Some(reference) = pending.pop() {
        let object = Ref::borrow(&reference);
        if let Some(bundle) = object.downcast::<Boxed<Bundle>>().filter(|_| object.is_unique()) {
            pending.extend(bundle.0.iter().map(Ref::slot));
        }
        let Some(generator) = object.downcast::<Generator>() else { continue };
        let count = counts.entry(reference.0).or_default();
        *count += 1;
        if *count == (*reference.pointer::<Header>()).count.load(Ordering::Acquire) {
            if let Some((code, pc, saved)) = generator.saved() {
                pending
                    .extend(code.frame_maps().at(pc).owned.iter().map(|&owner| saved.get(owner)));
            }
            private.push(generator.clone());
        }
    }
    private
}

/// The copy of each generator, by the original's address.
struct Copies(FxHashMap<u64, Generator>);

impl Copies {
    unsafe fn put(&self, slot: &mut Slot, owns: bool) {
        let Some(copy) = self.0.get(&slot.0) else { return };
        let original = std::mem::replace(slot, copy.as_ref().slot());
        if owns {
            retain(*slot);
            release(original);
        }
    }

    unsafe fn put_in_marker(&self, kept: &mut Slot) {
        let Some(Bundle(references)) =
            Ref::borrow(kept).downcast::<Boxed<Bundle>>().map(|found| &**found)
        else {
            return self.put(kept, true);
        };
        let copy_of =
            |object: &Ref| self.0.get(&object.slot().0).map_or(object, AsRef::as_ref).clone();
        let copy = bundle(references.iter().map(copy_of).collect());
        release(std::mem::replace(kept, copy.into_slot()));
    }

    /// A register that is no longer needed may hold anything, and is harmless to replace.
    unsafe fn put_in_frame(&self, code: &Code, pc: Pc, frame: Frame) {
        let owned = &code.frame_maps().at(pc).owned;
        for (index, &kind) in code.bytecode().registers.iter().enumerate() {
            if kind == Kind::Ref {
                self.put(&mut *frame.0.add(index), owned.contains(&Reg(index as u16)));
            }
        }
    }
}
