//! An instance that is ready to run: its methods, its hooks and its accessors.

use godot::prelude::*;
use turmeric_engine_api::{EngineType, Property, Raw, VariantType};
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::object::{Counted, Live};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::Function;

use super::fields::{read_field, write_field};
use super::instance::{Current, Instance};
use crate::exports::stored::Flaw;
use crate::exports::walking;
use crate::heap::{self, State};
use crate::script::Version;
use crate::script::version::Call;
use crate::values::{Owned, Shape};
use crate::{calling, console, plain};

/// An instance that can run, whatever becomes of its owner and its script meanwhile.
pub struct Active {
    pub version: Current,
    pub(super) state: State,
    /// A method may drop the last other reference to its object.
    pub(super) _owner: Option<Counted>,
}

impl Active {
    pub fn is_alive(&self) -> bool {
        heap::owner_of(&self.state).is_some()
    }

    /// Gives each field its first value, a base's first.
    pub fn initialise_fields(&self) {
        for initialiser in
            self.version.class.properties.iter().filter_map(|property| property.initialiser)
        {
            self.run(initialiser);
        }
    }

    pub fn init(&self, arguments: &[&Variant]) -> Result<(), CallError> {
        self.version.hooks.init.map_or(Ok(()), |init| self.method(init, arguments).map(drop))
    }

    pub fn call(&self, call: Call, arguments: &[&Variant]) -> Result<Held<'static>, CallError> {
        let method = match call {
            Call::Method(method) => method,
            Call::Ready(method) => {
                self.version.class.onready.map(|onready| self.run(onready));
                let Some(method) = method else { return Ok(Held::new(variant::nil())) };
                method
            }
        };
        self.method(method, arguments)
    }

    fn method(&self, index: usize, arguments: &[&Variant]) -> Result<Held<'static>, CallError> {
        let entrance = &self.version.entrances[index];
        entrance.signature.call(entrance.callee(arguments.len())?, Some(&self.state), arguments)
    }

    pub fn run(&self, function: usize) -> bool {
        self.is_alive() && self.version.code.run(function, Some(&self.state))
    }

    /// Calls a hook. One whose parameters do not suit the engine is reported, and gives null.
    pub(super) fn hook(&self, index: usize, arguments: &[&Variant]) -> Variant {
        if !self.is_alive() {
            return Variant::nil();
        }
        self.method(index, arguments).map(Held::into_variant).unwrap_or_else(|_| {
            let method = &self.version.class.methods[index];
            let message = format!(
                "the parameters of `{}` are not those that the engine passes",
                method.written
            );
            console::report_at(
                &message,
                &method.written,
                self.version.path_of_level(method.level),
                method.line,
            );
            Variant::nil()
        })
    }

    /// A base hears first, unless the order is reversed.
    pub fn notify(&self, what: i32, reversed: bool) {
        let hooks = &self.version.hooks.notification;
        for step in 0..hooks.len() {
            self.hook(
                hooks[if reversed { step } else { hooks.len() - 1 - step }],
                &[&what.to_variant()],
            );
        }
    }

    pub fn to_text(&self) -> Option<GString> {
        self.hook(self.version.hooks.to_string?, &[]).try_to_relaxed().ok()
    }

    /// A field of this or an earlier version, without its getter. `None` if the engine cannot read it.
    pub(super) fn read_raw(&self, version: &Version, index: usize) -> Option<Variant> {
        let property = &version.class.properties[index];
        match property.raw {
            Raw::Slots => Some(read_field(version, index, &self.state).into_variant()),
            Raw::Converted { read, .. } => {
                Some(calling::get(version.code.function(read), &self.state, version.shapes[index]))
            }
            Raw::Data { read, .. } => {
                let shape = Shape::of(EngineType::Builtin(VariantType::Array));
                let found = calling::get(version.code.function(read), &self.state, shape);
                let value = plain::elements(&found).pop();
                value.filter(|value| !walking::is_too_deep(value, &property.raw_form))
            }
            Raw::Opaque => None,
        }
    }

    /// Assigns a field of this or an earlier version, without its setter. False if the value does
    /// not fit.
    pub(super) fn write_raw(&self, version: &Version, index: usize, value: &Variant) -> bool {
        let property = &version.class.properties[index];
        match property.raw {
            Raw::Slots => write_field(version, index, &self.state, value),
            Raw::Converted { write, .. } | Raw::Data { write, .. } => {
                let shape = Shape::of(property.raw_form.engine_type());
                self.pass_to(version.code.function(write), shape, value)
            }
            Raw::Opaque => false,
        }
    }

    pub(super) fn read_through_getter(&self, index: usize) -> Variant {
        match self.version.class.properties[index].getter {
            Some(getter) => calling::get(
                self.version.code.function(getter),
                &self.state,
                self.version.shapes[index],
            ),
            None => read_field(&self.version, index, &self.state).into_variant(),
        }
    }

    /// Calls a function of the instance and one value. False if the value does not fit.
    pub(super) fn pass_to(
        &self,
        function: &Function,
        shape: &'static Shape,
        value: &Variant,
    ) -> bool {
        let Ok(value) = Owned::convert(shape, value) else { return false };
        calling::set(function, &self.state, value.value());
        true
    }

    /// Reports what is wrong with a value for a field, at the field's declaration.
    pub(super) fn report<'a>(
        &self,
        property: &Property,
        flaws: impl IntoIterator<Item = &'a Flaw>,
    ) {
        let path = self.version.path_of_level(property.level);
        for flaw in flaws {
            let message = flaw.message(&property.written);
            console::report_at(&message, &property.written, path, property.line);
        }
    }
}

impl Instance {
    /// Gets ready to run the script, if `choose` finds something to do in it.
    #[inline(always)]
    pub(super) fn activate<T>(
        &self,
        choose: impl Fn(&Version) -> Option<T>,
    ) -> Option<(Active, T)> {
        // Most questions are about the owner's native members, and count nothing.
        self.peek(&choose)?;
        let version = self.version()?;
        let choice = choose(&version)?;
        Some((Active { version, state: self.state.clone(), _owner: self.owner.hold() }, choice))
    }

    pub(super) fn activate_on(object: Live) -> Option<Active> {
        Some(Self::with(object, |instance| instance.activate(|_| Some(())))??.0)
    }
}

pub fn run_init(owner: Live, arguments: &[&Variant]) -> Result<(), CallError> {
    Instance::activate_on(owner).map_or(Ok(()), |active| active.init(arguments))
}
