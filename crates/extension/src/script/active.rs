//! What a script does for the engine on one object: its methods, properties and hooks.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::prelude::*;
use turmeric_engine_api::VariantType;

use super::describe::{self, PropertyInfo};
use super::instance::{Current, Instance, read_field, write_field};
use super::version::{Call, Member};
use crate::engine::call::CallError;
use crate::engine::object::{Counted, Live};
use crate::engine::variant::{self, Held};
use crate::running;
use crate::values::{self, Owned, State};

/// An instance that can run, whatever becomes of its owner and its script meanwhile.
pub struct Active {
    pub version: Current,
    pub(super) state: State,
    /// A method may drop the last other reference to its object.
    pub(super) _owner: Option<Counted>,
}

impl Active {
    pub fn is_alive(&self) -> bool {
        Instance::owner_of(&self.state).is_some()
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

    pub fn call(&self, call: Call, arguments: &[&Variant]) -> Result<Held, CallError> {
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

    fn method(&self, index: usize, arguments: &[&Variant]) -> Result<Held, CallError> {
        let entrance = &self.version.entrances[index];
        entrance.signature.call(entrance.callee(arguments.len())?, Some(&self.state), arguments)
    }

    pub fn run(&self, function: usize) -> bool {
        self.is_alive() && self.version.code.run(function, Some(&self.state))
    }

    /// Calls a hook. One whose parameters do not suit the engine is reported, and gives null.
    fn hook(&self, index: usize, arguments: &[&Variant]) -> Variant {
        if !self.is_alive() {
            return Variant::nil();
        }
        self.method(index, arguments).map(Held::into_variant).unwrap_or_else(|_| {
            let method = &self.version.class.methods[index];
            let message = format!(
                "the parameters of `{}` are not those that the engine passes",
                method.written
            );
            running::report_at(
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

    pub fn get(&self, member: Option<Member>, name: &StringName) -> Option<Variant> {
        let class = &self.version.class;
        let owner = || Instance::owner_of(&self.state).map(Live::to_variant);
        let of_owner = |ty, name: &str| {
            variant::construct(ty, &[&owner()?, &StringName::from(name).to_variant()]).ok()
        };
        match member {
            Some(Member::Property(index)) => Some(self.read(index)),
            Some(Member::Constant(index)) => Some(values::constant(&class.constants[index].value)),
            Some(Member::Signal(index)) => {
                of_owner(VariantType::Signal, &class.signals[index].name)
            }
            Some(Member::Method(index)) => {
                of_owner(VariantType::Callable, &class.methods[index].name)
            }
            None => self.first_answer(&self.version.hooks.get, name),
        }
    }

    fn first_answer(&self, hooks: &[usize], name: &StringName) -> Option<Variant> {
        hooks
            .iter()
            .map(|&hook| self.hook(hook, &[&name.to_variant()]))
            .find(|answer| !answer.is_nil())
    }

    fn read(&self, index: usize) -> Variant {
        match self.version.class.properties[index].getter {
            Some(getter) => running::get(
                self.version.code.function(getter),
                &self.state,
                self.version.shapes[index],
            ),
            None => read_field(&self.version, index, &self.state).into_variant(),
        }
    }

    /// False if there is no such property, or the value does not fit it.
    pub fn set(&self, property: Option<usize>, name: &StringName, value: &Variant) -> bool {
        let Some(index) = property else {
            return self
                .version
                .hooks
                .set
                .iter()
                .any(|&hook| self.hook(hook, &[&name.to_variant(), value]).booleanize());
        };
        let Some(setter) = self.version.class.properties[index].setter else {
            return write_field(&self.version, index, &self.state, value);
        };
        let Ok(value) = Owned::convert(self.version.shapes[index], value) else { return false };
        running::set(self.version.code.function(setter), &self.state, value.value());
        true
    }

    pub fn properties(&self) -> Vec<PropertyInfo> {
        let mut list = describe::properties(&self.version.class, &self.version.path, |_| true);
        // The engine asks about native properties only.
        if !self.version.hooks.validate_property.is_empty() {
            for property in &mut list {
                if let Some(changed) = self.validate_property(property) {
                    *property = changed;
                }
            }
        }
        for &hook in &self.version.hooks.property_list {
            let entries = self.hook(hook, &[]).try_to::<AnyArray>();
            let entries = entries
                .iter()
                .flat_map(AnyArray::iter_shared)
                .filter_map(|entry| entry.try_to::<AnyDictionary>().ok());
            list.extend(entries.filter_map(|entry| PropertyInfo::from_dictionary(&entry)));
        }
        list
    }

    /// Lets the script change how a property is shown.
    pub fn validate_property(&self, property: &PropertyInfo) -> Option<PropertyInfo> {
        let entry = property.to_dictionary();
        for &hook in self.version.hooks.validate_property.iter().rev() {
            self.hook(hook, &[&entry.to_variant()]);
        }
        PropertyInfo::from_dictionary(&entry)
    }

    pub fn can_revert(&self, name: &StringName) -> bool {
        self.version
            .hooks
            .can_revert
            .iter()
            .any(|&hook| self.hook(hook, &[&name.to_variant()]).booleanize())
    }

    pub fn revert_value(&self, name: &StringName) -> Option<Variant> {
        self.first_answer(&self.version.hooks.get_revert, name)
    }
}
