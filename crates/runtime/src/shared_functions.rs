//! Functions that one unit provides and others call by number.
//!
//! A caller holds a [`Socket`] and reads it at each call, so a new version of a function takes
//! effect everywhere without any caller being compiled again.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use rustc_hash::FxHashMap;
use turmeric_bytecode::Extern;

use crate::Function;
use crate::code::Code;

/// The code that a number stands for now, or null.
#[derive(Default)]
#[repr(transparent)]
pub struct Socket(AtomicPtr<Code>);

impl Socket {
    /// # Safety
    /// The thread is inside a script, and uses the code only until it leaves.
    #[inline(always)]
    pub(crate) unsafe fn code<'a>(&self) -> Option<&'a Code> {
        // SAFETY: a socket is emptied or refilled before its function is let go, and no program
        // is freed while a thread is inside a script.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }
}

#[derive(Default)]
struct Entry {
    socket: Arc<Socket>,
    function: Option<Function>,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.socket.0.store(std::ptr::null_mut(), Ordering::SeqCst);
    }
}

/// The signature is part of the key, so no call can reach a function that takes other registers.
#[derive(Default)]
pub(crate) struct SharedFunctions(FxHashMap<Extern, Entry>);

impl SharedFunctions {
    pub fn socket(&mut self, wanted: &Extern) -> Arc<Socket> {
        self.0.entry(wanted.clone()).or_default().socket.clone()
    }

    pub fn provide(&mut self, number: u32, function: Function) {
        let key = Extern { number, signature: function.signature().clone() };
        let entry = self.0.entry(key).or_default();
        entry.socket.0.store(std::ptr::from_ref(function.code()).cast_mut(), Ordering::SeqCst);
        entry.function = Some(function);
    }

    pub fn is_provided(&self, wanted: &Extern) -> bool {
        self.0.get(wanted).is_some_and(|entry| entry.function.is_some())
    }

    /// Lets go of a function unless some unit can still call it. True if it is gone.
    pub fn withdraw_if_unused(&mut self, provided: &Extern) -> bool {
        let is_unused = self.0.get(provided).is_none_or(|it| Arc::strong_count(&it.socket) == 1);
        if is_unused {
            self.0.remove(provided);
        }
        is_unused
    }
}
