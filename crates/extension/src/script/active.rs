//! What a script does for the engine on one object: its methods, properties and hooks.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::Node;
use godot::prelude::*;
use turmeric_engine_api::{EngineType, Property, Raw, VariantType};
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::object::{Counted, Live};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::Function;

use super::assigning::Source;
use super::companions::{Keeper, Marked};
use super::describe::{self, PropertyInfo};
use super::instance::{Current, Instance, read_field, write_field};
use super::stored::Flaw;
use super::version::{Call, Member, Version};
use super::walking;
use crate::crossing::parcel;
use crate::running;
use crate::values::{self, Owned, Shape, State};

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
            Some(Member::Property(index)) => {
                Some(self.value_to_give(&class.properties[index], self.read(index)))
            }
            Some(Member::Companion(index, companion)) => {
                Some(self.read_companion(&class.properties[index].name, companion))
            }
            Some(Member::Constant(index)) => Some(values::constant(&class.constants[index].value)),
            Some(Member::Signal(index)) => {
                of_owner(VariantType::Signal, &class.signals[index].name)
            }
            Some(Member::Method(index)) => {
                of_owner(VariantType::Callable, &class.methods[index].name)
            }
            None => {
                self.note_native_read();
                self.first_answer(&self.version.hooks.get, name)
            }
        }
    }

    fn first_answer(&self, hooks: &[usize], name: &StringName) -> Option<Variant> {
        hooks
            .iter()
            .map(|&hook| self.hook(hook, &[&name.to_variant()]))
            .find(|answer| !answer.is_nil())
    }

    fn read(&self, index: usize) -> Variant {
        self.follow_retired();
        self.recall_fresh_loans(Some(index));
        let property = &self.version.class.properties[index];
        // A result of this shape stays as the getter gave it.
        let parcel = |getter| {
            running::get(
                self.version.code.function(getter),
                &self.state,
                Shape::of(EngineType::Variant),
            )
        };
        match (property.parcel_accessors, property.getter.filter(|_| property.takes_parcels)) {
            (Some([getter, _]), _) | (_, Some(getter)) if running::caller_takes_parcels() => {
                parcel(getter)
            }
            // No use of such a field looks for changes to its data.
            (_, Some(getter)) => parcel::read_only(parcel(getter)),
            _ if property.loan.is_some() => {
                self.note_read(index);
                self.lend(index)
            }
            _ => self.read_through_getter(index),
        }
    }

    /// A field of this or an earlier version, without its getter. `None` if the engine cannot read it.
    pub(super) fn read_raw(&self, version: &Version, index: usize) -> Option<Variant> {
        let property = &version.class.properties[index];
        match property.raw {
            Raw::Slots => Some(read_field(version, index, &self.state).into_variant()),
            Raw::Converted { read, .. } => {
                Some(running::get(version.code.function(read), &self.state, version.shapes[index]))
            }
            Raw::Data { read, .. } => {
                let shape = Shape::of(EngineType::Builtin(VariantType::Array));
                let found = running::get(version.code.function(read), &self.state, shape);
                let value = walking::elements(&found).pop();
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
            Some(getter) => running::get(
                self.version.code.function(getter),
                &self.state,
                self.version.shapes[index],
            ),
            None => read_field(&self.version, index, &self.state).into_variant(),
        }
    }

    /// False if there is no such property, or the value does not fit it.
    pub fn set(&self, member: Option<Member>, name: &StringName, value: &Variant) -> bool {
        match member {
            Some(Member::Property(index)) => self.write(index, value, Source::Unknown),
            Some(Member::Companion(index, companion)) => {
                self.write_companion(&self.version.class.properties[index].name, companion, value);
                true
            }
            _ => {
                let mut hooks = self.version.hooks.set.iter();
                hooks.any(|&hook| self.hook(hook, &[&name.to_variant(), value]).booleanize())
            }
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
        running::set(function, &self.state, value.value());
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
            running::report_at(&message, &property.written, path, property.line);
        }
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
        if !self.version.node_hiders.is_empty() {
            self.add_companions(&mut list, |name| self.version.node_hider(name).is_some());
        }
        for &hook in &self.version.hooks.property_list {
            let entries = self.hook(hook, &[]).try_to::<AnyArray>();
            let entries = entries
                .iter()
                .flat_map(AnyArray::iter_shared)
                .filter_map(|entry| entry.try_to::<AnyDictionary>().ok());
            list.extend(entries.filter_map(|entry| PropertyInfo::from_dictionary(&entry)));
        }
        self.note_listing();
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
        let mut hooks = self.version.hooks.can_revert.iter();
        hooks.any(|&hook| self.hook(hook, &[&name.to_variant()]).booleanize())
            || self.inherited_value(&name.to_string()).is_some()
    }

    pub fn revert_value(&self, name: &StringName) -> Option<Variant> {
        let answer = self.first_answer(&self.version.hooks.get_revert, name);
        answer.or_else(|| self.inherited_value(&name.to_string()))
    }
}

impl Keeper for Active {
    fn node(&self) -> Option<Gd<Node>> {
        Instance::owner_of(&self.state)?.to_variant().try_to().ok()
    }

    fn with_marked<T>(&self, work: impl FnOnce(&Marked) -> T) -> Option<T> {
        Instance::with(Instance::owner_of(&self.state)?, |instance| work(&instance.marked))
    }

    fn read_export(&self, export: &str) -> Variant {
        let Some(index) = self.version.node_hider(export) else { return Variant::nil() };
        self.value_to_save(index)
    }

    fn write_export(&self, export: &str, value: &Variant, is_whole: bool) {
        let Some(index) = self.version.node_hider(export) else { return };
        self.write(index, value, if is_whole { Source::Stored } else { Source::Raw });
    }
}
