//! Script instances: a safe trait in place of the engine's raw table of C functions.
//!
//! gdext's own trait borrows an instance mutably for each call, so calls cannot nest. Here every
//! method takes `&self`, and an instance that the engine frees in the middle of a call of it is
//! [detached](ScriptInstance::detach) at once and dropped when that call ends.

mod block;
mod script_instance;
mod table;
#[cfg(test)]
mod tests;

use std::any::TypeId;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering};

use godot::meta::conv::RawPtr;

use crate::core_functions::functions;
use crate::object::Live;
use crate::{borrows, interface, language, panics};
use block::{Block, Header};

pub use crate::borrows::Caller;
pub use script_instance::ScriptInstance;

/// The engine's object around an instance, or null, as gdext's virtual methods give it.
pub type Handle = RawPtr<*mut c_void>;

pub fn no_handle() -> Handle {
    // SAFETY: wherever the engine asks for an instance, it accepts null.
    unsafe { RawPtr::null() }
}

/// Whether [`create`] is all that it takes to give a new object its script. Before Godot 4.6 an
/// object also holds the script itself, which only `set_script` can give it.
pub fn create_attaches() -> bool {
    functions().instance_is_script
}

/// Makes the engine's side of an instance, for a script's `_instance_create` or
/// `_placeholder_instance_create` to give.
///
/// `start` runs first, and is told whether the owner has the instance already, which lets a script
/// reach itself through its owner. Godot 4.4 has no function for that. The result is null if `start`
/// gives false, or has the instance freed.
pub fn create<I: ScriptInstance>(
    instance: I,
    script: Live,
    owner: Live,
    start: impl FnOnce(&I, bool) -> bool,
) -> Handle {
    let header = Header {
        ty: TypeId::of::<I>(),
        owner,
        script: script.hold(),
        handle: AtomicPtr::default(),
        listens: None,
    };
    let block = Box::into_raw(Box::new(Block { header, instance }));
    let hand_over = functions().set_script_instance.filter(|_| !I::IS_PLACEHOLDER);
    // SAFETY: the table's functions take such a block, and its `free` releases the box. Nothing else
    // has the block while its header is written, and the instance is never moved or changed again.
    // The owner is about to be given this same instance by the engine.
    unsafe {
        (*block).header.listens = (*block).instance.listens().map(NonNull::from);
        let handle = (interface().script_instance_create3)(table::of::<I>(), block.cast());
        (*block).header.handle = AtomicPtr::new(handle.cast());
        borrows::hold(block.cast(), |_| {
            if let Some(hand_over) = hand_over {
                hand_over(owner.pointer(), handle);
            }
            let Block { header, instance } = &*block;
            let is_wanted = panics::caught(|| start(instance, hand_over.is_some()));
            match is_wanted != Some(false) && header.is_attached() {
                true => RawPtr::new(handle.cast()),
                false => no_handle(),
            }
        })
    }
}

/// The header of an object's instance, if that is ours and has not been freed.
#[inline(always)]
fn header_of(object: Live) -> Option<*const Header> {
    // SAFETY: `create` makes every instance of our language, and each block starts with a header.
    // The engine still gives one that it is in the middle of freeing, whose header goes last.
    unsafe {
        let find = interface().object_get_script_instance;
        let header = find(object.pointer(), language::pointer()).cast::<Header>().cast_const();
        header.as_ref()?.is_attached().then_some(header)
    }
}

/// Reads an object's instance, if it has one of this type.
#[inline(always)]
pub fn with<I: ScriptInstance, T>(object: Live, read: impl FnOnce(&I, &Caller) -> T) -> Option<T> {
    // SAFETY: the header is alive, and tells its block's type. What is held is not freed.
    unsafe {
        let header = header_of(object).filter(|&header| (*header).ty == TypeId::of::<I>())?;
        Some(borrows::hold(header.cast(), |caller| {
            read(&(*header.cast::<Block<I>>()).instance, caller)
        }))
    }
}

/// The handle of an object's instance, for the engine's debugger.
pub fn handle_of(object: Live) -> Handle {
    // SAFETY: the header is alive, and so is the engine's object around it.
    header_of(object).map_or_else(no_handle, |header| unsafe {
        RawPtr::new((*header).handle.load(Ordering::Relaxed))
    })
}
