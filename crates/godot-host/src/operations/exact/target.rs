//! Finding a method of an engine class, and the object that it is called on.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use godot::classes::Engine;
use godot::prelude::*;
use godot::sys;
use turmeric_engine_api::{Name, Receiver};
use turmeric_godot_ffi::call::MethodBind;
use turmeric_godot_ffi::object::{Identified, Live};

use crate::fault::Fault;
use crate::operations::arguments::Arguments;
use crate::values::Absence;

/// A method of an engine class, and what it is called on. Both are looked up on first use, since
/// a game lacks the editor's classes and may never reach the code that names them.
pub struct Target {
    pub(super) class: Name,
    pub(super) name: Name,
    hash: u32,
    pub receiver: Receiver,
    /// With the singleton, if that is the receiver.
    found: OnceLock<(MethodBind, Option<Identified>)>,
    /// The same two as addresses, for native code.
    pub addresses: Arc<[AtomicUsize; 2]>,
}

impl Target {
    pub fn new(class: Name, name: Name, hash: u32, receiver: Receiver) -> Self {
        Self { class, name, hash, receiver, found: OnceLock::new(), addresses: Arc::default() }
    }

    /// The method, its object and the remaining arguments.
    #[inline(always)]
    pub fn resolve<'a>(
        &self,
        arguments: Arguments<'a>,
    ) -> Result<(&MethodBind, sys::GDExtensionObjectPtr, Arguments<'a>), Fault> {
        let (method, singleton) = match self.found.get() {
            Some(found) => found,
            None => self.look_up()?,
        };
        if !matches!(self.receiver, Receiver::First) {
            return Ok((
                method,
                singleton.map_or(ptr::null_mut(), |it| it.object().pointer()),
                arguments,
            ));
        }
        let (first, rest) = arguments.split_first();
        match first.object() {
            Ok(object) => Ok((method, object.pointer(), rest)),
            Err(absence) => Err(self.absent(absence)),
        }
    }

    #[cold]
    fn absent(&self, absence: Absence) -> Fault {
        absence.fault(&format!("call `{}` on", self.name.replace('_', "-")))
    }

    #[cold]
    fn look_up(&self) -> Result<&(MethodBind, Option<Identified>), Fault> {
        let method = MethodBind::find(&self.class, &self.name, self.hash);
        let method = method.ok_or_else(|| missing(&format!("{}.{}", self.class, self.name)))?;
        let object = match self.receiver {
            Receiver::Singleton(name) => Some(Identified::new(singleton(name)?)),
            _ => None,
        };
        let singleton = object.map_or(0, |it| it.object().pointer().expose_provenance());
        self.addresses[1].store(singleton, Ordering::Relaxed);
        self.addresses[0].store(method.address(), Ordering::Release);
        Ok(self.found.get_or_init(|| (method, object)))
    }
}

pub fn singleton(name: Name) -> Result<Live, Fault> {
    let engine_name = StringName::from(name.as_str());
    Engine::singleton()
        .has_singleton(&engine_name)
        .then(|| Live::singleton(&engine_name))
        .flatten()
        .ok_or_else(|| missing(&name))
}

#[cold]
pub(super) fn missing(what: &str) -> Fault {
    Fault::new(format!("`{what}` is not available in this build of Godot"))
}
